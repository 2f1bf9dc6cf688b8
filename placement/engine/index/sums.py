"""Capacity and what is free, added up by tree."""

from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats
from placement.engine.index.forest import Forest
from placement.engine.index.inventory import InventoryColumns


class TreeSums(NamedTuple):
    """For one class. An over-committed provider counts as having nothing free."""

    capacity: Floats
    free: Floats
    free_in_pools: Floats
    """A single figure, for all sharing providers together."""
    largest_capacity: float

    @classmethod
    def of(cls, forest: Forest, columns: InventoryColumns) -> "TreeSums":
        free = np.maximum(columns.free, 0.0)
        pooled = free[forest.sharing].sum(keepdims=True)
        capacity = forest.sums(columns.capacity)
        return cls(capacity, forest.sums(free), pooled, capacity.max(initial=0))

    def copy(self) -> "TreeSums":
        """One that `note` can change by itself."""
        return self._replace(free=self.free.copy(), free_in_pools=self.free_in_pools.copy())

    def note(self, forest: Forest, row: int, was_free: int, is_free: int) -> None:
        change = max(is_free, 0) - max(was_free, 0)
        self.free[forest.tree_of[row]] += change
        if forest.sharing[row]:
            self.free_in_pools[0] += change
