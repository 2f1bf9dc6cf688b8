"""`placement.client`: queries, pages, retries and errors."""

import ast
import re
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest

import placement.client
from placement.api import catalog
from placement.client import Refusal, Unreachable, build_query, transport
from tests.support.cloud import new_uuid
from tests.support.reading import serving

OWNER = {"project_id": "project", "user_id": "user"}


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=taken.append))
    return taken


def losing_replies(cloud, times, arrived):
    """A proxy that passes every call on, and loses the first replies."""

    def proxy(environ, start_response):
        arrived.append(environ["REQUEST_METHOD"])
        if len(arrived) > times:
            return cloud.application(environ, start_response)
        list(cloud.application(environ, lambda *_: None))
        start_response("502 Bad Gateway", [])
        return [b""]

    return proxy


def routes_that_the_client_calls():
    """Read from its source: each call that has a path under /ext, and the verb before it."""
    verbs_of_helpers = {"_ask": {"POST"}, "pages": {"GET", "POST"}}
    for module in Path(placement.client.__file__).parent.glob("*.py"):
        for call in ast.walk(ast.parse(module.read_text())):
            if isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute):
                texts = [ast.unparse(argument).lstrip("f").strip("'\"") for argument in call.args]
                for place, text in enumerate(texts[:2]):
                    verbs = {texts[0]} if place else verbs_of_helpers.get(call.func.attr, {"GET"})
                    yield from ((verb, re.sub("{.*?}", "*", text)) for verb in verbs)


def test_every_route_under_ext_has_a_method() -> None:
    offered = {
        (route.method, re.sub("<.*?>", "*", route.path))
        for route in catalog.operations()
        if route.path.startswith("/ext")
    }
    asked_by_post_instead = {("GET", "/ext/explain"), ("GET", "/ext/fit")}

    assert offered - set(routes_that_the_client_calls()) == asked_by_post_instead


def test_a_built_query_finds_the_host_that_it_describes(cloud, client) -> None:
    rack = new_uuid()
    for name, traits in (("old", ["CUSTOM_OLD"]), ("new", [])):
        host = cloud.add_host(name, VCPU=4, traits=traits, aggregates=[rack])
        gpus = {cloud.add_host(parent=host, PGPU=1) for _ in range(2)}
    gpu = {"resources": {"PGPU": 1}}

    query = build_query(
        {"VCPU": 2},
        member_of=[rack],
        root_required="!CUSTOM_OLD",
        groups={"_A": gpu, "_B": gpu},
        group_policy="isolate",
    )

    assert {
        frozenset(c["allocations"]) for c in client.candidates(query)["allocation_requests"]
    } == {frozenset({host, *gpus})}
    assert client.fit(query)["count"] == 1
    assert client.explain(query, provider="old")["verdict"] == "never"


def test_a_refusal_carries_the_code_and_the_explanation(cloud, client) -> None:
    cloud.add_host(VCPU=1)

    with pytest.raises(Refusal, match="Nothing was claimed") as refused:
        client.claim(["resources=VCPU:2"], **OWNER)

    assert (refused.value.status, refused.value.code) == (409, "placement.claim.no_fit")
    assert refused.value.explanation["verdict"] == "never"


def test_a_claim_whose_replies_are_lost_is_made_once(cloud, client_of, pauses) -> None:
    host, arrived = cloud.add_host(VCPU=8), []

    made = client_of(losing_replies(cloud, 3, arrived)).claim(["resources=VCPU:2"], **OWNER)

    assert (arrived, pauses) == (["PUT"] * 4, [1, 2])
    assert (made["state"], cloud.usages(host)) == ("confirmed", {"VCPU": 2})


@pytest.mark.parametrize(
    "write",
    [
        lambda client, host: client.create_provider("cn2"),
        lambda client, host: client.set_provider_traits(host, ["HW_CPU_X86_AVX"], 0),
        lambda client, host: client.apply({"providers": [{"name": "cn2"}]}),
    ],
)
def test_a_write_that_is_unsafe_to_repeat_is_sent_once(cloud, client_of, write) -> None:
    host, arrived = cloud.add_host(), []

    with pytest.raises(Unreachable):
        write(client_of(losing_replies(cloud, 1, arrived)), host)

    assert len(arrived) == 1


def test_retries_come_to_an_end(cloud, client_of, pauses) -> None:
    with pytest.raises(Unreachable, match="502"):
        client_of(losing_replies(cloud, 99, [])).capacity()

    assert pauses == [1, 2, 4, 8]


def test_pages_are_followed_behind_a_proxy_that_strips_a_prefix(
    cloud, client_of, monkeypatch
) -> None:
    for name in ("a&1", "a&2", "a&3", "b"):
        cloud.add_host(name, VCPU=1)

    def proxy(environ, start_response):
        assert environ["PATH_INFO"].startswith("/placement/")
        environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix("/placement")
        return cloud.application(environ, start_response)

    monkeypatch.setattr(transport, "LONGEST_PAGE", 1)
    client = client_of(proxy, "/placement", retries=0)

    assert [host["name"] for host in client.hosts(name="a&")] == ["a&1", "a&2", "a&3"]
    assert [host["name"] for host in client.hosts(2)] == ["a&1", "a&2"]


def test_the_standard_calls_build_a_host_use_it_and_remove_it(client) -> None:
    rack, consumer = new_uuid(), new_uuid()
    host = client.create_provider("cn1")["uuid"]
    client.create_resource_class("CUSTOM_X")
    client.create_trait("CUSTOM_T")
    client.set_inventories(host, {"CUSTOM_X": {"total": 3}}, 0)
    client.set_provider_traits(host, ["CUSTOM_T"], 1)
    client.set_provider_aggregates(host, [rack], client.provider(host)["generation"])
    (offer,) = client.candidates(build_query({"CUSTOM_X": 2}), limit=1)["allocation_requests"]
    client.set_allocations(consumer, offer["allocations"], **OWNER)

    assert client.inventories(host)["inventories"]["CUSTOM_X"]["total"] == 3
    assert client.provider_traits(host)["traits"] == ["CUSTOM_T"]
    assert client.provider_aggregates(host)["aggregates"] == [rack]
    assert list(client.allocations(consumer)["allocations"]) == [host]
    assert client.usages("project") == {"INSTANCE": {"CUSTOM_X": 2, "consumer_count": 1}}
    assert [each["fullness"] for each in client.fullness()] == [pytest.approx(2 / 3, abs=0.01)]
    client.delete_allocations(consumer)
    client.delete_provider(host)
    assert client.providers() == []


def test_the_examples_of_the_manual_run(cloud, monkeypatch, capsys) -> None:
    for _ in range(2):
        cloud.add_host(VCPU=8, MEMORY_MB=8192)
    page = (Path(__file__).parents[2] / "docs/client.rst").read_text()
    examples = re.findall(r"code-block:: python\n\n((?:   .*\n|\n)+)", page)

    with serving(cloud) as env:
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        exec(textwrap.dedent("".join(examples)), {})

    fit, first, second, refusal, summary = capsys.readouterr().out.splitlines()
    assert (fit, refusal) == ("4 more fit", "placement.claim.no_fit never")
    assert first.split()[-1] != second.split()[-1]
    assert summary.startswith("0 of 2 hosts fit")
