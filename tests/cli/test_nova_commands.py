"""`placement nova sync` and `audit --nova`, where a stand-in can show the rule."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from tests.support.cloud import Cloud, new_uuid
from tests.support.nova_stand_in import NovaStandIn, server
from tests.support.reading import placement
from tests.support.real_nova import write_clouds
from tests.support.rules import give, rules_of
from tests.support.services import LocalCloud


@pytest.fixture
def nova(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[NovaStandIn]:
    with NovaStandIn(max_limit=2).serving() as stand_in:
        for name, value in write_clouds(tmp_path, stand_in.url, "").items():
            monkeypatch.setenv(name, value)
        yield stand_in


def aggregate(number: int, name: str, zone: str | None, *hosts: str) -> dict[str, Any]:
    return {
        "id": number,
        "uuid": new_uuid(),
        "name": name,
        "availability_zone": zone,
        "hosts": hosts,
    }


def flavor(name: str, vcpus: int, **specs: str) -> dict[str, Any]:
    sizes = {"vcpus": vcpus, "ram": 512, "disk": 0, "swap": ""}
    return {"id": name, "name": name, **sizes, "extra_specs": specs}


def kinds(cloud: Cloud) -> dict[str, str | None]:
    return {each["name"]: each["kind"] for each in cloud.get("/ext/aggregates").json["aggregates"]}


def test_only_zones_get_a_kind_and_an_operators_kind_is_kept(
    sqlite_cloud: LocalCloud, nova: NovaStandIn
) -> None:
    nova.aggregates = [
        aggregate(1, "east-gpu", "east", "a"),
        aggregate(2, "east-all", "east", "a", "b"),
        aggregate(3, "west1", "west", "c"),
        aggregate(4, "west2", "west", "d"),
        aggregate(5, "ssd, fast", None, "a"),
        rack := aggregate(6, "rack1", None, "a"),
    ]
    sqlite_cloud.put(f"/ext/aggregates/{rack['uuid']}", {"name": "old", "kind": "rack"})
    sqlite_cloud.put(f"/ext/aggregates/{new_uuid()}", {"name": "west1"})

    placement(sqlite_cloud, "nova", "sync")

    zones = dict.fromkeys(["east", "west1", "west2"], "zone")
    assert kinds(sqlite_cloud) == {**zones, "east-gpu": None, "ssd_ fast": None, "rack1": "rack"}
    assert placement(sqlite_cloud, "nova", "sync").output == ""


def test_flavors_follow_nova_but_those_saved_by_hand_stay(
    sqlite_cloud: LocalCloud, nova: NovaStandIn
) -> None:
    sqlite_cloud.put("/ext/flavors/mine", {"query": "resources=VCPU:9"})
    broken = flavor("broken", 2, **{"hw:cpu_policy": "mixed"})
    nova.flavors = [flavor("a", 1), flavor("b", 2), flavor("mine", 3), broken]
    first = placement(sqlite_cloud, "nova", "sync")
    nova.flavors[:2] = [flavor("a", 4)]

    dry = placement(sqlite_cloud, "nova", "sync", "--dry-run").stdout
    real = placement(sqlite_cloud, "nova", "sync").stdout

    assert "Skipped the flavor broken: hw:cpu_policy=mixed needs" in first.stderr
    assert dry == "Would save 1 flavor: a.\nWould delete 1 flavor: b.\n"
    assert real == "Saved 1 flavor: a.\nDeleted 1 flavor: b.\n"
    saved = {f["name"]: f["query"] for f in sqlite_cloud.get("/ext/flavors").json["flavors"]}
    assert saved.keys() == {"a", "mine"}
    assert ("VCPU:4" in saved["a"], saved["mine"]) == (True, "resources=VCPU:9")
    assert placement(sqlite_cloud, "nova", "sync").output == ""


def test_a_server_gets_its_name_group_and_query_and_keeps_what_is_remembered(
    sqlite_cloud: LocalCloud, nova: NovaStandIn
) -> None:
    cloud = sqlite_cloud
    host = cloud.add_host("cn1", VCPU=32)
    plain, remembered, resized, odd = (cloud.allocate(host, VCPU=2) for _ in range(4))
    kept = "resources=VCPU:2&required=HW_CPU_X86_AVX"
    give(cloud, remembered, query=kept, pinned=True, labels={"team": "db"})
    give(cloud, resized, query="resources=VCPU:1")
    nova.servers = [
        server(uuid, "cn1", 2, disk=9, name="web") for uuid in (plain, remembered, resized, odd)
    ]
    nova.servers[-1]["flavor"]["extra_specs"] = {"trait:CUSTOM_DELETED_SINCE": "required"}
    group = {"id": new_uuid(), "name": "db", "policy": "anti-affinity", "members": [plain]}
    nova.server_groups = [{**group, "id": new_uuid(), "members": []} for _ in range(2)] + [group]

    placement(cloud, "nova", "sync")

    query = "resources=VCPU:2&root_required=!COMPUTE_STATUS_DISABLED"
    found = [rules_of(cloud, uuid) for uuid in (plain, remembered, resized, odd)]
    assert [rules["query"] for rules in found] == [query, kept, query, None]
    assert found[0]["group"] == {"name": f"db ({group['id']})", "affinity": "different_hosts"}
    assert (found[1]["pinned"], found[1]["labels"]) == (True, {"team": "db", "name": "web"})
    assert placement(cloud, "nova", "sync").output == ""

    nova.server_groups = []
    placement(cloud, "nova", "sync")
    assert rules_of(cloud, plain)["group"] is None


def test_with_every_a_round_that_fails_does_not_end_the_loop(
    sqlite_cloud: LocalCloud, nova: NovaStandIn, monkeypatch: pytest.MonkeyPatch
) -> None:
    def next_round(_: float) -> None:
        if nova.flavors:
            raise KeyboardInterrupt
        nova.flavors = [flavor("a", 1)]
        del nova.answer

    nova.answer = lambda *_: (500, {"computeFault": {"message": "The database is away."}})
    monkeypatch.setattr("placement.cli.commands.nova.sleep", next_round)

    result = placement(sqlite_cloud, "nova", "sync", "--every", "10m", status=130)

    assert "Error: " in result.stderr
    assert result.stdout == "Saved 1 flavor: a.\n"
    printed = placement(sqlite_cloud, "nova", "sync", "--every", "10m", "--json", status=130).stdout
    assert [json.loads(line)["saved_flavors"] for line in printed.splitlines()] == [[]]


@pytest.mark.parametrize("most_asked_singly", [0, 1000])
def test_what_nova_has_deleted_is_freed_and_what_it_does_not_know_needs_the_guards(
    sqlite_cloud: LocalCloud, nova: NovaStandIn, monkeypatch: Any, most_asked_singly: int
) -> None:
    monkeypatch.setattr("placement.nova.census._MOST_ASKED_SINGLY", most_asked_singly)
    cloud = sqlite_cloud
    host = cloud.add_host("cn1", VCPU=32)
    live, soft, gone = (cloud.allocate(host, VCPU=amount) for amount in (1, 2, 4))
    cloud.allocate(host, VCPU=8, project_id="another scheduler")
    nova.hypervisors = [{"id": host, "hypervisor_hostname": "cn1"}]
    nova.servers = [server(live, "cn1", 1)]
    nova.deleted = [
        server(soft, "cn1", 2, status="SOFT_DELETED"),
        server(gone, "cn1", 4, status="DELETED"),
    ]
    fix = ["audit", "--nova", "--fix", "--min-age", "0"]

    guarded = placement(cloud, *fix, "--json", status=2)
    assert [each["path"] for each in json.loads(guarded.stdout)["fixed"]] == [
        f"/allocations/{gone}"
    ]
    assert cloud.usages(host) == {"VCPU": 1 + 2 + 8}

    assert "another scheduler's" in placement(cloud, *fix, "--allow-omitted").stderr
    assert cloud.usages(host) == {"VCPU": 1 + 2}


def test_a_host_whose_service_is_not_discovered_keeps_its_provider(sqlite_cloud, nova):
    known, new, _ = (sqlite_cloud.add_host(n, traits=["COMPUTE_NODE"], VCPU=4) for n in "abc")
    nova.hypervisors = [{"id": known, "hypervisor_hostname": "a", "service": {"host": "a"}}]
    services = [{"host": host, "binary": "nova-compute", "status": "enabled"} for host in "ab"]
    answer = nova.answer
    nova.answer = lambda path, query: (
        (200, {"services": services}) if path.endswith("os-services") else answer(path, query)
    )

    shown = placement(sqlite_cloud, "audit", "--nova", "--fix", "--min-age", "0").stdout

    assert "Its service, b, is not discovered" in shown
    assert sqlite_cloud.providers() == [known, new]


def test_without_credentials_nova_is_not_asked(sqlite_cloud: LocalCloud) -> None:
    assert "--os-cloud" in placement(sqlite_cloud, "audit", "--nova", status=2).stderr
