from urllib.parse import quote

import pytest

from tests.support.cloud import SHARING, Cloud, new_uuid
from tests.support.reading import every

RACK, STORAGE = new_uuid(), new_uuid()
SORTS = ("name", "-name", "fullness", "-fullness")


def names(cloud: Cloud, query: str = "") -> list[str]:
    return [host["name"] for host in every(cloud, f"/ext/hosts?{query}", "hosts")]


@pytest.fixture
def mixed(sqlite_cloud: Cloud) -> Cloud:
    cloud = sqlite_cloud
    gpu = cloud.add_host("GPU-1", VCPU=8, aggregates=[RACK, STORAGE])
    card = cloud.add_host("card", parent=gpu, VGPU=4, traits=["CUSTOM_FAST"])
    plain = cloud.add_host("plain/é", VCPU=8, traits=["COMPUTE_STATUS_DISABLED"])
    cloud.add_host("nfs", DISK_GB=100, traits=[SHARING], aggregates=[STORAGE])
    cloud.add_host("bare")
    cloud.allocate({gpu: {"VCPU": 1}, card: {"VGPU": 3}})
    cloud.allocate(plain, VCPU=4)
    return cloud


def test_a_host_comes_with_all_that_the_standard_api_shows_of_its_tree(cloud: Cloud) -> None:
    stock = {"total": 10, "reserved": 2, "allocation_ratio": 1.5}
    root = cloud.add_host("cn", VCPU=stock, traits=["CUSTOM_A"], aggregates=[RACK])
    first = cloud.add_host("first", parent=root)
    second = cloud.add_host("second", parent=root, VCPU=8)
    leaf = cloud.add_host("leaf", parent=first, VGPU=2)
    cloud.allocate({root: {"VCPU": 3}, second: {"VCPU": 2}})

    (host,) = cloud.get("/ext/hosts").json["hosts"]

    assert (host["uuid"], host["name"], host["fullness"]) == (root, "cn", 0.25)
    assert host["resources"] == {
        "VCPU": {"capacity": 20, "used": 5},
        "VGPU": {"capacity": 2, "used": 0},
    }
    assert [provider["uuid"] for provider in host["providers"]] == [root, first, leaf, second]
    assert host["providers"][0]["inventories"]["VCPU"]["capacity"] == 12
    for shown in host["providers"]:
        uuid, inventories = shown["uuid"], shown.pop("inventories")
        assert {name: i.pop("used") for name, i in inventories.items()} == cloud.usages(uuid)
        assert all(inventory.pop("capacity") for inventory in inventories.values())
        assert not any(inventory.pop("promised") for inventory in inventories.values())
        assert inventories == cloud.inventories(uuid)
        assert set(shown.pop("traits")) == cloud.traits(uuid)
        assert set(shown.pop("aggregates")) == cloud.aggregates(uuid)
        assert shown.items() <= cloud.provider(uuid).items()


def test_an_empty_cloud_has_no_hosts(sqlite_cloud: Cloud) -> None:
    assert sqlite_cloud.get("/ext/hosts").json == {"hosts": [], "total": 0, "next": None}
    assert sqlite_cloud.get("/ext/fullness").json == {"hosts": []}


def test_pools_and_empty_trees_are_listed_as_what_they_are(mixed: Cloud) -> None:
    hosts = mixed.get("/ext/hosts").json["hosts"]

    assert [(h["name"], h["kind"], [pool["name"] for pool in h["pools"]]) for h in hosts] == [
        ("GPU-1", "host", ["nfs"]),
        ("bare", "empty", []),
        ("nfs", "pool", []),
        ("plain/é", "host", []),
    ]


def test_filters_look_at_the_whole_tree(mixed: Cloud) -> None:
    expected = {
        "name=pu-": ["GPU-1"],
        f"name={quote('É')}": ["plain/é"],
        "name=card": ["GPU-1"],
        "name=%25": [],
        "trait=CUSTOM_FAST": ["GPU-1"],
        "trait=!CUSTOM_FAST&trait=!COMPUTE_STATUS_DISABLED": ["bare", "nfs"],
        f"trait=in:CUSTOM_FAST,{SHARING}": ["GPU-1", "nfs"],
        f"member_of={STORAGE}": ["GPU-1", "nfs"],
        f"member_of={STORAGE}&member_of=!{RACK}": ["nfs"],
        "resource_class=VGPU": ["GPU-1"],
        "resource_class=PCPU": [],
        "kind=host&name=l": ["plain/é"],
    }

    assert {query: names(mixed, query) for query in expected} == expected
    assert mixed.get("/ext/hosts?kind=host&limit=1").json["total"] == 2


def test_fullness_is_of_the_fullest_class_unless_one_is_named(mixed: Cloud) -> None:
    assert names(mixed, "sort=-fullness") == ["GPU-1", "plain/é", "bare", "nfs"]
    assert names(mixed, "sort=-fullness&resource_class=VCPU") == ["plain/é", "GPU-1"]


@pytest.mark.parametrize("sort", SORTS)
def test_paging_goes_on_rightly_when_each_pages_last_host_is_deleted(
    sqlite_cloud: Cloud, sort: str
) -> None:
    cloud = sqlite_cloud
    used = {"c": 1, "a:b": 2, "e&f": 1, "b": 1, "d": 2, "g": 3, "f": 1}
    consumers = {n: cloud.allocate(cloud.add_host(n, VCPU=3), VCPU=used[n]) for n in used}
    key = used.get if "fullness" in sort else None
    expected = sorted(sorted(used), key=key, reverse=sort[0] == "-")
    assert names(cloud, f"sort={sort}&limit=2") == expected

    seen, path = [], f"/ext/hosts?sort={sort}&limit=2"
    while path:
        page = cloud.get(path).json
        seen += [host["name"] for host in page["hosts"]]
        cloud.delete(f"/allocations/{consumers[seen[-1]]}")
        cloud.delete(f"/resource_providers/{page['hosts'][-1]['uuid']}")
        path = page["next"]

    assert seen == expected


def test_a_renamed_host_takes_its_new_place(sqlite_cloud: Cloud) -> None:
    first, _ = sqlite_cloud.add_host("a"), sqlite_cloud.add_host("b")
    assert names(sqlite_cloud) == ["a", "b"]

    sqlite_cloud.put(f"/resource_providers/{first}", {"name": "c"})

    assert names(sqlite_cloud) == ["b", "c"]
    assert names(sqlite_cloud, "name=C") == ["c"]


def test_one_host_is_found_by_any_of_its_providers_and_shows_its_pools_whole(mixed: Cloud) -> None:
    host = mixed.get("/ext/hosts/card").json

    assert host["name"] == "GPU-1"
    assert host["pools"][0]["inventories"]["DISK_GB"]["capacity"] == 100
    assert mixed.get(f"/ext/hosts/{host['uuid'].upper()}").json == host
    assert mixed.get(f"/ext/hosts/{quote('plain/é', safe='')}").json["name"] == "plain/é"
    missing = mixed.get("/ext/hosts/nowhere", status=404)
    assert missing.error_code == "placement.resource_provider.not_found"


def test_the_heat_map_has_every_host_and_no_pool(mixed: Cloud) -> None:
    hosts = mixed.get("/ext/fullness").json["hosts"]

    assert [(host["name"], host["fullness"], host["resources"]) for host in hosts] == [
        ("GPU-1", 0.75, {"VCPU": 0.125, "VGPU": 0.75}),
        ("bare", 0, {}),
        ("plain/é", 0.5, {"VCPU": 0.5}),
    ]


def test_a_host_that_uses_what_it_no_longer_has_is_full(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host(VCPU=4, DISK_GB=4)
    sqlite_cloud.allocate(host, VCPU=2, DISK_GB=4)
    sqlite_cloud.set_inventories(host, VCPU={"total": 4, "reserved": 4}, DISK_GB=2)

    (shown,) = sqlite_cloud.get("/ext/fullness").json["hosts"]

    assert shown["resources"] == {"VCPU": 1, "DISK_GB": 2}


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("limit=1001", "1000"),
        ("sort=age", "fullness"),
        ("marker=cn1", "marker"),
        ("marker=nan:cn1", "marker"),
        ("trait=CUSTOM_NONE", "CUSTOM_NONE"),
        ("resource_class=vcpu", "vcpu"),
        ("member_of=rack", "UUID"),
        ("name=%00", "NUL"),
        ("colour=red", "colour"),
    ],
)
def test_a_bad_query_is_told_its_cause(sqlite_cloud: Cloud, query: str, cause: str) -> None:
    assert cause in sqlite_cloud.get(f"/ext/hosts?{query}", status=400).detail


def test_hosts_that_take_no_work_have_a_state_and_are_not_counted_as_enabled(sqlite_cloud) -> None:
    cloud = sqlite_cloud
    _, stopped, dead = (cloud.add_host(name, VCPU=8) for name in ("a", "b", "c"))
    cloud.add_host("d", VCPU=8, traits=["COMPUTE_STATUS_DISABLED"])
    facts = {
        stopped: {"service": "b", "is_disabled": True},
        dead: {"service": "c", "is_down": True},
    }
    cloud.post("/ext/nova/facts", {"hosts": facts, "ends_sync": True})

    def states(path: str) -> list[str | None]:
        return [host.get("state") for host in cloud.get(path).json["hosts"]]

    assert states("/ext/hosts") == ["enabled", "disabled", "down", "disabled"]
    assert states("/ext/fullness") == [None, "disabled", "down", "disabled"]
    assert states("/ext/hosts?state=down") == ["down"]
    sums = cloud.get("/ext/capacity").json
    assert (sums["hosts"], sums["down"], sums["enabled"]["resources"]["VCPU"]["free"]) == (4, 1, 8)
    assert sums["sync_age"] is not None
