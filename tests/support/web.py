"""Small web servers on loopback, which stand for proxies and for servers that misbehave."""

import contextlib
import ssl
import threading
from collections.abc import Iterator
from wsgiref.simple_server import WSGIRequestHandler, make_server
from wsgiref.types import WSGIApplication


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *_: object) -> None:
        """Its lines would mix with the output of a command."""


@contextlib.contextmanager
def served(application: WSGIApplication, tls: ssl.SSLContext | None = None) -> Iterator[str]:
    """Serve an application from a thread, and give its URL."""
    with make_server("127.0.0.1", 0, application, handler_class=_QuietHandler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
