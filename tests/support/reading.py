"""For tests of the routes and commands that read a whole cloud."""

import contextlib
import logging
import threading
from collections.abc import Iterator
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, make_server

import click
import sqlalchemy as sa
from click.testing import CliRunner, Result

from placement.cli.main import main
from tests.support import databases
from tests.support.cloud import Cloud
from tests.support.services import LocalCloud

HOUR, DAY = 3600, 86400


def every(cloud: Cloud, path: str | None, key: str) -> list[Any]:
    """The items of all pages."""
    items = []
    while path:
        page = cloud.get(path).json
        items += page[key]
        path = page["next"]
    return items


def run_sql(cloud: LocalCloud, statement: str, **parameters: object) -> Any:
    """The first value that it returns, if any."""
    with databases.connect(cloud.database_url) as connection:
        result = connection.execute(sa.text(statement), parameters)
        return result.scalar() if result.returns_rows else None


def make_older(cloud: LocalCloud, seconds: float, *consumers: str) -> None:
    ageing = "UPDATE consumers SET created_at = created_at - :by, updated_at = updated_at - :by"
    for uuid in consumers:
        run_sql(cloud, f"{ageing} WHERE uuid = :uuid", by=seconds, uuid=uuid)


@contextlib.contextmanager
def recorded_statements() -> Iterator[list[str]]:
    """The SQL that this thread sends meanwhile. Others may still work for an earlier test."""
    statements: list[str] = []

    class Recorder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.getMessage().startswith(("SELECT", "INSERT", "UPDATE", "DELETE")):
                statements.append(record.getMessage())

    log, recorder = logging.getLogger("sqlalchemy.engine"), Recorder()
    level, thread = log.level, threading.get_ident()
    recorder.addFilter(lambda record: record.thread == thread)
    log.addHandler(recorder)
    log.setLevel(logging.INFO)
    try:
        yield statements
    finally:
        log.setLevel(level)
        log.removeHandler(recorder)


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextlib.contextmanager
def serving(cloud: LocalCloud) -> Iterator[dict[str, str]]:
    """Serve the cloud from a thread, and give the environment in which a command finds it."""
    with make_server("127.0.0.1", 0, cloud.application, handler_class=_QuietHandler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield {"PLACEMENT_URL": url, "PLACEMENT_TOKEN": "admin", "no_proxy": "127.0.0.1"}
        finally:
            server.shutdown()


def commands(
    command: click.Command = main, words: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], click.Command]]:
    """Every command and group, with the words that follow `placement`."""
    yield words, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            yield from commands(command.get_command(context, word), (*words, word))


def placement(
    cloud: LocalCloud, *arguments: object, status: int = 0, stdin: str | None = None
) -> Result:
    """Run a command against the cloud, over HTTP, and fail unless it exits with `status`."""
    __tracebackhide__ = True
    with serving(cloud) as env:
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, env, False)
    assert result.exit_code == status, result.output
    return result
