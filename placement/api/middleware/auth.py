"""Who is calling. Each strategy leaves the identity in the headers that Keystone's would set."""

import hmac
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from oslo_config import cfg

from placement.api import media
from placement.api.routes import Operation
from placement.model.errors import SetupError

_TOKEN = "HTTP_X_AUTH_TOKEN"
_IDENTITY = re.compile(r"HTTP_X_(USER|PROJECT|TENANT|DOMAIN|ROLE|SERVICE|IS_ADMIN)|.*SYSTEM_SCOPE")


def guarded(
    app: WSGIApplication, conf: cfg.ConfigOpts, operations: Iterable[Operation]
) -> WSGIApplication:
    """Every path needs a token, known or not, except those of routes that have no rule."""
    strategies = {"keystone": _keystone, "token": _one_token, "noauth2": _unchecked}
    guard = strategies[conf.api.auth_strategy](app, conf)
    public = [operation.path for operation in operations if operation.rule is None]
    exact = {"", *public}
    prefixes = tuple(path.partition("<")[0] for path in public if "<" in path)

    def choose(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if path in exact or path.startswith(prefixes):
            _forget_identity(environ)
            return app(environ, start_response)
        return guard(environ, start_response)

    return choose


def _keystone(app: WSGIApplication, conf: cfg.ConfigOpts) -> WSGIApplication:
    try:
        from keystonemiddleware import auth_token
    except ImportError:
        raise SetupError(
            "[api] auth_strategy is keystone, but keystonemiddleware is missing: install this "
            "package with its [keystone] extra."
        ) from None
    # With `delay_auth_decision` the middleware passes on requests that it could not identify.
    confirmed = _requiring(
        app, lambda environ: environ.get("HTTP_X_IDENTITY_STATUS") == "Confirmed"
    )
    guard: WSGIApplication = auth_token.AuthProtocol(confirmed, {"oslo_config_config": conf})
    return guard


def _one_token(app: WSGIApplication, conf: cfg.ConfigOpts) -> WSGIApplication:
    try:
        token = Path(conf.api.token_file or "").read_text("utf-8-sig").strip().encode()
    except (OSError, UnicodeError) as error:
        raise SetupError(f"Cannot read [api] token_file: {error}") from None
    if not token:
        raise SetupError(f"The token file {conf.api.token_file} is empty.")

    def identify(environ: WSGIEnvironment) -> bool:
        _forget_identity(environ)
        environ.update(
            HTTP_X_USER_ID="admin", HTTP_X_PROJECT_ID="admin", HTTP_X_ROLES="admin,service"
        )
        return hmac.compare_digest(environ.get(_TOKEN, "").encode("latin-1", "replace"), token)

    return _requiring(app, identify)


def _unchecked(app: WSGIApplication, conf: cfg.ConfigOpts) -> WSGIApplication:
    def identify(environ: WSGIEnvironment) -> bool:
        if _TOKEN not in environ:
            return False
        user, _, project = environ[_TOKEN].partition(":")
        environ["HTTP_X_USER_ID"] = user
        environ.setdefault("HTTP_X_ROLES", "admin" if user == "admin" else "")
        if not environ.get("HTTP_OPENSTACK_SYSTEM_SCOPE"):
            environ.setdefault("HTTP_X_PROJECT_ID", project or user)
        return True

    return _requiring(app, identify)


def _requiring(
    app: WSGIApplication, identify: Callable[[WSGIEnvironment], bool]
) -> WSGIApplication:
    message = "This request needs a valid token in the X-Auth-Token header."
    body = media.to_json({"message": message, "code": "401 Unauthorized", "title": "Unauthorized"})

    def guard(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if identify(environ):
            return app(environ, start_response)
        headers = [("Content-Type", media.JSON), ("Content-Length", str(len(body)))]
        start_response("401 Unauthorized", headers)
        return [body]

    return guard


def _forget_identity(environ: WSGIEnvironment) -> None:
    for key in list(filter(_IDENTITY.match, environ)):
        del environ[key]
