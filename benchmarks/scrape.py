"""A scrape of /metrics with 30 saved flavors, and a scheduler's searches beside it.

    python -m benchmarks.scrape [--hosts 10000] [--db postgresql] [--kinds flat nested]

The cloud has three zones, a named rack for every 25 hosts, and a quota for each of 50 projects.
One worker serves everything, and a write comes before each scrape.
"""

import itertools
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from benchmarks import harness, searches
from benchmarks.worlds import FLAVORS, KINDS, RACK, World, new_uuid
from tests.support.services import write_config
from tests.support.serving import placement_serve

SAVED_FLAVORS = 30
DEVICES = {"nested": "FPGA", "wide": "PGPU"}


def add_racks(world):
    rng, racks = Random(1), []
    for number, host in enumerate(world.hosts):
        if number % RACK == 0:
            racks.append(new_uuid(rng))
        host.aggregates.append(racks[-1])
    return racks


def describe(server, world, racks):
    """Name the aggregates, and save flavors and quotas. A third ask for devices, if there are."""
    for kind, uuids in (("zone", world.zones), ("rack", racks)):
        for number, uuid in enumerate(uuids):
            server.put(f"/ext/aggregates/{uuid}", {"name": f"{kind}{number}", "kind": kind})
    for number, (cores, memory, disk) in zip(range(SAVED_FLAVORS), itertools.cycle(FLAVORS)):
        query = f"resources=VCPU:{cores},MEMORY_MB:{memory * 1024 + number},DISK_GB:{disk}"
        if world.kind in DEVICES and number % 3 == 0:
            groups = (f"&resources{n}={DEVICES[world.kind]}:1" for n in range(1, 2 + number % 2))
            query += "".join(groups) + "&group_policy=none"
        server.put(f"/ext/flavors/flavor{number}", {"query": query})
    for project in world.projects:
        server.put(f"/ext/quotas/{project}", {"resources": {"VCPU": 10**6}})


def timed(call):
    began = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - began)


def run(server, world):
    roomy = max(world.providers.values(), key=lambda provider: provider.room("VCPU")).uuid
    path = searches.plain(world, Random(1)).path

    def scrape():
        server.allocate(roomy, VCPU=1)
        return timed(lambda: server.get("/metrics"))

    lines = [line for line in server.get("/metrics").text.splitlines() if line[0] != "#"]
    omitted = sum(float(line.split()[-1]) for line in lines if "omitted_series" in line)
    scrapes = statistics.median(scrape() for _ in range(5))
    print(f"{world.kind}, {len(world.hosts)} hosts: {len(lines)} series, {omitted:.0f} omitted")
    print(f"  scrape                 {scrapes:6.0f} ms (wanted: under 1000)")
    for query in ("", "?by=zone", "?by=rack"):
        reply = server.get(f"/ext/headroom{query}").json
        took = timed(lambda query=query: server.get(f"/ext/headroom{query}"))
        exact = sum(row["exact"] for row in reply["rows"])
        facts = f"{len(reply['rows'])} rows, {exact} exact{', truncated' * reply['truncated']}"
        print(f"  /ext/headroom{query:9} {took:6.0f} ms, {facts}")

    alone, beside = [timed(lambda: server.get(path)) for _ in range(100)][10:], []
    with ThreadPoolExecutor(1) as pool:
        scraping = pool.submit(lambda: [scrape() for _ in range(3)])
        while not scraping.done():
            beside.append(timed(lambda: server.get(path)))
        scraping.result()
    for title, times in (("search alone", alone), ("search beside a scrape", beside)):
        print(f"  {title:22} {statistics.median(times):6.1f} ms, at most {max(times):.1f}")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    harness.add_db(parser)
    parser.add_argument("--kinds", nargs="+", default=["flat"], choices=KINDS)
    options = parser.parse_args()
    with harness.database(options.db) as engine, tempfile.TemporaryDirectory() as folder:
        for kind in options.kinds:
            world = World(kind, options.hosts)
            racks = add_racks(world)
            config_file = write_config(Path(folder), harness.quick_database(engine, world))
            with placement_serve(config_file, "--workers=1") as server:
                describe(server, world, racks)
                run(server, world)


if __name__ == "__main__":
    main()
