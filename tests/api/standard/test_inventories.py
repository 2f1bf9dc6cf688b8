"""What a provider offers."""

import pytest

from tests.support.cloud import Cloud

GEN = "resource_provider_generation"
DEFAULTS = {
    "reserved": 0,
    "min_unit": 1,
    "max_unit": 2**31 - 1,
    "step_size": 1,
    "allocation_ratio": 1.0,
}


def path_of(host: str) -> str:
    return f"/resource_providers/{host}/inventories"


def test_one_inventory_is_created_replaced_and_deleted(cloud: Cloud) -> None:
    host = cloud.add_host()
    path = f"{path_of(host)}/VCPU"
    body = {"resource_class": "VCPU", "total": 8, "reserved": 2, GEN: 99}

    created = cloud.post(path_of(host), body, status=201)
    assert created.headers["Location"].endswith(path)
    assert created.json == cloud.get(path).json == DEFAULTS | {"total": 8, "reserved": 2, GEN: 1}

    replaced = cloud.put(path, {"total": 4, GEN: 1}, status=200)
    assert replaced.json == cloud.get(path).json == DEFAULTS | {"total": 4, GEN: 2}

    cloud.delete(path, status=204)
    assert cloud.get(path_of(host)).json == {"inventories": {}, GEN: 3}


def test_replacing_all_drops_what_is_left_out_and_always_bumps(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU={"total": 8, "reserved": 2}, DISK_GB=10)
    wanted = {"VCPU": {"total": 4}, "PCPU": {"total": 2, GEN: 99}}

    cloud.put(path_of(host), {"inventories": wanted, GEN: 1})
    reply = cloud.put(path_of(host), {"inventories": wanted, GEN: 2})

    expected = {"VCPU": DEFAULTS | {"total": 4}, "PCPU": DEFAULTS | {"total": 2}}
    assert reply.json == cloud.get(path_of(host)).json == {"inventories": expected, GEN: 3}
    cloud.delete(path_of(host))
    cloud.delete(path_of(host))
    assert cloud.get(path_of(host)).json == {"inventories": {}, GEN: 5}


@pytest.mark.parametrize("generation", [0, 2, -1, 2**64])
def test_a_stale_generation_is_a_conflict(sqlite_cloud: Cloud, generation: int) -> None:
    host = sqlite_cloud.add_host(VCPU=4)

    for suffix, body in (("", {"inventories": {}}), ("/VCPU", {"total": 8})):
        reply = sqlite_cloud.put(path_of(host) + suffix, body | {GEN: generation}, status=409)
        assert reply.error_code == "placement.concurrent_update"
        assert "resource provider generation conflict" in reply.detail

    assert sqlite_cloud.inventories(host)["VCPU"]["total"] == 4


def test_numbers_read_back_in_their_own_type_and_full_precision(cloud: Cloud) -> None:
    host = cloud.add_host()
    wanted = {
        "VCPU": {"total": 8.0, "allocation_ratio": 2},
        "PCPU": {"total": 2**31 - 1, "allocation_ratio": 1.2345678901234567},
        "VGPU": {"total": 2**31 - 1, "allocation_ratio": 3.40282e38},
    }

    written = cloud.put(path_of(host), {"inventories": wanted, GEN: 0.0}).json["inventories"]

    for shown in (written, cloud.inventories(host)):
        assert shown == {name: DEFAULTS | record for name, record in wanted.items()}
        assert [type(shown["VCPU"][key]) for key in wanted["VCPU"]] == [int, float]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({}, "'total' is a required property"),
        ({"total": 0}, "0 is less than the minimum of 1"),
        ({"total": 2**31}, "Failed validating 'maximum'"),
        ({"total": 8.5}, "8.5 is not of type 'integer'"),
        ({"total": "8"}, "'8' is not of type 'integer'"),
        ({"total": 8, "step_size": 0}, "0 is less than the minimum of 1"),
        ({"total": 8, "allocation_ratio": 1e39}, "Failed validating 'maximum'"),
        ({"total": 8, "allocation_ratio": "2"}, "'2' is not of type 'number'"),
        ({"total": 8, "reserved": 9}, "greater than total"),
        ({"total": 8, "reserved": 9, "allocation_ratio": 0.5}, "greater than total"),
        ({"total": 8, "reserved": 9, "allocation_ratio": -1}, "greater than total"),
        ({"total": 8, "allocation_ratio": -0.1}, "greater than total"),
        ({"total": 8, "allocation_ratio": -1e308}, "greater than total"),
    ],
)
def test_a_bad_record_is_refused_on_every_route(
    sqlite_cloud: Cloud, record: dict, cause: str
) -> None:
    cloud, host = sqlite_cloud, sqlite_cloud.add_host(VCPU=4)
    everything = {"inventories": {"PCPU": {"total": 1}, "VCPU": record}, GEN: 1}
    before = cloud.snapshot()

    replies = [
        cloud.post(path_of(host), record | {"resource_class": "PCPU"}, status=400),
        cloud.put(f"{path_of(host)}/VCPU", record | {GEN: 1}, status=400),
        cloud.put(path_of(host), everything, status=400),
        cloud.post("/reshaper", {"inventories": {host: everything}, "allocations": {}}, status=400),
    ]

    assert [reply.detail for reply in replies if cause not in reply.detail] == []
    assert cloud.snapshot() == before


@pytest.mark.parametrize("record", [{"reserved": 1}, {"allocation_ratio": 0.5}])
def test_zero_capacity_is_allowed_from_1_26(sqlite_cloud: Cloud, record: dict) -> None:
    host = sqlite_cloud.add_host()
    body = {"inventories": {"VCPU": {"total": 1, **record}}, GEN: 0}

    refusal = sqlite_cloud.put(path_of(host), body, version="1.25", status=400)
    sqlite_cloud.put(path_of(host), body, version="1.26")

    assert "greater than or equal to total" in refusal.detail
    assert sqlite_cloud.candidates("resources=VCPU:1") == []


def test_an_inventory_in_use_can_shrink_but_not_go(cloud: Cloud) -> None:
    host = cloud.add_host(DISK_GB=8, MEMORY_MB=8, VCPU=8)
    cloud.allocate(host, DISK_GB=4, VCPU=4)
    before = cloud.snapshot()

    replaced = cloud.put(path_of(host), {"inventories": {}, GEN: 2}, status=409)
    cleared = cloud.delete(path_of(host), status=409)
    deleted = cloud.delete(f"{path_of(host)}/VCPU", status=409)

    for reply in (replaced, cleared):
        assert reply.error_code == "placement.inventory.inuse"
        assert (
            f"Inventory for 'VCPU, DISK_GB' on resource provider '{host}' in use." in reply.detail
        )
    assert deleted.error_code == "placement.concurrent_update"
    assert cloud.snapshot() == before
    cloud.set_inventories(host, DISK_GB=1, VCPU=1)
    assert cloud.usages(host) == {"DISK_GB": 4, "VCPU": 4}


@pytest.mark.parametrize(
    ("method", "suffix", "body", "status", "cause"),
    [
        ("GET", "/PCPU", None, 404, "No inventory of class PCPU for"),
        ("GET", "/COW", None, 404, "No inventory of class COW for"),
        ("DELETE", "/PCPU", None, 404, "No inventory of class PCPU found for delete"),
        ("PUT", "/PCPU", {"total": 1, GEN: 1}, 400, "No inventory record with resource class"),
        ("PUT", "/COW", {"total": 1, GEN: 1}, 404, "COW"),
        ("PUT", "", {"inventories": {"COW": {"total": 1}}, GEN: 1}, 400, "Unknown resource class"),
        ("PUT", "", {"inventories": {"cow": {"total": 1}}, GEN: 1}, 400, "Unknown resource class"),
        ("PUT", "", {"inventories": {"cow": 5}, GEN: 1}, 400, "cow"),
        ("POST", "", {"resource_class": "COW", "total": 1}, 400, "No such resource class COW"),
        ("POST", "", {"resource_class": "VCPU", "total": 1}, 409, "Update conflict"),
    ],
)
def test_a_missing_or_surplus_class_is_named(
    sqlite_cloud: Cloud, method: str, suffix: str, body: object, status: int, cause: str
) -> None:
    host = sqlite_cloud.add_host(VCPU=4)

    detail = sqlite_cloud.request(method, path_of(host) + suffix, body, status=status).detail

    assert cause in detail
    assert "No resource provider with uuid" not in detail
    assert sqlite_cloud.generation(host) == 1
