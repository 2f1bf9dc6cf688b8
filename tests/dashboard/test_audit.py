"""Comparing the books with what the real `openstack` command prints of a real Nova."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.real_nova import running_nova
from tests.support.services import running_server, write_config

pytestmark = pytest.mark.system

WHOLE = "These lists are whole"


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printed")
    with (
        running_server(write_config(folder, f"sqlite:///{folder}/db"), threads=4) as placement,
        running_nova(folder, placement.url, ["cn1"]) as nova,
    ):
        nova.add_flavor("avx", 2, {"trait:HW_CPU_X86_AVX2": "forbidden", "hw:cpu_policy": "shared"})
        servers = [nova.boot(f"web-{number}", "avx") for number in range(3)]
        return SimpleNamespace(
            servers=servers,
            project=nova.server(servers[0])["tenant_id"],
            table=nova.openstack("server", "list", "--all-projects", "--long"),
            csv=nova.openstack("server", "list", "--all-projects", "-f", "csv"),
            flavor=nova.openstack("flavor", "show", "avx", "--max-width", "48"),
        )


@pytest.fixture
def leaked(server, printed):
    """The books have Nova's servers, and one more."""
    host = server.add_host("cn1", VCPU=16, MEMORY_MB=8192, DISK_GB=100)
    held = {"VCPU": 2, "MEMORY_MB": 1024, "DISK_GB": 10, "project_id": printed.project}
    for uuid in printed.servers:
        server.allocate(host, consumer=uuid, **held)
    return server.allocate(host, **held)


def compare(tab, servers, *ticks):
    tab.page.get_by_role("textbox", name="Live consumers").fill(servers)
    for tick in ("No migration is under way", *ticks):
        tab.field(tick).check()
    tab.field("Spare those written in the last (hours)").fill("0")
    tab.press("Find leaks")


def test_only_the_tick_for_this_very_list_offers_a_release(tab, server, printed, leaked):
    findings, cut_short = tab.card("Findings"), "".join(printed.csv.splitlines(True)[:2])
    tab.open("audit")

    compare(tab, printed.table, WHOLE)
    expect(findings.get_by_role("button", name="Release")).to_have_count(1)
    compare(tab, cut_short)
    expect(findings).to_contain_text("For 3 findings the only sign is absence")
    expect(findings.get_by_role("button")).to_have_count(0)

    compare(tab, printed.csv, WHOLE)
    tab.follow(leaked[:8])
    expect(tab.card("Holds")).to_be_visible()
    tab.page.go_back()
    tab.press("Release")
    tab.answer("Release")

    expect(findings).to_contain_text("No findings")
    left = server.get("/ext/consumers").json["consumers"]
    assert {consumer["uuid"] for consumer in left} == set(printed.servers)


@pytest.mark.usefixtures("leaked")
def test_a_bad_or_replaced_list_leaves_the_ordinary_findings(tab, server, printed):
    shrunk = server.add_host("shrunk", VCPU=8)
    server.allocate(shrunk, VCPU=8)
    server.set_inventories(shrunk, VCPU=4)
    findings = tab.card("Findings").get_by_role("listitem")
    tab.expect_refusal(400)
    tab.open("audit")

    compare(tab, printed.table[: len(printed.table) * 2 // 3])
    expect(tab.card("Compare with Nova")).to_contain_text("Nothing was compared.")
    expect(findings).to_contain_text(["over committed"])

    compare(tab, printed.table)
    expect(findings).to_have_count(3)
    tab.field("Live consumers").fill("another list")
    tab.page.get_by_role("button", name="Refresh").click()
    expect(findings).to_have_count(1)


def test_a_check_that_was_not_made_is_not_passed(tab, server, printed, leaked):
    tab.open("audit")

    compare(tab, "  \n ", WHOLE)

    expect(tab.card("Findings")).to_contain_text("not everything was checked")
    expect(tab.card("Findings")).not_to_contain_text("agree")


def test_the_table_of_a_flavor_is_explained_unless_it_is_cut_short(tab, server, printed):
    server.add_host(VCPU=8, MEMORY_MB=8192, DISK_GB=100)
    server.add_host(VCPU=8, MEMORY_MB=8192, DISK_GB=100, traits=["HW_CPU_X86_AVX2"])
    tab.open("explain")
    box = tab.page.get_by_role("textbox", name="Query or flavor")

    box.fill(printed.flavor)
    tab.press("Explain")
    expect(tab.main).to_contain_text("It fits. 1 of 2 hosts")

    tab.expect_refusal(400)
    box.fill(printed.flavor[:-60])
    tab.press("Explain")
    expect(tab.main.get_by_role("alert")).to_contain_text("cut short")
