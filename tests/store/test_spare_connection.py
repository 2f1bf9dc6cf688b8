"""A connection that is kept between transactions behaves as if it had been in the pool."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from placement.store.db.connections import DatabaseSettings
from placement.store.db.database import Database
from tests.support.machine import PATIENCE_SECONDS

pytestmark = pytest.mark.parametrize("engine", ["postgresql"], indirect=True)

SESSION = select(func.pg_backend_pid())


@contextlib.contextmanager
def opened(url, **settings):
    store = Database(DatabaseSettings(url, **settings))
    yield store
    store.disconnect()


def session(tx):
    return tx.rows(SESSION)[0][0]


def test_a_connection_is_kept_until_the_engine_is_disposed_of(database_url):
    with opened(database_url) as store:
        first = store.read_autocommit(session)
        assert store.engine.pool.checkedout() == 1
        assert store.write(session) == first

        store.engine.dispose()

        assert store.read_autocommit(session) != first


def test_a_kept_connection_is_recycled(database_url):
    with opened(database_url, connection_recycle_time=0) as store:
        assert store.read_autocommit(session) != store.read_autocommit(session)


def test_no_connection_is_kept_while_another_thread_is_at_work(database_url):
    began, may_end = threading.Event(), threading.Event()

    def lingering(tx):
        began.set()
        may_end.wait(PATIENCE_SECONDS)

    with opened(database_url) as store, ThreadPoolExecutor() as pool:
        pool.submit(store.read_autocommit, lingering)
        assert began.wait(PATIENCE_SECONDS)
        store.read_autocommit(session)
        checked_out = store.engine.pool.checkedout()
        may_end.set()

    assert checked_out == 1
