"""What a store function works through. `Database` begins, commits and reruns it."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine, Executable, Insert, Select

from placement.model.provider import Provider, UsageUpdate
from placement.store.db import clock, status
from placement.store.db.direct import Direct, row_maker
from placement.store.db.status import Status

# Well below SQLite's 32,766 parameters.
_KEYS_PER_STATEMENT = 10_000


class LostRace(Exception):
    """Another write got in between. The transaction is rerun."""


@dataclass(slots=True)
class Changes:
    """What workers must learn in order to follow some writes."""

    usage: dict[str, UsageUpdate] = field(default_factory=dict)
    reload: set[str] = field(default_factory=set)
    """Providers that changed in more than usage, or appeared, or went."""
    names: bool = False
    everything: bool = False
    growth: dict[str, dict[str, int]] = field(default_factory=dict)
    """By project and class, what consumers gained. What others lost is not taken off."""

    def add_growth(self, project_id: str, name: str, amount: int) -> None:
        of_project = self.growth.setdefault(project_id, {})
        of_project[name] = of_project.get(name, 0) + amount

    @property
    def beyond_usage(self) -> bool:
        return bool(self.reload or self.names or self.everything)


class Event(NamedTuple):
    """A line of history."""

    action: str
    before: object
    after: object
    provider_uuid: str | None = None
    consumer_uuid: str | None = None


class Transaction:
    def __init__(
        self,
        connection: Connection,
        on_status: Callable[[Status], None] | None = None,
        is_rerun: bool = False,
    ) -> None:
        """`on_status` is called at most once, if the status is anything but sound."""
        self._connection = connection
        self.dialect, self.is_rerun = connection.dialect, is_rerun
        self.now = clock.now(connection)
        # Not from `random`, which some servers do not reseed when they fork.
        self.token = os.urandom(8).hex()
        """Identifies a write in the journal and in the history."""
        self.locked: dict[str, Provider] = {}
        """The providers that this transaction has locked, as they are now."""
        self.changes = Changes()
        self.may_have_freed = False
        """Whether it has rewritten the allocations of a consumer that existed."""
        self.events: list[Event] = []
        self._on_status = on_status
        self._direct = Direct.over(connection)

    @property
    def connection(self) -> Connection:
        self.flush()
        return self._connection

    @property
    def engine(self) -> Engine:
        return self._connection.engine

    @property
    def has_failed(self) -> bool:
        return self._connection.invalidated

    def rows(self, statement: Executable, **parameters: object) -> Sequence[Any]:
        if not (self._on_status and isinstance(statement, Select)):
            return self._rows(statement, parameters)
        if not (rows := self._rows(status.added_to(statement), parameters)):
            return rows
        self._report(rows[0][-1])
        make_row = row_maker(rows[0]._fields[:-1])
        return [make_row(row[:-1]) for row in rows]

    def count(self, statement: Executable, **parameters: object) -> int:
        """Run a write now, and return the number of rows that matched."""
        if self._direct and self._direct.queue(statement, parameters):
            return self._direct.count()
        return self.connection.execute(statement, parameters).rowcount

    def run(self, statement: Executable, **parameters: object) -> None:
        """Run a write. It may travel with the next statement that has an answer, and fail there."""
        if not (self._direct and self._direct.queue(statement, parameters)):
            self.connection.execute(statement, parameters)

    def run_each(self, statement: Executable, rows: Sequence[Mapping[str, object]]) -> None:
        """`run` for each of these sets of parameters."""
        if not self._direct:
            self.connection.execute(statement, list(rows))
        elif isinstance(statement, Insert):
            self._direct.queue_rows(statement, rows)
        else:
            for row in rows:
                self.run(statement, **row)

    def count_and_read_among(
        self, write: Executable, read: Executable, keys: Collection[Any]
    ) -> tuple[int, list[Any]]:
        """`count_among` and then `rows_among`, which travel together."""
        count, rows = 0, list[Any]()
        for some in _chunks(keys):
            if self._direct:
                self.run(write, keys=some)
                rows += self.rows(read, keys=some)
                count += self._direct.counts[-2]
            elif matched := self.count(write, keys=some):
                rows += self.rows(read, keys=some)
                count += matched
        return count, rows

    def command(self, text: str) -> None:
        """The same for fixed SQL, such as `BEGIN`."""
        if self._direct:
            self._direct.queue_text(text)
        else:
            self._connection.exec_driver_sql(text)

    def flush(self) -> None:
        """Wait until all that was given to `run` and `command` has been done."""
        if self._direct:
            self._direct.flush()

    def rows_among(
        self, statement: Executable, keys: Collection[Any], **parameters: object
    ) -> list[Any]:
        """Run a statement that has an `Among`, for any number of keys."""
        return [
            row for some in _chunks(keys) for row in self.rows(statement, keys=some, **parameters)
        ]

    def count_among(self, statement: Executable, keys: Collection[Any]) -> int:
        return sum(self.count(statement, keys=some) for some in _chunks(keys))

    def run_among(self, statement: Executable, keys: Collection[Any], **parameters: object) -> None:
        for some in _chunks(keys):
            self.run(statement, keys=some, **parameters)

    def check_status(self) -> None:
        """Ask for the status now, unless some query has brought it along."""
        if self._on_status:
            self._report(self._rows(status.QUERY, {})[0][0])

    def _report(self, found: int) -> None:
        on_status, self._on_status = self._on_status, None
        if on_status and found:
            on_status(Status(found))

    def _rows(self, statement: Executable, parameters: Mapping[str, object]) -> Sequence[Any]:
        if self._direct and (compiled := self._direct.queue(statement, parameters)):
            return self._direct.rows(compiled)
        return self.connection.execute(statement, parameters).all()


def _chunks(keys: Collection[Any]) -> Iterator[list[Any]]:
    ordered = sorted(keys)  # So that locks are taken in one order.
    for start in range(0, len(ordered), _KEYS_PER_STATEMENT):
        yield ordered[start : start + _KEYS_PER_STATEMENT]
