"""What waiting followers and claims cost searches, and how soon they hear of a write.

Two API hosts of one worker each run `placement serve`. Searches are timed on the one where the
requests wait, in turns with and without them. Writes go through the other. Exits 1 on a miss.
"""

import contextlib
import gc
import json
import random
import select
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import harness, searches
from benchmarks.worlds import World
from tests.support import serving
from tests.support.claims import claim_body
from tests.support.cloud import new_uuid
from tests.support.faults import eventually
from tests.support.following import cursor_of
from tests.support.services import write_config

MOST_COST, LONGEST_DELAY = 0.10, 0.25
TURNS, WRITES_A_SECOND = 3, 10


def waiting_claim(query, uuid=None):
    body = json.dumps(claim_body(query, wait=120))
    return serving.raw_request("PUT", f"/ext/claims/{uuid or new_uuid()}", body)


def follower(cursor, filters=""):
    return serving.raw_request("GET", f"/ext/events?after={cursor}&wait=120{filters}")


@contextlib.contextmanager
def waiting(server, requests):
    """Gives their sockets, once they have all had time to fall asleep."""
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(serving.send_and_stall(server.url, r)) for r in requests]
        time.sleep(0.3 + len(clients) / 100)
        if any(map(serving.has_reply, clients)):
            raise SystemExit("A request that should be waiting was answered.")
        yield clients
    time.sleep(len(clients) / 100)  # For the server to notice that they have gone.
    eventually(lambda: not server.get("/ext/claims?state=queued&limit=1").json["claims"])


def crowd(server, count):
    """Each claim is of its own size, and lacks a device. Each follower has its own consumer."""
    queries = (f"resources=CUSTOM_TAKEN:1,VCPU:1,MEMORY_MB:{1024 + n}" for n in range(count // 2))
    cursor = cursor_of(server)
    followers = [follower(cursor, f"&consumer={new_uuid()}") for _ in range(count // 2)]
    return waiting(server, [*map(waiting_claim, queries), *followers])


@contextlib.contextmanager
def churn(writer, host):
    """Writes that take and free a class for which the claims ask."""

    def write():
        while not done.wait(2 / WRITES_A_SECOND):
            writer.delete(f"/allocations/{writer.allocate(host, VCPU=1)}")

    done = threading.Event()
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        try:
            time.sleep(1)  # Long enough for waiters to spend the time that they have saved up.
            yield
        finally:
            done.set()
        writing.result()


def search_seconds(server, path, seconds):
    """The mean, since the work of waiters comes in bursts that a median would hide."""
    count, began = 0, time.perf_counter()
    while (took := time.perf_counter() - began) < seconds:
        server.get(path)
        count += 1
    return took / count


def delays(clients, write):
    """From the reply to `write` until each client's reply begins."""

    def hear():
        times, unanswered = [], set(clients)
        while unanswered:
            if not (ready := select.select(unanswered, [], [], 60)[0]):
                raise SystemExit("A waiting request never heard of the write.")
            times += [time.perf_counter()] * len(ready)
            unanswered -= set(ready)
        return times

    with ThreadPoolExecutor() as pool:
        heard = pool.submit(hear)
        time.sleep(random.uniform(0, 0.2))  # So that it falls anywhere between two polls.
        write()
        written = time.perf_counter()
        return [max(0, when - written) for when in heard.result()]


def measure_cost(server, writer, world, options):
    path = searches.plain(world, random.Random(1)).path
    busy = max(world.hosts, key=lambda host: host.room("VCPU")).uuid

    def quiet_and_churning():
        quiet = search_seconds(server, path, options.seconds)
        with churn(writer, busy):
            return quiet, search_seconds(server, path, options.seconds)

    search_seconds(server, path, 1)
    alone, beside = [quiet_and_churning()], []
    for _ in range(TURNS):
        with crowd(server, options.waiters):
            beside.append(quiet_and_churning())
        alone.append(quiet_and_churning())
    costs = [
        statistics.mean(t[n] for t in beside) / statistics.mean(t[n] for t in alone) - 1
        for n in (0, 1)
    ]
    for cost, when in zip(costs, ("no writes", f"{WRITES_A_SECOND} writes a second"), strict=True):
        print(f"With {when}, they add {cost:.1%} to a search (wanted: under {MOST_COST:.0%})")
    return max(costs) < MOST_COST


def measure_delays(server, writer, host, options):
    """The crowd waits too, and the write is of no use to it."""

    def claim_hears():
        holder = writer.allocate(host, CUSTOM_WANTED=1)
        claim = waiting_claim("resources=CUSTOM_WANTED:1", uuid := new_uuid())
        with waiting(server, [claim]) as clients:
            seconds = delays(clients, lambda: writer.delete(f"/allocations/{holder}"))
        writer.delete(f"/ext/claims/{uuid}")
        return seconds

    def followers_hear(count):
        with waiting(server, [follower(cursor_of(server))] * count) as clients:
            return delays(clients, lambda: writer.allocate(host, MEMORY_MB=1))

    trials = {
        "A claim": claim_hears,
        "A follower": lambda: followers_hear(1),
        "100 followers": lambda: followers_hear(100),
    }
    worst = 0
    with crowd(server, options.waiters):
        for who, trial in trials.items():
            heard = [1000 * seconds for _ in range(2 * TURNS) for seconds in trial()]
            worst = max(worst, *heard)
            print(
                f"{who} heard of a write in {statistics.median(heard):.0f} ms, "
                f"at worst {max(heard):.0f} (wanted: {1000 * LONGEST_DELAY:.0f})"
            )
    return worst < 1000 * LONGEST_DELAY


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    harness.add_db(parser)
    parser.add_argument("--seconds", type=float, default=2, help="how long to time each turn")
    parser.add_argument("--waiters", type=int, default=200)
    options = parser.parse_args()
    world = World("flat", options.hosts)
    gc.freeze()  # Or collections, which walk the whole world, would land in timed requests.
    with harness.database(options.db) as engine, contextlib.ExitStack() as stack:
        url, servers = harness.quick_database(engine, world), []
        for _ in range(2):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            serve = serving.placement_serve(write_config(folder, url), "--workers=1")
            servers.append(stack.enter_context(serve))
        server, writer = servers
        host = writer.add_host(VCPU=64, MEMORY_MB=65536, CUSTOM_TAKEN=1, CUSTOM_WANTED=1)
        writer.allocate(host, CUSTOM_TAKEN=1)
        print(f"{options.waiters // 2} claims and as many followers wait.")
        cheap = measure_cost(server, writer, world, options)
        prompt = measure_delays(server, writer, host, options)
    return 0 if cheap and prompt else 1


if __name__ == "__main__":
    raise SystemExit(main())
