"""Tokens of our own, and what their roles may do with no policy file."""

import json
import logging
import re

import pytest

from placement.api import catalog
from placement.errors import Unavailable
from placement.store import tables as t
from tests.api.test_auth import GUARDED
from tests.support import databases
from tests.support.claims import claim, consumers_of, path_of
from tests.support.cloud import ANY_STATUS, new_uuid
from tests.support.reading import placement
from tests.support.routes import NOBODY

ONE = "resources=VCPU:1"


def make_token(cloud, role="placement_team", project="bio", name="bio-ci"):
    body = {"name": name, "project_id": project, "roles": [role]}
    return cloud.post("/ext/tokens", body, status=201).json["token"]


def holding(cloud, token):
    """The headers that claim to be an admin stay, and must count for nothing."""
    return cloud.with_headers({"X-Auth-Token": token})


@pytest.fixture
def team(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=8)
    return holding(sqlite_cloud, make_token(sqlite_cloud))


def test_a_token_works_on_every_worker_until_it_is_deleted(cloud, second_worker):
    token = make_token(cloud)
    elsewhere = holding(second_worker, token)
    assert elsewhere.get("/ext").json["project_id"] == "bio"
    (listed,) = cloud.get("/ext/tokens").json["tokens"]
    assert (listed["name"], listed["roles"]) == ("bio-ci", ["placement_team"])

    cloud.delete("/ext/tokens/bio-ci")

    elsewhere.get("/ext", status=401)
    assert cloud.delete("/ext/tokens/bio-ci", status=404).error_code == "placement.token.not_found"
    assert make_token(cloud) != token
    elsewhere.get("/ext", status=401)


@pytest.mark.parametrize("strategy", ["keystone", "token"])
def test_a_token_works_beside_each_strategy_and_a_wrong_one_goes_no_further(
    sqlite_cloud, start_cloud, tmp_path, strategy, monkeypatch
):
    monkeypatch.setattr("placement.api.middleware.keystone.Keystone._ask", pytest.fail)
    (tmp_path / "token").write_text("secret")
    conf = GUARDED | {"api": {"auth_strategy": strategy, "token_file": tmp_path / "token"}}
    guarded = start_cloud(sqlite_cloud.database_url, conf=conf)
    token = make_token(sqlite_cloud, "placement_monitor", None)
    scraper = guarded.with_headers({"X-Auth-Token": None, "Authorization": f"Bearer {token}"})

    assert "placement_database_up 1" in scraper.get("/metrics").text
    for wrong in (token[:-1], f'"{token}"', f"{token}é"):
        holding(guarded, wrong).get("/traits", status=401)


def test_while_the_database_is_away_a_known_token_can_only_scrape(sqlite_cloud, monkeypatch):
    def fail(*_):
        raise Unavailable("The database is unavailable.")

    monitor = holding(sqlite_cloud, make_token(sqlite_cloud, "placement_monitor"))
    monitor.get("/metrics")
    monkeypatch.setattr(sqlite_cloud.application.service.database, "_run", fail)

    assert "placement_database_up 0" in monitor.get("/metrics").text
    monitor.get("/ext", status=503)
    holding(sqlite_cloud, "placement-token-other").get("/metrics", status=503)


def test_a_token_is_in_no_log_table_or_later_reply(sqlite_cloud, caplog):
    caplog.set_level(logging.DEBUG)
    sqlite_cloud.add_host(VCPU=1)
    token = make_token(sqlite_cloud)
    claim(holding(sqlite_cloud, token), ONE, project_id="bio")
    replies = [
        sqlite_cloud.delete(f"/ext/tokens/{token}", status=400),
        sqlite_cloud.post("/ext/tokens", {"name": token, "roles": ["admin"]}, status=400),
        sqlite_cloud.get("/ext/tokens"),
        sqlite_cloud.get("/ext/history"),
    ]
    with databases.connect(sqlite_cloud.database_url) as connection:
        rows = [connection.execute(table.select()).all() for table in t.metadata.sorted_tables]

    assert "DELETE /ext/tokens/placement-token-***" in caplog.text
    assert "token:bio-ci" in replies[-1].text
    assert "token.create" in replies[-1].text
    everything = [
        caplog.text,
        *(reply.text for reply in replies),
        *(str(list(map(tuple, r))) for r in rows),
    ]
    assert not [text for text in everything if token[-32:] in text]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"roles": ["placement_teem"]}, 400, "placement_teem"),
        ({"roles": []}, 400, "roles"),
        ({"project_id": None}, 400, "placement_team needs one"),
        ({"project_id": "*"}, 400, "no project"),
        ({"name": "a/b"}, 400, "a/b"),
        ({"name": "bio-ci"}, 409, "already"),
    ],
)
def test_a_bad_token_is_refused_with_its_cause(sqlite_cloud, team, change, status, words):
    body = {"name": "new", "project_id": "bio", "roles": ["placement_team"], **change}

    assert words in sqlite_cloud.post("/ext/tokens", body, status=status).detail


def rules_passed(caller):
    return {
        op.rule.short_name
        for op in catalog.operations()
        if op.rule
        and caller.request(
            op.method,
            re.sub(r"\{\w+\}", NOBODY, op.path_template),
            {} if op.body else None,
            status=ANY_STATUS,
        ).status
        != 403
    }


def test_a_team_passes_only_these_rules(team):
    own = ["consumers", "quotas:list", "refusals", "list", "fit", "explain"]
    own += [f"claims:{verb}" for verb in ("list", "show", "create", "renew", "confirm", "release")]

    assert rules_passed(team) == {f"ext:{name}" for name in own}


def test_a_monitor_reads_all_but_the_tokens_and_only_an_admin_has_those(sqlite_cloud):
    monitor, service, admin = (
        rules_passed(holding(sqlite_cloud, make_token(sqlite_cloud, role, None, role)))
        for role in ("placement_monitor", "service", "admin")
    )
    methods = [(op.rule.short_name, op.method) for op in catalog.operations() if op.rule]
    of_tokens = {f"ext:tokens:{verb}" for verb in ("list", "create", "delete")}

    assert monitor >= {name for name, method in methods if method == "GET"} - of_tokens
    assert not monitor & {name for name, method in methods if method in ("PUT", "DELETE")}
    assert not monitor & {"allocations:manage", "ext:apply", "ext:claims:renew", *of_tokens}
    assert admin - service == of_tokens


def test_a_team_finishes_its_own_lease_and_touches_no_others(sqlite_cloud, team):
    others = path_of(claim(sqlite_cloud, ONE, project_id="chem", ttl=60))
    own = path_of(claim(team, ONE, project_id="bio", ttl=60))

    for path, status in ((own, (200, 204)), (others, 403)):
        team.get(path, status=status)
        team.post(f"{path}/renew", {"ttl": 90}, status=status)
        team.post(f"{path}/confirm", status=status)
        assert {each["project_id"] for each in team.get("/ext/claims").json["claims"]} == {"bio"}
        team.delete(path, status=status)
    claim(team, ONE, project_id="Bio", status=403)


def test_a_team_neither_moves_nor_reserves(sqlite_cloud, team):
    spare = sqlite_cloud.add_host(VCPU=2)
    (consumer,) = consumers_of(claim(team, ONE, project_id="bio"))
    move = {"members": [{"consumer": consumer, "migration": new_uuid()}]}
    place = {"consumer": new_uuid(), "reserve": {spare: {"resources": {"VCPU": 1}}}}
    reservation = {"project_id": "bio", "user_id": "u", "ttl": 60, "members": [place]}
    path = f"/ext/claims/{new_uuid()}"

    for body in (move, reservation):
        assert "claims:operate" in team.put(path, body, status=403).detail
    sqlite_cloud.put(path, move)
    team.post(f"{path}/confirm", status=403)
    team.delete(path, status=403)


@pytest.mark.parametrize(
    "asked",
    [
        {"query": f"{ONE}&required=COMPUTE_STATUS_DISABLED"},
        {"query": f"{ONE}&root_required=COMPUTE_STATUS_DISABLED"},
        {"query": "resources1=VCPU:1&required1=in:COMPUTE_STATUS_DISABLED,HW_CPU_X86_AVX"},
        {"flavor": "repair"},
    ],
)
def test_a_team_cannot_claim_on_a_disabled_host(sqlite_cloud, team, asked):
    host = sqlite_cloud.add_host(VCPU=1, traits=["COMPUTE_STATUS_DISABLED"])
    sqlite_cloud.put("/ext/flavors/repair", {"query": f"{ONE}&required=COMPUTE_STATUS_DISABLED"})
    body = {"project_id": "bio", "user_id": "u", "members": [{"consumer": new_uuid(), **asked}]}
    path = f"/ext/claims/{new_uuid()}"

    assert "claims:operate" in team.put(path, body, status=403).detail
    sqlite_cloud.put(path, body, status=201)
    assert sqlite_cloud.usages(host) == {"VCPU": 1}


def test_an_admins_request_does_not_look_up_owners(sqlite_cloud, team, monkeypatch):
    monkeypatch.setattr("placement.api.targets._target", pytest.fail)

    sqlite_cloud.delete(path_of(claim(sqlite_cloud, ONE)), status=204)


def test_a_priority_is_at_most_the_quotas_and_without_one_a_teams_is_0(sqlite_cloud, team):
    def highest_refused(caller, priority):
        refusal = claim(caller, ONE, project_id="bio", priority=priority, status=403)
        assert refusal.error_code == "placement.quota.priority_too_high"
        return refusal.error["max_priority"]

    assert highest_refused(team, 1) == 0
    (consumer,) = consumers_of(claim(sqlite_cloud, ONE, project_id="bio", priority=99))

    for project, most in (("*", 5), ("bio", 10)):
        sqlite_cloud.put(f"/ext/quotas/{project}", {"resources": {}, "max_priority": most})
        claim(team, ONE, project_id="bio", priority=most)
        assert highest_refused(team, most + 1) == highest_refused(sqlite_cloud, most + 1) == most
    rules = {"consumers": {consumer: {"priority": 11}}}
    sqlite_cloud.post("/ext/consumers/rules", rules, status=403)


def test_the_default_quota_is_that_of_each_project_without_its_own(cloud):
    cloud.add_host(VCPU=16)
    cloud.put("/ext/quotas/*", {"resources": {"VCPU": 2}})
    cloud.put("/ext/quotas/free", {"resources": {}})

    for project in ("bio", "Bio"):
        claim(cloud, "resources=VCPU:2", project_id=project)
        refusal = claim(cloud, ONE, project_id=project, status=409)
        assert (refusal.error_code, refusal.error["project_id"]) == (
            "placement.claim.over_quota",
            project,
        )
    claim(cloud, "resources=VCPU:9", project_id="free")

    quota = holding(cloud, make_token(cloud)).get("/ext/quotas").json["quotas"]
    assert quota == [cloud.get("/ext/quotas/bio").json]
    assert (quota[0]["is_default"], quota[0]["used"]) == (True, {"VCPU": 2})
    assert [q["project_id"] for q in cloud.get("/ext/quotas").json["quotas"]] == ["*", "free"]


def test_the_commands_give_a_team_a_token_that_claims_for_its_project(sqlite_cloud):
    sqlite_cloud.add_host(VCPU=8)
    token = placement(sqlite_cloud, "token", "create", "ci", "--project", "bio").stdout.strip()

    made = placement(sqlite_cloud, "claim", "create", ONE, "--json", "--token", token)

    assert json.loads(made.stdout)["project_id"] == "bio"
    assert "placement_team" in placement(sqlite_cloud, "token", "list").stdout
    assert token not in placement(sqlite_cloud, "token", "delete", token, status=2).output
    placement(sqlite_cloud, "token", "delete", "ci")
    placement(sqlite_cloud, "claim", "list", "--token", token, status=2)


def test_a_team_is_told_when_only_the_project_is_wrong(sqlite_cloud, team):
    theirs = claim(sqlite_cloud, ONE, project_id="physics")

    for refusal in team.delete(path_of(theirs), status=403), claim(team, ONE, status=403):
        assert "outside this token's own project, 'bio'." in refusal.detail
        assert "physics" not in refusal.detail
    assert "own project" not in team.post(f"{path_of(theirs)}/revert", {}, status=403).detail
