"""The cloud as it would be if... Every what-if is one of these, and none changes the index."""

import copy
from collections.abc import Callable, Mapping

import numpy as np

from placement.engine.arrays import Mask, Numbers, replaced
from placement.engine.index.areas import slots_of
from placement.engine.index.index import Index
from placement.engine.index.inventory import InventoryColumns, TreeSums
from placement.model.consumer import Allocations
from placement.model.promises import Period
from placement.model.provider import Provider

# A query may ask for more than a float can hold.
PLENTY = 2**53

Edit = Callable[[str, InventoryColumns], InventoryColumns]
"""From a class's columns to others. It must not write to those that it is given."""


class Scenario:
    """An overlay on inventories and usage. Trees, traits and aggregates are the index's own.

    `take` and `free` change a scenario. All else makes a new one, and what is taken from
    either afterwards does not show in the other. A column is copied when it is first written.
    """

    def __init__(self, index: Index) -> None:
        self.index, self.forest = index, index.forest
        self.traits, self.aggregates = index.traits, index.aggregates
        self._edits: tuple[Edit, ...] = ()
        """Still to be applied to each class that is not in `_columns`."""
        self._columns: dict[str, InventoryColumns] = {}
        self._sums: dict[str, TreeSums] = {}
        self._copied: set[str] = set()
        self.slots = slots_of(index)
        """By tree, how many more consumers it takes, if any has a limit. Only read it."""
        self.calendar = index.calendar

    def provider(self, row: int) -> Provider:
        return self.index.state(row).provider

    def host(self, tree: int) -> Provider:
        return self.provider(self.forest.roots[tree])

    def period_of(self, consumer: str) -> Period | None:
        """None for one that is there now, and has no end."""
        return self.index.calendar and self.index.calendar.periods.get(consumer)

    def inventory(self, name: str) -> InventoryColumns:
        """By row. They are not copies, so only read them."""
        if name in self._columns:
            return self._columns[name]
        columns = self.index.inventory.columns(name)
        for edit in self._edits:
            columns = self._columns[name] = edit(name, columns)
        return columns

    def sums(self, name: str) -> TreeSums:
        if name not in self._sums:
            if self._edits or name in self._columns:
                self._sums[name] = TreeSums.of(self.forest, self.inventory(name))
            else:
                self._sums[name] = self.index.sums(name)
        return self._sums[name]

    def with_room(self, amounts: Mapping[str, int]) -> Mask:
        """False only for trees that cannot have so much free."""
        roomy = self.with_slots()
        for name, amount in amounts.items():
            sums = self.sums(name)
            roomy &= sums.free >= min(amount, PLENTY) - sums.free_in_pools[0]
        return roomy

    def with_slots(self) -> Mask:
        """By tree, whether it takes one more consumer."""
        if self.slots is None:
            return np.ones(len(self.forest.roots), dtype=np.bool_)
        return self.slots > 0

    def has_slot(self, tree: int) -> bool:
        return self.slots is None or self.slots.item(tree) > 0

    def free_on(self, uuid: str, name: str, period: Period | None = None) -> int:
        """Negative if the provider is over-committed."""
        row, columns = self.index.row_of[uuid], self.inventory(name)
        free: int = columns.capacity.item(row) - columns.used.item(row)
        return free + self.calendar.dip(name, row, period) if period and self.calendar else free

    def has_room(self, allocations: Allocations, period: Period | None = None) -> bool:
        """Whether so much is free. The rules on an allocation's size are not looked at."""
        for uuid, resources in allocations.items():
            for name, amount in resources.items():
                if self.free_on(uuid, name, period) < amount:
                    return False
        return self.slots is None or all(map(self.has_slot, self._hosts_of(allocations)))

    def take(self, allocations: Allocations, times: int = 1, period: Period | None = None) -> None:
        """Those of one consumer, `times` over. It does not check that there is room."""
        if self.slots is not None:
            self.take_slots(self._hosts_of(allocations), times)
        for uuid, resources in allocations.items():
            row = self.index.row_of[uuid]
            for name, amount in resources.items():
                columns, rise = self._writable(name), times * amount
                if period and self.calendar:
                    self.calendar, rise = self.calendar.with_load(name, row, period, rise)
                used = columns.used.item(row)
                columns.used[row] = used + rise
                if sums := self._sums.get(name):
                    free = columns.capacity.item(row) - used
                    sums.note(self.forest, row, free, free - rise)

    def free(self, allocations: Allocations, period: Period | None = None) -> None:
        self.take(allocations, -1, period)

    def take_from_rows(self, name: str, rows: Numbers, amounts: Numbers) -> None:
        """`take` for many providers at once. A row may repeat."""
        np.add.at(self._writable(name).used, rows, amounts)
        self._sums.pop(name, None)

    def take_slots(self, trees: Numbers | list[int], counts: Numbers | int) -> None:
        if self.slots is not None:
            self.slots = self.slots.copy()
            self.slots[trees] -= counts

    def fork(self) -> "Scenario":
        twin = copy.copy(self)
        twin._columns, twin._sums = self._columns.copy(), self._sums.copy()
        self._copied, twin._copied = set(), set()
        return twin

    def edited(self, edit: Edit) -> "Scenario":
        twin = self.fork()
        twin._edits, twin._sums = (*self._edits, edit), {}
        twin._columns = {name: edit(name, columns) for name, columns in self._columns.items()}
        return twin

    def during(self, period: Period | None) -> "Scenario":
        """For what needs room only then. Without a period it is this very scenario."""
        if not (period and (calendar := self.calendar)):
            return self

        def lowered(name: str, columns: InventoryColumns) -> InventoryColumns:
            used, (rows, dips) = columns.used.copy(), calendar.dips(name, period)
            used[rows] -= dips
            return columns._replace(used=used)

        twin = self.edited(lowered)
        twin.calendar = None
        return twin

    def vacant(self) -> "Scenario":
        """As if nothing were allocated."""
        twin = self.edited(lambda _, columns: columns._replace(used=np.zeros_like(columns.used)))
        twin.slots = twin.calendar = None
        return twin

    def without(self, rows: Numbers) -> "Scenario":
        """As if these providers had no inventory."""

        def emptied(_: str, columns: InventoryColumns) -> InventoryColumns:
            capacity, max_unit = (
                replaced(c, rows, 0) for c in (columns.capacity, columns.max_unit)
            )
            return columns._replace(capacity=capacity, max_unit=max_unit)

        return self.edited(emptied)

    def only(self, allocations: Allocations) -> "Scenario":
        """As if these amounts were all the inventory that there is, and all of it free."""

        def reduced(name: str, columns: InventoryColumns) -> InventoryColumns:
            used, capacity = np.zeros((2, len(columns.used)), dtype=np.int64)
            for uuid, resources in allocations.items():
                capacity[self.index.row_of[uuid]] = resources.get(name, 0)
            max_unit = columns.max_unit * (capacity > 0)
            return columns._replace(used=used, capacity=capacity, max_unit=max_unit)

        twin = self.edited(reduced)
        twin.slots = twin.calendar = None
        return twin

    def _hosts_of(self, allocations: Allocations) -> list[int]:
        forest, rows = self.forest, (self.index.row_of[uuid] for uuid in allocations)
        return list({forest.tree_of.item(row) for row in rows if not forest.sharing.item(row)})

    def _writable(self, name: str) -> InventoryColumns:
        if name not in self._copied:
            columns = self.inventory(name)
            self._columns[name] = columns._replace(used=columns.used.copy())
            if sums := self._sums.get(name):
                self._sums[name] = sums.copy()
            self._copied.add(name)
        return self._columns[name]
