"""The operator's four questions."""

import json

from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.claims import claim
from tests.support.cloud import SHARING, new_uuid
from tests.support.services import Server

GIB = 1024


def add_many_hosts(server: Server, count: int) -> None:
    hosts = [{"name": f"cn{n:02}", "inventories": {"VCPU": 10}} for n in range(count)]
    server.post("/ext/apply", {"providers": hosts})


def test_the_overview_says_how_full_the_cloud_is(tab: Tab, server: Server) -> None:
    zone, memory = new_uuid(), {"total": 776 * GIB, "reserved": 8 * GIB}
    big = server.add_host("big", aggregates=[zone], VCPU=100, MEMORY_MB=memory, DISK_GB=2048)
    server.allocate(big, VCPU=60, MEMORY_MB=192 * GIB)
    shrunk = server.add_host("shrunk", VCPU=20)
    server.allocate(shrunk, VCPU=15)
    server.set_inventories(shrunk, VCPU=10)

    tab.open()

    expect(tab.card("Memory")).to_contain_text("25%Memory192 of 768 GiB")
    expect(tab.card("Memory").locator("dd")).to_have_text(["576 GiB", "576 GiB", "8 GiB"])
    expect(tab.rows("By aggregate")).to_contain_text([f"{zone[:8]}160 of 10060%"])
    tiles = tab.card("Hosts by fullness").get_by_role("link")
    expect(tiles).to_have_text(["shrunk150% vCPU", "big60% vCPU"])
    expect(tab.card("Audit")).to_contain_text("shrunk has 15 VCPU in use")
    expect(tab.card("Room for more")).to_contain_text("10 more fit")
    assert len(tab.api_calls()) == 6

    tab.field("Memory, GiB").fill("192")
    expect(tab.card("Room for more")).to_contain_text("3 more fit")
    tab.field("Colour by").select_option("Memory")
    expect(tiles).to_have_text(["big25% Memory"])


def test_every_class_is_shown_however_many_there_are(tab: Tab, server: Server) -> None:
    host = server.add_host("cn1", VCPU=4, **{f"CUSTOM_{letter}": 10 for letter in "ABCDE"})
    server.allocate(host, CUSTOM_E=7)

    tab.open()
    expect(tab.card("CUSTOM_E")).to_contain_text("7 of 10")
    expect(tab.main.get_by_role("row", name="CUSTOM_D")).to_contain_text("0 of 100%")
    tab.open("hosts")
    expect(tab.rows()).to_contain_text(["CUSTOM_E7 of 1070%and 2 more"])
    tab.main.get_by_text("and 2 more").click()
    expect(tab.main.get_by_text("CUSTOM_D")).to_be_visible()


def test_a_large_heat_map_opens_hosts_by_keyboard_and_pointer(tab: Tab, server: Server) -> None:
    add_many_hosts(server, 60)
    claim(server, {"query": "resources=VCPU:10", "hosts": ["cn42"]})
    claim(server, {"query": "resources=VCPU:5", "hosts": ["cn07"]})
    tab.open()
    heat_map = tab.page.get_by_role("application", name="Heat map of 60 hosts")
    bands = tab.page.get_by_role("list", name="Hosts in each band").locator("b")
    expect(bands).to_have_text(["58", "0", "1", "0", "1", "0"])

    heat_map.press("ArrowRight")
    expect(tab.card("Hosts by fullness")).to_contain_text("cn07vCPU 50%")
    heat_map.press("Enter")
    expect(tab.page).to_have_title("cn07 · Placement")

    tab.page.go_back()
    heat_map.click(position={"x": 3, "y": 3})
    expect(tab.page).to_have_title("cn42 · Placement")


def test_the_host_list_pages_sorts_searches_and_keeps_its_address(tab: Tab, server: Server) -> None:
    add_many_hosts(server, 60)
    claim(server, {"query": "resources=VCPU:9", "hosts": ["cn57"]})
    tab.open("hosts")
    names = tab.rows().get_by_role("link")
    expect(tab.main).to_contain_text("Showing 50 of 60")
    assert len(tab.api_calls()) == 3

    tab.press("Show all")
    expect(names).to_have_text([f"cn{n:02}" for n in range(60)])
    tab.press("Fullness")
    expect(names.first).to_have_text("cn57")
    tab.field("Search").fill("N5")
    expect(names).to_have_count(10)

    tab.page.reload()
    expect(names).to_have_text([f"cn5{n}" for n in "7012345689"])
    expect(tab.field("Search")).to_have_value("N5")


def test_a_host_shows_all_that_is_on_it(tab: Tab, server: Server) -> None:
    storage = new_uuid()
    pool = server.add_host("ceph", traits=[SHARING], aggregates=[storage], DISK_GB=4096)
    root = server.add_host("cn1", traits=["CUSTOM_FAST"], aggregates=[storage], VCPU=8)
    gpu = server.add_host("gpu0", parent=server.add_host("numa0", parent=root), VGPU=4)
    server.add_host("cn2", VCPU=8)
    held = {root: {"VCPU": 2}, gpu: {"VGPU": 1}, pool: {"DISK_GB": 1024}}
    consumer = server.allocate(held, project_id="web")

    tab.open("hosts/cn1")

    grandchild = tab.card("Providers").locator("li li li").get_by_role("group", name="gpu0")
    expect(grandchild).to_contain_text("1 of 425%")
    expect(tab.card("Aggregates")).to_contain_text(storage)
    expect(tab.card("Shared pools")).to_contain_text("1 of 4 TiB")
    expect(tab.rows("Consumers")).to_contain_text(["2 vCPU · 1 TiB disk · 1 vGPU"])
    expect(tab.card("History")).to_contain_text(f"{consumer[:8]} took 1 vGPU")
    expect(tab.card("History")).to_contain_text("Gained trait CUSTOM_FAST")
    tab.follow("CUSTOM_FAST")
    expect(tab.rows()).to_contain_text(["cn1"])
    expect(tab.rows()).to_have_count(1)


def test_a_refusal_is_found_by_request_id_and_leads_to_what_fits(tab: Tab, server: Server) -> None:
    server.allocate(server.add_host("gpu1", MEMORY_MB=8 * GIB, VGPU=1), MEMORY_MB=2 * GIB)
    for name in ("cn1", "cn2"):
        server.add_host(name, MEMORY_MB=4 * GIB)
    request_id = f"req-{new_uuid()}"
    query = "resources=MEMORY_MB:8192,VGPU:1"
    server.candidates(query, headers={"X-OpenStack-Request-Id": request_id})
    server.candidates("resources=VGPU:2")
    tab.open("refusals")
    expect(tab.main).to_contain_text("2 in all")

    tab.field("Request id").fill(request_id)
    expect(tab.main).to_contain_text("1 in all")
    tab.follow("Explain now")

    expect(tab.main).to_contain_text("It does not fit now.")
    expect(tab.card("Where the hosts fall away").get_by_role("listitem")).to_have_text(
        ["3hosts", "−2have no VGPU1 left", "−1has too little free MEMORY_MB0 left", "0fit"]  # noqa: RUF001
    )
    expect(tab.card("Nearest hosts")).to_contain_text("8 GiB asked, 6 GiB free")
    tab.follow("Ask for 6 GiB memory")
    expect(tab.main).to_contain_text("It fits. 1 of 3 hosts")


def test_rounding_does_not_hide_a_near_miss(tab: Tab, server: Server) -> None:
    server.add_host("cn1", MEMORY_MB={"total": 64 * GIB, "max_unit": 8191})

    tab.open("explain?request=resources%3DMEMORY_MB:8192")

    expect(tab.card("Nearest hosts")).to_contain_text("8,192 MiB asked, 8,191 MiB set")


def test_a_pasted_flavor_or_url_is_explained(tab: Tab, server: Server) -> None:
    server.add_host("cn1", VCPU=8, MEMORY_MB=8 * GIB)
    server.add_host("cn2", VCPU=1, MEMORY_MB=8 * GIB)
    flavor = {"vcpus": 2, "ram": 512, "disk": 0, "properties": {"xpu_arch": "big"}}
    tab.open("explain")

    def ask(text: str) -> None:
        tab.page.get_by_role("textbox", name="Query or flavor").fill(text)
        tab.press("Explain")

    ask("\ufeff" + json.dumps(flavor, indent=2).replace("\n", "\r\n"))
    expect(tab.main).to_contain_text("It fits. 1 of 2 hosts")
    expect(tab.main).to_contain_text("xpu_arch=big constrains nothing")
    tab.expect_refusal(400)
    ask('{"vcpus": ')
    expect(tab.main.get_by_role("alert")).to_contain_text("Query or flavor: it is not the whole")
    tab.field("Only this host").fill("cn2")
    ask("/allocation_candidates?resources=VCPU:2\n    &limit=1")
    expect(tab.main).to_contain_text("It can never fit.")


def test_consumers_are_summed_and_filtered_by_project_type_and_age(
    tab: Tab, server: Server
) -> None:
    host = server.add_host("cn1", MEMORY_MB=64 * GIB)
    for project, kind in (("web", "INSTANCE"), ("web", "INSTANCE"), ("ci", "MIGRATION")):
        server.allocate(host, project_id=project, consumer_type=kind, MEMORY_MB=1536)
    tab.open("consumers")
    sums, each = tab.rows("By project and type"), tab.rows("Each consumer")
    expect(sums).to_have_text(["webINSTANCE23 GiB", "ciMIGRATION11.5 GiB"])

    tab.enter("Type", "MIGRATION")
    expect(each).to_have_count(1)
    tab.enter("Type", "")
    tab.follow("web")
    expect(each).to_have_count(2)
    tab.field("Age").select_option("Over an hour")
    expect(tab.card("Each consumer")).to_contain_text("No consumers")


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


def test_the_funnel_ends_at_the_hosts_that_take_work(tab, server):
    server.add_host(VCPU=8)
    server.add_host(VCPU=8, traits=["COMPUTE_STATUS_DISABLED"])

    tab.open("explain?request=resources=VCPU:4")

    expect(tab.main).to_contain_text("1 of 2 hosts can take it.")
    expect(tab.card("Where the hosts fall away").get_by_role("listitem")).to_have_text(
        ["2hosts", "\N{MINUS SIGN}1takes no new work1 left", "1fits"]
    )
