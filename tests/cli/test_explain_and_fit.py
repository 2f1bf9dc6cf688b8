"""`placement explain` and `placement fit`, against a server in a thread."""

import functools
import json
from collections.abc import Callable
from pathlib import Path

import pytest
from click.testing import Result

from tests.support import reading
from tests.support.cloud import new_uuid
from tests.support.facts import KnownCloud
from tests.support.services import LocalCloud

Run = Callable[..., Result]
FLAVOR = {"name": "größe", "vcpus": 2, "ram": 1024, "swap": "", "properties": {"gpu": "radeon"}}


@pytest.fixture
def placement(sqlite_cloud: LocalCloud) -> Run:
    cn1 = sqlite_cloud.add_host("cn1", VCPU=8, MEMORY_MB=8192, traits=["CUSTOM_GOLD"])
    sqlite_cloud.allocate(cn1, VCPU=2)
    sqlite_cloud.add_host("[red]cn2\x1b[2J", VCPU=2, MEMORY_MB=8192)
    return functools.partial(reading.placement, sqlite_cloud)


def test_explain_shows_reasons_near_hosts_and_what_would_fit(placement: Run) -> None:
    result = placement("explain", "--resource", "vcpu=8", status=1)

    assert "0 of 2 hosts fit: 2 have too little free VCPU" in result.output
    assert "has too little free VCPU (8 asked, 6 free)" in result.output
    assert "Would fit on 1 host: ask for 6 VCPU\n  resources=VCPU:6\n" in result.output
    assert "[red]cn2\\x1b[2J" in result.output


def test_the_reasons_have_a_column_for_groups_only_if_one_is_named(placement: Run) -> None:
    plain = placement("explain", "resources=VCPU:8", status=1)
    grouped = placement("explain", "resources_CPU=VCPU:8", status=1)

    assert "Subject\n" in plain.output
    assert "Subject  Group\n" in grouped.output


@pytest.mark.parametrize(
    ("arguments", "hosts"),
    [
        (["resources=VCPU:1"], 2),
        (["http://cloud/placement/allocation_candidates?limit=1000&resources=VCPU%3A4"], 1),
        (["--resource", "VCPU=1", "--resource", "MEMORY_MB:1", "--trait", "custom_gold"], 1),
        (["resources=VCPU:1", "--root-trait", "!CUSTOM_GOLD"], 1),
        (["--resource", "VCPU=1", "--in-tree", "cn1"], 1),
        (["--resource", "VCPU=1", "--provider", "cn1"], 1),
    ],
)
def test_a_request_can_be_given_whole_or_in_parts(
    placement: Run, arguments: list[str], hosts: int
) -> None:
    result = placement("explain", "--json", *arguments)

    assert json.loads(result.output)["matching_hosts"] == hosts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_flavor_file_is_read_however_it_was_saved(
    placement: Run, tmp_path: Path, encoding: str
) -> None:
    text = json.dumps(FLAVOR, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    (tmp_path / "flavor.json").write_bytes(text.encode(encoding))

    result = placement("fit", "--flavor", str(tmp_path / "flavor.json"))

    assert "\n4 more fit.\n" in result.output
    assert "trait:CUSTOM_GPU_RADEON=required" in result.output


def test_fit_exits_with_1_when_none_does(placement: Run) -> None:
    result = placement("fit", "resources=VCPU:7", "--json", status=1)

    assert json.loads(result.output)["count"] == 0


def test_a_request_id_gives_the_reason_then_and_the_verdict_now(
    placement: Run, sqlite_cloud: LocalCloud
) -> None:
    novas = f"req-{new_uuid()}"
    sqlite_cloud.candidates("resources=VCPU:16", headers={"X-OpenStack-Request-Id": novas})
    sqlite_cloud.add_host(VCPU=32)

    result = placement("explain", "--request-id", novas, status=1)

    then, now = result.output.split("As things are now:")
    assert "0 of 2 hosts fit: 2 have too little free VCPU" in then
    assert "1 of 3 hosts fit" in now
    assert novas in placement("explain", "--refusals").output
    assert "2 more fit" in placement("fit", "--request-id", novas).output


@pytest.mark.parametrize("command", ["explain", "fit"])
@pytest.mark.parametrize(
    ("arguments", "given", "cause"),
    [
        ([], None, "Give a query"),
        (["--resource", "VCPU"], None, "not CLASS=N"),
        (["resources=VCPU:1", "--resource", "DISK_GB=1"], None, "`resources` already"),
        (["resources=VCPU:0"], None, "amount >= 1"),
        (["--resource", "VCPU=1", "--in-tree", "cn9"], None, "'cn9'"),
        (["--request-id", "req-1"], None, "No empty search is on record"),
        (["--flavor", "-"], "+----+\n| Field |", "cut short"),
        (["--flavor", "-"], "[]", "one flavor"),
        (["--flavor", "-"], '{"vcpus": NaN, "ram": 1}', "is not JSON"),
        (["--flavor", "-", "--strict"], json.dumps(FLAVOR), "gpu=radeon constrains nothing"),
        (["--flavor", "m1.none"], None, "No saved flavor"),
    ],
    ids=range(11),
)
def test_an_error_names_its_cause_and_exits_with_2(
    placement: Run, command: str, arguments: list[str], given: str | None, cause: str
) -> None:
    result = placement(command, *arguments, stdin=given, status=2)

    assert cause in result.stderr


def test_the_reading_commands_show_what_a_figure_rests_on(sqlite_cloud):
    known = KnownCloud(sqlite_cloud)
    known.host("shared")
    known.host("own")
    known.aggregate("bank", ["own"], filter_tenant_id="bank")
    known.flavor("numa", specs={"hw:numa_nodes": "2"})

    def printed(*words):
        output = reading.placement(sqlite_cloud, *words).output
        assert "NUMA topology" in output
        assert "as of the last sync" in output
        return output

    assert "At most 4 more fit." in printed("fit", "--flavor", "numa")
    assert "At most 8 more fit." in printed("fit", "--flavor", "numa", "--project", "bank")
    assert "4?" in printed("headroom")
    assert "1 of 2 hosts fit: 1 is ruled out by" in printed("explain", "--flavor", "numa")
    assert "2 of 2 hosts fit" in printed("explain", "--flavor", "numa", "--project", "bank")
