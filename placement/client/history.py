"""Who changed what: reading the history, and following it as it is written."""

import math
import time
from collections import deque
from collections.abc import Iterator
from typing import TypedDict, Unpack

from placement.client.transport import Json, Transport

_WAIT_SECONDS = 30
_PAUSE_SECONDS = 1.0


class EventFilters(TypedDict, total=False):
    provider: str | None
    host: str | None
    consumer: str | None
    request_id: str | None
    user_id: str | None
    action: str | None


class HistoryFilters(EventFilters, total=False):
    project_id: str | None
    older_than: int | None
    newer_than: int | None


class EventStream(Iterator[Json]):
    """Events, oldest first. Asking for the next one waits until there is one."""

    def __init__(
        self, client: Transport, after: str | None, seconds: float | None, filters: EventFilters
    ) -> None:
        self._client, self._filters = client, filters
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self._unread: deque[Json] = deque()
        # Asked now, so that nothing is missed between this call and the first `next`.
        self._next_cursor: str = self._fetch(after, wait=0)
        self._read_from = after or self._next_cursor

    @property
    def cursor(self) -> str:
        """Where to go on from after a restart. It misses no event, but may repeat a reply's."""
        return self._read_from if self._unread else self._next_cursor

    def __next__(self) -> Json:
        while not self._unread:
            began = time.monotonic()
            left = self._deadline - began
            wait = max(0, int(min(left, _WAIT_SECONDS, self._client.timeout / 2)))
            self._read_from = self._next_cursor
            self._next_cursor = self._fetch(self._read_from, wait)
            if not self._unread:
                if left <= 0:
                    raise StopIteration
                # A server that has no thread to spare answers at once.
                time.sleep(max(0, began + min(left, _PAUSE_SECONDS) - time.monotonic()))
        return self._unread.popleft()

    def _fetch(self, after: str | None, wait: int) -> str:
        reply = self._client.get("/ext/events", after=after, wait=wait, **self._filters)
        self._unread.extend(reply["events"])
        return str(reply["cursor"])


class History(Transport):
    def history(
        self, limit: int | None = None, **filters: Unpack[HistoryFilters]
    ) -> Iterator[Json]:
        """Past events, the newest first."""
        return self.items("/ext/history", "events", limit, **filters)

    def events(
        self,
        after: str | None = None,
        seconds: float | None = None,
        **filters: Unpack[EventFilters],
    ) -> EventStream:
        """The events from now on, or after a cursor, each exactly once.

        The iterator goes on for ever, or until `seconds` have passed and it has caught up. It
        raises a `Refusal` with status 410 if events were lost, as in a restore.
        """
        return EventStream(self, after, seconds, filters)
