"""The OpenAPI document of one microversion, made from what the routes declare.

apispec is slow to import, so a worker imports this only when it is asked for the document.
"""

import functools
import re
from http import HTTPStatus
from typing import Any

import marshmallow
from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin
from apispec.ext.marshmallow.openapi import OpenAPIConverter
from marshmallow import RAISE

from placement.api import catalog, media, microversions
from placement.api.fields import Array, Field, Integer, Map, Object, OneOf, Schema, Text
from placement.api.microversions import Version
from placement.api.routes import NoBody, Operation, TextBody

COMMON_REFUSALS = {
    400: "The body, the query or a header is malformed, breaks its schema, or is past a limit.",
    401: "The token is missing or not valid. This body has another shape.",
    403: "Policy does not allow it.",
    404: "The path is unknown, or needs a later microversion.",
    405: "The path has no such method. `Allow` lists those that it has.",
    406: "The microversion is unknown, or `Accept` does not admit JSON.",
    413: "The body is larger than `[limits] max_body_bytes`.",
    414: "The query is longer than `[limits] max_query_bytes`.",
    415: "The body's `Content-Type` is not `application/json`.",
    500: "The server failed. Its log has the cause, under the request's id.",
    503: "The database or Keystone is away. Try again after `Retry-After` seconds.",
}
Json = dict[str, Any]
# By the segment that comes before the variable.
_PATH_VARIABLES = {
    "allocations": "The consumer's UUID.",
    "claims": "The claim's UUID, which its maker chooses.",
    "hosts": "The name or UUID of any provider of the tree.",
    "inventories": "The resource class.",
    "resource_classes": "The class's name.",
    "resource_providers": "The provider's UUID.",
    "traits": "The trait's name.",
}


class Error(Schema):
    class Meta:
        unknown = marshmallow.INCLUDE

    status = Integer(required=True, doc="The HTTP status.")
    title = Text(required=True, doc="Its reason phrase.")
    detail = Text(required=True, doc="The cause, in one line, for a person.")
    code = Text(
        since=Version.ERROR_CODES,
        doc="The cause, for a program. Absent if the microversion itself was refused.",
    )
    request_id = Text(required=True, doc="As in the header `X-Openstack-Request-Id` and the log.")
    min_version = Text(doc="With the 406 for an unknown microversion: the lowest that is known.")
    max_version = Text(doc="With the same: the highest.")


class Errors(Schema):
    errors = Array(Object(Error), required=True, doc="There is one.")


ERRORS = Object(Errors)


def documented() -> list[Operation]:
    return [operation for operation in catalog.operations() if operation.in_reference]


def subject_of(operation: Operation) -> str:
    return operation.handler.__module__.rpartition(".")[2]


def path_variables(operation: Operation) -> dict[str, str]:
    """Each one's name and meaning."""
    found = re.findall(r"(\w+)/\{(\w+)\}", operation.path_template)
    return {name: _PATH_VARIABLES.get(collection, "") for collection, name in found}


def replies_of(operation: Operation) -> dict[int, Field]:
    return {status: reply or NoBody() for status, reply in (operation.replies or {}).items()}


@functools.cache
def document(version: Version) -> Json:
    plugin = _Plugin()
    summary = f"Microversion {version.text} of the Placement API, and the routes beyond it."
    spec = APISpec(
        "Placement",
        version.text,
        "3.1.0",
        [plugin],
        info={"description": summary},
        servers=[{"url": "/"}],
        security=[{"token": []}],
    )
    token = {"type": "apiKey", "in": "header", "name": "X-Auth-Token"}
    spec.components.security_scheme("token", token)
    assert isinstance(plugin.converter, _Converter)
    describer = _Describer(plugin.converter, version)
    for name, response in describer.shared_responses().items():
        spec.components.response(name, response)
    for operation in documented():
        if operation.since <= version:
            described = {operation.method.lower(): describer.operation(operation)}
            spec.path(operation.path_template, operations=described)
    return spec.to_dict()


class _Converter(OpenAPIConverter):
    """Teaches apispec our fields, each of which must already be `at` its microversion."""

    def init_attribute_functions(self) -> None:
        super().init_attribute_functions()  # type: ignore[no-untyped-call]
        # Ahead of the last, which adds null to whatever the others found.
        self.attribute_functions.insert(-1, self._shape)
        self._names: dict[type[Schema], str] = {}

    def _shape(self, field: Field, ret: Json) -> Json:
        shape: Json = {"x-min-version": field.since.text} if field.since else {}
        if isinstance(field, Object):
            return {"$ref": f"#/components/schemas/{self._component(field)}", **shape}
        if isinstance(field, OneOf):
            null = [{"type": "null"}] * field.allow_none
            return {"anyOf": [*map(self.field2property, field.shapes), *null], **shape}
        if isinstance(field, Array):
            shape["items"] = self.field2property(field.inner)
        elif isinstance(field, Map):
            shape["additionalProperties"] = self.field2property(field.inner)
            if field.key_pattern:
                shape["propertyNames"] = {"pattern": field.key_pattern.pattern}
        if field.allow_none and "enum" in ret:
            shape["enum"] = [*ret["enum"], None]
        return {"type": field.json_type, **shape} if field.json_type else shape

    def _component(self, field: Object) -> str:
        kind = field.schema_class
        if kind not in self._names:
            name = kind.__name__
            if name in self._names.values():
                name = kind.__module__.rpartition(".")[2].title().replace("_", "") + name
            # Named before it is described, since it may hold itself.
            self._names[kind] = name
            schema = self.fields2jsonschema(field.members)  # type: ignore[no-untyped-call]
            schema["additionalProperties"] = kind.opts.unknown != RAISE
            self.spec.components.schema(name, schema)
        return self._names[kind]


class _Plugin(MarshmallowPlugin):
    Converter = _Converter


class _Describer:
    def __init__(self, converter: _Converter, version: Version) -> None:
        self._converter, self._version = converter, version

    def shared_responses(self) -> dict[str, Json]:
        def reasons(first_digit: int) -> str:
            shown = (item for item in COMMON_REFUSALS.items() if item[0] // 100 == first_digit)
            return "\n".join(f"- {status}: {reason}" for status, reason in shown)

        return {
            "Unauthorized": {"description": COMMON_REFUSALS[401]},
            "Refused": self._response(ERRORS, reasons(4)),
            "Failed": self._response(ERRORS, reasons(5)),
        }

    def operation(self, operation: Operation) -> Json:
        described: Json = {
            "operationId": operation.handler.__name__,
            "tags": [subject_of(operation)],
            "summary": operation.summary,
            "description": operation.description,
            "x-min-version": operation.since and operation.since.text,
            "x-policy-rule": operation.rule and operation.rule.name,
            "parameters": self._parameters(operation),
        }
        described = {key: value for key, value in described.items() if value}
        if operation.rule is None:
            described["security"] = []
        if operation.body and self._version <= operation.body_until:
            required, content = not operation.body_is_optional, self._content(operation.body)
            described["requestBody"] = {"required": required, "content": content}
        return {**described, "responses": self._responses(operation)}

    def _parameters(self, operation: Operation) -> list[Json]:
        parameters = [
            _parameter("path", name, True, {"type": "string", "description": meaning})
            for name, meaning in path_variables(operation).items()
        ]
        if not catalog.is_extension(operation):
            value = f"placement {self._version.text}"
            schema = {"type": "string", "enum": [value], "default": value}
            # Without it the microversion is the first.
            parameters.append(_parameter("header", microversions.HEADER, self._version > 0, schema))
        if isinstance(operation.query, Object):
            for name, field in operation.query.at(self._version).members.items():
                schema = self._converter.field2property(field)
                parameters.append(_parameter("query", name, field.required, schema))
        return parameters

    def _responses(self, operation: Operation) -> Json:
        responses: Json = {}
        for status, reply in replies_of(operation).items():
            if reply.exists_at(self._version):
                meaning = reply.metadata.get("description", HTTPStatus(status).phrase)
                responses[str(status)] = self._response(reply, meaning)
        for status, reason in (operation.refusals or {}).items():
            responses[str(status)] = self._response(ERRORS, reason)
        if operation.rule:
            responses["401"] = "Unauthorized"
        return {**dict(sorted(responses.items())), "4XX": "Refused", "5XX": "Failed"}

    def _response(self, body: Field, meaning: str) -> Json:
        if isinstance(body, NoBody):
            return {"description": meaning}
        return {"description": meaning, "content": self._content(body)}

    def _content(self, body: Field) -> Json:
        media_type = media.base_type(body.media_type) if isinstance(body, TextBody) else media.JSON
        return {media_type: {"schema": self._converter.field2property(body.at(self._version))}}


def _parameter(place: str, name: str, required: bool, schema: Json) -> Json:
    parameter: Json = {"name": name, "in": place, "required": required}
    if meaning := schema.pop("description", None):
        parameter["description"] = meaning
    if schema.get("type") == "object":
        # Its own name is not sent: each of its keys is a parameter.
        parameter.update(style="form", explode=True)
    return {**parameter, "schema": schema}
