"""Reading a request's body and query, by the schemas that its route declares."""

import contextlib
import functools
import gc
import itertools
from collections.abc import Iterator
from typing import Any

import orjson
from gunicorn.http.errors import ParseException
from marshmallow import ValidationError
from werkzeug.wsgi import get_content_length, get_input_stream

from placement import errors
from placement.api import fields
from placement.api.call import current_call, environ, service, version
from placement.api.errors import HttpError
from placement.api.fields import Field
from placement.api.microversions import Version
from placement.errors import Invalid, quoted
from placement.model.queries.parameters import Pairs, split_query
from placement.text.mistakes import Path, shown_path


@contextlib.contextmanager
def collector_paused(worthwhile: bool = True) -> Iterator[None]:
    """Walking those objects would take a third of the time, and stop every other thread."""
    if worthwhile:
        gc.disable()
    try:
        yield
    finally:
        if worthwhile:
            gc.enable()


_MOST_VIOLATIONS = 10
_CHUNK_BYTES = 2**20
# An opening bracket becomes the signed byte 1, and a closing one -1.
_AS_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_MARKS = bytes(set(range(256)) - set(b'[{]}"'))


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


def query_string() -> bytes:
    text: str = environ().get("QUERY_STRING", "")
    return text.encode("latin-1")


def query_pairs() -> Pairs:
    most, text = service().limits.max_query_bytes, query_string()
    if len(text) > most:
        detail = f"The query string is too long: [limits] max_query_bytes is {most}."
        raise HttpError(414, detail, "limit.exceeded")
    return split_query(text)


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
    if brackets > (most := limits.max_json_depth) and _depth(text) > most:
        detail = f"The body is nested too deeply: [limits] max_json_depth is {most}."
        raise Invalid(detail, "limit.exceeded")
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise Invalid(f"Malformed JSON: {error}") from None


def validate(schema: Field, data: Any, prefix: str = "JSON does not validate") -> Any:
    try:
        return _at(schema, version()).deserialize(data)
    except ValidationError as error:
        found = itertools.islice(fields.violations(error.messages), _MOST_VIOLATIONS)
        if environ().get("PATH_INFO", "").startswith(("/ext", "/metrics", "/openapi.json")):
            raise Invalid(" ".join(_plainly_worded(*each) for each in found)) from None
        raise Invalid(" ".join(f"{prefix}: {_worded(*each)}" for each in found)) from None


def _declared(part: str) -> Field:
    schema: Field = getattr(current_call.get().operation, part)
    return schema


@functools.cache
def _at(schema: Field, wanted: Version) -> Field:
    return schema.at(wanted)


def _read_body() -> bytes:
    limits, operation = service().limits, current_call.get().operation
    option, most = "max_body_bytes", limits.max_body_bytes
    if not (operation and operation.large_body) and limits.max_small_body_bytes < most:
        option, most = "max_small_body_bytes", limits.max_small_body_bytes
    size, chunks = get_content_length(environ()) or 0, []
    if size <= most:
        size, stream = 0, get_input_stream(environ())
        try:
            while size <= most and (chunk := stream.read(min(most + 1 - size, _CHUNK_BYTES))):
                chunks.append(chunk)
                size += len(chunk)
        except ParseException:
            raise Invalid("The body's chunked encoding is malformed.") from None
        except OSError:  # Each web server has its own kind, for a client that stalls or hangs up.
            raise Invalid("The body was cut short, or its chunks are malformed.") from None
    if size > most:
        detail = f"The body is too large: [limits] {option} is {most}."
        raise HttpError(413, detail, "limit.exceeded")
    current_call.get().has_large_body = size > limits.max_small_body_bytes
    return b"".join(chunks)


def _depth(text: bytes) -> int:
    """Found from the brackets outside strings, in a small part of the time that parsing takes."""
    marks = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_AS_STEPS, _NOT_MARKS)
    marks, levels, deepest, in_string = marks.replace(b'""', b""), [0], 0, 0
    for start in range(0, len(marks), _CHUNK_BYTES):
        parts = marks[start : start + _CHUNK_BYTES].split(b'"')
        steps = memoryview(b"".join(parts[in_string::2])).cast("b")
        levels = list(itertools.accumulate(steps, initial=levels[-1]))
        deepest, in_string = max(deepest, max(levels)), (in_string + len(parts) - 1) % 2
    return deepest


def _worded(path: Path, message: str | fields.UnknownKey) -> str:
    """In JSON Schema's words, which the clients of the standard API match on."""
    if isinstance(message, fields.UnknownKey):
        message, path = errors.unexpected_key(message.key), path[:-1]
    elif message == fields.MISSING_KEY:
        message, path = errors.missing_key(path[-1]), path[:-1]
    elif not message.endswith(errors.VIOLATION_END):
        return f"{shown_path(path)}: {message}".removesuffix(".") + "."
    place = "".join(f"[{quoted(key)}]" for key in ("properties", *path)) if path else ""
    return f"{message}{place}".removesuffix(".") + "."


def _plainly_worded(path: Path, message: str | fields.UnknownKey) -> str:
    if isinstance(message, fields.UnknownKey):
        path = path[:-1]
    elif message == fields.MISSING_KEY:
        message, path = f"{quoted(path[-1])} is a required property", path[:-1]
    said = errors.without_keyword(str(message)).removesuffix(".")
    sentence = said if said.endswith("?") else f"{said}."
    return f"{shown_path(path)}: {sentence}" if path else sentence
