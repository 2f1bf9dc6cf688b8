"""What the tests of faults expect again and again."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from unittest import mock

import pymysql

from tests.support.cloud import ANY_STATUS, Cloud, Reply, allocation_body, new_uuid
from tests.support.machine import PATIENCE_SECONDS

SEARCH = "/allocation_candidates?resources=VCPU:1"


def try_to_allocate(cloud: Cloud, host: str, consumer: str | None = None) -> Reply:
    body = allocation_body({host: {"VCPU": 1}})
    return cloud.put(f"/allocations/{consumer or new_uuid()}", body, status=ANY_STATUS)


def used_in_index(cloud: Cloud, host: str) -> int:
    """As a search sees it. The host must have a VCPU free."""
    return cloud.get(SEARCH).json["provider_summaries"][host]["resources"]["VCPU"]["used"]


def expect_outage(reply: Reply, code: str = "placement.database.unavailable") -> None:
    assert (reply.status, reply.error_code) == (503, code)
    assert int(reply.headers["Retry-After"]) > 0
    for secret in ("127.0.0.1", "SELECT", "UPDATE", "placement_test", "/dev/shm", "/tmp"):
        assert secret not in reply.text


def eventually(holds: Callable[[], object]) -> None:
    """For what another process does in its own time."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        assert time.monotonic() < deadline, "It never came to hold."
        time.sleep(0.02)


def wait_until_healthy(cloud: Cloud) -> None:
    eventually(lambda: cloud.get("/healthcheck", status=(200, 503)).status == 200)


@contextlib.contextmanager
def round_trips_to_mysql() -> Iterator[list[str]]:
    """Collects each text that this thread sends."""
    sent, query, thread = [], pymysql.Connection.query, threading.current_thread()

    def recorded(connection: pymysql.Connection, text: str, *rest: bool) -> int:
        if threading.current_thread() is thread:
            sent.append(text)
        return query(connection, text, *rest)

    with mock.patch.object(pymysql.Connection, "query", recorded):
        yield sent
