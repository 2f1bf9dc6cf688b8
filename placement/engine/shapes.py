"""Solve each shape of tree once.

To one query, a tree is only the providers that could serve some pick, and a few facts about
each. Trees for which those agree have the same solutions, and a cloud has few such shapes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers, any_by_owner, run_starts
from placement.engine.bins.packing import Item, Packing, Problem, packings
from placement.engine.bins.subtrees import packings_in_subtrees
from placement.engine.budget import Budget
from placement.engine.index import Index
from placement.engine.plan import Plan
from placement.engine.view import View
from placement.model.inventory import MAX_AMOUNT, MAX_STORED_CAPACITY

_STEPS_PER_SHAPE = 20
_SMALLEST_WINDOW = 128
_WINDOW_GROWTH = 8
_MARGIN = 1.25
_FACTS_PER_WINDOW = 4_000_000


class Shape:
    """The solutions for one shape, found as they are asked for. Its providers are the bins."""

    def __init__(self, solver: Iterator[Packing | None], sharing: Sequence[int]) -> None:
        self._solver = solver
        self._sharing = sharing if any(sharing) else None
        self._solutions: list[Packing] = []
        self.exhausted = False

    def solution(self, number: int) -> Packing | None:
        """Ask in order. None if there is no more (see `exhausted`), or if it needs more turns."""
        if number == len(self._solutions):
            try:
                packing = next(self._solver)
            except StopIteration:
                self.exhausted = True
                return None
            if packing is None:
                return None
            self._solutions.append(packing)
        return self._solutions[number]

    def uses_only_sharing_providers(self, packing: Packing) -> bool:
        return self._sharing is not None and all(map(self._sharing.__getitem__, packing))


@dataclass(slots=True)
class Cohort:
    """Trees of one shape."""

    shape: Shape
    turns: Numbers
    """Each tree's index among those that were sorted, rising."""
    rows: Numbers
    """By tree, then bin."""
    solutions_taken: int = 0


class Sorter:
    """Sorts trees into cohorts for one plan, dropping those that plainly cannot serve it."""

    def __init__(
        self,
        index: Index,
        plan: Plan,
        budget: Budget,
        *,
        vacant: bool = False,
        shuffler: Random | None = None,
    ) -> None:
        self._index, self._plan, self._budget = index, plan, budget
        self._vacant, self._shuffler = vacant, shuffler
        self._shapes: dict[bytes, Shape] = {}

    def cohorts(
        self, trees: Numbers, wanted: int, found: Callable[[], int] = lambda: 0
    ) -> Iterator[list[Cohort]]:
        """Sort `trees` by windows, each likely to hold what is `wanted` and not yet `found`.

        So a short answer costs little in a large cloud, and a long one has bounded memory.
        """
        plan = self._plan
        facts_each = len(plan.kinds) + len(plan.joint_traits) + plan.checks // 4
        start, length = 0, max(_SMALLEST_WINDOW, int(wanted * _MARGIN))
        while start < len(trees):
            providers = self._index.forest.reach_size.take(trees[start : start + length]).cumsum()
            length = max(1, int(providers.searchsorted(_FACTS_PER_WINDOW // facts_each)))
            yield self._sort(trees[start : start + length], start)
            start, length = start + length, length * _WINDOW_GROWTH
            if so_far := found():
                likely = int(_MARGIN * start * (wanted - so_far) / so_far)
                # Never so short that a cloud with nothing more to offer takes many.
                length = min(length, max(likely, _SMALLEST_WINDOW, start // 4))

    def _sort(self, trees: Numbers, first_turn: int) -> list[Cohort]:
        index, plan = self._index, self._plan
        turns = View.of_roots(index, trees).admitted(plan.on_root).nonzero()[0]
        owners, rows = index.forest.reach(trees.take(turns))
        owners = turns.take(owners)
        view = View(index, rows, trees.take(owners), self._vacant)

        # Traits are cheap to test, and a rare one spares testing the rest.
        hopeful = _served(len(trees), owners, (view.admitted([t]) for t in plan.joint_traits))
        if 2 * np.count_nonzero(hopeful) < len(trees):
            kept = hopeful.take(owners).nonzero()[0]
            view, owners = view.only(kept), owners.take(kept)

        eligible = [view.admitted(kind) for kind in plan.kinds]
        joint = [view.admitted([trait]) for trait in plan.joint_traits]
        hopeful &= _served(len(trees), owners, eligible)
        rooms = [_room(view, name, total) for name, total in plan.contested.items()]
        for room, total in zip(rooms, plan.contested.values(), strict=True):
            hopeful &= np.bincount(owners, room, len(trees)) >= min(total, MAX_STORED_CAPACITY)
        useful = (np.logical_or.reduce(eligible) & hopeful.take(owners)).nonzero()[0]
        if not len(useful):
            return []

        facts = self._facts(view, [*eligible, *joint, *rooms], useful, owners.take(useful))
        turns = hopeful.nonzero()[0]
        widths = np.bincount(owners.take(useful)).take(turns)
        starts, rows, turns = run_starts(widths), view.rows.take(useful), turns + first_turn
        cohorts = []
        for key, alike in _alike(facts, starts, widths).items():
            start, width = starts[alike[0]], widths[alike[0]]
            if key not in self._shapes:
                self._shapes[key] = self._shape(facts[start : start + width].T.tolist())
            bins = starts.take(alike)[:, np.newaxis] + np.arange(width)
            cohorts.append(Cohort(self._shapes[key], turns.take(alike), rows.take(bins)))
        return cohorts

    def _facts(
        self, view: View, known: Sequence[NDArray[Any]], useful: Numbers, owners: Numbers
    ) -> NDArray[np.int32]:
        """All that the solutions depend on, by provider. `_shape` reads them in this order."""
        plan, forest, rows = self._plan, self._index.forest, view.rows.take(useful)
        columns = [column.take(useful) for column in known]
        columns.append(forest.sharing.take(rows))
        if plan.subtrees or plan.query.one_provider_per_tree:
            # These keys rise, so counting providers between two places is a subtraction.
            base, here = owners * len(forest.rows), np.arange(len(rows))
            keys = base + forest.place.take(rows)
            roots = forest.roots.take(forest.tree_of.take(rows))
            columns.append(keys.searchsorted(keys + forest.subtree_size.take(rows)) - here)
            columns.append(here - keys.searchsorted(base + forest.place.take(roots)))
        facts = np.empty((len(rows), len(columns)), dtype=np.int32)
        for number, column in enumerate(columns):
            facts[:, number] = column
        return facts

    def _shape(self, facts: list[list[int]]) -> Shape:
        plan, columns = self._plan, iter(facts)
        self._budget.left -= _STEPS_PER_SHAPE
        bins = list(range(len(facts[0])))
        if self._shuffler:
            self._shuffler.shuffle(bins)
        options = [tuple(filter(next(columns).__getitem__, bins)) for _ in plan.kinds]
        covers = dict.fromkeys(bins, 0)
        for bit in range(len(plan.joint_traits)):
            for target in filter(next(columns).__getitem__, bins):
                covers[target] |= 1 << bit
        room = [next(columns) for _ in plan.contested]
        sharing = next(columns)
        spans, earlier_in_tree = next(columns, []), next(columns, [])

        dimensions = {name: number for number, name in enumerate(plan.contested)}
        items = []
        for pick, kind in zip(plan.picks, plan.kind_of_pick, strict=True):
            sizes = [(dimensions[n], size) for n, size in pick.resources.items() if n in dimensions]
            if plan.isolate and pick.suffix:  # One more dimension, in which a bin has room for one.
                sizes.append((len(dimensions), 1))
            items.append(Item(options[kind], tuple(sizes), {} if pick.suffix else covers))
        if plan.isolate:
            room.append([1] * len(bins))
        families = []
        if plan.query.one_provider_per_tree and any(earlier_in_tree):
            families = [target - earlier for target, earlier in enumerate(earlier_in_tree)]

        problem = Problem(items, room, (1 << len(plan.joint_traits)) - 1, families)
        if plan.subtrees:
            return Shape(packings_in_subtrees(problem, plan.subtrees, spans, self._budget), sharing)
        return Shape(packings(problem, self._budget), sharing)


def _served(trees: int, owners: Numbers, masks: Iterable[Mask]) -> Mask:
    """By tree, whether each mask holds for some provider of it."""
    by_all = np.ones(trees, dtype=np.bool_)
    for mask in masks:
        by_all &= any_by_owner(mask, owners, trees)
    return by_all


def _room(view: View, name: str, total: int) -> Numbers:
    """How much of a class each provider could give, as far as it matters to this query."""
    stock = view.stock(name)
    room: Numbers = np.minimum(stock.free, stock.max_unit)
    return np.minimum(np.maximum(room, 0), min(total, MAX_AMOUNT))


def _alike(facts: NDArray[np.int32], starts: Numbers, widths: Numbers) -> dict[bytes, Numbers]:
    """Group the trees, by their index in `starts`, whose runs of facts are equal."""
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
