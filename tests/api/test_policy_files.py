"""Policy files with mistakes in them, at the start and after an edit."""

import logging
from collections.abc import Callable
from pathlib import Path

import pytest
from oslo_context.context import RequestContext
from oslo_policy import policy as oslo_policy

from placement.api import catalog
from placement.api.policy import Policy
from placement.api.rules import Rule
from placement.conf.loading import load
from placement.errors import Forbidden, SetupError
from tests.support.services import LocalCloud, write_config

Start = Callable[..., Policy]

RULE = '"placement:traits:list"'


@pytest.fixture(autouse=True)
def _looks_at_each_request(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("placement.api.policy._SECONDS_BETWEEN_LOOKS", 0)


@pytest.fixture
def start(tmp_path: Path) -> Start:
    def started(text: str | bytes | None, **options: object) -> Policy:
        if text is not None:
            (tmp_path / "policy.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        conf = load([str(write_config(tmp_path, "", {"oslo_policy": options}))])
        return Policy(conf, catalog.policy_defaults())

    return started


def lets_in(policy: Policy, *roles: str, rule: str = "traits:list", **identity: str) -> bool:
    try:
        policy.authorize(Rule(rule), RequestContext(roles=list(roles), overwrite=False, **identity))
    except Forbidden:
        return False
    return True


@pytest.mark.parametrize(
    "saved",
    [
        f'{RULE}: "role:ops"\r\n'.encode("utf-8-sig"),
        f'{{\n  {RULE}: "role:ops"\n}}',
        "---\nplacement:traits:list: role:OPS  # why\n",
        f'{RULE}: [["role:ops"], ["role:a", "role:admin"]]',
        f'mine: "role:ops"\n{RULE}: "(rule:mine) AND not role:a"',
    ],
    ids=["BOM and CRLF", "JSON", "unquoted", "lists", "own rule"],
)
def test_a_rule_means_the_same_however_it_was_saved(
    start: Start, saved: str | bytes, caplog: pytest.LogCaptureFixture
) -> None:
    policy = start(saved)

    assert (lets_in(policy, "ops"), lets_in(policy, "admin")) == (True, False)
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{RULE}: "role:a', r"policy\.yaml cannot be used: .* line 1"),
        (f"\n{RULE}: @", "line 2"),
        (f'{RULE}: "role:a"'.encode("utf-16"), "YAML in UTF-8"),
        ("- role:a", "with lines like"),
        *((f"{RULE}: {value}", "needs a check in quotes") for value in ("", "!", "false", "{}")),
        (f'{RULE}: "rule:mine"\nmine:', "'mine': a rule needs a check in quotes"),
        (f'{RULE}: "not admin"', "Did you mean role:admin. After `not`, that lets everyone in"),
        (f'{RULE}: "not role:"', "lets everyone in"),
        (f'{RULE}: "role:a and not (role:b or banned)"', "lets everyone in"),
        (f'{RULE}: "not rule:banned"\nbanned: "role:a role:b"', "'banned': .* lets everyone in"),
        pytest.param(f'{RULE}: "{"not " * 5000}@"', "recursion", id="deep"),
    ],
)
def test_a_broken_file_stops_the_start_with_one_line(start: Start, text: str, message: str) -> None:
    with pytest.raises(SetupError, match=rf"^[^\n]*{message}[^\n]*$"):
        start(text)


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ('"placement:trait:list": "@"', "Did you mean placement:traits:list?"),
        (f'{RULE}: "rule:admin_apj"', "Did you mean admin_api?"),
        (f'{RULE}: "rol:admin"', "Did you mean role?"),
        (f'{RULE}: "role:a,b"', "Join roles with `or`"),
        (None, "There is no policy file"),
    ],
)
def test_a_likely_mistake_is_warned_of(
    start: Start, text: str | None, warning: str, caplog: pytest.LogCaptureFixture
) -> None:
    start(text)

    (message,) = caplog.messages
    assert warning in message


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (f'{RULE}: [["role:a or role:admin", "role:admin"]]', "taken for one role"),
        (f'{RULE}: "role:admin or"', "cannot read the check"),
        (f'{RULE}: "role:admin role:b"', "cannot read the check"),
        (f'{RULE}: "(role:admin"', "pair its brackets"),
        (f'{RULE}: "admin"', "Did you mean role:admin?"),
        (f'{RULE}: "role: admin"', "'role:' is not like role:NAME"),
        (f'{RULE}: "project_id:%(project_id)"', "cannot read the check"),
        (f'{RULE}: "rule:b"\nb: "not rule:placement:traits:list"', "in a loop"),
        (f'{RULE}: "rule:default"\ndefault: "rule:undefined"', "in a loop"),
        (f'{RULE}: "!"\nunused:', "'unused': there is no such rule"),
        (f'{RULE}: "!"\nunused: "not admin"', "'unused': there is no such rule"),
    ],
)
def test_a_flaw_that_lets_nobody_in_is_only_warned_of(
    start: Start, text: str, warning: str, caplog: pytest.LogCaptureFixture
) -> None:
    policy = start(text)

    assert warning in caplog.text
    assert not lets_in(policy, "admin")
    assert lets_in(policy, "admin", rule="traits:show")


def test_a_term_without_its_kind_spoils_only_itself(
    start_cloud: Callable[..., LocalCloud], caplog: pytest.LogCaptureFixture
) -> None:
    rules = {"site_admin": "role:site_admin", "site_viewer": "site_admin or role:site_viewer"}
    cloud = start_cloud(policy={**rules, "placement:resource_providers:list": "rule:site_viewer"})

    for role, status in (("site_viewer", 200), ("site_admin", 403), ("admin", 403)):
        cloud.as_user(roles=role).get("/resource_providers", status=status)
    (warning,) = (r.message for r in caplog.records if r.levelno == logging.WARNING)
    assert "'site_viewer': 'site_admin'" in warning
    assert "Did you mean rule:site_admin?" in warning


def test_an_edit_that_breaks_the_file_keeps_the_rules_and_is_logged_once(
    start_cloud: Callable[..., LocalCloud], caplog: pytest.LogCaptureFixture
) -> None:
    cloud = start_cloud(policy={"placement:traits:list": "role:ops"})
    policy_file = cloud.config_file.with_name("policy.yaml")

    policy_file.write_text(f'{RULE}: "role:new')

    cloud.as_user(roles="ops").get("/traits")
    cloud.get("/traits", status=403)
    (error,) = (record for record in caplog.records if record.levelno >= logging.ERROR)
    assert "policy.yaml cannot be used" in error.message

    policy_file.write_text(f'{RULE}: "role:new"')

    cloud.as_user(roles="new").get("/traits")
    cloud.as_user(roles="ops").get("/traits", status=403)


def test_files_that_appear_or_go_count_from_the_next_request(start: Start, tmp_path: Path) -> None:
    policy = start(None, policy_file="policy.yaml")
    assert not lets_in(policy, "ops")

    (tmp_path / "policy.yaml").write_text(f'{RULE}: "role:ops"')
    assert lets_in(policy, "ops")

    (tmp_path / "policy.d").mkdir()
    for name, check in {"a.yaml": "@", "b.yaml": "!", ".b.yaml.swp": "("}.items():
        (tmp_path / "policy.d" / name).write_text(f'{RULE}: "{check}"')
    assert not lets_in(policy, "ops")

    (tmp_path / "policy.d/b.yaml").unlink()
    assert lets_in(policy)


def test_a_decision_is_remembered_only_for_the_same_caller(start: Start) -> None:
    policy = start(f'{RULE}: "user_domain_id:a and role:ops"')

    assert lets_in(policy, "ops", user_domain_id="a")
    assert not lets_in(policy, "ops", user_domain_id="b")
    assert not lets_in(policy, "dev", user_domain_id="a")


def test_a_check_that_asks_elsewhere_is_asked_each_time_and_its_failure_refuses(
    start: Start,
) -> None:
    answers = [False, True]

    @oslo_policy.register("asking")
    class Asking(oslo_policy.Check):
        def __call__(self, target, creds, enforcer, current_rule=None):
            return answers.pop()

    policy = start(f'{RULE}: "asking:someone"')

    assert [lets_in(policy) for _ in range(3)] == [True, False, False]


def test_a_json_file_that_older_releases_found_by_themselves_is_pointed_out(
    tmp_path: Path, caplog: pytest.LogCaptureFixture
) -> None:
    (tmp_path / "policy.json").write_text(f'{{{RULE}: "!"}}')
    (tmp_path / "placement.conf").touch()

    Policy(load([str(tmp_path / "placement.conf")]), catalog.policy_defaults())

    assert f"{tmp_path}/policy.json is not read" in caplog.text
