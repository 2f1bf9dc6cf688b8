"""Three API hosts, each on its own node of a real Galera cluster."""

import contextlib
import itertools
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from placement.store.db import schema
from placement.store.db.connections import DatabaseSettings, create_engine
from placement.store.tables import metadata
from tests.support import databases, machine
from tests.support.cloud import ANY_STATUS, Cloud, new_uuid
from tests.support.faults import (
    SEARCH,
    eventually,
    expect_outage,
    round_trips_to_mysql,
    try_to_allocate,
    used_in_index,
    wait_until_healthy,
)
from tests.support.galera import Cluster, running_cluster
from tests.support.machine import PATIENCE_SECONDS
from tests.support.racing import race, statuses
from tests.support.relay import Relay
from tests.support.services import LocalCloud

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def shared_cluster() -> Iterator[Cluster]:
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def workers(shared_cluster: Cluster, start_cloud: Callable[..., Cloud]) -> list[Cloud]:
    return [start_cloud(url) for url in shared_cluster.create_database()]


def test_nodes_that_migrate_at_once_take_turns(
    shared_cluster: Cluster, configure: Callable[..., Path], start_cloud: Callable[..., Cloud]
) -> None:
    urls = shared_cluster.create_database()
    manage = [machine.SCRIPTS / "placement-manage", "--config-file"]

    race(*(partial(machine.run, [*manage, configure(url), "db", "sync"]) for url in urls))

    with databases.connect(urls[0]) as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
    assert start_cloud(urls[1]).providers() == []


def test_a_migration_waits_for_a_living_one_and_takes_over_from_a_dead_one(
    shared_cluster: Cluster, monkeypatch: pytest.MonkeyPatch
) -> None:
    def polls() -> int:
        return connection.exec_driver_sql("SELECT polls FROM migration_lock").scalar_one()

    monkeypatch.setattr("placement.store.db.mysql_migrations._BEAT_SECONDS", 0.03)
    first, second, _ = (
        create_engine(DatabaseSettings(u)) for u in shared_cluster.create_database()
    )

    with ThreadPoolExecutor() as pool, first.connect() as connection:
        with contextlib.suppress(InterruptedError), schema.migrating(connection):
            waiter = pool.submit(schema.sync, second)
            eventually(lambda: polls() > 50)
            assert sa.inspect(connection).get_table_names() == ["migration_lock"]
            raise InterruptedError
        waiter.result()

    schema.expect_current(first)
    first.dispose()
    second.dispose()


def test_statements_travel_alone_since_an_abort_may_fall_between_two(workers: list[Cloud]) -> None:
    host = workers[0].add_host(VCPU=4, DISK_GB=4)

    with round_trips_to_mysql() as sent:
        workers[0].allocate(host, VCPU=1, DISK_GB=1)

    assert "COMMIT" in sent
    assert not [text for text in sent if ";" in text]


def test_a_write_on_one_node_is_read_at_once_on_the_next(workers: list[Cloud]) -> None:
    host = workers[0].add_host(VCPU=100)

    for used in range(1, 61):
        writer, searcher, reader = (workers[(used + n) % 3] for n in range(3))
        consumer = writer.allocate(host, VCPU=1)
        assert used_in_index(searcher, host) == used
        reader.allocate(host, consumer=consumer, VCPU=1)  # With the generation that it reads.
        assert writer.consumer_generation(consumer) == 2


def test_of_writers_with_one_generation_on_three_nodes_one_wins(workers: list[Cloud]) -> None:
    host = workers[0].add_host()

    for generation in range(15):
        bodies = (
            {"resource_provider_generation": generation, "aggregates": [new_uuid()]}
            for _ in workers
        )
        path = f"/resource_providers/{host}/aggregates"
        calls = (
            partial(worker.put, path, body, status=ANY_STATUS)
            for worker, body in zip(workers, bodies, strict=True)
        )
        assert statuses(race(*calls)) == {200: 1, 409: 2}


def test_a_node_that_is_cut_off_is_not_read_even_if_it_allows_dirty_reads(
    shared_cluster: Cluster,
    workers: list[LocalCloud],
    start_cloud: Callable[..., Cloud],
    request: pytest.FixtureRequest,
) -> None:
    def set_on_node(assignment: str) -> None:
        with databases.connect(node.url, isolation_level="AUTOCOMMIT") as connection:
            connection.execute(sa.text(f"SET GLOBAL {assignment}"))

    node, host = shared_cluster.nodes[2], workers[0].add_host(VCPU=4)
    relay = Relay(node.port)
    request.addfinalizer(relay.close)
    balanced = start_cloud(relay.in_front_of(workers[2].database_url))
    set_on_node("wsrep_dirty_reads = ON")
    assert used_in_index(workers[2], host) == used_in_index(balanced, host) == 0

    set_on_node("wsrep_provider_options = 'gmcast.isolate=1'")
    try:
        node.wait_for("wsrep_ready", "OFF")
        shared_cluster.nodes[0].wait_for("wsrep_cluster_size", "2")
        workers[0].allocate(host, VCPU=1)
        for reply in (workers[2].get(SEARCH, status=503), try_to_allocate(workers[2], host)):
            expect_outage(reply)
            assert "too busy" not in reply.detail
        # A load balancer sends new connections elsewhere, and leaves the old ones alone.
        relay.target = shared_cluster.nodes[0].port
        assert used_in_index(balanced, host) == 1
    finally:
        set_on_node("wsrep_provider_options = 'gmcast.isolate=0'")

    wait_until_healthy(workers[2])
    assert used_in_index(workers[2], host) == 1


def test_racing_writers_over_commit_nothing_and_read_nothing_stale_while_a_node_dies(
    start_server: Callable[..., Cloud],
) -> None:
    capacity, writers_per_node = 60, 3
    outcomes: dict[str, int] = {}
    acknowledged: Counter[str] = Counter()
    lock, midway = threading.Lock(), threading.Event()

    def write_until_full(server: Cloud) -> None:
        full: set[str] = set()
        for host in itertools.takewhile(lambda _: full != set(hosts), itertools.cycle(hosts)):
            consumer, before = new_uuid(), acknowledged[host]
            # By class, since a full host is no candidate for VCPU.
            seen = server.get("/allocation_candidates?resources=DISK_GB:1", status=(200, 503))
            if seen.status == 200:
                used = seen.json["provider_summaries"][host]["resources"]["VCPU"]["used"]
                assert before <= used <= capacity
            reply = try_to_allocate(server, host, consumer)
            with lock:
                outcomes[consumer] = reply.status
                acknowledged[host] += reply.status == 204
                if acknowledged.total() >= capacity:
                    midway.set()
            if reply.status == 503 and server is servers[2]:
                return expect_outage(reply)
            if reply.status != 204:
                assert "would exceed the capacity" in reply.detail
                full.add(host)
        return None

    def kill_midway() -> int:
        assert midway.wait(PATIENCE_SECONDS)
        cluster.nodes[2].kill()
        return acknowledged.total()

    with running_cluster() as cluster:
        servers = [start_server(url, threads=writers_per_node) for url in cluster.create_database()]
        hosts = [server.add_host(VCPU=capacity, DISK_GB=1) for server in servers]
        writers = (partial(write_until_full, server) for server in servers * writers_per_node)

        at_the_kill, *_ = race(kill_midway, *writers)

        assert at_the_kill < acknowledged.total()
        assert list(outcomes.values()).count(503) == writers_per_node
        for survivor in servers[:2]:
            paths = [f"/resource_providers/{host}/allocations" for host in hosts]
            holders = [c for path in paths for c in survivor.get(path).json["allocations"]]
            assert [survivor.usages(host)["VCPU"] for host in hosts] == [capacity] * 3
            assert len(holders) == 3 * capacity
            assert {c for c, status in outcomes.items() if status == 204} <= set(holders)
            assert {outcomes[consumer] for consumer in holders} <= {204, 503}
