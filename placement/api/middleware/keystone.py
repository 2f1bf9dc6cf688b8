"""Identifying callers by keystonemiddleware."""

import logging
import time
from collections.abc import Iterable
from typing import Any, NamedTuple
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from oslo_config import cfg

from placement.api import errors
from placement.api.middleware.identity import TOKEN, forget_identity, identity_in, requiring
from placement.api.middleware.requestlog import label_log_lines
from placement.errors import SetupError, Unavailable

LOG = logging.getLogger(__name__)

# The middleware decodes its cache's entry anew each time, which takes longer than most requests.
_SECONDS_REMEMBERED = 10
_MOST_REMEMBERED = 4096
_SECONDS_TO_ANSWER = 10
_CONFIRMED = "204 Confirmed"


class _Known(NamedTuple):
    until: float
    identity: dict[str, str]


class Keystone:
    def __init__(self, app: WSGIApplication, conf: cfg.ConfigOpts) -> None:
        try:
            from keystonemiddleware import auth_token
        except ImportError:
            raise SetupError(
                "[api] auth_strategy is keystone, but keystonemiddleware is missing: install this "
                "package with its [keystone] extra."
            ) from None
        for group, options in auth_token.list_opts():
            conf.register_opts(options, group)
        # By default it waits for ever, and refuses application credentials with access rules.
        conf.set_default("http_connect_timeout", _SECONDS_TO_ANSWER, "keystone_authtoken")
        conf.set_default("service_type", "placement", "keystone_authtoken")
        # With `delay_auth_decision` it passes on requests that it could not identify.
        confirm = requiring(_confirm, lambda e: e.get("HTTP_X_IDENTITY_STATUS") == "Confirmed")
        try:
            self._middleware = auth_token.AuthProtocol(confirm, {"oslo_config_config": conf})
        except cfg.NoSuchOptError:  # Its message would show the rest of a password.
            raise SetupError(
                "[keystone_authtoken] has a value with a $ that does not lead to another option. "
                "Write $$ for a dollar sign."
            ) from None
        except Exception as error:
            raise SetupError(f"[keystone_authtoken] is unusable: {error}") from None
        self._app = app
        self._seconds = min(_SECONDS_REMEMBERED, conf.keystone_authtoken.token_cache_time)
        self._known: dict[tuple[str | None, ...], _Known] = {}

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        tokens = environ.get(TOKEN), environ.get("HTTP_X_SERVICE_TOKEN")
        known = self._known.get(tokens)
        forget_identity(environ)
        if known and time.time() < known.until:
            environ.update(known.identity)
            return self._app(environ, start_response)
        status, headers, body = self._ask(environ)
        if status == _CONFIRMED:
            self._remember(tokens, environ)
            return self._app(environ, start_response)
        if status.startswith("5"):
            error = Unavailable("Keystone cannot check the token now.", "keystone.unavailable")
            return errors.refuse(error, environ, start_response)
        start_response(status, headers)
        return [body]

    def _ask(self, environ: WSGIEnvironment) -> tuple[str, list[tuple[str, str]], bytes]:
        label_log_lines(environ)
        head: list[Any] = []
        try:
            body = b"".join(self._middleware(environ, lambda *given: head.extend(given[:2])))
        except Exception:  # It lets many through: a bad certificate, an incomplete catalog.
            LOG.exception("Cannot check a token")
            return "503", [], b""
        return head[0], head[1], body

    def _remember(self, tokens: tuple[str | None, ...], environ: WSGIEnvironment) -> None:
        plugin = environ["keystone.token_auth"]
        given = [token for token in (plugin.user, plugin.service) if token]
        credential = environ["keystone.token_info"]["token"].get("application_credential") or {}
        if (
            not tokens[0]
            or credential.get("access_rules") is not None
            or any(t.bind for t in given)
        ):
            return  # The verdict depends on more than these tokens.
        if len(self._known) >= _MOST_REMEMBERED:
            self._known.clear()
        until = min(time.time() + self._seconds, *(t.expires.timestamp() for t in given))
        self._known[tokens] = _Known(until, identity_in(environ))


def _confirm(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    start_response(_CONFIRMED, [])
    return []
