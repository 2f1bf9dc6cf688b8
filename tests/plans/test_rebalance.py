"""`POST /ext/rebalance`"""

from tests.support.cloud import SHARING, new_uuid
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
