"""A zone that one answer shows can be given wherever an aggregate can."""

import json

import pytest

from tests.support.claims import claim, hosts_of
from tests.support.plans import plan
from tests.support.reading import placement

ZONES = {"east": {"e1"}, "nova": {"n1", "n2", "n3"}, "west": {"w1", "w2"}}
WHOLE_HOST = "resources=VCPU:16"


@pytest.fixture
def cloud(synced):
    synced.add_hosts(*sorted(set().union(*ZONES.values())))
    synced.add_aggregate("room", ["e1"], availability_zone="east")
    # One part has the name of the whole.
    synced.add_aggregate("west", ["w1"], availability_zone="west")
    synced.add_aggregate("annex", ["w2"], availability_zone="west")
    synced.add_aggregate("rack", ["w2", "n1"])
    synced.add_flavor("whole", vcpus=16)
    synced.sync()
    return synced.cloud


def names(hosts):
    return {host["name"] for host in hosts}


def selected(cloud, member_of):
    return names(cloud.get(f"/ext/fullness?member_of={member_of}").json["hosts"])


@pytest.mark.parametrize("key", ["name", "uuid"])
def test_each_zone_of_headroom_means_the_same_hosts_everywhere(cloud, key):
    rows = cloud.get("/ext/headroom?by=zone").json["rows"]
    assert {row["aggregate"]["name"]: row["count"] for row in rows} == {
        name: len(hosts) for name, hosts in ZONES.items()
    }

    for row in rows:
        zone, hosts = row["aggregate"][key], ZONES[row["aggregate"]["name"]]
        selection, query = {"member_of": [zone]}, f"{WHOLE_HOST}&member_of={zone}"
        fit = placement(cloud, "fit", "--flavor", "whole", "--in", zone, "--json").stdout
        assert json.loads(fit)["count"] == len(hosts)
        assert cloud.get(f"/ext/explain?{query}").json["matching_hosts"] == len(hosts)
        assert cloud.get(f"/ext/capacity?member_of={zone}").json["hosts"] == len(hosts)
        assert selected(cloud, zone) == hosts
        assert names(plan(cloud, "drain", **{"from": selection})["hosts"]) == hosts
        assert names(cloud.get(f"/ext/survival?member_of={zone}").json["domains"]) == hosts
        marking = {"providers": [{"select": selection, "traits": ["CUSTOM_A"]}], "dry_run": True}
        assert len(cloud.post("/ext/apply", marking).json["changes"]) == len(hosts)
        more = {"providers": [], "add": [{"query": query, "count": 9}]}
        assert cloud.post("/ext/what_if", more).json["unplaced"][0]["count"] == 9 - len(hosts)
        within = {"affinity": {"same_aggregate": [zone]}, "dry_run": True}
        made = claim(cloud, *[WHOLE_HOST] * len(hosts), **within, status=200)
        assert names(member["host"] for member in made.json["members"]) == hosts


def test_zones_can_be_listed_and_forbidden(cloud):
    assert selected(cloud, "nova,east") == ZONES["nova"] | ZONES["east"]
    assert selected(cloud, "west,rack") == ZONES["west"] | {"n1"}
    assert selected(cloud, "in:east,nova,west") == set().union(*ZONES.values())
    assert selected(cloud, "!nova") == ZONES["east"] | ZONES["west"]
    assert selected(cloud, "!nova,rack") == {"e1", "w1"}
    assert selected(cloud, "!east,nova,west") == set()
    assert "only with zones" in cloud.get("/ext/hosts?member_of=nova,rack", status=400).detail


def test_every_answer_by_zone_has_the_same_zones(cloud):
    sums = cloud.get("/ext/capacity?by=zone").json["aggregates"]
    lost = cloud.get("/ext/survival?each=zone").json["domains"]
    hosts = cloud.get("/ext/fullness?by=zone").json["hosts"]

    assert {(uuid, each["name"], each["hosts"]) for uuid, each in sums.items()} == {
        (each["uuid"], each["name"], len(ZONES[each["name"]])) for each in lost
    }
    assert {zone: names(h for h in hosts if h["aggregate"] == zone) for zone in ZONES} == ZONES


def test_a_group_may_use_the_default_zone(cloud):
    apart = {"affinity": {"different_aggregates": "zone"}}
    claim(cloud, *[WHOLE_HOST] * 4, **apart, status=409)
    assert len(hosts_of(claim(cloud, *[WHOLE_HOST] * 3, **apart))) == 3

    arguments = "--resource", "VCPU=16", "--count", "2", "--within", "nova"
    placement(cloud, "claim", "create", *arguments)
    assert cloud.get("/ext/capacity?member_of=nova").json["resources"]["VCPU"]["free"] == 0
