"""Query strings as people give them: within a line of a log, with units, or in parts."""

import re
from collections import Counter

from placement.model import units
from placement.model.aggregates import as_member_of
from placement.model.errors import bad_query, quoted
from placement.model.parameters import Pairs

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
