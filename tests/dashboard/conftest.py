"""One Chromium and one server. Each test gets a new tab on an empty cloud."""

from collections.abc import Callable, Iterator

import pytest
from playwright.sync_api import BrowserContext, expect, sync_playwright

from tests.support import databases, machine
from tests.support.browser import CHROMIUM_FLAGS, Tab
from tests.support.databases import Engine
from tests.support.services import Server, running_server, write_config

_TIMEOUT_MS = 30_000


@pytest.fixture(scope="session")
def browser() -> Iterator[BrowserContext]:
    chromium = machine.find_program("chromium", "chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        context = launched.new_context()
        context.set_default_timeout(_TIMEOUT_MS)
        expect.set_options(timeout=_TIMEOUT_MS)
        yield context
        launched.close()


@pytest.fixture(scope="session")
def shared_server(
    engine_of: Callable[[str], Engine], tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Server]:
    url = engine_of("sqlite").create_database()
    config_file = write_config(tmp_path_factory.mktemp("dashboard"), url)
    with running_server(config_file, threads=16) as running:
        yield running


@pytest.fixture
def server(shared_server: Server) -> Server:
    with databases.connect(shared_server.database_url) as connection:
        databases.empty(connection)
    return shared_server


@pytest.fixture
def tab(browser: BrowserContext, server: Server) -> Iterator[Tab]:
    """The test fails if the tab logs anything unexpected, or calls any other server."""
    opened = Tab(browser.new_page(), server.url)
    yield opened
    opened.page.close()
    assert opened.surprises() == []
