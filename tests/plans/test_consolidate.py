"""`POST /ext/consolidate`"""

from collections import Counter
from itertools import combinations
from random import Random
from uuid import UUID

import pytest

from tests.support.applying import apply
from tests.support.claims import claim
from tests.support.cloud import SHARING, allocation_body, new_uuid
from tests.support.plans import carry_out, destinations, host_with, plan
from tests.support.rules import give

CORES, GIBIBYTES = 64, 256
FLAVORS = [(2, 4), (2, 8), (4, 8), (4, 16), (4, 32), (8, 16), (8, 32), (8, 64), (16, 16), (16, 32)]
FLAVORS += [(16, 64), (32, 128)]


def emptied(made):
    return [host["name"] for host in made["emptied"]]


def test_the_host_that_takes_the_fewest_moves_is_emptied(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "crumbs", 8, 1, 1)
    (lump,) = host_with(cloud, "lump", 8, 5)
    host_with(cloud, "idle", 64)

    made = plan(cloud, "consolidate")
    carry_out(cloud, made)

    assert (emptied(made), destinations(made)) == (["lump"], {lump: "crumbs"})
    assert plan(cloud, "consolidate")["moves"] == []


def test_nothing_leaves_a_host_that_cannot_be_emptied(sqlite_cloud):
    cloud = sqlite_cloud
    for name in ("cn1", "cn2"):
        pinned, _ = host_with(cloud, name, 8, 1, 1)
        give(cloud, pinned, pinned=True)

    assert plan(cloud, "consolidate")["moves"] == []


def test_moves_stay_among_the_selected_hosts_unless_told_where_to_go(sqlite_cloud):
    cloud, old = sqlite_cloud, {"hosts": ["old*"]}
    host_with(cloud, "old1", 4, 3)
    host_with(cloud, "old2", 4, 3)
    host_with(cloud, "new", 64, 1)

    within = plan(cloud, "consolidate", among=old)
    onward = plan(cloud, "consolidate", among=old, to={"hosts": ["new"]}, survive="none")
    limited = plan(
        cloud, "consolidate", among=old, to={"hosts": ["new"]}, max_moves=1, survive="none"
    )

    assert (emptied(within), emptied(onward)) == ([], ["old1", "old2"])
    assert (len(emptied(limited)), limited["truncated"]) == (1, True)


def test_a_group_that_shares_a_host_leaves_it_together(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host("pair", VCPU=4)
    claim(cloud, *["resources=VCPU:2"] * 2, affinity="same_host")
    for name, total in (("small", 7), ("large", 9)):
        give(cloud, *host_with(cloud, name, total, 5), pinned=True)

    assert list(destinations(plan(cloud, "consolidate")).values()) == ["large", "large"]


def test_a_plan_that_reaches_its_bound_says_so_and_is_legal(start_cloud):
    cloud = start_cloud(conf={"limits": {"max_plan_steps": 10_000}})
    for number in range(12):
        host_with(cloud, f"cn{number}", 32, 1)

    made = plan(cloud, "consolidate", survive="none")

    assert made["truncated"]
    assert 0 < len(made["emptied"]) < 11
    carry_out(cloud, made)


def _full_host(rng):
    """Flavors that fill a host exactly, in cores and in memory."""
    while True:
        cores, gibibytes, chosen = CORES, GIBIBYTES, []
        while fitting := [f for f in FLAVORS if f[0] <= cores and f[1] <= gibibytes]:
            chosen.append(rng.choice(fitting))
            cores, gibibytes = cores - chosen[-1][0], gibibytes - chosen[-1][1]
        if not (cores or gibibytes):
            return chosen


def _scattered(rng, packed, everywhere):
    """200 hosts, of which `packed` were full. Some consumers then left for the others, or any."""
    hosts = [_full_host(rng) for _ in range(packed)] + [[] for _ in range(200 - packed)]
    for host in hosts * 3 if everywhere else hosts[:packed]:
        for flavor in list(host):
            if len(host) > 1 and (everywhere or rng.random() < (200 - packed) / packed / 2):
                for other in rng.sample(hosts if everywhere else hosts[packed:], 10):
                    cores, gibibytes = map(sum, zip(flavor, *other, strict=True))
                    if cores <= CORES and gibibytes <= GIBIBYTES:
                        host.remove(flavor)
                        other.append(flavor)
                        break
    return hosts


@pytest.mark.parametrize(
    ("packed", "everywhere"),
    [
        (150, False),
        *(
            pytest.param(*case, marks=pytest.mark.system)
            for case in ((100, False), (100, True), (150, True))
        ),
    ],
)
def test_a_perfect_packing_is_nine_tenths_restored(sqlite_cloud, packed, everywhere):
    rng = Random(1)

    def seeded_uuid():  # Ties are broken by UUID.
        return str(UUID(int=rng.getrandbits(128)))

    hosts = {seeded_uuid(): flavors for flavors in _scattered(rng, packed, everywhere)}
    stock = {"VCPU": CORES, "MEMORY_MB": GIBIBYTES * 1024}
    providers = [{"name": uuid, "uuid": uuid, "inventories": stock} for uuid in hosts]
    sqlite_cloud.post("/ext/apply", {"providers": providers})
    consumers = {
        seeded_uuid(): allocation_body({uuid: {"VCPU": cores, "MEMORY_MB": gibibytes * 1024}})
        for uuid, flavors in hosts.items()
        for cores, gibibytes in flavors
    }
    sqlite_cloud.post("/allocations", consumers)

    made = plan(sqlite_cloud, "consolidate", survive="none")

    assert len(made["emptied"]) >= 0.9 * (sum(map(bool, hosts.values())) - packed)
    leaving = Counter(move["source_host"]["uuid"] for move in made["moves"])
    assert all(leaving[host["uuid"]] == len(hosts[host["uuid"]]) for host in made["emptied"])
    arrivals = {move["host"]["uuid"] for move in made["moves"]}
    assert arrivals.isdisjoint(host["uuid"] for host in made["emptied"])
    carry_out(sqlite_cloud, made)


def test_a_consumer_makes_way_by_moving_between_hosts_that_stay_on(sqlite_cloud):
    cloud = sqlite_cloud
    (large,) = host_with(cloud, "small", 4, 4)
    fixed, crumb = host_with(cloud, "first", 10, 6, 2)
    (other,) = host_with(cloud, "second", 10, 8)
    give(cloud, fixed, other, pinned=True)

    made = plan(cloud, "consolidate", survive="none")
    carry_out(cloud, made)

    steps = [(move["consumer"], move["host"]["name"], move["wave"]) for move in made["moves"]]
    assert (emptied(made), steps) == (["small"], [(crumb, "second", 1), (large, "first", 2)])


def _nearly_full(cloud, rng, prefix):
    """The names of ten new hosts, which have little room left but in crumbs."""
    hosts, stock = {f"{prefix}{n}": new_uuid() for n in range(10)}, {"VCPU": 20, "MEMORY_MB": 20}
    apply(cloud, *({"name": n, "uuid": u, "inventories": stock} for n, u in hosts.items()))
    consumers = {}
    for uuid in hosts.values():
        for most in (10, 7, 3):
            amounts = {name: rng.randint(most // 2, most) for name in stock}
            consumers[new_uuid()] = allocation_body({uuid: amounts})
    cloud.post("/allocations", consumers)
    return list(hosts)


def _could_be_left_out(moves, made):
    """Whether every host would still be within its capacity."""
    after = Counter()
    for host in made["usage"]:
        after.update({(host["uuid"], c): n["after"] for c, n in host["resources"].items()})
    for move in moves:
        for sign, place in ((1, move["source"]), (-1, move["allocations"])):
            for uuid, held in place.items():
                after.update({(uuid, c): sign * n for c, n in held["resources"].items()})
    return max(after.values()) <= 20


@pytest.mark.parametrize("body", [{"survive": "none", "max_moves": 8}, {}])
def test_every_move_empties_a_host_or_makes_way_for_one_that_does(sqlite_cloud, body):
    cloud, rng, made_way = sqlite_cloud, Random(3), False
    for prefix in range(3):
        made = plan(
            cloud, "consolidate", among={"hosts": _nearly_full(cloud, rng, f"{prefix}-")}, **body
        )

        others = [m for m in made["moves"] if m["source_host"]["name"] not in emptied(made)]
        for count in (1, 2, 3):
            assert not any(_could_be_left_out(some, made) for some in combinations(others, count))
        assert bool(made["moves"]) == bool(made["emptied"])
        made_way |= bool(others)
    assert made_way


def test_hosts_stay_on_so_that_the_loss_of_one_is_still_survived(sqlite_cloud):
    cloud = sqlite_cloud
    for number in range(4):
        host_with(cloud, f"cn{number}", 16, 3)

    safe, packed = plan(cloud, "consolidate"), plan(cloud, "consolidate", survive="none")

    assert (len(safe["emptied"]), safe["kept_for_survival"]) == (2, 1)
    assert (len(packed["emptied"]), packed["kept_for_survival"]) == (3, 0)
    assert "rack" in plan(cloud, "consolidate", 400, survive="rack").detail


def test_idle_hosts_are_listed_and_so_are_those_that_survival_counts_on(sqlite_cloud):
    cloud = sqlite_cloud
    for name, total, sizes in (("a", 8, [2]), ("b", 8, [2]), ("large", 8, []), ("tiny", 1, [])):
        host_with(cloud, name, total, *sizes)

    made = plan(cloud, "consolidate")

    assert len(made["emptied"]) == 1
    assert [host["name"] for host in made["idle"]] == ["large", "tiny"]
    assert [host["name"] for host in made["spare"]] == ["large"]


def _lightly_used(cloud, rng):
    """Two zones of hosts of two sizes, some with a trait that some consumers need, and a group."""
    zones = [cloud.add_aggregate(name, "zone") for name in ("east", "west")]
    racks = [cloud.add_aggregate(f"rack{number}", "rack") for number in range(6)]
    apart = []
    for number in range(12):
        traits, size = ["CUSTOM_FAST"] * (rng.random() < 0.6), rng.choice((16, 32))
        where = [zones[number % 2], racks[number % 6]]
        host = cloud.add_host(VCPU=size, MEMORY_MB=size, traits=traits, aggregates=where)
        for turn in range(rng.randint(0, 3)):
            cores, memory = rng.randint(1, 5), rng.randint(1, 5)
            consumer = cloud.allocate(host, VCPU=cores, MEMORY_MB=memory)
            query = f"resources=VCPU:{cores},MEMORY_MB:{memory}"
            if traits and rng.random() < 0.3:
                give(cloud, consumer, query=f"{query}&required=CUSTOM_FAST")
            apart += [consumer] * (turn == 0 and len(apart) < 3)
    give(cloud, *apart, group={"name": "db", "affinity": "different_hosts"})


@pytest.mark.parametrize("kind", ["host", "rack"])
@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(seed, marks=pytest.mark.system) for seed in range(2, 16))]
)
def test_every_loss_that_was_survived_still_is(sqlite_cloud, seed, kind):
    cloud = sqlite_cloud
    _lightly_used(cloud, Random(seed))

    def survived():
        domains = cloud.get(f"/ext/survival?each={kind}").json["domains"]
        return {domain["uuid"] for domain in domains if domain["survives"]}

    before = survived()
    made = plan(cloud, "consolidate", **({} if kind == "host" else {"survive": kind}))
    carry_out(cloud, made)
    for host in (*made["emptied"], *made["idle"]):
        if host not in made["spare"]:
            cloud.set_traits(host["uuid"], ["COMPUTE_STATUS_DISABLED"])

    assert made["emptied"]
    assert before <= survived()


def test_by_default_no_disk_leaves_its_pool(sqlite_cloud):
    cloud, link = sqlite_cloud, [new_uuid()]
    pool = cloud.add_host(DISK_GB=99, traits=[SHARING], aggregates=link)
    cloud.allocate(
        {cloud.add_host("diskless", VCPU=4, aggregates=link): {"VCPU": 1}, pool: {"DISK_GB": 5}}
    )
    give(cloud, cloud.allocate(cloud.add_host("local", VCPU=8, DISK_GB=99), VCPU=1), pinned=True)

    assert plan(cloud, "consolidate", survive="none")["moves"] == []
    (move,) = plan(cloud, "consolidate", survive="none", lossless=False)["moves"]
    assert move["loses"]["pools"] == [pool]


@pytest.mark.parametrize(
    ("kind", "body"), [("consolidate", {"survive": "none"}), ("rebalance", {})]
)
@pytest.mark.parametrize(("cards_in_use", "moves"), [(1, 0), (3, 1)])
def test_free_cards_keep_their_share_of_the_memory(sqlite_cloud, kind, body, cards_in_use, moves):
    cloud = sqlite_cloud
    gpu = cloud.add_host("gpu", MEMORY_MB=64, VGPU=4)
    give(cloud, cloud.allocate(gpu, MEMORY_MB=4, VGPU=cards_in_use), pinned=True)
    cloud.allocate(cloud.add_host("plain", MEMORY_MB=32), MEMORY_MB=30)

    assert len(plan(cloud, kind, **body)["moves"]) == moves


def test_cards_that_every_host_has_are_not_scarce(sqlite_cloud):
    for _ in range(2):
        sqlite_cloud.allocate(sqlite_cloud.add_host(MEMORY_MB=64, VGPU=4), MEMORY_MB=8)

    assert len(plan(sqlite_cloud, "consolidate", survive="none")["emptied"]) == 1
