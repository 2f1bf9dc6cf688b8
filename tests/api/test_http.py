"""What applies to every request: versions, routing, media types, errors and headers."""

import re
from collections.abc import Callable
from email.utils import parsedate_to_datetime

import pytest
import sqlalchemy as sa
import webtest

from tests.support import databases
from tests.support.cloud import ANY_STATUS, Cloud, new_uuid
from tests.support.routes import NOBODY, ROUTES, Route
from tests.support.services import LocalCloud

VERSION = "OpenStack-API-Version"
REQUEST_ID = "X-Openstack-Request-Id"


def test_the_root_describes_the_versions_whatever_is_accepted(sqlite_cloud: Cloud) -> None:
    reply = sqlite_cloud.get("/", headers={"Accept": "text/html"})

    assert reply.headers["Content-Type"] == "application/json"
    assert reply.json == {
        "versions": [
            {
                "id": "v1.0",
                "min_version": "1.0",
                "max_version": "1.39",
                "status": "CURRENT",
                "links": [{"rel": "self", "href": ""}],
            }
        ]
    }


@pytest.mark.parametrize(
    ("header", "settled"),
    [
        (None, "1.0"),
        ("", "1.0"),
        ("compute 2.1", "1.0"),
        ("1.5", "1.0"),
        ("placement", "1.0"),
        ("PLACEMENT 1.10", "1.10"),
        ("placement latest", "1.39"),
        ("placement 01.05", "1.5"),
        ("placement 1.2, compute 2.1, placement 1.7", "1.7"),
    ],
)
def test_the_version_is_negotiated(sqlite_cloud: Cloud, header: str | None, settled: str) -> None:
    reply = sqlite_cloud.get("/resource_providers", headers={VERSION: header})

    assert reply.headers[VERSION] == f"placement {settled}"
    assert reply.headers["Vary"] == "openstack-api-version"


@pytest.mark.parametrize("version", ["0.9", "1.40", "2.0", "1.-1"])
def test_an_unknown_version_is_answered_with_the_range(sqlite_cloud: Cloud, version: str) -> None:
    reply = sqlite_cloud.get("/", version=version, status=406)

    assert f"Unacceptable version header: {version}" in reply.detail
    assert (reply.error["min_version"], reply.error["max_version"]) == ("1.0", "1.39")
    assert "code" not in reply.error
    assert VERSION not in reply.headers


@pytest.mark.parametrize("version", ["1", "1.", "1.2.3", "1.latest", "LATEST", "pony.horse"])
def test_a_malformed_version_is_refused(sqlite_cloud: Cloud, version: str) -> None:
    reply = sqlite_cloud.get("/", version=version, status=400)

    assert f"invalid version string: {version}" in reply.detail
    assert VERSION not in reply.headers


@pytest.mark.parametrize("route", [route for route in ROUTES if route.since], ids=str)
def test_a_route_exists_from_its_first_version(sqlite_cloud: Cloud, route: Route) -> None:
    sqlite_cloud.add_host(uuid=NOBODY)

    def status_at(minor: int) -> int:
        options = {"version": f"1.{minor}", "status": ANY_STATUS}
        return sqlite_cloud.request(route.method, route.path, route.body, **options).status

    assert status_at(route.since - 1) == (405 if route.path.endswith("inventories") else 404)
    assert status_at(route.since) in (200, 204, 400, 415)


@pytest.mark.parametrize(
    "path",
    [
        "/nowhere",
        "/Traits",
        "/traits/",
        "/traits.json",
        "/traits%0A",
        "/resource_providers//usages",
        f"/resource_providers/{NOBODY}//usages",
        "/traits/CUSTOM_A%2FB",
    ],
)
def test_a_near_miss_is_an_unknown_path_and_no_redirect(sqlite_cloud: Cloud, path: str) -> None:
    reply = sqlite_cloud.get(path, status=404)

    assert "The resource could not be found." in reply.detail
    assert reply.headers["Vary"] == "openstack-api-version"


@pytest.mark.parametrize("method", ["PATCH", "HEAD", "OPTIONS"])
def test_another_method_is_told_the_allowed_ones_at_any_version(
    sqlite_cloud: Cloud, method: str
) -> None:
    allowed = {"/": {"GET"}}
    for route in ROUTES:
        allowed.setdefault(route.path, set()).add(route.method)

    for path, methods in allowed.items():
        reply = sqlite_cloud.request(method, path, version="1.0", status=405)

        assert set(reply.headers["Allow"].split(", ")) == methods
        if method != "HEAD":
            assert f"The method {method} is not allowed for this resource." in reply.detail


def test_clearing_inventories_too_early_is_told_what_is_allowed(sqlite_cloud: Cloud) -> None:
    path = f"/resource_providers/{NOBODY}/inventories"

    assert sqlite_cloud.delete(path, version="1.4", status=405).headers["Allow"] == "GET, POST, PUT"


def test_the_first_failing_check_answers(sqlite_cloud: Cloud) -> None:
    path, body = f"/resource_providers/{NOBODY}/inventories", b"{"
    faults = [
        (401, {"X-Auth-Token": None}),
        (406, {VERSION: "placement 9.9"}),
        (415, {"Content-Type": "text/plain"}),
        (403, {"X-Roles": "member"}),
        (404, {}),
    ]
    for n, (status, _) in enumerate(faults):
        headers = {name: value for _, fault in faults[n:] for name, value in fault.items()}
        assert sqlite_cloud.put(path, body, headers=headers, status=ANY_STATUS).status == status

    sqlite_cloud.add_host(uuid=NOBODY)
    assert "Malformed JSON:" in sqlite_cloud.put(path, body, status=400).detail


@pytest.mark.parametrize(
    "media_type", ["application/json; charset=latin-1", "Application/JSON", "application/json ;a=b"]
)
def test_json_is_read_as_utf8_however_it_is_announced(sqlite_cloud: Cloud, media_type: str) -> None:
    body, headers = '{"name": "hôte"}'.encode(), {"Content-Type": media_type}

    assert sqlite_cloud.post("/resource_providers", body, headers=headers).json["name"] == "hôte"


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (b"{}", {"Content-Type": "text/plain"}, 415, "The media type text/plain is not supported"),
        (b"{}", {"Content-Type": "application/x+json"}, 415, "use application/json"),
        (None, {}, 415, "The media type None is not supported"),
        (b"{}", {"Content-Type": None}, 400, "content-type header required"),
        (b"{}", {"Content-Length": "two"}, 400, "content-length header must be an integer"),
    ],
)
def test_a_body_must_be_announced_as_json(
    sqlite_cloud: Cloud, body: bytes | None, headers: dict, status: int, cause: str
) -> None:
    reply = sqlite_cloud.post("/resource_providers", body, headers=headers, status=status)

    assert cause in reply.detail
    assert reply.headers["Vary"] == "openstack-api-version"


def test_a_route_without_a_body_ignores_one(sqlite_cloud: Cloud) -> None:
    reply = sqlite_cloud.put("/traits/CUSTOM_A", b"{", headers={"Content-Type": "text/plain"})

    assert (reply.status, reply.body) == (201, b"")
    assert "Content-Type" not in reply.headers


@pytest.mark.parametrize(
    "accept",
    [None, "", "*/*", "application/*", "Application/JSON", "application/json; charset=utf-8", ";;"],
)
def test_whoever_may_take_json_gets_it(sqlite_cloud: Cloud, accept: str | None) -> None:
    cloud = sqlite_cloud.with_headers({"Accept": accept})

    assert cloud.get("/resource_providers").headers["Content-Type"] == "application/json"
    assert cloud.get("/nowhere", status=404).headers["Content-Type"] == "application/json"


@pytest.mark.parametrize("accept", ["text/plain", "application/json;q=0"])
def test_only_reads_insist_that_json_is_accepted(sqlite_cloud: Cloud, accept: str) -> None:
    cloud = sqlite_cloud.with_headers({"Accept": accept})

    assert "Only application/json is provided" in cloud.get("/traits", status=406).text
    assert cloud.get("/traits/HW_NUMA_ROOT").status == 204
    assert cloud.post("/resource_providers", {"name": "cn1"}).json["name"] == "cn1"


@pytest.mark.parametrize(
    ("accept", "media_type", "echo"),
    [
        ("application/json, */*", "application/json", "<b>é"),
        ("text/html, */*;q=0.8", "text/html; charset=UTF-8", "&lt;b&gt;é"),
        ("text/plain", "text/plain; charset=UTF-8", "<b>é"),
    ],
)
def test_an_error_comes_in_the_accepted_format_and_keeps_what_it_echoes(
    sqlite_cloud: Cloud, accept: str, media_type: str, echo: str
) -> None:
    path = "/resource_providers/%3Cb%3E%C3%A9"

    reply = sqlite_cloud.delete(path, headers={"Accept": accept}, status=404)

    assert reply.headers["Content-Type"] == media_type
    assert echo in (reply.detail if "json" in media_type else reply.text)


def test_an_error_has_a_code_from_1_23(sqlite_cloud: Cloud) -> None:
    path = f"/resource_providers/{NOBODY}"

    reply = sqlite_cloud.get(path, version="1.23", status=404)

    assert reply.error == {
        "status": 404,
        "title": "Not Found",
        "detail": f"No resource provider with uuid {NOBODY} found",
        "code": "placement.undefined_code",
        "request_id": reply.headers[REQUEST_ID],
    }
    assert "code" not in sqlite_cloud.get(path, version="1.22", status=404).error


def test_an_unexpected_failure_is_logged_and_not_shown(
    sqlite_cloud: LocalCloud, monkeypatch: pytest.MonkeyPatch, caplog: pytest.LogCaptureFixture
) -> None:
    def fail(*_: object, **__: object) -> None:
        raise RuntimeError("SELECT secret")

    monkeypatch.setattr(sqlite_cloud.application.service.mirror, "current", fail)

    reply = sqlite_cloud.get("/allocation_candidates?resources=VCPU:1", status=500)

    assert reply.error_code == "placement.undefined_code"
    assert reply.headers[VERSION] == "placement 1.39"
    assert "SELECT secret" not in reply.text
    assert "SELECT secret" in caplog.text


def test_a_broken_database_is_reported_without_its_sql(
    start_cloud: Callable[..., LocalCloud],
) -> None:
    cloud = start_cloud()
    with databases.connect(cloud.database_url) as connection:
        connection.execute(sa.text("ALTER TABLE allocations RENAME TO mislaid"))

    reply = cloud.get(f"/allocations/{NOBODY}", status=503)

    assert reply.error_code == "placement.database.unavailable"
    assert not re.search("select|table", reply.detail, re.IGNORECASE)


def test_every_reply_has_a_request_id_of_its_own(sqlite_cloud: Cloud) -> None:
    sent = f"req-{new_uuid()}"
    cloud = sqlite_cloud.with_headers({REQUEST_ID: sent})

    replies = [
        cloud.get("/"),
        cloud.get("/", version="9.9", status=406),
        cloud.get("/nowhere", status=404),
        cloud.get("/traits", headers={"X-Auth-Token": None}, status=401),
    ]

    ids = {reply.headers[REQUEST_ID] for reply in replies}
    assert len(ids - {sent}) == 4
    assert all(re.fullmatch(r"req-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", id_) for id_ in ids)


def test_reads_carry_cache_headers_from_1_15(cloud: Cloud) -> None:
    host = cloud.add_host(uuid=NOBODY, VCPU=1)
    cloud.allocate(host, consumer=NOBODY, VCPU=1)
    bare = f"/resource_providers/{cloud.add_host()}"
    queries = {"/usages": "?project_id=p", "/allocation_candidates": "?resources=VCPU:1"}
    paths = [route.path + queries.get(route.path, "") for route in ROUTES if route.method == "GET"]

    for path in ["/", *paths, f"{bare}/inventories", f"{bare}/traits", f"{bare}/allocations"]:
        old, new = (cloud.get(path, version=version).headers for version in ("1.14", "1.15"))

        assert (old["Cache-Control"], old["Last-Modified"]) == (None, None), path
        assert new["Cache-Control"] == "no-cache", path
        assert parsedate_to_datetime(new["Last-Modified"]).tzname() == "UTC", path


def test_errors_and_bodiless_writes_carry_no_cache_headers(sqlite_cloud: Cloud) -> None:
    replies = [
        sqlite_cloud.get("/traits/CUSTOM_A", status=404),
        sqlite_cloud.put("/resource_classes/CUSTOM_A"),
        sqlite_cloud.delete("/resource_classes/CUSTOM_A"),
        sqlite_cloud.post("/resource_providers", {"name": "cn1"}, version="1.19"),
    ]

    assert not any("Last-Modified" in r.headers or "Cache-Control" in r.headers for r in replies)
    assert "Last-Modified" in sqlite_cloud.put("/traits/CUSTOM_A").headers


def test_conditional_and_range_headers_are_ignored(sqlite_cloud: Cloud) -> None:
    headers = {"If-Modified-Since": "Fri, 01 Jan 2100 00:00:00 GMT", "Range": "bytes=0-1"}

    reply = sqlite_cloud.get("/resource_providers", headers=headers, status=200)

    assert reply.json == {"resource_providers": []}


def test_links_and_location_start_with_the_mount_point(sqlite_cloud: LocalCloud) -> None:
    environ = {"SCRIPT_NAME": "/placement", "HTTP_HOST": "api.example:8778"}
    client = webtest.TestApp(sqlite_cloud.application, environ, lint=False)
    headers = {"X-Auth-Token": "admin", VERSION: "placement 1.39"}

    reply = client.post_json("/resource_providers", {"name": "a", "uuid": NOBODY}, headers=headers)

    path = f"/placement/resource_providers/{NOBODY}"
    assert reply.headers["Location"] == f"http://api.example:8778{path}"
    assert reply.json["links"][0]["href"] == path
    assert "versions" in client.get("/placement").json


@pytest.mark.parametrize(
    ("trusted", "headers", "base"),
    [
        (False, {"X-Forwarded-Host": "a.example", "X-Forwarded-Prefix": "/p"}, "http://inner"),
        (False, {"Forwarded": "proto=https;host=a.example"}, "http://inner"),
        (
            True,
            {
                "X-Forwarded-Proto": "https",
                "X-Forwarded-Host": "a.example",
                "X-Forwarded-Prefix": "/p",
            },
            "https://a.example/p",
        ),
        (
            True,
            {"Forwarded": "proto=https;host=a.example, host=b.example", "X-Forwarded-Host": "c"},
            "https://a.example",
        ),
    ],
)
def test_proxy_headers_count_only_when_configured(
    start_cloud: Callable[..., Cloud], trusted: bool, headers: dict[str, str], base: str
) -> None:
    cloud = start_cloud(conf={"oslo_middleware": {"enable_proxy_headers_parsing": trusted}})

    reply = cloud.put("/traits/CUSTOM_A", headers={"Host": "inner", **headers})

    assert reply.headers["Location"] == f"{base}/traits/CUSTOM_A"


@pytest.mark.parametrize(
    "path",
    [
        "/resource_providers?",
        "/traits?",
        "/usages?project_id=p&",
        "/allocation_candidates?resources=VCPU:1&",
    ],
)
def test_routes_that_read_the_query_refuse_what_they_do_not_know(
    sqlite_cloud: Cloud, path: str
) -> None:
    assert "'colour'" in sqlite_cloud.get(f"{path}colour=red", status=400).detail
    assert "Invalid query string parameters" in sqlite_cloud.get(f"{path}%FF=", status=400).detail


def test_other_routes_ignore_the_query(sqlite_cloud: Cloud) -> None:
    assert sqlite_cloud.get(f"/allocations/{NOBODY}?colour=%FF").json == {"allocations": {}}


def test_a_query_is_split_at_ampersands_only_and_the_last_value_counts(sqlite_cloud: Cloud) -> None:
    host = sqlite_cloud.add_host("a b;uuid=c")
    sqlite_cloud.add_host("other")

    assert sqlite_cloud.providers(f"name=other&name=a+b;uuid=c&uuid=bad&uuid={host}") == [host]
