"""Where a group's members, and a zone's hosts, count as being."""

from tests.support.claims import claim, consumers_of, hosts_of, mover
from tests.support.cloud import SHARING, new_uuid
from tests.support.rules import give

APART = {"name": "db", "affinity": "different_hosts"}


def drain(cloud, host):
    return cloud.post("/ext/drain", {"host": host}).json


def test_a_place_that_an_unfinished_move_could_go_back_to_is_not_given_to_its_group(cloud):
    hosts = [cloud.add_host(VCPU=8) for _ in range(3)]
    first, second = (cloud.allocate(host, VCPU=1) for host in hosts[:2])
    give(cloud, first, second, group=APART)
    moving = claim(cloud, mover(first))
    assert hosts_of(moving) == [hosts[2]]

    claim(cloud, mover(second), status=409)
    assert drain(cloud, hosts[1])["moves"] == []

    cloud.post(f"/ext/claims/{moving.json['uuid']}/confirm")
    assert hosts_of(claim(cloud, mover(second))) == [hosts[0]]


def test_a_member_on_two_hosts_takes_up_both(sqlite_cloud):
    hosts = [sqlite_cloud.add_host(VCPU=8) for _ in range(3)]
    spread = sqlite_cloud.allocate({host: {"VCPU": 1} for host in hosts[:2]})
    give(sqlite_cloud, spread, sqlite_cloud.allocate(hosts[2], VCPU=1), group=APART)

    assert drain(sqlite_cloud, hosts[2])["moves"] == []


def test_a_member_that_holds_only_a_pool_ties_its_group_to_no_host(sqlite_cloud):
    cloud, shared = sqlite_cloud, [new_uuid()]
    for _ in range(2):
        cloud.add_host(VCPU=8, aggregates=shared)
    cloud.add_host(DISK_GB=8, traits=[SHARING], aggregates=shared)
    made = claim(cloud, "resources=VCPU:1", "resources=DISK_GB:1", affinity="same_host")

    assert cloud.get("/ext/audit").json["findings"] == []
    (move,) = drain(cloud, hosts_of(made)[0])["moves"]
    assert move["consumer"] == consumers_of(made)[0]


def test_a_host_is_not_in_the_zones_that_its_pool_serves(sqlite_cloud):
    cloud = sqlite_cloud
    east, west = (cloud.add_aggregate(name, "zone") for name in ("east", "west"))
    home, other = (cloud.add_host(VCPU=8, aggregates=[zone]) for zone in (east, west))
    cloud.add_host(parent=other, DISK_GB=8, traits=[SHARING], aggregates=[east, west])
    cloud.allocate(home, VCPU=1)

    assert drain(cloud, home)["moves"] == []
    domains = cloud.get("/ext/survival?each=zone").json["domains"]
    assert {d["name"]: (d["survives"], d["consumers"]) for d in domains}["east"] == (True, 1)
