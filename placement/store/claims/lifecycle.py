"""The changes of state that follow the making of a claim. `uuid` is any text from a path."""

from collections.abc import Collection, Sequence

from placement.model.claim import Claim, Placed, State
from placement.model.claim_details import Outcome
from placement.model.errors import ConcurrentUpdate, Conflict, Invalid, listed
from placement.model.names import canonical_uuid
from placement.store import allocations, consumers
from placement.store.claims import moves, records, reservations
from placement.store.claims.undo import undo
from placement.store.db.transaction import Event, Transaction


class NotMoving(Conflict):
    default_code = "claim.not_moving"


def renew(tx: Transaction, uuid: str, ttl: int) -> Claim:
    claim = records.lock(tx, uuid)
    records.expect_held(claim)
    if claim.details.reserved:
        reservations.receive(tx, claim, {})
        claim = records.get(tx, uuid)
    return records.change_state(tx, "renew", claim, State.HELD, records.deadline(tx, ttl))


def confirm(
    tx: Transaction, uuid: str, members: Collection[str] | None = None, into: str | None = None
) -> Claim:
    """Keep a held claim for good, or finish the moves of all `members` that are still moving."""
    locked = records.lock_all(tx, {canonical_uuid(uuid) or "", into}) if into else {}
    claim = records.lock(tx, uuid)
    outcomes = claim.details.outcomes
    if all(outcomes.get(member.consumer) == Outcome.DELETED for member in claim.members):
        return claim
    records.expect_alive(claim)
    if members is not None or into:
        _expect_move(claim)
    if claim.state is State.HELD:
        return records.change_state(tx, "confirm", claim, State.CONFIRMED)
    if not (finishing := _chosen(claim, members, Outcome.CONFIRMED)):
        return claim
    freed = records.lock_owned(tx, claim, [m.migration for m in finishing if m.migration])
    if into:
        reservations.receive(tx, reservations.named("into", into, locked), freed)
    else:
        allocations.release(tx, freed.values())
    return _finish(tx, claim, finishing, Outcome.CONFIRMED)


def revert(tx: Transaction, uuid: str, members: Collection[str] | None = None) -> Claim:
    """Undo the moves of all `members` that are still moving."""
    claim = records.lock(tx, uuid)
    _expect_move(claim)
    if claim.state is State.CONFIRMED and Outcome.REVERTED not in claim.details.outcomes.values():
        raise NotMoving(f"The move {claim.uuid} is confirmed, and cannot be undone.")
    if not (finishing := _chosen(claim, members, Outcome.REVERTED)):
        return claim
    undo(tx, claim, finishing)
    return _finish(tx, claim, finishing, Outcome.REVERTED)


def release(tx: Transaction, uuid: str, only_while: str | None = None) -> None:
    claim = records.lock(tx, uuid)
    if claim.state.ended:
        return
    if only_while and claim.state != only_while:
        raise ConcurrentUpdate(f"Claim {claim.uuid} is {claim.state} now, not {only_while}.")
    if claim.state is State.MOVING:
        undoing = moves.unfinished(claim)
        # Members that were confirmed run in their new places. They stay, and leave the claim.
        staying = records.lock_owned(tx, claim, claim.details.outcomes)
        undo(tx, claim, undoing)
        consumers.detach(tx, staying)
        if claim.details.outcomes:
            claim = _with_outcomes(tx, claim, undoing, Outcome.REVERTED)
    else:
        allocations.release(tx, records.lock_owned(tx, claim, records.attached(claim)).values())
    records.change_state(tx, "release", claim, State.RELEASED)


def _expect_move(claim: Claim) -> None:
    if not claim.members[0].migration:
        detail = f"Claim {claim.uuid} is not a move: it can only be confirmed or released whole."
        raise NotMoving(detail)


def _chosen(claim: Claim, members: Collection[str] | None, outcome: Outcome) -> list[Placed]:
    """Those of `members` that are still moving. None of the rest may have ended the other way."""
    if members is None:
        return moves.unfinished(claim)
    wanted = set(members)
    if strangers := sorted(wanted - {member.consumer for member in claim.members}):
        raise Invalid(f"members: claim {claim.uuid} has no member {listed(strangers)}.")
    for uuid in sorted(wanted):
        if (ended := claim.details.outcomes.get(uuid, outcome)) not in (outcome, Outcome.DELETED):
            detail = f"The move of consumer {uuid} is {ended} already."
            raise NotMoving(detail, member=uuid)
    return [member for member in moves.unfinished(claim) if member.consumer in wanted]


def _finish(tx: Transaction, claim: Claim, members: Sequence[Placed], outcome: Outcome) -> Claim:
    verb = "confirm" if outcome is Outcome.CONFIRMED else "revert"
    if len(members) < len(claim.members):
        claim = _with_outcomes(tx, claim, members, outcome)
        if moves.unfinished(claim):
            before = {"claim": claim.uuid, "state": claim.state}
            after = {**before, "members": [member.consumer for member in members]}
            tx.events.append(Event(f"claims.{verb}", before, after))
            return records.get(tx, claim.uuid)
    any_moved = Outcome.CONFIRMED in (outcome, *claim.details.outcomes.values())
    records.change_state(tx, verb, claim, State.CONFIRMED if any_moved else State.RELEASED)
    return records.get(tx, claim.uuid)


def _with_outcomes(
    tx: Transaction, claim: Claim, members: Sequence[Placed], outcome: Outcome
) -> Claim:
    outcomes = {**claim.details.outcomes, **{member.consumer: outcome for member in members}}
    claim = claim._replace(details=claim.details._replace(outcomes=outcomes))
    records.save_content(tx, claim)
    return claim
