"""The manual's batch scheduler, run as its reader would."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import machine
from tests.support.applying import apply, uuid_of
from tests.support.cloud import ANY_STATUS

EXAMPLE = Path(__file__).parents[2] / "docs/example_scheduler.py"
# A worker says where it runs, and goes on until its input is closed.
WORKER = ["sh", "-c", 'echo "$0"; exec cat']


def test_it_is_shorter_than_fifty_lines() -> None:
    assert len(EXAMPLE.read_text().splitlines()) < 50


@pytest.mark.system
def test_an_urgent_gang_evicts_the_lowest_job_which_then_runs_again(start_server) -> None:
    server = start_server(threads=8)
    hosts = [
        {"names": f"{rack}[1-2]", "inventories": {"PGPU": 1}, "aggregates": [rack]}
        for rack in "abc"
    ]
    apply(server, *hosts, aggregates=[{"names": "[a-c]", "kind": "rack"}])
    foreign = server.allocate(uuid_of(server, "c1"), PGPU=1)
    env = {**os.environ, "PLACEMENT_URL": server.url, "PLACEMENT_TOKEN": "admin", "no_proxy": "*"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    def submit(name: str, priority: int) -> subprocess.Popen:
        command = [sys.executable, EXAMPLE, name, str(priority), "2", "resources=PGPU:1", *WORKER]
        limited = ["timeout", str(machine.PATIENCE_SECONDS), *command]
        job = jobs.enter_context(subprocess.Popen(limited, env=env, text=True, **pipes))
        jobs.callback(job.terminate)
        return job

    def rack_of(job: subprocess.Popen) -> str:
        (rack,) = {job.stdout.readline()[0] for _ in range(2)}
        return rack

    with contextlib.ExitStack() as jobs:
        low_rack = rack_of(low := submit("low", 1))
        middle_rack = rack_of(middle := submit("middle", 2))
        assert {low_rack, middle_rack} == {"a", "b"}

        assert rack_of(urgent := submit("urgent", 3)) == low_rack
        assert low.stderr.readline() == "low was evicted, and will start again.\n"

        assert middle.communicate() == ("", "")
        assert rack_of(low) == middle_rack
        assert [job.communicate() for job in (low, urgent)] == [("", "")] * 2

    assert [job.returncode for job in (low, middle, urgent)] == [0, 0, 0]
    assert [c["uuid"] for c in server.get("/ext/consumers").json["consumers"]] == [foreign]


@pytest.mark.system
def test_a_team_runs_it_and_sees_its_quota_with_only_its_token(start_server) -> None:
    server = start_server()
    host = {"name": "a1", "inventories": {"PGPU": 1}, "aggregates": ["a"]}
    apply(server, host, aggregates=[{"name": "a", "kind": "rack"}])
    server.put("/ext/quotas/bio", {"resources": {"PGPU": 1}}, status=ANY_STATUS)
    body = {"name": "bio", "project_id": "bio", "roles": ["placement_team"]}
    token = server.post("/ext/tokens", body, status=201).json["token"]
    env = {**os.environ, "PLACEMENT_URL": server.url, "PLACEMENT_TOKEN": token, "no_proxy": "*"}

    def run(*command) -> str:
        return subprocess.check_output(
            command, env=env, text=True, timeout=machine.PATIENCE_SECONDS
        )

    assert run(sys.executable, EXAMPLE, "job", "0", "1", "resources=PGPU:1", "echo") == "a1\n"
    shown = run(Path(sys.executable).with_name("placement"), "quota", "show")
    assert shown.splitlines()[1].split()[:4] == ["bio", "PGPU", "0", "1"]
