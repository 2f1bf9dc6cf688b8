"""Building responses."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import quote
from wsgiref.handlers import format_date_time
from wsgiref.types import StartResponse, WSGIEnvironment
from wsgiref.util import application_uri

from werkzeug.urls import iri_to_uri
from werkzeug.wsgi import ClosingIterator

from placement.api import media
from placement.api.call import at_least, current_call, environ, version
from placement.api.fields import extended
from placement.api.microversions import Version

_MOST_BYTES_IN_MEMORY, _BYTES_PER_WRITE = 32 * 2**20, 2**20
_STATUS_LINES = {int(status): f"{status:d} {status.phrase}" for status in HTTPStatus}


@dataclass(slots=True)
class Response:
    """Flask's takes a tenth of a small read's time, for things that no route needs."""

    status: int
    headers: dict[str, str]
    body: Iterable[bytes] = ()
    on_close: Callable[[], Any] | None = None
    """Called once the server has sent the body, or has given up."""

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        start_response(_STATUS_LINES[self.status], list(self.headers.items()))
        body = () if environ["REQUEST_METHOD"] == "HEAD" else self.body
        return ClosingIterator(body, self.on_close) if self.on_close else body


def raw(body: bytes, content_type: str, status: int = 200) -> Response:
    headers = {"Content-Type": content_type, "Content-Length": str(len(body))}
    return Response(status, headers, [body])


def spooled(chunks: Iterable[bytes], content_type: str) -> Response:
    """For a body that may be too large for memory. It is whole before any of it is sent."""
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY))
        for chunk in chunks:
            file.write(chunk)
        headers = {"Content-Type": content_type, "Content-Length": str(file.tell())}
        file.seek(0)
        blocks = iter(lambda: file.read(_BYTES_PER_WRITE), b"")
        return Response(200, headers, blocks, stack.pop_all().close)


def empty(status: int = 204) -> Response:
    """A 204 or a 304 must not have a `Content-Length`, and any other needs one."""
    return Response(status, {} if status in (204, 304) else {"Content-Length": "0"})


def shown(record: object = None, status: int = 200, /, **more: object) -> Response:
    """The reply that the route declares for this status, made by its schema.

    The fields take their values from the keywords, and otherwise from the record.
    """
    operation = current_call.get().operation
    declared = operation and operation.replies and operation.replies[status]
    assert declared
    show = declared.at(version()).shower()
    assert show
    if record is None or isinstance(record, dict):
        return json(show({**(record or {}), **more}), status)
    return json(show(extended(record, **more)), status)


def json(data: object, status: int = 200, modified: Iterable[float] = ()) -> Response:
    """For the standard API, and for JSON with no schema. `modified` are the times of its parts."""
    return dated(raw(media.to_json(data), media.JSON, status), modified)


def dated(response: Response, modified: Iterable[float] = ()) -> Response:
    """`Last-Modified` is the latest of these times, or now."""
    if at_least(Version.CACHE_HEADERS):
        response.headers["Cache-Control"] = "no-cache"
        response.headers["Last-Modified"] = format_date_time(max(modified, default=time.time()))
    return response


def located(response: Response, path: str) -> Response:
    response.headers["Location"] = iri_to_uri(application_uri(environ()).rstrip("/") + path)
    return response


def link(path: str) -> str:
    """The path under the service's mount point."""
    return quote(environ().get("SCRIPT_NAME", "").rstrip("/"), encoding="latin-1") + path
