"""Plans count a booking, and whatever else has an end, only during its own time."""

import time
from random import Random

import pytest

from placement.text.units import shown_time
from tests.support.applying import apply
from tests.support.claims import claim, consumers_of, hosts_of, mover, reserve
from tests.support.invariants import expect_sound
from tests.support.plans import carry_out, destinations, plan

HOUR = 3600
DISABLED = "COMPUTE_STATUS_DISABLED"


def book(cloud, host, size, day, days=0):
    """The UUID of its one member. It lasts an hour longer than its `days`."""
    member = {"query": f"resources=PGPU:{size}", "hosts": [host]}
    start = shown_time(time.time() + day * 24 * HOUR)
    return consumers_of(claim(cloud, member, start=start, duration=(24 * days + 1) * HOUR))[0]


def booked_host(cloud, name, total, *bookings):
    """Each booking is a size and a day."""
    cloud.add_host(name, PGPU=total)
    return [book(cloud, name, *each) for each in bookings]


def shrink(cloud, name, total):
    apply(cloud, {"name": name, "inventories": {"PGPU": total}})


def findings(cloud):
    return [each["code"] for each in cloud.get("/ext/audit").json["findings"]]


def test_bookings_that_never_meet_are_drained_to_one_host(sqlite_cloud):
    cloud = sqlite_cloud
    *apart, clashing = booked_host(cloud, "old", 8, (8, 1), (8, 2), (8, 3))
    booked_host(cloud, "new", 8, (1, 3), (8, 4))

    made = plan(cloud, "drain", host="old")
    carry_out(cloud, made)

    assert destinations(made) == dict.fromkeys(apart, "new")
    assert {move["wave"] for move in made["moves"]} == {1}
    assert [each["consumer"] for each in made["stranded"]] == [clashing]
    expect_sound(cloud.database_url)


def test_a_consumer_needs_room_beside_the_peak_and_not_the_sum(sqlite_cloud):
    cloud = sqlite_cloud
    old = cloud.add_host("old", PGPU=16)
    fitting, _ = cloud.allocate(old, PGPU=4), cloud.allocate(old, PGPU=5)
    booked_host(cloud, "new", 8, (4, 1), (4, 2), (4, 3))

    assert destinations(plan(cloud, "drain", host="old")) == {fitting: "new"}
    assert plan(cloud, "make_room", query="resources=PGPU:4", among={"hosts": ["new"]})["minimal"]


def test_a_job_moves_into_room_that_is_booked_for_after_its_end(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host("old", PGPU=8)
    (job,) = consumers_of(claim(cloud, "resources=PGPU:8", duration=HOUR))
    booked_host(cloud, "new", 8, (8, 1))

    made = plan(cloud, "drain", host="old")
    carry_out(cloud, made)

    assert destinations(made) == {job: "new"}


def test_one_move_claim_takes_bookings_that_never_meet_to_one_host(sqlite_cloud):
    cloud = sqlite_cloud
    members = booked_host(cloud, "old", 8, (8, 1), (8, 3))
    new = cloud.add_host("new", PGPU=8)
    book(cloud, "new", 8, 2)

    assert hosts_of(claim(cloud, *map(mover, members))) == [new, new]


@pytest.mark.parametrize("others", [0, 30], ids=["solved", "searched"])
def test_room_is_made_at_every_time_and_by_no_needless_move(sqlite_cloud, others):
    cloud = sqlite_cloud
    *in_the_way, _ = booked_host(cloud, "big", 12, (8, 1), (8, 2), (2, 3))
    booked_host(cloud, "small", 8, (8, 3))
    for _ in range(others):
        cloud.add_host(PGPU=1)

    made = plan(cloud, "make_room", query="resources=PGPU:10")
    carry_out(cloud, made)

    assert destinations(made) == dict.fromkeys(in_the_way, "small")
    claim(cloud, "resources=PGPU:10")


def test_consolidating_gathers_bookings_that_never_meet(sqlite_cloud):
    cloud = sqlite_cloud
    for day, name in enumerate(["cn1", "cn2", "cn3", "cn4"], 1):
        booked_host(cloud, name, 8, (8, day), (5, 9))
    booked_host(cloud, "roomy", 20, (12, 1, 3))

    made = plan(cloud, "consolidate")
    carry_out(cloud, made)

    assert len(made["emptied"]) == 4


def test_a_what_if_moves_each_booking_that_a_smaller_host_would_break(sqlite_cloud):
    cloud = sqlite_cloud
    *broken, _ = booked_host(cloud, "old", 8, *((8, day) for day in range(1, 11)), (4, 11))
    cloud.add_host("new", PGPU=8)
    cloud.put("/ext/flavors/one", {"query": "resources=PGPU:1"})

    smaller = {"name": "old", "inventories": {"PGPU": 6}}
    reply = cloud.post("/ext/what_if", {"providers": [smaller], "show_places": True}).json

    assert {place["consumer"] for place in reply["places"]} == set(broken)
    assert (reply["stranded"], reply["truncated"]) == ([], False)
    assert [row["count"] for row in reply["after"]["headroom"]] == [2]


@pytest.mark.parametrize("body", [{"mend_only": True}, {}])
def test_a_rebalance_moves_the_bookings_that_are_broken_and_no_others(sqlite_cloud, body):
    cloud = sqlite_cloud
    too_large, _, crowded, crowding = booked_host(
        cloud, "shrunk", 8, (8, 1), (6, 2), (4, 3), (4, 3)
    )
    (shut_in,) = booked_host(cloud, "disabled", 8, (8, 4))
    shrink(cloud, "shrunk", 6)
    apply(cloud, {"name": "disabled", "traits": [DISABLED]})
    cloud.add_host("spare", PGPU=8)

    made = plan(cloud, "rebalance", **body)
    carry_out(cloud, made)

    assert destinations(made).keys() - {crowded, crowding} == {too_large, shut_in}
    assert (made["mending_moves"], made["stranded"], made["after"]) == (3, [], 0)
    assert findings(cloud) == []


def test_a_consumer_moves_for_a_broken_booking_only_if_that_mends_it(sqlite_cloud):
    cloud = sqlite_cloud
    mendable, hopeless = (cloud.add_host(name, PGPU=8) for name in ("mendable", "hopeless"))
    in_the_way, _ = cloud.allocate(mendable, PGPU=2), cloud.allocate(hopeless, PGPU=2)
    _, stuck = book(cloud, "mendable", 6, 1), book(cloud, "hopeless", 6, 1)
    shrink(cloud, "mendable", 6)
    shrink(cloud, "hopeless", 5)
    cloud.add_host("spare", PGPU=4)

    made = plan(cloud, "rebalance", mend_only=True, to={"hosts": ["spare"]})

    assert destinations(made) == {in_the_way: "spare"}
    assert [(each["consumer"], each["promised"]) for each in made["stranded"]] == [(stuck, True)]


def test_a_reservation_is_stranded_if_it_is_broken_and_not_if_its_room_is_in_use(sqlite_cloud):
    cloud = sqlite_cloud
    busy, shrunk = cloud.add_host("busy", PGPU=8), cloud.add_host("shrunk", PGPU=8)
    cloud.allocate(busy, PGPU=4)
    book(cloud, "busy", 4, 1)
    reserve(cloud, {busy: {"PGPU": 8}})
    broken = consumers_of(reserve(cloud, {shrunk: {"PGPU": 8}}))
    shrink(cloud, "shrunk", 4)
    cloud.add_host(PGPU=8)

    made = plan(cloud, "rebalance", mend_only=True)

    assert (made["moves"], [each["consumer"] for each in made["stranded"]]) == ([], broken)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", ["drain", "consolidate", "rebalance", "make_room"])
def test_a_plan_among_bookings_and_jobs_can_be_carried_out(sqlite_cloud, kind, seed):
    cloud, rng = sqlite_cloud, Random(seed)
    for name in (f"cn{number}" for number in range(5)):
        cloud.allocate(cloud.add_host(name, PGPU=12), PGPU=rng.randint(1, 2))
        job = {"query": f"resources=PGPU:{rng.randint(1, 4)}", "hosts": [name]}
        claim(cloud, job, duration=rng.choice([1, 30, 60]) * HOUR)
        for day in rng.sample([1, 3, 5, 7], 2):
            book(cloud, name, rng.randint(1, 6), day + rng.random(), rng.randint(0, 1) * day // 7)
    if kind == "rebalance":
        shrink(cloud, "cn0", 2)
    bodies = {"drain": {"host": "cn0"}, "make_room": {"query": "resources=PGPU:11"}}

    made = plan(cloud, kind, **bodies.get(kind, {}))
    carry_out(cloud, made)

    assert made["moves"]
    assert (made["stranded"], findings(cloud)) == ([], [])
    if kind == "make_room":
        claim(cloud, "resources=PGPU:11")
    expect_sound(cloud.database_url)
