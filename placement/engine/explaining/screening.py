"""Every tree's first reason for not fitting a query, and how far it is from fitting."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers
from placement.engine.budget import Budget
from placement.engine.explaining.objections import Finding, findings
from placement.engine.explaining.reaches import Reaches
from placement.engine.explaining.solving import joint_findings, joint_rules, solve
from placement.engine.index import Index
from placement.engine.plan import Plan
from placement.model.inventory import MAX_STORED_CAPACITY
from placement.model.query import Query
from placement.model.reasons import Code, Objection, Reason

_FITS = len(Code)
# How much a reason adds to a host's distance. The others add 1, or the share that is lacking.
_DISTANCES = {
    Code.NOT_IN_TREE: 16.0,
    Code.NO_INVENTORY: 4.0,
    Code.NOT_IN_AGGREGATE: 3.0,
    Code.FORBIDDEN_AGGREGATE: 3.0,
    Code.MISSING_TRAIT: 2.0,
    Code.FORBIDDEN_TRAIT: 2.0,
}


class Screening:
    """Its columns follow `trees`."""

    def __init__(self, index: Index, query: Query, trees: Numbers, budget: Budget) -> None:
        self.trees, self.plan = trees, Plan(query)
        self.ranks: Numbers = np.full(len(trees), _FITS)
        """That of each tree's first reason."""
        self.distances: NDArray[np.float64] = np.zeros(len(trees))
        self._index = index
        self._numbers: dict[Reason, int] = {}
        self._firsts: Numbers = np.zeros(len(trees), dtype=np.int64)
        self._joint: list[tuple[Reason, Numbers]] = []

        for window, view in Reaches.in_windows(index, trees, self.plan, budget):
            for finding in findings(view, self.plan):
                if finding.failed.any():
                    where = finding.failed.nonzero()[0]
                    self._note(finding.reason, where + window.start, _distances(finding, where))
        for reason, where in self._joint_reasons(budget):
            if len(where):
                self._note(reason, where, 1.0)
                self._joint.append((reason, where))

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

    def tally(self, among: Mask) -> dict[Reason, int]:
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
        """All the reasons of a few trees, in order."""
        found: list[dict[Reason, Objection]] = [{} for _ in places]
        for finding in findings(Reaches(self._index, self.trees[places]), self.plan):
            for number in finding.failed.nonzero()[0].tolist():
                found[number][finding.reason] = Objection(
                    finding.reason,
                    finding.requested,
                    None if finding.figures is None else int(finding.figures[number]),
                    finding.root_has_it is not None and bool(finding.root_has_it[number]),
                )
        for reason, where in self._joint:
            for number, place in enumerate(places):
                if place in where:
                    found[number][reason] = Objection(reason)
        return [sorted(each.values(), key=lambda o: o.reason.code.rank) for each in found]

    def _joint_reasons(self, budget: Budget) -> Iterator[tuple[Reason, Numbers]]:
        index, plan = self._index, self.plan
        if joint_rules(plan):
            hopeful = self.fits.nonzero()[0]
            fits, fails = solve(index, plan, self.trees.take(hopeful), budget)
            yield Reason(Code.UNDECIDED), hopeful[~(fits | fails)]
            failing = hopeful[fails]
            for finding in joint_findings(index, plan, self.trees.take(failing), budget):
                yield finding.reason, failing[finding.failed]
        # The search refuses such a query, even if the name is only forbidden.
        if unknown := sorted(name for names in unknown_names(index, plan.query) for name in names):
            yield Reason(Code.UNKNOWN_NAME, names=tuple(unknown)), self.fits.nonzero()[0]

    def _note(self, reason: Reason, where: Numbers, distances: float | NDArray[np.float64]) -> None:
        self.distances[where] += distances
        first = where[self.ranks.take(where) > reason.code.rank]
        self.ranks[first] = reason.code.rank
        self._firsts[first] = self._numbers.setdefault(reason, len(self._numbers))


def classes_in(query: Query) -> set[str]:
    return {name for group in query.groups for name in group.resources}


def unknown_names(index: Index, query: Query) -> tuple[list[str], list[str]]:
    """The resource classes, and the traits."""
    traits = query.root_traits.names.union(*(group.traits.names for group in query.groups))
    return (
        sorted(name for name in classes_in(query) if name not in index.known_classes),
        sorted(name for name in traits if name not in index.known_traits),
    )


def _distances(finding: Finding, where: Numbers) -> float | NDArray[np.float64]:
    code, usual = finding.reason.code, _DISTANCES.get(finding.reason.code, 1.0)
    if finding.root_has_it is not None:
        return np.where(finding.root_has_it.take(where), 0.01, usual)
    if finding.figures is not None and code in (Code.MAX_UNIT, Code.INSUFFICIENT_CAPACITY):
        return 1 - finding.figures.take(where) / min(finding.requested or 1, MAX_STORED_CAPACITY)
    return usual
