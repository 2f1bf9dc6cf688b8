"""`db import` and `db export`, on databases in the peer's shape."""

import contextlib
import io
import re
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path

import pytest

from placement.cli.management import copying
from placement.store.openstack import importing, source
from placement.store.openstack import tables as p
from tests.support import databases
from tests.support.claims import claim, consumers_of, pass_time
from tests.support.cloud import new_uuid
from tests.support.databases import Engine
from tests.support.managing import manage
from tests.support.peer import DISK_GB, MEMORY_MB, VCPU, PeerDatabase, dump, fill, peer_url, reads
from tests.support.services import LocalCloud

EngineOf = Callable[[str], Engine]

HOST, OTHER, THIRD, RACK = (f"abcdef0{n}-1234-4234-8234-123456789abc" for n in range(4))
NOBODY = "00000000-0000-0000-0000-000000000000"


@pytest.fixture
def peer(engine_of: EngineOf) -> Iterator[PeerDatabase]:
    with contextlib.closing(PeerDatabase(engine_of("sqlite").create_database())) as database:
        yield database


@pytest.fixture
def any_peer(database_url: str) -> Iterator[PeerDatabase]:
    with contextlib.closing(PeerDatabase(database_url)) as database:
        yield database


def imported(cloud: LocalCloud, peer: PeerDatabase, *flags: str) -> str:
    return manage(cloud.config_file, "db", "import", peer_url(peer.url), *flags).out


def test_a_source_that_is_written_to_meanwhile_is_not_imported(
    sqlite_cloud: LocalCloud, peer: PeerDatabase, monkeypatch: pytest.MonkeyPatch
) -> None:
    peer.provider(HOST)
    writes = [OTHER]
    monkeypatch.setattr(copying, "_progress", lambda *_: writes and peer.provider(writes.pop()))

    outcome = manage(sqlite_cloud.config_file, "db", "import", peer_url(peer.url), status=1)

    assert "written to during the import" in outcome.err
    assert sqlite_cloud.providers() == []
    imported(sqlite_cloud, peer)
    assert len(sqlite_cloud.providers()) == 2


def test_an_export_that_misses_a_write_fails(
    sqlite_cloud: LocalCloud, engine_of: EngineOf, monkeypatch: pytest.MonkeyPatch
) -> None:
    sqlite_cloud.add_host()
    monkeypatch.setattr(copying, "_progress", lambda *_: sqlite_cloud.add_host())
    target = engine_of("sqlite").create_database()

    outcome = manage(sqlite_cloud.config_file, "db", "export", target, status=1)

    assert "written to during the export" in outcome.err


def test_what_is_exported_to_another_engine_comes_back_the_same(
    cloud: LocalCloud, engine: Engine, engine_of: EngineOf, emptied_cloud: Callable[..., LocalCloud]
) -> None:
    other_kind = databases.KINDS[databases.KINDS.index(engine.kind) - 1]
    between = engine_of(other_kind).create_database()
    fill(cloud)
    for name in ("Case", "case", "case ", "\U0001f5a5"):
        cloud.allocate(cloud.add_host(name, VCPU=1), project_id=name, VCPU=1)
    expected, rows = reads(cloud), dump(cloud.database_url)

    manage(cloud.config_file, "db", "export", peer_url(between))
    assert dump(cloud.database_url) == rows
    rows = dump(between)
    assert emptied_cloud(engine.kind).providers() == []
    outcome = manage(cloud.config_file, "db", "import", peer_url(between))

    # The worker was running all along.
    assert reads(cloud) == expected
    assert dump(between) == rows
    assert "Writing allocations: 8" in outcome.err
    assert re.match(r"\s+Source +Repaired +Imported\nproviders +9 +9 +9\n", outcome.out)
    cloud.allocate(cloud.add_host(traits=["CUSTOM_NEW"], CUSTOM_NEW=1), CUSTOM_NEW=1)


def test_an_old_database_keeps_its_generations_times_and_ratios(
    any_peer: PeerDatabase, sqlite_cloud: LocalCloud
) -> None:
    made, changed = datetime(2019, 3, 4, 5, 6, 7), datetime(2020, 1, 2, 3, 4, 5)
    host = any_peer.provider(HOST, generation=41, created_at=made, updated_at=changed)
    any_peer.inventory(host, VCPU, 10, allocation_ratio=0.7, created_at=made)
    consumer = any_peer.consumer(generation=7)
    any_peer.allocation(consumer, host, VCPU, 3, created_at=changed)
    any_peer.sql("ALTER TABLE resource_providers ADD COLUMN can_host INTEGER")
    # Before consumer types, and never started, so without the standard classes.
    any_peer.sql("UPDATE alembic_version SET version_num = 'b4ed3a175331'")
    kept = "id, uuid, project_id, user_id, generation, created_at, updated_at"
    any_peer.sql(f"CREATE TABLE older AS SELECT {kept} FROM consumers")
    for statement in ("DROP TABLE consumers", "DROP TABLE consumer_types"):
        any_peer.sql(statement)
    any_peer.sql("ALTER TABLE older RENAME TO consumers")
    any_peer.sql("DELETE FROM resource_classes")

    imported(sqlite_cloud, any_peer)

    provider = sqlite_cloud.get(f"/resource_providers/{HOST}")
    stock = sqlite_cloud.get(f"/resource_providers/{HOST}/inventories/VCPU")
    held = sqlite_cloud.get(f"/allocations/{consumer}")
    assert (provider.json["generation"], stock.json["allocation_ratio"]) == (41, 0.7)
    assert (held.json["consumer_generation"], held.json["consumer_type"]) == (7, "unknown")
    assert [reply.headers["Last-Modified"] for reply in (provider, stock, held)] == [
        "Thu, 02 Jan 2020 03:04:05 GMT",
        "Mon, 04 Mar 2019 05:06:07 GMT",
        "Thu, 02 Jan 2020 03:04:05 GMT",
    ]
    assert sqlite_cloud.candidates("resources=VCPU:4") == [{HOST: {"VCPU": 4}}]


def test_broken_trees_and_names_are_repaired(peer: PeerDatabase, sqlite_cloud: LocalCloud) -> None:
    looped, orphan = new_uuid(), new_uuid()
    root = peer.provider(HOST, root_provider_id=None, generation=None, name=None)
    peer.provider(OTHER.upper(), parent_provider_id=root, name="")
    peer.provider(THIRD, id=50, parent_provider_id=50, name=HOST)
    peer.provider(looped, id=51, parent_provider_id=52)
    peer.provider(RACK, id=52, parent_provider_id=51)
    peer.provider(orphan, id=53, parent_provider_id=999)
    peer.sql("UPDATE resource_providers SET created_at = '0000-00-00 00:00:00'")

    report = imported(sqlite_cloud, peer)

    shown = sqlite_cloud.get("/resource_providers").json["resource_providers"]
    assert [(it["uuid"], it["parent_provider_uuid"], it["root_provider_uuid"]) for it in shown] == [
        (HOST, None, HOST),
        (OTHER, HOST, HOST),
        (THIRD, None, THIRD),
        (looped, None, looped),
        (RACK, looped, looped),
        (orphan, None, orphan),
    ]
    assert [(it["name"], it["generation"]) for it in shown[:2]] == [(f"{HOST}_2", 0), (OTHER, 1)]
    assert f"made roots (3)\n  {orphan}\n  {THIRD}\n  {looped}\n" in report
    assert "without a usable name: named (2)" in report


def test_no_allocation_is_lost_unless_nothing_says_what_it_is_from(
    peer: PeerDatabase, sqlite_cloud: LocalCloud
) -> None:
    host, unrecorded = peer.provider(HOST), new_uuid()
    peer.inventory(host, VCPU, 100)
    peer.inventory(999, VCPU, 1)
    twice, idle, unowned = peer.consumer(OTHER), peer.consumer(), peer.consumer(project_id=999)
    peer.consumer(OTHER.upper(), generation=5)
    for consumer in (twice, twice, OTHER.upper(), unrecorded, unowned, "-" * 36):
        peer.allocation(consumer, host, VCPU, 2)
    peer.allocation(twice, host, DISK_GB, 10)
    peer.allocation(twice, 999, VCPU, 1)
    peer.allocation(twice, host, 9999, 1)

    report = imported(sqlite_cloud, peer)

    assert sqlite_cloud.usages(HOST) == {"VCPU": 12, "DISK_GB": 10}
    assert sqlite_cloud.allocations(twice) == {HOST: {"VCPU": 6, "DISK_GB": 10}}
    generations = [sqlite_cloud.consumer_generation(uuid) for uuid in (twice, unrecorded, idle)]
    assert generations == [5, 0, None]
    assert sqlite_cloud.get(f"/usages?project_id={NOBODY}", version="1.9").json["usages"] == {
        "VCPU": 6
    }
    assert re.search(r"\nunits allocated +24 +22 +22\n", report)
    assert f"1 VCPU on provider 999 for {twice}" in report
    assert f"all reserved (1)\n  10 DISK_GB on {HOST}" in report
    sqlite_cloud.delete(f"/allocations/{twice}")
    assert sqlite_cloud.candidates("resources=DISK_GB:1") == []


def test_inventories_that_the_api_would_refuse_come_as_they_are(
    peer: PeerDatabase, sqlite_cloud: LocalCloud
) -> None:
    host = peer.provider(HOST)
    peer.inventory(host, VCPU, 4, reserved=9, min_unit=8, max_unit=2)
    peer.inventory(host, MEMORY_MB, 4, allocation_ratio=-1.5)
    peer.inventory(host, DISK_GB, 4, allocation_ratio=float("-inf"))
    peer.allocation(peer.consumer(), host, VCPU, 50)

    imported(sqlite_cloud, peer)

    found = sqlite_cloud.inventories(HOST)
    assert [found["VCPU"][field] for field in ("reserved", "min_unit", "max_unit")] == [9, 8, 2]
    assert [found[name]["allocation_ratio"] for name in ("MEMORY_MB", "DISK_GB")] == [-1.5, 0]
    assert sqlite_cloud.usages(HOST)["VCPU"] == 50
    assert sqlite_cloud.candidates("resources=MEMORY_MB:1") == []


@pytest.mark.parametrize("step", [0, -2])
def test_a_step_that_nothing_can_be_divided_by_is_repaired(
    peer: PeerDatabase, sqlite_cloud: LocalCloud, step: int
) -> None:
    peer.inventory(peer.provider(HOST), VCPU, 4, step_size=step)

    report = imported(sqlite_cloud, peer)

    sqlite_cloud.allocate(HOST, VCPU=1)
    assert sqlite_cloud.candidates("resources=VCPU:3") == [{HOST: {"VCPU": 3}}]
    assert f"set to 1 (1)\n  VCPU on {HOST}\n" in report


def test_spellings_of_an_aggregate_are_merged(peer: PeerDatabase, sqlite_cloud: LocalCloud) -> None:
    host, other, third = map(peer.provider, (HOST, OTHER, THIRD))
    peer.membership(host, RACK)
    peer.membership(host, RACK.upper())
    peer.membership(other, RACK.replace("-", ""))
    peer.membership(third, f"{{{RACK}}}"[:36])
    peer.membership(host, f"{{{HOST}}}"[:36])
    peer.membership(other, f"urn:uuid:{HOST}"[:36])
    peer.membership(third, None)

    imported(sqlite_cloud, peer)

    assert sqlite_cloud.providers(f"member_of={RACK}") == [HOST, OTHER, THIRD]
    assert (
        sqlite_cloud.aggregates(HOST) == sqlite_cloud.aggregates(OTHER) == {RACK, HOST[:-1] + "0"}
    )
    assert len(sqlite_cloud.aggregates(THIRD)) == 2


def test_names_from_other_releases_are_kept_and_invalid_ones_renamed(
    peer: PeerDatabase, start_cloud: Callable[..., LocalCloud], engine_of: EngineOf
) -> None:
    cloud, host = start_cloud(), peer.provider(HOST)
    classes = {21: "FUTURE", 10_000: "CUSTOM_A\n", 10_001: "CUSTOM_A", 10_002: "CUSTOM_\\u0041"}
    for key, name in classes.items():
        peer.inventory(host, peer.add(p.resource_classes, id=key, name=name), key)
    trait = peer.add(p.traits, name="HW_FUTURE")
    peer.add(p.provider_traits, resource_provider_id=host, trait_id=trait)

    report = imported(cloud, peer)

    totals = {name: stock["total"] for name, stock in cloud.inventories(HOST).items()}
    assert totals == {
        "FUTURE": 21,
        "CUSTOM_A_2": 10_000,
        "CUSTOM_A": 10_001,
        "CUSTOM__U0041": 10_002,
    }
    assert cloud.providers("resources=FUTURE:1&required=HW_FUTURE,!HW_CPU_X86_AVX") == [HOST]
    assert r"'CUSTOM_A\n' is now 'CUSTOM_A_2'" in report

    manage(cloud.config_file, "db", "export", back := engine_of("sqlite").create_database())
    with databases.connect(back) as connection:
        ids = {row.name: row.id for row in connection.execute(p.resource_classes.select())}
    assert [ids[name] for name in ("VCPU", "CUSTOM_A_2", "CUSTOM_A")] == [0, 10_000, 10_001]
    assert ids["FUTURE"] < 10_000


def test_a_dry_run_reports_and_the_import_then_makes_the_schema(
    peer: PeerDatabase,
    configure: Callable[..., Path],
    engine_of: EngineOf,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    config_file = configure(target := engine_of("sqlite").create_database())
    idle = [peer.consumer() for _ in range(7)]
    config_file.with_name("policy.yaml").write_text("a:")

    _, report, warnings = manage(config_file, "db", "import", "--dry-run", peer.url)

    assert report.startswith("\nConsumers that hold nothing: dropped (7)\n")
    assert "The policy rule 'a'" in warnings
    assert [uuid in report for uuid in idle] == [True] * 5 + [False] * 2
    assert dump(target) == {}

    monkeypatch.setattr("sys.stdin", io.StringIO(peer.url + "\n"))
    assert idle[-1] in manage(config_file, "db", "import", "--all", "-").out
    assert "providers" in dump(target)


def test_the_source_is_read_from_one_snapshot(
    any_peer: PeerDatabase, sqlite_cloud: LocalCloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    if any_peer.url.startswith("sqlite"):
        any_peer.sql("PRAGMA journal_mode = WAL")
    any_peer.provider(HOST)
    tally, writes = source.TALLY, [OTHER]
    monkeypatch.setattr(
        source, "TALLY", lambda tx: (tally(tx), writes and any_peer.provider(writes.pop()))[0]
    )

    assert re.search(r"providers +1 +1\n", imported(sqlite_cloud, any_peer, "--dry-run"))


def test_an_import_whose_totals_differ_leaves_nothing(
    peer: PeerDatabase, cloud: LocalCloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    peer.membership(peer.provider(HOST), RACK)
    before = dump(cloud.database_url)
    monkeypatch.setattr(importing, "_AGGREGATES", lambda tx, rows: None)

    outcome = manage(cloud.config_file, "db", "import", peer.url, status=1)

    assert "The copy was undone: 1 provider aggregates" in outcome.error
    assert dump(cloud.database_url) == before


def test_an_export_that_fails_leaves_no_tables(
    database_url: str, sqlite_cloud: LocalCloud, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(source.TALLY, "expect", lambda tx, totals: 1 / 0)

    manage(sqlite_cloud.config_file, "db", "export", database_url, status=1)

    assert dump(database_url) == {}


def test_what_cannot_be_copied_is_refused_in_one_line(
    peer: PeerDatabase, sqlite_cloud: LocalCloud, tmp_path: Path
) -> None:
    def refusal(command: str, url: str) -> str:
        return manage(sqlite_cloud.config_file, "db", command, url, status=1).error

    (tmp_path / "text").write_text("not a database, though long enough to be taken for one")
    assert "not a database" in refusal("import", f"sqlite:///{tmp_path}/text")
    assert "there is no file" in refusal("import", f"sqlite:///{tmp_path}/absent")
    assert "URL must be like" in refusal("import", "placement.db")
    assert "not a database of OpenStack" in refusal("import", sqlite_cloud.database_url)
    assert "The target has tables" in refusal("export", peer.url)
    peer.sql("UPDATE alembic_version SET version_num = 'later'")
    assert "unknown revision 'later'" in refusal("import", peer.url)
    peer.sql("DROP TABLE users")
    assert "lacks the tables users" in refusal("import", peer.url)
    sqlite_cloud.add_host()
    assert "not empty" in refusal("import", peer.url)


def test_an_export_names_what_it_leaves_out(sqlite_cloud: LocalCloud, engine_of: EngineOf) -> None:
    sqlite_cloud.add_host(VCPU=4, aggregates=[RACK])
    sqlite_cloud.put(f"/ext/aggregates/{RACK}", {"name": "rack1"})
    sqlite_cloud.put("/ext/quotas/project", {"resources": {"VCPU": 2}})
    claim(sqlite_cloud, "resources=VCPU:1", labels={"job": "17"}, priority=1)

    outcome = manage(
        sqlite_cloud.config_file, "db", "export", engine_of("sqlite").create_database()
    )

    assert "Names of aggregates: left out (1)\n  rack1\n" in outcome.out
    assert "Quotas of projects: left out (1)\n  project\n" in outcome.out


def test_an_export_waits_for_live_leases_and_leaves_out_expired_ones(
    sqlite_cloud: LocalCloud, engine_of: EngineOf
) -> None:
    sqlite_cloud.add_host(VCPU=8)
    (live,) = consumers_of(lease := claim(sqlite_cloud, "resources=VCPU:1", ttl=600))
    target = engine_of("sqlite").create_database()

    refusal = manage(sqlite_cloud.config_file, "db", "export", target, status=1).err
    assert f"no duration, these leases and reservations: {lease.json['uuid']}." in refusal
    sqlite_cloud.post(f"/ext/claims/{lease.json['uuid']}/confirm", {})
    (expired,) = consumers_of(claim(sqlite_cloud, "resources=VCPU:1", ttl=60))
    pass_time(sqlite_cloud.database_url, 120)

    report = manage(sqlite_cloud.config_file, "db", "export", target).out

    assert f"left out (1)\n  {expired}" in report
    with databases.connect(target) as connection:
        assert [row.consumer_id for row in connection.execute(p.allocations.select())] == [live]
