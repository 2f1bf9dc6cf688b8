"""Creating and upgrading the schema, and refusing a database that is not ours."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine, inspect

from placement.errors import SetupError, listed, quoted
from placement.store.db import mysql_migrations
from placement.store.tables import metadata

# Each takes a lock, since workers that start together must migrate one after another.
_BEGIN = {
    # SQLite alters a table by replacing it, which with foreign keys would delete what refers to it.
    "sqlite": ["PRAGMA journal_mode = WAL", "PRAGMA foreign_keys = OFF", "BEGIN IMMEDIATE"],
    "postgresql": ["BEGIN", "SELECT pg_advisory_xact_lock(8778)"],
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
    """If it is killed, it can be run again."""
    with engine.connect() as connection:
        if known_revision(connection) == revisions()[0]:
            return
        _expect_no_strange_tables(connection)
        with migrating(connection) as config:
            command.upgrade(config, "head")


def stamp(engine: Engine, revision: str) -> None:
    """Record a revision, and change nothing else. `base` is none, and `head` the newest."""
    with engine.connect() as connection:
        current_revision(connection)
        if revision not in (known := ["head", "base", *revisions()]):
            raise SetupError(f"There is no revision {quoted(revision)}. Known: {listed(known)}.")
        with migrating(connection) as config:
            command.stamp(config, revision, purge=True)


@contextlib.contextmanager
def migrating(connection: Connection) -> Iterator[Config]:
    """The configuration for an Alembic command. The connection is closed afterwards."""
    config = alembic_config()
    config.attributes["connection"] = connection
    try:
        if connection.dialect.name == "mysql":
            with mysql_migrations.migrating(connection):
                yield config
        else:
            for statement in _BEGIN[connection.dialect.name]:
                connection.exec_driver_sql(statement)
            yield config
            connection.exec_driver_sql("COMMIT")
    finally:
        connection.invalidate()  # This frees the lock, and undoes what was not committed.


def _expect_no_strange_tables(connection: Connection) -> None:
    """A table that exists is taken for the work of a run that was killed, so it must be ours."""
    tables = inspect(connection).get_table_names()
    # A run makes Alembic's own table first.
    if "alembic_version" not in tables and (taken := metadata.tables.keys() & tables):
        raise SetupError(
            f"The database has a table {quoted(min(taken))} of another program, and was left as it "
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
