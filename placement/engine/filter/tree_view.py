"""Trees with all the providers that each can use, for asking questions tree by tree."""

import itertools
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers, any_by_owner, run_starts
from placement.engine.filter.query import CompiledQuery
from placement.engine.filter.view import View
from placement.engine.scenario import Scenario
from placement.model.limits import Budget

Column = TypeVar("Column", bound=NDArray[Any])

_CELLS_PER_WINDOW = 16_000_000
_CELLS_PER_STEP = 200
_STEPS_PER_COLUMN = 40


class TreeView(View):
    """Columns are by entry, as in any view. `per_tree` folds one into a column by tree."""

    def __init__(self, cloud: Scenario, trees: Numbers) -> None:
        self.owners, rows = cloud.forest.reach(trees)
        super().__init__(cloud, rows, trees.take(self.owners))
        self.roots = View.of_roots(cloud, trees)
        self._flat = len(rows) == len(trees)
        self._starts = run_starts(np.bincount(self.owners, minlength=len(trees)))

    @classmethod
    def in_windows(
        cls, cloud: Scenario, trees: Numbers, compiled: CompiledQuery, budget: Budget
    ) -> Iterator[tuple[slice, "TreeView"]]:
        """A view keeps a mask for each constraint, so a long query takes few trees at a time.

        It is paid for at once, so that one that is too long is refused before any work.
        """
        columns = compiled.checks + len(compiled.query.root_traits.names)
        for group in compiled.query.groups:
            picks = 1 if group.suffix else len(group.resources)
            columns += picks * (len(group.traits.names) + len(group.aggregates.names))
        cells = cloud.forest.reach_size.take(trees).cumsum() * columns
        starts = [0]
        while starts[-1] < len(trees):
            starts.append(int(cells.searchsorted(cells[starts[-1]] + _CELLS_PER_WINDOW, "right")))
        budget.spend(int(cells[-1:].sum()) // _CELLS_PER_STEP)
        budget.spend((len(starts) - 1) * columns * _STEPS_PER_COLUMN)
        if budget.spent:
            raise budget.refusal()
        return ((slice(a, b), cls(cloud, trees[a:b])) for a, b in itertools.pairwise(starts))

    def per_tree(self, fold: np.ufunc, column: Column) -> Column:
        # Every tree has an entry for its root, so no run is empty.
        folded: Any = column if self._flat else fold.reduceat(column, self._starts)
        return folded  # type: ignore[no-any-return]

    def any(self, mask: Mask) -> Mask:
        return mask if self._flat else any_by_owner(mask, self.owners, len(self._starts))

    def preferring(self, these: Mask, otherwise: Mask) -> Mask:
        """`these` in the trees that have any, and `otherwise` in the rest."""
        found = self.any(these)
        return these if found.all() else these | (otherwise & ~found.take(self.owners))
