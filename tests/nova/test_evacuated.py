"""An evacuated server holds its size twice until its old host is back, and needs it once."""

import pytest

from tests.support.claims import claim, hosts_of, mover, path_of
from tests.support.plans import carry_out, destinations
from tests.support.reading import placement
from tests.support.rules import rules_of

FAST = {"trait:CUSTOM_FAST": "required"}


@pytest.fixture(params=[None, "required=CUSTOM_FAST"], ids=["not searched", "searched"])
def evacuated(synced, request):
    synced.add_hosts("dead", state="down", traits=["CUSTOM_FAST"])
    synced.add_hosts("cn1", "fast", vcpus=6, traits=["CUSTOM_FAST"])
    synced.add_hosts("roomy", vcpus=64)
    uuid = synced.boot("cn1", FAST, search=request.param)
    held = synced.cloud.get(f"/allocations/{uuid}").json
    (place,) = held["allocations"].values()
    held["allocations"][synced.hosts["dead"]] = {"resources": place["resources"]}
    synced.cloud.put(f"/allocations/{uuid}", held)
    synced.sync()
    return uuid


def test_its_next_move_obeys_its_flavor(synced, evacuated):
    made = synced.drain("cn1")

    assert (destinations(made), made["unknown"]) == ({evacuated: "fast"}, [])
    assert synced.drain("cn1", to={"hosts": ["roomy"]})["moves"] == []


def test_its_query_is_for_one_place(synced, evacuated):
    assert "VCPU:4" in rules_of(synced.cloud, evacuated)["query"]
    assert "VCPU:4" in placement(synced.cloud, "explain", "--server", evacuated).stdout


def test_the_audit_reports_only_what_it_left_behind(synced, evacuated):
    assert sorted(each["code"] for each in synced.findings()) == ["host_down", "several_hosts"]


@pytest.mark.parametrize("retired", [["dead"], ["dead", "cn1"]])
def test_a_what_if_moves_it_only_from_where_it_runs(synced, evacuated, retired):
    providers = [{"name": name, "absent": True} for name in retired]

    answer = synced.cloud.post("/ext/what_if", {"providers": providers}, status=200).json

    assert (answer["moves"], answer["stranded"]) == (retired.count("cn1"), [])


def test_a_move_claim_needs_room_for_one_place_and_can_be_undone(synced, evacuated):
    before = synced.cloud.get(f"/allocations/{evacuated}").json["allocations"]

    made = claim(synced.cloud, mover(evacuated))

    assert hosts_of(made) == [synced.hosts["fast"]]
    assert synced.cloud.usages(synced.hosts["fast"])["VCPU"] == 4
    synced.cloud.delete(path_of(made))
    after = synced.cloud.get(f"/allocations/{evacuated}").json["allocations"]
    assert [{u: held["resources"] for u, held in each.items()} for each in (before, after)] == [
        {synced.hosts[name]: {"VCPU": 4, "MEMORY_MB": 512} for name in ("cn1", "dead")}
    ] * 2


def test_its_planned_move_can_be_claimed_and_leaves_nothing_behind(synced, evacuated):
    carry_out(synced.cloud, synced.drain("cn1"))

    used = {name: synced.cloud.usages(uuid)["VCPU"] for name, uuid in synced.hosts.items()}
    assert used == {"dead": 0, "cn1": 0, "fast": 4, "roomy": 0}
