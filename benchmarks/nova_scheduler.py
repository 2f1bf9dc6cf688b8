"""How long a real Nova's scheduler takes to choose and claim a host, on the peer and on ours.

    python -m benchmarks.nova_scheduler [--hosts 1000] [--times 9] [--limits 20 40]

Nova has its default filters and weighers. Its own database is SQLite in memory, which flatters
both sides alike. With the manual's setting it asks for fewer candidates than its default 1,000. On
the peer that would give only the oldest hosts. The last cloud has 20 sorts of host, which only
Nova's aggregate filter tells apart, and a server is scheduled for each.
"""

import contextlib
import statistics
import tempfile
from pathlib import Path
from random import Random

from benchmarks import harness, worlds
from tests.support.real_nova import running_nova

SMALL = {"vcpus": 2, "memory_mb": 4096, "root_gb": 40}
TWO_GPUS = {"resources1:PGPU": "1", "resources2:PGPU": "1", "group_policy": "isolate"}
CLOUDS = {"flat": ("flat", {}), "two of eight GPUs": ("wide", TWO_GPUS)}
SORTS = 20
DEFAULT_LIMIT, BEST_LIMIT = 1000, 20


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


def compare(engine, nova, world, specs, times, limits):
    with harness.peer(engine, world) as server:
        results = {"the peer": measure(nova, server, specs, DEFAULT_LIMIT, times)}
    url = harness.quick_database(engine, world)
    with harness.serve(url) as server:
        results["ours"] = measure(nova, server, specs, DEFAULT_LIMIT, times)
        for limit in limits:
            results[f"ours, limit {limit}"] = measure(nova, server, specs, limit, times)
    for name, (seconds, in_placement) in results.items():
        print(
            f"  {name:20} {seconds * 1000:7.0f} ms, of which {in_placement * 1000:6.0f} waiting "
            f"for Placement  {results['the peer'][0] / seconds:5.1f} times",
            flush=True,
        )


def compare_with_filter(engine, nova, hosts, limits):
    world, rng = worlds.World("flat", hosts, seed=2), Random(2)
    aggregates = [worlds.new_uuid(rng) for _ in range(SORTS)]
    members = {aggregate: [] for aggregate in aggregates}
    for number, host in enumerate(world.hosts):
        host.traits = frozenset([*worlds.USUAL_TRAITS, "OWNER_NOVA"])
        host.aggregates = [aggregates[number * SORTS // hosts]]
        members[host.aggregates[0]].append(f"sorted-{host.name}")
    nova.control("register", hosts={f"sorted-{h.name}": h.uuid for h in world.hosts})
    nova.control("filter_by_aggregate", members=members)
    print(f"{SORTS} sorts and an aggregate filter, {hosts} hosts")
    medians = {}

    def schedule_each_sort(name, server, limit):
        nova.control("use_placement", url=server.url)
        nova.control("configure", group="scheduler", max_placement_results=limit)
        seconds = []
        for aggregate in aggregates:
            specs = {"aggregate_instance_extra_specs:sort": aggregate}
            with contextlib.suppress(AssertionError):  # No valid host.
                run = nova.control("schedule", flavor=SMALL | {"extra_specs": specs})
                seconds.append(run["seconds"])
        medians[name] = median = statistics.median(seconds)
        print(
            f"  {name:20} {median * 1000:7.0f} ms, found {len(seconds)} of {SORTS}  "
            f"{medians['the peer'] / median:5.1f} times",
            flush=True,
        )

    with harness.peer(engine, world) as server:
        schedule_each_sort("the peer", server, DEFAULT_LIMIT)
    with harness.serve(harness.quick_database(engine, world)) as server:
        for limit in limits:
            schedule_each_sort(f"ours, limit {limit}", server, limit)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--times", type=int, default=9)
    parser.add_argument("--limits", type=int, nargs="+", default=[BEST_LIMIT, 2 * SORTS])
    harness.add_db(parser)
    options = parser.parse_args()
    with (
        harness.database(options.db) as engine,
        harness.serve(engine.create_database()) as empty,
        tempfile.TemporaryDirectory() as folder,
        running_nova(Path(folder), empty.url, []) as nova,
    ):
        for title, (kind, specs) in CLOUDS.items():
            world = world_of(kind, options.hosts)
            hosts = {f"{kind}-{h.name}": h.uuid for h in world.hosts}
            nova.control("register", hosts=hosts)
            print(f"{title}, {options.hosts} hosts")
            compare(engine, nova, world, specs, options.times, options.limits)
            # Nova reads every compute service for each request, so these would slow the next cloud.
            nova.control("unregister", hosts=hosts)
        compare_with_filter(engine, nova, options.hosts, options.limits)


if __name__ == "__main__":
    main()
