"""What waiting followers and claims cost searches, and how soon they hear of a write.

    python -m benchmarks.events [--hosts 10000] [--database postgresql]

Two API hosts of one worker each run `placement serve`. Searches are timed on the one where the
requests wait, in turns with and without them. Writes go through the other.
"""

import argparse
import contextlib
import json
import os
import random
import select
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import harness
from benchmarks.worlds import World
from tests.support import databases, serving
from tests.support.claims import claim_body
from tests.support.cloud import new_uuid
from tests.support.following import cursor_of
from tests.support.services import write_config
from tests.support.serving import raw_request

SEARCH = "/allocation_candidates?resources=VCPU:1,MEMORY_MB:2048,DISK_GB:20&limit=100"
TURNS, WRITES_A_SECOND = 3, 10


def cpu_seconds(server):
    (pid,) = harness.worker_pids(server)
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def settle(server):
    """Wait until the worker has done what it was sent."""
    before = -1
    while (now := cpu_seconds(server)) - before > 0.03:
        before = now
        time.sleep(0.5)


@contextlib.contextmanager
def steady_writes(writer):
    def write():
        while not done.wait(1 / WRITES_A_SECOND):
            writer.post("/resource_providers", {"name": new_uuid()})

    done = threading.Event()
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        try:
            yield
        finally:
            done.set()
        writing.result()


@contextlib.contextmanager
def waiting(server, followers, claims):
    """Gives the followers' sockets, once all the requests have had time to fall asleep."""
    follow = raw_request("GET", f"/ext/events?after={cursor_of(server)}&wait=120")
    too_large = json.dumps(claim_body("resources=VCPU:100000", wait=120))
    requests = [follow] * followers
    requests += [raw_request("PUT", f"/ext/claims/{new_uuid()}", too_large) for _ in range(claims)]
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(serving.send_and_stall(server.url, r)) for r in requests]
        settle(server)
        if any(map(serving.has_reply, clients)):
            raise SystemExit("A request that should be waiting was answered.")
        yield clients[:followers]
    time.sleep(1)  # The server notices within a second that they have gone.
    settle(server)


def time_searches(server, seconds):
    """The seconds that each takes: on the clock, and of the worker's processor."""
    began, cpu, count = time.perf_counter(), cpu_seconds(server), 0
    while (taken := time.perf_counter() - began) < seconds:
        server.get(SEARCH)
        count += 1
    return taken / count, (cpu_seconds(server) - cpu) / count


def delays(writer, followers):
    """From the reply to a write until each follower's reply begins."""

    def hear():
        times, unanswered = [], list(followers)
        while unanswered:
            ready = select.select(unanswered, [], [], 60)[0]
            if not ready:
                raise SystemExit("A follower never heard of the write.")
            times += [time.perf_counter()] * len(ready)
            unanswered = [client for client in unanswered if client not in ready]
        return times

    with ThreadPoolExecutor() as pool:
        heard = pool.submit(hear)
        time.sleep(random.uniform(0, 0.2))  # So that it falls anywhere between two polls.
        writer.post("/resource_providers", {"name": new_uuid()})
        written = time.perf_counter()
        return [max(0, when - written) for when in heard.result()]


def run(server, writer, waiters, seconds):
    time_searches(server, 1)
    half, quiet, busy, heard = waiters // 2, [], [], []
    for _ in range(TURNS):
        quiet.append(time_searches(server, seconds))
        with waiting(server, half, half) as followers:
            busy.append(time_searches(server, seconds))
            heard += delays(writer, followers)
    report_cost(f"{half} followers and {half} claims that wait", quiet, busy)
    report(f"Those {half} followers", heard)

    alone = []
    for _ in range(TURNS):
        with waiting(server, 1, 0) as followers:
            alone += delays(writer, followers)
    report("A follower alone", alone)

    with steady_writes(writer):
        quiet = [time_searches(server, 2 * seconds)]
    with waiting(server, 0, waiters), steady_writes(writer):
        time.sleep(2)  # Their first retries spend what they had saved of their share of a core.
        busy = [time_searches(server, 2 * seconds)]
    report_cost(f"{waiters} claims, woken by {WRITES_A_SECOND} writes a second,", quiet, busy)


def report_cost(who, quiet, busy):
    clock, cpu = (sum(t[n] for t in busy) / sum(t[n] for t in quiet) - 1 for n in (0, 1))
    print(f"{who} add {clock:.1%} to a search's time (wanted: under 10%), {cpu:.1%} to its CPU")


def report(who, seconds):
    median, worst = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"{who} heard of a write in {median:.0f} ms, at worst {worst:.0f} (wanted: 250)")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--database", default="postgresql", choices=databases.KINDS)
    parser.add_argument("--seconds", type=float, default=3, help="how long to time each turn")
    parser.add_argument("--waiters", type=int, default=200)
    options = parser.parse_args()
    with harness.database(options.database) as engine, contextlib.ExitStack() as stack:
        url, servers = harness.our_database(engine, World("flat", options.hosts)), []
        for _ in range(2):
            config_file = write_config(
                Path(stack.enter_context(tempfile.TemporaryDirectory())), url
            )
            servers.append(stack.enter_context(serving.placement_serve(config_file, "--workers=1")))
        run(*servers, options.waiters, options.seconds)


if __name__ == "__main__":
    main()
