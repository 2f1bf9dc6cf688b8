"""Migrating on MySQL and MariaDB, where no transaction can hold a change of schema.

A migration that is killed leaves part of its work, so a statement whose work is there already is
skipped. And only one process may migrate at a time, on whichever node of a Galera cluster.
"""

import contextlib
import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from sqlalchemy import Connection, Engine, event, exc, text

from placement.errors import SetupError
from placement.store.db.failures import Failure, classify
from placement.store.db.mysql_pipeline import is_galera

LOG = logging.getLogger(__name__)

_NAMED_LOCK = "SELECT GET_LOCK(SHA1(CONCAT('placement ', DATABASE())), 3600)"
# A table, column, index or constraint that was to be made is there, or one to be dropped is gone.
_SCHEMA_IS_SO_ALREADY = (1050, 1060, 1061, 1826, 1051, 1091)
_DUPLICATE_KEY, _NO_SUCH_TABLE = 1062, 1146
# MariaDB says that a foreign key is there only in the text of a general error.
_CANNOT_CREATE_TABLE, _FOREIGN_KEY_EXISTS = 1005, "errno: 121"

_BEAT_SECONDS = 0.5
_MOST_BEATS_MISSED = 30


@contextlib.contextmanager
def migrating(connection: Connection) -> Iterator[None]:
    """The caller closes the connection afterwards, which frees a named lock."""
    with contextlib.ExitStack() as stack:
        if is_galera(connection.connection.cursor()):
            stack.enter_context(_ClusterLock(connection.engine).held(connection))
        else:
            _take_named_lock(connection)
        stack.enter_context(_skipping_what_is_done(connection))
        yield


def _take_named_lock(connection: Connection) -> None:
    if not connection.exec_driver_sql(_NAMED_LOCK).scalar():
        raise SetupError("Another process has been migrating the database for an hour.")


@contextlib.contextmanager
def _skipping_what_is_done(connection: Connection) -> Iterator[None]:
    def execute(cursor: Any, statement: str, parameters: Any, context: Any) -> bool:
        if context.root_connection is not connection or not (context.isddl or context.isinsert):
            return False
        run = cursor.executemany if context.executemany else cursor.execute
        # The driver splits a long insert, which must be there whole or not at all.
        plain = connection.connection.cursor()
        plain.execute("BEGIN")
        try:
            run(statement, parameters)
        except connection.dialect.loaded_dbapi.Error as error:
            if not _is_done_already(error, inserting=context.isinsert):
                raise
            plain.execute("ROLLBACK")
        else:
            plain.execute("COMMIT")
        return True

    with _listening(connection.engine, execute, "do_execute", "do_executemany"):
        yield


def _is_done_already(error: Exception, *, inserting: bool) -> bool:
    code = error.args[0]
    if inserting:
        return bool(code == _DUPLICATE_KEY)
    if code == _CANNOT_CREATE_TABLE:
        return _FOREIGN_KEY_EXISTS in str(error)
    return code in _SCHEMA_IS_SO_ALREADY


@contextlib.contextmanager
def _listening(target: object, listener: Callable[..., Any], *names: str) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for name in names:
            event.listen(target, name, listener)
            stack.callback(event.remove, target, name, listener)
        yield


class _ClusterLock:
    """The one row of a table that exists only meanwhile. Galera's named locks span no nodes.

    The holder keeps raising `beats`, and one that was killed is known by its silence. That is
    counted in a waiter's own writes and not in seconds, since a long change of schema holds up
    every write in the cluster, the holder's too.
    """

    _CREATE = (
        "CREATE TABLE IF NOT EXISTS migration_lock (id INTEGER PRIMARY KEY, "
        "holder CHAR(32) NOT NULL, beats BIGINT NOT NULL, polls BIGINT NOT NULL)"
    )
    _POLL = (
        "INSERT INTO migration_lock VALUES (1, :me, 0, 0) ON DUPLICATE KEY UPDATE polls = polls + 1"
    )
    _READ = "SELECT holder, beats FROM migration_lock"
    _BEAT = "UPDATE migration_lock SET beats = beats + 1 WHERE holder = :me"
    _TAKE_OVER = "UPDATE migration_lock SET holder = :me WHERE holder = :holder AND beats = :beats"

    def __init__(self, engine: Engine) -> None:
        self._engine, self._me = engine, secrets.token_hex(16)
        self._finished = threading.Event()

    @contextlib.contextmanager
    def held(self, connection: Connection) -> Iterator[None]:
        self._take()
        beating = threading.Thread(target=self._beat, daemon=True)
        beating.start()
        try:
            with _listening(connection, self._expect_held, "before_cursor_execute"):
                yield
        finally:
            self._finished.set()
            beating.join()
        self._expect_held()
        self._run("DROP TABLE migration_lock")

    def _take(self) -> None:
        last_seen, missed = None, 0
        while True:
            try:
                self._run(self._POLL)
                seen = self._run(self._READ)
                if seen and seen.holder == self._me:
                    return
                if seen and last_seen is None:
                    LOG.warning("Another process is migrating the database. Waiting for it.")
                last_seen, missed = seen, missed + 1 if seen == last_seen else 0
                if seen and missed >= _MOST_BEATS_MISSED:
                    self._run(self._TAKE_OVER, **seen._mapping)
            except exc.DBAPIError as error:
                if error.orig and error.orig.args[0] == _NO_SUCH_TABLE:
                    self._run(self._CREATE)
                    continue
                if classify(error, "mysql") not in (Failure.ROLLED_BACK, Failure.WAITED):
                    raise
            time.sleep(_BEAT_SECONDS)

    def _beat(self) -> None:
        while not self._finished.wait(_BEAT_SECONDS):
            with contextlib.suppress(exc.DBAPIError):  # It may collide with a waiter's write.
                self._run(self._BEAT)

    def _expect_held(self, *_: object) -> None:
        """A holder that was only suspended must not go on beside the one that took over."""
        seen = self._run(self._READ)
        if not seen or seen.holder != self._me:
            raise SetupError("Another process took over the migration, since this one had stalled.")

    def _run(self, statement: str, **values: object) -> Any:
        with self._engine.connect() as connection:
            result = connection.execute(text(statement), {"me": self._me, **values})
            return result.first() if result.returns_rows else None
