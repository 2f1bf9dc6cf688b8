"""A place that a request could have, and the cheapest choice of who must leave it."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from placement.engine.place.offers import Offer
from placement.engine.place.source import Source
from placement.engine.plans.move_program import Cell, by_cell
from placement.engine.plans.planner import Planner
from placement.engine.plans.revising import inseparable
from placement.engine.plans.room import Cost, Room, add_evictions, may_evict
from placement.engine.solver.integer_program import IntegerProgram
from placement.model.rules import Workload

_STEPS_PER_HOLDER = 50


class Clearance(NamedTuple):
    """Who must move, in the units that move together, and who must be evicted."""

    movers: list[list[Workload]]
    evicted: list[Workload]

    @property
    def cost(self) -> Cost:
        return Cost.of(self.evicted, sum(map(len, self.movers)))


class Site:
    """A place that the request could have, with those who are in its way."""

    def __init__(self, room: Room, offer: Offer, evict_below: int | None) -> None:
        planner, self.offer = room.planner, offer
        cloud, gone = planner.cloud, {workload.uuid for workload in room.evicted}
        asked = by_cell(offer.allocations).items()
        self.short = +Counter({cell: amount - cloud.free_on(*cell) for cell, amount in asked})
        """How much more must be free, by provider and class."""
        self.movable: list[list[Workload]] = []
        self.evictable: list[Workload] = []
        for tree, residents in planner.residents(self._trees(planner)).items():
            planner.budget.spend(_STEPS_PER_HOLDER * len(residents))
            present = [w for w in residents if w.uuid not in gone and w.uuid not in planner.steps]
            gone.update(workload.uuid for workload in present)
            self.evictable += (
                w for w in present if may_evict(planner, w, evict_below) and self.frees([w])
            )
            # A consumer that moves keeps its pools, so only leaving its host frees anything.
            self.movable += (
                unit
                for unit in inseparable(
                    w for w in present if tree in Source(cloud, w.allocations).hosts
                )
                if self.frees(unit) and not any(map(planner.obstacle, unit))
            )
        self._freed_by_moves = [self._freed_by_moving(planner, unit) for unit in self.movable]
        self.stuck: set[int] = set()
        """The units that have nowhere to go, by their position in `movable`."""
        self.failures: list[list[int]] = []
        """Sets of such positions whose units were tried together, and did not all fit."""

    def _trees(self, planner: Planner) -> list[int]:
        trees = {planner.cloud.index.tree_with(cell.provider) for cell in self.short}
        return sorted(tree for tree in trees if tree is not None)

    def frees(self, workloads: Iterable[Workload]) -> Counter[Cell]:
        """How much they hold where the place is short."""
        freed: Counter[Cell] = Counter()
        for workload in workloads:
            for cell in self.short:
                held = workload.allocations.get(cell.provider, {})
                freed[cell] += held.get(cell.resource_class, 0)
        return +freed

    def _freed_by_moving(self, planner: Planner, unit: Sequence[Workload]) -> Counter[Cell]:
        hosts = Source(planner.cloud, unit[0].allocations).hosts
        tree_with = planner.cloud.index.tree_with
        return Counter(
            {c: n for c, n in self.frees(unit).items() if tree_with(c.provider) in hosts}
        )

    def least_cost(self) -> Cost | None:
        """No way to clear it costs less. None if there is no way."""
        moving = [freed for n, freed in enumerate(self._freed_by_moves) if n not in self.stuck]
        if (moves := _fewest_to_cover(self.short, moving)) is not None:
            return Cost.of((), moves)
        rest = self.short - sum(moving, Counter[Cell]())
        for level in sorted({workload.rules.priority for workload in self.evictable}):
            ending = [self.frees([w]) for w in self.evictable if w.rules.priority <= level]
            if (evictions := _fewest_to_cover(rest, ending)) is not None:
                return Cost(level, evictions, 0)
        return None

    def cheapest_clearance(self, planner: Planner) -> Clearance | None:
        program, most = IntegerProgram(), planner.options.max_moves
        # Among choices with as many moves, prefer small movers, which find places more easily.
        sizes = [sum(n / self.short[c] for c, n in freed.items()) for freed in self._freed_by_moves]
        moves = [
            program.variable(int(n not in self.stuck), -len(unit) - sizes[n] / (sum(sizes) + 1))
            for n, unit in enumerate(self.movable)
        ]
        ends = add_evictions(program, self.evictable, sum(map(len, self.movable)))
        freed = [*self._freed_by_moves, *(self.frees([w]) for w in self.evictable)]
        for cell, amount in self.short.items():
            terms = {v: each[cell] for v, each in zip(moves + ends, freed, strict=True)}
            program.require(terms, least=amount)
        move_of = {w.uuid: v for v, unit in zip(moves, self.movable, strict=True) for w in unit}
        for variable, workload in zip(ends, self.evictable, strict=True):
            if workload.uuid in move_of:
                program.require({variable: 1, move_of[workload.uuid]: 1}, most=1)
        for failure in self.failures:
            program.require({moves[n]: 1 for n in failure}, most=len(failure) - 1)
        if most is not None:
            counts = {v: len(unit) for v, unit in zip(moves, self.movable, strict=True)}
            program.require(counts, most=most - len(planner.steps))
        if (values := program.maximise(planner.budget).values) is None:
            return None
        return Clearance(
            [unit for v, unit in zip(moves, self.movable, strict=True) if values[v]],
            [workload for v, workload in zip(ends, self.evictable, strict=True) if values[v]],
        )


def _fewest_to_cover(short: Counter[Cell], parts: Sequence[Counter[Cell]]) -> int | None:
    """A lower bound, from each cell by itself. None if all the parts together are too little."""
    fewest = 0
    for cell, amount in short.items():
        sums = itertools.accumulate(sorted((part[cell] for part in parts), reverse=True))
        if (count := next((n for n, freed in enumerate(sums, 1) if freed >= amount), None)) is None:
            return None
        fewest = max(fewest, count)
    return fewest
