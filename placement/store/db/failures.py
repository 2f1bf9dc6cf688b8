"""What a database's errors mean.

The drivers' classes do not tell: PyMySQL and sqlite3 raise `OperationalError` for a misspelt
column too, and psycopg raises `InternalError` on a standby. So this goes by the code.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from sqlalchemy import exc


class Failure(Enum):
    ROLLED_BACK = auto()
    """For the sake of a rival. Only this proves that a `COMMIT` left nothing behind."""
    WAITED = auto()
    """Too long, for a lock."""
    KEY_TAKEN = auto()
    """A unique or foreign key refused the write. Run again, it sees the rival's row."""
    CANCELLED = auto()
    """By the server's limit on a statement's time, or by an administrator. Others may go on."""
    FULL = auto()
    """Nothing can be written, and another connection would do no better. Reads may go on."""
    UNSTORABLE = auto()
    """The database's encoding lacks a character, or counts a name's length in bytes."""
    AWAY = auto()
    """The database is down, read-only, cut off from its cluster or being restored."""
    BUG = auto()


# By SQLSTATE, or by its class.
_POSTGRESQL = {
    Failure.ROLLED_BACK: ["40001", "40P01"],
    Failure.WAITED: ["55P03"],
    Failure.KEY_TAKEN: ["23503", "23505"],
    Failure.CANCELLED: ["57014"],
    Failure.FULL: ["53100"],
    Failure.UNSTORABLE: ["22P05", "22001"],
    Failure.AWAY: [
        *("08", "28", "3D"),  # Connection, login, no such database.
        *("53", "57", "58"),  # Out of resources, shut down, I/O.
        *("25006", "25P03", "42P01"),  # Read-only, idle for too long, no such table.
    ],
}
_NO_CONNECTION = ("OperationalError", "ConnectionTimeout")
_MYSQL = {
    Failure.ROLLED_BACK: [1020, 1213],  # Galera's failed certification is 1213 too.
    Failure.WAITED: [1205],
    Failure.KEY_TAKEN: [1062, 1451, 1452],
    Failure.CANCELLED: [1969, 3024],
    Failure.FULL: [1021, 1114],
    Failure.AWAY: [
        *(1030, 1037, 1038, 1041, 1135),  # The storage engine failed, or out of memory.
        *(1040, 1203, 1226),  # Too many connections.
        *(1044, 1045, 1129, 1130, 3118, 4151),  # Login refused.
        *(1820, 1862, 3032),  # The password has expired, or the server is in offline mode.
        *(1053, 1152, *range(1154, 1162), 1184, 1927, 4031),  # Shut down, or the network.
        1317,  # Interrupted.
        *(1036, 1290, 1792, 1836),  # Read-only.
        *(1047, 1180),  # A Galera node is not ready, or could not replicate.
        *(1049, 1146, 1412),  # No such database or table, or one newer than the snapshot.
        *range(2000, 3000),  # The client's own.
        *range(9000, 10000),  # ProxySQL's.
    ],
}
_SQLITE = {
    Failure.WAITED: [sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL],
    Failure.KEY_TAKEN: [sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY, sqlite3.SQLITE_CONSTRAINT_UNIQUE],
    # Closing every connection would remove the log's index, which a full disk cannot make again.
    Failure.FULL: [sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR],
    Failure.AWAY: [
        *(sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM, sqlite3.SQLITE_READONLY),
        *(sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_NOMEM),
    ],
}


def classify(error: BaseException | None, dialect: str) -> Failure:
    """`error` is the driver's own, or SQLAlchemy's wrapping of it."""
    if isinstance(error, exc.DBAPIError):
        return Failure.AWAY if error.connection_invalidated else classify(error.orig, dialect)
    if dialect == "sqlite":
        if str(error).startswith("no such table"):  # It has no code of its own.
            return Failure.AWAY
        code = getattr(error, "sqlite_errorcode", 0)
        return _among(_SQLITE, code, code & 0xFF)  # The low byte is the code's class.
    if dialect == "postgresql":
        if state := getattr(error, "sqlstate", None):
            return _among(_POSTGRESQL, state, state[:2])
        # No server has spoken: libpq could not connect, or psycopg refused a parameter.
        return Failure.AWAY if type(error).__name__ in _NO_CONNECTION else Failure.BUG
    return _among(_MYSQL, *(error.args[:1] if error else ()))


def _among(table: Mapping[Failure, Sequence[object]], *codes: object) -> Failure:
    found = (kind for kind, known in table.items() if any(code in known for code in codes))
    return next(found, Failure.BUG)
