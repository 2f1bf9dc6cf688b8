"""`PGPU:8x1`: a short way to ask for eight groups of one, wherever `/ext` takes a query."""

import itertools
import re
from collections.abc import Sequence

from placement.model.errors import Invalid, clipped
from placement.model.parameters import Pairs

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
        spelt += [(key, ",".join(plain))] * bool(plain)
        successors[suffix] = [suffix] * bool(plain)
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
