"""What the page says is what happened, and every state has a way on."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.support.claims import claim, consumers_of, mover, pass_time
from tests.support.cloud import new_uuid

pytestmark = pytest.mark.system


def compare(tab, servers, migrations=""):
    tab.field("Live consumers").fill(servers)
    tab.field("Migrations").fill(migrations)
    tab.field("No migration is under way").check()
    tab.field("Spare those written in the last (hours)").fill("0")
    tab.press("Find leaks")


def lose_reply(tab, pattern):
    def lose(route):
        route.fetch()
        route.abort("connectionreset")

    tab.page.route(pattern, lose, times=1)
    tab.expect_refusal("ERR_CONNECTION_RESET")


def test_a_list_that_was_cut_off_frees_nothing(tab, server):
    host = server.add_host("cn1", VCPU=8)
    listed, unlisted = server.allocate(host, VCPU=1), server.allocate(host, VCPU=2)
    tab.open("audit")
    tab.expect_refusal(400)

    compare(tab, "\n".join([listed, *(str(uuid.uuid4()) for _ in range(999))]))
    expect(tab.card("Findings")).to_contain_text("exactly 1000 servers")
    expect(tab.card("Findings").get_by_role("button", name="Release")).to_have_count(0)

    compare(tab, f"{listed}\n{unlisted[:20]}")
    expect(tab.card("Findings").get_by_role("alert")).to_contain_text(unlisted[:20])


def test_a_server_in_a_table_of_migrations_is_still_a_leak_and_the_list_is_kept(tab, server):
    host = server.add_host("cn1", VCPU=8)
    live, leaked = server.allocate(host, VCPU=1), server.allocate(host, VCPU=2)
    tab.open("audit")

    compare(tab, live, f"UUID,Server UUID,Status\n{new_uuid()},{leaked},completed\n")
    expect(tab.card("Findings")).to_contain_text("Project project · 2 vCPU")
    tab.follow(leaked[:8])
    expect(tab.card("Holds")).to_be_visible()
    tab.page.go_back()

    expect(tab.main.get_by_role("textbox", name="Live consumers")).to_have_value(live)
    tab.press("Release")
    expect(tab.dialog).to_contain_text("soft-deleted")


@pytest.mark.parametrize("meanwhile", ["expired", "detached", "drawn on"])
def test_a_claim_that_has_changed_is_not_said_to_be_released(tab, server, meanwhile):
    host = server.add_host("cn1", VCPU=8)
    held = claim(server, "resources=VCPU:4", ttl=3600)
    tab.open("claims")
    if meanwhile == "expired":
        pass_time(server.database_url, 7200)
    elif meanwhile == "detached":
        server.allocate(host, consumer=consumers_of(held)[0], VCPU=4)
    else:
        claim(server, "resources=VCPU:4", from_claim=held.json["uuid"])

    tab.press("Release")
    tab.answer("Release")

    expect(tab.dialog).to_contain_text("so nothing was written")
    assert server.usages(host) == {"VCPU": 0 if meanwhile == "expired" else 4}


def test_a_consumer_that_was_made_anew_is_not_released(tab, server):
    host = server.add_host("cn1", VCPU=8)
    consumer = server.allocate(host, VCPU=1)
    tab.open("consumers")
    server.delete(f"/allocations/{consumer}")
    server.allocate(host, consumer=consumer, VCPU=2)

    tab.press("Release")
    tab.answer("Release")

    expect(tab.dialog).to_contain_text("changed since it was shown")
    assert server.usages(host) == {"VCPU": 2}


@pytest.mark.parametrize("then", ["Save", "Cancel"])
def test_a_write_whose_reply_was_lost_is_shown_as_written(tab, server, then):
    server.add_host("cn1", VCPU=8)
    tab.open("hosts/cn1")
    lose_reply(tab, "**/ext/apply")
    tab.press("Edit vCPU on cn1")
    tab.field("Reserved").fill("2")
    tab.answer("Save")
    expect(tab.dialog).to_contain_text("may or may not have been made")

    tab.answer(then)

    expect(tab.dialog).to_have_count(0)
    expect(tab.card("Providers")).to_contain_text("2 reserved")


def test_a_move_that_cannot_be_undone_shows_the_servers_advice(tab, server):
    old, _ = server.add_host(VCPU=8), server.add_host(VCPU=8)
    consumer = server.allocate(old, VCPU=1)
    moving = claim(server, mover(consumer)).json["uuid"]
    server.allocate(server.allocations(consumer), consumer=consumer)
    advice = server.delete(f"/ext/claims/{moving}", status=409).detail
    tab.open("claims")
    tab.expect_refusal(409)

    tab.press("Release")
    tab.answer("Release")

    expect(tab.dialog).to_contain_text(advice.strip()[-40:])


def test_a_blank_size_asks_for_none_and_no_suggestion_is_rounded(tab, server):
    server.add_host("cn1", VCPU=8, MEMORY_MB=64 * 1024, DISK_GB={"total": 3072, "reserved": 6})
    tab.open()
    expect(tab.card("Room for more")).to_contain_text("2 more fit")

    tab.field("vCPU").nth(-1).fill("")
    expect(tab.card("Room for more")).to_contain_text("8 more fit")
    tab.page.get_by_role("button", name="Exact figures").click()
    expect(tab.card("Memory")).to_contain_text("0 of 65,536 MiB")
    tab.page.get_by_role("button", name="Exact figures").click()
    tab.open("explain?request=resources%3DDISK_GB:3072")
    expect(tab.card("What would fit")).to_contain_text("Ask for 3,066 GiB disk")


def test_a_host_whose_sums_hide_an_over_commit_is_over_capacity(tab, server):
    root = server.add_host("nested")
    child, _ = (server.add_host(parent=root, VCPU=8) for _ in range(2))
    empty, metal = server.add_host("no-capacity", VCPU=8), server.add_host("metal", VCPU=1)
    for provider, used in ((child, 4), (empty, 1), (metal, 1)):
        server.allocate(provider, VCPU=used)
    server.set_inventories(child, VCPU=2)
    server.set_inventories(empty, VCPU={"total": 8, "allocation_ratio": 0.0})
    server.set_inventories(metal, VCPU={"total": 1, "reserved": 1})

    tab.open()
    tiles = tab.card("Hosts by fullness").get_by_role("link")
    expect(tiles).to_have_text(["no-capacityOver vCPU", "nestedOver vCPU", "metalReserved vCPU"])
    expect(tab.page.get_by_role("list", name="Hosts in each band")).to_contain_text(
        "over capacity2"
    )
    tab.open("hosts")
    expect(tab.rows()).to_contain_text(["reserved", "over capacity", "over capacity"])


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

    tab.page.route("**/ext/**", refuse_old)
    tab.page.goto(f"{server.url}/dashboard/#token=old")

    expect(tab.page.get_by_text("your earlier one is still in use")).to_be_visible()
    expect(tab.card("vCPU")).to_contain_text("0 of 8")


def test_the_filters_take_what_the_page_prints(tab, server):
    host = server.add_host("cn1", MEMORY_MB=8)
    server.add_host("cn2", VCPU=8)
    wanted, _ = (server.allocate(host, MEMORY_MB=1) for _ in range(2))

    tab.open("consumers")
    tab.enter("Consumer", wanted[:8])
    expect(tab.rows("Each consumer")).to_have_count(1)
    tab.open("history")
    tab.enter("Request id", tab.rows().first.get_by_role("link").last.inner_text())
    expect(tab.rows()).to_have_count(1)
    tab.open("hosts")
    tab.enter("Resource class", "Memory")
    expect(tab.rows().get_by_role("link")).to_have_text(["cn1"])
    tab.open(f"refusals?request_id=req-{new_uuid()}")
    tab.follow("See what it wrote")
    expect(tab.main).to_contain_text("That request changed nothing")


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
