"""`PGPU:8x1`: a short way to ask for eight groups of one, wherever `/ext` takes a query."""

import itertools
import re

from placement.model.errors import Invalid, clipped
from placement.model.parameters import Pairs

# Without the word boundary, searching a long name would take time that grows with its square.
_REPEATED = re.compile(r"\b(\w+):([0-9]{1,18})x([0-9]{1,18})")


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
            if not (suffix or successors[suffix]) and "member_of" in given:
                # Only the unsuffixed group's `member_of` looks at the host, so it must not vanish.
                _expect_not_isolated(given)
                new[0] = ""
            spelt += [(f"resources{each}", f"{name}:{amount}") for each in new]
            successors[suffix] += new
    spelt = [pair for key, value in spelt for pair in _for_successors(key, value, successors)]
    return spelt if "group_policy" in dict(spelt) else [*spelt, ("group_policy", "none")]


def _expect_not_isolated(given: dict[str, str]) -> None:
    if given.get("group_policy") == "isolate":
        raise Invalid(
            "To isolate repeats and use member_of, add a class that is not repeated to `resources`."
        )


def _for_successors(key: str, value: str, successors: dict[str, list[str]]) -> Pairs:
    if key == "same_subtree":
        return [(key, ",".join(new for s in value.split(",") for new in successors.get(s, [s])))]
    for kind in ("required", "member_of", "in_tree"):
        suffix = key.removeprefix(kind)
        # The unsuffixed group's conditions stay its own, unless nothing else is left of it.
        if key.startswith(kind) and suffix in successors and (suffix or "" not in successors[""]):
            return [(kind + new, value) for new in successors[suffix]]
    return [(key, value)]
