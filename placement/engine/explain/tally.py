"""Every tree's first reason for not fitting a query, and how far it is from fitting."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers
from placement.engine.explain.joint_rules import joint_rejections, joint_rules, solve
from placement.engine.explain.objections import Rejection, rejections
from placement.engine.filter.query import CompiledQuery
from placement.engine.filter.tree_view import TreeView
from placement.engine.rules import HostFilter
from placement.engine.scenario import Scenario
from placement.model.explanation import MOST_OBJECTIONS, Code, Objection, Reason
from placement.model.inventory import MAX_STORED_CAPACITY
from placement.model.limits import Budget
from placement.model.names import DISABLED_TRAIT
from placement.model.queries.query import Query

_FITS = len(Code)
_STEPS_PER_REJECTION = 80
# How much a reason adds to a host's distance. The others add 1, or the share that is lacking.
_DISTANCES = {
    Code.NOT_IN_TREE: 16.0,
    Code.NO_INVENTORY: 4.0,
    Code.NOT_IN_AGGREGATE: 3.0,
    Code.FORBIDDEN_AGGREGATE: 3.0,
    Code.DOWN: 2.0,
    Code.SERVICE_DISABLED: 2.0,
    Code.DISABLED: 2.0,
    Code.HOST_RULE: 2.0,
    Code.MISSING_TRAIT: 2.0,
    Code.FORBIDDEN_TRAIT: 2.0,
}


class Tally:
    """Its columns follow `trees`."""

    def __init__(
        self,
        cloud: Scenario,
        query: Query,
        trees: Numbers,
        budget: Budget,
        filters: Iterable[HostFilter] = (),
    ) -> None:
        """A tree that fails one of `filters` does not fit either."""
        self.trees, self.compiled = trees, CompiledQuery(query)
        self.ranks: Numbers = np.full(len(trees), _FITS)
        """That of each tree's first reason."""
        self.distances: NDArray[np.float64] = np.zeros(len(trees))
        self._cloud, self._budget = cloud, budget
        self._numbers: dict[Reason, int] = {}
        self._firsts: Numbers = np.zeros(len(trees), dtype=np.int64)
        self._of_trees: list[tuple[Reason, Numbers]] = []
        """The reasons that no one constraint gives, each with its places."""

        for window, view in TreeView.in_windows(cloud, trees, self.compiled, budget):
            for rejection in rejections(view, self.compiled):
                if rejection.failed.any():
                    where = rejection.failed.nonzero()[0]
                    self._note(rejection.reason, where + window.start, _distances(rejection, where))
        ruled = ((each.reason, (~each.allows.take(trees)).nonzero()[0]) for each in filters)
        for reason, where in itertools.chain(ruled, self._joint_reasons(budget)):
            # A query that forbids the trait has had its say about it.
            is_said = reason.code is Code.DISABLED and DISABLED_TRAIT in query.root_traits.forbidden
            if len(where) and not is_said:
                self._note(reason, where, _DISTANCES.get(reason.code, 1.0))
                self._of_trees.append((reason, where))

    @property
    def fits(self) -> Mask:
        return np.equal(self.ranks, _FITS)

    @property
    def reasons(self) -> list[Reason]:
        """Those that some tree has, whether first or not."""
        return list(self._numbers)

    @property
    def undecided(self) -> bool:
        return bool((self.ranks == Code.UNDECIDED.rank).any())

    def counts(self, among: Mask) -> dict[Reason, int]:
        """How many of these trees have each reason as their first, the commonest first."""
        counts = np.bincount(self._firsts[among & ~self.fits], minlength=len(self._numbers))
        found = [(r, n) for r, n in zip(self._numbers, counts.tolist(), strict=True) if n]
        return dict(sorted(found, key=lambda item: (-item[1], item[0].code.rank)))

    def nearest(self, among: Mask, most: int, *, unlike: bool = False) -> list[int]:
        """The places of trees that do not fit; if `unlike`, of one for each first reason."""
        left, places = among & ~self.fits, list[int]()
        while len(places) < most and left.any():
            place = int(np.where(left, self.distances, np.inf).argmin())
            places.append(place)
            left[self._firsts == self._firsts[place] if unlike else place] = False
        return places

    def objections(self, places: list[int]) -> list[list[Objection]]:
        """The reasons of a few trees, in order. Each has its first, whatever is left out."""
        found: list[dict[Reason, Objection]] = [{} for _ in places]
        for rejection in self._rejections_of(places):
            for number in rejection.failed.nonzero()[0].tolist():
                if len(found[number]) < MOST_OBJECTIONS:
                    found[number][rejection.reason] = Objection(
                        rejection.reason,
                        rejection.requested,
                        None if rejection.figures is None else int(rejection.figures[number]),
                        rejection.root_has_it is not None and bool(rejection.root_has_it[number]),
                    )
            if all(len(each) == MOST_OBJECTIONS for each in found):
                break
        reasons = self.reasons
        for each, place in zip(found, places, strict=True):
            if (first := reasons[self._firsts[place]]) not in each:
                each[first] = Objection(first)
        for reason, where in self._of_trees:
            for number, place in enumerate(places):
                if place in where:
                    found[number][reason] = Objection(reason)
        return [sorted(each.values(), key=lambda o: o.reason.code.rank) for each in found]

    def _rejections_of(self, places: list[int]) -> Iterator[Rejection]:
        """It is as much work for a few trees as for a hundred, so it is paid for again."""
        if not places:
            return
        view = TreeView(self._cloud, self.trees[places])
        for number, rejection in enumerate(rejections(view, self.compiled)):
            self._budget.spend(_STEPS_PER_REJECTION)
            if number > MOST_OBJECTIONS and self._budget.spent:
                return
            yield rejection

    def _joint_reasons(self, budget: Budget) -> Iterator[tuple[Reason, Numbers]]:
        cloud, compiled = self._cloud, self.compiled
        if joint_rules(compiled):
            possible = self.fits.nonzero()[0]
            # Half is kept back, to find which rule is to blame and to give the verdict.
            half = budget.share(budget.left // 2)
            fits, fails = solve(cloud, compiled, self.trees.take(possible), half)
            yield Reason(Code.UNDECIDED), possible[~(fits | fails)]
            failing = possible[fails]
            half = budget.share(budget.left // 2)
            for rejection in joint_rejections(cloud, compiled, self.trees.take(failing), half):
                yield rejection.reason, failing[rejection.failed]
        # The search refuses such a query, even if the name is only forbidden.
        if unknown := sorted(
            name for names in unknown_names(cloud, compiled.query) for name in names
        ):
            yield Reason(Code.UNKNOWN_NAME, names=tuple(unknown)), self.fits.nonzero()[0]

    def _note(self, reason: Reason, where: Numbers, distances: float | NDArray[np.float64]) -> None:
        self.distances[where] += distances
        first = where[self.ranks.take(where) > reason.code.rank]
        self.ranks[first] = reason.code.rank
        self._firsts[first] = self._numbers.setdefault(reason, len(self._numbers))


def unknown_names(cloud: Scenario, query: Query) -> tuple[list[str], list[str]]:
    """The resource classes, and the traits."""
    traits = query.root_traits.names.union(*(group.traits.names for group in query.groups))
    return (
        sorted(name for name in query.amounts if name not in cloud.index.known_classes),
        sorted(name for name in traits if name not in cloud.index.known_traits),
    )


def _distances(rejection: Rejection, where: Numbers) -> float | NDArray[np.float64]:
    code, usual = rejection.reason.code, _DISTANCES.get(rejection.reason.code, 1.0)
    if rejection.root_has_it is not None:
        return np.where(rejection.root_has_it.take(where), 0.01, usual)
    if rejection.figures is not None and code in (Code.MAX_UNIT, Code.INSUFFICIENT_CAPACITY):
        return 1 - rejection.figures.take(where) / min(
            rejection.requested or 1, MAX_STORED_CAPACITY
        )
    return usual
