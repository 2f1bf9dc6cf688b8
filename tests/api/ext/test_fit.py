"""`/ext/fit`. That its count is right is tested against brute force in `tests/search`."""

from typing import Any

from tests.support.cloud import SHARING, Cloud, new_uuid


def fit(cloud: Cloud, query: str) -> tuple[Any, ...]:
    answer = cloud.get(f"/ext/fit?{query}").json
    return answer["count"], answer["exact"], answer["limited_by"]


def add_rack(cloud: Cloud, hosts: int, addresses: int) -> None:
    rack = [new_uuid()]
    cloud.add_host(IPV4_ADDRESS=addresses, traits=[SHARING], aggregates=rack)
    for _ in range(hosts):
        cloud.add_host(PGPU=4, aggregates=rack)


def test_a_shared_pool_is_counted_once(cloud: Cloud) -> None:
    query = "resources=PGPU:1,IPV4_ADDRESS:1"
    add_rack(cloud, hosts=3, addresses=5)

    for left in range(5, 0, -1):
        assert fit(cloud, query) == (left, True, {"IPV4_ADDRESS": 3})
        cloud.allocate(cloud.candidates(query)[0])

    assert fit(cloud, query) == (0, True, {"IPV4_ADDRESS": 3})
    assert cloud.candidates(query) == []


def test_racks_can_be_limited_by_different_things(sqlite_cloud: Cloud) -> None:
    add_rack(sqlite_cloud, hosts=3, addresses=5)
    add_rack(sqlite_cloud, hosts=2, addresses=100)

    answer = fit(sqlite_cloud, "resources=PGPU:1,IPV4_ADDRESS:1")

    assert answer == (13, True, {"IPV4_ADDRESS": 3, "PGPU": 2})


def test_a_host_with_its_own_disk_leaves_the_pool_to_others(sqlite_cloud: Cloud) -> None:
    rack = [new_uuid()]
    sqlite_cloud.add_host(DISK_GB=4, traits=[SHARING], aggregates=rack)
    sqlite_cloud.add_host(VCPU=4, DISK_GB=4, aggregates=rack)
    sqlite_cloud.add_host(VCPU=4, aggregates=rack)

    assert fit(sqlite_cloud, "resources=VCPU:1,DISK_GB:1")[:2] == (8, True)


def test_only_hosts_that_could_take_it_are_said_to_be_limited(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    cloud.add_host(VCPU={"total": 10, "reserved": 2, "allocation_ratio": 2.0}, MEMORY_MB=65536)
    cloud.allocate(cloud.add_host(VCPU=64, MEMORY_MB=4096), MEMORY_MB=3500)
    cloud.add_host(VCPU={"total": 64, "max_unit": 2}, MEMORY_MB=65536)
    cloud.add_host(VCPU=64, MEMORY_MB=65536, traits=["COMPUTE_STATUS_DISABLED"])
    cloud.add_host(VCPU=64)

    answer = cloud.post("/ext/fit", {"flavor": {"vcpus": 4, "ram": 1024}}).json

    assert (answer["count"], answer["limited_by"]) == (4, {"VCPU": 2, "MEMORY_MB": 1})


def test_isolated_groups_are_spread_so_that_no_device_is_left_alone(sqlite_cloud: Cloud) -> None:
    root = sqlite_cloud.add_host()
    for _ in range(3):
        sqlite_cloud.add_host(parent=root, SRIOV_NET_VF=10)

    query = "resources1=SRIOV_NET_VF:1&resources2=SRIOV_NET_VF:1&group_policy=isolate"

    assert fit(sqlite_cloud, query)[:2] == (15, True)


def test_devices_count_only_as_far_as_their_own_node_has_room(sqlite_cloud: Cloud) -> None:
    root = sqlite_cloud.add_host()
    for cpus, devices in ((1, 3), (8, 1)):
        node = sqlite_cloud.add_host(parent=root, VCPU=cpus)
        for _ in range(devices):
            sqlite_cloud.add_host(parent=node, FPGA=1)

    query = "resources_C=VCPU:1&resources_F=FPGA:1&group_policy=none&same_subtree=_C,_F"

    assert fit(sqlite_cloud, query)[:2] == (2, True)


def test_boundless_room_and_amounts_do_not_overflow(sqlite_cloud: Cloud) -> None:
    sqlite_cloud.add_host(VCPU={"total": 2**31 - 1, "allocation_ratio": 1e30})

    count, exact, _ = fit(sqlite_cloud, "resources=VCPU:1")

    assert (count >= 2**40, exact) == (True, False)
    assert fit(sqlite_cloud, f"resources=VCPU:{10**30}") == (0, True, {"VCPU": 1})


def test_an_empty_cloud_fits_none(sqlite_cloud: Cloud) -> None:
    assert fit(sqlite_cloud, "resources=VCPU:1") == (0, True, {})


def test_an_unknown_name_is_refused_as_by_the_search(sqlite_cloud: Cloud) -> None:
    assert "VCPUS" in sqlite_cloud.get("/ext/fit?resources=VCPUS:1", status=400).detail


def test_a_count_short_of_what_a_dry_pool_could_hold_is_not_exact(sqlite_cloud: Cloud) -> None:
    cloud, shared = sqlite_cloud, [new_uuid()]
    for _ in range(2):
        cloud.add_host(DISK_GB=9, traits=[SHARING], aggregates=shared)
    for _ in range(3):
        cloud.add_host(VCPU=9, aggregates=shared)
    query = "resources=VCPU:1&resources1=DISK_GB:2&resources2=DISK_GB:4&group_policy=isolate"

    count, exact, _ = fit(cloud, query)

    assert (count, exact) == (2, False)
