"""Query strings as people give them: within a line of a log, in parts, or with `PGPU:8x1`."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from placement.errors import Invalid, bad_query, clipped, quoted
from placement.model.aggregates import as_member_of
from placement.model.queries.parameters import Pairs
from placement.text import units

_PATH = "allocation_candidates?"
# Within a line, a query ends at a quote, or at a space that follows none of its own punctuation.
_END_IN_LINE = re.compile(r"""["']|(?<![,&=:!\s])\s(?![,&:])""")
# What the usual access logs write after it.
_REST_OF_LINE = re.compile(r"""(?:"| HTTP/[0-9.]+"?)(?: status:| [0-9]{3}\b|$)""")
_AMOUNT = re.compile(r"\s*(\w+)\s*:\s*([0-9]{1,18})\s*")
_WITH_UNIT = re.compile(r"\s*(\w+)\s*:\s*([0-9]{1,18}x(?=[0-9]))?([0-9][0-9.]* *[A-Za-z/]+)\s*")
_REQUEST_ID = re.compile(r"req-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ASKS = re.compile(r"resources[\w-]*=")
_GIVEN_ONCE = ("group_policy", "limit", "in_tree")


def query_in(text: str) -> str:
    """The query string in a URL, a line of a log, or the end of one."""
    _, is_line, rest = text.strip().partition(_PATH)
    if is_line:
        return _END_IN_LINE.split(rest, 1)[0]
    return _REST_OF_LINE.split(text.strip().removeprefix("?"), 1)[0]


def request_ids_in(text: str) -> list[str]:
    """Those in a line of a log. Where it has a global and a local one, the global comes first."""
    return list(dict.fromkeys(_REQUEST_ID.findall(text.lower())))


def is_request_id(text: str) -> bool:
    """Whether something that was given for a query names a request, and has no query itself."""
    return bool(request_ids_in(text)) and _PATH not in text and not _ASKS.search(text)


def in_standard_spelling(pairs: Pairs) -> Pairs:
    """With a plain number for `DISK_GB:200GiB`, and `in:` before `member_of=rack1,rack2`."""

    def standard(key: str, value: str) -> str:
        if key.startswith("resources"):
            return ",".join(map(_without_unit, value.split(",")))
        return as_member_of(value) if key.startswith("member_of") else value

    return [(key, standard(key, value)) for key, value in pairs]


def _without_unit(item: str) -> str:
    if (match := _WITH_UNIT.fullmatch(item)) is None:
        return item
    name, groups, size = match.groups("")
    try:
        return f"{name}:{groups}{units.amount(name, size)}"
    except ValueError as error:
        raise bad_query(f"{quoted(size)} {error}") from None


def combined(base: Pairs, extra: Pairs) -> Pairs:
    """Amounts add up and conditions all hold. What can be given only once is taken from `extra`."""
    replaced = {key for key, _ in extra if key.startswith(_GIVEN_ONCE)}
    pairs = [pair for pair in base if pair[0] not in replaced]
    lists = {key: n for n, (key, _) in enumerate(pairs) if key.startswith(("resources", "root_"))}
    for key, value in extra:
        if (place := lists.pop(key, None)) is None:
            pairs.append((key, value))
        else:
            both = f"{pairs[place][1]},{value}"
            pairs[place] = key, _summed(both) if key.startswith("resources") else both
    numbered = {key for key, _ in pairs if key.startswith("resources") and key != "resources"}
    # Nova does the same when a port or a device adds a group to a flavor's.
    if len(numbered) > 1 and all(key != "group_policy" for key, _ in pairs):
        pairs.append(("group_policy", "none"))
    return pairs


def _summed(amounts: str) -> str:
    totals = Counter[str]()
    for item in amounts.split(","):
        if (match := _AMOUNT.fullmatch(item)) is None:
            return amounts  # The parser will say what is wrong.
        totals[match[1]] += int(match[2])
    return ",".join(f"{name}:{amount}" for name, amount in totals.items())


# Without the word boundary, searching a long name would take time that grows with its square.
_REPEATED = re.compile(r"\b(\w+):([0-9]{1,18})x([0-9]{1,18})")
_CONDITIONS = ("required", "member_of", "in_tree")


def spelt_out(pairs: Pairs, most_groups: int) -> Pairs:
    """The query in the standard grammar. Each repeat may come from another provider of the host.

    Repeats in a suffixed group each get that group's traits, aggregates and tree.
    """
    if not any(key.startswith("resources") and _REPEATED.search(value) for key, value in pairs):
        return pairs
    spelt: list[tuple[str, str]] = []
    successors: dict[str, list[str]] = {}
    given = dict(pairs)
    used = {key.removeprefix("resources") for key in given if key.startswith("resources")}
    for key, value in pairs:
        if not key.startswith("resources"):
            spelt.append((key, value))
            continue
        suffix, items = key.removeprefix("resources"), value.split(",")
        plain = [item for item in items if not _REPEATED.fullmatch(item)]
        if plain:
            spelt.append((key, ",".join(plain)))
        successors[suffix] = [suffix] if plain else []
        for name, count, amount in (m.groups() for m in map(_REPEATED.fullmatch, items) if m):
            most_groups -= int(count)
            if not int(count) or most_groups < 0:
                raise Invalid(
                    f"{clipped(name)}:{count}x{amount} must ask for at least one group, and the "
                    "query for no more than [limits] max_query_groups."
                )
            numbered = (f"{suffix}_{name}_{number}" for number in itertools.count(1))
            new = list(
                itertools.islice((each for each in numbered if each not in used), int(count))
            )
            used.update(new)
            spelt += [(f"resources{each}", f"{name}:{amount}") for each in new]
            successors[suffix] += new
    spelt = [pair for key, value in spelt for pair in _for_successors(key, value, successors)]
    if "group_policy" not in given:
        spelt.append(("group_policy", "none"))
    return with_loose_conditions_placed(spelt, successors[""]) if successors.get("") else spelt


def with_loose_conditions_placed(pairs: Pairs, among: Sequence[str] | None = None) -> Pairs:
    """Where the unsuffixed group has conditions and no amounts, they are meant for the others.

    Its traits and its tree go to each of the groups `among`, by default all. Only the unsuffixed
    group's `member_of` looks at the host, so for that one of them becomes the unsuffixed group.
    """
    given = dict(pairs)
    if "resources" in given or given.keys().isdisjoint(_CONDITIONS):
        return pairs
    if among is None:
        among = [key.removeprefix("resources") for key in given if key.startswith("resources")]
    if not among:
        return pairs
    placed: list[tuple[str, str]] = []
    for key, value in pairs:
        is_loose = key in ("required", "in_tree")
        placed += [(key + suffix, value) for suffix in among] if is_loose else [(key, value)]
    if "member_of" not in given:
        return placed
    _expect_not_isolated(given)
    tied = {each for key, value in pairs if key == "same_subtree" for each in value.split(",")}
    for suffix in among:
        if suffix not in tied and "," not in given[f"resources{suffix}"]:
            own = {kind + suffix: kind for kind in ("resources", *_CONDITIONS)}
            return [(own.get(key, key), value) for key, value in placed]
    return [*(p for p in placed if p[0] != "member_of"), *_for_each(pairs, "member_of", among)]


def _for_each(pairs: Pairs, kind: str, suffixes: Sequence[str]) -> Pairs:
    return [(kind + suffix, value) for key, value in pairs if key == kind for suffix in suffixes]


def _expect_not_isolated(given: dict[str, str]) -> None:
    if given.get("group_policy") == "isolate":
        raise Invalid(
            "To isolate repeats and use member_of, add a class that is not repeated to `resources`."
        )


def _for_successors(key: str, value: str, successors: dict[str, list[str]]) -> Pairs:
    if key == "same_subtree":
        return [(key, ",".join(new for s in value.split(",") for new in successors.get(s, [s])))]
    for kind in _CONDITIONS:
        if key.startswith(kind) and (suffix := key.removeprefix(kind)) and suffix in successors:
            return [(kind + new, value) for new in successors[suffix]]
    return [(key, value)]
