"""How long a client may keep the server waiting, on a clock that the test moves."""

import socket
from types import SimpleNamespace

import pytest

from placement.wsgi import connection
from placement.wsgi.connection import ClientLimits, Connection

LIMITS = ClientLimits(stall_seconds=20, idle_seconds=2, head_bytes=10_000)


class Link:
    """Each time that the server waits, a second passes, and the client sends its next piece."""

    def __init__(self, monkeypatch):
        ours, self.client = socket.socketpair()
        self.server, self.seconds, self.pieces = Connection(ours, LIMITS), 0, iter(())
        poll = SimpleNamespace(register=lambda *_: None, poll=self._pass_a_second)
        monkeypatch.setattr(connection.select, "poll", lambda: poll)
        monkeypatch.setattr(connection, "time", SimpleNamespace(monotonic=lambda: self.seconds))

    def _pass_a_second(self, _):
        self.seconds += 1
        self.client.sendall(next(self.pieces, b""))

    def read_until_dropped(self, pieces):
        self.pieces = iter(pieces)
        return b"".join(iter(lambda: self.server.recv(8192), b""))


@pytest.fixture
def link(monkeypatch):
    link = Link(monkeypatch)
    with link.server, link.client:
        yield link


def test_a_client_that_trickles_is_dropped_about_as_soon_as_a_silent_one(link):
    with link.server.reading_head():
        link.read_until_dropped([b"x"] * 1000)

    assert 20 <= link.seconds <= 22


def test_a_slow_body_may_take_any_time_but_earns_no_longer_stall(link):
    with link.server.reading_head():
        pass

    body = link.read_until_dropped([b"x" * 2048] * 100)

    assert (len(body), link.seconds) == (204_800, 120)


@pytest.mark.parametrize(("pieces", "seconds"), [([], 2), ([b"GET"], 21)])
def test_between_requests_the_wait_is_short_until_the_next_one_begins(link, pieces, seconds):
    with link.server.reading_head():
        pass

    with link.server.reading_head():
        link.read_until_dropped(pieces)

    assert link.seconds == seconds


def test_a_client_that_reads_nothing_is_dropped(link):
    with pytest.raises(ConnectionResetError):
        link.server.sendall(bytes(2**23))

    assert link.seconds == 20
