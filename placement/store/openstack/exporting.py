"""Reading all that we hold, and writing it into a new database that the peer can run on."""

import contextlib
import functools
import graphlib
import itertools
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any

import os_resource_classes
from sqlalchemy import Engine, Table, exc, func, inspect, select

from placement.errors import SetupError, listed
from placement.model.claim import State
from placement.model.inventory import Inventory
from placement.model.names import is_custom
from placement.store import tables as t
from placement.store.db.sql import IS_OVERDUE
from placement.store.db.statements import Insert
from placement.store.db.transaction import Transaction
from placement.store.openstack import source
from placement.store.openstack import tables as p
from placement.store.openstack.contents import (
    ConsumerRecord,
    Contents,
    Progress,
    ProviderRecord,
    Report,
    Times,
    Totals,
)

# VCPU has the id 0, which MySQL would otherwise take for "choose one".
MYSQL_SQL_MODE = "TRADITIONAL,NO_AUTO_VALUE_ON_ZERO"

# What an operator has set, and OpenStack Placement has no place for.
_LEFT_OUT = {
    "Names of aggregates": t.aggregate_names.c.name,
    "Groups of consumers": t.affinity_groups.c.name,
    "Projects' named room, whose traits no provider has": t.room_names.c.project_id,
    "Quotas of projects": t.quotas.c.project_id,
    "Tokens": t.tokens.c.name,
    "Saved flavors": t.flavors.c.name,
    "Rolls": t.rolls.c.name,
}


def read(tx: Transaction) -> tuple[Contents, Report]:
    """Call within one snapshot."""

    def rows(table: Table, *names: str) -> Sequence[Any]:
        return tx.rows(select(*(table.c[name] for name in names)).order_by(*table.primary_key))

    contents, report = Contents(), Report()
    classes, traits, uuids = {}, {}, {}
    for key, name, *times in rows(t.resource_classes, "id", "name", *Times._fields):
        classes[key], contents.classes[name] = name, Times(*times)
    for key, name, *times in rows(t.traits, "id", "name", *Times._fields):
        traits[key], contents.traits[name] = name, Times(*times)
    for key, uuid, *fields in rows(
        t.providers, "id", "uuid", *ProviderRecord._fields[:-1], *Times._fields
    ):
        uuids[key] = uuid
        contents.providers[uuid] = ProviderRecord._make([*fields[:-2], Times(*fields[-2:])])
    for key, class_id, created, updated, *fields in rows(
        t.inventories, "provider_id", "class_id", *Times._fields, *Inventory._fields
    ):
        usage = uuids[key], classes[class_id]
        contents.inventories[usage] = Inventory(*fields), Times(created, updated)
    for key, trait_id in rows(t.provider_traits, "provider_id", "trait_id"):
        contents.provider_traits.append((uuids[key], traits[trait_id]))
    for key, aggregate in rows(t.provider_aggregates, "provider_id", "aggregate_uuid"):
        contents.provider_aggregates.append((uuids[key], aggregate))

    expired = {uuid for (uuid,) in tx.rows(select(t.claims.c.uuid).where(IS_OVERDUE))}
    _expect_nothing_unfinished(tx)
    for uuid, claim, *fields in rows(
        t.consumers, "uuid", "claim_uuid", *ConsumerRecord._fields[:-1], *Times._fields
    ):
        if claim in expired:
            report.note("Consumers whose lease has run out: left out", uuid)
            continue
        contents.consumers[uuid] = ConsumerRecord._make([*fields[:-2], Times(*fields[-2:])])
    for uuid, key, class_id, amount in rows(
        t.allocations, "consumer_uuid", "provider_id", "class_id", "amount"
    ):
        if uuid in contents.consumers:
            contents.allocations[uuid, uuids[key], classes[class_id]] = amount
    for what, key in _LEFT_OUT.items():
        for (subject,) in rows(key.table, key.name):
            report.note(f"{what}: left out", subject)
    return contents, report


def _expect_nothing_unfinished(tx: Transaction) -> None:
    """OpenStack Placement would hold a lease or a move for ever, and would keep no promise."""
    claim = t.claims.c
    is_running = (claim.state == State.HELD.value) & ~IS_OVERDUE
    unfinished = select(claim.state, claim.uuid).order_by(claim.state, claim.created_at)
    rows = tx.rows(unfinished.where(is_running | claim.state.in_(["moving", "booked"])))
    steps = {
        State.HELD: "release, or confirm if they have no duration, these leases and reservations",
        State.MOVING: "confirm or revert these moves",
        State.BOOKED: "release these bookings",
    }
    if rows:
        by_state = itertools.groupby(rows, key=itemgetter(0))
        todo = "; ".join(
            f"{steps[state]}: {listed(u for _, u in some)}" for state, some in by_state
        )
        raise SetupError(
            "Nothing was exported, since OpenStack Placement cannot end a lease or a move, or keep "
            f"a promise. With `placement claim`, first {todo}."
        )


def expect_empty(target: Engine) -> None:
    if tables := inspect(target).get_table_names():
        raise SetupError(
            f"The target has tables ({listed(sorted(tables), 3)}), so nothing was exported. "
            "Use a new database."
        )


def write(target: Engine, contents: Contents, report: Report, progress: Progress) -> Totals:
    """Returns what the target then holds. A failure leaves it without tables."""
    expect_empty(target)
    if target.dialect.name == "mysql":
        for (uuid, name), (inventory, _) in contents.inventories.items():
            if float(f"{inventory.allocation_ratio:.6g}") != inventory.allocation_ratio:
                report.note(
                    "Ratios that MySQL cannot hold: rounded to 6 digits", f"{name} on {uuid}"
                )
    with target.connect() as connection:
        try:
            connection.exec_driver_sql("BEGIN")
            p.metadata.create_all(connection, checkfirst=False)
            if target.dialect.name == "mysql":  # It commits with each change to the schema.
                connection.exec_driver_sql("BEGIN")
            tx = Transaction(connection)
            _Writer(tx, contents, progress).write()
            totals = source.TALLY.expect(tx, contents.totals())
            connection.exec_driver_sql("COMMIT")
        except BaseException:
            connection.invalidate()
            if target.dialect.name == "mysql":
                with contextlib.suppress(exc.DBAPIError):
                    p.metadata.drop_all(target)
            raise
    return totals


class _Writer:
    def __init__(self, tx: Transaction, contents: Contents, progress: Progress) -> None:
        self._tx, self._contents, self._progress = tx, contents, progress
        self._time = functools.cache(self._datetime)
        self._now = Times(tx.now, tx.now)
        self._classes = _class_ids(contents.classes)
        self._providers = _numbered(contents.providers)

    def write(self) -> None:
        self._write_providers()
        self._write_links()
        self._write_consumers()
        self._tx.run(p.alembic_version.insert(), version_num=p.REVISIONS[-1])
        if self._tx.dialect.name == "postgresql":
            for table in p.metadata.tables.values():
                if "id" in table.c:
                    sequence = func.pg_get_serial_sequence(table.name, "id")
                    following = func.coalesce(func.max(table.c.id), 0) + 1
                    self._tx.rows(select(func.setval(sequence, following, False)))

    def _write_providers(self) -> None:
        contents, classes, ids = self._contents, self._classes, self._providers
        self._insert(
            p.resource_classes,
            ["id", "name"],
            [(times, classes[name], name) for name, times in contents.classes.items()],
        )
        parents = {uuid: filter(None, [it.parent_uuid]) for uuid, it in contents.providers.items()}
        rows = []
        for uuid in graphlib.TopologicalSorter(parents).static_order():
            name, parent, root, generation, times = contents.providers[uuid]
            rows.append(
                (times, ids[uuid], uuid, name, generation, ids[root], parent and ids[parent])
            )
        columns = ["id", "uuid", "name", "generation", "root_provider_id", "parent_provider_id"]
        self._progress("providers", len(rows))
        self._insert(p.providers, columns, rows)

        self._progress("inventories", len(contents.inventories))
        self._insert(
            p.inventories,
            ["resource_provider_id", "resource_class_id", *Inventory._fields],
            [
                (times, ids[uuid], classes[name], *inventory)
                for (uuid, name), (inventory, times) in contents.inventories.items()
            ],
        )

    def _write_links(self) -> None:
        contents, ids, now = self._contents, self._providers, self._now
        traits = _numbered(contents.traits)
        named = [(times, traits[name], name) for name, times in contents.traits.items()]
        self._insert(p.traits, ["id", "name"], named)
        self._progress("provider traits", len(contents.provider_traits))
        self._insert(
            p.provider_traits,
            ["resource_provider_id", "trait_id"],
            [(now, ids[uuid], traits[name]) for uuid, name in contents.provider_traits],
        )
        aggregates = self._lookup(
            p.aggregates, "uuid", (a for _, a in contents.provider_aggregates)
        )
        self._progress("provider aggregates", len(contents.provider_aggregates))
        self._insert(
            p.provider_aggregates,
            ["resource_provider_id", "aggregate_id"],
            [(now, ids[uuid], aggregates[other]) for uuid, other in contents.provider_aggregates],
        )

    def _write_consumers(self) -> None:
        consumers, allocations = self._contents.consumers, self._contents.allocations
        records = consumers.values()
        projects = self._lookup(p.projects, "external_id", (it.project_id for it in records))
        users = self._lookup(p.users, "external_id", (it.user_id for it in records))
        types = self._lookup(
            p.consumer_types, "name", (it.consumer_type for it in records if it.consumer_type)
        )
        self._progress("consumers", len(consumers))
        self._insert(
            p.consumers,
            ["uuid", "project_id", "user_id", "consumer_type_id", "generation"],
            [
                (times, uuid, projects[project], users[user], types.get(kind or ""), generation)
                for uuid, (project, user, kind, generation, times) in consumers.items()
            ],
        )
        # The peer makes a consumer's allocations anew each time that it is written.
        made = {uuid: Times(*[it.times.updated_at] * 2) for uuid, it in consumers.items()}
        self._progress("allocations", len(allocations))
        self._insert(
            p.allocations,
            ["consumer_id", "resource_provider_id", "resource_class_id", "used"],
            [
                (made[consumer], consumer, self._providers[uuid], self._classes[name], amount)
                for (consumer, uuid, name), amount in allocations.items()
            ],
        )

    def _lookup(self, table: Table, column: str, values: Iterable[str]) -> dict[str, int]:
        ids = _numbered(values)
        self._insert(table, ["id", column], [(self._now, key, text) for text, key in ids.items()])
        return ids

    def _insert(self, table: Table, columns: list[str], rows: Sequence[Any]) -> None:
        """Each row begins with its `Times`."""
        time = self._time
        dated = [
            (time(created), None if updated == created else time(updated), *fields)
            for (created, updated), *fields in rows
        ]
        Insert(table, *Times._fields, *columns)(self._tx, dated)

    def _datetime(self, seconds: float) -> datetime:
        if self._tx.dialect.name == "mysql":  # It keeps whole seconds, and might round up.
            seconds = int(seconds)
        return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)


def _numbered(values: Iterable[str], first: int = 1) -> dict[str, int]:
    return {value: number for number, value in enumerate(dict.fromkeys(values), first)}


def _class_ids(names: Iterable[str]) -> dict[str, int]:
    """A standard class's id is its place in os-resource-classes, a list that only grows."""
    standard = [*os_resource_classes.STANDARDS, *(name for name in names if not is_custom(name))]
    return _numbered(standard, 0) | _numbered(filter(is_custom, names), p.FIRST_CUSTOM_CLASS_ID)
