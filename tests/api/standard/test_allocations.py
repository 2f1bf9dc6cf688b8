"""What consumers hold."""

from collections.abc import Callable

import pytest

from tests.support.cloud import ANY_STATUS, Allocations, Cloud, Reply, allocation_body, new_uuid
from tests.support.routes import NOBODY

GEN = "resource_provider_generation"


def write(cloud: Cloud, wanted: dict[str, Allocations], status: object = 204) -> Reply:
    """Rewrite several consumers at once, each at its current generation."""
    body = {c: allocation_body(held, cloud.consumer_generation(c)) for c, held in wanted.items()}
    return cloud.post("/allocations", body, status=status)


def listed(host: str, amount: int) -> list[dict]:
    return [{"resource_provider": {"uuid": host}, "resources": {"VCPU": amount}}]


def test_a_consumer_shows_what_its_version_knows(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=4, DISK_GB=10)
    consumer = cloud.allocate(host, project_id="p", user_id="u", VCPU=2)
    additions = {
        11: {"allocations": {host: {"generation": 2, "resources": {"VCPU": 2}}}},
        12: {"project_id": "p", "user_id": "u"},
        27: {},
        28: {"consumer_generation": 1},
        37: {},
        38: {"consumer_type": "INSTANCE"},
    }

    expected = {}
    for minor, added in additions.items():
        expected |= added
        assert cloud.get(f"/allocations/{consumer}", version=f"1.{minor}").json == expected
        assert cloud.get("/allocations/nobody", version=f"1.{minor}").json == {"allocations": {}}


def test_a_provider_shows_its_own_consumers_and_usage(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=4, DISK_GB=10)
    child = cloud.add_host(parent=host, VGPU=1)
    consumer = cloud.allocate({host: {"VCPU": 2}, child: {"VGPU": 1}})
    path = f"/resource_providers/{host}"

    old, new = (cloud.get(f"{path}/allocations", version=v).json for v in ("1.27", "1.28"))

    assert old == {"allocations": {consumer: {"resources": {"VCPU": 2}}}, GEN: 2}
    assert new["allocations"] == {consumer: {"resources": {"VCPU": 2}, "consumer_generation": 1}}
    assert cloud.get(f"{path}/usages").json == {"usages": {"VCPU": 2, "DISK_GB": 0}, GEN: 2}


def test_each_version_takes_its_own_body_and_no_other(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host(VCPU=100)
    owner = {"project_id": "p", "user_id": "u"}
    keyed = {"allocations": {host: {"resources": {"VCPU": 1}}}, **owner}
    bodies = {
        range(8): {"allocations": listed(host, 1)},
        range(8, 12): {"allocations": listed(host, 1), **owner},
        range(12, 28): keyed,
        range(28, 38): keyed | {"consumer_generation": None},
        range(34, 38): keyed | {"consumer_generation": None, "mappings": {"": [NOBODY]}},
        range(38, 40): keyed | {"consumer_generation": None, "consumer_type": "ANY_NAME"},
    }

    for minors, body in bodies.items():
        for minor in (0, 7, 8, 11, 12, 27, 28, 33, 34, 37, 38, 39):
            options = {"version": f"1.{minor}", "status": ANY_STATUS}
            reply = sqlite_cloud.put(f"/allocations/{new_uuid()}", body, **options)
            assert reply.status == (204 if minor in minors else 400), (minor, body)


def test_a_write_replaces_all_that_was_held_and_bumps_the_providers_it_names(cloud: Cloud) -> None:
    a, b, consumer = cloud.add_host(VCPU=4), cloud.add_host(VCPU=4), new_uuid()
    steps = [
        ({a: {"VCPU": 4}}, 2, 1),
        ({a: {"VCPU": 4}}, 3, 1),
        ({b: {"VCPU": 1}}, 3, 2),
        ({}, 3, 3),
    ]

    for allocations, *generations in steps:
        cloud.allocate(allocations, consumer=consumer)

        assert cloud.allocations(consumer) == allocations
        assert [cloud.generation(a), cloud.generation(b)] == generations
        assert cloud.usages(a) == allocations.get(a, {"VCPU": 0})


def test_deleting_frees_capacity_although_no_generation_moves(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=1)
    consumer = cloud.allocate(host, VCPU=1)
    assert cloud.candidates("resources=VCPU:1") == []

    cloud.delete(f"/allocations/{consumer}", status=204)

    assert cloud.generation(host) == 2
    assert cloud.candidates("resources=VCPU:1") == [{host: {"VCPU": 1}}]
    reply = cloud.delete(f"/allocations/{consumer}", status=404)
    assert f"No allocations for consumer '{consumer}'" in reply.detail


def test_the_consumer_generation_must_be_the_current_one(cloud: Cloud) -> None:
    held, path = {cloud.add_host(VCPU=4): {"VCPU": 1}}, f"/allocations/{NOBODY}"

    def conflict(generation: int | None) -> str:
        reply = cloud.put(path, allocation_body(held, generation), status=409)
        assert reply.error_code == "placement.concurrent_update"
        return reply.detail

    assert "consumer generation conflict - expected null but got 0" in conflict(0)
    cloud.put(path, allocation_body(held, None))
    cloud.put(path, allocation_body(held, 1))
    assert "consumer generation conflict - expected 2 but got 1" in conflict(1)
    assert "consumer generation conflict - expected 2" in conflict(None)
    cloud.put(path, allocation_body({}, 2))
    cloud.put(path, allocation_body(held, None))
    assert cloud.consumer_generation(NOBODY) == 1


def test_a_write_that_gives_nothing_leaves_no_consumer(cloud: Cloud) -> None:
    host, path = cloud.add_host(VCPU=1), f"/allocations/{NOBODY}"

    cloud.put(path, allocation_body({new_uuid(): {"VCPU": 1}}), status=400)
    cloud.put(path, allocation_body({host: {"VCPU": 2}}), status=409)
    cloud.put(path, allocation_body({}), status=204)
    cloud.put(path, allocation_body({host: {"VCPU": 1}}), status=204)

    assert cloud.consumer_generation(NOBODY) == 1


def test_an_old_write_keeps_the_type_and_takes_the_placeholder_owner(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=4)
    path = f"/allocations/{cloud.allocate(host, VCPU=1)}"

    cloud.put(path, {"allocations": listed(host, 4) + listed(host, 2)}, version="1.7")

    assert cloud.get(path).json == {
        "allocations": {host: {"generation": 3, "resources": {"VCPU": 2}}},
        "project_id": "00000000-0000-0000-0000-000000000000",
        "user_id": "00000000-0000-0000-0000-000000000000",
        "consumer_generation": 2,
        "consumer_type": "INSTANCE",
    }


def test_the_placeholder_owner_is_configurable_and_no_retries_still_tries(
    start_cloud: Callable[..., Cloud],
) -> None:
    options = {"incomplete_consumer_project_id": "p", "incomplete_consumer_user_id": "u"}
    cloud = start_cloud(conf={"placement": options | {"allocation_conflict_retry_count": 0}})
    path = f"/allocations/{NOBODY}"

    cloud.put(path, {"allocations": listed(cloud.add_host(VCPU=1), 1)}, version="1.0")

    shown = cloud.get(path).json
    assert (shown["project_id"], shown["user_id"], shown["consumer_type"]) == ("p", "u", "unknown")


def test_a_reply_can_be_sent_back_with_stale_provider_generations(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=4)
    path = f"/allocations/{cloud.allocate(host, VCPU=1)}"
    read = cloud.get(path).json
    cloud.allocate(host, VCPU=2.0)

    cloud.put(path, read | {"project_id": "😀", "consumer_type": "MIGRATION"})

    shown = cloud.get(path).json
    assert (shown["project_id"], shown["consumer_type"]) == ("😀", "MIGRATION")
    assert cloud.usages(host) == {"VCPU": 3}


def test_a_refused_write_names_the_cause_and_changes_no_consumer(cloud: Cloud) -> None:
    host = cloud.add_host(
        VCPU=4, DISK_GB={"total": 99, "min_unit": 4, "max_unit": 9, "step_size": 2}
    )
    other = cloud.allocate(host, VCPU=1)
    before = cloud.snapshot()
    refusals = [
        ({NOBODY: {"VCPU": 1}}, 400, f"resource provider '{NOBODY}' that does not exist"),
        ({host: {"COW": 1}}, 400, "No such resource class COW"),
        ({host: {"PCPU": 1}}, 409, "Inventory for 'PCPU' on"),
        ({host: {"DISK_GB": 2}}, 409, "2 is below min_unit 4"),
        ({host: {"DISK_GB": 10}}, 409, "10 is above max_unit 9"),
        ({host: {"DISK_GB": 5}}, 409, "5 is not a multiple of step_size 2"),
        ({host: {"VCPU": 3}}, 409, "The requested amount would exceed the capacity"),
        ({host: {"VCPU": 2**64}}, 409, "Unable to allocate inventory"),
    ]

    for allocations, status, cause in refusals:
        reply = write(cloud, {other: {host: {"VCPU": 2}}, new_uuid(): allocations}, status)
        assert cause in reply.detail
        assert reply.error_code == "placement.undefined_code", "a client would retry in vain"

    assert cloud.snapshot() == before


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"allocations": {"cn1": {"resources": {"VCPU": 1}}}}, "does not match any of the regexes"),
        (
            {"allocations": {NOBODY: {"resources": {"vcpu": 1}}}},
            "does not match any of the regexes",
        ),
        ({"allocations": {NOBODY: {"resources": {}}}}, "{} should be non-empty"),
        ({"allocations": {NOBODY: {"resources": {"VCPU": 0}}}}, "0 is less than the minimum of 1"),
        ({"project_id": ""}, "Failed validating 'minLength'"),
        ({"consumer_type": "unknown"}, "'unknown' does not match '^[A-Z0-9_]+$'"),
        ({"consumer_type": "INSTANCE\n"}, "Failed validating 'pattern'"),
        ({"mappings": {}}, "{} should be non-empty"),
        ({"mappings": {"_a": "cn1"}}, "'cn1' is not of type 'array'"),
    ],
)
def test_a_bad_body_is_named(sqlite_cloud: Cloud, fields: dict, cause: str) -> None:
    body = allocation_body({}) | fields

    assert cause in sqlite_cloud.put(f"/allocations/{NOBODY}", body, status=400).detail
    assert cause in sqlite_cloud.post("/allocations", {NOBODY: body}, status=400).detail


def test_a_consumer_must_be_a_uuid(sqlite_cloud: Cloud) -> None:
    body = allocation_body({})

    assert "Malformed consumer_uuid" in sqlite_cloud.put("/allocations/vm", body, status=400).detail
    assert "-" * 36 in sqlite_cloud.post("/allocations", {"-" * 36: body}, status=400).detail


def test_emptying_by_put_needs_1_28_and_by_post_does_not(sqlite_cloud: Cloud) -> None:
    consumer = sqlite_cloud.allocate(sqlite_cloud.add_host(VCPU=1), VCPU=1)
    body = {"allocations": {}, "project_id": "p", "user_id": "u"}

    sqlite_cloud.put(f"/allocations/{consumer}", body, version="1.27", status=400)
    sqlite_cloud.post("/allocations", {consumer: body}, version="1.13", status=204)

    assert sqlite_cloud.allocations(consumer) == {}


def test_search_summary_and_write_agree_on_capacity(cloud: Cloud) -> None:
    for total, ratio, capacity in [(10, 0.7, 7), (10, 1.55, 15), (100, 1.15, 114), (100, 0.29, 28)]:
        host = cloud.add_host(VCPU={"total": total + 3, "reserved": 3, "allocation_ratio": ratio})
        query = f"in_tree={host}&resources=VCPU:"

        summaries = cloud.get(f"/allocation_candidates?{query}{capacity}").json[
            "provider_summaries"
        ]
        assert summaries[host]["resources"]["VCPU"] == {"capacity": capacity, "used": 0}
        assert cloud.candidates(f"{query}{capacity + 1}") == []
        write(cloud, {new_uuid(): {host: {"VCPU": capacity + 1}}}, 409)
        write(cloud, {new_uuid(): {host: {"VCPU": capacity}}}, 204)


def test_sums_and_capacities_may_pass_the_width_of_an_integer(cloud: Cloud) -> None:
    most = 2**31 - 1
    host = cloud.add_host(DISK_GB={"total": most, "allocation_ratio": 1e30})

    write(cloud, {new_uuid(): {host: {"DISK_GB": most}} for _ in range(3)})

    summaries = cloud.get("/allocation_candidates?resources=DISK_GB:1").json["provider_summaries"]
    assert summaries[host]["resources"]["DISK_GB"] == {
        "capacity": int(most * 1e30),
        "used": 3 * most,
    }
    assert cloud.usages(host) == {"DISK_GB": 3 * most}
    assert (
        cloud.get("/usages?project_id=project", version="1.9").json["usages"]["DISK_GB"] == 3 * most
    )


def test_usage_above_capacity_may_change_hands_or_shrink_but_not_grow(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU={"total": 4, "allocation_ratio": 4.0}, DISK_GB=10)
    a, b, c = (cloud.allocate(host, VCPU=4) for _ in range(3))
    cloud.set_inventories(host, VCPU=4, DISK_GB=10)

    write(cloud, {new_uuid(): {host: {"VCPU": 4}}, a: {}})
    write(cloud, {b: {host: {"VCPU": 2}}})
    write(cloud, {c: {host: {"VCPU": 5}}}, 409)
    write(cloud, {new_uuid(): {host: {"VCPU": 1}}}, 409)
    write(cloud, {c: {host: {"VCPU": 5, "DISK_GB": 1}}, b: {host: {"VCPU": 1}}})
    write(cloud, {new_uuid(): {host: {"DISK_GB": 1}}})

    assert cloud.usages(host) == {"VCPU": 10, "DISK_GB": 2}


def test_a_unit_rule_lowered_below_a_live_allocation_is_named_and_lets_it_go(cloud: Cloud) -> None:
    old, new = (
        cloud.add_host(DISK_GB={"total": 1000, "max_unit": 400}),
        cloud.add_host(DISK_GB=1000),
    )
    instance = cloud.allocate(old, DISK_GB=300)
    cloud.set_inventories(old, DISK_GB={"total": 1000, "max_unit": 200})

    reply = write(
        cloud, {instance: {new: {"DISK_GB": 300}}, new_uuid(): {old: {"DISK_GB": 300}}}, 409
    )
    write(cloud, {instance: {new: {"DISK_GB": 300}}})

    assert "300 is above max_unit 200" in reply.detail
    assert cloud.usages(old) == {"DISK_GB": 0}


def test_a_rewrite_is_not_counted_against_what_it_replaces(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=8, DISK_GB=100)
    small, large = ({host: {"VCPU": vcpus, "DISK_GB": 80}} for vcpus in (2, 4))
    instance = cloud.allocate(small)

    assert cloud.candidates("resources=VCPU:4,DISK_GB:80") == []
    write(cloud, {new_uuid(): small, instance: large}, 409)
    cloud.allocate(large, consumer=instance)

    assert cloud.usages(host) == large[host]


def test_consumers_can_swap_full_providers_and_each_is_bumped_once(cloud: Cloud) -> None:
    left, right = cloud.add_host(VCPU=1), cloud.add_host(VCPU=1)
    a, b = cloud.allocate(left, VCPU=1), cloud.allocate(right, VCPU=1)

    write(cloud, {a: {right: {"VCPU": 1}}, b: {left: {"VCPU": 1}}})

    assert (cloud.allocations(a), cloud.allocations(b)) == (
        {right: {"VCPU": 1}},
        {left: {"VCPU": 1}},
    )
    assert (cloud.generation(left), cloud.generation(right)) == (3, 3)
