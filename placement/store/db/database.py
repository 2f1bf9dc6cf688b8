"""The one place where transactions begin, commit and are rerun."""

import contextlib
import logging
import os
import random
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, exc

from placement.errors import Invalid, PlacementError, Unavailable
from placement.store.db import connections, journal, reaper, serving
from placement.store.db.connections import DatabaseSettings
from placement.store.db.failures import Failure, classify
from placement.store.db.spare import SpareConnection
from placement.store.db.status import Status
from placement.store.db.transaction import LostRace, Transaction
from placement.store.history import writing

LOG = logging.getLogger(__name__)
P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[Transaction, P], T]
_AWAY = "The database is unavailable."
_BUSY = "The database is too busy."
_OTHER_SCHEMA = "The database is being restored, or has the schema of another release."
_UNSTORABLE = (
    "The database cannot store some text of this request: it is too long, or has a character "
    "that the database's encoding lacks. A database in UTF8 has them all."
)
_TIMEOUT_SECONDS = 30.0
_SILENT_AFTER_SECONDS, _SILENCE_SECONDS = 2.5, 1.0
_PAUSES = (0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.05)
# Each time some rival has won. More often than this it is no race, but a fault of ours.
_MOST_KEYS_TAKEN = 40
# Forked workers would share a seeded generator's pauses, and collide again.
_JITTER = random.SystemRandom()
# What blocks the reaper is most often another worker that is ending the same lease, which takes
# a few milliseconds. Reads allow that much, once for each blockage.
_READS_GRACE_SECONDS = 0.05


class WriteSlots:
    """How many of a process's connections its writes may take.

    A write keeps its connection while it waits for a lock, so enough writes to one locked host
    would take them all. Here writes get two thirds, and the rest is left for reads. Those that have
    already waited for a lock in vain share a third of that, so that writes to other hosts go on
    too.
    """

    def __init__(self, connections: int) -> None:
        for_writes = max(1, connections * 2 // 3)
        self._all = threading.Semaphore(for_writes)
        self._blocked = threading.Semaphore(max(1, for_writes // 3))

    @contextlib.contextmanager
    def taken(self, was_blocked: bool, deadline: float) -> Iterator[None]:
        """Raises as the pool does, if none is free by `deadline`."""
        held = []
        try:
            for slots in (self._blocked, self._all) if was_blocked else (self._all,):
                if not slots.acquire(timeout=max(0, deadline - time.monotonic())):
                    raise exc.TimeoutError("Too many writes are waiting.")
                held.append(slots)
            yield
        finally:
            for slots in held:
                slots.release()


class _Mode(Enum):
    AUTOCOMMIT = auto()
    READ = auto()
    DRY_RUN = auto()
    WRITE = auto()

    @property
    def locks(self) -> bool:
        return self in (_Mode.DRY_RUN, _Mode.WRITE)


class _LeaseOverdue(Exception):
    """The transaction is undone, and is run again when the reaper has served this ticket."""

    def __init__(self, ticket: int) -> None:
        self.ticket = ticket


class Database:
    """Runs store functions. They may be run more than once, so they do nothing else."""

    def __init__(self, settings: DatabaseSettings, history_seconds: float = 0) -> None:
        """History is kept for ever if `history_seconds` is 0."""
        self.engine = connections.create_engine(settings)
        self._spare = SpareConnection(self.engine, settings.connection_recycle_time)
        self.history_seconds = history_seconds
        self.reruns = 0
        self._write_slots = WriteSlots(settings.most_connections)
        # The reaper neither queues for the requests' connections nor, by failing, closes them.
        self._reapers_engine = connections.create_engine(replace(settings, max_pool_size=1))
        self._reaper = reaper.Reaper(self._run_for_reaper)
        self._timeout, self._silent_until = _TIMEOUT_SECONDS, 0.0
        self._is_serving = False
        self._pid = os.getpid()

    def begin_serving(self, timeout: float) -> None:
        """From now on wait only so many seconds, refuse a standby, and end overdue leases.

        Commands do none of this. A migration may take long, an export must not write, and an
        import reads a database that has no leases.
        """
        self._timeout, self._is_serving = timeout, True
        for engine in (self.engine, self._reapers_engine):
            serving.guard(engine, timeout)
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
        self._reaper.stop()
        self._spare.close()
        self.engine.dispose()
        self._reapers_engine.dispose()

    def _run(self, mode: _Mode, work: Callable[[Transaction], T]) -> T:
        if self._pid != os.getpid():  # uWSGI forks without telling Python.
            self._leave_parent()
        began = time.monotonic()
        if began < self._silent_until:
            raise Unavailable(_AWAY)
        failed: list[Failure] = []
        grace = reaper.LONGEST_WAIT_SECONDS if mode.locks else _READS_GRACE_SECONDS
        on_status = partial(self._heed_status, grace) if self._is_serving else None
        while True:
            try:
                with self._slot(mode, failed, began):
                    connection = self._spare.take()
                    try:
                        tx = Transaction(connection, on_status, is_rerun=bool(failed))
                        return self._attempt(mode, work, tx)
                    finally:
                        self._spare.give_back(connection)
            except _LeaseOverdue as overdue:
                self._reaper.wait(overdue.ticket, grace)
                # Once is enough: a lease that runs out from now on does so after this request.
                on_status = partial(self._heed_status, None)
                continue
            except exc.TimeoutError as error:
                raise _unavailable(f"{_BUSY} No connection became free.", error) from error
            except (LostRace, exc.DBAPIError) as error:
                self._raise_unless_retryable(mode, error, failed, time.monotonic() - began)
            self.reruns += 1
            time.sleep(_JITTER.uniform(0, _PAUSES[min(len(failed), len(_PAUSES)) - 1]))

    def _slot(
        self, mode: _Mode, failed: list[Failure], began: float
    ) -> contextlib.AbstractContextManager[None]:
        if not mode.locks:
            return contextlib.nullcontext()
        return self._write_slots.taken(Failure.WAITED in failed, began + self._timeout)

    def _leave_parent(self) -> None:
        self._spare.leave_parent()
        self.engine.dispose(close=False)
        self._reapers_engine.dispose(close=False)
        self._reaper = reaper.Reaper(self._run_for_reaper)
        self._pid = os.getpid()

    def _heed_status(self, grace: float | None, status: Status) -> None:
        """Without `grace`, the request has waited for the reaper already."""
        if status is Status.STANDBY and serving.refuses_standby(self.engine):
            LOG.error("%s The server is a standby, so its answers may be stale.", _AWAY)
            self.engine.dispose()  # New connections may find the primary.
            raise Unavailable(_AWAY)
        if status is Status.OTHER_SCHEMA:
            LOG.error(_OTHER_SCHEMA)
            raise Unavailable(_OTHER_SCHEMA)
        if status is Status.LEASE_OVERDUE and grace is not None:
            ticket = self._reaper.ask()
            if self._reaper.seconds_to_wait(grace) > 0:
                raise _LeaseOverdue(ticket)

    def _run_for_reaper(self, work: Callable[[Transaction], T], lock_wait: float | None) -> T:
        mode = _Mode.AUTOCOMMIT if lock_wait is None else _Mode.WRITE
        with self._reapers_engine.connect() as connection:
            return self._attempt(mode, work, Transaction(connection), lock_wait)

    def _raise_unless_retryable(
        self, mode: _Mode, error: Exception, failed: list[Failure], waited: float
    ) -> None:
        """Add to the ways in which a transaction has `failed`, and raise unless it may be rerun."""
        lost = isinstance(error, LostRace)
        kind = Failure.ROLLED_BACK if lost else classify(error, self.engine.dialect.name)
        failed.append(kind)
        if kind is Failure.BUG or failed.count(Failure.KEY_TAKEN) > _MOST_KEYS_TAKEN:
            raise error
        if kind is Failure.UNSTORABLE:
            raise Invalid(_UNSTORABLE, "database.unstorable_text") from error
        if kind is Failure.FULL:
            raise _unavailable(_AWAY, error) from error
        if kind is Failure.AWAY:
            was_silent = waited >= min(self._timeout, _SILENT_AFTER_SECONDS)
            if not was_silent and failed.count(kind) == 1:
                return  # Most likely the connection had died while idle in the pool.
            if was_silent and not mode.locks:
                # Searches queue for the index, and each in turn would wait as long again. A write
                # that hangs proves nothing about reads.
                self._silent_until = time.monotonic() + _SILENCE_SECONDS
            raise _unavailable(_AWAY, error) from error
        if kind is Failure.CANCELLED or waited >= self._timeout:
            raise _unavailable(_BUSY, error) from error

    def _attempt(
        self,
        mode: _Mode,
        work: Callable[[Transaction], T],
        tx: Transaction,
        lock_wait: float | None = None,
    ) -> T:
        if mode is _Mode.AUTOCOMMIT:
            return _with_status(work, tx)
        connection = tx.connection
        if mode.locks:
            begin = connections.write(connection, lock_wait)
        else:
            begin = connections.snapshot(tx.dialect)
        try:
            for statement in begin:
                tx.command(statement)
            result = _with_status(work, tx)
            if mode is _Mode.WRITE:
                writing.append(tx, self.history_seconds)
                journal.append(tx)
                _commit(tx)
            else:
                tx.command("ROLLBACK")
                tx.flush()
        except BaseException:
            _roll_back(connection)
            raise
        return result


def _with_status(work: Callable[[Transaction], T], tx: Transaction) -> T:
    """Work that found no row has not heard the status, and its answer depends on it no less."""
    try:
        result = work(tx)
    except PlacementError as refusal:
        if not (isinstance(refusal, Unavailable) or tx.has_failed):
            tx.check_status()
        raise
    tx.check_status()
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
