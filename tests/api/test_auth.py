"""Who a caller is. What callers may do is in `test_policy.py`."""

import contextlib
from collections.abc import Callable
from pathlib import Path

import pytest

from placement.errors import SetupError
from tests.support.cloud import Cloud
from tests.support.routes import ROUTES
from tests.support.services import LocalCloud

# Never called: a request without a token is refused before Keystone would be asked.
KEYSTONE = "http://keystone.invalid/v3"
GUARDED = {
    "api": {"auth_strategy": "keystone"},
    "keystone_authtoken": {"www_authenticate_uri": KEYSTONE},
}


def test_every_path_but_the_root_needs_a_token(sqlite_cloud: Cloud) -> None:
    stranger = sqlite_cloud.with_headers({"X-Auth-Token": None})

    assert stranger.get("/").status == 200
    for method, path, *_ in [*ROUTES, ("GET", "/nowhere")]:
        reply = stranger.request(method, path, status=401)
        assert "OpenStack-API-Version" not in reply.headers


@pytest.mark.parametrize(
    ("token", "roles", "status"),
    [
        ("admin", None, 200),
        ("admin:project", None, 200),
        ("admin", "", 403),
        ("alice", None, 403),
        ("alice:admin", None, 403),
        ("", None, 403),
        ("alice", "member, Admin ", 200),
    ],
)
def test_noauth2_takes_roles_from_the_header_or_else_from_the_user(
    sqlite_cloud: Cloud, token: str, roles: str | None, status: int
) -> None:
    headers = {"X-Auth-Token": token, "X-Roles": roles}

    assert sqlite_cloud.get("/traits", headers=headers, status=(200, 403)).status == status


@pytest.mark.parametrize(
    ("headers", "project"),
    [
        ({"X-Auth-Token": "alice"}, "alice"),
        ({"X-Auth-Token": "alice:a:b"}, "a:b"),
        ({"X-Auth-Token": "alice:a", "X-Project-Id": "b"}, "b"),
    ],
)
def test_noauth2_takes_the_project_from_the_header_or_else_from_the_token(
    sqlite_cloud: Cloud, headers: dict[str, str], project: str
) -> None:
    reader = sqlite_cloud.with_headers({"X-Roles": "reader", **headers})

    assert reader.get(f"/usages?project_id={project}").status == 200
    assert reader.get("/usages?project_id=a", status=403).status == 403


@pytest.mark.parametrize("delayed", [False, True])
def test_keystone_believes_no_identity_that_a_client_claims(
    start_cloud: Callable[..., Cloud], delayed: bool
) -> None:
    options = {"www_authenticate_uri": KEYSTONE, "delay_auth_decision": delayed}
    cloud = start_cloud(conf=GUARDED | {"keystone_authtoken": options})
    claims = {"X-Identity-Status": "Confirmed", "X-User-Id": "admin", "X-Project-Id": "admin"}
    stranger = cloud.with_headers({"X-Auth-Token": None, **claims})

    reply = stranger.get("/resource_providers", status=401)

    assert reply.headers["WWW-Authenticate"] == f'Keystone uri="{KEYSTONE}"'
    assert stranger.get("/").status == 200


def test_a_configuration_that_names_no_strategy_gets_keystone(
    configure: Callable[..., Path],
) -> None:
    config_file = configure(conf=GUARDED)
    config_file.write_text(config_file.read_text().replace("auth_strategy = keystone\n", ""))

    with contextlib.closing(LocalCloud(config_file)) as cloud:
        reply = cloud.get("/resource_providers", headers={"X-Auth-Token": None}, status=401)

    assert reply.headers["WWW-Authenticate"].startswith("Keystone")


def test_a_misspelt_strategy_stops_the_service(start_cloud: Callable[..., Cloud]) -> None:
    with pytest.raises(SetupError, match="auth_strategy"):
        start_cloud(conf={"api": {"auth_strategy": "keystoen"}})
