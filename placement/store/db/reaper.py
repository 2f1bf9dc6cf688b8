"""Ends overdue leases on behalf of the requests that notice them.

Ending a lease is a write, which may meet a locked row or a full disk. A request must not share
that fate, so a thread does the writing, and lives only while some lease is overdue. The request
waits for it as long as it is making progress, and otherwise counts the lease as still held.
"""

import logging
import math
import random
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqlalchemy import exc

from placement.errors import Unavailable
from placement.store.claims import lifecycle
from placement.store.db.transaction import LostRace, Transaction

LOG = logging.getLogger(__name__)

Attempt = Callable[[Callable[[Transaction], Any], float | None], Any]
"""Tries a write once, and waits so many seconds for each lock. With None it is a read."""

LONGEST_WAIT_SECONDS = 1.0
_CLAIMS_AT_ONCE = 100
_CLAIMS_ONE_BY_ONE = 20
_PAUSE_SECONDS = 0.2


class Reaper:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._stopping = threading.Event()
        # Requests are numbered, because a pass serves only those that came before it began.
        self._asked = self._served = 0
        self._began, self._blocked_at = 0.0, math.inf

    def ask(self) -> int:
        """Have the leases that are overdue now ended. Returns a ticket for `wait`."""
        with self._changed:
            self._asked += 1
            if self._thread is None:
                self._began, self._blocked_at = time.monotonic(), math.inf
                self._thread = threading.Thread(target=self._run, name="reaper", daemon=True)
                self._thread.start()
            return self._asked

    def seconds_to_wait(self, grace: float) -> float:
        """`grace` counts from when the reaper was first blocked, not from each request."""
        return min(self._began + LONGEST_WAIT_SECONDS, self._blocked_at + grace) - time.monotonic()

    def wait(self, ticket: int, grace: float) -> None:
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        with self._changed:
            while self._served < ticket:
                seconds = min(self.seconds_to_wait(grace), deadline - time.monotonic())
                if seconds <= 0:
                    return
                self._changed.wait(seconds)

    def stop(self) -> None:
        """Wait for the thread to end. A later request starts another."""
        if thread := self._thread:
            self._stopping.set()
            thread.join()
            self._stopping.clear()

    def _run(self) -> None:
        while True:
            asked, all_ended = self._asked, self._end_all()
            with self._changed:
                if all_ended:
                    self._served = asked
                    self._began, self._blocked_at = time.monotonic(), math.inf
                self._changed.notify_all()
                if self._served == self._asked or self._stopping.is_set():
                    self._thread = None
                    return

    def _end_all(self) -> bool:
        try:
            overdue = self._attempt(lifecycle.find_overdue, None)
        except Exception as error:
            self._note_blocked(error)
            self._stopping.wait(LONGEST_WAIT_SECONDS)
            return False
        for start in range(0, len(overdue), _CLAIMS_AT_ONCE):
            if not self._end(overdue[start : start + _CLAIMS_AT_ONCE]):
                self._end_some(overdue[start:])
                return False
        return True

    def _end_some(self, overdue: Sequence[str]) -> None:
        """One locked host must not keep the leases on other hosts alive."""
        some = random.sample(overdue, min(len(overdue), _CLAIMS_ONE_BY_ONE))
        ended = sum(self._end([uuid]) for uuid in some)
        # A row that writers take in turns is never found free, so join its queue.
        if not (ended or self._end(some[:1], lock_wait=LONGEST_WAIT_SECONDS)):
            self._stopping.wait(_PAUSE_SECONDS)

    def _end(self, uuids: Sequence[str], lock_wait: float = 0) -> bool:
        try:
            self._attempt(partial(lifecycle.handle_overdue, uuids=uuids), lock_wait)
        except Exception as error:
            self._note_blocked(error)
            return False
        return True

    def _note_blocked(self, error: Exception) -> None:
        if not isinstance(error, exc.DBAPIError | LostRace | Unavailable):
            LOG.error("An overdue lease could not be ended.", exc_info=error)
        with self._changed:
            if self._blocked_at == math.inf:
                LOG.info("An overdue lease is held for now: %r", getattr(error, "orig", error))
                self._blocked_at = time.monotonic()
                self._changed.notify_all()
