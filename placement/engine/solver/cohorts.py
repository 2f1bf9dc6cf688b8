"""Solve each shape of tree once.

To one query, a tree is only the providers that could serve some pick, and a few facts about
each. Trees for which those agree have the same solutions, and a cloud has few such shapes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Floats, Mask, Numbers, any_by_owner, run_starts
from placement.engine.filter.query import CompiledQuery
from placement.engine.filter.view import View
from placement.engine.scenario import Scenario
from placement.engine.solver.shapes import Facts, Outline, Shape
from placement.model.inventory import MAX_STORED_CAPACITY
from placement.model.limits import Budget

ProviderScores = Callable[[Numbers], Floats]
"""From rows to their scores."""

_STEPS_PER_SHAPE = 20
_FACTS_PER_STEP = 50
_SMALLEST_WINDOW = 128
_WINDOW_GROWTH = 8
_MARGIN = 1.25
# More than any two providers' scores differ by.
_SCORE_SPAN = 8
_FACTS_PER_WINDOW = 4_000_000


@dataclass(slots=True)
class Cohort:
    """Trees of one shape."""

    shape: Shape
    positions: Numbers
    """Each tree's position among those that were sorted, rising."""
    rows: Numbers
    """By tree, then bin."""
    solutions_taken: int = 0


class CohortFinder:
    """Sorts trees into cohorts for one query, dropping those that plainly cannot serve it."""

    def __init__(
        self,
        cloud: Scenario,
        compiled: CompiledQuery,
        budget: Budget,
        shuffler: Random | None = None,
        *,
        in_any_order: bool = False,
    ) -> None:
        self._cloud, self._compiled, self.budget = cloud, compiled, budget
        self._outline, self._shuffler = Outline.of(compiled), shuffler
        if in_any_order:
            self._outline = self._outline._replace(in_any_order=True)
        self.provider_scores: ProviderScores | None = None
        """If set, a tree's first solution takes its providers of the lowest scores."""
        self.examined = 0
        """How many trees the last call of `cohorts` has got through."""
        self._shapes: dict[bytes, Shape] = {}

    def cohorts(
        self, trees: Numbers, wanted: int, found: Callable[[], int] = lambda: 0
    ) -> Iterator[list[Cohort]]:
        """Sort `trees` by windows, each likely to hold what is `wanted` and not yet `found`.

        So a short answer costs little in a large cloud, and a long one has bounded memory.
        It stops early once the budget is spent.
        """
        compiled = self._compiled
        facts_each = len(compiled.kinds) + len(compiled.joint_traits) + compiled.checks // 4
        start, length = 0, max(_SMALLEST_WINDOW, int(wanted * _MARGIN))
        self.examined = 0
        while start < len(trees) and not self.budget.spent:
            providers = self._cloud.forest.reach_size.take(trees[start : start + length]).cumsum()
            length = max(1, int(providers.searchsorted(_FACTS_PER_WINDOW // facts_each)))
            window = trees[start : start + length]
            size, self.examined = providers.item(len(window) - 1), start + len(window)
            self.budget.spend(size * facts_each // _FACTS_PER_STEP)
            yield self._sort(window, start, are_single=size == len(window))
            start, length = start + length, length * _WINDOW_GROWTH
            if so_far := found():
                likely = int(_MARGIN * start * (wanted - so_far) / so_far)
                # Never so short that a cloud with nothing more to offer takes many.
                length = min(length, max(likely, _SMALLEST_WINDOW, start // 4))

    def _sort(self, trees: Numbers, first_position: int, are_single: bool) -> list[Cohort]:
        cloud, compiled = self._cloud, self._compiled
        roots = View.of_roots(cloud, trees)
        if are_single and not (compiled.contested or self._outline.bins_form_trees):
            return self._sort_single(roots, first_position)
        positions = roots.admitted(compiled.on_root).nonzero()[0]
        owners, rows = cloud.forest.reach(trees.take(positions))
        owners = positions.take(owners)
        view = View(cloud, rows, trees.take(owners))

        # Traits are cheap to test, and a rare one spares testing the rest.
        possible = _served(len(trees), owners, (view.admitted([t]) for t in compiled.joint_traits))
        if 2 * np.count_nonzero(possible) < len(trees):
            kept = possible.take(owners).nonzero()[0]
            view, owners = view.only(kept), owners.take(kept)

        eligible = []
        for kind in compiled.kinds:
            eligible.append(view.admitted(kind))
            possible &= any_by_owner(eligible[-1], owners, len(trees))
            if not possible.any():
                return []
        joint = [view.admitted([trait]) for trait in compiled.joint_traits]
        rooms = [compiled.usable_room(c, view.inventory(c).room) for c in compiled.contested]
        for room, total in zip(rooms, compiled.contested.values(), strict=True):
            possible &= np.bincount(owners, room, len(trees)) >= min(total, MAX_STORED_CAPACITY)
        useful = (np.logical_or.reduce(eligible) & possible.take(owners)).nonzero()[0]
        if not len(useful):
            return []

        order = self._preferred_order(view.rows, owners, eligible, useful)
        if order is not None and not self._outline.bins_form_trees:
            # Trees that differ only in which of their providers is the best then share a shape.
            useful, order = useful.take(order), None
        facts = self._facts(view, [*eligible, *joint, *rooms], useful, owners.take(useful), order)
        positions = possible.nonzero()[0]
        widths = np.bincount(owners.take(useful)).take(positions)
        starts, rows, positions = (
            run_starts(widths),
            view.rows.take(useful),
            positions + first_position,
        )
        cohorts = []
        for key, alike in _alike(facts, starts, widths).items():
            start, width = starts[alike[0]], widths[alike[0]]
            shape = self._shape(key, facts[start : start + width])
            bins = starts.take(alike)[:, np.newaxis] + np.arange(width)
            cohorts.append(Cohort(shape, positions.take(alike), rows.take(bins)))
        return cohorts

    def _sort_single(self, roots: View, first_position: int) -> list[Cohort]:
        """Trees of one provider that reach no pool. It must serve every pick, so all are alike.

        One that shares has nobody to share with, and so is no pool either.
        """
        compiled = self._compiled
        wanted = chain(compiled.on_root, compiled.joint_traits, *compiled.kinds)
        if not len(positions := roots.admitted(wanted).nonzero()[0]):
            return []
        served = len(compiled.kinds) + len(compiled.joint_traits)
        facts = np.array([[True] * served + [False]], dtype=np.int32)
        rows = roots.rows.take(positions)[:, np.newaxis]
        return [Cohort(self._shape(facts.tobytes(), facts), positions + first_position, rows)]

    def _shape(self, key: bytes, facts: Facts) -> Shape:
        if key not in self._shapes:
            self.budget.spend(_STEPS_PER_SHAPE)
            self._shapes[key] = Shape(self._outline, facts.copy(), self.budget, self._shuffler)
        return self._shapes[key]

    def _preferred_order(
        self, rows: Numbers, owners: Numbers, eligible: Sequence[Mask], useful: Numbers
    ) -> Numbers | None:
        """What sorts `useful` by tree and then by score. None where scores change nothing."""
        owners = owners.take(useful)
        if not self.provider_scores or (owners[1:] != owners[:-1]).all():
            return None
        scores = self.provider_scores(rows.take(useful))
        # Providers that serve no pick in common are kept apart, so that their order is fixed.
        kinds = np.array([mask.take(useful) for mask in eligible])
        sets = kinds.argmax(axis=0) if kinds.sum(axis=0).max() == 1 else 0
        order: Numbers = ((owners * len(kinds) + sets) * _SCORE_SPAN + scores).argsort(
            kind="stable"
        )
        return order

    def _facts(
        self,
        view: View,
        known: Sequence[NDArray[Any]],
        useful: Numbers,
        owners: Numbers,
        order: Numbers | None,
    ) -> Facts:
        """All that the solutions depend on, by provider."""
        forest, rows = self._cloud.forest, view.rows.take(useful)
        columns = [column.take(useful) for column in known]
        columns.append(forest.sharing.take(rows))
        if self._outline.bins_form_trees:
            # These keys rise, so counting providers between two places is a subtraction.
            base, here = owners * len(forest.rows), np.arange(len(rows))
            keys = base + forest.place.take(rows)
            roots = forest.roots.take(forest.tree_of.take(rows))
            columns.append(keys.searchsorted(keys + forest.subtree_size.take(rows)) - here)
            columns.append(here - keys.searchsorted(base + forest.place.take(roots)))
            columns.append((here if order is None else order) - owners.searchsorted(owners))
        facts = np.empty((len(rows), len(columns)), dtype=np.int32)
        for number, column in enumerate(columns):
            facts[:, number] = column
        return facts


def _served(trees: int, owners: Numbers, masks: Iterable[Mask]) -> Mask:
    """By tree, whether each mask holds for some provider of it."""
    by_all = np.ones(trees, dtype=np.bool_)
    for mask in masks:
        by_all &= any_by_owner(mask, owners, trees)
    return by_all


def _alike(facts: Facts, starts: Numbers, widths: Numbers) -> dict[bytes, Numbers]:
    """Group the trees, by their position in `starts`, whose runs of facts are equal."""
    blob, record = facts.tobytes(), facts.strides[0]
    first = blob[: widths[0] * record]
    if (widths == widths[0]).all() and blob == first * len(widths):
        return {first: np.arange(len(widths))}
    groups: dict[bytes, list[int]] = {}
    start = 0
    for number, end in enumerate(((starts + widths) * record).tolist()):
        groups.setdefault(blob[start:end], []).append(number)
        start = end
    return {key: np.array(numbers) for key, numbers in groups.items()}
