"""What a connection needs once it serves requests: bounded waits, and the right server."""

import os
import time
from collections.abc import Generator
from typing import Any

import orjson
from sqlalchemy import Engine, event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.pool import ConnectionPoolEntry

from placement.model.errors import Invalid, Unavailable
from placement.store.db.connections import behind_pooler, is_galera
from placement.store.db.failures import Failure, classify

_PACKET_KEY = "max_allowed_packet"


def guard(engine: Engine, timeout: float) -> None:
    """Applies to connections opened later.

    A wait for a lock ends on the server in half the `timeout`, so that only silence takes all.
    """
    guards = {"sqlite": _guard_sqlite, "postgresql": _guard_postgresql, "mysql": _guard_mysql}
    guards[engine.dialect.name](engine, timeout)

    @event.listens_for(engine, "handle_error")
    def leave_a_failed_server(context: ExceptionContext) -> None:
        # A demoted primary or a cut-off node keeps its connections, but new ones go elsewhere.
        if classify(context.original_exception, engine.dialect.name) is Failure.AWAY:
            context.is_disconnect = True


def _guard_sqlite(engine: Engine, timeout: float) -> None:
    with engine.connect() as connection:
        # A restored copy may have lost this, and then readers and writers block each other.
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        path = connection.exec_driver_sql("PRAGMA database_list").all()[0].file
    inode = os.stat(path).st_ino

    @event.listens_for(engine, "connect")
    def prepare(raw: Any, _: object) -> None:
        raw.execute(f"PRAGMA busy_timeout = {timeout * 500:.0f}")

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
    import psycopg

    class Impatient(psycopg.Connection[Any]):
        """libpq has no timeout for an answer, and TCP's miss a server that is merely stuck."""

        def wait(self, gen: Generator[Any, Any, Any], *args: Any, **options: Any) -> Any:
            return super().wait(self._until(time.monotonic() + timeout, gen), *args, **options)

        def _until(self, deadline: float, steps: Generator[Any, Any, Any]) -> Any:
            try:
                wanted = next(steps)
                while (ready := (yield wanted)) or time.monotonic() < deadline:
                    wanted = steps.send(ready)
            except StopIteration as finished:
                return finished.value
            self.pgconn.finish()
            raise psycopg.OperationalError(f"no answer in {timeout:g} s")

    @event.listens_for(engine, "do_connect")
    def connect(_: object, __: object, arguments: Any, options: dict[str, Any]) -> Impatient:
        # A standby's answers may be stale. Of several hosts in a URL, this picks the primary.
        options.setdefault("target_session_attrs", "primary")
        if "connect_timeout" not in engine.url.query:
            options["connect_timeout"] = min(options["connect_timeout"], round(timeout))
        return Impatient.connect(*arguments, **options)

    @event.listens_for(engine, "connect")
    def prepare(raw: Any, _: object) -> None:
        if not behind_pooler(raw):
            # The second frees the locks of an API host that has vanished.
            raw.execute(
                f"SET lock_timeout = {timeout * 500:.0f};"
                f"SET idle_in_transaction_session_timeout = {_idle_seconds(timeout) * 1000}"
            )


def _guard_mysql(engine: Engine, timeout: float) -> None:
    @event.listens_for(engine, "do_connect")
    def connect(_: object, __: object, ___: object, options: dict[str, Any]) -> None:
        # PyMySQL's `connect_timeout` does not cover the server's greeting.
        options.setdefault("read_timeout", timeout)
        options.setdefault("write_timeout", timeout)

    @event.listens_for(engine, "connect")
    def prepare(raw: Any, entry: ConnectionPoolEntry) -> None:
        if _is_cut_off(raw):
            raise raw.OperationalError(1047, "the Galera node is not ready")
        cursor, seconds = raw.cursor(), max(1, timeout // 2)
        cursor.execute(f"SET innodb_lock_wait_timeout = {seconds}, lock_wait_timeout = {seconds}")
        if getattr(engine.dialect, "is_mariadb", False):
            cursor.execute(f"SET idle_transaction_timeout = {_idle_seconds(timeout)}")
        cursor.execute("SELECT @@read_only, @@max_allowed_packet")
        read_only, entry.info[_PACKET_KEY] = cursor.fetchone()
        if read_only not in (0, "OFF"):
            raise raw.OperationalError(1290, "the server is read_only, so it may be stale")

    @event.listens_for(engine, "handle_error")
    def leave_a_cut_off_node(context: ExceptionContext) -> None:
        # Its failed wait for the other nodes has the code of a wait for a lock.
        if context.connection and classify(context.original_exception, "mysql") is Failure.WAITED:
            context.is_disconnect = _is_cut_off(context.connection.connection.dbapi_connection)

    @event.listens_for(engine, "handle_error")
    def refuse_what_is_too_large(context: ExceptionContext) -> Exception | None:
        # The server hangs up on such a statement, which looks like an outage and would recur.
        if context.connection is None or context.connection.invalidated:
            return None
        most, rows = context.connection.info.get(_PACKET_KEY), context.parameters
        # JSON escapes much as SQL does.
        sizes = (
            len(orjson.dumps(row, default=str, option=orjson.OPT_NON_STR_KEYS))
            for row in (rows if isinstance(rows, list) else [rows])
        )
        if not most or max(sizes, default=0) + len(context.statement or "") < most:
            return None
        context.is_disconnect = True
        detail = f"The request is too large for the database: its {_PACKET_KEY} is {most}."
        return Invalid(detail, "limit.exceeded")


def _is_cut_off(raw: Any) -> bool:
    cursor = raw.cursor()
    try:
        if not is_galera(cursor):
            return False
        cursor.execute("SHOW STATUS LIKE 'wsrep_ready'")
        return any(value == "OFF" for _, value in cursor.fetchall())
    except raw.Error:
        return True


def _idle_seconds(timeout: float) -> int:
    """How long a transaction may leave the server waiting. We compute within some, too."""
    return round(max(60, 2 * timeout))
