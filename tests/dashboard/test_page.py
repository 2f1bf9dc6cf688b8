"""What holds for every view: tokens, states, hostile text, prefixes, themes and the keyboard."""

from urllib.parse import quote

import pytest
from playwright.sync_api import Route, expect

from tests.support.browser import Tab
from tests.support.claims import claim
from tests.support.cloud import new_uuid
from tests.support.services import Server

EMPTY_VIEWS = {
    "": "No hosts yet",
    "hosts": "There are none yet",
    "headroom": "No saved flavors",
    "survival": "Nothing to lose",
    "plans": "Fill in the form",
    "explain": "Ask about",
    "refusals": "No refusals",
    "consumers": "Nothing is allocated yet",
    "claims": "None has been made",
    "quotas": "No quotas",
    "audit": "No findings",
    "history": "Nothing has been written yet",
}
MARKUP = "<img src=x onerror=alert(1)>\"'&amp;/../?#%"


def test_the_link_signs_in_and_its_token_leaves_the_address(tab: Tab, server: Server) -> None:
    server.add_host("cn1", VCPU=8)

    tab.page.goto(f"{server.url}/dashboard#token=admin%3Aproject")

    expect(tab.card("vCPU")).to_contain_text("0 of 8")
    assert tab.page.url == f"{server.url}/dashboard/#/"
    tab.page.get_by_role("button", name="Sign out").click()
    tab.page.reload()
    expect(tab.field("Token")).to_be_focused()


def test_a_token_reaches_other_tabs_only_if_it_is_kept(tab: Tab) -> None:
    tab.open()
    assert tab.page.evaluate("localStorage.length") == 0
    tab.page.get_by_role("button", name="Sign out").click()

    tab.field("Keep it in this browser, for other tabs too").check()
    tab.sign_in("admin")
    with tab.page.context.new_page() as other:
        other.goto(tab.page.url)
        other.get_by_role("button", name="Sign out").click()

    assert tab.page.evaluate("localStorage.length") == 0


def test_a_refused_token_is_asked_for_again_without_losing_the_view(tab: Tab) -> None:
    tab.expect_refusal(401)
    tab.page.route("**/ext", lambda route: route.continue_(headers={}), times=1)
    tab.open("claims")
    expect(tab.main).to_contain_text("did not accept that token")

    tab.sign_in("tökén…")
    expect(tab.main).to_contain_text("That is not a token")
    tab.sign_in(" admin ")
    expect(tab.main).to_contain_text("No claims")


def test_a_token_without_rights_is_told_so(tab: Tab) -> None:
    tab.expect_refusal(403)
    tab.open("hosts", token="stranger")
    expect(tab.main.get_by_role("alert")).to_contain_text("This token may not see this")


def test_a_view_says_that_it_is_loading_or_that_the_server_is_down(
    tab: Tab, server: Server
) -> None:
    server.add_host("cn1", VCPU=8)
    tab.open("explain")
    waiting: list[Route] = []
    tab.page.route("**/ext/hosts*", lambda route: waiting.append(route), times=1)
    tab.expect_refusal("ERR_CONNECTION_REFUSED")

    with tab.page.expect_request("**/ext/hosts*"):
        tab.page.get_by_role("link", name="Hosts").click()
    expect(tab.main.get_by_role("status", name="Loading")).to_be_visible()
    waiting[0].abort("connectionrefused")
    expect(tab.main.get_by_role("alert")).to_contain_text("Placement is not answering")

    tab.press("Try again")
    expect(tab.rows()).to_contain_text(["cn1"])


def test_a_view_that_could_not_be_fetched_is_tried_again(tab: Tab) -> None:
    tab.page.route("**/views/claims.js", lambda route: route.abort("connectionrefused"), times=1)
    tab.expect_refusal("ERR_CONNECTION_REFUSED")
    tab.open("claims")
    expect(tab.main.get_by_role("alert")).to_contain_text("Placement is not answering")

    tab.press("Try again")

    expect(tab.main).to_contain_text("No claims")


def test_every_view_of_an_empty_cloud_says_so(tab: Tab) -> None:
    for view, said in EMPTY_VIEWS.items():
        tab.open(view)
        expect(tab.main).to_contain_text(said)
        expect(tab.main.get_by_role("alert")).to_have_count(0)


def test_a_wrong_address_or_filter_is_explained(tab: Tab) -> None:
    tab.expect_refusal("40[04]")
    for view, said in (
        ("nowhere", "No such page"),
        ("hosts/gone%", "No provider has the name or UUID 'gone%'"),
        ("hosts?trait=custom_nope", "CUSTOM_NOPE"),
    ):
        tab.open(view)
        expect(tab.main).to_contain_text(said)


def test_hostile_names_stay_text_and_within_a_narrow_screen(tab: Tab, server: Server) -> None:
    name = f"{MARKUP}\u202e{'w' * 150}"
    host = server.add_host(name, VCPU=8, **{f"CUSTOM_{'W' * 200}": 1})
    other = server.add_host("__proto__", VCPU=8)
    server.allocate({host: {"VCPU": 1}, other: {"VCPU": 1}}, project_id=MARKUP, user_id=MARKUP)
    claim(server, {"query": "resources=VCPU:1", "hosts": [name]}, project_id=MARKUP)
    tab.page.set_viewport_size({"width": 360, "height": 700})
    explain = f"explain?request={quote('resources=VCPU:8')}"
    views = ("", "hosts", "consumers", "claims", "audit", "history", explain)

    for view in (*views, f"hosts/{host}/drain", f"hosts/{quote(name, safe='')}"):
        tab.open(view)
        expect(tab.main).to_contain_text(f"{MARKUP}\\u202ewww")
        expect(tab.main.locator("img")).to_have_count(0)
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 360, view

    tab.press("Disable")
    tab.answer("Disable")
    expect(tab.page.get_by_text(f"Disabled {MARKUP}")).to_be_visible()
    tab.open("hosts")
    tab.field("Search").fill(MARKUP)
    expect(tab.rows()).to_have_count(1)


def test_it_works_under_a_prefix(tab: Tab, server: Server) -> None:
    server.add_host("cn1", VCPU=8)
    tab.root = f"{server.url}/placement"
    tab.page.set_extra_http_headers({"SCRIPT_NAME": "/placement"})  # gunicorn mounts us there.

    tab.page.goto(f"{tab.root}/dashboard#token=admin")
    tab.follow("cn1")

    expect(tab.card("Providers")).to_contain_text("0 of 8")


def test_the_theme_follows_the_system_until_it_is_switched(tab: Tab) -> None:
    dark, light = "rgb(14, 17, 24)", "rgb(245, 246, 249)"
    body, switch = tab.page.locator("body"), tab.page.get_by_role("button", name="Light or dark")
    tab.page.emulate_media(color_scheme="dark")
    tab.open("explain")
    expect(body).to_have_css("background-color", dark)

    switch.click()
    tab.page.reload()
    expect(body).to_have_css("background-color", light)

    switch.click()
    tab.page.emulate_media(color_scheme="light")
    expect(body).to_have_css("background-color", light)
    assert tab.page.evaluate("localStorage.length") == 0


def test_the_keyboard_alone_finds_and_disables_a_host(tab: Tab, server: Server) -> None:
    host = server.add_host("cn1", VCPU=8)
    tab.open("hosts")

    for stop in (tab.main.get_by_role("link"), tab.main.get_by_role("button", name="Disable")):
        expect(stop).to_be_visible()
        for _ in range(12):
            tab.page.keyboard.press("Tab")
            if stop.evaluate("stop => stop === document.activeElement"):
                break
        tab.page.keyboard.press("Enter")
    expect(tab.dialog.get_by_role("button", name="Cancel")).to_be_focused()
    tab.page.keyboard.press("Tab")
    tab.page.keyboard.press("Enter")

    expect(tab.main.get_by_role("button", name="Enable")).to_be_visible()
    assert server.traits(host) == {"COMPUTE_STATUS_DISABLED"}


def test_each_region_and_view_recovers_from_an_outage(tab, server):
    server.add_host("cn1", VCPU=8, aggregates=[new_uuid()])
    tab.expect_refusal("ERR_CONNECTION_REFUSED")
    for pattern in ("**/ext/capacity*", "**/views/quotas.js"):
        tab.page.route(pattern, lambda route: route.abort("connectionrefused"), times=1)
    tab.open()

    tab.card("By aggregate").get_by_role("button", name="Try again").click()
    expect(tab.rows("By aggregate")).to_have_count(1)
    tab.open("quotas")
    expect(tab.main.get_by_role("alert")).to_contain_text("Placement is not answering")
    tab.page.get_by_role("button", name="Refresh").click()
    expect(tab.main).to_contain_text("No project has one.")


def test_signing_out_reaches_a_second_tab_in_words(tab, server):
    tab.page.goto(f"{server.url}/dashboard/#/claims")
    tab.field("Keep it in this browser, for other tabs too").check()
    tab.sign_in(f"{server.url}/dashboard/#token=admin")
    expect(tab.main).to_contain_text("None has been made.")

    with tab.page.context.new_page() as other:
        other.goto(tab.page.url)
        other.get_by_role("button", name="Sign out").click()

    expect(tab.main).to_contain_text("You have signed out in another tab.")


def test_an_old_link_does_not_cost_a_good_token(tab, server):
    server.add_host("cn1", VCPU=8)
    tab.open("claims")
    tab.expect_refusal(401)

    def refuse_old(route):
        is_old = route.request.headers["x-auth-token"] == "old"
        route.continue_(**({"headers": {}} if is_old else {}))

    tab.page.route("**/ext", refuse_old)
    tab.page.goto(f"{server.url}/dashboard/#token=old")

    expect(tab.page.get_by_text("your earlier one is still in use")).to_be_visible()
    expect(tab.card("vCPU")).to_contain_text("0 of 8")


def test_back_and_refresh_keep_the_pages_that_were_shown(tab, server):
    server.post("/ext/apply", {"providers": [{"names": "cn[01-60]", "inventories": {"VCPU": 1}}]})
    tab.open("hosts")
    tab.press("Show more")

    tab.follow("cn60")
    expect(tab.card("Providers")).to_be_visible()
    tab.page.go_back()
    expect(tab.rows()).to_have_count(60)
    server.add_host("cn61", VCPU=1)
    tab.page.get_by_role("button", name="Refresh").click()

    expect(tab.rows()).to_have_count(61)


@pytest.mark.parametrize("width", [768, 800, 1024, 1200])
def test_the_usual_four_classes_fit_side_by_side_on_a_tablet(tab, server, width):
    host = server.add_host("cn1", VCPU=128, MEMORY_MB=253_952, DISK_GB=3500, VGPU=16)
    server.allocate(host, VCPU=50, MEMORY_MB=200_704, DISK_GB=1000, VGPU=12)
    tab.page.set_viewport_size({"width": width, "height": 700})

    tab.open("")
    cards = tab.main.locator(".class")
    expect(cards).to_have_count(4)
    assert len(set(cards.evaluate_all("cards => cards.map(card => card.offsetTop)"))) == 1

    tab.open("hosts")
    expect(tab.rows()).to_have_count(1)
    assert tab.main.locator(".table").evaluate("table => table.scrollWidth <= table.clientWidth")


@pytest.mark.parametrize("width", [768, 900, 1100])
def test_the_figures_of_the_host_list_do_not_overlap(tab, server, width):
    sizes = {"VCPU": 12_000, "MEMORY_MB": 1_500_000, "DISK_GB": 900_000, "CUSTOM_LONG_NAME": 12_000}
    host = server.add_host("compute-0123.example.org", **sizes)
    server.allocate(host, VCPU=11_111, MEMORY_MB=1_000_000, DISK_GB=1000, CUSTOM_LONG_NAME=10_000)
    tab.page.set_viewport_size({"width": width, "height": 700})

    tab.open("hosts")

    overflows = "meters => meters.map(m => m.scrollWidth > m.clientWidth + 1)"
    assert tab.main.locator(".meter, .meter > *").evaluate_all(overflows) == [False] * 16
