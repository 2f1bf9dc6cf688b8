"""The headers in which every strategy leaves a caller's identity, as Keystone's would."""

from collections.abc import Callable, Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from placement.api import media

TOKEN = "HTTP_X_AUTH_TOKEN"

_OWNERS = ("USER", "PROJECT", "TENANT", "DOMAIN", "ROLE", "IDENTITY")
_PREFIXES = (
    *(f"HTTP_X_{service}{owner}" for service in ("", "SERVICE_") for owner in _OWNERS),
    *("HTTP_X_IS_ADMIN", "HTTP_OPENSTACK_SYSTEM_SCOPE"),
)


def identity_in(environ: WSGIEnvironment) -> dict[str, str]:
    return {key: environ[key] for key in environ if key.startswith(_PREFIXES)}


def forget_identity(environ: WSGIEnvironment) -> None:
    for key in identity_in(environ):
        del environ[key]


def requiring(app: WSGIApplication, identify: Callable[[WSGIEnvironment], bool]) -> WSGIApplication:
    message = "This request needs a valid token in the X-Auth-Token header."
    body = media.to_json({"message": message, "code": "401 Unauthorized", "title": "Unauthorized"})

    def guard(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if identify(environ):
            return app(environ, start_response)
        headers = [("Content-Type", media.JSON), ("Content-Length", str(len(body)))]
        start_response("401 Unauthorized", headers)
        return [body]

    return guard
