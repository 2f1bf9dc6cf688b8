"""How long a real Nova's scheduler takes to choose and claim a host, on the peer and on ours.

    python -m benchmarks.nova_scheduler [--hosts 1000] [--times 3] [--database postgresql]

Nova has its default filters and weighers. Its own database is SQLite in memory, which flatters
both sides alike. With our best settings it asks for 50 candidates in place of 1,000, and we put
the emptiest hosts first. The peer has no such order: a low limit there gives the oldest hosts.
"""

import statistics
import tempfile
from pathlib import Path

from benchmarks import harness, worlds
from tests.support.real_nova import running_nova

SMALL = {"vcpus": 2, "memory_mb": 4096, "root_gb": 40}
TWO_GPUS = {"resources1:PGPU": "1", "resources2:PGPU": "1", "group_policy": "isolate"}
CLOUDS = {"flat": ("flat", {}), "two of eight GPUs": ("wide", TWO_GPUS)}
DEFAULT_LIMIT, BEST_LIMIT = 1000, 50
BEST = {"placement": {"candidate_order": "emptiest"}}


def world_of(kind, hosts):
    world = worlds.World(kind, hosts)
    for host in world.hosts:
        host.traits |= {"OWNER_NOVA"}
    return world


def measure(nova, server, specs, limit, times):
    """The medians of the whole time and of Placement's part, after one run to warm up."""
    nova.control("use_placement", url=server.url)
    nova.control("configure", group="scheduler", max_placement_results=limit)
    flavor = SMALL | {"extra_specs": specs}
    runs = [nova.control("schedule", flavor=flavor) for _ in range(times + 1)][1:]
    return [statistics.median(run[key] for run in runs) for key in ("seconds", "in_placement")]


def compare(engine, nova, world, specs, times):
    with harness.peer(engine, world) as server:
        results = {"the peer": measure(nova, server, specs, DEFAULT_LIMIT, times)}
    url = harness.quick_database(engine, world)
    with harness.serve(url) as server:
        results["ours"] = measure(nova, server, specs, DEFAULT_LIMIT, times)
    with harness.serve(url, conf=BEST) as server:
        results["ours, best settings"] = measure(nova, server, specs, BEST_LIMIT, times)
    for name, (seconds, in_placement) in results.items():
        print(
            f"  {name:20} {seconds * 1000:7.0f} ms, of which {in_placement * 1000:6.0f} waiting "
            f"for Placement  {results['the peer'][0] / seconds:5.1f} times",
            flush=True,
        )


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--times", type=int, default=3)
    parser.add_argument("--database", default="postgresql")
    options = parser.parse_args()
    with (
        harness.database(options.database) as engine,
        harness.serve(engine.create_database()) as empty,
        tempfile.TemporaryDirectory() as folder,
        running_nova(Path(folder), empty.url, []) as nova,
    ):
        for title, (kind, specs) in CLOUDS.items():
            world = world_of(kind, options.hosts)
            nova.control("register", hosts={f"{kind}-{h.name}": h.uuid for h in world.hosts})
            print(f"{title}, {options.hosts} hosts")
            compare(engine, nova, world, specs, options.times)


if __name__ == "__main__":
    main()
