"""How much of a request's time is ours, and how much any service would need.

    python -m benchmarks.floor [--hosts 1000] [--turns 150]

The floor is an application that runs one statement and sends a constant reply, as long as ours
was. It gets the same requests, under the same gunicorn and on the same PostgreSQL. Its write is
one durable row. The two take turns, and another server writes just before each timed request, so
our index always has to catch up. `compare` checks the answers to these requests.
"""

import contextlib
import gc
import os
import statistics
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks import harness, searches
from benchmarks.checks import REPORT_PATHS
from benchmarks.worlds import Consumer, World, new_uuid
from tests.support import machine
from tests.support.services import RemoteCloud, gunicorn_command

SLIVER = {"VCPU": 1, "MEMORY_MB": 1, "DISK_GB": 1}


@contextlib.contextmanager
def floor(engine):
    server = RemoteCloud(f"http://127.0.0.1:{machine.free_port()}")
    command = gunicorn_command(server, "benchmarks.floor_application:application")
    with tempfile.TemporaryDirectory() as folder:
        environment = {
            **os.environ,
            **dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), folder),
            "FLOOR_URL": engine.create_database().replace("+psycopg", ""),
        }
        root = Path(__file__).parents[1]
        with machine.daemon(
            command, Path(folder, "log"), server.answers, cwd=root, env=environment
        ):
            yield server


def search(limit):
    return lambda world, rng: ("GET", searches.plain(world, rng, limit).path)


def read(world, rng):
    return "GET", rng.choice(REPORT_PATHS).format(rng.choice(world.hosts).uuid)


def claim(world, rng):
    while not (host := rng.choice(world.hosts)).fits(SLIVER):
        pass
    consumer = Consumer(new_uuid(rng), rng.choice(world.projects), {host.uuid: SLIVER})
    world.add(consumer)
    return "PUT", f"/allocations/{consumer.uuid}", consumer.body()


REQUESTS = {"flat": search(1000), "flat-10": search(10), "read": read, "claim": claim}


def median_seconds(make, world, ours, least, other, turns):
    """Ours, and the floor's."""
    rng, times = Random(), {ours: [], least: []}
    for _ in range(turns):
        request, size = make(world, rng), 0
        for server, seconds in times.items():
            other.request(*claim(world, rng))
            began = time.perf_counter()
            size = len(server.request(*request, headers={"Wanted-Bytes": str(size)}).body)
            seconds.append(time.perf_counter() - began)
    return map(statistics.median, times.values())


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=1000)
    parser.add_argument("--turns", type=int, default=150, help="for each kind of request")
    options = parser.parse_args()
    world = World("flat", options.hosts, seed=1)
    gc.freeze()  # Otherwise collections, which walk the whole world, would be timed.
    with (
        harness.database("postgresql") as engine,
        harness.ours(engine, world) as ours,
        harness.serve(ours.database_url) as other,
        floor(engine) as least,
    ):
        print(f"{options.hosts:,} hosts   ours, ms   floor, ms   ratio")
        for name, make in REQUESTS.items():
            took, needed = median_seconds(make, world, ours, least, other, options.turns)
            print(f"{name:11}{took * 1000:11.2f}{needed * 1000:12.2f}{took / needed:8.2f}")


if __name__ == "__main__":
    main()
