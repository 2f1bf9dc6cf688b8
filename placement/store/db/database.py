"""The one place where transactions begin, commit and are rerun."""

import contextlib
import logging
import os
import random
import time
from collections.abc import Callable
from enum import Enum, auto
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, exc

from placement.model.author import NOBODY, current_author
from placement.model.errors import Unavailable
from placement.store import history
from placement.store.claims import expiry
from placement.store.db import connections, journal, serving
from placement.store.db.connections import DatabaseSettings
from placement.store.db.failures import Failure, classify
from placement.store.db.transaction import LeasesOverdue, LostRace, Transaction

LOG = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[Transaction, P], T]

_AWAY = "The database is unavailable."
_TIMEOUT_SECONDS = 30.0
_SILENCE_SECONDS = 1.0
_PAUSES = (0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.05)
# Each time some rival has won. More often than this it is no race, but a fault of ours.
_MOST_KEYS_TAKEN = 40
# Forked workers would share a seeded generator's pauses, and collide again.
_JITTER = random.SystemRandom()


class _Mode(Enum):
    AUTOCOMMIT = auto()
    READ = auto()
    DRY_RUN = auto()
    WRITE = auto()


class Database:
    """Runs store functions. They may be run more than once, so they do nothing else."""

    def __init__(self, settings: DatabaseSettings, history_seconds: float = 0) -> None:
        """History is kept for ever if `history_seconds` is 0."""
        self.engine = connections.create_engine(settings)
        self.history_seconds = history_seconds
        self.reruns = 0
        self._beginnings = connections.BEGINNINGS[self.engine.dialect.name]
        self._timeout, self._silent_until = _TIMEOUT_SECONDS, 0.0
        self._pid = os.getpid()

    def begin_serving(self, timeout: float) -> None:
        """From now on wait only so many seconds. Migrations and imports may take much longer."""
        self._timeout = timeout
        serving.guard(self.engine, timeout)
        self.disconnect()

    def read_autocommit(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Read without a snapshot: each statement is consistent only in itself."""
        return self._run(_Mode.AUTOCOMMIT, lambda tx: work(tx, *args, **kwargs))

    def read(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Read from one snapshot."""
        return self._run(_Mode.READ, lambda tx: work(tx, *args, **kwargs))

    def write(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Write all or nothing, with its history and its entry in the journal."""
        return self._run(_Mode.WRITE, lambda tx: work(tx, *args, **kwargs))

    def dry_run(self, work: Work[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a write and undo it."""
        return self._run(_Mode.DRY_RUN, lambda tx: work(tx, *args, **kwargs))

    def disconnect(self) -> None:
        """Close idle connections. New ones open as they are needed."""
        self.engine.dispose()

    def _run(self, mode: _Mode, work: Callable[[Transaction], T], reaped: bool = False) -> T:
        if self._pid != os.getpid():  # uWSGI forks without telling Python.
            self.engine.dispose(close=False)
            self._pid = os.getpid()
        began = time.monotonic()
        if began < self._silent_until:
            raise Unavailable(_AWAY)
        failed: list[Failure] = []
        while True:
            try:
                with self.engine.connect() as connection:
                    return self._attempt(mode, work, connection, reaped)
            except LeasesOverdue:
                self._reap()
                reaped = True
                continue
            except exc.TimeoutError as error:
                raise _unavailable("No connection to the database became free.", error) from error
            except (LostRace, exc.DBAPIError) as error:
                self._raise_unless_retryable(error, failed, time.monotonic() - began)
            self.reruns += 1
            time.sleep(_JITTER.uniform(0, _PAUSES[min(len(failed), len(_PAUSES)) - 1]))

    def _reap(self) -> None:
        token = current_author.set(NOBODY)  # The caller merely happened to notice.
        try:
            while self._run(_Mode.WRITE, expiry.reap, reaped=True):
                pass
        finally:
            current_author.reset(token)

    def _raise_unless_retryable(
        self, error: Exception, failed: list[Failure], waited: float
    ) -> None:
        """Add to the ways in which a transaction has `failed`, and raise unless it may be rerun."""
        lost = isinstance(error, LostRace)
        kind = Failure.ROLLED_BACK if lost else classify(error, self.engine.dialect.name)
        failed.append(kind)
        if kind is Failure.BUG or failed.count(Failure.KEY_TAKEN) > _MOST_KEYS_TAKEN:
            raise error
        if kind is Failure.AWAY:
            if waited >= _SILENCE_SECONDS:
                # Threads queue for the index, and each in turn would wait as long again.
                self._silent_until = time.monotonic() + _SILENCE_SECONDS
            elif failed.count(kind) == 1:
                return  # Most likely the connection had died while idle in the pool.
            raise _unavailable(_AWAY, error) from error
        if waited >= self._timeout:
            raise _unavailable("The database is too busy.", error) from error

    def _attempt(
        self, mode: _Mode, work: Callable[[Transaction], T], connection: Connection, reaped: bool
    ) -> T:
        tx = Transaction(connection, leases_reaped=reaped)
        if mode is _Mode.AUTOCOMMIT:
            return work(tx)
        beginnings = self._beginnings
        try:
            for statement in beginnings.snapshot if mode is _Mode.READ else beginnings.write:
                tx.command(statement)
            result = work(tx)
            if mode is _Mode.WRITE:
                history.append(tx, self.history_seconds)
                journal.append(tx)
                _commit(tx)
            else:
                tx.command("ROLLBACK")
                tx.flush()
        except BaseException:
            _roll_back(connection)
            raise
        return result


def _commit(tx: Transaction) -> None:
    tx.flush()  # A failure up to here is known to have committed nothing.
    try:
        tx.command("COMMIT")
        tx.flush()
    except exc.DBAPIError as error:
        if classify(error, tx.dialect.name) is Failure.ROLLED_BACK:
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
