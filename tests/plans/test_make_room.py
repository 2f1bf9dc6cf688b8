"""`POST /ext/make_room`"""

import pytest

from tests.support.claims import claim, consumers_of
from tests.support.cloud import SHARING, holdings_of, new_uuid
from tests.support.plans import carry_out, destinations, host_with, plan
from tests.support.rules import give


def room(cloud, vcpus, status=200, **body):
    return plan(cloud, "make_room", status, query=f"resources=VCPU:{vcpus}", **body)


def evicted(made):
    return {eviction["consumer"] for eviction in made["evictions"]}


def test_what_fits_already_needs_no_move(sqlite_cloud):
    host_with(sqlite_cloud, "cn1", 8, 2)

    made = room(sqlite_cloud, 3, count=2)

    assert (made["moves"], made["minimal"]) == ([], True)
    assert [place["host"]["name"] for place in made["places"]] == ["cn1", "cn1"]


def test_one_large_move_is_preferred_to_two_small_ones(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "crumbs", 8, 1, 1)
    (lump,) = host_with(cloud, "lump", 8, 5)
    before = cloud.snapshot()

    made = room(cloud, 8)

    assert cloud.snapshot() == before
    assert (destinations(made), made["minimal"]) == ({lump: "crumbs"}, True)
    carry_out(cloud, made)
    claim(cloud, "resources=VCPU:8")


def test_a_consumer_may_first_need_room_made_for_itself(sqlite_cloud):
    cloud = sqlite_cloud
    (large,) = host_with(cloud, "big", 8, 4)
    (small,) = host_with(cloud, "middle", 5, 2)
    host_with(cloud, "little", 2)

    made = room(cloud, 8)

    steps = [(move["consumer"], move["host"]["name"], move["wave"]) for move in made["moves"]]
    assert steps == [(small, "little", 1), (large, "middle", 2)]
    carry_out(cloud, made)


def test_room_is_made_on_the_very_provider_that_must_hold_a_group(sqlite_cloud):
    cloud = sqlite_cloud
    root = cloud.add_host("numa")
    crowded, single = (cloud.add_host(parent=root, VCPU=4) for _ in range(2))
    for _ in range(2):
        cloud.allocate(crowded, VCPU=1)
    lone = cloud.allocate(single, VCPU=2)
    host_with(cloud, "spare", 3)

    made = plan(cloud, "make_room", query="resources1=VCPU:4")

    assert destinations(made) == {lone: "spare"}
    assert holdings_of(made["places"][0]) == {single: {"VCPU": 4}}


def test_it_is_refused_when_no_moves_would_do(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "cn1", 8, 5)
    (pinned,) = host_with(cloud, "cn2", 8, 1)
    host_with(cloud, "off", 64, traits=["COMPUTE_STATUS_DISABLED"])
    give(cloud, pinned, pinned=True)
    assert len(room(cloud, 8)["moves"]) == 1

    refusals = [room(cloud, 9, 409), room(cloud, 8, 409, count=2), room(cloud, 8, 409, max_moves=0)]

    assert {refusal.error_code for refusal in refusals} == {"placement.plan.no_fit"}
    assert "even if" in refusals[0].detail
    assert "max_moves" in refusals[2].detail


def test_evictions_are_of_the_lowest_priority_and_then_the_fewest(sqlite_cloud):
    cloud = sqlite_cloud
    give(cloud, *host_with(cloud, "one_high", 4, 4), priority=5)
    give(cloud, *host_with(cloud, "many_low", 4, 1, 1, 1, 1), priority=1)
    give(cloud, *(few := host_with(cloud, "few_low", 4, 2, 2)), priority=1)

    made = room(cloud, 4, evict_below=10)

    assert (evicted(made), made["moves"], made["minimal"]) == (set(few), [], True)
    assert room(cloud, 4, 409, evict_below=1).error_code == "placement.plan.no_fit"


def test_nobody_is_evicted_who_could_be_moved(sqlite_cloud):
    cloud = sqlite_cloud
    large, small = host_with(cloud, "cn1", 8, 6, 2)
    host_with(cloud, "cn2", 2)

    made = room(cloud, 8, evict_below=1)

    assert (evicted(made), destinations(made)) == ({large}, {small: "cn2"})
    assert room(cloud, 2, count=1, evict_below=1)["evictions"] == []


def test_an_eviction_may_free_a_pool_from_another_host(sqlite_cloud):
    cloud, linked = sqlite_cloud, [new_uuid()]
    pool = cloud.add_host(IPV4_ADDRESS=1, traits=[SHARING], aggregates=linked)
    cloud.add_host("large", VCPU=8, aggregates=linked)
    small = cloud.add_host(VCPU=1, aggregates=linked)
    holder = cloud.allocate({small: {"VCPU": 1}, pool: {"IPV4_ADDRESS": 1}})

    made = plan(cloud, "make_room", query="resources=VCPU:8,IPV4_ADDRESS:1", evict_below=1)

    assert evicted(made) == {holder}


def test_a_search_that_reaches_its_bound_does_not_say_that_nothing_would_do(start_cloud):
    cloud = start_cloud(conf={"limits": {"max_plan_steps": 1}})
    host_with(cloud, "cn1", 8, 2)
    host_with(cloud, "cn2", 8, 2)

    assert room(cloud, 8, 422).error_code == "placement.search.too_complex"


def test_in_a_large_cloud_a_low_priority_may_end_to_let_a_high_one_move(sqlite_cloud):
    cloud = sqlite_cloud
    others = {"names": "tiny[01-30]", "inventories": {"VCPU": 1}}
    cloud.post("/ext/apply", {"providers": [others]})
    (high,) = host_with(cloud, "big", 8, 4)
    (low,) = host_with(cloud, "middle", 4, 3)
    give(cloud, high, priority=9)

    made = room(cloud, 8, evict_below=5)

    assert (evicted(made), destinations(made)) == ({low}, {high: "middle"})
    assert "No plan was found" in room(cloud, 8, 409).detail


def test_a_request_too_large_for_any_number_is_refused_like_another(sqlite_cloud):
    host_with(sqlite_cloud, "cn1", 8, 1)

    assert "even if" in room(sqlite_cloud, 10**400, 409).detail


def racks(cloud, hosts_in_each, total):
    """Two racks, in each of which the first host is full."""
    for rack in ("a", "b"):
        aggregates = [cloud.add_aggregate(f"rack-{rack}", "rack")]
        for number in range(hosts_in_each):
            sizes = [total] if number == 0 else []
            host_with(cloud, f"{rack}{number}", total, *sizes, aggregates=aggregates)


@pytest.mark.parametrize("hosts", [2, 13], ids=["small", "too large to solve"])
def test_room_for_a_gang_is_made_in_one_rack(sqlite_cloud, hosts):
    cloud, within = sqlite_cloud, {"same_aggregate": "rack"}
    racks(cloud, hosts, 4)

    made = room(cloud, 4, count=hosts, affinity=within)
    carry_out(cloud, made)

    assert (len(made["moves"]), made["minimal"]) == (1, True)
    assert len({place["host"]["name"][0] for place in made["places"]}) == 1
    claim(cloud, *["resources=VCPU:4"] * hosts, affinity=within)


@pytest.mark.parametrize(("affinity", "hosts"), [("different_hosts", 2), ("same_host", 1)])
def test_places_lie_apart_or_together_as_the_claim_will_ask(sqlite_cloud, affinity, hosts):
    cloud = sqlite_cloud
    host_with(cloud, "cn1", 8, 1 if hosts == 1 else 5)
    host_with(cloud, "cn2", 6 if hosts == 1 else 16, 1)

    made = room(cloud, 4, count=2, affinity=affinity)

    assert (len({place["host"]["name"] for place in made["places"]}), len(made["moves"])) == (
        hosts,
        1,
    )


def test_the_room_is_made_on_the_hosts_that_were_named(sqlite_cloud):
    (resident,) = host_with(sqlite_cloud, "wanted", 8, 5)
    host_with(sqlite_cloud, "free", 8)

    assert destinations(room(sqlite_cloud, 8, among={"hosts": ["wanted"]})) == {resident: "free"}


def test_a_claim_is_evicted_whole_or_spared_whole(sqlite_cloud):
    cloud = sqlite_cloud
    for name in ("cn1", "cn2"):
        cloud.add_host(name, VCPU=4)
    gang = consumers_of(claim(cloud, *["resources=VCPU:4"] * 2))

    assert evicted(room(cloud, 4, evict_below=1)) == set(gang)
    lone = host_with(cloud, "cn3", 4, 1, 1, 2)
    assert evicted(room(cloud, 4, evict_below=1)) == set(lone)
    give(cloud, *lone, gang[0], pinned=True)
    room(cloud, 4, 409, evict_below=1)


def test_two_small_consumers_end_rather_than_one_that_is_far_larger(sqlite_cloud):
    host_with(sqlite_cloud, "cn1", 8, 8)
    _, *small = host_with(sqlite_cloud, "cn2", 8, 6, 1, 1)

    assert evicted(room(sqlite_cloud, 2, evict_below=1)) == set(small)


def test_evicting_for_many_like_devices_is_proven_within_a_small_bound(start_cloud):
    cloud = start_cloud(conf={"limits": {"max_plan_steps": 1_500_000}})
    for _ in range(8):
        root = cloud.add_host()
        for _ in range(8):
            cloud.add_host(parent=root, PGPU=1)
    for _ in range(16):
        claim(cloud, "resources1=PGPU:4x1", strategy="pack")

    made = plan(
        cloud, "make_room", query="resources1=PGPU:8x1", count=4, evict_below=1, max_moves=0
    )

    assert (len(made["evictions"]), made["minimal"], made["truncated"]) == (8, True, False)


def test_no_move_passes_through_room_that_will_be_held(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "target", 8, 4)
    host_with(cloud, "other", 5, 2)

    assert len(room(cloud, 6)["moves"]) == 2
    room(cloud, 6, 409, hold=True)


@pytest.mark.parametrize("spare", [0, 4], ids=["eviction", "move"])
def test_a_claim_that_must_end_anyway_spares_those_who_were_cleared_before_it(sqlite_cloud, spare):
    cloud = sqlite_cloud
    for name in ("cn1", "cn2"):
        cloud.add_host(name, VCPU=8)
    gang = consumers_of(claim(cloud, *["resources=VCPU:8"] * 2, priority=5))
    host_with(cloud, "cn3", 8, 4)
    others = {"names": "tiny[01-30]", "inventories": {"VCPU": spare or 1}}
    cloud.post("/ext/apply", {"providers": [others]})

    made = room(cloud, 8, count=2, evict_below=10)

    assert (evicted(made), made["moves"]) == (set(gang), [])


def test_a_small_consumer_is_spared_if_a_larger_one_must_end_beside_it(sqlite_cloud):
    cloud = sqlite_cloud
    _, large = host_with(cloud, "cn1", 12, 4, 8)
    give(cloud, large, priority=5)
    cloud.post("/ext/apply", {"providers": [{"names": "tiny[01-30]", "inventories": {"VCPU": 1}}]})

    assert evicted(room(cloud, 4, count=2, evict_below=10)) == {large}


@pytest.mark.parametrize("evict_below", [5, 20])
def test_low_priorities_on_several_hosts_end_before_a_higher_one_does(sqlite_cloud, evict_below):
    cloud = sqlite_cloud
    cloud.post("/ext/apply", {"providers": [{"names": "tiny[01-30]", "inventories": {"VCPU": 1}}]})
    give(cloud, *host_with(cloud, "big", 16, 8), priority=10)
    # Each host takes the one before it only once its low priority has ended and its high has left.
    lows = set()
    for name, total, high in [("cn1", 8, 6), ("cn2", 6, 4), ("cn3", 4, 2)]:
        kept, low = host_with(cloud, name, total, high, 2)
        give(cloud, kept, priority=10)
        lows.add(low)
    lows.update(host_with(cloud, "cn4", 2, 2))

    made = room(cloud, 16, evict_below=evict_below)

    assert (evicted(made), len(made["moves"])) == (lows, 4)
