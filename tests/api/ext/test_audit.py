from typing import Any

import pytest

from tests.support.cloud import ANY_STATUS, SHARING, Cloud, Reply, allocation_body, new_uuid
from tests.support.reading import DAY, HOUR, every, make_older
from tests.support.services import LocalCloud


def findings(cloud: Cloud, query: str = "") -> list[dict[str, Any]]:
    return every(cloud, f"/ext/audit?{query}", "findings")


def send(cloud: Cloud, fix: dict[str, Any]) -> Reply:
    method, path, body = fix["method"], fix["path"], fix["body"]
    return cloud.request(method, path, body, version=fix["microversion"], status=ANY_STATUS)


def leaks(cloud: Cloud, query: str = "", **lists: list[str]) -> dict[str, list]:
    """Their fixes, by consumer."""
    found = cloud.post(f"/ext/audit?{query}", lists).json["findings"]
    return {f["consumer"]["uuid"]: f["fixes"] for f in found if f["code"] == "leaked"}


def test_a_sound_cloud_has_no_findings(cloud: LocalCloud) -> None:
    shared = new_uuid()
    root = cloud.add_host(VCPU={"total": 2, "max_unit": 2, "allocation_ratio": 2.0})
    card = cloud.add_host(parent=root, VGPU=1, aggregates=[shared])
    pool = cloud.add_host(DISK_GB=10, traits=[SHARING], aggregates=[shared])
    old = cloud.allocate({root: {"VCPU": 2}, card: {"VGPU": 1}, pool: {"DISK_GB": 10}})
    cloud.allocate(root, VCPU=2, consumer_type="MIGRATION")
    make_older(cloud, 9 * DAY, old)

    report = cloud.get("/ext/audit").json
    assert (report["findings"], report["total"], report["counts"]) == ([], 0, {})


def test_an_over_commit_is_found_with_its_figures(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host("cn1", VCPU={"total": 4, "allocation_ratio": 4.0}, DISK_GB=1)
    sqlite_cloud.allocate(host, VCPU=12)
    sqlite_cloud.set_inventories(host, VCPU=4, DISK_GB=1)

    (found,) = findings(sqlite_cloud)

    assert (found["code"], found["resource_class"]) == ("over_committed", "VCPU")
    assert found["provider"] == {"uuid": host, "name": "cn1"}
    assert found["message"] == "cn1 has 12 VCPU in use, and a capacity of 4."
    assert found["remedy"].startswith("Move 8 VCPU")


@pytest.mark.parametrize(
    ("limit", "code", "flaw"),
    [
        ({"max_unit": 200}, "above_max_unit", "300 is above max_unit 200"),
        ({"step_size": 200}, "off_unit", "300 is not a multiple of step_size 200"),
    ],
)
def test_a_limit_that_has_moved_past_a_live_allocation_names_its_consumer(
    cloud: Cloud, limit: dict, code: str, flaw: str
) -> None:
    old = cloud.add_host("old", DISK_GB={"total": 1000, "max_unit": 400})
    big, _ = cloud.allocate(old, DISK_GB=300), cloud.allocate(old, DISK_GB=200)
    cloud.set_inventories(old, DISK_GB={"total": 1000, **limit})

    (found,) = findings(cloud)

    assert (found["code"], found["consumer"]["uuid"], found["fixes"]) == (code, big, [])
    assert flaw in found["message"]


def test_a_pool_that_no_host_reaches_is_found(sqlite_cloud: Cloud) -> None:
    used, unused = new_uuid(), new_uuid()
    sqlite_cloud.add_host(VCPU=1, aggregates=[used])
    for name, aggregates in {"good": [used], "a": [unused], "b": [unused], "c": []}.items():
        sqlite_cloud.add_host(name, DISK_GB=1, traits=[SHARING], aggregates=aggregates)

    assert sorted(found["message"] for found in findings(sqlite_cloud)) == [
        "a shares DISK_GB, but no host is in any of its aggregates.",
        "b shares DISK_GB, but no host is in any of its aggregates.",
        "c shares DISK_GB, but it is in no aggregate.",
    ]


def test_a_migration_is_found_once_it_is_old(cloud: LocalCloud) -> None:
    migration = cloud.allocate(cloud.add_host("cn1", VCPU=1), VCPU=1, consumer_type="MIGRATION")
    make_older(cloud, 3 * HOUR, migration)
    assert findings(cloud) == []

    (found,) = findings(cloud, f"min_age={HOUR}")

    assert (found["code"], found["fixes"]) == ("old_migration", [])
    assert found["message"] == f"Migration {migration} has held resources on cn1 for 3 hours."


def test_the_fix_for_an_evacuated_consumer_drops_only_its_part_on_one_host(cloud: Cloud) -> None:
    shared = [new_uuid()]
    node7, node8 = (cloud.add_host(name, VCPU=8, aggregates=shared) for name in ("node7", "node8"))
    card = cloud.add_host(parent=node7, VGPU=1)
    pool = cloud.add_host(DISK_GB=10, traits=[SHARING], aggregates=shared)
    running = {node8: {"VCPU": 2}, pool: {"DISK_GB": 5}}
    consumer = cloud.allocate({node7: {"VCPU": 2}, card: {"VGPU": 1}, **running}, project_id="p")

    (found,) = findings(cloud)
    assert (found["code"], found["consumer"]["uuid"]) == ("several_hosts", consumer)
    assert [fix["host"]["name"] for fix in found["fixes"]] == ["node7", "node8"]
    ((fix,),) = (found["fixes"] for found in findings(cloud, "host=node7"))
    assert send(cloud, fix).status == 204

    assert cloud.allocations(consumer) == running
    assert cloud.get(f"/allocations/{consumer}").json["project_id"] == "p"
    assert findings(cloud) == []
    cloud.delete(f"/resource_providers/{card}")
    cloud.delete(f"/resource_providers/{node7}")
    cloud.add_host("node7")


def test_a_fix_leaves_an_untyped_consumer_untyped(sqlite_cloud: Cloud) -> None:
    cloud, uuid = sqlite_cloud, new_uuid()
    body = allocation_body({cloud.add_host(VCPU=1): {"VCPU": 1} for _ in range(2)})
    del body["consumer_type"]
    cloud.put(f"/allocations/{uuid}", body, version="1.37")

    assert send(cloud, findings(cloud)[0]["fixes"][0]).status == 204

    assert cloud.get(f"/allocations/{uuid}").json["consumer_type"] == "unknown"


def test_every_unlisted_consumer_is_reported_and_only_old_ones_get_a_fix(cloud: LocalCloud) -> None:
    host = cloud.add_host(VCPU=9)
    live, migration, young, rewritten, old = (cloud.allocate(host, VCPU=1) for _ in range(5))
    make_older(cloud, 2 * DAY, live, migration, rewritten, old)
    cloud.allocate(host, VCPU=2, consumer=rewritten)
    before = cloud.snapshot()

    unsure = leaks(cloud, live_consumers=[live.upper()])
    sure = leaks(cloud, live_consumers=[live], migrations=[migration], allow_omitted=True)

    assert unsure == {migration: [], young: [], rewritten: [], old: []}
    assert {uuid: len(fixes) for uuid, fixes in sure.items()} == {young: 0, rewritten: 0, old: 1}
    assert cloud.snapshot() == before
    assert send(cloud, sure[old][0]).status == 204
    assert cloud.usages(host) == {"VCPU": 5}


def test_a_host_narrows_the_findings_to_its_tree(cloud: Cloud) -> None:
    for name in ("a", "b"):
        card = cloud.add_host(f"{name}-card", parent=cloud.add_host(name), VGPU=2)
        consumer = cloud.allocate(card, VGPU=2, consumer_type="MIGRATION")
        cloud.set_inventories(card, VGPU={"total": 1, "max_unit": 1})

    found = cloud.post("/ext/audit?host=b&min_age=0", {"live_consumers": []}).json["findings"]

    assert [(f["code"], (f["consumer"] or f["provider"])["uuid"]) for f in found] == [
        ("over_committed", card),
        *((code, consumer) for code in ("old_migration", "above_max_unit", "leaked")),
    ]


def test_a_fix_fails_if_its_consumer_has_changed_since(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host(VCPU=4)
    uuid = sqlite_cloud.allocate(host, VCPU=1)
    (fix,) = leaks(sqlite_cloud, "min_age=0", live_consumers=[], migrations=[], allow_omitted=True)[
        uuid
    ]
    sqlite_cloud.allocate(host, VCPU=2, consumer=uuid)

    assert send(sqlite_cloud, fix).error_code == "placement.concurrent_update"
    assert sqlite_cloud.usages(host) == {"VCPU": 2}


def test_a_page_of_findings_is_long_but_ends_at_its_size(sqlite_cloud: Cloud, monkeypatch) -> None:
    held = {sqlite_cloud.add_host(VCPU=2000): {"VCPU": 1} for _ in range(2)}
    sqlite_cloud.post("/allocations", {new_uuid(): allocation_body(held) for _ in range(1001)})

    whole = sqlite_cloud.get("/ext/audit?limit=20000").json
    monkeypatch.setattr("placement.api.ext.watching.audit._PAGE_BYTES", 2**20)
    short = sqlite_cloud.get("/ext/audit?limit=20000").json

    assert (len(whole["findings"]), whole["next"]) == (1001, None)
    assert len(short["findings"]) < 1001
    found = short["findings"] + every(sqlite_cloud, short["next"], "findings")
    assert [each["subject"] for each in found] == [each["subject"] for each in whole["findings"]]


def test_findings_are_counted_whole_and_paged_past_one_that_was_mended(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    hosts = [cloud.add_host(VCPU=3) for _ in range(2)]
    consumers = sorted(cloud.allocate({h: {"VCPU": 1} for h in hosts}) for _ in range(3))
    cloud.add_host(DISK_GB=1, traits=[SHARING])

    page = cloud.get("/ext/audit?limit=2").json
    send(cloud, page["findings"][-1]["fixes"][0])
    rest = every(cloud, page["next"], "findings")

    assert (page["total"], page["counts"]) == (4, {"unreachable_pool": 1, "several_hosts": 3})
    assert [found["consumer"]["uuid"] for found in rest] == consumers[1:]
    assert "marker" in cloud.get("/ext/audit?marker=leaked", status=400).detail
