import json
import subprocess
import sys
from pathlib import Path

import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator

from placement.api import catalog, openapi
from placement.api.microversions import LATEST, Version
from placement.api.standard.common import GENERATION, grammar_at
from tests.support.cloud import new_uuid
from tests.support.conformance import described, expect_conforming
from tests.tools.api_ref.recorder import operation_of


def test_the_document_is_served_without_a_token(sqlite_cloud):
    reply = sqlite_cloud.with_headers({"X-Auth-Token": None}).get("/openapi.json", version=None)

    assert reply.json == json.loads(json.dumps(openapi.document(LATEST)))


def test_the_document_is_valid_openapi_3_1():
    OpenAPIV31SpecValidator(openapi.document(LATEST)).validate()


def test_an_older_document_has_only_the_routes_and_fields_of_its_day(sqlite_cloud):
    document = sqlite_cloud.get("/openapi.json?version=1.13").json

    assert "/allocations" in document["paths"]
    assert "/reshaper" not in document["paths"]
    assert list(document["components"]["schemas"]["NewProvider"]["properties"]) == ["name", "uuid"]


def test_there_is_no_document_of_an_unknown_microversion(sqlite_cloud):
    assert (
        "'1.40' is not one of" in sqlite_cloud.get("/openapi.json?version=1.40", status=400).detail
    )


def test_the_document_points_at_the_mount_point(start_cloud):
    cloud = start_cloud(conf={"oslo_middleware": {"enable_proxy_headers_parsing": True}})

    reply = cloud.get("/openapi.json", headers={"X-Forwarded-Prefix": "/placement"})

    assert reply.json["servers"] == [{"url": "/placement"}]


def test_a_worker_starts_without_importing_apispec():
    code = "import sys, placement.api.catalog as c; c.operations(); print('apispec' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


class Checked:
    """Calls at one microversion, skipping what it lacks, and holds each reply to its schema."""

    def __init__(self, cloud, version):
        self.cloud, self.version, self.seen = cloud, version, set()

    def __call__(self, line, body=None):
        method, path = line.split(" ")
        operation = operation_of(method, path)
        if operation.since <= self.version:
            reply = self.cloud.request(method, path, body, version=self.version.text)
            expect_conforming(operation, self.version, reply, complete=True)
            self.seen.add((operation.handler.__name__, reply.status))

    def fields(self, **since):
        """Of `name=(first microversion, value)`, those that exist."""
        return {name: value for name, (first, value) in since.items() if first <= self.version}


def call_every_standard_route(call):
    cloud, host, consumer = call.cloud, new_uuid(), new_uuid()
    provider = f"/resource_providers/{host}"

    def current(**body):
        return {GENERATION: cloud.generation(host), **body}

    call("POST /resource_classes", {"name": "CUSTOM_A"})
    for _ in range(2):
        name = "CUSTOM_A" if call.version < 7 else "CUSTOM_B"
        call(f"PUT /resource_classes/{name}", {"name": name})
        call("PUT /traits/CUSTOM_T")
    call("POST /resource_providers", {"name": "host", "uuid": host})
    call(f"PUT {provider}", {"name": "renamed"})
    call(f"PUT {provider}/inventories", current(inventories={"VCPU": {"total": 8}}))
    call(f"POST {provider}/inventories", {"resource_class": "VGPU", "total": 1})
    call(f"PUT {provider}/inventories/VGPU", current(total=2))
    call(f"PUT {provider}/traits", current(traits=["CUSTOM_T"]))
    racks = [new_uuid()]
    call(f"PUT {provider}/aggregates", racks if call.version < 19 else current(aggregates=racks))

    amounts = {"resources": {"VCPU": 1}}
    held = (
        {host: amounts}
        if call.version >= 12
        else [{"resource_provider": {"uuid": host}, **amounts}]
    )
    body = {"allocations": held} | call.fields(
        project_id=(8, "p"),
        user_id=(8, "u"),
        consumer_generation=(28, None),
        consumer_type=(38, "A"),
    )
    call(f"PUT /allocations/{consumer}", body)
    call("POST /allocations", {new_uuid(): body})
    stock = current(inventories={"VCPU": {"total": 9}, "VGPU": {"total": 2}})
    call("POST /reshaper", {"inventories": {host: stock}, "allocations": {}})

    parts = ["", "/inventories", "/inventories/VCPU", "/traits", "/aggregates", "/usages"]
    paths = [provider + part for part in (*parts, "/allocations")]
    paths += ["/", "/resource_providers", "/resource_classes", "/resource_classes/VCPU"]
    paths += ["/traits?associated=true", "/traits/CUSTOM_T", "/usages?project_id=p"]
    for path in (*paths, f"/allocations/{consumer}", "/allocation_candidates?resources=VCPU:1"):
        call(f"GET {path}")

    for holder in cloud.get(f"{provider}/allocations").json["allocations"]:
        call(f"DELETE /allocations/{holder}")
    for part in ("/inventories/VGPU", "/inventories", "/traits", ""):
        call(f"DELETE {provider}{part}")
    call("DELETE /traits/CUSTOM_T")
    call("DELETE /resource_classes/CUSTOM_A")


@pytest.mark.parametrize("version", Version, ids=lambda version: version.text)
def test_every_standard_reply_is_exactly_as_declared(sqlite_cloud, version):
    call = Checked(sqlite_cloud, version)

    call_every_standard_route(call)

    assert call.seen == {
        (operation.handler.__name__, status)
        for operation in catalog.operations()
        if not catalog.is_extension(operation) and operation.since <= version
        for status, reply in openapi.replies_of(operation).items()
        if reply.exists_at(version)
    }


def test_the_parameters_declared_for_candidates_are_those_that_the_parser_takes():
    operation = operation_of("GET", "/allocation_candidates")
    for version in list(Version)[operation.since :]:
        grammar, parameters = grammar_at(version), described(operation, version)["parameters"]
        declared = {p["name"]: p["schema"] for p in parameters if p["in"] == "query"}
        suffixed = declared.pop("suffixed_groups", {}).get("propertyNames", {}).get("pattern")

        assert set(declared) == {*grammar.group_keys, *grammar.other_keys}
        assert suffixed == (
            grammar.suffix and f"^({'|'.join(grammar.group_keys)})({grammar.suffix})$"
        )


def test_every_route_under_ext_has_its_schema_make_the_reply():
    """Only the OpenAPI document has no schema."""
    modules = Path(openapi.__file__).with_name("ext").rglob("*.py")

    by_hand = {path.stem for path in modules if "replies.json(" in path.read_text()}

    assert by_hand == {"openapi"}
