"""Behind a real Keystone, with the real `openstack` command and with our own."""

import contextlib
import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
import yaml
from click.testing import CliRunner, Result

from placement.cli.main import main
from placement.client import local
from tests.support import machine
from tests.support.cloud import Cloud, new_uuid
from tests.support.environments import cached_environment
from tests.support.faults import expect_outage
from tests.support.keystone import PASSWORD, Keystone, running_keystone
from tests.support.relay import Relay
from tests.support.services import Server, running_server, write_config

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def keystone(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Keystone]:
    with running_keystone(tmp_path_factory.mktemp("keystone")) as keystone:
        keystone.add_user("alice", "garden", "reader")
        yield keystone


@pytest.fixture(scope="module")
def server(keystone: Keystone, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    folder = tmp_path_factory.mktemp("placement")
    config_file = write_config(folder, f"sqlite:///{folder}/db", keystone.guarding())
    with running_server(config_file, threads=2) as server:
        keystone.advertise(server.url)
        yield server


def holding(cloud: Cloud, token: str) -> Cloud:
    """It goes on claiming to be an admin in `X-Roles`, which must not be believed."""
    return cloud.with_headers({"X-Auth-Token": token})


def variables(credentials: dict[str, str]) -> dict[str, str]:
    return {f"OS_{name.upper()}": value for name, value in credentials.items()}


def run(command: list[Any], home: Path, env: dict[str, str]) -> subprocess.CompletedProcess[str]:
    env = {"PATH": os.environ["PATH"], "HOME": str(home), **env}
    return subprocess.run(command, cwd=home, env=env, capture_output=True, text=True)


def test_rights_come_from_the_token_alone_however_often_it_is_sent(
    keystone: Keystone, server: Server
) -> None:
    logins = [("admin", "admin"), ("placement", "service"), ("alice", "garden"), ("admin", None)]
    admin, service, reader, system = (holding(server, keystone.log_in(*who)) for who in logins)
    garden, other = keystone.find("project", "garden"), keystone.find("project", "admin")
    helped = reader.with_headers({"X-Service-Token": service.headers["X-Auth-Token"]})

    for _ in range(2):
        admin.get("/traits", status=200)
        admin.post("/reshaper", {}, status=403)
        service.post("/reshaper", {}, status=400)
        reader.get(f"/usages?project_id={garden}", status=200)
        reader.get(f"/usages?project_id={other}", headers={"X-Project-Id": other}, status=403)
        reader.get("/traits", status=403)
        helped.get("/traits", status=403)
        admin.get("/traits", headers={"X-Service-Token": "invalid"}, status=401)
        assert "project-scoped" in system.get("/traits", status=403).detail


def test_a_token_that_is_invalid_or_revoked_is_a_401_that_names_keystone(
    keystone: Keystone, server: Server
) -> None:
    revoked = keystone.log_in("admin", "admin")
    keystone.delete("/auth/tokens", headers={"X-Subject-Token": revoked})

    for token in ("invalid", "", "tökén", revoked):
        reply = holding(server, token).get("/traits", status=401)
        assert reply.headers["WWW-Authenticate"] == f'Keystone uri="{keystone.url}"'
        assert reply.headers["X-Openstack-Request-Id"]
    assert holding(server, "invalid").get("/healthcheck").status == 200


@pytest.mark.parametrize("cached", [True, False])
def test_a_token_is_remembered_only_if_keystone_s_answers_may_be_cached(
    keystone: Keystone, start_cloud: Callable[..., Cloud], cached: bool
) -> None:
    token = keystone.log_in("admin", "admin")
    cloud = holding(
        start_cloud(conf=keystone.guarding(token_cache_time=300 if cached else -1)), token
    )
    cloud.get("/traits", status=200)

    keystone.delete("/auth/tokens", headers={"X-Subject-Token": token})

    assert cloud.get("/traits", status=(200, 401)).status == (200 if cached else 401)


def test_a_remembered_token_is_checked_again_within_seconds(
    keystone: Keystone, start_cloud: Callable[..., Cloud], monkeypatch: pytest.MonkeyPatch
) -> None:
    cloud = holding(start_cloud(conf=keystone.guarding()), keystone.log_in("admin", "admin"))
    cloud.get("/traits")
    monkeypatch.setattr("keystoneauth1.access.AccessInfo.will_expire_soon", lambda *_, **__: True)
    cloud.get("/traits", status=200)

    later = time.time() + 11
    monkeypatch.setattr(time, "time", lambda: later)

    assert cloud.get("/traits", status=401).status == 401


def test_access_rules_hold_for_every_request(keystone: Keystone, server: Server) -> None:
    rule = {"service": "placement", "method": "GET", "path": "/traits"}
    body = {"application_credential": {"name": "narrow", "secret": "s", "access_rules": [rule]}}
    made = keystone.post(f"/users/{keystone.find('user', 'admin')}/application_credentials", body)
    proof = {"id": made.json["application_credential"]["id"], "secret": "s"}
    identity = {"methods": ["application_credential"], "application_credential": proof}
    narrow = holding(server, keystone.token(identity=identity))

    assert narrow.get("/traits").status == 200
    assert narrow.get("/resource_providers", status=401).status == 401


@pytest.mark.parametrize("fault", ["refuses", "is silent", "rejects our password", "is not named"])
def test_a_keystone_that_fails_is_a_503_that_nova_can_read(
    keystone: Keystone, start_cloud: Callable[..., Cloud], fault: str
) -> None:
    with contextlib.closing(Relay(keystone.port)) as relay:
        options = {"auth_url": f"http://127.0.0.1:{relay.port}/v3", "http_request_max_retries": 0}
        if fault == "refuses":
            relay.target = None
        elif fault == "is silent":
            relay.silent, options["http_connect_timeout"] = True, 1
        else:
            options |= {"auth_type": ""} if fault == "is not named" else {"password": "wrong"}
        cloud = start_cloud(conf=keystone.guarding(**options))

        reply = holding(cloud, keystone.log_in("admin", "admin")).get("/traits", status=503)

    expect_outage(reply, "placement.keystone.unavailable")


def test_tokens_are_shared_through_memcached_as_kolla_sets_it_up(
    keystone: Keystone, start_cloud: Callable[..., Cloud], tmp_path: Path
) -> None:
    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    port, token = machine.free_port(), keystone.log_in("admin", "admin")
    command = [machine.find_program("memcached", "memcached"), "-l", "127.0.0.1", "-p", str(port)]
    cache = {
        "memcached_servers": f"127.0.0.1:{port}",
        "memcache_security_strategy": "ENCRYPT",
        "memcache_secret_key": "a key",
    }
    with machine.daemon([*command, "-u", "nobody"], tmp_path / "log", listens):
        first = start_cloud(conf=keystone.guarding(**cache))
        locked_out = start_cloud(conf=keystone.guarding(**cache, password="wrong"))

        assert holding(first, token).get("/traits").status == 200
        assert holding(locked_out, token).get("/traits").status == 200


def test_an_operator_works_with_the_openstack_command(
    keystone: Keystone, server: Server, tmp_path: Path
) -> None:
    scripts = cached_environment("openstack", ["python-openstackclient", "osc-placement==4.9.1"])
    login = variables(keystone.credentials("admin", "admin"))
    host, consumer, zone = new_uuid(), new_uuid(), new_uuid()

    def openstack(line: str, **env: str) -> subprocess.CompletedProcess[str]:
        return run([scripts / "openstack", *line.split()], tmp_path, login | env)

    def shown(line: str, **env: str) -> Any:
        done = openstack(f"{line} -f json", **env)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert shown(f"resource provider create --uuid {host} cn1")["name"] == "cn1"
    shown(f"resource provider inventory set {host} --resource VCPU=8 --resource VCPU:reserved=2")
    assert shown(f"resource provider trait set {host} --trait HW_CPU_X86_AVX")
    assert shown(f"resource provider aggregate set {host} --aggregate {zone} --generation 2")
    wanted = f"--resource VCPU=2 --required HW_CPU_X86_AVX --member-of {zone}"
    (candidate,) = shown(f"allocation candidate list {wanted}")
    assert (candidate["resource provider"], candidate["allocation"]) == (host, "VCPU=2")
    take = f"resource provider allocation set {consumer} --project-id p --user-id u --allocation"
    shown(f"{take} rp={host},VCPU=2 --consumer-type INSTANCE", OS_PLACEMENT_API_VERSION="1.39")
    (inventory,) = shown(f"resource provider inventory list {host}")
    assert (inventory["total"], inventory["reserved"], inventory["used"]) == (8, 2, 2)
    assert "would exceed the capacity" in openstack(f"{take} rp={host},VCPU=7").stderr
    assert shown(f"resource provider allocation unset {consumer}") == []
    assert openstack(f"resource provider delete {host}").returncode == 0

    assert host not in holding(server, keystone.log_in("admin", "admin")).providers()
    assert PASSWORD not in server.log.read_text()


@pytest.fixture
def capacity(
    server: Server, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> Callable[..., Result]:
    """`placement capacity --json` with these options and variables."""
    monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(tmp_path / "clouds.yaml"))
    (tmp_path / "clouds.yaml").write_text("clouds: {}")
    return lambda *options, **env: CliRunner().invoke(
        main, ["capacity", "--json", *options], env=env
    )


def test_our_commands_log_in_as_the_openstack_command_does(
    keystone: Keystone, server: Server, capacity: Callable[..., Result], tmp_path: Path
) -> None:
    admin, token = keystone.credentials("admin", "admin"), keystone.log_in("admin", "admin")
    holding(server, token).add_host(PGPU=7)
    clouds = {"mine": {"auth": admin}, "hers": {"auth": keystone.credentials("alice", "garden")}}
    by_token = {"auth_url": keystone.url, "auth_type": "token", "token": token}
    by_token |= {"project_name": "admin", "project_domain_id": "default"}

    runs = [capacity(**variables(admin)), capacity(**variables(by_token))]
    (tmp_path / "clouds.yaml").write_text(yaml.safe_dump({"clouds": clouds}))
    runs += [
        capacity("--os-cloud", "mine", OS_CLOUD="hers"),
        capacity("--url", server.url, OS_CLOUD="mine"),
        capacity("--token", token, OS_CLOUD="hers"),
    ]

    for done in runs:
        assert (done.exit_code, done.stderr) == (0, "")
        assert json.loads(done.stdout)["resources"]["PGPU"]["total"] == 7


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"password": "wrong"}, "401"),
        ({"password": ""}, "password"),
        ({"cloud": "nowhere"}, "nowhere"),
        ({"region_name": "Mars"}, "Mars"),
        ({"auth_type": "telepathy"}, "telepathy"),
        ({"username": "alice", "project_name": "garden"}, "Policy does not allow"),
    ],
)
def test_a_login_that_fails_is_one_clear_line(
    keystone: Keystone, capacity: Callable[..., Result], change: dict[str, str], cause: str
) -> None:
    done = capacity(**variables(keystone.credentials("admin", "admin") | change))

    assert (done.exit_code, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert cause in done.stderr
    assert PASSWORD not in done.stderr


def test_a_broken_clouds_yaml_is_not_quoted(
    capacity: Callable[..., Result], tmp_path: Path
) -> None:
    (tmp_path / "clouds.yaml").write_text(f"clouds:\n  mine:\n    password: {PASSWORD}: [\n")

    done = capacity("--os-cloud", "mine")

    assert (done.exit_code, len(done.stderr.splitlines())) == (2, 1)
    assert PASSWORD not in done.stderr


def test_credentials_are_used_for_a_local_server_that_has_no_token_of_its_own(
    keystone: Keystone, server: Server, capacity: Callable[..., Result]
) -> None:
    with local.announced(local.LocalServer(server.url, None, os.getpid())):
        done = capacity("--url", server.url, **variables(keystone.credentials("admin", "admin")))

    assert (done.exit_code, done.stderr) == (0, "")
