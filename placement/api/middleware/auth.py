"""Who is calling."""

import hmac
from collections.abc import Callable, Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from oslo_config import cfg

from placement.api import errors
from placement.api.middleware.identity import TOKEN, forget_identity, requiring
from placement.api.middleware.keystone import Keystone
from placement.api.routes import Operation
from placement.errors import SetupError, Unavailable
from placement.model.names import TOKEN_PREFIX
from placement.store import tokens
from placement.store.db.database import Database

# keystonemiddleware would send these to Keystone too.
_OTHER_TOKENS = ("HTTP_X_SERVICE_TOKEN", "HTTP_X_STORAGE_TOKEN")

_Strategy = Callable[[WSGIApplication, cfg.ConfigOpts], WSGIApplication]


def guarded(
    app: WSGIApplication, conf: cfg.ConfigOpts, operations: Iterable[Operation], database: Database
) -> WSGIApplication:
    """Every path needs a token, known or not, except those of routes that have no rule."""
    strategies: dict[str, _Strategy] = {
        "keystone": Keystone,
        "token": _one_token,
        "noauth2": _unchecked,
    }
    guard = strategies[conf.api.auth_strategy](app, conf)
    # The one in `token_file` may start with anything. No other strategy may see one of ours.
    refuse = guard if conf.api.auth_strategy == "token" else requiring(app, lambda _: False)
    guard_own = _OwnTokens(app, refuse, database)
    public = [operation.path for operation in operations if operation.rule is None]
    exact = {"", *public}
    prefixes = tuple(path.partition("<")[0] for path in public if "<" in path)

    def choose(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        path = environ.get("PATH_INFO", "")
        if path in exact or path.startswith(prefixes):
            forget_identity(environ)
            return app(environ, start_response)
        if path == "/metrics":  # Prometheus sends its credentials in this way.
            scheme, _, token = environ.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
            if scheme.lower() == "bearer":
                environ.setdefault(TOKEN, token.strip())
        for header in _OTHER_TOKENS:
            if TOKEN_PREFIX in environ.get(header, ""):
                del environ[header]
        is_own = TOKEN_PREFIX in environ.get(TOKEN, "")
        return (guard_own if is_own else guard)(environ, start_response)

    return choose


class _OwnTokens:
    """Those of `/ext/tokens`. Each request asks the database, so a deletion holds at once."""

    def __init__(self, app: WSGIApplication, refuse: WSGIApplication, database: Database) -> None:
        self._app, self._refuse, self._database = app, refuse, database
        self._last_valid: dict[str, tokens.Token] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        secret = environ[TOKEN]
        try:
            token = self._database.read_autocommit(tokens.identify, secret)
        except Unavailable as error:
            # A scrape must be able to say that the database is away, and then shows none of it.
            token = self._last_valid.get(secret) if environ["PATH_INFO"] == "/metrics" else None
            if token is None:
                return errors.refuse(error, environ, start_response)
        if token is None:
            self._last_valid.pop(secret, None)
            return self._refuse(environ, start_response)
        self._last_valid[secret] = token
        forget_identity(environ)
        del environ[TOKEN]
        environ.update(HTTP_X_USER_ID=f"token:{token.name}", HTTP_X_ROLES=",".join(token.roles))
        if token.project_id:
            environ["HTTP_X_PROJECT_ID"] = token.project_id
        return self._app(environ, start_response)


def _one_token(app: WSGIApplication, conf: cfg.ConfigOpts) -> WSGIApplication:
    try:
        token = Path(conf.api.token_file or "").read_text("utf-8-sig").strip().encode()
    except (OSError, UnicodeError) as error:
        raise SetupError(f"Cannot read [api] token_file: {error}") from None
    if not token:
        raise SetupError(f"The token file {conf.api.token_file} is empty.")

    def identify(environ: WSGIEnvironment) -> bool:
        forget_identity(environ)
        environ.update(
            HTTP_X_USER_ID="admin", HTTP_X_PROJECT_ID="admin", HTTP_X_ROLES="admin,service"
        )
        return hmac.compare_digest(environ.get(TOKEN, "").encode("latin-1", "replace"), token)

    return requiring(app, identify)


def _unchecked(app: WSGIApplication, conf: cfg.ConfigOpts) -> WSGIApplication:
    def identify(environ: WSGIEnvironment) -> bool:
        if TOKEN not in environ:
            return False
        user, _, project = environ[TOKEN].partition(":")
        environ["HTTP_X_USER_ID"] = user
        environ.setdefault("HTTP_X_ROLES", "admin" if user == "admin" else "")
        if not environ.get("HTTP_OPENSTACK_SYSTEM_SCOPE"):
            environ.setdefault("HTTP_X_PROJECT_ID", project or user)
        return True

    return requiring(app, identify)
