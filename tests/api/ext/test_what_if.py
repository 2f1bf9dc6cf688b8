"""A what-if answers as the cloud would, had the change really been made."""

import time
from random import Random

import pytest

from tests.support.applying import apply, split_gpus, uuid_of
from tests.support.claims import claim
from tests.support.cloud import new_uuid
from tests.support.rules import give

DISABLED = "COMPUTE_STATUS_DISABLED"


def what_if(cloud, *providers, status=200, **more):
    reply = cloud.post("/ext/what_if", {"providers": providers, **more}, status=status)
    return reply.json if status == 200 else reply.json["errors"][0]


def save(cloud, name, query):
    cloud.put(f"/ext/flavors/{name}", {"query": query})


def room(answers):
    return {row["flavor"]: row["count"] for row in answers["headroom"]}


def asked(cloud, by, each):
    return {
        "capacity": cloud.get(f"/ext/capacity?by={by}").json,
        "headroom": cloud.get(f"/ext/headroom?by={by}").json["rows"],
        "survival": cloud.get(f"/ext/survival?each={each}").json["domains"],
    }


def fill_at_random(cloud, rng):
    def host(n):
        card = {"name": f"cn{n}_gpu", "inventories": {"VGPU": 4}}
        return {
            "name": f"cn{n}",
            "inventories": {"VCPU": {"total": rng.choice([8, 16]), "allocation_ratio": 2.0}},
            "traits": ["CUSTOM_OLD" if n % 3 else "CUSTOM_FAST"],
            "aggregates": [f"rack{n % 3}"],
            "children": [card] if n < 3 else [],
        }

    hosts = [host(n) for n in range(7)]
    pool = {"name": "pool", "inventories": {"DISK_GB": 300}}
    pool |= {"shares_with": [each["name"] for each in hosts]}
    apply(cloud, *hosts, pool, aggregates=[{"names": "rack[0-2]", "kind": "rack"}])
    queries = {
        "small": "resources=VCPU:2",
        "disk": "resources=VCPU:4,DISK_GB:20",
        "gpu": "resources=VCPU:3,VGPU:1",
        "fast": "resources=VCPU:5&required=CUSTOM_FAST",
    }
    for name, query in queries.items():
        save(cloud, name, query)
    apart = 0
    for query in rng.choices(list(queries.values()), k=rng.randrange(15, 40)):
        if offers := cloud.candidates(query):
            consumer = cloud.allocate(rng.choice(offers), consumer=uuid_from(rng))
            rules = {"query": query, "pinned": rng.random() < 0.1}
            if (apart := apart + 1) <= 3:
                rules["group"] = {"name": "db", "affinity": "different_hosts"}
            give(cloud, consumer, **rules)
    return queries


def uuid_from(rng):
    return f"{rng.getrandbits(32):08x}-0000-4000-8000-000000000000"


def change_at_random(rng):
    a, b, c, d = (f"cn{n}" for n in rng.sample(range(3, 7), 4))
    ratio = {"VCPU": {"allocation_ratio": rng.choice([0.5, 1.0, 1.5])}}
    changes = [
        {"name": a, "absent": True},
        {"name": b, "traits": [DISABLED]},
        {"name": c, "aggregates": ["!rack0", "!rack1", "rack2"], "traits": ["CUSTOM_NEW"]},
        {"name": "new1", "uuid": uuid_from(rng), "like": rng.choice([a, "cn0"])},
        {"name": "new2", "uuid": uuid_from(rng), "like": d, "inventories": {"VCPU": 40}},
        {"name": f"cn{rng.randrange(3)}_gpu", "absent": True},
        {"name": "pool", "inventories": {"DISK_GB": rng.choice([100, 400])}},
        {"select": {"member_of": [f"rack{rng.randrange(3)}"]}, "inventories": ratio},
    ]
    return [change for change in changes if rng.random() < 0.5]


@pytest.mark.parametrize("seed", range(8))
def test_it_says_what_the_cloud_says_once_the_change_and_its_moves_are_made(sqlite_cloud, seed):
    cloud, rng = sqlite_cloud, Random(seed)
    queries, changes = fill_at_random(cloud, rng), change_at_random(rng)
    add = [{"flavor": name, "count": rng.randrange(1, 6)} for name in rng.sample(list(queries), 2)]
    each = rng.choice(["host", "rack"])

    reply = what_if(cloud, *changes, add=add, by="rack", each=each, show_places=True)

    assert reply["before"] == asked(cloud, "rack", each)
    movers = {place["consumer"]: place for place in reply["places"] if place["consumer"]}
    assert len(movers) == reply["moves"]
    rules = {c["uuid"]: c["rules"] for c in cloud.get("/ext/consumers").json["consumers"]}
    gone = {uuid_of(cloud, change["name"]) for change in changes if "absent" in change}
    lost = [each["consumer"] for each in reply["stranded"] if gone & each["source"].keys()]
    for consumer in (*movers, *lost):
        cloud.delete(f"/allocations/{consumer}")
    # A mover keeps its part of a pool even where that is over-committed, so the pool shrinks last.
    apply(cloud, *(change for change in changes if change.get("name") != "pool"))
    apply(cloud, {"name": "pool", "inventories": {"DISK_GB": 400}})
    for place in reply["places"]:
        held = {uuid_of(cloud, name): amounts for name, amounts in place["allocations"].items()}
        consumer = cloud.allocate(held, consumer=place["consumer"])
        known = rules.get(consumer) or {"query": queries[place["flavor"]]}
        give(cloud, consumer, **{key: known[key] for key in ("query", "group") if key in known})
    apply(cloud, {"name": "pool", "inventories": {"DISK_GB": 300}})
    apply(cloud, *changes)
    assert reply["after"] == asked(cloud, "rack", each)
    wanted = sum(entry["count"] for entry in add)
    assert len(reply["places"]) - len(movers) + sum(u["count"] for u in reply["unplaced"]) == wanted
    stuck = {uuid for each in reply["stranded"] for uuid in each["source"]}
    findings = cloud.get("/ext/audit").json["findings"]
    assert {f["provider"]["uuid"] for f in findings if f["code"] == "over_committed"} <= stuck
    assert not [f for f in findings if f["consumer"] and f["subject"] in movers]


def test_it_writes_nothing_and_leaves_searches_their_cloud(cloud):
    old = cloud.add_host("old", VCPU=8)
    cloud.allocate(old, VCPU=2)
    before, history = cloud.snapshot(), cloud.get("/ext/history").json
    new = {"name": "new", "like": "old", "traits": ["CUSTOM_NEW"], "aggregates": ["rack9"]}
    racks = [{"name": "rack9", "kind": "rack"}]
    add = [{"query": "resources=VCPU:4", "plus": "member_of=rack9&required=CUSTOM_NEW", "count": 2}]

    reply = what_if(
        cloud,
        new,
        {"name": "old", "absent": True},
        aggregates=racks,
        add=add,
        by="rack",
        each="rack",
    )

    assert (reply["moves"], [each["count"] for each in reply["unplaced"]]) == (1, [1])
    assert {key: [h["name"] for h in hosts] for key, hosts in reply["hosts"].items()} == {
        "added": ["new"],
        "removed": ["old"],
        "changed": [],
    }
    assert (reply["before"]["survival"], reply["after"]["survival"][0]["consumers"]) == ([], 2)
    assert (cloud.snapshot(), cloud.get("/ext/history").json) == (before, history)
    assert cloud.candidates("resources=VCPU:6") == [{old: {"VCPU": 6}}]
    assert "rack" in cloud.get("/ext/capacity?by=rack", status=400).detail


def test_only_as_many_leave_a_shrunk_host_as_must_and_others_go_for_one_that_cannot(sqlite_cloud):
    cloud = sqlite_cloud
    host, _ = cloud.add_host("cn1", VCPU=16), cloud.add_host("cn2", VCPU=16)
    held = {amount: cloud.allocate(host, VCPU=amount) for amount in (1, 2, 4, 8)}
    shrunk = {"name": "cn1", "inventories": {"VCPU": 12}}

    def movers():
        reply = what_if(cloud, shrunk, show_places=True)
        moved = {place["consumer"] for place in reply["places"]}
        return [n for n in held if held[n] in moved], [each["code"] for each in reply["stranded"]]

    assert movers() == ([4], [])
    give(cloud, held[4], pinned=True)
    assert movers() == ([8], [])
    for amount in (8, 1):
        give(cloud, held[amount], pinned=True)
    assert movers() == ([2], ["pinned"])


@pytest.mark.parametrize("change", [{"absent": True}, {"inventories": {"VCPU": 2}}])
def test_a_booking_moves_off_a_host_that_can_no_longer_honour_it(sqlite_cloud, change):
    cloud = sqlite_cloud
    cloud.add_host("cn1", VCPU=8)
    tomorrow = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 86400))
    claim(cloud, "resources=VCPU:6", start=tomorrow, duration=3600)
    save(cloud, "one", "resources=VCPU:1&required=CUSTOM_NEW")
    new = {"name": "cn2", "like": "cn1", "traits": ["CUSTOM_NEW"]}

    alone = what_if(cloud, {"name": "cn1", **change})
    replaced = what_if(cloud, {"name": "cn1", **change}, new)

    assert (alone["moves"], alone["stranded_total"]) == (0, 1)
    assert (replaced["moves"], room(replaced["after"])) == (1, {"one": 2})
    assert replaced["after"]["capacity"]["resources"]["VCPU"]["used"] == 0


def test_withholding_an_inventory_moves_nobody(sqlite_cloud):
    sqlite_cloud.allocate(sqlite_cloud.add_host("cn1", VCPU=8), VCPU=2)

    reply = what_if(sqlite_cloud, {"name": "cn1", "inventories": {"VCPU": {"reserved": 8}}})

    assert (reply["moves"], reply["stranded"]) == (0, [])


def test_allocations_follow_inventory_within_a_host_and_only_the_rest_leave(sqlite_cloud):
    cloud = sqlite_cloud
    host, _ = cloud.add_host("cn1", VGPU=8), cloud.add_host("cn2", VGPU=8)
    for amount in (3, 2, 2):
        cloud.allocate(host, VGPU=amount)

    enough = what_if(cloud, split_gpus(4, 4))
    too_small = what_if(cloud, split_gpus(2, 2), show_places=True)

    assert (enough["moves"], enough["after"]["capacity"]["resources"]["VGPU"]["used"]) == (0, 7)
    assert [place["allocations"] for place in too_small["places"]] == [{"cn2": {"VGPU": 3}}]


def test_a_copy_is_under_its_models_rules(sqlite_cloud):
    cloud = sqlite_cloud
    ssd = cloud.add_aggregate("ssd")
    hosts = {
        n: cloud.add_host(n, VCPU=8, aggregates=[ssd] * (n == "ssd1")) for n in ("ssd1", "b", "c")
    }
    versions = {"ssd1": 9, "b": 8, "c": 9}
    facts = {
        "hosts": {
            uuid: {"service": n, "hypervisor_type": "QEMU", "hypervisor_version": versions[n]}
            | {"is_down": n == "b"}
            for n, uuid in hosts.items()
        },
        "aggregates": {ssd: {"name": "ssd", "services": ["ssd1"], "metadata": {"ssd": "true"}}},
        "cells": {"ssd1": {"cell": "one"}, "b": {"cell": "one"}, "c": {"cell": "two"}},
    }
    cloud.post("/ext/nova/facts", facts)
    specs = {"aggregate_instance_extra_specs:ssd": "true"}
    flavor = {"vcpus": 4, "ram": 1, "disk": 0, "extra_specs": specs | {"resources:MEMORY_MB": "0"}}
    cloud.put("/ext/flavors/ssd", {"flavor": flavor})
    cloud.allocate(hosts["ssd1"], VCPU=4)

    def replaced_by(**new):
        old = {"name": "ssd1", "absent": True}
        reply = what_if(cloud, old, {"name": "new", **new}, show_places=True)
        return room(reply["after"])["ssd"], reply["moves"]

    assert replaced_by(like="ssd1") == (1, 1)
    assert replaced_by(like="ssd1", aggregates=["!ssd"]) == (0, 1)
    # One has an older hypervisor, though a copy is not down. The other is in another cell.
    assert replaced_by(like="b", aggregates=["ssd"]) == (2, 0)
    assert replaced_by(like="c") == (0, 0)
    unlike = what_if(cloud, {"name": "new", "inventories": {"VCPU": 8}, "aggregates": ["ssd"]})
    assert (room(unlike["after"]), unlike["upper_bound"]) == ({"ssd": 3}, True)


@pytest.mark.parametrize(
    "entry",
    [
        {"name": "cn1", "trats": [], "inventories": {"VCPUS": 1}},
        {"name": "new", "like": "cn2"},
        {"name": "cn1", "generation": 99, "traits": ["CUSTOM_A"]},
        {"name": "cn1", "uuid": new_uuid()},
        {"name": "a", "children": [{"name": "b", "children": [{"name": "c"}]}]},
    ],
    ids=["mistakes", "no model", "stale", "name taken", "too deep"],
)
def test_a_bad_document_gets_applys_own_error(start_cloud, entry):
    cloud = start_cloud(conf={"limits": {"max_tree_depth": 2}})
    cloud.add_host("cn1", VCPU=8)

    (refusal,) = apply(cloud, entry, status=(400, 409)).json["errors"]
    error = what_if(cloud, entry, status=refusal["status"])

    assert error | {"request_id": None} == refusal | {"request_id": None}


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"add": [{"flavor": "huge"}]}, "add[0]: "),
        ({"add": [{"query": "resources=VCPU:1&member_of=nowhere"}]}, "nowhere"),
        ({"add": [{"query": "resources=VCPU:1", "count": 0}]}, "add[0].count"),
        ({"add": [{"query": "resources=VCPU:1", "count": 30_000}] * 2}, "more than 50,000"),
        ({"add": [7]}, "add[0]"),
        ({"by": "rak"}, "rak"),
        ({"document": "providers: [a"}, "document:2: Not YAML"),
        ({"document": "\0"}, "NUL"),
        ({"document": 7}, "string"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(sqlite_cloud, more, cause):
    sqlite_cloud.add_host(VCPU=8)

    assert cause in what_if(sqlite_cloud, status=400, **more)["detail"]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"traits": ["CUSTOM_NEW"]}, [["add", 2], ["by"]]),
        ({"traits": ["CUSTOM_NEW"], "like": "cn9"}, [["providers", 0, "like"]]),
    ],
    ids=["in the question", "in the change too"],
)
def test_no_mistake_hides_another_that_can_be_told(sqlite_cloud, entry, expected):
    sqlite_cloud.add_host("cn1", VCPU=8)
    add = [
        {"flavor": "huge", "count": 0},
        {"quey": "resources=VCPU:1"},
        {"query": "resources=VCPU:1&member_of=nowhere"},
        {"query": "resources=VCPU:1&required=CUSTOM_NEW"},
        {"query": "resources=VCPU"},
    ]

    error = what_if(sqlite_cloud, {"name": "new", **entry}, add=add, by="rak", status=400)

    always = [["add", 0, "count"], ["add", 0], ["add", 1, "quey"], ["add", 4]]
    paths = [mistake["path"] for mistake in error["mistakes"]]
    assert sorted(paths, key=str) == sorted(always + expected, key=str)


def test_a_pool_is_not_called_a_host(sqlite_cloud):
    def pool(name):
        return {"name": name, "inventories": {"DISK_GB": 100}, "shares_with": ["cn1"]}

    apply(sqlite_cloud, {"name": "cn1", "inventories": {"VCPU": 8}}, pool("old"), pool("kept"))
    larger = {"name": "kept", "inventories": {"DISK_GB": 200}}

    reply = what_if(sqlite_cloud, {"name": "old", "absent": True}, larger, pool("new"))

    names = {verb: [each["name"] for each in some] for verb, some in reply["pools"].items()}
    assert names == {"added": ["new"], "removed": ["old"], "changed": ["kept"]}
    assert reply["hosts"]["added"] == reply["hosts"]["removed"] == []


def test_the_file_may_be_sent_as_text_and_its_mistakes_have_lines(sqlite_cloud):
    sqlite_cloud.add_host("cn1", MEMORY_MB=1024)
    text = "providers:\n  - name: cn2\n    like: cn1\n    inventories: {memory_mb: 2GiB}\n"
    text += "add: {flavor: {vcpus: 1, ram: 512, extra_specs: {'resources:VCPU': 0}}, count: 7}"

    reply = sqlite_cloud.post("/ext/what_if", {"document": text}).json
    flawed = {"document": text.replace("cn1", "cn9").replace("2GiB", "lots")}
    (error,) = sqlite_cloud.post("/ext/what_if", flawed, status=400).json["errors"]

    assert reply["after"]["capacity"]["resources"]["MEMORY_MB"]["total"] == 3072
    assert reply["unplaced"][0]["count"] == 1
    assert [mistake["line"] for mistake in error["mistakes"]] == [3, 4]


def test_retiring_hosts_that_do_not_exist_is_not_passed_off_as_free(sqlite_cloud):
    for name in ("old-01", "old-02", "old-10"):
        sqlite_cloud.add_host(name, VCPU=8)

    mistyped = what_if(sqlite_cloud, {"names": "old-[1-2,10]", "absent": True})

    assert [host["name"] for host in mistyped["hosts"]["removed"]] == ["old-10"]
    assert [(each["code"], each["message"]) for each in mistyped["warnings"]] == [
        ("already_absent", "Not found, and so not removed: old-1, old-2. Did you mean old-01?")
    ]
    assert what_if(sqlite_cloud, {"names": "old-[01-02]", "absent": True})["warnings"] == []
