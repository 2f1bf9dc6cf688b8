"""The order of the queue. Each attempt is a request that waits for an instant."""

import pytest

from placement.store.claims import queue
from tests.support.claims import claim, claim_body, hosts_of, pass_time, path_of
from tests.support.cloud import allocation_body, new_uuid
from tests.support.invariants import expect_sound
from tests.support.reading import placement

HOUR = 3600
GANG = {"affinity": {"same_aggregate": "rack"}}


@pytest.fixture(autouse=True)
def _patient_queue(monkeypatch):
    monkeypatch.setattr(queue, "LAPSE_SECONDS", 10 * HOUR)
    monkeypatch.setattr(queue, "SECONDS_TO_REPEAT", 10 * HOUR)


def gpus(count):
    return f"resources=PGPU:{count}"


class Job:
    def __init__(self, cloud, *members, **fields):
        self.cloud, self.path = cloud, f"/ext/claims/{new_uuid()}"
        self.body = claim_body(*members, wait=0.001, **fields)

    def attempt(self, status=409, **fields):
        __tracebackhide__ = True
        return self.cloud.put(self.path, self.body | fields, status=status)

    def show(self):
        return self.cloud.get(self.path)


def add_racks(cloud, racks, hosts):
    uuids = [cloud.add_aggregate(f"rack{n}", "rack") for n in range(racks)]
    return [[cloud.add_host(PGPU=8, aggregates=[rack]) for _ in range(hosts)] for rack in uuids]


def test_the_order_is_priority_and_then_age_across_workers(cloud, second_worker):
    holder = cloud.allocate(cloud.add_host(PGPU=1), PGPU=1)
    jobs = [Job(cloud, gpus(1)), Job(second_worker, gpus(1)), Job(cloud, gpus(1), priority=5)]
    assert [job.attempt().error["position"] for job in jobs] == [1, 2, 1]
    assert [job.show().json["position"] for job in jobs] == [2, 3, 1]
    assert "number 3 in the queue" in placement(cloud, "claim", "list").stdout.splitlines()[2]
    cloud.delete(f"/allocations/{holder}")

    order = [jobs[2], jobs[0], jobs[1]]
    for number, job in enumerate(order):
        for later in reversed(order[number + 1 :]):
            later.attempt()
        job.attempt(201)
        cloud.delete(job.path)
    expect_sound(cloud.database_url)


def test_a_gang_is_promised_the_rack_that_is_nearest_to_free_and_keeps_it(cloud):
    busy, near = add_racks(cloud, 2, 2)
    small = {host: cloud.allocate(host, PGPU=1 if host in near else 5) for host in busy + near}
    gang = Job(cloud, gpus(8), gpus(8), **GANG)

    assert gang.attempt().error["expected_start"] is None

    assert set(hosts_of(gang.show())) == set(near)
    assert {next(iter(each)) for each in cloud.candidates(gpus(1))} == set(busy)
    for host in near:
        cloud.delete(f"/allocations/{small[host]}")
        cloud.put(f"/allocations/{new_uuid()}", allocation_body({host: {"PGPU": 1}}), status=409)
        claim(cloud, {"query": gpus(1), "hosts": [host]}, duration=60, status=409)
    assert set(hosts_of(gang.attempt(201))) == set(near)


def test_the_free_cards_of_a_host_are_promised_before_its_busy_ones(sqlite_cloud):
    cloud = sqlite_cloud
    for busy in (4, 2):
        root = cloud.add_host()
        cards = [cloud.add_host(parent=root, PGPU=1) for _ in range(4)]
        for card in cards[:busy]:
            cloud.allocate(card, PGPU=1)
    job = Job(cloud, "resources1=PGPU:1&resources2=PGPU:1&resources3=PGPU:1&group_policy=none")

    job.attempt()

    (member,) = job.show().json["members"]
    assert (member["host"]["uuid"], len(member["lacking"])) == (root, 1)


def test_others_pass_only_if_they_end_in_time_or_have_a_higher_priority(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=8)
    running = claim(cloud, gpus(4), duration=2 * HOUR)
    large = Job(cloud, gpus(8), duration=HOUR)

    assert large.attempt().error["expected_start"] == running.json["end"]

    claim(cloud, gpus(1), status=409)
    Job(cloud, gpus(1), duration=3 * HOUR).attempt()
    Job(cloud, gpus(1), duration=HOUR).attempt(201)
    urgent = claim(cloud, gpus(1), priority=1)
    assert large.attempt().error["expected_start"] is None
    cloud.delete(path_of(urgent))
    pass_time(cloud.database_url, 2 * HOUR + 1)
    large.attempt(201)


def test_a_promise_stands_until_its_own_request_takes_other_room(sqlite_cloud):
    cloud = sqlite_cloud
    near, other = cloud.add_host(PGPU=8), cloud.add_host(PGPU=8)
    cloud.allocate(near, PGPU=1)
    holder = cloud.allocate(other, PGPU=8)
    large, small = Job(cloud, gpus(8)), Job(cloud, gpus(1), strategy="pack")
    large.attempt()
    cloud.delete(f"/allocations/{holder}")

    assert small.attempt().error_code == "placement.claim.no_fit"

    assert [hosts_of(job.attempt(201)) for job in (large, small)] == [[other], [near]]


def test_each_sort_of_hardware_has_its_own_first_in_line(sqlite_cloud):
    cloud = sqlite_cloud
    gpu_host, cpu_host = cloud.add_host(PGPU=8, VCPU=8), cloud.add_host(VCPU=8)
    for host in (gpu_host, cpu_host):
        cloud.allocate(host, VCPU=7)
    jobs = [Job(cloud, each) for each in ("resources=PGPU:8,VCPU:8", *["resources=VCPU:8"] * 2)]

    for job in jobs:
        job.attempt()

    assert [hosts_of(job.show()) for job in jobs] == [[gpu_host], [cpu_host], []]


@pytest.mark.parametrize("members", [[gpus(9)], [gpus(8)] * 2, [gpus(1)] * 7])
def test_a_claim_that_can_never_fit_is_refused_at_once(start_cloud, members):
    cloud = start_cloud(conf={"api": {"max_waiting_requests": 10}})
    cloud.add_host(PGPU=8)
    if len(members) == 7:
        cloud.put("/ext/quotas/project", {"resources": {"PGPU": 6}})

    assert claim(cloud, *members, wait=3600, status=409).error["in_vain"]

    assert cloud.get("/ext/claims").json["claims"] == []


def test_a_claim_that_waits_for_its_quota_holds_nothing_back_and_costs_no_search(
    sqlite_cloud, monkeypatch
):
    cloud = sqlite_cloud
    cloud.allocate(cloud.add_host(PGPU=8), PGPU=4)
    cloud.put("/ext/quotas/project", {"resources": {"PGPU": 6}})
    limited = Job(cloud, gpus(4), priority=9)

    with monkeypatch.context() as patched:
        patched.delattr("placement.engine.place_claim")
        assert limited.attempt().error_code == "placement.claim.over_quota"

    assert limited.show().json["state"] == "queued"
    Job(cloud, gpus(4), project_id="other").attempt(201)


@pytest.mark.parametrize("how", ["lapses", "is given up", "is released"])
def test_a_place_that_nobody_keeps_up_frees_its_promise(sqlite_cloud, how):
    cloud = sqlite_cloud
    cloud.allocate(cloud.add_host(PGPU=8), PGPU=1)
    job = Job(cloud, gpus(8))
    job.attempt()
    assert cloud.candidates(gpus(1)) == []

    if how == "lapses":
        pass_time(cloud.database_url, 10 * HOUR + 1)
    elif how == "is given up":
        job.attempt(wait=0)
    else:
        cloud.delete(job.path)

    assert cloud.candidates(gpus(1))
    code = "ended" if how == "is released" else "no_fit"
    assert job.attempt().error_code == f"placement.claim.{code}"
