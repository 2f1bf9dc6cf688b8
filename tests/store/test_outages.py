"""A database that goes away, falls silent, or is not what it was."""

import contextlib
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
import sqlalchemy as sa

from placement.errors import Invalid
from placement.store import tables
from placement.store.db import schema
from placement.store.db.transaction import Transaction
from tests.support import databases
from tests.support.cloud import Cloud, new_uuid
from tests.support.faults import (
    SEARCH,
    expect_outage,
    try_to_allocate,
    used_in_index,
    wait_until_healthy,
)
from tests.support.relay import Relay
from tests.support.services import LocalCloud

IMPATIENT = {"placement_database": {"request_timeout": 1}}
on_servers = pytest.mark.parametrize("engine", ["postgresql", "mariadb"], indirect=True)


@pytest.fixture
def relay(cloud: LocalCloud) -> Iterator[Relay]:
    with contextlib.closing(Relay(sa.make_url(cloud.database_url).port)) as relay:
        yield relay


@pytest.fixture
def relayed(cloud: LocalCloud, relay: Relay, start_cloud: Callable[..., Cloud]) -> Cloud:
    """Another worker, which reaches the database through the relay."""
    return start_cloud(relay.in_front_of(cloud.database_url), conf=IMPATIENT)


@on_servers
def test_while_the_database_is_away_all_is_503_and_then_nothing_is_missed(
    cloud: Cloud, relayed: Cloud, relay: Relay
) -> None:
    host = relayed.add_host(VCPU=4)
    port, relay.target = relay.target, None
    relay.hang_up()

    expect_outage(try_to_allocate(relayed, host))
    for path in (SEARCH, f"/resource_providers/{host}/usages", "/traits", "/healthcheck"):
        expect_outage(relayed.get(path, status=503))
    assert "placement_database_up 0" in relayed.get("/metrics").text
    cloud.allocate(host, VCPU=2)
    relay.target = port

    assert used_in_index(relayed, host) == 2
    assert try_to_allocate(relayed, host).status == 204


@on_servers
def test_connections_that_died_while_idle_cost_no_request(relayed: Cloud, relay: Relay) -> None:
    host = relayed.add_host(VCPU=4)

    relay.hang_up()
    assert try_to_allocate(relayed, host).status == 204
    relay.hang_up()
    assert used_in_index(relayed, host) == 1


@on_servers
def test_a_commit_whose_answer_is_lost_is_not_run_again(relayed: Cloud, relay: Relay) -> None:
    host, consumer = relayed.add_host(VCPU=4), new_uuid()
    relay.loses_commit = True

    reply = try_to_allocate(relayed, host, consumer)

    expect_outage(reply)  # Run again, it would be a 409 for a write that was made.
    assert "Read before you write again" in reply.detail
    assert relayed.allocations(consumer) == {host: {"VCPU": 1}}
    assert used_in_index(relayed, host) == 1


@on_servers
@pytest.mark.parametrize("connected", [True, pytest.param(False, marks=pytest.mark.system)])
def test_a_database_that_falls_silent_is_given_up_on(
    relayed: LocalCloud, relay: Relay, connected: bool
) -> None:
    host = relayed.add_host(VCPU=4)
    if not connected:
        relayed.application.service.database.disconnect()

    relay.silent = True
    expect_outage(relayed.get(SEARCH, status=503))
    relay.silent = False

    # Those that queued behind the first are spared the same wait.
    expect_outage(relayed.get(SEARCH, status=503))
    wait_until_healthy(relayed)
    assert try_to_allocate(relayed, host).status == 204


def test_a_lock_that_is_never_freed_is_given_up_on(
    cloud: LocalCloud, start_cloud: Callable[..., Cloud]
) -> None:
    waits = {"request_timeout": 2 if "mysql" in cloud.database_url else 1}  # Its locks' least is 1.
    host = cloud.add_host(VCPU=4)
    worker = start_cloud(cloud.database_url, conf={"placement_database": waits})

    with databases.connect(cloud.database_url) as rival:
        rival.execute(tables.providers.update().values(version=tables.providers.c.version + 1))
        reply = try_to_allocate(worker, host)
        assert used_in_index(worker, host) == 0
        rival.rollback()

    expect_outage(reply)
    assert "too busy" in reply.detail
    assert try_to_allocate(worker, host).status == 204


@on_servers
@pytest.mark.system
def test_the_locks_of_a_worker_that_hangs_are_freed(
    cloud: LocalCloud, start_cloud: Callable[..., LocalCloud], monkeypatch: pytest.MonkeyPatch
) -> None:
    def lock_and_hang(tx: Transaction) -> None:
        if not outcomes:
            tx.count(tables.providers.update().values(version=tables.providers.c.version + 1))
            outcomes.append(try_to_allocate(cloud, host).status)

    host, outcomes = cloud.add_host(VCPU=4), []
    monkeypatch.setattr("placement.store.db.serving._idle_seconds", lambda _: 1)
    hanging = start_cloud(cloud.database_url)

    # It loses its connection before it commits, and so its write is run again.
    hanging.application.service.database.write(lock_and_hang)

    assert outcomes == [204]


@pytest.mark.parametrize(
    "statement",
    ["SELECT no_such_column FROM providers", "SELECT no_such_function(1)", "SELEC 1"],
)
def test_our_own_bad_sql_is_not_called_an_outage(cloud: LocalCloud, statement: str) -> None:
    with pytest.raises(sa.exc.DBAPIError):
        cloud.application.service.database.write(lambda tx: tx.rows(sa.text(statement)))


def test_a_key_that_is_always_taken_is_not_called_a_race(
    cloud: LocalCloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    def repeat_a_lane(tx: Transaction) -> None:
        tx.run(tables.lanes.insert(), id=0, seq=0, previous_token="", token="")

    monkeypatch.setattr("placement.store.db.database._PAUSES", (0,))

    with pytest.raises(sa.exc.IntegrityError):
        cloud.application.service.database.write(repeat_a_lane)


def test_a_worker_stops_serving_when_the_schema_is_another_releases(cloud: LocalCloud) -> None:
    def stamp(revision: str) -> None:
        with databases.connect(cloud.database_url) as connection:
            connection.exec_driver_sql(f"UPDATE alembic_version SET version_num = '{revision}'")

    host = cloud.add_host(VCPU=4)
    before = cloud.snapshot()
    stamp("later")
    try:
        for path in (SEARCH, f"/resource_providers/{host}", "/traits"):
            assert "another release" in cloud.get(path, status=503).detail
        cloud.delete(f"/resource_providers/{host}", status=503)
    finally:
        stamp(schema.revisions()[0])

    assert cloud.snapshot() == before


def test_a_table_that_a_restore_has_yet_to_make_is_an_outage(cloud: LocalCloud) -> None:
    def rename(old: str, new: str) -> None:
        with databases.connect(cloud.database_url) as connection:
            connection.execute(sa.text(f"ALTER TABLE {old} RENAME TO {new}"))

    rename(tables.lanes.name, "elsewhere")
    try:
        expect_outage(cloud.get(SEARCH, status=503))
    finally:
        rename("elsewhere", tables.lanes.name)

    assert cloud.get(SEARCH).status == 200


@pytest.mark.parametrize("engine", ["mariadb"], indirect=True)
def test_a_demoted_primary_is_left_and_a_replica_is_not_read(
    cloud: LocalCloud, start_cloud: Callable[..., Cloud]
) -> None:
    def administer(statement: str) -> None:
        with databases.connect(cloud.database_url) as connection:
            connection.execute(sa.text(statement))

    url = sa.make_url(cloud.database_url).set(username="placement_test")  # root may always write.
    administer("CREATE USER IF NOT EXISTS placement_test@localhost")
    administer(f"GRANT ALL ON {url.database}.* TO placement_test@localhost")
    worker = start_cloud(url.render_as_string())
    host = worker.add_host(VCPU=4)

    administer("SET GLOBAL read_only = ON")
    try:
        expect_outage(try_to_allocate(worker, host))
        expect_outage(worker.get(SEARCH, status=503))
    finally:
        administer("SET GLOBAL read_only = OFF")

    assert try_to_allocate(worker, host).status == 204


@pytest.mark.parametrize("engine", ["mariadb"], indirect=True)
@pytest.mark.parametrize("times_too_large", [2, 200])
def test_a_statement_past_the_packet_size_is_a_refusal_and_no_outage(
    cloud: LocalCloud, start_cloud: Callable[..., LocalCloud], times_too_large: int
) -> None:
    with databases.connect(cloud.database_url) as connection:
        connection.execute(sa.text("SET GLOBAL max_allowed_packet = 65536"))
        try:
            worker = start_cloud(cloud.database_url)
            host = worker.add_host()
            large = "x" * 65536 * times_too_large
            with pytest.raises(Invalid, match="max_allowed_packet is 65536"):
                worker.application.service.database.write(
                    lambda tx: tx.rows(sa.text("SELECT :large"), large=large)
                )
        finally:
            connection.execute(sa.text("SET GLOBAL max_allowed_packet = DEFAULT"))

    assert worker.providers() == [host]


@on_servers
def test_a_forked_process_leaves_its_parents_connections_alone(cloud: LocalCloud) -> None:
    database = cloud.application.service.database
    function = "connection_id" if "mysql" in cloud.database_url else "pg_backend_pid"

    def session() -> int:
        return database.read_autocommit(lambda tx: tx.rows(sa.text(f"SELECT {function}()"))[0][0])

    parents = session()
    if not (child := os.fork()):
        try:
            os._exit(session() == parents)
        finally:
            os._exit(2)

    assert os.waitpid(child, 0)[1] == 0
    assert session() == parents


def file_of(cloud: LocalCloud) -> Path:
    return Path(sa.make_url(cloud.database_url).database)


def test_a_full_sqlite_database_refuses_writes_whole_and_still_reads(
    start_cloud: Callable[..., LocalCloud],
) -> None:
    cloud, pages = start_cloud(), 1  # SQLite raises this to the size that the file has.

    def limit_size(raw: sqlite3.Connection, *_: object) -> None:
        raw.execute(f"PRAGMA max_page_count = {pages}")

    host = cloud.add_host(VCPU=1000)
    sa.event.listen(cloud.application.service.database.engine, "checkout", limit_size)
    acknowledged = 0
    while (reply := try_to_allocate(cloud, host)).status == 204:
        acknowledged += 1

    expect_outage(reply)
    assert used_in_index(cloud, host) == cloud.usages(host)["VCPU"] == acknowledged
    pages = 10**6
    assert try_to_allocate(cloud, host).status == 204


def test_no_write_is_acknowledged_to_a_sqlite_file_that_was_replaced(
    start_cloud: Callable[..., LocalCloud],
) -> None:
    cloud = start_cloud()
    host, path = cloud.add_host(VCPU=4), file_of(cloud)

    os.replace(shutil.copy(path, f"{path}.copy"), path)

    reply = try_to_allocate(cloud, host)
    expect_outage(reply)
    assert "replaced" in reply.detail


def test_a_sqlite_copy_gets_back_its_write_ahead_log(
    sqlite_cloud: LocalCloud, start_cloud: Callable[..., LocalCloud], tmp_path: Path
) -> None:
    with contextlib.closing(sqlite3.connect(file_of(sqlite_cloud))) as original:
        original.execute("VACUUM INTO ?", [str(tmp_path / "copy")])

    start_cloud(f"sqlite:///{tmp_path}/copy")

    with contextlib.closing(sqlite3.connect(tmp_path / "copy")) as copy:
        assert copy.execute("PRAGMA journal_mode").fetchone() == ("wal",)
