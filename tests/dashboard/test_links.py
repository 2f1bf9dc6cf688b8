"""A link that carries a question to another view gets the same answer, or a reason why not."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import placement
from tests.support.claims import claim, mover
from tests.support.cloud import new_uuid
from tests.support.rules import give

pytestmark = pytest.mark.system

LINKS = "a[href^='#/explain?'], a[href^='#/plans/'][href*='?'], a[href^='#/quotas?']"
FITS, FITS_NOT = r"It (may )?fits?\. ", "It does not fit now|It can never fit|It fits only where"
ALONE = "This is the query of one member, by itself"
NEW_QUESTION = "Survival answers another question"


@pytest.fixture
def consumer(server):
    """Zone a has two hosts that are half full. Zone b has a large one, and a disabled one."""
    a, b = (server.add_aggregate(name, "zone") for name in "ab")
    stock = {"MEMORY_MB": 2**16, "DISK_GB": 1000}
    for name in ("a1", "a2"):
        last = server.allocate(server.add_host(name, VCPU=8, aggregates=[a], **stock), VCPU=4)
    give(server, last, query="resources=VCPU:4")
    large = server.add_host("b1", VCPU=24, aggregates=[b], **stock)
    give(server, server.allocate(large, VCPU=14), pinned=True)
    server.add_host("b2", VCPU=32, aggregates=[b], traits=["COMPUTE_STATUS_DISABLED"], **stock)
    for name, size in (("small", 8), ("huge", 32)):
        server.put(f"/ext/flavors/{name}", {"query": f"resources=VCPU:{size}"})
    return last


def refuse_some(server, consumer):
    server.put("/ext/quotas/poor", {"resources": {"VCPU": 1}})
    one = "resources=VCPU:4"
    claim(server, one, project_id="poor", status=409)
    claim(server, *[one] * 9, status=409)
    claim(server, *[one] * 4, affinity="different_hosts", status=409)
    claim(server, mover(consumer, query="resources=VCPU:12"), status=409)
    server.candidates("resources=VCPU:99")
    server.get("/allocation_candidates?resources=VCPU:1&required=HW_CPU_X86_AVX3", status=400)


def from_headroom(text, row):
    if text in ("small", "huge"):
        return FITS if re.search(r"\d", row) else FITS_NOT
    return FITS_NOT if text == "none" else FITS


def from_survival(text, row):
    drained = "That empties|Nothing is allocated on" if "survives" in row else "would be stranded"
    return f"{drained}|{NEW_QUESTION}"


def from_refusals(text, row):
    if text == "See the quota":
        return "poor.*0 of 1"
    if "AVX3" in row:
        return "There is no trait HW_CPU_X86_AVX3"
    return FITS_NOT if "VCPU:99" in row else f"(?s)^(?!.*{FITS}).*{ALONE}"


def from_explain(text, row):
    return "it fits on a1" if text == "Make room" else FITS


def from_host(text, row):
    return "Ask about a request" if text == "Why not here?" else "That empties a1"


def test_every_question_that_a_link_carries_gets_an_answer_that_agrees(tab, server, consumer):
    refuse_some(server, consumer)
    # From a link's text and that of its row, what the view that it leads to must say.
    views = {
        "": lambda text, row: FITS,
        "headroom": from_headroom,
        "headroom?by=-": from_headroom,
        "survival": from_survival,
        "survival?each=zone": from_survival,
        "refusals": from_refusals,
        "explain?request=resources%3DVCPU:8&provider=a1": from_explain,
        "explain?request=resources%3DVCPU:8&member_of=a&provider=a1": from_explain,
        "hosts/a1": from_host,
        f"consumers/{consumer}": lambda text, row: "This is its query alone",
    }
    read = """links => links.map(a =>
        [a.getAttribute("href"), a.textContent, (a.closest("tr, li") ?? a).textContent])"""

    for view, expected in views.items():
        tab.open(view)
        links = tab.main.locator(LINKS).evaluate_all(read)
        assert links, view
        for address, text, row in dict.fromkeys(map(tuple, links)):
            tab.open(address.removeprefix("#/"))
            said = tab.main.text_content()
            assert re.search(expected(text, row), said), (view, address, row, said)


def test_no_other_file_makes_such_a_link():
    """A new one needs its view in the test above."""
    folder = Path(placement.__file__).with_name("dashboard")
    asks = re.compile(r"""href\("(explain|plans/\w+|quotas)", """)

    found = {path.stem for path in folder.rglob("*.js") if asks.search(path.read_text())}

    assert found == {
        "room",
        "headroom",
        "survival",
        "refusals",
        "explain",
        "host",
        "consumer",
        "main",
    }


def test_a_zone_that_survives_says_why_its_drain_strands(tab, server, consumer):
    tab.open("survival?each=zone")
    row = tab.rows().filter(has=tab.page.get_by_role("link", name="a", exact=True))
    expect(row).to_contain_text("survives")

    row.get_by_role("link", name="Plan a drain").click()

    expect(tab.main).to_contain_text(NEW_QUESTION)
    expect(tab.rows("Stranded")).to_contain_text(["zone", "zone"])


def test_make_room_keeps_the_host_and_the_flavors_warning(tab, server):
    for name, used in (("cn1", 2), ("cn2", 4)):
        server.allocate(server.add_host(name, VCPU=8, MEMORY_MB=8), VCPU=used)
    flavor = {"vcpus": 8, "ram": 1, "extra_specs": {"pci_passthrough:alias": "a100:1"}}
    server.put("/ext/flavors/gpu", {"flavor": flavor})
    tab.open("explain?request=gpu&provider=cn2")

    tab.follow("Make room")

    expect(tab.main).to_contain_text("After 1 move, it fits on cn2")
    expect(tab.main).to_contain_text("pci_passthrough:alias")


def test_a_search_that_was_invalid_is_found_from_its_line_of_the_log(tab, server):
    request_id = f"req-{new_uuid()}"
    headers = {"X-OpenStack-Request-Id": request_id}
    server.get("/allocation_candidates?resources=COW:1", headers=headers, status=400)
    tab.open("refusals")

    tab.enter("Request id", f"ERROR nova.scheduler [None {request_id} demo admin] Failed")

    expect(tab.main).to_contain_text("No such resource class")
