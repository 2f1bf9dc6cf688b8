"""Bodies that are small on the wire and large in memory, sent to a worker under a memory cap."""

import json
import re
import resource
from collections.abc import Iterator
from pathlib import Path

import pytest

from placement.model.limits import Limits
from tests.support.routes import NOBODY
from tests.support.services import Server

pytestmark = pytest.mark.system

LIMITS = Limits()
GIGABYTE = 10**9
LARGE_ROUTES = [
    *(("POST", path) for path in ("/allocations", "/reshaper", "/ext/apply", "/ext/audit")),
    ("POST", "/ext/consumers/rules"),
    ("PUT", f"/ext/claims/{NOBODY}"),
]


def worker_of(server: Server) -> int:
    return int(Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text())


def memory(pid: int, figure: str) -> int:
    return 1024 * int(re.search(rf"{figure}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def repeated(item: bytes, count: int, key: bytes = b"providers") -> bytes:
    return b'{"%s":[%s]}' % (key, b",".join([item] * count))


def past_the_limits() -> Iterator[tuple[str, str, bytes, str]]:
    empty_objects = repeated(b"{}", LIMITS.max_body_bytes // 3 - 10)
    yield "POST", "/ext/apply", empty_objects, "max_body_values"
    for method, path in LARGE_ROUTES:
        yield method, path, repeated(b"{}", LIMITS.max_body_values // 2), "max_body_values"
    yield "POST", "/allocations", repeated(b"[" * 120 + b"]" * 120, 20_000), "max_json_depth"
    yield "POST", "/ext/apply", repeated(b"{}", 200_001), "200000 providers"
    yield "POST", "/ext/apply", repeated(b'{"traits":["A"]}', 180_000), "max_apply_size"
    lists = {"lists": {"servers": "- a\n" * 2_000_000}}
    yield "POST", "/ext/audit", json.dumps(lists).encode(), "lines and values"
    entry = {"names": "cn[1-100000]", "inventories": {f"CUSTOM_{n}": 1 for n in range(50)}}
    yield "POST", "/ext/apply", json.dumps({"providers": [entry]}).encode(), "max_apply_size"


def test_a_body_past_the_limits_is_refused_in_little_memory(start_server) -> None:
    server = start_server()
    worker = worker_of(server)
    cap = memory(worker, "VmSize") + 250 * 2**20
    resource.prlimit(worker, resource.RLIMIT_AS, (cap, cap))

    for method, path, body, limit in past_the_limits():
        reply = server.request(method, path, body, status=(400, 413))

        assert reply.error_code == "placement.limit.exceeded", path
        assert limit in reply.detail
    assert worker_of(server) == worker


def test_the_costliest_faulty_bodies_within_the_limits_stay_under_a_gigabyte(start_server) -> None:
    server, most = start_server(), LIMITS.max_body_values - 10
    nested = b'{"a":' * 49 + b'"%s"' % (b"x" * 900) + b"}" * 49
    keys = b"{%s}" % b",".join(b'"%020d":0' % number for number in range(most))
    # One emoji makes Python keep four bytes for every character.
    wide = '"\U0001f600'.encode() + b"\x7f" * (LIMITS.max_body_bytes - 100) + b'"'

    server.post("/ext/apply", repeated(nested, most // 50), status=400)
    server.post("/ext/apply", repeated(b"{}", most // 2, b"pins"), status=400)
    server.post("/allocations", keys, status=400)
    server.post("/ext/apply", repeated(b'{"traits":[[%s]],"uuid":0}' % wide, 1), status=400)
    server.post("/ext/apply", repeated(b'{"uuid":%s}' % wide, 1), status=400)

    assert memory(worker_of(server), "VmHWM") < GIGABYTE
