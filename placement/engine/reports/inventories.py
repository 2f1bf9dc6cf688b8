"""Every inventory of the cloud as one table, for questions about all classes at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers
from placement.engine.index.index import Index
from placement.engine.index.inventory import InventoryColumns

# Below this, the capacities of a million providers add up within 64 bits.
_SAFE_CAPACITY = 2**42

Amounts = NDArray[Any]
"""64-bit integers, or Python's where a huge ratio calls for them."""


@dataclass(frozen=True, slots=True)
class Inventories:
    """An entry for each inventory, ordered by class."""

    index: Index
    names: list[str]
    """The classes, in order."""
    classes: Numbers
    """Each entry's place in `names`."""
    rows: Numbers
    figures: Numbers

    @classmethod
    def of(cls, index: Index, among: Numbers | None = None) -> Self:
        """Those of the whole cloud, or only of some rows."""
        if among is None:
            holders = {name: index.inventory.holders(name) for name in index.inventory.classes}
        else:
            held: dict[str, list[int]] = {}
            for row in among.tolist():
                for name in index.state(row).inventories:
                    held.setdefault(name, []).append(row)
            holders = {name: np.array(rows) for name, rows in held.items()}
        names = sorted(holders)
        classes = np.arange(len(names)).repeat([len(holders[name]) for name in names])
        rows = np.concatenate([np.zeros(0, dtype=np.int64), *map(holders.__getitem__, names)])
        figures = [np.zeros((len(InventoryColumns._fields) + 3, 0), dtype=np.int64)]
        figures += [index.inventory.figures(name, holders[name]) for name in names]
        return cls(index, names, classes, rows, np.concatenate(figures, axis=1))

    def only(self, kept: Mask) -> "Inventories":
        if kept.all():
            return self
        columns = self.classes[kept], self.rows[kept], self.figures.compress(kept, axis=1)
        return Inventories(self.index, self.names, *columns)

    def of_class(self, name: str) -> "Inventories":
        return self.only(self.classes == (self.names.index(name) if name in self.names else -1))

    @property
    def trees(self) -> Numbers:
        return self.index.forest.tree_of.take(self.rows)

    @property
    def columns(self) -> InventoryColumns:
        return InventoryColumns(*self.figures[: len(InventoryColumns._fields)])

    @property
    def declared(self) -> Numbers:
        """Totals, and reserved amounts."""
        return self.figures[len(InventoryColumns._fields) : -1]

    @property
    def promised(self) -> Numbers:
        promised: Numbers = self.figures[-1]
        return promised

    def beyond_capacity(self) -> Iterator[tuple[int, str]]:
        """The row and class of each inventory that has more in use than its capacity."""
        over = self.only(self.columns.free < 0)
        return zip(over.rows.tolist(), [self.names[n] for n in over.classes.tolist()], strict=True)

    def exact_capacity(self) -> Amounts:
        """Safe to add up, and without the index's clamp."""
        capacity = self.columns.capacity
        huge = np.flatnonzero(capacity > _SAFE_CAPACITY).tolist()
        if not huge:
            return capacity
        exact = capacity.astype(np.object_)
        for entry in huge:
            inventories = self.index.state(self.rows[entry]).inventories
            exact[entry] = inventories[self.names[self.classes[entry]]].capacity
        return exact


class Groups:
    """Entries that have the same key, in the order of the keys."""

    def __init__(self, keys: Numbers) -> None:
        self._order = np.argsort(keys, kind="stable")
        self._starts = np.flatnonzero(np.diff(keys.take(self._order), prepend=-1))
        self.keys: Numbers = self.first(keys)

    def first(self, column: Numbers) -> Numbers:
        return column.take(self._order.take(self._starts))

    def sum(self, column: Amounts) -> Amounts:
        return np.add.reduceat(column.take(self._order), self._starts)

    def max(self, column: Amounts) -> Amounts:
        return np.maximum.reduceat(column.take(self._order), self._starts)

    def split(self, column: Numbers) -> Iterator[tuple[int, Numbers]]:
        """Each key, with its part of the column."""
        parts = np.split(column.take(self._order), self._starts)[1:]
        return zip(self.keys.tolist(), parts, strict=True)
