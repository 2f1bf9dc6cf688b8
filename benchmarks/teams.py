"""What waiting requests cost searches, how soon a waiter hears of room, and what quotas cost.

Half of the waiters are claims, each of another size, and half follow the events. They wait under
`placement serve` with one worker, and all writes go through a second server.
"""

import argparse
import contextlib
import json
import select
import statistics
import tempfile
import threading
import time
from pathlib import Path
from random import Random
from unittest import mock

from benchmarks import harness, searches
from benchmarks.worlds import World
from placement.store import quotas
from tests.support import databases, serving
from tests.support.claims import claim, claim_body
from tests.support.cloud import new_uuid
from tests.support.services import LocalCloud, write_config

MOST_COST, LONGEST_DELAY = 0.10, 0.25
WRITES_PER_SECOND = 10


def search_seconds(server, path, seconds):
    """The mean, since the work of waiters comes in bursts that a median would hide."""
    count, began = 0, time.perf_counter()
    while (took := time.perf_counter() - began) < seconds:
        server.get(path)
        count += 1
    return took / count


def send_claim(server, query):
    body = json.dumps(claim_body(query, wait=120))
    request = serving.raw_request("PUT", f"/ext/claims/{new_uuid()}", body)
    return serving.send_and_stall(server.url, request)


@contextlib.contextmanager
def waiting_claims(server, count):
    """Each asks for a device that is taken, and for classes that the churn frees."""
    queries = (f"resources=CUSTOM_TAKEN:1,VCPU:1,MEMORY_MB:{1024 + n}" for n in range(count))
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(send_claim(server, query)) for query in queries]
        time.sleep(1 + count / 20)  # Each has to be refused once.
        yield
        assert not any(map(serving.has_reply, clients)), "some claims did not wait"
    time.sleep(0.5)


@contextlib.contextmanager
def followers(server, count):
    """They wait for the next event. None comes, unless there is churn."""
    request = serving.raw_request("GET", "/ext/events?wait=30")
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(serving.send_and_stall(server.url, request))
        yield


@contextlib.contextmanager
def churn(writer, host):
    stop = threading.Event()

    def run():
        while not stop.wait(2 / WRITES_PER_SECOND):
            writer.delete(f"/allocations/{writer.allocate(host, VCPU=1)}")

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def waking_seconds(server, writer, host):
    """From the reply to a write that frees a device, to that of the claim which waits for it."""
    holder, delays = writer.allocate(host, CUSTOM_WANTED=1), []
    for _ in range(10):
        with send_claim(server, "resources=CUSTOM_WANTED:1") as client:
            time.sleep(0.3 + Random(len(delays)).random() / 5)
            writer.delete(f"/allocations/{holder}")
            began = time.perf_counter()
            select.select([client], [], [], 30)
            delays.append(time.perf_counter() - began)
        (holder,) = (
            uuid
            for uuid, held in writer.get(f"/resource_providers/{host}/allocations")
            .json["allocations"]
            .items()
            if "CUSTOM_WANTED" in held["resources"]
        )
    return statistics.median(delays), max(delays)


def measure_waiting(server, writer, world, options):
    path, half = searches.plain(world, Random(1)).path, options.waiters // 2
    busy = max(world.hosts, key=lambda host: host.room("VCPU")).uuid
    special = writer.add_host(VCPU=64, MEMORY_MB=65536, CUSTOM_TAKEN=1, CUSTOM_WANTED=1)
    writer.allocate(special, CUSTOM_TAKEN=1)

    def quiet_and_churning():
        quiet = search_seconds(server, path, options.seconds)
        with churn(writer, busy):
            return quiet, search_seconds(server, path, options.seconds)

    search_seconds(server, path, 1)
    before = quiet_and_churning()
    with followers(server, half), waiting_claims(server, half):
        beside = quiet_and_churning()
        delays = waking_seconds(server, writer, special)
    after = quiet_and_churning()
    costs = [2 * b / (x + y) - 1 for x, b, y in zip(before, beside, after, strict=True)]
    wanted = f"(wanted: under {MOST_COST:.0%})"
    print(f"{half} claims and {half} followers cost a search {costs[0]:+.1%} {wanted}")
    print(f"{half} claims beside {WRITES_PER_SECOND} writes a second: {costs[1]:+.1%} {wanted}")
    print(
        f"a claim among them is placed {delays[0] * 1000:.0f} ms after a write through another "
        f"server, and at worst {delays[1] * 1000:.0f} ms (wanted: {LONGEST_DELAY * 1000:.0f})"
    )
    return max(costs) < MOST_COST and delays[0] < LONGEST_DELAY


def skip_check(*_):
    """A plain function, since a mock that records its calls takes time."""


def measure_quotas(cloud, world):
    """In this process, so that the check can be taken out for comparison."""
    free, limited = world.projects[:2]
    cloud.put(f"/ext/quotas/{limited}", {"resources": {"VCPU": 10**9}})
    no_check = mock.patch.object(quotas, "enforce", skip_check)
    kinds = {
        "with no check at all": (free, no_check),
        "in a project without a quota": (free, contextlib.nullcontext()),
        "in a project with one": (limited, contextlib.nullcontext()),
    }
    samples = {name: [] for name in kinds}
    for _ in range(150):
        for name, (project, context) in kinds.items():
            with context:
                began = time.perf_counter()
                claim(cloud, "resources=VCPU:1", project_id=project)
                samples[name].append(time.perf_counter() - began)
    medians = {name: statistics.median(each) for name, each in samples.items()}
    for name, seconds in medians.items():
        ratio = seconds / medians["with no check at all"]
        print(f"a claim {name:30}{seconds * 1000:6.2f} ms  {ratio:.2f} times")
    consumers = cloud.get(f"/ext/consumers?project_id={limited}").json["total"]
    print(f"that project has {consumers:,} consumers")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--database", default="postgresql", choices=databases.KINDS)
    parser.add_argument("--seconds", type=float, default=5, help="how long to time each part")
    parser.add_argument("--waiters", type=int, default=200)
    options = parser.parse_args()
    world = World("flat", options.hosts, seed=1)
    with harness.database(options.database) as engine, tempfile.TemporaryDirectory() as folder:
        url = harness.our_database(engine, world)
        config_file = write_config(Path(folder), url)
        with (
            serving.placement_serve(config_file, "--workers=1") as server,
            harness.serve(url) as writer,
        ):
            met = measure_waiting(server, writer, world, options)
        with contextlib.closing(LocalCloud(config_file)) as cloud:
            measure_quotas(cloud, world)
    return 0 if met else 1


if __name__ == "__main__":
    raise SystemExit(main())
