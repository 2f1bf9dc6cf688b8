"""From a request id to the reason why a search came back empty."""

import logging
import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import pytest

from placement.api import recorder
from placement.store.history import refusals
from tests.support import machine
from tests.support.cloud import Cloud, new_uuid
from tests.support.reading import every
from tests.support.services import LocalCloud


@pytest.fixture
def clock(monkeypatch: pytest.MonkeyPatch) -> SimpleNamespace:
    """The recorder's. It stands still, and each piece of work takes `cost` seconds."""
    clock = SimpleNamespace(now=0.0, cost=0.0, worked=0.0, time=lambda: 1_800_000_000.0)

    def thread_time() -> float:
        if threading.current_thread() is threading.main_thread():
            clock.worked += clock.cost
            return clock.worked
        return 0.0

    clock.monotonic, clock.thread_time = lambda: clock.now, thread_time
    monkeypatch.setattr(recorder, "time", clock)
    return clock


def refuse(cloud: Cloud, cpus: int = 99, **options: Any) -> str:
    reply = cloud.get(f"/allocation_candidates?resources=VCPU:{cpus}", **options)
    assert reply.json["allocation_requests"] == []
    return reply.headers["X-Openstack-Request-Id"]


def listed(cloud: Cloud, query: str = "limit=1000") -> list[dict[str, Any]]:
    return every(cloud, f"/ext/refusals?{query}", "refusals")


def test_either_request_id_leads_to_the_reason_as_it_was_from_any_worker(
    cloud: LocalCloud, second_worker: LocalCloud, caplog: pytest.LogCaptureFixture
) -> None:
    caplog.set_level(logging.INFO, "placement.refusals")
    consumer, novas = cloud.allocate(cloud.add_host(VCPU=4), VCPU=3), f"req-{new_uuid()}"
    ours = refuse(second_worker, 2, headers={"X-OpenStack-Request-Id": novas})
    refuse(second_worker)
    cloud.delete(f"/allocations/{consumer}")
    second_worker.application.service.recorder.flush()

    (refusal,) = listed(cloud, f"global_request_id={novas}")

    assert listed(cloud, f"request_id={ours}") == listed(cloud, f"request_id={novas}") == [refusal]
    assert (refusal["request_id"], refusal["query"]) == (ours, "resources=VCPU:2")
    assert refusal["summary"] == "0 of 1 hosts fit: 1 has too little free VCPU"
    assert [(r["code"], r["hosts"]) for r in refusal["reasons"]] == [("insufficient_capacity", 1)]
    (line,) = (message for message in caplog.messages if novas in message)
    assert all(part in line for part in (ours, refusal["summary"], refusal["query"]))


def test_only_empty_searches_are_listed_the_newest_first(start_cloud: Callable[..., Cloud]) -> None:
    cloud = start_cloud()
    cloud.add_host(VCPU=4)
    ids = [refuse(cloud, cpus) for cpus in range(5, 10)]
    cloud.candidates("resources=VCPU:1")
    cloud.get("/ext/explain?resources=VCPU:99")

    assert [refusal["request_id"] for refusal in listed(cloud, "limit=2")] == ids[::-1]
    cloud.get("/ext/refusals?marker=last", status=400)


@pytest.mark.parametrize("query", ["resources=VCPU:1&required=CUSTOM_TYPO", "resources=VCPU:x"])
def test_a_search_that_was_answered_with_an_error_is_on_record(start_cloud, query) -> None:
    cloud = start_cloud()

    reply = cloud.get(f"/allocation_candidates?{query}", status=400)

    (refusal,) = listed(cloud, f"request_id={reply.headers['X-Openstack-Request-Id']}")
    assert (refusal["query"], refusal["summary"]) == (query, reply.detail.strip())
    assert refusal["code"] == reply.json["errors"][0]["code"]


def test_the_same_query_later_has_the_later_reason(start_cloud: Callable[..., Cloud]) -> None:
    cloud = start_cloud()
    host = cloud.add_host(DISK_GB=1)
    refuse(cloud)
    cloud.set_inventories(host, VCPU=1)
    refuse(cloud)

    codes = [refusal["reasons"][0]["code"] for refusal in listed(cloud)]

    assert codes == ["insufficient_capacity", "no_inventory"]


def test_an_old_microversion_is_explained_by_its_own_rules(
    start_cloud: Callable[..., Cloud],
) -> None:
    cloud = start_cloud()
    cloud.add_host(parent=cloud.add_host(DISK_GB=1), VCPU=1)

    assert cloud.candidates("resources=VCPU:1,DISK_GB:1", version="1.28") == []

    assert listed(cloud)[0]["reasons"][0]["code"] == "split_across_providers"


def test_a_flood_is_bounded_in_rate_and_in_work(
    clock: SimpleNamespace, start_cloud: Callable[..., Cloud]
) -> None:
    cloud, clock.cost = start_cloud(), 0.1
    cloud.add_host(VCPU=1)
    for n in range(recorder.MOST_AT_ONCE + 30):
        refuse(cloud, 2 + n)

    flood = listed(cloud)
    clock.now += 10
    later = refuse(cloud, 1000)

    assert len(flood) == recorder.MOST_AT_ONCE
    assert sum(bool(refusal["reasons"]) for refusal in flood) == 10
    assert "too many searches" in flood[0]["summary"]
    assert listed(cloud, f"request_id={later}")[0]["reasons"]


def test_only_the_latest_are_kept_and_long_queries_are_cut(
    cloud: LocalCloud, second_worker: LocalCloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(refusals, "MOST_KEPT", 3)
    ids = [refuse(second_worker) for _ in range(6)]
    zones = ",".join(new_uuid() for _ in range(300))
    second_worker.candidates(f"resources=VCPU:1&member_of=in:{zones}")

    longest, *others = listed(second_worker)

    assert [refusal["request_id"] for refusal in others] == ids[:-3:-1]
    assert len(longest["query"]) == recorder.LONGEST_QUERY + len("...")


def test_the_scheduler_neither_waits_for_the_record_nor_fails_with_it(
    start_cloud: Callable[..., Cloud], monkeypatch: pytest.MonkeyPatch
) -> None:
    cloud, writing, answered = start_cloud(), threading.Event(), threading.Event()

    def stuck_then_broken(*_: object) -> None:
        writing.set()
        answered.wait(machine.PATIENCE_SECONDS)
        raise OSError("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(refusals, "append", stuck_then_broken)
        refuse(cloud)
        assert writing.wait(machine.PATIENCE_SECONDS)
    during = refuse(cloud, 98)
    with monkeypatch.context() as patch:
        patch.setattr(recorder.engine, "count_hosts", None)
        refuse(cloud, 97)
    answered.set()

    assert [refusal["request_id"] for refusal in listed(cloud)] == [during]


def test_a_refused_search_is_recorded_as_its_microversion_read_it(sqlite_cloud):
    path = "/allocation_candidates?resources=VCPU:1&required=&required=HW_NUMA_ROOT"
    sqlite_cloud.get(path, version="1.36", status=200)

    (refusal,) = sqlite_cloud.get("/ext/refusals").json["refusals"]

    assert refusal["query"] == "resources=VCPU:1&required=HW_NUMA_ROOT"
