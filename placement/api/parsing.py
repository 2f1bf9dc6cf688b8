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
from placement.model.mistakes import Path
from placement.model.parameters import Pairs, split_query

_MOST_VIOLATIONS = 10


def parse_body() -> Any:
    operation = current_call.get().operation
    optional = operation is not None and operation.body_is_optional
    return validate(_declared("body"), read_json(optional=optional))


def parse_query() -> Any:
    """Of a repeated parameter the last counts."""
    return validate(_declared("query"), dict(query_pairs()), "Invalid query string parameters")


def query_pairs() -> Pairs:
    most = service().limits.max_query_bytes
    if len(request.query_string) > most:
        detail = f"The query string is too long: [limits] max_query_bytes is {most}."
        raise HttpError(414, detail, "limit.exceeded")
    return split_query(request.query_string)


def read_json(*, optional: bool = False) -> Any:
    """An `optional` body that is empty or `null` is read as `{}`."""
    limits = service().limits
    declared = request.content_length or 0
    text = b"" if declared > limits.max_body_bytes else _read(limits.max_body_bytes + 1)
    if max(declared, len(text)) > limits.max_body_bytes:
        detail = f"The body is too large: [limits] max_body_bytes is {limits.max_body_bytes}."
        raise HttpError(413, detail, "limit.exceeded")
    if optional and text.strip() in (b"", b"null"):
        return {}
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "recursion" not in error.msg and "depth" not in error.msg:
            raise Invalid(f"Malformed JSON: {error}") from None
    else:
        brackets = text.count(b"{") + text.count(b"[")
        if brackets <= limits.max_json_depth or not _deeper_than(data, limits.max_json_depth):
            return data
    detail = f"The body is nested too deeply: [limits] max_json_depth is {limits.max_json_depth}."
    raise Invalid(detail, "limit.exceeded")


def validate(schema: Field, data: Any, prefix: str = "JSON does not validate") -> Any:
    try:
        return _at(schema, version()).deserialize(data)
    except ValidationError as error:
        found = itertools.islice(fields.violations(error.messages), _MOST_VIOLATIONS)
        raise Invalid(". ".join(f"{prefix}: {_worded(*each)}" for each in found)) from None


def _declared(part: str) -> Field:
    schema: Field = getattr(current_call.get().operation, part)
    return schema


@functools.cache
def _at(schema: Field, wanted: Version) -> Field:
    return schema.at(wanted)


def _read(most: int) -> bytes:
    chunks = []
    while most > 0 and (chunk := request.stream.read(min(most, 2**20))):
        chunks.append(chunk)
        most -= len(chunk)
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
        message, path = errors.unexpected_key(message.key), path[:-1]
    elif message == fields.MISSING_KEY:
        message, path = errors.missing_key(path[-1]), path[:-1]
    return message + "['properties']" * bool(path) + "".join(f"[{quoted(key)}]" for key in path)
