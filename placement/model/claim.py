"""Claims: what is asked for, what the engine proposes, and what is stored."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from placement.errors import Invalid
from placement.model.consumer import Allocations
from placement.model.queries.query import Query
from placement.model.rules import ConsumerGroup, Workload

MOST_MEMBERS = 1000
LONGEST_TTL = 366 * 24 * 3600
"""It also bounds a `duration`, and how far ahead a `start` may lie."""
EARLIEST = -math.inf
"""As a `start`: as soon as the room is certain."""


class Kind(StrEnum):
    """Each has its module in `store/claims/`."""

    NEW = "new"
    MOVE = "move"
    RESERVATION = "reservation"
    BOOKING = "booking"


class State(StrEnum):
    CONFIRMED = "confirmed"
    HELD = "held"
    MOVING = "moving"
    BOOKED = "booked"
    QUEUED = "queued"
    EXPIRED = "expired"
    RELEASED = "released"

    @property
    def ended(self) -> bool:
        return self in (State.EXPIRED, State.RELEASED)


class Outcome(StrEnum):
    """How one member's move ended."""

    CONFIRMED = "confirmed"
    REVERTED = "reverted"
    DELETED = "deleted"
    """Both its consumers were deleted, so nothing was left to confirm or to undo."""


class Strategy(StrEnum):
    SPREAD = "spread"
    PACK = "pack"
    LEAST_WASTE = "least_waste"


class Request(NamedTuple):
    """A query, with the text that it was parsed from."""

    text: str
    query: Query


class Member(NamedTuple):
    consumer: str
    request: Request | None = None
    """None for a move in the shape that the consumer has."""
    hosts: tuple[str, ...] | None = None
    """Names or UUIDs, as are `avoid_hosts`."""
    avoid_hosts: tuple[str, ...] = ()
    migration: str | None = None
    allow_same_host: bool = False
    allocations: Allocations | None = None
    """Of a move: the very place that a plan gave it."""
    lossless: bool = False
    reserve: Allocations | None = None
    """In place of a request: the very place that it is promised, free or not."""


@dataclass(frozen=True, slots=True)
class ClaimRequest:
    uuid: str
    digest: str
    """Equal for requests that mean the same."""
    members: Sequence[Member]
    strategy: Strategy
    project_id: str | None
    """A move belongs to its members' project, whatever this says."""
    user_id: str | None
    consumer_type: str
    kind: Kind = Kind.NEW
    ttl: int | None = None
    from_claim: str | None = None
    group: ConsumerGroup | None = None
    """The affinity, as the members' rules keep it."""
    priority: int | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    min_members: int | None = None
    """With it, as many members as fit are placed, from the first on."""
    duration: int | None = None
    start: float | None = None
    name: str | None = None
    """With it the room stays a promise, for the project's standard writes to take from."""
    workloads: Mapping[str, Workload] = field(default_factory=dict)
    """Of a move, once they have been read: the movers, and the other members of their groups."""

    @property
    def is_plain(self) -> bool:
        """It takes new places now, from all that is free, so they depend on the index alone."""
        return self.kind is Kind.NEW and not self.from_claim

    @property
    def least(self) -> "ClaimRequest":
        """With no more members than it must have."""
        return replace(self, members=self.members[: self.min_members], min_members=None)

    @property
    def amounts(self) -> Counter[str]:
        """By class, what its members' requests ask for together."""
        asked = [member.request for member in self.members if member.request]
        queries, amounts = {each.text: each.query for each in asked}, Counter[str]()
        for text, count in Counter(each.text for each in asked).items():
            amounts.update({name: n * count for name, n in queries[text].amounts.items()})
        return amounts

    @property
    def movers(self) -> dict[str, Workload]:
        moving = (member.consumer for member in self.members) if self.workloads else ()
        return {uuid: self.workloads[uuid] for uuid in moving}

    @property
    def held(self) -> Allocations:
        """What its movers hold together."""
        return total(*(mover.allocations for mover in self.movers.values()))

    @property
    def classes(self) -> frozenset[str]:
        return frozenset(self.amounts).union(*self.held.values())

    def promised_period(self, start: float | None, now: float) -> tuple[float, float]:
        """Of a claim in the queue. With no known start, nobody can be sure not to delay it."""
        return (start, self.end_after(start)) if start else (now, math.inf)

    def end_after(self, start: float) -> float:
        """A whole second, so that the time which a reply shows can be booked."""
        return math.ceil(start + self.duration) if self.duration else math.inf


class Leeway(NamedTuple):
    """How many hosts beyond the very best a proposal may choose among, to avoid other claims."""

    lost: int = 0
    """Because this claim has lost races."""
    spare: int = 0
    """Because recent claims have met others at their hosts."""


class PlacedMember(NamedTuple):
    consumer: str
    host_uuid: str
    host_name: str
    allocations: Allocations
    mappings: Mapping[str, Sequence[str]]


class Proposal(NamedTuple):
    """The engine's answer to a claim that fits. The database has yet to agree."""

    members: Sequence[PlacedMember]
    concessions: Mapping[str, Mapping[str, Any]] = {}
    """By member of a move: what it `loses` and `breaks`, as the API shows them."""
    starts_at: float | None = None
    """Of a booking that does not start at once."""


class Claim(NamedTuple):
    """A claim's own row."""

    uuid: str
    kind: Kind
    state: State
    project_id: str
    """Empty for a move of several projects' consumers, which belongs to none of them."""
    user_id: str
    request_digest: str
    consumer_type: str
    priority: int
    member_count: int
    created_at: float
    expires_at: float | None = None
    """When something is next due: a lease ends, a booking starts, a place in the queue lapses."""
    ended_at: float | None = None
    starts_at: float | None = None
    """Of a booking. Of a claim in the queue it is the expected start, if that is known."""
    ends_at: float | None = None
    """The end that no renewal puts off."""
    ttl: int | None = None
    name: str | None = None
    failure: str | None = None
    """Why a booking did not start."""
    version: int = 0


class MemberMove(NamedTuple):
    consumer: str
    migration: str
    source: Allocations
    """What it held before."""
    concessions: Mapping[str, Any]
    earlier_rules: Mapping[str, Any]
    """The fields of `Rules` that the move replaced, as they were."""
    outcome: Outcome | None = None


class MemberStatus(NamedTuple):
    """A member as it stands now."""

    place: PlacedMember
    """Its `allocations` are what it holds now, until it is detached or the claim ends."""
    move: MemberMove | None = None
    detached: bool = False
    """Another write has taken the consumer from the claim."""
    lost: bool = False
    """Another write has removed the consumer."""
    promised: Allocations | None = None
    lacking: Allocations | None = None
    """The part of `promised` that others still have."""


class ClaimStatus(NamedTuple):
    claim: Claim
    members: Sequence[MemberStatus]
    labels: Mapping[str, str]
    position: int | None = None
    """In the queue, from 1."""


def about_member(number: int, error: Invalid) -> Invalid:
    return Invalid(f"members[{number}]: {error.detail}", error.code, **error.extra)


def excess(allocations: Allocations, over: Allocations) -> Allocations:
    """What `allocations` has beyond `over`."""
    beyond: dict[str, dict[str, int]] = {}
    for uuid, resources in allocations.items():
        for name, amount in resources.items():
            if (more := amount - over.get(uuid, {}).get(name, 0)) > 0:
                beyond.setdefault(uuid, {})[name] = more
    return beyond


def total(*parts: Allocations) -> Allocations:
    summed: dict[str, dict[str, int]] = {}
    for allocations in parts:
        for uuid, resources in allocations.items():
            so_far = summed.setdefault(uuid, {})
            for name, amount in resources.items():
                so_far[name] = so_far.get(name, 0) + amount
    return summed
