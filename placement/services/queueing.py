"""Claims that wait. Each is placed only by its own request, which tries again as room is freed."""

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from placement import engine
from placement.errors import Conflict, TooComplex
from placement.model.claim import Claim, ClaimRequest, Kind, Proposal, State
from placement.model.limits import Limits
from placement.model.promises import LAST, Outlook, Rank, Waiter
from placement.services.claimer import Claimer, InLine, Refused
from placement.services.following import News
from placement.services.mirror import Mirror
from placement.store.claims import promises, queue, records
from placement.store.claims.commit import Made
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction
from placement.store.usage import quotas
from placement.store.usage.quotas import OverQuota

_KEEP_UP_SECONDS = queue.LAPSE_SECONDS / 3
# A host may change in ways that free nothing, and yet let a claim in.
_LONGEST_SLEEP_SECONDS = 30
# A claim heeds the promises of all before it, but works out the turns of only so many sorts.
_MOST_SHAPES_AHEAD = 32


class Queue:
    """One worker's part in the queue."""

    def __init__(
        self, database: Database, mirror: Mirror, claimer: Claimer, limits: Limits
    ) -> None:
        self.database, self.mirror, self.claimer, self.limits = database, mirror, claimer, limits
        self.queued: frozenset[str] = frozenset()
        """Every claim in the queue, as of the latest news."""
        self.read_at = 0.0
        self._waiting: Counter[str] = Counter()
        self._lock, self._kept_up_at = threading.Lock(), 0.0

    def news(self) -> News:
        """What the mirror has to tell. Call it often while requests wait: it keeps their places."""
        with self._lock:
            waiting = list(self._waiting)
        if waiting and time.monotonic() > self._kept_up_at + _KEEP_UP_SECONDS:
            self._kept_up_at = time.monotonic()
            self.database.write(queue.keep_up, waiting)
        news = self.mirror.news()
        if waiting and news.any_write:
            read_at, entries = time.monotonic(), self.database.read_autocommit(queue.entries)
            self.queued, self.read_at = frozenset(entry.rank.claim for entry in entries), read_at
        return news

    @contextlib.contextmanager
    def wait(self, request: ClaimRequest, dry_run: bool) -> Iterator["Wait"]:
        """Afterwards its place is kept only long enough for the client to repeat the request."""
        wait = Wait(self, request, dry_run)
        with self._lock:
            self._waiting[request.uuid] += 1
        try:
            yield wait
        finally:
            with self._lock:
                self._waiting -= Counter([request.uuid])
            if wait.place:
                self.database.write(queue.keep_up, [request.uuid], queue.SECONDS_TO_REPEAT)


class _QueueState(NamedTuple):
    is_made: bool
    rank: Rank
    position: int
    ahead: list[Waiter]
    is_alone: bool
    quota: quotas.Quota | None


class Wait:
    """The attempts of one request."""

    def __init__(self, owner: Queue, request: ClaimRequest, dry_run: bool) -> None:
        self._queue, self._request, self._dry_run = owner, request, dry_run
        self.refusal: Refused | OverQuota | None = None
        """The latest."""
        self.is_in_vain = False
        """It would not fit an empty cloud, or its whole quota."""
        self.place: Claim | None = None
        self.position: int | None = None
        self.has_promise = False
        self._written: tuple[bool, bool] | None = None
        self._follows: str | None = None
        self._lacks_only_room, self._tried_at = False, time.monotonic()
        queries = {m.request.text: m.request.query for m in request.members if m.request}
        self._amounts = [query.amounts for query in queries.values()]

    def is_hopeful(self, news: News) -> bool:
        """Most writes only take capacity, or free too little, and cannot help a new claim.

        A quota, a reservation or a move depends on more than room, so any write may help those.
        """
        if not self._lacks_only_room:
            return news.any_write
        # It may end before a promise begins, or outrank one if nobody is before it.
        may_use_promised = bool(self._request.duration or not self._follows)
        watched = {self._request.uuid, self._follows or self._request.uuid} if self.place else set()
        return (
            time.monotonic() > self._tried_at + _LONGEST_SLEEP_SECONDS
            or (self._queue.read_at > self._tried_at and not watched <= self._queue.queued)
            or (self.has_promise and news.openings != [])
            or any(news.may_make_room_for(each, may_use_promised) for each in self._amounts)
        )

    def attempt(self, *, explain: bool = False) -> Made | None:
        self._lacks_only_room = False
        request, standing, line = self._request, None, None
        if not self._dry_run:
            standing = self._queue.database.read(_read_queue, request)
            line = None if standing.is_alone else InLine(standing.rank, standing.ahead)
        try:
            # The engine's work would be wasted, and other claims wait for their share of it.
            if standing and standing.quota and not standing.is_made:
                quotas.expect_room(standing.quota, request.least.amounts)
            answer = self._queue.claimer.claim(
                request, dry_run=self._dry_run, explain=explain, line=line
            )
        except OverQuota as error:
            self.refusal, limits = error, error.quota.limits
            self.is_in_vain = any(n > limits.get(c, n) for c, n in request.least.amounts.items())
            if standing and not self.is_in_vain:
                self._join(standing, None, over_quota=True)
            return None
        if isinstance(answer, Made):
            self.place = None
            return answer
        is_first_refusal, self.refusal = not isinstance(self.refusal, Refused), answer
        if request.from_claim:
            # Its room is promised already, to the claim that it draws on.
            if standing:
                self._join(standing, None, over_quota=True)
        else:
            self._take_turn(standing, is_first_refusal)
            self._lacks_only_room = request.is_plain and not answer.gave_way
            self._tried_at = time.monotonic()
        return None

    def _take_turn(self, standing: _QueueState | None, is_first_refusal: bool) -> None:
        least, turn, claimer = self._as_stored().least, engine.QueueTurn(None), self._queue.claimer
        with self._queue.mirror.advising(least.strategy) as index:
            waiter = Waiter(standing.rank if standing else LAST, "", least)
            if not (described := claimer.as_of(index, [waiter])):
                return
            waiter, line = described[0], engine.QueuePlanner(index, self._queue.limits)
            self.is_in_vain |= is_first_refusal and not line.can_ever_fit(waiter.request)
            if self.is_in_vain or not standing:
                return
            ahead, outlook = claimer.as_of(index, standing.ahead), Outlook(0)
            if line.is_first(waiter, ahead):
                outlook = self._queue.database.read(promises.outlook, least.classes)
            with contextlib.suppress(TooComplex):
                turn = line.turn(outlook, waiter, ahead)
        self._follows = turn.follows
        self._join(standing, turn.promise, is_unchanged=turn.is_unchanged)

    def _as_stored(self) -> ClaimRequest:
        if self._request.kind is not Kind.MOVE:
            return self._request
        return self._queue.database.read(queue.with_workloads, self._request)

    def _join(
        self,
        standing: _QueueState,
        promise: Proposal | None,
        *,
        over_quota: bool = False,
        is_unchanged: bool = False,
    ) -> None:
        self.position, self.has_promise = standing.position, promise is not None
        state = over_quota, self.has_promise
        is_queued = standing.rank != Rank.of_request(self._request)
        if is_queued and self._written == state and (is_unchanged or not promise):
            return
        database, request = self._queue.database, self._as_stored()
        try:
            self.place = database.write(queue.join, request, promise, over_quota, is_unchanged)
        except Conflict:  # Another promise got there first, and that is news to wake it.
            self.place = database.write(queue.join, request, None, over_quota, False)
        self._written = state


def _read_queue(tx: Transaction, request: ClaimRequest) -> _QueueState:
    entries, claim = queue.entries(tx), records.find(tx, [request.uuid]).get(request.uuid)
    rank = queue.rank_of(request, claim)
    before = [e for e in entries if e.rank < rank and e.rank.claim != request.uuid]
    ahead = queue.waiters(tx, [e for e in before if not e.over_quota], _MOST_SHAPES_AHEAD)
    quota = None
    if request.is_plain and request.project_id:
        quota = quotas.find(tx, request.project_id, tx.now, request.end_after(tx.now))
    is_made = bool(claim and claim.state is not State.QUEUED)
    return _QueueState(is_made, rank, len(before) + 1, ahead, not entries, quota)
