"""The strategy `least_waste`. In each cloud here, `pack` or `spread` would choose otherwise."""

from random import Random

import pytest

from placement.store.usage import workloads
from tests.support.claims import claim, consumers_of, hosts_of
from tests.support.cloud import SHARING, new_uuid

GPU = "CUSTOM_GPU_MILLI"


def place(cloud, *queries, **fields):
    return claim(cloud, *queries, strategy="least_waste", **fields)


def chosen(cloud, query):
    """The providers that a claim takes. It is released again."""
    made = place(cloud, query)
    cloud.delete(f"/ext/claims/{made.json['uuid']}")
    return set(made.json["members"][0]["allocations"])


def add_full_host(cloud, count, query, traits=(), **each):
    """Teach the cloud a request, without leaving any room for it."""
    host = cloud.add_host(traits=traits, **{name: n * count for name, n in each.items()})
    return claim(cloud, *[{"query": query, "hosts": [host]}] * count)


def add_gpu_host(cloud, *free, **inventories):
    host = cloud.add_host(**inventories)
    return host, [cloud.add_host(parent=host, **{GPU: amount}) for amount in free]


@pytest.mark.parametrize(("usual", "best"), [(4, 5), (5, 8)])
def test_it_takes_what_the_usual_request_could_not_have_used(sqlite_cloud, usual, best):
    add_full_host(sqlite_cloud, 3, f"resources=VCPU:{usual}", VCPU=usual)
    sizes = {4: (4, 5, 8), 5: (5, 8, 10)}[usual]
    hosts = {size: sqlite_cloud.add_host(VCPU=size) for size in sizes}

    assert chosen(sqlite_cloud, "resources=VCPU:1") == {hosts[best]}


def test_it_does_not_strand_one_class_by_using_up_another(sqlite_cloud):
    add_full_host(sqlite_cloud, 3, "resources=VCPU:4,PGPU:1", VCPU=4, PGPU=1)
    sqlite_cloud.add_host(VCPU={"total": 8}, PGPU=2)
    cpus_to_spare = sqlite_cloud.add_host(VCPU=12, PGPU=2)

    assert chosen(sqlite_cloud, "resources=VCPU:4") == {cpus_to_spare}


def test_it_strands_few_gpus_though_cpus_are_a_little_scarcer(sqlite_cloud):
    add_full_host(sqlite_cloud, 60, "resources=VCPU:4,PGPU:1", VCPU=4, PGPU=1)
    fuller = sqlite_cloud.add_host(VCPU=64, PGPU=4)
    sqlite_cloud.allocate(fuller, VCPU=60)
    one_gpu = sqlite_cloud.add_host(VCPU=4, PGPU=1)

    assert chosen(sqlite_cloud, "resources=VCPU:4") == {one_gpu}


def test_it_chooses_among_the_providers_of_a_host(sqlite_cloud):
    add_full_host(sqlite_cloud, 3, f"resources={GPU}:500", **{GPU: 500})
    _, gpus = add_gpu_host(sqlite_cloud, 1000, 500, 700, 600)

    assert chosen(sqlite_cloud, f"resources1={GPU}:200") == {gpus[2]}


def test_it_chooses_providers_for_each_of_several_isolated_groups(sqlite_cloud):
    add_full_host(sqlite_cloud, 3, f"resources={GPU}:500", **{GPU: 500})
    _, gpus = add_gpu_host(sqlite_cloud, 1000, 700, 500, 200)

    query = f"resources1={GPU}:200&resources2={GPU}:200&group_policy=isolate"
    assert chosen(sqlite_cloud, query) == {gpus[1], gpus[3]}


def test_it_chooses_providers_within_a_subtree(sqlite_cloud):
    add_full_host(sqlite_cloud, 3, "resources=VCPU:4", VCPU=4)
    host = sqlite_cloud.add_host()
    nodes = [sqlite_cloud.add_host(parent=host, VCPU=cpus) for cpus in (4, 9, 8)]
    devices = [sqlite_cloud.add_host(parent=node, FPGA=1) for node in nodes]

    query = "resources_C=VCPU:1&resources_F=FPGA:1&group_policy=none&same_subtree=_C,_F"
    assert chosen(sqlite_cloud, query) == {nodes[1], devices[1]}


def test_it_keeps_hosts_whole_for_requests_that_need_several_providers(sqlite_cloud):
    _, taken = add_gpu_host(sqlite_cloud, 1000, 1000)
    sqlite_cloud.allocate({gpu: {GPU: 1000} for gpu in taken})
    add_gpu_host(sqlite_cloud, 1000, 1000)
    _, odd_ones = add_gpu_host(sqlite_cloud, 1000, 1000, 1000)

    assert chosen(sqlite_cloud, f"resources1={GPU}:1000") <= set(odd_ones)


@pytest.mark.parametrize("wanted", ["required=CUSTOM_A", "root_required=CUSTOM_A"])
def test_it_keeps_away_from_hosts_whose_trait_others_ask_for(sqlite_cloud, wanted):
    add_full_host(sqlite_cloud, 3, f"resources=VCPU:4&{wanted}", ["CUSTOM_A"], VCPU=4)
    sqlite_cloud.allocate(sqlite_cloud.add_host(traits=["CUSTOM_A"], VCPU=12), VCPU=4)
    plain = sqlite_cloud.add_host(traits=["CUSTOM_B"], VCPU=8)

    assert chosen(sqlite_cloud, "resources=VCPU:4") == {plain}


def test_it_keeps_away_from_providers_whose_trait_others_ask_for(sqlite_cloud):
    fast = f"resources1={GPU}:500&required1=CUSTOM_FAST"
    add_full_host(sqlite_cloud, 3, fast, ["CUSTOM_FAST"], **{GPU: 500})
    _, gpus = add_gpu_host(sqlite_cloud, 500, 500, 500)
    for gpu in gpus[:2]:
        sqlite_cloud.set_traits(gpu, ["CUSTOM_FAST"])

    assert chosen(sqlite_cloud, f"resources1={GPU}:500") == {gpus[2]}


def test_room_above_max_unit_is_of_no_use_to_a_large_request(sqlite_cloud):
    add_full_host(sqlite_cloud, 3, "resources=VCPU:8", VCPU=8)
    sqlite_cloud.add_host(VCPU=8)
    small_units = sqlite_cloud.add_host(VCPU={"total": 16, "max_unit": 4})

    assert chosen(sqlite_cloud, "resources=VCPU:4") == {small_units}


def test_disk_from_a_pool_counts_as_the_hosts(sqlite_cloud):
    add_full_host(sqlite_cloud, 3, "resources=VCPU:4,DISK_GB:10", VCPU=4, DISK_GB=10)
    rack = new_uuid()
    sqlite_cloud.add_host(traits=[SHARING], aggregates=[rack], DISK_GB=1000)
    sqlite_cloud.add_host(aggregates=[rack], VCPU=4)
    diskless = sqlite_cloud.add_host(VCPU=8)

    assert chosen(sqlite_cloud, "resources=VCPU:4") == {diskless}


def test_each_member_is_placed_with_the_earlier_ones_in_place(sqlite_cloud):
    add_full_host(sqlite_cloud, 3, f"resources={GPU}:500", **{GPU: 500})
    _, gpus = add_gpu_host(sqlite_cloud, 1000, 700, 700, 700)

    place(sqlite_cloud, *[f"resources1={GPU}:200"] * 3)

    assert [sqlite_cloud.usages(gpu)[GPU] for gpu in gpus] == [0, 200, 200, 200]


def test_an_empty_cloud_is_filled_one_host_after_another(sqlite_cloud):
    for _ in range(3):
        sqlite_cloud.add_host(VCPU=8)

    hosts = [hosts_of(place(sqlite_cloud, "resources=VCPU:2"))[0] for _ in range(4)]

    assert len(set(hosts)) == 1


def test_every_worker_learns_the_same_from_what_the_cloud_holds_now(cloud, start_cloud):
    fours, fives = cloud.add_host(VCPU=8), cloud.add_host(VCPU=5)
    store = cloud.add_host(VCPU=4)
    consumer = cloud.allocate(store, VCPU=4)
    assert chosen(cloud, "resources=VCPU:1") == {fives}

    cloud.set_inventories(store, VCPU=5)
    cloud.allocate(store, consumer=consumer, VCPU=5)

    for worker in (cloud, start_cloud(cloud.database_url)):
        assert chosen(worker, "resources=VCPU:1") == {fours}


def test_a_query_that_is_given_later_is_learnt(sqlite_cloud):
    made = add_full_host(sqlite_cloud, 1, "resources=VCPU:4", ["CUSTOM_A"], VCPU=4)
    special, plain = (
        sqlite_cloud.add_host(traits=["CUSTOM_A"], VCPU=6),
        sqlite_cloud.add_host(VCPU=4),
    )
    assert chosen(sqlite_cloud, "resources=VCPU:2") == {special}

    rules = {consumers_of(made)[0]: {"query": "resources=VCPU:4&required=CUSTOM_A"}}
    sqlite_cloud.post("/ext/consumers/rules", {"consumers": rules})

    assert chosen(sqlite_cloud, "resources=VCPU:2") == {plain}


def test_it_learns_from_a_sample_of_a_larger_cloud(sqlite_cloud):
    add_full_host(sqlite_cloud, workloads.SAMPLE_SIZE + 50, "resources=VCPU:4", VCPU=4)
    hosts = [sqlite_cloud.add_host(VCPU=size) for size in (4, 9, 8)]

    assert chosen(sqlite_cloud, "resources=VCPU:1") == {hosts[1]}


def test_it_finds_the_one_host_that_fits_among_more_than_it_weighs(sqlite_cloud):
    rng = Random(1)
    hosts = [
        {
            "name": f"cn{n}",
            "children": [
                {"name": f"cn{n}.{m}", "inventories": {"VCPU": rng.randint(8, 99)}}
                for m in range(300 if n == 7 else 8)
            ],
        }
        for n in range(40)
    ]
    hosts[7]["children"][-1]["inventories"]["VCPU"] = 100
    sqlite_cloud.post("/ext/apply", {"providers": hosts})
    claim(sqlite_cloud, *(f"resources1=VCPU:{n}" for n in range(1, 60)), strategy="pack")

    made = place(sqlite_cloud, "resources1=VCPU:100")

    assert made.json["members"][0]["host"]["name"] == "cn7"


@pytest.mark.parametrize("amount", [9, 10**400])
def test_what_does_not_fit_is_refused_as_under_any_strategy(sqlite_cloud, amount):
    sqlite_cloud.add_host(VCPU=8)

    reply = place(sqlite_cloud, f"resources=VCPU:{amount}", status=409)

    assert reply.error_code == "placement.claim.no_fit"


def test_a_plan_can_use_it(sqlite_cloud):
    add_full_host(sqlite_cloud, 5, "resources=VCPU:4", VCPU=4)
    hosts = [sqlite_cloud.add_host(VCPU=size) for size in (4, 9, 8)]
    sqlite_cloud.allocate(sqlite_cloud.add_host("leaving", VCPU=1), VCPU=1)

    plan = sqlite_cloud.post("/ext/drain", {"host": "leaving", "strategy": "least_waste"}).json

    assert [move["host"]["uuid"] for move in plan["moves"]] == [hosts[1]]


def test_a_claim_too_large_to_weigh_whole_is_packed_and_not_refused(start_cloud):
    cloud = start_cloud(conf={"limits": {"max_search_steps": 20_000}})
    for _ in range(2):
        cloud.add_host(VCPU=1000)

    made = place(cloud, *(f"resources=VCPU:{n}" for n in range(1, 41)))

    assert len(hosts_of(made)) == 40
