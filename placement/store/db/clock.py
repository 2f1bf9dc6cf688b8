"""The time that is stored in rows, and by which they age. The database's clock decides."""

import time
from typing import Any

from sqlalchemy import Connection, Dialect, select
from sqlalchemy.pool import ConnectionPoolEntry

from placement.store.db.sql import Clock

_OFFSET_KEY = "clock_offset"
_TOLERANCE_SECONDS = 2.0


def measure(dialect: Dialect, raw: Any, entry: ConnectionPoolEntry) -> None:
    """Note, for a new connection, how the database's clock stands to one that is never set."""
    cursor = raw.cursor()
    cursor.execute(str(select(Clock()).compile(dialect=dialect)))
    entry.info[_OFFSET_KEY] = float(cursor.fetchall()[0][0]) - time.monotonic()


def now(connection: Connection) -> float:
    """The measurement is off by its own delay, so a host's clock that agrees with it is better."""
    own = time.time()
    if (offset := connection.info.get(_OFFSET_KEY)) is None:
        return own
    databases: float = time.monotonic() + offset
    return own if abs(own - databases) < _TOLERANCE_SECONDS else databases
