"""Each action is confirmed, and checked against what was shown."""

from collections.abc import Callable

import pytest
from playwright.sync_api import expect

from tests.support.browser import Tab
from tests.support.claims import claim, consumers_of, mover, pass_time, path_of
from tests.support.cloud import SHARING, new_uuid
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


# The view, the button on it, and the button in the dialog.
ACTIONS = {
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


def lose_reply(tab, pattern):
    def lose(route):
        route.fetch()
        route.abort("connectionreset")

    tab.page.route(pattern, lose, times=1)
    tab.expect_refusal("ERR_CONNECTION_RESET")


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


def test_a_busy_pool_is_edited_and_only_a_rival_edit_stops_it(tab, server):
    pool = server.add_host("ceph", traits=[SHARING], DISK_GB=4096)
    tab.open("hosts/ceph")
    tab.press("Edit Disk on ceph")
    tab.field("Reserved (GiB)").fill("1TiB")
    server.set_inventories(pool, DISK_GB={"total": 4096, "reserved": 7})

    tab.answer("Save")
    expect(tab.dialog).to_contain_text("It has been changed to 4096 in all, 7 reserved")
    expect(tab.field("Reserved (GiB)")).to_have_value("1TiB")

    def allocate_first(route):
        server.allocate(pool, DISK_GB=1)
        route.continue_()

    tab.page.route("**/ext/apply", allocate_first, times=2)
    tab.expect_refusal(409)
    tab.answer("Save")
    expect(tab.dialog).to_have_count(0)
    assert server.inventories(pool)["DISK_GB"]["reserved"] == 1024


def test_releasing_a_partly_confirmed_move_says_what_stays(tab, server):
    old, new = server.add_host(VCPU=8), server.add_host(VCPU=8)
    first, second = (server.allocate(old, VCPU=1) for _ in range(2))
    moving = claim(server, mover(first), mover(second))
    server.post(f"{path_of(moving)}/confirm", {"members": [first]})
    tab.open("claims")

    tab.press("Release")
    tab.answer("Release")

    said = "Undid 1 move. What was confirmed stays moved: 1 consumer."
    expect(tab.page.get_by_text(said)).to_be_visible()
    assert server.usages(old) == server.usages(new) == {"VCPU": 1}
