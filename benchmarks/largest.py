"""The memory and the reply's size of the largest requests that the default limits allow.

    python -m benchmarks.largest [--db sqlite] [--only apply]

Each request goes to a worker of its own, so the peak is that request's, with the index. Claims are
in `benchmarks.claims`. Exits 1 if a worker passes 1 GB.
"""

import functools
import os
import sys

from benchmarks import advice, harness
from benchmarks.plans import questions
from placement.api.standard.allocation_bodies import MOST_AMOUNTS
from placement.model.limits import Limits
from placement.model.roll import MOST_HOSTS, MOST_REASON_BYTES
from tests.support import machine
from tests.support.cloud import ANY_STATUS, allocation_body, new_uuid
from tests.support.following import cursor_of

LIMITS = Limits()
LONG_CLASS = "CUSTOM_" + "C" * 248
# One such character makes Python keep a whole text at four bytes a character.
WIDE = "\N{ROCKET}"
FULL_HOSTS = {
    "names": "cn[1-59000]",
    "inventories": {"VCPU": 64, "MEMORY_MB": 2**18, "DISK_GB": 2000},
    "traits": [f"CUSTOM_{n}" for n in range(4)],
}
BARE_HOSTS = {"names": f"cn[1-{LIMITS.max_apply_size // 9}]", "traits": ["CUSTOM_A"]}


@functools.cache
def synced_cloud():
    return advice.Cloud(10_000)


def apply(server):
    cursor = cursor_of(server)
    yield "POST", "/ext/apply", {"providers": [FULL_HOSTS]}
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
    cursor = cursor_of(server)
    yield "POST", "/ext/apply", {"providers": [BARE_HOSTS]}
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


def owners(server):
    """The same with the longest names, where each event has both a `before` and an `after`."""
    hosts = [server.add_host(str(n).ljust(200, WIDE), VCPU=2**30) for n in range(100)]
    consumers = [new_uuid() for _ in range(MOST_AMOUNTS // len(hosts))]
    for generation, owner in ((None, "a" * 255), (1, "b" * 254 + WIDE)):
        body = allocation_body({host: {"VCPU": 1} for host in hosts})
        body |= {"project_id": owner, "user_id": owner, "consumer_generation": generation}
        cursor = cursor_of(server)
        yield "POST", "/allocations", dict.fromkeys(consumers, body)
    yield "GET", f"/ext/events?after={cursor}", None


def what_if(server):
    server.put("/ext/flavors/small", {"query": "resources=VCPU:1"})
    add = [{"query": "resources=VCPU:1,MEMORY_MB:1,DISK_GB:1", "count": 50_000}]
    yield "POST", "/ext/what_if", {"providers": [FULL_HOSTS], "add": add, "show_places": True}
    yield "POST", "/ext/what_if", {"providers": [BARE_HOSTS]}


def rolls(server):
    runner, names = new_uuid(), [f"{WIDE}{n:0254}" for n in range(MOST_HOSTS)]
    hosts = [{"name": name, "uuid": runner} for name in names]
    yield "PUT", "/ext/rolls/all", {"runner": runner, "run_by": "ada", "hosts": hosts}
    failed = {"state": "failed", "reason": WIDE + "r" * (MOST_REASON_BYTES // MOST_HOSTS - 4)}
    for start in range(0, len(names), 2000):
        progress = dict.fromkeys(names[start : start + 2000], failed)
        server.post("/ext/rolls/all", {"runner": runner, "hosts": progress})
    for path in ("/ext/rolls/all", "/ext/rolls", "/metrics"):
        yield "GET", path, None


def facts(server):
    """Nearly as many values and bytes as a body may have."""
    server.add_host(VCPU=8)
    specs = {f"{n:08}": "value" * 2 for n in range(240)}
    flavors = {str(n): {"vcpus": 1, "ram": 1, "extra_specs": specs} for n in range(10_000)}
    uuid, fact = new_uuid(), {"name": "", "status": "", "project": "", "flavor": "0", "image": ""}
    given = {"flavors": flavors, "servers": {uuid: fact}}
    yield "POST", "/ext/nova/facts", given
    yield "POST", "/ext/nova/explain", {"server": uuid, "facts": given}
    keys = "&".join(f"with_key={key}" for key in flavors)
    for query in ("", keys):
        yield "GET", f"/ext/nova/facts?kind=flavors&limit=1000&{query}", None


def plans(server):
    """At 10,000 hosts, with all that Nova says of them and of their servers."""
    world = synced_cloud().world
    names = [host.name for host in world.hosts]
    # The last question of each route is its largest.
    for path, body in {path: body for *_, path, body in questions(world)}.items():
        yield "GET" if body is None else "POST", path, body
    yield "POST", "/ext/drain", {"from": {"hosts": names[:1500]}}
    yield "POST", "/ext/roll", {"turns": [names[n : n + 500] for n in range(0, len(names), 500)]}
    gone = {"select": {"hosts": ["*[0-4]"]}, "absent": True}
    yield "POST", "/ext/what_if", {"providers": [gone], "show_places": True}


def main():
    every = (
        apply,
        bare,
        allocations,
        spread,
        owners,
        searches,
        flavors,
        what_if,
        rolls,
        facts,
        plans,
    )
    cases = {each.__name__: each for each in every}
    parser = harness.parser(__doc__)
    harness.add_db(parser, "sqlite")
    parser.add_argument("--only", nargs="+", choices=cases, default=list(cases))
    options, highest = parser.parse_args(), 0
    os.environ["GUNICORN_CMD_ARGS"] = "--limit-request-line=0"
    machine.PATIENCE_SECONDS = 900
    with harness.database(options.db) as engine:
        for name in options.only:
            if name == "plans":
                url = advice.load(engine, synced_cloud(), machine.SCRIPTS, with_facts=True)
            else:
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
