"""Writing allocations. Everything that takes or frees capacity comes through `apply`."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from placement.errors import Conflict, Invalid, NotFound, clipped
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.names import canonical_uuid
from placement.model.promises import LAST, Rank
from placement.store import tables as t
from placement.store.claims import promises, records
from placement.store.db.sql import Among
from placement.store.db.statements import Insert, Update
from placement.store.db.transaction import Event, LostRace, Transaction
from placement.store.resources import inventories, providers
from placement.store.resources.inventories import UsageByClass
from placement.store.resources.vocabulary import CLASSES
from placement.store.usage import consumers, rules

Current = Mapping[str, Consumer]
"""The locked consumers as they were before the write."""

_INSERT = Insert(t.allocations, "consumer_uuid", "provider_id", "class_id", "amount")
_CLEAR = t.allocations.delete().where(Among(t.allocations.c.consumer_uuid))
_SET_USED = Update(t.inventories, "used")
_UPDATE_CONSUMERS = Update(
    t.consumers,
    "project_id",
    "user_id",
    "consumer_type",
    "generation",
    "claim_uuid",
    "move_uuid",
    "ends_at",
    "updated_at",
)
_DELETE_CONSUMERS = t.consumers.delete().where(Among(t.consumers.c.uuid))


def replace(tx: Transaction, writes: Sequence[ConsumerWrite]) -> None:
    """Replace all that each consumer holds."""
    current = consumers.lock_for(tx, writes)
    usages = inventories.lock_and_read(tx, _providers_met(writes, current))
    expect_current(tx, writes, current)
    apply(tx, writes, current, usages)
    _end_moves(tx, [current[w.uuid] for w in writes if w.uuid in current and not w.allocations])


def delete(tx: Transaction, uuid: str) -> None:
    """`uuid` is any text from a path."""
    found = consumers.lock(tx, [canonical_uuid(uuid) or ""])
    if not found:
        raise NotFound(f"No allocations for consumer '{clipped(uuid)}'.")
    remove(tx, found.values())


def remove(tx: Transaction, locked: Collection[Consumer]) -> None:
    """As `release`, and end the moves that this leaves with nobody on either side."""
    release(tx, locked)
    _end_moves(tx, locked)


def _end_moves(tx: Transaction, removed: Collection[Consumer]) -> None:
    if moves := {each.move_uuid for each in removed if each.move_uuid}:
        records.end_deserted_moves(tx, moves)


def release(tx: Transaction, locked: Collection[Consumer]) -> None:
    """Remove consumers with all that they hold. No provider's generation changes."""
    writes = [ConsumerWrite(c.uuid, {}, c.project_id, c.user_id) for c in locked]
    current = {consumer.uuid: consumer for consumer in locked}
    lock_providers(tx, writes, current)
    apply(tx, writes, current, bump_generations=False)


def lock_providers(
    tx: Transaction, writes: Sequence[ConsumerWrite], current: Current, more: Iterable[str] = ()
) -> None:
    """Lock, in one go, all that the write takes from or gives back to, and `more`."""
    providers.lock_all(tx, _providers_met(writes, current).union(more), for_usage_only=True)


def expect_current(tx: Transaction, writes: Sequence[ConsumerWrite], current: Current) -> None:
    """The consumers' generations are as given, and the providers exist."""
    for write in writes:
        write.expect_generation(current.get(write.uuid))
    for write in writes:
        for uuid in write.allocations:
            if uuid not in tx.locked:
                raise Invalid(f"Allocation for resource provider '{uuid}' that does not exist.")


def apply(
    tx: Transaction,
    writes: Sequence[ConsumerWrite],
    current: Current,
    usages: Mapping[str, UsageByClass] | None = None,
    *,
    granted: Collection[str] = (),
    recheck_unchanged: bool = True,
    bump_generations: bool = True,
    rank: Rank = LAST,
) -> None:
    """Check and store writes whose consumers and providers are locked.

    The consumers in `granted` take over amounts that were granted long ago, so those are not
    checked again. They still count against everyone else. Without `recheck_unchanged`, the same
    goes for any amount that a consumer holds already.

    The `rank` says which promises the writes heed. `usages` are read here, unless they are given.
    """
    if usages is None:
        usages = inventories.read(tx, [tx.locked[u] for u in _providers_met(writes, current)])
    growth: Counter[tuple[str, str]] = Counter()
    for write in writes:
        for uuid, name, amount in _amounts(write.allocations):
            growth[uuid, name] += amount
        for uuid, name, amount in _amounts(_held(write, current)):
            if name not in usages[uuid]:  # The class has just been renamed.
                raise LostRace
            growth[uuid, name] -= amount
    _expect_inventories(tx, writes, usages)
    for write in writes:
        if write.uuid not in granted:
            _expect_fit(write, {} if recheck_unchanged else _held(write, current), usages, growth)
    usages = promises.follow_writes(tx, writes, current, usages, growth, rank)

    # Inventories first: on InnoDB an insert would take a shared lock on them, and deadlock.
    changed = [(tx.locked[u].id, usages[u][n], more) for (u, n), more in growth.items() if more]
    _SET_USED(tx, [(key, usage.class_id, usage.used + more) for key, usage, more in changed])
    _store(tx, writes, current, usages)
    if bump_generations:
        # A provider that a consumer leaves is bumped only if it leaves them all.
        named = {uuid for write in writes for uuid in write.allocations or _held(write, current)}
        providers.bump_generations(tx, named)
    inventories.announce(tx, usages, growth)
    _announce_growth(tx, writes, current)
    tx.events += (event for write in writes for event in _events(write, current))


def _announce_growth(tx: Transaction, writes: Sequence[ConsumerWrite], current: Current) -> None:
    """For the ceilings in `quotas`, which must hear of all that a project gains."""
    tx.may_have_freed |= bool(current)
    for write in writes:
        old = current.get(write.uuid)
        held = old.allocations if old and old.project_id == write.project_id else {}
        for uuid, name, amount in _amounts(write.allocations):
            if (gained := amount - held.get(uuid, {}).get(name, 0)) > 0:
                tx.changes.add_growth(write.project_id, name, gained)


def _expect_inventories(
    tx: Transaction, writes: Sequence[ConsumerWrite], usages: Mapping[str, UsageByClass]
) -> None:
    lacking = [
        (write, uuid, name)
        for write in writes
        for uuid, name, _ in _amounts(write.allocations)
        if name not in usages[uuid]
    ]
    if lacking:
        known = CLASSES.find(tx, {name for _, _, name in lacking})
        for write, _, name in lacking:
            if name not in known:
                raise Invalid(f"{_refusal(write)}: No such resource class {clipped(name)}.")
        write, uuid, name = lacking[0]
        raise Conflict(
            f"Unable to allocate inventory: Inventory for '{name}' on resource provider '{uuid}' "
            f"not found. Consumer {write.uuid} asked for it."
        )


def _expect_fit(
    write: ConsumerWrite,
    exempt: Allocations,
    usages: Mapping[str, UsageByClass],
    growth: Mapping[tuple[str, str], int],
) -> None:
    for uuid, name, amount in _amounts(write.allocations):
        if uuid in exempt and exempt[uuid].get(name) == amount:
            continue
        inventory, used = usages[uuid][name][:2]
        if flaw := inventory.unit_flaw(amount):
            problem = f"The requested amount would violate inventory constraints: {flaw}"
        elif not inventory.allows_usage(used, after := used + growth[uuid, name]):
            problem = (
                "The requested amount would exceed the capacity: "
                f"{used} of {inventory.capacity} are used, and it would be {after}"
            )
        else:
            continue
        raise Conflict(f"{_refusal(write)}: '{name}' on resource provider '{uuid}': {problem}.")


def _store(
    tx: Transaction,
    writes: Sequence[ConsumerWrite],
    current: Current,
    usages: Mapping[str, UsageByClass],
) -> None:
    rules.follow_removals(tx, writes, current)
    tx.run_among(_CLEAR, [write.uuid for write in writes if write.uuid in current])
    tx.run_among(_DELETE_CONSUMERS, [write.uuid for write in writes if not write.allocations])
    rewritten = [
        (w.uuid, *_owner(w, old).values(), old.generation + 1, *w.ties, tx.now)
        for w in writes
        if w.allocations and (old := current.get(w.uuid))
    ]
    _UPDATE_CONSUMERS(tx, rewritten)
    rows = [
        (write.uuid, tx.locked[uuid].id, usages[uuid][name].class_id, amount)
        for write in writes
        for uuid, name, amount in _amounts(write.allocations)
    ]
    _INSERT(tx, rows)


def _events(write: ConsumerWrite, current: Current) -> Iterator[Event]:
    """One for each provider on which the consumer's amounts or owner change."""
    old, held = current.get(write.uuid), _held(write, current)
    for uuid in {**held, **write.allocations}:
        before = after = None
        if old and uuid in held:
            before = {"resources": held[uuid], **_owner(old, old)}
        if uuid in write.allocations:
            after = {"resources": write.allocations[uuid], **_owner(write, old)}
        if before != after:
            verb = "update" if before and after else "create" if after else "delete"
            yield Event(f"allocations.{verb}", before, after, uuid, write.uuid)


def _owner(new: ConsumerWrite | Consumer, old: Consumer | None) -> dict[str, str | None]:
    kind = new.consumer_type or (old.consumer_type if old else None)
    return {"project_id": new.project_id, "user_id": new.user_id, "consumer_type": kind}


def _held(write: ConsumerWrite, current: Current) -> Allocations:
    return current[write.uuid].allocations if write.uuid in current else {}


def _providers_met(writes: Sequence[ConsumerWrite], current: Current) -> set[str]:
    return {uuid for write in writes for uuid in (*write.allocations, *_held(write, current))}


def _amounts(allocations: Allocations) -> Iterator[tuple[str, str, int]]:
    for uuid, resources in allocations.items():
        for name, amount in resources.items():
            yield uuid, name, amount


def _refusal(write: ConsumerWrite) -> str:
    return f"Unable to allocate inventory for consumer {write.uuid}"
