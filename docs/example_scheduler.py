"""Start instances, all or none. Any number of these can run at once.

PLACEMENT_URL=... PLACEMENT_TOKEN=... python example_scheduler.py 3 resources=VCPU:2
"""

import os
import sys
import time
from uuid import uuid4

import requests


def call(method, path, body=None):
    """Every call to a claim is safe to repeat, so a lost answer is simply asked for again."""
    url, token = os.environ["PLACEMENT_URL"] + path, os.environ["PLACEMENT_TOKEN"]
    for pause in (0, 1, 2, 4):
        time.sleep(pause)
        try:
            reply = requests.request(
                method, url, json=body, headers={"X-Auth-Token": token}, timeout=30
            )
        except requests.RequestException:
            continue
        if reply.ok:
            return reply.json()
        if reply.status_code == 401:  # Its body has Keystone's shape, not the API's.
            sys.exit("PLACEMENT_TOKEN is not valid.")
        if reply.status_code < 500:
            sys.exit(reply.json()["errors"][0]["detail"])
    sys.exit("Placement does not answer.")


def start(member):
    print(f"starting {member['consumer']} on {member['host']['name']}")


def schedule(count, query):
    path = f"/ext/claims/{uuid4()}"
    wanted = {
        "project_id": "demo",
        "user_id": "demo",
        "members": [{"consumer": str(uuid4()), "query": query} for _ in range(count)],
        "affinity": "different_hosts",
        "ttl": 60,  # If this process dies before it confirms, the capacity frees itself.
    }
    for member in call("PUT", path, wanted)["members"]:
        start(member)
    call("POST", f"{path}/confirm")


if __name__ == "__main__":
    schedule(int(sys.argv[1]), sys.argv[2])
