"""Clients that act at the same moment, through several workers."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import pytest

from tests.support.cloud import ANY_STATUS, Cloud, Reply, allocation_body, new_uuid
from tests.support.nova import Nova
from tests.support.racing import race, statuses
from tests.support.services import Server

GEN = "resource_provider_generation"
ROUNDS = 5

Request = tuple[str, str, Any]
AtOnce = Callable[[Iterable[Request]], list[Reply]]


@pytest.fixture
def at_once(cloud: Cloud, second_worker: Cloud) -> AtOnce:
    def send(requests: Iterable[Request]) -> list[Reply]:
        workers = (cloud, second_worker)
        calls = (
            partial(workers[n % 2].request, *request, status=ANY_STATUS)
            for n, request in enumerate(requests)
        )
        return race(*calls)

    return send


def claim(host: str, consumer: str | None = None, generation: int | None = None) -> Request:
    body = allocation_body({host: {"VCPU": 1}}, generation)
    return "PUT", f"/allocations/{consumer or new_uuid()}", body


def codes(replies: Iterable[Reply]) -> set[str]:
    return {reply.error_code for reply in replies if reply.status >= 400}


def test_of_schedulers_that_race_for_the_last_unit_one_wins(
    database_url: str, start_server: Callable[..., Server]
) -> None:
    forked = {"GUNICORN_CMD_ARGS": "--preload"}
    server = start_server(database_url, workers=2, threads=3, env=forked)
    nova, host = Nova(server), server.add_host(VCPU=1)

    for _ in range(ROUNDS):
        offer, instances = nova.offers("resources=VCPU:1")[host], [new_uuid() for _ in range(6)]

        replies = race(*(partial(nova.claim, instance, offer) for instance in instances))

        assert statuses(replies) == {204: 1, 409: 5}
        assert codes(replies) == {"placement.undefined_code"}
        assert server.usages(host) == {"VCPU": 1}
        assert nova.offers("resources=VCPU:1") == {}
        for instance in instances:
            nova.delete(instance)


def test_claims_on_one_provider_fail_only_for_want_of_room(cloud: Cloud, at_once: AtOnce) -> None:
    host = cloud.add_host(VCPU=100)

    replies = [reply for _ in range(10) for reply in at_once(claim(host) for _ in range(12))]

    assert statuses(replies) == {204: 100, 409: 20}
    assert all("would exceed the capacity" in r.detail for r in replies if r.status == 409)
    assert (cloud.usages(host), cloud.generation(host)) == ({"VCPU": 100}, 101)


def test_of_writers_with_one_consumer_generation_one_wins(cloud: Cloud, at_once: AtOnce) -> None:
    hosts = [cloud.add_host(VCPU=ROUNDS) for _ in range(4)]

    for consumer in (new_uuid() for _ in range(ROUNDS)):
        for generation in (None, 1):
            replies = at_once(claim(host, consumer, generation) for host in hosts)

            assert statuses(replies) == {204: 1, 409: 3}
            assert all("consumer generation conflict" in r.detail for r in replies if r.body)

    assert sum(cloud.usages(host)["VCPU"] for host in hosts) == ROUNDS


def test_of_writers_with_one_provider_generation_one_wins(cloud: Cloud, at_once: AtOnce) -> None:
    changes = [
        ("traits", ["HW_NUMA_ROOT"]),
        ("traits", ["HW_CPU_X86_AVX"]),
        ("aggregates", [new_uuid()]),
        ("inventories", {"VCPU": {"total": 1}}),
    ]

    for host in (cloud.add_host() for _ in range(ROUNDS)):
        path = f"/resource_providers/{host}"
        replies = at_once(("PUT", f"{path}/{part}", {part: new, GEN: 0}) for part, new in changes)

        assert statuses(replies) == {200: 1, 409: 3}
        assert codes(replies) == {"placement.concurrent_update"}
        assert cloud.generation(host) == 1


def test_what_several_create_at_once_is_created_once(at_once: AtOnce) -> None:
    for n in range(ROUNDS):
        traits = at_once([("PUT", f"/traits/CUSTOM_{n}", None)] * 4)
        classes = at_once([("PUT", f"/resource_classes/CUSTOM_{n}", None)] * 4)
        providers = at_once([("POST", "/resource_providers", {"name": f"cn{n}"})] * 4)

        assert statuses(traits) == statuses(classes) == {201: 1, 204: 3}
        assert statuses(providers) == {200: 1, 409: 3}
        assert codes(providers) == {"placement.duplicate_name"}


def test_crossed_changes_of_parent_never_make_a_loop(cloud: Cloud, at_once: AtOnce) -> None:
    for _ in range(ROUNDS):
        roots = [cloud.add_host(), cloud.add_host()]
        children = [cloud.add_host(parent=root) for root in roots]

        replies = at_once(
            ("PUT", f"/resource_providers/{root}", {"name": root, "parent_provider_uuid": parent})
            for root, parent in zip(roots, reversed(children), strict=True)
        )

        assert statuses(replies) == {200: 1, 400: 1}
        assert len({cloud.provider(p)["root_provider_uuid"] for p in roots + children}) == 1


@pytest.mark.parametrize("part", ["", "/inventories"])
def test_a_claim_and_the_removal_of_what_it_claims_never_both_succeed(
    cloud: Cloud, at_once: AtOnce, part: str
) -> None:
    for host in (cloud.add_host(VCPU=1) for _ in range(ROUNDS)):
        consumer = new_uuid()

        replies = at_once([claim(host, consumer), ("DELETE", f"/resource_providers/{host}{part}")])

        outcome = tuple(reply.status for reply in replies)
        assert outcome in [(204, 409), (409 if part else 400, 204)]
        assert bool(cloud.allocations(consumer)) == (outcome[0] == 204)
