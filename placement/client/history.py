"""Who changed what."""

from collections.abc import Iterator
from typing import TypedDict, Unpack

from placement.client.transport import Json, Transport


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


class History(Transport):
    def history(
        self, limit: int | None = None, **filters: Unpack[HistoryFilters]
    ) -> Iterator[Json]:
        """Past events, the newest first."""
        return self.items("/ext/history", "events", limit, **filters)
