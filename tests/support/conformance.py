"""Checking a reply against the OpenAPI document of its microversion."""

import functools
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker

from placement.api import media, openapi
from placement.api.microversions import Version
from placement.api.routes import Operation
from tests.support.cloud import Reply


def described(operation: Operation, version: Version) -> dict[str, Any]:
    return openapi.document(version)["paths"][operation.path_template][operation.method.lower()]


def expect_conforming(
    operation: Operation, version: Version, reply: Reply, *, complete: bool = False
) -> None:
    """With `complete`, even the fields that are optional must be there."""
    __tracebackhide__ = True
    responses = described(operation, version)["responses"]
    where = f"{operation.method} {operation.path_template} at {version.text}"
    assert str(reply.status) in responses, f"{where} does not declare {reply.status}: {reply.text}"
    content = responses[str(reply.status)].get("content", {})
    media_type = media.base_type(reply.headers.get("Content-Type", ""))
    assert list(content) == [media_type] * bool(reply.body), f"{where} answered {media_type!r}"
    if media_type == media.JSON:
        schema = {**content[media_type]["schema"], "components": _components(version, complete)}
        validator = Draft202012Validator(schema, format_checker=FormatChecker(["uuid"]))
        flaws = [f"{flaw.json_path}: {flaw.message}" for flaw in validator.iter_errors(reply.json)]
        assert not flaws, f"{where} breaks its schema: {flaws}"


@functools.cache
def _components(version: Version, complete: bool) -> dict[str, Any]:
    schemas = openapi.document(version)["components"]["schemas"]
    if complete:
        schemas = {name: {**s, "required": list(s["properties"])} for name, s in schemas.items()}
    return {"schemas": schemas}
