"""PostgreSQL as it is deployed: a primary with a streaming standby, and PgBouncer."""

import contextlib
import signal
from collections.abc import Iterator, Sequence
from pathlib import Path

import sqlalchemy as sa

from tests.support import databases, machine
from tests.support.databases import Engine
from tests.support.faults import eventually


class Node:
    """A server whose data begins as a copy of the one at `source_url`."""

    def __init__(self, source_url: str, folder: Path) -> None:
        self.port, self._folder = machine.free_port(), folder
        self.url = _at_port(source_url, self.port)
        self._account = machine.unprivileged("postgres", folder)
        self._running = contextlib.ExitStack()
        backup = [machine.find_program("pg_basebackup", "postgresql"), "-D", "data", "--no-sync"]
        source = ["-h", "127.0.0.1", "-p", str(sa.make_url(source_url).port), "-U", "postgres"]
        machine.run([*backup, *source, "--checkpoint=fast"], **self._account)

    def start(self, following: "Node | None" = None) -> None:
        command = [machine.find_program("postgres", "postgresql"), "-D", "data", "-h", "127.0.0.1"]
        command += ["-p", str(self.port), "-k", str(self._folder)]
        command += ["--fsync=off", "--max-connections=300", "--wal-retrieve-retry-interval=50ms"]
        if following:
            machine.run(["touch", "data/standby.signal"], **self._account)
            command += [f"--primary-conninfo=host=127.0.0.1 port={following.port} user=postgres"]
        ready, log = Engine("postgresql", self.url).answers, self._folder / "log"
        self._running.enter_context(
            machine.daemon(command, log, ready, signal.SIGINT, **self._account)
        )

    def stop(self) -> None:
        self._running.close()

    def promote(self) -> None:
        with databases.connect(self.url) as connection:
            assert connection.scalar(sa.text("SELECT pg_promote()"))

    def has_standby(self) -> bool:
        streaming = sa.text("SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'")
        with databases.connect(self.url) as connection:
            return bool(connection.scalar(streaming))


@contextlib.contextmanager
def primary_and_standby(database_url: str) -> Iterator[tuple[Node, Node]]:
    """Two new servers, which both have that database."""
    with contextlib.ExitStack() as stack:
        nodes: list[Node] = []
        for _ in range(2):
            folder = Path(stack.enter_context(machine.scratch_folder()))
            node = Node(nodes[0].url if nodes else database_url, folder)
            stack.callback(node.stop)
            node.start(*nodes)
            nodes.append(node)
        eventually(nodes[0].has_standby)
        yield nodes[0], nodes[1]


def switch_over(primary: Node, standby: Node) -> None:
    """Promote the standby, and bring the old primary back as a standby of that."""
    primary.stop()
    standby.promote()
    primary.start(following=standby)
    eventually(standby.has_standby)


@contextlib.contextmanager
def pgbouncer(database_url: str, mode: str = "transaction") -> Iterator[str]:
    """Gives the URL of that database through PgBouncer."""
    with machine.scratch_folder() as name:
        folder, port = Path(name), machine.free_port()
        account = machine.unprivileged("postgres", folder)
        (folder / "users").write_text('"postgres" ""\n')
        (folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={sa.make_url(database_url).port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = trust\nauth_file = users\npool_mode = {mode}\nserver_round_robin = 1\n"
            "server_login_retry = 1\n"
        )
        url = _at_port(database_url, port)
        command = [machine.find_program("pgbouncer", "pgbouncer"), "ini"]
        with machine.daemon(command, folder / "log", Engine(mode, url).answers, **account):
            yield url


def url_of_several(urls: Sequence[str]) -> str:
    hosts = "&".join(f"host=127.0.0.1:{sa.make_url(url).port}" for url in urls)
    return f"postgresql://postgres@/{sa.make_url(urls[0]).database}?{hosts}"


def _at_port(url: str, port: int) -> str:
    return sa.make_url(url).set(port=port).render_as_string()
