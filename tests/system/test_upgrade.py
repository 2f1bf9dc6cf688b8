"""Upgrading from each release, beside a worker of it that nobody stopped."""

import io
import subprocess
import tarfile
from pathlib import Path

import pytest

from placement.store import tables as t
from tests.support import databases, machine
from tests.support.claims import claim, path_of
from tests.support.environments import RELEASES
from tests.support.faults import try_to_allocate, used_in_index
from tests.support.invariants import expect_sound
from tests.support.managing import manage

pytestmark = pytest.mark.system

FAILED = (500, 503)
ONE = "resources=VCPU:1"
NO_SYNC = {"placement_database": {"sync_on_startup": False}}


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    """The environment in which Python imports the release's code in place of ours."""
    git, folder = machine.find_program("git", "git"), tmp_path_factory.mktemp("release")
    command = [git, "archive", RELEASES[request.param], "placement", "migrations"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        machine.missing("The release's commit", "use a full clone")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return {"PYTHONPATH": str(folder)}


def contents(url):
    with databases.connect(url) as connection:
        return {
            name: sorted(connection.execute(table.select()), key=repr)
            for name, table in t.metadata.tables.items()
        }


def test_a_worker_that_was_left_running_neither_searches_nor_writes(
    database_url, release, start_server, start_cloud, configure
):
    old = start_server(database_url, threads=4, env=release)
    host, spare = old.add_host(VCPU=100), old.add_host()
    resident, lease = old.allocate(host, VCPU=1), path_of(claim(old, ONE, ttl=600))
    assert used_in_index(old, host) == 2

    manage(configure(database_url), "db", "sync")

    before = contents(database_url)
    old.get(f"/allocation_candidates?{ONE}", status=FAILED)
    old.get("/resource_providers", status=FAILED)
    old.get("/healthcheck", status=FAILED)
    assert try_to_allocate(old, host).status in FAILED
    old.delete(f"/allocations/{resident}", status=FAILED)
    old.post("/resource_providers", {"name": "new"}, status=FAILED)
    old.put(f"/resource_providers/{host}", {"name": "renamed"}, status=FAILED)
    old.delete(f"/resource_providers/{spare}", status=FAILED)
    old.put("/traits/CUSTOM_NEW", status=FAILED)
    old.put("/resource_classes/CUSTOM_NEW", status=FAILED)
    old.post(f"{lease}/renew", {"ttl": 900}, status=FAILED)
    old.post(f"{lease}/confirm", status=FAILED)
    old.delete(lease, status=FAILED)
    assert contents(database_url) == before
    new = start_cloud(database_url, conf=NO_SYNC)
    assert new.allocations(resident) == {host: {"VCPU": 1}}
    assert new.post(f"{lease}/confirm").json["state"] == "confirmed"
    expect_sound(database_url)


def test_a_worker_of_the_release_does_not_start_on_the_newer_schema(
    release, start_cloud, start_server
):
    url = start_cloud().database_url

    with pytest.raises(RuntimeError, match="newer than this release knows"):
        start_server(url, env=release)
