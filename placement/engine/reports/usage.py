"""How full each tree is."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Floats, Numbers
from placement.engine.reports.inventories import Groups, Inventories


class TreeUsage:
    """An entry for each class of each tree, ordered by tree."""

    def __init__(self, inventories: Inventories) -> None:
        trees = inventories.trees
        groups = Groups(trees * len(inventories.names) + inventories.classes)
        self._names = np.array(inventories.names, dtype=np.object_)
        self._tree_count = len(inventories.index.forest.roots)
        self.trees, self._classes = groups.first(trees), groups.first(inventories.classes)
        self._capacity = groups.sum(inventories.exact_capacity())
        self._used = groups.sum(inventories.columns.used)
        capacity = self._capacity.astype(np.float64)
        # Any use of no capacity at all counts as full.
        self.shares: Floats = np.divide(
            self._used, capacity, out=(self._used > 0).astype(np.float64), where=capacity > 0
        ).round(4)

    @property
    def names(self) -> NDArray[np.object_]:
        return self._names.take(self._classes)

    def fullness(self) -> Floats:
        """By tree: the share in use of its fullest class."""
        fullest = np.zeros(self._tree_count)
        np.maximum.at(fullest, self.trees, self.shares)
        return fullest

    def amounts(self, span: slice) -> Iterator[tuple[int, int]]:
        """Capacity and usage."""
        return zip(self._capacity[span].tolist(), self._used[span].tolist(), strict=True)

    def spans(self, trees: Numbers) -> Iterator[slice]:
        """Where the entries of each of these trees lie."""
        starts, ends = self.trees.searchsorted(trees), self.trees.searchsorted(trees + 1)
        return map(slice, starts.tolist(), ends.tolist())
