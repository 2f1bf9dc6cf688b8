"""Every inventory of the cloud as one table, for questions about all classes at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers, run_starts
from placement.engine.index import Index
from placement.engine.stocks import Stock, figures_of

# Below this, the capacities of a million providers add up within 64 bits.
_SAFE_CAPACITY = 2**42
# Rarer classes are read provider by provider: the index keeps columns for only so many.
_CLASSES_FROM_COLUMNS = 32

Amounts = NDArray[Any]
"""64-bit integers, or Python's where a huge ratio calls for them."""


@dataclass(frozen=True, slots=True)
class Ledger:
    """An entry for each inventory, ordered by class. It must not outlive a change to the index."""

    index: Index
    names: list[str]
    """The classes, in order."""
    classes: Numbers
    """Each entry's place in `names`."""
    rows: Numbers
    figures: Numbers

    @classmethod
    def of(cls, index: Index) -> Self:
        names = sorted(index.stocks.classes)
        holders = [index.stocks.holders(name) for name in names]
        counts = np.array([len(rows) for rows in holders], dtype=np.int64)
        classes = np.arange(len(names)).repeat(counts)
        rows = np.concatenate([np.zeros(0, dtype=np.int64), *holders])
        figures = np.empty((len(Stock._fields) + 2, len(rows)), dtype=np.int64)
        starts, rare = run_starts(counts), np.ones(len(rows), dtype=np.bool_)
        for number in np.argsort(-counts, kind="stable")[:_CLASSES_FROM_COLUMNS].tolist():
            span = slice(starts[number], starts[number] + counts[number])
            figures[:, span], rare[span] = index.stocks.figures(names[number], rows[span]), False
        if rare.any():
            entries = zip(rows[rare].tolist(), classes[rare].tolist(), strict=True)
            figures.T[rare] = [
                figures_of(index.state(row), names[number]) for row, number in entries
            ]
        return cls(index, names, classes, rows, figures)

    def only(self, kept: Mask) -> "Ledger":
        if kept.all():
            return self
        columns = self.classes[kept], self.rows[kept], self.figures.compress(kept, axis=1)
        return Ledger(self.index, self.names, *columns)

    def of_class(self, name: str) -> "Ledger":
        return self.only(self.classes == (self.names.index(name) if name in self.names else -1))

    @property
    def trees(self) -> Numbers:
        return self.index.forest.tree_of.take(self.rows)

    @property
    def stock(self) -> Stock:
        return Stock(*self.figures[: len(Stock._fields)])

    @property
    def declared(self) -> Numbers:
        """Totals, and reserved amounts."""
        return self.figures[len(Stock._fields) :]

    def exact_capacity(self) -> Amounts:
        """Safe to add up, and without the index's clamp."""
        capacity = self.stock.capacity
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
