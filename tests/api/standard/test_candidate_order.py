"""`[placement] candidate_order`: which hosts a limit keeps, and each host's first candidate."""

import pytest

from placement.model.candidates import ORDERS
from tests.support.cloud import SHARING, new_uuid

GOLD = new_uuid()
RANKING = [order for order in ORDERS if order != "varied"]


@pytest.fixture
def ordered(sqlite_cloud):
    """Sets options of the one service, which is much quicker than starting another."""
    conf = sqlite_cloud.application.service.conf
    changed = set()

    def set_order(order, **others):
        for name, value in {"candidate_order": order, **others}.items():
            conf.set_override(name, value, "placement")
            changed.add(name)
        return sqlite_cloud

    yield set_order
    for name in changed:
        conf.clear_override(name, "placement")


def add_four(cloud, parent=None):
    """By order, the provider that it puts first for one VCPU. Consumers hold four each."""
    providers = {}
    for order, total, consumers in [
        ("oldest", 8, 1),
        ("emptiest", 8, 0),
        ("fullest", 16, 3),
        ("least_waste", 9, 1),
    ]:
        providers[order] = cloud.add_host(parent=parent, VCPU=total)
        for _ in range(consumers):
            cloud.allocate(providers[order], VCPU=4)
    return providers


@pytest.mark.parametrize("order", RANKING)
def test_a_limit_keeps_the_hosts_that_come_first(sqlite_cloud, ordered, order):
    hosts = add_four(sqlite_cloud)

    assert ordered(order).candidates("resources=VCPU:1&limit=1") == [{hosts[order]: {"VCPU": 1}}]


@pytest.mark.parametrize("order", RANKING)
@pytest.mark.parametrize(
    "subtree", ["", "&required_H=CUSTOM_H&same_subtree=_H,1&group_policy=none"]
)
def test_a_hosts_first_candidate_follows_the_order(sqlite_cloud, ordered, order, subtree):
    nodes = add_four(sqlite_cloud, parent=sqlite_cloud.add_host(traits=["CUSTOM_H"]))

    first, *others = ordered(order).candidates(f"resources1=VCPU:1{subtree}")

    assert (first, len(others)) == ({nodes[order]: {"VCPU": 1}}, 3)


def test_hosts_of_any_shape_are_listed_best_first_before_any_second_candidate(
    sqlite_cloud, ordered
):
    hosts = [sqlite_cloud.add_host() for _ in range(3)]
    best, second_of_best = (sqlite_cloud.add_host(parent=hosts[2], VCPU=8) for _ in range(2))
    middle = sqlite_cloud.add_host(parent=hosts[0], VCPU=8)
    second_of_worst, worst = (sqlite_cloud.add_host(parent=hosts[1], VCPU=8) for _ in range(2))
    for provider, used in [(second_of_best, 1), (middle, 2), (worst, 5), (second_of_worst, 6)]:
        sqlite_cloud.allocate(provider, VCPU=used)

    found = ordered("emptiest").candidates("resources=VCPU:1")

    assert [uuid for (uuid,) in found] == [best, middle, worst, second_of_best, second_of_worst]


@pytest.mark.parametrize("version", ["1.12", "1.28", "1.39"])
def test_without_a_limit_every_order_gives_the_same_candidates(sqlite_cloud, ordered, version):
    rack = new_uuid()
    sqlite_cloud.add_host(traits=[SHARING], aggregates=[rack], DISK_GB=100)
    add_four(sqlite_cloud, parent=sqlite_cloud.add_host(aggregates=[rack], DISK_GB=20))
    sqlite_cloud.add_host(aggregates=[rack], VCPU=4)
    sqlite_cloud.add_host(VCPU=1, DISK_GB=10)

    for query in ("resources=VCPU:1,DISK_GB:10", "resources=DISK_GB:30", "resources=VCPU:99"):
        oldest, *others = (ordered(o).candidates(query, version=version) for o in ORDERS)
        for found in others:
            assert len(found) == len(oldest)
            assert all(candidate in found for candidate in oldest)


def test_randomizing_only_breaks_the_ties_of_an_order(sqlite_cloud, ordered):
    sqlite_cloud.allocate(sqlite_cloud.add_host(VCPU=8), VCPU=1)
    empty = {sqlite_cloud.add_host(VCPU=8) for _ in range(2)}
    cloud = ordered("emptiest", randomize_allocation_candidates=True)

    firsts = {uuid for _ in range(30) for uuid in cloud.candidates("resources=VCPU:1")[0]}

    assert firsts == empty


def search_as_scheduler(cloud, query):
    cloud.candidates(query, headers={"X-OpenStack-Request-Id": f"req-{new_uuid()}"})
    cloud.application.service.search_join.run_round()


def outgrown(cloud, query=""):
    findings = cloud.get(f"/ext/audit{query}").json["findings"]
    return [finding["message"] for finding in findings if finding["code"] == "outgrown_limit"]


def test_by_default_racks_count_after_all_other_differences(sqlite_cloud):
    def hosts_kept(limit):
        return {uuid for (uuid,) in sqlite_cloud.candidates(f"resources=VCPU:1&limit={limit}")}

    racks = [new_uuid() for _ in range(4)]
    plain = [sqlite_cloud.add_host(aggregates=[racks[n // 3]], VCPU=50 - n) for n in range(12)]
    gold = [sqlite_cloud.add_host(aggregates=[racks[0], GOLD], VCPU=9 - n) for n in range(3)]
    assert not hosts_kept(4) & set(gold)
    for number, rack in enumerate(racks):
        sqlite_cloud.put(f"/ext/aggregates/{rack}", {"name": f"r{number}", "kind": "rack"})

    assert hosts_kept(4) == {plain[0], plain[-1], gold[0], gold[-1]}
    assert hosts_kept(11) == {*gold, *plain[::3], *plain[2::3]}

    sqlite_cloud.set_traits(plain[4], ["HW_NUMA_ROOT"])
    assert plain[4] in hosts_kept(5)


def test_with_no_order_set_randomizing_is_a_uniform_sample(sqlite_cloud, ordered):
    hosts = add_four(sqlite_cloud)
    cloud = ordered("varied", randomize_allocation_candidates=True)

    firsts = {uuid for _ in range(70) for uuid in cloud.candidates("resources=VCPU:1&limit=1")[0]}

    assert firsts == set(hosts.values())


def test_the_audit_says_when_a_limit_is_below_twice_the_sorts_until_it_is_raised(cloud):
    host, *_ = add_four(cloud).values()
    for _ in range(3):
        cloud.add_host(aggregates=[GOLD], VCPU=4)

    search_as_scheduler(cloud, "resources=VCPU:1&limit=3")
    assert "limit of 3, and it takes 4" in outgrown(cloud)[0]
    assert not outgrown(cloud, f"?host={host}")

    search_as_scheduler(cloud, "resources=VCPU:1&limit=4")
    assert not outgrown(cloud)


def test_a_limit_that_cuts_only_second_candidates_hides_no_host(sqlite_cloud):
    add_four(sqlite_cloud, parent=sqlite_cloud.add_host())
    for _ in range(3):
        sqlite_cloud.add_host(DISK_GB=1)

    search_as_scheduler(sqlite_cloud, "resources=VCPU:1&limit=2")

    assert not outgrown(sqlite_cloud)


def test_the_audit_heeds_the_options_that_decide_which_hosts_are_shown(sqlite_cloud, ordered):
    add_four(sqlite_cloud)
    search_as_scheduler(sqlite_cloud, "resources=VCPU:1")

    assert not outgrown(sqlite_cloud)
    assert outgrown(ordered("oldest", max_allocation_candidates=2))
    assert not outgrown(ordered("emptiest"))
    assert not outgrown(ordered("oldest", randomize_allocation_candidates=True))


def test_before_any_search_the_audit_assumes_novas_limit_for_novas_hosts(sqlite_cloud, ordered):
    ordered("oldest")
    node = {"inventories": {"VCPU": 1}, "traits": ["COMPUTE_NODE"]}
    sqlite_cloud.post(
        "/ext/apply", {"providers": [{"name": f"cn{n}", **node} for n in range(1000)]}
    )
    last = sqlite_cloud.add_host(VCPU=1)
    assert not outgrown(sqlite_cloud)

    sqlite_cloud.set_traits(last, ["COMPUTE_NODE"])

    assert "by default have a limit of 1,000" in outgrown(sqlite_cloud)[0]
