"""How long each kind of plan takes, and what it does to searches meanwhile.

Every consumer has a remembered query, a tenth are in groups of three that must stay apart, and
every host is in a zone and in a rack.
"""

import random
import statistics
import threading
import time
import uuid

from benchmarks import harness, worlds
from benchmarks.heavy import cpu_seconds
from placement.model.aggregates import ZONE, Aggregate
from placement.model.rules import Affinity, ConsumerGroup, QuerySource, Rules, held_by_class
from placement.store.db.connections import DatabaseSettings
from placement.store.db.database import Database
from placement.store.resources import aggregates
from placement.store.usage import rules

SEARCH = "/allocation_candidates?resources=VCPU:2,MEMORY_MB:4096,DISK_GB:40&limit=10"


def racked(world):
    """Put the hosts in racks, and return all the names of aggregates."""
    rng, named = random.Random(1), []
    for start in range(0, len(world.hosts), worlds.RACK):
        named.append(Aggregate(worlds.new_uuid(rng), f"rack{start // worlds.RACK}", "rack"))
        for host in world.hosts[start : start + worlds.RACK]:
            host.aggregates.append(named[-1].uuid)
    return named + [Aggregate(uuid, f"zone{n}", ZONE) for n, uuid in enumerate(world.zones)]


def rules_of(world):
    consumers = list(world.consumers.values())
    # Members that lie this far apart in the list are on different hosts.
    stride = len(consumers) // 3
    found = {}
    for number, consumer in enumerate(consumers):
        amounts = ",".join(f"{c}:{n}" for c, n in held_by_class(consumer.allocations).items())
        group = ConsumerGroup(f"group{number % stride}", Affinity.DIFFERENT_HOSTS)
        grouped = number % stride % 10 == 0 and number < 3 * stride
        found[consumer.uuid] = Rules(
            f"resources={amounts}", QuerySource.SEARCH, group if grouped else None
        )
    return found


def load(engine, world):
    named = racked(world)
    url = harness.quick_database(engine, world)
    database = Database(DatabaseSettings(url))
    database.write(aggregates.put_names, named)
    database.write(rules.save, rules_of(world), {})
    database.disconnect()
    return url


def questions(world):
    """Each has a title, the seconds wanted at 10,000 hosts, a path and a body."""
    nodes = [p for p in world.providers.values() if "MEMORY_MB" in p.inventories]
    memory = max(node.room("MEMORY_MB") for node in nodes) + 1
    too_large = {"query": f"resources=VCPU:8,MEMORY_MB:{memory}"}
    return [
        ("drain 25 hosts", 1, "/ext/drain", {"from": {"member_of": ["rack1"]}}),
        ("make room", 1, "/ext/make_room", too_large),
        ("make room for 10", None, "/ext/make_room", {**too_large, "count": 10}),
        ("survive each host", 10, "/ext/survival?each=host", None),
        ("survive each rack", 10, "/ext/survival?each=rack", None),
        ("consolidate", 10, "/ext/consolidate", {"max_moves": 1000, "survive": "none"}),
        ("consolidate all", None, "/ext/consolidate", {"survive": "none"}),
        ("consolidate safely", 15, "/ext/consolidate", {"max_moves": 1000}),
        ("consolidate all safely", 15, "/ext/consolidate", {}),
        ("rebalance", None, "/ext/rebalance", {"max_moves": 1000}),
        ("rebalance all", None, "/ext/rebalance", {}),
    ]


def summary(answer):
    if "domains" in answer:
        domains = answer["domains"]
        facts = [f"{sum(d['survives'] for d in domains)} of {len(domains)} survive"]
    else:
        lists = ("moves", "stranded", "emptied", "evictions")
        facts = [f"{len(answer[key])} {key}" for key in lists if answer.get(key)]
    if "after" in answer:
        facts.append(f"{answer['before']:.1%} to {answer['after']:.1%}")
    return ", ".join(facts + [key for key in ("minimal", "truncated") if answer.get(key)])


def beside_searches(server, call):
    """The call's seconds and answer, and the seconds of the searches made while it ran."""
    done, searches = threading.Event(), []

    def search():
        while not done.wait(0.05):
            began = time.perf_counter()
            server.get(SEARCH)
            searches.append(time.perf_counter() - began)

    searcher = threading.Thread(target=search)
    searcher.start()
    try:
        began = time.perf_counter()
        answer = call().json
        return time.perf_counter() - began, answer, searches
    finally:
        done.set()
        searcher.join()


def measure(server, world, only):
    alone = harness.median_seconds(lambda: server.get(SEARCH))
    print(f"{len(world.hosts)} {world.kind} hosts, {len(world.consumers)} consumers")
    print(f"A search alone takes {alone * 1000:.1f} ms, in the one worker that also plans.")
    server.post("/ext/drain", {"host": world.hosts[0].name})  # It loads what plans need.
    for title, wanted, path, body in questions(world):
        if only and only not in title:
            continue
        seconds, answer, searches = beside_searches(
            server, lambda p=path, b=body: server.request("GET" if b is None else "POST", p, b)
        )
        line = f"  {title:22} {seconds:6.2f} s {f'(wanted {wanted})' if wanted else '':12}"
        line += f" {summary(answer)}"
        if searches:
            middle, longest = statistics.median(searches), max(searches)
            line += f"; searches meanwhile {middle * 1000:.0f} ms, at most {longest * 1000:.0f}"
        print(line, flush=True)


def evicting(server):
    """Eight hosts of eight cards are full of claims for four, and four whole hosts are wanted."""
    for host in range(8):
        root = server.post("/resource_providers", {"name": f"host{host}"}).json["uuid"]
        for card in range(8):
            body = {"name": f"host{host}-card{card}", "parent_provider_uuid": root}
            child = server.post("/resource_providers", body).json["uuid"]
            stock = {"resource_provider_generation": 0, "inventories": {"PGPU": {"total": 1}}}
            server.put(f"/resource_providers/{child}/inventories", stock)
    job = {"project_id": "p", "user_id": "u", "strategy": "pack"}
    for _ in range(16):
        member = {"consumer": str(uuid.uuid4()), "query": "resources1=PGPU:4x1"}
        server.put(f"/ext/claims/{uuid.uuid4()}", {**job, "members": [member]})
    body = {"query": "resources1=PGPU:8x1", "count": 4, "evict_below": 1, "max_moves": 0}
    answer, (worker,) = server.post("/ext/make_room", body).json, harness.worker_pids(server)
    began = cpu_seconds(worker)
    for _ in range(10):
        server.post("/ext/make_room", body)
    seconds = (cpu_seconds(worker) - began) / 10
    print(f"Evicting on eight hosts: {seconds:.2f} s of CPU (wanted 0.2); {summary(answer)}")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--kind", choices=worlds.KINDS, default="flat")
    harness.add_db(parser)
    parser.add_argument("-k", dest="only", help="only the plans whose titles have this text")
    options = parser.parse_args()
    if options.only in (None, "evicting"):
        with (
            harness.database(options.db) as engine,
            harness.serve(engine.create_database()) as server,
        ):
            evicting(server)
    if options.only == "evicting":
        return
    world = worlds.World(options.kind, options.hosts)
    with (
        harness.database(options.db) as engine,
        harness.serve(load(engine, world), threads=4) as server,
    ):
        measure(server, world, options.only)


if __name__ == "__main__":
    main()
