"""The search: take candidates from the trees in turn, and stop when there are enough."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Numbers
from placement.engine.candidates.variety import Sorts, Variety, fitting
from placement.engine.filter.query import CompiledQuery
from placement.engine.index.index import Index
from placement.engine.place.strategies import SCORERS
from placement.engine.scenario import Scenario
from placement.engine.solver.cohorts import Cohort, CohortFinder
from placement.model.claim import Strategy
from placement.model.limits import Budget, Limits
from placement.model.packing import Packing
from placement.model.queries.query import Query

# It keeps equal hosts in their order, at a fraction of the cost of a stable sort.
_TIE_STEP = 1e-15


class Batch(NamedTuple):
    """One packing on several trees: candidate `n` takes `rows[n, packing[p]]` for pick `p`."""

    packing: Packing
    rows: Numbers
    positions: Numbers
    turn: int
    """1 for the first candidate of each of these trees, 2 for the second, and so on."""

    def keeping(self, which: slice | Sequence[int]) -> "Batch":
        return Batch(self.packing, self.rows[which], self.positions[which], self.turn)


@dataclass(slots=True)
class Answer:
    compiled: CompiledQuery
    batches: list[Batch] = field(default_factory=list)
    count: int = 0
    ranked: bool = False
    """Its candidates are to be sent by turn, and then by the position of their trees."""
    truncated: bool = False
    """A bound of ours ended the search, so there may be more."""


def search(
    index: Index,
    query: Query,
    limits: Limits,
    shuffler: Random | None = None,
    strategy: Strategy | None = None,
    varied: bool = False,
) -> Answer:
    """A `strategy` orders hosts and their providers. Then `shuffler` only breaks hosts' ties.

    With `varied`, a limit that cannot keep every host keeps some of each sort.
    """
    query.expect_known(index.known_classes, index.known_traits)
    compiled, budget = CompiledQuery(query), Budget(limits.max_search_steps)
    most = max(1, limits.max_answer_picks // len(compiled.picks))
    trees = possible_trees(index, compiled)
    if shuffler:
        trees = np.random.default_rng(shuffler.getrandbits(64)).permutation(trees)

    # One more than may be sent shows whether the bound cut anything off.
    collector = _Collector(compiled, budget, wanted=min(query.limit or most + 1, most + 1))
    cloud, answer = Scenario(index), collector.answer
    finder = CohortFinder(cloud, compiled, budget, None if strategy else shuffler)
    if strategy:
        scorer = SCORERS[strategy](cloud, query.amounts, compiled, budget)
        trees = trees[cloud.with_room(query.amounts).take(trees)]
        trees = trees.take((scorer.scores(trees) + np.arange(len(trees)) * _TIE_STEP).argsort())
        finder.provider_scores, answer.ranked = scorer.provider_scores, True
    if index.preferred is not None and index.preferred.any():
        trees = trees.take(np.argsort(~index.preferred.take(trees), kind="stable"))
        answer.ranked = True
    elif varied and len(trees) > collector.wanted:
        trees = _take_varied(Variety(cloud, compiled), trees, finder, collector, budget)
    if len(trees):
        collector.run(finder.cohorts(trees, collector.wanted, lambda: answer.count))

    answer.truncated |= answer.count < collector.wanted and finder.examined < len(trees)
    if answer.count > most:
        last = answer.batches.pop()
        if len(last.rows) > 1:
            answer.batches.append(last.keeping(slice(-1)))
        answer.count, answer.truncated = most, True
    if answer.truncated and not answer.count:
        raise budget.refusal()
    if shuffler and not answer.ranked:
        singles = [b.keeping(slice(n, n + 1)) for b in answer.batches for n in range(len(b.rows))]
        shuffler.shuffle(singles)
        answer.batches = singles
    return answer


def _take_varied(
    variety: Variety, trees: Numbers, finder: CohortFinder, collector: "_Collector", budget: Budget
) -> Numbers:
    """Fill the answer if the first choice of hosts does. Otherwise, return the trees to search."""
    if np.count_nonzero(variety.possible) <= collector.wanted:
        return variety.possible.nonzero()[0]
    # Half is kept back, so that choosing never costs the answer itself.
    chosen, cohorts = variety.choose(finder, collector.wanted, budget.left // 2)
    if cohorts and collector.take_whole(cohorts):
        return trees[:0]
    if len(chosen) < collector.wanted:
        return np.sort(chosen)
    variety.possible[chosen] = False
    return np.concatenate([chosen, variety.possible.nonzero()[0]])


def limit_needed(index: Index, query: Query, limits: Limits, varied: bool) -> int:
    """The least limit that hides no host that fits, or with `varied` no sort's two extremes."""
    compiled, budget, cloud = CompiledQuery(query), Budget(limits.max_search_steps), Scenario(index)
    query.expect_known(index.known_classes, index.known_traits)
    trees = possible_trees(index, compiled)
    trees = trees[cloud.with_room(query.amounts).take(trees)]
    fits = fitting(CohortFinder(cloud, compiled, budget), trees)
    return Sorts.of(index).count_extremes(fits) if varied and len(fits) else len(fits)


def possible_trees(index: Index, compiled: CompiledQuery) -> Numbers:
    """All trees, unless `in_tree` leaves only one."""
    forest = index.forest
    for group in compiled.query.groups:
        if group.in_tree:
            tree = index.tree_with(group.in_tree)
            only = np.array([] if tree is None else [tree], dtype=np.int64)
            # Other trees can use this one only through its sharing providers.
            if not group.suffix or not forest.sharing[forest.members(only)].any():
                return only
    return np.arange(len(forest.roots))


class _Collector:
    def __init__(self, compiled: CompiledQuery, budget: Budget, wanted: int) -> None:
        self.answer, self.wanted, self._budget = Answer(compiled), wanted, budget
        self._shared_candidates: set[tuple[int, ...]] = set()

    def run(self, cohorts_by_window: Iterator[list[Cohort]]) -> None:
        waiting: list[Cohort] = []
        for cohorts in cohorts_by_window:
            waiting += self._take_turn(cohorts)
            if self._is_over():
                return
        while waiting and not self._is_over():
            waiting = self._take_turn(waiting)

    def take_whole(self, cohorts: list[Cohort]) -> bool:
        """Take these trees' first candidates, but only if those are all that is wanted."""
        self._take_turn(cohorts)
        if self.answer.count < self.wanted:
            self.answer.batches, self.answer.count, self.answer.truncated = [], 0, False
            self._shared_candidates.clear()
        return self.answer.count == self.wanted

    def _is_over(self) -> bool:
        return self.answer.count == self.wanted or self.answer.truncated

    def _take_turn(self, cohorts: list[Cohort]) -> list[Cohort]:
        """Take one candidate from each tree, and return the cohorts that may have more."""
        batches, waiting, cut_short = [], [], False
        for cohort in cohorts:
            if self._budget.spent:
                cut_short = True
                break
            packing = cohort.shape.solution(cohort.solutions_taken)
            if packing is not None:
                cohort.solutions_taken += 1
                self._budget.spend(4)
                batch = Batch(packing, cohort.rows, cohort.positions, cohort.solutions_taken)
                if cohort.shape.uses_only_sharing_providers(packing):
                    batch = self._unseen(batch)
                batches.append(batch)
            if packing is not None or not cohort.shape.exhausted:
                waiting.append(cohort)
        self._accept(batches)
        self.answer.truncated = cut_short and self.answer.count < self.wanted
        return waiting

    def _unseen(self, batch: Batch) -> Batch:
        """Only a candidate made wholly of sharing providers can arise under several trees."""
        self._budget.spend(len(batch.rows) // 4)
        fresh = []
        for number, rows in enumerate(map(tuple, batch.rows[:, batch.packing].tolist())):
            if rows not in self._shared_candidates:
                self._shared_candidates.add(rows)
                fresh.append(number)
        return batch.keeping(fresh)

    def _accept(self, batches: list[Batch]) -> None:
        answer = self.answer
        room = self.wanted - answer.count
        if sum(len(batch.rows) for batch in batches) > room:
            # The earliest trees get the places left, whatever their shape.
            last = np.partition(np.concatenate([b.positions for b in batches]), room - 1)[room - 1]
            batches = [b.keeping(slice(b.positions.searchsorted(last, "right"))) for b in batches]
        for batch in batches:
            if len(batch.rows):
                answer.batches.append(batch)
                answer.count += len(batch.rows)
