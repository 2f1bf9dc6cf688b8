"""What a scheduler knows beyond our books, in terms that belong to no scheduler.

Hosts are the UUIDs of root providers. Sentences are for people, and are shown as they are.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class HostRule(NamedTuple):
    """Hosts that something must keep to, or keep off."""

    name: str
    """A noun phrase, as in "ruled out by its project's hosts"."""
    hosts: frozenset[str]
    only: bool
    """True for only these, and False for none of these."""
    soft: bool = False
    """It is a preference: other hosts come last, and a move to one says what it gives up."""
    by_others: bool = False
    """It comes from where other consumers are."""


class Needs(NamedTuple):
    """What a request or a consumer needs beyond its query."""

    host_rules: tuple[HostRule, ...] = ()
    unknown: tuple[str, ...] = ()
    """What it also needs but cannot be checked here, such as "NUMA topology"."""


NO_NEEDS = Needs()


class Method(StrEnum):
    """How a consumer is moved."""

    LIVE = "live"
    COLD = "cold"
    EVACUATE = "evacuate"


class Allow(StrEnum):
    """What a plan does only if it is told that it may."""

    DOWNTIME = "downtime"
    EVACUATE = "evacuate"

    @classmethod
    def of(cls, *, downtime: bool, evacuate: bool) -> list["Allow"]:
        given = {cls.DOWNTIME: downtime, cls.EVACUATE: evacuate}
        return [each for each in cls if given[each]]


class Mobility(NamedTuple):
    """For each method, None if it is possible, or else a sentence on why not and what to do."""

    live: str | None = None
    cold: str | None = None
    evacuate: str | None = None
    running: bool = True
    """A cold move then means downtime."""
    zone_pinned: bool | None = None
    """If False, it may leave its zone for a plan's `to`, or when its host is lost. If True it
    never may. None, where nobody has said: it may leave only a zone that is lost."""
    unknown_live: tuple[str, ...] = ()
    """What a live move needs, and cannot be checked here."""


MOBILE = Mobility()


@dataclass(frozen=True, slots=True, eq=False)
class HostFacts:
    """It never changes, so what is worked out from it may be kept for as long as it lasts."""

    down: frozenset[str] = frozenset()
    disabled: frozenset[str] = frozenset()
    hypervisors: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    """Type and version. A live move keeps the type, and goes to no older version."""
    cells: Mapping[str, str] = field(default_factory=dict)
    zones: Mapping[str, str] = field(default_factory=dict)
    """By aggregate, the name of the zone that it is a part of."""
    default_zone: str | None = None
    """The name of the zone of the hosts that are in no other."""
    slots: Mapping[str, int] = field(default_factory=dict)
    """For hosts that take only so many consumers, how many more."""
    synced_at: float | None = None


NO_FACTS = HostFacts()
