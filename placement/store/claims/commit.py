"""Making a claim of any kind. Memory has proposed the places, and here the database decides."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple
from uuid import uuid4

from placement.errors import Conflict, Invalid
from placement.model.claim import Claim, ClaimRequest, ClaimStatus, Kind, MemberStatus, Proposal
from placement.model.consumer import Consumer
from placement.model.promises import Rank, Standing
from placement.model.rules import Rules
from placement.store.claims import (
    booking,
    move,
    names,
    new,
    promises,
    queue,
    records,
    reservation,
    status,
)
from placement.store.claims.draft import Basis, Draft, StaleProposal
from placement.store.db.transaction import Transaction
from placement.store.usage import allocations, consumers, quotas, rules

_DRAFTS: Mapping[Kind, Callable[[ClaimRequest, Proposal, Basis, float], Draft]] = {
    Kind.NEW: new.draft,
    Kind.MOVE: move.draft,
    Kind.RESERVATION: reservation.draft,
    Kind.BOOKING: booking.draft,
}


class Made(NamedTuple):
    status: ClaimStatus
    is_new: bool
    versions: Mapping[str, int] = {}
    """Of the providers that it wrote to."""


def read_basis(tx: Transaction, request: ClaimRequest) -> Basis:
    """Reads what the engine needs, and raises for mistakes that no placement could avoid."""
    found = records.find(tx, _claims_named(request))
    if _made_already(request, found):
        return Basis(is_repeat=True)
    _expect_new_consumers(tx, request)
    basis = Basis(
        room=reservation.read_room(tx, uuid, found) if (uuid := request.from_claim) else None
    )
    if request.kind is Kind.MOVE:
        return move.read_basis(tx, request, basis)
    if request.kind is Kind.BOOKING:
        booking.expect_bookable(tx, request)
    if basis.room and basis.room.claim.project_id != request.project_id:
        detail = f"from_claim: claim {request.from_claim} belongs to another project."
        raise Conflict(detail, "claim.other_project")
    return basis


def repeat(tx: Transaction, request: ClaimRequest) -> Made:
    """The claim that this request has made before.

    The lock raises its version, which tells `lifecycle.release_unheard` that somebody has it now.
    """
    shown = status.of(tx, records.lock(tx, request.uuid))
    status.expect_members(shown)
    return Made(shown, is_new=False)


def commit(tx: Transaction, request: ClaimRequest, proposal: Proposal, basis: Basis) -> Made:
    # A mover's own claim must not end unnoticed while the move gives it another consumer.
    homes = {basis.workloads[m.consumer].claim for m in request.members if m.migration}
    found = records.lock_all(tx, {*_claims_named(request), *filter(None, homes)})
    if _made_already(request, found):
        return repeat(tx, request)
    if basis.room:
        records.expect_held(found.get(basis.room.claim.uuid, basis.room.claim))
    draft = _drafted(tx, request, proposal, basis)
    claim, rank = draft.claim, _rank(request, found.get(request.uuid))
    if queued := found.get(request.uuid):
        # Consumers are locked before providers, and all providers in one go.
        places = [each.allocations for each in consumers.lock(tx, _seen(basis)).values()]
        places += [member.allocations for member in proposal.members]
        queue.remove(tx, queued, {p for place in places for p in place})
    records.sweep_sometimes(tx)
    _store_claim(tx, request, draft)
    current = _lock_consumers(tx, request, draft, basis)
    try:
        _write_places(tx, draft, basis, current, rank)
    except (Conflict, Invalid) as error:
        raise StaleProposal from error
    _save_rules(tx, request, draft, basis)
    quotas.enforce(tx, draft.growth, *_period(tx, claim))
    names.give(tx, claim)

    versions = {uuid: provider.version for uuid, provider in tx.locked.items()}
    if request.kind is Kind.BOOKING:
        records.save_request(tx, request)
        if claim.starts_at == claim.created_at:
            claim = booking.start(tx, claim)
    shown = status.of(tx, claim) if draft.promises else _shown(request, draft)
    return Made(shown, is_new=True, versions=versions)


def preview(tx: Transaction, request: ClaimRequest, proposal: Proposal, basis: Basis) -> Made:
    """A new claim or a move as it would be stored, unless a quota refuses it. It locks nothing."""
    draft = _drafted(tx, request, proposal, basis)
    for project_id, added in draft.growth.items():
        if quota := quotas.find(tx, project_id, *_period(tx, draft.claim)):
            quotas.expect_room(quota, added)
    return Made(_shown(request, draft), is_new=False)


def _drafted(tx: Transaction, request: ClaimRequest, proposal: Proposal, basis: Basis) -> Draft:
    now = records.now(tx) if request.ttl or request.duration or request.start else tx.now
    return _DRAFTS[request.kind](request, proposal, basis, now)


def _store_claim(tx: Transaction, request: ClaimRequest, draft: Draft) -> None:
    records.insert(tx, draft.claim, request.labels)
    records.insert_members(tx, request.uuid, draft.members)
    records.insert_moves(tx, request.uuid, draft.moves)
    tx.events.append(records.event("create", draft.claim, None))


def _lock_consumers(
    tx: Transaction, request: ClaimRequest, draft: Draft, basis: Basis
) -> dict[str, Consumer]:
    """Those that exist are locked in one order, and must be as the proposal saw them."""
    seen = _seen(basis)
    if (current := consumers.lock(tx, seen)) != seen:
        raise StaleProposal
    if request.kind is Kind.MOVE:
        move.expect_unchanged(tx, request, basis)
    fresh = [write for write in draft.writes if write.uuid not in seen]
    # A first run counts on the tables' keys to catch a UUID that is in use.
    if tx.is_rerun and rules.find(tx, [write.uuid for write in fresh]):
        raise StaleProposal
    if consumers.lock_for(tx, fresh):
        raise StaleProposal
    return current


def _seen(basis: Basis) -> dict[str, Consumer]:
    return {**basis.consumers, **(basis.room.donors if basis.room else {})}


def _write_places(
    tx: Transaction,
    draft: Draft,
    basis: Basis,
    current: Mapping[str, Consumer],
    rank: Rank,
) -> None:
    """Every kind ends here, in the same checks of units, capacity and promises."""
    writes, drawn_rank = list(draft.writes), None
    promised_on = {span.provider for span in (*basis.promised, *draft.promises)}
    allocations.lock_providers(tx, writes, current, more=promised_on)
    if basis.room:
        shrinking, drawn_rank = reservation.hand_over(tx, basis.room, current, draft.members)
        writes += shrinking
    if writes:
        handed_over = {
            *(basis.room.donors if basis.room else ()),
            *(m.migration for m in draft.moves),
        }
        allocations.lock_providers(tx, writes, current)
        allocations.expect_current(tx, writes, current)
        allocations.apply(
            tx,
            writes,
            current,
            granted=handed_over,
            recheck_unchanged=False,
            rank=drawn_rank or rank,
        )
    promises.change(tx, basis.promised, draft.promises, rank)
    move.note_rebooked(tx, draft.members, basis)


def _save_rules(tx: Transaction, request: ClaimRequest, draft: Draft, basis: Basis) -> None:
    given: Mapping[str, Rules] = draft.rules
    if request.kind is Kind.NEW and request.group and rules.members_of(tx, [request.group]):
        # The client chose the claim's UUID, and must not join or change a group by it.
        own = request.group._replace(name=f"{request.group.name}/{uuid4()}")
        given = {uuid: each._replace(group=own) for uuid, each in given.items()}
    rules.save(tx, given, rules.find(tx, given.keys() & basis.consumers.keys()))


def _rank(request: ClaimRequest, queued: Claim | None) -> Rank:
    if request.kind is Kind.RESERVATION:
        return Rank(Standing.RESERVED, since=math.inf)
    return queue.rank_of(request, queued)


def _period(tx: Transaction, claim: Claim) -> tuple[float, float]:
    return claim.starts_at or tx.now, claim.ends_at or math.inf


def _shown(request: ClaimRequest, draft: Draft) -> ClaimStatus:
    moves = {each.consumer: each for each in draft.moves}
    members = [MemberStatus(member, moves.get(member.consumer)) for member in draft.members]
    return ClaimStatus(draft.claim, members, request.labels)


def _claims_named(request: ClaimRequest) -> list[str]:
    return [uuid for uuid in (request.uuid, request.from_claim) if uuid]


def _made_already(request: ClaimRequest, found: Mapping[str, Claim]) -> bool:
    made = found.get(request.uuid)
    if not made or queue.is_place_for(request, made):
        return False
    if made.request_digest != request.digest:
        raise Conflict(f"Claim {made.uuid} exists, and was made by another body.", "claim.exists")
    return True


def _expect_new_consumers(tx: Transaction, request: ClaimRequest) -> None:
    wanted = {member.migration or member.consumer: member.consumer for member in request.members}
    # A server that Nova has just handed to a migration is no consumer, but still has its rules.
    taken = consumers.existing(tx, wanted).keys() | rules.find(tx, wanted).keys()
    taken |= {span.consumer for span in promises.of_members(tx, wanted)}
    if uuid := next((uuid for uuid in wanted if uuid in taken), None):
        detail = f"Consumer {uuid} already holds allocations, or is promised some."
        raise Conflict(detail, "claim.consumer_exists", member=wanted[uuid])
