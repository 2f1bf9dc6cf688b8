"""The dashboard's files. They hold no data, so they need no token."""

import functools
from pathlib import Path

from werkzeug.http import generate_etag, is_resource_modified, quote_etag

from placement.api import replies
from placement.api.call import environ, service
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.errors import NotFound

routes = Routes()
_page = functools.partial(routes, "GET", rule=None, checks_accept=False, in_reference=False)

_FOLDER = Path(__file__).parents[3] / "dashboard"
# Not `mimetypes`, whose answers depend on the machine.
_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "font", "connect")),
    *("base-uri 'none'", "form-action 'none'", "frame-ancestors 'none'"),
    # With these the browser refuses to make HTML from a string.
    *("require-trusted-types-for 'script'", "trusted-types 'none'"),
)
_HEADERS = {
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@_page("/dashboard")
def lead_to_dashboard() -> Response:
    """Add the slash that the page's relative links need."""
    _expect_enabled()
    response = replies.empty(302)
    # Relative, so that it holds behind a proxy that hides its prefix from us.
    response.headers["Location"] = "dashboard/"
    return response


@_page("/dashboard/")
@_page("/dashboard/<path:name>")
def show_dashboard_file(name: str = "index.html") -> Response:
    """Serve the page, or a file that it loads."""
    _expect_enabled()
    if (path := _files().get(name)) is None:
        raise NotFound("The dashboard has no such file.")
    tag = generate_etag(content := path.read_bytes())
    is_new = is_resource_modified(environ(), tag)
    response = replies.raw(content, _TYPES[path.suffix]) if is_new else replies.empty(304)
    response.headers.update(_HEADERS, ETag=quote_etag(tag))
    return response


def _expect_enabled() -> None:
    if not service().conf.api.enable_dashboard:
        raise NotFound("The dashboard is turned off by [api] enable_dashboard.")


@functools.cache
def _files() -> dict[str, Path]:
    served = (path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
    return {path.relative_to(_FOLDER).as_posix(): path for path in served}
