"""Do time and memory stay level over 100,000 claims and releases? 1,000 hosts, PostgreSQL.

Two clients claim and release through two workers, and search after every tenth claim.
"""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from benchmarks import harness, worlds
from tests.support.databases import connect

CLIENTS, ROUNDS = 2, 10
SEARCH = "/allocation_candidates?resources=VCPU:1,MEMORY_MB:2048,DISK_GB:20&limit=1000"
RESOURCES = {"VCPU": 1, "MEMORY_MB": 64, "DISK_GB": 1}


def churn(server, hosts, count, rng):
    times = {"claim": [], "release": [], "search": []}

    def timed(kind, *request):
        began = time.perf_counter()
        server.request(*request)
        times[kind].append(time.perf_counter() - began)

    for number in range(count):
        consumer = worlds.Consumer(worlds.new_uuid(rng), "p", {rng.choice(hosts).uuid: RESOURCES})
        timed("claim", "PUT", f"/allocations/{consumer.uuid}", consumer.body())
        if number % 10 == 0:
            timed("search", "GET", SEARCH)
        timed("release", "DELETE", f"/allocations/{consumer.uuid}")
    return times


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--claims", type=int, default=100_000)
    each = parser.parse_args().claims // CLIENTS // ROUNDS
    world = worlds.World("flat", 1000, seed=1)
    hosts = [h for h in world.hosts if h.fits({n: CLIENTS * a for n, a in RESOURCES.items()})]
    with (
        harness.database("postgresql") as engine,
        harness.ours(engine, world, workers=CLIENTS) as server,
        ThreadPoolExecutor(CLIENTS) as pool,
    ):
        print("  claims  claim ms  release ms  search ms  peak MB  journal rows")
        for done in range(1, ROUNDS + 1):
            rngs = [Random(f"{done} {n}") for n in range(CLIENTS)]
            parts = list(pool.map(lambda rng: churn(server, hosts, each, rng), rngs))
            claim, release, search = (
                1000 * statistics.median(t for part in parts for t in part[kind])
                for kind in parts[0]
            )
            megabytes = harness.peak_megabytes(server)
            with connect(server.database_url) as connection:
                entries = connection.exec_driver_sql("SELECT count(*) FROM journal").scalar()
            print(
                f"{done * each * CLIENTS:8}{claim:10.2f}{release:12.2f}{search:11.2f}"
                f"{megabytes:9.0f}{entries:>14}",
                flush=True,
            )


if __name__ == "__main__":
    main()
