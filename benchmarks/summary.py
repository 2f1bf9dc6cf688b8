"""`GET /ext/consumers/summary`, which adds up every allocation of the cloud.

python -m benchmarks.summary --against release
"""

import contextlib
import statistics
import sys
import time

from benchmarks import harness, worlds

TARGET, TURNS = 5, 5


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--world", default="sharing", choices=worlds.KINDS)
    harness.add_db(parser, "mariadb")
    harness.add_against(parser)
    options = parser.parse_args()
    world = worlds.World(options.world, options.hosts, seed=1)
    for provider in world.providers.values():
        provider.traits = frozenset()  # They would be half of the loading time, and play no part.
    print(f"{len(world.consumers):,} consumers on {options.db}")
    with harness.database(options.db) as engine, contextlib.ExitStack() as stack:
        servers = {
            name: stack.enter_context(harness.quickly_loaded(engine, world, scripts))
            for name, scripts in harness.sides(options).items()
        }
        times, answers = {name: [] for name in servers}, []
        for _ in range(TURNS):
            for name, server in servers.items():
                began = time.perf_counter()
                answers.append(server.get("/ext/consumers/summary").json)
                times[name].append(time.perf_counter() - began)
    assert all(answer == answers[0] for answer in answers)
    assert sum(usage["consumers"] for usage in answers[0]["usages"]) == len(world.consumers)
    seconds = {name: statistics.median(each) for name, each in times.items()}
    for name, median in seconds.items():
        print(f"{name:8}{median:6.2f} s")
    return harness.print_ratio("summary", seconds, TARGET)


if __name__ == "__main__":
    sys.exit(main())
