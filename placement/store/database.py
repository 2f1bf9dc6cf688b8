"""The one place where transactions begin, commit and are rerun."""

import contextlib
import logging
import random
import time
from collections.abc import Callable
from enum import Enum, auto
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, exc

from placement.model.errors import Unavailable
from placement.store import engine, expiry, history, journal
from placement.store.engine import DatabaseSettings
from placement.store.transaction import LeasesOverdue, LostRace, Transaction

LOG = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[Transaction, P], T]

_PATIENCE_SECONDS = 30.0
_LONGEST_PAUSE_SECONDS = 0.05


class _Mode(Enum):
    GLANCE = auto()
    READ = auto()
    REHEARSE = auto()
    WRITE = auto()


class Database:
    """Runs store functions. They may be run more than once, so they do nothing else."""

    def __init__(self, settings: DatabaseSettings, history_seconds: float = 0) -> None:
        """History is kept for ever if `history_seconds` is 0."""
        self.engine = engine.create_engine(settings)
        self.history_seconds = history_seconds
        self._beginnings = engine.BEGINNINGS[self.engine.dialect.name]

    def glance(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Read without a snapshot: each statement is consistent only in itself."""
        return self._run(_Mode.GLANCE, lambda tx: work(tx, *args, **kwargs))

    def read(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Read from one snapshot."""
        return self._run(_Mode.READ, lambda tx: work(tx, *args, **kwargs))

    def write(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Write all or nothing, with its history and its entry in the journal."""
        return self._run(_Mode.WRITE, lambda tx: work(tx, *args, **kwargs))

    def rehearse(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a write and undo it."""
        return self._run(_Mode.REHEARSE, lambda tx: work(tx, *args, **kwargs))

    def disconnect(self) -> None:
        """Close idle connections. New ones open as they are needed."""
        self.engine.dispose()

    def _run(self, mode: _Mode, work: Callable[[Transaction], T], reaped: bool = False) -> T:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        pause, reconnected = 0.001, False
        while True:
            try:
                with self.engine.connect() as connection:
                    return self._attempt(mode, work, Transaction(connection, leases_reaped=reaped))
            except LeasesOverdue:
                while self._run(_Mode.WRITE, expiry.reap, reaped=True):
                    pass
                reaped = True
                continue
            except LostRace as error:
                cause: Exception = error
            except exc.TimeoutError as error:
                raise _unavailable("No connection to the database became free.", error) from error
            except exc.DBAPIError as error:
                if error.connection_invalidated and not reconnected:
                    reconnected = True  # Most likely it had died while idle in the pool.
                elif not engine.is_lost_race(error):
                    if engine.is_outage(error):
                        raise _unavailable("The database is unavailable.", error) from error
                    raise
                cause = error
            if time.monotonic() > deadline:
                raise _unavailable("The database is too busy.", cause) from cause
            time.sleep(random.uniform(0, pause))
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _attempt(self, mode: _Mode, work: Callable[[Transaction], T], tx: Transaction) -> T:
        if mode is _Mode.GLANCE:
            return work(tx)
        connection, beginnings = tx.connection, self._beginnings
        try:
            for statement in beginnings.snapshot if mode is _Mode.READ else beginnings.write:
                connection.exec_driver_sql(statement)
            result = work(tx)
            if mode is _Mode.WRITE:
                history.append(tx, self.history_seconds)
                journal.append(tx)
                _commit(connection)
            else:
                # A rollback makes psycopg forget its prepared statements.
                connection.exec_driver_sql("COMMIT" if mode is _Mode.READ else "ROLLBACK")
        except BaseException:
            _roll_back(connection)
            raise
        return result


def _commit(connection: Connection) -> None:
    try:
        connection.exec_driver_sql("COMMIT")
    except exc.DBAPIError as error:
        if engine.is_lost_race(error):
            raise
        # It may have been committed, so it must not be rerun.
        raise _unavailable(
            "The database failed during the commit. Read before you write again.", error
        ) from error


def _roll_back(connection: Connection) -> None:
    if not connection.invalidated:
        try:
            connection.exec_driver_sql("ROLLBACK")
        except exc.DBAPIError:
            with contextlib.suppress(exc.DBAPIError):
                connection.invalidate()


def _unavailable(detail: str, cause: Exception) -> Unavailable:
    LOG.error("%s %s", detail, getattr(cause, "orig", cause))
    return Unavailable(detail)
