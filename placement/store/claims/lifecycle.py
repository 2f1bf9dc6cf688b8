"""The changes of state that follow the making of a claim. `uuid` is any text from a path.

Some fall due by themselves: leases end, bookings start, and places in the queue lapse.
`store/db/reaper.py` decides when.
"""

import math
from collections.abc import Collection, Sequence

from sqlalchemy import select

from placement.errors import ConcurrentUpdate, Conflict, Invalid, listed
from placement.model.claim import Claim, ClaimStatus, Kind, MemberMove, Outcome, State
from placement.store import tables as t
from placement.store.claims import booking, move, promises, queue, records, status
from placement.store.db.sql import IS_OVERDUE, Among
from placement.store.db.transaction import Transaction
from placement.store.resources import providers
from placement.store.usage import allocations, consumers

_OVERDUE = select(t.claims.c.uuid).where(IS_OVERDUE)
_OLDEST_OVERDUE = _OVERDUE.order_by(t.claims.c.expires_at)
_STILL_OVERDUE = _OVERDUE.where(Among(t.claims.c.uuid))


class NotMoving(Conflict):
    default_code = "claim.not_moving"


def renew(tx: Transaction, uuid: str, ttl: int) -> ClaimStatus:
    claim = records.lock(tx, uuid)
    records.expect_held(claim)
    status.expect_members(shown := status.of(tx, claim))
    deadline = min(records.now(tx) + ttl, claim.ends_at or math.inf)
    return shown._replace(claim=records.change_state(tx, "renew", claim, State.HELD, deadline))


def confirm(tx: Transaction, uuid: str, members: Collection[str] | None = None) -> ClaimStatus:
    """Keep a held claim for good, or finish the moves of all `members` that are still moving."""
    claim = records.lock(tx, uuid)
    if claim.kind is not Kind.MOVE and members is None:
        return _keep(tx, claim)
    moves = _moves(tx, claim)
    if any(each.outcome is not Outcome.DELETED for each in moves):
        records.expect_alive(claim)
    if finishing := _chosen(claim, moves, members, Outcome.CONFIRMED):
        move.confirm(tx, claim, finishing)
        claim = records.finish_moves(tx, "confirm", claim, finishing, Outcome.CONFIRMED)
    return status.of(tx, claim)


def revert(tx: Transaction, uuid: str, members: Collection[str] | None = None) -> ClaimStatus:
    """Undo the moves of all `members` that are still moving."""
    claim = records.lock(tx, uuid)
    moves = _moves(tx, claim)
    if claim.state is State.CONFIRMED and all(m.outcome is not Outcome.REVERTED for m in moves):
        raise NotMoving(f"The move {claim.uuid} is confirmed, and cannot be undone.")
    if finishing := _chosen(claim, moves, members, Outcome.REVERTED):
        move.undo(tx, claim, finishing)
        claim = records.finish_moves(tx, "revert", claim, finishing, Outcome.REVERTED)
    return status.of(tx, claim)


def release(tx: Transaction, uuid: str, only_while: str | None = None) -> None:
    claim = records.lock(tx, uuid)
    if claim.state.ended:
        return
    if only_while and claim.state != only_while:
        raise ConcurrentUpdate(f"Claim {claim.uuid} is {claim.state} now, not {only_while}.")
    if claim.state is State.MOVING:
        move.undo(tx, claim, undoing := records.unfinished_moves(tx, [claim.uuid]))
        records.finish_moves(tx, "release", claim, undoing, Outcome.REVERTED)
    else:
        end(tx, "release", [claim], State.RELEASED)


def release_unheard(tx: Transaction, made: Claim) -> None:
    """Release a claim whose client never got the reply, unless any request has touched it since."""
    if records.lock(tx, made.uuid).version == made.version + 1:
        release(tx, made.uuid)


def end(tx: Transaction, verb: str, claims: Sequence[Claim], state: State) -> None:
    """Free all that these locked claims hold or are promised, wherever their members have moved."""
    uuids = {claim.uuid for claim in claims}
    found = consumers.lock(tx, consumers.of_claims(tx, uuids)).values()
    owned = [each for each in found if each.claim_uuid in uuids]
    promising = [c.uuid for c in claims if c.kind is not Kind.NEW or c.state is State.QUEUED]
    if spans := promises.of_claims(tx, promising):
        held_on = {provider for each in owned for provider in each.allocations}
        providers.lock_all(tx, held_on | {span.provider for span in spans}, for_usage_only=True)
        promises.change(tx, spans)
    records.forget_requests(tx, promising)
    allocations.remove(tx, owned)
    for claim in claims:
        records.change_state(tx, verb, claim, state)


def find_overdue(tx: Transaction) -> list[str]:
    return [uuid for (uuid,) in tx.rows(_OLDEST_OVERDUE)]


def handle_overdue(tx: Transaction, uuids: Collection[str]) -> None:
    """Act on those of these claims that are still overdue once they are locked."""
    locked = records.lock_all(tx, uuids)
    due = [locked[uuid] for (uuid,) in tx.rows_among(_STILL_OVERDUE, locked)]
    end(tx, "expire", [c for c in due if c.state is State.HELD], State.EXPIRED)
    queue.leave(tx, [claim for claim in due if claim.state is State.QUEUED])
    bookings = [claim for claim in due if claim.state is State.BOOKED]
    for claim in sorted(bookings, key=lambda claim: claim.starts_at or 0):
        # It counts on the room of those that end by its start, and they may be in a later batch.
        around = promises.timelines(tx, {s.stock for s in promises.of_claims(tx, [claim.uuid])})
        over = {
            span.rank.claim
            for spans in around.values()
            for span in spans
            if not span.is_promise and span.ends_at <= (claim.starts_at or 0)
        }
        if over:
            handle_overdue(tx, over)
        booking.start(tx, claim)


def _keep(tx: Transaction, claim: Claim) -> ClaimStatus:
    status.expect_members(shown := status.of(tx, claim))
    if claim.state is State.CONFIRMED:
        return shown
    if claim.ends_at or claim.name:
        cause = "a name" if claim.name else "an end, on which others may count"
        raise Conflict(f"Claim {claim.uuid} cannot be confirmed: it has {cause}.", "claim.has_end")
    records.expect_held(claim)
    if claim.kind is Kind.RESERVATION and (spans := promises.of_claims(tx, [claim.uuid])):
        if lacking := [m.place.consumer for m in shown.members if m.lacking]:
            detail = f"Claim {claim.uuid} cannot be confirmed yet: others still use its room."
            raise Conflict(detail, "claim.no_fit", member=lacking[0])
        booking.allocate(tx, claim, spans, spans[0].rank)
        shown = status.of(tx, claim)
    return shown._replace(claim=records.change_state(tx, "confirm", claim, State.CONFIRMED))


def _moves(tx: Transaction, claim: Claim) -> list[MemberMove]:
    if claim.kind is not Kind.MOVE:
        detail = f"Claim {claim.uuid} is not a move: it can only be confirmed or released whole."
        raise NotMoving(detail)
    if not (moves := records.moves(tx, [claim.uuid])[claim.uuid]):
        records.expect_alive(claim)
        raise NotMoving(f"The move {claim.uuid} is in the queue, and has not begun.")
    return list(moves.values())


def _chosen(
    claim: Claim, moves: Sequence[MemberMove], members: Collection[str] | None, outcome: Outcome
) -> list[MemberMove]:
    """Those of `members` that are still moving. None of the rest may have ended the other way."""
    if members is not None:
        wanted = set(members)
        if strangers := sorted(wanted - {each.consumer for each in moves}):
            raise Invalid(f"members: claim {claim.uuid} has no member {listed(strangers)}.")
        moves = [each for each in moves if each.consumer in wanted]
        for each in moves:
            if each.outcome not in (None, outcome, Outcome.DELETED):
                detail = f"The move of consumer {each.consumer} is {each.outcome} already."
                raise NotMoving(detail, member=each.consumer)
    return [each for each in moves if not each.outcome]
