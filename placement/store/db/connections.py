"""Connections: how each kind of database is opened, and begins a transaction."""

import math
import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy
from sqlalchemy import URL, Connection, Dialect, Engine, event, exc
from sqlalchemy.pool import ConnectionPoolEntry, QueuePool

from placement.errors import SetupError
from placement.store.db import clock
from placement.store.db.direct import PIPELINE_KEY
from placement.store.db.mysql_pipeline import MysqlPipeline, is_galera

_BUSY_TIMEOUT_SECONDS = 30
_CONNECT_TIMEOUT_SECONDS = 10
_POOL_SIZE, _OVERFLOW = 5, 10
_UNLIMITED = 1_000_000
_CLIENT_MULTI_STATEMENTS = 1 << 16

# SQLAlchemy would take what follows it for the host, which errors then show.
_AT_SIGN_IN_PASSWORD = re.compile(r"[\w+]+://[^:/]*:[^@]*@(?:[^?]*|[^=]*)@")

# Whatever driver a URL names, these serve it.
_DRIVERS = {
    "sqlite": ("sqlite", None),
    "postgres": ("postgresql+psycopg", "postgresql"),
    "postgresql": ("postgresql+psycopg", "postgresql"),
    "mysql": ("mysql+pymysql", "mysql"),
    "mariadb": ("mysql+pymysql", "mysql"),
}


@dataclass(frozen=True, slots=True)
class DatabaseSettings:
    """The options of `[placement_database]` that shape a connection."""

    connection: str
    connection_parameters: str = ""
    max_pool_size: int | None = None
    max_overflow: int | None = None
    pool_timeout: int | None = None
    connection_recycle_time: int = 3600
    mysql_sql_mode: str = "TRADITIONAL"
    sqlite_synchronous: bool = True

    @property
    def pool_size(self) -> int:
        """How many connections are kept open. 0 is any number."""
        return _POOL_SIZE if self.max_pool_size is None else self.max_pool_size

    @property
    def most_connections(self) -> int:
        """At least two, since a write that waits for a lock must leave one for reads."""
        overflow = _OVERFLOW if self.max_overflow is None else self.max_overflow
        is_limited = self.pool_size > 0 and overflow >= 0
        return max(2, self.pool_size + overflow) if is_limited else _UNLIMITED


def create_engine(settings: DatabaseSettings) -> Engine:
    url, extra = _parse_url(settings)
    backend = url.get_backend_name()
    timeout = {"timeout": _BUSY_TIMEOUT_SECONDS, "check_same_thread": False}
    arguments = timeout if backend == "sqlite" else {"connect_timeout": _CONNECT_TIMEOUT_SECONDS}
    pool = {
        "pool_size": settings.pool_size,
        "max_overflow": settings.most_connections - settings.pool_size,
        "pool_timeout": settings.pool_timeout,
    }
    try:
        engine = sqlalchemy.create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            skip_autocommit_rollback=True,
            poolclass=QueuePool,
            pool_use_lifo=True,
            pool_recycle=settings.connection_recycle_time,
            hide_parameters=True,
            connect_args={key: value for key, value in arguments.items() if key not in url.query},
            **{key: value for key, value in pool.items() if value is not None},
        )
    except ImportError:
        raise SetupError(
            f"The driver for {backend} is missing: install this package with its [{extra}] extra."
        ) from None
    except exc.NoSuchModuleError as error:
        raise SetupError(f"The database URL names a plugin that is missing: {error}") from None
    prepare = {
        "sqlite": _prepare_sqlite,
        "postgresql": _prepare_postgresql,
        "mysql": _prepare_mysql,
    }
    event.listen(engine, "connect", lambda raw, _: prepare[backend](raw.cursor(), settings))
    event.listen(engine, "connect", partial(clock.measure, engine.dialect))
    if backend == "postgresql":
        event.listen(engine, "do_connect", connect_to_postgresql)
        event.listen(engine, "connect", _add_pipeline)
    elif backend == "mysql":
        event.listen(engine, "do_connect", _allow_several_statements)
        event.listen(engine, "connect", _add_mysql_pipeline)
    return engine


def behind_pooler(raw: Any) -> bool:
    """Whether a psycopg connection goes through PgBouncer or its like, which make up the pid."""
    return bool(raw.execute("SELECT pg_backend_pid()").fetchone()[0] != raw.info.backend_pid)


def _parse_url(settings: DatabaseSettings) -> tuple[URL, str | None]:
    if _AT_SIGN_IN_PASSWORD.match(settings.connection):
        raise SetupError("A database URL has a second @. In a password, write it as %40.")
    try:
        url = sqlalchemy.make_url(settings.connection)
        driver, extra = _DRIVERS[url.get_backend_name()]
    except (exc.ArgumentError, KeyError, ValueError):
        raise SetupError(
            "A database URL must be like sqlite:////PATH, postgresql://USER:PASSWORD@HOST/NAME "
            "or mysql+pymysql://USER:PASSWORD@HOST/NAME."
        ) from None
    url = url.set(drivername=driver).update_query_string(settings.connection_parameters)
    if url.query.get("plugin") == "dbcounter":  # Only devstack's own environment has it.
        url = url.difference_update_query(["plugin"])
    if extra == "mysql":  # Many files say charset=utf8, which cannot hold every name.
        url = url.update_query_dict({"charset": "utf8mb4"})
        # It would be a collation of that charset, and our columns have their own.
        url = url.difference_update_query(["collation"])
    if extra == "postgresql":  # Otherwise a database in SQL_ASCII gives bytes for text.
        url = url.update_query_dict({"client_encoding": "utf8"})
    if driver == "sqlite" and url.database in (None, "", ":memory:"):
        raise SetupError("SQLite in memory cannot be shared or kept: use sqlite:////PATH.")
    return url, extra


def _prepare_sqlite(cursor: Any, settings: DatabaseSettings) -> None:
    cursor.execute("PRAGMA foreign_keys = ON")
    cursor.execute(f"PRAGMA synchronous = {'FULL' if settings.sqlite_synchronous else 'OFF'}")


def connect_to_postgresql(_: object, __: object, ___: object, options: dict[str, Any]) -> Any:
    """For commands. `serving.guard` puts a stricter one in its place."""
    from placement.store.db import postgresql  # It needs psycopg, which is an extra.

    return postgresql.connect_preferring_primary(options)


def _prepare_postgresql(cursor: Any, settings: DatabaseSettings) -> None:
    # The pipeline prepares statements. If psycopg did too, it would drop them all on a rollback.
    cursor.connection.prepare_threshold = None
    if not behind_pooler(cursor.connection):
        # Our rows are in memory and found by key. Left alone, the planner scans a small table
        # whole, and keeps that plan while the table grows.
        cursor.execute("SET jit = off; SET enable_seqscan = off; SET random_page_cost = 1.1")


def _add_pipeline(raw: Any, entry: ConnectionPoolEntry) -> None:
    from placement.store.db import postgresql_pipeline as pipeline  # It needs psycopg, an extra.

    if pipeline.IS_SUPPORTED:
        # Behind a pooler each transaction may get another session, where the name of a prepared
        # statement is unknown or, worse, stands for another client's statement.
        entry.info[PIPELINE_KEY] = pipeline.PostgresqlPipeline(raw, not behind_pooler(raw))


def _allow_several_statements(_: object, __: object, ___: object, options: dict[str, Any]) -> None:
    options["client_flag"] = options.get("client_flag", 0) | _CLIENT_MULTI_STATEMENTS


def _add_mysql_pipeline(raw: Any, entry: ConnectionPoolEntry) -> None:
    entry.info[PIPELINE_KEY] = MysqlPipeline(raw)


def _prepare_mysql(cursor: Any, settings: DatabaseSettings) -> None:
    # REPEATABLE READ deadlocks unrelated writes on InnoDB's gap locks.
    cursor.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
    cursor.execute("SET time_zone = '+00:00', group_concat_max_len = 1073741824")
    if settings.mysql_sql_mode:
        cursor.execute("SET sql_mode = %s", [settings.mysql_sql_mode])
    if is_galera(cursor):
        # Wait for other Galera nodes' writes before any statement, not only before reads.
        # Dirty reads would skip that wait.
        cursor.execute("SET wsrep_sync_wait = 7, wsrep_dirty_reads = OFF")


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
