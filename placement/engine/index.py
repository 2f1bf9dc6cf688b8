"""Every provider, in memory. Not thread-safe: its owner holds one lock around all use."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers, widened
from placement.engine.forest import Forest
from placement.engine.labels import Labels
from placement.engine.stocks import Stocks
from placement.model.names import SHARING_TRAIT, canonical_uuid
from placement.model.provider import Provider, ProviderState, UsageUpdate


class Index:
    """A provider has a row, which is its place in every column. Rows are reused."""

    def __init__(self) -> None:
        self.known_classes: Collection[str] = frozenset()
        self.known_traits: Collection[str] = frozenset()
        self.row_of: dict[str, int] = {}
        self.row_named: dict[str, int] = {}
        self._states: list[ProviderState | None] = []
        self._unused_rows: list[int] = []
        self._ids: Numbers = np.zeros(0, dtype=np.int64)
        self._parents: Numbers = np.zeros(0, dtype=np.int64)
        self._forest: Forest | None = None
        self.stocks = Stocks(self._states)
        self.traits = Labels()
        self.aggregates = Labels()
        self.uuids: NDArray[np.bytes_] = np.zeros(0, dtype="S36")
        """As bytes, ready for a reply."""
        self.summaries: NDArray[np.object_] = np.zeros(0, dtype=np.object_)
        """Serialised when first sent, and good while `summarised`."""
        self.summarised: Mask = np.zeros(0, dtype=np.bool_)

    @property
    def forest(self) -> Forest:
        if self._forest is None:
            self._forest = Forest(self._ids, self._parents, self.traits, self.aggregates)
        return self._forest

    def state(self, row: int) -> ProviderState:
        state = self._states[row]
        if state is None:
            raise KeyError(row)
        return state

    def find(self, uuid_or_name: str) -> int | None:
        """A provider's row. A UUID wins over a name that looks like it."""
        row = self.row_of.get(canonical_uuid(uuid_or_name) or "")
        return self.row_named.get(uuid_or_name) if row is None else row

    def tree_with(self, uuid: str) -> int | None:
        row = self.row_of.get(uuid)
        return None if row is None else int(self.forest.tree_of[row])

    def by_creation(self, rows: Numbers) -> Numbers:
        return rows[np.argsort(self._ids[rows], kind="stable")]

    def update(self, states: Iterable[ProviderState], removed: Iterable[str] = ()) -> None:
        """Take in one consistent set of changes: every parent is known, or among `states`."""
        for uuid in removed:
            if uuid in self.row_of:
                self._remove(uuid)
        for row in [self._put(state) for state in states]:
            parent = self.state(row).provider.parent_uuid
            self._parents[row] = self.row_of[parent] if parent else -1

    def update_usage(self, uuid: str, update: UsageUpdate) -> None:
        row = self.row_of[uuid]
        old = self.state(row).provider
        provider = Provider(*old[:5], update.generation, update.version, update.updated_at)
        self.set_usage(row, update.used, provider)

    def set_usage(self, row: int, used: Mapping[str, int], provider: Provider) -> None:
        old = self.state(row)
        state = ProviderState(provider, old.inventories, used, old.traits, old.aggregates)
        self._states[row] = state
        self.stocks.update_usage(row, state)
        self.summarised[row] = False

    def _put(self, state: ProviderState) -> int:
        provider = state.provider
        row = self.row_of.get(provider.uuid)
        if row is None:
            row = self.row_of[provider.uuid] = self._take_row()
            self.uuids[row] = provider.uuid.encode()
            self._forest = None
        else:
            if _structure(self.state(row)) != _structure(state):
                self._forest = None
            self._clear(row)
        self._states[row] = state
        self._ids[row] = provider.id
        self.row_named[provider.name] = row
        self.stocks.add(row, state)
        self.traits.assign(row, state.traits)
        self.aggregates.assign(row, state.aggregates)
        return row

    def _remove(self, uuid: str) -> None:
        row = self.row_of.pop(uuid)
        self._clear(row)
        self._states[row] = self._forest = None
        self._ids[row] = -1
        self.traits.assign(row, ())
        self.aggregates.assign(row, ())
        self._unused_rows.append(row)

    def _clear(self, row: int) -> None:
        state = self.state(row)
        # Another provider in the same set of changes may have taken the name already.
        if self.row_named.get(state.provider.name) == row:
            del self.row_named[state.provider.name]
        self.stocks.remove(row, state)
        self.summarised[row] = False

    def _take_row(self) -> int:
        if self._unused_rows:
            return self._unused_rows.pop()
        row = len(self._states)
        self._states.append(None)
        if row == len(self._ids):
            length = row + row // 2 + 64
            self._ids = widened(self._ids, length, -1)
            self._parents = widened(self._parents, length, -1)
            self.uuids = widened(self.uuids, length, b"")
            self.summaries = widened(self.summaries, length, None)
            self.summarised = widened(self.summarised, length, False)
            for columns in (self.stocks, self.traits, self.aggregates):
                columns.widen(length)
        return row


def _structure(state: ProviderState) -> tuple[object, ...]:
    """All that the forest depends on."""
    provider = state.provider
    return provider.id, provider.parent_uuid, state.aggregates, SHARING_TRAIT in state.traits
