"""The overview keeps itself true, and shows the hosts that take no work."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab, tell_facts
from tests.support.cloud import new_uuid
from tests.support.services import write_config
from tests.support.serving import placement_serve

pytestmark = pytest.mark.system

DISABLED = "COMPUTE_STATUS_DISABLED"


def test_it_shows_no_figure_and_no_tick_once_the_server_has_gone(browser, tmp_path):
    with placement_serve(write_config(tmp_path, f"sqlite:///{tmp_path}/db")) as server:
        server.add_host("cn1", VCPU=8)
        tab = Tab(browser.new_page(), server.url)
        tab.expect_refusal("")
        tab.open()
        expect(tab.main).to_contain_text("No findings")

    expect(tab.card("Audit")).to_contain_text("Placement is not answering")
    for old in ("No findings", "0 of 8", "1 host", "more fit"):
        expect(tab.main).not_to_contain_text(old)
    tab.page.close()
    assert tab.surprises() == []


def test_it_misses_no_write_during_its_first_load_or_an_outage(tab, server):
    host = server.add_host("cn1", VCPU=8)

    def write_meanwhile(route):
        reply = route.fetch()
        server.allocate(host, VCPU=1)
        route.fulfill(response=reply)

    tab.page.route("**/ext/capacity*", write_meanwhile, times=1)
    tab.open()
    expect(tab.card("vCPU")).to_contain_text("1 of 8")

    tab.expect_refusal("ERR_CONNECTION_REFUSED")
    tab.page.route("**/ext/**", lambda route: route.abort("connectionrefused"))
    server.allocate(host, VCPU=1)
    expect(tab.card("Audit")).to_contain_text("Placement is not answering")
    tab.page.unroute("**/ext/**")
    expect(tab.card("vCPU")).to_contain_text("2 of 8")


def test_the_heat_map_keeps_the_keyboards_place_and_marks_disabled_hosts(tab, server):
    server.post("/ext/apply", {"providers": [{"names": "cn[01-60]", "inventories": {"VCPU": 8}}]})
    last = server.add_host("last", VCPU=8, traits=[DISABLED])
    tab.open()
    bands = tab.page.get_by_role("list", name="Hosts in each band")
    expect(bands).to_contain_text("disabled1")
    tab.page.get_by_role("application").press("ArrowRight")
    expect(tab.card("Hosts by fullness")).to_contain_text("cn02")

    server.allocate(last, VCPU=8)
    expect(tab.card("vCPU")).to_contain_text("8 of 488")
    server.add_host("more", VCPU=8)
    expect(tab.page.get_by_role("application", name="62 hosts")).to_be_focused()

    tab.page.keyboard.press("ArrowRight")
    tab.page.keyboard.press("Enter")
    expect(tab.page).to_have_title("cn03 · Placement")


def test_hosts_that_are_down_disabled_or_in_a_roll_are_marked_and_not_counted_on(tab, server):
    names = ("cn1", "cn2", "cn3", "cn4")
    _, out, down, _ = hosts = [server.add_host(name, VCPU=8) for name in names]
    tell_facts(server, hosts, down=[down], disabled=[out])
    runner, listed = new_uuid(), [{"name": n, "uuid": u} for n, u in zip(names, hosts, strict=True)]
    server.put("/ext/rolls/kernel", {"runner": runner, "run_by": "ada", "hosts": listed})
    steps = {
        "cn1": {"state": "done"},
        "cn2": {"state": "running"},
        "cn3": {"state": "passed_over", "reason": "It is down."},
    }
    server.post("/ext/rolls/kernel", {"runner": runner, "hosts": steps})

    tab.open()

    expect(tab.main).to_contain_text("4 hosts, 1 disabled, 1 down")
    expect(tab.main).to_contain_text("Synced with Nova just now")
    expect(tab.card("vCPU").locator("dd").first).to_have_text("16")
    tiles = tab.card("Hosts by fullness").get_by_role("link")
    expect(tiles).to_have_text(["cn10% vCPU", "cn20% disabled", "cn30% down", "cn40% vCPU"])
    expect(tab.card("Rolls")).to_contain_text("1 of 4 hosts done1 passed over")
    tab.main.get_by_text("Every host").click()
    expect(tab.rows("Rolls").nth(2)).to_have_text("cn3passed over0It is down.")
    tab.card("Rolls").get_by_role("link", name="cn2").first.click()
    expect(tab.main).to_contain_text("disabledroll kernel: its program is running")
    tab.open()
    tab.follow("1 down")
    expect(tab.rows()).to_have_count(1)
    expect(tab.rows()).to_contain_text(["cn3down"])
