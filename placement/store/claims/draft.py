"""What passes between `commit` and the kinds of claim. Each turns a proposal into a `Draft`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from placement.errors import Invalid
from placement.model.claim import (
    Claim,
    ClaimRequest,
    Member,
    MemberMove,
    PlacedMember,
    State,
    total,
)
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.promises import Span, places_of
from placement.model.rules import MOST_LABELS, QuerySource, Rules, Workload


class StaleProposal(Exception):
    """The proposal rests on something that has changed since. Propose afresh."""


class HeldRoom(NamedTuple):
    """What a held claim has, for the claims that name it as `from_claim`."""

    claim: Claim
    donors: Mapping[str, Consumer]
    """The consumers that it still owns, in the order of its members."""
    reachable: Sequence[Span]
    """What it is promised, less what others still have."""

    @property
    def whole(self) -> Allocations:
        held = (donor.allocations for donor in self.donors.values())
        return total(*held, *places_of(self.reachable).values())


class Basis(NamedTuple):
    """What a proposal rests on, besides the index."""

    is_repeat: bool = False
    room: HeldRoom | None = None
    consumers: Mapping[str, Consumer] = {}
    """Of a move, as is all that follows: the movers, and the other members of their groups."""
    workloads: Mapping[str, Workload] = {}
    """The same, and those that are only promised, as the engine needs them."""
    promised: Sequence[Span] = ()
    """Of the movers that are members of bookings."""


class Draft(NamedTuple):
    """All that a claim is to write."""

    claim: Claim
    members: Sequence[PlacedMember]
    growth: Mapping[str, Counter[str]]
    """By project, what counts against its quota."""
    writes: Sequence[ConsumerWrite] = ()
    rules: Mapping[str, Rules] = {}
    moves: Sequence[MemberMove] = ()
    promises: Sequence[Span] = ()


def new_claim(request: ClaimRequest, count: int, now: float, ends_at: float = math.inf) -> Claim:
    """A claim that starts now. It is held if it has any end, and otherwise confirmed."""
    ends_at = min(ends_at, request.end_after(now))
    expires_at = min(ends_at, now + (request.ttl or math.inf))
    return Claim(
        request.uuid,
        request.kind,
        State.HELD if expires_at < math.inf else State.CONFIRMED,
        request.project_id or "",
        request.user_id or "",
        request.digest,
        request.consumer_type,
        request.priority or 0,
        count,
        created_at=now,
        expires_at=expires_at if expires_at < math.inf else None,
        ends_at=ends_at if ends_at < math.inf else None,
        ttl=request.ttl,
        name=request.name,
    )


def given_rules(request: ClaimRequest, member: Member, old: Rules) -> Rules:
    """A member's rules, with what the claim says of it."""
    new = old._replace(labels={**old.labels, **request.labels})
    if len(new.labels) > MOST_LABELS:
        raise Invalid(f"labels: consumer {member.consumer} would have more than {MOST_LABELS}.")
    if member.request:
        new = new._replace(query=member.request.text, source=QuerySource.CLAIM)
    return new if request.priority is None else new._replace(priority=request.priority)
