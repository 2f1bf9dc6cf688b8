"""A Galera cluster of real MariaDB nodes on loopback. It takes some seconds to start.

with running_cluster() as cluster:
    workers = [start_cloud(url) for url in cluster.create_database()]
    cluster.nodes[2].kill()
"""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import sqlalchemy as sa

from tests.support import machine
from tests.support.databases import Engine, connect

_PROVIDER = "/usr/lib/galera/libgalera_smm.so"
# The defaults take half a minute to give up on a dead node.
_IMPATIENT = "evs.suspect_timeout=PT3S;evs.inactive_timeout=PT6S;evs.install_timeout=PT4S"


class Node(Engine):
    process: subprocess.Popen[bytes]

    def __init__(self) -> None:
        self.port, self.group_port = machine.free_port(), machine.free_port()
        self.url = f"mysql+pymysql://root@127.0.0.1:{self.port}/"
        super().__init__("mariadb", self.url)

    def status(self, name: str) -> str | None:
        """A status variable such as `wsrep_cluster_size`, or None if the node is down."""
        with contextlib.suppress(sa.exc.DBAPIError), connect(self.url) as connection:
            return connection.execute(sa.text("SHOW STATUS LIKE :name"), {"name": name}).one()[1]
        return None

    def is_synced(self) -> bool:
        return self.status("wsrep_local_state_comment") == "Synced"

    def wait_for(self, name: str, value: str) -> None:
        deadline = time.monotonic() + machine.PATIENCE_SECONDS
        while self.status(name) != value:
            assert time.monotonic() < deadline, f"{name} is {self.status(name)}, not {value}"
            time.sleep(0.05)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Cluster:
    def __init__(self, nodes: list[Node]) -> None:
        self.nodes = nodes

    def create_database(self) -> list[str]:
        """One new database without tables, as each node's URL for it."""
        name = sa.make_url(self.nodes[0].create_database()).database
        for node in self.nodes:
            with connect(node.url) as connection:  # Returns once the node has caught up.
                connection.execute(sa.text("SET wsrep_sync_wait = 1"))
                connection.execute(sa.text("SELECT COUNT(*) FROM mysql.db"))
        return [f"{node.url}{name}" for node in self.nodes]


@contextlib.contextmanager
def running_cluster(size: int = 3) -> Iterator[Cluster]:
    if not os.path.exists(_PROVIDER):
        machine.missing("Galera", "apt-get install galera-4")
    for program in ("rsync", "lsof"):  # A joining node gets its data with these.
        machine.find_program(program, program)
    nodes = [Node() for _ in range(size)]
    with contextlib.ExitStack() as stack:
        for node in nodes:
            folder = Path(stack.enter_context(machine.scratch_folder()))
            seed = None if node is nodes[0] else nodes[0]
            node.process = stack.enter_context(_running(node, seed, folder))
        yield Cluster(nodes)


def _running(
    node: Node, seed: Node | None, folder: Path
) -> contextlib.AbstractContextManager[subprocess.Popen[bytes]]:
    """Without a `seed` to join, the node founds the cluster."""
    install, mariadbd = (
        machine.find_program(name, "mariadb-server") for name in ("mariadb-install-db", "mariadbd")
    )
    account = machine.unprivileged("mysql", folder)
    common = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"]
    common += ["--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0"]
    if seed:
        machine.run(["mkdir", folder / "data"], **account)
    else:
        open_root = "--auth-root-authentication-method=normal"
        machine.run([install, *common, open_root, "--skip-test-db"], **account)
    provider_options = [
        f"gmcast.listen_addr=tcp://127.0.0.1:{node.group_port}",
        f"ist.recv_addr=127.0.0.1:{machine.free_port()}",
        "gcache.size=16M",
        _IMPATIENT,
    ]
    command = [
        *(mariadbd, *common, "--bind-address=127.0.0.1", f"--port={node.port}"),
        *(f"--socket={folder}/socket", "--character-set-server=utf8mb4"),
        *("--binlog-format=ROW", "--innodb-autoinc-lock-mode=2"),
        *("--wsrep-on=ON", f"--wsrep-provider={_PROVIDER}", "--wsrep-sst-method=rsync"),
        f"--wsrep-provider-options={';'.join(provider_options)}",
        f"--wsrep-cluster-address=gcomm://{f'127.0.0.1:{seed.group_port}' if seed else ''}",
        f"--wsrep-node-name=node{node.port}",
        f"--wsrep-node-address=127.0.0.1:{node.group_port}",
        f"--wsrep-sst-receive-address=127.0.0.1:{machine.free_port()}",
    ]
    return machine.daemon(command, folder / "log", node.is_synced, signal.SIGKILL, **account)
