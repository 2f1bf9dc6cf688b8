"""Reading a request's body and query, by the schemas that its route declares."""

import functools
import itertools
from typing import Any

import orjson
from flask import request
from marshmallow import ValidationError

from placement.api import fields
from placement.api.call import current_call, service, version
from placement.api.errors import HttpError
from placement.api.fields import Field
from placement.api.microversions import Version
from placement.model import errors
from placement.model.errors import Invalid, quoted
from placement.model.mistakes import Path, shown_path
from placement.model.parameters import Pairs, split_query

_MOST_VIOLATIONS = 10


def parse_body() -> Any:
    """Policy may need the body before the handler does, so it is kept."""
    call = current_call.get()
    if call.body is None:
        optional = call.operation is not None and call.operation.body_is_optional
        call.body = validate(_declared("body"), read_json(optional=optional))
    return call.body


def parse_query() -> Any:
    """Of a repeated parameter the last counts."""
    given = dict(query_pairs())
    if project := current_call.get().implied_project:
        given["project_id"] = project
    return validate(_declared("query"), given, "Invalid query string parameters")


def query_pairs() -> Pairs:
    most = service().limits.max_query_bytes
    if len(request.query_string) > most:
        detail = f"The query string is too long: [limits] max_query_bytes is {most}."
        raise HttpError(414, detail, "limit.exceeded")
    return split_query(request.query_string)


def read_json(*, optional: bool = False) -> Any:
    """An `optional` body that is empty or `null` is read as `{}`."""
    limits, text = service().limits, _read_body()
    if optional and text.strip() in (b"", b"null"):
        return {}
    # What a body costs in memory follows its values and not its bytes, and they are quick to count.
    brackets = text.count(b"{") + text.count(b"[")
    if brackets + text.count(b",") > (most := limits.max_body_values):
        detail = f"The body has too many values: [limits] max_body_values is {most}."
        raise HttpError(413, detail, "limit.exceeded")
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "recursion" not in error.msg and "depth" not in error.msg:
            raise Invalid(f"Malformed JSON: {error}") from None
    else:
        if brackets <= limits.max_json_depth or not _deeper_than(data, limits.max_json_depth):
            return data
    detail = f"The body is nested too deeply: [limits] max_json_depth is {limits.max_json_depth}."
    raise Invalid(detail, "limit.exceeded")


def validate(schema: Field, data: Any, prefix: str = "JSON does not validate") -> Any:
    try:
        return _at(schema, version()).deserialize(data)
    except ValidationError as error:
        found = itertools.islice(fields.violations(error.messages), _MOST_VIOLATIONS)
        raise Invalid(" ".join(f"{prefix}: {_worded(*each)}" for each in found)) from None


def _declared(part: str) -> Field:
    schema: Field = getattr(current_call.get().operation, part)
    return schema


@functools.cache
def _at(schema: Field, wanted: Version) -> Field:
    return schema.at(wanted)


def _read_body() -> bytes:
    limits = service().limits
    option, most = "max_body_bytes", limits.max_body_bytes
    size, chunks = request.content_length or 0, []
    if size <= most:
        size = 0
        try:
            while size <= most and (chunk := request.stream.read(min(most + 1 - size, 2**20))):
                chunks.append(chunk)
                size += len(chunk)
        except OSError:  # Each web server has its own kind, for a client that stalls or hangs up.
            raise Invalid("The body was cut short.") from None
    if size > most:
        detail = f"The body is too large: [limits] {option} is {most}."
        raise HttpError(413, detail, "limit.exceeded")
    return b"".join(chunks)


def _deeper_than(data: Any, most: int) -> bool:
    level = [data]
    for _ in range(most + 1):
        containers = [item for item in level if type(item) in (dict, list)]
        if not containers:
            return False
        level = [item for c in containers for item in (c.values() if type(c) is dict else c)]
    return True


def _worded(path: Path, message: str | fields.UnknownKey) -> str:
    if isinstance(message, fields.UnknownKey):
        # Only the clients of the standard API match on JSON Schema's words.
        if request.path.startswith(("/ext", "/metrics", "/openapi.json")):
            return f"{shown_path(path[:-1])}: " * (len(path) > 1) + str(message)
        message, path = errors.unexpected_key(message.key), path[:-1]
    elif message == fields.MISSING_KEY:
        message, path = errors.missing_key(path[-1]), path[:-1]
    place = "['properties']" * bool(path) + "".join(f"[{quoted(key)}]" for key in path)
    return f"{message}{place}".removesuffix(".") + "."
