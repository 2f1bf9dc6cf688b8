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


def audit_records(cloud: Cloud, **records: Any) -> dict[str, Any]:
    body = {"records": {"migrations": [], **records}, "asked_ago": 0}
    return cloud.post("/ext/audit?min_age=0", body).json


def unchecked(report: dict[str, Any]) -> dict[str, str]:
    return {each["check"]: each["message"] for each in report["unchecked"]}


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
    flavor = {"resources": {"VCPU": 4, "DISK_GB": 11}, "root_gb": 10}

    report = audit_records(sqlite_cloud, servers=[{"uuid": server, "status": "ACTIVE", **flavor}])
    mend(sqlite_cloud, report)

    assert codes(report) == ({server: "wrong_size"} if mended else {})
    assert sqlite_cloud.allocations(server) == {host: mended or held}


@pytest.mark.parametrize(
    ("shared", "pinned", "found"), [(1, 3, []), (2, 2, []), (3, 3, ["wrong_size"])]
)
def test_the_image_may_choose_how_many_cpus_of_a_mixed_flavor_are_pinned(
    sqlite_cloud, shared, pinned, found
):
    server = sqlite_cloud.allocate(sqlite_cloud.add_host(VCPU=8, PCPU=8), VCPU=shared, PCPU=pinned)
    listed = [{"uuid": server, "status": "ACTIVE", "resources": {"VCPU": 2, "PCPU": 2}}]

    report = audit_records(sqlite_cloud, servers=listed)

    assert (list(codes(report).values()), fixes(report)) == (found, [])


@pytest.mark.parametrize(("inventories", "booked"), [({"VCPU": 8}, 1), ({"VCPU": 8, "PCPU": 8}, 0)])
def test_a_missing_server_is_booked_only_where_its_image_could_not_pin_it(
    sqlite_cloud, inventories, booked
):
    sqlite_cloud.add_host("cn1", **inventories)
    server = {"uuid": new_uuid(), "status": "ACTIVE", "node": "cn1", "resources": {"VCPU": 2}}
    server |= {"project_id": "p", "user_id": "u", "is_plain": True}

    report = audit_records(sqlite_cloud, servers=[server])

    assert (codes(report), len(fixes(report))) == ({server["uuid"]: "missing"}, booked)


@pytest.mark.parametrize("service", ["cn2.localdomain", "ironic"])
def test_a_host_that_is_not_discovered_is_left(sqlite_cloud, service):
    for name in ("cn1", "cn2.example.org"):
        sqlite_cloud.add_host(name, traits=["COMPUTE_NODE"], VCPU=4)

    report = audit_records(sqlite_cloud, hypervisors=["cn1"], unmapped_hosts=[service])

    assert (codes(report), fixes(report)) == ({"cn2.example.org": "host_gone"}, [])
    assert f"{service}, " in report["findings"][0]["message"]
    assert "not discovered" in report["findings"][0]["message"]


def test_a_service_may_have_another_domain_than_its_hypervisor(sqlite_cloud, hosts):
    right, wrong = (sqlite_cloud.allocate(hosts[0], VCPU=1) for _ in range(2))
    listed = servers((right, "ACTIVE", "cn1.localdomain"), (wrong, "ACTIVE", "cn2.localdomain"))

    report = audit(sqlite_cloud, servers=listed)

    assert codes(report) == {wrong: "wrong_host"}
    assert "hosts" not in unchecked(report)


@pytest.mark.parametrize("host", ["cn1.localdomain", "cn9", "10.0.0.2"])
def test_a_host_that_matches_no_one_provider_is_said_not_to_be_compared(sqlite_cloud, hosts, host):
    for name in ("cn1.elsewhere.org", "10.0.0.1"):
        sqlite_cloud.add_host(name, VCPU=1)
    server = sqlite_cloud.allocate(hosts[0], VCPU=1)

    report = audit(sqlite_cloud, servers=servers((server, "ACTIVE", host)))

    assert codes(report) == {}
    assert unchecked(report)["hosts"].endswith(f"1 server, as on {host}.")


def test_every_check_that_the_lists_do_not_allow_is_named(sqlite_cloud, hosts):
    calm, busy = (sqlite_cloud.allocate(hosts[0], VCPU=1) for _ in range(2))
    whole = {"status": "ACTIVE", "node": "cn1", "resources": {"VCPU": 1}}
    listed = [{"uuid": calm, **whole}, {"uuid": busy, **whole}]

    bare = sqlite_cloud.post("/ext/audit", {"live_consumers": [calm, busy]}).json
    full = audit_records(sqlite_cloud, servers=listed, hypervisors=hosts)
    listed[1]["task_state"] = "migrating"
    changing = audit_records(sqlite_cloud, servers=listed, hypervisors=hosts)

    assert unchecked(sqlite_cloud.get("/ext/audit").json).keys() == {"leaks"}
    assert unchecked(bare).keys() == {"migrations", "hypervisors", "hosts", "sizes"}
    assert (unchecked(full), unchecked(changing).keys()) == ({}, {"servers"})


@pytest.mark.parametrize("blank", ["", " \r\n\t", "\ufeff# servers\n"])
def test_a_blank_list_is_no_list(sqlite_cloud, hosts, blank):
    sqlite_cloud.allocate(hosts[0], VCPU=1)

    report = audit(sqlite_cloud, body={"allow_omitted": True}, servers=blank, hypervisors=blank)

    assert (codes(report), unchecked(report).keys()) == ({}, {"leaks", "hypervisors"})


def test_a_host_that_nova_lacks_is_found_and_removed_only_on_novas_own_word(
    sqlite_cloud: Cloud,
) -> None:
    cloud = sqlite_cloud
    live, _ = (cloud.add_host(n, traits=["COMPUTE_NODE"], VCPU=4) for n in ("cn1.example", "cn2"))
    others = [cloud.add_host("batch1", VCPU=4), cloud.add_host("segment", IPV4_ADDRESS=9)]

    pasted = audit(cloud, hypervisors="cn1")
    mend(cloud, audit_records(cloud, hypervisors=["cn1"], unmapped_hosts=[]))

    assert (codes(pasted), fixes(pasted)) == ({"cn2": "host_gone"}, [])
    assert cloud.providers() == [live, *others]


def test_absence_is_warned_of_and_a_soft_deleted_server_is_kept(
    sqlite_cloud: Cloud, hosts: list[str]
) -> None:
    live, soft, gone = (sqlite_cloud.allocate(hosts[0], VCPU=1) for _ in range(3))
    deleted = table("ID,Status", (soft, "SOFT_DELETED"), (gone, "DELETED"), (live, "DELETED"))

    unaware = audit(sqlite_cloud, servers=live)
    aware = audit(sqlite_cloud, 3600, servers=live, deleted_servers=deleted)

    assert codes(unaware) == {soft: "leaked", gone: "leaked"}
    assert "soft-deleted" in unaware["warnings"][0]
    assert (codes(aware), aware["warnings"], len(fixes(aware))) == ({gone: "leaked"}, [], 1)


@pytest.mark.parametrize("form", ["lists", "records", "live_consumers"])
def test_absence_gets_no_fix_unless_the_lists_are_said_to_be_whole(sqlite_cloud, hosts, form):
    live, absent = (sqlite_cloud.allocate(hosts[0], VCPU=1) for _ in range(2))
    body = {
        "lists": {"lists": {"servers": live, "migrations": ""}},
        "records": {"records": {"servers": [{"uuid": live}], "migrations": []}, "asked_ago": 0},
        "live_consumers": {"live_consumers": [live], "migrations": []},
    }[form]

    unsure = sqlite_cloud.post("/ext/audit?min_age=0", body).json
    whole = sqlite_cloud.post("/ext/audit?min_age=0", body | {"allow_omitted": True}).json

    assert (codes(unsure), fixes(unsure), unsure["omitted"]) == ({absent: "leaked"}, [], 1)
    assert (codes(whole), len(fixes(whole)), whole["omitted"]) == ({absent: "leaked"}, 1, 0)


def test_a_cell_that_is_down_stops_every_fix(sqlite_cloud: Cloud, hosts: list[str]) -> None:
    unseen, gone, _ = (sqlite_cloud.allocate(hosts[0], VCPU=1) for _ in range(3))
    listed = servers((unseen, "UNKNOWN", ""), (gone, "DELETED", "cn1"))

    report = audit(sqlite_cloud, body={"allow_omitted": True}, servers=listed, hypervisors="cn1")

    assert (report["cell_down"], codes(report), fixes(report)) == (True, {gone: "leaked"}, [])
    assert "Leaks were not looked for" in unchecked(report)["leaks"]


def test_a_server_that_was_just_evacuated_is_left_with_the_reason(sqlite_cloud, hosts):
    server = sqlite_cloud.allocate({host: {"VCPU": 2} for host in hosts})

    (found,) = audit(sqlite_cloud, 3600, servers=servers((server, "ACTIVE", "cn2")))["findings"]

    assert "--min-age" in found["remedy"]
    assert [fix["recommended"] for fix in found["fixes"]] == [False, False]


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

    pasted = audit(sqlite_cloud, body={"allow_omitted": True}, servers="[]")

    assert codes(audit_records(sqlite_cloud, servers=[])) == {}
    assert (codes(pasted), fixes(pasted)) == ({members[0]["consumer"]: "leaked"}, [])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"lists": {"servers": new_uuid()[:-1]}}, "list of servers cannot be read: line 1"),
        ({"lists": {"servers": "", "migrations": "7 cn1 running"}}, "list of migrations"),
        ({"lists": {"servers": ""}, "live_consumers": []}, "only one of"),
        ({}, "'live_consumers' is a required property"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(sqlite_cloud: Cloud, body: Any, cause: str) -> None:
    assert cause in sqlite_cloud.post("/ext/audit", body, status=400).detail


def test_a_consumer_that_is_newer_than_novas_answer_is_no_leak(
    sqlite_cloud: Cloud, hosts: list[str]
) -> None:
    consumer = sqlite_cloud.allocate(hosts[0], VCPU=1)

    assert codes(audit(sqlite_cloud, body={"asked_ago": 60}, servers="[]")) == {}
    assert codes(audit(sqlite_cloud, body={"asked_ago": 0}, servers="[]")) == {consumer: "leaked"}


@pytest.mark.parametrize(("flavor", "kept"), [(2, 2), (4, 4), (8, None)])
def test_after_a_failed_resize_on_one_host_the_flavor_tells_which_half_is_used(
    sqlite_cloud: Cloud, hosts: list[str], flavor: int, kept: int | None
) -> None:
    migration, server = (sqlite_cloud.allocate(hosts[0], VCPU=amount) for amount in (2, 4))
    listed = [{"uuid": server, "status": "ERROR", "host": "cn1", "resources": {"VCPU": flavor}}]

    ended = [{"uuid": migration, "status": "error", "server": server}]
    mend(sqlite_cloud, audit_records(sqlite_cloud, servers=listed, migrations=ended))

    assert sqlite_cloud.usages(hosts[0])["VCPU"] == (kept or 2 + 4)
