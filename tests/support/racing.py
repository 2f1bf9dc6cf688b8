"""Calls made at the same moment."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tests.support.cloud import Reply
from tests.support.machine import PATIENCE_SECONDS

T = TypeVar("T")


def race(*calls: Callable[[], T]) -> list[T]:
    """Release all calls from one barrier, each in a thread. Results are in the calls' order.

    race(*(partial(cloud.put, path, body, status=ANY_STATUS) for path in paths))
    """
    barrier = threading.Barrier(len(calls), timeout=PATIENCE_SECONDS)

    def when_all_are_ready(call: Callable[[], T]) -> T:
        barrier.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(when_all_are_ready, calls))


def statuses(replies: Iterable[Reply]) -> Counter[int]:
    """How many replies had each status. It compares equal to a dict."""
    return Counter(reply.status for reply in replies)
