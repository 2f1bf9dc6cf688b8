"""`placement roll`, where a stand-in can show the rule."""

import contextlib
import json
import os
import pty
import shlex
import subprocess
import threading
from pathlib import Path

import pytest

from tests.support import machine
from tests.support.reading import placement, run_sql, serving
from tests.support.real_nova import wait_until

pytestmark = pytest.mark.system


@pytest.fixture
def script(tmp_path: Path) -> Path:
    """The program. It adds its arguments to `ran`, and then runs `more` if that exists."""
    file = tmp_path / "patch me"
    file.write_text(f'#!/bin/sh\ncd {tmp_path}\necho "$@" >> ran\n[ ! -e more ] || . ./more\n')
    file.chmod(0o700)
    return file


@pytest.fixture
def roll(nova, script):
    def command(*words: object, status: int = 0):
        options = ["--name", "kernel", "--run", shlex.quote(str(script)), "--yes"]
        return placement(nova.cloud, "roll", *options, *words, status=status)

    return command


def ran(script: Path) -> list[str]:
    file = script.with_name("ran")
    return file.read_text().splitlines() if file.exists() else []


def states(nova) -> dict[str, str]:
    return {
        host["name"]: host["state"] for host in nova.cloud.get("/ext/rolls/kernel").json["hosts"]
    }


def test_each_host_is_done_once_and_servers_go_to_finished_hosts(nova, roll, script) -> None:
    nova.add_host("cn4; touch x", VCPU=64)
    nova.boot("a", "cn1", 1)
    nova.boot("b", "cn2", 1)
    nova.boot("c", "cn3", 1)
    script.with_name("more").write_text("echo patched")
    planned = json.loads(roll("--dry-run", "--json").stdout)["turns"]
    assert (nova.asked, nova.disabled()) == ([], [])

    result = roll("--json")

    assert ran(script) == ["cn1", "cn2", "cn3", "cn4; touch x"]
    assert [(move["name"], move["host"]["name"]) for turn in planned for move in turn["moves"]] == [
        (name, host) for name, _, host in nova.asked
    ]
    assert ("b", "os-migrateLive", "cn1") in nova.asked
    assert len(nova.asked) <= 4
    records = list(map(json.loads, result.stdout.splitlines()))
    assert [each["event"] for each in records if each.get("host") == "cn1"] == [
        *("emptying", "disabled", "under_way", "moved", "running", "returning", "enabled", "done")
    ]
    assert "cn1 | patched" in result.stderr
    assert nova.disabled() == []
    assert "give a new --name" in roll().stderr
    assert len(ran(script)) == 4


def test_a_host_that_cannot_be_emptied_is_passed_over_and_one_that_was_disabled_stays_so(
    nova, roll, script
) -> None:
    for name in ("cn4", "cn5"):
        nova.add_host(name)
    nova.boot("broken", "cn1", status="ERROR")
    nova.boot("sound", "cn1")
    nova.boot("refused", "cn2")
    nova.refuses = lambda name, action, host: name == "refused"
    nova.set_service("cn3", state="down")
    nova.set_service("cn4", status="disabled", disabled_reason="Bad DIMM")
    assert "cn3          It is down." in roll("--dry-run", status=1).stdout

    said = roll(status=1).stdout

    assert ran(script) == ["cn4", "cn5"]
    assert "2 of 5 hosts done. Passed over: cn1, cn2" in said
    assert nova.on("cn1") == ["broken", "sound"]
    assert nova.disabled() == ["cn4"]
    hosts = [host for *_, host in nova.asked if host]
    assert len(hosts) == len(set(hosts))
    assert "broken (" in placement(nova.cloud, "roll", "--status", "--name", "kernel").stdout


@pytest.mark.parametrize(
    ("more", "flags", "words"),
    [("exit 3", [], "exited with 3"), ("sleep 600", ["--timeout", "1"], "was ended after 1 s")],
)
def test_a_program_that_fails_stops_the_roll_and_is_run_again(
    nova, roll, script, more, flags, words
):
    script.with_name("more").write_text(more)
    assert words in roll(*flags, status=1).stdout
    assert nova.disabled() == ["cn1"]
    assert nova.cloud.get("/ext/rolls/kernel").json["state"] == "stopped"
    script.with_name("more").unlink()
    nova.set_service("cn1", status="enabled")
    nova.boot("meanwhile", "cn1")

    roll()

    assert ran(script)[-3:] == ["cn1", "cn2", "cn3"]
    assert nova.migrations[-1]["source_compute"] == "cn1"
    assert nova.disabled() == []


@pytest.mark.parametrize("is_given_up", [False, True])
def test_a_host_that_does_not_come_back_stops_the_roll(nova, roll, script, is_given_up) -> None:
    nova.silent = {"cn1"}
    assert "sent no heartbeat" in roll("--return-timeout", "0.1", status=1).stdout
    assert (nova.disabled(), states(nova)["cn1"]) == (["cn1"], "returning")
    nova.silent = set()
    nova.set_service("cn1", forced_down=is_given_up)

    roll(status=int(is_given_up))

    assert ran(script) == ["cn1", "cn2", "cn3"]
    assert nova.disabled() == ["cn1"] * is_given_up


def test_a_host_that_another_roll_has_out_is_left_to_that(nova, roll, script) -> None:
    placement(nova.cloud, "roll", "cn2", "--name", "bios", "--run", "false", "--yes", status=1)

    assert "The roll bios has it out" in roll(status=1).stdout
    assert (ran(script), nova.disabled()) == (["cn1", "cn3"], ["cn2"])


def most_out(result, among: str = "") -> int:
    out, most = set(), 0
    for record in map(json.loads, result.stdout.splitlines()):
        if record["event"] in ("disabled", "enabled") and record["host"].startswith(among):
            out ^= {record["host"]}
            most = max(most, len(out))
    return most


def test_no_more_hosts_are_out_than_the_bounds_allow(nova, roll) -> None:
    rack = nova.cloud.add_aggregate("r1", "rack")
    for name in ("cn1", "cn2", "cn3"):
        nova.cloud.set_aggregates(nova.providers[name], [rack])
    for name in ("east1", "east2", "east3"):
        nova.add_host(name)
    assert "no aggregate has the kind row" in roll("--max-per", "row=1", status=2).stderr

    result = roll("--at-once", 3, "--max-per", "rack=2", "--json")

    assert (most_out(result), most_out(result, "cn")) == (3, 2)


def test_fewer_hosts_go_out_at_once_if_the_room_is_short(nova, roll) -> None:
    for number in range(8):
        nova.boot(str(number), f"cn{number % 3 + 1}")

    assert most_out(roll("--at-once", 3, "--json")) == 1


def test_a_second_run_is_refused_and_a_kill_ends_the_program_too(nova, roll, script) -> None:
    """The first runs on a terminal."""
    nova.boot("web", "cn1")
    os.mkfifo(alive := script.with_name("alive"))
    script.with_name("more").write_text("sleep 600 > alive")
    screen, terminal = pty.openpty()
    shown = bytearray()

    def watch() -> None:
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as stream:
            while part := stream.read(4096):
                shown.extend(part)

    threading.Thread(target=watch).start()
    words = ["roll", "--name", "kernel", "--run", shlex.quote(str(script)), "--yes"]
    with serving(nova.cloud) as env:
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        environment = os.environ | env | {"TERM": "xterm"}
        first = subprocess.Popen(
            [machine.SCRIPTS / "placement", *words], env=environment, **streams
        )
        os.close(terminal)
        try:
            wait_until(lambda: b"cn1: its program runs" in shown and b"0 of 3" in shown)
            with alive.open() as program:
                assert "is being run by" in roll(status=2).stderr
                assert "has it out" in placement(nova.cloud, "enable", "cn1", "--nova").stdout
                first.kill()
                assert program.read() == ""
        finally:
            first.kill()
            first.wait()
    script.with_name("more").unlink()
    run_sql(nova.cloud, "UPDATE rolls SET updated_at = updated_at - 9")

    roll()

    assert ran(script) == ["cn1", "cn1", "cn2", "cn3"]
    placement(nova.cloud, "roll", "--forget", "--name", "kernel")
    assert placement(nova.cloud, "roll", "--status").stdout == ""


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--name", "a"], "needs --name and --run"),
        (["--name", "a", "--run", "true"], "needs --yes"),
        (["--name", "a", "--run", "'open"], "No closing quotation"),
        (["--name", "a", "--run", "no-such-program", "--yes"], "is not a program"),
        (["--name", "a", "--run", "true", "--max-per", "rack"], "is not like rack=1"),
        (["--name", "a", "--run", "true", "--yes", "cn9"], "cn9"),
        (["--forget"], "needs it"),
    ],
)
def test_a_mistake_is_told_before_anything_changes(nova, words, advice) -> None:
    assert advice in placement(nova.cloud, "roll", *words, status=2).stderr
    assert nova.disabled() == []
