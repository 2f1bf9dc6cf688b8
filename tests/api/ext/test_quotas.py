"""Quotas."""

from random import Random

import pytest

from tests.support.claims import claim, consumers_of, mover, pass_time, path_of
from tests.support.cloud import new_uuid
from tests.support.reading import every, placement, recorded_statements

OVER = "placement.claim.over_quota"


def limit(cloud, project="project", **resources):
    return cloud.put(f"/ext/quotas/{project}", {"resources": resources}, status=200).json


def used(cloud, project="project"):
    return cloud.get(f"/ext/quotas/{project}").json["used"]


def test_a_quota_is_set_listed_and_removed(cloud):
    cloud.allocate(cloud.add_host(VCPU=8), VCPU=3)
    limit(cloud, "a/b c", VCPU=1)
    limit(cloud, VCPU=1, PGPU=2)

    shown = limit(cloud, VCPU=2)

    assert shown == {
        "project_id": "project",
        "resources": {"VCPU": 2},
        "used": {"VCPU": 3},
        "max_priority": None,
        "is_default": False,
    }
    listed = every(cloud, "/ext/quotas?limit=1", "quotas")
    assert (listed[0]["project_id"], listed[1:]) == ("a/b c", [shown])
    cloud.delete("/ext/quotas/project", status=204)
    for method in ("GET", "DELETE"):
        refused = cloud.request(method, "/ext/quotas/project", status=404)
        assert refused.error_code == "placement.quota.not_found"
    actions = [e["action"] for e in cloud.get("/ext/history?action=quota").json["events"]]
    assert actions == ["quota.delete", "quota.update", "quota.create", "quota.create"]


@pytest.mark.parametrize(
    ("project", "resources", "named"),
    [
        ("p", {"CUSTOM_NOPE": 1}, "CUSTOM_NOPE"),
        ("p", {"VCPU": -1}, "minimum"),
        ("p", {"VCPU": "8"}, "integer"),
        ("p", {"VCPU": 2**63}, "maximum"),
        ("p" * 256, {}, "too long"),
        ("p%00", {}, "NUL"),
    ],
    ids=["class", "negative", "text", "huge", "long project", "NUL"],
)
def test_a_bad_quota_is_refused_by_name(sqlite_cloud, project, resources, named):
    refused = sqlite_cloud.put(f"/ext/quotas/{project}", {"resources": resources}, status=400)

    assert named in refused.detail


def test_everything_counts_but_only_a_claim_that_adds_to_it_is_refused(cloud):
    host = cloud.add_host(VCPU=64, PGPU=16)
    limit(cloud, PGPU=4)
    cloud.allocate(host, PGPU=2)
    claim(cloud, "resources=PGPU:2", ttl=60)

    for dry_run in (False, True):
        refused = claim(cloud, "resources=VCPU:1,PGPU:1", dry_run=dry_run, status=409)
        assert refused.error_code == OVER
        assert refused.error["resources"] == {"PGPU": {"limit": 4, "used": 4, "requested": 1}}

    assert cloud.usages(host) == {"VCPU": 0, "PGPU": 4}
    pass_time(cloud.database_url, 61)
    claim(cloud, "resources=PGPU:2")
    cloud.allocate(host, PGPU=3)
    claim(cloud, "resources=VCPU:1")
    claim(cloud, "resources=PGPU:5", project_id="other")
    assert used(cloud) == {"PGPU": 7}


def test_a_move_counts_only_its_growth_for_as_long_as_it_lasts(cloud):
    for _ in range(2):
        cloud.add_host(VCPU=16)
    limit(cloud, VCPU=7)
    (member,) = consumers_of(claim(cloud, "resources=VCPU:4"))
    too_big = mover(member, query="resources=VCPU:8")
    assert claim(cloud, too_big, project_id="other", status=409).error_code == OVER

    grow = claim(cloud, mover(member, query="resources=VCPU:6"))

    assert used(cloud) == {"VCPU": 6}
    claim(cloud, "resources=VCPU:1")
    cloud.post(f"{path_of(grow)}/confirm")
    limit(cloud, VCPU=1)
    claim(cloud, mover(member, query="resources=VCPU:2"))
    assert used(cloud) == {"VCPU": 7}


def test_a_reservation_counts_whole_when_it_is_made_and_not_when_it_is_used(sqlite_cloud):
    cloud = sqlite_cloud
    old = cloud.add_host(VCPU=4)
    other = cloud.allocate(old, project_id="other", VCPU=4)
    cloud.add_host(VCPU=16)
    limit(cloud, VCPU=4)
    room, move = claim(cloud, "resources=VCPU:4", ttl=60).json["uuid"], claim(cloud, mover(other))

    claim(cloud, "resources=VCPU:3", from_claim=room)

    place = {"reserve": {old: {"resources": {"VCPU": 2}}}}
    assert claim(cloud, place, ttl=60, status=409).error_code == OVER
    limit(cloud, VCPU=6)
    claim(cloud, place, ttl=60)
    assert claim(cloud, "resources=VCPU:1", status=409).error_code == OVER
    cloud.post(f"{path_of(move)}/confirm")
    assert (used(cloud), cloud.usages(old)) == ({"VCPU": 6}, {"VCPU": 0})


def test_a_project_without_a_quota_is_neither_locked_nor_added_up(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=8)
    limit(sqlite_cloud, "limited", VCPU=4)

    def work(project):
        with recorded_statements() as statements:
            claim(sqlite_cloud, "resources=VCPU:1", project_id=project)
        return [text for text in statements if "UPDATE quotas" in text or "sum(allocations" in text]

    assert (len(work("limited")), work("free")) == (2, [])


def test_a_project_far_from_its_limit_is_added_up_only_once(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=100)
    limit(sqlite_cloud, VCPU=50)
    claim(sqlite_cloud, "resources=VCPU:1")

    with recorded_statements() as statements:
        claim(sqlite_cloud, "resources=VCPU:1")

    assert not [each for each in statements if "sum(allocations.amount)" in str(each)]


@pytest.mark.parametrize("way", ["new", "grown", "handed over"])
def test_what_a_project_gained_since_its_last_claim_counts(sqlite_cloud, way):
    host, consumer = sqlite_cloud.add_host(VCPU=100), new_uuid()
    limit(sqlite_cloud, VCPU=10)
    if way == "grown":
        sqlite_cloud.allocate(host, consumer=consumer, VCPU=1)
    elif way == "handed over":
        sqlite_cloud.allocate(host, consumer=consumer, project_id="other", VCPU=8)
    claim(sqlite_cloud, "resources=VCPU:1")

    sqlite_cloud.allocate(host, consumer=consumer, VCPU=8)

    assert claim(sqlite_cloud, "resources=VCPU:2", status=409).error_code == OVER
    claim(sqlite_cloud, "resources=VCPU:1")


def test_two_workers_hold_a_quota_exactly_through_every_kind_of_write(cloud, second_worker):
    hosts = [cloud.add_host(VCPU=1000) for _ in range(2)]
    limit(cloud, VCPU=20)
    rng, held, outcomes = Random(1), {}, set()

    for _ in range(90):
        worker, size = rng.choice([cloud, second_worker]), rng.randint(1, 4)
        consumer = rng.choice([*held, new_uuid()])
        match rng.choice(["claim", "claim", "claim", "write", "free", "free", "give away"]):
            case "claim":
                fits = sum(held.values()) + size <= 20
                reply = claim(worker, f"resources=VCPU:{size}", status=201 if fits else 409)
                held |= dict.fromkeys(consumers_of(reply), size) if fits else {}
                outcomes.add(fits)
            case "write":
                # By way of another project, so that the gain is only a change of owner.
                for project in ("other", "project"):
                    worker.allocate(hosts[0], consumer=consumer, project_id=project, VCPU=size)
                held[consumer] = size
            case "free" if held.pop(consumer, None):
                worker.delete(f"/allocations/{consumer}")
            case "give away" if held.pop(consumer, None):
                worker.allocate(hosts[1], consumer=consumer, project_id="other", VCPU=size)

    assert outcomes == {True, False}


def test_the_command_changes_some_limits_and_keeps_the_rest(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.allocate(cloud.add_host(VCPU=8), VCPU=4)
    assert "holds more VCPU" in placement(cloud, "quota", "set", "project", "vcpu=2,PGPU=1").stderr

    placement(cloud, "quota", "set", "project", "MEMORY_MB=2GiB", "PGPU=none", "VCPU=8")

    assert placement(cloud, "quota", "list").stdout.splitlines() == [
        "Project  Class       Used  Limit",
        "project  MEMORY_MB  0 MiB  2 GiB  [....................]   0%",
        "project  VCPU           4      8  [##########..........]  50%",
    ]
    placement(cloud, "quota", "delete", "project")
    assert "has no quota" in placement(cloud, "quota", "show", "project", status=2).stderr
