"""Claims, counts and explanations pass over the same hosts, for the same reasons."""

import pytest

from placement.engine import rules
from tests.support.claims import claim, hosts_of, mover
from tests.support.cloud import SHARING
from tests.support.facts import KnownCloud
from tests.support.plans import destinations, plan

DISABLED = "COMPUTE_STATUS_DISABLED"
ONE = "resources=VCPU:1"


@pytest.fixture
def known(sqlite_cloud):
    return KnownCloud(sqlite_cloud)


def fit(cloud, query=None, **body):
    return cloud.post("/ext/fit", {"query": query} if query else body).json


def explain(cloud, **body):
    return cloud.post("/ext/explain", body).json


def reasons(explanation):
    return {reason["code"]: reason["hosts"] for reason in explanation["reasons"]}


def headroom(cloud, query=""):
    rows = cloud.get(f"/ext/headroom?{query}").json["rows"]
    return {(row["flavor"], (row["aggregate"] or {}).get("name")): row["count"] for row in rows}


def test_a_new_rule_is_one_function_and_one_line_and_everything_obeys_it(sqlite_cloud, monkeypatch):
    def not_on_lease(cloud, subject):
        leased = cloud.traits.having_any(["CUSTOM_LEASED"], cloud.forest.roots)
        yield rules.HostFilter("the end of the lease", ~leased)

    cloud = sqlite_cloud
    own, leased = cloud.add_host("own", VCPU=4), cloud.add_host(VCPU=64, traits=["CUSTOM_LEASED"])
    server, tenant = cloud.allocate(own, VCPU=3), cloud.allocate(leased, VCPU=1)
    cloud.put("/ext/flavors/one", {"query": ONE})

    def answers():
        survival = cloud.get("/ext/survival").json["domains"]
        reserve = {"reserve": {leased: {"resources": {"VCPU": 1}}}}
        granted = (200, 201, 409)
        return {
            "claim": claim(cloud, "resources=VCPU:2", dry_run=True, status=granted).status != 409,
            "move": claim(cloud, mover(server), dry_run=True, status=granted).status != 409,
            "reserve": claim(cloud, reserve, ttl=60, dry_run=True, status=granted).status != 409,
            "fit": fit(cloud, ONE)["count"] > 1,
            "headroom": headroom(cloud)["one", None] > 1,
            "explain": explain(cloud, flavor="one")["matching_hosts"] > 1,
            "drain": bool(plan(cloud, "drain", host="own")["moves"]),
            "room": plan(cloud, "make_room", (200, 409), query="resources=VCPU:8").status == 200,
            "survival": all(domain["survives"] for domain in survival),
            "audit": not cloud.get("/ext/audit").json["findings"],
        }

    assert set(answers().values()) == {True}

    monkeypatch.setattr(rules, "RULES", [*rules.RULES, not_on_lease])

    assert [name for name, is_unmoved in answers().items() if is_unmoved] == []
    assert "ruled out by the end of the lease" in explain(cloud, flavor="one")["summary"]
    assert "the end of the lease" in plan(cloud, "drain", host="own")["stranded"][0]["reason"]
    (finding,) = cloud.get("/ext/audit").json["findings"]
    assert (finding["code"], finding["subject"]) == ("against_rule", tenant)
    assert "the end of the lease" in finding["message"]
    assert len(cloud.candidates("resources=VCPU:2")) == 1


def test_a_disabled_host_is_passed_over_unless_the_request_requires_the_trait(cloud):
    cloud.add_host(VCPU=1)
    disabled = cloud.add_host(VCPU=8, traits=[DISABLED])
    testing = f"{ONE}&root_required={DISABLED}"

    refusal = claim(cloud, "resources=VCPU:2", status=409)

    assert "1 is disabled" in refusal.detail
    assert claim(cloud, {"query": ONE, "hosts": [disabled]}, status=409)
    assert (fit(cloud, ONE)["count"], fit(cloud, testing)["count"]) == (1, 8)
    assert hosts_of(claim(cloud, testing)) == [disabled]


def test_a_query_is_explained_as_a_search_and_says_if_only_disabled_hosts_fit(sqlite_cloud):
    cloud = sqlite_cloud
    cloud.add_host(VCPU=1)
    cloud.add_host(VCPU=8, traits=[DISABLED])
    cloud.put("/ext/flavors/two", {"query": "resources=VCPU:2"})

    some, only = explain(cloud, query=ONE), explain(cloud, query="resources=VCPU:2")
    saved = explain(cloud, flavor="two")

    assert (some["matching_hosts"], some["enabled_hosts"], some["hints"]) == (2, 1, [])
    assert (only["verdict"], only["enabled_hosts"]) == ("fits", 0)
    assert [hint["code"] for hint in only["hints"]] == ["only_disabled"]
    assert (saved["verdict"], reasons(saved)["disabled"]) == ("never", 1)


def test_a_disabled_pool_takes_nothing_new_and_a_mover_keeps_what_it_has_there(sqlite_cloud):
    cloud, storage = sqlite_cloud, sqlite_cloud.add_aggregate("storage")
    pool = cloud.add_host(DISK_GB=100, traits=[SHARING], aggregates=[storage])
    for name in ("cn1", "cn2"):
        cloud.add_host(name, VCPU=8, aggregates=[storage])
    query = f"{ONE},DISK_GB:10"
    (server,) = claim(cloud, {"query": query, "hosts": ["cn1"]}).json["members"]
    cloud.set_traits(pool, [SHARING, DISABLED])

    assert "a pool that takes nothing new" in claim(cloud, query, status=409).detail
    assert claim(cloud, "resources=DISK_GB:1", status=409)
    assert fit(cloud, query)["count"] == explain(cloud, query=query)["enabled_hosts"] == 0
    drain = plan(cloud, "drain", host="cn1")
    assert destinations(drain) == {server["consumer"]: "cn2"}
    assert pool in drain["moves"][0]["allocations"]


def test_a_host_is_in_the_aggregates_of_its_children_for_a_group_too(sqlite_cloud):
    cloud = sqlite_cloud
    racks, hosts = [cloud.add_aggregate(name, "rack") for name in ("r1", "r2")], []
    for rack in (racks[0], racks[1], racks[1]):
        hosts.append(cloud.add_host())
        cloud.add_host(parent=hosts[-1], VCPU=1, aggregates=[rack])

    made = claim(cloud, ONE, ONE, affinity={"same_aggregate": "rack"})

    assert set(hosts_of(made)) == set(hosts[1:])


@pytest.mark.parametrize(
    ("fact", "code"), [("is_down", "down"), ("is_disabled", "service_disabled")]
)
def test_a_host_whose_service_takes_no_work_counts_as_disabled_under_its_own_reason(
    known, fact, code
):
    cloud = known.cloud
    known.host("cn1", vcpus=4)
    known.host("cn2", **{fact: True})
    known.flavor("four")

    assert headroom(cloud) == {("four", None): 1}
    assert reasons(explain(cloud, flavor="four")) == {code: 1}
    assert claim(cloud, "resources=VCPU:8", status=409)
    assert len(cloud.candidates("resources=VCPU:8")) == 1

    known.say_of("cn2")

    assert headroom(cloud) == {("four", None): 5}


def test_a_projects_hosts_are_closed_to_others_and_preferred_by_it(known):
    cloud = known.cloud
    shared, own = known.host("shared", vcpus=64), known.host("own")
    known.aggregate("bank", ["own"], filter_tenant_id="bank")
    known.flavor("four")
    known.server("own")

    assert fit(cloud, flavor="four")["count"] == headroom(cloud)["four", None] == 16
    assert fit(cloud, flavor="four", project_id="bank")["count"] == 19
    assert reasons(explain(cloud, flavor="four")) == {"host_rule": 1}
    assert reasons(explain(cloud, query=ONE, project_id="other")) == {"host_rule": 1}
    assert reasons(explain(cloud, flavor="four", project_id="bank")) == {}
    assert hosts_of(claim(cloud, {"flavor": "four"}, project_id="bank")) == [own]
    assert hosts_of(claim(cloud, {"flavor": "four"}, strategy="pack")) == [shared]


def test_the_audit_names_a_server_on_a_host_that_is_closed_to_it(known):
    known.host("own", is_disabled=True)
    known.aggregate("bank", ["own"], filter_tenant_id="bank")
    known.server("own", project="bank")
    known.server("own", name="intruder")

    (finding,) = known.cloud.get("/ext/audit").json["findings"]

    assert (finding["code"], finding["name"]) == ("against_rule", "intruder")
    assert "AggregateMultiTenancyIsolation" in finding["message"]


def test_a_team_asks_only_about_its_own_project(known):
    known.host("own")
    known.aggregate("bank", ["own"], filter_tenant_id="bank")
    known.flavor("four")
    bank, other = (known.cloud.as_user("u", name, "placement_team") for name in ("bank", "other"))

    assert [fit(team, flavor="four")["count"] for team in (bank, other)] == [4, 0]
    assert other.post("/ext/explain", {"flavor": "four", "project_id": "bank"}, status=403)


def test_a_limit_on_servers_caps_counts_and_claims(known):
    cloud = known.cloud
    for name in ("cn1", "cn2"):
        known.host(name)
    known.aggregate("few", ["cn1", "cn2"], max_instances_per_host="2")
    known.flavor("one", 1)
    known.server("cn1")
    one = {"flavor": "one"}

    assert (fit(cloud, **one)["count"], fit(cloud, **one)["exact"]) == (3, True)
    assert headroom(cloud) == {("one", None): 3}
    assert "as many consumers as" in claim(cloud, *[one] * 4, strategy="pack", status=409).detail
    claim(cloud, *[one] * 3, strategy="pack")
    assert explain(cloud, **one)["verdict"] == "not_now"


def test_a_zone_is_one_row_whether_it_is_several_aggregates_or_none(known):
    for name in ("a", "b", "c"):
        known.host(name, zone="nova" if name == "c" else "west")
    for name in ("a", "b"):
        known.aggregate(f"rack-{name}", [name], availability_zone="west")
    known.flavor("four")

    assert headroom(known.cloud, "by=zone") == {("four", "nova"): 4, ("four", "west"): 8}
    assert 'placement_headroom{flavor="four",zone="west"} 8' in known.cloud.get("/metrics").text


def test_a_count_that_cannot_be_known_is_marked_wherever_it_is_shown(known):
    cloud = known.cloud
    known.host("cn1")
    known.flavor("numa", specs={"hw:numa_nodes": "2"})
    known.flavor("too-large", 32, {"hw:numa_nodes": "2"})
    known.flavor("plain")

    def marks(answer):
        return answer["upper_bound"], answer["unknown"]

    rows = {row["flavor"]: row for row in cloud.get("/ext/headroom").json["rows"]}
    for name, unknown in {"numa": ["NUMA topology"], "too-large": [], "plain": []}.items():
        for answer in (rows[name], fit(cloud, flavor=name), explain(cloud, flavor=name)):
            assert marks(answer) == (bool(unknown), unknown)
    assert rows["numa"]["exact"] is fit(cloud, flavor="numa")["exact"] is False
    gauges = cloud.get("/metrics").text
    assert 'placement_headroom_upper_bound{flavor="numa"} 1' in gauges
    assert 'placement_headroom_upper_bound{flavor="plain"} 0' in gauges


def test_answers_say_how_old_the_last_sync_is(sqlite_cloud):
    def ages():
        answers = fit(sqlite_cloud, ONE), explain(sqlite_cloud, query=ONE)
        return {each["sync_age"] for each in (*answers, sqlite_cloud.get("/ext/headroom").json)}

    assert ages() == {None}
    KnownCloud(sqlite_cloud)
    assert all(0 <= age < 600 for age in ages())


@pytest.mark.parametrize(
    ("specs", "is_refused"),
    [
        ({"pci_passthrough:alias": "a100:1"}, True),
        ({"accel:device_profile": "fpga"}, True),
        ({"capabilities:cpu_info:features": "<in> avx2"}, True),
        ({"aggregate_instance_extra_specs:ssd": "true"}, True),
        ({"xpu_arch": "radeon"}, True),
        ({"resource:VGPU": "1"}, True),
        ({"trait:CUSTOM_FAST": "yes"}, True),
        ({"hw:numa_nodes": "2", "hw:mem_page_size": "large"}, False),
        ({"quota:cpu_shares": "512", "hw_rng:allowed": "true", "hide_hypervisor_id": "1"}, False),
    ],
)
def test_a_claim_refuses_hardware_that_is_not_in_its_query(sqlite_cloud, specs, is_refused):
    sqlite_cloud.add_host(VCPU=8, MEMORY_MB=8, traits=["COMPUTE_ACCELERATORS"])
    asked = {"flavor": {"vcpus": 1, "ram": 1, "extra_specs": specs}}

    reply = claim(sqlite_cloud, asked, status=400 if is_refused else 201)

    assert not is_refused or (next(iter(specs)) in reply.detail and "--no-strict" in reply.detail)
    assert claim(sqlite_cloud, asked, strict=False).json["hints"]
    assert fit(sqlite_cloud, **asked)["count"]


@pytest.mark.parametrize(
    ("saved", "plus"),
    [
        ("", "member_of=rack1"),
        ("", "required=CUSTOM_FAST"),
        ("&required=CUSTOM_FAST", "member_of=rack1"),
        ("", "member_of=rack1&required=CUSTOM_FAST"),
    ],
)
def test_a_saved_flavor_of_repeats_takes_conditions_as_its_query_does(sqlite_cloud, saved, plus):
    cloud, rack = sqlite_cloud, sqlite_cloud.add_aggregate("rack1")
    for aggregates, fast in (([rack], 2), ([rack], 1), ([], 2), ([], 0)):
        host = cloud.add_host(aggregates=aggregates)
        for card in range(2):
            cloud.add_host(parent=host, PGPU=1, traits=["CUSTOM_FAST"] * (card < fast))
    query = f"resources=PGPU:2x1{saved}"
    cloud.put("/ext/flavors/g2", {"query": query})
    expected = 1 if "FAST" in query + plus and "rack1" in plus else 2

    assert explain(cloud, flavor="g2", plus=plus)["matching_hosts"] == expected
    assert explain(cloud, query=f"{query}&{plus}")["matching_hosts"] == expected
