"""The Flask application: the checks that precede every handler, in protocol order."""

import gc
import logging
import re
from collections.abc import Iterable, Sequence
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Request, request
from werkzeug.exceptions import HTTPException
from werkzeug.routing import MapAdapter
from werkzeug.wsgi import get_path_info

from placement.api import catalog, errors, media, microversions, replies, targets
from placement.api.call import Call, current_call
from placement.api.errors import HttpError
from placement.api.microversions import LATEST, Version
from placement.api.middleware.metrics import OPERATION_KEY, Event, note
from placement.api.parsing import query_pairs, read_json
from placement.api.replies import Response
from placement.api.routes import Operation
from placement.api.service import Service
from placement.conf.logs import Caller
from placement.errors import (
    ConcurrentUpdate,
    Invalid,
    NotFound,
    PlacementError,
    bad_query,
    clipped,
    quoted,
)
from placement.model.names import LONGEST_NAME
from placement.store.history.writing import Author, current_author

LOG = logging.getLogger(__name__)

VERSION_KEY = "placement.microversion"


class Dispatcher(Flask):
    def __init__(self, service: Service, operations: Sequence[Operation]) -> None:
        super().__init__(__name__, static_folder=None)
        self._service = service
        self._methods: dict[str, dict[str, Operation]] = {}
        for operation in operations:
            self._methods.setdefault(operation.path, {})[operation.method] = operation
        self.url_map.merge_slashes = False
        for path in self._methods:
            # A rule without methods takes them all, so that 405 is ours to give.
            self.url_map.add(self.url_rule_class(path, endpoint=path, strict_slashes=True))
        extensions = filter(catalog.is_extension, operations)
        self._unversioned = {operation.path.split("/")[1] for operation in extensions}

    def wsgi_app(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        caller = Caller.from_environ(environ)
        user = (caller.user_id or "").replace("\0", "")[:LONGEST_NAME] or None
        call_token = current_call.set(Call(self._service, caller, environ))
        author_token = current_author.set(Author(user, caller.request_id, caller.global_request_id))
        try:
            return super().wsgi_app(environ, start_response)
        finally:
            current_author.reset(author_token)
            current_call.reset(call_token)

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        """Routes go by the path alone, and Flask's own would check and encode the host."""
        if request is None:
            return None
        return MapAdapter(self.url_map, "", "/", "", "http", get_path_info(request.environ), "GET")

    def full_dispatch_request(self, *_: Any) -> Response:  # type: ignore[override]
        """Flask only calls what this returns, so any WSGI application will do."""
        call = current_call.get()
        try:
            response = self._dispatch(call)
        except PlacementError as error:
            response = _refusal(call, error)
        except HTTPException as error:
            response = _refusal(call, HttpError(error.code or 400, error.description or ""))
        except Exception:
            LOG.exception("Unexpected error")
            response = _refusal(call, PlacementError("The server failed. Its log has the cause."))
        if call.has_large_body and response.status >= 400:
            # An exception and its frames refer to each other, and so would keep the whole body.
            gc.collect()
        if call.version is not None:
            version = call.environ[VERSION_KEY] = call.version.text
            response.headers[microversions.HEADER] = f"placement {version}"
            response.headers["Vary"] = microversions.HEADER.lower()
        return response

    def _dispatch(self, call: Call) -> Response:
        environ = call.environ
        path = environ.get("PATH_INFO", "")
        if path[1:].partition("/")[0] in self._unversioned:
            call.version = LATEST
        else:
            call.version = microversions.negotiate(environ.get("HTTP_OPENSTACK_API_VERSION", ""))
        _expect_described_body(environ)
        route, arguments = _route(path)
        operation = self._operation(route, environ["REQUEST_METHOD"], call.version)
        call.operation = environ[OPERATION_KEY] = operation
        _expect_json(operation, call.version, environ)
        targets.authorize(operation, arguments)
        if path.startswith("/ext/"):
            _expect_nothing_overlooked(operation)
        return operation.handler(**arguments)

    def _operation(self, path: str, method: str, version: Version) -> Operation:
        methods = self._methods[path]
        allowed = list(methods)
        if method in methods:
            if methods[method].since <= version:
                return methods[method]
            allowed = [name for name, other in methods.items() if other.since <= version]
            if not allowed:
                needed = methods[method].since.text
                raise NotFound(f"The resource could not be found. It needs microversion {needed}.")
        error = HttpError(405, f"The method {clipped(method)} is not allowed for this resource.")
        error.headers["Allow"] = ", ".join(allowed)
        raise error


def _route(path: str) -> tuple[str, dict[str, Any]]:
    """The path as its routes declare it, and its variables."""
    rule = request.url_rule
    # Werkzeug would redirect the bare mount point, and overlooks leading slashes.
    if (rule is None and path) or path.startswith("//"):
        raise NotFound("The resource could not be found.")
    return rule.rule if rule else "/", request.view_args or {}


def _expect_nothing_overlooked(operation: Operation) -> None:
    """If a `dry_run` that the route does not take were overlooked, the write would be real."""
    if not operation.query and (pairs := query_pairs()):
        raise bad_query(f"this route takes none, and was given {quoted(pairs[0][0])}.")
    if not operation.body and operation.method != "GET" and (body := read_json(optional=True)):
        raise Invalid(f"This route takes no body, and was given {quoted(body)}.")


def _expect_described_body(environ: WSGIEnvironment) -> None:
    if not (length := environ.get("CONTENT_LENGTH")):
        return
    if not re.fullmatch(r"\s*[0-9]{1,18}\s*", length):
        raise Invalid("content-length header must be an integer.")
    if int(length) and not environ.get("CONTENT_TYPE"):
        raise Invalid("content-type header required when there is a body.")


def _expect_json(operation: Operation, version: Version, environ: WSGIEnvironment) -> None:
    if operation.method == "GET" and operation.checks_accept:
        if not media.accepts_json(environ.get("HTTP_ACCEPT", "")):
            raise HttpError(406, "Only application/json is provided.")
    elif operation.body and version <= operation.body_until and not operation.body_is_optional:
        given = media.base_type(environ.get("CONTENT_TYPE", "")) or "None"
        if given != media.JSON:
            detail = f"The media type {clipped(given)} is not supported, use application/json."
            raise HttpError(415, detail)


def _refusal(call: Call, error: PlacementError) -> Response:
    with_code = call.version is not None and call.version >= Version.ERROR_CODES
    accept = call.environ.get("HTTP_ACCEPT", "")
    standard = call.operation is not None and not catalog.is_extension(call.operation)
    body, content_type = errors.body_of(error, accept, call.caller.request_id, with_code, standard)
    response = replies.raw(body, content_type, errors.status_of(error))
    response.headers.update(errors.headers_of(error))
    if error.code == ConcurrentUpdate.default_code:
        note(Event.CONFLICTS)
    return response
