"""Headroom: how many more of each saved flavor fit."""

from random import Random

import pytest

from tests.support.cloud import SHARING, new_uuid
from tests.support.headroom import DISABLED, named, save


def counts(cloud, query=""):
    rows = cloud.get(f"/ext/headroom?{query}").json["rows"]
    return {(r["flavor"], r["aggregate"] and r["aggregate"]["name"]): r["count"] for r in rows}


def test_each_flavor_is_counted_by_itself_on_enabled_hosts(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.allocate(cloud.add_host(VCPU=10), VCPU=3)
    cloud.add_host(VCPU=100, traits=[DISABLED])
    save(cloud, small="resources=VCPU:2", large="resources=VCPU:8")
    facts = {
        "aggregate": None,
        "exact": True,
        "unknown_devices": False,
        "left_out": 0,
        "promised": 0,
    }
    facts |= {"upper_bound": False, "unknown": []}

    assert cloud.get("/ext/headroom").json == {
        "rows": [
            {"flavor": "large", "count": 0, **facts},
            {"flavor": "small", "count": 3, **facts},
        ],
        "truncated": False,
        "next": None,
        "sync_age": None,
        "promised_until": None,
    }


def test_every_aggregate_of_the_kind_has_a_row_even_without_hosts(sqlite_cloud):
    cloud = sqlite_cloud
    a, _ = named(cloud, "zone", "a", "b")
    cloud.add_host(VCPU=4, aggregates=[a, *named(cloud, "rack", "r1")])
    cloud.add_host(VCPU=50)
    save(cloud, small="resources=VCPU:2")

    assert counts(cloud, "by=zone") == {("small", "a"): 2, ("small", "b"): 0}
    assert "Did you mean" in cloud.get("/ext/headroom?by=zones", status=400).detail


def test_an_empty_cloud_has_no_room(sqlite_cloud):
    assert counts(sqlite_cloud) == {}
    save(sqlite_cloud, small="resources=VCPU:2")

    assert counts(sqlite_cloud) == {("small", None): 0}


def test_zones_that_share_a_pool_each_count_on_all_of_it(sqlite_cloud):
    cloud = sqlite_cloud
    zones = named(cloud, "zone", "a", "b")
    cloud.add_host(DISK_GB=50, traits=[SHARING], aggregates=zones)
    for zone in zones:
        cloud.add_host(VCPU=8, aggregates=[zone])
    save(cloud, disk="resources=VCPU:1,DISK_GB:10")

    assert counts(cloud, "by=zone") == {("disk", "a"): 5, ("disk", "b"): 5}
    assert counts(cloud) == {("disk", None): 5}


@pytest.mark.parametrize("seed", range(4))
def test_a_row_is_what_fit_counts_in_that_aggregate(sqlite_cloud, seed):
    """Racks overlap, children have racks of their own, and pools are in some or none."""
    cloud, rng = sqlite_cloud, Random(seed)
    racks, storage = named(cloud, "rack", "r1", "r2", "r3", "r4"), new_uuid()

    def some_racks(*sizes):
        return rng.sample(racks, rng.choice(sizes))

    for _ in range(2):
        shared = [storage, *some_racks(0, 1, 2)]
        cloud.add_host(DISK_GB=rng.randint(5, 60), traits=[SHARING], aggregates=shared)
    for _ in range(7):
        disk = {"DISK_GB": rng.randint(5, 30)} if rng.random() < 0.5 else {}
        host = cloud.add_host(
            VCPU=rng.randint(1, 9),
            aggregates=[storage, *some_racks(0, 1, 1, 1, 2)],
            traits=[DISABLED] * (rng.random() < 0.2),
            **disk,
        )
        cloud.add_host(parent=host, PGPU=rng.randint(1, 4), aggregates=some_racks(0, 0, 1))
    queries = {
        "plain": "resources=VCPU:2",
        "disk": "resources=VCPU:1,DISK_GB:5",
        "gpu": "resources=VCPU:1,PGPU:2",
        "card": "resources=PGPU:1",
    }
    save(cloud, **queries)

    rows = cloud.get("/ext/headroom?by=rack").json["rows"]

    assert len(rows) == 16
    for row in rows:
        where = f"member_of={row['aggregate']['uuid']}&root_required=!{DISABLED}"
        fit = cloud.get(f"/ext/fit?{queries[row['flavor']]}&{where}").json
        assert (row["count"], row["exact"]) == (fit["count"], fit["exact"]), row


def test_a_flavor_of_a_class_that_is_gone_has_no_room_and_spoils_no_other(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(VCPU=4)
    cloud.put("/resource_classes/CUSTOM_GONE")
    save(cloud, gone="resources=CUSTOM_GONE:1", small="resources=VCPU:2")
    cloud.delete("/resource_classes/CUSTOM_GONE")

    assert counts(cloud) == {("gone", None): 0, ("small", None): 2}


def test_a_flavor_whose_devices_are_not_known_is_not_called_exact(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=4, MEMORY_MB=4096)
    flavor = {"vcpus": 2, "ram": 512, "disk": 0, "extra_specs": {"pci_passthrough:alias": "a100:1"}}
    sqlite_cloud.put("/ext/flavors/gpu", {"flavor": flavor})

    (row,) = sqlite_cloud.get("/ext/headroom").json["rows"]

    assert (row["count"], row["exact"], row["unknown_devices"]) == (2, False, True)


def test_a_page_has_whole_flavors(sqlite_cloud):
    cloud = sqlite_cloud
    named(cloud, "zone", "a", "b")
    save(cloud, one="resources=VCPU:1", two="resources=VCPU:2")

    first = cloud.get("/ext/headroom?by=zone&limit=1").json
    second = cloud.get(first["next"]).json

    assert [row["flavor"] for row in first["rows"] + second["rows"]] == ["one"] * 2 + ["two"] * 2
    assert second["next"] is None


def test_a_count_that_is_cut_short_says_so_and_is_no_gauge(start_cloud):
    cloud = start_cloud(conf={"limits": {"max_search_steps": 1}})
    cloud.add_host(VCPU=4)
    save(cloud, small="resources=VCPU:2")

    reply, metrics = cloud.get("/ext/headroom"), cloud.get("/metrics").text

    assert (reply.json["truncated"], reply.json["rows"][0]["exact"]) == (True, False)
    assert "placement_headroom{" not in metrics
    assert 'placement_omitted_series{metric="placement_headroom"} 1.0' in metrics


def test_a_row_says_how_many_hosts_have_their_pool_outside_the_aggregate(sqlite_cloud):
    cloud = sqlite_cloud
    zone, storage = *named(cloud, "zone", "a"), cloud.add_aggregate("storage")
    cloud.add_host(DISK_GB=100, traits=["MISC_SHARES_VIA_AGGREGATE"], aggregates=[storage])
    cloud.add_host(VCPU=4, aggregates=[zone, storage])
    cloud.add_host(VCPU=2, DISK_GB=100, aggregates=[zone, storage])
    save(cloud, disk="resources=VCPU:1,DISK_GB:1", none="resources=VCPU:1")

    rows = cloud.get("/ext/headroom?by=zone").json["rows"]

    assert [(row["count"], row["left_out"]) for row in rows] == [(2, 1), (6, 0)]
