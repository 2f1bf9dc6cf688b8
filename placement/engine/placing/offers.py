"""What hosts can offer one request, in whatever order they are asked."""

import heapq
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.bins.packing import Packing
from placement.engine.budget import Budget
from placement.engine.index import Index
from placement.engine.plan import Plan
from placement.engine.shapes import Cohort, Shape, Sorter
from placement.model.consumer import Allocations
from placement.model.query import Query

_STEPS_PER_WINDOW = 200
_TREES_PER_STEP = 4


class Offer(NamedTuple):
    tree: int
    allocations: Allocations
    mappings: dict[str, list[str]]


class _Prospect(NamedTuple):
    tree: int
    shape: Shape
    rows: Numbers


class Offers:
    def __init__(
        self, index: Index, query: Query, budget: Budget, shuffler: Random | None = None
    ) -> None:
        self.plan = Plan(query)
        self._index, self._budget = index, budget
        self._sorter = Sorter(index, self.plan, budget, shuffler=shuffler)

    def possible(self) -> Mask:
        """By tree. `in_tree` leaves only that tree, and those that can use its pools."""
        index, forest = self._index, self._index.forest
        possible = np.ones(len(forest.roots), dtype=np.bool_)
        for uuid in {group.in_tree for group in self.plan.query.groups if group.in_tree}:
            near = np.zeros_like(possible)
            if (tree := index.tree_with(uuid)) is not None:
                near[tree], rows = True, forest.members(np.array([tree]))
                pools = map(index.state, rows[forest.sharing.take(rows)].tolist())
                if links := {aggregate for pool in pools for aggregate in pool.aggregates}:
                    linked = forest.rows[index.aggregates.having_any(links, forest.rows)]
                    near[forest.tree_of.take(linked)] = True
            possible &= near
        return possible

    def hopeful(self, among: Mask) -> Mask:
        """Those of these trees that cannot be ruled out without solving them."""
        trees, hopeful = among.nonzero()[0], np.zeros_like(among)
        for cohort in itertools.chain.from_iterable(self._cohorts(trees)):
            hopeful[trees.take(cohort.turns)] = True
        return hopeful

    def one_each(self, windows: Iterable[Numbers]) -> Iterator[Offer]:
        """From each tree that fits, until the budget is spent. Those hard to solve come last."""
        prospects: Iterable[_Prospect] = self._prospects(windows)
        while prospects:
            postponed, hard = [], set()
            for prospect in prospects:
                if self._budget.spent:
                    return
                shape = prospect.shape
                packing = None if shape in hard else shape.solution(0)
                if packing is not None:
                    yield self._offer(prospect, packing)
                elif not shape.exhausted:
                    hard.add(shape)
                    postponed.append(prospect)
            prospects = postponed

    def every(self, trees: Numbers) -> Iterator[Offer]:
        """All that these trees can offer, until the budget is spent."""
        for prospect in self._prospects([trees]):
            found = 0
            while not self._budget.spent:
                self._budget.left -= 5 * len(self.plan.picks)
                if (packing := prospect.shape.solution(found)) is not None:
                    found += 1
                    yield self._offer(prospect, packing)
                elif prospect.shape.exhausted:
                    break

    def from_tree(self, tree: int, earlier: Offer | None = None) -> Offer | None:
        """Taking changes nothing but usage, so an `earlier` offer is good while it has room."""
        if earlier and self.has_room(earlier):
            return earlier
        return next(self.one_each([np.array([tree])]), None)

    def all_from(self, tree: int) -> Iterator[Offer]:
        """Until the tree is full. Each must be taken before the next is asked for."""
        offer = None
        while offer := self.from_tree(tree, offer):
            yield offer

    def has_room(self, offer: Offer) -> bool:
        for uuid, resources in offer.allocations.items():
            state = self._index.state(self._index.row_of[uuid])
            for name, amount in resources.items():
                if state.used[name] + amount > state.inventories[name].capacity:
                    return False
        return True

    def _prospects(self, windows: Iterable[Numbers]) -> Iterator[_Prospect]:
        for trees in windows:
            for cohorts in self._cohorts(trees):
                runs = (zip(c.turns.tolist(), itertools.repeat(c.shape), c.rows) for c in cohorts)
                for turn, shape, rows in heapq.merge(*runs):
                    yield _Prospect(int(trees[turn]), shape, rows)

    def _cohorts(self, trees: Numbers) -> Iterator[list[Cohort]]:
        if not self._budget.spent:
            self._budget.left -= _STEPS_PER_WINDOW + len(trees) // _TREES_PER_STEP
            yield from self._sorter.cohorts(trees, len(trees))

    def _offer(self, prospect: _Prospect, packing: Packing) -> Offer:
        return offer_of(self._index, self.plan, prospect.tree, prospect.rows, packing)


def offer_of(index: Index, plan: Plan, tree: int, rows: Numbers, packing: Packing) -> Offer:
    allocations: dict[str, dict[str, int]] = {}
    mappings: dict[str, list[str]] = {}
    for pick, target in zip(plan.picks, packing, strict=True):
        uuid = index.state(rows[target]).provider.uuid
        if uuid not in mappings.setdefault(pick.suffix, []):
            mappings[pick.suffix].append(uuid)
        for name, amount in pick.resources.items():
            taken = allocations.setdefault(uuid, {})
            taken[name] = taken.get(name, 0) + amount
    return Offer(tree, allocations, mappings)


def amounts_in(query: Query) -> Counter[str]:
    amounts: Counter[str] = Counter()
    for group in query.groups:
        amounts.update(group.resources)
    return amounts
