"""Allocations follow inventory that moves within a tree."""

import random
from collections import Counter
from functools import partial

import pytest

from placement.services.apply import applying
from tests.support.applying import apply, split_gpus, uuid_of
from tests.support.cloud import ANY_STATUS, Cloud, allocation_body, new_uuid
from tests.support.racing import race


def pin(consumer: str, provider: str) -> dict[str, str]:
    return {"consumer": consumer, "resource_class": "VGPU", "provider": provider}


def before_each_attempt(monkeypatch, method: str, rival) -> None:
    """Let a rival write just before this step of the apply's transaction."""
    real = getattr(applying._Write, method)

    def interrupted(*arguments):
        race(rival)
        return real(*arguments)

    monkeypatch.setattr(applying._Write, method, interrupted)


def test_a_move_keeps_all_else_that_a_consumer_has(cloud: Cloud) -> None:
    host, pool = cloud.add_host("cn1", VCPU=8, VGPU=8), cloud.add_host(DISK_GB=100)
    mover = cloud.allocate({host: {"VCPU": 6, "VGPU": 3}, pool: {"DISK_GB": 9}}, project_id="p")
    bystander = cloud.allocate(host, VCPU=2)
    cloud.set_inventories(host, VCPU={"total": 4, "max_unit": 4}, VGPU=8)
    before = cloud.get(f"/allocations/{mover}").json

    (move,) = apply(cloud, split_gpus(2, 4)).json["moves"]

    gpu, after = uuid_of(cloud, "gpu1"), cloud.get(f"/allocations/{mover}").json
    assert (move["consumer"], move["amount"], move["to"]["uuid"]) == (mover, 3, gpu)
    assert cloud.allocations(mover) == {host: {"VCPU": 6}, gpu: {"VGPU": 3}, pool: {"DISK_GB": 9}}
    assert (after["project_id"], after["consumer_type"]) == ("p", "INSTANCE")
    assert after["consumer_generation"] == before["consumer_generation"] + 1
    assert cloud.consumer_generation(bystander) == 1
    assert cloud.candidates("resources=VGPU:2") == [{uuid_of(cloud, "gpu0"): {"VGPU": 2}}]


def test_a_packing_is_found_where_a_greedy_one_fails(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host("cn1", VGPU=14)
    for amount in (3, 3, 2, 2, 2, 2):
        sqlite_cloud.allocate(host, VGPU=amount)

    apply(sqlite_cloud, split_gpus(7, 7))

    for name in ("gpu0", "gpu1"):
        assert sqlite_cloud.usages(uuid_of(sqlite_cloud, name)) == {"VGPU": 7}


@pytest.mark.parametrize(
    ("cards", "room", "sizes"),
    [
        (8, 16, (1, 2, 3, 4, 8)),
        (16, 23, (3, 5, 7)),
        (8, 61, range(2, 17)),
        (4, 193_536, (2048, 3584, 4096, 7680, 15_360, 16_384, 30_720)),
    ],
)
def test_a_host_that_is_exactly_full_is_split(sqlite_cloud: Cloud, cards, room, sizes) -> None:
    rng, totals, amounts = random.Random(cards), [], []
    for _ in range(cards):
        totals.append(0)
        while fitting := [size for size in sizes if totals[-1] + size <= room]:
            amounts.append(rng.choice(fitting))
            totals[-1] += amounts[-1]
    host = sqlite_cloud.add_host("cn1", VGPU=sum(totals))
    bodies = {new_uuid(): allocation_body({host: {"VGPU": amount}}) for amount in amounts}
    sqlite_cloud.post("/allocations", bodies)

    moves = apply(sqlite_cloud, split_gpus(*totals)).json["moves"]

    received = Counter()
    for move in moves:
        received[move["to"]["name"]] += move["amount"]
    assert received == {f"gpu{n}": total for n, total in enumerate(totals)}


@pytest.mark.parametrize(
    ("totals", "cause"),
    [
        ((3, 3), "2, 2, 2 do not fit"),
        (({"total": 8, "max_unit": 1},), "2 is above max_unit 1"),
        ((), "no other provider"),
    ],
)
def test_what_cannot_fit_is_named_and_nothing_changes(sqlite_cloud: Cloud, totals, cause) -> None:
    cloud = sqlite_cloud
    host = cloud.add_host("cn1", VGPU=8)
    consumers = sorted(cloud.allocate(host, VGPU=2) for _ in range(3))
    cloud.add_host("another tree", VGPU=8)
    before = cloud.snapshot()

    reply = apply(cloud, split_gpus(*totals), {"name": "x", "traits": ["CUSTOM_X"]}, status=409)

    assert reply.error_code == "placement.inventory.inuse"
    assert reply.error["consumers"] == consumers
    assert cause in reply.detail
    assert consumers[0] in reply.detail
    assert cloud.snapshot() == before


def test_a_search_that_is_cut_short_does_not_claim_that_nothing_fits(start_cloud) -> None:
    cloud = start_cloud(conf={"limits": {"max_search_steps": 1}})
    host = cloud.add_host("cn1", VGPU=10**6)
    amounts = [2 * amount for amount in random.Random(1).sample(range(1000, 9000), 24)]
    cloud.post("/allocations", {new_uuid(): allocation_body({host: {"VGPU": n}}) for n in amounts})
    thirds = [sum(amounts[start::3]) for start in range(3)]

    reply = apply(cloud, split_gpus(*thirds), status=422)

    assert reply.error_code == "placement.search.too_complex"


def test_a_pin_decides_and_can_correct_an_earlier_choice(cloud: Cloud) -> None:
    host = cloud.add_host("cn1", VGPU=2)
    first, second, gone = cloud.allocate(host, VGPU=1), cloud.allocate(host, VGPU=1), new_uuid()

    for here, there in (("gpu0", "gpu1"), ("gpu1", "gpu0")):
        pins = [pin(first, here), pin(second, there), pin(gone, here)]
        reply = apply(cloud, split_gpus(1, 1), pins=pins).json

        assert cloud.allocations(first) == {uuid_of(cloud, here): {"VGPU": 1}}
        assert [(w["code"], w["consumers"]) for w in reply["warnings"]] == [("idle_pin", [gone])]
        assert not apply(cloud, split_gpus(1, 1), pins=pins).json["changed"]
    apply(cloud, pins=[pin(first, "gpu0")], status=409)


def test_a_pin_to_a_provider_that_goes_with_its_parent_is_a_mistake(sqlite_cloud: Cloud) -> None:
    apply(sqlite_cloud, split_gpus(4))
    pins = [pin(new_uuid(), "gpu0")]

    reply = apply(sqlite_cloud, {"name": "cn1", "absent": True}, pins=pins, status=400)

    assert "pins[0].provider: 'gpu0' lies under" in reply.json["errors"][0]["detail"]
    assert len(sqlite_cloud.providers()) == 2


def test_a_failed_card_does_not_push_its_users_on_to_the_next(sqlite_cloud: Cloud) -> None:
    apply(sqlite_cloud, split_gpus(4, 4))
    consumer = sqlite_cloud.allocate(uuid_of(sqlite_cloud, "gpu0"), VGPU=1)

    for entry in (split_gpus(0, 4), {"name": "gpu0", "absent": True}):
        assert consumer in apply(sqlite_cloud, entry, status=409).detail
    apply(sqlite_cloud, split_gpus(0, 4), pins=[pin(consumer, "gpu1")])

    assert sqlite_cloud.allocations(consumer) == {uuid_of(sqlite_cloud, "gpu1"): {"VGPU": 1}}


def test_children_made_earlier_take_over_from_their_parent(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host("cn1", VGPU=4)
    gpu = sqlite_cloud.add_host(parent=host, VGPU=4)
    consumer = sqlite_cloud.allocate(host, VGPU=1)

    apply(sqlite_cloud, split_gpus())

    assert sqlite_cloud.allocations(consumer) == {gpu: {"VGPU": 1}}


def test_when_part_of_an_inventory_moves_only_the_excess_follows(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host("cn1", VGPU=8)
    for _ in range(3):
        sqlite_cloud.allocate(host, VGPU=2)

    reply = apply(sqlite_cloud, {**split_gpus(4), "inventories": {"VGPU": 4}}).json

    assert (len(reply["moves"]), reply["warnings"]) == (1, [])
    assert sqlite_cloud.usages(host) == {"VGPU": 4}


def test_parts_of_one_consumer_merge_within_max_unit(cloud: Cloud) -> None:
    apply(cloud, split_gpus(4, 4))
    consumer = cloud.allocate({uuid_of(cloud, name): {"VGPU": 2} for name in ("gpu0", "gpu1")})
    cards = [{"name": name, "absent": True} for name in ("gpu0", "gpu1")]

    apply(
        cloud,
        *cards,
        {"name": "cn1", "inventories": {"VGPU": {"total": 8, "max_unit": 3}}},
        status=409,
    )
    apply(cloud, *cards, {"name": "cn1", "inventories": {"VGPU": 8}})

    (host,) = cloud.providers()
    assert cloud.allocations(consumer) == {host: {"VGPU": 4}}


@pytest.mark.parametrize(("memory", "nodes"), [((8, 8), 1), ((12, 4), 2)])
def test_cpu_and_memory_stay_together_where_they_can(sqlite_cloud: Cloud, memory, nodes) -> None:
    host = sqlite_cloud.add_host("cn1", VCPU=8, MEMORY_MB=16)
    consumer = sqlite_cloud.allocate(host, VCPU=6, MEMORY_MB=8)
    children = [
        {"name": f"numa{cpus}", "inventories": {"VCPU": cpus, "MEMORY_MB": size}}
        for cpus, size in zip((2, 6), memory, strict=True)
    ]

    apply(
        sqlite_cloud,
        {"name": "cn1", "inventories": {"VCPU": 0, "MEMORY_MB": 0}, "children": children},
    )

    assert len(sqlite_cloud.allocations(consumer)) == nodes


def test_moving_allocations_needs_its_own_rule(start_cloud) -> None:
    cloud = start_cloud(policy={"placement:ext:apply": "role:reporter"})
    reporter = cloud.as_user(roles="reporter")
    apply(reporter, {"name": "cn1", "inventories": {"VGPU": 4}})
    cloud.allocate(uuid_of(cloud, "cn1"), VGPU=1)

    assert "placement:ext:reshape" in apply(reporter, split_gpus(4), status=403).detail
    assert len(cloud.providers()) == 1


def test_a_claim_before_every_attempt_does_not_starve_a_move(cloud: Cloud, monkeypatch) -> None:
    host = cloud.add_host("cn1", VGPU=64)
    consumers = [cloud.allocate(host, VGPU=1)]
    # SQLite has one writer, so there a rival can only come between the survey and the write.
    step = "__init__" if cloud.database_url.startswith("sqlite") else "_lock_trees"
    before_each_attempt(monkeypatch, step, lambda: consumers.append(cloud.allocate(host, VGPU=1)))

    moves = apply(cloud, split_gpus(64)).json["moves"]

    assert sorted(move["consumer"] for move in moves) == sorted(consumers)
    assert cloud.usages(uuid_of(cloud, "gpu0")) == {"VGPU": len(consumers)}


def test_what_a_rival_writes_after_the_survey_is_kept(cloud: Cloud, monkeypatch) -> None:
    host = cloud.add_host("cn1", VCPU=8)

    def rival() -> None:
        cloud.set_traits(host, ["CUSTOM_THEIRS"])
        cloud.post("/resource_providers", {"name": "cn2"}, status=(200, 409))

    before_each_attempt(monkeypatch, "__init__", rival)

    apply(
        cloud,
        {"name": "cn1", "traits": ["CUSTOM_OURS"]},
        {"name": "cn2", "inventories": {"VCPU": 1}},
    )

    assert cloud.traits(host) == {"CUSTOM_OURS", "CUSTOM_THEIRS"}
    assert cloud.usages(uuid_of(cloud, "cn2")) == {"VCPU": 0}


@pytest.mark.parametrize("shared", ["name", "uuid"])
def test_an_apply_of_only_new_providers_keeps_what_a_rival_gave_one(
    cloud: Cloud, monkeypatch, shared: str
) -> None:
    host = new_uuid()

    def rival() -> None:
        if not cloud.providers():
            cloud.add_host("cn1" if shared == "name" else "old", uuid=host, DISK_GB=5)

    before_each_attempt(monkeypatch, "__init__", rival)
    entry = {"name": "cn1", "inventories": {"VCPU": 1}}

    apply(cloud, entry | ({"uuid": host} if shared == "uuid" else {}))

    assert cloud.providers() == [uuid_of(cloud, "cn1")] == [host]
    assert cloud.usages(host) == {"VCPU": 0, "DISK_GB": 0}


def test_reporters_that_start_together_make_one_provider(cloud: Cloud) -> None:
    cloud.add_host("cn1")
    entry = {"name": "magic", "inventories": {"CUSTOM_MAGIC": 9}, "shares_with": ["cn1"]}

    replies = race(*[partial(apply, cloud, entry, split_gpus(4))] * 4)

    assert sum(reply.json["changed"] for reply in replies) == 1
    assert len(cloud.providers()) == 3


def test_claims_that_race_with_a_move_are_moved_or_refused(cloud: Cloud) -> None:
    host, consumers = cloud.add_host("cn1", VGPU=16), [new_uuid() for _ in range(6)]
    leaver, body = cloud.allocate(host, VGPU=2), allocation_body({host: {"VGPU": 2}})

    _, _, *claims = race(
        partial(apply, cloud, split_gpus(8, 8)),
        partial(cloud.delete, f"/allocations/{leaver}"),
        *(partial(cloud.put, f"/allocations/{c}", body, status=ANY_STATUS) for c in consumers),
    )

    assert {claim.status for claim in claims} <= {204, 409}
    used = [cloud.usages(uuid_of(cloud, name))["VGPU"] for name in ("gpu0", "gpu1")]
    assert sum(used) == 2 * sum(claim.status == 204 for claim in claims)
    assert max(used) <= 8
    assert cloud.usages(host) == {}
