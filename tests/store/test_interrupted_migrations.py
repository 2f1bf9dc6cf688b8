"""`db sync` after it was killed."""

import contextlib

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from placement.errors import SetupError
from placement.store import tables as t
from placement.store.db import schema
from placement.store.db.connections import DatabaseSettings, create_engine
from tests.support.cloud import new_uuid
from tests.support.managing import manage
from tests.support.peer import PeerDatabase, peer_url

on_mariadb = pytest.mark.parametrize("engine", ["mariadb"], indirect=True)


class Killed(BaseException):
    pass


@pytest.fixture
def database(database_url):
    engine = create_engine(DatabaseSettings(database_url))
    yield engine
    engine.dispose()


def upgrade_to(revision, database):
    with database.connect() as connection, schema.migrating(connection) as config:
        command.upgrade(config, revision)


def expect_whole(database):
    schema.expect_current(database)
    with database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), t.metadata) == []
        assert len(connection.execute(t.lanes.select()).all()) == 32


@pytest.mark.system
@on_mariadb
def test_a_sync_that_is_killed_after_each_step_can_be_run_again(database):
    @sa.event.listens_for(database, "after_cursor_execute")
    def die_after_a_new_step(connection, cursor, statement, parameters, context, many):
        if not statement.startswith(("SELECT", "SHOW", "DESCRIBE")) and statement not in seen:
            seen.add(statement)
            raise Killed

    seen = set()
    while True:
        with contextlib.suppress(Killed):
            schema.sync(database)
            break

    assert len(seen) > len(t.metadata.tables)
    expect_whole(database)


@on_mariadb
def test_an_import_goes_on_where_one_that_was_killed_left_off(
    database, database_url, engine_of, configure
):
    upgrade_to("0001", database)
    with database.connect() as connection:
        t.aggregate_names.create(connection)
    with contextlib.closing(PeerDatabase(engine_of("sqlite").create_database())) as peer:
        peer.provider(new_uuid())

    outcome = manage(configure(database_url), "db", "import", peer_url(peer.url))

    assert "The totals agree" in outcome.out
    expect_whole(database)


def test_another_programs_table_is_not_taken_for_ours(database):
    with database.connect() as connection:
        connection.exec_driver_sql("CREATE TABLE claims (policy_number INTEGER)")

    with pytest.raises(SetupError, match=r"'claims' of another program"):
        schema.sync(database)

    assert sa.inspect(database).get_table_names() == ["claims"]
