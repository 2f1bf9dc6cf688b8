"""A project's own view: rules that are checked against the project that a request is about."""

import pytest

from placement.api import catalog
from tests.support.claims import claim, claim_body, mover, path_of
from tests.support.cloud import Cloud, new_uuid

ONE = "resources=VCPU:1"
OWN = "role:admin or (role:member and project_id:%(project_id)s)"


@pytest.fixture
def admin(start_cloud) -> Cloud:
    rules = {op.rule.name: OWN for op in catalog.operations() if op.target and op.rule.is_extension}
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


def test_a_member_makes_sees_and_ends_only_their_projects_claims(admin: Cloud) -> None:
    admin.add_host(VCPU=8)
    member = member_of("mine", admin)
    theirs = claim(admin, ONE, project_id="theirs", ttl=60)
    mine = claim(member, ONE, project_id="mine", ttl=60)

    claim(member, ONE, project_id="theirs", status=403)
    claim(member, ONE, project_id="mine", from_claim=theirs.json["uuid"], status=403)
    member.put(path_of(theirs), claim_body(ONE, project_id="mine"), status=403)
    member.get(f"/ext/claims/{new_uuid()}", status=404)
    assert [c["uuid"] for c in member.get("/ext/claims").json["claims"]] == [mine.json["uuid"]]
    for method, suffix, body in (
        ("GET", "", None),
        ("POST", "/renew", {"ttl": 90}),
        ("POST", "/confirm", None),
        ("DELETE", "", None),
    ):
        member.request(method, path_of(theirs) + suffix, body, status=403)
        member.request(method, path_of(mine) + suffix, body)
    assert admin.get(path_of(theirs)).json["state"] == "held"


def test_a_move_needs_the_rule_for_every_consumer_and_claim_that_it_touches(admin: Cloud) -> None:
    host, _, member = admin.add_host(VCPU=8), admin.add_host(VCPU=8), member_of("mine", admin)
    mine, also_mine, theirs = (
        admin.allocate(host, project_id=project, VCPU=1) for project in ("mine", "mine", "theirs")
    )
    reservation = claim(admin, ONE, project_id="theirs", ttl=60).json["uuid"]

    claim(member, mover(mine), mover(theirs), project_id="mine", status=403)
    mixed = claim(admin, mover(mine), mover(theirs), project_id="mine")
    claim(member, mover(also_mine), from_claim=reservation, project_id="mine", status=403)
    own = claim(member, mover(also_mine), project_id="mine")

    member.delete(path_of(mixed), status=403)
    member.post(f"{path_of(mixed)}/revert", {"members": [theirs]}, status=403)
    member.get(path_of(mixed), status=403)
    assert [each["uuid"] for each in member.get("/ext/claims").json["claims"]] == [own.json["uuid"]]
    member.post(f"{path_of(own)}/confirm", status=200)


def test_quotas_and_refusals_are_seen_by_their_own_project(admin: Cloud) -> None:
    member = member_of("mine", admin)
    admin.add_host(VCPU=1)
    for project in ("mine", "theirs"):
        admin.put(f"/ext/quotas/{project}", {"resources": {"PGPU": 1}})
        claim(admin, "resources=VCPU:2", project_id=project, status=409)

    member.get("/ext/quotas/mine", status=200)
    member.get("/ext/quotas/theirs", status=403)
    for name in ("quotas", "refusals"):
        assert [each["project_id"] for each in member.get(f"/ext/{name}").json[name]] == ["mine"]
        member.get(f"/ext/{name}?project_id=theirs", status=403)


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
