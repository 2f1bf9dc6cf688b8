"""A real Nova on our service: syncing, draining, and breaking and mending the books.

The tests share one Nova, which takes long to start. Each leaves the books without a finding.
"""

import contextlib
import json
import os
import re
import sqlite3
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from tests.support import machine
from tests.support.cloud import new_uuid
from tests.support.real_nova import RealNova, program, running_nova, wait_until
from tests.support.rules import rules_of
from tests.support.services import Server, running_server, write_config

pytestmark = pytest.mark.system

MANUAL = Path(__file__).parents[2] / "docs" / "nova.rst"
EAST, WEST, FAST = ["cn1", "cn2", "cn3", "cn4"], ["cn5"], ["cn1", "cn3", "cn5"]
HELD = {"VCPU": 2, "MEMORY_MB": 1024, "DISK_GB": 10}


@dataclass
class Site:
    ours: Server
    nova: RealNova
    hosts: dict[str, str]

    @property
    def environment(self) -> dict[str, str]:
        path = os.pathsep.join([str(machine.SCRIPTS), str(program("")), os.environ["PATH"]])
        return {**os.environ, **self.nova.credentials, "PATH": path}

    def placement(
        self, *arguments: str, status: int = 0, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        command = [machine.SCRIPTS / "placement", *arguments]
        options = {"capture_output": True, "text": True, "input": stdin}
        done = subprocess.run(command, env=self.environment, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def audit(self, *options: str) -> dict[str, str]:
        done = self.placement("audit", "--nova", "--json", "--min-age=0", *options)
        findings = json.loads(done.stdout)["findings"]
        return {f["subject"] or f["provider"]["name"]: f["code"] for f in findings}

    def books(self) -> dict[str, Any]:
        consumers = self.ours.get("/ext/consumers?limit=1000").json["consumers"]
        held = {each["uuid"]: self.ours.allocations(each["uuid"]) for each in consumers}
        return {"providers": self.ours.providers(), **held}

    def book(self, consumer: str, *hosts: str, **amounts: int) -> None:
        project = self.nova.get("/servers/detail").json["servers"][0]["tenant_id"]
        held = {self.hosts[host]: HELD | amounts for host in hosts}
        self.ours.allocate(held, consumer=consumer, project_id=project, user_id="admin")

    def migrate(self, server: str, host: str, outcome: str) -> str:
        """Returns the migration's UUID."""
        action = {"os-migrateLive": {"host": host, "block_migration": "auto"}}
        self.nova.post(f"/servers/{server}/action", action)
        path = f"/os-migrations?instance_uuid={server}&status={outcome}"
        wait_until(lambda: self.nova.get(path).json["migrations"])
        self.nova.wait_for(server, "ACTIVE")
        return self.nova.get(path).json["migrations"][0]["uuid"]

    def delete(self, server: str) -> None:
        self.nova.delete(f"/servers/{server}")
        wait_until(lambda: not self.ours.allocations(server))


@pytest.fixture(scope="module")
def site(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Site]:
    folder = tmp_path_factory.mktemp("nova")
    config = write_config(folder, f"sqlite:///{folder}/placement.db")
    with (
        running_server(config, threads=4) as ours,
        running_nova(folder, ours.url, [*EAST, "cn5@cell2"]) as nova,
    ):
        providers = ours.get("/resource_providers").json["resource_providers"]
        hosts = {provider["name"]: provider["uuid"] for provider in providers}
        nova.add_aggregate("room1", EAST, zone="east")
        nova.add_aggregate("room2", WEST, zone="west")
        nova.add_aggregate("rack1", EAST[:2])
        for name in FAST:
            ours.set_traits(hosts[name], {*ours.traits(hosts[name]), "CUSTOM_FAST"})
        nova.add_flavor("small", 2)
        nova.add_flavor("fast", 2, {"trait:CUSTOM_FAST": "required"})
        yield Site(ours, nova, hosts)


def test_a_host_is_drained_through_nova_within_every_rule(site: Site) -> None:
    nova, group = site.nova, site.nova.add_group("db", "anti-affinity")
    databases = [nova.boot(f"db{n}", "small", group, host=f"cn{n}") for n in (1, 2, 3)]
    fast = nova.boot("fast", "fast", host="cn1")
    zonal = nova.boot("zonal", "small", host="cn1", availability_zone="east")

    first, second = (site.placement("nova", "sync") for _ in range(2))
    aggregates = site.ours.get("/ext/aggregates").json["aggregates"]
    assert {a["name"]: a["kind"] for a in aggregates} == {
        "east": "zone",
        "west": "zone",
        "rack1": None,
    }
    assert "Set the rules of 5 consumers." in first.stdout
    assert second.stdout + second.stderr == ""
    assert rules_of(site.ours, fast)["labels"] == {"name": "fast"}

    assert "needs --yes" in site.placement("drain", "cn1", "--nova", status=2).stderr
    nova.control("fail_migrations", servers=[fast])
    stopped = site.placement("drain", "cn1", "--nova", "--yes", status=1).stdout
    assert f"fast ({fast}) did not move to cn3" in stopped
    assert f"fast ({fast}) stays on cn1" in stopped

    nova.control("fail_migrations", servers=[])
    site.placement("drain", "cn1", "--nova", "--yes")
    assert [nova.host_of(uuid) for uuid in (databases[0], fast)] == ["cn4", "cn3"]
    assert nova.host_of(zonal) in EAST[1:]
    assert set(site.ours.usages(site.hosts["cn1"]).values()) == {0}
    assert "COMPUTE_STATUS_DISABLED" in site.ours.traits(site.hosts["cn1"])
    assert site.audit() == {}


def test_the_audit_finds_and_mends_each_break_and_touches_nothing_else(site: Site) -> None:
    nova, ours = site.nova, site.ours
    names = ["deleted", "soft", "shelved", "missing", "astray", "small", "twice", "moved", "stayed"]
    servers = {name: nova.boot(name, "small", host="cn2") for name in names}
    site.delete(servers["deleted"])
    nova.control("configure", reclaim_instance_interval=3600)
    nova.delete(f"/servers/{servers['soft']}")
    nova.wait_for(servers["soft"], "SOFT_DELETED")
    nova.control("configure", reclaim_instance_interval=0)
    nova.act(servers["shelved"], "shelve", None, then="SHELVED_OFFLOADED")
    completed = site.migrate(servers["moved"], "cn3", "completed")
    nova.control("fail_migrations", servers=[servers["stayed"]])
    failed = site.migrate(servers["stayed"], "cn3", "failed")
    members = [{"consumer": new_uuid(), "query": "resources=VCPU:1"}]
    ours.put(f"/ext/claims/{new_uuid()}", {"project_id": "p", "user_id": "u", "members": members})
    assert site.audit() == {}
    sound, unknown = site.books(), new_uuid()

    for leaked in (servers["deleted"], servers["shelved"], completed, failed, unknown):
        site.book(leaked, "cn2")
    ours.delete(f"/allocations/{servers['missing']}")
    site.book(servers["astray"], "cn4")
    site.book(servers["small"], "cn2", VCPU=1)
    site.book(servers["twice"], "cn2", "cn4")
    site.book(servers["stayed"], "cn3")
    ours.add_host("cn9", traits=["COMPUTE_NODE"], VCPU=4)
    broken = site.books()

    nova.control("take_down", cell="cell2")
    refusal = site.placement("audit", "--nova", "--fix", "--min-age=0", "--allow-omitted", status=2)
    nova.control("bring_up")
    assert "cells is down: that of cn5" in refusal.stderr
    assert site.books() == broken

    assert site.audit("--fix", "--allow-omitted") == {
        **dict.fromkeys([servers["deleted"], servers["shelved"], completed, unknown], "leaked"),
        failed: "ended_migration",
        servers["missing"]: "missing",
        servers["astray"]: "wrong_host",
        servers["small"]: "wrong_size",
        servers["twice"]: "several_hosts",
        "cn9": "host_gone",
    }
    assert site.books() == sound
    assert site.audit() == {}
    ours.delete(f"/allocations/{members[0]['consumer']}")


def mapped_cells(folder: Path) -> dict[str, str]:
    """A database for `nova-manage`, as the running Nova's is in its memory, and its variable."""
    variables = {"OS_API_DATABASE__CONNECTION": f"sqlite:///{folder}/api.db"}
    machine.run([program("nova-manage"), "api_db", "sync"], env=os.environ | variables)
    with contextlib.closing(sqlite3.connect(folder / "api.db")) as database, database:
        for cell, hosts in enumerate([EAST, WEST], 1):
            database.execute(
                "INSERT INTO cell_mappings (id, uuid, name, transport_url, database_connection, "
                "disabled) VALUES (?, ?, ?, 'none:///', 'sqlite://', 0)",
                (cell, new_uuid(), f"cell{cell}"),
            )
            rows = [(cell, host) for host in hosts]
            database.executemany("INSERT INTO host_mappings (cell_id, host) VALUES (?, ?)", rows)
    return variables


def test_every_recipe_of_the_manual_runs_with_the_real_command(site: Site, tmp_path: Path) -> None:
    leaked = site.nova.boot("leaked", "small", host="cn2")
    kept = site.nova.boot("kept", "small", host="cn4")
    site.delete(leaked)
    site.book(leaked, "cn2")
    expected = site.books().keys() - {leaked}
    (tmp_path / "nova.conf").write_text("[filter_scheduler]\nmax_instances_per_host = 40\n")
    environment = site.environment | {"SERVER": kept} | mapped_cells(tmp_path)
    commands = re.findall(r"^ +\$ (.*)", MANUAL.read_text().replace("\\\n", ""), re.M)

    for command in commands:
        machine.run(["bash", "-o", "pipefail", "-c", command], cwd=tmp_path, env=environment)
        if "--live-consumers" in command:
            assert site.books().keys() == expected

    assert sum("openstack " in command for command in commands) >= 4
    assert len(site.ours.get("/ext/nova/facts?kind=cells").json["facts"]) == len(site.hosts)
    assert site.audit() == {}


def test_explain_finds_why_a_boot_or_a_move_failed(site: Site) -> None:
    nova = site.nova

    def failed_boot(name: str, vcpus: int, specs: dict[str, str]) -> str:
        nova.add_flavor(name, vcpus, specs)
        return nova.boot(name, name, status="ERROR")

    def cause(server: str) -> tuple[str, str]:
        found = json.loads(site.placement("explain", "--server", server, "--json", status=1).stdout)
        site.delete(server)
        return found["cause"], found["summary"]

    kind, summary = cause(failed_boot("vast", 999, {}))
    assert kind == "placement", summary
    kind, summary = cause(failed_boot("xen", 1, {"capabilities:hypervisor_type": "xen"}))
    assert (kind, "ComputeCapabilitiesFilter" in summary) == ("rules", True), summary
    alone = nova.boot("alone", "small", host="cn5")
    nova.post(
        f"/servers/{alone}/action", {"os-migrateLive": {"host": None, "block_migration": "auto"}}
    )
    wait_until(
        lambda: nova.get(f"/os-migrations?instance_uuid={alone}&status=error").json["migrations"]
    )
    cells = "+-+\n" + "".join(
        f"| c | {site.hosts['cn5' if h == 'cn5' else 'cn1']} | {h} |\n" for h in site.hosts
    )
    site.placement("nova", "sync", "--cells", "-", stdin=f"{cells}+-+\n")
    kind, summary = cause(alone)
    assert (kind, "its cell" in summary) == ("rules", True), summary
