"""Building responses."""

import time
from collections.abc import Iterable
from http import HTTPStatus
from urllib.parse import quote
from wsgiref.handlers import format_date_time
from wsgiref.types import WSGIEnvironment
from wsgiref.util import application_uri

from flask import Response, request
from werkzeug.datastructures import Headers

from placement.api import media
from placement.api.call import at_least, current_call, version
from placement.api.fields import extended
from placement.api.microversions import Version

_STATUS_LINES = {int(status): f"{status:d} {status.phrase}" for status in HTTPStatus}


class _Response(Response):
    default_mimetype = None

    def get_wsgi_headers(self, environ: WSGIEnvironment) -> Headers:
        """Werkzeug copies and mends them all, which only a redirect or a 304 needs."""
        if self.status_code == 304 or "Location" in self.headers:
            return super().get_wsgi_headers(environ)
        return self.headers


def raw(body: bytes, content_type: str, status: int = 200) -> Response:
    return _Response(body, _STATUS_LINES[status], content_type=content_type)


def empty(status: int = 204) -> Response:
    """A 204 must not have a `Content-Length`, and any other needs one."""
    return _Response(None if status == 204 else b"", _STATUS_LINES[status])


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
        response.headers.add("Cache-Control", "no-cache")
        response.headers.add("Last-Modified", format_date_time(max(modified, default=time.time())))
    return response


def located(response: Response, path: str) -> Response:
    response.headers["Location"] = application_uri(request.environ).rstrip("/") + path
    return response


def link(path: str) -> str:
    """The path under the service's mount point."""
    return quote(request.script_root) + path
