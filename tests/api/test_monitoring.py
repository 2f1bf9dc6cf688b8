"""/healthcheck and /metrics. What they say in an outage is in `store/test_outages.py`."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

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


def test_metrics_alone_take_a_bearer_token(
    start_cloud: Callable[..., Cloud], tmp_path: Path
) -> None:
    (token := tmp_path / "token").write_text("secret\n")
    cloud = start_cloud(conf={"api": {"auth_strategy": "token", "token_file": token}})

    for path, credentials, status in (
        ("/metrics", "Bearer secret", 200),
        ("/metrics", "bearer  secret", 200),
        ("/metrics", "Bearer wrong", 401),
        ("/metrics", "Bearer", 401),
        ("/metrics", "Basic secret", 401),
        ("/traits", "Bearer secret", 401),
    ):
        cloud.get(path, headers={**NO_TOKEN, "Authorization": credentials}, status=status)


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


def test_no_control_character_reaches_a_label(sqlite_cloud: Cloud) -> None:
    sqlite_cloud.add_host("a\x1b[2J\r\x85\u2028é", VCPU=4)

    text = sqlite_cloud.get("/metrics?per_provider=true").text
    listed = scrape(sqlite_cloud, "?per_provider=true")

    assert text.replace("\n", "").isprintable()
    assert listed("openstack_placement_resource_total", hostname=r"a\x1b[2J\r\x85\u2028é") == 4


SERVER = """
import os, pathlib, sys, types
from placement.api.middleware import metrics, workers

workers.scratch_folder = lambda: pathlib.Path(sys.argv[1])
database = types.SimpleNamespace(connection="", reruns=0)
workers.share_counts(types.SimpleNamespace(config_file=[], placement_database=database))
meter = metrics.Meter(database)
for _ in range(3):
    if not (worker := os.fork()):
        meter.count({}, "404", 0.1)
        os._exit(0)
    os.waitpid(worker, 0)
meter.count({}, "404", 0.1)
print(*(s.value for f in meter.families() for s in f.samples if s.name.endswith("requests_total")))
"""


def run_server(scratch: Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", SERVER, scratch]
    return subprocess.run(command, capture_output=True, text=True, check=True)


def test_dead_workers_counts_are_kept_and_a_stopped_servers_are_not(tmp_path: Path) -> None:
    assert [run_server(tmp_path).stdout for _ in range(2)] == ["4.0\n"] * 2

    # One is the parent's, and the three workers had the other in turn.
    assert len(list(tmp_path.glob("*/*/counter_*"))) == 2


def test_without_a_shared_folder_a_worker_counts_its_own_and_says_so(tmp_path: Path) -> None:
    server = run_server(tmp_path / "absent")

    assert server.stdout == "1.0\n"
    assert "only the requests of the worker" in server.stderr
