"""Gangs, as many members as fit, and labels."""

import json

import pytest

from tests.support.claims import claim, claim_body, consumers_of, hosts_of, mover, path_of
from tests.support.cloud import new_uuid
from tests.support.reading import every, placement
from tests.support.rules import give, rules_of

GPU = "resources=PGPU:1"


def add_rack(cloud, name, *gpus):
    rack = cloud.add_aggregate(name, "rack")
    return {cloud.add_host(PGPU=count, aggregates=[rack]) for count in gpus}


def test_a_gang_goes_into_the_one_rack_that_has_room_for_all(sqlite_cloud):
    cloud = sqlite_cloud
    add_rack(cloud, "small", 3)
    large = add_rack(cloud, "large", 2, 2)
    cloud.add_host(PGPU=8)
    claim(cloud, *[GPU] * 5, affinity={"same_aggregate": "rack"}, status=409)
    claim(cloud, *[GPU] * 4, affinity={"same_aggregate": ["small"]}, status=409)
    assert "rack?" in claim(cloud, GPU, affinity={"same_aggregate": "racks"}, status=400).detail

    made = claim(cloud, *[GPU] * 4, affinity={"same_aggregate": "rack"})

    assert set(hosts_of(made)) == large
    group = {"name": made.json["uuid"], "affinity": {"same_aggregate": "rack"}}
    assert rules_of(cloud, consumers_of(made)[0])["group"] == group


@pytest.mark.parametrize(
    ("sizes", "fields", "placed"),
    [
        ([1] * 20, {}, 9),
        ([1] * 20, {"affinity": {"same_aggregate": "rack"}}, 6),
        ([1] * 20, {"affinity": "different_hosts"}, 3),
        ([1, 1, 3, 4, 1], {}, 3),
        ([1, 1], {}, 2),
    ],
)
def test_as_many_members_as_fit_are_placed_from_the_first_on(sqlite_cloud, sizes, fields, placed):
    cloud, path = sqlite_cloud, f"/ext/claims/{new_uuid()}"
    add_rack(cloud, "small", 3)
    add_rack(cloud, "large", 3, 3)
    body = claim_body(*(f"resources=PGPU:{size}" for size in sizes), min_members=2, **fields)
    too_many = 409 if placed < len(sizes) else 400
    cloud.put(path, body | {"min_members": placed + 1}, status=too_many)

    made = cloud.put(path, body, status=201)

    assert consumers_of(made) == [member["consumer"] for member in body["members"][:placed]]
    assert cloud.get("/ext/consumers").json["total"] == placed
    assert cloud.put(path, body, status=200).json == made.json


def test_no_more_members_are_placed_than_the_quota_allows(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=8)
    cloud.put("/ext/quotas/project", {"resources": {"PGPU": 3}})
    refused = claim(cloud, *[GPU] * 10, min_members=4, status=409)
    assert refused.error_code == "placement.claim.over_quota"

    made = claim(cloud, *[GPU] * 10, min_members=2)

    assert len(made.json["members"]) == 3
    claim(cloud, mover(consumers_of(made)[0]), min_members=1, status=400)


def test_claims_are_found_by_their_labels(cloud):
    cloud.add_host(PGPU=8)
    labels = [{"job": "17", "team": "a=b"}, {"job": "17"}, {"job": "170"}, {}]
    made = [claim(cloud, GPU, labels=each, priority=2) for each in labels]
    cloud.delete(path_of(made[1]))

    def found(query):
        return [each["labels"] for each in every(cloud, f"/ext/claims?limit=1&{query}", "claims")]

    assert found("label=job=17") == [labels[1], labels[0]]
    assert found("label=team=a=b&label=job=17") == [labels[0]]
    assert found("label=job") == labels[2::-1]
    assert found("label=job=") == found("label=JOB=17") == []
    assert cloud.get(path_of(made[0])).json["priority"] == 2
    cloud.get("/ext/claims?label=%00&label=job", status=400)


def test_a_claim_cannot_take_over_a_group_by_choosing_its_uuid(sqlite_cloud):
    cloud, name = sqlite_cloud, new_uuid()
    other = cloud.allocate(cloud.add_host(PGPU=2), PGPU=1)
    give(cloud, other, group={"name": name, "affinity": "different_hosts"})

    made = cloud.put(f"/ext/claims/{name}", claim_body(GPU, affinity="same_host"))

    assert rules_of(cloud, other)["group"]["affinity"] == "different_hosts"
    assert rules_of(cloud, consumers_of(made)[0])["group"]["name"].startswith(f"{name}/")


def test_the_command_has_flags_for_all_of_it(sqlite_cloud):
    cloud = sqlite_cloud
    add_rack(cloud, "rack1", 2, 1)
    gang = ["claim", "create", GPU, "--count", 8, "--min-members", 2, "--within", "rack"]
    flags = ["--priority", 5, "--label", "job=17", "--wait", 1, "--project", "vision"]

    made = placement(cloud, *gang, *flags)

    assert "Priority: 5\nLabels: job=17\n" in made.stdout
    assert "Only 3 of the 8 members fit." in made.stderr
    assert placement(cloud, "claim", "list", "--label", "job=17").stdout.endswith("job=17\n")
    assert json.loads(placement(cloud, "claim", "list", "--label", "x", "--json").stdout) == {
        "claims": []
    }
    cloud.add_host(PGPU=1)
    cloud.put("/ext/quotas/vision", {"resources": {"PGPU": 3}})
    refused = placement(cloud, "claim", "create", GPU, "--project", "vision", status=1)
    assert "it holds 3 of its 3 PGPU, and asks for 1 more" in refused.stdout


def test_two_projects_may_each_have_a_group_of_one_name(sqlite_cloud):
    cloud, host = sqlite_cloud, sqlite_cloud.add_host(PGPU=8)
    ours, theirs, guest = (cloud.allocate(host, PGPU=1, project_id=p) for p in "abc")
    apart = {"name": "db", "affinity": "different_hosts"}
    give(cloud, ours, group=apart)

    give(cloud, theirs, group={"name": "db", "affinity": "same_host"})

    assert rules_of(cloud, ours)["group"] == apart
    assert cloud.get("/ext/audit").json["findings"] == []
    give(cloud, guest, group=apart | {"project_id": "a"})
    assert rules_of(cloud, guest)["group"]["project_id"] == "a"
    assert cloud.get("/ext/audit").json["counts"].keys() == {"against_group"}
