"""What choosing well costs: `least_waste` against `pack`, and each order against `oldest`.

A claim with `least_waste` may take twice as long as one with `pack`, and a search under any
`candidate_order` twice as long as under `oldest`. Exits 1 if one takes longer.
"""

import contextlib
import gc
import statistics
import sys
import time
from collections import defaultdict
from random import Random

from benchmarks import harness, searches
from benchmarks.checks import check_candidates
from benchmarks.worlds import KINDS, World
from placement.model.candidates import ORDERS
from tests.support.claims import claim_body
from tests.support.cloud import new_uuid

MOST_RATIO = 2
TURNS_TO_WARM_UP = 3
SEARCHES = {
    "flat": searches.plain,
    "sharing": searches.plain,
    "nested": searches.nested,
    "wide": lambda world, rng: searches.wide(world, rng, gpus=2),
}


def timed(call, *arguments):
    began = time.perf_counter()
    reply = call(*arguments)
    return time.perf_counter() - began, reply


def time_claims(server, world, turns, members):
    """By strategy, the seconds of each claim. Every one is released again."""
    rng, times = Random(1), defaultdict(list)
    for _ in range(turns):
        query = SEARCHES[world.kind](world, rng).path.partition("?")[2].partition("&limit")[0]
        for strategy in ("pack", "least_waste"):
            path = f"/ext/claims/{new_uuid()}"
            body = claim_body(*[query] * members, strategy=strategy)
            times[strategy].append(timed(server.put, path, body)[0])
            server.delete(path)
    return times


def time_searches(servers, world, turns):
    """By order, the seconds of each search. A write comes before each, and the last is checked."""
    rng, times, writer = Random(1), defaultdict(list), servers["oldest"]
    # A host's summary is written when it is first shown, and a ranking shows many hosts in time.
    for server in servers.values():
        server.get("/allocation_candidates?resources=DISK_GB:1")
    for turn in range(turns):
        search = SEARCHES[world.kind](world, rng)
        for order, server in servers.items():
            host = rng.choice([h for h in world.hosts[:100] if h.room("DISK_GB")])
            writer.delete(f"/allocations/{writer.allocate(host.uuid, DISK_GB=1)}")
            seconds, reply = timed(server.get, search.path)
            times[order].append(seconds)
            if turn == turns - 1:
                check_candidates(world, search, reply.json)
    return times


def report(title, times, bound=MOST_RATIO):
    """Prints each median beside the first, and returns whether all are within the bound."""
    medians = {name: statistics.median(each[TURNS_TO_WARM_UP:]) for name, each in times.items()}
    base, met = next(iter(medians.values())), True
    for name, seconds in medians.items():
        missed = bound is not None and seconds > bound * base
        met &= not missed
        figures = f"{1000 * seconds:8.1f} ms {seconds / base:6.2f}"
        print(f"  {title:14}{name:12}{figures}", "MISSED" * missed, flush=True)
    return met


def measure(engine, world, turns):
    url = harness.quick_database(engine, world)
    with contextlib.ExitStack() as stack:
        confs = {order: {"placement": {"candidate_order": order}} for order in ORDERS}
        servers = {o: stack.enter_context(harness.serve(url, conf=c)) for o, c in confs.items()}
        met = report("search", time_searches(servers, world, turns))
        met &= report("claim of 1", time_claims(servers["oldest"], world, turns, 1))
        batches = time_claims(servers["oldest"], world, TURNS_TO_WARM_UP + 5, 20)
        return met & report("claim of 20", batches, bound=None)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--world", nargs="+", choices=KINDS, default=["nested", "flat"])
    harness.add_db(parser)
    parser.add_argument("--turns", type=int, default=40)
    options = parser.parse_args()
    met = True
    with harness.database(options.db) as engine:
        for kind in options.world:
            print(f"{options.hosts:,} {kind} hosts on {options.db}; at most {MOST_RATIO} times")
            world = World(kind, options.hosts)
            gc.freeze()  # Otherwise a collection that walks the world lands in a timed request.
            met &= measure(engine, world, TURNS_TO_WARM_UP + options.turns)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
