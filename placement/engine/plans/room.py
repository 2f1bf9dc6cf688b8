"""A plan to make room, as far as it has got, and what it costs."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from placement.engine.place.offers import Offer
from placement.engine.plans.planner import Planner
from placement.engine.solver.integer_program import IntegerProgram
from placement.model.rules import Workload


class Cost(NamedTuple):
    """Compared in this order."""

    highest_priority: float
    """Of those that are evicted."""
    evictions: int
    moves: int

    @classmethod
    def of(cls, evicted: Sequence[Workload], moves: int) -> "Cost":
        return cls(max((w.rules.priority for w in evicted), default=-math.inf), len(evicted), moves)


ONE_MOVE = Cost.of((), 1)


class Room(NamedTuple):
    """A plan so far. Its planner's cloud has the places taken, and the evicted freed."""

    planner: Planner
    places: tuple[Offer, ...] = ()
    evicted: tuple[Workload, ...] = ()

    @property
    def cost(self) -> Cost:
        return Cost.of(self.evicted, len(self.planner.steps))


def may_evict(planner: Planner, workload: Workload, below: int | None) -> bool:
    return below is not None and workload.rules.priority < below and not planner.obstacle(workload)


def add_evictions(program: IntegerProgram, workloads: Sequence[Workload], moves: int) -> list[int]:
    """Add a variable for evicting each, priced so that the program ranks plans as `Cost` does.

    `moves` is the most that there can be, at a price of less than 2 each.
    """
    price = 2 * moves + 1
    levels = sorted({workload.rules.priority for workload in workloads})
    reached = {level: program.variable(gain=-price * (len(workloads) + 1)) for level in levels}
    for lower, higher in itertools.pairwise(levels):
        program.require({reached[lower]: 1, reached[higher]: -1}, least=0)
    variables = [program.variable(gain=-price) for _ in workloads]
    for workload, variable in zip(workloads, variables, strict=True):
        program.require({reached[workload.rules.priority]: 1, variable: -1}, least=0)
    return variables
