"""How many more of a request fit.

The count is reached by placing them, on a copy of the index, so it can really be had. It is
exact where it meets a ceiling that is worked out apart.
"""

import functools
from collections import Counter
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Numbers
from placement.engine.bins.packing import Packing
from placement.engine.budget import Budget
from placement.engine.explaining.ceilings import Counts, ceiling, limiting_classes
from placement.engine.explaining.depletion import Demand, Depletion
from placement.engine.explaining.reaches import Reaches
from placement.engine.hosts import is_host
from placement.engine.index import Index
from placement.engine.plan import Plan
from placement.engine.shapes import Cohort, Sorter
from placement.model.limits import Limits
from placement.model.query import Query

_PACKINGS_PER_ROUND = 32
_STEPS_PER_COLUMN = 10
_CELLS_PER_STEP = 50
_CELLS_KEPT_PER_STEP = 10
_LARGEST_EXACT_FLOAT = 2**53
_MOST_EVENING_PASSES = 24


class Copies(NamedTuple):
    """Tree `n` takes `times[n]` copies, each with `rows[n, packing[p]]` for the plan's pick `p`."""

    packing: Packing
    rows: Numbers
    times: Numbers


class Fit(NamedTuple):
    copies: int
    exact: bool
    limited_by: dict[str, int]
    """The hosts that run out of each class first, the commonest first."""
    truncated: bool
    placed: list[Copies]


def count_fitting(index: Index, query: Query, limits: Limits) -> Fit:
    query.expect_known(index.known_classes, index.known_traits)
    plan, budget = Plan(query), Budget(limits.max_search_steps)
    trees = np.arange(len(index.forest.roots))
    windows = Reaches.in_windows(index, trees, plan, budget)
    filler = _Filler(index, plan, budget)
    finished = filler.fill(trees)
    if not (finished or filler.copies):
        raise budget.refusal()

    room, most = filler.depletion.room, 0.0
    limiting = np.full(len(trees), -1)
    for window, view in windows:
        most += ceiling(view, plan, filler.ceilings[window], room)
        limiting[window] = limiting_classes(view, plan, room)
    hosts = np.bincount(limiting[is_host(index) & (limiting >= 0)], minlength=len(room))
    limited_by = +Counter(dict(zip(room, hosts.tolist(), strict=True)))
    exact = most <= filler.copies < _LARGEST_EXACT_FLOAT
    return Fit(filler.copies, exact, dict(limited_by.most_common()), not finished, filler.placed)


class _Filler:
    """Takes each way of serving the request as often as it goes, on like trees all at once."""

    def __init__(self, index: Index, plan: Plan, budget: Budget) -> None:
        self._plan, self._budget = plan, budget
        classes = dict.fromkeys(name for pick in plan.picks for name in pick.resources)
        # Paid for first, so that a long list of classes is refused before it takes the memory.
        budget.left -= len(classes) * len(index.forest.rows) // _CELLS_KEPT_PER_STEP
        if budget.spent:
            raise budget.refusal()
        self.depletion, self._untouched = Depletion(index, classes), Depletion(index, classes)
        self.copies, self.placed = 0, list[Copies]()
        self.ceilings: Counts = np.zeros(len(index.forest.roots))
        """By tree, the most that it could take were it alone."""

    def fill(self, trees: Numbers) -> bool:
        """False if the budget ran out first."""
        first_round = True
        while len(trees):
            index = self.depletion.index
            self._budget.left -= int(index.forest.reach_size.take(trees).sum()) // 4 + 200
            unfinished = [trees[:0]]
            for cohorts in Sorter(index, self._plan, self._budget).cohorts(trees, len(trees)):
                for cohort in cohorts:
                    demands = self._demands(cohort)
                    if first_round:
                        self.ceilings[trees.take(cohort.turns)] = self._ceiling(cohort, demands)
                    self._serve(cohort, demands)
                    unfinished.append(trees.take(self._with_room_left(cohort, demands)))
            trees, first_round = np.sort(np.concatenate(unfinished)), False
            if self._budget.spent:
                break
        return not len(trees)

    def _demands(self, cohort: Cohort) -> dict[Packing, Demand]:
        """Some of the shape's solutions; first those that leave the pools to other trees."""
        shape, found, number = cohort.shape, dict[frozenset[object], Packing](), 0
        while number < _PACKINGS_PER_ROUND and not self._budget.spent:
            if (packing := shape.solution(number)) is not None:
                found.setdefault(frozenset(self._demand(packing).items()), packing)
                number += 1
                self._budget.left -= len(packing)
            elif shape.exhausted:
                break
        sharing = self.depletion.index.forest.sharing.take(cohort.rows[0]).tolist()
        ordered = sorted(found.values(), key=lambda packing: sum(sharing[at] for at in packing))
        return {packing: self._demand(packing) for packing in ordered}

    def _demand(self, packing: Packing) -> Demand:
        demand: Counter[tuple[int, str]] = Counter()
        for pick, at in zip(self._plan.picks, packing, strict=True):
            for name, amount in pick.resources.items():
                demand[at, name] += amount
        return demand

    def _ceiling(self, cohort: Cohort, demands: dict[Packing, Demand]) -> Counts | float:
        """Each solution as often as it would go alone; less where some of them share a provider."""
        if self._untouched.understated or not self._has_every_solution(cohort):
            return np.inf
        times = functools.partial(self._untouched.times, cohort.rows)
        alone = {packing: times(demand).astype(np.float64) for packing, demand in demands.items()}
        least: Counts = np.sum(list(alone.values()), axis=0)
        for number, pick in enumerate(self._plan.picks):
            if self._plan.subtrees and pick.resources and len(alone) > 1:
                through: dict[int, Counts] = {}
                for packing, copies in alone.items():
                    through[packing[number]] = through.get(packing[number], 0) + copies
                capped = [
                    np.minimum(copies, times({(at, name): n for name, n in pick.resources.items()}))
                    for at, copies in through.items()
                ]
                least = np.minimum(least, np.sum(capped, axis=0))
        return least

    def _serve(self, cohort: Cohort, demands: dict[Packing, Demand]) -> None:
        if self._plan.isolate and len(demands) > 1:
            self._serve_evenly(cohort.rows, demands)
        for packing, demand in demands.items():
            self._take(cohort.rows, packing, demand, self._times(cohort.rows, demand))

    def _serve_evenly(self, rows: Numbers, demands: dict[Packing, Demand]) -> None:
        """Isolated groups need several providers at once, so none should run out long before the
        others: each tree takes half of what its roomiest way allows, again and again."""
        own = ~self.depletion.index.forest.sharing.take(rows[0])
        for _ in range(_MOST_EVENING_PASSES):
            times = np.array([self._times(rows, demand) for demand in demands.values()])
            if self._budget.spent or not times.any():
                break
            room = [
                sum(self._times(rows, {key: n}) * own[key[0]] for key, n in demand.items())
                for demand in demands.values()
            ]
            roomiest = np.where(times > 0, room, -1).argmax(axis=0)
            for number, (packing, demand) in enumerate(demands.items()):
                # An earlier way may just have drawn on the same pool, which `take` allows for.
                self._take(rows, packing, demand, (times[number] + 1) // 2 * (roomiest == number))

    def _times(self, rows: Numbers, demand: Demand) -> Numbers:
        self._budget.left -= len(demand) * (_STEPS_PER_COLUMN + len(rows) // _CELLS_PER_STEP)
        return self.depletion.times(rows, demand)

    def _take(self, rows: Numbers, packing: Packing, demand: Demand, times: Numbers) -> None:
        if times.any():
            times = self.depletion.take(rows, demand, times)
            self.copies += int(times.sum())
            self.placed.append(Copies(packing, rows, times))

    def _with_room_left(self, cohort: Cohort, demands: dict[Packing, Demand]) -> Numbers:
        if not self._has_every_solution(cohort):
            return cohort.turns
        left = np.zeros(len(cohort.turns), dtype=np.bool_)
        # A tree can have been passed over for a pool of which an earlier one then took less.
        if self.depletion.index.forest.sharing.take(cohort.rows[0]).any():
            for demand in demands.values():
                left |= self.depletion.times(cohort.rows, demand) > 0
        return cohort.turns[left]

    def _has_every_solution(self, cohort: Cohort) -> bool:
        return cohort.shape.exhausted and not self._budget.spent
