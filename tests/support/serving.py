"""`placement serve` on a configuration file, and clients that stall on it."""

import contextlib
import os
import select
import socket
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from tests.support import machine
from tests.support.services import Server

HALF_A_LINE = b"GET /healthch"
_HEADERS = (
    "Host: placement\r\nX-Auth-Token: admin\r\nOpenStack-API-Version: placement 1.39\r\n"
    "Content-Type: application/json\r\n"
)


@contextlib.contextmanager
def placement_serve(config_file: Path, *options: str) -> Iterator[Server]:
    server, folder = Server(config_file), config_file.parent
    command = [machine.SCRIPTS / "placement", "serve", f"--config-file={config_file}"]
    command += [f"--port={urlsplit(server.url).port}", *options]
    env = {**os.environ, "HOME": str(folder), "XDG_STATE_HOME": str(folder)}
    with machine.daemon(command, server.log, server.answers, cwd=folder, env=env) as master:
        server.pid = master.pid
        yield server


def raw_request(method: str, path: str, body: str = "", missing_bytes: int = 0) -> bytes:
    length = len(body) + missing_bytes
    return f"{method} {path} HTTP/1.1\r\n{_HEADERS}Content-Length: {length}\r\n\r\n{body}".encode()


def half_a_body() -> bytes:
    return raw_request("POST", "/resource_providers", '{"name": ', missing_bytes=9)


def send_and_stall(url: str, data: bytes) -> socket.socket:
    """A client that sends `data`, and then neither sends nor reads."""
    client = socket.socket()
    # Small buffers and segments keep the kernel from taking a large reply off the server's hands.
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
    client.settimeout(machine.PATIENCE_SECONDS)
    client.connect((urlsplit(url).hostname, urlsplit(url).port))
    client.sendall(data)
    return client


def has_reply(client: socket.socket) -> bool:
    return _polled(client, select.POLLIN)


def is_dropped(client: socket.socket) -> bool:
    """Whether the server has closed the connection. Nothing is read."""
    return _polled(client, select.POLLRDHUP)


def _polled(client: socket.socket, event: int) -> bool:
    poll = select.poll()
    poll.register(client, event)
    return bool(poll.poll(0))
