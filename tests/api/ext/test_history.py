from collections.abc import Callable
from typing import Any

import pytest

from tests.support.cloud import Cloud, allocation_body, new_uuid
from tests.support.reading import DAY, HOUR, every, run_sql
from tests.support.services import LocalCloud


def events(cloud: Cloud, query: str = "") -> list[dict[str, Any]]:
    return every(cloud, f"/ext/history?{query}", "events")


def actions(cloud: Cloud, query: str = "") -> list[str]:
    return [event["action"] for event in events(cloud, query)]


def let_pass(cloud: LocalCloud, seconds: int) -> None:
    run_sql(cloud, "UPDATE history SET created_at = created_at - :by", by=seconds)


def test_an_event_says_who_changed_what_from_what_to_what(cloud: Cloud) -> None:
    host, outer = cloud.add_host("cn1", VCPU=8, DISK_GB=5), f"req-{new_uuid()}"
    alice = cloud.as_user("alice", roles="admin").with_headers({"X-Openstack-Request-Id": outer})
    body = {"total": 8, "reserved": 2, "resource_provider_generation": cloud.generation(host)}
    reply = alice.put(f"/resource_providers/{host}/inventories/VCPU", body)

    event = events(cloud)[0]

    assert (event["user_id"], event["action"]) == ("alice", "inventories.update")
    assert event["provider"] == {"uuid": host, "name": "cn1"}
    assert [{n: i["reserved"] for n, i in event[key].items()} for key in ("before", "after")] == [
        {"VCPU": 0},
        {"VCPU": 2},
    ]
    for request_id in (reply.headers["x-openstack-request-id"], outer):
        assert events(cloud, f"request_id={request_id}") == [event]


def test_each_filter_selects_its_events_newest_first(cloud: LocalCloud) -> None:
    root = cloud.add_host("cn1")
    let_pass(cloud, 2 * HOUR)
    card = cloud.as_user("bob", roles="admin").add_host("card", parent=root, VGPU=1)
    cloud.add_host("cn2")
    consumer = cloud.allocate(card, VGPU=1)
    of_card = ["allocations.create", "inventories.update", "provider.create"]
    expected = {
        "provider=card": of_card,
        f"provider={root}": ["provider.create"],
        "host=cn1&limit=1": [*of_card, "provider.create"],
        f"consumer={consumer}": ["allocations.create"],
        "user_id=bob": of_card[1:],
        "action=provider": ["provider.create"] * 3,
        "action=inventories.update": ["inventories.update"],
        "action=alloc": [],
        f"older_than={HOUR}": ["provider.create"],
        f"newer_than={HOUR}&host=card": of_card,
    }

    assert {query: actions(cloud, query) for query in expected} == expected


def test_several_actions_of_one_kind_are_paged_in_order_of_time(cloud: Cloud) -> None:
    first = cloud.add_host("cn1", VCPU=1)
    cloud.put(f"/resource_providers/{first}", {"name": "renamed"})
    cloud.delete(f"/resource_providers/{cloud.add_host('cn2')}")
    cloud.add_host("cn3")
    verbs = ["create", "delete", "create", "update", "create"]

    assert actions(cloud, "action=provider&limit=2") == [f"provider.{verb}" for verb in verbs]
    narrowed = f"action=provider&provider={first}&user_id=admin"
    assert actions(cloud, narrowed) == ["provider.update", "provider.create"]
    assert actions(cloud, narrowed.replace("admin", "ADMIN")) == []


def test_a_deleted_provider_is_still_found_and_shown_by_name(cloud: Cloud) -> None:
    name = 'cn%_"é\\'
    gone, similar = cloud.add_host(name), cloud.add_host(name.upper())
    for uuid in (gone, similar):
        cloud.delete(f"/resource_providers/{uuid}")

    found = events(cloud, "provider=cn%25_%22%C3%A9%5C")

    assert [event["action"] for event in found] == ["provider.delete", "provider.create"]
    assert all(event["provider"] == {"uuid": gone, "name": name} for event in found)
    assert events(cloud, f"provider={gone}") == found
    assert "cn9" in cloud.get("/ext/history?provider=cn9", status=400).detail


def test_a_refused_or_idle_write_leaves_no_event(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host(VCPU=1, traits=["COMPUTE_NODE"])
    before = events(sqlite_cloud)

    sqlite_cloud.put(f"/allocations/{new_uuid()}", allocation_body({host: {"VCPU": 2}}), status=409)
    sqlite_cloud.set_inventories(host, VCPU=1)
    sqlite_cloud.set_traits(host, ["COMPUTE_NODE"])

    assert events(sqlite_cloud) == before


@pytest.mark.parametrize(("days", "kept"), [(2, 1), (4, 2), (0, 2)])
def test_history_is_pruned_by_the_configured_age(
    start_cloud: Callable[..., LocalCloud], cloud: LocalCloud, days: int, kept: int
) -> None:
    worker = start_cloud(cloud.database_url, conf={"placement": {"history_days": days}})
    worker.add_host()
    let_pass(worker, 3 * DAY)
    host = worker.add_host(VCPU=500)
    assert len(events(worker, "action=provider.create")) == kept

    # A write of this many events is sure to prune.
    body = allocation_body({host: {"VCPU": 1}})
    worker.post("/allocations", {new_uuid(): body for _ in range(500)})

    assert run_sql(worker, "SELECT count(*) FROM history WHERE action = 'provider.create'") == kept


@pytest.mark.parametrize("query", ["marker=x", "request_id=%C3%A9", "action=%25", "consumer=cn1"])
def test_a_bad_query_is_told_its_cause(sqlite_cloud: Cloud, query: str) -> None:
    assert query.split("=")[0] in sqlite_cloud.get(f"/ext/history?{query}", status=400).detail


def test_a_project_selects_just_its_own_allocations_and_quota(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=8)
    for project in ("b_o", "B_O", "bio", "b_o2"):
        cloud.allocate(host, project_id=project, VCPU=1)
        cloud.put(f"/ext/quotas/{project}", {"resources": {"VCPU": 1}})

    found = events(cloud, "project_id=b_o")

    assert [event["after"]["project_id"] for event in found] == ["b_o", "b_o"]
