"""The jobs of the manual's page on maintenance, and a roll in bad weather, with a real Nova."""

import itertools
import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from tests.support import machine
from tests.support.real_nova import IMAGE, RealNova, program, running_nova, wait_until
from tests.support.services import running_server, write_config

pytestmark = pytest.mark.system

MANUAL = Path(__file__).parents[2] / "docs" / "maintenance.rst"
HOST = "OS-EXT-SRV-ATTR:host"
ZONES = {zone: [f"{zone}{n}" for n in range(1, 7)] for zone in ("east", "west")}
DOWN, SSD = "west6", ZONES["east"][:5]
# It stands in for Ansible. It notes how many servers the host has, and hangs if it is told to.
PROGRAM = """#!{python} -S
import json, pathlib, sys, time, urllib.request
host, here = sys.argv[-1], pathlib.Path(__file__).parent
with urllib.request.urlopen("{nova}/servers?all_tenants=1&host=" + host) as reply:
    servers = json.load(reply)["servers"]
with open(here / "ran", "a") as log:
    print(host, len(servers), file=log)
if (here / ("hang-" + host)).exists():
    (here / ("hang-" + host)).unlink()
    time.sleep(600)
"""


@pytest.fixture(scope="module")
def nova(tmp_path_factory: pytest.TempPathFactory) -> Iterator[RealNova]:
    folder = tmp_path_factory.mktemp("nova")
    hosts = [*itertools.chain(*ZONES.values()), "old-1", "old-2", "cn7", "cn8"]
    with (
        running_server(write_config(folder, f"sqlite:///{folder}/p.db"), threads=4) as ours,
        running_nova(folder, ours.url, hosts) as nova,
    ):
        filters = ["Compute", "ServerGroupAntiAffinity", "AggregateInstanceExtraSpecs"]
        nova.control("use_filters", names=[f"{name}Filter" for name in filters])
        for zone, members in ZONES.items():
            nova.add_aggregate(zone, members, zone)
        nova.add_aggregate("ssd", SSD, metadata={"ssd": "true"})
        # Four of these fill a host's memory.
        nova.add_flavor("plain", 14)
        nova.add_flavor("ssd", 14, {"aggregate_instance_extra_specs:ssd": "true"})
        yield nova


@pytest.fixture
def shell(nova: RealNova, tmp_path: Path) -> Iterator[dict]:
    """Options for `subprocess`. Afterwards the cloud is empty again."""
    ansible = tmp_path / "ansible"
    ansible.write_text(PROGRAM.format(python=sys.executable, nova=nova.url))
    ansible.chmod(0o700)
    path = os.pathsep.join(map(str, [tmp_path, machine.SCRIPTS, program(""), os.environ["PATH"]]))
    yield {"env": os.environ | nova.credentials | {"PATH": path, "no_proxy": "*"}, "cwd": tmp_path}
    for server in servers(nova):
        nova.delete(f"/servers/{server['id']}")
    wait_until(lambda: not servers(nova))


def servers(nova: RealNova) -> list[dict]:
    return nova.get("/servers/detail").json["servers"]


def services(nova: RealNova) -> dict[str, dict]:
    found = nova.get("/os-services?binary=nova-compute").json["services"]
    return {each["host"]: each for each in found}


def disabled(nova: RealNova) -> set[str]:
    return {host for host, each in services(nova).items() if each["status"] == "disabled"}


def runs(shell: dict) -> list[list[str]]:
    file = shell["cwd"] / "ran"
    return [line.split() for line in file.read_text().splitlines()] if file.exists() else []


def commands(heading: str) -> list[str]:
    section = re.split(r"\n.+\n-{4,}\n", MANUAL.read_text().partition(f"{heading}\n-")[2])[0]
    return re.findall(r"^ +\$ (.*)", section, re.M)


def follow(lines: list[str], shell: dict) -> None:
    assert lines
    for line in lines:
        machine.run(["bash", "-o", "pipefail", "-c", line], **shell)


def test_every_host_is_patched(nova: RealNova, shell: dict) -> None:
    nova.boot("web", "plain", host="cn7")

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(follow, commands("Patch every host"), shell)
        while not wait([job], 0.2).done:
            for host, _ in runs(shell)[1:][-1:]:
                nova.control("heartbeat", host=host)
    job.result()

    assert runs(shell)[1:] == [[host, "0"] for host in sorted(services(nova))]
    assert not disabled(nova)


def test_hardware_is_retired(nova: RealNova, shell: dict) -> None:
    running, stopped = (
        nova.boot("web", "plain", host="old-1"),
        nova.boot("off", "plain", host="old-2"),
    )
    nova.act(stopped, "os-stop", None, then="SHUTOFF")

    follow(commands("Retire hardware"), shell)

    assert {nova.host_of(running), nova.host_of(stopped)} <= {"cn7", "cn8"}
    assert [nova.server(uuid)["status"] for uuid in (running, stopped)] == ["ACTIVE", "SHUTOFF"]
    assert "old-1" not in services(nova)
    follow(["placement enable old-2 --nova"], shell)
    assert not disabled(nova)


def test_the_servers_of_a_dead_host_are_recovered(nova: RealNova, shell: dict) -> None:
    running, stopped = (nova.boot(name, "plain", host="cn7") for name in ("web", "off"))
    nova.act(stopped, "os-stop", None, then="SHUTOFF")
    *recovery, force_up, enable = commands("Recover from a dead host")

    follow(recovery, shell)

    assert "cn7" not in {nova.host_of(running), nova.host_of(stopped)}
    assert [nova.server(uuid)["status"] for uuid in (running, stopped)] == ["ACTIVE", "SHUTOFF"]
    nova.control("restart", host="cn7")
    follow([force_up, enable, "placement audit --nova --min-age 0"], shell)
    assert not disabled(nova)


def populate(nova: RealNova) -> None:
    """Three servers on each host: among them groups, stopped ones and those that need an SSD."""
    for zone, hosts in ZONES.items():
        group = nova.add_group(f"db-{zone}", "anti-affinity")
        for (number, host), slot in itertools.product(enumerate(hosts), range(3)):
            kind = "web"
            if slot == 0 and number < 3:
                kind = "db"
            elif slot == 1 and host in SSD[1:4]:
                kind = "ssd"
            elif slot == 2 and number % 2:
                kind = "off"
            flavor, member = "ssd" if kind == "ssd" else "plain", group if kind == "db" else None
            uuid = nova.boot(f"{kind}-{zone}", flavor, member, host=host, availability_zone=zone)
            if kind == "off":
                nova.act(uuid, "os-stop", None, then="SHUTOFF")


def test_a_roll_reaches_its_goal_whatever_happens_meanwhile(nova: RealNova, shell: dict) -> None:
    populate(nova)
    before, earlier = servers(nova), nova.get("/os-migrations").json["migrations"]
    nova.control("heartbeat", host=DOWN, days_ago=60)
    nova.control("misbehave", one_in=10)
    (shell["cwd"] / "hang-east5").touch()
    words = ["placement", "roll", "east*", "west*", "--name", "storm", "--run", "ansible", "--yes"]
    words += ["--at-once", "2", "--max-per", "zone=1", "--json"]
    events: list[dict] = []

    def churn(host: str) -> None:
        """Its zone is at rest until it is back. The new server races with the next host's turn."""
        zone, now = host[:4], servers(nova)
        assert len({s[HOST] for s in now if s["name"] == f"db-{zone}"}) == 3
        old = next(s["id"] for s in now if s["name"] == f"web-{zone}" and s[HOST] != DOWN)
        nova.delete(f"/servers/{old}")
        wait_until(lambda: nova.get(f"/servers/{old}", status=(200, 404)).status == 404)
        nova.control("heartbeat", host=host)
        new = {"name": f"web-{zone}", "flavorRef": "plain", "imageRef": IMAGE, "networks": "none"}
        nova.post("/servers", {"server": new | {"availability_zone": zone}})

    def roll(kill_at) -> int:
        with subprocess.Popen(words, stdout=subprocess.PIPE, **shell) as process:
            try:
                for event in map(json.loads, process.stdout):
                    events.append(event)
                    if kill_at(event):
                        process.kill()
                        events.extend(map(json.loads, process.stdout))
                    elif event["event"] == "returning":
                        churn(event["host"])
                return process.wait()
            finally:
                process.kill()

    def is_in_program(event: dict) -> bool:
        if (event["event"], event.get("host")) != ("running", "east5"):
            return False
        wait_until(lambda: not (shell["cwd"] / "hang-east5").exists())
        return True

    assert roll(lambda event: event.get("method") == "cold") == -9
    assert roll(is_in_program) == -9
    assert roll(lambda event: False) == 1
    nova.control("misbehave", one_in=0)

    assert events[-1]["passed_over"] == [DOWN], events[-1]
    assert {count for _, count in runs(shell)} == {"0"}
    ran = Counter(host for host, _ in runs(shell))
    assert ran.keys() == {*ZONES["east"], *ZONES["west"]} - {DOWN}
    started, ended = (
        Counter(each["host"] for each in events if each["event"] == kind)
        for kind in ("running", "returning")
    )
    interrupted = {host for host in ran if started[host] > ended[host]}
    assert "east5" in interrupted
    assert {host for host in ran if ran[host] > 1} <= interrupted
    assert not disabled(nova)

    after = {each["id"]: each for each in servers(nova)}
    migrations = nova.get("/os-migrations").json["migrations"][: -len(earlier) or None]
    assert sum(each["status"] == "failed" for each in migrations) >= 3
    for old in (each for each in before if each["id"] in after):
        own = [each for each in migrations if each["instance_uuid"] == old["id"]]
        places = {each["dest_compute"] for each in own} - {None}
        assert places <= set(SSD if old["name"] == "ssd-east" else ZONES[old[HOST][:4]])
        assert after[old["id"]]["status"] == old["status"]
        if old["status"] == "ACTIVE":
            assert {each["migration_type"] for each in own} <= {"live-migration"}
    audit = ["placement", "audit", "--nova", "--json", "--min-age=0"]
    findings = json.loads(subprocess.run(audit, capture_output=True, **shell).stdout)["findings"]
    assert [(each["code"], each["provider"]["name"]) for each in findings] == [("host_down", DOWN)]
    nova.control("heartbeat", host=DOWN)
