"""A move: each member takes a new place, and a migration consumer holds its old one meanwhile.

A move changes where a member is, and not whose it is. Both consumers have the member's project,
claim and end, so they go when its lease does. Only their `move_uuid` ties them to the move.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from placement.errors import ConcurrentUpdate, Conflict, Invalid
from placement.model.claim import (
    Claim,
    ClaimRequest,
    MemberMove,
    Outcome,
    PlacedMember,
    Proposal,
    State,
    excess,
    total,
)
from placement.model.consumer import Allocations, Consumer
from placement.model.promises import Span, Standing, places_of, spans_of
from placement.model.rules import NO_RULES, QuerySource, held_by_class
from placement.store.claims import promises, records
from placement.store.claims.draft import Basis, Draft, StaleProposal, given_rules, new_claim
from placement.store.db.transaction import Transaction
from placement.store.resources import inventories, providers
from placement.store.usage import allocations, consumers, rules, workloads


def read_basis(tx: Transaction, request: ClaimRequest, basis: Basis) -> Basis:
    """Reads the movers and their groups, and raises for one that cannot be moved anywhere."""
    uuids = [member.consumer for member in request.members]
    movers = workloads.find(tx, uuids)
    promised = promises.of_members(tx, set(uuids) - movers.keys())
    movers |= workloads.promised(tx, promised)
    reserved = {span.consumer for span in promised if span.rank.standing is Standing.RESERVED}
    for member in request.members:
        mover, uuid = movers.get(member.consumer), member.consumer
        if not mover or uuid in reserved:
            detail = f"Consumer {uuid} holds nothing, so it cannot be moved."
            raise Conflict(detail, "claim.nothing_to_move", member=uuid)
        if mover.move or mover.is_migrating:
            under_way = f"the move {mover.move}: confirm or release that first"
            cause = under_way if mover.move else "a migration: let that end first"
            raise Conflict(
                f"Consumer {uuid} is part of {cause}.", "claim.already_moving", member=uuid
            )
        if mover.promised and (member.request or basis.room):
            raise Invalid(f"Consumer {uuid} is only booked: it moves as it is, and to free room.")
    groups = {mover.rules.group for mover in movers.values() if mover.rules.group}
    members = workloads.in_groups(tx, {group.name for group in groups}) if groups else {}
    everyone = {u: each for u, each in members.items() if each.rules.group in groups} | movers
    found = consumers.find(tx, everyone)
    if basis.room:
        _expect_may_enter(basis.room.claim, [found[uuid] for uuid in uuids])
    return basis._replace(consumers=found, workloads=everyone, promised=promised)


def _expect_may_enter(room: Claim, movers: Sequence[Consumer]) -> None:
    for mover in movers:
        if mover.claim_uuid == room.uuid:
            raise Invalid(f"from_claim: consumer {mover.uuid} cannot move into its own claim.")
        if mover.project_id != room.project_id:
            detail = f"from_claim: claim {room.uuid} belongs to another project."
            raise Conflict(detail, "claim.other_project")
        if room.ends_at and not (mover.ends_at and mover.ends_at <= room.ends_at):
            detail = f"from_claim: claim {room.uuid} ends before consumer {mover.uuid} does."
            raise Conflict(detail, "claim.has_end")


def expect_unchanged(tx: Transaction, request: ClaimRequest, basis: Basis) -> None:
    """Two members of a group that move at once could each take a place that looks legal.

    The movers, their groups and their claims are locked.
    """
    movers = [basis.workloads[member.consumer] for member in request.members]
    known = rules.find(tx, [mover.uuid for mover in movers])
    groups = {each.group for each in known.values() if each.group}
    booked = {uuid: each.allocations for uuid, each in basis.workloads.items() if each.promised}
    spans = promises.of_members(tx, booked)
    if not (
        all(m.promised or known.get(m.uuid, NO_RULES) == m.rules for m in movers)
        and rules.members_of(tx, groups) <= basis.workloads.keys()
        and places_of(spans) == booked
        and set(basis.promised) <= set(spans)
    ):
        raise StaleProposal


def draft(request: ClaimRequest, proposal: Proposal, basis: Basis, now: float) -> Draft:
    writes, moves, new_rules, rebooked = [], [], {}, list[Span]()
    growth: defaultdict[str, Counter[str]] = defaultdict(Counter)
    booked = {span.consumer: span for span in basis.promised}
    for member, placed in zip(request.members, proposal.members, strict=True):
        uuid, mover, place = member.consumer, basis.workloads[member.consumer], placed.allocations
        assert member.migration
        conceded = proposal.concessions.get(uuid, {})
        move = MemberMove(uuid, member.migration, mover.allocations, conceded, {})
        if span := booked.get(uuid):
            # Nothing runs there yet, so there is nothing to wait for or to undo.
            rebooked += spans_of(span.rank, uuid, place, span.starts_at, span.ends_at)
            moves.append(move._replace(outcome=Outcome.CONFIRMED))
            continue
        write = basis.consumers[uuid].holding(place)._replace(move_uuid=request.uuid)
        left = excess(mover.allocations, place)
        writes += [write, write._replace(uuid=member.migration, allocations=left)]
        if (after := given_rules(request, member, mover.rules)) != mover.rules:
            new_rules[uuid] = after
        replaced = {k: v for k, v in mover.rules._asdict().items() if v != getattr(after, k)}
        moves.append(move._replace(earlier_rules=replaced))
        if not basis.room:
            growth[mover.project_id] += held_by_class(place) - held_by_class(mover.allocations)

    claim = new_claim(request, len(moves), now)._replace(**owner(request, basis))
    claim = claim._replace(state=State.MOVING) if writes else claim._replace(ended_at=now)
    return Draft(claim, proposal.members, growth, writes, new_rules, moves, rebooked)


def note_rebooked(tx: Transaction, members: Sequence[PlacedMember], basis: Basis) -> None:
    """Show the new hosts of the booked movers in their own claims."""
    booked = {span.consumer: span.rank.claim for span in basis.promised}
    moved = (member._replace(allocations={}) for member in members if member.consumer in booked)
    records.update_members(tx, set(booked.values()), {m.consumer: m._asdict() for m in moved})


def owner(request: ClaimRequest, basis: Basis) -> Mapping[str, Any]:
    """A move shows its members, so it is a project's only if they all are."""
    uuids = [member.consumer for member in request.members]
    project, *others = {basis.workloads[uuid].project_id for uuid in uuids}
    users = (basis.consumers[uuid].user_id for uuid in uuids if uuid in basis.consumers)
    if others:
        return {"project_id": "", "user_id": request.user_id or ""}
    return {"project_id": project, "user_id": request.user_id or next(users, "")}


def confirm(tx: Transaction, claim: Claim, moves: Collection[MemberMove]) -> None:
    """Free the old places. `claim` is locked, and these members of it are still moving."""
    sides = records.both_sides(moves)
    homes = {tie.claim_uuid for tie in consumers.existing(tx, sides).values() if tie.claim_uuid}
    records.lock_all(tx, homes)
    tied = {
        u: each for u, each in consumers.lock(tx, sides).items() if each.move_uuid == claim.uuid
    }
    allocations.release(tx, [tied[m.migration] for m in moves if m.migration in tied])
    arrived = {move.consumer for move in moves} & tied.keys()
    consumers.end_moves(tx, arrived)
    if homes:
        placed = records.members(tx, [claim.uuid])[claim.uuid]
        records.update_members(
            tx, homes, {m.consumer: m._asdict() for m in placed if m.consumer in arrived}
        )


def undo(tx: Transaction, claim: Claim, moves: Sequence[MemberMove]) -> None:
    """Give each member back its place and its rules. `claim` is locked, and they still move."""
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
