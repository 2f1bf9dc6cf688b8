import json
from pathlib import Path
from typing import NamedTuple

import pytest

from placement.cli.commands import audit
from tests.support.cloud import new_uuid
from tests.support.reading import DAY, make_older, placement
from tests.support.services import LocalCloud


class Leaky(NamedTuple):
    cloud: LocalCloud
    host: str
    young: str
    leaked: str
    servers: Path
    lists: list[object]

    def left(self) -> int:
        return self.cloud.usages(self.host)["VCPU"]


@pytest.fixture
def leaky(sqlite_cloud: LocalCloud, tmp_path: Path) -> Leaky:
    """A server, a migration, a new consumer and a leak hold 1, 2, 4 and 8."""
    host = sqlite_cloud.add_host("cn1", VCPU=2000)
    live, migration, young, leaked = (sqlite_cloud.allocate(host, VCPU=2**n) for n in range(4))
    make_older(sqlite_cloud, 3 * DAY, live, migration, leaked)
    servers, migrations = tmp_path / "servers", tmp_path / "migrations"
    servers.write_text(f"{live}\n")
    migrations.write_text(f"{migration}\n")
    lists = ["--live-consumers", servers, "--migrations", migrations, "--allow-omitted"]
    return Leaky(sqlite_cloud, host, young, leaked, servers, lists)


def test_without_fix_it_reports_and_changes_nothing(leaky: Leaky) -> None:
    shown = placement(leaky.cloud, "audit", *leaky.lists).stdout

    assert (
        f"{leaky.leaked} is not listed as live, and has held resources on cn1 for 3 days" in shown
    )
    assert f"{leaky.young} is not listed" in shown
    assert shown.endswith(f"would be done:\n  Free all that {leaky.leaked} holds.\n")
    assert leaky.left() == 15


@pytest.mark.parametrize("option", ["--host", "--evacuated"])
def test_an_empty_host_does_not_widen_a_fix_to_the_whole_cloud(leaky: Leaky, option: str) -> None:
    result = placement(leaky.cloud, "audit", option, "", *leaky.lists, "--fix", status=2)

    assert f"'{option}': It is empty." in result.stderr
    assert leaky.left() == 15


def test_fix_frees_only_what_is_unlisted_and_older_than_min_age(leaky: Leaky) -> None:
    placement(leaky.cloud, "audit", *leaky.lists, "--fix", "--min-age", "4d")
    assert leaky.left() == 15

    result = placement(leaky.cloud, "audit", *leaky.lists, "--fix", "--json")

    assert leaky.left() == 7
    assert [fix["path"] for fix in json.loads(result.stdout)["fixed"]] == [
        f"/allocations/{leaky.leaked}"
    ]


def test_fix_needs_the_migrations_too(leaky: Leaky) -> None:
    result = placement(leaky.cloud, "audit", *leaky.lists[:2], "--fix", status=2)
    both = ["--live-consumers", "-", "--migrations", "-", "--fix"]
    placement(leaky.cloud, "audit", *both, stdin=leaky.servers.read_text(), status=2)

    assert "--migrations" in result.stderr
    assert leaky.left() == 15


def test_fix_frees_nothing_for_being_absent_unless_the_lists_are_said_to_be_whole(leaky):
    refusal = placement(leaky.cloud, "audit", *leaky.lists[:4], "--fix", status=2).stderr

    assert "was left: 1 consumer" in refusal
    assert "--allow-omitted" in refusal
    assert leaky.left() == 15


def test_a_blank_list_frees_nothing_and_is_no_clean_result(leaky):
    leaky.servers.write_text("  \n")

    result = placement(leaky.cloud, "audit", *leaky.lists, "--fix", status=2)

    assert result.stdout == "No findings in what could be checked.\n"
    assert "Leaks were not looked for" in result.stderr
    assert leaky.left() == 15


def test_a_consumer_that_changes_after_the_audit_is_left_and_the_rest_are_freed(
    leaky: Leaky, monkeypatch: pytest.MonkeyPatch
) -> None:
    def change_meanwhile(_: object) -> None:
        leaky.cloud.allocate(leaky.host, VCPU=16, consumer=leaky.leaked)

    monkeypatch.setattr(audit, "_show", change_meanwhile)

    result = placement(leaky.cloud, "audit", *leaky.lists, "--fix", "--min-age", "0", status=2)

    assert f"Not done: Free all that {leaky.leaked}" in result.stderr
    assert leaky.left() == 1 + 2 + 16


def test_every_page_of_findings_is_read(leaky: Leaky, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("placement.client.hosts._LONGEST_AUDIT_PAGE", 1)

    placement(leaky.cloud, "audit", *leaky.lists, "--fix", "--min-age", "0")

    assert leaky.left() == 3


def test_a_part_is_dropped_only_from_the_host_named_as_evacuated(sqlite_cloud: LocalCloud) -> None:
    cloud = sqlite_cloud
    node7, node8 = cloud.add_host("node7", VCPU=4), cloud.add_host("node8", VCPU=4)
    consumer = cloud.allocate({node7: {"VCPU": 2}, node8: {"VCPU": 2}})
    staying = cloud.allocate(node7, VCPU=1)

    assert "node7 and node8" in placement(cloud, "audit").stdout
    placement(cloud, "audit", "--host", "node7", "--fix", status=2)
    placement(cloud, "audit", "--evacuated", "node7", "--fix")

    assert cloud.allocations(consumer) == {node8: {"VCPU": 2}}
    assert cloud.allocations(staying) == {node7: {"VCPU": 1}}
    assert placement(cloud, "audit").stdout == "No findings in what could be checked.\n"


def test_absence_is_warned_of_before_anything_is_freed(leaky: Leaky) -> None:
    notes = placement(leaky.cloud, "audit", *leaky.lists, "--fix", "--yes").stderr

    assert notes.index("soft-deleted") < notes.index("Made 1 change.")


def test_an_unreadable_list_is_refused_with_its_file_and_line(leaky: Leaky) -> None:
    leaky.servers.write_text(f"{new_uuid()}\n{new_uuid()[:-2]}\n")

    error = placement(leaky.cloud, "audit", *leaky.lists, "--fix", status=2).stderr

    assert f"{leaky.servers}: The list of servers cannot be read: line 2" in error
    assert leaky.left() == 15


@pytest.mark.parametrize(
    ("inventory", "is_over"),
    [
        ({"total": 2, "reserved": 2}, False),
        ({"total": 2, "reserved": 1}, True),
        ({"total": 1, "reserved": 1}, True),
        ({"total": 2, "reserved": 2, "allocation_ratio": 0.5}, True),
    ],
)
def test_what_is_reserved_whole_while_in_use_is_not_over_committed(
    sqlite_cloud: LocalCloud, inventory: dict[str, float], is_over: bool
) -> None:
    node = sqlite_cloud.add_host("node", CUSTOM_BM=2)
    sqlite_cloud.allocate(node, CUSTOM_BM=2)
    sqlite_cloud.set_inventories(node, CUSTOM_BM=inventory)

    assert ("over_committed" in placement(sqlite_cloud, "audit").stdout) == is_over
    assert ("over-committed" in placement(sqlite_cloud, "tree").stdout) == is_over


def test_explain_says_that_nodes_in_use_or_being_cleaned_are_reserved(
    sqlite_cloud: LocalCloud,
) -> None:
    nodes = [sqlite_cloud.add_host(f"node{n}", CUSTOM_BM=1) for n in range(3)]
    for node in nodes[:2]:
        sqlite_cloud.allocate(node, CUSTOM_BM=1)
    for node in nodes:
        sqlite_cloud.set_inventories(node, CUSTOM_BM={"total": 1, "reserved": 1})

    shown = placement(sqlite_cloud, "explain", "resources=CUSTOM_BM:1", status=1).stdout

    assert "All the CUSTOM_BM of node0 and 2 more is reserved (2 in use, 1 empty)" in shown


def test_large_lists_are_sent_as_records_and_give_the_same_findings(
    leaky: Leaky, monkeypatch: pytest.MonkeyPatch, tmp_path: Path
) -> None:
    leaky.cloud.add_host("cn2", VCPU=8)
    leaky.servers.write_text(f"ID,Status,Host\n{leaky.young},ACTIVE,cn2\n{new_uuid()},ACTIVE,cn1")
    (hypervisors := tmp_path / "hypervisors").write_text("cn1\n")

    def counts() -> dict[str, int]:
        arguments = ["audit", *leaky.lists, "--hypervisors", hypervisors, "--json"]
        return json.loads(placement(leaky.cloud, *arguments).stdout)["counts"]

    whole = counts()
    monkeypatch.setattr(audit, "_LARGEST_SENT_WHOLE", 0)

    assert counts() == whole == {"leaked": 2, "wrong_host": 1, "missing": 1, "host_gone": 1}
