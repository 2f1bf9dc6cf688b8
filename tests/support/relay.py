"""A TCP relay on loopback, as a load balancer in front of a server that it can make fail."""

import contextlib
import socket
import threading

import sqlalchemy as sa


class Relay:
    def __init__(self, port: int) -> None:
        self.target: int | None = port
        """Where new connections go. With None they are closed at once."""
        self.silent = False
        """Take everything, and pass nothing on."""
        self.loses_commit = False
        """Pass on the next COMMIT, and hang up in place of its answer."""
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets: list[socket.socket] = []
        self.port: int = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def in_front_of(self, database_url: str) -> str:
        url = sa.make_url(database_url).set(port=self.port)
        if url.get_backend_name() == "mysql":  # Newer servers offer TLS, which would hide COMMIT.
            url = url.update_query_dict({"ssl_disabled": "true"})
        return url.render_as_string()

    def hang_up(self) -> None:
        while self._sockets:
            _close(self._sockets.pop())

    def close(self) -> None:
        _close(self._listener)
        self.hang_up()

    def _accept(self) -> None:
        while True:
            try:
                client, _ = self._listener.accept()
            except OSError:
                return
            try:
                if self.target is None:
                    raise ConnectionRefusedError
                server = socket.create_connection(("127.0.0.1", self.target))
            except OSError:
                _close(client)
                continue
            self._sockets += (client, server)
            committing = threading.Event()
            for ends in ((client, server), (server, client)):
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._pass, args=(*ends, committing), daemon=True).start()

    def _pass(
        self, source: socket.socket, sink: socket.socket, committing: threading.Event
    ) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                # PostgreSQL names the command in its answer, and MySQL's client in its request.
                if self.loses_commit and (committing.is_set() or b"C\0\0\0\x0bCOMMIT\0" in data):
                    self.loses_commit = False
                    break
                if self.loses_commit and data.endswith(b"\x03COMMIT"):
                    committing.set()
                if not self.silent:
                    sink.sendall(data)
        _close(source)
        _close(sink)


def _close(end: socket.socket) -> None:
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
