"""Gangs, as many members as fit, labels, and claims that wait."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from placement.api import waiting
from placement.services.claimer import Claimer
from placement.services.news import News
from tests.support import machine, serving
from tests.support.claims import claim, claim_body, consumers_of, hosts_of, mover, path_of
from tests.support.cloud import SHARING, new_uuid
from tests.support.faults import eventually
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


@pytest.fixture
def patient(start_cloud, monkeypatch):
    """A cloud that lets claims wait. Its `refused` is set once a claim has found no room."""
    cloud = start_cloud(conf={"api": {"max_waiting_requests": 10}})
    cloud.refused, original = threading.Event(), Claimer.claim

    def attempt(self, request, **options):
        try:
            return original(self, request, **options)
        finally:
            cloud.refused.set()

    monkeypatch.setattr(Claimer, "claim", attempt)
    monkeypatch.setattr(waiting, "_POLL_SECONDS", 0.01)
    return cloud


@pytest.mark.parametrize("freed", ["capacity", "a new host", "quota", "a larger quota"])
def test_a_claim_waits_until_there_is_room(patient, freed):
    cloud = patient
    holder = cloud.allocate(cloud.add_host(PGPU=1), PGPU=1)
    if "quota" in freed:
        cloud.add_host(PGPU=1)
        cloud.put("/ext/quotas/project", {"resources": {"PGPU": 1}})

    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(claim, cloud, GPU, wait=20)
        assert cloud.refused.wait(machine.PATIENCE_SECONDS)
        if freed == "a new host":
            cloud.add_host(PGPU=1)
        elif freed == "a larger quota":
            cloud.put("/ext/quotas/project", {"resources": {"PGPU": 2}})
        else:
            cloud.delete(f"/allocations/{holder}")

    assert waiter.result().json["state"] == "confirmed"


def test_a_waiting_claim_sleeps_through_writes_that_cannot_help_it(patient, monkeypatch):
    host, seen = patient.add_host(PGPU=1, VCPU=8), threading.Event()
    holder, may_make_room_for = patient.allocate(host, PGPU=1), News.may_make_room_for
    patient.application.service.mirror.news()

    def noted(news, amounts):
        if news.openings:
            seen.set()
        return may_make_room_for(news, amounts)

    monkeypatch.setattr(News, "may_make_room_for", noted)
    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(claim, patient, f"{GPU},VCPU:1", wait=20)
        assert patient.refused.wait(machine.PATIENCE_SECONDS)
        patient.refused.clear()
        for _ in range(3):  # Had one of them woken it, it would have tried before the next.
            seen.clear()
            patient.add_host(VCPU=8)
            assert seen.wait(machine.PATIENCE_SECONDS)
        assert not patient.refused.is_set()
        patient.delete(f"/allocations/{holder}")

    assert waiter.result().status == 201


@pytest.mark.parametrize("last_freed", ["host", "device", "pool"])
def test_a_claim_wakes_for_the_last_part_that_it_lacks(patient, last_freed):
    cloud, storage = patient, new_uuid()
    host = cloud.add_host(VCPU=1, aggregates=[storage])
    parts = {
        "host": (host, {"VCPU": 1}),
        "device": (cloud.add_host(PGPU=1, parent=host), {"PGPU": 1}),
        "pool": (cloud.add_host(DISK_GB=1, traits=[SHARING], aggregates=[storage]), {"DISK_GB": 1}),
    }
    holder = cloud.allocate(parts[last_freed][0], **parts[last_freed][1])
    cloud.application.service.mirror.news()

    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(claim, cloud, f"{GPU},VCPU:1,DISK_GB:1", wait=3600)
        assert cloud.refused.wait(machine.PATIENCE_SECONDS)
        cloud.delete(f"/allocations/{holder}")
        try:
            assert waiter.result(machine.PATIENCE_SECONDS).status == 201
        finally:
            cloud.application.service.waiters.stop()


@pytest.mark.system
def test_a_client_that_hangs_up_while_it_waits_is_given_nothing(configure):
    with serving.placement_serve(configure(), "--workers=1") as server:
        holder = server.allocate(server.add_host(PGPU=1), PGPU=1)
        body = json.dumps(claim_body(GPU, wait=60))
        request = serving.raw_request("PUT", f"/ext/claims/{new_uuid()}", body)
        serving.send_and_stall(server.url, request).close()
        # Its refusal is recorded when the wait ends, long before its 60 seconds are up.
        eventually(lambda: server.get("/ext/refusals").json["refusals"])

        server.delete(f"/allocations/{holder}")

        assert server.get("/ext/claims").json["claims"] == []


def test_a_claim_cannot_take_over_a_group_by_choosing_its_uuid(sqlite_cloud):
    cloud, name = sqlite_cloud, new_uuid()
    other = cloud.allocate(cloud.add_host(PGPU=2), PGPU=1, project_id="other")
    give(cloud, other, group={"name": name, "affinity": "different_hosts"})

    made = cloud.put(f"/ext/claims/{name}", claim_body(GPU, affinity="same_host"))

    assert rules_of(cloud, other)["group"]["affinity"] == "different_hosts"
    assert rules_of(cloud, consumers_of(made)[0])["group"]["name"].startswith(f"{name}/")


def test_a_wait_that_ends_is_a_refusal_and_is_no_part_of_the_claim(patient):
    path, body = f"/ext/claims/{new_uuid()}", claim_body(GPU)
    refused = patient.put(path, body | {"wait": 0.03}, status=409)
    assert refused.error["explanation"]["verdict"] == "never"
    patient.add_host(PGPU=1)

    patient.put(path, body | {"wait": 5}, status=201)

    patient.put(path, body, status=200)


def test_a_client_that_leaves_during_the_last_attempt_holds_nothing(patient, monkeypatch):
    holder = patient.allocate(host := patient.add_host(PGPU=1), PGPU=1)
    monkeypatch.setattr(
        waiting, "client_is_gone", lambda: patient.get("/ext/claims").json["claims"]
    )

    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(claim, patient, GPU, wait=20)
        assert patient.refused.wait(machine.PATIENCE_SECONDS)
        patient.delete(f"/allocations/{holder}")

    assert patient.get(path_of(waiter.result())).json["state"] == "released"
    assert patient.usages(host) == {"PGPU": 0}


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
