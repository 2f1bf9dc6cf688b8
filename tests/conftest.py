"""Fixtures. A database server starts only when a selected test first needs it.

- `cloud`: an empty service, once on each database. `second_worker` shares its database.
- `sqlite_cloud`: the same on SQLite alone, for rules that do not touch storage.
- `start_cloud`, `start_server`: a service with other settings, in process or under gunicorn.
- `engine`, `database_url`: each database server, and a database on it without tables.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support import databases, machine
from tests.support.cloud import new_uuid
from tests.support.databases import Engine
from tests.support.services import Conf, LocalCloud, Server, running_server, write_config


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    for item in items:
        chosen = item.callspec.params if hasattr(item, "callspec") else {}
        if chosen.get("engine") == "mariadb" or "browser" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def _private_environment(
    monkeypatch: pytest.MonkeyPatch, tmp_path_factory: pytest.TempPathFactory
) -> None:
    machine.isolate_environment(monkeypatch, tmp_path_factory.getbasetemp() / new_uuid())


@pytest.fixture(scope="session")
def engine_of() -> Iterator[Callable[[str], Engine]]:
    """`engine_of("postgresql")` is this run's server of that kind."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda kind: stack.enter_context(databases.running_engine(kind)))


@pytest.fixture(params=databases.KINDS)
def engine(request: pytest.FixtureRequest, engine_of: Callable[[str], Engine]) -> Engine:
    return engine_of(request.param)


@pytest.fixture
def database_url(engine: Engine) -> str:
    return engine.create_database()


@pytest.fixture(scope="session")
def emptied_cloud(
    engine_of: Callable[[str], Engine], tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Callable[[str], LocalCloud]]:
    """Emptying one service for each test is much quicker than starting another."""

    @functools.cache
    def start(kind: str) -> tuple[LocalCloud, sa.Engine]:
        url = engine_of(kind).create_database()
        cloud = LocalCloud(write_config(tmp_path_factory.mktemp(kind), url))
        stack.callback(cloud.close)
        back_door = sa.create_engine(url, pool_pre_ping=True)
        stack.callback(back_door.dispose)
        return cloud, back_door

    def emptied(kind: str) -> LocalCloud:
        cloud, back_door = start(kind)
        with back_door.begin() as connection:
            databases.empty(connection)
        return cloud.with_headers({})

    with contextlib.ExitStack() as stack:
        yield emptied


@pytest.fixture
def cloud(engine: Engine, emptied_cloud: Callable[[str], LocalCloud]) -> LocalCloud:
    return emptied_cloud(engine.kind)


@pytest.fixture
def sqlite_cloud(emptied_cloud: Callable[[str], LocalCloud]) -> LocalCloud:
    return emptied_cloud("sqlite")


@pytest.fixture
def second_worker(cloud: LocalCloud, start_cloud: Callable[..., LocalCloud]) -> LocalCloud:
    return start_cloud(cloud.database_url)


@pytest.fixture
def configure(
    engine_of: Callable[[str], Engine], tmp_path_factory: pytest.TempPathFactory
) -> Callable[..., Path]:
    """Write a `placement.conf` in a folder of its own. Without a URL it gets a new SQLite file."""

    def write(
        database_url: str | None = None,
        *,
        conf: Conf | None = None,
        policy: Mapping[str, str] | None = None,
    ) -> Path:
        url = database_url or engine_of("sqlite").create_database()
        return write_config(tmp_path_factory.mktemp("conf"), url, conf, policy)

    return write


@pytest.fixture
def start_cloud(configure: Callable[..., Path]) -> Iterator[Callable[..., LocalCloud]]:
    """A worker in this process. It takes the arguments of `configure`.

    start_cloud(conf={"limits": {"max_tree_depth": 2}}, policy={"placement:usages": "@"})
    """

    def start(database_url: str | None = None, **settings: object) -> LocalCloud:
        cloud = LocalCloud(configure(database_url, **settings))
        stack.callback(cloud.close)
        return cloud

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture
def start_server(configure: Callable[..., Path]) -> Iterator[Callable[..., Server]]:
    """Real processes, which take seconds to start. It also takes the arguments of `configure`.

    start_server(database_url, workers=2, threads=4)
    """

    def start(
        database_url: str | None = None,
        *,
        workers: int = 1,
        threads: int = 1,
        env: Mapping[str, str] | None = None,
        **settings: object,
    ) -> Server:
        config_file = configure(database_url, **settings)
        return stack.enter_context(running_server(config_file, workers, threads, env))

    with contextlib.ExitStack() as stack:
        yield start
