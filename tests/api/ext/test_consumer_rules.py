"""Rules that are given, and how long rules last."""

import pytest

from tests.support.cloud import new_uuid
from tests.support.nova import Nova
from tests.support.reading import placement, run_sql
from tests.support.rules import NONE, give, rules_of

APART = {"name": "db", "affinity": "different_hosts"}


def test_only_the_keys_that_are_given_change(cloud):
    host = cloud.add_host(VCPU=8, traits=["CUSTOM_FAST"])
    first, second = (cloud.allocate(host, VCPU=2) for _ in range(2))
    assert rules_of(cloud, first) == NONE
    given = {
        "query": "resources=VCPU:2&required=CUSTOM_FAST",
        "group": APART,
        "pinned": True,
        "priority": -5,
        "labels": {"job": "17", "名前": "'; --"},
    }

    outcome = give(cloud, first, second, **given).json
    give(cloud, first, query=None, group=None, priority=3)

    assert outcome == {"changed": 2, "missing": [], "unused_queries": []}
    assert rules_of(cloud, second) == {**given, "source": "given"}
    cleared = {"query": None, "group": None, "priority": 3, "source": "given"}
    assert rules_of(cloud, first) == given | cleared
    assert give(cloud, second, **given).json["changed"] == 0
    assert cloud.consumer_generation(first) == 1
    latest, _ = cloud.get(f"/ext/history?consumer={first}&action=rules").json["events"]
    assert latest["after"] == {"query": None, "group": None, "priority": 3}


def test_a_group_has_one_affinity_which_may_name_aggregates(sqlite_cloud):
    cloud, rack, other = sqlite_cloud, sqlite_cloud.add_aggregate("rack1", "rack"), new_uuid()
    first, second = (cloud.allocate(cloud.add_host(VCPU=1), VCPU=1) for _ in range(2))
    listed = {"name": "db", "affinity": {"different_aggregates": ["rack1", other]}}
    give(cloud, first, group=listed)
    assert rules_of(cloud, first)["group"]["affinity"] == {"different_aggregates": [rack, other]}

    give(cloud, second, group={"name": "db", "affinity": {"same_aggregate": "rack"}})

    assert rules_of(cloud, first)["group"]["affinity"] == {"same_aggregate": "rack"}
    mixed = {first: {"group": APART}, second: {"group": listed}}
    refused = cloud.post("/ext/consumers/rules", {"consumers": mixed}, status=400)
    assert "two different affinities" in refused.detail


@pytest.mark.parametrize(
    ("rules", "named"),
    [
        ({"query": "resources=VCPU:none"}, "Got: none"),
        ({"query": "resources=VCPU:1&required=CUSTOM_NOPE"}, "CUSTOM_NOPE"),
        ({"group": {"name": "db"}}, "affinity"),
        ({"group": {"name": "db", "affinity": "apart"}}, "apart"),
        ({"group": {"name": "db", "affinity": {}}}, "same_aggregate"),
        ({"group": {"name": "db", "affinity": {"same_aggregate": "row"}}}, "row"),
        ({"group": {"name": "db", "affinity": {"same_aggregate": ["row1"]}}}, "row1"),
        ({"priority": 2**31}, "maximum"),
        ({"labels": {"a=b": "c"}}, "a=b"),
        ({"labels": {str(n): "" for n in range(65)}}, "labels: 65 keys"),
        ({"pined": True}, "pined"),
    ],
)
def test_a_bad_rule_is_named_and_nothing_is_set(sqlite_cloud, rules, named):
    host = sqlite_cloud.add_host(VCPU=2)
    good, bad = (sqlite_cloud.allocate(host, VCPU=1) for _ in range(2))

    body = {"consumers": {good: {"pinned": True}, bad: rules}}
    refused = sqlite_cloud.post("/ext/consumers/rules", body, status=400)

    assert named in refused.detail
    assert bad in refused.detail
    assert rules_of(sqlite_cloud, good) == NONE


def test_a_missing_consumer_is_refused_unless_it_may_be_passed_over(sqlite_cloud):
    cloud, gone = sqlite_cloud, new_uuid()
    there = cloud.allocate(cloud.add_host(VCPU=2), VCPU=1)
    assert give(cloud, there, gone, pinned=True, status=400).error["consumers"] == [gone]
    assert rules_of(cloud, there) == NONE

    consumers = {uuid: {"query": "resources=VCPU:2"} for uuid in (there, gone)}
    reply = cloud.post("/ext/consumers/rules", {"consumers": consumers, "ignore_missing": True})

    assert reply.json == {"changed": 1, "missing": [gone], "unused_queries": [there]}
    assert "10,000" in give(cloud, *(new_uuid() for _ in range(10_001)), status=400).detail


def test_rules_and_their_group_end_with_the_consumer(cloud):
    host = cloud.add_host(VCPU=4)
    first, second = (cloud.allocate(host, VCPU=1) for _ in range(2))
    give(cloud, first, second, group=APART)
    cloud.allocate(host, consumer=first, VCPU=2)
    assert rules_of(cloud, first)["group"] == APART

    cloud.delete(f"/allocations/{first}")
    cloud.allocate(host, consumer=first, VCPU=1)

    assert (rules_of(cloud, first), rules_of(cloud, second)["group"]) == (NONE, APART)
    Nova(cloud).release(second)
    assert run_sql(cloud, "SELECT count(*) FROM affinity_groups") == 0


@pytest.mark.parametrize("ending", ["confirm", "revert", "no host", "deleted", "deleted early"])
def test_rules_outlast_each_of_novas_moves_but_not_the_server(cloud, ending):
    nova, migration = Nova(cloud), new_uuid()
    old, new = cloud.add_host(VCPU=4), cloud.add_host(VCPU=4)
    server = cloud.allocate(old, VCPU=2)
    give(cloud, server, group=APART, pinned=True)
    before = rules_of(cloud, server)

    nova.move(server, migration)
    assert rules_of(cloud, migration) == NONE
    if ending not in ("no host", "deleted early"):
        nova.schedule(server, "resources=VCPU:2", [new])
        assert rules_of(cloud, server) == before
    if ending in ("revert", "no host"):
        nova.move(migration, server)
    elif ending == "confirm":
        nova.release(migration)
    else:
        nova.delete(server if ending == "deleted" else migration)
        cloud.allocate(new, consumer=server, VCPU=1)

    assert rules_of(cloud, server) == (NONE if "deleted" in ending else before)
    # Once Nova's move is over, no plan takes it for under way.
    plan = cloud.post("/ext/drain", {"from": {"hosts": [old, new]}}).json
    assert {each["code"] for each in plan["stranded"]} in ({"no_fit"}, {"pinned"})


def test_the_commands_set_and_show_rules(sqlite_cloud):
    cloud, rack = sqlite_cloud, sqlite_cloud.add_aggregate("rack1", "rack")
    consumer = cloud.allocate(cloud.add_host(VCPU=2), VCPU=1)
    query = ["--query", f"resources=VCPU:2&member_of={rack}"]
    rest = ["--group", "db", "--across", "rack", "--pin", "--priority", 7, "--label", "job=a=b"]

    assert "does not add up" in placement(cloud, "rules", consumer, *query, *rest).stderr

    assert placement(cloud, "consumers", consumer).stdout.splitlines()[3:] == [
        "Rule      Value",
        "query     resources=VCPU:2&member_of=rack1 (given)",
        "group     db (different_aggregates: rack)",
        "pinned    yes",
        "priority  7",
        "labels    job=a=b",
    ]
    placement(cloud, "rules", consumer, "--unpin", "--clear", "query", "--priority", 0)
    assert placement(cloud, "consumers").stdout.endswith("VCPU 1  group, job=a=b\n")
