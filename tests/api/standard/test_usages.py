"""What a project has in use."""

import pytest

from tests.support.cloud import Cloud, allocation_body, new_uuid


def test_usage_is_summed_over_providers_and_grouped_by_type(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=99, DISK_GB=99)
    child = cloud.add_host(parent=host, VCPU=99)
    cloud.allocate({host: {"VCPU": 1, "DISK_GB": 5}, child: {"VCPU": 2}}, user_id="ann")
    cloud.allocate(host, user_id="bob", VCPU=4)
    cloud.allocate(host, user_id="ann", consumer_type="ALL", VCPU=8)
    cloud.allocate(host, project_id="other", user_id="ann", VCPU=32)
    untyped = allocation_body({host: {"VCPU": 16}})
    del untyped["consumer_type"]
    cloud.put(f"/allocations/{new_uuid()}", untyped, version="1.37")
    instances = {"INSTANCE": {"VCPU": 7, "DISK_GB": 5, "consumer_count": 2}}
    named_all = {"ALL": {"VCPU": 8, "consumer_count": 1}}
    unknown = {"unknown": {"VCPU": 16, "consumer_count": 1}}
    expected = {
        ("1.37", ""): {"VCPU": 31, "DISK_GB": 5},
        ("1.37", "&user_id=ann"): {"VCPU": 11, "DISK_GB": 5},
        ("1.38", ""): instances | named_all | unknown,
        ("1.38", "&consumer_type=INSTANCE"): instances,
        ("1.38", "&consumer_type=ALL"): named_all,
        ("1.38", "&consumer_type=unknown"): unknown,
        ("1.38", "&consumer_type=all"): {"all": {"VCPU": 31, "DISK_GB": 5, "consumer_count": 4}},
        ("1.38", "&consumer_type=all&user_id=nobody"): {},
        ("1.38", "&consumer_type=UNKNOWN"): {},
    }

    for (version, query), usages in expected.items():
        reply = cloud.get(f"/usages?project_id=project{query}", version=version)
        assert reply.json == {"usages": usages}, (version, query)
        assert "." not in reply.text, "sums are integers"


def test_owners_that_differ_only_in_case_or_blanks_are_distinct(cloud: Cloud) -> None:
    host = cloud.add_host(VCPU=99)
    for amount, project, user in [(1, "p", "u"), (2, "P", "u"), (4, "p ", "u"), (8, "p", "U")]:
        cloud.allocate(host, project_id=project, user_id=user, VCPU=amount)

    assert cloud.get("/usages?project_id=p&user_id=u", version="1.9").json["usages"] == {"VCPU": 1}


@pytest.mark.parametrize(
    ("version", "query", "cause"),
    [
        ("1.39", "user_id=u", "'project_id' is a required property"),
        ("1.39", "project_id=", "Failed validating 'minLength'"),
        ("1.39", f"project_id=p&user_id={'u' * 256}", "Failed validating 'maxLength'"),
        ("1.39", "project_id=p&consumer_type=allx", "'allx'"),
        ("1.37", "project_id=p&consumer_type=all", "'consumer_type' was unexpected"),
    ],
)
def test_a_bad_query_is_named(sqlite_cloud: Cloud, version: str, query: str, cause: str) -> None:
    assert cause in sqlite_cloud.get(f"/usages?{query}", version=version, status=400).detail
