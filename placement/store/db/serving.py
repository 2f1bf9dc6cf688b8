"""What a connection needs once it serves requests: bounded waits, and the right server."""

import os
from typing import Any

from sqlalchemy import Engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.pool import ConnectionPoolEntry

from placement.errors import Unavailable
from placement.store.db.connections import (
    WRITE_SETTINGS_KEY,
    behind_pooler,
    connect_to_postgresql,
    limit_lock_waits,
)
from placement.store.db.failures import Failure, classify
from placement.store.db.mysql_pipeline import is_cut_off


def guard(engine: Engine, timeout: float) -> None:
    """Applies to connections opened later. Only a silent server takes the whole `timeout`."""
    guards = {"sqlite": _guard_sqlite, "postgresql": _guard_postgresql, "mysql": _guard_mysql}
    guards[engine.dialect.name](engine, timeout)

    @event.listens_for(engine, "handle_error")
    def leave_a_failed_server(context: ExceptionContext) -> None:
        # A demoted primary or a cut-off node keeps its connections, but new ones go elsewhere.
        if classify(context.original_exception, engine.dialect.name) is Failure.AWAY:
            context.is_disconnect = True


def refuses_standby(engine: Engine) -> bool:
    """True unless the URL asks libpq for a standby in so many words."""
    return engine.url.query.get("target_session_attrs", "primary") in ("primary", "read-write")


def _guard_sqlite(engine: Engine, timeout: float) -> None:
    with engine.connect() as connection:
        # A restored copy may have lost this, and then readers and writers block each other.
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        path = connection.exec_driver_sql("PRAGMA database_list").all()[0].file
    inode = os.stat(path).st_ino

    @event.listens_for(engine, "connect")
    def prepare(raw: Any, _: object) -> None:
        raw.execute(limit_lock_waits(engine.dialect, _lock_wait(timeout)))

    def expect_same_file(*_: object) -> None:
        # SQLite would go on acknowledging writes to a file that has no name any more.
        try:
            same = os.stat(path).st_ino == inode
        except OSError:
            same = False
        if not same:
            raise Unavailable("The database's file was moved or replaced: restart the service.")

    event.listen(engine, "do_connect", expect_same_file)
    event.listen(engine, "checkout", expect_same_file)


def _guard_postgresql(engine: Engine, timeout: float) -> None:
    from placement.store.db import postgresql  # It needs psycopg, which is an extra.

    impatient = postgresql.impatient(timeout)

    def limits(scope: str) -> list[str]:
        # The second frees the locks of an API host that has vanished.
        return [
            limit_lock_waits(engine.dialect, _lock_wait(timeout), scope),
            f"SET {scope} idle_in_transaction_session_timeout = {_idle_seconds(timeout) * 1000}",
        ]

    event.remove(engine, "do_connect", connect_to_postgresql)

    @event.listens_for(engine, "do_connect")
    def connect(_: object, __: object, ___: object, options: dict[str, Any]) -> Any:
        if "connect_timeout" not in engine.url.query:
            options["connect_timeout"] = min(options["connect_timeout"], round(timeout))
        return postgresql.connect_to_primary(options, impatient)  # A standby may be stale.

    @event.listens_for(engine, "connect")
    def prepare(raw: Any, entry: ConnectionPoolEntry) -> None:
        if behind_pooler(raw):  # Each transaction may get another session.
            entry.info[WRITE_SETTINGS_KEY] = limits("LOCAL")
        else:
            raw.execute(";".join(limits("SESSION")))


def _guard_mysql(engine: Engine, timeout: float) -> None:
    @event.listens_for(engine, "do_connect")
    def connect(_: object, __: object, ___: object, options: dict[str, Any]) -> None:
        # PyMySQL's `connect_timeout` does not cover the server's greeting.
        options.setdefault("read_timeout", timeout)
        options.setdefault("write_timeout", timeout)

    @event.listens_for(engine, "connect")
    def prepare(raw: Any, entry: ConnectionPoolEntry) -> None:
        if is_cut_off(raw):
            raise raw.OperationalError(1047, "the Galera node is not ready")
        cursor = raw.cursor()
        cursor.execute(limit_lock_waits(engine.dialect, _lock_wait(timeout)))
        if getattr(engine.dialect, "is_mariadb", False):
            cursor.execute(f"SET idle_transaction_timeout = {_idle_seconds(timeout)}")
        cursor.execute("SELECT @@read_only")
        (read_only,) = cursor.fetchone()
        if read_only not in (0, "OFF"):
            raise raw.OperationalError(1290, "the server is read_only, so it may be stale")

    @event.listens_for(engine, "handle_error")
    def leave_a_cut_off_node(context: ExceptionContext) -> None:
        # Its failed wait for the other nodes has the code of a wait for a lock, which cannot be
        # the cause while connecting.
        if classify(context.original_exception, "mysql") is Failure.WAITED:
            link = context.connection
            context.is_disconnect = not link or is_cut_off(link.connection.dbapi_connection)


def _lock_wait(timeout: float) -> float:
    """After so long a write gives its connection back, and tries again in its turn."""
    return min(1.0, timeout / 2)


def _idle_seconds(timeout: float) -> int:
    """How long a transaction may leave the server waiting. We compute within some, too."""
    return round(max(60, 2 * timeout))
