"""Moves, and the plan that drains a host."""

from typing import Any, NamedTuple

import pytest

from tests.support.claims import claim, hosts_of, mover, path_of
from tests.support.cloud import SHARING, Cloud, Reply, allocation_body, holdings_of, new_uuid
from tests.support.nova import Nova
from tests.support.rules import give, rules_of

A, B = new_uuid(), new_uuid()

DISABLED = "COMPUTE_STATUS_DISABLED"


class Host(NamedTuple):
    root: str
    numa: str
    gpu: str


class Site:
    """Two nested hosts on one pool, with an instance on the first."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud, shared = cloud, [new_uuid()]
        self.pool = cloud.add_host(DISK_GB=100, traits=[SHARING], aggregates=shared)
        self.old, self.new = (self._add_host(shared) for _ in range(2))
        self.instance = cloud.allocate(
            self.on(self.old), project_id="owner", user_id="alice", consumer_type="VM"
        )

    def on(self, host: Host, vcpus: int = 2, disk: int = 60) -> dict[str, dict[str, int]]:
        private = {host.root: {"MEMORY_MB": 512}, host.numa: {"VCPU": vcpus}, host.gpu: {"VGPU": 1}}
        return {**private, self.pool: {"DISK_GB": disk}}

    def _add_host(self, aggregates: list[str]) -> Host:
        root = self.cloud.add_host(MEMORY_MB=512, aggregates=aggregates)
        numa = self.cloud.add_host(parent=root, VCPU=4)
        return Host(root, numa, self.cloud.add_host(parent=numa, VGPU=1))


def migration_of(made: Reply) -> str:
    return made.json["members"][0]["migration"]


def sized(vcpus: int, disk: int) -> str:
    return f"resources=MEMORY_MB:512,VCPU:{vcpus},VGPU:1,DISK_GB:{disk}"


@pytest.mark.parametrize("ending", ["confirm", "revert"])
@pytest.mark.parametrize(
    "kind", ["migrate", "live-migrate", "evacuate", "resize", "same-host resize"]
)
def test_each_kind_of_move_is_one_call_and_a_confirm_or_revert(
    cloud: Cloud, kind: str, ending: str
) -> None:
    site = Site(cloud)
    old, new, source = site.old, site.new, site.on(site.old)
    left_behind = {uuid: source[uuid] for uuid in old}
    fields, target, handed_over = {
        "migrate": ({}, site.on(new), left_behind),
        "live-migrate": ({"hosts": [new.root]}, site.on(new), left_behind),
        "evacuate": ({}, site.on(new), left_behind),
        "resize": ({"query": sized(4, 100)}, site.on(new, 4, 100), left_behind),
        "same-host resize": (
            {"query": sized(4, 50), "allow_same_host": True, "hosts": [old.root]},
            site.on(old, 4, 50),
            {site.pool: {"DISK_GB": 10}},
        ),
    }[kind]
    if kind == "evacuate":
        cloud.set_traits(old.root, [DISABLED])
        cloud.set_inventories(old.numa, VCPU={"total": 4, "reserved": 4})

    made = claim(cloud, mover(site.instance, **fields))

    migration = migration_of(made)
    assert made.json["state"] == "moving"
    assert (cloud.allocations(site.instance), cloud.allocations(migration)) == (target, handed_over)
    for consumer in (site.instance, migration):
        shown = cloud.get(f"/allocations/{consumer}").json
        owner = shown["project_id"], shown["user_id"], shown["consumer_type"]
        assert owner == ("owner", "alice", "VM")

    if ending == "confirm":
        assert cloud.post(f"{path_of(made)}/confirm").json["state"] == "confirmed"
    else:
        cloud.delete(path_of(made))
    final = target if ending == "confirm" else source
    assert (cloud.allocations(site.instance), cloud.allocations(migration)) == (final, {})
    assert cloud.usages(site.pool) == final[site.pool]


def test_an_allocation_above_a_lowered_max_unit_can_move_and_come_back(cloud: Cloud) -> None:
    old = cloud.add_host(DISK_GB={"total": 1000, "max_unit": 400})
    new = cloud.add_host(DISK_GB=1000)
    instance = cloud.allocate(old, DISK_GB=300)
    cloud.set_inventories(old, DISK_GB={"total": 1000, "max_unit": 200})

    made = claim(cloud, mover(instance))

    assert cloud.allocations(instance) == {new: {"DISK_GB": 300}}
    assert cloud.allocations(migration_of(made)) == {old: {"DISK_GB": 300}}
    cloud.delete(path_of(made))
    assert cloud.allocations(instance) == {old: {"DISK_GB": 300}}


def test_a_resize_on_the_same_host_does_not_count_the_consumer_twice(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=8, DISK_GB=100)
    instance, bigger = cloud.allocate(host, VCPU=2, DISK_GB=80), "resources=VCPU:4,DISK_GB:80"
    assert cloud.candidates(bigger) == []
    claim(cloud, mover(instance, query=bigger), status=409)

    made = claim(cloud, mover(instance, query=bigger, allow_same_host=True))

    assert cloud.usages(host) == {"VCPU": 4, "DISK_GB": 80}
    cloud.delete(path_of(made))
    assert cloud.allocations(instance) == {host: {"VCPU": 2, "DISK_GB": 80}}


@pytest.mark.parametrize(
    "shrunk", [{"total": 10}, {"total": 100, "max_unit": 10}, {"total": 100, "step_size": 7}]
)
def test_what_a_move_keeps_is_not_checked_again(sqlite_cloud: Cloud, shrunk: Any) -> None:
    site = Site(sqlite_cloud)
    sqlite_cloud.set_inventories(site.pool, DISK_GB=shrunk)
    claim(sqlite_cloud, mover(site.instance, query=sized(2, 61)), status=409)

    claim(sqlite_cloud, mover(site.instance))

    assert sqlite_cloud.allocations(site.instance) == site.on(site.new)
    assert sqlite_cloud.candidates("resources=DISK_GB:20") == []


def test_what_one_mover_leaves_is_not_free_to_another(sqlite_cloud: Cloud) -> None:
    hosts = [sqlite_cloud.add_host(VCPU=2) for _ in range(2)]
    movers = [mover(sqlite_cloud.allocate(host, VCPU=2)) for host in hosts]

    assert claim(sqlite_cloud, *movers, status=409).error_code == "placement.claim.no_fit"


def test_a_move_keeps_its_shape_and_its_pool_and_shuns_disabled_hosts(sqlite_cloud: Cloud) -> None:
    cloud, shared = sqlite_cloud, [new_uuid()]
    pools = [cloud.add_host(DISK_GB=100, traits=[SHARING], aggregates=shared) for _ in range(8)]

    def add_host(nodes: int, *traits: str) -> list[str]:
        root = cloud.add_host(aggregates=shared, traits=traits)
        return [cloud.add_host(parent=root, VCPU=8) for _ in range(nodes)]

    def spread_over(nodes: list[str]) -> dict[str, dict[str, int]]:
        return {pools[3]: {"DISK_GB": 10}} | {node: {"VCPU": 2} for node in nodes}

    instance = cloud.allocate(spread_over(add_host(2)))
    add_host(2, DISABLED)
    claim(cloud, mover(instance), status=409)
    add_host(1)
    suitable = add_host(2)

    cloud.put(f"/ext/claims/{new_uuid()}", {"members": [mover(instance)]}, status=201)

    assert cloud.allocations(instance) == spread_over(suitable)


@pytest.mark.parametrize("written", ["instance", "migration"])
def test_a_detached_move_cannot_be_undone_but_can_be_confirmed(cloud: Cloud, written: str) -> None:
    old, new = cloud.add_host(VCPU=4), cloud.add_host(VCPU=4)
    instance = cloud.allocate(old, VCPU=2)
    made = claim(cloud, mover(instance))
    consumer = instance if written == "instance" else migration_of(made)
    cloud.allocate(cloud.allocations(consumer), consumer=consumer)
    before = cloud.snapshot()

    assert cloud.delete(path_of(made), status=409).error_code == "placement.concurrent_update"
    assert cloud.snapshot() == before
    cloud.post(f"{path_of(made)}/confirm")

    assert cloud.usages(new) == {"VCPU": 2}
    assert cloud.usages(old) == {"VCPU": 0 if written == "instance" else 2}


def test_a_move_is_undone_after_its_source_was_reshaped(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    host = cloud.add_host("cn1", VCPU=8)
    instance = cloud.allocate(host, VCPU=4)
    made = claim(cloud, mover(instance, query="resources=VCPU:3", allow_same_host=True))
    numa = {"name": "numa", "uuid": new_uuid(), "inventories": {"VCPU": 8}}
    cloud.post(
        "/ext/apply",
        {"providers": [{"name": "cn1", "inventories": {"VCPU": 0}, "children": [numa]}]},
    )
    assert holdings_of(cloud.get(path_of(made)).json["members"][0]) == {numa["uuid"]: {"VCPU": 3}}

    cloud.delete(path_of(made))

    assert cloud.allocations(instance) == {numa["uuid"]: {"VCPU": 4}}


def test_a_move_needs_a_settled_consumer_and_a_new_migration(sqlite_cloud: Cloud) -> None:
    cloud = sqlite_cloud
    old, _ = cloud.add_host(VCPU=8), cloud.add_host(VCPU=8)
    first, second = cloud.allocate(old, VCPU=1), cloud.allocate(old, VCPU=1)
    made = claim(cloud, mover(first))

    def refusal(member: dict[str, Any]) -> str:
        return claim(cloud, member, status=409).error_code.removeprefix("placement.claim.")

    assert refusal(mover(new_uuid())) == "nothing_to_move"
    assert refusal(mover(second, migration=first)) == "consumer_exists"
    assert refusal(mover(first)) == refusal(mover(migration_of(made))) == "already_moving"
    cloud.post(f"{path_of(made)}/confirm")
    assert hosts_of(claim(cloud, mover(first))) == [old]


def test_a_drain_plans_moves_that_fit_together_and_writes_nothing(cloud: Cloud) -> None:
    host, roomy = cloud.add_host("cn1", VCPU=8), cloud.add_host(VCPU=5)
    gpu = cloud.add_host(parent=host, VGPU=1)
    plain = {cloud.allocate(host, VCPU=2) for _ in range(3)}
    special = cloud.allocate(gpu, VGPU=1)
    before = cloud.snapshot()

    plan = cloud.post("/ext/drain", {"host": "cn1"}).json

    assert cloud.snapshot() == before
    assert [holdings_of(move) for move in plan["moves"]] == [{roomy: {"VCPU": 2}}] * 2
    (left,) = plain - {move["consumer"] for move in plan["moves"]}
    codes = {s["consumer"]: s["explanation"]["reasons"][0]["code"] for s in plan["stranded"]}
    assert codes == {left: "insufficient_capacity", special: "no_inventory"}
    steps = [mover(move["consumer"], hosts=[move["host"]["uuid"]]) for move in plan["moves"]]
    moving = claim(cloud, *steps).json["uuid"]
    stranded = cloud.post("/ext/drain", {"host": host}).json["stranded"]
    assert [entry.get("claim") for entry in stranded] == [None, None, moving, moving]


def test_a_drain_leaves_the_pool_that_is_part_of_the_host(sqlite_cloud: Cloud) -> None:
    cloud, shared = sqlite_cloud, [new_uuid()]
    host, other = (cloud.add_host(VCPU=4, aggregates=shared) for _ in range(2))
    inside = cloud.add_host("disks", parent=host, DISK_GB=50, traits=[SHARING], aggregates=shared)
    cloud.put(
        f"/allocations/{new_uuid()}", allocation_body({host: {"VCPU": 1}, inside: {"DISK_GB": 5}})
    )
    cloud.add_host(IPV4_ADDRESS=5, traits=[SHARING], aggregates=shared)
    (stranded,) = cloud.post("/ext/drain", {"host": host}).json["stranded"]
    assert stranded["reason"].startswith("0 of 1 hosts fit: 1 has no DISK_GB")
    outside = cloud.add_host(DISK_GB=50, traits=[SHARING], aggregates=shared)

    (move,) = cloud.post("/ext/drain", {"host": host}).json["moves"]

    assert holdings_of(move) == {other: {"VCPU": 1}, outside: {"DISK_GB": 5}}
    assert "only a part" in cloud.post("/ext/drain", {"host": "disks"}, status=400).detail
    assert "nope" in cloud.post("/ext/drain", {"host": "nope"}, status=400).detail


def test_a_drain_that_reaches_its_bound_strands_the_rest(start_cloud: Any) -> None:
    cloud = start_cloud(conf={"limits": {"max_plan_steps": 20_000}})
    host = cloud.add_host(VCPU=500)
    cloud.add_host(VCPU=500)
    claim(cloud, *[{"query": f"resources=VCPU:{n}", "hosts": [host]} for n in range(1, 31)])

    plan = cloud.post("/ext/drain", {"host": host}).json

    assert 0 < len(plan["moves"]) == 30 - len(plan["stranded"]) < 30


def test_a_rack_given_as_a_host_is_pointed_to_its_selection(sqlite_cloud):
    sqlite_cloud.put(f"/ext/aggregates/{new_uuid()}", {"name": "rack1"})

    refused = sqlite_cloud.post("/ext/drain", {"host": "rack1"}, status=400)

    assert refused.error_code == "placement.resource_provider.not_found"
    assert "`--in`, or `member_of`" in refused.detail


def test_a_server_that_nova_is_migrating_cannot_be_claimed_reserved_or_moved(cloud: Cloud) -> None:
    old, new = cloud.add_host(VCPU=4), cloud.add_host(VCPU=4)
    server, migration = cloud.allocate(old, VCPU=1), new_uuid()
    give(cloud, server, pinned=True)
    Nova(cloud).move(server, migration)

    for member in ({"query": "resources=VCPU:1"}, {"reserve": {new: {"resources": {"VCPU": 1}}}}):
        refused = claim(cloud, {"consumer": server, **member}, ttl=60, status=409)
        assert refused.error_code == "placement.claim.consumer_exists"
    cloud.allocate(new, consumer=server, VCPU=1)

    assert rules_of(cloud, server)["pinned"]
    for side in (server, migration):
        assert claim(cloud, mover(side), status=409).error_code == "placement.claim.already_moving"


@pytest.mark.parametrize("strategy", ["spread", "pack"])
@pytest.mark.parametrize("affinity", ["any", "same_host"])
@pytest.mark.parametrize("pools_are_roots", [True, False])
def test_a_move_keeps_its_very_pool(sqlite_cloud, strategy, affinity, pools_are_roots):
    cloud, parent = sqlite_cloud, None if pools_are_roots else sqlite_cloud.add_host()
    _, pool = (
        cloud.add_host(parent=parent, DISK_GB=100, traits=[SHARING], aggregates=[link])
        for link in (A, B)
    )
    old, new = (cloud.add_host(VCPU=8, aggregates=[A, B]) for _ in range(2))
    for size in (
        2,
        64,
    ):  # Each strategy would prefer one of these, which reach only the other pool.
        cloud.allocate(cloud.add_host(VCPU=size + 2, aggregates=[A]), VCPU=2)
    cloud.allocate(new, VCPU=1)
    consumers = [cloud.allocate({old: {"VCPU": 1}, pool: {"DISK_GB": 9}}) for _ in range(2)]

    claim(cloud, *map(mover, consumers), strategy=strategy, affinity=affinity)

    kept = {new: {"VCPU": 1}, pool: {"DISK_GB": 9}}
    assert [cloud.allocations(consumer) for consumer in consumers] == [kept] * 2
