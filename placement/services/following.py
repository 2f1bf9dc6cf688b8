"""Reading events for many followers at once."""

import threading
import time
from typing import NamedTuple

from placement.store import events
from placement.store.db.database import Database
from placement.store.events import Batch, Cursor
from placement.store.history_lists import Selection

_BATCHES_KEPT = 8


class _Read(NamedTuple):
    began: float
    batch: Batch


class EventFeed:
    """One write wakes every follower, and most have the same cursor. They share one read."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._recent: dict[tuple[Cursor, Selection], _Read] = {}

    def after(self, cursor: Cursor, selection: Selection, asked_at: float) -> Batch:
        """A read that began before `asked_at`, by the monotonic clock, might be stale."""
        key = cursor, selection
        if (shared := self._recent.get(key)) and shared.began >= asked_at:
            return shared.batch
        began = time.monotonic()
        batch = self._database.read_autocommit(events.after, cursor, selection)
        if batch.cursor != cursor:
            with self._lock:
                self._recent[key] = _Read(began, batch)
                if len(self._recent) > _BATCHES_KEPT:
                    del self._recent[next(iter(self._recent))]
        return batch
