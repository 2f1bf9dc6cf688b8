"""Reads go on while writes cannot be made, even the write that would end an overdue lease."""

import contextlib
import logging
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from placement.api import catalog
from placement.store import tables as t
from tests.support import databases
from tests.support.claims import claim, pass_time, path_of
from tests.support.faults import eventually, expect_outage, try_to_allocate, used_in_index
from tests.support.machine import PATIENCE_SECONDS

ONE = "resources=VCPU:1"


@contextlib.contextmanager
def locked(cloud, host):
    with databases.connect(cloud.database_url) as rival:
        bump = t.providers.update().values(version=t.providers.c.version + 1)
        rival.execute(bump.where(t.providers.c.uuid == host))
        yield
        rival.rollback()


def leased_host(cloud):
    host = cloud.add_host(VCPU=4)
    return host, path_of(claim(cloud, {"query": ONE, "hosts": [host]}, ttl=600))


def expect_reads_to_count_it_as_held(cloud, host, lease):
    assert used_in_index(cloud, host) == cloud.usages(host)["VCPU"] == 1
    assert cloud.get(lease).json["state"] == "held"
    for path in ("/healthcheck", "/traits", "/usages?project_id=project", "/ext/history"):
        cloud.get(path, status=200)


def test_a_lease_on_a_locked_host_is_held_until_the_lock_is_freed(cloud):
    host, lease = leased_host(cloud)
    pass_time(cloud.database_url, 600)

    with locked(cloud, host):
        expect_reads_to_count_it_as_held(cloud, host, lease)

    eventually(lambda: used_in_index(cloud, host) == 0)
    assert cloud.get(lease).json["state"] == "expired"


@pytest.mark.parametrize("engine", ["postgresql", "mariadb"], indirect=True)
def test_a_lease_that_cannot_be_ended_stops_nothing_on_other_hosts(cloud):
    (stuck, lease), (other, _) = leased_host(cloud), leased_host(cloud)
    pass_time(cloud.database_url, 600)

    with locked(cloud, stuck):
        eventually(lambda: used_in_index(cloud, other) == 0)
        cloud.allocate(other, VCPU=4)
        assert cloud.get(lease).json["state"] == "held"

    eventually(lambda: used_in_index(cloud, stuck) == 0)


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_a_read_only_database_is_read_with_its_leases_held(cloud, start_cloud):
    host, lease = leased_host(cloud)
    read_only = {"connection_parameters": "options=-cdefault_transaction_read_only%3Don"}
    worker = start_cloud(cloud.database_url, conf={"placement_database": read_only})
    pass_time(cloud.database_url, 600)

    expect_reads_to_count_it_as_held(worker, host, lease)
    expect_outage(try_to_allocate(worker, host))
    expect_reads_to_count_it_as_held(worker, host, lease)


def test_a_database_that_fails_every_write_is_read_with_its_leases_held(start_cloud):
    def forbid_writes(raw, *_):
        raw.execute("PRAGMA query_only = ON")

    cloud = start_cloud()
    host, lease = leased_host(cloud)
    pass_time(cloud.database_url, 600)

    sa.event.listen(sa.Pool, "checkout", forbid_writes)
    try:
        expect_reads_to_count_it_as_held(cloud, host, lease)
        expect_outage(try_to_allocate(cloud, host))
        expect_reads_to_count_it_as_held(cloud, host, lease)
    finally:
        sa.event.remove(sa.Pool, "checkout", forbid_writes)


def test_every_route_that_reads_answers_while_nothing_can_be_written(start_cloud):
    patient = {"placement_database": {"request_timeout": 10 * PATIENCE_SECONDS}}
    cloud = start_cloud(conf=patient)
    host, _ = leased_host(cloud)
    pass_time(cloud.database_url, 600)
    paths = [
        re.sub("<.*?>", host, operation.path)
        for operation in catalog.operations()
        if operation.method == "GET" and "openapi" not in operation.path
    ]

    with ThreadPoolExecutor() as threads, locked(cloud, host):
        assert cloud.candidates("resources=VCPU:99") == []  # Its record is a write, and is stuck.
        for path in paths:
            threads.submit(cloud.get, path, status=range(200, 500)).result(PATIENCE_SECONDS)


def test_a_store_function_that_knows_nothing_of_leases_sees_them_ended(cloud):
    leased_host(cloud)
    pass_time(cloud.database_url, 600)
    expired = sa.select(t.claims.c.state).where(t.claims.c.state == "expired")

    rows = cloud.application.service.database.read(lambda tx: tx.rows(expired))

    assert [tuple(row) for row in rows] == [("expired",)]


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
def test_sql_logging_shows_the_statements_as_they_are_always_sent(cloud, caplog):
    host = cloud.add_host(VCPU=4)

    with caplog.at_level(logging.INFO, "sqlalchemy.engine"):
        cloud.get(f"/resource_providers/{host}/usages")

    (statement,) = (r.message for r in caplog.records if r.name.startswith("sqlalchemy"))
    assert "providers.uuid = $1" in statement


@pytest.mark.parametrize("engine", ["postgresql"], indirect=True)
@pytest.mark.parametrize("overflow", [0, 4])
def test_writes_that_wait_for_a_lock_leave_a_connection_for_reads(cloud, start_cloud, overflow):
    pool = {"max_pool_size": 1, "max_overflow": overflow, "pool_timeout": 0}
    worker = start_cloud(cloud.database_url, conf={"placement_database": pool})
    host, other = cloud.add_host(VCPU=8), cloud.add_host(VCPU=1)
    waiting = sa.text("SELECT count(*) FROM pg_locks WHERE NOT granted")

    with ThreadPoolExecutor(8) as threads, databases.connect(cloud.database_url) as watcher:
        with locked(cloud, host):
            writes = [threads.submit(try_to_allocate, worker, host) for _ in range(8)]
            eventually(lambda: watcher.scalar(waiting))
            assert used_in_index(worker, host) == 0
            if overflow:
                assert try_to_allocate(worker, other).status == 204

        assert [write.result().status for write in writes] == [204] * 8
