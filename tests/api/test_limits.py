"""Each option of `[limits]`, on both sides of its edge, and what errors keep to themselves."""

import json
import re
from collections.abc import Callable
from unittest import mock

import pytest
import sqlalchemy as sa
import webtest
from hypothesis import given, settings
from hypothesis import strategies as st

from placement.api import catalog, parsing
from placement.api.microversions import LATEST
from placement.errors import clipped, quoted
from placement.model.limits import Limits
from tests.support import databases
from tests.support.cloud import ANY_STATUS, Cloud, Reply, allocation_body, new_uuid
from tests.support.routes import NOBODY, ROUTES
from tests.support.services import LocalCloud

EDGE = 40
TRICKY = st.text('[]{}"\\,a\n', max_size=6)
LARGE = "Z" * 100_000


def search(cloud: Cloud, *parameters: str) -> Reply:
    return cloud.get(f"/allocation_candidates?{'&'.join(parameters)}", status=ANY_STATUS)


def with_body_bytes(cloud: Cloud, size: int) -> Reply:
    return cloud.post("/resource_providers", b'{"name": "a"}'.ljust(size), status=ANY_STATUS)


def with_body_values(cloud: Cloud, count: int) -> Reply:
    return cloud.post("/allocations", [0] * count, status=ANY_STATUS)


def with_apply_size(cloud: Cloud, size: int) -> Reply:
    entry = {"name": "a", "inventories": {"VCPU": 1}, "traits": ["HW_NUMA_ROOT"] * (size - 13)}
    return cloud.post("/ext/apply", {"providers": [entry]}, status=ANY_STATUS)


def with_apply_size_in_bulk(cloud: Cloud, size: int) -> Reply:
    many = {"names": "cn[1-2]", "children": [{"name": "numa"}]}
    one = {"name": "b", "traits": ["HW_NUMA_ROOT"] * (size - 40)}
    return cloud.post("/ext/apply", {"providers": [many, one]}, status=ANY_STATUS)


def with_query_bytes(cloud: Cloud, size: int) -> Reply:
    return cloud.get(f"/traits?{'name=in:'.ljust(size, 'A')}", status=ANY_STATUS)


def with_json_depth(cloud: Cloud, depth: int) -> Reply:
    return cloud.post("/resource_providers", b"[" * depth + b"]" * depth, status=ANY_STATUS)


def with_groups(cloud: Cloud, count: int) -> Reply:
    return search(cloud, "group_policy=none", *(f"resources{n}=VCPU:1" for n in range(count)))


def with_classes(cloud: Cloud, count: int) -> Reply:
    return search(cloud, f"resources={','.join(f'CUSTOM_{n}:1' for n in range(count))}")


def with_subtree_rules(cloud: Cloud, count: int) -> Reply:
    groups = [f"resources_{n}=VCPU:1" for n in range(10)]
    pairs = [f"same_subtree=_{a},_{b}" for a in range(10) for b in range(a)]
    return search(cloud, "group_policy=none", *groups, *pairs[:count])


def with_tree_depth(cloud: Cloud, depth: int) -> Reply:
    parent = None
    for _ in range(depth - 1):
        parent = cloud.add_host(parent=parent)
    leaf = {"name": new_uuid(), "parent_provider_uuid": parent}
    return cloud.post("/resource_providers", leaf, status=ANY_STATUS)


@pytest.mark.parametrize(
    ("option", "send", "status"),
    [
        ("max_body_bytes", with_body_bytes, 413),
        ("max_body_values", with_body_values, 413),
        ("max_small_body_bytes", with_body_bytes, 413),
        ("max_apply_size", with_apply_size, 400),
        ("max_apply_size", with_apply_size_in_bulk, 400),
        ("max_query_bytes", with_query_bytes, 414),
        ("max_json_depth", with_json_depth, 400),
        ("max_query_groups", with_groups, 400),
        ("max_query_groups", with_classes, 400),
        ("max_query_groups", with_subtree_rules, 400),
        ("max_tree_depth", with_tree_depth, 400),
    ],
)
def test_a_limit_admits_its_value_and_is_named_just_past_it(
    start_cloud: Callable[..., Cloud], option: str, send: Callable[..., Reply], status: int
) -> None:
    cloud = start_cloud(conf={"limits": {option: EDGE}})

    within, past = send(cloud, EDGE), send(cloud, EDGE + 1)

    assert within.status < 500
    assert option not in within.text
    assert (past.status, past.error_code) == (status, "placement.limit.exceeded")
    assert f"[limits] {option} is {EDGE}" in past.detail


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.recursive(
        TRICKY, lambda inner: st.lists(inner) | st.dictionaries(TRICKY, inner), max_leaves=8
    )
)
def test_brackets_within_text_are_not_nesting_and_an_echo_is_a_repr(value: object) -> None:
    def depth(item: object) -> int:
        inner = item.values() if isinstance(item, dict) else item
        return 0 if isinstance(item, str) else 1 + max(map(depth, inner), default=0)

    with mock.patch.object(parsing, "_CHUNK_BYTES", 3):
        assert parsing._depth(json.dumps(value).encode()) == depth(value)
    assert quoted(value) == clipped(repr(value))


def test_only_the_routes_that_need_large_bodies_take_them(sqlite_cloud: Cloud) -> None:
    body, taking = b"{}".ljust(Limits().max_small_body_bytes + 1), set()
    provider = sqlite_cloud.add_host(uuid=NOBODY)

    for op in catalog.operations():
        if op.body:
            path = re.sub(r"\{\w+\}", provider, op.path_template)
            version = min(op.body_until, LATEST).text
            reply = sqlite_cloud.request(op.method, path, body, version=version, status=ANY_STATUS)
            if reply.status != 413:
                taking.add(op.path_template)

    assert taking == {
        *("/allocations", "/reshaper", "/ext/apply", "/ext/audit"),
        *("/ext/claims/{uuid}", "/ext/consumers/rules"),
        *("/ext/nova/explain", "/ext/nova/facts", "/ext/rolls/{name}", "/ext/what_if"),
    }


def test_an_answer_is_cut_at_its_size_and_says_so(start_cloud: Callable[..., Cloud]) -> None:
    cloud, query = start_cloud(conf={"limits": {"max_answer_picks": 6}}), "resources=VCPU:1,PCPU:1"
    for _ in range(3):
        cloud.add_host(VCPU=1, PCPU=1)
    assert "Placement-Truncated" not in search(cloud, query).headers

    cloud.add_host(VCPU=1, PCPU=1)
    reply = search(cloud, query)

    assert len(reply.json["allocation_requests"]) == 3
    assert reply.headers["Placement-Truncated"] == "true"


def test_a_search_out_of_steps_never_says_that_nothing_fits(
    sqlite_cloud: LocalCloud, start_cloud: Callable[..., Cloud]
) -> None:
    host = sqlite_cloud.add_host()
    for total in range(10, 16):
        sqlite_cloud.add_host(parent=host, VGPU=total)
    query = ["group_policy=none", "limit=1", *(f"resources{n}=VGPU:{n}" for n in range(2, 12))]
    hurried = start_cloud(sqlite_cloud.database_url, conf={"limits": {"max_search_steps": 1}})

    reply = search(hurried, *query)

    assert (reply.status, reply.error_code) == (422, "placement.search.too_complex")
    assert "max_search_steps" in reply.detail
    assert search(sqlite_cloud, *query).json["allocation_requests"]


def test_a_body_that_declares_too_much_is_refused_unread(sqlite_cloud: LocalCloud) -> None:
    class Unreadable:
        def read(self, *_: object) -> bytes:
            raise AssertionError

    statuses: list[str] = []
    environ = webtest.TestRequest.blank("/resource_providers", method="POST").environ
    environ |= {"HTTP_X_AUTH_TOKEN": "admin", "CONTENT_TYPE": "application/json"}
    environ |= {"CONTENT_LENGTH": str(10**12), "wsgi.input": Unreadable()}

    sqlite_cloud.application(environ, lambda status, *_: statuses.append(status)).close()

    assert statuses[0].startswith("413")


def test_a_client_that_hangs_up_within_its_body_is_no_failure_of_the_server(
    sqlite_cloud: LocalCloud,
) -> None:
    class HungUp:
        def read(self, *_: object) -> bytes:
            raise ConnectionResetError

    statuses: list[str] = []
    environ = webtest.TestRequest.blank("/resource_providers", method="POST").environ
    environ |= {"HTTP_X_AUTH_TOKEN": "admin", "CONTENT_TYPE": "application/json"}
    environ |= {"wsgi.input_terminated": True, "wsgi.input": HungUp()}

    sqlite_cloud.application(environ, lambda status, *_: statuses.append(status)).close()

    assert statuses[0].startswith("400")


def test_no_error_echoes_large_input(sqlite_cloud: Cloud) -> None:
    ask = sqlite_cloud.request
    listed = sqlite_cloud.get("/ext").json["routes"]
    routes = [(r["method"], re.sub(r"\{\w+\}", NOBODY, r["path"])) for r in listed]
    names = ("name", "resources", "required", "member_of", "in_tree", "limit", "marker", "provider")
    queries = [LARGE, f"resources=VCPU:1&{LARGE}=1", *(f"{name}={LARGE}" for name in names)]
    queries += [
        f"resources={LARGE}:1",
        f"resources=VCPU:{LARGE}",
        f"resources=VCPU:1&required={LARGE}",
    ]
    bodies = [LARGE, [LARGE], {LARGE: LARGE}, {"name": LARGE}, {"query": LARGE}, LARGE.encode()]
    headers = ("OpenStack-API-Version", "Content-Type", "Accept", "X-Auth-Token", "X-Roles")

    replies = [ask(LARGE, "/traits", status=405), ask("GET", f"/{LARGE}", status=404)]
    for method, path, *_ in [*ROUTES, *routes]:
        replies.append(ask(method, path.replace(NOBODY, LARGE), status=ANY_STATUS))
        if method == "GET":
            replies += (ask(method, f"{path}?{query}", status=ANY_STATUS) for query in queries)
        else:
            replies += (ask(method, path, body, status=ANY_STATUS) for body in bodies)
    for name in headers:
        for value in (LARGE, f"placement {LARGE}"):
            replies.append(
                ask("POST", "/allocations", {}, headers={name: value}, status=ANY_STATUS)
            )

    refusals = [reply for reply in replies if reply.status >= 400]
    assert len(refusals) > 200
    assert [r.text[:500] for r in refusals if r.status >= 500 or "Z" * 301 in r.text] == []


def test_a_500_shows_no_sql_and_its_log_no_values(
    start_cloud: Callable[..., LocalCloud], caplog: pytest.LogCaptureFixture
) -> None:
    cloud = start_cloud()
    with databases.connect(cloud.database_url) as connection:
        connection.execute(sa.text("ALTER TABLE providers RENAME COLUMN generation TO mislaid"))

    reply = cloud.post("/resource_providers", {"name": "confidential"}, status=500)

    assert reply.detail == "The server failed. Its log has the cause."
    assert "generation" in caplog.text
    assert "confidential" not in caplog.text


def test_a_write_of_too_many_amounts_is_refused_whole(sqlite_cloud, monkeypatch) -> None:
    monkeypatch.setattr("placement.api.standard.allocation_bodies.MOST_AMOUNTS", 3)
    host = sqlite_cloud.add_host(VCPU=8, DISK_GB=8)
    body = allocation_body({host: {"VCPU": 1, "DISK_GB": 1}})

    reply = sqlite_cloud.post("/allocations", {new_uuid(): body, new_uuid(): body}, status=400)

    assert (reply.error_code, "4 amounts" in reply.detail) == ("placement.limit.exceeded", True)
    assert sqlite_cloud.usages(host) == {"VCPU": 0, "DISK_GB": 0}
