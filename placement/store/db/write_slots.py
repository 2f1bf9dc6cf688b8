"""How many of a process's connections its writes may take.

A write keeps its connection while it waits for a lock, so enough writes to one locked host would
take them all. Here writes get two thirds, and the rest is left for reads. Those that have already
waited for a lock in vain share a third of that, so that writes to other hosts go on too.
"""

import contextlib
import threading
import time
from collections.abc import Iterator

from sqlalchemy import exc


class WriteSlots:
    def __init__(self, connections: int) -> None:
        for_writes = max(1, connections * 2 // 3)
        self._all = threading.Semaphore(for_writes)
        self._blocked = threading.Semaphore(max(1, for_writes // 3))

    @contextlib.contextmanager
    def taken(self, was_blocked: bool, deadline: float) -> Iterator[None]:
        """Raises as the pool does, if none is free by `deadline`."""
        held = []
        try:
            for slots in (self._blocked, self._all) if was_blocked else (self._all,):
                if not slots.acquire(timeout=max(0, deadline - time.monotonic())):
                    raise exc.TimeoutError("Too many writes are waiting.")
                held.append(slots)
            yield
        finally:
            for slots in held:
                slots.release()
