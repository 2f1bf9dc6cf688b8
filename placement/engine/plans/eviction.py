"""Whom a plan to make room may end, and how such plans are ranked."""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from placement.engine.plans.planner import Planner
from placement.engine.solver.integer_program import IntegerProgram
from placement.model.plan import Obstacle
from placement.model.rules import Workload, held_by_class

_WORK_OF_A_HOST = 100
# To end a consumer is not to move it, so it does not matter how it could be moved.
_SPARED = (Obstacle.MOVING, Obstacle.KEPT, Obstacle.PINNED)


class Victim(NamedTuple):
    """Consumers that end together: all the members of a claim, or one that has none."""

    members: Sequence[Workload]
    priority: int
    work: int
    """In hundredths of an average host, by each member's largest share of one."""


class Cost(NamedTuple):
    """Compared in this order."""

    highest_priority: float
    """Of those that are evicted."""
    work: int
    evictions: int
    moves: int

    @classmethod
    def of(cls, victims: Sequence[Victim], moves: int) -> "Cost":
        priority = max((each.priority for each in victims), default=-math.inf)
        evictions = sum(len(each.members) for each in victims)
        return cls(priority, sum(each.work for each in victims), evictions, moves)


ONE_MOVE = Cost.of((), 1)


class Victims:
    """For one request."""

    def __init__(self, below: int | None) -> None:
        self._below = below
        self._average_capacity: dict[str, float] = {}

    def among(self, planner: Planner, workloads: Iterable[Workload]) -> list[Victim]:
        """A claim is spared whole if any of its members is."""
        if self._below is None:
            return []
        low = [each for each in workloads if each.rules.priority < self._below]
        claims = planner.residents.of_claims(each.claim for each in low if each.claim)
        return [
            Victim(members, priority, sum(self._work(planner, each) for each in members))
            for members in (*claims.values(), *([each] for each in low if not each.claim))
            if members
            and (priority := max(each.rules.priority for each in members)) < self._below
            and not any(planner.is_done_with(w) or planner.obstacle(w) in _SPARED for w in members)
        ]

    def _work(self, planner: Planner, workload: Workload) -> int:
        held, averages = held_by_class(workload.allocations), self._average_capacity
        for name in held.keys() - averages.keys():
            capacity = planner.cloud.sums(name).capacity
            averages[name] = max(1, capacity.sum() / max(1, (capacity > 0).sum()))
        return math.ceil(max(_WORK_OF_A_HOST * n / averages[name] for name, n in held.items()))


def add_evictions(program: IntegerProgram, victims: Sequence[Victim], moves: int) -> list[int]:
    """Add a variable for evicting each, priced so that the program ranks plans as `Cost` does.

    `moves` is the most that there can be, at a price of less than 2 each.
    """
    count = sum(len(each.members) for each in victims)
    prices = [(2 * moves + 1) * (each.work * (count + 1) + len(each.members)) for each in victims]
    levels = sorted({each.priority for each in victims})
    reached = {level: program.variable(gain=-sum(prices) - 2 * moves - 1) for level in levels}
    for lower, higher in itertools.pairwise(levels):
        program.require({reached[lower]: 1, reached[higher]: -1}, least=0)
    variables = [program.variable(gain=-price) for price in prices]
    for victim, variable in zip(victims, variables, strict=True):
        program.require({reached[victim.priority]: 1, variable: -1}, least=0)
    return variables
