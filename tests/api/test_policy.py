"""What callers may do, by default and with a policy file."""

import os
from collections.abc import Callable

import pytest

from tests.support.cloud import ANY_STATUS, Cloud
from tests.support.faults import eventually
from tests.support.routes import ROUTES
from tests.support.services import LocalCloud

RULES = {route.rule for route in ROUTES}


def rules_passed(caller: Cloud) -> set[str]:
    """The rules of the routes that let this caller in. A refusal must name its rule."""
    passed = set()
    for route in ROUTES:
        reply = caller.request(route.method, route.path, route.body, status=ANY_STATUS)
        if reply.status == 403:
            assert f"placement:{route.rule}" in reply.detail
        else:
            passed.add(route.rule)
    return passed


@pytest.mark.parametrize(
    ("roles", "allowed"),
    [("service", RULES), ("admin", RULES - {"reshaper:reshape"}), ("member,reader", set())],
)
def test_by_default_only_admins_and_services_get_in(
    sqlite_cloud: Cloud, roles: str, allowed: set[str]
) -> None:
    assert rules_passed(sqlite_cloud.as_user(roles=roles)) == allowed


def test_the_old_defaults_let_an_admin_reshape(start_cloud: Callable[..., Cloud]) -> None:
    cloud = start_cloud(conf={"oslo_policy": {"enforce_new_defaults": False}})

    assert rules_passed(cloud.as_user(roles="admin")) == RULES
    assert rules_passed(cloud.as_user(roles="member")) == set()


@pytest.mark.parametrize(
    ("roles", "query", "status"),
    [
        ("reader", "project_id=mine", 200),
        ("reader", "project_id=theirs&project_id=mine", 200),
        ("reader", "project_id=mine&project_id=theirs", 403),
        ("reader", "", 403),
        ("member", "project_id=mine", 403),
        ("admin", "", 400),
    ],
)
def test_a_reader_sees_the_usage_of_their_own_project_only(
    sqlite_cloud: Cloud, roles: str, query: str, status: int
) -> None:
    caller = sqlite_cloud.as_user(project="mine", roles=roles)

    assert caller.get(f"/usages?{query}", status=ANY_STATUS).status == status


def test_each_route_follows_its_own_rule(start_cloud: Callable[..., Cloud]) -> None:
    cloud = start_cloud(policy={f"placement:{rule}": f"role:{rule}" for rule in RULES})

    for route in ROUTES:
        others = ",".join(RULES - {route.rule})
        for roles, refused in ((route.rule, False), (f"admin,service,{others}", True)):
            caller = cloud.as_user(roles=roles)
            reply = caller.request(route.method, route.path, route.body, status=ANY_STATUS)
            assert (reply.status == 403) == refused, route


def test_overriding_a_base_rule_moves_the_routes_built_on_it(
    start_cloud: Callable[..., Cloud],
) -> None:
    cloud = start_cloud(policy={"admin_or_service_api": "role:operator", "default": "@"})

    assert rules_passed(cloud.as_user(roles="operator")) == RULES - {"usages", "reshaper:reshape"}
    assert rules_passed(cloud.as_user(roles="admin")) == {"usages"}


def test_a_rule_can_test_the_user_and_the_project(start_cloud: Callable[..., Cloud]) -> None:
    cloud = start_cloud(policy={"placement:traits:list": "user_id:alice and project_id:ops"})

    assert rules_passed(cloud.as_user("alice", "ops")) == {"traits:list"}
    assert rules_passed(cloud.as_user("bob", "ops")) == set()
    assert rules_passed(cloud.as_user("alice", "dev")) == set()


@pytest.mark.parametrize("scope", [{"OpenStack-System-Scope": "all"}, {"X-Domain-Id": "default"}])
def test_no_rule_lets_in_a_token_of_another_scope(
    start_cloud: Callable[..., Cloud], scope: dict[str, str]
) -> None:
    caller = start_cloud(policy={f"placement:{rule}": "@" for rule in RULES}).with_headers(scope)

    assert rules_passed(caller) == set()
    assert "project-scoped" in caller.get("/traits", status=403).detail


def test_an_edit_of_the_policy_file_needs_no_restart(
    start_cloud: Callable[..., LocalCloud],
) -> None:
    cloud = start_cloud(policy={"placement:traits:list": "@"})
    assert rules_passed(cloud.as_user()) == {"traits:list"}

    policy_file = cloud.config_file.with_name("policy.yaml")
    later = policy_file.stat().st_mtime + 10
    policy_file.write_text('"placement:traits:show": "@"\n')
    os.utime(policy_file, (later, later))

    eventually(lambda: rules_passed(cloud.as_user()) == {"traits:show"})
