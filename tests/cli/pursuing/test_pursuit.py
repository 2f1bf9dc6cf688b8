"""`--nova` on a plan, where a stand-in can show the rule."""

import json
import os
import time
from pathlib import Path

import pytest

from placement.text.units import shown_time
from tests.support.claims import claim, hosts_of, path_of
from tests.support.moving_nova import TASK, MovingNova
from tests.support.reading import placement

LIVE, COLD = "os-migrateLive", "migrate"


def once(nova: MovingNova, method: str, ending: str, instead) -> None:
    """Have `instead(answer)` answer the first such request."""
    before = nova.intercept

    def intercept(verb, path, answer):
        if verb != method or not path.endswith(ending):
            return before(verb, path, answer)
        nova.intercept = before
        return instead(answer)

    nova.intercept = intercept


def test_each_server_moves_by_its_method_and_enable_undoes_only_our_disabling(nova, run) -> None:
    nova.boot("web", "cn1")
    nova.boot("off", "cn1", status="SHUTOFF")
    nova.set_service("cn3", status="disabled", disabled_reason="Bad DIMM")

    said = run("drain", "cn1", "cn3")

    assert sorted(nova.asked) == [("off", COLD, "cn2"), ("web", LIVE, "cn2")]
    assert nova.named("off")["status"] == "SHUTOFF"
    assert "2 servers moved. Done." in said
    assert nova.disabled() == ["cn1", "cn3"]

    said = placement(nova.cloud, "enable", "cn*", "--nova").stdout
    assert nova.disabled() == ["cn3"]
    assert "cn3 stays disabled. Somebody else disabled it (Bad DIMM)." in said
    assert "1 can move" in placement(nova.cloud, "drain", "cn2", "--max-moves=1", status=1).stdout


def test_what_cannot_move_is_named_before_the_question_and_no_changes_nothing(nova, monkeypatch):
    nova.boot("web", "cn1")
    nova.boot("broken", "cn1", status="ERROR")
    leak = nova.cloud.allocate(nova.providers["cn1"], VCPU=1)
    assert "needs --yes" in placement(nova.cloud, "drain", "cn1", "--nova", status=2).stderr
    monkeypatch.setattr("placement.cli.display.at_terminal", lambda: True)

    result = placement(nova.cloud, "drain", "cn1", "--nova", stdin="n\n", status=2)

    assert "cn1: 1 can move, 2 cannot." in result.stdout
    assert "Nova has no such server" in next(x for x in result.stdout.splitlines() if leak in x)
    assert "Disable cn1 in Nova, and live-migrate 1 server?" in result.stderr
    assert (nova.asked, nova.disabled()) == ([], [])


def test_a_leak_does_not_keep_a_host_from_being_empty_and_a_claim_does(nova, run) -> None:
    nova.cloud.allocate(nova.providers["cn1"], VCPU=1)
    claim(nova.cloud, f"resources=VCPU:1&in_tree={nova.providers['cn2']}")

    run("drain", "cn1")
    assert "It is a claim's" in run("drain", "cn2", status=1)


def test_a_booking_is_moved_without_nova(nova, run) -> None:
    member = {"query": "resources=VCPU:1", "hosts": [nova.providers["cn1"]]}
    made = claim(nova.cloud, member, start=shown_time(time.time() + 3600), duration=60)

    run("drain", "cn1")

    assert hosts_of(nova.cloud.get(path_of(made))) != hosts_of(made)


@pytest.mark.parametrize("command", [("drain", "cn1"), ("consolidate", "cn1", "--to", "cn2")])
@pytest.mark.parametrize(("state", "status"), [("ACTIVE", 0), ("SUSPENDED", 1)])
def test_a_server_that_comes_after_the_plan_is_moved_or_named(nova, run, command, state, status):
    nova.boot("first", "cn1")
    nova.boot("other", "cn2")
    once(nova, "PUT", "cn1", lambda answer: nova.boot("late", "cn1", status=state) and answer())

    said = run(*command, status=status)

    assert nova.on("cn1") == ["late"] * status
    assert (" stays on cn1" in said) == bool(status)
    assert nova.disabled() == ([] if status and command[0] == "consolidate" else ["cn1"])


def test_a_server_that_is_being_built_is_waited_for(nova, run) -> None:
    uuid, looks = nova.boot("new", "cn1", status="BUILD"), []

    def build(method, path, answer):
        looks.append(path.endswith(uuid))
        if sum(looks) == 6:
            nova.servers[uuid]["status"] = "ACTIVE"
        return answer()

    nova.intercept = build

    assert "Waiting for Nova to finish with new." in run("drain", "cn1")


def test_a_server_without_allocations_is_not_overlooked(nova, run) -> None:
    nova.cloud.delete(f"/allocations/{nova.boot('unbooked', 'cn1')}")

    assert "placement audit --nova --fix" in run("drain", "cn1", status=1)


def test_no_service_is_disabled_that_has_a_node_outside_the_selection(nova, run) -> None:
    for name in ("bm1", "bm2"):
        nova.add_host(name, service="ironic", CUSTOM_BM=1)

    said = run("drain", "bm2", status=1)
    assert nova.disabled() == []
    assert "Its service also has bm1" in said
    assert "baremetal node maintenance set" in said

    run("drain", "bm*")
    placement(nova.cloud, "enable", "bm1", "--nova")
    assert nova.disabled() == ["ironic"]


def test_one_servers_failure_stops_no_other_and_no_host_is_tried_twice(nova, run) -> None:
    for name in ("pci", "a", "b", "c"):
        nova.boot(name, "cn1")
    nova.refuses = lambda name, action, host: name == "pci"

    said = run("drain", "cn1", "--max-parallel", 1, status=1)

    assert nova.on("cn1") == ["pci"]
    *named, last = (host for name, _, host in nova.asked if name == "pci")
    assert (sorted(named), last) == (["cn2", "cn3"], None)
    assert "stays on cn1. 3 attempts failed. Nova said: No valid host was found." in said
    assert "--allow-downtime" in said


def test_with_downtime_allowed_what_cannot_move_live_moves_cold(nova, run) -> None:
    nova.boot("pci", "cn1")
    nova.refuses = lambda name, action, host: action == LIVE

    run("drain", "cn1", "--allow-downtime")

    assert [action for _, action, _ in nova.asked] == [LIVE, LIVE, LIVE, COLD]


@pytest.mark.parametrize("limit", ["--to", "--lossless", "zone", "group"])
def test_nova_does_not_choose_where_it_could_break_a_rule(nova, run, limit) -> None:
    uuid = nova.boot("web", "cn1")
    nova.refuses = lambda *_: True
    if limit == "zone":
        nova.add_host("cn4", zone="east")
    if limit == "group":
        placement(nova.cloud, "nova", "sync")
        placement(nova.cloud, "rules", uuid, "--group", "db", "--affinity", "different_hosts")

    run(
        "drain",
        "cn1",
        *{"--to": ["--to", "cn[23]"], "--lossless": [limit]}.get(limit, []),
        status=1,
    )

    assert sorted(host for *_, host in nova.asked) == ["cn2", "cn3"]


def test_max_failures_ends_the_run_and_so_do_moves_that_break_servers(nova, run) -> None:
    for name in "abcd":
        nova.boot(name, "cn1")
    nova.breaks = dict.fromkeys("abcd", "ACTIVE")
    said = run("drain", "cn1", "--max-parallel=1", "--max-failures=2", status=1)
    assert "Nova said: Migration failed: the connection was reset." in said
    assert len(nova.asked) == 2

    nova.breaks = dict.fromkeys("abcd", "ERROR")
    assert "left their servers in ERROR" in run("drain", "cn1", "--max-parallel=1", status=1)
    assert len(nova.asked) == 2 + 3


def test_max_moves_holds_for_the_whole_run(nova, run) -> None:
    for name in "abc":
        nova.boot(name, "cn1")

    run("drain", "cn1", "--max-parallel=1", "--max-moves=2", status=1)

    assert len(nova.asked) == 2


def test_a_stopped_server_that_has_been_started_is_not_restarted(nova, run) -> None:
    uuid = nova.boot("off", "cn1", status="SHUTOFF")
    once(nova, "GET", uuid, lambda answer: nova.servers[uuid].update(status="ACTIVE") or answer())

    run("drain", "cn1")

    assert [action for _, action, _ in nova.asked] == [LIVE]


def test_a_server_that_is_deleted_while_it_moves_is_not_waited_for(nova, run) -> None:
    nova.boot("web", "cn1")
    once(nova, "POST", "action", lambda answer: (answer(), nova.delete("web"))[0])

    assert "was deleted while it moved" in run("drain", "cn1")


def test_reads_are_retried_and_a_write_whose_reply_is_lost_is_not(nova, run) -> None:
    clouds = Path(os.environ["OS_CLIENT_CONFIG_FILE"])
    config = json.loads(clouds.read_text())
    config["clouds"]["tests"] |= {"connect_retries": 3, "status_code_retries": 3}
    clouds.write_text(json.dumps(config))
    nova.boot("web", "cn1")
    nova.boot("off", "cn1", status="SHUTOFF")
    writes, failed = [], set()

    def unreliable(method, path, answer):
        if method != "GET":
            writes.append(answer())
            return (503, "<html>") if len(writes) % 2 else None
        if path.count("/") > 1 and (kind := path.split("/")[2]) not in failed:
            failed.add(kind)
            return 503, "<html>"
        return answer()

    nova.intercept = unreliable

    assert "2 servers moved. Done." in run("drain", "cn1")
    assert writes == [(200, {})] * 4


def test_a_request_that_never_arrives_is_a_failure_and_not_waited_for(nova, run, monkeypatch):
    monkeypatch.setattr("placement.nova.migrating.SECONDS_TO_SHOW", 0.05)
    nova.boot("web", "cn1")
    once(nova, "POST", "action", lambda answer: None)

    assert "Nova started no migration" in run("drain", "cn1")


def test_a_token_that_expires_is_renewed(nova, run) -> None:
    root, tokens = nova.url.removesuffix("/v2.1"), iter(["first", "second"])
    auth = {"auth_url": f"{root}/v3", "user_id": "u", "password": "p", "project_id": "p"}
    cloud = {"auth_type": "v3password", "auth": auth}
    Path(os.environ["OS_CLIENT_CONFIG_FILE"]).write_text(json.dumps({"clouds": {"tests": cloud}}))
    catalog = [{"type": "compute", "endpoints": [{"interface": "public", "url": nova.url}]}]

    def with_keystone(method, path, answer):
        if path != "/v3/auth/tokens":
            return answer()
        nova.token = next(tokens)
        return 201, {
            "token": {"expires_at": "2999-01-01T00:00:00Z", "methods": [], "catalog": catalog}
        }

    nova.intercept = with_keystone
    nova.boot("web", "cn1")
    once(nova, "POST", "action", lambda answer: setattr(nova, "token", "expired") or answer())

    run("drain", "cn1")

    assert (nova.token, len(nova.asked)) == ("second", 1)


def test_only_a_host_that_is_forced_down_is_evacuated_and_only_once(nova, run) -> None:
    nova.boot("web", "cn1")
    nova.set_service("cn1", state="down")
    assert "--evacuate" in run("drain", "cn1", status=1)
    assert "set --down cn1" in run("drain", "cn1", "--evacuate", status=1)
    assert nova.asked == []

    nova.set_service("cn1", forced_down=True)
    run("drain", "cn1", "--evacuate")
    run("drain", "cn1", "--evacuate")

    assert [action for _, action, _ in nova.asked] == ["evacuate"]
    said = placement(nova.cloud, "enable", "cn1", "--nova").stdout
    assert ("cn1 is down" in said, "set --up cn1" in said) == (True, True)


def test_ctrl_c_says_where_things_stand_and_the_next_run_goes_on(nova, run, monkeypatch) -> None:
    def interrupt(*_: object) -> None:
        raise KeyboardInterrupt

    uuid = nova.boot("off", "cn1", status="SHUTOFF")
    with monkeypatch.context() as patch:
        patch.setattr("placement.nova.migrating.Migrator.follow", interrupt)
        said = run("drain", "cn1", status=130)
    assert f"Nova goes on moving off ({uuid})" in said
    assert "Disabled in Nova: cn1" in said
    assert nova.servers[uuid][TASK]

    assert "is already moving" in run("drain", "cn1")
    assert (nova.servers[uuid]["status"], len(nova.asked)) == ("SHUTOFF", 1)


def test_json_is_the_plan_with_each_attempt_and_event(nova, run) -> None:
    nova.boot("web", "cn1")
    nova.boot("other", "cn3")
    nova.refuses = lambda name, action, host: host == "cn2"

    reply = json.loads(run("drain", "cn1", "--json"))

    assert [(m["host"]["name"], m["state"]) for m in reply["moves"]] == [
        ("cn2", "failed"),
        ("cn3", "moved"),
    ]
    kinds = [event["event"] for event in reply["events"]]
    assert kinds == ["disabled", "under_way", "failed", "under_way", "moved", "ended"]
    assert (reply["reached"], reply["disabled"]) == (True, ["cn1"])


@pytest.mark.parametrize("hold", [(), ("--hold", "1h", "--name", "lab")])
def test_room_is_made_by_another_plan_if_the_first_fails(nova, run, hold) -> None:
    nova.boot("stuck", "cn1")
    for name in "ab":
        nova.boot(name, "cn2")
    nova.boot("big", "cn3", 14)
    nova.refuses = lambda name, action, host: name == "stuck"

    run("make-room", "--resource", "VCPU=16", *hold)

    assert nova.on("cn2") == []
    held = nova.cloud.get("/ext/claims?state=held").json["claims"]
    assert [each["name"] for each in held] == ["lab"] * bool(hold)


def test_room_that_other_work_has_taken_is_not_reported_as_made(nova, run) -> None:
    for host, vcpus in (("cn1", 4), ("cn2", 10), ("cn3", 14)):
        nova.boot(host, host, vcpus)
    once(nova, "POST", "action", lambda answer: nova.boot("late", "cn1", 8) and answer())

    assert "Not done. No plan makes room." in run("make-room", "--resource", "VCPU=16", status=1)


def test_a_consolidation_fills_no_idle_host_when_a_move_is_refused(nova, run) -> None:
    nova.boot("small", "cn1", 2)
    nova.boot("big", "cn2", 12)
    nova.refuses = lambda name, action, host: host == "cn2"

    run("consolidate", "cn[12]", status=1)

    assert (nova.on("cn3"), nova.disabled()) == ([], [])


@pytest.mark.parametrize("status", [0, 1])
def test_a_rebalance_is_judged_by_the_fullest_host(nova, run, status) -> None:
    for name in "abc":
        nova.boot(name, "cn1")
    nova.refuses = lambda name, action, host: bool(status)

    said = run("rebalance", status=status)

    assert len(nova.on("cn1")) == (3 if status else 1)
    assert ("The fullest host is at 75%, and not 25%." in said) == bool(status)
