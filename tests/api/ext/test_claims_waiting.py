"""Claims that wait for room or for quota."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from placement.api import waiting
from placement.services.following import News
from placement.services.mirror import Mirror
from placement.services.queueing import Wait
from placement.store.claims import queue
from tests.support import machine, serving
from tests.support.claims import claim, claim_body, path_of
from tests.support.cloud import SHARING, new_uuid
from tests.support.faults import eventually

GPU = "resources=PGPU:1"


@pytest.fixture
def patient(start_cloud, monkeypatch):
    """A cloud that lets claims wait. Its `refused` is set once a claim has found no room."""
    cloud = start_cloud(conf={"api": {"max_waiting_requests": 10}})
    cloud.refused, original = threading.Event(), Wait.attempt

    def attempt(self, **options):
        try:
            return original(self, **options)
        finally:
            cloud.refused.set()

    monkeypatch.setattr(Wait, "attempt", attempt)
    monkeypatch.setattr(waiting, "_POLL_SECONDS", 0.01)
    monkeypatch.setattr(queue, "SECONDS_TO_REPEAT", 3600)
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

    def noted(news, *asked):
        if news.openings:
            seen.set()
        return may_make_room_for(news, *asked)

    monkeypatch.setattr(News, "may_make_room_for", noted)
    with ThreadPoolExecutor() as pool:
        # The first in line looks at every opening, so this one is the second.
        claim(patient, f"{GPU},VCPU:1", wait=0.01, status=409, uuid=(first := new_uuid()))
        patient.refused.clear()
        waiter = pool.submit(claim, patient, f"{GPU},VCPU:1", wait=20)
        assert patient.refused.wait(machine.PATIENCE_SECONDS)
        patient.refused.clear()
        for _ in range(3):  # Had one of them woken it, it would have tried before the next.
            seen.clear()
            patient.add_host(VCPU=8)
            assert seen.wait(machine.PATIENCE_SECONDS)
        assert not patient.refused.is_set()
        patient.delete(f"/ext/claims/{first}")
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

        assert server.get("/ext/consumers").json["consumers"] == []
        eventually(lambda: not server.get("/ext/claims").json["claims"])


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
        waiting, "client_is_gone", lambda: patient.get("/ext/claims?state=confirmed").json["claims"]
    )

    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(claim, patient, GPU, wait=20)
        assert patient.refused.wait(machine.PATIENCE_SECONDS)
        patient.delete(f"/allocations/{holder}")

    assert patient.get(path_of(waiter.result())).json["state"] == "released"
    assert patient.usages(host) == {"PGPU": 0}


def test_a_waiting_claim_learns_that_a_repeat_of_it_was_made(start_cloud, monkeypatch):
    """The room is freed and taken between two polls, so no news tells of any."""
    may_poll, is_waiting, news = threading.Lock(), threading.Event(), Mirror.news

    def gated(mirror):
        is_waiting.set()
        with may_poll:
            return news(mirror)

    monkeypatch.setattr(Mirror, "news", gated)
    cloud = start_cloud(conf={"api": {"max_waiting_requests": 10}})
    holder = cloud.allocate(cloud.add_host(PGPU=1), PGPU=1)
    path, body = f"/ext/claims/{new_uuid()}", claim_body(GPU)
    news(cloud.application.service.mirror)

    with ThreadPoolExecutor() as pool:
        try:
            with may_poll:
                waiter = pool.submit(cloud.put, path, body | {"wait": 3600})
                assert is_waiting.wait(machine.PATIENCE_SECONDS)
                cloud.delete(f"/allocations/{holder}")
                cloud.put(path, body, status=201)

            assert waiter.result(machine.PATIENCE_SECONDS).status == 200
        finally:
            cloud.application.service.waiters.stop()


def test_a_claim_that_a_repeat_has_seen_is_not_released_for_its_first_client(patient, monkeypatch):
    holder = patient.allocate(patient.add_host(PGPU=1), PGPU=1)
    path, body = f"/ext/claims/{new_uuid()}", claim_body(GPU)

    def has_timed_out_and_repeated():
        return patient.get(path).json["state"] == "confirmed" and patient.put(path, body)

    monkeypatch.setattr(waiting, "client_is_gone", has_timed_out_and_repeated)
    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(patient.put, path, body | {"wait": 100})
        assert patient.refused.wait(machine.PATIENCE_SECONDS)
        patient.delete(f"/allocations/{holder}")

    assert patient.get(path_of(waiter.result())).json["state"] == "confirmed"
