"""Creating and upgrading the schema, and refusing a database that is not ours."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, Engine, exc, inspect

from placement.model.errors import SetupError, listed, quoted
from placement.store.db import stepwise
from placement.store.tables import metadata

# Workers that start together must migrate one after another.
_POSTGRESQL_LOCK = "SELECT pg_advisory_xact_lock(8778)"
_MYSQL_LOCK = "SELECT GET_LOCK(SHA1(CONCAT('placement ', DATABASE())), 3600)"
# Percona XtraDB Cluster, and some versions of MariaDB with Galera, have no GET_LOCK.
_LOCK_REFUSED = (1105, 1235)
_IN_ONE_TRANSACTION = {
    "sqlite": ["PRAGMA journal_mode = WAL", "BEGIN IMMEDIATE"],
    "postgresql": ["BEGIN", _POSTGRESQL_LOCK],
}


def alembic_config() -> Config:
    package = Path(__file__).parents[2]
    # Inside the package in a wheel, and beside it in a checkout.
    home = package if (package / "migrations").is_dir() else package.parent
    config = Config()
    config.set_main_option("script_location", str(home / "migrations").replace("%", "%%"))
    return config


@functools.cache
def revisions() -> list[str]:
    """Newest first."""
    return [s.revision for s in ScriptDirectory.from_config(alembic_config()).walk_revisions()]


def current_revision(connection: Connection) -> str | None:
    """None for an empty database."""
    if inspect(connection).has_table("resource_providers"):
        raise SetupError(
            "This database belongs to OpenStack Placement, and was left as it is. Point "
            "[placement_database] connection at an empty one, and copy the data there with "
            "`placement-manage db import`."
        )
    return MigrationContext.configure(connection).get_current_revision()


def expect_current(engine: Engine) -> None:
    with engine.connect() as connection:
        revision = known_revision(connection)
        if revision != revisions()[0]:
            state = f"is at the older revision {revision}" if revision else "has no tables"
            raise SetupError(f"The database {state}: run `placement-manage db sync`.")
        if not inspect(connection).has_table("providers"):
            raise SetupError(
                f"The database is stamped {revision}, but has no tables: run "
                "`placement-manage db stamp base`, and then `db sync`."
            )


def sync(engine: Engine) -> None:
    """Workers may go on serving meanwhile. If it is killed, it can be run again."""
    with engine.connect() as connection:
        if (revision := known_revision(connection)) == revisions()[0]:
            return
        if revision is None:
            _expect_no_strange_tables(connection)
        try:
            with migrating(connection, in_use=revision is not None) as config:
                command.upgrade(config, "head")
            return
        except CommandError:
            with engine.connect() as again:
                if known_revision(again) == revision:
                    raise
    sync(engine)  # Another process recorded a revision first.


def stamp(engine: Engine, revision: str) -> None:
    """Record a revision, and change nothing else. `base` is none, and `head` the newest."""
    with engine.connect() as connection:
        current_revision(connection)
        if revision not in (known := ["head", "base", *revisions()]):
            raise SetupError(f"There is no revision {quoted(revision)}. Known: {listed(known)}.")
        with migrating(connection) as config:
            command.stamp(config, revision, purge=True)


@contextlib.contextmanager
def migrating(connection: Connection, in_use: bool = False) -> Iterator[Config]:
    """The configuration for an Alembic command. The connection is closed afterwards."""
    config = alembic_config()
    config.attributes["connection"] = connection
    try:
        if connection.dialect.name == "mysql":
            _lock_mysql(connection)
            with stepwise.steps(connection):
                yield config
        elif connection.dialect.name == "postgresql" and in_use:
            with stepwise.steps(connection, [_POSTGRESQL_LOCK]):
                yield config
        else:
            for statement in _IN_ONE_TRANSACTION[connection.dialect.name]:
                connection.exec_driver_sql(statement)
            yield config
            connection.exec_driver_sql("COMMIT")
    finally:
        connection.invalidate()  # This frees the lock, and undoes what was not committed.


def _lock_mysql(connection: Connection) -> None:
    try:
        connection.exec_driver_sql(_MYSQL_LOCK)
    except exc.DBAPIError as error:
        if not (error.orig and error.orig.args[0] in _LOCK_REFUSED):
            raise


def _expect_no_strange_tables(connection: Connection) -> None:
    """A table that exists is taken for the work of a run that was killed, so it must be ours."""
    inspector = inspect(connection)
    for name in metadata.tables.keys() & inspector.get_table_names():
        columns = {column["name"] for column in inspector.get_columns(name)}
        if not columns.issubset(metadata.tables[name].c.keys()):
            raise SetupError(
                f"The database has a table {quoted(name)} of another program, and was left as it "
                "is. Point [placement_database] connection at an empty one."
            )


def known_revision(connection: Connection) -> str | None:
    """As `current_revision`, but refuses one from a later release."""
    revision = current_revision(connection)
    if revision and revision not in revisions():
        raise SetupError(
            f"The database is at revision {revision}, which is newer than this release knows: "
            "upgrade the package, unless the database is another service's."
        )
    return revision
