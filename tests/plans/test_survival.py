"""`GET /ext/survival`"""

from random import Random

import pytest

from tests.support.cloud import allocation_body, new_uuid
from tests.support.plans import host_with
from tests.support.rules import give


def survival(cloud, query):
    domains = cloud.get(f"/ext/survival?{query}").json["domains"]
    return [(d["name"], d["survives"], d["consumers"], d["stranded"]) for d in domains]


@pytest.fixture
def racked(sqlite_cloud):
    """Either host of rack1 can be lost, but not both. The other zone has room for all."""
    cloud = sqlite_cloud
    east, west = (cloud.add_aggregate(name, "zone") for name in ("east", "west"))
    first, second = (cloud.add_aggregate(name, "rack") for name in ("rack1", "rack2"))
    give(cloud, *host_with(cloud, "a", 4, 3, aggregates=[east, first]), pinned=True)
    host_with(cloud, "b", 4, 3, aggregates=[east, first])
    host_with(cloud, "c", 4, aggregates=[east, second])
    host_with(cloud, "far", 64, aggregates=[west])
    return cloud


def test_a_rack_may_fail_though_each_of_its_hosts_survives(racked):
    assert all(survives for _, survives, _, _ in survival(racked, "each=host"))
    assert survival(racked, "each=rack") == [("rack1", False, 2, 1), ("rack2", True, 0, 0)]
    assert list(racked.get("/ext/survival?each=rack").json["domains"][0]["limited_by"]) == ["VCPU"]


def test_consumers_may_leave_a_zone_that_is_lost_whole(racked):
    assert survival(racked, "each=zone") == [("east", True, 2, 0), ("west", True, 0, 0)]


def test_member_of_narrows_what_might_be_lost(racked):
    assert survival(racked, "each=host&member_of=rack1") == [("a", True, 1, 0), ("b", True, 1, 0)]


def test_an_unknown_kind_is_met_with_the_nearest(racked):
    assert "Did you mean rack?" in racked.get("/ext/survival?each=racks", status=400).detail


def test_a_sum_proves_that_a_large_rack_would_not_be_survived(start_cloud):
    cloud, rng = start_cloud(conf={"limits": {"max_plan_steps": 1_000_000}}), Random(1)
    consumers = {}
    for rack in ("rack1", "rack2"):
        aggregates = [cloud.add_aggregate(rack, "rack")]
        for _ in range(10):
            host = cloud.add_host(VCPU=100, MEMORY_MB=100, aggregates=aggregates)
            for _ in range(8):
                amounts = {"VCPU": rng.randint(5, 12), "MEMORY_MB": rng.randint(5, 12)}
                consumers[new_uuid()] = allocation_body({host: amounts})
    cloud.post("/allocations", consumers)

    domains = cloud.get("/ext/survival?each=rack").json["domains"]

    assert [(domain["survives"], domain["exact"]) for domain in domains] == [(False, True)] * 2


def test_every_class_that_runs_out_is_named(sqlite_cloud):
    for name in ("a", "b"):
        host = sqlite_cloud.add_host(name, VCPU=8, MEMORY_MB=8, VGPU=1)
        sqlite_cloud.allocate(host, VCPU=1, MEMORY_MB=6, VGPU=1)

    domains = sqlite_cloud.get("/ext/survival").json["domains"]

    assert sorted(domains[0]["limited_by"]) == ["MEMORY_MB", "VGPU"]


def test_a_few_large_consumers_do_not_strand_many_small_ones(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "full", 64, 15, 15, *[1] * 30)
    host_with(cloud, "spare", 30)

    assert survival(cloud, "each=host")[0] == ("full", False, 32, 2)
    assert len(cloud.post("/ext/drain", {"host": "full"}).json["stranded"]) == 2


def test_a_loss_strands_no_more_than_a_drain_where_neither_order_of_sizes_is_best(sqlite_cloud):
    cloud = sqlite_cloud
    host_with(cloud, "full", 170, *[2] * 10, *[10] * 15)
    for number in range(10):
        host_with(cloud, f"spare{number}", 10)

    assert survival(cloud, "each=host")[0] == ("full", False, 25, 7)
    assert len(cloud.post("/ext/drain", {"host": "full"}).json["stranded"]) == 7
