"""The route that serves the dashboard."""

import re
from collections.abc import Callable
from urllib.parse import urljoin

import pytest

from tests.support.services import LocalCloud

BROWSER = {"X-Auth-Token": None, "X-Roles": None, "Accept": "text/html"}


def test_the_page_needs_no_token_and_has_a_strict_policy(sqlite_cloud: LocalCloud) -> None:
    page = sqlite_cloud.get("/dashboard/", headers=BROWSER)

    assert page.headers["Content-Type"] == "text/html; charset=utf-8"
    policy = dict(part.split(" ") for part in page.headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == policy["trusted-types"] == "'none'"
    assert set(policy.values()) == {"'none'", "'self'", "'script'"}
    sqlite_cloud.get("/ext/hosts", headers=BROWSER, status=401)


def test_the_page_preloads_exactly_what_the_overview_imports(sqlite_cloud: LocalCloud) -> None:
    def imported(name: str) -> set[str]:
        found = re.findall(r'from "(\.[^"]+)"', sqlite_cloud.get(f"/dashboard/{name}").text)
        return {name}.union(*(imported(urljoin(name, each)) for each in found))

    preloaded = re.findall(r'"modulepreload" href="(.+?)"', sqlite_cloud.get("/dashboard/").text)

    assert {"main.js", *preloaded} == imported("main.js") | imported("views/overview.js")


def test_an_unchanged_file_is_not_sent_again(sqlite_cloud: LocalCloud) -> None:
    known = {"If-None-Match": sqlite_cloud.get("/dashboard/main.js").headers["ETag"]}

    assert sqlite_cloud.get("/dashboard/main.js", headers=known, status=304).body == b""
    sqlite_cloud.get("/dashboard/lib/api.js", headers=known, status=200)


@pytest.mark.parametrize(
    "name", ["nothing.js", "lib", "lib/", "../__init__.py", "%2e%2e/dashboard/main.js", "a%00.js"]
)
def test_only_its_own_files_are_served(sqlite_cloud: LocalCloud, name: str) -> None:
    sqlite_cloud.get(f"/dashboard/{name}", headers=BROWSER, status=404)


def test_an_option_turns_it_off(start_cloud: Callable[..., LocalCloud]) -> None:
    cloud = start_cloud(conf={"api": {"enable_dashboard": False}})

    for path in ("/dashboard", "/dashboard/", "/dashboard/main.js"):
        assert "enable_dashboard" in cloud.get(path, status=404).detail
