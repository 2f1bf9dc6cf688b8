"""/healthcheck and /metrics. What they say in an outage is in `store/test_outages.py`."""

import os
from collections.abc import Callable
from pathlib import Path

import pytest

from placement.api.middleware import counters
from placement.api.middleware.counters import Counters
from placement.store.db.transaction import LostRace
from tests.support.cloud import Cloud, allocation_body, new_uuid
from tests.support.metrics import scrape
from tests.support.services import LocalCloud

NO_TOKEN = {"X-Auth-Token": None}


def test_the_healthcheck_needs_no_token_and_metrics_do(sqlite_cloud: Cloud) -> None:
    stranger = sqlite_cloud.with_headers({**NO_TOKEN, "Accept": "text/plain"})

    assert stranger.get("/healthcheck", version=None).json == {"status": "ok"}
    assert stranger.get("/metrics", status=401).status == 401
    assert sqlite_cloud.as_user(roles="reader").get("/metrics", status=403).status == 403


def test_metrics_alone_can_be_made_public(start_cloud: Callable[..., Cloud]) -> None:
    stranger = start_cloud(conf={"api": {"public_metrics": True}}).with_headers(NO_TOKEN)

    assert scrape(stranger)("placement_database_up") == 1
    assert stranger.get("/ext", status=401).status == 401


def test_requests_are_counted_by_route_and_never_by_what_a_client_sent(
    start_cloud: Callable[..., Cloud],
) -> None:
    cloud, route = start_cloud(), {"method": "GET", "route": "/traits/{name}"}
    cloud.get("/traits/HW_CPU_X86_AVX")
    cloud.get("/traits/CUSTOM_A", status=404)
    cloud.get("/traits/CUSTOM_B", status=404)
    cloud.get("/nowhere", status=404)
    cloud.request("BREW", "/traits", status=405)
    cloud.get("/traits", headers=NO_TOKEN, status=401)

    total = scrape(cloud)

    assert total("placement_requests_total", **route, status="204") == 1
    assert total("placement_requests_total", **route, status="404") == 2
    assert total("placement_requests_total", method="other", route="other") == 3
    assert total("placement_requests_total") == 6
    assert total("placement_request_duration_seconds_count", **route) == 3
    assert total("placement_request_duration_seconds_bucket", **route, le="+Inf") == 3
    assert total("placement_request_duration_seconds_sum", **route) > 0


def test_conflicts_reruns_and_empty_and_truncated_searches_are_counted(
    start_cloud: Callable[..., LocalCloud],
) -> None:
    def lose_three_races(_: object) -> None:
        if next(races, None):
            raise LostRace

    cloud, races = start_cloud(conf={"limits": {"max_answer_picks": 1}}), iter("abc")
    host, _ = cloud.add_host(VCPU=4), cloud.add_host(VCPU=2)
    cloud.put(f"/allocations/{new_uuid()}", allocation_body({host: {"VCPU": 1}}, 7), status=409)
    cloud.put(f"/allocations/{new_uuid()}", allocation_body({host: {"VCPU": 9}}), status=409)
    cloud.application.service.database.write(lose_three_races)
    for amount in (1, 5, 6):
        cloud.candidates(f"resources=VCPU:{amount}")

    total = scrape(cloud)

    assert total("placement_conflicts_total") == 1
    assert total("placement_transaction_reruns_total") == 3
    assert total("placement_empty_searches_total") == 2
    assert total("placement_truncated_searches_total") == 1


def test_capacity_is_summed_and_on_request_listed_by_provider(sqlite_cloud: Cloud) -> None:
    name = 'a "host"\\\n} 1'
    host = sqlite_cloud.add_host(name, VCPU={"total": 10, "reserved": 2, "allocation_ratio": 2.0})
    sqlite_cloud.add_host(parent=host, VCPU=4)
    sqlite_cloud.allocate(host, VCPU=3)

    total, listed = scrape(sqlite_cloud), scrape(sqlite_cloud, "?per_provider=true")

    sums = {"total": 14, "reserved": 2, "capacity": 20, "used": 3, "free": 17, "largest_free": 13}
    assert {k: total(f"placement_resource_{k}", resource_class="VCPU") for k in sums} == sums
    assert (total("placement_hosts"), total("placement_providers")) == (1, 2)
    assert total("openstack_placement_resource_total") == 0
    for figure, value in {"total": 10, "reserved": 2, "allocation_ratio": 2, "usage": 3}.items():
        gauge = f"openstack_placement_resource_{figure}"
        assert listed(gauge, hostname=name, resourcetype="VCPU") == value
    assert "per_provider" in sqlite_cloud.get("/metrics?per_provider=yes", status=400).detail


@pytest.fixture
def home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setattr(counters, "_private_folder", lambda: tmp_path)
    return tmp_path


def test_a_new_worker_carries_on_from_a_dead_one(home: Path) -> None:
    shared = Counters(2, "server")

    for _ in range(3):
        if not (worker := os.fork()):
            shared.own()[1] += 1
            os._exit(0)
        os.waitpid(worker, 0)

    assert shared.totals() == [0, 3]
    assert len(list(home.glob("*/*"))) == 1


def test_servers_count_apart_and_a_stopped_ones_files_are_removed(home: Path) -> None:
    first, sibling, other = Counters(1, "one"), Counters(1, "one"), Counters(1, "another")
    for each in (first, sibling, other):
        each.own()[0] += 1

    assert (first.totals(), other.totals()) == ([2], [1])
    other.close()
    assert Counters(1, "one").totals() == [2]
    assert len(list(home.iterdir())) == 1


def test_without_shared_memory_a_worker_counts_its_own_and_says_so(
    home: Path, caplog: pytest.LogCaptureFixture
) -> None:
    home.rmdir()

    alone = Counters(1, "server")
    alone.own()[0] += 1

    assert alone.totals() == [1]
    assert "only the requests of the worker" in caplog.text
