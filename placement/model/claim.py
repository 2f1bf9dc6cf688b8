"""Claims: what is asked for, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from placement.model.claim_details import Details
from placement.model.consumer import Allocations
from placement.model.errors import Invalid
from placement.model.query import Query
from placement.model.rules import ConsumerGroup

MOST_MEMBERS = 1000
LONGEST_TTL = 366 * 24 * 3600


class State(StrEnum):
    CONFIRMED = "confirmed"
    HELD = "held"
    MOVING = "moving"
    EXPIRED = "expired"
    RELEASED = "released"

    @property
    def ended(self) -> bool:
        return self in (State.EXPIRED, State.RELEASED)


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
    """In place of a request: the very place that it is to gather, as that becomes free."""


@dataclass(frozen=True, slots=True)
class ClaimRequest:
    uuid: str
    digest: str
    """Equal for requests that mean the same."""
    members: Sequence[Member]
    strategy: Strategy
    project_id: str | None
    """A move may leave out its owner."""
    user_id: str | None
    consumer_type: str
    ttl: int | None = None
    from_claim: str | None = None
    group: ConsumerGroup | None = None
    """The affinity, as the members' rules keep it."""
    priority: int | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    min_members: int | None = None
    """With it, as many members as fit are placed, from the first on."""

    @property
    def state(self) -> State:
        if self.members[0].migration:
            return State.MOVING
        return State.HELD if self.ttl else State.CONFIRMED

    @property
    def is_plain(self) -> bool:
        """Neither a move nor drawn from a reservation, so its places depend on the index alone."""
        return not self.from_claim and self.state is not State.MOVING


class Leeway(NamedTuple):
    """How many hosts beyond the very best a proposal may choose among, to avoid other claims."""

    lost: int = 0
    """Because this claim has lost races."""
    spare: int = 0
    """Because recent claims have met others at their hosts."""


class Placed(NamedTuple):
    """A member with its place. The first release reads stored lists of these, so add no field."""

    consumer: str
    host_uuid: str
    host_name: str
    allocations: Allocations
    mappings: Mapping[str, Sequence[str]]
    migration: str | None = None
    source: Allocations | None = None
    """What it held before its move."""


class Claim(NamedTuple):
    uuid: str
    state: State
    project_id: str
    user_id: str
    digest: str
    expires_at: float | None
    created_at: float
    ended_at: float | None
    members: Sequence[Placed]
    details: Details = Details()
    detached: frozenset[str] = frozenset()
    """The members that somebody else has written to since."""
    present: Mapping[str, Allocations] = {}
    """What a member holds now, where that may differ from what was placed, as after a reshape."""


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
