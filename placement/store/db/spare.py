"""One connection that stays out of the pool between transactions.

To check a connection out and in again takes a fifth of a small read's time. So the last thread to
finish keeps its own, and the next to begin takes it. None is kept while any thread is at work, so
nobody waits at the pool for a connection that lies idle here.
"""

import math
import threading
import time

from sqlalchemy import Connection, Engine, event
from sqlalchemy.pool import ConnectionPoolEntry

_EXPIRY_KEY, _POOL_KEY = "expires_at", "pool"


class SpareConnection:
    def __init__(self, engine: Engine, recycle_seconds: float) -> None:
        self._engine, self._lock = engine, threading.Lock()
        self._kept: Connection | None = None
        self._users, self._has_lost_one = 0, False

        @event.listens_for(engine, "connect")
        def stamp(_: object, entry: ConnectionPoolEntry) -> None:
            lifetime = math.inf if recycle_seconds < 0 else recycle_seconds
            entry.info.update({_EXPIRY_KEY: time.monotonic() + lifetime, _POOL_KEY: engine.pool})

    def take(self) -> Connection:
        """Pass it to `give_back` afterwards."""
        with self._lock:
            self._users += 1
            connection, self._kept = self._kept, None
        try:
            if connection is not None:
                info = connection.info
                # Disposing of the engine replaces its pool.
                if info[_POOL_KEY] is self._engine.pool and time.monotonic() < info[_EXPIRY_KEY]:
                    return connection
                connection.close()
            return self._engine.connect()
        except BaseException:
            with self._lock:
                self._users -= 1
            raise

    def give_back(self, connection: Connection) -> None:
        with self._lock:
            self._users -= 1
            # The pool then replaces all that are as old, which it can do only to those it has.
            self._has_lost_one |= connection.invalidated
            if not self._users:
                # SQLAlchemy has state to reset if it ran a statement itself, as always on SQLite.
                is_fit = not (self._has_lost_one or connection.in_transaction())
                self._has_lost_one = False
                if is_fit:
                    self._kept = connection
                    return
        connection.close()

    def close(self) -> None:
        with self._lock:
            connection, self._kept = self._kept, None
        if connection is not None:
            connection.close()

    def leave_parent(self) -> None:
        """After a fork. The connection is the parent's, and its threads are not here."""
        self._lock, self._kept, self._users = threading.Lock(), None, 0
