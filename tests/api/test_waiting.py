"""Requests that wait on purpose."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from placement.api.call import Call, current_call
from placement.api.waiting import Waiters
from tests.support.machine import PATIENCE_SECONDS

FOR_EVER = 10 * PATIENCE_SECONDS
THREADED = {"wsgi.multithread": True}


@pytest.fixture
def waiters(sqlite_cloud):
    sqlite_cloud.application.service.mirror.news()  # The first tells of the start.
    waiters = Waiters(sqlite_cloud.application.service.mirror.news, None)
    yield waiters
    waiters.stop()


@pytest.fixture
def start_waiting(waiters):
    """Begin a wait on another thread, and return its future once the first attempt is over."""
    pool = ThreadPoolExecutor(8)

    def start(attempt, environ=THREADED, seconds=FOR_EVER):
        tried = threading.Event()

        def noted():
            result = attempt()
            tried.set()
            return result

        def wait():
            current_call.set(Call(None, None, environ))
            return waiters.wait_for(noted, lambda news: news.any_write, seconds)

        future = pool.submit(wait)
        assert tried.wait(PATIENCE_SECONDS)
        return future

    yield start
    pool.shutdown(wait=False)


def test_a_write_wakes_every_waiter(sqlite_cloud, waiters, start_waiting):
    waiters.most = 3
    waits = [start_waiting(sqlite_cloud.providers) for _ in range(3)]

    host = sqlite_cloud.add_host()

    assert [wait.result(PATIENCE_SECONDS) for wait in waits] == [[host]] * 3


def test_without_a_write_nothing_is_tried_again(start_waiting):
    attempts = []

    wait = start_waiting(lambda: attempts.append(1), seconds=0.3)

    assert (wait.result(PATIENCE_SECONDS), attempts) == (None, [1])


def test_a_server_without_threads_answers_at_once(start_waiting):
    assert start_waiting(list, {"wsgi.multithread": False}).result(PATIENCE_SECONDS) == []


def test_a_wait_ends_when_its_client_goes_away(start_waiting):
    ours, theirs = socket.socketpair()
    with ours:
        wait = start_waiting(list, {**THREADED, "gunicorn.socket": ours})
        theirs.close()

        assert wait.result(PATIENCE_SECONDS) == []


def test_one_request_waits_on_a_threaded_server_until_it_stops(waiters, start_waiting):
    waits = [start_waiting(list), start_waiting(list)]
    assert next(as_completed(waits, PATIENCE_SECONDS)).result() == []
    assert not all(wait.done() for wait in waits)

    waiters.stop()

    assert [wait.result(PATIENCE_SECONDS) for wait in waits] == [[], []]
