"""Queries for candidates that are right, nearly right, and nonsense."""

from urllib.parse import quote

from hypothesis import strategies as st

HOST = "11111111-1111-4111-8111-111111111111"
RACK = "aaaaaaaa-aaaa-4aaa-8aaa-aaaaaaaaaaaa"

_NUMBERS = ["1", "2", " 3", "+1", "1_0", "\N{ARABIC-INDIC DIGIT THREE}"]
_NUMBERS += [str(2**power + offset) for power in (31, 63, 64) for offset in (-1, 0)] + ["9" * 400]
_NOISE = ["", " ", ",", ":", "!", "in:", "\0", "\n", "%", "%b", "-1", "0", "1.5", "9" * 5000]
_NOISE += ["\N{SUPERSCRIPT TWO}", "\N{PILE OF POO}", "CUSTOM_NONE", "{", "urn:uuid:"]


def _listed(items, prefixes=("",)):
    joined = st.lists(items, min_size=1, max_size=3).map(",".join)
    return st.builds(str.__add__, st.sampled_from(prefixes), joined)


_classes = st.sampled_from(["VCPU", "VGPU", "DISK_GB", "PCPU"])
_numbers = st.just("1") | st.sampled_from(_NUMBERS)
_traits = st.sampled_from(["HW_NUMA_ROOT", "!HW_NUMA_ROOT", "HW_CPU_X86_AVX2", "!STORAGE_DISK_SSD"])
_uuids = st.sampled_from([HOST, RACK, RACK.upper(), HOST.replace("-", "")])
_suffixes = st.sampled_from(["", "1", "2", "_a"])
_resources = _listed(st.builds("{}:{}".format, _classes, _numbers))
_noise = st.sampled_from(_NOISE) | st.text(max_size=5)


def _pair(name, values, suffixes=_suffixes):
    return st.tuples(suffixes.map(name.__add__), values)


_pairs = st.one_of(
    _pair("resources", _resources),
    _pair("required", _listed(_traits, ("", "", "in:"))),
    _pair("member_of", _listed(_uuids, ("in:", "!in:")) | _uuids),
    _pair("in_tree", _uuids),
    st.tuples(st.just("limit"), _numbers),
    st.tuples(st.just("root_required"), _listed(_traits)),
    st.tuples(st.just("same_subtree"), _listed(_suffixes.filter(bool))),
)


@st.composite
def queries(draw):
    """A query string, escaped. About half have one key or value spoilt."""
    pairs = [draw(_pair("resources", _resources)), *draw(st.lists(_pairs, max_size=5))]
    pairs += draw(st.sampled_from([[("group_policy", "none")], [("group_policy", "isolate")], []]))
    texts = [text for pair in pairs for text in pair]
    if draw(st.booleans()):
        which = draw(st.integers(0, len(texts) - 1))
        start, end = sorted(draw(st.integers(0, len(texts[which]))) for _ in range(2))
        texts[which] = texts[which][:start] + draw(_noise) + texts[which][end:]
    escaped = [quote(text, safe=":,!") for text in texts]
    query = "&".join(map("=".join, zip(escaped[::2], escaped[1::2], strict=True)))
    return query + draw(st.sampled_from([""] * 12 + ["&", "&=", "%ff", "%", "&limit"]))
