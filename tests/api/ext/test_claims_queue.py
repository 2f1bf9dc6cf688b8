"""The order of the queue. Each attempt is a request that waits for an instant."""

import pytest

from placement.store.claims import queue
from tests.support.claims import claim, claim_body, hosts_of, mover, pass_time, path_of, reserve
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


def test_a_gang_is_not_passed_while_one_before_it_is_about_to_take_its_room(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(PGPU=8)
    holder = claim(cloud, gpus(8))
    first, gang = Job(cloud, gpus(1), duration=HOUR), Job(cloud, gpus(8), duration=HOUR)
    long, short = (Job(cloud, gpus(1), duration=seconds) for seconds in (5 * HOUR, HOUR // 2))
    for job in (first, gang, long, short):
        job.attempt()
    cloud.delete(path_of(holder))

    long.attempt()

    short.attempt(201)


def waiting_move(cloud, consumer, **fields):
    """It names no project, as a move need not."""
    job = Job(cloud, mover(consumer, **fields))
    del job.body["project_id"], job.body["user_id"]
    return job


def test_a_waiting_move_is_promised_a_place_and_does_not_starve(cloud):
    source, target = cloud.add_host(PGPU=8), cloud.add_host(PGPU=8)
    small = cloud.allocate(target, PGPU=1)
    move = waiting_move(cloud, cloud.allocate(source, PGPU=8))

    assert move.attempt().error["position"] == 1

    shown = move.show().json
    assert (shown["state"], shown["kind"], shown["project_id"]) == ("queued", "move", "project")
    assert list(shown["members"][0]["promised"]) == [target]
    for verb in ("confirm", "revert"):
        assert cloud.post(f"{move.path}/{verb}", status=409).error_code.endswith("not_moving")
    later = Job(cloud, gpus(1))
    assert later.attempt().error["position"] == 2
    cloud.delete(f"/allocations/{small}")
    cloud.put(f"/allocations/{new_uuid()}", allocation_body({target: {"PGPU": 1}}), status=409)
    later.attempt()
    assert hosts_of(move.attempt(201)) == [target]
    cloud.post(f"{move.path}/confirm")
    assert hosts_of(later.attempt(201)) == [source]
    expect_sound(cloud.database_url)


def test_a_waiting_move_leaves_freed_room_to_those_before_it(sqlite_cloud):
    cloud = sqlite_cloud
    source, near, other = (cloud.add_host(PGPU=size) for size in (4, 8, 8))
    cloud.allocate(near, PGPU=5)
    holder = cloud.allocate(other, PGPU=8)
    first, move = Job(cloud, gpus(8)), waiting_move(cloud, cloud.allocate(source, PGPU=4))
    assert [job.attempt().error["position"] for job in (first, move)] == [1, 2]
    cloud.delete(f"/allocations/{holder}")

    assert "before it in the queue" in move.attempt().detail

    assert hosts_of(first.attempt(201)) == [other]


def test_a_waiting_resize_is_promised_only_its_growth(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host(PGPU=8)
    growing, other = cloud.allocate(host, PGPU=4), cloud.allocate(host, PGPU=3)
    too_large, move = (
        waiting_move(cloud, growing, query=gpus(size), allow_same_host=True) for size in (9, 6)
    )
    assert too_large.attempt().error["in_vain"]

    move.attempt()

    assert move.show().json["members"][0]["promised"] == {host: {"resources": {"PGPU": 2}}}
    cloud.delete(f"/allocations/{other}")
    move.attempt(201, wait=0)


@pytest.mark.parametrize("how", ["is given up", "is released", "loses its consumer"])
def test_a_waiting_move_that_ends_holds_nothing_back(sqlite_cloud, how):
    cloud = sqlite_cloud
    moving = cloud.allocate(cloud.add_host(PGPU=4), PGPU=4)
    cloud.allocate(cloud.add_host(PGPU=4), PGPU=1)
    move = waiting_move(cloud, moving)
    move.attempt()

    if how == "is given up":
        move.attempt(wait=0)
    elif how == "is released":
        cloud.delete(move.path)
        assert cloud.post(f"{move.path}/confirm", status=409).error_code.endswith("ended")
    else:
        cloud.delete(f"/allocations/{moving}")
        Job(cloud, gpus(4)).attempt(201)
        assert move.attempt().error_code == "placement.claim.nothing_to_move"
        pass_time(cloud.database_url, 10 * HOUR + 1)

    Job(cloud, gpus(3)).attempt(201)


def test_a_claim_that_waits_for_its_reservation_neither_passes_the_queue_nor_is_passed(cloud):
    reserved, other = cloud.add_host(PGPU=8), cloud.add_host(PGPU=8)
    holders = [cloud.allocate(host, PGPU=8) for host in (reserved, other)]
    room = reserve(cloud, {reserved: {"PGPU": 8}}).json["uuid"]
    drawing, urgent = Job(cloud, gpus(8), from_claim=room), Job(cloud, gpus(8), priority=5)
    drawing.attempt()
    assert drawing.show().json["state"] == "queued"

    cloud.delete(f"/allocations/{holders[1]}")
    drawing.attempt()
    Job(cloud, gpus(8)).attempt(201)
    cloud.delete(f"/allocations/{holders[0]}")
    urgent.attempt()

    assert hosts_of(drawing.attempt(201)) == [reserved]
    expect_sound(cloud.database_url)
