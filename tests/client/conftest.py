import contextlib

import pytest

from placement.client import connect
from tests.support.web import served


@pytest.fixture
def client_of(monkeypatch):
    """A client of a WSGI application, over HTTP."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def start(application, prefix="", **options):
        url = stack.enter_context(served(application))
        return stack.enter_context(connect(url + prefix, "admin", **options))

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture
def cloud(sqlite_cloud):
    return sqlite_cloud


@pytest.fixture
def client(cloud, client_of):
    return client_of(cloud.application)
