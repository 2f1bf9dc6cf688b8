"""Undoing members' moves: each gets back its place, its rules and the claim that it was in."""

from collections import Counter
from collections.abc import Mapping, Sequence

from placement.model.claim import Claim, Placed, State, excess, total
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.errors import ConcurrentUpdate
from placement.model.rules import NO_RULES, QuerySource
from placement.store import allocations, consumers, inventories, providers, rules
from placement.store.claims import moves, records
from placement.store.db.transaction import Transaction


def undo(tx: Transaction, claim: Claim, members: Sequence[Placed]) -> None:
    """`claim` is locked, and these members of it are still moving."""
    earlier = _lock_earlier_claims(tx, claim, members)
    found = consumers.lock(tx, moves.both_sides(members))
    owned = {uuid: each for uuid, each in found.items() if each.claim_uuid == claim.uuid}
    # If both its consumers have been deleted, a member has nothing to go back to.
    members = [m for m in members if m.consumer in found or m.migration in found]
    held_on = {provider for consumer in owned.values() for provider in consumer.allocations}
    providers.lock_all(tx, held_on, for_usage_only=True)
    gatherer, writes = _Gatherer(tx), []
    for member in members:
        restored, mover = _restored(member, owned, gatherer), owned[member.consumer]
        home = earlier.get(member.consumer)
        if home and home.state is State.EXPIRED:
            restored = {}  # Its lease ran out while it was away.
        home_uuid = home.uuid if home and not home.state.ended else None
        owner = mover.project_id, mover.user_id
        writes.append(ConsumerWrite(mover.uuid, restored, *owner, claim_uuid=home_uuid))
        if member.migration in owned:
            writes.append(ConsumerWrite(member.migration, {}, *owner))
    _restore_rules(tx, claim, members)
    allocations.apply(tx, writes, owned, granted=owned)


def _lock_earlier_claims(
    tx: Transaction, claim: Claim, members: Sequence[Placed]
) -> dict[str, Claim]:
    """By member."""
    uuids = {m.consumer: claim.details.earlier_claims.get(m.consumer, "") for m in members}
    found = records.lock_all(tx, set(uuids.values()) - {""})
    for each in found.values():
        if each.ended_at and not each.state.ended:
            # It was found to own nothing, and must not be pruned now that it does again.
            records.save_state(tx, each._replace(ended_at=None))
    return {member: found[uuid] for member, uuid in uuids.items() if uuid in found}


def _restore_rules(tx: Transaction, claim: Claim, members: Sequence[Placed]) -> None:
    replaced = claim.details.earlier_rules
    uuids = [member.consumer for member in members if member.consumer in replaced]
    old = rules.find(tx, uuids)
    new = {uuid: old.get(uuid, NO_RULES)._replace(**replaced[uuid]) for uuid in uuids}
    rules.save(
        tx, {u: each._replace(source=QuerySource(each.source)) for u, each in new.items()}, old
    )


def _restored(member: Placed, owned: Mapping[str, Consumer], gatherer: "_Gatherer") -> Allocations:
    """What its migration holds, and what its old and new places had in common."""
    source = member.source or {}
    handed_over = excess(source, member.allocations)
    kept = excess(source, handed_over)
    mover, migration = owned.get(member.consumer), owned.get(member.migration or "")
    common = mover and _followed(kept, member.allocations, mover.allocations)
    if not mover or common is None or (handed_over and not migration):
        raise ConcurrentUpdate(
            f"The move of consumer {member.consumer} cannot be undone: it or its migration "
            f"{member.migration} has been written to since. Confirm the claim instead."
        )
    if not migration:
        return common
    restored = total(common, migration.allocations)
    # A consumer that shrinks in place shares one allocation with its migration, and a reshape
    # may have sent the two parts to different providers.
    for uuid in kept.keys() & handed_over.keys():
        for name in kept[uuid].keys() & handed_over[uuid].keys():
            own = _followed({uuid: {name: kept[uuid][name]}}, member.allocations, mover.allocations)
            rest = _followed(
                {uuid: {name: handed_over[uuid][name]}}, handed_over, migration.allocations
            )
            if own and rest and own.keys() != rest.keys():
                parts = total(own, rest)
                restored = total(excess(restored, parts), gatherer.gather(member, name, parts))
    return restored


def _followed(part: Allocations, placed: Allocations, present: Allocations) -> Allocations | None:
    """Where a part of what was placed is now: `/ext/apply` may have reshaped its providers."""
    lost = excess(part, present)
    found, arrived = excess(part, lost), excess(present, placed)
    for resources in lost.values():
        for name, amount in resources.items():
            homes = [uuid for uuid, new in arrived.items() if new.get(name, 0) >= amount]
            if not homes:
                return None
            piece = {homes[0]: {name: amount}}
            found, arrived = total(found, piece), excess(arrived, piece)
    return found


class _Gatherer:
    """Puts the parts of an allocation together again, on one of their locked providers."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._growth: Counter[tuple[str, str]] = Counter()

    def gather(self, member: Placed, name: str, parts: Allocations) -> Allocations:
        stored = inventories.read(self._tx, [self._tx.locked[uuid] for uuid in parts])
        whole = sum(part[name] for part in parts.values())
        for uuid, part in parts.items():
            inventory, used = stored[uuid][name][:2]
            after = used + self._growth[uuid, name] + whole - part[name]
            if inventory.allows_usage(used, after) and not inventory.unit_flaw(whole):
                self._growth.subtract({(other, name): parts[other][name] for other in parts})
                self._growth[uuid, name] += whole
                return {uuid: {name: whole}}
        names = " and ".join(self._tx.locked[uuid].name for uuid in parts)
        raise ConcurrentUpdate(
            f"The move of consumer {member.consumer} cannot be undone: its {whole} {name} were one "
            f"allocation, a reshape has parted them between {names}, and neither has room for "
            "all. Make room on one of them, or confirm the claim instead."
        )
