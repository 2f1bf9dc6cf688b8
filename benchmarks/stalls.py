"""Searches and the health check under `placement serve`, while much else waits.

    python -m benchmarks.stalls [--hosts 10000] [--db postgresql]

The same server is timed when it is quiet, and then with 200 stalled clients, 50 writes that wait
for one lock and an overdue lease on the locked host, all at once. The last part has 200 requests
that wait for events or for room instead. The server runs with its defaults.
"""

import contextlib
import json
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks import harness
from benchmarks.worlds import World
from placement.store import tables
from tests.support import databases, serving
from tests.support.claims import claim, claim_body, pass_time
from tests.support.cloud import allocation_body, new_uuid
from tests.support.faults import eventually
from tests.support.services import write_config
from tests.support.serving import raw_request

SEARCH = "/allocation_candidates?resources=VCPU:1,MEMORY_MB:2048,DISK_GB:20&limit=1000"
CALLS = {"search": SEARCH, "/healthcheck": "/healthcheck"}
STALLED, WRITES, WAITERS = 200, 50, 200
WANTED = 3


def measure(server, seconds):
    """The times of each call, taken in turn."""
    samples, deadline = {name: [] for name in CALLS}, time.monotonic() + seconds
    while time.monotonic() < deadline or len(samples["search"]) < 20:
        for name, path in CALLS.items():
            began = time.perf_counter()
            server.get(path)
            samples[name].append(1000 * (time.perf_counter() - began))
    return samples


def report(title, samples, quiet):
    print(title)
    for name, times in samples.items():
        median, slow = statistics.median(times), statistics.quantiles(times, n=100)[98]
        ratio = median / statistics.median(quiet[name])
        verdict = "" if samples is quiet else f"  {ratio:.2f} times (wanted: at most {WANTED})"
        print(f"  {name:13} median {median:6.2f} ms, 99th percentile {slow:7.2f} ms{verdict}")


def lock(connection, host):
    """The host's row, or on SQLite the whole database."""
    providers = tables.providers
    connection.execute(providers.update().where(providers.c.uuid == host).values(name="locked"))


def send_all(stack, server, requests):
    return [stack.enter_context(serving.send_and_stall(server.url, data)) for data in requests]


def unanswered(clients):
    return sum(not serving.has_reply(client) for client in clients)


def measure_in_trouble(server, host, seconds):
    """The samples, and how much of the trouble lasted to their end."""
    claim(server, {"query": "resources=VCPU:1", "hosts": [host]}, ttl=3600)
    kinds = [serving.HALF_A_LINE, serving.half_a_body(), raw_request("GET", SEARCH)]
    body = json.dumps(allocation_body({host: {"VCPU": 1}}))
    puts = [raw_request("PUT", f"/allocations/{new_uuid()}", body) for _ in range(WRITES)]
    with contextlib.ExitStack() as stack:
        stalled = send_all(stack, server, [kinds[n % 3] for n in range(STALLED)])
        eventually(lambda: not unanswered(stalled[2::3]))
        with databases.connect(server.database_url) as rival:
            # The lease falls due only once its host is locked, or it would be ended at once.
            pass_time(server.database_url, 3599)
            lock(rival, host)
            writes = send_all(stack, server, puts)
            time.sleep(1.5)
            samples = measure(server, seconds)
            held, blocked = STALLED - sum(map(serving.is_dropped, stalled)), unanswered(writes)
            rival.rollback()
        eventually(lambda: not unanswered(writes))
    return samples, f"{held} clients were still stalled, and {blocked} writes blocked"


def run(server, world, seconds, waiters):
    host = max(world.hosts, key=lambda host: host.room("VCPU")).uuid
    measure(server, 1)
    quiet = measure(server, seconds)
    report("Quiet:", quiet, quiet)

    samples, lasted = measure_in_trouble(server, host, seconds)
    title = f"With {STALLED} stalled clients, {WRITES} blocked writes and an overdue lease:"
    report(title, samples, quiet)
    print(f"  At the end {lasted}.")

    too_large = json.dumps(claim_body("resources=VCPU:100000", wait=30))
    requests = [
        raw_request("GET", "/ext/events?wait=30")
        if number % 2
        else raw_request("PUT", f"/ext/claims/{new_uuid()}", too_large)
        for number in range(waiters)
    ]
    with contextlib.ExitStack() as stack:
        waiting = send_all(stack, server, requests)
        time.sleep(5)  # Each claim is tried once before it waits, which is work like any other.
        report(f"With {waiters} requests that wait:", measure(server, seconds), quiet)
        print(f"  At the end {unanswered(waiting)} were still waiting.")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    harness.add_db(parser)
    parser.add_argument("--seconds", type=float, default=4, help="how long to time each part")
    parser.add_argument("--waiters", type=int, default=WAITERS)
    options = parser.parse_args()
    world = World("flat", options.hosts)
    with harness.database(options.db) as engine, tempfile.TemporaryDirectory() as folder:
        config_file = write_config(Path(folder), harness.quick_database(engine, world))
        with serving.placement_serve(config_file) as server:
            run(server, world, options.seconds, options.waiters)


if __name__ == "__main__":
    main()
