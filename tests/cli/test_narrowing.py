"""Narrowing capacity, hosts and consumers by aggregates' names and by traits."""

import json
import re
from functools import partial

import pytest

from tests.support import reading
from tests.support.applying import apply, uuid_of


@pytest.fixture
def cloud(sqlite_cloud):
    """Of 32 VCPU each, `busy` has 2 free, `off` 32 and `old` 24."""
    host = {"inventories": {"VCPU": 32}}
    retiring = {"name": "old_numa", "traits": ["CUSTOM_RETIRING"]}
    apply(
        sqlite_cloud,
        {**host, "name": "busy", "aggregates": ["rack1", "east"]},
        {**host, "name": "off", "aggregates": ["rack2"], "traits": ["COMPUTE_STATUS_DISABLED"]},
        {**host, "name": "old", "aggregates": ["rack1"], "children": [retiring]},
        aggregates=[{"names": "rack[1-2]", "kind": "rack"}, {"name": "east", "kind": "zone"}],
    )
    for name, used in (("busy", 30), ("old", 8)):
        sqlite_cloud.allocate(uuid_of(sqlite_cloud, name), VCPU=used)
    return sqlite_cloud


@pytest.fixture
def placement(cloud):
    return partial(reading.placement, cloud)


def free(sums) -> tuple[int, int]:
    return sums["resources"]["VCPU"]["free"], sums["resources"]["VCPU"]["largest_free"]


def test_capacity_tells_apart_what_is_free_on_disabled_hosts(cloud, placement) -> None:
    sums, lines = cloud.get("/ext/capacity").json, placement("capacity").stdout.splitlines()

    assert (free(sums), free(sums["enabled"])) == ((58, 32), (26, 24))
    assert lines[0] == "3 hosts, 1 disabled"
    assert lines[-1].endswith(
        "have 32 of the 58 free VCPU; Nova can get at most 24 in one allocation."
    )


def test_a_trait_leaves_hosts_out_of_capacity_and_of_the_list(cloud, placement) -> None:
    query = "trait=!COMPUTE_STATUS_DISABLED&trait=!CUSTOM_RETIRING"
    options = ["--trait", "!compute_status_disabled", "--trait", "!CUSTOM_RETIRING", "--json"]

    sums = cloud.get(f"/ext/capacity?{query}").json

    assert free(sums) == (2, 2)
    assert json.loads(placement("capacity", *options).stdout) == sums
    assert [host["name"] for host in cloud.get(f"/ext/hosts?{query}").json["hosts"]] == ["busy"]


def test_capacity_is_shown_for_each_aggregate_of_a_kind_by_name(placement) -> None:
    lines = placement("capacity", "--by", "rack").stdout.splitlines()

    titles = [line for line in lines if line.startswith(("Rack", "Zone"))]
    assert titles == ["Rack rack1: 2 hosts", "Rack rack2: 1 host, 1 disabled"]
    assert lines[-1].endswith("at most 0 in one allocation.")


def test_hosts_and_consumers_are_found_and_shown_by_the_names_of_aggregates(placement) -> None:
    def held(*options: str) -> list[int]:
        found = json.loads(placement("consumers", *options, "--json").stdout)["consumers"]
        return [part["resources"]["VCPU"] for c in found for part in c["allocations"].values()]

    (_, row) = placement("tree", "--in", "east,rack2", "--in", "!rack2").stdout.splitlines()

    assert (row.split()[0], row.endswith("in east, rack1")) == ("busy", True)
    assert "aggregates: east, rack1" in placement("tree", "busy").stdout
    assert (held("--in", "rack1"), held("--in", "rack2")) == ([30, 8], [])
    assert held("--in", "rack1", "--trait", "CUSTOM_RETIRING") == [8]


@pytest.mark.parametrize("route", ["capacity", "hosts", "fullness", "consumers"])
def test_a_misspelt_aggregate_or_trait_is_refused(cloud, route) -> None:
    assert "Did you mean east?" in cloud.get(f"/ext/{route}?member_of=eats", status=400).detail
    assert "CUSTOM_NONE" in cloud.get(f"/ext/{route}?trait=!CUSTOM_NONE", status=400).detail


def test_retiring_hosts_that_are_in_use_names_them_all(placement) -> None:
    said = placement("apply", "-", stdin="- {select: {hosts: '*'}, absent: true}", status=1).stderr

    assert "2 hosts cannot be removed while consumers use them: busy (1), old (1)." in said


def test_inventory_in_use_is_reported_for_every_tree_at_once(cloud) -> None:
    entry = {"select": {"member_of": ["rack1"]}, "inventories": {"VCPU": None}}

    refused = apply(cloud, entry, status=409)

    assert all(f"VCPU on {name} is in use" in refused.detail for name in ("busy", "old"))
    assert len(refused.error["consumers"]) == 2


def test_a_query_is_printed_with_names_and_can_be_given_back(placement) -> None:
    said = placement("explain", "--resource", "VCPU=8", "--in", "east", status=1).stdout

    assert said.startswith("Query: resources=VCPU:8&member_of=east\n")
    assert not re.search("[0-9a-f]{8}-", said)
    assert "3 more fit" in placement("fit", "resources=VCPU:8&member_of=rack1").stdout


def test_disabling_a_pool_is_said_not_to_hold_nova_back(cloud, placement) -> None:
    shared = {"traits": ["MISC_SHARES_VIA_AGGREGATE"], "aggregates": ["east"]}
    apply(cloud, {"name": "ceph", "inventories": {"DISK_GB": 100}, **shared})

    warned = placement("disable", "ceph").stderr

    assert "take no more from ceph, which is shared, but Nova still may" in warned
    assert not placement("disable", "old").stderr
    assert cloud.candidates("resources=VCPU:1,DISK_GB:100&root_required=!COMPUTE_STATUS_DISABLED")
    assert "DISK_GB" not in cloud.get("/ext/capacity").json["enabled"]["resources"]


@pytest.mark.parametrize("command", ["drain", "rebalance", "consolidate"])
def test_a_mistake_in_a_selection_names_no_field_of_the_api(placement, command):
    assert "Error: No host has the name" in placement(command, "cn*", status=2).stderr
    assert "Error: No aggregate has the name" in placement(command, "--in", "x", status=2).stderr
