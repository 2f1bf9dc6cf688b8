"""PostgreSQL as it is deployed: behind PgBouncer, and with a standby that takes over."""

import contextlib
import signal
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.support import databases, machine
from tests.support.cloud import Cloud
from tests.support.databases import Engine
from tests.support.faults import SEARCH, expect_outage, try_to_allocate, used_in_index
from tests.support.racing import race, statuses
from tests.support.relay import Relay
from tests.support.services import LocalCloud

pytestmark = [pytest.mark.system, pytest.mark.parametrize("engine", ["postgresql"], indirect=True)]


@pytest.fixture
def folder() -> Iterator[Path]:
    with machine.scratch_folder() as name:
        yield Path(name)


def at_port(url: str, port: int) -> str:
    return sa.make_url(url).set(port=port).render_as_string()


@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_it_serves_through_pgbouncer(
    database_url: str, start_cloud: Callable[..., Cloud], folder: Path, mode: str
) -> None:
    port, account = machine.free_port(), machine.unprivileged("postgres", folder)
    (folder / "users").write_text('"postgres" ""\n')
    (folder / "ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={sa.make_url(database_url).port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = users\npool_mode = {mode}\nserver_round_robin = 1\n"
    )
    url, command = (
        at_port(database_url, port),
        [machine.find_program("pgbouncer", "pgbouncer"), "ini"],
    )
    with machine.daemon(command, folder / "log", Engine(mode, url).answers, **account):
        workers = [start_cloud(url) for _ in range(2)]
        host = workers[0].add_host(VCPU=50)
        claims = [partial(try_to_allocate, worker, host) for worker in workers] * 3

        replies = [reply for _ in range(8) for reply in race(*claims)]
        assert [used_in_index(worker, host) for worker in workers] == [48, 48]

        assert statuses(replies + race(*claims)) == {204: 50, 409: 4}


@contextlib.contextmanager
def standby_of(url: str, folder: Path) -> Iterator[str]:
    """A copy as of now, which stays in recovery and follows nobody."""
    backup, postgres = (
        machine.find_program(n, "postgresql") for n in ("pg_basebackup", "postgres")
    )
    account, port = machine.unprivileged("postgres", folder), machine.free_port()
    source = ["-h", "127.0.0.1", "-p", str(sa.make_url(url).port), "-U", "postgres"]
    machine.run([backup, *source, "-D", "data", "--checkpoint=fast", "--no-sync"], **account)
    machine.run(["touch", "data/standby.signal"], **account)
    command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", folder]
    command += ["--fsync=off", "--max-connections=300"]
    ready = Engine("postgresql", at_port(url, port)).answers
    with machine.daemon(command, folder / "log", ready, signal.SIGQUIT, **account):
        yield at_port(url, port)


def test_a_standby_is_not_read_until_it_is_promoted(
    database_url: str, start_cloud: Callable[..., LocalCloud], folder: Path
) -> None:
    with contextlib.closing(Relay(sa.make_url(database_url).port)) as relay:
        cloud = start_cloud(relay.in_front_of(database_url))
        host = cloud.add_host(VCPU=4)
        with standby_of(database_url, folder) as standby:
            cloud.allocate(host, VCPU=3)  # The standby never gets this.
            assert used_in_index(cloud, host) == 3

            hosts = f"host=127.0.0.1:{sa.make_url(standby).port}&host=127.0.0.1:{relay.target}"
            either = start_cloud(f"postgresql://postgres@/{sa.make_url(standby).database}?{hosts}")
            assert used_in_index(either, host) == 3

            relay.target = sa.make_url(standby).port
            relay.hang_up()
            expect_outage(cloud.get(SEARCH, status=503))
            expect_outage(try_to_allocate(cloud, host))
            with databases.connect(standby) as connection:
                assert connection.scalar(sa.text("SELECT pg_promote()"))

            assert used_in_index(cloud, host) == 0
            assert try_to_allocate(cloud, host).status == 204


def test_a_server_that_turns_read_only_still_answers_reads(
    database_url: str, start_cloud: Callable[..., LocalCloud]
) -> None:
    cloud = start_cloud(database_url)
    host, name = cloud.add_host(VCPU=4), sa.make_url(database_url).database
    with databases.connect(database_url) as connection:
        connection.execute(sa.text(f"ALTER DATABASE {name} SET default_transaction_read_only = on"))
    cloud.application.service.database.disconnect()

    expect_outage(try_to_allocate(cloud, host))
    assert used_in_index(cloud, host) == 0
