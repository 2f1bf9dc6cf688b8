"""Making a claim: where its members go, and what is refused."""

from collections import Counter
from typing import Any

import pytest

from placement.store import tables
from tests.support import databases
from tests.support.claims import claim, claim_body, consumers_of, hosts_of, mover, path_of
from tests.support.cloud import SHARING, Cloud, holdings_of, new_uuid
from tests.support.reading import placement
from tests.support.rules import give

ONE = "resources=VCPU:1"


def vcpus(amount: int, **fields: Any) -> dict[str, Any]:
    return {"query": f"resources=VCPU:{amount}", **fields}


def test_a_claim_makes_ordinary_consumers(cloud: Cloud) -> None:
    host = cloud.add_host("cn1", VCPU=4, MEMORY_MB=1024)
    generation = cloud.generation(host)

    made = claim(cloud, "resources=VCPU:2,MEMORY_MB:512", consumer_type="POD")

    (member,) = made.json["members"]
    assert (made.json["state"], made.json["expires_at"]) == ("confirmed", None)
    assert made.headers["Location"].endswith(path_of(made))
    assert member["host"] == {"uuid": host, "name": "cn1"}
    assert member["mappings"] == {"": [host]}
    standard = cloud.get(f"/allocations/{member['consumer']}").json
    assert holdings_of(standard) == holdings_of(member) == {host: {"VCPU": 2, "MEMORY_MB": 512}}
    assert (standard["project_id"], standard["consumer_type"]) == ("project", "POD")
    assert cloud.generation(host) == generation + 1
    advice = {"hints": [], "upper_bound": False, "unknown": [], "sync_age": None}
    assert cloud.get(path_of(made)).json | advice == made.json


def test_a_claim_that_does_not_fit_whole_takes_nothing_and_says_why(cloud: Cloud) -> None:
    cloud.add_host(VCPU=4)
    before, second = cloud.snapshot(), new_uuid()

    reply = claim(cloud, vcpus(3), vcpus(3, consumer=second), status=409)

    assert (reply.error_code, reply.error["member"]) == ("placement.claim.no_fit", second)
    (reason,) = reply.error["explanation"]["nearest"][0]["reasons"]
    assert (reason["code"], reason["available"]) == ("insufficient_capacity", 1)
    assert cloud.snapshot() == before
    assert cloud.get("/ext/claims").json["claims"] == []
    assert len(cloud.candidates("resources=VCPU:4")) == 1


def test_members_that_each_fit_cannot_overfill_a_pool(sqlite_cloud: Cloud) -> None:
    cloud, shared = sqlite_cloud, [new_uuid()]
    pool = cloud.add_host(DISK_GB=70, traits=[SHARING], aggregates=shared)
    for _ in range(8):
        cloud.add_host(VCPU=4, aggregates=shared)
    instance = "resources=VCPU:1,DISK_GB:10"

    assert claim(cloud, *[instance] * 8, status=409).error["member_index"] == 7
    claim(cloud, *[instance] * 7)

    assert cloud.usages(pool) == {"DISK_GB": 70}


def test_the_same_body_again_places_nothing(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=1)
    path, body = f"/ext/claims/{new_uuid()}", claim_body(ONE, ttl=60)
    made = cloud.put(path, body, status=201)
    respelt = {**dict(reversed(body.items())), "strategy": "spread", "dry_run": False}

    assert cloud.put(path.upper().replace("EXT/CLAIMS", "ext/claims"), respelt).json == made.json
    other = cloud.put(path, {**body, "ttl": 61}, status=409)
    assert other.error_code == "placement.claim.exists"

    cloud.delete(path)
    assert cloud.put(path, body, status=409).error_code == "placement.claim.ended"
    assert cloud.usages(host) == {"VCPU": 0}


def test_a_consumer_that_holds_something_cannot_be_a_member(cloud: Cloud) -> None:
    consumer = cloud.allocate(cloud.add_host(VCPU=1), VCPU=1)

    reply = claim(cloud, vcpus(1, consumer=consumer), status=409)

    assert reply.error_code == "placement.claim.consumer_exists"
    assert reply.error["member"] == consumer


def test_a_dry_run_writes_nothing(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    host = cloud.add_host(VCPU=1)
    before = cloud.snapshot()

    tried = claim(cloud, ONE, ttl=60, dry_run=True, status=200)

    assert (hosts_of(tried), tried.json["state"], tried.json["dry_run"]) == ([host], "held", True)
    cloud.get(path_of(tried), status=404)
    assert cloud.snapshot() == before
    claim(cloud, ONE, ONE, dry_run=True, status=409)


def test_spread_levels_the_hosts(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    empty, some, most = (cloud.add_host(VCPU=100) for _ in range(3))
    cloud.allocate(some, VCPU=2)
    cloud.allocate(most, VCPU=50)

    assert hosts_of(claim(cloud, ONE)) == [empty]
    assert Counter(hosts_of(claim(cloud, *[ONE] * 7))) == {empty: 4, some: 3}


def test_pack_fills_the_fullest_host_that_fits(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    _, some, most, full = (cloud.add_host(VCPU=8) for _ in range(4))
    for host, used in ((some, 1), (most, 4), (full, 7)):
        cloud.allocate(host, VCPU=used)

    assert hosts_of(claim(cloud, *[vcpus(2)] * 4, strategy="pack")) == [most, most, some, some]


@pytest.mark.parametrize("strategy", ["spread", "pack"])
def test_ties_are_broken_at_random(sqlite_cloud: Cloud, strategy: str) -> None:
    hosts = {sqlite_cloud.add_host(VCPU=4) for _ in range(2)}

    tries = [
        claim(sqlite_cloud, ONE, strategy=strategy, dry_run=True, status=200) for _ in range(40)
    ]

    assert {hosts_of(tried)[0] for tried in tries} == hosts


def test_same_host_finds_the_one_host_that_takes_all(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    cloud.add_host(VCPU=64)
    cloud.add_host(VCPU=2, VGPU=1)
    nested = cloud.add_host(VGPU=1)
    numa = [cloud.add_host(parent=nested, VCPU=2) for _ in range(2)]
    # Enough in sum, but not on one node.
    split = cloud.add_host(VGPU=1, VCPU=3)
    cloud.add_host(parent=split, VCPU=1)
    members = [vcpus(2), vcpus(2), "resources=VGPU:1"]

    assert hosts_of(claim(cloud, *members, affinity="same_host")) == [nested] * 3
    assert [cloud.usages(node) for node in numa] == [{"VCPU": 2}] * 2
    claim(cloud, *members, affinity="same_host", status=409)


def test_different_hosts_holds_even_when_packing(sqlite_cloud: Cloud) -> None:
    hosts = {sqlite_cloud.add_host(VCPU=8) for _ in range(3)}
    apart = {"affinity": "different_hosts", "strategy": "pack"}

    assert set(hosts_of(claim(sqlite_cloud, ONE, ONE, vcpus(2), **apart))) == hosts
    refused = claim(sqlite_cloud, *[ONE] * 4, **apart, status=409)
    assert "No host is open to it. Hosts were ruled out by the affinity." in refused.detail


def test_hosts_that_lead_to_one_pool_are_not_different_places(sqlite_cloud: Cloud) -> None:
    cloud, shared = sqlite_cloud, [new_uuid()]
    cloud.add_host(VCPU=4, aggregates=shared)
    pool = cloud.add_host(DISK_GB=100, traits=[SHARING], aggregates=shared)
    volume = "resources=DISK_GB:10"

    assert hosts_of(claim(cloud, volume, volume)) == [pool, pool]
    claim(cloud, volume, volume, affinity="different_hosts", status=409)


def test_different_aggregates_uses_each_listed_one_once(sqlite_cloud: Cloud) -> None:
    cloud, racks = sqlite_cloud, [new_uuid() for _ in range(3)]
    rack_of = {cloud.add_host(VCPU=8, aggregates=[rack]): rack for rack in racks * 2}
    cloud.add_host(VCPU=1000)
    cloud.add_host(VCPU=1000, aggregates=racks)
    affinity = {"different_aggregates": racks}

    made = claim(cloud, ONE, ONE, ONE, affinity=affinity)

    assert sorted(rack_of[host] for host in hosts_of(made)) == sorted(racks)
    claim(cloud, *[ONE] * 4, affinity=affinity, status=409)


def test_a_member_can_name_and_avoid_hosts(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    first, second = cloud.add_host("cn1", VCPU=8), cloud.add_host("cn2", VCPU=8)

    made = claim(cloud, *[vcpus(1, hosts=["cn1"])] * 3, *[vcpus(1, avoid_hosts=[first])] * 5)

    assert hosts_of(made) == [first] * 3 + [second] * 5
    refused = claim(cloud, vcpus(4, hosts=["cn2"]), status=409)
    assert refused.error["explanation"]["hosts"] == 1


def test_unlike_members_are_arranged_so_that_all_fit(sqlite_cloud: Cloud) -> None:
    hosts = [sqlite_cloud.add_host(VCPU=10) for _ in range(2)]

    claim(sqlite_cloud, *map(vcpus, (3, 3, 3, 3, 4, 4)), strategy="pack")

    assert [sqlite_cloud.usages(host) for host in hosts] == [{"VCPU": 10}] * 2


def test_a_flavor_is_claimed_with_its_hints(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host(VCPU=8, MEMORY_MB=4096)
    member = {"flavor": {"vcpus": 2, "ram": 512, "extra_specs": {"xpu_arch": "big"}}}

    made = claim(sqlite_cloud, member, member, strict=False)

    assert sqlite_cloud.usages(host) == {"VCPU": 4, "MEMORY_MB": 1024}
    assert [hint["code"] for hint in made.json["hints"]] == ["ignored_extra_spec"]
    assert "xpu_arch" in claim(sqlite_cloud, member, strict=True, status=400).detail
    assert "xpu_arch" in claim(sqlite_cloud, member, {**member, "strict": True}, status=400).detail


def test_the_largest_claim_is_placed_and_released(cloud: Cloud) -> None:
    hosts = [cloud.add_host(VCPU=500) for _ in range(2)]

    made = claim(cloud, *[ONE] * 1000)

    assert [cloud.usages(host) for host in hosts] == [{"VCPU": 500}] * 2
    cloud.delete(path_of(made), status=204)
    assert [cloud.usages(host) for host in hosts] == [{"VCPU": 0}] * 2
    assert cloud.allocations(consumers_of(made)[-1]) == {}


def test_a_spent_search_is_not_called_no_fit(start_cloud: Any) -> None:
    cloud = start_cloud(conf={"limits": {"max_search_steps": 1}})
    cloud.add_host(VCPU=8)

    assert claim(cloud, ONE, status=422).error_code == "placement.search.too_complex"


TWICE = new_uuid()


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (claim_body(), "members"),
        (claim_body(*[ONE] * 1001), "members"),
        (claim_body(ONE, {}), "members[1]: A request needs either 'query' or 'flavor'"),
        (claim_body(ONE, "resources=VCPU"), "members[1]"),
        (claim_body("resources=CUSTOM_NOPE:1"), "CUSTOM_NOPE"),
        (claim_body(vcpus(1, consumer="x")), "consumer"),
        (claim_body(vcpus(1, consumer=TWICE), vcpus(1, consumer=TWICE.upper())), "named twice"),
        (claim_body(vcpus(1, hosts=["nope"])), "members[0]: hosts"),
        (claim_body(vcpus(1, hosts=[])), "hosts"),
        (claim_body(vcpus(1, avoid_hosts=["nope"])), "avoid_hosts"),
        (claim_body(vcpus(1, allow_same_host=True)), "allow_same_host"),
        (claim_body(mover(TWICE), ONE), "members[1]: in a move"),
        (claim_body(mover(TWICE, migration=TWICE)), "migration"),
        (claim_body(mover(TWICE), ttl=5), "ttl"),
        (claim_body(ONE, ttl=0), "ttl"),
        (claim_body(ONE, ttl=10**12), "ttl"),
        (claim_body(ONE, ttl=True), "ttl"),
        (claim_body(ONE, strategy="random"), "strategy"),
        (claim_body(ONE, affinity="near"), "affinity"),
        (claim_body(ONE, affinity={"different_aggregates": []}), "different_aggregates"),
        (claim_body(ONE, from_claim=TWICE), "from_claim"),
        (claim_body(ONE, project_id="a\0"), "project_id"),
        (claim_body(ONE, surprise=1), "surprise"),
        ({"members": claim_body(ONE)["members"]}, "project_id"),
    ],
)
def test_a_malformed_claim_is_a_400_that_names_the_field(
    sqlite_cloud: Cloud, body: dict[str, Any], named: str
) -> None:
    assert named in sqlite_cloud.put(f"/ext/claims/{new_uuid()}", body, status=400).detail


@pytest.mark.parametrize("query", [ONE, f"resources=VCPU:{10**400}"])
@pytest.mark.parametrize("affinity", ["any", "same_host", "different_hosts"])
def test_nothing_fits_where_there_is_nothing(
    sqlite_cloud: Cloud, query: str, affinity: str
) -> None:
    claim(sqlite_cloud, query, vcpus(2), affinity=affinity, status=409)
    sqlite_cloud.add_host(DISK_GB=1)
    claim(sqlite_cloud, query, vcpus(2), affinity=affinity, status=409)


@pytest.mark.parametrize("uuid", ["606fb232-8803-47a1-bfba-a74dc6c6eb95", "nope", "a%00b"])
def test_an_unknown_claim_is_not_found(cloud: Cloud, uuid: str) -> None:
    cloud.get(f"/ext/claims/{uuid}", status=404)
    cloud.delete(f"/ext/claims/{uuid}", status=404)
    cloud.post(f"/ext/claims/{uuid}/confirm", status=404)
    cloud.post(f"/ext/claims/{uuid}/renew", {"ttl": 1}, status=404)


def test_claims_are_listed_newest_first_in_pages(cloud: Cloud) -> None:
    cloud.add_host(VCPU=8)
    made = [claim(cloud, ONE, ttl=60 * (n % 2) or None, project_id=f"p{n // 4}") for n in range(5)]
    uuids = [reply.json["uuid"] for reply in reversed(made)]

    def listed(query: str) -> list[list[str]]:
        pages, link = [], f"/ext/claims?{query}"
        while link:
            page = cloud.get(link).json
            pages.append([shown["uuid"] for shown in page["claims"]])
            link = page["next"]
        return pages

    assert listed("limit=2") == [uuids[:2], uuids[2:4], uuids[4:]]
    assert listed("state=held&limit=1") == [[uuids[1]], [uuids[3]]]
    assert listed("project_id=p1") == [uuids[:1]]
    for marker in (f"nan:{uuids[0]}", "1e99:%C3%A9"):
        assert "marker" in cloud.get(f"/ext/claims?marker={marker}", status=400).detail


def test_a_page_ends_early_rather_than_hold_too_many_members(
    sqlite_cloud: Cloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("placement.store.claims.status.MEMBERS_PER_PAGE", 5)
    sqlite_cloud.add_host(VCPU=8)
    for _ in range(3):
        claim(sqlite_cloud, ONE, ONE)

    first = sqlite_cloud.get("/ext/claims").json

    assert len(first["claims"]) == 2
    assert len(sqlite_cloud.get(first["next"]).json["claims"]) == 1


def verdict_and_cause(refused):
    explanation = refused.error["explanation"]
    causes = [hint["subject"] for hint in explanation["hints"] if hint["code"] == "kept_off"]
    assert not (causes and "next_step" in explanation)
    return explanation["verdict"], *causes


def test_a_refusal_blames_the_affinity_and_says_never_only_if_an_empty_cloud_would_not_do(
    sqlite_cloud: Cloud,
) -> None:
    cloud = sqlite_cloud
    cloud.add_host(VCPU=8)
    cloud.allocate(cloud.add_host(VCPU=2), VCPU=2)

    def refusal(*sizes):
        apart = claim(cloud, *map(vcpus, sizes), affinity="different_hosts", status=409)
        return verdict_and_cause(apart)

    assert refusal(4, 4) == ("never", "the affinity")
    assert refusal(9, 1) == ("never",)
    assert refusal(4, 2) == ("not_now",)
    arguments = "--resource", "VCPU=4", "--count", "2", "--affinity", "different_hosts"
    said = placement(cloud, "claim", "create", *arguments, status=1).stdout
    assert "never. The only hosts that could take it are ruled out by the affinity." in said


@pytest.mark.parametrize(("affinity", "beside"), [("different_hosts", 1), ("same_host", 0)])
def test_a_mover_that_its_group_keeps_off_would_fit_were_nothing_allocated(
    sqlite_cloud: Cloud, affinity: str, beside: int
) -> None:
    cloud = sqlite_cloud
    hosts = [cloud.add_host(VCPU=size) for size in (8, 8, 2)]
    moving, staying = cloud.allocate(hosts[0], VCPU=4), cloud.allocate(hosts[beside], VCPU=1)
    give(cloud, moving, staying, group={"name": "tier", "affinity": affinity})

    assert verdict_and_cause(claim(cloud, mover(moving), status=409)) == ("not_now", "its group")


def test_a_claim_learns_of_an_edit_in_sql_and_gives_the_true_reason(cloud):
    edited = cloud.add_host(VCPU=8)
    assert cloud.candidates("resources=VCPU:1")
    with databases.connect(cloud.database_url) as connection:
        connection.execute(tables.inventories.update().values(reserved=8))

    refused = claim(cloud, {"query": "resources=VCPU:1"}, status=409)

    assert refused.error_code == "placement.claim.no_fit"
    other = cloud.add_host(VCPU=1)
    assert hosts_of(claim(cloud, {"query": "resources=VCPU:1"})) == [other] != [edited]
