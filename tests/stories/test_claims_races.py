"""Schedulers that compete through two servers, whose workers are killed as they go."""

import threading
from collections import Counter
from collections.abc import Callable
from functools import partial

import pytest

from tests.support.claims import claim, claim_body, mover, pass_time, path_of
from tests.support.cloud import Reply, allocation_body, new_uuid
from tests.support.fleet import Fleet
from tests.support.galera import running_cluster
from tests.support.racing import statuses
from tests.support.services import LocalCloud, Server

ONE = "resources=VCPU:1"


def as_many_clients_as_places_all_succeed(fleet: Fleet) -> None:
    for strategy in ("spread", "pack"):
        rack = new_uuid()
        hosts = [fleet.add_host(VCPU=4, aggregates=[rack]) for _ in range(3)]
        query = f"{ONE}&member_of={rack}"
        take = partial(claim, fleet, query, strategy=strategy, status=(200, 201))

        fleet.race(*[take] * 12)

        assert [fleet.usages(host) for host in hosts] == [{"VCPU": 4}] * 3
        assert claim(fleet, query, status=409).error_code == "placement.claim.no_fit"


def one_claim_sent_many_times_is_placed_once(fleet: Fleet) -> None:
    # With room for it exactly once, and for every copy.
    for total in (2, 100):
        host = fleet.add_host(VCPU=total)
        body = claim_body(*[{"query": ONE, "hosts": [host]}] * 2)

        replies = fleet.race(*[partial(fleet.put, f"/ext/claims/{new_uuid()}", body)] * 10)

        assert statuses(replies)[201] <= 1  # Its one 201 may have died with a worker.
        assert all(reply.json == replies[0].json for reply in replies)
        assert fleet.usages(host) == {"VCPU": 2}


def confirm_against_expiry_has_one_winner(fleet: Fleet) -> None:
    host = fleet.add_host(VCPU=8)
    paths = [path_of(claim(fleet, {"query": ONE, "hosts": [host]}, ttl=600)) for _ in range(8)]
    first_confirmed = threading.Event()

    def confirm(path: str) -> Reply:
        try:
            return fleet.post(f"{path}/confirm", status=(200, 409))
        finally:
            first_confirmed.set()

    def expire() -> None:
        first_confirmed.wait()
        pass_time(fleet.database_url, 600)
        fleet.usages(host)

    _, *replies = fleet.race(expire, *(partial(confirm, path) for path in paths))

    states = [fleet.get(path).json["state"] for path in paths]
    assert states == ["confirmed" if reply.status == 200 else "expired" for reply in replies]
    assert fleet.usages(host) == {"VCPU": states.count("confirmed")}


def a_reservation_is_never_free_to_an_outsider(fleet: Fleet) -> None:
    host = fleet.add_host(VCPU=6)
    member = {"query": ONE, "hosts": [host]}
    reservation = claim(fleet, {**member, "query": "resources=VCPU:6"}, ttl=600).json["uuid"]
    insider = partial(claim, fleet, member, from_claim=reservation, status=(200, 201, 409))

    def outsider() -> None:
        for _ in range(3):
            claim(fleet, member, status=409)
            body = allocation_body({host: {"VCPU": 1}})
            fleet.put(f"/allocations/{new_uuid()}", body, status=409)
            assert fleet.candidates(f"{ONE}&in_tree={host}") == []

    replies = fleet.race(*[insider] * 8, *[outsider] * 2)[:8]

    assert Counter(reply.status == 409 for reply in replies) == {False: 6, True: 2}
    fleet.delete(f"/ext/claims/{reservation}")
    assert fleet.usages(host) == {"VCPU": 6}


def a_quota_is_never_passed_and_never_falsely_refused(fleet: Fleet) -> None:
    project, rack = new_uuid(), new_uuid()
    hosts = [fleet.add_host(VCPU=16, aggregates=[rack]) for _ in range(4)]
    fleet.put(f"/ext/quotas/{project}", {"resources": {"VCPU": 8}})
    # Moves add nothing, so as they begin and end they must neither make room nor take any.
    restless = [fleet.allocate(host, project_id=project, VCPU=1) for host in hosts[:2]]

    def take(host: str) -> Reply:
        member = {"query": ONE, "hosts": [host]}
        return claim(fleet, member, project_id=project, status=(200, 201, 409))

    def move_about(consumer: str) -> None:
        for ending in ("confirm", "revert"):
            move = claim(fleet, mover(consumer, hosts=hosts), status=(200, 201))
            fleet.post(f"{path_of(move)}/{ending}")

    takers = [partial(take, host) for host in hosts * 3]
    replies = fleet.race(*takers, *(partial(move_about, each) for each in restless))[:12]

    refusals = [reply.error["resources"] for reply in replies if reply.status == 409]
    assert refusals == [{"VCPU": {"limit": 8, "used": 8, "requested": 1}}] * 6
    assert sum(fleet.usages(host)["VCPU"] for host in hosts) == 8


RACES = [
    as_many_clients_as_places_all_succeed,
    one_claim_sent_many_times_is_placed_once,
    confirm_against_expiry_has_one_winner,
    a_reservation_is_never_free_to_an_outsider,
    a_quota_is_never_passed_and_never_falsely_refused,
]


def test_races_between_two_workers(cloud: LocalCloud, second_worker: LocalCloud) -> None:
    for contest in RACES:
        contest(Fleet([cloud, second_worker], cloud.database_url))


@pytest.mark.system
def test_races_between_two_servers_whose_workers_are_killed(
    database_url: str, start_server: Callable[..., Server]
) -> None:
    forked = {"GUNICORN_CMD_ARGS": "--preload"}
    servers = [start_server(database_url, workers=2, threads=4, env=forked) for _ in range(2)]

    fleet = Fleet(servers, database_url)

    for contest in RACES:
        contest(fleet)

    assert fleet.kills >= len(RACES)


@pytest.mark.system
def test_races_between_three_galera_nodes(start_cloud: Callable[..., LocalCloud]) -> None:
    with running_cluster() as cluster:
        urls = cluster.create_database()
        fleet = Fleet([start_cloud(url) for url in urls], urls[0])

        for contest in RACES:
            contest(fleet)
