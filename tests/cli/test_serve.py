"""`placement serve`, run as a newcomer would run it."""

import contextlib
import json
import os
import re
import socket
import stat
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from placement.client import connect, local
from tests.support import machine
from tests.support.cloud import SHARING, Cloud
from tests.support.services import RemoteCloud

SERVE = [machine.SCRIPTS / "placement", "serve"]


@dataclass
class Serving:
    stranger: RemoteCloud
    data_dir: Path
    log: Path
    process: subprocess.Popen[bytes]

    @property
    def token(self) -> str:
        return (self.data_dir / "token").read_text().strip()

    @property
    def owner(self) -> Cloud:
        return self.stranger.with_headers({"X-Auth-Token": self.token, "X-Roles": None})

    def run_printed_curl(self) -> dict:
        machine.find_program("curl", "curl")
        start = r"^\s*(?:\$ )?(curl (?:.*\\\n)*.*)"
        (line,) = re.findall(start, self.log.read_text(), re.MULTILINE)
        return json.loads(machine.run(["sh", "-c", line], env={**os.environ, "no_proxy": "*"}))


@contextlib.contextmanager
def serving(home: Path, *options: str) -> Iterator[Serving]:
    port, data_dir, log = machine.free_port(), home / "data dir", home / "output"
    stranger = RemoteCloud(f"http://127.0.0.1:{port}")
    command = [*SERVE, "--port", str(port), "--data-dir", data_dir, *options]
    env = {**os.environ, "HOME": str(home)}
    with machine.daemon(command, log, stranger.answers, cwd=home, env=env) as process:
        yield Serving(stranger, data_dir, log, process)


@pytest.fixture(scope="module")
def demo(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Serving]:
    home = tmp_path_factory.mktemp("demo")
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            machine.isolate_environment(patch, home / "state")
            started = stack.enter_context(serving(home, "--demo"))
        yield started


def test_it_is_closed_to_all_but_its_token(demo: Serving) -> None:
    for token in (None, "", "admin", demo.token[:-1], f"{demo.token}0"):
        demo.stranger.get("/resource_providers", headers={"X-Auth-Token": token}, status=401)

    assert demo.owner.get("/resource_providers").status == 200
    assert demo.owner.post("/reshaper", {}, status=400).status == 400, "it has the service role"


def test_the_token_is_long_private_and_kept_out_of_a_log(demo: Serving) -> None:
    demo.owner.get("/resource_providers")

    assert len(demo.token) >= 32
    assert stat.S_IMODE((demo.data_dir / "token").stat().st_mode) == 0o600
    assert demo.token not in demo.log.read_text()


def test_it_prints_its_url_and_a_curl_line_that_finds_candidates(demo: Serving) -> None:
    assert demo.stranger.url in demo.log.read_text()
    assert demo.run_printed_curl()["allocation_requests"]


def test_the_demo_is_a_cloud_in_use_with_trees_zones_and_a_shared_pool(demo: Serving) -> None:
    cloud = demo.owner
    providers = cloud.get("/resource_providers").json["resource_providers"]
    roots = [p["uuid"] for p in providers if not p["parent_provider_uuid"]]
    pools = cloud.providers(f"required={SHARING}")

    assert cloud.providers("required=HW_NUMA_ROOT")
    assert cloud.candidates("resources=VCPU:1,MEMORY_MB:1,VGPU:1")
    assert any(set(pools) & set(held) for held in cloud.candidates("resources=VCPU:1,DISK_GB:1"))
    assert len({frozenset(cloud.aggregates(root)) for root in roots if root not in pools}) >= 2
    assert any(cloud.usages(provider["uuid"]).get("VCPU") for provider in providers)


def test_a_request_line_may_name_every_trait(demo: Serving) -> None:
    traits = demo.owner.get("/traits").json["traits"]
    path = f"/traits?name=in:{','.join(traits)}"

    assert len(path) > 8190
    assert demo.owner.get(path).json["traits"] == traits


def test_with_a_configuration_file_the_default_stays_keystone(tmp_path: Path) -> None:
    config_file = tmp_path / "placement.conf"
    config_file.write_text("[keystone_authtoken]\nwww_authenticate_uri = http://keystone.invalid\n")

    with serving(tmp_path, "--config-file", str(config_file)) as server:
        reply = server.stranger.get("/traits", headers={"X-Auth-Token": None}, status=401)

    assert reply.headers["WWW-Authenticate"].startswith("Keystone")
    assert not (server.data_dir / "token").exists()


def test_a_restart_keeps_the_token_and_the_data_and_adds_no_demo(tmp_path: Path) -> None:
    with serving(tmp_path) as first:
        assert "errors" not in first.run_printed_curl()
        token, host = first.token, first.owner.add_host()

    with serving(tmp_path, "--demo") as second:
        assert (second.token, second.owner.providers()) == (token, [host])


def test_an_open_service_must_be_asked_for_and_is_announced_while_it_runs(tmp_path: Path) -> None:
    with serving(tmp_path, "--auth", "noauth2") as server:
        server.stranger.add_host("cn1")
        assert "errors" not in server.run_printed_curl()
        (found,) = connect(None, None, None).get("/resource_providers")["resource_providers"]
        assert found["name"] == "cn1"

    assert server.process.returncode == 0
    assert local.running_servers() == []


def test_a_port_in_use_is_one_clear_line(tmp_path: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [*SERVE, "--port", port, "--data-dir", tmp_path]
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=machine.PATIENCE_SECONDS / 2
        )

    assert done.returncode != 0
    assert port in done.stderr
    assert "Traceback" not in done.stderr
    assert "curl" not in done.stdout + done.stderr


def test_a_stop_reaches_a_worker_that_has_only_just_been_forked(tmp_path: Path) -> None:
    script = """
import os, signal, time
from placement.cli.main import main

def stop_the_server_and_start_slowly():
    os.kill(os.getppid(), signal.SIGTERM)
    time.sleep(0.5)

os.register_at_fork(after_in_child=stop_the_server_and_start_slowly)
main()
"""
    options = ["--port", str(machine.free_port()), "--data-dir", tmp_path, "--workers", "1"]

    ended = subprocess.run(
        [sys.executable, "-c", script, "serve", *options], timeout=machine.PATIENCE_SECONDS / 2
    )

    assert ended.returncode == 0
