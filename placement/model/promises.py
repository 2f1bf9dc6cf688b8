"""Promised room: an amount of a provider's class, for a claim, over a span of time.

An inventory's *load* at some time is what is used now, less what will have ended by then, plus
what is promised for then. What has no end is taken never to end.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from placement.model.claim import Claim, ClaimRequest
from placement.model.consumer import Allocations

Stock = tuple[str, str]
"""An inventory: a provider's UUID, and a resource class."""
Period = tuple[float, float]
"""From one time until before another."""


class Standing(IntEnum):
    """Where spans overlap, the lower has the room."""

    HELD = 0
    """It is an allocation with an end: a promise to give the room back."""
    CERTAIN = 1
    """It was granted only since the room would be free."""
    RESERVED = 2
    """Others may still be using the room."""
    QUEUED = 3
    NONE = 4


class Rank(NamedTuple):
    """A write gives way to the promises that rank before it or with it, but for its claim's own."""

    standing: Standing
    urgency: float = 0
    """The priority, negated."""
    since: float = 0
    claim: str = ""

    @classmethod
    def of(cls, standing: Standing, claim: str, priority: int, since: float) -> "Rank":
        urgency = -priority if standing is Standing.QUEUED else 0
        return cls(standing, urgency, since if standing > Standing.CERTAIN else 0, claim)

    @classmethod
    def of_request(cls, request: ClaimRequest, since: float = math.inf) -> "Rank":
        """It ranks as the last in the queue with its priority, unless it has waited `since`."""
        return cls.of(Standing.QUEUED, request.uuid, request.priority or 0, since)

    def heeds(self, span: "Span") -> bool:
        other = span.rank
        if other.standing is Standing.HELD:
            return True
        # The slices leave out the claim, which only makes sorting repeatable.
        return other.claim != self.claim and other[:-1] <= self[:-1]


LAST = Rank(Standing.NONE)
"""That of a standard write."""


class Span(NamedTuple):
    rank: Rank
    consumer: str
    provider: str
    resource_class: str
    amount: int
    starts_at: float
    ends_at: float = math.inf
    lent: int = 0
    """Of a named claim: how much more it had, which standard writes of its project now hold."""

    @property
    def stock(self) -> Stock:
        return self.provider, self.resource_class

    @property
    def is_promise(self) -> bool:
        return self.rank.standing is not Standing.HELD

    @property
    def is_granted(self) -> bool:
        """Otherwise it is in the queue, and says nothing of what its consumer has now."""
        return self.rank.standing is not Standing.QUEUED


class Outlook(NamedTuple):
    """Some inventories' spans, with what each had in use when they were read."""

    now: float
    used: Mapping[Stock, int] = {}
    spans: Sequence[Span] = ()


class Opening(NamedTuple):
    """By class, what a host has within its reach."""

    unused: Counter[str]
    free: Counter[str]
    """The part of it that is not promised."""


class Waiter(NamedTuple):
    """A claim in the queue."""

    rank: Rank
    shape: str
    """Equal for claims that ask for the same."""
    request: ClaimRequest


def spans_of(
    rank: Rank, consumer: str, place: Allocations, starts_at: float, ends_at: float = math.inf
) -> list[Span]:
    return [
        Span(rank, consumer, provider, name, amount, starts_at, ends_at)
        for provider, resources in place.items()
        for name, amount in resources.items()
    ]


def instant(time: float) -> Period:
    return time, math.nextafter(time, math.inf)


def covers(period: Period | None, time: float | None) -> bool:
    """What has no period is there at all times."""
    return period is None or time is None or period[0] <= time < period[1]


def promised_until(claim: Claim) -> float:
    """Nothing ends what standard writes take from a named claim, so nobody may count on its end."""
    return math.inf if claim.name or claim.ends_at is None else claim.ends_at


def places_of(spans: Iterable[Span]) -> dict[str, Allocations]:
    """By member."""
    places: dict[str, dict[str, dict[str, int]]] = {}
    for span in spans:
        place = places.setdefault(span.consumer, {})
        if span.amount:
            place.setdefault(span.provider, {})[span.resource_class] = span.amount
    return dict(places)


def by_stock(spans: Iterable[Span]) -> dict[Stock, list[Span]]:
    found: dict[Stock, list[Span]] = {}
    for span in spans:
        found.setdefault(span.stock, []).append(span)
    return found


def changes(spans: Iterable[Span], start: float) -> Counter[float]:
    """By how much the load changes at each time. Whatever is earlier happens at `start`."""
    steps = Counter({start: 0})
    for span in spans:
        if span.is_promise:
            steps[max(span.starts_at, start)] += span.amount
        steps[max(span.ends_at, start)] -= span.amount
    del steps[math.inf]
    return steps


def loads(used: int, spans: Iterable[Span], start: float) -> Iterator[tuple[float, int]]:
    """The load from each time on, beginning at `start`."""
    for time, change in sorted(changes(spans, start).items()):
        yield time, (used := used + change)


def peak(used: int, spans: Iterable[Span], start: float, end: float = math.inf) -> int:
    return max(load for time, load in loads(used, spans, start) if time < end or time == start)


def shortfall(span: Span, around: Iterable[Span], used: int, capacity: int, now: float) -> int:
    """How much its inventory lacks to keep it. `around` has all of that inventory's spans."""
    # Others may still be using a reservation's room, and that breaks nothing.
    load = span.amount if span.rank.standing is Standing.RESERVED else 0
    if span.rank.standing is Standing.CERTAIN:
        certain = (each for each in around if each.rank.standing <= Standing.CERTAIN)
        load = peak(used, certain, max(span.starts_at, now), span.ends_at)
    return max(0, load - capacity)
