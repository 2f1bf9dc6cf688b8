"""`POST /ext/rebalance`"""

from random import Random

import pytest

from tests.support.claims import claim
from tests.support.cloud import SHARING, allocation_body, new_uuid
from tests.support.plans import carry_out, destinations, host_with, plan
from tests.support.rules import give


def test_the_fullest_host_is_lowered_and_planning_again_moves_nothing(sqlite_cloud):
    cloud = sqlite_cloud
    half, *_ = host_with(cloud, "full", 8, 4, 1, 1, 1, 1)
    host_with(cloud, "idle", 8)

    made = plan(cloud, "rebalance")
    carry_out(cloud, made)

    assert (made["before"], made["after"], destinations(made)) == (1.0, 0.5, {half: "idle"})
    assert plan(cloud, "rebalance", min_gain=0)["moves"] == []


def test_no_move_is_made_for_less_than_the_least_gain(sqlite_cloud):
    host_with(sqlite_cloud, "cn1", 100, 50, 4)
    host_with(sqlite_cloud, "cn2", 100, 40)

    assert plan(sqlite_cloud, "rebalance", min_gain=0.05)["moves"] == []
    assert plan(sqlite_cloud, "rebalance", min_gain=0.04)["after"] == 0.5


def test_an_over_commit_within_a_host_is_mended_before_a_fuller_host_is_lowered(sqlite_cloud):
    cloud = sqlite_cloud
    root = cloud.add_host("numa")
    cell, _ = (cloud.add_host(parent=root, VCPU=total) for total in (4, 60))
    over = cloud.allocate(cell, VCPU=4)
    cloud.set_inventories(cell, VCPU=3)
    host_with(cloud, "full", 8, 4, 4)
    host_with(cloud, "idle", 16)

    made = plan(cloud, "rebalance", max_moves=1)

    assert (destinations(made), made["truncated"]) == ({over: "idle"}, True)


def test_what_is_held_of_a_wholly_reserved_inventory_is_no_over_commit(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host(VCPU=8)
    cloud.allocate(host, VCPU=8)
    cloud.set_inventories(host, VCPU={"total": 8, "reserved": 8})

    made = plan(cloud, "rebalance")

    assert (made["moves"], made["stranded"]) == ([], [])


def test_an_over_commit_that_is_left_says_who_holds_it_and_why(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host(VCPU=8)
    pinned, large = cloud.allocate(host, VCPU=2), cloud.allocate(host, VCPU=6)
    give(cloud, pinned, pinned=True)
    cloud.set_inventories(host, VCPU=7)
    host_with(cloud, "small", 4)

    made = plan(cloud, "rebalance")

    assert {s["consumer"]: s["code"] for s in made["stranded"]} == {
        pinned: "pinned",
        large: "no_fit",
    }


def test_a_pool_is_not_given_up_for_balance_while_it_could_be_kept(sqlite_cloud):
    cloud, (near, far) = sqlite_cloud, ([new_uuid()] for _ in range(2))
    pool, _ = (cloud.add_host(DISK_GB=99, traits=[SHARING], aggregates=a) for a in (near, far))
    source = cloud.add_host(VCPU=4, aggregates=near)
    for _ in range(2):
        cloud.allocate({source: {"VCPU": 2}, pool: {"DISK_GB": 1}})
    cloud.add_host("tight", VCPU=2, aggregates=near)
    cloud.add_host("roomy", VCPU=64, aggregates=far)

    assert plan(cloud, "rebalance")["moves"] == []


def test_a_cloud_with_no_hosts_or_no_inventory_has_empty_plans(sqlite_cloud):
    for _ in range(2):
        assert plan(sqlite_cloud, "rebalance")["after"] == 0
        assert plan(sqlite_cloud, "consolidate")["emptied"] == []
        assert not sqlite_cloud.get("/ext/survival").json["truncated"]
        plan(sqlite_cloud, "make_room", 409, query="resources=VCPU:1")
        sqlite_cloud.add_host()


def test_a_broken_group_is_mended_though_no_host_is_fuller(sqlite_cloud):
    cloud = sqlite_cloud
    small, large = host_with(cloud, "cn1", 16, 2, 4)
    host_with(cloud, "cn2", 16, 2, 4)
    give(cloud, small, large, group={"name": "db", "affinity": "different_hosts"})

    made = plan(cloud, "rebalance", mend_only=True)
    carry_out(cloud, made)

    assert (destinations(made), made["mending_moves"]) == ({small: "cn2"}, 1)
    assert cloud.get("/ext/audit").json["findings"] == []


def test_a_scattered_group_joins_most_of_its_members(sqlite_cloud):
    cloud = sqlite_cloud
    (stray,) = host_with(cloud, "cn1", 16, 1)
    give(
        cloud,
        stray,
        *host_with(cloud, "cn2", 4, 1, 1),
        group={"name": "g", "affinity": "same_host"},
    )

    assert destinations(plan(cloud, "rebalance", mend_only=True)) == {stray: "cn2"}


def test_a_consumer_is_brought_back_to_its_query_even_at_a_loss_or_else_stranded(sqlite_cloud):
    cloud = sqlite_cloud
    first, second = host_with(cloud, "slow", 16, 2, 2, traits=["CUSTOM_OLD"])
    host_with(cloud, "fast", 2, traits=["CUSTOM_FAST"])
    give(cloud, first, second, query="resources=VCPU:2&required=CUSTOM_FAST")

    made = plan(cloud, "rebalance")

    assert [move["loses"]["traits"] for move in made["moves"]] == [["CUSTOM_OLD"]]
    assert [each["code"] for each in made["stranded"]] == ["no_fit"]
    assert plan(cloud, "rebalance", lossless=True)["moves"] == []


def test_another_consumer_makes_way_to_end_an_over_commit(sqlite_cloud):
    cloud = sqlite_cloud
    host = cloud.add_host(VCPU=4)
    over = cloud.allocate(host, VCPU=4)
    cloud.set_inventories(host, VCPU=1)
    (crumb,) = host_with(cloud, "middle", 5, 2)
    host_with(cloud, "little", 2)

    made = plan(cloud, "rebalance", mend_only=True)
    carry_out(cloud, made)

    assert (destinations(made), made["stranded"]) == ({crumb: "little", over: "middle"}, [])


def test_two_consumers_change_places_where_no_one_move_helps(sqlite_cloud):
    host_with(sqlite_cloud, "cn1", 20, 8, 8)
    host_with(sqlite_cloud, "cn2", 20, 5, 5)

    made = plan(sqlite_cloud, "rebalance")
    carry_out(sqlite_cloud, made)

    assert (made["before"], made["after"], len(made["moves"])) == (0.8, 0.65, 2)


def test_nothing_moves_if_the_fullest_host_would_stay_as_full(sqlite_cloud):
    host_with(sqlite_cloud, "giant", 16, 15)
    host_with(sqlite_cloud, "busy", 16, 4, 4, 4)
    host_with(sqlite_cloud, "idle", 16)

    assert plan(sqlite_cloud, "rebalance")["moves"] == []


def test_a_bare_metal_node_in_use_does_not_hide_the_others(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.allocate(cloud.add_host("bm1", CUSTOM_BM=1), CUSTOM_BM=1)
    cloud.add_host("bm2", CUSTOM_BM=1)
    host_with(cloud, "busy", 16, 4, 4)
    host_with(cloud, "idle", 16)

    made = plan(cloud, "rebalance")

    assert (made["before"], made["after"], len(made["moves"])) == (0.5, 0.25, 1)
    assert [(host["name"], host["fullness"]) for host in made["fixed"]] == [("bm1", 1)]


def test_too_few_moves_for_all_the_fullest_hosts_lower_some_of_them(sqlite_cloud):
    for number in range(3):
        host_with(sqlite_cloud, f"full{number}", 4, 2, 2)
    host_with(sqlite_cloud, "idle", 64)

    made = plan(sqlite_cloud, "rebalance", max_moves=2)

    assert (made["fullest_before"], made["fullest_after"], made["truncated"]) == (3, 1, True)


def test_many_small_consumers_are_halved_well_within_the_bound(start_cloud):
    cloud = start_cloud(conf={"limits": {"max_plan_steps": 1_500_000}})
    host = cloud.add_host(VCPU=400)
    cloud.post(
        "/allocations", {new_uuid(): allocation_body({host: {"VCPU": 1}}) for _ in range(400)}
    )
    cloud.add_host(VCPU=400)

    made = plan(cloud, "rebalance")

    assert (made["after"], len(made["moves"]), made["truncated"]) == (0.5, 200, False)


@pytest.mark.parametrize("seed", range(4))
def test_no_move_could_be_left_out(sqlite_cloud, seed):
    rng = Random(seed)
    for number in range(6):
        host_with(sqlite_cloud, f"cn{number}", 100, *rng.choices(range(5, 20), k=number))

    made = plan(sqlite_cloud, "rebalance")

    after = {host["uuid"]: host["resources"]["VCPU"]["after"] for host in made["usage"]}
    assert made["moves"]
    for move in made["moves"]:
        ((source, held),) = move["source"].items()
        assert after[source] + held["resources"]["VCPU"] > round(100 * made["after"])


def test_a_full_zone_does_not_hold_up_another(sqlite_cloud):
    cloud = sqlite_cloud
    east, west = ([cloud.add_aggregate(name, "zone")] for name in ("east", "west"))
    for name in ("e1", "e2"):
        host_with(cloud, name, 8, 4, 4, aggregates=east)
    host_with(cloud, "w1", 8, 3, 3, aggregates=west)
    host_with(cloud, "w2", 8, aggregates=west)

    made = plan(cloud, "rebalance")

    assert (made["before"], made["after"], made["truncated"]) == (0.75, 0.375, False)
    assert [host["name"] for host in made["fixed"]] == ["e1", "e2"]


def test_promised_room_is_no_fullness_and_takes_no_mover(sqlite_cloud):
    cloud = sqlite_cloud
    promised = cloud.add_host("promised", VCPU=16)
    cloud.allocate(promised, VCPU=2)
    claim(cloud, {"reserve": {promised: {"resources": {"VCPU": 16}}}}, ttl=600)
    host_with(cloud, "busy", 16, 4, 4)
    host_with(cloud, "other", 8)

    made = plan(cloud, "rebalance")

    assert (made["before"], made["after"], made["moves"], made["fixed"]) == (0.5, 0.5, [], [])


def test_a_host_that_is_held_below_the_top_does_not_stop_the_others_at_its_level(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "full", 10, *[1] * 10)
    give(cloud, *host_with(cloud, "held", 10, 8), *host_with(cloud, "low", 10, 4), pinned=True)
    host_with(cloud, "empty", 10)

    made = plan(cloud, "rebalance")

    assert (made["before"], made["after"]) == (1.0, 0.5)
    assert [(host["name"], host["fullness"]) for host in made["fixed"]] == [("held", 0.8)]
