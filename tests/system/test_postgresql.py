"""PostgreSQL as it is deployed: behind PgBouncer, and with a standby that takes over."""

import contextlib
from collections.abc import Callable
from functools import partial

import pytest
import sqlalchemy as sa

from placement.store.tables import providers
from tests.support import databases
from tests.support.cloud import Cloud, new_uuid
from tests.support.databases import Engine
from tests.support.faults import (
    SEARCH,
    eventually,
    expect_outage,
    try_to_allocate,
    used_in_index,
    wait_until_healthy,
)
from tests.support.following import cursor_of
from tests.support.postgresql import pgbouncer, primary_and_standby, switch_over, url_of_several
from tests.support.racing import race, statuses
from tests.support.services import LocalCloud

pytestmark = [pytest.mark.system, pytest.mark.parametrize("engine", ["postgresql"], indirect=True)]


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_it_serves_through_pgbouncer(
    database_url: str, start_cloud: Callable[..., Cloud], mode: str
) -> None:
    with pgbouncer(database_url, mode) as url:
        workers = [start_cloud(url) for _ in range(2)]
        host = workers[0].add_host(VCPU=50)
        claims = [partial(try_to_allocate, worker, host) for worker in workers] * 3

        replies = [reply for _ in range(8) for reply in race(*claims)]
        assert [used_in_index(worker, host) for worker in workers] == [48, 48]

        assert statuses(replies + race(*claims)) == {204: 50, 409: 4}


@pytest.mark.parametrize("pooled", [False, True], ids=["direct", "behind PgBouncer"])
def test_workers_follow_the_primary_through_a_switchover_and_back(
    engine: Engine, start_cloud: Callable[..., LocalCloud], pooled: bool
) -> None:
    with contextlib.ExitStack() as stack:
        first, second = stack.enter_context(primary_and_standby(engine.create_database()))
        urls = [stack.enter_context(pgbouncer(n.url)) if pooled else n.url for n in (first, second)]
        # The standby comes first in the URL, and this start makes the tables.
        either, fixed = start_cloud(url_of_several(urls[::-1])), start_cloud(urls[0])
        host = either.add_host(VCPU=4)
        assert try_to_allocate(fixed, host).status == 204

        switch_over(first, second)

        eventually(lambda: try_to_allocate(either, host).status == 204)
        assert used_in_index(either, host) == 2
        eventually(Engine("postgresql", urls[0]).answers)
        for path in (SEARCH, "/healthcheck", f"/allocations/{new_uuid()}", "/traits/CUSTOM_NO"):
            expect_outage(fixed.get(path, status=503))
        expect_outage(try_to_allocate(fixed, host))

        switch_over(second, first)

        for worker in (fixed, either):
            wait_until_healthy(worker)
            assert try_to_allocate(worker, host).status == 204
        assert fixed.usages(host) == {"VCPU": 4}


def test_what_a_promoted_standby_never_received_is_forgotten(
    database_url: str, start_cloud: Callable[..., LocalCloud]
) -> None:
    with primary_and_standby(database_url) as (primary, standby):
        cloud = start_cloud(url_of_several([primary.url, standby.url]))
        host = cloud.add_host(VCPU=4)
        primary.stop()  # It waits until the standby has everything.
        standby.stop()
        primary.start()
        cloud.allocate(host, VCPU=3)
        assert used_in_index(cloud, host) == 3
        cursor = cursor_of(cloud)

        primary.stop()
        standby.start()
        expect_outage(cloud.get(SEARCH, status=503))
        standby.promote()

        assert used_in_index(cloud, host) == 0
        cloud.get(f"/ext/events?after={cursor}", status=410)


@pytest.mark.parametrize("limit", ["statement_timeout", "PgBouncer"])
def test_a_locked_row_fails_only_the_write_that_needs_it(
    database_url: str, start_cloud: Callable[..., LocalCloud], limit: str
) -> None:
    with contextlib.ExitStack() as stack:
        if limit == "PgBouncer":
            url = stack.enter_context(pgbouncer(database_url))
        else:
            start_cloud(database_url)
            url = f"{database_url}?options=-cstatement_timeout%3D900"
        cloud = start_cloud(url, conf={"placement_database": {"request_timeout": 3}})
        locked, other = cloud.add_host(VCPU=4), cloud.add_host(VCPU=4)
        rival = stack.enter_context(databases.connect(database_url))
        rival.execute(providers.select().where(providers.c.uuid == locked).with_for_update())

        reply = try_to_allocate(cloud, locked)

        expect_outage(reply)
        assert "too busy" in reply.detail
        assert try_to_allocate(cloud, other).status == 204
        assert used_in_index(cloud, other) == 1
        assert rival.scalar(sa.text("SELECT count(*) FROM pg_locks WHERE NOT granted")) == 0


def test_a_server_that_turns_read_only_still_answers_reads(
    database_url: str, start_cloud: Callable[..., LocalCloud]
) -> None:
    cloud = start_cloud(database_url)
    host, name = cloud.add_host(VCPU=4), sa.make_url(database_url).database
    with databases.connect(database_url) as connection:
        connection.execute(sa.text(f"ALTER DATABASE {name} SET default_transaction_read_only = on"))
    cloud.application.service.database.disconnect()

    expect_outage(try_to_allocate(cloud, host))
    assert used_in_index(cloud, host) == 0
