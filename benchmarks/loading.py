"""Put a world in a database, many times as fast as over HTTP."""

import contextlib
import itertools
import operator
import time

import sqlalchemy as sa

from benchmarks import worlds
from placement.model.consumer import ConsumerWrite
from placement.model.inventory import Inventory
from placement.store import tables
from placement.store.db import schema
from placement.store.db.connections import DatabaseSettings
from placement.store.db.database import Database
from placement.store.db.statements import Insert
from placement.store.resources import aggregates, inventories, providers, traits
from placement.store.resources.vocabulary import TRAITS, add_standard_names
from placement.store.usage import allocations
from tests.support.databases import connect

_BATCH = 5000
_FIELDS = operator.attrgetter(*Inventory._fields)
_INSERT_PROVIDERS = Insert(
    tables.providers,
    *("uuid", "name", "parent_uuid", "root_uuid"),
    *("generation", "version", "created_at", "updated_at"),
)


def load_ours(world, url):
    """Write `world` through the store, history included."""
    database = Database(DatabaseSettings(url))
    schema.sync(database.engine)
    database.write(add_standard_names)
    database.write(TRAITS.ensure, [worlds.FAST])
    for write, items in ((_add_providers, world.providers), (_add_consumers, world.consumers)):
        rest = iter(items.values())
        while batch := list(itertools.islice(rest, _BATCH)):
            database.write(write, batch)
    database.disconnect()
    analyze(url)


def _add_providers(tx, batch):
    rows = [(p.uuid, p.name, p.parent and p.parent.uuid, p.root.uuid) for p in batch]
    _INSERT_PROVIDERS(tx, [(*row, 1, 0, tx.now, tx.now) for row in rows])
    providers.lock_all(tx, [p.uuid for p in batch])
    by_provider = {
        p.uuid: {name: Inventory(*_FIELDS(i)) for name, i in p.inventories.items()} for p in batch
    }
    inventories.put(tx, by_provider)
    traits.put(tx, {p.uuid: p.traits for p in batch})
    aggregates.put(tx, {p.uuid: p.aggregates for p in batch})


def _add_consumers(tx, batch):
    writes = [ConsumerWrite(c.uuid, c.allocations, c.project, c.project, "INSTANCE") for c in batch]
    allocations.replace(tx, writes)


def load_rows(world, url):
    """Write `world` without history, into the empty tables of this checkout or of the release."""
    providers, consumers = world.providers.values(), world.consumers.values()
    ids, now = _numbered(world.providers), time.time()
    with connect(url) as connection:
        _skip_foreign_keys(connection)
        trait_ids, class_ids = _ids_of_names(connection)

        def insert(table, columns, rows):
            _insert(connection, table, columns.split(), rows)

        insert(
            "providers",
            "id uuid name parent_uuid root_uuid generation version created_at updated_at",
            (
                (n, p.uuid, p.name, p.parent and p.parent.uuid, p.root.uuid, 1, 1, now, now)
                for n, p in enumerate(providers, 1)
            ),
        )
        insert(
            "inventories",
            f"provider_id class_id {' '.join(Inventory._fields)} used created_at updated_at",
            (
                (ids[p.uuid], class_ids[name], *_FIELDS(inventory), p.used[name], now, now)
                for p in providers
                for name, inventory in p.inventories.items()
            ),
        )
        insert(
            "provider_traits",
            "provider_id trait_id",
            ((ids[p.uuid], key) for p in providers for key in sorted(map(trait_ids.get, p.traits))),
        )
        insert(
            "provider_aggregates",
            "provider_id aggregate_uuid",
            ((ids[p.uuid], uuid) for p in providers for uuid in p.aggregates),
        )
        insert(
            "consumers",
            "uuid project_id user_id consumer_type generation version created_at updated_at",
            ((c.uuid, c.project, c.project, "INSTANCE", 1, 1, now, now) for c in consumers),
        )
        insert(
            "allocations",
            "consumer_uuid provider_id class_id amount",
            (
                (c.uuid, ids[uuid], class_ids[name], amount)
                for c in consumers
                for uuid, resources in c.allocations.items()
                for name, amount in resources.items()
            ),
        )


def multiply_providers(url, times):
    """Repeat the providers within PostgreSQL. The copies have their usage, but no consumers."""
    with connect(url) as connection:
        _skip_foreign_keys(connection)
        count = connection.scalar(sa.text("SELECT max(id) FROM providers"))
        uuids = ("uuid", "parent_uuid", "root_uuid")
        changed = {
            **{name: f"{name} + n * {count}" for name in ("id", "provider_id")},
            **{name: f"left({name}, 30) || lpad(n::text, 6, '0')" for name in uuids},
            "name": "name || '-' || n",
        }
        for table in ("providers", "inventories", "provider_traits", "provider_aggregates"):
            columns = [column["name"] for column in sa.inspect(connection).get_columns(table)]
            values = ", ".join(changed.get(name, name) for name in columns)
            connection.exec_driver_sql(f"CREATE TEMPORARY TABLE original AS TABLE {table}")
            with _unindexed(connection, table):
                for n in range(1, times):
                    connection.exec_driver_sql(
                        f"INSERT INTO {table} SELECT {values} FROM original, (SELECT {n} AS n) AS _"
                    )
            connection.exec_driver_sql("DROP TABLE original")
        _advance_sequence(connection, "providers")


def _skip_foreign_keys(connection):
    """Checking them would be most of the loading time."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET session_replication_role = replica")
    elif connection.dialect.name == "mysql":
        connection.exec_driver_sql("SET foreign_key_checks = 0")


@contextlib.contextmanager
def _unindexed(connection, name):
    """Building an index afterwards is several times as fast as adding to it row by row."""
    table = sa.Table(name, sa.MetaData(), autoload_with=connection)
    keys = [] if name in ("providers", "inventories") else [table.primary_key]  # Referred to.
    for each in keys:
        connection.execute(sa.schema.DropConstraint(each))
    for index in table.indexes:
        index.drop(connection)
    yield
    connection.exec_driver_sql("SET maintenance_work_mem = '1GB'")
    for each in keys:
        connection.execute(sa.schema.AddConstraint(each))
    for index in table.indexes:
        index.create(connection)


def load_peer(world, url):
    """Write `world` into the tables of a peer that has started, and knows the custom trait."""
    providers, consumers = world.providers.values(), world.consumers.values()
    ids, projects = _numbered(world.providers), _numbered(world.projects)
    groups = _numbered(dict.fromkeys(uuid for p in providers for uuid in p.aggregates))
    with connect(url) as connection:
        trait_ids, class_ids = _ids_of_names(connection)

        def insert(table, columns, rows):
            dated = ((*row, "2025-01-01 00:00:00") for row in rows)
            _insert(connection, table, [*columns.split(), "created_at"], dated)

        insert(
            "resource_providers",
            "id uuid name generation root_provider_id parent_provider_id",
            (
                (ids[p.uuid], p.uuid, p.name, 1, ids[p.root.uuid], p.parent and ids[p.parent.uuid])
                for p in providers
            ),
        )
        insert("placement_aggregates", "uuid id", groups.items())
        insert("projects", "external_id id", projects.items())
        insert("users", "external_id id", projects.items())
        insert("consumer_types", "name id", [("INSTANCE", 1)])
        insert(
            "inventories",
            "resource_provider_id resource_class_id"
            " total reserved min_unit max_unit step_size allocation_ratio",
            (
                (ids[p.uuid], class_ids[name], *_FIELDS(inventory))
                for p in providers
                for name, inventory in p.inventories.items()
            ),
        )
        insert(
            "resource_provider_traits",
            "resource_provider_id trait_id",
            ((ids[p.uuid], trait_ids[name]) for p in providers for name in sorted(p.traits)),
        )
        insert(
            "resource_provider_aggregates",
            "resource_provider_id aggregate_id",
            ((ids[p.uuid], groups[uuid]) for p in providers for uuid in p.aggregates),
        )
        insert(
            "consumers",
            "uuid project_id user_id generation consumer_type_id",
            ((c.uuid, projects[c.project], projects[c.project], 1, 1) for c in consumers),
        )
        insert(
            "allocations",
            "consumer_id resource_provider_id resource_class_id used",
            (
                (c.uuid, ids[uuid], class_ids[name], amount)
                for c in consumers
                for uuid, resources in c.allocations.items()
                for name, amount in resources.items()
            ),
        )
    analyze(url)


def copy_to_older_schema(source_url, target_url):
    """Copy what the standard API shows, in the columns that the target has."""
    with connect(source_url) as source, connect(target_url) as target:
        older = sa.MetaData()
        names = ["allocations", "provider_traits", "provider_aggregates"]
        older.reflect(target, only=names)  # With the tables that they refer to.
        for table in reversed(older.sorted_tables):
            target.execute(table.delete())
        for table in (each for each in older.sorted_tables if each.name != "claims"):
            rows = source.execute(table.select().order_by(*table.primary_key))
            _insert(target, table.name, table.columns.keys(), rows)
    analyze(target_url)


def analyze(url):
    """Bring the planner's statistics up to date, as they would be in a cloud that grew slowly."""
    with connect(url, isolation_level="AUTOCOMMIT") as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql("VACUUM ANALYZE")
            connection.exec_driver_sql("CHECKPOINT")
        elif connection.dialect.name == "mysql":
            for table in sa.inspect(connection).get_table_names():
                connection.exec_driver_sql(f"ANALYZE TABLE `{table}`")


def _insert(connection, table, columns, rows):
    if connection.dialect.name != "postgresql":
        statement = sa.table(table, *map(sa.column, columns)).insert()
        if records := [dict(zip(columns, row, strict=True)) for row in rows]:
            connection.execute(statement, records)
        return
    cursor = connection.connection.cursor()
    with cursor.copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)
    if "id" in columns:
        _advance_sequence(connection, table)


def _advance_sequence(connection, table):
    connection.exec_driver_sql(
        f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"
    )


def _ids_of_names(connection):
    return (
        dict(connection.exec_driver_sql(f"SELECT name, id FROM {table}").all())
        for table in ("traits", "resource_classes")
    )


def _numbered(keys):
    return {key: number for number, key in enumerate(keys, 1)}
