"""What the default order of candidates costs, beside the release's, which takes the oldest hosts.

    python -m benchmarks.variety [--hosts 1000 10000 100000] [--times 150] [--limit 1000]

Each flat search follows a write, and by default has Nova's limit. The two sides take turns, and the
figure is the CPU time of the worker during the search. The cloud's traits are drawn at random, so
it has thousands of sorts of host. With --sorts its hosts are of that many, in racks of 25.
"""

import contextlib
from pathlib import Path
from random import Random

from benchmarks import harness, searches, worlds

TARGETS = {1000: 1.0, 10_000: 1.2, 100_000: 1.5}
MOST_GENERATED = 10_000
ROUNDS = 10


def cpu_seconds(server):
    (pid,) = harness.worker_pids(server)
    return (
        sum(int(p.read_text().split()[0]) for p in Path(f"/proc/{pid}/task").glob("*/schedstat"))
        / 1e9
    )


def world_of(hosts, sorts):
    world, rng = worlds.World("flat", min(hosts, MOST_GENERATED)), Random(1)
    if sorts:
        models = [(host.traits, host.aggregates[:1]) for host in world.hosts[:sorts]]
        world.racks = [worlds.new_uuid(rng) for _ in world.hosts[:: worlds.RACK]]
        for number, host in enumerate(world.hosts):
            host.traits, aggregates = models[number // worlds.RACK % sorts]
            host.aggregates = [*aggregates, world.racks[number // worlds.RACK]]
    return world


def search_cost(server, world, rng, times, limit):
    """A worker that is idle uses no CPU, so each search can be measured by itself."""
    total = 0
    for _ in range(times):
        host = rng.choice([host for host in rng.sample(world.hosts, 50) if host.fits({"VCPU": 9})])
        server.allocate(host.uuid, VCPU=1)
        path, before = searches.plain(world, rng, limit).path, cpu_seconds(server)
        server.get(path)
        total += cpu_seconds(server) - before
    return total


def compare(engine, hosts, options):
    world = world_of(hosts, options.sorts)
    with contextlib.ExitStack() as stack:
        servers = {}
        for side, scripts in harness.sides(options).items():
            url = harness.quick_database(engine, world, scripts, hosts // len(world.hosts))
            server = servers[side] = stack.enter_context(harness.serve(url, scripts=scripts))
            for number, rack in enumerate(getattr(world, "racks", ())):
                server.put(f"/ext/aggregates/{rack}", {"name": f"rack{number}", "kind": "rack"})
            search_cost(server, world, Random(0), 10, options.limit)
        seconds = dict.fromkeys(servers, 0)
        for turn in range(1, ROUNDS + 1):
            for side, server in servers.items():
                rng, times = Random(turn), options.times // ROUNDS
                seconds[side] += search_cost(server, world, rng, times, options.limit)
    each = ", ".join(f"{side} {1000 * s / options.times:.2f} ms" for side, s in seconds.items())
    print(f"{hosts:,} hosts: {each}", flush=True)
    if "release" in seconds:
        ratio = seconds["ours"] / seconds["release"]
        print(f"  {ratio:.2f} times the release's time; the aim is {TARGETS.get(hosts)}")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, nargs="+", default=list(TARGETS))
    parser.add_argument("--times", type=int, default=150)
    parser.add_argument("--limit", type=int, default=1000)
    parser.add_argument("--sorts", type=int)
    parser.add_argument("--against", choices=["release", "nothing"], default="release")
    options = parser.parse_args()
    with harness.database("postgresql") as engine:
        for hosts in options.hosts:
            compare(engine, hosts, options)


if __name__ == "__main__":
    main()
