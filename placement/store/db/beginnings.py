"""The statements that begin a transaction. Connections are in autocommit until then."""

import math

from sqlalchemy import Connection, Dialect

WRITE_SETTINGS_KEY = "write_settings"
"""In a connection's `info`: statements that each of its writes must repeat."""

_SNAPSHOT = {
    "sqlite": ["BEGIN"],
    "postgresql": ["BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"],
    "mysql": [
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    ],
}
_WRITE = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": "BEGIN ISOLATION LEVEL READ COMMITTED",
    "mysql": "START TRANSACTION",
}


def snapshot(dialect: Dialect) -> list[str]:
    return _SNAPSHOT[dialect.name]


def write(connection: Connection, lock_wait: float | None = None) -> list[str]:
    """Without `lock_wait`, a lock is waited for as long as the connection's own setting says."""
    dialect = connection.dialect
    begin = [_WRITE[dialect.name], *connection.info.get(WRITE_SETTINGS_KEY, ())]
    if lock_wait is None:
        return begin
    if dialect.name == "postgresql":
        return [*begin, limit_lock_waits(dialect, lock_wait, "LOCAL")]
    return [limit_lock_waits(dialect, lock_wait), *begin]


def limit_lock_waits(dialect: Dialect, seconds: float, scope: str = "SESSION") -> str:
    """The statement that makes each wait for a lock fail after so many seconds."""
    if dialect.name == "sqlite":
        return f"PRAGMA busy_timeout = {seconds * 1000:.0f}"
    if dialect.name == "postgresql":
        return f"SET {scope} lock_timeout = {max(1, seconds * 1000):.0f}"  # 0 would be for ever.
    # Both count whole seconds, and only MariaDB can be told not to wait at all.
    whole = max(math.ceil(seconds), 0 if getattr(dialect, "is_mariadb", False) else 1)
    return f"SET innodb_lock_wait_timeout = {whole}, lock_wait_timeout = {whole}"
