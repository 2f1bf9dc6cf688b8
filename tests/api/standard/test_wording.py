"""The whole texts that Nova's own tests match."""

from tests.support.cloud import Cloud, allocation_body, new_uuid

CONFLICT = "There was a conflict when trying to complete your request.\n\n "


def test_removing_inventory_that_is_in_use(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host(VCPU=1, DISK_GB=1)
    sqlite_cloud.allocate(host, VCPU=1, DISK_GB=1)

    reply = sqlite_cloud.delete(f"/resource_providers/{host}/inventories", status=409)

    assert reply.detail.startswith(
        f"{CONFLICT}update conflict: Inventory for 'VCPU, DISK_GB' on resource provider '{host}' "
        "in use."
    )


def test_allocating_a_class_that_the_provider_lacks(sqlite_cloud: Cloud) -> None:
    body = allocation_body({sqlite_cloud.add_host(VCPU=1): {"VGPU": 1}})

    reply = sqlite_cloud.put(f"/allocations/{new_uuid()}", body, status=409)

    assert reply.detail.startswith(
        f"{CONFLICT}Unable to allocate inventory: Inventory for 'VGPU' on"
    )
    assert reply.detail.count("\n") == 2


def test_a_conflict_beyond_the_standard_api_has_no_stock_sentence(sqlite_cloud: Cloud) -> None:
    sqlite_cloud.add_host("cn1")
    body = {"providers": [{"name": "cn1", "generation": 9}]}

    assert "\n" not in sqlite_cloud.post("/ext/apply", body, status=409).detail
