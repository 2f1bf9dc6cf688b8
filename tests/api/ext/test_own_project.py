"""A project's own view: rules that are checked against the project that a request is about."""

import pytest

from tests.support.cloud import Cloud

OWN = "role:admin or (role:member and project_id:%(project_id)s)"


@pytest.fixture
def admin(start_cloud) -> Cloud:
    writes = (
        "claims:create",
        "claims:release",
        "claims:confirm",
        "claims:renew",
        "consumers:rules",
    )
    rules = {f"placement:ext:{name}": OWN for name in ("read", *writes)}
    return start_cloud(policy=rules).as_user("root", "mine", "admin")


def member_of(project: str, cloud: Cloud) -> Cloud:
    return cloud.as_user(project=project, roles="member")


def test_a_list_is_of_the_callers_project_unless_the_caller_may_see_any(admin: Cloud) -> None:
    host, member = admin.add_host(VCPU=4), member_of("mine", admin)
    mine = {admin.allocate(host, project_id="mine", VCPU=1) for _ in range(2)}
    theirs = admin.allocate(host, project_id="theirs", VCPU=1)

    first = member.get("/ext/consumers?limit=1").json
    second = member.get(first["next"]).json

    assert {page["consumers"][0]["uuid"] for page in (first, second)} == mine
    assert (first["total"], second["next"]) == (2, None)
    assert member.get(f"/ext/consumers?consumer={theirs}").json["consumers"] == []
    assert [u["project_id"] for u in member.get("/ext/consumers/summary").json["usages"]] == [
        "mine"
    ]
    assert admin.get("/ext/consumers").json["total"] == 3
    for path in ("/ext/consumers", "/ext/consumers/summary"):
        member.get(f"{path}?project_id=theirs&project_id=mine", status=200)
        member.get(f"{path}?project_id=mine&project_id=theirs", status=403)
        member.get(f"{path}?project_id=", status=403)
        admin.as_user(project="mine", roles="reader").get(path, status=403)


def test_rules_are_set_only_on_ones_own_consumers(admin: Cloud) -> None:
    host, member = admin.add_host(VCPU=4), member_of("mine", admin)
    mine, theirs = (admin.allocate(host, project_id=p, VCPU=1) for p in ("mine", "theirs"))

    def pinning(*consumers: str) -> dict[str, object]:
        return {"consumers": {uuid: {"pinned": True} for uuid in consumers}}

    member.post("/ext/consumers/rules", pinning(mine, theirs), status=403)
    member.post("/ext/consumers/rules", {"consumers": 5}, status=400)
    admin.as_user(roles="reader").post("/ext/consumers/rules", {"consumers": 5}, status=403)

    assert member.post("/ext/consumers/rules", pinning(mine)).json["changed"] == 1


def test_a_rule_about_a_user_holds_for_the_user_asked_about(start_cloud) -> None:
    alice = start_cloud(policy={"placement:ext:consumers": "user_id:%(user_id)s"}).as_user("alice")

    for query, status in (("?user_id=alice", 200), ("?user_id=bob", 403), ("", 403)):
        alice.get(f"/ext/consumers{query}", status=status)


def test_a_standard_rule_keeps_its_meaning_and_is_warned_of(
    start_cloud, caplog: pytest.LogCaptureFixture
) -> None:
    cloud = start_cloud(policy={"placement:traits:list": "rule:project_reader_api"})

    cloud.as_user(roles="reader").get("/traits", status=200)
    (warning,) = (message for message in caplog.messages if "another's data" in message)
    assert warning.endswith(": placement:traits:list.")
