"""`placement tree`, `capacity`, `consumers` and `history`."""

import json

import pytest

from placement.text.units import parse_duration
from tests.support.claims import claim, path_of
from tests.support.cloud import SHARING, allocation_body, new_uuid
from tests.support.reading import DAY, make_older, placement
from tests.support.services import LocalCloud

RACK, VM = new_uuid(), new_uuid()


@pytest.fixture
def small(sqlite_cloud: LocalCloud) -> LocalCloud:
    cloud = sqlite_cloud
    root = cloud.add_host("cn1", MEMORY_MB=8192, VCPU=8, aggregates=[RACK], traits=["CUSTOM_A"])
    numa = cloud.add_host("numa", parent=root)
    card = cloud.add_host("card", parent=numa, VGPU=4)
    cloud.add_host("nic", parent=root, SRIOV_NET_VF=2)
    cloud.add_host("nfs", DISK_GB=2048, traits=[SHARING], aggregates=[RACK])
    cloud.add_host("cn2", VCPU=4, traits=["COMPUTE_STATUS_DISABLED"])
    cloud.allocate({root: {"MEMORY_MB": 2048, "VCPU": 4}, card: {"VGPU": 4}}, consumer=VM)
    return cloud


def lines(cloud: LocalCloud, *arguments: str) -> list[str]:
    """Without the headings, and with single spaces."""
    return [" ".join(line.split()) for line in placement(cloud, *arguments).stdout.splitlines()[1:]]


def test_tree_draws_every_host_with_its_usage(small: LocalCloud) -> None:
    assert placement(small, "tree").stdout.splitlines() == [
        "Provider    Class         In use                        Used  Capacity  Notes",
        "cn1         VCPU          [##########..........]  50%      4         8  uses nfs",
        "│           MEMORY_MB     [#####...............]  25%  2 GiB     8 GiB",
        "├─ numa",
        "│  └─ card  VGPU          [####################] 100%      4         4",
        "└─ nic      SRIOV_NET_VF  [....................]   0%      0         2",
        "cn2         VCPU          [....................]   0%      0         4  disabled",
        "nfs         DISK_GB       [....................]   0%  0 MiB     2 TiB  pool",
    ]


def test_tree_of_one_host_adds_its_pools_traits_and_aggregates(small: LocalCloud) -> None:
    shown = placement(small, "tree", "card").stdout

    assert all(text in shown for text in ("2 TiB  shared with it", "traits: CUSTOM_A", RACK))
    assert "cn2" not in shown
    assert "'cn9'" in placement(small, "tree", "cn9", status=2).stderr


def test_tree_filters_sorts_and_says_when_it_stops_short(small: LocalCloud) -> None:
    def names(*arguments: str) -> list[str]:
        hosts = json.loads(placement(small, "tree", "--json", *arguments).stdout)["hosts"]
        return [host["name"] for host in hosts]

    assert names("--class", "vcpu", "--trait", "!custom_a") == ["cn2"]
    assert names("--member-of", RACK, "--name", "F") == ["nfs"]
    assert names("--fullest", "--limit", "1") == ["cn1"]
    assert "--limit 0" in placement(small, "tree", "--limit", "2").stderr
    assert placement(small, "tree", "--limit", "3").stderr == ""


def test_a_name_is_never_markup_or_a_terminal_command(sqlite_cloud: LocalCloud) -> None:
    name = "[red]a/b?\x1b[2J"
    sqlite_cloud.allocate(sqlite_cloud.add_host(name, VCPU=1), VCPU=1)

    for command in (["tree"], ["tree", name], ["consumers"], ["history"]):
        assert "[red]a/b?\\x1b[2J" in placement(sqlite_cloud, *command).stdout


def test_capacity_shows_each_class_whole_and_by_aggregate(small: LocalCloud) -> None:
    shown = lines(small, "capacity", "--by-aggregate")

    assert [line.partition("] ")[2] for line in shown if line.startswith("VCPU")] == [
        "33% 4 8 12 4 12 0",
        "50% 4 4 8 4 8 0",
    ]
    assert f"Aggregate {RACK}: 1 host" in shown


def test_consumers_are_listed_with_their_age_or_added_up(small: LocalCloud) -> None:
    make_older(small, 3 * DAY, VM)
    small.allocate(small.providers("name=cn2")[0], VCPU=1)

    assert lines(small, "consumers", "--older-than", "2d", "--type", "instance") == [
        f"{VM} project INSTANCE 3 days cn1: MEMORY_MB 2 GiB, VCPU 4; card: VGPU 4"
    ]
    assert lines(small, "consumers", "--summary") == [
        "project INSTANCE 2 MEMORY_MB 2 GiB, VCPU 5, VGPU 4"
    ]
    assert "24h" in placement(small, "consumers", "--older-than", "24", status=2).stderr


def test_a_script_gets_every_page(sqlite_cloud: LocalCloud) -> None:
    body = allocation_body({sqlite_cloud.add_host(VCPU=1001): {"VCPU": 1}})
    made = {new_uuid(): body for _ in range(1001)}
    sqlite_cloud.post("/allocations", made)

    listed = json.loads(placement(sqlite_cloud, "consumers", "--json").stdout)["consumers"]

    assert [consumer["uuid"] for consumer in listed] == sorted(made)


def test_history_shows_only_what_changed(sqlite_cloud: LocalCloud) -> None:
    cloud = sqlite_cloud
    host = cloud.add_host("cn1", VCPU=8, DISK_GB=5, traits=["COMPUTE_NODE"])
    cloud.set_inventories(host, VCPU={"total": 8, "reserved": 2})
    cloud.set_traits(host, ["CUSTOM_A"])
    cloud.allocate(host, VCPU=2, consumer=cloud.allocate(host, VCPU=1, consumer=VM))
    made = claim(cloud, "resources=VCPU:1", ttl=60)
    cloud.post(f"{path_of(made)}/confirm")

    assert {line.split(" ", 1)[1] for line in lines(cloud, "history")} >= {
        f"admin claims.confirm {made.json['uuid']}: held -> confirmed",
        f"admin allocations.update cn1 {VM}: VCPU 1 -> 2",
        "admin traits.update cn1 +CUSTOM_A, -COMPUTE_NODE",
        "admin inventories.update cn1 VCPU reserved 0 -> 2",
        "admin inventories.delete cn1 -DISK_GB total 5",
        "admin inventories.update cn1 +VCPU total 8; +DISK_GB total 5",
        "admin provider.create cn1 name cn1",
    }


def test_a_duration_needs_a_unit_that_can_mean_only_one_thing() -> None:
    expected = {"0": 0, "0s": 0, "90s": 90, "30M": 1800, "1.5h": 5400, "7 days": 7 * DAY}
    refused = ("24", "5ms", "1 month", "-1h", "h", "")

    assert {text: parse_duration(text) for text in expected} == expected
    assert [parse_duration(text) for text in refused] == [None] * len(refused)
