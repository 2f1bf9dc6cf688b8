"""Keeps a worker's index current, by following the journal before each use."""

import contextlib
import gc
import logging
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from functools import partial

from placement.engine import Index, report_openings
from placement.model.claim import Strategy
from placement.model.queries.query import Query
from placement.services.facts import FactReader
from placement.services.following import News
from placement.services.mix import MixReader
from placement.store.claims import names as room_names
from placement.store.db import journal
from placement.store.db.database import Database
from placement.store.db.journal import Position
from placement.store.db.transaction import Changes, Transaction
from placement.store.resources import provider_loading
from placement.store.resources.provider_loading import Names

LOG = logging.getLogger(__name__)

# A search gives up the interpreter at each large array operation and each read of a socket. Beside
# a thread that computes, it waits this long to get it back: Python's 5 ms make 2 ms into 180.
_SWITCH_SECONDS = 0.0001
_MOST_OPENINGS = 100


class Mirror:
    """The mutex covers only catching up, so no request waits while another one computes.

    An index that nobody is reading is updated in place. Otherwise a copy is, and the readers
    finish on the old one.
    """

    def __init__(self, database: Database) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._database = database
        self._mix = MixReader(database)
        self._lock = threading.Lock()
        self._index = Index()
        self._readers: set[object] = set()
        """Of `_index`. They join under the mutex, and leave without it."""
        self._names = Names({}, {})
        # A write of facts has every worker read the names anew.
        self.facts = FactReader(database, lambda: self._names)
        # None while the index is being changed, so that a failure midway leads to a rebuild.
        self._position: Position | None = None
        self._told: Position | None = None
        self._opened: set[str] | None = None
        """The providers that may have more to offer than at the last `news`. None if any may."""

    @contextlib.contextmanager
    def current(self, strategy: Strategy | None = None) -> Iterator[Index]:
        """The index, with every write that was acknowledged before this call. It stays as it is.

        Name the `strategy` if one will be used, so that the index has what that needs.
        """
        with self._lock:
            self._catch_up()
            index, leave = self._read()
        try:
            if strategy is Strategy.LEAST_WASTE:
                index = index.with_mix(self._mix.current(index.known_classes))
            yield index
        finally:
            leave()

    @contextlib.contextmanager
    def advising(self, strategy: Strategy | None = None) -> Iterator[Index]:
        """As `current`, with what Nova knows of the hosts. The standard API has no use for it."""
        with self.current(strategy) as index:
            yield index.with_facts(self.facts.of_hosts(index))

    def with_named_room(self, index: Index, query: Query) -> Index:
        """The index as it is for a query that requires the trait of a named claim."""
        if not index.room_traits:
            return index
        if not (named_by := index.room_traits & query.required_traits):
            return index
        return index.with_named_room(self._database.read(room_names.room, named_by))

    def current_facts(self) -> FactReader:
        with self.current():
            return self.facts

    @contextlib.contextmanager
    def as_last_used(self) -> Iterator[tuple[Index, Position | None]]:
        """The index without catching up. With no position it is half changed, and of no use."""
        with self._lock:
            (index, leave), position = self._read(), self._position
        try:
            yield index, position
        finally:
            leave()

    def news(self) -> News:
        """What has been written since the last call, by anyone."""
        with self._lock:
            self._catch_up()
            assert self._position is not None
            earlier, self._told = self._told, self._position
            opened, self._opened = self._opened, set()
            openings = None if opened is None else report_openings(self._index, opened)
            return News(earlier, self._position, openings)

    def reload(self, uuids: Collection[str]) -> None:
        """Read providers afresh. The journal knows nothing of an edit that was made in SQL."""
        with self._lock:
            self._database.read(self._follow_all, uuids)

    def _catch_up(self) -> None:
        if not self._database.read_autocommit(self._follow_usage):
            self._database.read(self._follow_all)

    def _read(self) -> tuple[Index, Callable[[], None]]:
        """The index, which stays as it is until the function is called."""
        self._readers.add(reader := object())
        return self._index, partial(self._readers.discard, reader)

    def _begin_changing(self) -> Index:
        self._position = None
        if self._readers:
            self._index, self._readers = self._index.copy(), set()
        return self._index

    def _follow_usage(self, tx: Transaction) -> bool:
        """Catch up from the journal alone, if it holds all that changed."""
        if self._position is None:
            return False
        position, changes = journal.follow(tx, self._position)
        if position != self._position:
            if changes.beyond_usage or self._outdated_by(changes):
                return False
            self._note_openings(changes)
            index = self._begin_changing()
            for uuid, update in changes.usage.items():
                index.update_usage(uuid, update)
            self._position = position
        return True

    def _follow_all(self, tx: Transaction, suspect: Collection[str] = ()) -> None:
        # The journal is read again, since what is loaded must be as of this very snapshot.
        changes = Changes(everything=True)
        if self._position is not None:
            position, changes = journal.follow(tx, self._position)
        self._note_openings(changes, suspect)
        if changes.everything:
            position = journal.position(tx)
            self._rebuild(tx)
        else:
            names = provider_loading.names(tx) if changes.names or suspect else self._names
            reloaded = changes.reload.union(self._outdated_by(changes), suspect)
            loaded = provider_loading.some(tx, reloaded, names)
            index = self._begin_changing()
            if names is not self._names:
                self._learn(names)
            index.update(loaded, reloaded - {state.provider.uuid for state in loaded})
            for uuid in changes.usage.keys() - reloaded:
                index.update_usage(uuid, changes.usage[uuid])
        self._position = position

    def _note_openings(self, changes: Changes, suspect: Collection[str] = ()) -> None:
        """Call it before the index takes the changes."""
        if self._opened is None:
            return
        self._opened.update(changes.reload, suspect)
        for uuid, update in changes.usage.items():
            state = self._index.find(uuid)
            if (
                not state
                or state.promised != update.promised
                or any(update.used.get(name, 0) < used for name, used in state.used.items())
            ):
                self._opened.add(uuid)
        if changes.names or changes.everything or len(self._opened) > _MOST_OPENINGS:
            self._opened = None

    def _outdated_by(self, changes: Changes) -> set[str]:
        """Providers whose usage names other classes than ours, as after a racing rename."""
        return {
            uuid
            for uuid, update in changes.usage.items()
            if not (state := self._index.find(uuid)) or update.used.keys() != state.used.keys()
        }

    def _rebuild(self, tx: Transaction) -> None:
        began = time.monotonic()
        self._position, self._index, self._readers = None, Index(), set()
        self._learn(provider_loading.names(tx))
        with _kept_from_the_collector(), provider_loading.every(tx, self._names) as every:
            self._index.update(every)
        LOG.info("Indexed %d providers in %.2f s", len(self._index), time.monotonic() - began)

    def _learn(self, names: Names) -> None:
        self._names = names
        self._index.known_classes = frozenset(names.classes.values())
        self._index.known_traits = frozenset(names.traits.values())
        self._index.aggregate_names = names.aggregates
        self._index.room_traits = names.room_traits


@contextlib.contextmanager
def _kept_from_the_collector() -> Iterator[None]:
    """The index has no cycles, and walking it would stall some request for 100 ms or more."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
