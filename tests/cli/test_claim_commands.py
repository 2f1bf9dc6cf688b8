"""`placement claim`, `placement drain`."""

import json
from typing import Any

from click.testing import CliRunner

from placement.cli.main import main
from tests.support import machine
from tests.support.cloud import new_uuid
from tests.support.reading import placement
from tests.support.services import LocalCloud


def created(cloud: LocalCloud, *arguments: object) -> Any:
    return json.loads(placement(cloud, "claim", "create", *arguments, "--json").stdout)


def test_a_lease_is_made_listed_renewed_confirmed_and_released(sqlite_cloud: LocalCloud) -> None:
    cloud, uuid = sqlite_cloud, new_uuid()
    hosts = [cloud.add_host(name, VCPU=4, MEMORY_MB=4096) for name in ("cn1", "cn2")]
    create = ["claim", "create", "--resource", "VCPU=2,MEMORY_MB=1024", "--count", 2, "--ttl", 600]

    first, again = (placement(cloud, *create, "--uuid", uuid).stdout for _ in range(2))

    assert first == again == placement(cloud, "claim", "show", uuid.upper()).stdout
    assert first.startswith(f"Claim {uuid} is held until ")
    assert "cn1   MEMORY_MB 1 GiB, VCPU 2" in first
    assert [cloud.usages(host)["VCPU"] for host in hosts] == [2, 2]
    listed = placement(cloud, "claim", "list", "--state", "HELD").stdout.splitlines()
    assert listed[1].split()[:4] == [uuid, "held", "2", "admin"]
    assert placement(cloud, "claim", "renew", uuid, "--ttl", 9000).stdout != first
    assert "is confirmed." in placement(cloud, "claim", "confirm", uuid).stdout
    assert "is released." in placement(cloud, "claim", "release", uuid).stdout
    assert "has ended" in placement(cloud, "claim", "confirm", uuid, status=2).stderr
    assert [cloud.usages(host)["VCPU"] for host in hosts] == [0, 0]


def test_a_claim_that_does_not_fit_exits_with_1_and_explains(sqlite_cloud: LocalCloud) -> None:
    sqlite_cloud.add_host("cn1", VCPU=4)
    create = ["claim", "create", "resources=VCPU:3"]

    assert "dry run" in placement(sqlite_cloud, *create, "--dry-run").stdout
    said = placement(sqlite_cloud, *create, "--count", 2, status=1).stdout

    assert "members[1]" in said
    assert "Verdict: not_now" in said
    assert "nope" in placement(sqlite_cloud, *create, "--host", "nope", status=2).stderr
    placement(sqlite_cloud, *create, "--count", 2, "--move", new_uuid(), status=2)
    placement(sqlite_cloud, "claim", "create", status=2)


def test_reservations_racks_and_moves_from_the_command_line(sqlite_cloud: LocalCloud) -> None:
    cloud, racks, consumer = sqlite_cloud, [new_uuid(), new_uuid()], new_uuid()
    first, second = (cloud.add_host(VCPU=4, aggregates=[rack]) for rack in racks)
    across = ["--across", racks[0], "--across", racks[1]]
    held = created(cloud, "resources=VCPU:2", "--count", 2, *across, "--ttl", 600, "--project", "p")

    inside = ["--from-claim", held["uuid"], "--consumer", consumer, "--avoid-host", second]
    assert created(cloud, "resources=VCPU:2", *inside)["project_id"] == "p"
    assert cloud.allocations(consumer) == {first: {"VCPU": 2}}
    resize = created(cloud, "--move", consumer, "--resource", "VCPU=4", "--allow-same-host")
    assert cloud.allocations(consumer) == {first: {"VCPU": 4}}
    placement(cloud, "claim", "release", resize["uuid"])
    created(cloud, "--move", consumer)
    assert cloud.allocations(consumer) == {second: {"VCPU": 2}}


def test_a_lost_answer_says_how_to_repeat_the_claim() -> None:
    nowhere = ["--url", f"http://127.0.0.1:{machine.free_port()}"]

    result = CliRunner().invoke(main, ["claim", "create", "resources=VCPU:1", *nowhere])

    assert result.exit_code == 2
    assert "repeat the command with --uuid" in result.stderr


def test_drain_prints_the_plan_and_exits_with_1_if_some_are_stranded(
    sqlite_cloud: LocalCloud,
) -> None:
    host, _ = sqlite_cloud.add_host("cn1", VCPU=8), sqlite_cloud.add_host("cn2", VCPU=2)
    small = sqlite_cloud.allocate(host, VCPU=2)
    assert f"{small}  cn2  VCPU 2" in placement(sqlite_cloud, "drain", "cn1").stdout
    large = sqlite_cloud.allocate(host, VCPU=3)

    said = placement(sqlite_cloud, "drain", "cn1", status=1).stdout

    assert said.startswith("cn1: 1 can move, 1 cannot.")
    assert f"{large}  VCPU 3     0 of 1 host" in said
    placement(sqlite_cloud, "drain", "nope", status=2)
