"""The memory and the reply's size of the largest requests that the default limits allow.

    python -m benchmarks.largest [--db sqlite] [--only apply]

Each request goes to a worker of its own, so the peak is that request's, with the index. Claims are
in `benchmarks.claims`. Exits 1 if a worker passes 1 GB.
"""

import os
import sys

from benchmarks import harness
from placement.api.standard.allocation_bodies import MOST_AMOUNTS
from placement.model.limits import Limits
from tests.support import machine
from tests.support.cloud import ANY_STATUS, allocation_body, new_uuid
from tests.support.following import cursor_of

LIMITS = Limits()
LONG_CLASS = "CUSTOM_" + "C" * 248


def apply(server):
    host = {
        "names": "cn[1-59000]",
        "inventories": {"VCPU": 64, "MEMORY_MB": 2**18, "DISK_GB": 2000},
        "traits": [f"CUSTOM_{n}" for n in range(4)],
    }
    cursor = cursor_of(server)
    yield "POST", "/ext/apply", {"providers": [host]}
    for path in (f"/ext/events?after={cursor}", "/resource_providers", "/ext/hosts?limit=1000"):
        yield "GET", path, None
    yield "GET", "/metrics?per_provider=true", None
    yield "GET", "/allocation_candidates?resources=VCPU:1", None


def allocations(server):
    host, cursor = server.add_host(VCPU=2**30), cursor_of(server)
    count = LIMITS.max_body_values // 11
    body = allocation_body({host: {"VCPU": 1}})
    yield "POST", "/allocations", {new_uuid(): body for _ in range(count)}
    yield "GET", f"/ext/events?after={cursor}", None
    yield "GET", f"/resource_providers/{host}/allocations", None
    yield "POST", "/ext/drain", {"from": {"hosts": [host]}}
    yield "GET", "/ext/audit?limit=1000", None


def spread(server):
    """As many events as one write can have."""
    hosts, cursor = [server.add_host(VCPU=2**30) for _ in range(100)], cursor_of(server)
    body = allocation_body({host: {"VCPU": 1} for host in hosts})
    yield "POST", "/allocations", {new_uuid(): body for _ in range(MOST_AMOUNTS // len(hosts))}
    yield "GET", f"/ext/events?after={cursor}", None


def bare(server):
    """The same for an apply."""
    cursor, count = cursor_of(server), LIMITS.max_apply_size // 9
    yield "POST", "/ext/apply", {"providers": [{"names": f"cn[1-{count}]", "traits": ["CUSTOM_A"]}]}
    yield "GET", f"/ext/events?after={cursor}", None


def searches(server):
    children = [{"names": "gpu[1-300]", "inventories": {LONG_CLASS: 1}}]
    server.post("/ext/apply", {"providers": [{"names": "cn[1-10]", "children": children}]})
    groups = "&".join(f"resources_{n:063}={LONG_CLASS}:1" for n in range(LIMITS.max_query_groups))
    yield "GET", f"/allocation_candidates?{groups}&group_policy=none", None
    yield "GET", f"/ext/explain?{groups.replace(':1', ':2')}&group_policy=none", None
    yield "GET", f"/ext/fit?{groups}&group_policy=none", None


def flavors(server):
    server.add_host(VCPU=8)
    cursor, query = cursor_of(server), "resources=VCPU:1&member_of=in:"
    query += ",".join(new_uuid() for _ in range(LIMITS.max_query_bytes // 40))
    for number in range(1000):
        server.put(f"/ext/flavors/{number}", {"query": query})
    for path in ("flavors?limit=1000", "headroom?limit=1000", "history?limit=1000"):
        yield "GET", f"/ext/{path}", None
    yield "GET", f"/ext/events?after={cursor}", None
    yield "GET", "/metrics", None


def main():
    cases = {each.__name__: each for each in (apply, bare, allocations, spread, searches, flavors)}
    parser = harness.parser(__doc__)
    harness.add_db(parser, "sqlite")
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    options, highest = parser.parse_args(), 0
    os.environ["GUNICORN_CMD_ARGS"] = "--limit-request-line=0"
    machine.PATIENCE_SECONDS = 900
    with harness.database(options.db) as engine:
        for name in options.only:
            url = engine.create_database()
            with harness.serve(url) as builder:
                for method, path, body in cases[name](builder):
                    with harness.serve(url) as server:
                        reply = server.request(method, path, body, status=ANY_STATUS)
                        highest = max(highest, peak := harness.peak_megabytes(server))
                    print(
                        f"{name:12}{method:5}{path[:34]:36}{reply.status}  "
                        f"reply {len(reply.body) / 1e6:6.1f} MB, worker {peak:5.0f} MB",
                        flush=True,
                    )
    sys.exit(highest > 1000)


if __name__ == "__main__":
    main()
