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

from placement.model.errors import SetupError, listed, quoted

# Take and release a lock, so that workers that start together migrate one after another.
_EXCLUSIVELY = {
    "sqlite": (["PRAGMA journal_mode = WAL", "BEGIN IMMEDIATE"], "COMMIT"),
    "postgresql": (["BEGIN", "SELECT pg_advisory_xact_lock(8778)"], "COMMIT"),
    "mysql": (["SELECT GET_LOCK(SHA1(CONCAT('placement ', DATABASE())), 3600)"], "DO 0"),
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
        revision = _known_revision(connection)
        if revision != revisions()[0]:
            state = f"is at the older revision {revision}" if revision else "has no tables"
            raise SetupError(f"The database {state}: run `placement-manage db sync`.")
        if not inspect(connection).has_table("providers"):
            raise SetupError(
                f"The database is stamped {revision}, but has no tables: run "
                "`placement-manage db stamp base`, and then `db sync`."
            )


def sync(engine: Engine) -> None:
    with engine.connect() as connection:
        if _known_revision(connection) != revisions()[0]:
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
    beginning, end = _EXCLUSIVELY[connection.dialect.name]
    try:
        for statement in beginning:
            connection.exec_driver_sql(statement)
        yield config
        connection.exec_driver_sql(end)
    finally:
        connection.invalidate()  # This frees the lock, and undoes what was not committed.


def _known_revision(connection: Connection) -> str | None:
    revision = current_revision(connection)
    if revision and revision not in revisions():
        raise SetupError(
            f"The database is at revision {revision}, which is newer than this release knows: "
            "upgrade the package, unless the database is another service's."
        )
    return revision
