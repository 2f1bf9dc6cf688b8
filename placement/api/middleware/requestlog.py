"""Give each request an id, and once it is answered, count it and log one line."""

import logging
import re
import time
import uuid
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from oslo_context.context import RequestContext, get_current
from werkzeug.wsgi import ClosingIterator

from placement.api.dispatch import VERSION_KEY
from placement.api.middleware.metrics import METER_KEY, Meter
from placement.errors import clipped
from placement.model.names import TOKEN_PREFIX

LOG = logging.getLogger("placement.requestlog")

_REQUEST_ID = re.compile(r"req-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TOKEN = re.compile(rf"(?<={TOKEN_PREFIX})\w+")
_LONGEST_LOGGED = 8192


def logged(app: WSGIApplication, meter: Meter) -> WSGIApplication:
    def identify(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        began, environ[METER_KEY] = time.perf_counter(), meter
        request_id = environ["openstack.request_id"] = f"req-{uuid.uuid4()}"
        if _REQUEST_ID.fullmatch(given := environ.get("HTTP_X_OPENSTACK_REQUEST_ID", "")):
            environ["openstack.global_request_id"] = given
        outcome = ["-", "-"]

        def start(status: str, headers: list[tuple[str, str]], *rest: Any) -> Any:
            lengths = (value for name, value in headers if name.lower() == "content-length")
            outcome[:] = status[:3], next(lengths, "-")
            return start_response(status, [*headers, ("X-Openstack-Request-Id", request_id)], *rest)

        def finish() -> None:
            meter.count(environ, outcome[0], seconds)
            _log(environ, *outcome)

        body = app(environ, start)
        seconds = time.perf_counter() - began
        # On closing, so that the client has its answer first.
        return ClosingIterator(body, finish)

    return identify


def label_log_lines(environ: WSGIEnvironment) -> None:
    """With this request's ids, unless the dispatcher has done so with its caller's too."""
    context, request_id = get_current(), environ["openstack.request_id"]
    if not context or context.request_id != request_id:
        given = environ.get("openstack.global_request_id")
        RequestContext(request_id=request_id, global_request_id=given)


def _log(environ: WSGIEnvironment, status: str, length: str) -> None:
    if not LOG.isEnabledFor(logging.INFO):
        return
    label_log_lines(environ)
    target = _escaped(environ.get("SCRIPT_NAME", "") + environ.get("PATH_INFO", ""), "/")
    if query := environ.get("QUERY_STRING"):
        target += "?" + _escaped(query, "%&=,:!+/")
    LOG.info(
        '%s "%s %s" status: %s len: %s microversion: %s',
        _escaped(environ.get("REMOTE_ADDR", "-"), ":[]"),
        _escaped(environ["REQUEST_METHOD"], ""),
        _TOKEN.sub("***", target),  # Someone may have pasted one into the URL.
        status,
        length,
        environ.get(VERSION_KEY, "-"),
    )


def _escaped(text: str, safe: str) -> str:
    return quote(clipped(text, _LONGEST_LOGGED), safe, "latin-1", "replace")
