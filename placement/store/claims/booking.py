"""A booking: its hosts are chosen now, and it is promised their room for certain.

At its start the promises become allocations. Those of a named claim stay promises, for Nova.
"""

import math
from collections.abc import Sequence
from uuid import uuid4

from sqlalchemy import bindparam, func, select

from placement.errors import Invalid, quoted
from placement.model.claim import EARLIEST, LONGEST_TTL, Claim, ClaimRequest, Proposal, State, total
from placement.model.consumer import ConsumerWrite
from placement.model.promises import Rank, Span, Standing, places_of
from placement.store import tables as t
from placement.store.claims import promises, records, reservation
from placement.store.claims.draft import Basis, Draft, new_claim
from placement.store.db.transaction import Transaction
from placement.store.resources import inventories, providers
from placement.store.usage import allocations, consumers, rules, workloads
from placement.text.units import shown_duration, shown_time

MOST_BOOKED_MEMBERS = 20_000
"""For one project."""
# A `start` of "now" is already past when the request arrives.
_GRACE_SECONDS = 3

_C = t.claims.c
_BOOKED = select(func.sum(_C.member_count)).where(
    _C.expires_at.is_not(None),
    _C.state == State.BOOKED.value,
    _C.project_id == bindparam("project"),
)


def draft(request: ClaimRequest, proposal: Proposal, basis: Basis, now: float) -> Draft:
    start = max(now, proposal.starts_at or now)
    claim = new_claim(request, len(proposal.members), start)
    claim = claim._replace(state=State.BOOKED, created_at=now, starts_at=start, expires_at=start)
    return reservation.promising(claim, proposal.members, Standing.CERTAIN, start)


def expect_bookable(tx: Transaction, request: ClaimRequest) -> None:
    if request.start is not None and request.start != EARLIEST:
        start, ahead = shown_time(request.start), request.start - records.now(tx)
        if ahead < -_GRACE_SECONDS:
            raise Invalid(f"start: {start} is in the past.")
        if ahead > LONGEST_TTL:
            most = shown_duration(LONGEST_TTL)
            raise Invalid(f"start: {start} is more than {most} ahead.", "limit.exceeded")
    booked = tx.rows(_BOOKED, project=request.project_id)[0][0] or 0
    if booked + len(request.members) > MOST_BOOKED_MEMBERS:
        raise Invalid(
            f"The project {quoted(request.project_id)} has {booked:,} members booked, and may "
            f"have {MOST_BOOKED_MEMBERS:,}.",
            "limit.exceeded",
        )


def start(tx: Transaction, claim: Claim) -> Claim:
    """Start a locked booking. It fails only if its hosts have shrunk, and then it has expired."""
    spans, now = promises.of_claims(tx, [claim.uuid]), records.now(tx)
    deadline = min(claim.ends_at or math.inf, now + (claim.ttl or math.inf))
    failure: str | None = "Its end had passed before the service could start it."
    if deadline > now:
        failure = None if claim.name else _shortage(tx, spans)
    if not failure:
        if not claim.name:
            allocate(tx, claim, spans, Rank(Standing.HELD))
        return records.change_state(tx, "start", claim, State.HELD, deadline)
    promises.change(tx, spans)
    records.forget_requests(tx, [claim.uuid])
    verb = "expire" if deadline <= now else "fail"
    return records.change_state(tx, verb, claim._replace(failure=failure), State.EXPIRED)


def allocate(tx: Transaction, claim: Claim, spans: Sequence[Span], rank: Rank) -> None:
    """Turn a locked claim's promises into allocations."""
    members = {u: each for u, each in workloads.promised(tx, spans).items() if each.allocations}
    current = consumers.lock(tx, members)
    # Whoever has used a member's UUID meanwhile must not cost the claim its room.
    taken = current.keys() | rules.find(tx, members).keys()
    current = {uuid: each for uuid, each in current.items() if each.claim_uuid == claim.uuid}
    names = {u: str(uuid4()) if u in taken and u not in current else u for u in members}
    writes = {
        uuid: ConsumerWrite(
            names[uuid],
            total(member.allocations, current[uuid].allocations if uuid in current else {}),
            *(claim.project_id, claim.user_id, claim.consumer_type),
            claim_uuid=claim.uuid,
            ends_at=claim.ends_at,
        )
        for uuid, member in members.items()
    }
    consumers.lock_for(tx, list(writes.values()))
    promises.change(tx, spans)
    allocations.lock_providers(tx, list(writes.values()), current)
    allocations.apply(tx, list(writes.values()), current, granted=set(names.values()), rank=rank)
    rules.save(tx, {names[u]: each.rules for u, each in members.items() if u not in current}, {})
    placed = {u: {"consumer": w.uuid, "allocations": w.allocations} for u, w in writes.items()}
    records.update_members(tx, [claim.uuid], placed)
    records.forget_requests(tx, [claim.uuid])


def _shortage(tx: Transaction, spans: Sequence[Span]) -> str | None:
    """A sentence on the first provider that now lacks what was promised, if any does."""
    wanted = total(*places_of(spans).values())
    locked = providers.lock_all(tx, wanted, for_usage_only=True)
    stored = inventories.read(tx, locked.values())
    for uuid, resources in wanted.items():
        for name, amount in resources.items():
            stock = stored[uuid][name]
            if (free := stock.inventory.capacity - stock.used) < amount:
                return (
                    f"At its start, {locked[uuid].name} had {max(free, 0)} {name} free of the "
                    f"{amount} that were booked: its capacity had shrunk."
                )
    return None
