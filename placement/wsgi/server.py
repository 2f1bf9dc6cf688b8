"""gunicorn, run in this process."""

import contextlib
import socket
from collections.abc import Callable
from typing import Any

from gunicorn.app.base import BaseApplication
from gunicorn.http import message

from placement.api.app import Application
from placement.model.errors import SetupError, Unavailable

_SECONDS_TO_FINISH = 120


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host} port {port}: {error.strerror}") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(
    app: Application, listener: socket.socket, workers: int, threads: int, ready: Callable[[], None]
) -> None:
    """Until a signal stops it. gunicorn takes over the socket."""

    def catch_up(_: object) -> None:
        # A replacement worker starts from the index as it was when the server started.
        with contextlib.suppress(Unavailable), app.service.mirror.current():
            pass

    # Nova sends lines of 8 kB and more. gunicorn's option goes up to 8,190 or else has no bound.
    longest_line = message.MAX_REQUEST_LINE = 2 * app.service.limits.max_query_bytes + 8192
    settings = {
        "bind": f"fd://{listener.detach()}",
        "worker_class": "gthread",
        "workers": workers,
        "threads": threads,
        "timeout": _SECONDS_TO_FINISH,
        "graceful_timeout": _SECONDS_TO_FINISH,
        "limit_request_line": longest_line,
        "loglevel": "warning",
        "control_socket_disable": True,
        "when_ready": lambda _: ready(),
        "post_worker_init": catch_up,
    }
    app.service.database.disconnect()  # Processes must not share a connection.
    _Gunicorn(app, settings).run()


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Application, settings: dict[str, Any]) -> None:
        self._app, self._settings = app, settings
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            if name in self.cfg.settings:  # Older releases have no control socket.
                self.cfg.set(name, value)

    def load(self) -> Application:
        return self._app
