"""Requests that wait on purpose, for an event or for room.

    found = service().waiters.wait_for(lambda: look_for_events(cursor), seconds=30)

A waiting request sleeps on its own thread, and holds no lock and no database connection.
"""

import contextlib
import math
import os
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TypeVar

from flask import request

from placement.store.db import journal
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction

T = TypeVar("T")
Watch = Callable[[Transaction], object]
"""A cheap read whose result changes when another attempt might succeed.

Time needs no watching: any read has overdue leases ended, and that is a write.
"""

_POLL_SECONDS = 0.1
# How often a sleeping request looks whether its client has gone, or the server is stopping.
_CHECK_SECONDS = 1.0
# Each write wakes hundreds of requests, and a busy cloud is written to all the time. So their
# attempts get only this share of a core, though they may save it up for a while.
_CPU_SHARE, _SAVED_FOR_SECONDS = 0.06, 10.0


class Waiters:
    """The waiting requests of one process."""

    def __init__(self, database: Database, most: int | None) -> None:
        """With no `most`, one request may wait if the server has threads, and otherwise none."""
        self._database, self.most = database, most
        self._count, self._count_lock = 0, threading.Lock()
        self._watchers: defaultdict[Watch, _Watcher] = defaultdict(_Watcher)
        self._stopped = False

    def wait_for(
        self, attempt: Callable[[], T], seconds: float, watch: Watch = journal.position
    ) -> T:
        """Call `attempt` until its result is true, and return its last result.

        It is called at once, and again whenever the result of `watch` changes. The wait ends
        early if the client goes away, if the server is stopping, or if too many wait already.
        """
        if seconds <= 0:
            return attempt()
        deadline = time.monotonic() + seconds
        watcher = self._watchers[watch]
        # Read before the attempt, so that a write between the two is noticed.
        seen = watcher.read(self._database, watch)
        if result := attempt():
            return result
        with self._admitted() as admitted:
            while admitted and not result and (left := deadline - time.monotonic()) > 0:
                latest = watcher.wait(self._database, watch, seen, min(left, _CHECK_SECONDS))
                if self._stopped or client_is_gone():
                    break
                if latest == seen:
                    continue
                with watcher.turn(deadline) as has_turn:
                    if not has_turn or self._stopped or client_is_gone():
                        break
                    seen = watcher.read(self._database, watch)
                    result = attempt()
        return result

    def stop(self) -> None:
        """End every wait, so that the server can stop."""
        self._stopped = True

    @contextlib.contextmanager
    def _admitted(self) -> Iterator[bool]:
        # WSGI says whether the server has several threads, but not how many.
        most = int(request.is_multithread) if self.most is None else self.most
        with self._count_lock:
            admitted = self._count < most
            self._count += admitted
        try:
            yield admitted
        finally:
            with self._count_lock:
                self._count -= admitted


class _Watcher:
    """What the requests that wait for one kind of change share."""

    def __init__(self) -> None:
        self._value: object = None
        self._read_at = self._next_turn_at = -math.inf
        self._turn = threading.Lock()
        self._changed = threading.Condition()
        self._has_poller = False

    def read(self, database: Database, watch: Watch) -> object:
        """The value of `watch`, which may be as old as one poll."""
        if (now := time.monotonic()) - self._read_at >= _POLL_SECONDS:
            self._read_at = now
            value = database.read_autocommit(watch)
            with self._changed:
                if value != self._value:
                    self._value = value
                    self._changed.notify_all()
        return self._value

    def wait(self, database: Database, watch: Watch, seen: object, seconds: float) -> object:
        """The value of `watch`, once it is not `seen` or the time is up.

        One of the waiting requests polls the database. The others sleep until it wakes them.
        """
        deadline = time.monotonic() + seconds
        with self._changed:
            self._changed.wait_for(lambda: self._value != seen or not self._has_poller, seconds)
            if self._has_poller or self._value != seen:
                return self._value
            self._has_poller = True
        try:
            while self._value == seen and (now := time.monotonic()) < deadline:
                time.sleep(max(0, min(self._read_at + _POLL_SECONDS, deadline) - now))
                self.read(database, watch)
            return self._value
        finally:
            with self._changed:
                self._has_poller = False
                self._changed.notify()

    @contextlib.contextmanager
    def turn(self, deadline: float) -> Iterator[bool]:
        """Attempts run one at a time, within their share. False if `deadline` comes first."""
        if not self._turn.acquire(timeout=max(0, deadline - time.monotonic())):
            yield False
            return
        try:
            time.sleep(max(0, min(self._next_turn_at, deadline) - time.monotonic()))
            began = time.thread_time()
            yield True
            paid_until = max(self._next_turn_at, time.monotonic() - _SAVED_FOR_SECONDS)
            self._next_turn_at = paid_until + (time.thread_time() - began) / _CPU_SHARE
        finally:
            self._turn.release()


def client_is_gone() -> bool:
    """Whether the client has closed its connection. Only gunicorn and uWSGI can tell."""
    if "uwsgi.version" in request.environ:
        import uwsgi

        descriptor = uwsgi.connection_fd()
    elif "gunicorn.socket" in request.environ:
        descriptor = request.environ["gunicorn.socket"].fileno()
    else:
        return False
    try:
        with socket.socket(fileno=os.dup(descriptor)) as connection:
            return not connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except ConnectionError:
        return True
    except OSError:  # Usually it is connected, and has sent nothing more.
        return False
