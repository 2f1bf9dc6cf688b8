"""Reading the peer's rows as they are, at any revision."""

import functools
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Table, column, func, inspect, null, select

from placement.errors import SetupError, listed, quoted
from placement.model.inventory import Inventory
from placement.store.db.transaction import Transaction
from placement.store.openstack import tables as p
from placement.store.openstack.contents import Tally, Totals

TALLY = Tally(
    [
        *(p.providers, p.inventories, p.provider_traits),
        *(p.provider_aggregates, p.consumers, p.allocations),
    ],
    p.inventories.c.total,
    p.allocations.c.used,
)

_TIMES = ("created_at", "updated_at")
_STOCK = ("resource_provider_id", "resource_class_id")

Rows = Sequence[Any]


class SourceTables(NamedTuple):
    totals: Totals
    classes: Rows
    traits: Rows
    providers: Rows
    inventories: Rows
    provider_traits: Rows
    aggregates: Rows
    provider_aggregates: Rows
    projects: Rows
    users: Rows
    consumer_types: Rows
    consumers: Rows
    allocations: Rows


def read(tx: Transaction) -> SourceTables:
    """Call within one snapshot."""
    inspector = inspect(tx.connection)
    present = set(inspector.get_table_names())
    _expect_peer(tx, present)

    def rows(table: Table, *names: str) -> Rows:
        if table.name not in present:
            return []
        has = {found["name"] for found in inspector.get_columns(table.name)}
        if missing := set(names) - has - {"consumer_type_id"}:
            raise SetupError(f"The source's table {table.name} lacks {listed(sorted(missing))}.")
        # Untyped, so that a time that is not one reaches `seconds` and does not stop the read.
        wanted = (column(name) if name in has else null().label(name) for name in names)
        order = [table.c.id] if "id" in table.c else []
        return tx.rows(select(*wanted).select_from(table).order_by(*order))

    return SourceTables(
        TALLY(tx),
        rows(p.resource_classes, "id", "name", *_TIMES),
        rows(p.traits, "id", "name", *_TIMES),
        rows(
            p.providers,
            *("id", "uuid", "name", "generation", "root_provider_id", "parent_provider_id"),
            *_TIMES,
        ),
        rows(p.inventories, *_STOCK, *_TIMES, *Inventory._fields),
        rows(p.provider_traits, "resource_provider_id", "trait_id"),
        rows(p.aggregates, "id", "uuid"),
        rows(p.provider_aggregates, "resource_provider_id", "aggregate_id"),
        rows(p.projects, "id", "external_id"),
        rows(p.users, "id", "external_id"),
        rows(p.consumer_types, "id", "name"),
        rows(
            p.consumers, "uuid", "project_id", "user_id", "consumer_type_id", "generation", *_TIMES
        ),
        rows(p.allocations, "consumer_id", *_STOCK, "used", *_TIMES),
    )


def fingerprint(tx: Transaction) -> object:
    """It changes with any write to allocations, inventories, traits or aggregates of providers."""
    return TALLY(tx), tx.rows(select(func.sum(p.providers.c.generation)))[0][0]


@functools.lru_cache(maxsize=1024)
def seconds(value: object) -> float | None:
    """A time of the peer's, which is UTC without a zone, and is text on SQLite."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:  # Such as MySQL's 0000-00-00.
            return None
    if not isinstance(value, datetime):
        return None
    return value.replace(tzinfo=value.tzinfo or UTC).timestamp()


def _expect_peer(tx: Transaction, present: set[str]) -> None:
    # A database copied out of Nova may not have been stamped yet.
    optional = {p.alembic_version.name, p.consumer_types.name}
    if p.providers.name not in present:
        raise SetupError(
            "The source is not a database of OpenStack Placement: it has no table "
            f"{p.providers.name}."
        )
    if missing := set(p.metadata.tables) - optional - present:
        raise SetupError(f"The source lacks the tables {listed(sorted(missing))}.")
    if p.alembic_version.name in present:
        for (revision,) in tx.rows(select(p.alembic_version)):
            if revision not in p.REVISIONS:
                raise SetupError(
                    f"The source is at the unknown revision {quoted(revision)}. This release "
                    f"imports from OpenStack Placement up to 16.0.0 ({p.REVISIONS[-1]})."
                )
