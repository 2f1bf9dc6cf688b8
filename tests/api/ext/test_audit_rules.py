"""The audit reports a consumer that sits against its rules."""

from tests.support.claims import claim, consumers_of, hosts_of
from tests.support.cloud import SHARING, new_uuid
from tests.support.rules import give

DISABLED = "COMPUTE_STATUS_DISABLED"


def found(cloud, query=""):
    return {(f["code"], f["subject"]) for f in cloud.get(f"/ext/audit{query}").json["findings"]}


def test_a_consumer_whose_host_has_lost_a_required_trait_is_reported(cloud):
    hosts = [cloud.add_host(f"cn{n}", VCPU=1, traits=["CUSTOM_FAST"]) for n in range(2)]
    query = f"resources=VCPU:1&required=CUSTOM_FAST&root_required=!{DISABLED}"
    made = claim(cloud, *({"query": query, "hosts": [host]} for host in hosts))
    cloud.set_traits(hosts[1], ["CUSTOM_FAST", DISABLED])
    cloud.set_inventories(hosts[1], VCPU={"total": 4, "max_unit": 4})
    assert found(cloud) == set()

    cloud.set_traits(hosts[0], [])

    assert found(cloud) == {("against_query", consumers_of(made)[0])}
    assert found(cloud, "?host=cn1") == set()
    (finding,) = cloud.get("/ext/audit?host=cn0").json["findings"]
    assert "cn0" in finding["message"]
    assert "required=CUSTOM_FAST" in finding["message"]


def test_a_pool_is_held_to_the_query_too(sqlite_cloud):
    cloud, zone, link = sqlite_cloud, new_uuid(), new_uuid()
    cloud.add_host(VCPU=4, aggregates=[zone, link])
    pool = cloud.add_host(DISK_GB=9, traits=[SHARING], aggregates=[zone, link])
    made = claim(cloud, f"resources=VCPU:1,DISK_GB:1&member_of={zone}")
    assert found(cloud) == set()

    cloud.set_aggregates(pool, [link])

    assert found(cloud) == {("against_query", *consumers_of(made))}


def test_a_query_that_no_longer_adds_up_is_not_held_against_its_consumer(sqlite_cloud):
    consumer = sqlite_cloud.allocate(sqlite_cloud.add_host(VCPU=4), VCPU=2)

    give(sqlite_cloud, consumer, query="resources=VCPU:2&required=HW_CPU_X86_AVX")
    assert found(sqlite_cloud) == {("against_query", consumer)}
    sqlite_cloud.allocate(sqlite_cloud.providers()[0], consumer=consumer, VCPU=3)

    assert found(sqlite_cloud) == set()


def test_members_that_have_come_together_or_apart_are_reported(sqlite_cloud):
    cloud = sqlite_cloud
    hosts = [cloud.add_host(VCPU=8) for _ in range(3)]
    apart = claim(cloud, *["resources=VCPU:1"] * 3, affinity="different_hosts")
    together = claim(cloud, *["resources=VCPU:1"] * 2, affinity="same_host")
    assert found(cloud) == set()

    cloud.allocate(hosts_of(apart)[1], consumer=consumers_of(apart)[0], VCPU=1)
    elsewhere = next(host for host in hosts if host not in hosts_of(together))
    cloud.allocate(elsewhere, consumer=consumers_of(together)[0], VCPU=1)

    astray = [*consumers_of(apart)[:2], *consumers_of(together)]
    assert found(cloud) == {("against_group", consumer) for consumer in astray}
