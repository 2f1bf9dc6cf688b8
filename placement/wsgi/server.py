"""gunicorn, run in this process."""

import contextlib
import resource
import socket
from collections.abc import Callable
from typing import Any

from gunicorn.app.base import BaseApplication

from placement.api.app import Application
from placement.errors import SetupError, Unavailable
from placement.wsgi.connection import ClientLimits
from placement.wsgi.worker import hold_stops_while_forking

_SECONDS_TO_FINISH = 120
_IDLE_SECONDS = 2
_MOST_CONNECTIONS = 1000
# For database connections, logs and imports.
_SPARE_FILES = 200
_MOST_HEADER_BYTES = 100 * 8192  # gunicorn's own limits on their number and size.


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
    app: Application,
    listener: socket.socket,
    workers: int,
    client_timeout: float,
    ready: Callable[[], None],
) -> None:
    """Serve until a signal stops it. gunicorn takes over the socket."""

    def catch_up(_: object) -> None:
        # A replacement worker starts from the index as it was when the server started.
        with contextlib.suppress(Unavailable), app.service.mirror.current():
            pass

    connections = _make_room_for_connections()
    if app.service.waiters.most is None:
        app.service.waiters.most = connections // 2
    settings = {
        "bind": f"fd://{listener.detach()}",
        "worker_class": "placement.wsgi.worker.ThreadPerConnection",
        "workers": workers,
        "worker_connections": connections,
        "timeout": _SECONDS_TO_FINISH,
        "graceful_timeout": _SECONDS_TO_FINISH,
        # Nova sends lines of 8 kB and more. This option goes up to 8,190 or else has no bound,
        # so `ClientLimits` bounds the line.
        "limit_request_line": 0,
        "sendfile": False,  # It would bypass the connection's timeout.
        "loglevel": "warning",
        "control_socket_disable": True,
        "when_ready": lambda _: ready(),
        "post_worker_init": catch_up,
    }
    head_bytes = 2 * app.service.limits.max_query_bytes + _MOST_HEADER_BYTES
    app.service.database.disconnect()  # Processes must not share a connection.
    hold_stops_while_forking()
    Gunicorn(app, settings, ClientLimits(client_timeout, _IDLE_SECONDS, head_bytes)).run()


def _make_room_for_connections() -> int:
    """Raise the limit on open files, often 1,024, and return how many connections it allows."""
    wanted = _MOST_CONNECTIONS + _SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return max(allowed - _SPARE_FILES, allowed // 2)


class Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, app: Application, settings: dict[str, Any], limits: ClientLimits) -> None:
        self._app, self._settings, self.client_limits = app, settings, limits
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            self.cfg.set(name, value)

    def load(self) -> Application:
        return self._app
