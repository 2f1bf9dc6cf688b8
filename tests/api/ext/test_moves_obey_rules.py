"""A move without a request obeys what is known of its consumer."""

from functools import partial

import pytest

from tests.support.claims import claim, consumers_of, hosts_of, mover, path_of
from tests.support.cloud import SHARING, holdings_of, new_uuid
from tests.support.racing import race, statuses
from tests.support.reading import placement
from tests.support.rules import give

FAST = "resources=VCPU:2&required=CUSTOM_FAST"
NOTHING = {"traits": [], "aggregates": [], "pools": []}
STRATEGIES = ["spread", "pack"]


def tried(cloud, member, **fields):
    """The member as a dry run shows it."""
    return claim(cloud, member, dry_run=True, status=200, **fields).json["members"][0]


def planned(allocations):
    return {uuid: {"resources": held} for uuid, held in allocations.items()}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_it_obeys_its_query_and_its_group_and_shuns_disabled_hosts(sqlite_cloud, strategy):
    cloud = sqlite_cloud
    for _ in range(2):
        cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"])
    first, _ = consumers_of(claim(cloud, FAST, FAST, affinity="different_hosts"))
    cloud.add_host(VCPU=8)
    cloud.add_host(VCPU=8, traits=["CUSTOM_FAST", "COMPUTE_STATUS_DISABLED"])
    refused = claim(cloud, mover(first), strategy=strategy, status=409)
    assert "CUSTOM_FAST" in refused.detail
    assert refused.detail.endswith("Hosts were ruled out by its group.")
    suitable = cloud.add_host(VCPU=2, traits=["CUSTOM_FAST"])

    made = claim(cloud, mover(first), strategy=strategy)

    (member,) = made.json["members"]
    assert (hosts_of(made), member["loses"], member["breaks"]) == ([suitable], NOTHING, [])
    assert cloud.get(path_of(made)).json["members"] == [member]


def test_the_limit_and_the_tree_of_its_query_do_not_bind_it(sqlite_cloud):
    cloud = sqlite_cloud
    old, new = cloud.add_host(VCPU=4), cloud.add_host(VCPU=4)
    (member,) = consumers_of(claim(cloud, f"resources=VCPU:2&limit=1&in_tree={old}"))

    assert hosts_of(claim(cloud, mover(member))) == [new]


def test_a_query_that_no_longer_adds_up_is_not_used(sqlite_cloud):
    cloud = sqlite_cloud
    old, plain = cloud.add_host(VCPU=4, traits=["CUSTOM_FAST"]), cloud.add_host(VCPU=4)
    (member,) = consumers_of(claim(cloud, FAST))
    claim(cloud, mover(member), status=409)

    cloud.allocate(old, consumer=member, VCPU=3)

    moved = tried(cloud, mover(member))
    assert (moved["host"]["uuid"], moved["loses"]["traits"]) == (plain, ["CUSTOM_FAST"])


def test_a_group_that_lies_together_moves_only_together(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(VCPU=4)
    pair = consumers_of(claim(cloud, *["resources=VCPU:2"] * 2, affinity="same_host"))
    cloud.add_host(VCPU=3)
    new = cloud.add_host(VCPU=4)
    claim(cloud, mover(pair[0]), status=409)

    assert hosts_of(claim(cloud, *map(mover, pair))) == [new, new]


def test_two_members_of_a_group_that_move_at_once_do_not_meet(cloud, second_worker):
    pair = [cloud.allocate(cloud.add_host(VCPU=1), VCPU=1) for _ in range(2)]
    give(cloud, *pair, group={"name": "db", "affinity": "different_hosts"})
    cloud.add_host(VCPU=8)
    workers = zip((cloud, second_worker), pair, strict=True)

    replies = race(*(partial(claim, w, mover(each), status=(201, 409)) for w, each in workers))

    assert statuses(replies) == {201: 1, 409: 1}


def test_hosts_override_its_rules_and_the_reply_says_which(sqlite_cloud):
    cloud = sqlite_cloud
    east, west = cloud.add_aggregate("east", "zone"), cloud.add_aggregate("west", "zone")
    old = cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"], aggregates=[east])
    far = cloud.add_host("far", VCPU=8, aggregates=[west])
    member, sibling = cloud.allocate(old, VCPU=2), cloud.allocate(far, VCPU=2)
    assert "its zone" in claim(cloud, mover(member), status=409).detail
    give(cloud, member, sibling, group={"name": "db", "affinity": "different_hosts"})
    give(cloud, member, query=FAST, pinned=True)
    near = cloud.add_host(VCPU=2, traits=["CUSTOM_FAST"], aggregates=[east])
    assert "pinned" in claim(cloud, mover(member), status=409).detail

    preferred = tried(cloud, mover(member, hosts=[far, near]))
    forced = placement(cloud, "claim", "create", "--move", member, "--host", "far").stdout

    assert (preferred["host"]["uuid"], preferred["breaks"]) == (near, ["pinned"])
    assert f"{member} loses CUSTOM_FAST." in forced
    assert "breaks its rules: query, group, pinned, zone." in forced


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_without_a_query_it_prefers_like_for_like_and_lists_what_it_loses(sqlite_cloud, strategy):
    cloud = sqlite_cloud
    tier, rack = cloud.add_aggregate("gold"), cloud.add_aggregate("rack1", "rack")
    member = cloud.allocate(
        cloud.add_host(VCPU=8, traits=["CUSTOM_GEN5"], aggregates=[tier, rack]), VCPU=2
    )
    cloud.add_host(VCPU=8)
    cloud.allocate(cloud.add_host(VCPU=8), VCPU=6)
    lost = {"traits": ["CUSTOM_GEN5"], "aggregates": [tier], "pools": []}
    assert tried(cloud, mover(member), strategy=strategy)["loses"] == lost
    claim(cloud, mover(member), lossless=True, status=409)
    claim(cloud, mover(member, lossless=True), status=409)
    like = cloud.add_host(VCPU=8, traits=["CUSTOM_GEN5"], aggregates=[tier])
    cloud.allocate(like, VCPU=4)

    moved = tried(cloud, mover(member), strategy=strategy)

    assert (moved["host"]["uuid"], moved["loses"]) == (like, NOTHING)


@pytest.mark.parametrize("affinity", ["any", "same_host"])
@pytest.mark.parametrize("strategy", STRATEGIES)
def test_it_keeps_its_very_pool_while_a_host_reaches_it(sqlite_cloud, strategy, affinity):
    cloud, near, far = sqlite_cloud, new_uuid(), new_uuid()
    array = cloud.add_host()
    other = cloud.add_host(parent=array, DISK_GB=100, traits=[SHARING], aggregates=[near, far])
    own = cloud.add_host("own", parent=array, DISK_GB=100, traits=[SHARING], aggregates=[near])
    old, new = (cloud.add_host(VCPU=4, aggregates=[near]) for _ in range(2))
    cloud.add_host(VCPU=4, aggregates=[far])
    cloud.allocate(other, DISK_GB=50)
    pair = [cloud.allocate({old: {"VCPU": 1}, own: {"DISK_GB": 5}}) for _ in range(2)]
    fields = {"strategy": strategy, "affinity": affinity, "dry_run": True, "status": 200}

    kept = claim(cloud, *map(mover, pair), **fields).json["members"]
    lost = claim(cloud, *(mover(each, avoid_hosts=[new]) for each in pair), **fields).json[
        "members"
    ]

    assert list(map(holdings_of, kept)) == [{new: {"VCPU": 1}, own: {"DISK_GB": 5}}] * 2
    assert [each["loses"]["pools"] for each in lost] == [[own]] * 2


def test_mappings_are_numbered_by_what_it_leaves_even_if_its_shape_changes(sqlite_cloud):
    cloud = sqlite_cloud
    member = cloud.allocate(cloud.add_host(VCPU=4, MEMORY_MB=512), VCPU=2, MEMORY_MB=512)
    root = cloud.add_host(MEMORY_MB=512)
    node = cloud.add_host(parent=root, VCPU=4)
    assert sorted(tried(cloud, mover(member))["mappings"]["1"]) == sorted([root, node])
    flat = cloud.add_host(VCPU=2, MEMORY_MB=512)
    give(cloud, member, query="resources_A=VCPU:2,MEMORY_MB:512")

    assert tried(cloud, mover(member))["mappings"] == {"1": [flat]}


def test_a_member_takes_its_planned_allocations_unless_the_plan_is_stale(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(VCPU=2, traits=["CUSTOM_FAST"])
    (member,) = consumers_of(claim(cloud, FAST))
    root = cloud.add_host()
    nodes = [cloud.add_host(parent=root, VCPU=n, traits=["CUSTOM_FAST"]) for n in (8, 2, 2)]
    slow = cloud.add_host(parent=root, VCPU=8)
    cloud.allocate(nodes[2], VCPU=1)

    def move(provider, status, amount=2):
        return claim(
            cloud, mover(member, allocations=planned({provider: {"VCPU": amount}})), status=status
        )

    assert move(nodes[2], 409).error_code == move(slow, 409).error_code == "placement.claim.no_fit"
    assert "do not add up" in move(nodes[0], 400, amount=3).detail
    assert "no provider" in move(new_uuid(), 400).detail
    claim(cloud, {"query": FAST, "allocations": planned({slow: {"VCPU": 2}})}, status=400)

    move(nodes[1], 201)

    assert cloud.allocations(member) == {nodes[1]: {"VCPU": 2}}


def test_a_refused_move_names_the_cause_in_the_users_terms(sqlite_cloud):
    cloud = sqlite_cloud
    member = cloud.allocate(cloud.add_host(VCPU=4, MEMORY_MB=512), VCPU=2, MEMORY_MB=512)
    cloud.add_host(VCPU=4, MEMORY_MB=256)

    detail = claim(cloud, mover(member), status=409).detail

    assert detail.endswith("on another host. 0 of 1 hosts fit: 1 has too little free MEMORY_MB.")
