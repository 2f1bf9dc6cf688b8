"""What a consumer needs. Its allocations record the amounts, and its rules record why."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from placement.model.consumer import Allocations
from placement.model.facts import MOBILE, NO_NEEDS, Mobility, Needs
from placement.model.queries.query import Query

MOST_CONSUMERS_GIVEN = 10_000
MOST_LABELS = 64


class QuerySource(StrEnum):
    """Where a consumer's query came from. Rules without a query are `GIVEN`."""

    CLAIM = "claim"
    SEARCH = "search"
    GIVEN = "given"


class Affinity(StrEnum):
    ANY = "any"
    SAME_HOST = "same_host"
    DIFFERENT_HOSTS = "different_hosts"
    SAME_AGGREGATE = "same_aggregate"
    DIFFERENT_AGGREGATES = "different_aggregates"

    @property
    def together(self) -> bool:
        return self in (Affinity.SAME_HOST, Affinity.SAME_AGGREGATE)


class ConsumerGroup(NamedTuple):
    """Consumers that must lie together or apart. A claim's group is named by the claim's UUID."""

    name: str
    affinity: Affinity
    aggregates: tuple[str, ...] = ()
    """The UUIDs among which `SAME_AGGREGATE` and `DIFFERENT_AGGREGATES` choose."""
    kind: str | None = None
    """In place of `aggregates`: all the aggregates of this kind."""
    max_per_host: int = 1
    """For `DIFFERENT_HOSTS`. Like `soft`, it is a scheduler's fact, and is not stored here."""
    soft: bool = False
    """It is a preference, which stops no move unless that must be lossless."""
    project_id: str = ""
    """Its owner. Two projects may each have a group of one name."""


class Rules(NamedTuple):
    query: str | None = None
    """A query string of `/allocation_candidates`. It applies only while it `adds_up`."""
    source: QuerySource = QuerySource.GIVEN
    group: ConsumerGroup | None = None
    pinned: bool = False
    priority: int = 0
    labels: Mapping[str, str] = {}


NO_RULES = Rules()


class Workload(NamedTuple):
    """A consumer, with all that a plan needs to know of it."""

    uuid: str
    project_id: str
    consumer_type: str | None
    allocations: Allocations
    rules: Rules = NO_RULES
    move: str | None = None
    """The claim of the unfinished move that it is on either side of."""
    leaving: Allocations | None = None
    """Where that move began, and would end if it were undone. Only read for a group's members."""
    name: str | None = None
    needs: Needs = NO_NEEDS
    mobility: Mobility = MOBILE
    claim: str | None = None
    """The claim that it is a member of."""
    is_migrating: bool = False
    """It is on either side of a move that Nova is making through the standard API."""
    promised: bool = False
    """It is a member of a booking or a reservation, so no consumer yet, and moves at once."""


def adds_up(query: Query, allocations: Allocations) -> bool:
    """Whether the query asks for just what is held, class by class."""
    return query.amounts == held_by_class(allocations)


def held_by_class(allocations: Allocations) -> Counter[str]:
    held: Counter[str] = Counter()
    for resources in allocations.values():
        held.update(resources)
    return held
