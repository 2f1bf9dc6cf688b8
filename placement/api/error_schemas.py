"""How a refusal looks, and what any route may refuse, for the API reference."""

import marshmallow

from placement.api.fields import Array, Integer, Object, Schema, Text
from placement.api.microversions import Version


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
