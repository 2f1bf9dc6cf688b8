"""Explain and fit beside the peer's candidates query, and a scheduler under a flood of refusals.

    python -m benchmarks.explain [--hosts 10000] [--db postgresql]

Each ratio is the peer's time for the cloud's usual query (limit=1000) over ours for the call.
With `--against release` it times a query of eight unlike groups on nested hosts instead.
"""

import functools
import statistics
import sys
import time
from random import Random

from benchmarks import harness, worlds
from benchmarks.harness import median_seconds
from placement.store.history.refusals import MOST_KEPT
from tests.support import machine

ENABLED = f"root_required=!{worlds.DISABLED}"
QUERIES = {
    "flat": "resources=VCPU:2,MEMORY_MB:{memory},DISK_GB:40&" + ENABLED,
    "nested": "resources=DISK_GB:40&required=COMPUTE_VOLUME_MULTI_ATTACH"
    f"&resources_COMPUTE=VCPU:2,MEMORY_MB:{{memory}}&required_COMPUTE={worlds.FAST}"
    "&resources_FPGA=FPGA:1&group_policy=none&same_subtree=_COMPUTE,_FPGA&" + ENABLED,
}
USUAL_MEMORY = 4096
FLOOD_SECONDS, TURNS = 1.0, 6
TARGETS = {"explain": 1, "fit": 3}


def too_much_memory(world):
    """More than any provider has free, and no more than some has in all."""
    return max(provider.room("MEMORY_MB") for provider in world.providers.values()) + 1


def compare(server, world, peers_seconds):
    fitting = QUERIES[world.kind].format(memory=USUAL_MEMORY)
    failing = QUERIES[world.kind].format(memory=too_much_memory(world))
    calls = {
        "explain, nothing fits": (f"/ext/explain?{failing}", ["verdict", "matching_hosts"]),
        "explain, it fits": (f"/ext/explain?{fitting}", ["verdict", "matching_hosts"]),
        "fit": (f"/ext/fit?{fitting}", ["count", "exact"]),
    }
    print(f"{world.kind}, {len(world.hosts)} hosts: the peer takes {peers_seconds * 1000:.0f} ms")
    for name, (path, keys) in calls.items():
        seconds = median_seconds(lambda path=path: server.get(path))
        answer = server.get(path).json
        facts = ", ".join(f"{key} {answer[key]}" for key in keys)
        print(
            f"  {name:22} {seconds * 1000:6.1f} ms  {peers_seconds / seconds:5.0f} times  {facts}"
        )


def flood(server, world):
    """A scheduler's call after each of a stream of searches that all differ.

    In the control those searches are the same but for one host that has room, so they cost as
    much, and are not refusals. The two take turns, so that noise falls on both.
    """
    rng, most = Random(1), too_much_memory(world) - 1
    roomiest = next(p for p in world.hosts if p.room("MEMORY_MB") == most)
    usual = f"/allocation_candidates?{QUERIES['flat'].format(memory=USUAL_MEMORY)}&limit=1000"
    calls, searches = {"control": [], "flood": []}, {"control": [], "flood": []}
    for name, memory in [("control", most), ("flood", most + 1)] * TURNS:
        deadline = time.monotonic() + FLOOD_SECONDS
        while time.monotonic() < deadline:
            disk = rng.randint(1, roomiest.room("DISK_GB"))
            other = f"/allocation_candidates?resources=MEMORY_MB:{memory},DISK_GB:{disk}&limit=1000"
            for samples, path in ((searches, other), (calls, usual)):
                began = time.perf_counter()
                server.get(path)
                samples[name].append((time.perf_counter() - began) * 1000)
    print(f"flood of {len(searches['flood'])} empty searches (median, mean):")
    for title, samples in (("the scheduler's call", calls), ("the other search", searches)):
        figures = (
            f"{name} {statistics.median(times):.2f}, {statistics.mean(times):.2f} ms"
            for name, times in samples.items()
        )
        print(f"  {title:22} {'; '.join(figures)}")
    kept, path = [], "/ext/refusals?limit=1000"
    while path:
        page = server.get(path).json
        kept, path = kept + page["refusals"], page["next"]
    explained = sum(bool(refusal["reasons"]) for refusal in kept)
    print(f"  {len(kept)} recorded (of at most {MOST_KEPT}), {explained} with their reasons")


def unlike_groups(engine, options):
    groups = (f"resources{n}=VCPU:{n},MEMORY_MB:{512 * n}" for n in range(1, 9))
    query, world = "&".join(groups) + "&group_policy=none", worlds.World("nested", options.hosts)
    seconds, facts = {"explain": {}, "fit": {}}, {"explain": "matching_hosts", "fit": "count"}
    for side, scripts in harness.sides(options).items():
        with harness.quickly_loaded(engine, world, scripts) as server:
            for call, key in facts.items():
                ask = functools.partial(server.get, f"/ext/{call}?{query}")
                seconds[call][side], answer = median_seconds(ask, times=3), ask().json
                cut = ", truncated" * answer.get("truncated", False)
                print(f"{side:8}{call:8}{seconds[call][side]:6.2f} s, {key} {answer[key]}{cut}")
    return max([harness.print_ratio(call, seconds[call], aim) for call, aim in TARGETS.items()])


def beside_the_peer(engine, options):
    for kind, query in QUERIES.items():
        world = worlds.World(kind, options.hosts, seed=1)
        path = f"/allocation_candidates?{query.format(memory=USUAL_MEMORY)}&limit=1000"
        with harness.peer(engine, world) as server:
            peers_seconds = median_seconds(lambda s=server, p=path: s.get(p), times=3)
        with harness.quickly_loaded(engine, world, machine.SCRIPTS) as server:
            compare(server, world, peers_seconds)
            if kind == "flat":
                flood(server, world)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    harness.add_db(parser)
    parser.add_argument("--against", choices=("peer", "release"), default="peer")
    options = parser.parse_args()
    with harness.database(options.db) as engine:
        return (beside_the_peer if options.against == "peer" else unlike_groups)(engine, options)


if __name__ == "__main__":
    sys.exit(main())
