"""The gauges that an operator's alerts are written on."""

from placement.api.ext.watching import monitoring
from tests.support.headroom import DISABLED, named, save
from tests.support.metrics import scrape


def lines(cloud, name):
    text = cloud.get("/metrics").text
    return {line.removeprefix(name) for line in text.splitlines() if line.startswith(name + "{")}


def test_headroom_is_by_flavor_and_zone_with_the_other_hosts_under_no_zone(sqlite_cloud):
    cloud = sqlite_cloud
    a, b = named(cloud, "zone", "a", "b")
    cloud.add_host(PGPU=4, aggregates=[a])
    cloud.add_host(PGPU=1, aggregates=[b])
    cloud.add_host(PGPU=8, aggregates=[b], traits=[DISABLED])
    save(cloud, gpu2="resources=PGPU:2")
    in_zones = {'{flavor="gpu2",zone="a"} 2.0', '{flavor="gpu2",zone="b"} 0.0'}
    assert lines(cloud, "placement_headroom") == in_zones

    cloud.add_host(PGPU=6)

    assert lines(cloud, "placement_headroom") == in_zones | {'{flavor="gpu2",zone=""} 3.0'}


def test_capacity_by_aggregate_leaves_out_disabled_hosts_and_their_children(sqlite_cloud):
    cloud = sqlite_cloud
    racks = named(cloud, "rack", "r1")
    cloud.allocate(cloud.add_host(VCPU=32, aggregates=racks), VCPU=30)
    cloud.add_host(VCPU=32, parent=cloud.add_host(aggregates=racks, traits=[DISABLED]))
    cloud.add_host(VCPU=8)

    total, labels = scrape(cloud), {"aggregate": "r1", "kind": "rack", "resource_class": "VCPU"}

    figures = [total(f"placement_aggregate_{f}", **labels) for f in ("capacity", "used", "free")]
    assert figures == [32, 30, 2]
    assert (total("placement_enabled_free"), total("placement_resource_free")) == (10, 42)


def test_projects_have_usage_and_quotas(cloud):
    host = cloud.add_host(VCPU=32, PGPU=4)
    for amount in (2, 3):
        cloud.allocate(host, VCPU=amount)
    cloud.put("/ext/quotas/project", {"resources": {"PGPU": 16}})

    assert lines(cloud, "placement_project_used") == {
        '{project_id="project",resource_class="VCPU"} 5.0',
        '{project_id="project",resource_class="PGPU"} 0.0',
    }
    assert lines(cloud, "placement_project_quota") == {
        '{project_id="project",resource_class="PGPU"} 16.0'
    }


def test_findings_are_counted_by_kind_from_zero(sqlite_cloud):
    cloud, over = sqlite_cloud, '{code="over_committed"}'
    cloud.allocate(host := cloud.add_host(VCPU=8), VCPU=4)
    assert f"{over} 0.0" in lines(cloud, "placement_audit_findings")

    cloud.set_inventories(host, VCPU=2)

    assert f"{over} 1.0" in lines(cloud, "placement_audit_findings")


def test_past_the_limit_zones_and_quotas_are_kept_and_the_rest_is_counted(
    sqlite_cloud, monkeypatch
):
    cloud = sqlite_cloud
    monkeypatch.setattr(monitoring, "MOST_SERIES", 2)
    groups = [*named(cloud, "rack", "r1", "r2"), *named(cloud, "zone", "z")]
    host = cloud.add_host(VCPU=32, aggregates=groups)
    for project, amount in (("small", 1), ("medium", 2), ("large", 3)):
        cloud.allocate(host, project_id=project, VCPU=amount)
    cloud.put("/ext/quotas/small", {"resources": {"VCPU": 4}})
    save(cloud, one="resources=VCPU:1", two="resources=VCPU:2")

    total = scrape(cloud)

    assert total("placement_aggregate_free", aggregate="z") == 26
    assert total("placement_project_used") == 1 + 3
    for name in ("placement_aggregate_free", "placement_project_used", "placement_headroom"):
        assert total("placement_omitted_series", metric=name) == 1
