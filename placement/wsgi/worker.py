"""A gunicorn worker that gives each connection a thread.

In gunicorn's own threaded worker a stalled client holds one of a few threads for as long as it
likes, and closing a connection can block the thread that accepts the others. Here whatever
waits, for a client, a lock or an event, holds only its own sleeping thread.
"""

import os
import select
import signal
import socket
import threading
import time
from contextlib import AbstractContextManager
from contextvars import ContextVar

from gunicorn.http.body import ChunkedReader
from gunicorn.http.message import Request
from gunicorn.workers.base_async import AsyncWorker

from placement.wsgi.connection import Connection

_MOST_DISCARDED_BYTES = 2**16
_STOPS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)

_connection: ContextVar[Connection] = ContextVar("connection")


def hold_stops_while_forking() -> None:
    """Until a new worker has its own handlers, the arbiter's would swallow a signal to stop."""
    os.register_at_fork(
        before=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS),
        after_in_parent=lambda: signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS),
    )


class ThreadPerConnection(AsyncWorker):  # type: ignore[misc]
    """The base class speaks HTTP on one connection, and leaves the concurrency to a subclass.

    `self.app` is the `Gunicorn` of `placement.wsgi.server`, and `self.wsgi` our application.
    """

    alive: bool

    def init_signals(self) -> None:
        super().init_signals()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)

    def run(self) -> None:
        (listener,) = self.sockets
        listener.setblocking(False)
        self._open: set[Connection] = set()
        while self.alive and self.ppid == os.getppid():
            self.notify()
            if len(self._open) >= self.worker_connections:
                time.sleep(0.05)  # New connections go to another worker, or queue in the kernel.
            elif select.select([listener], [], [], 0.25)[0]:
                self._accept(listener)
        self.alive = False
        self.wsgi.service.waiters.stop()
        deadline = time.monotonic() + self.cfg.graceful_timeout
        while self._open and time.monotonic() < deadline:
            self.notify()
            time.sleep(0.05)

    def timeout_ctx(self) -> AbstractContextManager[None]:
        return _connection.get().reading_head()

    def handle_request(self, listener_name: object, request: Request, *rest: object) -> None:
        if isinstance(request.body.reader, ChunkedReader):
            request.force_close()  # After a bad chunk, nothing says where the next request starts.
        super().handle_request(listener_name, request, *rest)
        # The base class would discard an unread body of any size to reach the next request.
        if len(request.body.read(_MOST_DISCARDED_BYTES)) == _MOST_DISCARDED_BYTES:
            raise StopIteration  # This is how a gunicorn worker closes a connection.

    def _accept(self, listener: socket.socket) -> None:
        try:
            accepted, address = listener.accept()
        except (BlockingIOError, ConnectionAbortedError):
            return  # Another worker took it, or the client gave up.
        connection = Connection(accepted, self.app.client_limits)
        self._open.add(connection)
        try:
            arguments = (listener, connection, address)
            threading.Thread(target=self._serve, args=arguments, daemon=True).start()
        except RuntimeError as error:  # The system allows no more threads.
            self.log.warning("A connection was closed unanswered: %s", error)
            self._open.remove(connection)
            os.close(connection.detach())

    def _serve(self, listener: socket.socket, connection: Connection, address: object) -> None:
        _connection.set(connection)
        try:
            self.handle(listener, connection, address)
        finally:
            self._open.remove(connection)
