"""All that both schemas can hold, by name and UUID. Each direction of a copy goes through it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Column, Table, func, select

from placement.errors import SetupError
from placement.model.inventory import Inventory
from placement.store.db.transaction import Transaction

Progress = Callable[[str, int], None]
"""Told what is about to be written, and how many rows."""


class Times(NamedTuple):
    created_at: float
    updated_at: float


class ProviderRecord(NamedTuple):
    name: str
    parent_uuid: str | None
    root_uuid: str
    generation: int
    times: Times


class ConsumerRecord(NamedTuple):
    project_id: str
    user_id: str
    consumer_type: str | None
    generation: int
    times: Times


class Totals(NamedTuple):
    providers: int
    inventories: int
    provider_traits: int
    provider_aggregates: int
    consumers: int
    allocations: int
    units_in_inventory: int
    units_allocated: int


@dataclass(slots=True)
class Contents:
    """Names and providers are in the order of their creation."""

    classes: dict[str, Times] = field(default_factory=dict)
    traits: dict[str, Times] = field(default_factory=dict)
    providers: dict[str, ProviderRecord] = field(default_factory=dict)
    inventories: dict[tuple[str, str], tuple[Inventory, Times]] = field(default_factory=dict)
    """By provider and class."""
    provider_traits: list[tuple[str, str]] = field(default_factory=list)
    provider_aggregates: list[tuple[str, str]] = field(default_factory=list)
    consumers: dict[str, ConsumerRecord] = field(default_factory=dict)
    allocations: dict[tuple[str, str, str], int] = field(default_factory=dict)
    """By consumer, provider and class."""

    def totals(self) -> Totals:
        return Totals(
            len(self.providers),
            len(self.inventories),
            len(self.provider_traits),
            len(self.provider_aggregates),
            len(self.consumers),
            len(self.allocations),
            sum(inventory.total for inventory, _ in self.inventories.values()),
            sum(self.allocations.values()),
        )

    def usage(self) -> dict[tuple[str, str], int]:
        """By provider and class."""
        used: dict[tuple[str, str], int] = defaultdict(int)
        for (_, provider, name), amount in self.allocations.items():
            used[provider, name] += amount
        return used


class Report:
    """What could not be copied as it was: for each kind of case, the things concerned."""

    def __init__(self) -> None:
        self.cases: dict[str, list[str]] = {}

    def note(self, kind: str, subject: str) -> None:
        self.cases.setdefault(kind, []).append(subject)


class Tally:
    """Has the database itself count what it holds."""

    def __init__(self, tables: list[Table], *amounts: Column[int]) -> None:
        """Both in the order of `Totals`."""
        self._statements = [select(func.count()).select_from(table) for table in tables]
        self._statements += [select(func.coalesce(func.sum(column), 0)) for column in amounts]

    def __call__(self, tx: Transaction) -> Totals:
        return Totals(*(int(tx.rows(statement)[0][0]) for statement in self._statements))

    def expect(self, tx: Transaction, expected: Totals) -> Totals:
        found = self(tx)
        for name, ours, theirs in zip(Totals._fields, expected, found, strict=True):
            if ours != theirs:
                raise SetupError(
                    f"The copy was undone: {ours} {name.replace('_', ' ')} were written, but the "
                    f"database has {theirs}. Is something else writing to it?"
                )
        return found
