"""Configurations with what kolla-ansible and devstack set, under a real WSGI server."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest

from placement.conf.loading import load
from tests.support.cloud import Reply, new_uuid
from tests.support.databases import Engine
from tests.support.managing import check, manage
from tests.support.peer import peer_url
from tests.support.services import RemoteCloud, running_server

pytestmark = pytest.mark.system

# Keystone has tests of its own.
NO_KEYSTONE = {"OS_API__AUTH_STRATEGY": "noauth2"}
KEYSTONE = """
[api]
auth_strategy = keystone
[keystone_authtoken]
auth_type = password
username = placement
password = a password
project_name = service
memcache_security_strategy = ENCRYPT
"""
KOLLA = """
[DEFAULT]
debug = False
log_dir = {folder}/log
state_path = /var/lib/placement
[oslo_concurrency]
lock_path = $state_path/tmp
[oslo_middleware]
enable_proxy_headers_parsing = True
[placement_database]
connection = {url}
connection_recycle_time = 10
max_pool_size = 1
max_overflow = 1000
max_retries = -1
[cache]
backend = oslo_cache.memcache_pool
enabled = True
[oslo_policy]
policy_file = policy.yaml
[profiler]
enabled = false
"""
DEVSTACK = """
[DEFAULT]
debug = True
logging_context_format_string = %(color)s%(levelname)s %(name)s [%(global_request_id)s \
%(request_id)s \x1b[00;36m%(project_name)s %(user_name)s%(color)s] %(instance)s%(message)s
logging_default_format_string = %(color)s%(levelname)s %(name)s [\x1b[00;36m-] %(message)s
logging_debug_format_suffix = \x1b[00;33m{{{{(pid=%(process)d) %(funcName)s}}}}
logging_exception_prefix = ERROR %(name)s %(instance)s
[placement_database]
connection = {url}&plugin=dbcounter
[oslo_policy]
enforce_new_defaults = True
enforce_scope = True
"""


class Mounted(RemoteCloud):
    """gunicorn takes the mount point from a proxy on its own machine."""

    def send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        return super().send(method, path, headers | {"SCRIPT_NAME": "/placement"}, body)


def deployed(template: str, url: str, folder: Path) -> Path:
    config_file = folder / "placement.conf"
    config_file.write_text(template.format(url=peer_url(url), folder=folder) + KEYSTONE)
    assert load([str(config_file)]).doubts == []
    assert manage(config_file, "db", "sync").out == ""
    manage(config_file, "db", "online_data_migrations")
    check(config_file)
    return config_file


def test_kollas_file_works_behind_its_proxy(
    engine_of: Callable[[str], Engine], tmp_path: Path
) -> None:
    (tmp_path / "log").mkdir()
    (tmp_path / "policy.yaml").write_text('"placement:traits:list": "!"')
    config_file = deployed(KOLLA, engine_of("postgresql").create_database(), tmp_path)
    proxied = {"Forwarded": "for=192.0.2.7;proto=https;host=cloud.example.org"}

    with running_server(config_file, env=NO_KEYSTONE) as server:
        reply = server.post("/resource_providers", {"name": "cn1"}, headers=proxied)
        server.get("/traits", status=403)

    assert reply.headers["Location"].startswith("https://cloud.example.org/resource_providers/")
    logs = "".join(path.read_text() for path in (tmp_path / "log").iterdir())
    assert '192.0.2.7 "POST /resource_providers" status: 200' in logs


def test_devstacks_file_works_under_its_prefix(
    engine_of: Callable[[str], Engine], tmp_path: Path
) -> None:
    config_file = deployed(DEVSTACK, engine_of("mariadb").create_database(), tmp_path)
    outer_id = f"req-{new_uuid()}"

    with running_server(config_file, env=NO_KEYSTONE) as server:
        cloud = Mounted(f"{server.url}/placement")
        cloud.get("", headers={"X-Auth-Token": None})
        headers = {"X-Openstack-Request-Id": outer_id}
        reply = cloud.post("/resource_providers", {"name": "\U0001f5a5"}, headers=headers)
        assert cloud.provider(reply.json["uuid"])["name"] == "\U0001f5a5"

    assert reply.json["links"][0]["href"].startswith("/placement/resource_providers/")
    log = server.log.read_text()
    assert re.search(rf'requestlog \[{outer_id} req-.*"POST /placement/resource_providers"', log)
    assert "Logging error" not in log
