"""Inventories and usage as columns, a block of them for each resource class."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers, widened
from placement.model.provider import ProviderState

# A cloud may have a custom class for every host, and a block is as long as the cloud.
_BLOCKS_KEPT = 48


class Stock(NamedTuple):
    """One class on some rows. A row without inventory of it has `max_unit` 0."""

    capacity: Numbers
    used: Numbers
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


_ABSENT = (0, 0, 0, 0, 1, 0, 0)
_USED = Stock._fields.index("used")
_STEP_SIZE = Stock._fields.index("step_size")


class Stocks:
    """Blocks are built when first asked for, and kept in step with `states` from then on."""

    def __init__(self, states: Sequence[ProviderState | None]) -> None:
        self._states = states
        self._length = 0
        self._holders: dict[str, set[int]] = {}
        self._blocks: OrderedDict[str, Numbers] = OrderedDict()

    @property
    def classes(self) -> list[str]:
        """The classes of which some provider has inventory."""
        return list(self._holders)

    def holders(self, name: str) -> Numbers:
        """The rows that have inventory of a class, in no order."""
        return np.fromiter(self._holders.get(name, ()), dtype=np.int64)

    def held_by(self, name: str, rows: Numbers) -> Mask:
        return self.on_all_rows(name).max_unit.take(rows) > 0

    def count_holders(self, name: str) -> int:
        return len(self._holders.get(name, ()))

    def on_rows(self, name: str, rows: Numbers) -> Stock:
        return Stock(*self._block(name)[: len(Stock._fields)].take(rows, axis=1))

    def on_all_rows(self, name: str) -> Stock:
        """Not a copy, so only for reading. Unused rows are there too, without inventory."""
        return Stock(*self._block(name)[: len(Stock._fields)])

    def figures(self, name: str, rows: Numbers) -> Numbers:
        """The columns of `Stock`, then total and reserved."""
        return self._block(name).take(rows, axis=1)

    def prepare(self) -> None:
        """Build the blocks of the commonest classes, so that no request waits for them."""
        for name in sorted(self._holders, key=lambda n: len(self._holders[n]))[-_BLOCKS_KEPT:]:
            self._block(name)

    def widen(self, rows: int) -> None:
        for name, block in self._blocks.items():
            self._blocks[name] = widened(block, rows, 0)
            self._blocks[name][_STEP_SIZE, self._length :] = 1
        self._length = rows

    def add(self, row: int, state: ProviderState) -> None:
        for name in state.inventories:
            self._holders.setdefault(name, set()).add(row)
            if name in self._blocks:
                self._blocks[name][:, row] = figures_of(state, name)

    def remove(self, row: int, state: ProviderState) -> None:
        for name in state.inventories:
            self._holders[name].remove(row)
            if not self._holders[name]:
                del self._holders[name]
            if name in self._blocks:
                self._blocks[name][:, row] = _ABSENT

    def update_usage(self, row: int, state: ProviderState) -> None:
        for name, used in state.used.items():
            if name in self._blocks:
                self._blocks[name][_USED, row] = used

    def _block(self, name: str) -> Numbers:
        if name in self._blocks:
            self._blocks.move_to_end(name)
            return self._blocks[name]
        block = np.zeros((len(_ABSENT), self._length), dtype=np.int64)
        block[_STEP_SIZE] = 1
        if rows := list(self._holders.get(name, ())):
            states = filter(None, map(self._states.__getitem__, rows))
            block[:, rows] = np.array([figures_of(state, name) for state in states]).T
        self._blocks[name] = block
        if len(self._blocks) > _BLOCKS_KEPT:
            self._blocks.popitem(last=False)
        return block


def figures_of(state: ProviderState, name: str) -> tuple[int, ...]:
    have = state.inventories[name]
    units = have.min_unit, have.max_unit, have.step_size
    return have.stored_capacity, state.used[name], *units, have.total, have.reserved
