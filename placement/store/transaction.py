"""What a store function works through. `Database` begins, commits and reruns it."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable

from placement.model.provider import Provider, UsageUpdate
from placement.store import direct

# Well below SQLite's 32,766 parameters.
_KEYS_PER_STATEMENT = 10_000


class LostRace(Exception):
    """Another write got in between. The transaction is rerun."""


class LeasesOverdue(Exception):
    """A lease has run out. It is reaped, and the transaction is rerun."""


@dataclass(slots=True)
class Changes:
    """What workers must learn in order to follow some writes."""

    usage: dict[str, UsageUpdate] = field(default_factory=dict)
    reload: set[str] = field(default_factory=set)
    """Providers that changed in more than usage, or appeared, or went."""
    names: bool = False
    everything: bool = False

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
    def __init__(self, connection: Connection, *, leases_reaped: bool = False) -> None:
        self.connection = connection
        self.dialect = connection.dialect
        self.now = time.time()
        self.locked: dict[str, Provider] = {}
        """The providers that this transaction has locked, as they are now."""
        self.changes = Changes()
        self.events: list[Event] = []
        self._leases_reaped = leases_reaped
        self._direct = direct.is_possible(connection)

    def rows(self, statement: Executable, **parameters: object) -> Sequence[Any]:
        if self._direct and (compiled := direct.compiled(self.connection, statement, parameters)):
            return compiled.rows(self.connection, parameters)
        return self.connection.execute(statement, parameters).all()

    def run(self, statement: Executable, **parameters: object) -> int:
        """Returns the number of rows that matched."""
        if self._direct and (compiled := direct.compiled(self.connection, statement, parameters)):
            return int(compiled.run(self.connection, parameters).rowcount)
        return self.connection.execute(statement, parameters).rowcount

    def command(self, text: str) -> None:
        """Run fixed SQL, such as `BEGIN`."""
        if self._direct:
            direct.execute(self.connection, text)
        else:
            self.connection.exec_driver_sql(text)

    def rows_among(
        self, statement: Executable, keys: Collection[Any], **parameters: object
    ) -> list[Any]:
        """Run a statement that has an `Among`, for any number of keys."""
        return [
            row for some in _chunks(keys) for row in self.rows(statement, keys=some, **parameters)
        ]

    def run_among(self, statement: Executable, keys: Collection[Any], **parameters: object) -> int:
        return sum(self.run(statement, keys=some, **parameters) for some in _chunks(keys))

    def heed_leases(self, rows: Sequence[Any]) -> None:
        """`rows` end in `LEASES_OVERDUE`. Once is enough: what expires later is a later event."""
        if rows and rows[0][-1] and not self._leases_reaped:
            raise LeasesOverdue


def _chunks(keys: Collection[Any]) -> Iterator[list[Any]]:
    ordered = sorted(keys)  # So that locks are taken in one order.
    for start in range(0, len(ordered), _KEYS_PER_STATEMENT):
        yield ordered[start : start + _KEYS_PER_STATEMENT]
