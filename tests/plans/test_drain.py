"""`POST /ext/drain` obeys what is known of each consumer."""

import time

import pytest

from placement.engine.plans import drain
from placement.text.units import shown_time
from tests.support.claims import claim, consumers_of, mover
from tests.support.cloud import SHARING, allocation_body, holdings_of, new_uuid
from tests.support.plans import carry_out, destinations, host_with, plan, waves
from tests.support.rules import give

NOTHING = {"traits": [], "aggregates": [], "pools": []}
either_strategy = pytest.mark.parametrize("strategy", ["spread", "pack"])


@either_strategy
def test_a_consumer_goes_to_a_host_like_the_one_that_it_leaves(sqlite_cloud, strategy):
    cloud, alike = sqlite_cloud, {"traits": ["CUSTOM_GEN5"], "aggregates": [new_uuid()]}
    (vm,) = host_with(cloud, "source", 8, 1, **alike)
    host_with(cloud, "like", 8, 4, **alike)
    host_with(cloud, "emptier", 8, aggregates=[new_uuid()])
    host_with(cloud, "fuller", 8, 6)

    made = plan(cloud, "drain", host="source", strategy=strategy)

    assert destinations(made) == {vm: "like"}
    assert made["moves"][0]["loses"] == NOTHING


def test_a_move_to_an_unlike_host_names_what_is_lost_or_is_not_made(sqlite_cloud):
    cloud = sqlite_cloud
    fast, rack = cloud.add_aggregate("fast"), cloud.add_aggregate("rack1", "rack")
    (vm,) = host_with(cloud, "source", 8, 1, traits=["CUSTOM_GEN5"], aggregates=[fast, rack])
    host_with(cloud, "other", 8)

    lossy, lossless = (plan(cloud, "drain", host="source", lossless=b) for b in (False, True))

    assert lossy["moves"][0]["loses"] == NOTHING | {"traits": ["CUSTOM_GEN5"], "aggregates": [fast]}
    assert lossy["names"] == {fast: "fast"}
    (stranded,) = lossless["stranded"]
    assert (stranded["consumer"], lossless["moves"]) == (vm, [])
    assert "CUSTOM_GEN5" in stranded["reason"]


@either_strategy
def test_a_member_is_stranded_before_it_breaks_its_claim(sqlite_cloud, strategy):
    cloud = sqlite_cloud
    for name in ("x1", "x2"):
        cloud.add_host(name, VCPU=8, traits=["CUSTOM_FAST"])
    cloud.add_host("x3", VCPU=8)
    claim(cloud, *["resources=VCPU:1&required=CUSTOM_FAST"] * 2, affinity="different_hosts")

    made = plan(cloud, "drain", host="x1", strategy=strategy)

    assert (made["moves"], len(made["stranded"])) == ([], 1)


def test_a_rack_is_drained_as_a_whole_and_within_its_zone(sqlite_cloud):
    cloud = sqlite_cloud
    zone, rack = cloud.add_aggregate("east", "zone"), cloud.add_aggregate("rack3", "rack")
    for name in ("r1", "r2"):
        host_with(cloud, name, 16, 3, aggregates=[zone, rack])
    host_with(cloud, "near", 4, aggregates=[zone])
    host_with(cloud, "off", 16, aggregates=[zone], traits=["COMPUTE_STATUS_DISABLED"])
    host_with(cloud, "far", 16)

    made = plan(cloud, "drain", **{"from": {"member_of": ["rack3"]}})

    assert [host["name"] for host in made["hosts"]] == ["r1", "r2"]
    assert (list(destinations(made).values()), len(made["stranded"])) == (["near"], 1)


def test_a_consumer_with_no_query_may_change_its_shape(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.allocate(cloud.add_host("flat", VCPU=4, DISK_GB=10), VCPU=2, DISK_GB=5)
    root = cloud.add_host("numa", DISK_GB=10)
    cell = cloud.add_host(parent=root, VCPU=4)

    (move,) = plan(cloud, "drain", host="flat")["moves"]

    assert holdings_of(move) == {root: {"DISK_GB": 5}, cell: {"VCPU": 2}}


def test_the_pool_is_kept_wherever_a_host_with_room_reaches_it(sqlite_cloud):
    cloud, (near, far) = sqlite_cloud, ([new_uuid()] for _ in range(2))
    pool, _ = (cloud.add_host(DISK_GB=99, traits=[SHARING], aggregates=a) for a in (near, far))
    source = cloud.add_host("source", VCPU=8, aggregates=near)
    cloud.add_host("tight", VCPU=2, aggregates=near)
    cloud.add_host("roomy", VCPU=64, aggregates=far)
    for _ in range(2):
        cloud.allocate({source: {"VCPU": 2}, pool: {"DISK_GB": 5}})

    moves = plan(cloud, "drain", host="source")["moves"]

    assert {m["host"]["name"]: m["loses"]["pools"] for m in moves} == {"tight": [], "roomy": [pool]}


def test_options_bound_the_destinations_the_moves_and_the_waves(sqlite_cloud):
    cloud = sqlite_cloud
    pinned, *_ = host_with(cloud, "source", 8, 1, 1, 1, 1, 1)
    give(cloud, pinned, pinned=True)
    host_with(cloud, "new-1", 4)
    host_with(cloud, "old-1", 64)

    made = plan(cloud, "drain", host="source", to={"hosts": ["new-*"]}, max_moves=3, max_parallel=2)
    carry_out(cloud, made)

    assert set(destinations(made).values()) == {"new-1"}
    assert list(map(len, waves(made))) == [2, 1]
    assert sorted(entry["code"] for entry in made["stranded"]) == ["max_moves", "pinned"]
    assert made["truncated"]


def test_members_that_must_share_a_host_move_together(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host("source", VCPU=4)
    members = consumers_of(claim(cloud, *["resources=VCPU:2"] * 2, affinity="same_host"))
    host_with(cloud, "small", 3)
    host_with(cloud, "large", 8, 4)

    assert destinations(plan(cloud, "drain", host="source")) == dict.fromkeys(members, "large")


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({}, "'host' or 'from'"),
        ({"host": "cn1", "from": {"hosts": ["cn1"]}}, "'host' or 'from'"),
        ({"from": {}}, "a selection needs"),
        ({"from": {"hosts": []}}, "hosts"),
        ({"from": {"hosts": ["zz*"]}}, "zz*"),
        ({"from": {"member_of": ["rakc3"]}}, "Did you mean rack3?"),
        ({"from": {"traits": ["CUSTOM_NONE"]}}, "CUSTOM_NONE"),
        ({"host": "cn1", "to": {"hosts": ["zz*"]}}, "zz*"),
        ({"host": "cn1", "max_parallel": 0}, "max_parallel"),
    ],
)
def test_a_bad_selection_or_option_is_named(sqlite_cloud, body, named):
    sqlite_cloud.add_host("cn1", VCPU=1, aggregates=[sqlite_cloud.add_aggregate("rack3")])

    assert named in plan(sqlite_cloud, "drain", 400, **body).detail


def test_a_drain_of_too_many_consumers_is_refused(sqlite_cloud, monkeypatch):
    monkeypatch.setattr(drain, "_MOST_CONSUMERS", 2)
    host_with(sqlite_cloud, "cn1", 8, 1, 1, 1)

    assert "Drain fewer hosts" in plan(sqlite_cloud, "drain", 422, host="cn1").detail


def test_a_group_that_is_larger_than_a_wave_is_told_so(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host("source", VCPU=4)
    claim(cloud, *["resources=VCPU:1"] * 3, affinity="same_host")
    cloud.add_host("other", VCPU=4)

    stranded = plan(cloud, "drain", host="source", max_parallel=2)["stranded"]

    assert ["max_parallel" in entry["reason"] for entry in stranded] == [True] * 3
    assert not plan(cloud, "drain", host="source", max_parallel=3)["stranded"]


def test_a_pool_is_not_blamed_when_no_host_is_left(sqlite_cloud):
    cloud, link = sqlite_cloud, new_uuid()
    host_with(cloud, "only", 4, 1, aggregates=[link])
    cloud.add_host(DISK_GB=9, traits=[SHARING], aggregates=[link])

    (stranded,) = plan(cloud, "drain", host="only")["stranded"]

    assert stranded["reason"] == "No host is open to it."


def test_a_wave_can_be_sent_again_but_not_made_twice(sqlite_cloud):
    cloud, path = sqlite_cloud, f"/ext/claims/{new_uuid()}"
    (vm,) = host_with(cloud, "source", 4, 1)
    cloud.add_host("other", VCPU=4)
    (move,) = plan(cloud, "drain", host="source")["moves"]
    body = {"members": [mover(vm, allocations=move["allocations"])]}
    cloud.put(path, body, status=201)
    cloud.put(path, body, status=200)
    cloud.post(f"{path}/confirm")

    again = claim(cloud, mover(vm, allocations=move["allocations"]), status=400)

    assert "is there already" in again.detail


def test_a_plan_keeps_avoids_and_prefers_as_it_is_told(sqlite_cloud):
    cloud = sqlite_cloud
    kept, picky, plain, hopeless = host_with(cloud, "source", 8, 1, 1, 1, 1)
    host_with(cloud, "emptiest", 64)
    host_with(cloud, "finished", 8, 4)
    avoid = {picky: ["finished"], hopeless: ["finished", "emptiest"]}

    made = plan(cloud, "drain", host="source", keep=[kept], avoid=avoid, prefer={"hosts": ["fin*"]})

    assert destinations(made) == {picky: "emptiest", plain: "finished"}
    assert {s["consumer"]: s["code"] for s in made["stranded"]} == {
        kept: "kept",
        hopeless: "no_fit",
    }


def hand_over(cloud, server, host):
    """The first of the two writes with which Nova begins a migration. It gives no type."""
    migration, held = new_uuid(), cloud.get(f"/allocations/{server}").json
    body = {key: held[key] for key in ("project_id", "user_id", "consumer_generation")}
    amounts = {host: {"resources": held["allocations"][host]["resources"]}}
    writes = {
        server: body | {"allocations": {}},
        migration: body | {"allocations": amounts, "consumer_generation": None},
    }
    cloud.post("/allocations", writes, version="1.28")
    return migration


@pytest.mark.parametrize("has_arrived", [False, True])
def test_both_ends_of_novas_migration_count_for_its_group(sqlite_cloud, has_arrived):
    cloud = sqlite_cloud
    h0, h1, h2 = (cloud.add_host(f"h{n}", VCPU=8) for n in range(3))
    server, twin = cloud.allocate(h0, VCPU=1), cloud.allocate(h1, VCPU=1)
    give(cloud, server, twin, group={"name": "db", "affinity": "different_hosts"})
    hand_over(cloud, server, h0)
    if has_arrived:
        cloud.put(f"/allocations/{server}", allocation_body({h2: {"VCPU": 1}}))

    made = plan(cloud, "drain", host="h1", strategy="pack")

    assert destinations(made) == ({} if has_arrived else {twin: "h2"})


@pytest.mark.parametrize("has_rules", [False, True])
def test_neither_side_of_novas_migration_is_moved_until_it_ends(sqlite_cloud, has_rules):
    cloud = sqlite_cloud
    h0, h1, _ = (cloud.add_host(f"h{n}", VCPU=8) for n in range(3))
    server = cloud.allocate(h0, VCPU=1)
    if has_rules:
        give(cloud, server, priority=1)
    migration = hand_over(cloud, server, h0)
    cloud.put(f"/allocations/{server}", allocation_body({h1: {"VCPU": 1}}))
    both = {"from": {"hosts": ["h0", "h1"]}}

    during = plan(cloud, "drain", **both)
    cloud.delete(f"/allocations/{migration}")

    codes = {each["consumer"]: each["code"] for each in during["stranded"]}
    assert codes == {server: "moving", migration: "moving"}
    assert destinations(plan(cloud, "drain", **both)) == {server: "h2"}


def test_a_search_for_a_planned_query_passes_over_disabled_hosts(sqlite_cloud):
    cloud = sqlite_cloud
    hosts = [{"name": name, "inventories": {"VCPU": 4}} for name in ("old", "new")]
    off = {"name": "off", "inventories": {"VCPU": 8}, "traits": ["COMPUTE_STATUS_DISABLED"]}
    hosts[0]["inventories"] = {"VCPU": 9}
    cloud.post("/ext/apply", {"providers": [*hosts, off]}, status=200)
    for amount in (4, 5):
        member = {"consumer": new_uuid(), "query": f"resources=VCPU:{amount}", "hosts": ["old"]}
        body = {"project_id": "p", "user_id": "u", "consumer_type": "X", "members": [member]}
        cloud.put(f"/ext/claims/{new_uuid()}", body, status=201)

    plan = cloud.post("/ext/drain", {"from": {"hosts": ["old"]}}, status=200).json

    queries = plan["moves"][0]["query"], plan["stranded"][0]["explanation"]["query"]
    found = [cloud.get(f"/allocation_candidates?{query}").json for query in queries]
    assert [len(each["allocation_requests"]) for each in found] == [1, 0]


def test_moving_a_booking_changes_no_usage(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "old", 8, 2)
    claim(cloud, "resources=VCPU:4", start=shown_time(time.time() + 3600), duration=60)
    host_with(cloud, "new", 8)

    plan = cloud.post("/ext/drain", {"host": "old"}).json

    assert len(plan["moves"]) == 2
    assert {host["name"]: host["resources"]["VCPU"] for host in plan["usage"]} == {
        "new": {"capacity": 8, "before": 0, "after": 2},
        "old": {"capacity": 8, "before": 2, "after": 0},
    }
