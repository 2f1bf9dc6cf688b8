"""Requests that wait on purpose, for an event or for room.

    found = service().waiters.wait_for(look_for_room, lambda news: news.any_write, seconds=30)

A waiting request sleeps on its own thread, and holds no lock and no database connection. Each
thread that wakes delays a search, so one poller watches the database and the clients for all of
them, and wakes only those that have a reason to try again.
"""

import contextlib
import itertools
import math
import select
import threading
import time
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar
from weakref import WeakValueDictionary

from placement.api.call import current_call, environ
from placement.api.replies import Response
from placement.services.following import News

T = TypeVar("T")

_POLL_SECONDS = 0.1
# One write can still wake hundreds of requests, and a busy cloud is written to all the time. So
# their vain attempts get only this share of a core, though they may save it up for a while.
_CPU_SHARE, _SAVED_FOR_SECONDS = 0.05, 5.0
# A write to a closed connection succeeds, and only the next one fails. So too at each proxy.
_PROBES, _SECONDS_PER_PROBE = 5, 0.02


@dataclass(eq=False, slots=True)
class _Waiter:
    is_hopeful: Callable[[News], bool]
    descriptor: int | None
    woken: threading.Event = field(default_factory=threading.Event)
    woken_by: int = 0
    """The number of the poll."""


class Waiters:
    """The waiting requests of one process."""

    def __init__(self, read_news: Callable[[], News], most: int | None) -> None:
        """With no `most`, one request may wait if the server has threads, and otherwise none."""
        self._read_news, self.most = read_news, most
        self._lock = threading.Lock()
        self._listening: set[_Waiter] = set()
        self._admitted_count, self._has_poller = 0, False
        self._stopped = threading.Event()
        self._shares: WeakValueDictionary[Hashable, _CpuShare] = WeakValueDictionary()

    def wait_for(
        self,
        attempt: Callable[[], T],
        is_hopeful: Callable[[News], bool],
        seconds: float,
        payer: Callable[[], Hashable] = lambda: None,
        position: Callable[[], float] = lambda: 0,
    ) -> T:
        """Call `attempt` until its result is true, and return its last result.

        It is called at once, and again after each piece of news for which `is_hopeful`, which runs
        on another thread. The wait ends early if the client goes away, if the server is stopping,
        or if too many wait already. Each route and `payer` has a share of its own, so that one
        project's claims hold up neither another's nor events. Of those that are woken together,
        the lowest `position` goes first.
        """
        if seconds <= 0:
            return attempt()
        deadline, waiter = time.monotonic() + seconds, _Waiter(is_hopeful, _client_descriptor())
        route = (operation := current_call.get().operation) and operation.path
        # It listens before the first attempt, so that a write just after that is noticed.
        with self._listen(waiter):
            if result := attempt():
                return result
            with self._admit() as admitted:
                while admitted and not result and waiter.woken.wait(deadline - time.monotonic()):
                    with self._lock:
                        key = route, payer()
                        share = self._shares.setdefault(key, _CpuShare(self._stopped))
                    with share.turn(deadline, (waiter.woken_by, position())) as has_turn:
                        waiter.woken.clear()
                        if not has_turn or self._stopped.is_set() or client_is_gone():
                            break
                        began = time.thread_time()
                        if not (result := attempt()):
                            share.pay(time.thread_time() - began)
        return result

    def stop(self) -> None:
        """End every wait, so that the server can stop."""
        self._stopped.set()

    @contextlib.contextmanager
    def _listen(self, waiter: _Waiter) -> Iterator[None]:
        with self._lock:
            self._listening.add(waiter)
        try:
            yield
        finally:
            with self._lock:
                self._listening.remove(waiter)

    @contextlib.contextmanager
    def _admit(self) -> Iterator[bool]:
        # WSGI says whether the server has several threads, but not how many.
        most = int(environ().get("wsgi.multithread", False)) if self.most is None else self.most
        with self._lock:
            admitted = self._admitted_count < most
            if admitted and not self._has_poller:
                threading.Thread(target=self._poll, name="waiters", daemon=True).start()
                self._has_poller = True
            self._admitted_count += admitted
        try:
            yield admitted
        finally:
            with self._lock:
                self._admitted_count -= admitted

    def _poll(self) -> None:
        """Time needs no watching: any read has overdue leases ended, and that is a write."""
        for number in itertools.count():
            time.sleep(_POLL_SECONDS)
            with self._lock:
                if not self._admitted_count:
                    self._has_poller = False
                    return
            try:
                news = self._read_news()
                gone = _hung_up([each.descriptor for each in self._listeners()])
                due = [w for w in self._listeners() if w.descriptor in gone or w.is_hopeful(news)]
            except Exception:  # Each then tries again, meets the failure, and reports it.
                due = self._listeners()
            for each in self._listeners() if self._stopped.is_set() else due:
                if not each.woken.is_set():
                    each.woken_by = number
                each.woken.set()

    def _listeners(self) -> list[_Waiter]:
        with self._lock:
            return list(self._listening)


class _CpuShare:
    """Attempts run one at a time, in their order. Those that fail pay, by pausing the next."""

    def __init__(self, stopped: threading.Event) -> None:
        self._lock, self._stopped = threading.Lock(), stopped
        self._line: dict[threading.Event, tuple[int, float]] = {}
        self._is_taken, self._next_turn_at = False, -math.inf

    @contextlib.contextmanager
    def turn(self, deadline: float, order: tuple[int, float]) -> Iterator[bool]:
        """False if `deadline` comes first."""
        if not self._take(deadline, order):
            yield False
            return
        try:
            self._stopped.wait(max(0, min(self._next_turn_at, deadline) - time.monotonic()))
            yield time.monotonic() < deadline
        finally:
            with self._lock:
                self._is_taken = bool(self._line)
                if self._line:
                    following = min(self._line, key=self._line.__getitem__)
                    del self._line[following]
                    following.set()

    def pay(self, cpu_seconds: float) -> None:
        paid_until = max(self._next_turn_at, time.monotonic() - _SAVED_FOR_SECONDS)
        self._next_turn_at = paid_until + cpu_seconds / _CPU_SHARE

    def _take(self, deadline: float, order: tuple[int, float]) -> bool:
        called = threading.Event()
        with self._lock:
            if not self._is_taken:
                self._is_taken = True
                return True
            self._line[called] = order
        called.wait(deadline - time.monotonic())
        with self._lock:
            return self._line.pop(called, None) is None


def unless_delivered(response: Response, undo: Callable[[], object]) -> None:
    """Call `undo` if the client turns out to be gone. It works behind any server or proxy.

    The last bytes go out one by one. A server that fails to write one asks for no more.
    """
    if client_is_gone():
        undo()
        return
    body, is_delivered = b"".join(response.body), threading.Event()

    def pieces() -> Iterator[bytes]:
        yield body[:-_PROBES]
        for left in range(_PROBES, 0, -1):
            time.sleep(_SECONDS_PER_PROBE)
            if left == 1:
                is_delivered.set()
            yield body[-left:][:1]

    response.body = pieces()
    response.on_close = lambda: is_delivered.is_set() or undo()


def client_is_gone() -> bool:
    """Whether the client has closed its connection. Only gunicorn and uWSGI can tell."""
    return bool(_hung_up([_client_descriptor()]))


def _client_descriptor() -> int | None:
    if "uwsgi.version" in environ():
        import uwsgi

        return int(uwsgi.connection_fd())
    connection = environ().get("gunicorn.socket")
    return connection.fileno() if connection else None


def _hung_up(descriptors: Collection[int | None]) -> set[int]:
    poller = select.poll()
    for descriptor in descriptors:
        if descriptor is not None:
            poller.register(descriptor, select.POLLRDHUP)
    return {descriptor for descriptor, _ in poller.poll(0)}
