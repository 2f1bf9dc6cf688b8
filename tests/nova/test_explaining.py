"""From a server that failed, or from a line of Nova's log, to the cause."""

import json

import pytest

from tests.support.cloud import new_uuid
from tests.support.nova_stand_in import server
from tests.support.reading import placement

REQUEST = f"req-{new_uuid()}"
NO_HOST = {"message": "No valid host was found. ", "created": "2026-01-01T00:00:00Z"}


def failed(synced, uuid, action):
    events = [{"result": "Error", "details": "NoValidHost"}]
    synced.nova.actions[uuid] = [{"action": action, "request_id": REQUEST, "events": events}]


def failed_boot(synced, specs=None, vcpus=4, fault=NO_HOST):
    synced.nova.servers.append(
        shown := server(new_uuid(), None, vcpus, 512, status="ERROR", fault=fault)
    )
    shown["flavor"]["extra_specs"] = specs or {}
    failed(synced, shown["id"], "create")
    return shown["id"]


def refuse(cloud, query):
    assert cloud.with_headers({"X-OpenStack-Request-Id": REQUEST}).candidates(query) == []


def explained(synced, uuid, *more, status=1):
    arguments = "explain", "--server", uuid, *more
    answer = json.loads(placement(synced.cloud, *arguments, "--json", status=status).stdout)
    assert answer["summary"] in placement(synced.cloud, *arguments, status=status).stdout
    return answer["cause"], answer["summary"]


def test_our_own_refusal_is_not_blamed_on_novas_filters(synced):
    synced.add_hosts("cn1")
    uuid = failed_boot(synced, vcpus=99)
    refuse(synced.cloud, "resources=VCPU:99")

    cause, summary = explained(synced, uuid)

    assert (cause, "VCPU" in summary) == ("placement", True)
    said = placement(synced.cloud, "explain", "--request-id", uuid, status=2).stderr
    assert ("--server" in said, "filters" in said) == (True, False)


def test_a_filter_that_refused_is_named_without_a_sync(synced):
    synced.add_hosts("cn1")
    synced.add_aggregate("bank", ["cn1"], filter_tenant_id="bank")

    cause, summary = explained(synced, failed_boot(synced))

    assert (cause, "AggregateMultiTenancyIsolation" in summary) == ("rules", True)
    assert synced.cloud.get("/ext/nova/facts?kind=hosts").json["facts"] == []


def test_what_is_unknown_remains_and_a_fault_of_another_kind_is_quoted(synced):
    synced.add_hosts("cn1")
    numa = failed_boot(synced, {"hw:numa_nodes": "2"})
    broken = failed_boot(synced, fault={"message": "Failed to allocate the network"})

    cause, summary = explained(synced, numa)
    assert (cause, "NUMA topology" in summary, "named a host" in summary) == ("unknown", True, True)
    cause, summary = explained(synced, broken)
    assert (cause, "the network" in summary) == ("other", True)


def test_what_is_unknown_does_not_soften_a_no(synced):
    synced.add_hosts("cn1")
    uuid = failed_boot(synced, {"hw:numa_nodes": "2"}, vcpus=99)

    said = placement(synced.cloud, "explain", "--server", uuid, status=1).stdout

    assert "Verdict: never. It would not fit" in said


def test_a_failed_move_is_explained_by_the_rules_of_its_method(synced):
    synced.add_hosts("cn1", "twin")
    synced.add_hosts("old", hypervisor_version=1)
    uuid = synced.boot("cn1")
    synced.add_group("anti-affinity", [uuid, synced.boot("twin")])
    failed(synced, uuid, "live-migration")

    cause, summary = explained(synced, uuid)
    assert (cause, "version" in summary, "anti-affinity" in summary) == ("rules", True, True)

    synced.nova.actions.clear()
    assert "did not fail" in explained(synced, uuid)[1]
    synced.nova.servers[0]["status"] = "SHUTOFF"
    assert explained(synced, uuid, status=0)[0] is None


@pytest.mark.parametrize(
    "context", [f"None {REQUEST}", f"{REQUEST} req-{new_uuid()}"], ids=["own", "global"]
)
def test_a_line_of_novas_log_stands_for_the_request_in_it(sqlite_cloud, context):
    sqlite_cloud.add_host(VCPU=4)
    refuse(sqlite_cloud, "resources=VCPU:99")
    line = (
        f"2026-01-01 10:00:00.123 4242 INFO nova.scheduler.manager [{context} {'a' * 32} "
        f"{'b' * 32} - - default default] Got no allocation candidates from the Placement API. "
        "This could be due to insufficient resources or a temporary occurrence as nodes start up."
    )

    for command in ("explain", "fit"):
        for arguments in ([line], ["--request-id", line]):
            assert "VCPU:99" in placement(sqlite_cloud, command, *arguments, status=1).stdout
    placement(sqlite_cloud, "history", "--request-id", line)


def test_a_server_that_its_group_keeps_off_would_fit_were_nothing_allocated(synced):
    synced.add_hosts("cn1", "cn2")
    members = [synced.boot(host) for host in ("cn1", "cn2")]
    synced.add_group("anti-affinity", members)
    synced.sync()

    said = placement(synced.cloud, "explain", "--server", members[0], status=1).stdout

    assert "not_now. The only hosts that could take it are ruled out by its anti-affinity" in said


def test_a_nearest_host_that_takes_no_work_says_so(synced):
    synced.add_hosts("up", vcpus=2)
    synced.add_hosts("dead", vcpus=3, state="down")
    synced.add_hosts("off", vcpus=1, traits=["COMPUTE_STATUS_DISABLED"])
    synced.sync()

    answer = synced.cloud.get("/ext/explain?resources=VCPU:4").json

    closed = {h["name"]: [each["code"] for each in h["reasons"][1:]] for h in answer["nearest"]}
    assert closed == {"dead": ["down"], "up": [], "off": ["disabled"]}
    assert [reason["code"] for reason in answer["reasons"]] == ["insufficient_capacity"]
