"""How long a what-if takes in a large cloud with 30 saved flavors, while searches go on.

The cloud is that of the benchmark of plans. The seconds are the worker's CPU time, which includes
the searches.
"""

import statistics

from benchmarks import harness, heavy, plans, worlds

FLAVORS, WANTED_SECONDS = 30, 15


def documents(world):
    lower = {"VCPU": {"allocation_ratio": 1.0}}
    return {
        "buy 10 hosts": {
            "providers": [{"names": "new[01-10]", "like": world.hosts[0].name}],
            "add": [{"flavor": "f3", "count": 200}],
        },
        "retire 500 hosts": {
            "providers": [{"select": {"member_of": [in_racks(20)]}, "absent": True}],
            "by": "zone",
            "each": "rack",
        },
        "lower a ratio on 1,000": {
            "providers": [{"select": {"member_of": [in_racks(40)]}, "inventories": lower}]
        },
    }


def in_racks(count):
    return "in:" + ",".join(f"rack{number}" for number in range(count))


def measure(server, world):
    for number in range(FLAVORS):
        sizes = f"VCPU:{1 + number % 8},MEMORY_MB:{1024 * (1 + number)},DISK_GB:{10 + 5 * number}"
        server.put(f"/ext/flavors/f{number}", {"query": f"resources={sizes}"})
    (pid,) = harness.worker_pids(server)
    alone = harness.median_seconds(lambda: server.get(plans.SEARCH))
    print(f"{len(world.hosts)} {world.kind} hosts, {len(world.consumers)} consumers")
    print(f"A search alone takes {alone * 1000:.1f} ms. Wanted: under {WANTED_SECONDS} s each.")
    for title, body in documents(world).items():
        began = heavy.cpu_seconds(pid)
        wall, answer, searches = plans.beside_searches(
            server, lambda body=body: server.post("/ext/what_if", body)
        )
        print(
            f"  {title:24} {heavy.cpu_seconds(pid) - began:5.1f} s ({wall:.1f} by the clock): "
            f"{answer['moves']} moves, {answer['stranded_total']} stranded"
            f"{', truncated' if answer['truncated'] else ''}; searches meanwhile "
            f"{statistics.median(searches or [0]) * 1000:.0f} ms, "
            f"at most {max(searches, default=0) * 1000:.0f}",
            flush=True,
        )
    print(f"The worker's peak memory is {harness.peak_megabytes(server):.0f} MB.")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000, help="at least 1,000")
    harness.add_db(parser)
    options = parser.parse_args()
    world = worlds.World("flat", options.hosts)
    with (
        harness.database(options.db) as engine,
        harness.serve(plans.load(engine, world), threads=4) as server,
    ):
        measure(server, world)


if __name__ == "__main__":
    main()
