"""Under `placement serve`, whatever waits holds up nobody else."""

import contextlib
import http.client
import json
from urllib.parse import urlsplit

import pytest
import sqlalchemy as sa

from placement.store import tables
from tests.support import databases
from tests.support.cloud import allocation_body, new_uuid
from tests.support.faults import eventually
from tests.support.services import write_config
from tests.support.serving import (
    HALF_A_LINE,
    half_a_body,
    has_reply,
    is_dropped,
    placement_serve,
    raw_request,
    send_and_stall,
)

pytestmark = pytest.mark.system

LARGE_REPLY = raw_request("GET", "/allocation_candidates?resources=VCPU:1")
CLOSE_BUT_STAY = b"GET / HTTP/1.1\r\nHost: placement\r\nConnection: close\r\n\r\n"


@pytest.fixture(scope="module")
def plain_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    with placement_serve(write_config(folder, f"sqlite:///{folder}/db"), "--workers=1") as server:
        yield server


def add_hosts_with_a_large_reply(server):
    traits = server.get("/traits").json["traits"]
    traits.remove("MISC_SHARES_VIA_AGGREGATE")
    return [server.add_host(traits=traits, VCPU=100) for _ in range(25)]


@pytest.mark.parametrize("chunk", [b"zz\r\n{}", b"-2\r\n{}", b"1\r\n{}", b"2;\x00\r\n{}"])
def test_a_bad_chunk_is_refused_and_ends_the_connection(plain_server, chunk):
    head = raw_request("POST", "/resource_providers")
    head = head.replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")

    with send_and_stall(plain_server.url, head + chunk + b"\r\n0\r\n\r\n" + LARGE_REPLY) as client:
        received = client.makefile("rb").read()

    assert received.startswith(b"HTTP/1.1 400")
    assert b"chunk" in received
    assert received.count(b"HTTP/1.1 ") == 1


def test_stalled_clients_and_blocked_writes_hold_up_no_search(configure, engine_of):
    config_file = configure(
        engine_of("postgresql").create_database(),
        conf={"placement_database": {"request_timeout": 600}},
    )
    with (
        placement_serve(config_file, "--workers=1", "--client-timeout=600") as server,
        contextlib.ExitStack() as clients,
    ):

        def stall(data):
            return clients.enter_context(send_and_stall(server.url, data))

        hosts = add_hosts_with_a_large_reply(server)
        write = json.dumps(allocation_body({hosts[0]: {"VCPU": 1}}))
        with databases.connect(server.database_url) as rival:
            rival.execute(tables.providers.select().with_for_update())
            stalled = [stall(data) for data in [b"", HALF_A_LINE, half_a_body(), LARGE_REPLY] * 50]
            for _ in range(100):  # gunicorn's threaded worker accepts nobody for 2 s after each.
                stall(CLOSE_BUT_STAY)
            writes = [
                stall(raw_request("PUT", f"/allocations/{new_uuid()}", write)) for _ in range(50)
            ]
            waiting = sa.text("SELECT count(*) FROM pg_locks WHERE NOT granted")
            eventually(lambda: rival.scalar(waiting))

            assert len(server.candidates("resources=VCPU:1")) == len(hosts)
            assert server.get("/healthcheck").status == 200
            assert not any(map(is_dropped, stalled))
            assert not any(map(has_reply, writes))

        assert {client.recv(12) for client in writes} == {b"HTTP/1.1 204"}


def test_a_client_is_dropped_wherever_it_stalls_and_the_log_stays_clean(configure):
    with placement_serve(configure(), "--workers=1", "--client-timeout=0.5") as server:
        hosts = add_hosts_with_a_large_reply(server)
        unread_body = raw_request("GET", "/", missing_bytes=9)
        idle = raw_request("GET", "/")

        for_each_kind = [b"", HALF_A_LINE, half_a_body(), unread_body, idle, LARGE_REPLY]
        clients = [send_and_stall(server.url, data) for data in for_each_kind]
        eventually(lambda: all(map(is_dropped, clients)))
        for client in clients:
            client.close()

        assert sorted(server.providers()) == sorted(hosts)
        refuses_what_is_too_long_with_a_reply(server)

        follower = send_and_stall(server.url, raw_request("GET", "/ext/events?wait=30"))
        server.get("/healthcheck")  # Connections are accepted in order, so it has the follower.

    with follower:
        assert follower.recv(12) == b"HTTP/1.1 200", "a wait is answered when the server stops"
    assert "Traceback" not in server.log.read_text()


def refuses_what_is_too_long_with_a_reply(server):
    assert server.get("/traits?name=" + "x" * 300_000, status=414).error_code
    server.get("/traits?name=" + "x" * 2_000_000, status=(400, 414))  # gunicorn 23 says 400.
    with contextlib.closing(http.client.HTTPConnection(urlsplit(server.url).netloc)) as link:
        link.request("POST", "/resource_providers", b"x" * 2**24)
        assert link.getresponse().status == 401
