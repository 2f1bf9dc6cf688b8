"""What holds on every route beyond the standard API."""

import re

import pytest

from placement.api import catalog
from placement.api.fields import Map, Object
from tests.support.cloud import Cloud
from tests.support.routes import NOBODY

GUARDED = [op for op in catalog.operations() if catalog.is_extension(op) and op.rule]


def path_of(operation) -> str:
    return re.sub(r"\{\w+\}", NOBODY, operation.path_template)


def test_a_rule_about_a_project_opens_no_route_that_has_none(start_cloud) -> None:
    check = "project_id:%(project_id)s or user_id:%(user_id)s"
    member = start_cloud(policy={op.rule.name: check for op in GUARDED}).as_user()
    without = [op for op in GUARDED if op.target is None]

    assert len(without) > 10
    for op in without:
        member.request(op.method, path_of(op), {} if op.body else None, status=403)


def test_no_route_is_open_to_a_member_by_default(sqlite_cloud: Cloud) -> None:
    member = sqlite_cloud.as_user(roles="member,reader")

    for op in GUARDED:
        member.request(op.method, path_of(op), {} if op.body else None, status=403)


def test_an_unknown_field_or_parameter_is_named_with_the_nearest_real_one(
    sqlite_cloud: Cloud,
) -> None:
    schemas = {op.body or op.query: op for op in GUARDED}
    objects = {s: op for s, op in schemas.items() if isinstance(s, Object) and s.members}

    assert len(objects) > 10
    for schema, op in objects.items():
        # A map in a query stands for its keys, and its own name is never sent.
        keys = (k for k, f in schema.members.items() if op.body or not isinstance(f, Map))
        real = max(keys, key=len)
        wrong = real[0] + real
        path, body = (path_of(op), {wrong: 1}) if op.body else (f"{path_of(op)}?{wrong}=1", None)

        detail = sqlite_cloud.request(op.method, path, body, status=400).detail

        assert f"Unknown key '{wrong}'. Did you mean {real}?" in detail, op.path
        assert "additionalProperties" not in detail


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"members": [{"querry": ""}]}, "members[0]: Unknown key 'querry'. Did you mean query?"),
        (
            {"members": [{"consumer": NOBODY, "migration": NOBODY[:-1] + "1", "query": "limt=1"}]},
            "Unknown key 'limt'. Did you mean limit?",
        ),
        ({"zzz": 1}, "Unknown key 'zzz'. The keys are: project_id, "),
    ],
)
def test_an_unknown_field_is_placed(sqlite_cloud: Cloud, body: object, words: str) -> None:
    assert words in sqlite_cloud.put(f"/ext/claims/{NOBODY}", body, status=400).detail


@pytest.mark.parametrize(
    ("method", "path", "body", "ending"),
    [
        ("POST", "drain", {"from": {}}, r"from: a selection needs .* give hosts \['\*'\]"),
        ("GET", "history?consumer=abc", None, "consumer: 'abc' is not a 'uuid'"),
        ("PUT", f"aggregates/{NOBODY}", {"name": "a,b"}, "name: 'a,b' cannot be .* in member_of"),
        (
            "POST",
            "consumers/rules",
            {"consumers": {NOBODY: {"labels": {str(n): "" for n in range(65)}}}},
            f"consumers.{NOBODY}.labels: 65 keys are too many: the most is 64",
        ),
    ],
)
def test_a_mistake_in_plain_words_follows_its_field(sqlite_cloud, method, path, body, ending):
    detail = sqlite_cloud.request(method, f"/ext/{path}", body, status=400).detail

    assert re.search(rf"^{ending}\.$", detail.strip())


def test_the_list_of_routes_says_what_the_caller_may_use(start_cloud) -> None:
    policy = {"placement:ext:list": "@", "placement:ext:read": "project_id:%(project_id)s"}

    offers = start_cloud(policy=policy).as_user(project="web").get("/ext").json

    access = {(each["method"], each["path"]): each["access"] for each in offers["routes"]}
    assert offers["project_id"] == "web"
    assert access["GET", "/ext/consumers"] == "own_project"
    assert access["GET", "/ext/hosts"] == access["POST", "/ext/apply"] == "none"
