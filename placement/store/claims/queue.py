"""The queue: claims that wait, by priority and then by age. The first may hold a promise.

A place lapses unless a waiting request keeps it up, and then leaves no trace.
"""

import contextlib
import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from placement.errors import Conflict, Invalid
from placement.model.claim import Claim, ClaimRequest, Kind, Proposal, State
from placement.model.promises import Rank, Standing, Waiter, spans_of
from placement.store import tables as t
from placement.store.claims import move, promises, records
from placement.store.claims.draft import Basis, new_claim
from placement.store.db.sql import Among, Clock
from placement.store.db.statements import Update
from placement.store.db.transaction import Transaction
from placement.store.resources import providers

LAPSE_SECONDS = 10
SECONDS_TO_REPEAT = 5
MOST_QUEUED = 1000
"""For one project."""


class QueueEntry(NamedTuple):
    rank: Rank
    shape: str
    over_quota: bool
    """It waits only for its quota, or for the claim that it draws on, and holds nothing back."""


_C, _R = t.claims.c, t.claim_requests.c
_QUEUE = (
    select(_C.uuid, _C.priority, _C.created_at, _R.shape, _R.over_quota)
    .join_from(t.claim_requests, t.claims)
    .where(_R.in_queue == 1)
)
_LENGTH = _QUEUE.with_only_columns(func.count()).where(_C.project_id == bindparam("project"))
_SET_OVER_QUOTA = Update(t.claim_requests, "over_quota")
_KEEP_UP = (
    t.claims.update()
    .where(Among(_C.uuid), _C.state == State.QUEUED.value)
    .values(expires_at=Clock() + bindparam("seconds"))
)


def entries(tx: Transaction) -> list[QueueEntry]:
    """In their order."""
    return sorted(
        QueueEntry(Rank.of(Standing.QUEUED, uuid, priority, since), shape, bool(over_quota))
        for uuid, priority, since, shape, over_quota in tx.rows(_QUEUE)
    )


def positions(tx: Transaction) -> Mapping[str, int]:
    return {entry.rank.claim: number for number, entry in enumerate(entries(tx), 1)}


def rank_of(request: ClaimRequest, stored: Claim | None) -> Rank:
    """A repeat of the same body keeps its place."""
    if stored and (stored.state, stored.request_digest) == (State.QUEUED, request.digest):
        return Rank.of_request(request, stored.created_at)
    return Rank.of_request(request)


def is_place_for(request: ClaimRequest, stored: Claim) -> bool:
    """A place is not yet a claim, so its project may use the UUID for another body."""
    return stored.state is State.QUEUED and (
        stored.request_digest == request.digest or stored.project_id == request.project_id
    )


def waiters(tx: Transaction, some: Sequence[QueueEntry], most_shapes: int) -> list[Waiter]:
    """These entries with what they ask for, as far as they are of the first so many shapes."""
    first: dict[str, str] = {}
    for entry in some:
        if len(first) < most_shapes:
            first.setdefault(entry.shape, entry.rank.claim)
    claims = records.find(tx, first.values())
    asked = records.requests(tx, claims.values())
    found: dict[str, ClaimRequest] = {}
    for shape, uuid in first.items():
        # A move whose consumer has gone wants nothing, and its own request is about to say so.
        with contextlib.suppress(Conflict, Invalid):
            found[shape] = with_workloads(tx, asked[uuid])
    return [Waiter(e.rank, e.shape, found[e.shape]) for e in some if e.shape in found]


def with_workloads(tx: Transaction, request: ClaimRequest) -> ClaimRequest:
    """A move with its consumers as they are now, and with their owner as its own."""
    if request.kind is not Kind.MOVE:
        return request
    basis = move.read_basis(tx, request, Basis())
    return dataclasses.replace(request, workloads=basis.workloads, **move.owner(request, basis))


def join(
    tx: Transaction,
    request: ClaimRequest,
    place: Proposal | None,
    over_quota: bool,
    keeps_promise: bool,
) -> Claim | None:
    """Take a place in the queue, or keep it, with `place` as its promise unless it keeps its own.

    Returns None if it cannot be queued: it has been made or released, or its project has too many.
    """
    claim, now = records.lock_all(tx, [request.uuid]).get(request.uuid), records.now(tx)
    if claim and not is_place_for(request, claim):
        return None
    members = place.members if place else ()
    wanted = {uuid for member in members for uuid in member.allocations}
    if claim and claim.request_digest != request.digest:
        remove(tx, claim, wanted)
        claim = None
    if not claim:
        if tx.rows(_LENGTH, project=request.project_id)[0][0] >= MOST_QUEUED:
            return None
        claim = new_claim(request, len(request.members), tx.now)
        claim = claim._replace(state=State.QUEUED, ends_at=None)
        records.insert(tx, claim, request.labels)
        records.save_request(tx, request.least, in_queue=True)
        tx.events.append(records.event("queue", claim, None))
        keeps_promise = False
    start = place.starts_at if place else None
    claim = claim._replace(expires_at=now + LAPSE_SECONDS, starts_at=start)
    records.save_state(tx, claim)
    _SET_OVER_QUOTA(tx, [(claim.uuid, int(over_quota))])
    if keeps_promise:
        return claim

    rank, period = rank_of(request, claim), request.promised_period(start, tx.now)
    spans = [s for m in members for s in spans_of(rank, m.consumer, m.allocations, *period)]
    promises.change(tx, promises.of_claims(tx, [claim.uuid]), spans, rank)
    records.delete_members(tx, claim.uuid)
    records.insert_members(tx, claim.uuid, [m._replace(allocations={}) for m in members])
    return claim


def keep_up(tx: Transaction, uuids: Collection[str], seconds: float = LAPSE_SECONDS) -> None:
    records.lock_all(tx, uuids)
    tx.run_among(_KEEP_UP, uuids, seconds=float(seconds))


def leave(tx: Transaction, claims: Sequence[Claim]) -> None:
    """These locked claims wait no longer, and their UUIDs can be used again."""
    for claim in claims:
        remove(tx, claim)
        tx.events.append(records.event("lapse", claim._replace(state=State.EXPIRED), claim.state))


def give_up(tx: Transaction, request: ClaimRequest) -> None:
    found = records.lock_all(tx, [request.uuid]).values()
    leave(tx, [claim for claim in found if is_place_for(request, claim)])


def remove(tx: Transaction, claim: Claim, also_locking: Collection[str] = ()) -> None:
    """Providers are locked in one order, so name those that the caller needs next."""
    if spans := promises.of_claims(tx, [claim.uuid]):
        providers.lock_all(tx, {*also_locking, *(s.provider for s in spans)}, for_usage_only=True)
        promises.change(tx, spans)
    records.delete(tx, claim.uuid)
