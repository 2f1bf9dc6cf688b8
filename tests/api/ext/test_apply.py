"""Declaring providers."""

import difflib

import pytest
import sqlalchemy as sa

from placement.store import tables
from placement.store.db import journal
from placement.store.db.connections import DatabaseSettings
from placement.store.db.database import Database
from tests.support.applying import apply, uuid_of
from tests.support.cloud import SHARING, Cloud, new_uuid

RACK = new_uuid()
HOST = {
    "name": "cn1",
    "inventories": {"VCPU": {"total": 64, "allocation_ratio": 4.0}},
    "traits": ["CUSTOM_FAST"],
    "aggregates": [RACK],
    "children": [{"name": "gpu0", "inventories": {"VGPU": 4}}],
}
MAGIC = {"name": "magic", "inventories": {"CUSTOM_MAGIC": 100}, "shares_with": ["cn1"]}


@pytest.fixture
def database(cloud):
    database = Database(DatabaseSettings(cloud.database_url))
    yield database
    database.disconnect()


def test_one_call_builds_trees_names_and_sharing(cloud: Cloud) -> None:
    reply = apply(cloud, HOST, MAGIC).json

    host, gpu, magic = (uuid_of(cloud, name) for name in ("cn1", "gpu0", "magic"))
    assert [(c["action"], c["provider"]["uuid"]) for c in reply["changes"]] == [
        ("create", uuid) for uuid in (host, gpu, magic)
    ]
    assert reply["new_resource_classes"] == ["CUSTOM_MAGIC"]
    assert reply["new_traits"] == ["CUSTOM_FAST"]
    assert cloud.traits(magic) == {SHARING}
    assert cloud.aggregates(host) == {RACK} | cloud.aggregates(magic)
    assert cloud.candidates("resources=VCPU:256,VGPU:1,CUSTOM_MAGIC:1&required=CUSTOM_FAST") == [
        {host: {"VCPU": 256}, gpu: {"VGPU": 1}, magic: {"CUSTOM_MAGIC": 1}}
    ]


def test_the_same_again_locks_and_writes_nothing(cloud: Cloud, database: Database) -> None:
    def stored(tx):
        kept = (tables.providers, tables.inventories, tables.lanes, tables.history)
        return [set(tx.rows(sa.select(table))) for table in kept]

    apply(cloud, HOST, MAGIC)
    before = database.read(stored)

    # A writer holds every provider meanwhile, so an apply that wanted a lock would wait.
    def while_locked(tx):
        tx.run(tables.providers.update().values(version=0))
        return apply(cloud, HOST, MAGIC).json

    reply = database.dry_run(while_locked)

    assert (reply["changed"], reply["changes"]) == (False, [])
    assert database.read(stored) == before


def test_workers_reload_only_the_provider_that_changed(cloud: Cloud, database: Database) -> None:
    apply(cloud, HOST, MAGIC)
    before = database.read(journal.position)

    apply(cloud, {**HOST, "children": [{"name": "gpu0", "inventories": {"VGPU": 8}}]}, MAGIC)

    _, changes = database.read(journal.follow, before)
    assert (changes.reload, changes.usage) == ({uuid_of(cloud, "gpu0")}, {})


def test_a_dry_run_answers_alike_and_changes_nothing(cloud: Cloud) -> None:
    entry = {"name": "cn1", "uuid": new_uuid(), "inventories": {"CUSTOM_X": 1}}
    before = cloud.snapshot()

    rehearsed = apply(cloud, entry, dry_run=True).json

    assert cloud.snapshot() == before
    assert apply(cloud, entry).json == {**rehearsed, "dry_run": False}


def test_only_what_is_named_is_touched(cloud: Cloud) -> None:
    stays, goes = new_uuid(), new_uuid()
    host = cloud.add_host(
        "cn1",
        VCPU={"total": 8, "allocation_ratio": 4.0},
        **dict.fromkeys(("MEMORY_MB", "DISK_GB", "PCPU", "VGPU"), 9),
        traits=["CUSTOM_A", "CUSTOM_B"],
        aggregates=[stays, goes],
    )
    child = cloud.add_host("child", parent=host)
    before, generation = cloud.inventories(host), cloud.generation(host)
    entry = {
        "name": "cn1",
        "inventories": {"VCPU": 16, "DISK_GB": None, "PCPU": 0, "VGPU": {"total": 0}},
        "traits": ["!CUSTOM_B", "CUSTOM_C", "!CUSTOM_NEVER_SEEN"],
        "aggregates": [f"!{goes.upper()}"],
    }

    (change,) = apply(cloud, entry, {"name": "child"}).json["changes"]

    vcpu = {**before["VCPU"], "total": 16}
    assert cloud.inventories(host) == {"VCPU": vcpu, "MEMORY_MB": before["MEMORY_MB"]}
    assert (cloud.traits(host), cloud.aggregates(host)) == ({"CUSTOM_A", "CUSTOM_C"}, {stays})
    assert cloud.provider(child)["parent_provider_uuid"] == host
    assert cloud.generation(host) == generation + 1
    assert change["inventories"]["VCPU"] == {"before": before["VCPU"], "after": vcpu}
    assert change["traits"] == {"added": ["CUSTOM_C"], "removed": ["CUSTOM_B"]}


def test_a_generation_guards_even_a_provider_that_does_not_change(cloud: Cloud) -> None:
    host = cloud.add_host("cn1", VCPU=8)
    seen = cloud.generation(host)
    apply(cloud, {"uuid": host, "generation": seen, "traits": ["COMPUTE_STATUS_DISABLED"]})

    for stale in ({"uuid": host, "generation": seen}, {"name": "gone", "generation": 0}):
        reply = apply(cloud, stale, {"name": "cn2"}, status=409)
        assert reply.error_code == "placement.concurrent_update"
    assert cloud.providers() == [host]


def test_absent_removes_descendants_but_not_one_that_moves_away(cloud: Cloud) -> None:
    nested = {"name": "b", "children": [{"name": "c", "inventories": {"VCPU": 1}}, {"name": "d"}]}
    apply(cloud, {"name": "a", "children": [nested]})
    entries = ({"name": "a", "absent": True}, {"name": "d", "parent": None})

    apply(cloud, *entries)

    (survivor,) = cloud.providers()
    assert cloud.provider(survivor)["name"] == "d"
    assert cloud.provider(survivor)["root_provider_uuid"] == survivor
    assert not apply(cloud, *entries).json["changed"]


def test_parent_and_child_can_trade_places_and_names(cloud: Cloud) -> None:
    top = cloud.add_host("top")
    middle = cloud.add_host("middle", parent=top)
    leaf = cloud.add_host("leaf", parent=top)

    apply(
        cloud,
        {"uuid": top, "name": "middle", "parent": "top"},
        {"uuid": middle, "name": "top", "parent": None},
    )

    assert cloud.provider(top)["parent_provider_uuid"] == uuid_of(cloud, "top") == middle
    assert cloud.provider(leaf)["root_provider_uuid"] == middle
    assert set(cloud.providers(f"in_tree={middle}")) == {top, middle, leaf}


def test_a_name_passes_to_a_new_uuid_only_if_its_owner_leaves(cloud: Cloud) -> None:
    old, new = cloud.add_host("node7"), new_uuid()

    refusal = apply(cloud, {"name": "node7", "uuid": new}, status=409)
    apply(cloud, {"name": "node7", "uuid": new}, {"name": "node7", "uuid": old, "absent": True})

    assert refusal.error_code == "placement.duplicate_name"
    assert old in refusal.detail
    assert cloud.providers() == [new]


def test_sharing_can_be_withdrawn_from_one_host(sqlite_cloud: Cloud) -> None:
    hosts = [sqlite_cloud.add_host(name, VCPU=1) for name in ("cn1", "cn2")]
    apply(sqlite_cloud, {**MAGIC, "shares_with": hosts})

    apply(sqlite_cloud, {"name": "magic", "shares_with": ["!cn1"]})

    (candidate,) = sqlite_cloud.candidates("resources=VCPU:1,CUSTOM_MAGIC:1")
    assert hosts[1] in candidate


def test_lowering_max_unit_below_a_live_allocation_warns_beforehand(cloud: Cloud) -> None:
    old = cloud.add_host("old", DISK_GB={"total": 1000, "max_unit": 400})
    large, _ = cloud.allocate(old, DISK_GB=300), cloud.allocate(old, DISK_GB=200)
    entry = {"name": "old", "inventories": {"DISK_GB": {"max_unit": 200}}}

    (warning,) = apply(cloud, entry, dry_run=True).json["warnings"]

    assert (warning["code"], warning["consumers"]) == ("outside_units", [large])
    assert "300 is above max_unit 200" in warning["message"]
    assert cloud.inventories(old)["DISK_GB"]["max_unit"] == 400
    assert apply(cloud, entry).json["warnings"] == [warning]
    assert cloud.inventories(old)["DISK_GB"]["max_unit"] == 200


@pytest.mark.parametrize(
    ("inventories", "code"),
    [
        ({"VCPU": 2}, "over_capacity"),
        ({"VCPU": {"reserved": 6}}, "over_capacity"),
        ({"CUSTOM_MAGIC": 1}, "nova_owns_root"),
    ],
)
def test_what_is_allowed_but_risky_is_a_warning(sqlite_cloud: Cloud, inventories, code) -> None:
    sqlite_cloud.allocate(sqlite_cloud.add_host("cn1", VCPU=8, traits=["COMPUTE_NODE"]), VCPU=4)

    reply = apply(sqlite_cloud, {"name": "cn1", "inventories": inventories}).json

    assert [warning["code"] for warning in reply["warnings"]] == [code]


def test_all_mistakes_come_at_once_each_with_its_path(sqlite_cloud: Cloud) -> None:
    reply = apply(
        sqlite_cloud,
        {"name": "fine"},
        {"name": "a", "inventores": {}, "traits": ["HW_CPU_X86_AVX22", 7], "parent": "fina"},
        {"nmae": "b", "children": [{"name": "c", "inventories": {"VCPUS": 1, "VGPU": "4"}}]},
        {"name": "d", "inventories": {"VCPU": {"totl": 4}, "PCPU": {"total": 1, "reserved": 2}}},
        {"name": "a"},
        status=400,
    )

    found = {"/".join(map(str, m["path"][1:])): m["message"] for m in reply.error["mistakes"]}
    expected = {
        "1/inventores": "Did you mean inventories?",
        "1/traits/0": "Did you mean HW_CPU_X86_AVX2?",
        "1/traits/1": "7 is not of type 'string'.",
        "1/parent": "Did you mean fine?",
        "2/nmae": "Did you mean name?",
        "2/children/0/inventories/VCPUS": "Did you mean VCPU?",
        "2/children/0/inventories/VGPU": "'4' is not of type 'integer'.",
        "3/inventories/VCPU/totl": "Did you mean total?",
        "3/inventories/PCPU": "reserved is greater than total",
        "4": "also declared at providers[1]",
    }
    assert found.keys() == expected.keys()
    assert all(expected[path] in found[path] for path in found), found
    assert sqlite_cloud.providers() == []


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([{"name": "a", "parent": "b"}, {"name": "b", "parent": "a"}], "its own ancestor"),
        ([{"name": "cn1", "parent": "gpu0"}], "its own ancestor"),
        ([{"name": "cn1", "absent": True}, {"name": "gpu0"}], "under one that is declared absent"),
        ([{"name": "cn1", "absent": True}, {"name": "a", "parent": "cn1"}], "declared absent"),
        ([{"name": "a", "children": [{"name": "b", "parent": "cn1"}]}], "its parent already"),
        ([{"name": "a", "traits": ["CUSTOM_X", "!CUSTOM_X"]}], "both added and removed"),
        ([{"name": "a", "inventories": {"VCPU": {"reserved": 1}}}], "needs a total"),
        ([{"name": "a", "inventories": {"VCPU": True}}], "not of type 'integer'"),
        ([{"name": "a", "inventories": {"VCPU": 2**31}}], "greater than the maximum"),
        ([{"name": "a", "inventories": {"CUSTOM_a\0": 1}}], "no valid name"),
        ([{"name": "a", "inventories": ["VCPU"]}], "not of type 'object'"),
        ([{"name": "a", "aggregates": ["rack1"]}], "No aggregate has the name"),
        ([{"name": "a", "shares_with": ["\0"]}], "NUL"),
        ([{"uuid": RACK}], "needs a name"),
        ([{}], "needs a name"),
        ([None], "should have keys"),
        ([{"name": str(n), "parent": str(n - 1) if n else None} for n in range(33)], "33 deep"),
        ([{"name": n} for n in range(500)], "100 mistakes or more"),
    ],
)
def test_a_senseless_declaration_is_refused_with_its_cause(sqlite_cloud, entries, cause) -> None:
    apply(sqlite_cloud, HOST)

    assert cause in apply(sqlite_cloud, *entries, status=400).detail
    assert len(sqlite_cloud.providers()) == 2


def test_a_misspelt_name_is_compared_closely_with_only_a_few(sqlite_cloud, monkeypatch) -> None:
    names = [f"compute-{n:04}.rack{n % 40}.example.com" for n in range(900)]
    compared, ratio = [], difflib.SequenceMatcher.ratio
    monkeypatch.setattr(difflib.SequenceMatcher, "ratio", lambda m: compared.append(m) or ratio(m))
    child = {"name": "gpu", "parent": names[123].removesuffix(".com")}

    reply = apply(sqlite_cloud, *({"name": name} for name in names), child, status=400)

    assert f"Did you mean {names[123]}?" in reply.json["errors"][0]["detail"]
    assert len(compared) < 100
