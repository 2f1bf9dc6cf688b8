"""Undoing members' moves: each gets back its place and its rules."""

from collections import Counter
from collections.abc import Mapping, Sequence

from placement.errors import ConcurrentUpdate
from placement.model.claim import Claim, MemberMove, excess, total
from placement.model.consumer import Allocations, Consumer
from placement.model.rules import NO_RULES, QuerySource
from placement.store.claims import records
from placement.store.db.transaction import Transaction
from placement.store.resources import inventories, providers
from placement.store.usage import allocations, consumers, rules


def undo(tx: Transaction, claim: Claim, moves: Sequence[MemberMove]) -> None:
    """`claim` is locked, and these members of it are still moving."""
    placed = {m.consumer: m.allocations for m in records.members(tx, [claim.uuid])[claim.uuid]}
    found = consumers.lock(tx, records.both_sides(moves))
    tied = {uuid: each for uuid, each in found.items() if each.move_uuid == claim.uuid}
    # If both its consumers have been deleted, a member has nothing to go back to.
    moves = [move for move in moves if move.consumer in found or move.migration in found]
    held_on = {provider for consumer in tied.values() for provider in consumer.allocations}
    providers.lock_all(tx, held_on, for_usage_only=True)
    gatherer, writes = _Gatherer(tx), []
    for move in moves:
        restored = _restored(move, placed[move.consumer], tied, gatherer)
        writes.append(tied[move.consumer].holding(restored)._replace(move_uuid=None))
        if move.migration in tied:
            writes.append(tied[move.migration].holding({}))
    _restore_rules(tx, moves)
    allocations.apply(tx, writes, tied, granted=tied)


def _restore_rules(tx: Transaction, moves: Sequence[MemberMove]) -> None:
    replaced = {move.consumer: move.earlier_rules for move in moves if move.earlier_rules}
    old = rules.find(tx, replaced)
    new = {uuid: old.get(uuid, NO_RULES)._replace(**fields) for uuid, fields in replaced.items()}
    typed = {uuid: each._replace(source=QuerySource(each.source)) for uuid, each in new.items()}
    rules.save(tx, typed, old)


def _restored(
    member: MemberMove, placed: Allocations, owned: Mapping[str, Consumer], gatherer: "_Gatherer"
) -> Allocations:
    """What its migration holds, and what its old and new places had in common."""
    source = member.source
    handed_over = excess(source, placed)
    kept = excess(source, handed_over)
    mover, migration = owned.get(member.consumer), owned.get(member.migration)
    common = mover and _followed(kept, placed, mover.allocations)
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
            own = _followed({uuid: {name: kept[uuid][name]}}, placed, mover.allocations)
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

    def gather(self, member: MemberMove, name: str, parts: Allocations) -> Allocations:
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
