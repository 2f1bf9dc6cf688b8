"""Leases, bookings and the queue, and the dashboard of a team."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support.claims import claim, pass_time, path_of
from tests.support.faults import eventually

pytestmark = pytest.mark.system


def test_time_left_is_by_the_servers_clock_and_a_renewal_is_seen(tab, server):
    server.add_host("cn1", VCPU=8)
    held = claim(server, "resources=VCPU:2", "resources=VCPU:1", ttl=2 * 3600 + 30 * 60)
    claim(server, "resources=VCPU:1")
    tab.page.add_init_script(
        "const real = Date.now; window.ahead = 86_400_000; Date.now = () => real() + ahead"
    )
    tab.open("claims")

    tab.field("State").select_option("held")
    expect(tab.rows()).to_have_text([re.compile(r"held2 h [23]\d min left.*cn1 3\svCPU2 members")])

    server.post(f"{path_of(held)}/renew", {"ttl": 5 * 3600 + 30 * 60})
    tab.page.evaluate("ahead += 3 * 3_600_000")
    expect(tab.rows()).to_contain_text([re.compile(r"held5 h [23]\d min left")])


def test_bookings_are_on_a_timeline_and_waiting_claims_in_a_queue(tab, server):
    server.add_host("cn1", VCPU=8)
    claim(server, "resources=VCPU:8", duration=3600)
    booked = claim(server, "resources=VCPU:8", duration=3 * 3600, start="earliest")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(claim, server, "resources=VCPU:4", wait=120, status=range(600))
        eventually(lambda: server.get("/ext/claims?state=queued").json["claims"])
        tab.open("claims")

        expect(tab.rows("Queue")).to_have_text([re.compile(r"1project0.*in (3 h 59|4 h)")])
        bars = tab.card("Bookings").locator(".span i")
        first, second = (bar.bounding_box() for bar in bars.all())
        assert second["x"] == pytest.approx(first["x"] + first["width"], abs=3)
        assert second["width"] > 2.9 * first["width"]
        expect(tab.card("Bookings")).to_contain_text(re.compile(r"bookedproject8\svCPU on cn1"))

        tab.rows("Every claim").filter(has_text="until it starts").get_by_role("button").click()
        tab.answer("Release")
        expect(tab.page.get_by_text("Cancelled the booking.")).to_be_visible()
        assert server.get(path_of(booked)).json["state"] == "released"
        tab.card("Queue").get_by_role("button", name="Release").click()
        tab.answer("Release")
        expect(tab.card("Queue")).to_have_count(0)
        assert waiting.result().status == 409


def test_a_booking_that_never_started_says_why(tab, server):
    host = server.add_host("cn1", VCPU=8)
    claim(server, "resources=VCPU:8", duration=3600)
    booked = claim(server, "resources=VCPU:8", duration=3600, start="earliest")
    server.set_inventories(host, VCPU=4)
    pass_time(server.database_url, 3700)

    for view in ("claims", f"claims?claim={booked.json['uuid']}"):
        tab.open(view)
        expect(tab.page.get_by_text("It never started. At its start, cn1 had 4")).to_be_visible()


def token_for(server, role, **fields):
    return server.post("/ext/tokens", {"name": role, "roles": [role], **fields}).json["token"]


def visit_every_link(tab):
    """One of each kind of address. Any refused call also fails the test, by its line in the log."""
    seen, waiting = set(), ["#/"]
    while waiting:
        address = waiting.pop()
        kind = re.sub(r"=[^&]*|[0-9a-f-]{36}", "", address)
        if kind not in seen:
            seen.add(kind)
            tab.open(address.removeprefix("#/"))
            assert not tab.main.locator("[role=alert]:not(:empty)").count(), address
            yield address
            links = tab.page.locator("a[href^='#/']")
            waiting += links.evaluate_all("links => links.map(a => a.getAttribute('href'))")


@pytest.fixture
def two_projects(server):
    zone = server.add_aggregate("east", "zone")
    server.add_host("cn1", VCPU=16, MEMORY_MB=2**16, DISK_GB=1000, aggregates=[zone])
    for project in ("bio", "rival"):
        server.put(f"/ext/quotas/{project}", {"resources": {"VCPU": 40}})
        claim(server, "resources=VCPU:5&member_of=east", project_id=project, duration=3600)
        for size in (12, 41):
            claim(server, f"resources=VCPU:{size}", project_id=project, status=409)


@pytest.mark.usefixtures("two_projects")
def test_a_team_has_its_own_dashboard_with_no_dead_link(tab, server):
    tab.open(token=token_for(server, "placement_team", project_id="bio"))

    expect(tab.page).to_have_title("bio · Placement")
    expect(tab.card("Quota")).to_contain_text("5 of 40")
    expect(tab.card("Room for more")).to_contain_text("1 more fits")
    expect(tab.page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Overview", "Explain", "Refusals", "Consumers", "Claims", "Quotas"]
    )
    texts = [tab.main.text_content() for _ in visit_every_link(tab)]
    assert len(texts) > 10
    assert not any("rival" in text for text in texts)

    tab.open("claims")
    tab.press("Release")
    tab.answer("Release")
    expect(tab.rows()).to_contain_text(["released"])


@pytest.mark.usefixtures("two_projects")
def test_a_monitor_sees_every_view_and_is_offered_no_change(tab, server):
    tab.open(token=token_for(server, "placement_monitor"))
    expect(tab.page.get_by_role("navigation").get_by_role("link")).to_have_count(12)

    for view in ("hosts/cn1", "consumers", "claims"):
        tab.open(view)
        expect(tab.rows().first).to_be_visible()
        expect(tab.main.get_by_role("button")).to_have_count(0)
