"""The revisions in `migrations/` and the tables in the code describe one schema."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from placement.errors import SetupError
from placement.store.db import schema
from placement.store.tables import lanes, metadata
from tests.support import databases, machine
from tests.support.cloud import Cloud
from tests.support.databases import Engine
from tests.support.racing import race

NO_SYNC = {"placement_database": {"sync_on_startup": False}}


def reflected(connection: sa.Connection) -> dict[str, Any]:
    """With the collations and primary keys, which Alembic's own comparison leaves out."""
    inspector = sa.inspect(connection)
    return {
        name: (
            [
                column | {"type": column["type"].compile(connection.dialect)}
                for column in inspector.get_columns(name)
            ],
            inspector.get_pk_constraint(name),
            inspector.get_table_options(name) if connection.dialect.name == "mysql" else None,
        )
        for name in metadata.tables
    }


def test_the_revisions_form_one_line() -> None:
    assert len(ScriptDirectory.from_config(schema.alembic_config()).get_heads()) == 1


def test_the_lanes_come_last_in_a_dump() -> None:
    assert max(metadata.tables) == lanes.name


def test_the_migrations_build_exactly_the_tables(
    engine: Engine, database_url: str, start_cloud: Callable[..., Cloud]
) -> None:
    start_cloud(database_url)
    with databases.connect(engine.create_database()) as connection:
        metadata.create_all(connection)
        declared = reflected(connection)

    with databases.connect(database_url) as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert reflected(connection) == declared


def test_two_migrations_at_once_both_succeed(
    database_url: str, configure: Callable[..., Path], start_cloud: Callable[..., Cloud]
) -> None:
    # In processes of their own, since Alembic keeps its context in a global.
    command = [machine.SCRIPTS / "placement-manage", "--config-file", configure(database_url)]

    race(*[partial(machine.run, [*command, "db", "sync"])] * 2)

    assert start_cloud(database_url, conf=NO_SYNC).providers() == []


def test_a_restart_keeps_the_data(database_url: str, start_cloud: Callable[..., Cloud]) -> None:
    first = start_cloud(database_url)
    first.allocate(first.add_host(traits=["CUSTOM_A"], CUSTOM_B=4), CUSTOM_B=1)

    assert start_cloud(database_url).snapshot() == first.snapshot()


def test_the_service_does_not_start_without_tables(
    database_url: str, start_cloud: Callable[..., Cloud]
) -> None:
    with pytest.raises(SetupError, match="placement-manage db sync"):
        start_cloud(database_url, conf=NO_SYNC)


@pytest.mark.parametrize(
    ("statements", "advice"),
    [
        (["CREATE TABLE resource_providers (id INTEGER)"], "placement-manage db import"),
        (
            [
                "CREATE TABLE alembic_version (version_num VARCHAR(32))",
                "INSERT INTO alembic_version VALUES ('from_the_future')",
            ],
            "upgrade the package",
        ),
    ],
    ids=["of OpenStack Placement", "of a later release"],
)
def test_a_database_that_is_not_ours_to_migrate_is_left_alone(
    database_url: str, start_cloud: Callable[..., Cloud], statements: list[str], advice: str
) -> None:
    with databases.connect(database_url) as connection:
        for statement in statements:
            connection.execute(sa.text(statement))

    with pytest.raises(SetupError, match=advice):
        start_cloud(database_url)

    with databases.connect(database_url) as connection:
        assert len(sa.inspect(connection).get_table_names()) == 1
