"""What waiting requests are told of recent writes, and reading events for many followers."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from placement.model.promises import Opening
from placement.store.db.database import Database
from placement.store.db.journal import Position
from placement.store.history import events
from placement.store.history.events import Batch, Cursor
from placement.store.history.history_lists import HistoryEntry, HistoryFilter


class News(NamedTuple):
    earlier: Position | None
    position: Position
    openings: Sequence[Opening] | None
    """For each host that may have more to offer than before.

    None if that could be any host.
    """

    @property
    def any_write(self) -> bool:
        return self.position != self.earlier

    def may_make_room_for(self, amounts: Mapping[str, int], may_use_promised: bool) -> bool:
        if self.openings is None:
            return True
        rooms = (each.unused if may_use_promised else each.free for each in self.openings)
        return any(all(room[name] >= n for name, n in amounts.items()) for room in rooms)


_BATCHES_KEPT = 8


class _Read(NamedTuple):
    began: float
    batch: Batch


class _Stretch(NamedTuple):
    """The events of one piece of news."""

    start: Cursor
    end: Cursor
    events: list[HistoryEntry]


class EventFeed:
    """Most followers have the same cursor, so they share their reads."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._recent: dict[tuple[Cursor, HistoryFilter], _Read] = {}
        self._news: News | None = None
        self._stretch: _Stretch | None = None

    def after(self, cursor: Cursor, selection: HistoryFilter, asked_at: float) -> Batch:
        """A read that began before `asked_at`, by the monotonic clock, might be stale."""
        key = cursor, selection
        if (shared := self._recent.get(key)) and shared.began >= asked_at:
            return shared.batch
        began = time.monotonic()
        batch = self._database.read_autocommit(events.after, cursor, selection)
        if batch.cursor != cursor and not batch.unread:
            with self._lock:
                self._recent[key] = _Read(began, batch)
                if len(self._recent) > _BATCHES_KEPT:
                    del self._recent[next(iter(self._recent))]
        return batch

    def parts(self, batch: Batch, selection: HistoryFilter) -> Iterator[Batch]:
        yield batch
        while batch.unread:
            yield (batch := self._database.read_autocommit(events.next_part, batch, selection))

    def stretch_of(self, news: News) -> _Stretch | None:
        """None unless all its events are known. Only the waiters' poller calls this."""
        if news is not self._news:
            self._news, self._stretch = news, None
            if news.earlier:
                self._stretch = self._read_stretch(news.earlier, news.position)
        return self._stretch

    def _read_stretch(self, start: Position, end: Position) -> _Stretch | None:
        found = [] if start == end else self._database.read_autocommit(events.between, start, end)
        return None if found is None else _Stretch(Cursor.at(start), Cursor.at(end), found)


class Follower:
    """One request's way through the events."""

    def __init__(self, feed: EventFeed, cursor: Cursor, selection: HistoryFilter) -> None:
        self._feed, self._selection, self._asked_at = feed, selection, time.monotonic()
        # Two threads set it, but only ever to a place before which no selected event was missed.
        self._cursor = cursor
        self._has_read = False
        self._found: Batch | None = None

    @property
    def batch(self) -> Batch:
        return self._found or Batch([], {}, self._cursor)

    def read(self) -> bool:
        """Whether there are events to give."""
        batch = self._feed.after(self._cursor, self._selection, self._asked_at)
        if batch.events:
            self._found = batch
        else:
            self._cursor, self._has_read = batch.cursor, True
        return bool(batch.events)

    def is_hopeful(self, news: News) -> bool:
        """Whether to read again. If not, the cursor moves past the news while its thread sleeps.

        News that it misses is not lost: its cursor is then behind the next, and that wakes it.
        """
        if not self._has_read:  # The cursor is still the client's, and only a read checks it.
            return False
        stretch, cursor = self._feed.stretch_of(news), self._cursor
        if stretch is None or not cursor.has_reached(stretch.start):
            return True
        if cursor.has_reached(stretch.end):
            return False
        if any(events.may_select(self._selection, event) for event in stretch.events):
            return True
        self._cursor = stretch.end
        return False
