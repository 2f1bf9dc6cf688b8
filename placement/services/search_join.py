"""Learning an unchanged Nova's requests, by joining each write to the search that led to it.

Nova sends one `X-OpenStack-Request-Id` with both, but they may reach different API hosts. So
each worker stores its searches, and looks up the searches of its writes. A request only adds to a
list in memory. A thread does the rest in batches, and gives up on whatever fails.
"""

import functools
import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from placement import engine
from placement.errors import Invalid
from placement.model.consumer import Allocations, ConsumerWrite
from placement.model.limits import Limits
from placement.model.queries.parameters import Grammar, heeded, split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.writer import joined
from placement.model.rules import Rules, Workload, held_by_class
from placement.services.claimer import not_indexed
from placement.services.mirror import Mirror
from placement.store.db.database import Database
from placement.store.usage import searches
from placement.store.usage.searches import Match, StoredSearch

LOG = logging.getLogger(__name__)

T = TypeVar("T")

LONGEST_QUERY = 16_384
MOST_WAITING = 2000
_ROUND_SECONDS = 0.7
# The worker that served the search may be slow to store it, so a write is looked up again.
_ROUNDS_PER_WRITE = 6
_MOST_TRIED = 8


class _Write(NamedTuple):
    global_request_id: str
    written_at: float
    consumer: str
    allocations: Allocations
    rounds_left: int = _ROUNDS_PER_WRITE


class SearchJoin:
    def __init__(self, database: Database, mirror: Mirror, limits: Limits) -> None:
        self._database, self._mirror, self._limits = database, mirror, limits
        self._searches: deque[tuple[str, float, bytes, Grammar]] = deque(maxlen=MOST_WAITING)
        self._writes: deque[_Write] = deque(maxlen=MOST_WAITING)
        self._thread: threading.Thread | None = None
        self._starting, self._round = threading.Lock(), threading.Lock()
        self._has_work, self._closed = threading.Event(), threading.Event()

    def note_search(
        self, global_request_id: str | None, query_string: bytes, grammar: Grammar
    ) -> None:
        """For a search that found candidates."""
        if global_request_id and len(query_string) <= LONGEST_QUERY:
            self._searches.append((global_request_id, time.time(), query_string, grammar))
            self._wake()

    def note_writes(self, global_request_id: str | None, writes: Sequence[ConsumerWrite]) -> None:
        """For writes that were committed."""
        # One that also empties a consumer hands allocations over, and follows no search.
        if global_request_id and all(write.allocations for write in writes):
            now = time.time()
            self._writes.extend(
                _Write(global_request_id, now, w.uuid, w.allocations) for w in writes
            )
            self._wake()

    def run_round(self) -> None:
        """Store the searches that are waiting, and join the writes. It raises nothing."""
        with self._round:
            try:
                self._store_searches()
                self._join_writes()
            except Exception as error:
                LOG.warning("Some consumers' requests were not remembered: %s", error)

    def close(self) -> None:
        self._closed.set()
        self._has_work.set()
        if self._thread:
            self._thread.join()

    def _wake(self) -> None:
        if not self._has_work.is_set():
            self._has_work.set()
            with self._starting:
                # It starts with the first request, and so after any fork.
                if self._thread is None:
                    self._thread = threading.Thread(target=self._run, name="searches", daemon=True)
                    self._thread.start()

    def _run(self) -> None:
        while not self._closed.is_set():
            self._has_work.wait()
            self._closed.wait(_ROUND_SECONDS)
            self._has_work.clear()
            self.run_round()
            if self._writes:
                self._has_work.set()

    def _store_searches(self) -> None:
        if waiting := _drained(self._searches):
            new = [
                StoredSearch(request, at, _stored(text, grammar))
                for request, at, text, grammar in waiting
            ]
            self._database.write(searches.append, new)

    def _join_writes(self) -> None:
        if not (writes := _drained(self._writes)):
            return
        writes.sort(key=lambda write: write.written_at)
        matches = {}
        for write, found in zip(writes, self._answered_by(writes), strict=True):
            if found:
                matches[write.consumer] = Match(found[0].query, write.written_at)
            elif write.rounds_left > 1:
                self._writes.append(write._replace(rounds_left=write.rounds_left - 1))
        if matches:
            self._database.write(searches.learn, matches)

    def _answered_by(self, writes: Sequence[_Write]) -> Iterator[list[StoredSearch]]:
        """For each write, the searches of its request that could have offered what it holds."""
        by_request = defaultdict(list)
        wanted = {write.global_request_id for write in writes}
        for search in self._database.read_autocommit(searches.find, wanted):
            asked = _asked(search.query, self._limits.max_query_groups)
            by_request[search.global_request_id, asked].append(search)
        # Of a request's many searches, a write can only follow from one of the last few.
        likely = [
            _nearest_first(by_request[w.global_request_id, _amounts(w.allocations)], w)[
                :_MOST_TRIED
            ]
            for w in writes
        ]
        unmet = self._unmet(writes, likely) if any(likely) else set()
        for n, found in enumerate(likely):
            yield [search for m, search in enumerate(found) if f"{n}:{m}" not in unmet]

    def _unmet(
        self, writes: Sequence[_Write], likely: Sequence[Sequence[StoredSearch]]
    ) -> set[str]:
        """Each as `WRITE:SEARCH`, by their positions."""
        trials = [
            Workload(f"{n}:{m}", "", None, writes[n].allocations, Rules(search.query))
            for n, found in enumerate(likely)
            for m, search in enumerate(found)
        ]
        with self._mirror.current() as index:
            gone = not_indexed(index, (write.allocations for write in writes))
            settled = [each for each in trials if gone.isdisjoint(each.allocations)]
            unmet = {found.consumer for found in engine.against_rules(index, settled, None)}
        return unmet | {each.uuid for each in trials if not gone.isdisjoint(each.allocations)}


def _nearest_first(found: Sequence[StoredSearch], write: _Write) -> list[StoredSearch]:
    """From the last before the write. One that seems later may be on a clock that is ahead."""
    when = write.written_at
    return sorted(found, key=lambda each: (each.created_at > when, abs(each.created_at - when)))


def _amounts(allocations: Allocations) -> frozenset[tuple[str, int]]:
    return frozenset(held_by_class(allocations).items())


def _drained(queue: deque[T]) -> list[T]:
    return [queue.popleft() for _ in range(len(queue))]


# A cloud's searches are mostly for a few flavors.
@functools.lru_cache(maxsize=256)
def _stored(query_string: bytes, grammar: Grammar) -> str:
    return joined(heeded(split_query(query_string), grammar))


@functools.lru_cache(maxsize=256)
def _asked(query: str, max_groups: int) -> frozenset[tuple[str, int]] | None:
    try:
        return frozenset(parse_query(split_query(query), max_groups).amounts.items())
    except Invalid:  # The API host that stored it may have a higher limit on groups.
        return None
