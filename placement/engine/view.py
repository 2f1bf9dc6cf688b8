"""Some rows of the index, as constraints see them."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.index import Index
from placement.engine.stocks import Stock
from placement.model.reasons import Reason

Parts = Iterator[tuple["Constraint", Reason]]


class Constraint(Protocol):
    def admits(self, view: "View") -> Mask: ...

    def parts(self) -> Parts: ...


class View:
    """Each entry is a provider's row, and the tree for which it is being considered.

    A sharing provider has an entry for every tree that reaches it. A view remembers what it
    has worked out, so it must not outlive a change to the index.
    """

    def __init__(self, index: Index, rows: Numbers, trees: Numbers, vacant: bool = False) -> None:
        """With `vacant`, it is as if nothing were allocated."""
        self.index, self.rows, self.trees, self.vacant = index, rows, trees, vacant
        self._stocks: dict[str, Stock] = {}
        self._masks: dict[Constraint, Mask] = {}

    @classmethod
    def of_roots(cls, index: Index, trees: Numbers) -> "View":
        return cls(index, index.forest.roots.take(trees), trees)

    @property
    def home_trees(self) -> Numbers:
        """The tree that each provider belongs to."""
        return self.index.forest.tree_of.take(self.rows)

    def only(self, entries: Numbers) -> "View":
        return View(self.index, self.rows.take(entries), self.trees.take(entries), self.vacant)

    def stock(self, name: str) -> Stock:
        if name not in self._stocks:
            stock = self.index.stocks.on_rows(name, self.rows)
            if self.vacant:
                stock.used[:] = 0
            self._stocks[name] = stock
        return self._stocks[name]

    def admitted(self, constraints: Iterable[Constraint]) -> Mask:
        result = np.ones(len(self.rows), dtype=np.bool_)
        for constraint in constraints:
            mask = self._masks.get(constraint)
            if mask is None:
                mask = self._masks[constraint] = constraint.admits(self)
            result &= mask
        return result
