"""Some rows of a scenario, as constraints see them."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.index.inventory import InventoryColumns
from placement.engine.scenario import Scenario
from placement.model.explanation import Reason

Parts = Iterator[tuple["Constraint", Reason]]


class Constraint(Protocol):
    def admits(self, view: "View") -> Mask: ...

    def parts(self) -> Parts: ...


class View:
    """Each entry is a provider's row, and the tree for which it is being considered.

    A sharing provider has an entry for every tree that reaches it. A view remembers what it
    has worked out, so it must not outlive a change to the scenario.
    """

    def __init__(self, cloud: Scenario, rows: Numbers, trees: Numbers) -> None:
        self.cloud, self.rows, self.trees = cloud, rows, trees
        self._inventories: dict[str, InventoryColumns] = {}
        self._holders: dict[str, tuple[Numbers, View]] = {}
        self._masks: dict[Constraint, Mask] = {}

    @classmethod
    def of_roots(cls, cloud: Scenario, trees: Numbers) -> "View":
        return cls(cloud, cloud.forest.roots.take(trees), trees)

    @classmethod
    def at_home(cls, cloud: Scenario, rows: Numbers) -> "View":
        """Each provider as a part of its own tree."""
        return cls(cloud, rows, cloud.forest.tree_of.take(rows))

    @property
    def home_trees(self) -> Numbers:
        """The tree that each provider belongs to."""
        return self.cloud.forest.tree_of.take(self.rows)

    def only(self, entries: Numbers) -> "View":
        return View(self.cloud, self.rows.take(entries), self.trees.take(entries))

    def inventory(self, name: str) -> InventoryColumns:
        if name not in self._inventories:
            self._inventories[name] = self.cloud.inventory(name).take(self.rows)
        return self._inventories[name]

    def holders(self, name: str) -> tuple[Numbers, "View"]:
        """The entries that have inventory of a class, and a view of only those."""
        if name not in self._holders:
            entries = self.cloud.inventory(name).max_unit.take(self.rows).nonzero()[0]
            self._holders[name] = entries, self.only(entries)
        return self._holders[name]

    def admitted(self, constraints: Iterable[Constraint]) -> Mask:
        result = np.ones(len(self.rows), dtype=np.bool_)
        for constraint in constraints:
            mask = self._masks.get(constraint)
            if mask is None:
                mask = self._masks[constraint] = constraint.admits(self)
            result &= mask
        return result
