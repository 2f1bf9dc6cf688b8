"""Signs that an entry was meant for a provider that exists, and names it wrongly.

A name that is not found is created, so this cannot be a mistake. It is a warning.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from placement.model.declaration import ApplyWarning, Declared
from placement.model.mistakes import MOST_MISTAKES, advice
from placement.services.apply.changes import ChangeSet
from placement.store import roots
from placement.store.db.transaction import Transaction

# Looking for the nearest name compares it with every host's.
_MOST_ADVISED = 3
_WORDS_AND_NUMBERS = re.compile(r"[^\W\d_]+|[1-9][0-9]*|0(?![0-9])")
_RANGE = re.compile(r"\[[0-9]+-[0-9]+\]")


def find(tx: Transaction, plan: ChangeSet, entries: Sequence[Declared]) -> list[ApplyWarning]:
    """Whoever gives a `uuid`, or `names`, means to create what is not there."""
    by_name = {entry.name for entry in entries if not (entry.uuid or entry.names)}
    new = [u for u in plan.changed if u not in plan.before and plan.name(u) in by_name]
    if not new:
        return []
    stored = {*roots.names(tx).values(), *(provider.name for provider in plan.before.values())}
    others = sorted(stored.difference(entry.name for entry in entries))
    found = _warnings(plan, new, others)
    return [warning for warning, _ in zip(found, range(MOST_MISTAKES), strict=False)]


def _warnings(plan: ChangeSet, new: Sequence[str], others: Sequence[str]) -> Iterator[ApplyWarning]:
    by_gist = {_gist(name): name for name in others}
    by_short_name = {_gist(name.partition(".")[0]): name for name in others}
    stocked = {plan.roots[uuid] for uuid, provider in plan.after.items() if provider.inventories}
    advised = 0
    for uuid in new:
        name = plan.name(uuid)
        if like := others and _lookalike(name, by_gist, by_short_name):
            message = f"{name} is created, although {like} exists. Did you mean that one?"
            yield ApplyWarning("similar_name", uuid, message)
        elif _RANGE.search(name):
            message = f"One provider called {name} is created. For a range, write `names`."
            yield ApplyWarning("similar_name", uuid, message)
        elif plan.roots[uuid] == uuid and uuid not in stocked:
            advised += 1
            hint = advice(name, others if advised <= _MOST_ADVISED else ())
            message = f"{name} is created as a new host, and has no inventory.{hint}"
            yield ApplyWarning("empty_host", uuid, message)


def _lookalike(
    name: str, by_gist: Mapping[str, str], by_short_name: Mapping[str, str]
) -> str | None:
    """A name that differs only in case, punctuation, leading zeros or a domain."""
    gist = _gist(name)
    return by_gist.get(gist) or by_short_name.get(gist) or by_gist.get(_gist(name.split(".")[0]))


def _gist(name: str) -> str:
    return " ".join(_WORDS_AND_NUMBERS.findall(name.casefold())) or name
