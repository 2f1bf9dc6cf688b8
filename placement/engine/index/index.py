"""Every provider in memory, with the columns that searches run on."""

import copy
from collections.abc import Collection, Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers, as_numbers, widened
from placement.engine.index.calendar import Calendar
from placement.engine.index.forest import Forest
from placement.engine.index.inventory import InventoryTable, TreeSums
from placement.engine.index.labels import Labels
from placement.model.aggregates import AggregateNames
from placement.model.consumer import Allocations
from placement.model.facts import NO_FACTS, HostFacts
from placement.model.mix import Mix
from placement.model.names import SHARING_TRAIT, canonical_uuid
from placement.model.provider import Provider, ProviderState, UsageUpdate

# A cloud may have a custom class for every host.
_MOST_SUMS_KEPT = 48


class Index:
    """A provider has a row, which is its place in every column. Rows are reused.

    Any number of threads may read an index, as long as nobody updates it. To update one that
    is being read, update its `copy`. Outside the engine, use only `find`, `providers`, `len`,
    the `with_` methods, `has_promises`, `facts`, `room_traits`, the known and aggregate names, and
    the three methods that copy and update.
    """

    def __init__(self) -> None:
        self.known_classes: Collection[str] = frozenset()
        self.known_traits: Collection[str] = frozenset()
        self.aggregate_names = AggregateNames()
        self.room_traits: frozenset[str] = frozenset()
        """The traits of named room. Requiring one rules out no provider."""
        self.preferred: Mask | None = None
        """By tree, those that a search offers first."""
        self.calendar: Calendar | None = None
        """Only for a reader that moves what is booked, or has an end."""
        self.mix: Mix = ()
        self.facts = NO_FACTS
        self.row_of: dict[str, int] = {}
        self.row_named: dict[str, int] = {}
        self._states: list[ProviderState | None] = []
        self._unused_rows: list[int] = []
        self._ids: Numbers = np.zeros(0, dtype=np.int64)
        self._parents: Numbers = np.zeros(0, dtype=np.int64)
        self._shares_structure = False
        self.forest = Forest()
        self.inventory = InventoryTable(self._states)
        self._sums: dict[str, TreeSums] = {}
        self.traits = Labels()
        self.aggregates = Labels()
        self.uuids: NDArray[np.bytes_] = np.zeros(0, dtype="S36")
        """As bytes, ready for a reply."""
        self.summaries: NDArray[np.object_] = np.zeros(0, dtype=np.object_)
        """By a root's row: its tree's `provider_summaries` as JSON, good while `summarised`."""
        self.summarised: Mask = np.zeros(0, dtype=np.bool_)

    def __len__(self) -> int:
        return len(self.row_of)

    def find(self, uuid_or_name: str) -> ProviderState | None:
        """A UUID wins over a name that looks like it."""
        row = self.row_of.get(uuid_or_name, self.row_of.get(canonical_uuid(uuid_or_name) or ""))
        row = self.row_named.get(uuid_or_name) if row is None else row
        return None if row is None else self.state(row)

    @property
    def providers(self) -> list[ProviderState]:
        return list(filter(None, self._states))

    def state(self, row: int) -> ProviderState:
        state = self._states[row]
        if state is None:
            raise KeyError(row)
        return state

    def tree_with(self, uuid: str) -> int | None:
        row = self.row_of.get(uuid)
        return None if row is None else int(self.forest.tree_of[row])

    def sums(self, name: str) -> TreeSums:
        """Kept in step with usage, as adding up a large cloud takes longer than a search."""
        if not (sums := self._sums.get(name)):
            sums = TreeSums.of(self.forest, self.inventory.columns(name))
            if len(self._sums) < _MOST_SUMS_KEPT:
                self._sums[name] = sums
        return sums

    def by_creation(self, rows: Numbers) -> Numbers:
        return rows[np.argsort(self._ids[rows], kind="stable")]

    def with_mix(self, mix: Mix) -> "Index":
        """The same index, for one reader that needs to know which requests are likely."""
        twin = copy.copy(self)
        twin.mix = mix
        return twin

    def with_facts(self, facts: HostFacts) -> "Index":
        """The same index, for one reader that gives advice. A search does without."""
        twin = copy.copy(self)
        twin.facts = facts
        return twin

    def with_loads(self, loads: Mapping[str, Numbers], closed: Mask | None = None) -> "Index":
        """As if so much of some classes were used, by row, and the `closed` rows were full."""
        twin = copy.copy(self)
        twin.inventory = self.inventory.with_loads(loads, closed)
        kept = self._sums.copy() if closed is None else {}
        twin._sums = {name: sums for name, sums in kept.items() if name not in loads}
        return twin

    def with_named_room(self, room: Allocations) -> "Index":
        """The same index, for a request that may also have this promised room, and prefers it."""
        loads: dict[str, Numbers] = {}
        rows = {self.row_of[uuid]: held for uuid, held in room.items() if uuid in self.row_of}
        for row, held in rows.items():
            for name, amount in held.items():
                columns = self.inventory.columns(name)
                if name not in loads:
                    loads[name] = columns.used.copy()
                loads[name][row] = min(columns.used[row], columns.capacity[row]) - amount
        twin = self.with_loads(loads)
        twin.preferred = self.forest.holding(as_numbers(rows))
        return twin

    def has_promises(self, classes: Iterable[str]) -> bool:
        return any(self.inventory.promised(name).any() for name in classes)

    def copy(self) -> "Index":
        """Nearly all writes change only usage, so the rest is shared until `update` needs it."""
        twin = copy.copy(self)
        twin._shares_structure = True
        twin._states = self._states.copy()
        twin.inventory = self.inventory.sharing_all_but_usage(twin._states)
        twin._sums = {name: sums.copy() for name, sums in self._sums.copy().items()}
        # In this order, since a reader stores a summary before it marks it as good.
        twin.summarised, twin.summaries = self.summarised.copy(), self.summaries.copy()
        return twin

    def update(self, states: Iterable[ProviderState], removed: Iterable[str] = ()) -> None:
        """Take in one consistent set of changes: every parent is known, or among `states`."""
        if self._shares_structure:
            self._copy_structure()
        self._sums = {}
        moved = [self._remove(uuid) for uuid in removed if uuid in self.row_of]
        put: dict[int, ProviderState] = {}
        for state in states:
            row = self.row_of.get(state.provider.uuid)
            is_in_place = row is not None and _structure(self.state(row)) == _structure(state)
            row = self._put(state, row)
            put[row] = state
            if not is_in_place:
                moved.append(row)
        self._write_columns(as_numbers(put), put.values())
        if len(put) == len(self):
            self.inventory.prepare()
        if moved:
            columns = self._ids, self._parents, self.traits, self.aggregates
            self.forest = self.forest.updated(as_numbers(set(moved)), *columns)

    def update_usage(self, uuid: str, update: UsageUpdate) -> None:
        row = self.row_of[uuid]
        old = self.state(row)
        provider = Provider(*old.provider[:5], update.generation, update.version, update.updated_at)
        labels = old.traits, old.aggregates
        new = ProviderState(provider, old.inventories, update.used, *labels, update.promised)
        for name in self._sums.keys() & old.inventories.keys():
            capacity = old.inventories[name].stored_capacity
            free = capacity - old.load(name), capacity - new.load(name)
            self._sums[name].note(self.forest, row, *free)
        self._states[row] = new
        self.inventory.update_usage(row, new)
        self._forget_summary(provider)

    def _copy_structure(self) -> None:
        self.row_of, self.row_named = self.row_of.copy(), self.row_named.copy()
        self._unused_rows, self.uuids = self._unused_rows.copy(), self.uuids.copy()
        self._ids, self._parents = self._ids.copy(), self._parents.copy()
        self.traits, self.aggregates = self.traits.copy(), self.aggregates.copy()
        self.inventory.stop_sharing()
        self._shares_structure = False

    def _put(self, state: ProviderState, row: int | None) -> int:
        if row is None:
            row = self.row_of[state.provider.uuid] = self._take_row()
        else:
            self._clear(row)
        self._states[row] = state
        self.row_named[state.provider.name] = row
        self.inventory.add(row, state)
        return row

    def _write_columns(self, rows: Numbers, states: Collection[ProviderState]) -> None:
        """For all rows at once, since NumPy is slow to set one element."""
        providers, row_of = [state.provider for state in states], self.row_of
        self.uuids[rows] = [provider.uuid for provider in providers]
        self._ids[rows] = [provider.id for provider in providers]
        self._parents[rows] = [row_of[p.parent_uuid] if p.parent_uuid else -1 for p in providers]
        self.traits.assign(rows, [state.traits for state in states])
        self.aggregates.assign(rows, [state.aggregates for state in states])
        self.summarised[[row_of[p.root_uuid] for p in providers if p.root_uuid in row_of]] = False

    def _remove(self, uuid: str) -> int:
        self._clear(self.row_of[uuid])
        row = self.row_of.pop(uuid)
        self._states[row], self._ids[row] = None, -1
        self.traits.assign([row], [()])
        self.aggregates.assign([row], [()])
        self._unused_rows.append(row)
        return row

    def _clear(self, row: int) -> None:
        state = self.state(row)
        # Another provider in the same set of changes may have taken the name already.
        if self.row_named.get(state.provider.name) == row:
            del self.row_named[state.provider.name]
        self.inventory.remove(row, state)
        self._forget_summary(state.provider)

    def _forget_summary(self, provider: Provider) -> None:
        if (root := self.row_of.get(provider.root_uuid)) is not None:
            self.summarised[root] = False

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
            for columns in (self.inventory, self.traits, self.aggregates):
                columns.widen(length)
        return row


def _structure(state: ProviderState) -> tuple[object, ...]:
    """All that the forest, and what is kept for as long as a forest lasts, depend on."""
    provider, is_sharing = state.provider, SHARING_TRAIT in state.traits
    return provider.id, provider.name, provider.parent_uuid, state.aggregates, is_sharing
