"""Upgrading from the first release, whose own workers go on serving meanwhile."""

import io
import subprocess
import tarfile
import threading
from pathlib import Path

import pytest
import sqlalchemy as sa

from placement.store import tables as t
from placement.store.db import schema
from tests.support import databases, machine
from tests.support.claims import claim, consumers_of, pass_time, path_of
from tests.support.environments import RELEASE
from tests.support.faults import used_in_index
from tests.support.following import catch_up, cursor_of
from tests.support.invariants import expect_sound
from tests.support.racing import race

pytestmark = pytest.mark.system

ONE = "resources=VCPU:1"
NO_SYNC = {"placement_database": {"sync_on_startup": False}}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The environment in which Python imports the release's code in place of ours."""
    git, folder = machine.find_program("git", "git"), tmp_path_factory.mktemp("release")
    command = [git, "archive", RELEASE, "placement", "migrations"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        machine.missing("The release's commit", "use a full clone")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return {"PYTHONPATH": str(folder)}


def revision_of(url):
    with databases.connect(url) as connection:
        return schema.current_revision(connection)


def count(url, table):
    with databases.connect(url) as connection:
        return connection.scalar(sa.select(sa.func.count()).select_from(table))


def test_the_releases_workers_serve_during_and_after_db_sync(
    database_url, release, start_server, start_cloud
):
    def serve():
        while not synced.is_set():
            consumer, lease = old.allocate(host, VCPU=1), claim(old, ONE, ttl=600)
            assert used_in_index(old, host) >= 3
            old.delete(f"/resource_providers/{old.add_host()}")
            old.delete(f"/allocations/{consumer}")
            old.delete(path_of(lease))

    def sync():
        try:
            manage = [machine.SCRIPTS / "placement-manage", "--config-file", old.config_file]
            machine.run([*manage, "db", "sync"])
        finally:
            synced.set()

    old, synced = start_server(database_url, threads=4, env=release), threading.Event()
    host = old.add_host(VCPU=100)
    resident = old.allocate(host, VCPU=1)
    assert revision_of(database_url) == "0001"

    race(sync, serve, serve, serve)

    assert revision_of(database_url) == schema.revisions()[0]
    new = start_cloud(database_url, conf=NO_SYNC)
    assert new.allocations(resident) == {host: {"VCPU": 1}}
    expect_old_and_new_workers_to_agree(old, new, host)
    expect_old_workers_to_leave_the_new_tables_sound(old, new)
    expect_followers_to_be_told_of_old_workers(old, new)


def expect_old_and_new_workers_to_agree(old, new, host):
    for used, (writer, reader) in enumerate([(old, new), (new, old)], 2):
        lease = claim(writer, ONE, ttl=600)
        assert used_in_index(reader, host) == used
        assert reader.post(f"{path_of(lease)}/confirm").json["state"] == "confirmed"


def expect_old_workers_to_leave_the_new_tables_sound(old, new):
    """They delete consumers, claims and classes, and know nothing of what refers to those."""
    url, query = new.database_url, "resources=CUSTOM_A:1"
    host = old.add_host(CUSTOM_A=4)
    new.put("/ext/quotas/project", {"resources": {"CUSTOM_A": 3}})
    rules = {"labels": {"job": "17"}, "priority": 5, "affinity": "same_host"}
    kept = count(url, t.consumer_rules)
    deleted, released, _ = (claim(new, query, ttl=ttl, **rules) for ttl in (None, None, 600))
    assert count(url, t.consumer_rules) == kept + 3

    old.delete(f"/allocations/{consumers_of(deleted)[0]}")
    old.delete(path_of(released))
    pass_time(url, 600)
    assert old.usages(host) == {"CUSTOM_A": 0}
    assert count(url, t.consumer_rules) == kept

    # A consumer that is made again under the same UUID has no rules, and counts against the quota.
    old.allocate(host, consumer=consumers_of(deleted)[0], CUSTOM_A=3)
    assert claim(new, query, status=409).error_code == "placement.claim.over_quota"
    old.delete(f"/allocations/{consumers_of(deleted)[0]}")
    old.delete(f"/resource_providers/{host}")
    old.delete("/resource_classes/CUSTOM_A")

    assert count(url, t.quota_limits) == 0
    expect_sound(url)
    for path in ("/ext/quotas", "/ext/claims?label=job=17", "/ext/consumers", "/ext/audit"):
        new.get(path, status=200)


def expect_followers_to_be_told_of_old_workers(old, new):
    cursor = cursor_of(new)
    old.add_host()
    assert "release 1.0" in new.get(f"/ext/events?after={cursor}", status=410).detail
    cursor = cursor_of(new)
    new.add_host()
    assert len(catch_up(new, cursor)[0]) == 1


def test_a_worker_of_the_release_does_not_start_on_the_newer_schema(
    release, start_cloud, start_server
):
    url = start_cloud().database_url

    with pytest.raises(RuntimeError, match="newer than this release knows"):
        start_server(url, env=release)
