"""Each action is confirmed, and checked against what was shown."""

from collections.abc import Callable

import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.claims import claim, path_of
from tests.support.cloud import new_uuid
from tests.support.services import Server

DISABLED = "COMPUTE_STATUS_DISABLED"
NOVA_WARNING = "next sync can undo this edit"


def test_a_host_is_disabled_and_enabled_only_once_confirmed(tab: Tab, server: Server) -> None:
    host = server.add_host("cn1", traits=["COMPUTE_NODE"], VCPU=8)
    tab.open("hosts/cn1")

    tab.press("Disable")
    expect(tab.dialog).to_contain_text(NOVA_WARNING)
    tab.answer("Cancel")
    assert server.traits(host) == {"COMPUTE_NODE"}

    tab.press("Disable")
    tab.answer("Disable")
    enable = tab.main.get_by_role("button", name="Enable")
    expect(enable).to_be_focused()
    assert server.traits(host) == {"COMPUTE_NODE", DISABLED}

    enable.press("Enter")
    tab.answer("Enable")
    expect(tab.page.get_by_text("Enabled cn1.")).to_be_visible()
    assert server.traits(host) == {"COMPUTE_NODE"}


def test_reserved_and_ratio_are_changed_after_a_preview(tab: Tab, server: Server) -> None:
    stock = {"total": 16384, "max_unit": 8192, "step_size": 256}
    node = server.add_host("numa0", parent=server.add_host("cn1"), MEMORY_MB=stock)
    server.allocate(node, MEMORY_MB=8192)
    before = server.inventories(node)["MEMORY_MB"]
    tab.open("hosts/cn1")

    tab.press("Edit Memory on numa0")
    expect(tab.dialog).not_to_contain_text(NOVA_WARNING)
    tab.field("Reserved (MiB)").fill("10240")
    expect(tab.dialog).to_contain_text("2 GiB less than is in use")
    tab.field("Allocation ratio").fill("1.5")
    expect(tab.dialog).to_contain_text("After8 of 9 GiB89%")
    tab.answer("Save")

    expect(tab.card("Providers")).to_contain_text("8 of 9 GiB")
    expect(tab.card("History")).to_contain_text("allocation_ratio 1 → 1.5")
    edits = {"reserved": 10240, "allocation_ratio": 1.5}
    assert server.inventories(node)["MEMORY_MB"] == before | edits


def test_a_claim_is_released(tab: Tab, server: Server) -> None:
    host = server.add_host("cn1", VCPU=8)
    claim(server, "resources=VCPU:2", "resources=VCPU:1", ttl=3600)
    tab.open("claims")

    tab.press("Release")
    expect(tab.dialog).to_contain_text("frees 3 vCPU, held by 2 consumers")
    tab.answer("Release")

    expect(tab.rows()).to_contain_text(["released"])
    assert server.usages(host) == {"VCPU": 0}


def test_a_consumer_without_a_type_is_released(tab: Tab, server: Server) -> None:
    host, consumer = server.add_host("cn1", VCPU=8), new_uuid()
    body = {"allocations": {host: {"resources": {"VCPU": 2}}}, "project_id": "p", "user_id": "u"}
    server.put(f"/allocations/{consumer}", body, version="1.12")
    tab.open("consumers")

    tab.press("Release")
    tab.answer("Release")

    expect(tab.main).to_contain_text("No consumers")
    assert server.usages(host) == {"VCPU": 0}


def test_a_leak_can_be_released_once_migrations_are_ruled_out(tab: Tab, server: Server) -> None:
    host = server.add_host("cn1", VCPU=8)
    live, leaked = server.allocate(host, VCPU=1), server.allocate(host, VCPU=2)
    tab.open("audit")

    tab.field("Live consumers").fill(f"| ID |\r\n| {live.upper()} |\r\n")
    tab.field("Spare those written in the last (hours)").fill("0")
    tab.press("Find leaks")
    expect(tab.card("Findings")).to_contain_text(leaked)
    expect(tab.card("Findings").get_by_role("button")).to_have_count(0)

    tab.field("No migration is under way").check()
    tab.press("Find leaks")
    tab.press("Release")
    tab.answer("Release")

    expect(tab.card("Findings")).to_contain_text("No findings")
    assert server.usages(host) == {"VCPU": 1}


# The view, the button on it, and the button in the dialog.
ACTIONS = {
    "disable": ("hosts/cn1", "Disable", "Disable"),
    "inventory": ("hosts/cn1", "Edit vCPU on cn1", "Save"),
    "consumer": ("consumers?project_id=web", "Release", "Release"),
    "claim": ("claims", "Release", "Release"),
}


@pytest.fixture
def change_everything(server: Server) -> Callable[[], None]:
    """Builds something for each action to act on, and returns a way to make them all stale."""
    host = server.add_host("cn1", VCPU=8)
    consumer = server.allocate(host, project_id="web", VCPU=1)
    held = claim(server, "resources=VCPU:1", ttl=3600)

    def change() -> None:
        server.allocate(host, consumer=consumer, project_id="web", VCPU=3)
        server.post(f"{path_of(held)}/confirm")

    return change


@pytest.mark.parametrize("action", ACTIONS)
def test_what_changed_after_it_was_shown_is_not_written(
    tab: Tab, server: Server, change_everything: Callable[[], None], action: str
) -> None:
    view, button, verb = ACTIONS[action]
    tab.open(view)
    change_everything()
    before = server.snapshot()
    tab.expect_refusal(409)

    tab.press(button)
    tab.answer(verb)

    expect(tab.dialog).to_contain_text("changed since it was shown, so nothing was written")
    assert server.snapshot() == before
    tab.answer("Show what is there now")
    expect(tab.main).to_contain_text("confirmed" if action == "claim" else "3 vCPU")


@pytest.mark.usefixtures("change_everything")
def test_a_read_only_token_sees_everything_and_changes_nothing(tab: Tab, server: Server) -> None:
    before = server.snapshot()
    tab.expect_refusal(403)
    tab.open(token="auditor")
    expect(tab.main.get_by_role("alert")).to_have_count(0)

    for view, button, verb in ACTIONS.values():
        if not tab.page.url.endswith(view):
            tab.open(view)
        tab.press(button)
        tab.answer(verb)
        expect(tab.dialog).to_contain_text("This token may not do that.")
        tab.page.keyboard.press("Escape")

    assert server.snapshot() == before
