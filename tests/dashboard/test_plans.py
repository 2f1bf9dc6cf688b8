"""Plans, handing them over, and what-ifs."""

import json
import os
import re
import subprocess
import time

import pytest
from playwright.sync_api import expect

from placement.text.units import shown_time
from tests.support import machine
from tests.support.browser import tell_facts
from tests.support.claims import claim
from tests.support.rules import give

pytestmark = pytest.mark.system


def test_a_plan_is_drawn_as_waves_with_what_is_lost(tab, server):
    old = server.add_host("old", VCPU=8, traits=["CUSTOM_GEN5"])
    server.add_host("new", VCPU=8)
    for _ in range(2):
        server.allocate(old, VCPU=2)
    tab.open("plans")

    tab.field("Hosts").fill("ol*")
    tab.field("Moves at once").fill("1")
    tab.press("Plan")

    for wave in ("Wave 1", "Wave 2"):
        expect(tab.rows(wave)).to_contain_text(["oldnewliveCUSTOM_GEN5"])
    tab.field("Losses").select_option("Forbid")
    tab.press("Plan")
    expect(tab.rows("Stranded")).to_contain_text(["only by losing CUSTOM_GEN5"] * 2)


def test_a_drain_plan_shows_moves_and_the_stranded(tab, server):
    host = server.add_host("cn1", VCPU=16)
    small, large = server.allocate(host, VCPU=2), server.allocate(host, VCPU=8)
    server.add_host("cn2", VCPU=4)
    before = server.snapshot()
    tab.open("hosts/cn1")

    tab.follow("Plan a drain")

    expect(tab.rows("Wave 1")).to_have_text([f"{small[:8]}2 vCPUcn1cn2live"])
    expect(tab.rows("Stranded")).to_have_text([re.compile(f"{large[:8]}.*too little free VCPU")])
    assert server.snapshot() == before


def printed_plan(tab, server):
    """What the page's command plans, when it is run without Nova."""
    line = tab.card("Carry it out").locator("code").first.text_content().replace(" --nova", "")
    line = re.sub(r"^placement \S+", rf"\g<0> --json --url {server.url} --token admin", line)
    path = os.pathsep.join([str(machine.SCRIPTS), os.environ["PATH"]])
    done = subprocess.run(["bash", "-c", line], env={"PATH": path}, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def downloaded(tab):
    with tab.page.expect_download() as download:
        tab.press("Download")
    return json.loads(download.value.path().read_text())


ODD = "-it's $(odd)"
FLAVOR = '{"name": "it\'s", "vcpus": 8, "ram": 1}'


@pytest.mark.parametrize(
    ("kind", "typed"),
    [
        ("drain", {"Hosts": ODD, "Only to hosts": "cn3", "Restarts": "Both", "Moves in all": "5"}),
        ("make_room", {"Query or flavor": FLAVOR, "On host": "cn3", "Losses": "Forbid"}),
        (
            "consolidate",
            {"In aggregate": "r1,r2", "Survive the loss of": "none"},
        ),
        (
            "rebalance",
            {"Strategy": "Spread", "With traits": "!hw_cpu_x86_avx"},
        ),
    ],
    ids=["drain", "make_room", "consolidate", "rebalance"],
)
def test_a_plans_command_makes_the_plan_that_was_downloaded(tab, server, kind, typed):
    r1, r2 = (server.add_aggregate(name, "rack") for name in ("r1", "r2"))
    for name, rack, consumers in ((ODD, r1, 5), ("cn2", r2, 1), ("cn3", r2, 1)):
        host = server.add_host(name, VCPU=8, MEMORY_MB=8, aggregates=[rack])
        for _ in range(consumers):
            server.allocate(host, VCPU=1)
    tab.open(f"plans/{kind}")

    tab.fill_in(typed)
    tab.press("Plan")

    plan = downloaded(tab)
    expect(tab.card("Carry it out")).to_contain_text(f"Planned at {plan['planned_at']}")
    assert plan["moves"]
    assert printed_plan(tab, server)["moves"] == plan["moves"]


def test_a_plans_link_says_that_it_plans_anew_and_a_plan_keeps_its_own_usage(tab, server):
    old, _ = server.add_host("old", VCPU=8), server.add_host("new", VCPU=8)
    consumer = server.allocate(old, VCPU=4)

    def free_meanwhile(route):
        reply = route.fetch()
        server.delete(f"/allocations/{consumer}")
        route.fulfill(response=reply)

    tab.page.route("**/ext/drain", free_meanwhile, times=1)
    tab.open("plans/drain?host=old")
    expect(tab.card("Before and after")).to_contain_text("oldvCPU50%0%")
    expect(tab.main).not_to_contain_text("This is a new plan")
    first = downloaded(tab)["planned_at"]

    tab.page.reload()

    expect(tab.main).to_contain_text(f"This is a new plan, and may differ from the one of {first}")


def test_consolidation_lists_every_host_that_is_empty_already(tab, server):
    server.post("/ext/apply", {"providers": [{"names": "cn[01-25]", "inventories": {"VCPU": 8}}]})
    for name in ("a", "b"):
        server.allocate(server.add_host(name, VCPU=8), VCPU=2)
    tab.open("plans/consolidate?run=1&survive=none")

    expect(tab.main).to_contain_text("1 move would empty 1 host")
    tab.press("and 5 more")

    expect(tab.main.get_by_role("link", name="cn")).to_have_count(25)


def test_a_rebalance_that_leaves_an_over_commit_gets_no_tick(tab, server):
    host = server.add_host("cn1", VCPU=8)
    give(server, server.allocate(host, VCPU=8), pinned=True)
    server.set_inventories(host, VCPU=4)
    busy, _ = server.add_host(VCPU=8), server.add_host(VCPU=8)
    for _ in range(4):
        server.allocate(busy, VCPU=2)

    tab.open("plans/rebalance?run=1")

    expect(tab.main.get_by_role("status")).to_contain_text("Not all is mended.")
    expect(tab.main.locator(".notice.good")).to_have_count(0)


def test_a_move_has_its_servers_name_its_method_and_what_is_unknown(tab, server):
    up, down, _ = hosts = [server.add_host(n, VCPU=8, MEMORY_MB=8) for n in ("up", "dead", "new")]
    web, idle, lost = (server.allocate(host, VCPU=1, MEMORY_MB=1) for host in (up, up, down))
    servers = {web: ("web-1", "ACTIVE"), idle: ("idle-1", "SHUTOFF"), lost: ("lost-1", "ACTIVE")}
    tell_facts(server, hosts, down=[down], servers=servers, specs={"hw:numa_nodes": "2"})
    tab.open("plans/drain?hosts=up,dead")

    expect(tab.rows("Stranded")).to_have_text([re.compile("lost-1.*--evacuate")])
    tab.field("Restarts").select_option("Evacuate down hosts")
    tab.press("Plan")

    for name, method in (("web-1", "live"), ("idle-1", "cold"), ("lost-1", "evacuate")):
        expect(tab.rows().filter(has_text=name)).to_contain_text(f"new{method}")
    expect(tab.main).to_contain_text(re.compile("This is an upper bound.*NUMA"))
    expect(tab.main).to_contain_text("Synced with Nova just now")
    expect(tab.main.locator(".notice.good")).to_have_count(0)
    tab.follow("web-1")
    expect(tab.page).to_have_title("web-1 · Placement")


def test_a_mistake_is_told_under_its_fields_label(tab, server):
    server.add_host("cn1", VCPU=8)
    tab.expect_refusal(400)

    for view, said in (
        ("plans/rebalance?run=1&hosts=cn9", "cn9"),
        (f"plans/rebalance?run=1&hosts={'x' * 300}", "Hosts: 'xxx"),
        ("consumers?consumer=abc", "Consumer: 'abc' is not"),
    ):
        tab.open(view)
        alert = tab.main.get_by_role("alert").first
        expect(alert).to_contain_text(said)
        expect(alert).not_to_contain_text(re.compile("among|schema"))


def test_hosts_to_remove_may_be_a_pattern_and_must_exist(tab, server):
    for name in ("old1", "old2", "new"):
        server.add_host(name, VCPU=8)
    tab.open("plans/what_if")

    tab.fill_in({"Remove hosts": "old*", "Add hosts like": "old1"})
    tab.press("Compare")
    expect(tab.main).to_contain_text("2 hosts removed: old1 old2")

    tab.expect_refusal(400)
    tab.fill_in({"Remove hosts": "old1, odl2"})
    tab.press("Compare")
    expect(tab.main.get_by_role("alert")).to_contain_text("odl2")


def test_a_booking_is_not_shown_as_a_running_server(tab, server):
    server.add_host("old", VCPU=8)
    claim(server, "resources=VCPU:4", start=shown_time(time.time() + 3600), duration=60)
    server.add_host("new", VCPU=8)

    tab.open("plans/drain?hosts=old")

    expect(tab.rows("Wave 1")).to_have_text([re.compile("Promised room.*oldnewrebook", re.I)])


def test_a_what_if_stands_beside_today_from_the_form_or_a_file(tab, server):
    for name in ("cn1", "cn2"):
        server.allocate(server.add_host(name, VCPU=8), VCPU=6)
    server.put("/ext/flavors/small", {"query": "resources=VCPU:2"})
    before = server.snapshot()
    tab.open("plans/what_if")

    tab.fill_in({"Remove hosts": "cn1", "Add hosts like": "cn2", "How many hosts": "2"})
    tab.fill_in({"Add work": "small", "How many of it": "3"})
    tab.press("Compare")

    expect(tab.main).to_contain_text("Everything has a place. 3 hosts, from 2 today, after 1 move.")
    expect(tab.main).to_contain_text("2 hosts added: what-if-1 what-if-2")
    expect(tab.main).to_contain_text("1 host removed: cn1")
    expect(tab.rows("Capacity")).to_have_text(["vCPU4675%75%"])
    expect(tab.rows("Headroom")).to_have_text(["small23"])
    expect(tab.rows("Survival").filter(has_text="cn1")).to_have_text("cn11 strandednot there")

    tab.open("plans/what_if")
    tab.page.locator("textarea").fill("providers:\r\n  - {name: cn1, absent: true}\r\n")
    tab.press("Compare")
    expect(tab.main).to_contain_text("1 would be stranded.")
    expect(tab.rows("Stranded")).to_have_count(1)

    tab.expect_refusal(400)
    tab.page.locator("textarea").fill("providers:\n  - {name: cn1, absnt: true}")
    tab.press("Compare")
    expect(tab.main.get_by_role("alert")).to_contain_text("Did you mean absent?")
    assert server.snapshot() == before
