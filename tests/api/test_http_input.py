"""Bad input gets a 4xx that names the cause, and changes nothing."""

import contextlib
import http.client
import json
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, urlsplit

import pytest

from tests.support.cloud import Cloud, allocation_body, new_uuid
from tests.support.routes import NOBODY, ROUTES
from tests.support.services import Server

GEN = "resource_provider_generation"
NO_FAULT = range(200, 500)
# No field takes any of these.
NEVER_VALID = [True, [[]], {"\n": {}}, "\x00", "\ud800", "x" * 300, float("nan"), float("-inf")]
AWKWARD_TEXT = ["\x00", "\n", "%", "'", "\\", "é😀", " ", "x" * 300, "9" * 5000]


def valid_writes(cloud: Cloud) -> list[tuple[str, str, Any]]:
    """A request with every field for each route that takes a body. Each would succeed."""
    parent, host = cloud.add_host(), cloud.add_host(VCPU=4)
    path = f"/resource_providers/{host}"
    units = {"min_unit": 1, "max_unit": 8, "step_size": 1}
    record = {"total": 8, "reserved": 1, "allocation_ratio": 2.0, **units}
    inventories = {GEN: 1, "inventories": {"VCPU": record}}
    consumer = allocation_body({host: {"VCPU": 1}})
    provider = {"name": "cn", "parent_provider_uuid": parent}
    return [
        ("POST", "/resource_providers", {**provider, "uuid": new_uuid()}),
        ("PUT", path, provider),
        ("POST", f"{path}/inventories", {"resource_class": "PCPU", **record}),
        ("PUT", f"{path}/inventories", inventories),
        ("PUT", f"{path}/inventories/VCPU", {GEN: 1, **record}),
        ("PUT", f"{path}/traits", {GEN: 1, "traits": ["HW_NUMA_ROOT"]}),
        ("PUT", f"{path}/aggregates", {GEN: 1, "aggregates": [new_uuid()]}),
        ("POST", "/resource_classes", {"name": "CUSTOM_A"}),
        ("PUT", f"/allocations/{NOBODY}", consumer),
        ("POST", "/allocations", {NOBODY: consumer}),
        (
            "POST",
            "/reshaper",
            {"inventories": {host: inventories}, "allocations": {NOBODY: consumer}},
        ),
    ]


def spoilt(body: Any, values: list[Any]) -> Iterator[Any]:
    """Copies of `body`, each with one part, at any depth, replaced by one of `values`."""
    yield from values
    if isinstance(body, dict):
        for key, part in body.items():
            yield from ({**body, key: bad} for bad in spoilt(part, values))
    elif isinstance(body, list):
        yield from ([bad] for bad in spoilt(body[0], values))


def test_a_wrong_value_anywhere_in_a_body_is_refused(sqlite_cloud: Cloud) -> None:
    writes = valid_writes(sqlite_cloud)
    before = sqlite_cloud.snapshot()

    for method, path, body in writes:
        for bad in spoilt(body, NEVER_VALID):
            reply = sqlite_cloud.request(method, path, bad, status=NO_FAULT)
            assert reply.status == 400, (method, path, bad)
            assert "\n" not in reply.detail, "the command line shows only the last line"

    assert sqlite_cloud.snapshot() == before


def test_an_extreme_value_anywhere_in_a_body_is_no_server_error(cloud: Cloud) -> None:
    writes = valid_writes(cloud)
    before = cloud.snapshot()

    for method, path, body in writes:
        for bad in spoilt(body, [10**40, -1e300]):
            assert cloud.request(method, path, bad, status=NO_FAULT).status in (400, 409), bad

    assert cloud.snapshot() == before


def test_awkward_text_in_a_path_names_nothing(cloud: Cloud) -> None:
    cloud.add_host(uuid=NOBODY, VCPU=1)
    before = cloud.snapshot()

    for route in ROUTES:
        names = [name for name in (NOBODY, "VCPU", "HW_NUMA_ROOT") if name in route.path]
        for text in AWKWARD_TEXT if names else ():
            path = route.path.replace(names[-1], names[-1] + quote(text))
            reply = cloud.request(route.method, path, route.body, status=NO_FAULT)
            assert reply.status in (400, 404) or reply.json == {"allocations": {}}, (route, text)

    assert cloud.snapshot() == before


def test_awkward_text_in_a_filter_matches_nothing(cloud: Cloud) -> None:
    cloud.allocate(cloud.add_host("cn", VCPU=2), project_id="p", user_id="u", VCPU=1)
    filters = [
        "/resource_providers?name=cn",
        "/resource_providers?resources=VCPU:1,",
        "/resource_providers?required=",
        "/resource_providers?member_of=",
        "/traits?name=in:HW_NUMA_ROOT",
        "/traits?name=startswith:HW",
        "/usages?project_id=p",
        "/usages?project_id=p&user_id=u",
        "/usages?project_id=p&consumer_type=INSTANCE",
        "/allocation_candidates?resources=VCPU:1&required=",
        "/allocation_candidates?resources=VCPU:",
        "/allocation_candidates?resources=VCPU:3&limit=",
    ]

    for path in (start + quote(text) for start in filters for text in AWKWARD_TEXT):
        reply = cloud.get(path, status=(200, 400))
        assert reply.status == 400 or not any(reply.json.values()), path


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b'{"name": "\xff"}', b'\xef\xbb\xbf{"name": "a"}', b'{"name": "a"} {}'],
)
def test_what_is_not_json_is_called_malformed(sqlite_cloud: Cloud, body: bytes) -> None:
    assert "Malformed JSON:" in sqlite_cloud.post("/resource_providers", body, status=400).detail


@pytest.mark.parametrize(
    ("body", "message", "keyword"),
    [
        ([], "[] is not of type 'object'", "type"),
        (b"null", "None is not of type 'object'", "type"),
        ({}, "'name' is a required property", "required"),
        ({"name": 5}, "5 is not of type 'string'", "type"),
        ({"name": "x" * 201}, "", "maxLength"),
        ({"name": "a", "uuid": "b"}, "'b' is not a 'uuid'", "format"),
        (
            {"name": "a", "cow": 1},
            "Additional properties are not allowed ('cow' was unexpected)",
            "additionalProperties",
        ),
    ],
)
def test_a_schema_error_names_the_value_and_the_rule(
    sqlite_cloud: Cloud, body: Any, message: str, keyword: str
) -> None:
    detail = sqlite_cloud.post("/resource_providers", body, status=400).detail

    assert f"JSON does not validate: {message}" in detail
    assert f"Failed validating '{keyword}' in schema" in detail


def test_an_error_stays_short_however_much_is_wrong(sqlite_cloud: Cloud) -> None:
    body = {f"{n}{'x' * 1000}": 1 for n in range(500)}

    assert len(sqlite_cloud.post("/resource_providers", body, status=400).detail) < 10_000


def test_of_a_repeated_key_the_last_wins(sqlite_cloud: Cloud) -> None:
    reply = sqlite_cloud.post("/resource_providers", b'{"name": 1, "name": "b"}')

    assert reply.json["name"] == "b"


@pytest.mark.parametrize("depth", [150, 100_000])
def test_deeply_nested_json_is_refused(sqlite_cloud: Cloud, depth: int) -> None:
    body = b'{"name": %b%b}' % (b"[" * depth, b"]" * depth)

    assert "JSON" in sqlite_cloud.post("/resource_providers", body, status=400).detail.upper()


def test_each_limit_is_named_when_it_is_passed(start_cloud: Callable[..., Cloud]) -> None:
    limits = {"max_body_bytes": 300, "max_query_bytes": 100, "max_query_groups": 2}
    cloud = start_cloud(conf={"limits": limits})
    groups = "resources=VCPU:1&resources1=VCPU:1&resources2=VCPU:1&group_policy=none"

    refusals = {
        "max_body_bytes": cloud.post("/resource_providers", b" " * 301, status=413),
        "max_query_bytes": cloud.get(f"/traits?name=in:{'A' * 100}", status=414),
        "max_query_groups": cloud.get(f"/allocation_candidates?{groups}", status=400),
    }

    for option, reply in refusals.items():
        assert option in reply.detail
    assert cloud.post("/resource_providers", b'{"name": "a"}'.ljust(300)).status == 200


def test_a_chunked_body_is_read_up_to_the_limit(start_server: Callable[..., Server]) -> None:
    server = start_server(conf={"limits": {"max_body_bytes": 100}})
    headers = {"X-Auth-Token": "admin", "Content-Type": "application/json"}

    def post_in_chunks(name: str, padding: int) -> int:
        chunks = [json.dumps({"name": name}).encode(), b" " * padding]
        with contextlib.closing(http.client.HTTPConnection(urlsplit(server.url).netloc)) as link:
            link.request("POST", "/resource_providers", iter(chunks), headers)
            return link.getresponse().status

    assert post_in_chunks("short", 10) == 201
    assert post_in_chunks("long", 100) == 413
    assert len(server.providers()) == 1
