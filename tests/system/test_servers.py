"""Under the servers that operators use, with several processes and threads."""

import contextlib
import http.client
import json
import os
import resource
import signal
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
import sqlalchemy as sa

from placement.store import tables
from tests.support import databases, machine
from tests.support.claims import claim_body
from tests.support.cloud import new_uuid
from tests.support.databases import Engine
from tests.support.environments import cached_environment
from tests.support.faults import eventually, expect_outage, try_to_allocate, used_in_index
from tests.support.metrics import scrape
from tests.support.racing import race, statuses
from tests.support.services import RemoteCloud, Server
from tests.support.serving import has_reply, raw_request, send_and_stall

pytestmark = pytest.mark.system

UWSGI_INI = Path(__file__).parents[2] / "docs" / "uwsgi.ini"
WSGI = "placement.wsgi.api:application"


class Running(NamedTuple):
    cloud: RemoteCloud
    database_url: str
    pid: int
    wait: Callable[[float], int]
    log: Path


def command_for(kind: str, config_file: Path, port: int) -> list[object]:
    address = f"127.0.0.1:{port}"
    if kind == "serve":
        return [machine.SCRIPTS / "placement", "serve", f"--port={port}", "--workers=3"]
    if kind == "gunicorn":
        options = ["--workers=3", "--threads=4", "--limit-request-line=0", f"--bind={address}"]
        return [machine.SCRIPTS / "gunicorn", *options, WSGI]
    # The manual's own file, but for where things are.
    ini = UWSGI_INI.read_text().replace("127.0.0.1:8778", address)
    ini = ini.replace("/opt/placement", sys.prefix).replace(
        "/etc/placement", str(config_file.parent)
    )
    config_file.with_name("uwsgi.ini").write_text(ini)
    uwsgi = cached_environment("uwsgi", ["uwsgi"]) / "uwsgi"
    return [uwsgi, "--ini", "uwsgi.ini", *kind.split()[1:]]


@pytest.fixture(params=["uwsgi", "uwsgi --lazy-apps", "gunicorn", "serve"])
def running(
    request: pytest.FixtureRequest, configure: Callable[..., Path], engine_of: Callable[..., Engine]
) -> Iterator[Running]:
    kind, port = request.param, machine.free_port()
    url = engine_of("postgresql").create_database()
    config_file = configure(url)
    folder = config_file.parent
    cloud = RemoteCloud(f"http://127.0.0.1:{port}{'/placement' * kind.startswith('uwsgi')}")
    places = dict.fromkeys(("OS_PLACEMENT_CONFIG_DIR", "HOME", "XDG_RUNTIME_DIR"), str(folder))
    command, env = command_for(kind, config_file, port), {**os.environ, **places}
    with machine.daemon(command, folder / "log", cloud.answers, cwd=folder, env=env) as process:
        yield Running(cloud, url, process.pid, process.wait, folder / "log")


def test_a_server_races_counts_and_stops_as_it_should(running: Running) -> None:
    """In one test, since a server takes seconds to start."""
    keeps_its_prefix_and_takes_long_lines(running.cloud)
    never_over_commits_and_counts_across_workers(running.cloud)
    claims_nothing_for_a_waiter_that_has_gone(running)
    lets_no_waiters_take_every_thread(running.cloud)
    finishes_requests_in_flight_on_sigterm(running)


def keeps_its_prefix_and_takes_long_lines(cloud: RemoteCloud) -> None:
    made = cloud.post("/resource_providers", {"name": "cn1"})
    path, zones = f"/resource_providers/{made.json['uuid']}", [new_uuid() for _ in range(1000)]
    cloud.set_aggregates(made.json["uuid"], zones[-1:])

    assert made.headers["Location"] == cloud.url + path
    assert made.json["links"][0]["href"] == urlsplit(cloud.url).path + path
    assert cloud.providers(f"member_of=in:{','.join(zones)}") == [made.json["uuid"]]
    if urlsplit(cloud.url).path:
        assert cloud.get("", headers={"X-Auth-Token": None}).json["versions"]


def never_over_commits_and_counts_across_workers(cloud: RemoteCloud) -> None:
    host = cloud.add_host(VCPU=100)
    claims = [partial(try_to_allocate, cloud, host)] * 12

    replies = [reply for _ in range(8) for reply in race(*claims)]
    assert race(*[partial(used_in_index, cloud, host)] * 12) == [96] * 12
    replies += race(*claims)

    assert statuses(replies) == {204: 100, 409: 8}

    def counted() -> tuple[float, float]:
        total = partial(scrape(cloud), "placement_requests_total", method="PUT")
        return total(status="204"), total(status="409")

    eventually(lambda: counted() == (100, 8))  # A request is counted after its reply.
    assert set(race(*[counted] * 12)) == {(100, 8)}


def claims_nothing_for_a_waiter_that_has_gone(running: Running) -> None:
    cloud, host = running.cloud, running.cloud.add_host()
    path = f"{urlsplit(cloud.url).path}/ext/claims/{new_uuid()}"
    body = json.dumps(claim_body("resources=PGPU:1", wait=3600))
    send_and_stall(cloud.url, raw_request("PUT", path, body)).close()

    # A request is logged when it ends, which is in an hour unless the server sees that it has gone.
    eventually(lambda: f'{path}" status: 409' in running.log.read_text())

    cloud.set_inventories(host, PGPU=1)
    assert cloud.usages(host) == {"PGPU": 0}


def lets_no_waiters_take_every_thread(cloud: RemoteCloud) -> None:
    cursor = cloud.get("/ext/events").json["cursor"]
    request = raw_request("GET", f"{urlsplit(cloud.url).path}/ext/events?after={cursor}&wait=30")
    with contextlib.ExitStack() as stack:
        followers = [stack.enter_context(send_and_stall(cloud.url, request)) for _ in range(60)]

        assert cloud.candidates("resources=PGPU:1")
        assert not all(map(has_reply, followers))

        cloud.add_host()
        assert {follower.recv(12)[-3:] for follower in followers} == {b"200"}


def finishes_requests_in_flight_on_sigterm(running: Running) -> None:
    cloud, host = running.cloud, running.cloud.add_host(VCPU=1)
    address, name = urlsplit(cloud.url), json.dumps({"name": "renamed"})
    headers = {"X-Auth-Token": "admin", "Content-Type": "application/json"}
    waiting = sa.text("SELECT count(*) FROM pg_locks WHERE NOT granted")
    with contextlib.closing(http.client.HTTPConnection(address.netloc, timeout=60)) as link:
        with databases.connect(running.database_url) as rival:
            rival.execute(tables.providers.select().with_for_update())
            link.request("PUT", f"{address.path}/resource_providers/{host}", name, headers)
            eventually(lambda: rival.scalar(waiting))
            os.kill(running.pid, signal.SIGTERM)
            eventually(lambda: len(children_of(running.pid)) <= 1)  # The idle workers have gone.

        assert link.getresponse().status == 200

    assert running.wait(machine.PATIENCE_SECONDS) == 0
    with databases.connect(running.database_url) as connection:
        assert "renamed" in connection.scalars(sa.select(tables.providers.c.name)).all()


def children_of(pid: int) -> list[int]:
    """Those that still run."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, parent = stat.read_text().rpartition(")")[2].split()[:2]
            if int(parent) == pid and state != "Z":
                found.append(int(stat.parent.name))
    return found


def test_a_worker_that_cannot_write_its_file_or_is_killed_loses_nothing_acknowledged(
    start_server: Callable[..., Server],
) -> None:
    server = start_server()
    host, (worker,) = server.add_host(VCPU=1000), children_of(server.pid)
    unlimited = resource.prlimit(worker, resource.RLIMIT_FSIZE)

    # To SQLite this is a write that fails midway, as on a full disk.
    resource.prlimit(worker, resource.RLIMIT_FSIZE, (2**20, unlimited[1]))
    acknowledged = 0
    while (reply := try_to_allocate(server, host)).status == 204:
        acknowledged += 1
    expect_outage(reply)
    assert 0 < acknowledged == used_in_index(server, host)

    resource.prlimit(worker, resource.RLIMIT_FSIZE, unlimited)
    server.allocate(host, VCPU=1)
    os.kill(worker, signal.SIGKILL)
    eventually(lambda: worker not in children_of(server.pid))

    assert server.usages(host) == {"VCPU": acknowledged + 1}
