"""What hosts can offer one request, in whatever order they are asked."""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.filter.query import CompiledQuery
from placement.engine.place.demand import Variant
from placement.engine.scenario import Scenario
from placement.engine.solver.cohorts import Cohort, CohortFinder, ProviderScores
from placement.engine.solver.shapes import Shape
from placement.model.claim import Request
from placement.model.consumer import Allocations
from placement.model.limits import Budget
from placement.model.packing import Packing

_STEPS_PER_WINDOW = 200
_STEPS_PER_PICK = 5


class Offer(NamedTuple):
    """One way for one host to serve a request."""

    tree: int
    allocations: Allocations
    mappings: dict[str, list[str]]
    request: Request
    providers: list[str]
    """The provider of each of the request's picks."""


class _Host(NamedTuple):
    tree: int
    shape: Shape
    rows: Numbers


class Offers:
    def __init__(
        self,
        cloud: Scenario,
        variant: Variant,
        budget: Budget,
        shuffler: Random | None = None,
        *,
        in_any_order: bool = False,
    ) -> None:
        """`in_any_order` leaves out offers that only exchange the providers of like groups."""
        self.cloud, self._variant, self._budget = cloud, variant, budget
        self.compiled = CompiledQuery(variant.request.query, variant.extra)
        self._finder = CohortFinder(
            cloud, self.compiled, budget, shuffler, in_any_order=in_any_order
        )

    def prefer(self, scores: ProviderScores) -> None:
        """From now on, a host offers its providers of the lowest scores."""
        self._finder.provider_scores = scores

    def reachable(self) -> Mask:
        """By tree. `in_tree`, or a pool to keep, leaves its tree and those that can use it."""
        forest, index = self.cloud.forest, self.cloud.index
        named = {index.tree_with(g.in_tree) for g in self.compiled.query.groups if g.in_tree}
        found = np.full(len(forest.roots), None not in named)
        targets = [forest.members_of(tree) for tree in named if tree is not None]
        for rows in (*targets, *np.array(self._variant.pools).reshape(-1, 1)):
            links = {a for row in rows[forest.sharing[rows]] for a in index.aggregates.of(row)}
            linked = forest.rows[index.aggregates.having_any(links, forest.rows)]
            found &= forest.holding(np.concatenate([rows, linked]))
        return found

    def possible(self, among: Mask) -> Mask:
        """Those of these trees that cannot be ruled out without solving them."""
        trees, possible = among.nonzero()[0], np.zeros_like(among)
        for cohort in itertools.chain.from_iterable(self._cohorts(trees)):
            possible[trees.take(cohort.positions)] = True
        return possible

    def one_each(self, windows: Iterable[Numbers]) -> Iterator[Offer]:
        """From each tree that fits, until the budget is spent. Those hard to solve come last."""
        hosts: Iterable[_Host] = self._hosts(windows)
        while hosts:
            postponed, hard = [], set()
            for host in hosts:
                if self._budget.spent:
                    return
                packing = None if host.shape in hard else host.shape.solution(0)
                if packing is not None:
                    yield self.offer(host.tree, host.rows, packing)
                elif not host.shape.exhausted:
                    hard.add(host.shape)
                    postponed.append(host)
            hosts = postponed

    def every(self, trees: Numbers) -> Iterator[Offer]:
        """All that these trees can offer, until the budget is spent."""
        for host in self._hosts([trees]):
            found = 0
            while not self._budget.spent:
                self._budget.spend(_STEPS_PER_PICK * len(self.compiled.picks))
                if (packing := host.shape.solution(found)) is not None:
                    found += 1
                    yield self.offer(host.tree, host.rows, packing)
                elif host.shape.exhausted:
                    break

    def again(self, earlier: Offer, rescored: bool) -> Offer | None:
        """Another from the same host. The same will do if it fits, unless scores have changed."""
        has_choice = self.cloud.forest.reach_size[earlier.tree] > 1
        outdated = rescored and has_choice and self._finder.provider_scores
        if not outdated and self.cloud.has_room(earlier.allocations):
            return earlier
        return next(self.one_each([np.array([earlier.tree])]), None)

    def offer(self, tree: int, rows: Numbers, packing: Packing) -> Offer:
        allocations: dict[str, dict[str, int]] = {}
        mappings: dict[str, list[str]] = {}
        providers = [self.cloud.provider(rows[target]).uuid for target in packing]
        for pick, uuid in zip(self.compiled.picks, providers, strict=True):
            if uuid not in mappings.setdefault(pick.suffix, []):
                mappings[pick.suffix].append(uuid)
            for name, amount in pick.resources.items():
                taken = allocations.setdefault(uuid, {})
                taken[name] = taken.get(name, 0) + amount
        return Offer(tree, allocations, mappings, self._variant.request, providers)

    def _hosts(self, windows: Iterable[Numbers]) -> Iterator[_Host]:
        for trees in windows:
            for cohorts in self._cohorts(trees):
                runs = (
                    zip(c.positions.tolist(), itertools.repeat(c.shape), c.rows) for c in cohorts
                )
                for position, shape, rows in heapq.merge(*runs):
                    yield _Host(int(trees[position]), shape, rows)

    def _cohorts(self, trees: Numbers) -> Iterator[list[Cohort]]:
        self._budget.spend(_STEPS_PER_WINDOW)
        return self._finder.cohorts(trees, len(trees))
