"""Take the scheme, host, client and prefix from a reverse proxy's headers.

Werkzeug's ProxyFix does not read `Forwarded`. oslo.middleware keeps the quotes around a host with
a port, and takes a list from a chain of proxies for one value. Either would break `Location`.
"""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_KEYS = {"proto": "wsgi.url_scheme", "host": "HTTP_HOST", "for": "REMOTE_ADDR"}


def behind_proxy(app: WSGIApplication) -> WSGIApplication:
    def adjust(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        for name, value in _forwarded(environ).items():
            if name in _KEYS and value and (name != "proto" or value in ("http", "https")):
                environ[_KEYS[name]] = value
        if prefix := environ.get("HTTP_X_FORWARDED_PREFIX", "").strip("/"):
            environ["SCRIPT_NAME"] = f"/{prefix}{environ.get('SCRIPT_NAME', '')}"
        return app(environ, start_response)

    return adjust


def _forwarded(environ: WSGIEnvironment) -> dict[str, str]:
    """What the proxy nearest to the client saw."""
    if header := environ.get("HTTP_FORWARDED"):
        pairs = (pair.partition("=") for pair in header.partition(",")[0].split(";"))
        return {name.strip().lower(): value.strip().strip('"') for name, _, value in pairs}
    values = {name: environ.get(f"HTTP_X_FORWARDED_{name.upper()}", "") for name in _KEYS}
    return {name: value.partition(",")[0].strip() for name, value in values.items()}
