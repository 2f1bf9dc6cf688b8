"""Placements a second: our claims against the peer's candidates-then-claim.

Four schedulers share two workers and PostgreSQL. The peer runs the `schedule` workload of
`compare`, and our schedulers ask for the same random sizes in the same cloud. With
`--against release`, release 1.0 and this checkout take turns at claims of 100, and are compared by
the CPU seconds that the workers and PostgreSQL need for an instance.
"""

import contextlib
import gc
import itertools
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from benchmarks import harness, searches, workloads, worlds
from benchmarks.checks import check_usages
from benchmarks.workloads import SCHEDULERS
from tests.support import machine

WORKERS = 2
LEAST_RATIO, LEAST_INSTANCES = 100, 2000
TARGET, TURNS = 1, 3
HOSTS_READ_BACK = 300


def claim_body(world, rng, size, sizes, fields):
    queries = [searches.plain(world, rng, limit=None).path.partition("?")[2] for _ in range(sizes)]
    members = [
        {"consumer": worlds.new_uuid(rng), "query": query}
        for query in itertools.islice(itertools.cycle(queries), size)
    ]
    return {"project_id": world.projects[0], "user_id": "user", "members": members, **fields}


def schedule(server, world, seconds, size=1, sizes=1, confirm=False, **fields):
    """Instances a second, the median seconds for a claim, and CPU seconds for an instance.

    Every reply is checked.
    """
    cpu, began = harness.cpu_seconds(server), time.perf_counter()

    def scheduler(_):
        rng, made = Random(), []
        while (sent := time.perf_counter()) < began + seconds:
            path = f"/ext/claims/{worlds.new_uuid(rng)}"
            claim = server.put(path, claim_body(world, rng, size, sizes, fields)).json
            if confirm:
                server.post(f"{path}/confirm")
            made.append((time.perf_counter() - sent, claim["members"]))
        return made

    with ThreadPoolExecutor(SCHEDULERS) as pool:
        made = [claim for some in pool.map(scheduler, range(SCHEDULERS)) for claim in some]
    elapsed, cpu = time.perf_counter() - began, harness.cpu_seconds(server) - cpu
    members = [member for _, some in made for member in some]
    check(server, world, members)
    return len(members) / elapsed, statistics.median(took for took, _ in made), cpu / len(members)


def check(server, world, members):
    hosts = set()
    for member in members:
        for uuid, taken in member["allocations"].items():
            host = world.providers[uuid]
            if worlds.DISABLED in host.root.traits or not host.fits(taken["resources"]):
                raise SystemExit(f"{host.name} was given what it cannot take")
            host.used.update(taken["resources"])
            hosts.add(host)
    check_usages(server, itertools.islice(hosts, HOSTS_READ_BACK))


def peer_rate(engine, world):
    with harness.peer(engine, world, WORKERS) as server:
        side = workloads.Side(server, other=server)
        for _ in range(WORKERS):
            server.get(searches.plain(world, Random(0), limit=1).path)
        workloads.schedule(side, world, Random(1), world.hosts[0])
        return len(side.times) / side.busy


def compare(engine, sides, hosts, seconds):
    with contextlib.ExitStack() as stack:
        clouds, rates = {}, {name: [] for name in sides}
        for name, scripts in sides.items():
            world = worlds.World("flat", hosts, seed=1)
            server = stack.enter_context(harness.quickly_loaded(engine, world, scripts, WORKERS))
            clouds[name] = server, world
            gc.freeze()  # Otherwise collections, which walk the whole world, would be timed.
            schedule(server, world, 1, size=100)
        for _ in range(TURNS):
            for name, cloud in clouds.items():
                rates[name].append(schedule(*cloud, seconds / TURNS, size=100))
    for name, each in rates.items():
        print(f"{name:8}", *(f"{rate:6,.0f}/s {cpu * 1e6:4.0f} us" for rate, _, cpu in each))
    each_instance = {name: statistics.median(t[-1] for t in each) for name, each in rates.items()}
    return harness.print_ratio("claims of 100", each_instance, TARGET)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=6, help="for each of our workloads")
    harness.add_against(parser, "peer")
    parser.add_argument("--no-peer", action="store_const", dest="against", const="nothing")
    options = parser.parse_args()
    print(f"{options.hosts:,} hosts, PostgreSQL, {SCHEDULERS} schedulers, {WORKERS} workers")
    if options.against == "release":
        with harness.database("postgresql") as engine:
            sides = {"ours": machine.SCRIPTS, "release": harness.release_scripts("1.0")}
            return compare(engine, sides, options.hosts, options.seconds)
    kinds = {
        "claims of 1": {},
        "claims of 100": {"size": 100},
        "claims of 1, packed": {"strategy": "pack"},
        "claims of 1, held and confirmed": {"ttl": 60, "confirm": True},
        "claims of 100, in 10 sizes": {"size": 100, "sizes": 10},
    }
    world, rates = worlds.World("flat", options.hosts, seed=1), {}
    with harness.database("postgresql") as engine:
        peer = peer_rate(engine, world) if options.against == "peer" else None
        with harness.ours(engine, world, WORKERS) as server:
            schedule(server, world, 1)
            for name, fields in kinds.items():
                rates[name], median, _ = schedule(server, world, options.seconds, **fields)
                print(f"{name:34}{rates[name]:8,.0f} instances/s {median * 1000:7.1f} ms a claim")
    met = rates["claims of 100"] >= LEAST_INSTANCES
    print(f"{LEAST_INSTANCES:,} instances/s in claims of 100: {'met' if met else 'MISSED'}")
    if peer:
        ratio = rates["claims of 1"] / peer
        print(f"{'the peer, candidates then claim':34}{peer:8,.2f} instances/s")
        print(f"claims of 1 are {ratio:,.0f} times the peer; the target is {LEAST_RATIO}")
        met &= ratio >= LEAST_RATIO
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
