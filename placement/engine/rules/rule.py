"""What a rule is told, what it answers, and how much each preference weighs."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.index.areas import areas_by_aggregate
from placement.engine.index.hosts import aggregates_of
from placement.engine.index.index import Index
from placement.engine.scenario import Scenario
from placement.model.aggregates import CELL, ZONE, Area
from placement.model.explanation import Code, Reason
from placement.model.facts import NO_NEEDS, Needs
from placement.model.queries.query import Query


class Weight:
    """What a host is charged for each thing that counts against it. The least charged is chosen.

    Each outweighs as many of the next as a consumer is likely to meet.
    """

    OVERRIDDEN_RULE = 16384.0
    """A move claim that names its hosts may break a rule, but does so last."""
    DOWNTIME = 4096.0
    SOFT_GROUP = 256.0
    """For each member that it would join, or for being away from them all."""
    PREFERENCE = 128.0
    LOST_PROPERTY = 1.0
    """For each trait or aggregate that its old host has, and the new one lacks."""
    PLAN = 0.5
    """The most that a plan's own wishes weigh. So no plan loses anything for their sake."""
    STRATEGY = 0.125
    """For each unit of a strategy's score. Two scores differ by at most 4."""
    CHANCE = 1e-12
    """Below any real difference in score, so it decides only ties."""


class Force(Enum):
    ALWAYS = auto()
    """Nothing overrides it. It is about what a host takes, so what is there already may stay."""
    RULE = auto()
    """A move claim that names its hosts overrides it, and says so."""
    LIVE = auto()
    """It binds only a live move."""
    PREFERENCE = auto()
    """Other hosts come last, and a move to one is a loss. It binds only a lossless move."""


class HostFilter(NamedTuple):
    name: str
    """What a user would call it, as in "hosts were ruled out by its zone"."""
    allows: Mask
    """By tree. Filters are shared, so never write to it."""
    force: Force = Force.RULE
    code: Code = Code.HOST_RULE
    pools: Numbers = np.zeros(0, dtype=np.int64)
    """The rows of pools that it closes, whichever host draws on them."""
    if_alone: Mask | None = None
    """Of one that comes from where other consumers are: what it would allow without them."""

    @property
    def alone(self) -> "HostFilter":
        return self if self.if_alone is None else self._replace(allows=self.if_alone)

    @property
    def reason(self) -> Reason:
        return Reason(self.code, names=(self.name,) if self.code is Code.HOST_RULE else ())


class Origin(NamedTuple):
    """All that rules may know of the host that a consumer leaves."""

    zones: frozenset[Area]
    cells: frozenset[Area]
    cell: str | None
    """As its scheduler has it."""
    hypervisor: tuple[str, int] | None
    is_down: bool

    @classmethod
    def of(cls, index: Index, tree: int) -> "Origin":
        aggregates, facts = aggregates_of(index, tree), index.facts
        zones, cells = (
            frozenset([areas[each] for each in aggregates if each in areas])
            for areas in (areas_by_aggregate(index, ZONE), areas_by_aggregate(index, CELL))
        )
        root = index.state(index.forest.roots.item(tree)).provider.uuid
        known = facts.cells.get(root), facts.hypervisors.get(root), root in facts.down
        return cls(zones, cells, *known)


class Subject(NamedTuple):
    """All that rules may know of what is placed. Equal subjects get the same answer."""

    needs: Needs = NO_NEEDS
    required_traits: frozenset[str] = frozenset()
    origin: Origin | None = None
    """None for a new consumer."""
    zone: Force | None = Force.RULE
    """How firmly it is held to its zone, if at all."""

    @classmethod
    def of(cls, query: Query | None) -> "Subject":
        return cls() if query is None else cls(query.needs, query.required_traits)


Rule = Callable[[Scenario, Subject], Iterable[HostFilter]]
"""It must not depend on what is allocated, since it is asked once for a whole plan."""
