"""Time this checkout beside the peer or the release, taking turns on one database server.

    python -m benchmarks.compare                      every workload against the peer
    python -m benchmarks.compare --against release --hosts 1000 10000 --seconds 2
    python -m benchmarks.compare --against nothing -k '^flat$' --hosts 100000

A time runs from connecting to the last byte. "ratio" is how many times as fast this checkout is.
"MB" is the peak of the largest worker, and "start" runs from launching a server to its first
candidates. A wrong answer of ours, or a host that we over-commit, makes the exit status 1.
"""

import contextlib
import gc
import http.client
import itertools
import json
import math
import re
import statistics
import sys
import time
from pathlib import Path
from random import Random

from benchmarks import harness
from benchmarks.checks import check_world
from benchmarks.workloads import WORKLOADS, Side
from benchmarks.worlds import World
from tests.support import machine
from tests.support.peer import peer_scripts

# The peer's best settings for wide trees. Every side gets the same file.
WIDE_SETTINGS = {
    "placement": {
        "max_allocation_candidates": 1000,
        "allocation_candidates_generation_strategy": "breadth-first",
    },
    "workarounds": {"optimize_for_wide_provider_trees": True},
}
FEWEST_TURNS, MOST_TURNS = 3, 200
SAMPLES_FOR_P99 = 100


def take_turns(workload, world, sides, seconds, rng):
    """Give the sides the same turns. If ours is much faster, it takes more in between."""
    ours, rival, hosts = sides[0], sides[-1], world.hosts

    def play(players):
        nonlocal hosts
        seed, host, outcomes = rng.random(), rng.choice(hosts), []
        for side in players:
            try:
                if not side.failure:
                    outcomes.append(workload.turn(side, world, Random(seed), host))
            except (AssertionError, OSError, http.client.HTTPException) as error:
                side.failure = repr(error)[:300]
        if len(outcomes) == 2 and outcomes[0].comparable != outcomes[1].comparable:
            ours.failure = "the two sides found different candidates"
        hosts = (outcomes and outcomes[0].hosts) or world.hosts

    play(sides)  # This turn only warms up.
    for side in sides:
        side.times, side.busy = [], 0.0
    deadline = time.monotonic() + seconds
    for turn in range(MOST_TURNS):
        if ours.failure or (turn >= FEWEST_TURNS and time.monotonic() > deadline):
            break
        play(sides[::-1] if turn % 2 else sides)
        if ours.times and rival.times and not rival.failure:
            until = time.monotonic() + min(rival.times[-1], seconds / 3)
            while not ours.failure and 4 * ours.times[-1] < until - time.monotonic():
                play([ours])


def figures(side):
    if side.failure:
        return {"failure": side.failure}
    times = sorted(side.times)
    return {
        "median_s": statistics.median(times),
        "p99_s": times[math.ceil(len(times) * 0.99) - 1] if len(times) >= SAMPLES_FOR_P99 else None,
        "per_second": len(times) / side.busy if side.busy else None,
        "samples": len(times),
        "megabytes": harness.peak_megabytes(side.server),
        "over_commits": side.over_commits,
    }


def ratio(ours, rival):
    if "failure" in ours or "failure" in rival:
        return None
    if ours["per_second"]:
        return ours["per_second"] / rival["per_second"]
    return rival["median_s"] / ours["median_s"]


def load(engine, world, against):
    """For each side, the `bin` folder of its service and the URL of its database."""
    # A claim writes history, so for a fair ratio that table must be as full as the others.
    make = harness.quick_database if against == "nothing" else harness.our_database
    url = make(engine, world)
    loaded = {"ours": (machine.SCRIPTS, url)}
    if against == "peer":
        loaded["peer"] = (peer_scripts(), harness.peer_database(engine, world))
    elif against == "release":
        loaded["release"] = (harness.release_scripts(), harness.release_database(engine, url))
    return loaded


def measure(engine, world, workloads, options):
    """Yields a row of figures for each workload."""
    loaded = load(engine, world, options.against)
    conf = WIDE_SETTINGS if world.kind == "wide" else None

    def start(stack, name, workers):
        (scripts, url), began = loaded[name], time.perf_counter()
        server = stack.enter_context(harness.serve(url, workers, conf, scripts=scripts))
        server.get("/allocation_candidates?resources=VCPU:1&limit=1")
        return server, time.perf_counter() - began

    with contextlib.ExitStack() as outer:
        others = {name: start(outer, name, 1)[0] for name in loaded}
        for other in others.values():
            check_world(world, other)
        for workers, group in itertools.groupby(workloads, lambda workload: workload.workers):
            with contextlib.ExitStack() as inner:
                started = {name: start(inner, name, workers) for name in loaded}
                for workload in group:
                    sides = {name: Side(started[name][0], others[name]) for name in loaded}
                    rng = Random(f"{workload.name} {options.seed}")
                    take_turns(workload, world, list(sides.values()), options.seconds, rng)
                    row = {n: figures(s) | {"start_s": started[n][1]} for n, s in sides.items()}
                    times_as_fast = ratio(*row.values()) if len(row) == 2 else None
                    yield row | {"workload": workload.name, "ratio": times_as_fast}


def show(row, names):
    line, notes = f"{row['workload']:10}", []
    for name in names:
        side = row[name]
        if "failure" in side:
            line += f"{'FAILED':>12}{'':26} |"
            notes.append(f"{name}: {side['failure']}")
            continue
        p99 = f"{1000 * side['p99_s']:.1f}" if side["p99_s"] else "-"
        line += f"{1000 * side['median_s']:12.1f}{p99:>7}{side['samples']:5}"
        line += f"{side['megabytes']:6.0f}{side['start_s']:8.1f} |"
        if side["per_second"]:
            notes.append(f"{name} {side['per_second']:.1f} a second")
        if side["over_commits"]:
            notes.append(f"{name} over-committed {side['over_commits']} hosts")
    print(
        line, f"{row['ratio']:8.2f}" if row["ratio"] else f"{'-':>8}", "; ".join(notes), flush=True
    )


def run(engine, hosts, workloads, options):
    names = ["ours"] if options.against == "nothing" else ["ours", options.against]
    print(f"\n{hosts:,} hosts on {options.db}")
    print(
        " " * 10 + "".join(f"{n + ' ms':>12}    p99    n    MB start s |" for n in names),
        "   ratio",
    )
    rows = []
    for kind, group in itertools.groupby(workloads, lambda workload: workload.world):
        world = World(kind, hosts, options.seed)
        # Otherwise collections, which walk the whole world, would land in timed requests.
        gc.freeze()
        for row in measure(engine, world, list(group), options):
            show(row, names)
            rows.append(row | {"hosts": hosts})
        gc.unfreeze()
    return rows


def main(arguments=None):
    parser = harness.parser(__doc__)
    parser.add_argument("--against", choices=("peer", "release", "nothing"), default="peer")
    harness.add_db(parser)
    parser.add_argument("--hosts", type=int, nargs="+", default=[1000])
    names = ", ".join(workload.name for workload in WORKLOADS)
    parser.add_argument("-k", default="", metavar="REGEX", help=f"picks among {names}")
    parser.add_argument("--seconds", type=float, default=8, help="for each workload")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    options = parser.parse_args(arguments)
    chosen = [workload for workload in WORKLOADS if re.search(options.k, workload.name)]
    if not chosen:
        parser.error(f"no workload matches {options.k}")
    with harness.database(options.db) as engine:
        rows = [row for hosts in options.hosts for row in run(engine, hosts, chosen, options)]
    if options.json:
        options.json.write_text(json.dumps(rows, indent=1) + "\n")
    return int(any("failure" in row["ours"] or row["ours"]["over_commits"] for row in rows))


if __name__ == "__main__":
    sys.exit(main())
