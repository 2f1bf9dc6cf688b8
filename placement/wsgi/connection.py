"""A client's socket, which drops a client that stalls."""

import contextlib
import errno
import select
import socket
import struct
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from gunicorn.http.errors import LimitRequestLine

T = TypeVar("T")

_SLOWEST_BYTES_A_SECOND = 1024
_LINGER_SECONDS = 2


class ClientLimits(NamedTuple):
    stall_seconds: float
    """How long a client may keep the server waiting during a request or its reply."""
    idle_seconds: float
    """How long a connection is kept open between requests."""
    head_bytes: int
    """The size of a request's line and headers together."""


class Connection(socket.socket):
    """Each request has an allowance of time that the server will spend waiting for the client.

    Every byte that moves earns some of it back, up to `stall_seconds`. So a client that stops or
    trickles is dropped, and a large body on a slow link is not. To gunicorn, a dropped client
    looks like one that has hung up.
    """

    def __init__(self, accepted: socket.socket, limits: ClientLimits) -> None:
        super().__init__(accepted.family, accepted.type, accepted.proto, accepted.detach())
        self.setblocking(False)
        self._limits = limits
        self._allowance = limits.stall_seconds
        self._head_bytes: int | None = 0  # None once the headers have been read.
        self._dropped = False

    @contextlib.contextmanager
    def reading_head(self) -> Iterator[None]:
        """Read each request's line and headers within this."""
        if self._head_bytes is None:  # This is not the connection's first request.
            self._allowance, self._head_bytes = self._limits.idle_seconds, 0
        yield
        self._allowance, self._head_bytes = self._limits.stall_seconds, None

    def recv(self, size: int, flags: int = 0, /) -> bytes:
        try:
            data = self._when_ready(select.POLLIN, super().recv, size, flags)
        except ConnectionError:
            return b""
        if self._head_bytes == 0:  # The connection is no longer idle.
            self._allowance = self._limits.stall_seconds
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            if self._head_bytes > self._limits.head_bytes:
                raise LimitRequestLine(self._head_bytes, self._limits.head_bytes)
        self._earn(len(data))
        return data

    def sendall(self, data: Any, flags: int = 0, /) -> None:
        rest = memoryview(data)
        while rest:
            try:
                sent = self._when_ready(select.POLLOUT, self.send, rest, flags)
            except ConnectionError:
                # Reset on close, or the kernel would keep the unread reply for minutes.
                self.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                raise
            self._earn(sent)
            rest = rest[sent:]

    def close(self) -> None:
        """Wait briefly for the client to close first (RFC 9112, section 9.6).

        Closing with input unread sends a reset, which can destroy a reply that is on its way.
        """
        deadline = time.monotonic() + _LINGER_SECONDS
        with contextlib.suppress(OSError):
            self.shutdown(socket.SHUT_WR)
            while not self._dropped and (left := deadline - time.monotonic()) > 0:
                self.settimeout(left)
                if not super().recv(2**16):
                    break
        super().close()

    def _when_ready(self, event: int, transfer: Callable[..., T], *arguments: object) -> T:
        while not self._dropped:
            with contextlib.suppress(BlockingIOError):
                return transfer(*arguments)
            self._dropped = self._allowance <= 0
            if not self._dropped:
                self._wait(event)
        raise ConnectionResetError(errno.ECONNRESET, "The client stalled.")

    def _wait(self, event: int) -> None:
        # Linux reports room to write only once a third of the buffer is free, which may take a
        # slow reader longer than the allowance. So the caller tries again every second.
        poll, began = select.poll(), time.monotonic()
        poll.register(self, event)
        poll.poll(1000 * min(self._allowance, 1))
        self._allowance -= time.monotonic() - began

    def _earn(self, count: int) -> None:
        earned = count / _SLOWEST_BYTES_A_SECOND
        self._allowance = min(self._allowance + earned, self._limits.stall_seconds)
