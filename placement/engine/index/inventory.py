"""Inventories and usage as columns for each resource class, and their sums by tree."""

import copy
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers, as_numbers, replaced, widened
from placement.engine.index.forest import Forest
from placement.model.inventory import Inventory
from placement.model.provider import ProviderState

# A cloud may have a custom class for every host, and a column is as long as the cloud.
_CLASSES_KEPT = 48
# The figures of a row that has no inventory, in the order of `figures_of`.
_ABSENT = (0, 0, 0, 0, 1, 0, 0, 0)


class InventoryColumns(NamedTuple):
    """One class on some rows: `Inventory` for many providers at once.

    A row without inventory of the class has `max_unit` 0. What is promised counts as `used`, so
    nothing that looks for room has to know of it.
    """

    used: Numbers
    capacity: Numbers
    min_unit: Numbers
    max_unit: Numbers
    step_size: Numbers

    @property
    def present(self) -> Mask:
        return self.max_unit > 0

    @property
    def free(self) -> Numbers:
        """Negative where the provider is over-committed."""
        return self.capacity - self.used

    @property
    def room(self) -> Numbers:
        """What is free, within `max_unit` and never negative."""
        room: Numbers = np.maximum(np.minimum(self.free, self.max_unit), 0)
        return room

    @property
    def largest(self) -> Numbers:
        """The largest allocation that would be granted."""
        largest = self.room // self.step_size * self.step_size
        return largest * (largest >= self.min_unit)

    def take(self, rows: Numbers) -> "InventoryColumns":
        return InventoryColumns(*[column.take(rows) for column in self])


class InventoryTable:
    """A class's columns are built when first asked for, and then kept in step with `states`."""

    def __init__(self, states: Sequence[ProviderState | None]) -> None:
        self._states = states
        self._length = 0
        self._holders: dict[str, set[int]] = {}
        # Readers add to it, so they replace it whole and never change it under each other.
        self._columns: dict[str, list[Numbers]] = {}
        self._loads: Mapping[str, Numbers] = {}
        self._closed: Mask | None = None

    @property
    def classes(self) -> list[str]:
        """The classes of which some provider has inventory, the commonest first."""
        return sorted(self._holders, key=self.count_holders, reverse=True)

    def holders(self, name: str) -> Numbers:
        """The rows that have inventory of a class, in no order."""
        return as_numbers(self._holders.get(name, ()))

    def count_holders(self, name: str) -> int:
        return len(self._holders.get(name, ()))

    def columns(self, name: str) -> InventoryColumns:
        """For every row, in use or not. They are not copies, so only read them."""
        columns = InventoryColumns(*self._all_columns(name)[: len(InventoryColumns._fields)])
        if name in self._loads:
            columns = columns._replace(used=self._loads[name])
        if self._closed is not None:
            full = np.maximum(columns.used, columns.capacity)
            columns = columns._replace(used=np.where(self._closed, full, columns.used))
        return columns

    def promised(self, name: str) -> Numbers:
        """By row."""
        return self._all_columns(name)[-1]

    def kept_free(self, name: str) -> Numbers:
        """By row, how much of what counts as used is in no allocation."""
        stored = self._all_columns(name)
        return self.columns(name).used - (stored[0] - stored[-1])

    def with_loads(self, loads: Mapping[str, Numbers], closed: Mask | None) -> "InventoryTable":
        twin = copy.copy(self)
        twin._loads, twin._closed = {**self._loads, **loads}, closed
        return twin

    def figures(self, name: str, rows: Numbers) -> Numbers:
        """For reports: `figures_of` some holders of a class, but with only what is really used."""
        block = self._figures(name, rows)
        block[0] -= block[-1]
        return block

    def _figures(self, name: str, rows: Numbers) -> Numbers:
        if name in self._columns:
            return np.array([column.take(rows) for column in self._all_columns(name)])
        states = list(filter(None, map(self._states.__getitem__, rows.tolist())))
        # Inventories are much alike, so each distinct one is converted once.
        distinct: dict[Inventory, int] = {}
        numbers = [distinct.setdefault(each.inventories[name], len(distinct)) for each in states]
        figures = np.array([_figures(each, 0, 0) for each in distinct], dtype=np.int64)
        block = figures.reshape(-1, len(_ABSENT))[numbers].T
        block[-1] = [each.promised.get(name, 0) for each in states]
        block[0] = block[-1] + [each.used[name] for each in states]
        return block

    def prepare(self) -> None:
        """Build the columns of the commonest classes, so that no request waits for them."""
        for name in self.classes[:_CLASSES_KEPT]:
            self._all_columns(name)

    def sharing_all_but_usage(self, states: Sequence[ProviderState | None]) -> "InventoryTable":
        twin = copy.copy(self)
        twin._states = states
        twin._columns = {n: [used.copy(), *rest] for n, (used, *rest) in self._columns.items()}
        return twin

    def stop_sharing(self) -> None:
        self._holders = {name: rows.copy() for name, rows in self._holders.items()}
        self._columns = {name: [c.copy() for c in each] for name, each in self._columns.items()}

    def widen(self, rows: int) -> None:
        self._length = rows
        for columns in self._columns.values():
            columns[:] = map(widened, columns, [rows] * len(columns), _ABSENT)

    def add(self, row: int, state: ProviderState) -> None:
        for name in state.inventories:
            if name not in self._holders:
                self._holders[name] = set()
            self._holders[name].add(row)
            if name in self._columns:
                self._write(name, row, figures_of(state, name))

    def remove(self, row: int, state: ProviderState) -> None:
        for name in state.inventories:
            self._holders[name].remove(row)
            if not self._holders[name]:
                del self._holders[name]
            if name in self._columns:
                self._write(name, row, _ABSENT)

    def update_usage(self, row: int, state: ProviderState) -> None:
        for name, used in state.used.items():
            if columns := self._columns.get(name):
                promised = state.promised.get(name, 0)
                columns[0][row] = used + promised
                if promised != columns[-1].item(row):  # It rarely changes, so copies share it.
                    columns[-1] = replaced(columns[-1], row, promised)

    def _write(self, name: str, row: int, figures: Sequence[int]) -> None:
        for column, figure in zip(self._columns[name], figures, strict=True):
            column[row] = figure

    def _all_columns(self, name: str) -> list[Numbers]:
        if columns := self._columns.get(name):
            return columns
        block = np.zeros((len(_ABSENT), self._length), dtype=np.int64)
        block[InventoryColumns._fields.index("step_size")] = 1
        if len(rows := self.holders(name)):
            block[:, rows] = self._figures(name, rows)
            known = {**self._columns, name: list(block)}
            kept = sorted(known, key=self.count_holders)[-_CLASSES_KEPT:]
            self._columns = {each: known[each] for each in kept}
        return list(block)


def figures_of(state: ProviderState, name: str) -> tuple[int, ...]:
    """The fields of `InventoryColumns`, then total, reserved and promised."""
    return _figures(state.inventories[name], state.used[name], state.promised.get(name, 0))


def _figures(have: Inventory, used: int, promised: int) -> tuple[int, ...]:
    units = have.min_unit, have.max_unit, have.step_size
    return used + promised, have.stored_capacity, *units, have.total, have.reserved, promised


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
