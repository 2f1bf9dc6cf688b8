"""Cross-origin requests, as `[cors]` allows them."""

from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from oslo_config import cfg

Headers = list[tuple[str, str]]

_SIMPLE_HEADERS = (
    *("accept", "accept-language", "content-type", "cache-control"),
    *("content-language", "expires", "last-modified", "pragma"),
)


class Cors:
    def __init__(self, app: WSGIApplication, conf: cfg.ConfigOpts) -> None:
        self._app, self._options = app, conf.cors
        self._allowed_headers = {*_SIMPLE_HEADERS, *map(str.lower, conf.cors.allow_headers)}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        granted = self._granted(environ.get("HTTP_ORIGIN"))
        if environ["REQUEST_METHOD"] == "OPTIONS":
            start_response("200 OK", [("Content-Length", "0"), *self._preflight(environ, granted)])
            return []
        if not granted:
            return self._app(environ, start_response)
        if self._options.expose_headers:
            granted.append(
                ("Access-Control-Expose-Headers", ",".join(self._options.expose_headers))
            )

        def start(status: str, headers: Headers, *rest: Any) -> Any:
            varying = [value for name, value in headers if name.lower() == "vary"]
            others = [(name, value) for name, value in headers if name.lower() != "vary"]
            vary = ("Vary", ",".join([*varying, "Origin"]))
            return start_response(status, [*others, *granted, vary], *rest)

        return self._app(environ, start)

    def _granted(self, origin: str | None) -> Headers:
        allowed = self._options.allowed_origin
        if not origin or (origin not in allowed and "*" not in allowed):
            return []
        headers = [("Access-Control-Allow-Origin", origin if origin in allowed else "*")]
        if self._options.allow_credentials:
            headers.append(("Access-Control-Allow-Credentials", "true"))
        return headers

    def _preflight(self, environ: WSGIEnvironment, granted: Headers) -> Headers:
        method = environ.get("HTTP_ACCESS_CONTROL_REQUEST_METHOD", "")
        asked = environ.get("HTTP_ACCESS_CONTROL_REQUEST_HEADERS", "").split(",")
        names = list(filter(None, map(str.strip, asked)))
        if not (
            granted
            and method in self._options.allow_methods
            and self._allowed_headers.issuperset(map(str.lower, names))
        ):
            return []
        headers = [*granted, ("Vary", "Origin"), ("Access-Control-Allow-Methods", method)]
        if names:
            headers.append(("Access-Control-Allow-Headers", ",".join(names)))
        if self._options.max_age:
            headers.append(("Access-Control-Max-Age", str(self._options.max_age)))
        return headers
