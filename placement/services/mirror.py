"""Keeps a worker's index current, by following the journal before each use."""

import contextlib
import gc
import logging
import threading
import time
from collections.abc import Iterator

from placement.engine.index import Index
from placement.store import states
from placement.store.db import journal
from placement.store.db.database import Database
from placement.store.db.journal import Position
from placement.store.db.transaction import Changes, Transaction
from placement.store.states import Names

LOG = logging.getLogger(__name__)


class Mirror:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._index = Index()
        self._names = Names({}, {})
        # None while the index is being changed, so that a failure midway leads to a rebuild.
        self._position: Position | None = None

    @contextlib.contextmanager
    def current(self) -> Iterator[Index]:
        """The index, with every write that was acknowledged before this call, for one thread."""
        with self._lock:
            if not self._database.read_autocommit(self._follow_usage):
                self._database.read(self._follow_all)
            yield self._index

    @contextlib.contextmanager
    def as_last_used(self) -> Iterator[tuple[Index, Position | None]]:
        """The index without catching up. With no position it is half changed, and of no use."""
        with self._lock:
            yield self._index, self._position

    def _follow_usage(self, tx: Transaction) -> bool:
        """Catch up from the journal alone, if it holds all that changed."""
        if self._position is None:
            return False
        position, changes = journal.follow(tx, self._position)
        if position != self._position:
            if changes.beyond_usage or self._outdated_by(changes):
                return False
            self._position = None
            for uuid, update in changes.usage.items():
                self._index.update_usage(uuid, update)
            self._position = position
        return True

    def _follow_all(self, tx: Transaction) -> None:
        # Read again: what is loaded must be as of this very snapshot.
        changes = Changes(everything=True)
        if self._position is not None:
            position, changes = journal.follow(tx, self._position)
        if changes.everything:
            position = journal.position(tx)
            self._rebuild(tx)
        else:
            names = states.names(tx) if changes.names else self._names
            reloaded = changes.reload | self._outdated_by(changes)
            loaded = states.some(tx, reloaded, names)
            self._position = None
            if changes.names:
                self._learn(names)
            self._index.update(loaded, reloaded - {state.provider.uuid for state in loaded})
            for uuid in changes.usage.keys() - reloaded:
                self._index.update_usage(uuid, changes.usage[uuid])
        self._position = position

    def _outdated_by(self, changes: Changes) -> set[str]:
        """Providers whose usage names other classes than ours, as after a racing rename."""
        index = self._index
        return {
            uuid
            for uuid, update in changes.usage.items()
            if uuid not in index.row_of
            or update.used.keys() != index.state(index.row_of[uuid]).used.keys()
        }

    def _rebuild(self, tx: Transaction) -> None:
        began = time.monotonic()
        self._position, self._index = None, Index()
        self._learn(states.names(tx))
        with _kept_from_the_collector():
            self._index.update(states.every(tx, self._names))
        self._index.stocks.prepare()
        count = len(self._index.forest.rows)
        LOG.info("Indexed %d providers in %.2f s", count, time.monotonic() - began)

    def _learn(self, names: Names) -> None:
        self._names = names
        self._index.known_classes = frozenset(names.classes.values())
        self._index.known_traits = frozenset(names.traits.values())


@contextlib.contextmanager
def _kept_from_the_collector() -> Iterator[None]:
    """The index has no cycles, and walking it would stall some request for 100 ms or more."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
