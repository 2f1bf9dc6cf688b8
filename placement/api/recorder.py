"""Recording why searches came back empty and claims were refused, at next to no cost.

The reasons are worked out after the reply has gone, and written by a thread, since a write may
have to wait. Both still take time from the next request, so both are rationed.
"""

import contextlib
import hashlib
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from placement import engine
from placement.api import wording
from placement.errors import PlacementError, TooComplex, clipped
from placement.model.limits import Limits
from placement.model.queries.parameters import Pairs, split_query
from placement.model.queries.query import Query
from placement.model.queries.writer import joined
from placement.services.mirror import Mirror
from placement.store.db.database import Database
from placement.store.db.journal import Position
from placement.store.history import refusals
from placement.store.history.refusals import Refusal
from placement.store.history.writing import Author
from placement.text.spelling import one_line

LOG = logging.getLogger("placement.refusals")

LONGEST_QUERY = 8192
RECORDS_PER_SECOND, MOST_AT_ONCE = 20, 200
_ALWAYS_EXPLAINED_PER_MINUTE = 10
_SHARE_OF_TIME, _SECONDS_AT_ONCE = 0.005, 0.03
_SHARE_OF_STEPS = 10
_MOST_REASONS = 30
_FLUSH_SECONDS = 1.0


class _TokenBucket:
    """It can be overdrawn, as a cost may be known only afterwards."""

    def __init__(self, per_second: float, most: float) -> None:
        self._per_second, self._most = per_second, most
        self._level, self._since = most, time.monotonic()

    def level(self) -> float:
        now = time.monotonic()
        self._level = min(self._most, self._level + (now - self._since) * self._per_second)
        self._since = now
        return self._level

    def spend(self, cost: float) -> None:
        self._level = self.level() - cost

    def grants_one(self) -> bool:
        granted = self.level() >= 1
        self._level -= granted
        return granted

    def seconds_in_debt(self) -> float:
        return max(0.0, -self.level() / self._per_second)


class Recorder:
    def __init__(self, database: Database, mirror: Mirror, limits: Limits) -> None:
        self._database, self._mirror = database, mirror
        self._limits = replace(limits, max_search_steps=limits.max_search_steps // _SHARE_OF_STEPS)
        self._lock = threading.Lock()
        self._records = _TokenBucket(RECORDS_PER_SECOND, MOST_AT_ONCE)
        self._waiting: list[Refusal] = []
        self._passed_over = 0
        # One thread explains at a time, and the next four are its to use.
        self._explaining = threading.Lock()
        self._ordinary = _TokenBucket(
            _ALWAYS_EXPLAINED_PER_MINUTE / 60, _ALWAYS_EXPLAINED_PER_MINUTE
        )
        self._explaining_time = _TokenBucket(_SHARE_OF_TIME, _SECONDS_AT_ONCE)
        self._known_at: Position | None = None
        self._known: dict[bytes, dict[str, Any]] = {}
        # Its thread starts with the first refusal, and so after any fork.
        self._writer = ThreadPoolExecutor(1, "refusals")
        self._writing_time = _TokenBucket(_SHARE_OF_TIME, _SECONDS_AT_ONCE)
        self._hurry = threading.Event()
        self._writing_since: float | None = None

    def record(self, pairs: Pairs, query: Query, author: Author) -> None:
        """Call it once the reply has been sent. It raises nothing."""
        self._add(author, None, lambda: {"query": _shown_query(pairs), **self._reasons(query)})

    def record_invalid(self, pairs: Pairs, error: PlacementError, author: Author) -> None:
        """For a search that could not be made, which Nova also reports as "No valid host"."""
        detail = {"summary": error.detail, "reasons": [], "code": f"placement.{error.code}"}
        self._add(author, None, lambda: {"query": _shown_query(pairs), **detail})

    def record_claim(
        self, uuid: str, project_id: str | None, query: str, error: PlacementError, author: Author
    ) -> None:
        """`query` is that of the member which did not fit. It raises nothing."""
        explanation: Any = error.extra.get("explanation") or {"reasons": []}
        detail = {
            "query": _shown_query(split_query(query)),
            "summary": error.detail,
            "reasons": explanation["reasons"][:_MOST_REASONS],
            "claim": uuid,
            "code": f"placement.{error.code}",
        }
        self._add(author, project_id, lambda: detail)

    def _add(
        self, author: Author, project_id: str | None, describe: Callable[[], dict[str, Any]]
    ) -> None:
        with self._lock:
            if len(self._waiting) >= MOST_AT_ONCE or not self._records.grants_one():
                self._passed_over += 1
                return
            passed_over, self._passed_over = self._passed_over, 0
        try:
            refusal = Refusal(
                time.time(),
                author.request_id or "",
                author.global_request_id,
                project_id,
                describe(),
            )
            _log(refusal, passed_over)
            with self._lock:
                self._waiting.append(refusal)
                if len(self._waiting) == 1:
                    self._writer.submit(self._write)
        except Exception:
            LOG.exception("A refusal was not recorded")

    def flush(self) -> None:
        """Write what is waiting now, unless the database keeps us waiting too.

        The time counts from when a write began, so that one that is stuck delays no later reader.
        """
        began = self._writing_since or time.monotonic()
        self._hurry.set()
        with contextlib.suppress(TimeoutError):
            self._writer.submit(self._hurry.clear).result(began + _FLUSH_SECONDS - time.monotonic())

    def close(self) -> None:
        self._hurry.set()
        self._writer.shutdown()

    def _reasons(self, query: Query) -> dict[str, Any]:
        with self._explaining, self._mirror.as_last_used() as (index, position):
            if position is None:
                return _unexplained("the index was being rebuilt")
            if position != self._known_at or len(self._known) >= MOST_AT_ONCE:
                self._known_at, self._known = position, {}
            key = hashlib.sha256(repr(query).encode()).digest()
            if key not in self._known:
                if not (self._ordinary.grants_one() or self._explaining_time.level() > 0):
                    return _unexplained("too many searches came back empty at the time")
                began = time.thread_time()
                self._known[key] = self._counted(index, query)
                self._explaining_time.spend(time.thread_time() - began)
            return self._known[key]

    def _counted(self, index: engine.Index, query: Query) -> dict[str, Any]:
        try:
            shown = wording.shown_count(engine.count_hosts(index, query, self._limits))
        except TooComplex:
            return _unexplained("that would have taken too long")
        return {"summary": shown["summary"], "reasons": shown["reasons"][:_MOST_REASONS]}

    def _write(self) -> None:
        self._hurry.wait(self._writing_time.seconds_in_debt())
        began = time.thread_time()
        with self._lock:
            batch, self._waiting = self._waiting, []
        self._writing_since = time.monotonic()
        try:
            self._database.write(refusals.append, batch)
        except Exception as error:
            LOG.warning("%d refusals were not recorded: %s", len(batch), error)
        self._writing_since = None
        self._writing_time.spend(time.thread_time() - began)


def _shown_query(pairs: Pairs) -> str:
    return clipped(joined(pairs), LONGEST_QUERY)


def _unexplained(cause: str) -> dict[str, Any]:
    return {"summary": f"no host fits; the reasons were not worked out, as {cause}", "reasons": []}


def _log(refusal: Refusal, passed_over: int) -> None:
    LOG.info(
        "%s for %s (global %s): %s; query: %s%s",
        "No claim" if "claim" in refusal.detail else "No candidates",
        refusal.request_id,
        refusal.global_request_id or "-",
        one_line(refusal.detail["summary"]),
        refusal.detail["query"],
        f" ({passed_over} before it were not recorded)" if passed_over else "",
    )
