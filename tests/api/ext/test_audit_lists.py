"""The audit reads Nova's lists as they are printed, and compares them with the books."""

from collections.abc import Sequence
from typing import Any

import pytest

from tests.support.cloud import SHARING, Cloud, new_uuid


def table(headings: str, *rows: Sequence[object]) -> str:
    lines = [f"| {' | '.join(map(str, cells))} |" for cells in (headings.split(","), *rows)]
    return "\n".join(["+--+", lines[0], "+--+", *lines[1:], "+--+"])


def servers(*rows: Sequence[object]) -> str:
    return table("ID,Status,Host", *rows)


def migrations(*rows: Sequence[object]) -> str:
    return table("Id,UUID,Status,Server UUID", *((n, *row) for n, row in enumerate(rows)))


def audit(cloud: Cloud, min_age: int = 0, body: Any = None, **lists: str) -> dict[str, Any]:
    body = {"lists": {"migrations": "", **lists}, **(body or {})}
    return cloud.post(f"/ext/audit?min_age={min_age}", body).json


def codes(report: dict[str, Any]) -> dict[str, str]:
    return {f["subject"] or f["provider"]["name"]: f["code"] for f in report["findings"]}


def fixes(report: dict[str, Any]) -> list[dict[str, Any]]:
    return [fix for found in report["findings"] for fix in found["fixes"]]


def mend(cloud: Cloud, report: dict[str, Any]) -> None:
    for fix in fixes(report):
        cloud.request(fix["method"], fix["path"], fix["body"], version=fix["microversion"])


@pytest.fixture
def hosts(sqlite_cloud: Cloud) -> list[str]:
    return [sqlite_cloud.add_host(f"cn{n}.example.org", VCPU=32, DISK_GB=99) for n in (1, 2)]


def test_a_server_on_another_host_or_holding_nothing_is_found(cloud: Cloud) -> None:
    cn1, cn2 = (cloud.add_host(f"cn{n}.example.org", VCPU=32) for n in (1, 2))
    a, b, c = cloud.allocate(cn1, VCPU=1), cloud.allocate(cn1, VCPU=2), new_uuid()

    report = audit(
        cloud, servers=servers((a, "ACTIVE", "cn1"), (b, "ACTIVE", "cn2"), (c, "ACTIVE", "cn1"))
    )
    mend(cloud, report)

    assert codes(report) == {b: "wrong_host", c: "missing"}
    assert "is on cn2, and holds resources on cn1.example.org" in report["findings"][0]["message"]
    assert [cloud.allocations(uuid) for uuid in (a, b)] == [{cn1: {"VCPU": 1}}, {cn2: {"VCPU": 2}}]


@pytest.mark.parametrize("host", ["ironic-conductor", "cn1"])
def test_the_host_of_a_bare_metal_server_is_not_its_node(
    sqlite_cloud: Cloud, hosts: list[str], host: str
) -> None:
    server = sqlite_cloud.allocate(sqlite_cloud.add_host("node", CUSTOM_BM=1), CUSTOM_BM=1)

    assert codes(audit(sqlite_cloud, servers=servers((server, "ACTIVE", host)))) == {}


@pytest.mark.parametrize(
    ("status", "host", "holding", "empty"),
    [
        ("SHUTOFF", "cn1", None, "missing"),
        ("SOFT_DELETED", "cn1", None, "missing"),
        ("ERROR", "cn1", None, "missing"),
        ("ERROR", "None", "leaked", None),
        ("SHELVED_OFFLOADED", "None", "leaked", None),
        ("DELETED", "cn1", "leaked", None),
        ("BUILD", "cn2", None, None),
        ("MIGRATING", "cn2", None, None),
    ],
)
def test_the_status_says_whether_a_server_should_hold_anything(
    sqlite_cloud: Cloud, hosts: list[str], status: str, host: str, holding: Any, empty: Any
) -> None:
    other, a, b = (*(sqlite_cloud.allocate(hosts[0], VCPU=1) for _ in range(2)), new_uuid())
    listed = servers((other, "ACTIVE", "cn1"), (a, status, host), (b, status, host))

    found = codes(audit(sqlite_cloud, servers=listed))

    assert (found.get(a), found.get(b)) == (holding, empty)


def test_an_ended_migration_is_freed_or_given_back_as_its_server_runs(cloud: Cloud) -> None:
    cn1, cn2 = (cloud.add_host(name, VCPU=8) for name in ("cn1", "cn2"))
    a, b = (cloud.allocate(cn2, VCPU=4) for _ in range(2))
    ma, mb = (cloud.allocate(cn1, VCPU=4, consumer_type="MIGRATION") for _ in range(2))
    lists = {
        "servers": servers((a, "ACTIVE", "cn2"), (b, "ACTIVE", "cn1")),
        "migrations": migrations((ma, "completed", a), (mb, "cancelled", b)),
    }

    report = audit(cloud, **lists)
    mend(cloud, report)

    assert codes(report) == {ma: "leaked", mb: "ended_migration"}
    held = [cloud.allocations(uuid) for uuid in (a, b, ma, mb)]
    assert held == [{cn2: {"VCPU": 4}}, {cn1: {"VCPU": 4}}, {}, {}]
    assert codes(audit(cloud, **lists)) == {}


@pytest.mark.parametrize(
    ("status", "row", "code"),
    [
        ("error", ("ACTIVE", ""), "ended_migration"),
        ("cancelled", ("ACTIVE", ""), "ended_migration"),
        ("completed", ("MIGRATING", "cn2"), "ended_migration"),
        ("finished", ("ACTIVE", "cn1"), "old_migration"),
    ],
)
def test_a_migration_is_left_unless_the_lists_show_which_end_is_used(
    sqlite_cloud: Cloud, hosts: list[str], status: str, row: tuple[str, str], code: str
) -> None:
    migration, server = (sqlite_cloud.allocate(host, VCPU=4) for host in hosts)

    report = audit(
        sqlite_cloud,
        servers=servers((server, *row)),
        migrations=migrations((migration, status, server)),
    )

    assert (codes(report), fixes(report)) == ({migration: code}, [])


def test_an_evacuated_server_keeps_the_host_where_it_runs_and_its_pool(
    sqlite_cloud: Cloud, hosts: list[str]
) -> None:
    cloud, rack = sqlite_cloud, new_uuid()
    pool = cloud.add_host("pool", traits=[SHARING], aggregates=[rack], DISK_GB=10)
    cloud.set_aggregates(hosts[1], [rack])
    server = cloud.allocate({hosts[0]: {"VCPU": 2}, hosts[1]: {"VCPU": 2}, pool: {"DISK_GB": 5}})

    mend(cloud, audit(cloud, servers=servers((server, "ACTIVE", "cn2"))))

    assert cloud.allocations(server) == {hosts[1]: {"VCPU": 2}, pool: {"DISK_GB": 5}}


@pytest.mark.parametrize(
    ("held", "mended"),
    [
        ({"VCPU": 4, "DISK_GB": 11}, None),
        ({"VCPU": 4, "DISK_GB": 1}, None),
        ({"PCPU": 5, "DISK_GB": 11}, None),
        ({"VCPU": 4, "DISK_GB": 11, "VGPU": 1}, None),
        ({"VCPU": 2, "DISK_GB": 1, "VGPU": 1}, {"VCPU": 4, "DISK_GB": 1, "VGPU": 1}),
        ({"PCPU": 8, "DISK_GB": 5}, {"PCPU": 4, "DISK_GB": 11}),
    ],
    ids=["right", "volume", "pinned by its image", "device", "too few", "too many"],
)
def test_only_what_contradicts_the_flavor_is_a_wrong_size(
    sqlite_cloud: Cloud, held: dict[str, int], mended: dict[str, int] | None
) -> None:
    host = sqlite_cloud.add_host("cn1", VCPU=8, PCPU=8, DISK_GB=99, VGPU=1)
    server = sqlite_cloud.allocate(host, **held)
    listed = table("ID,Status,Resources,Root GB", (server, "ACTIVE", "VCPU:4 DISK_GB:11", 10))

    report = audit(sqlite_cloud, servers=listed)
    mend(sqlite_cloud, report)

    assert codes(report) == ({server: "wrong_size"} if mended else {})
    assert sqlite_cloud.allocations(server) == {host: mended or held}


def test_a_host_that_nova_lacks_is_found_and_removed_only_on_novas_own_word(
    sqlite_cloud: Cloud,
) -> None:
    cloud = sqlite_cloud
    live, _ = (cloud.add_host(n, traits=["COMPUTE_NODE"], VCPU=4) for n in ("cn1.example", "cn2"))
    others = [cloud.add_host("batch1", VCPU=4), cloud.add_host("segment", IPV4_ADDRESS=9)]

    pasted = audit(cloud, hypervisors="cn1")
    mend(cloud, audit(cloud, body={"asked_ago": 0}, hypervisors="cn1"))

    assert (codes(pasted), fixes(pasted)) == ({"cn2": "host_gone"}, [])
    assert cloud.providers() == [live, *others]


def test_absence_is_freed_with_a_warning_and_a_soft_deleted_server_is_kept(
    sqlite_cloud: Cloud, hosts: list[str]
) -> None:
    live, soft, gone = (sqlite_cloud.allocate(hosts[0], VCPU=1) for _ in range(3))
    deleted = table("ID,Status", (soft, "SOFT_DELETED"), (gone, "DELETED"), (live, "DELETED"))

    unaware = audit(sqlite_cloud, servers=live)
    aware = audit(sqlite_cloud, 3600, servers=live, deleted_servers=deleted)

    assert codes(unaware) == {soft: "leaked", gone: "leaked"}
    assert "soft-deleted" in unaware["warnings"][0]
    assert (codes(aware), aware["warnings"], len(fixes(aware))) == ({gone: "leaked"}, [], 1)


def test_a_list_that_is_cut_off_gets_no_fix_unless_that_is_meant(
    sqlite_cloud: Cloud, hosts: list[str]
) -> None:
    live, _ = (sqlite_cloud.allocate(hosts[0], VCPU=1) for _ in range(2))
    cut = "\n".join([live, *(new_uuid() for _ in range(999))])

    doubted = audit(sqlite_cloud, servers=cut)
    meant = audit(sqlite_cloud, body={"allow_omitted": True}, servers=cut)

    assert "exactly 1000 servers" in doubted["doubts"][0]
    assert (len(fixes(doubted)), len(fixes(meant))) == (0, 1)


def test_a_cell_that_is_down_stops_every_fix(sqlite_cloud: Cloud, hosts: list[str]) -> None:
    unseen, gone, _ = (sqlite_cloud.allocate(hosts[0], VCPU=1) for _ in range(3))
    listed = servers((unseen, "UNKNOWN", ""), (gone, "DELETED", "cn1"))

    report = audit(sqlite_cloud, body={"allow_omitted": True}, servers=listed, hypervisors="cn1")

    assert (report["cell_down"], codes(report), fixes(report)) == (True, {gone: "leaked"}, [])


def test_what_was_written_lately_is_left_and_what_is_newer_than_the_lists_is_not_compared(
    sqlite_cloud: Cloud, hosts: list[str]
) -> None:
    server = sqlite_cloud.allocate(hosts[0], VCPU=1)
    listed = servers((server, "ACTIVE", "cn2"))

    young = audit(sqlite_cloud, 3600, servers=listed)

    assert (codes(young), fixes(young)) == ({server: "wrong_host"}, [])
    assert codes(audit(sqlite_cloud, body={"asked_ago": 3600}, servers=listed)) == {}


def test_a_claims_member_is_no_leak_just_because_nova_does_not_know_it(
    sqlite_cloud: Cloud, hosts: list[str]
) -> None:
    members = [{"consumer": new_uuid(), "query": "resources=VCPU:1"}]
    claim = {"project_id": "project", "user_id": "user", "members": members}
    sqlite_cloud.put(f"/ext/claims/{new_uuid()}", claim)

    assert codes(audit(sqlite_cloud, body={"asked_ago": 0}, servers="")) == {}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"lists": {"servers": new_uuid()[:-1]}}, "list of servers cannot be read: line 1"),
        ({"lists": {"servers": "", "migrations": "7 cn1 running"}}, "list of migrations"),
        ({"lists": {"servers": ""}, "live_consumers": []}, "not both"),
        ({}, "'live_consumers' is a required property"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(sqlite_cloud: Cloud, body: Any, cause: str) -> None:
    assert cause in sqlite_cloud.post("/ext/audit", body, status=400).detail


def test_a_consumer_that_is_newer_than_novas_answer_is_no_leak(
    sqlite_cloud: Cloud, hosts: list[str]
) -> None:
    consumer = sqlite_cloud.allocate(hosts[0], VCPU=1)

    assert codes(audit(sqlite_cloud, body={"asked_ago": 60}, servers="")) == {}
    assert codes(audit(sqlite_cloud, body={"asked_ago": 0}, servers="")) == {consumer: "leaked"}


@pytest.mark.parametrize(("flavor", "kept"), [(2, 2), (4, 4), (8, None)])
def test_after_a_failed_resize_on_one_host_the_flavor_tells_which_half_is_used(
    sqlite_cloud: Cloud, hosts: list[str], flavor: int, kept: int | None
) -> None:
    migration, server = (sqlite_cloud.allocate(hosts[0], VCPU=amount) for amount in (2, 4))
    listed = table("ID,Status,Host,Resources", (server, "ERROR", "cn1", f"VCPU:{flavor}"))

    ended = migrations((migration, "error", server))
    mend(sqlite_cloud, audit(sqlite_cloud, servers=listed, migrations=ended))

    assert sqlite_cloud.usages(hosts[0])["VCPU"] == (kept or 2 + 4)
