"""A worker in a very large cloud on PostgreSQL: its start, its memory, and two searches.

    python -m benchmarks.start --against release
    python -m benchmarks.start --hosts 1000000 --starts 1

"start" runs from launching a server to its first candidates. "plain" is a search that fills its
limit of 1,000, and "none" one that must look at every host and finds nothing. The cloud is one
of at most 10,000 hosts, repeated.
"""

import compileall
import math
import statistics
import sys
import time
from pathlib import Path
from random import Random

import placement
from benchmarks import harness, searches, worlds

TARGET = 2
MOST_HOSTS_GENERATED = 10_000
NO_MATCH = f"resources=VCPU:1&required={worlds.RARE},!{worlds.USUAL_TRAITS[0]}"


def measure(url, scripts, world):
    began = time.perf_counter()
    with harness.serve(url, scripts=scripts) as server:
        assert server.get("/allocation_candidates?resources=VCPU:1&limit=1").json
        start, rng = time.perf_counter() - began, Random(1)
        plain = harness.median_seconds(lambda: server.get(searches.plain(world, rng).path))
        none = harness.median_seconds(lambda: server.get(f"/allocation_candidates?{NO_MATCH}"))
        return start, harness.peak_megabytes(server), 1000 * plain, 1000 * none


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=100_000)
    parser.add_argument("--world", default="flat", choices=("flat", "nested"))
    parser.add_argument("--starts", type=int, default=3, help="of which the median is shown")
    harness.add_against(parser)
    options = parser.parse_args()
    times = math.ceil(options.hosts / MOST_HOSTS_GENERATED)
    world = worlds.World(options.world, options.hosts // times, seed=1)
    world.consumers.clear()  # A worker reads only the usage.
    print(f"{len(world.hosts) * times:,} hosts, {len(world.providers) * times:,} providers")
    compileall.compile_dir(Path(placement.__file__).parent, quiet=2)  # As in an installed package.
    sides = harness.sides(options)
    with harness.database("postgresql") as engine:
        urls = {n: harness.quick_database(engine, world, each, times) for n, each in sides.items()}
        runs = {name: [] for name in sides}
        for _ in range(options.starts):
            for name, scripts in sides.items():
                runs[name].append(measure(urls[name], scripts, world))
    print("         start, s  worker, MB  plain, ms  none, ms")
    medians = {
        name: [*map(statistics.median, zip(*each, strict=True))] for name, each in runs.items()
    }
    for name, figures in medians.items():
        print("{:8} {:8.1f} {:11,.0f} {:10.1f} {:9.1f}".format(name, *figures))
    return harness.print_ratio("start", {name: row[0] for name, row in medians.items()}, TARGET)


if __name__ == "__main__":
    sys.exit(main())
