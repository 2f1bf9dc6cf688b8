"""What waiting followers and claims cost searches, and how soon they hear of a write.

    python -m benchmarks.events [--hosts 10000] [--database postgresql]

Two API hosts of one worker each run `placement serve`. Searches are timed on the one where the
requests wait, in turns with and without them. Writes go through the other.
"""

import argparse
import contextlib
import json
import random
import select
import statistics
import tempfile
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
TURNS = 3


@contextlib.contextmanager
def waiting(server, followers, claims):
    """Gives the followers' sockets, once all the requests have had time to fall asleep."""
    follow = raw_request("GET", f"/ext/events?after={cursor_of(server)}&wait=120")
    too_large = json.dumps(claim_body("resources=VCPU:100000", wait=120))
    requests = [follow] * followers
    requests += [raw_request("PUT", f"/ext/claims/{new_uuid()}", too_large) for _ in range(claims)]
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(serving.send_and_stall(server.url, r)) for r in requests]
        time.sleep(1.5)
        if any(map(serving.has_reply, clients)):
            raise SystemExit("A request that should be waiting was answered.")
        yield clients[:followers]
    time.sleep(1.5)  # The server notices within a second that they have gone.


def searches_a_second(server, seconds):
    began, count = time.perf_counter(), 0
    while (taken := time.perf_counter() - began) < seconds:
        server.get(SEARCH)
        count += 1
    return count / taken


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
    searches_a_second(server, 1)
    quiet, busy, heard = [], [], []
    for _ in range(TURNS):
        quiet.append(searches_a_second(server, seconds))
        with waiting(server, waiters // 2, waiters // 2) as followers:
            busy.append(searches_a_second(server, seconds))
            heard += delays(writer, followers)
    cost = 1 - statistics.mean(busy) / statistics.mean(quiet)
    print(f"Searches a second: {statistics.mean(quiet):.0f} alone, {statistics.mean(busy):.0f}")
    print(f"  beside {waiters} waiters, half of them claims: {cost:.1%} (wanted: under 10%)")
    report(f"{waiters // 2} followers among them", heard)
    alone = []
    for _ in range(TURNS):
        with waiting(server, 1, 0) as followers:
            alone += delays(writer, followers)
    report("A follower alone", alone)


def report(who, seconds):
    median, worst = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"{who} heard of a write in {median:.0f} ms, at worst {worst:.0f} (wanted: 250)")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--database", default="postgresql", choices=databases.KINDS)
    parser.add_argument("--seconds", type=float, default=5, help="how long to time each turn")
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
