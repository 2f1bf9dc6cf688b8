"""Headroom, survival, plans, rules and quotas."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import tell_facts
from tests.support.claims import claim, consumers_of
from tests.support.cloud import SHARING
from tests.support.rules import give

pytestmark = pytest.mark.system


@pytest.fixture
def zones(server):
    """Zone a has two hosts, each half full. Zone b has one, which is full."""
    a, b, rack = (
        server.add_aggregate("a", "zone"),
        server.add_aggregate("b", "zone"),
        server.add_aggregate("r1", "rack"),
    )
    for name, aggregates, used in (("a1", [a, rack], 4), ("a2", [a], 4), ("b1", [b], 8)):
        server.allocate(server.add_host(name, VCPU=8, aggregates=aggregates), VCPU=used)


@pytest.mark.usefixtures("zones")
def test_aggregates_go_by_their_names_and_group_the_heat_map(tab):
    tab.open()

    heat_map = tab.card("Hosts by fullness")
    expect(heat_map.get_by_role("group", name="b")).to_contain_text("b1100%")
    expect(tab.rows("By aggregate").get_by_role("link")).to_have_text(["a", "b", "r1"])
    tab.field("Group by").select_option("rack")
    expect(heat_map.get_by_role("heading", level=3)).to_have_text(
        ["r1 1 host", "In no rack 2 hosts"]
    )

    tab.follow("a1")
    expect(tab.card("Aggregates").get_by_role("link")).to_contain_text(["rack r1"])
    expect(tab.card("History")).to_contain_text(re.compile("Gained aggregates (a r1|r1 a)"))


def test_the_overview_leads_with_the_scarcest_class_and_follows_events(tab, server):
    host = server.add_host("cn1", VCPU=8, MEMORY_MB=8, DISK_GB=8, VGPU=8, CUSTOM_RARE_THING=2)
    with tab.page.expect_request("**/ext/events?after=*"):
        tab.open()

    server.allocate(host, CUSTOM_RARE_THING=2)

    expect(tab.main.get_by_role("region").first).to_contain_text("100%CUSTOM_RARE_THING2 of 2")
    tab.open("explain")
    calls = len(tab.api_calls())
    server.allocate(host, VCPU=1)
    tab.open("claims")
    assert {"/ext/claims" in call for call in tab.api_calls()[calls:]} == {True}


@pytest.mark.usefixtures("zones")
def test_headroom_is_a_table_of_flavors_by_zone(tab, server):
    for name, size in (("small", 2), ("large", 8)):
        server.put(f"/ext/flavors/{name}", {"query": f"resources=VCPU:{size}"})
    tab.open("headroom")

    expect(tab.rows()).to_have_text(["largenonenone", "small4none"])
    tab.field("By").select_option("the whole cloud")
    expect(tab.rows()).to_have_text(["largenone", "small4"])
    tab.follow("small")
    expect(tab.main).to_contain_text("It fits. 2 of 3 hosts")


@pytest.mark.usefixtures("zones")
def test_survival_names_what_could_not_be_lost_and_leads_to_its_drain(tab):
    tab.open("survival")

    expect(tab.main).to_contain_text("For 1 of 3 hosts, a failure would strand consumers.")
    expect(tab.rows().first).to_contain_text("b11 stranded")
    tab.field("Lose each").select_option("rack")
    expect(tab.rows()).to_contain_text(["r1survives"])
    tab.follow("Plan a drain")
    expect(tab.rows("Wave 1")).to_contain_text(["a1a2"])


@pytest.mark.usefixtures("zones")
def test_an_explanation_leads_to_making_room(tab, server):
    before = server.snapshot()
    tab.open("explain?request=resources%3DVCPU:8")

    tab.follow("Make room")

    expect(tab.main).to_contain_text("After 1 move, it fits on")
    changes = tab.card("Before and after").get_by_role("listitem")
    expect(changes).to_contain_text(["vCPU50%0%", "vCPU50%100%"])
    assert server.snapshot() == before


def test_a_consumers_page_has_its_rules_exact_amounts_and_history(tab, server):
    zone = server.add_aggregate("east", "zone")
    host = server.add_host("cn1", MEMORY_MB=8192, aggregates=[zone])
    (consumer,) = consumers_of(claim(server, "resources=MEMORY_MB:3073&member_of=east"))
    give(server, consumer, pinned=True, labels={"name": "db-1"})
    server.allocate(host, consumer=consumer, project_id="other", user_id="user", MEMORY_MB=3073)
    tab.open("consumers")

    tab.follow("db-1")

    expect(tab.page).to_have_title("db-1 · Placement")
    expect(tab.rows("Holds")).to_have_text(["Memory3,073 MiBcn1cn1"])
    expect(tab.card("Rules")).to_contain_text("member_of=east")
    expect(tab.card("Rules")).to_contain_text("Yes: no plan moves it")
    expect(tab.rows("History").first).to_contain_text("changed project project → other")


def test_a_count_that_rests_on_the_unknown_is_marked_wherever_it_is_shown(tab, server):
    hosts = [server.add_host(VCPU=8, MEMORY_MB=8) for _ in range(2)]
    consumer, specs = server.allocate(hosts[0], VCPU=1, MEMORY_MB=1), {"hw:numa_nodes": "2"}
    tell_facts(server, hosts, servers={consumer: ("web-1", "ACTIVE")}, specs=specs)
    server.put("/ext/flavors/numa", {"flavor": {"vcpus": 4, "ram": 4, "extra_specs": specs}})

    for view, said in (
        ("headroom", "at most 3"),
        ("explain?request=numa", "It may fit."),
        ("survival", "may survive"),
        ("plans/make_room?request=numa", "It fits already"),
        ("plans/what_if?request=numa", "Everything has a place"),
    ):
        tab.open(view)
        expect(tab.main).to_contain_text(said)
        expect(tab.main).to_contain_text(re.compile("This is an upper bound.*NUMA"))
        expect(tab.main).to_contain_text("Synced with Nova just now")
        expect(tab.main.locator(".notice.good")).to_have_count(0)


def test_headroom_says_which_hosts_a_zone_leaves_out_for_their_pool(tab, server):
    zone, storage = server.add_aggregate("a", "zone"), server.add_aggregate("storage")
    server.add_host("ceph", traits=[SHARING], aggregates=[storage], DISK_GB=100)
    server.add_host(VCPU=8, aggregates=[zone, storage])
    server.put("/ext/flavors/small", {"query": "resources=VCPU:2,DISK_GB:1"})

    tab.open("headroom")

    expect(tab.rows()).to_have_text(["smallnone1 host left out"])
    expect(tab.main).to_contain_text("pool is not in the aggregate")


def test_a_quota_shows_every_limit_and_the_history_narrows_by_host_and_project(tab, server):
    limits = dict.fromkeys(("VCPU", "PCPU", "MEMORY_MB", "DISK_GB", "VGPU", "PGPU"), 4)
    server.put("/ext/quotas/web", {"resources": limits})
    for name in ("cn1", "cn2"):
        node = server.add_host(parent=server.add_host(name), VCPU=8)
        for project in ("web", "ci"):
            server.allocate(node, project_id=project, VCPU=1)

    tab.open("quotas")
    expect(tab.rows().locator(".meter")).to_have_count(6)
    tab.open("history")
    tab.enter("Project", "web")
    expect(tab.rows()).to_have_count(3)
    tab.enter("Host", "cn2")
    expect(tab.rows()).to_have_count(1)
