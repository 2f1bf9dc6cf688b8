"""An unchanged Nova's requests are remembered, by the request id of its search and its write."""

import logging
import threading

import pytest

from placement.services import search_join
from placement.store.usage import searches
from tests.support import machine
from tests.support.cloud import new_uuid
from tests.support.nova import Nova
from tests.support.reading import run_sql
from tests.support.rules import NONE, give, rules_of

FAST = "resources=VCPU:2&required=CUSTOM_FAST"
AS_SENT = f"limit=1000&{FAST}&root_required=!COMPUTE_STATUS_DISABLED"


def in_request(cloud, request_id=None):
    return cloud.with_headers({"X-OpenStack-Request-Id": request_id or f"req-{new_uuid()}"})


def join(*workers):
    for worker in workers:
        worker.application.service.search_join.run_round()


def test_a_write_is_joined_to_its_search_on_another_worker(cloud, second_worker):
    host, request_id = cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"]), f"req-{new_uuid()}"
    (offer,) = Nova(in_request(cloud, request_id)).offers(FAST).values()
    servers, stranger = [new_uuid(), new_uuid()], in_request(cloud).allocate(host, VCPU=2)
    for server in servers:
        Nova(in_request(second_worker, request_id)).claim(server, offer)

    # The write is looked up before its search has been stored, and then again.
    join(second_worker, cloud, second_worker)

    learnt = NONE | {"query": AS_SENT, "source": "search"}
    assert [rules_of(cloud, server) for server in servers] == [learnt, learnt]
    assert rules_of(cloud, stranger) == NONE


def test_a_later_search_replaces_only_the_query(cloud):
    old, new = (cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"]) for _ in range(2))
    server, migration = cloud.allocate(old, VCPU=2), new_uuid()
    kept = {"group": {"name": "db", "affinity": "same_host"}, "priority": 4}
    give(cloud, server, query="resources=VCPU:2", **kept)
    nova = Nova(in_request(cloud))

    nova.move(server, migration)
    nova.schedule(server, FAST, [new])
    join(cloud)

    assert rules_of(cloud, server) == NONE | kept | {"query": AS_SENT, "source": "search"}
    assert rules_of(cloud, migration) == NONE


def test_of_several_searches_the_last_that_adds_up_is_taken(sqlite_cloud):
    cloud = in_request(sqlite_cloud)
    host = cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"])
    for query in ("resources=VCPU:2", FAST, "resources=VCPU:3", f"{FAST},HW_NUMA_ROOT"):
        cloud.candidates(query)
    server, unlike = cloud.allocate(host, VCPU=2), cloud.allocate(host, VCPU=1)
    cloud.candidates("resources=VCPU:2&required=!HW_NUMA_ROOT")

    join(cloud)

    assert (rules_of(cloud, server)["query"], rules_of(cloud, unlike)) == (FAST, NONE)


def test_a_search_is_remembered_as_its_microversion_read_it(sqlite_cloud):
    cloud = in_request(sqlite_cloud)
    host = cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"])
    query = "resources=VCPU:2&required=&required=HW_NUMA_ROOT&required=CUSTOM_FAST"
    cloud.get(f"/allocation_candidates?{query}", version="1.36", status=200)
    server = cloud.allocate(host, VCPU=2)

    join(cloud)

    assert rules_of(cloud, server)["query"] == FAST


def test_a_stored_search_that_cannot_be_read_costs_no_other_write_its_query(sqlite_cloud):
    host = sqlite_cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"])
    spoilt, server = in_request(sqlite_cloud), new_uuid()
    spoilt.candidates(FAST)
    join(sqlite_cloud)
    run_sql(sqlite_cloud, "UPDATE searches SET query = 'required='")
    spoilt.allocate(host, VCPU=2)
    Nova(in_request(sqlite_cloud)).schedule(server, FAST, [host])

    join(sqlite_cloud)

    assert rules_of(sqlite_cloud, server)["query"] == AS_SENT


def test_a_write_gets_only_a_search_that_could_have_offered_it(sqlite_cloud):
    cloud, slow = in_request(sqlite_cloud), "resources=VCPU:2&required=CUSTOM_SLOW"
    hosts = [cloud.add_host(VCPU=8, traits=t) for t in (["CUSTOM_FAST"], ["CUSTOM_SLOW"], [])]
    cloud.candidates(FAST)
    cloud.candidates(slow)
    servers = [cloud.allocate(host, VCPU=2) for host in hosts]

    join(cloud)

    assert [rules_of(cloud, server)["query"] for server in servers] == [FAST, slow, None]


@pytest.mark.parametrize("since", ["given a query", "made anew"])
def test_a_late_join_does_not_overwrite_what_came_after_the_write(sqlite_cloud, since):
    cloud, server = sqlite_cloud, new_uuid()
    host = cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"])
    Nova(in_request(cloud)).schedule(server, FAST, [host])
    if since == "made anew":
        cloud.delete(f"/allocations/{server}")
        cloud.allocate(host, consumer=server, VCPU=2)
    else:
        give(cloud, server, query="resources=VCPU:2")

    join(cloud)

    assert rules_of(cloud, server)["source"] == (None if since == "made anew" else "given")


def test_only_the_latest_searches_are_kept(cloud, monkeypatch):
    monkeypatch.setattr(searches, "MOST_KEPT", 3)
    cloud.add_host(VCPU=8)
    for _ in range(5):
        in_request(cloud).candidates("resources=VCPU:1")
    in_request(cloud).candidates("resources=VCPU:1" + "&required=!HW_NUMA_ROOT" * 1000)

    join(cloud)

    assert run_sql(cloud, "SELECT count(*) FROM searches") == 3
    assert run_sql(cloud, "SELECT max(length(query)) FROM searches") == len("resources=VCPU:1")


def test_a_thread_does_the_join_and_its_failure_reaches_no_call(start_cloud, monkeypatch, caplog):
    monkeypatch.setattr(search_join, "_ROUND_SECONDS", 0)
    cloud, warned = start_cloud(), threading.Event()
    host = cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"])
    run_sql(cloud, "DROP TABLE searches")
    caplog.handler.addFilter(lambda record: "not remembered" not in record.msg or warned.set())

    with caplog.at_level(logging.WARNING):
        assert Nova(in_request(cloud)).schedule(new_uuid(), FAST, [host]) == host
        assert warned.wait(machine.PATIENCE_SECONDS)
