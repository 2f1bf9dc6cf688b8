import random

import pytest

from tests.support.claims import claim
from tests.support.cloud import SHARING, Cloud, new_uuid

A, B = sorted([new_uuid(), new_uuid()])


def capacity(cloud: Cloud, query: str = "") -> dict:
    return cloud.get(f"/ext/capacity?{query}").json


def test_capacity_leaves_out_what_is_reserved_before_the_ratio(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU={"total": 10, "reserved": 2, "allocation_ratio": 4.0})
    cloud.add_host(VCPU=8)
    cloud.allocate(host, VCPU=5)

    sums = {"total": 18, "reserved": 2, "capacity": 40, "used": 5, "promised": 0, "free": 35}
    assert capacity(cloud) == {
        "hosts": 2,
        "down": 0,
        "sync_age": None,
        "resources": {"VCPU": {**sums, "largest_free": 27, "providers": 2}},
    }


def test_an_empty_cloud_has_no_capacity(sqlite_cloud: Cloud) -> None:
    sums = capacity(sqlite_cloud, "by=aggregate")

    assert (sums["hosts"], sums["resources"], sums["aggregates"]) == (0, {}, {})


def test_an_over_committed_host_takes_nothing_from_what_others_have_free(
    sqlite_cloud: Cloud,
) -> None:
    host = sqlite_cloud.add_host(VCPU=8)
    sqlite_cloud.add_host(VCPU=3)
    sqlite_cloud.allocate(host, VCPU=8)
    sqlite_cloud.set_inventories(host, VCPU=2)

    sums = capacity(sqlite_cloud)["resources"]["VCPU"]

    assert (sums["capacity"], sums["used"], sums["free"]) == (5, 8, 3)


def test_the_largest_free_amount_is_one_that_would_be_granted(sqlite_cloud: Cloud) -> None:
    stepped = {"total": 100, "max_unit": 45, "step_size": 10}
    sqlite_cloud.add_host(DISK_GB=stepped, VCPU={"total": 3, "min_unit": 4})

    sums = capacity(sqlite_cloud)["resources"]

    assert (sums["DISK_GB"]["largest_free"], sums["VCPU"]["largest_free"]) == (40, 0)


def test_huge_ratios_add_up_exactly(sqlite_cloud: Cloud) -> None:
    for _ in range(3):
        sqlite_cloud.add_host(VCPU={"total": 2, "allocation_ratio": 2.0**70})
    sqlite_cloud.allocate(sqlite_cloud.add_host(VCPU=5), VCPU=1)

    assert capacity(sqlite_cloud)["resources"]["VCPU"]["free"] == 6 * 2**70 + 4
    hosts = sqlite_cloud.get("/ext/hosts?sort=fullness").json["hosts"]
    assert [host["resources"]["VCPU"]["capacity"] for host in hosts] == [2**71] * 3 + [5]


def test_a_pool_counts_once_and_a_child_counts_in_its_roots_aggregates(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    root = cloud.add_host(VCPU=1, aggregates=[A])
    cloud.add_host(parent=root, VGPU=2, aggregates=[A, B])
    cloud.add_host(parent=root, VGPU=4)
    cloud.add_host(VCPU=8, aggregates=[A])
    cloud.add_host(DISK_GB=100, traits=[SHARING], aggregates=[A])

    found = {
        uuid: (sums["hosts"], {name: each["total"] for name, each in sums["resources"].items()})
        for uuid, sums in capacity(cloud, "by=aggregate")["aggregates"].items()
    }

    assert found == {A: (2, {"DISK_GB": 100, "VCPU": 9, "VGPU": 6}), B: (1, {"VGPU": 2})}
    assert capacity(cloud, f"member_of={A}&member_of=!{B}")["resources"]["VGPU"]["total"] == 4


def test_each_aggregates_sums_are_those_of_asking_for_its_members(sqlite_cloud: Cloud) -> None:
    cloud, chance = sqlite_cloud, random.Random(6)
    aggregates, providers = [new_uuid() for _ in range(4)], []
    for _ in range(25):
        classes = chance.sample(["VCPU", "VGPU", "DISK_GB"], chance.randint(0, 2))
        provider = cloud.add_host(
            parent=chance.choice([None, *providers[-2:]]),
            aggregates=chance.sample(aggregates, chance.randint(0, 2)),
            **{name: chance.randint(2, 50) for name in classes},
        )
        providers.append(provider)
        if classes:
            cloud.allocate(provider, **{classes[0]: 2})

    asked = {uuid: capacity(cloud, f"member_of={uuid}") for uuid in aggregates}
    assert capacity(cloud, "by=aggregate")["aggregates"] == {
        uuid: {"hosts": sums["hosts"], "resources": sums["resources"]}
        for uuid, sums in asked.items()
    }


def test_more_classes_than_the_index_keeps_columns_for_all_add_up(sqlite_cloud: Cloud) -> None:
    stocks = {f"CUSTOM_C{n}": {"total": n + 2, "reserved": 1} for n in range(60)}
    sqlite_cloud.allocate(sqlite_cloud.add_host(**stocks), **dict.fromkeys(stocks, 1))

    found = capacity(sqlite_cloud)["resources"]

    assert {name: (s["total"], s["reserved"], s["free"]) for name, s in found.items()} == {
        f"CUSTOM_C{n}": (n + 2, 1, n) for n in range(60)
    }


def test_what_is_promised_is_neither_used_nor_free_nor_an_over_commit(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    busy, idle = cloud.add_host("busy", VCPU=8), cloud.add_host("idle", VCPU=8)
    cloud.allocate(busy, VCPU=6)
    claim(cloud, *({"reserve": {h: {"resources": {"VCPU": 5}}}} for h in (busy, idle)), ttl=60)

    sums = capacity(cloud)["resources"]["VCPU"]
    shares = cloud.get("/ext/fullness").json["hosts"][0]
    inventory = cloud.get("/ext/hosts/idle").json["providers"][0]["inventories"]["VCPU"]

    assert [sums[key] for key in ("used", "promised", "free", "largest_free")] == [6, 10, 3, 3]
    assert (shares["fullness"], shares.keys() & {"over_committed", "withheld"}) == (0.75, set())
    assert (inventory["used"], inventory["promised"]) == (0, 5)


@pytest.mark.parametrize(
    "member_of",
    [[A], [B], [A, B], [f"in:{A},{B}"], [f"!{A}"], [f"!{B}"], [A, f"!{B}"], [B, f"!{A}"]],
    ids=range(8),
)
def test_capacity_reads_member_of_as_a_search_does(sqlite_cloud, member_of):
    cloud, amount = sqlite_cloud, 1
    for of_root in ([], [A], [B], [A, B]):
        root = cloud.add_host(aggregates=of_root)
        for of_child in ([], [A], [B], [A, B]):
            cloud.add_host(parent=root, VCPU=(amount := amount * 2), aggregates=of_child)
    query = "&".join(f"member_of={value}" for value in member_of)

    free = cloud.get(f"/ext/capacity?{query}").json["resources"]["VCPU"]["free"]

    assert free == cloud.get(f"/ext/fit?resources=VCPU:1&{query}").json["count"]
