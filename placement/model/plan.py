"""Plans: what is asked for, and the moves that answer it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol

from placement.model.claim import Request, Strategy
from placement.model.consumer import Allocations
from placement.model.explanation import NoFit
from placement.model.facts import Allow, Method
from placement.model.rules import ConsumerGroup, Workload
from placement.model.selection import Selection

DEFAULT_MIN_GAIN = 0.01


class PlanOptions(NamedTuple):
    """What every kind of plan takes."""

    to: Selection | None = None
    """The only hosts that consumers may move to."""
    max_moves: int | None = None
    max_parallel: int | None = None
    """The most moves in a wave."""
    strategy: Strategy = Strategy.SPREAD
    lossless: bool | None = None
    """Make no move that has any `Losses`. If None, that holds for moves that nothing forces."""
    allow: frozenset[Allow] = frozenset()
    keep: frozenset[str] = frozenset()
    """Consumers that stay where they are."""
    avoid: Mapping[str, Sequence[str]] = {}
    """By consumer, hosts that it must not go to."""
    prefer: Selection | None = None
    """Destinations that come before others, where a consumer loses no more by them."""


@dataclass(frozen=True, slots=True)
class RoomGoal:
    """What to make room for."""

    request: Request
    count: int = 1
    group: ConsumerGroup | None = None
    """How the places must lie."""
    among: Selection | None = None
    """The hosts that they must be on."""
    evict_below: int | None = None
    hold: bool = False
    """The room will be reserved before the first wave, so no move can pass through it."""


class Named(NamedTuple):
    """A host, a pool or an aggregate. Only an aggregate can be without a name."""

    uuid: str
    name: str | None


class Losses(NamedTuple):
    """What a consumer had at its old place, and lacks at its new one."""

    traits: tuple[str, ...] = ()
    aggregates: tuple[Named, ...] = ()
    pools: tuple[Named, ...] = ()
    groups: tuple[str, ...] = ()
    """The soft group that it no longer keeps to."""
    preferences: tuple[str, ...] = ()
    """The soft rules on hosts that it no longer keeps to."""

    def __bool__(self) -> bool:
        return any(self)

    def as_json(self) -> dict[str, list[str]]:
        return {
            "traits": list(self.traits),
            "aggregates": [each.uuid for each in self.aggregates],
            "pools": [each.uuid for each in self.pools],
            **({"groups": list(self.groups)} if self.groups else {}),
            **({"preferences": list(self.preferences)} if self.preferences else {}),
        }


class Concessions(NamedTuple):
    """What a member of a move claim gave up."""

    loses: Losses | None
    """None for a move with a request, which says all that is wanted."""
    breaks: tuple[str, ...]
    """Of `query`, `group`, `pinned` and `zone`, the rules that it overrode."""

    def as_json(self) -> dict[str, object]:
        loses = {} if self.loses is None else {"loses": self.loses.as_json()}
        return {**loses, "breaks": list(self.breaks)}


class Residents(Protocol):
    """How a plan reads consumers, by UUID. A large cloud has too many to hand over in advance."""

    def on_hosts(self, roots: Collection[str]) -> Mapping[str, Workload]: ...

    def in_groups(self, names: Collection[str]) -> Mapping[str, Workload]: ...

    def in_claims(self, claims: Collection[str]) -> Mapping[str, Workload]: ...

    def with_conditions(self) -> Mapping[str, Workload]:
        """All that could be in a wrong place."""


class Place(NamedTuple):
    """One way to serve a request."""

    host: Named
    allocations: Allocations
    mappings: Mapping[str, Sequence[str]]


@dataclass(frozen=True, slots=True)
class Resident:
    """A consumer, where it is before the plan."""

    consumer: str
    name: str | None
    source_host: Named
    source: Allocations
    promised: bool = False
    """It is a member of a booking or a reservation, so nothing runs there yet."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Move(Resident):
    host: Named
    allocations: Allocations
    mappings: Mapping[str, Sequence[str]]
    query: str
    """What it was placed by: its remembered query, or else the shape that it has."""
    loses: Losses
    method: Method
    unknown: Sequence[str]
    """What it needs and cannot be checked here, so that it may be refused."""
    wave: int
    """A wave's moves fit at once while their sources are held, if earlier waves have finished."""


class Obstacle(StrEnum):
    """Why a consumer stays where it should not."""

    NO_FIT = "no_fit"
    PINNED = "pinned"
    KEPT = "kept"
    NEEDS_DOWNTIME = "needs_downtime"
    NEEDS_EVACUATION = "needs_evacuation"
    IMMOVABLE = "immovable"
    """Its scheduler has no way to move it."""
    MOVING = "moving"
    """It is on either side of an unfinished move, or is the consumer of a migration in Nova."""
    LOSSY = "lossy"
    """It could move only with losses, and the plan is to be lossless."""
    MAX_MOVES = "max_moves"
    BOUND = "bound"
    """The plan reached its bound on work first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Stranded(Resident):
    obstacle: Obstacle
    method: Method | None = None
    """How it would move, if it had a place."""
    remedy: str = ""
    """Where its scheduler cannot move it: why not, and what to do."""
    claim: str | None = None
    """For `MOVING`: the unfinished move."""
    loses: Losses | None = None
    """For `LOSSY`: what the move would have given up."""
    why: NoFit | None = None
    """For `NO_FIT`, after all the moves. Only so many sorts of consumer are explained."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Eviction(Resident):
    priority: int
    claim: str | None
    """The claim that it is a member of. All its members are evicted."""


class ClassUsage(NamedTuple):
    capacity: int
    before: int
    after: int


class HostUsage(NamedTuple):
    uuid: str
    name: str | None
    resources: Mapping[str, ClassUsage]


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    moves: Sequence[Move] = ()
    """In the order of their waves. A consumer moves at most once."""
    stranded: Sequence[Stranded] = ()
    truncated: bool = False
    """It reached its bound on work or `max_moves`, so more may be possible. It is still legal."""
    usage: Sequence[HostUsage] = ()
    """Of the hosts that it changes."""
    unknown: Sequence[str] = ()
    """All that it rests on and cannot be checked here."""
    synced_at: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class DrainPlan(Plan):
    hosts: Sequence[Named]
    """Those being drained, by name."""


class Turn(NamedTuple):
    """Hosts that are out together, and the moves that empty them."""

    hosts: Sequence[Named]
    moves: Sequence[Move]


@dataclass(frozen=True, slots=True, kw_only=True)
class RollPlan(Plan):
    """Its `moves` are those of all its turns, so a consumer may have several."""

    turns: Sequence[Turn]
    passed_over: Sequence[Named]


@dataclass(frozen=True, slots=True, kw_only=True)
class RoomPlan(Plan):
    places: Sequence[Place]
    """Where the request fits once the evictions, and then the moves, are done."""
    evictions: Sequence[Eviction] = ()
    minimal: bool
    """It is proven that no plan is cheaper."""


class NoRoom(StrEnum):
    """Why no plan makes room for a request."""

    NEVER = "never"
    """It would not fit in an empty cloud."""
    TOO_LITTLE_FREE = "too_little_free"
    NO_MOVES = "no_moves"
    NOT_FOUND = "not_found"
    """Every place was tried, in a cloud too large to try every chain of moves."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ConsolidationPlan(Plan):
    emptied: Sequence[Named]
    idle: Sequence[Named]
    """Those that were empty already."""
    spare: Sequence[Named]
    """Empty hosts without which some loss would not be survived after the plan."""
    kept_for_survival: int
    """How many more hosts could be emptied, if no loss had to be survived."""


class FixedHost(NamedTuple):
    uuid: str
    name: str | None
    fullness: float


@dataclass(frozen=True, slots=True, kw_only=True)
class RebalancePlan(Plan):
    mending_moves: int
    before: float
    """The fullness of the fullest host, leaving out the `fixed`."""
    after: float
    fullest_before: int
    """How many hosts are that full."""
    fullest_after: int
    fixed: Sequence[FixedHost]
    """Hosts that are fuller, and that no move could lower."""


class Domain(NamedTuple):
    """A host or an aggregate that might be lost."""

    uuid: str
    name: str | None
    consumers: int
    stranded: int
    """How many of them no place was found for."""
    limited_by: Sequence[str] = ()
    """What the stranded lack, the commonest first: resource classes, or the names of rules."""
    exact: bool = True
    """False if it is not proven that some must be stranded."""
    rests_on: Sequence[str] = ()
    """What its consumers need, and cannot be checked here."""

    @property
    def survives(self) -> bool:
        return not self.stranded

    @property
    def unknown(self) -> Sequence[str]:
        """What is unknown can only rule out more, so a "no" does not rest on it."""
        return self.rests_on if self.survives else ()

    @property
    def upper_bound(self) -> bool:
        return bool(self.unknown)


class Survival(NamedTuple):
    domains: Sequence[Domain]
    """Failures first, the worst at the top, and then by name."""
    truncated: bool = False
    synced_at: float | None = None
