"""How many more of a request fit.

The count is reached by placing them in a scenario, so it can really be had. It is exact where
it meets an upper bound that is worked out apart.
"""

import functools
from collections import Counter
from collections.abc import Callable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Numbers, run_starts
from placement.engine.filter.query import CompiledQuery
from placement.engine.filter.tree_view import TreeView
from placement.engine.fit.upper_bound import Counts, limiting_classes, upper_bound
from placement.engine.index.hosts import is_host
from placement.engine.index.index import Index
from placement.engine.index.inventory import InventoryColumns
from placement.engine.rules import allowed_by, binding_filters, without_closed_pools
from placement.engine.scenario import Scenario
from placement.engine.solver.cohorts import Cohort, CohortFinder
from placement.model.explanation import Fit
from placement.model.limits import Budget, Limits
from placement.model.packing import Packing
from placement.model.queries.query import Query

_PACKINGS_PER_ROUND = 32
_MOST_PACKINGS_LISTED = 1024
_MOST_DEMANDS = 64
_PACKINGS_KEPT = 4096
_STEPS_PER_COLUMN = 10
_CELLS_PER_STEP = 50
_CELLS_KEPT_PER_STEP = 10
LARGEST_EXACT_FLOAT = 2**53
_MOST_EVENING_PASSES = 24
MOST_ROOM = 2**40
"""Room beyond this is not counted, so that sums over a whole cloud stay within 64 bits."""

Amounts = Mapping[tuple[int, str], int]
"""What one copy takes, by bin and class."""
_Taken = tuple[tuple[tuple[int, str], int], ...]
"""The items of `Amounts`, sorted."""
_Serve = Callable[[Numbers, Cohort], Numbers]
"""From a cohort's trees to those of them that may take more."""


class Copies(NamedTuple):
    """Tree `n` takes `times[n]` copies, each with `rows[n, packing[p]]` for pick `p`."""

    packing: Packing
    trees: Numbers
    rows: Numbers
    times: Numbers


def count_fitting(index: Index, query: Query, limits: Limits) -> Fit:
    query.expect_known(index.known_classes, index.known_traits)
    cloud, compiled, budget = Scenario(index), CompiledQuery(query), Budget(limits.max_search_steps)
    filters = binding_filters(cloud, query)
    cloud, trees = without_closed_pools(cloud, filters), allowed_by(cloud, filters).nonzero()[0]
    windows = TreeView.in_windows(cloud, trees, compiled, budget)
    filler = Filler(cloud, compiled, budget)
    finished = filler.fill(trees)
    if not (finished or filler.copies):
        raise budget.refusal()

    room, most = {name: filler.cloud.inventory(name).free.clip(0) for name in query.amounts}, 0.0
    limiting = np.full(len(trees), -1)
    for window, view in windows:
        if finished:
            most += upper_bound(view, compiled, filler.upper_bounds.take(trees[window]), room)
        limiting[window] = limiting_classes(view, compiled, room)
    hosts = np.bincount(limiting[is_host(index).take(trees) & (limiting >= 0)], minlength=len(room))
    limited_by = +Counter(dict(zip(room, hosts.tolist(), strict=True)))
    exact = finished and most <= filler.copies < LARGEST_EXACT_FLOAT
    return Fit(filler.copies, exact, dict(limited_by.most_common()), not finished)


class Filler:
    """Takes each way of serving the request as often as it goes, on like trees all at once."""

    def __init__(self, cloud: Scenario, compiled: CompiledQuery, budget: Budget) -> None:
        self._compiled, self._budget = compiled, budget
        # Trees of different shapes have most of their packings in common.
        self._taken_by = functools.lru_cache(_PACKINGS_KEPT)(functools.partial(_taken, compiled))
        classes = compiled.query.amounts
        # Paid for first, so that a long list of classes is refused before it takes the memory.
        budget.spend(len(classes) * len(cloud.forest.rows) // _CELLS_KEPT_PER_STEP)
        if budget.spent:
            raise budget.refusal()
        self._untouched = cloud.edited(capped)
        self._understated = any(
            (self._untouched.inventory(name).free == MOST_ROOM).any() for name in classes
        )
        self.cloud = self._untouched.fork()
        """With the copies taken."""
        self.copies, self.placed = 0, list[Copies]()
        self.upper_bounds: Counts = np.zeros(len(cloud.forest.roots))
        """By tree, the most that it could take were it alone."""

    def fill(self, trees: Numbers) -> bool:
        """False if the budget ran out first."""
        if _has_a_few_unlike_amounts(self._compiled):
            trees = self._round(trees, self._untouched.edited(_ample), self._serve_if_few_ways)
        # Bounds suppose that a tree is alone, so no pool may look drained by those before it.
        trees = self._round(trees, self._untouched, self._bound_and_serve)
        while len(trees) and not self._budget.spent:
            trees = self._round(trees, self.cloud, self._serve)
        if (slots := self._untouched.slots) is not None:
            self.upper_bounds = np.minimum(self.upper_bounds, slots.clip(0))
        return not len(trees)

    def _round(self, trees: Numbers, seen_as: Scenario, serve: _Serve) -> Numbers:
        """Sorts the trees by their shapes in `seen_as`. Returns those that may take more."""
        if not len(trees):
            return trees
        self._budget.spend(int(seen_as.forest.reach_size.take(trees).sum()) // 4 + 200)
        finder, unfinished = CohortFinder(seen_as, self._compiled, self._budget), []
        for cohort in chain.from_iterable(finder.cohorts(trees, len(trees))):
            unfinished.append(serve(trees.take(cohort.positions), cohort))
        unfinished.append(trees[finder.examined :])
        self.upper_bounds[unfinished[-1]] = np.inf
        trees = np.sort(np.concatenate(unfinished))
        return trees[self.cloud.with_slots().take(trees)]

    def _serve_if_few_ways(self, trees: Numbers, cohort: Cohort) -> Numbers:
        """For trees that would have one shape if they had ample room.

        Unlike amounts add up in so many ways that few trees have the same room for them. But a
        tree's solutions are among those that it would have with more, so one list serves them all.
        """
        if cohort.shape.most_solutions > _MOST_PACKINGS_LISTED:
            return trees
        demands = self._demands(cohort, _MOST_PACKINGS_LISTED + 1)
        if not self._has_every_solution(cohort):
            return trees
        self.upper_bounds[trees] = self._upper_bound(cohort, demands)
        return self._take_each(trees, cohort, demands)

    def _bound_and_serve(self, trees: Numbers, cohort: Cohort) -> Numbers:
        demands = self._demands(cohort, _PACKINGS_PER_ROUND)
        self.upper_bounds[trees] = self._upper_bound(cohort, demands)
        return self._take_each(trees, cohort, demands)

    def _serve(self, trees: Numbers, cohort: Cohort) -> Numbers:
        return self._take_each(trees, cohort, self._demands(cohort, _PACKINGS_PER_ROUND))

    def _demands(self, cohort: Cohort, packings: int) -> dict[Packing, Amounts]:
        """Some of the shape's solutions; first those that leave the pools to other trees."""
        shape, found, number = cohort.shape, dict[_Taken, Packing](), 0
        while number < packings and len(found) < _MOST_DEMANDS and not self._budget.spent:
            if (packing := shape.solution(number)) is not None:
                found.setdefault(self._taken_by(packing), packing)
                number += 1
                self._budget.spend(len(packing))
            elif shape.exhausted:
                break
        demands = [(packing, dict(taken)) for taken, packing in found.items()]
        if any(sharing := self.cloud.forest.sharing.take(cohort.rows[0]).tolist()):
            demands.sort(key=lambda each: sum(sharing[at] for at in each[0]))
        return dict(demands)

    def _upper_bound(self, cohort: Cohort, demands: dict[Packing, Amounts]) -> Counts | float:
        """Each solution as often as it would go alone; less where some of them share a provider."""
        if self._understated or not self._has_every_solution(cohort):
            return np.inf
        times = functools.partial(times_alone, self._untouched, cohort.rows)
        alone = {packing: times(demand).astype(np.float64) for packing, demand in demands.items()}
        least: Counts = np.sum(list(alone.values()), axis=0)
        for number, pick in enumerate(self._compiled.picks):
            if self._compiled.subtrees and pick.resources and len(alone) > 1:
                through: dict[int, Counts] = {}
                for packing, copies in alone.items():
                    through[packing[number]] = through.get(packing[number], 0) + copies
                capped = [
                    np.minimum(copies, times({(at, name): n for name, n in pick.resources.items()}))
                    for at, copies in through.items()
                ]
                least = np.minimum(least, np.sum(capped, axis=0))
        return least

    def _take_each(
        self, trees: Numbers, cohort: Cohort, demands: dict[Packing, Amounts]
    ) -> Numbers:
        rows = cohort.rows
        if self._compiled.isolate and len(demands) > 1:
            self._serve_evenly(trees, rows, demands)
        for packing, demand in demands.items():
            self._take(trees, rows, packing, demand, self._times(rows, demand))
        return self._with_room_left(trees, cohort, demands)

    def _serve_evenly(self, trees: Numbers, rows: Numbers, demands: dict[Packing, Amounts]) -> None:
        """Isolated groups need several providers at once, so none should run out long before the
        others: each tree takes half of what its roomiest way allows, again and again."""
        own = ~self.cloud.forest.sharing.take(rows[0])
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
                # An earlier way may just have drawn on the same pool. `take_times` allows for it.
                half = (times[number] + 1) // 2 * (roomiest == number)
                self._take(trees, rows, packing, demand, half)

    def _times(self, rows: Numbers, demand: Amounts) -> Numbers:
        self._budget.spend(len(demand) * (_STEPS_PER_COLUMN + len(rows) // _CELLS_PER_STEP))
        return times_alone(self.cloud, rows, demand)

    def _take(
        self, trees: Numbers, rows: Numbers, packing: Packing, demand: Amounts, times: Numbers
    ) -> None:
        if self.cloud.slots is not None:
            times = np.minimum(times, self.cloud.slots.take(trees).clip(0))
        if times.any():
            times = take_times(self.cloud, rows, demand, times)
            self.cloud.take_slots(trees, times)
            self.copies += int(times.sum())
            self.placed.append(Copies(packing, trees, rows, times))

    def _with_room_left(
        self, trees: Numbers, cohort: Cohort, demands: dict[Packing, Amounts]
    ) -> Numbers:
        if not self._has_every_solution(cohort):
            return trees
        left = np.zeros(len(trees), dtype=np.bool_)
        # A tree can have been passed over for a pool of which an earlier one then took less.
        if self.cloud.forest.sharing.take(cohort.rows[0]).any():
            for demand in demands.values():
                left |= times_alone(self.cloud, cohort.rows, demand) > 0
        return trees[left]

    def _has_every_solution(self, cohort: Cohort) -> bool:
        return cohort.shape.exhausted and not self._budget.spent


def _has_a_few_unlike_amounts(compiled: CompiledQuery) -> bool:
    """Of some class, and so few that their packings on two providers can be listed."""
    asked = {each for pick in compiled.picks for each in pick.resources.items()}
    rivals = sum(not compiled.contested.keys().isdisjoint(p.resources) for p in compiled.picks)
    return len(asked) > len(compiled.query.amounts) and 2**rivals <= _MOST_PACKINGS_LISTED


def _taken(compiled: CompiledQuery, packing: Packing) -> _Taken:
    taken: dict[tuple[int, str], int] = {}
    for pick, at in zip(compiled.picks, packing, strict=True):
        for name, amount in pick.resources.items():
            taken[at, name] = taken.get((at, name), 0) + amount
    return tuple(sorted(taken.items()))


def _ample(_: str, columns: InventoryColumns) -> InventoryColumns:
    return columns._replace(capacity=columns.used + MOST_ROOM)


def capped(_: str, columns: InventoryColumns) -> InventoryColumns:
    return columns._replace(capacity=np.minimum(columns.capacity, columns.used + MOST_ROOM))


def times_alone(cloud: Scenario, rows: Numbers, amounts: Amounts) -> Numbers:
    """How often each tree could give the amounts, were it alone. `rows` is by tree, then bin."""
    each = [_free(cloud, name, rows[:, at]) // n for (at, name), n in amounts.items()]
    least: Numbers = np.maximum(np.minimum.reduce(each), 0)
    return least


def take_times(cloud: Scenario, rows: Numbers, amounts: Amounts, times: Numbers) -> Numbers:
    """Take them up to so many times, and return how many. Earlier trees get to a pool first."""
    pooled: dict[str, dict[int, int]] = {}
    for (at, name), amount in amounts.items():
        if cloud.forest.sharing[rows[0, at]]:
            pooled.setdefault(name, {})[at] = amount
    for name, by_bin in pooled.items():
        sizes = np.array(list(by_bin.values()))
        times = _within_pools(cloud, name, rows[:, list(by_bin)], sizes, times)
    for (at, name), amount in amounts.items():
        cloud.take_from_rows(name, rows[:, at], times * amount)
    return times


def _within_pools(
    cloud: Scenario, name: str, pools: Numbers, sizes: Numbers, times: Numbers
) -> Numbers:
    """Cut `times` to what the pools have left once the earlier trees have had all of theirs."""
    order = pools.ravel().argsort(kind="stable")
    queue = pools.ravel().take(order)
    ahead = run_starts((times[:, np.newaxis] * sizes).ravel().take(order))
    left = np.empty(len(order), dtype=np.int64)
    left[order] = _free(cloud, name, queue) - (ahead - ahead.take(queue.searchsorted(queue)))
    allowed: Numbers = (left.reshape(pools.shape) // sizes).min(axis=1).clip(0, times)
    return allowed


def _free(cloud: Scenario, name: str, rows: Numbers) -> Numbers:
    columns = cloud.inventory(name)
    return columns.capacity.take(rows) - columns.used.take(rows)
