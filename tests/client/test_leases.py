"""A lease as a context manager."""

import threading
from types import SimpleNamespace

import pytest

from placement.client import LeaseLost, claims
from tests.support import machine
from tests.support.claims import pass_time


@pytest.fixture
def host(cloud):
    return cloud.add_host(VCPU=4)


def lease_from(client, ttl=600):
    return client.lease(["resources=VCPU:2"], ttl=ttl, project_id="project", user_id="user")


def test_a_lease_renews_itself_and_is_released_at_the_end(
    cloud, client_of, host, monkeypatch
) -> None:
    monkeypatch.setattr(claims, "_RENEWALS_PER_TTL", 60_000)
    renewals = threading.Semaphore(0)

    def watched(environ, start_response):
        reply = cloud.application(environ, start_response)
        if environ["PATH_INFO"].endswith("/renew") and counting.is_set():
            renewals.release()
        return reply

    counting = threading.Event()
    with lease_from(client_of(watched, retries=0)) as lease:
        for _ in range(3):
            pass_time(cloud.database_url, 250)
            counting.set()
            # The first may have been under way when the clock was moved.
            assert all(renewals.acquire(timeout=machine.PATIENCE_SECONDS) for _ in range(2))
        assert (lease.lost, cloud.usages(host)) == (False, {"VCPU": 2})

    assert cloud.usages(host) == {"VCPU": 0}


def test_a_failure_in_the_block_releases_the_lease(cloud, client, host) -> None:
    with pytest.raises(KeyError), lease_from(client):
        raise KeyError

    assert cloud.usages(host) == {"VCPU": 0}


@pytest.mark.parametrize("by_another", [False, True])
def test_a_confirmed_lease_outlasts_the_block(cloud, client, host, by_another) -> None:
    with lease_from(client) as lease:
        client.confirm(lease.uuid) if by_another else lease.confirm()

    assert (lease.lost, cloud.usages(host)) == (False, {"VCPU": 2})


def test_a_lease_that_expired_meanwhile_says_so(cloud, client, host) -> None:
    with pytest.raises(LeaseLost), lease_from(client):
        pass_time(cloud.database_url, 601)


def test_a_lease_outlasts_an_outage_only_until_its_deadline(
    cloud, client_of, host, monkeypatch
) -> None:
    now = SimpleNamespace(seconds=0, down=False)
    monkeypatch.setattr(claims, "time", SimpleNamespace(monotonic=lambda: now.seconds))

    def proxy(environ, start_response):
        if not now.down:
            return cloud.application(environ, start_response)
        environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
        start_response("503 Service Unavailable", [])
        return [b""]

    lease, seen = lease_from(client_of(proxy, retries=0)), []
    for now.seconds, now.down in ((500, True), (590, False), (1100, True), (1200, True)):
        lease.renew()
        seen.append(lease.lost)

    assert seen == [False, False, False, True]


def test_a_lease_is_lost_with_any_of_its_members(cloud, client_of, host) -> None:
    owner = {"project_id": "project", "user_id": "user"}
    lease = client_of(cloud.application).lease(["resources=VCPU:1"] * 2, ttl=600, **owner)

    cloud.delete(f"/allocations/{lease.members[0]['consumer']}")
    lease.renew()

    assert lease.lost
