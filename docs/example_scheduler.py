"""A batch scheduler. Start one for each job: any number can share a cloud, and keep no state.

python example_scheduler.py NAME PRIORITY WORKERS QUERY COMMAND...
"""

import subprocess
import sys
import time
from contextlib import suppress

from placement.client import LeaseLost, Refusal, connect

name, priority, size, query, *command = sys.argv[1:]
priority, size, client = int(priority), int(size), connect()
job = {"project_id": "batch", "user_id": "batch", "priority": priority, "labels": {"job": name}}


def run(lease):
    """Start the command once for each member, and stop them all if the lease is lost."""
    workers = [subprocess.Popen([*command, member["host"]["name"]]) for member in lease.members]
    while not lease.lost and any(worker.poll() is None for worker in workers):
        time.sleep(0.2)
    for worker in workers:
        worker.terminate()
    return max(abs(worker.wait()) for worker in workers)


def evict():
    """End jobs of lower priority, in the rack where the lowest and the fewest are enough."""
    choices = []
    for rack in client.aggregates(kind="rack"):
        with suppress(Refusal):
            in_rack = f"{query}&member_of={rack['uuid']}"
            plan = client.make_room(in_rack, count=size, evict_below=priority, max_moves=0)
            ended = [c for e in plan["evictions"] for c in client.consumers(consumer=e["consumer"])]
            if all(c["claim"] and "job" in c["rules"]["labels"] for c in ended):
                choices.append({c["claim"]: c["rules"]["priority"] for c in ended})
    for claim in min(choices, key=lambda jobs: sorted(jobs.values(), reverse=True), default={}):
        client.release(claim)


wait = 0
while True:
    try:
        gang = {"affinity": {"same_aggregate": "rack"}, "wait": wait, **job}
        with client.lease([query] * size, ttl=10, **gang) as lease:
            status = run(lease)
        sys.exit(status)
    except LeaseLost:
        print(f"{name} was evicted, and will start again.", file=sys.stderr)
    except Refusal as refusal:
        if refusal.code != "placement.claim.no_fit":
            sys.exit(refusal.message)
        evict()
    wait = 30
