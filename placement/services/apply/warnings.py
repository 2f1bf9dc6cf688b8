"""What an apply does that is allowed, but that its author should know."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from placement.errors import listed
from placement.model.declaration import NOTHING, Allocation, ApplyWarning, Declared, Pin, Relocation
from placement.model.inventory import Inventory
from placement.model.names import DISABLED_TRAIT, SHARING_TRAIT, is_custom
from placement.services.apply.changes import ChangeSet
from placement.store.claims import promises
from placement.store.db.transaction import Transaction
from placement.store.resources import providers
from placement.text.mistakes import MOST_MISTAKES
from placement.text.spelling import suggestion

_NOVAS_ROOT = "COMPUTE_NODE"
# Looking for the nearest name compares it with every host's.
_MOST_ADVISED = 3
_WORDS_AND_NUMBERS = re.compile(r"[^\W\d_]+|[1-9][0-9]*|0(?![0-9])")
_RANGE = re.compile(r"\[[0-9]+-[0-9]+\]")


def with_new_units(plan: ChangeSet) -> set[str]:
    """Providers whose allocations must be known, since their sizes may no longer be allowed."""
    return {
        uuid
        for uuid, name, old, new in _edits(plan, plan.before.keys() & plan.changed)
        if old and plan.used(uuid, name) and _units(old) != _units(new)
    }


def find(
    tx: Transaction,
    plan: ChangeSet,
    held: Sequence[Allocation],
    moves: Sequence[Relocation],
    pins: Sequence[Pin],
) -> Iterator[ApplyWarning]:
    shrunk = {}
    gone: Counter[tuple[str, str]] = Counter()
    for (_, name, amount, source), target in moves:
        gone[source, name] += amount
        gone[target, name] -= amount
    staying = defaultdict(list)
    for allocation in sorted(set(held).difference(move.allocation for move in moves)):
        staying[allocation.provider, allocation.resource_class].append(allocation)

    for uuid, name, old, new in _edits(plan, plan.changed):
        subject = f"{name} on {plan.name(uuid)}"
        if not old:
            if is_custom(name) and _NOVAS_ROOT in plan.after[uuid].traits:
                message = f"Nova may erase {subject}: put it on a child or a sharing provider."
                yield ApplyWarning("nova_owns_root", uuid, message)
            continue
        used = plan.used(uuid, name) - gone[uuid, name]
        if new.capacity < old.capacity:
            shrunk[uuid, name] = used, new.capacity
        if new.capacity < min(used, old.capacity):
            message = f"{subject} is left over capacity: {used} are used of {new.capacity}."
            yield ApplyWarning("over_capacity", uuid, message)
        if _units(old) != _units(new):
            flaws = {a.consumer: f for a in staying[uuid, name] if (f := new.unit_flaw(a.amount))}
            if flaws:
                message = (
                    f"{subject} no longer allows what is held, so the standard API will refuse to "
                    f"rewrite or migrate it: {listed(f'{c}: {f}' for c, f in flaws.items())}."
                )
                yield ApplyWarning("outside_units", uuid, message, list(flaws))

    for (uuid, name), claims in sorted(promises.broken_by(tx, shrunk).items()):
        message = (
            f"{name} on {plan.name(uuid)} is left too small for what these claims are promised: "
            f"{listed(sorted(claims))}. `placement audit` says how to mend that."
        )
        yield ApplyWarning("broken_promise", uuid, message)
    yield from _undone_by_nova(plan)
    yield from _disabled_pools(plan)
    holders = {(plan.roots[a.provider], a.consumer, a.resource_class) for a in held}
    for _, consumer, name, uuid in pins:
        if (plan.roots[uuid], consumer, name) not in holders:
            message = f"A pin is idle: {consumer} holds no {name} in the tree of {plan.name(uuid)}."
            yield ApplyWarning("idle_pin", uuid, message, [consumer])


def _undone_by_nova(plan: ChangeSet) -> Iterator[ApplyWarning]:
    """Nova sets and clears the trait to match its own record of the host's service."""
    hosts = [
        uuid
        for uuid in plan.changed
        if uuid in plan.before
        and uuid in plan.after
        and _NOVAS_ROOT in plan.after[uuid].traits
        and DISABLED_TRAIT in plan.before[uuid].traits ^ plan.after[uuid].traits
    ]
    if hosts:
        message = (
            f"Nova will undo the change of {DISABLED_TRAIT} on {listed(map(plan.name, hosts))}: "
            "also run `openstack compute service set` with --disable or --enable."
        )
        yield ApplyWarning("nova_owns_root", hosts[0], message)


def _disabled_pools(plan: ChangeSet) -> Iterator[ApplyWarning]:
    """Nova looks for the trait on a host's root, and not on what it draws on."""
    disabled = {
        uuid
        for uuid in plan.changed
        if DISABLED_TRAIT in plan.after.get(uuid, NOTHING).traits
        and DISABLED_TRAIT not in plan.before.get(uuid, NOTHING).traits
    }
    for uuid, outline in plan.after.items() if disabled else ():
        if SHARING_TRAIT in outline.traits and not disabled.isdisjoint([uuid, plan.roots[uuid]]):
            message = (
                f"Claims and plans take no more from {plan.name(uuid)}, which is shared, but Nova "
                "still may. To stop that too, set its `reserved` to its `total`."
            )
            yield ApplyWarning("disabled_pool", uuid, message)


def _edits(
    plan: ChangeSet, uuids: Iterable[str]
) -> Iterator[tuple[str, str, Inventory | None, Inventory]]:
    for uuid in uuids:
        for name in plan.after[uuid].inventories if uuid in plan.after else ():
            old, new = plan.inventories(uuid, name)
            if new and new != old:
                yield uuid, name, old, new


def _units(inventory: Inventory) -> tuple[int, int, int]:
    return inventory.min_unit, inventory.max_unit, inventory.step_size


def typos(tx: Transaction, plan: ChangeSet, entries: Sequence[Declared]) -> list[ApplyWarning]:
    """Signs that an entry was meant for a provider that exists, and names it wrongly.

    A name that is not found is created, so this cannot be a mistake. Whoever gives a `uuid`, or
    `names`, means to create what is not there.
    """
    by_name = {entry.name for entry in entries if not (entry.uuid or entry.names)}
    new = [u for u in plan.changed if u not in plan.before and plan.name(u) in by_name]
    if not new:
        return []
    stored = {*providers.names(tx).values(), *(provider.name for provider in plan.before.values())}
    others = sorted(stored.difference(entry.name for entry in entries))
    found = _typos(plan, new, others)
    return [warning for warning, _ in zip(found, range(MOST_MISTAKES), strict=False)]


def _typos(plan: ChangeSet, new: Sequence[str], others: Sequence[str]) -> Iterator[ApplyWarning]:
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
            hint = suggestion(name, others if advised <= _MOST_ADVISED else ())
            message = f"{name} is created as a new host, and has no inventory.{hint}"
            yield ApplyWarning("empty_host", uuid, message)


def already_absent(missing: Mapping[str, str], names: Sequence[str]) -> ApplyWarning:
    """`missing` has the names, by UUID, of those that are declared absent and do not exist."""
    uuid, name = next(iter(missing.items()))
    by_short_name = {_gist(each.partition(".")[0]): each for each in names}
    like = _lookalike(name, {_gist(each): each for each in names}, by_short_name)
    hint = f" Did you mean {like}?" if like else suggestion(name, names)
    message = f"Not found, and so not removed: {listed(missing.values())}.{hint}"
    return ApplyWarning("already_absent", uuid, message)


def _lookalike(
    name: str, by_gist: Mapping[str, str], by_short_name: Mapping[str, str]
) -> str | None:
    """A name that differs only in case, punctuation, leading zeros or a domain."""
    gist = _gist(name)
    return by_gist.get(gist) or by_short_name.get(gist) or by_gist.get(_gist(name.split(".")[0]))


def _gist(name: str) -> str:
    return " ".join(_WORDS_AND_NUMBERS.findall(name.casefold())) or name
