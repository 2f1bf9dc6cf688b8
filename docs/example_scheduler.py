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
project = client.team_project() or "batch"
job = {"project_id": project, "user_id": "batch", "priority": priority, "labels": {"job": name}}
rack = {"affinity": {"same_aggregate": "rack"}}
in_place = {"max_moves": 0, **rack}


def run(lease):
    """Start the command once for each member, and stop them all if the lease is lost."""
    workers = [subprocess.Popen([*command, member["host"]["name"]]) for member in lease.members]
    while not lease.lost and any(worker.poll() is None for worker in workers):
        time.sleep(0.2)
    for worker in workers:
        worker.terminate()
    return max(abs(worker.wait()) for worker in workers)


while True:
    # End jobs of lower priority, if that makes room. Whatever is not a job stays.
    keep = [each["uuid"] for each in client.consumers() if "job" not in each["rules"]["labels"]]
    with suppress(Refusal):
        plan = client.make_room(query, count=size, evict_below=priority, keep=keep, **in_place)
        for claim in {eviction["claim"] for eviction in plan["evictions"]}:
            client.release(claim)
    try:
        with client.lease([query] * size, ttl=10, wait=86400, **rack, **job) as lease:
            status = run(lease)
        sys.exit(status)
    except LeaseLost:
        print(f"{name} was evicted, and will start again.", file=sys.stderr)
    except Refusal as refusal:
        sys.exit(refusal.message)
