"""Private database servers on loopback. Unless asked, they trade durability for speed."""

import contextlib
import itertools
import secrets
import signal
import tempfile
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from placement.store.tables import metadata
from tests.support import machine

KINDS = ("sqlite", "postgresql", "mariadb")

_numbers = itertools.count()


class Engine:
    """A running database server, or for SQLite a folder."""

    def __init__(self, kind: str, url_prefix: str) -> None:
        self.kind = kind
        self._url_prefix = url_prefix

    def create_database(self) -> str:
        """The URL of a new database without tables."""
        name = f"placement{next(_numbers)}"
        if self.kind != "sqlite":
            with connect(self._url_prefix, isolation_level="AUTOCOMMIT") as connection:
                connection.execute(sa.text(f"CREATE DATABASE {name}"))
        return self._url_prefix + name

    def answers(self) -> bool:
        try:
            with connect(self._url_prefix):
                return True
        except sa.exc.OperationalError:
            return False


@contextlib.contextmanager
def running_engine(kind: str, durable: bool = False) -> Iterator[Engine]:
    """A `durable` server flushes each commit to a disk, as one in production does."""
    start = {"sqlite": _sqlite, "postgresql": _postgresql, "mariadb": _mariadb}[kind]
    place = tempfile.TemporaryDirectory() if durable else machine.scratch_folder()
    with place as folder, start(Path(folder), durable) as engine:
        yield engine


@contextlib.contextmanager
def connect(url: str, **options: object) -> Iterator[sa.Connection]:
    """A transaction behind the service's back, committed when the block ends."""
    with sa.create_engine(url, poolclass=sa.NullPool, **options).begin() as connection:
        yield connection


def empty(connection: sa.Connection) -> None:
    """Return a database to how the service first found it, and make every worker notice."""
    tables = metadata.tables
    connection.execute(tables["providers"].update().values(parent_uuid=None))
    for table in reversed(metadata.sorted_tables):
        if table.name in ("traits", "resource_classes"):
            custom = table.c.name.startswith("CUSTOM_", autoescape=True)
            connection.execute(table.delete().where(custom))
        elif table.name == "write_lanes":
            connection.execute(
                table.update().values(seq=table.c.seq + 1, token=secrets.token_hex(8))
            )
        else:
            connection.execute(table.delete())


@contextlib.contextmanager
def _sqlite(folder: Path, durable: bool) -> Iterator[Engine]:
    yield Engine("sqlite", f"sqlite:///{folder}/")


@contextlib.contextmanager
def _postgresql(folder: Path, durable: bool) -> Iterator[Engine]:
    initdb, postgres = (machine.find_program(n, "postgresql") for n in ("initdb", "postgres"))
    account = machine.unprivileged("postgres", folder)
    data = f"--pgdata={folder}/data"
    # A linguistic collation, as most installations have, shows up any reliance on byte order.
    locale = ["--encoding=UTF8", "--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en"]
    machine.run([initdb, data, "--username=postgres", "--auth=trust", "-N", *locale], **account)
    port = machine.free_port()
    command = [postgres, "-D", folder / "data", "-h", "127.0.0.1", "-p", str(port), "-k", folder]
    command += [f"--fsync={'on' if durable else 'off'}", "--max-connections=300"]
    engine = Engine("postgresql", f"postgresql+psycopg://postgres@127.0.0.1:{port}/")
    with machine.daemon(command, folder / "log", engine.answers, signal.SIGINT, **account):
        yield engine


@contextlib.contextmanager
def _mariadb(folder: Path, durable: bool) -> Iterator[Engine]:
    install, mariadbd = (
        machine.find_program(name, "mariadb-server") for name in ("mariadb-install-db", "mariadbd")
    )
    account = machine.unprivileged("mysql", folder)
    # Servers that share a tmpdir delete each other's temporary tables when they start.
    common = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"]
    if not durable:
        common += ["--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0"]
    machine.run(
        [install, *common, "--auth-root-authentication-method=normal", "--skip-test-db"], **account
    )
    port = machine.free_port()
    command = [mariadbd, *common, "--bind-address=127.0.0.1", f"--port={port}"]
    command += [f"--socket={folder}/socket", "--character-set-server=utf8mb4"]
    engine = Engine("mariadb", f"mysql+pymysql://root@127.0.0.1:{port}/")
    with machine.daemon(command, folder / "log", engine.answers, **account):
        yield engine
