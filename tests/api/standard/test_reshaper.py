"""Inventories and allocations replaced in one step."""

from typing import Any

from tests.support.cloud import Cloud, Stock, allocation_body, inventory_records, new_uuid
from tests.support.routes import NOBODY


def stock(generation: int, **inventories: Stock) -> dict[str, Any]:
    return {
        "resource_provider_generation": generation,
        "inventories": inventory_records(inventories),
    }


def test_a_generation_rises_by_the_sum_of_what_happened_to_the_provider(cloud: Cloud) -> None:
    root, emptied, unnamed = cloud.add_host(VCPU=4, VGPU=2), *(cloud.add_host(PCPU=1) for _ in "ab")
    child = cloud.add_host(parent=root)
    consumer = cloud.allocate(root, VCPU=1, VGPU=1)
    allocations = {root: {"VCPU": 1}, child: {"VGPU": 1}, unnamed: {"PCPU": 1}}
    inventories = {root: stock(2, VCPU=4), child: stock(0, VGPU=2), emptied: stock(1)}

    body = {"inventories": inventories, "allocations": {consumer: allocation_body(allocations, 1)}}
    cloud.post("/reshaper", body, status=204)

    assert [cloud.generation(p) for p in (root, child, emptied, unnamed)] == [5, 3, 2, 2]
    assert (cloud.allocations(consumer), cloud.consumer_generation(consumer)) == (allocations, 2)
    assert cloud.inventories(emptied) == {}


def test_a_reshape_that_fails_at_any_step_changes_nothing(cloud: Cloud) -> None:
    root = cloud.add_host(VCPU=4, VGPU=2)
    child = cloud.add_host(parent=root)
    consumer = cloud.allocate(root, VGPU=2)
    inventories = {root: stock(2, VCPU=4), child: stock(0, VGPU=2)}
    moved = {consumer: allocation_body({child: {"VGPU": 2}}, 1)}
    before = cloud.snapshot()
    failures = [
        ({NOBODY: stock(0)}, {}, 400, "resource_provider.not_found", NOBODY),
        ({child: stock(4, VGPU=2)}, {}, 409, "concurrent_update", "actual: 0, given: 4"),
        ({}, {consumer: allocation_body({}, 7)}, 409, "concurrent_update", "consumer generation"),
        ({}, {NOBODY: allocation_body({NOBODY: {"VCPU": 1}})}, 400, "undefined_code", NOBODY),
        ({child: stock(0, VGPU=2, COW=1)}, {}, 400, "undefined_code", "No such resource class COW"),
        ({child: stock(0, VGPU=1)}, {}, 409, "undefined_code", "Unable to allocate inventory"),
        ({}, {consumer: allocation_body({root: {"VGPU": 1}}, 1)}, 409, "inventory.inuse", "VGPU"),
        ({child: stock(0) | {"inventories": {"x": 5}}}, {}, 400, "undefined_code", "x"),
    ]

    for stocks, consumers, status, code, cause in failures:
        body = {"inventories": inventories | stocks, "allocations": moved | consumers}
        reply = cloud.post("/reshaper", body, status=status)
        assert (reply.error_code, cause in reply.detail) == (f"placement.{code}", True), (
            reply.detail
        )

    assert cloud.snapshot() == before


def test_only_the_allocations_in_the_request_must_fit_the_new_inventory(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=8, DISK_GB=1)
    cloud.allocate(host, VCPU=6)
    newcomer = {new_uuid(): allocation_body({host: {"DISK_GB": 10}})}

    body = {"inventories": {host: stock(2, VCPU=2, DISK_GB=10)}, "allocations": newcomer}
    cloud.post("/reshaper", body, status=204)

    assert cloud.usages(host) == {"VCPU": 6, "DISK_GB": 10}
    assert cloud.inventories(host)["VCPU"]["total"] == 2


def test_a_reshape_needs_both_parts_and_some_provider(sqlite_cloud: Cloud) -> None:
    no_provider = sqlite_cloud.post("/reshaper", {"inventories": {}, "allocations": {}}, status=400)
    one_part = sqlite_cloud.post("/reshaper", {"inventories": {NOBODY: stock(0)}}, status=400)

    assert "{} should be non-empty" in no_provider.detail
    assert "'allocations' is a required property" in one_part.detail
