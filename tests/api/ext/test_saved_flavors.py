"""Requests that are saved under a name."""

import json

import pytest

from tests.support.cloud import Cloud, new_uuid
from tests.support.reading import placement
from tests.support.services import LocalCloud

SMALL = {"query": "resources=VCPU:1"}
LARGE = {"flavor": {"vcpus": 4, "ram": 512, "properties": {"hw:numa_nodes": "2"}}}


def test_a_flavor_is_saved_replaced_and_deleted_with_a_line_of_history_each(cloud: Cloud) -> None:
    path = "/ext/flavors/gr%C3%B6%C3%9Fe%2F1"
    for body in (SMALL, LARGE, LARGE):
        cloud.put(path, body, status=200)
    shown = cloud.get(path).json
    cloud.delete(path, status=204)

    assert (shown["name"], shown["source"], shown["flavor"]["vcpus"]) == ("größe/1", "given", 4)
    assert shown["query"].startswith("resources=MEMORY_MB:512,VCPU:4&")
    assert [hint["subject"] for hint in shown["hints"]] == ["hw:numa_nodes"]
    assert cloud.get("/ext/flavors").json == {"flavors": [], "next": None}
    events = cloud.get("/ext/history?action=flavor").json["events"]
    assert [e["action"] for e in events] == ["flavor.delete", "flavor.update", "flavor.create"]


def test_flavors_are_listed_by_name_in_pages(cloud: Cloud) -> None:
    for name in ("b", "a", "B"):
        cloud.put(f"/ext/flavors/{name}", SMALL)

    first = cloud.get("/ext/flavors?limit=2").json
    second = cloud.get(first["next"]).json

    assert [f["name"] for f in first["flavors"] + second["flavors"]] == ["B", "a", "b"]
    assert second["next"] is None


@pytest.mark.parametrize("method", ["GET", "DELETE"])
def test_an_unknown_flavor_gets_the_nearest_name(sqlite_cloud: Cloud, method: str) -> None:
    sqlite_cloud.put("/ext/flavors/m1.large", SMALL)

    refusal = sqlite_cloud.request(method, "/ext/flavors/m1.lrage", status=404)

    assert "Did you mean m1.large?" in refusal.detail


@pytest.mark.parametrize(
    ("name", "body"),
    [("a%00", SMALL), ("a%20", SMALL), ("a" * 256, SMALL), ("a", {}), ("a", {"query": "x=1"})],
    ids=range(5),
)
def test_a_bad_name_or_request_is_not_saved(sqlite_cloud: Cloud, name: str, body: object) -> None:
    sqlite_cloud.put(f"/ext/flavors/{name}", body, status=400)

    assert sqlite_cloud.get("/ext/flavors").json["flavors"] == []


def test_a_name_will_do_for_a_flavor_and_more_can_be_added_to_it(sqlite_cloud: LocalCloud) -> None:
    cloud, east = sqlite_cloud, new_uuid()
    cloud.put(f"/ext/aggregates/{east}", {"name": "east"})
    cloud.add_host("cn1", aggregates=[east], traits=["CUSTOM_FAST"], VCPU=12, MEMORY_MB=9999)
    cloud.add_host("cn2", aggregates=[east], VCPU=12, MEMORY_MB=9999)
    cloud.add_host("cn3", traits=["CUSTOM_FAST"], VCPU=12, MEMORY_MB=9999)
    cloud.put("/ext/flavors/large", LARGE)
    placement(cloud, "flavor", "save", "eastern", "--flavor", "large", "--in", "east")
    cloud.put(f"/ext/aggregates/{east}", {"name": "renamed"})

    def count(*options: str) -> int:
        return json.loads(placement(cloud, "fit", "--json", "--flavor", *options).stdout)["count"]

    assert (count("large"), count("eastern"), count("large", "--in", "renamed")) == (9, 6, 6)
    assert count("eastern", "--resource", "VCPU=2", "--root-trait", "CUSTOM_FAST") == 2


def test_members_of_a_claim_may_add_different_things_to_one_flavor(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host("cn1", VCPU=8)
    sqlite_cloud.put("/ext/flavors/small", SMALL)
    extras = [{}, {"plus": "resources=VCPU:2"}]
    members = [{"consumer": new_uuid(), "flavor": "small", **extra} for extra in extras]

    claim = {"project_id": "project", "user_id": "user", "members": members}
    sqlite_cloud.put(f"/ext/claims/{new_uuid()}", claim)

    assert sqlite_cloud.usages(host) == {"VCPU": 1 + 3}


def test_a_saved_query_follows_a_renamed_class(cloud: Cloud) -> None:
    cloud.add_host(VCPU=8, MEMORY_MB=1024, CUSTOM_OLD=1)
    cloud.put("/ext/flavors/plain", {"query": "resources=CUSTOM_OLD:1"})
    cloud.put("/ext/flavors/added", {**LARGE, "plus": "resources=CUSTOM_OLD:1"})

    cloud.put("/resource_classes/CUSTOM_OLD", {"name": "CUSTOM_NEW"}, version="1.6")

    assert [row["count"] for row in cloud.get("/ext/headroom").json["rows"]] == [1, 1]
