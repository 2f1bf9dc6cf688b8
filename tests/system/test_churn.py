"""Every kind of write at once, on a few crowded hosts, while workers are killed.

CHURN_SECONDS sets how long it runs, and CHURN_SEED what each client does.
"""

import os
import random
import time
from collections import Counter
from functools import partial

import pytest
import sqlalchemy as sa

from placement.store import tables as t
from placement.text.units import shown_time
from tests.support import databases
from tests.support.applying import apply
from tests.support.claims import claim, consumers_of, mover
from tests.support.cloud import allocation_body, holdings_of, new_uuid
from tests.support.fleet import Fleet
from tests.support.following import catch_up, cursor_of, expect_order, replayed_allocations
from tests.support.galera import running_cluster
from tests.support.invariants import expect_sound

pytestmark = pytest.mark.system

SECONDS = float(os.environ.get("CHURN_SECONDS", 4))
SEED = int(os.environ.get("CHURN_SEED", 1))
CLIENTS, HOSTS, FEWEST_STEPS = 6, 5, 12
NO_FAULT = range(200, 500)
CLASS_NAMES = ["CUSTOM_OLD", "CUSTOM_NEW"]
FORKED = {"GUNICORN_CMD_ARGS": "--preload"}


class Client:
    """Refusals are expected, since the others get in its way. A 5xx fails the test."""

    def __init__(self, cloud, hosts, number):
        self.cloud, self.hosts = cloud, hosts
        self.random = random.Random(f"{SEED} {number}")
        self.consumers, self.claims, self.done = [], [], Counter()
        self.is_running = True

    def run(self, deadline):
        steps = [self.allocate, self.claim, self.move, self.finish, self.finish, self.free]
        steps += [self.reshape, self.rename, self.edit_a_tree, self.search, self.book]
        try:
            while time.monotonic() < deadline or self.done.total() < FEWEST_STEPS:
                for step in self.random.sample(steps, len(steps)):
                    self.done[step.__name__] += bool(step())
        finally:
            self.is_running = False

    def call(self, method, path, body=None, **options):
        return self.cloud.request(method, path, body, status=NO_FAULT, **options).status < 300

    def query(self):
        more = self.random.choice(["", ",VGPU:1", ",VGPU:2", *(f",{n}:1" for n in CLASS_NAMES)])
        return f"resources=VCPU:{self.random.randint(1, 3)}{more}"

    def some(self, items, keep=False):
        """Takes a random one from the list. The oldest goes first when there are many."""
        if not items:
            return new_uuid()
        index = 0 if len(items) > 4 else self.random.randrange(len(items))
        return items[index] if keep else items.pop(index)

    def allocate(self):
        found = self.cloud.get(f"/allocation_candidates?{self.query()}", status=(200, 400))
        if not (requests := found.json.get("allocation_requests")):
            return False
        consumer, wanted = new_uuid(), holdings_of(self.random.choice(requests))
        self.consumers.append(consumer)
        if not self.call("PUT", f"/allocations/{consumer}", allocation_body(wanted)):
            return False
        # A reshape may have moved it, and a rename changed its class, but it cannot have gone.
        assert total_of(self.cloud.allocations(consumer)) == total_of(wanted)
        return True

    def claim(self):
        fields = {"ttl": self.random.choice([1, 1, 2, None]), "labels": {"job": "1"}}
        if self.claims and self.random.random() < 0.2:
            fields["from_claim"] = self.some(self.claims, keep=True)
        queries = [self.query() for _ in range(self.random.randint(1, 3))]
        made = claim(self.cloud, *queries, status=NO_FAULT, **fields)
        if made.status < 300:
            self.claims.append(made.json["uuid"])
            self.consumers += consumers_of(made)
        return made.status < 300

    def book(self):
        """A job with a duration, now or soon, or a moment in the queue."""
        soon = shown_time(time.time() + 60 if self.random.random() < 0.1 else time.time() + 2)
        when = self.random.choice([{}, {"start": "earliest"}, {"start": soon}, {"wait": 0.01}])
        queries = [f"resources=VCPU:{self.random.randint(1, 8)}"] * self.random.randint(1, 3)
        made = claim(self.cloud, *queries, duration=1, status=NO_FAULT, **when)
        if made.status < 300:
            self.consumers += consumers_of(made)
        return made.status < 300

    def move(self):
        consumer = self.consumers[-1] if self.consumers else new_uuid()
        made = claim(self.cloud, mover(consumer), status=NO_FAULT)
        if made.status < 300:
            self.claims.append(made.json["uuid"])
            self.consumers.append(made.json["members"][0]["migration"])
        return made.status < 300

    def finish(self):
        path = f"/ext/claims/{self.some(self.claims)}"
        match self.random.choice(["confirm", "release", "renew", "abandon"]):
            case "confirm":
                return self.call("POST", f"{path}/confirm")
            case "release":
                return self.call("DELETE", path)
            case "renew":
                return self.call("POST", f"{path}/renew", {"ttl": 1})
        return False

    def free(self):
        some = [self.some(self.consumers) for _ in range(max(1, len(self.consumers) - 3))]
        return sum(self.call("DELETE", f"/allocations/{consumer}") for consumer in some)

    def reshape(self):
        """Move a host's VGPU to its two cards, or back."""
        name = f"cn{self.random.randrange(HOSTS)}"
        on_host, on_card = self.random.choice([(8, None), (None, 4)])
        cards = [{"name": f"{name}_{n}", "inventories": {"VGPU": on_card}} for n in "ab"]
        host = {"name": name, "inventories": {"VGPU": on_host}, "children": cards}
        return apply(self.cloud, host, status=NO_FAULT).status == 200

    def rename(self):
        old, new = self.random.sample(CLASS_NAMES, 2)
        return self.call("PUT", f"/resource_classes/{old}", {"name": new}, version="1.6")

    def edit_a_tree(self):
        uuid, (first, second) = new_uuid(), self.random.sample(self.hosts, 2)
        path = f"/resource_providers/{uuid}"
        child = {"uuid": uuid, "name": uuid, "parent_provider_uuid": first}
        self.call("POST", "/resource_providers", child)
        moved = self.call("PUT", path, {"name": new_uuid(), "parent_provider_uuid": second})
        self.call("DELETE", path)
        racks = {"aggregates": [uuid], "resource_provider_generation": self.cloud.generation(first)}
        self.call("PUT", f"/resource_providers/{first}/aggregates", racks)
        return moved

    def search(self):
        for summary in summaries(self.cloud).values():
            assert all(0 <= r["used"] <= r["capacity"] for r in summary["resources"].values())
        for path in ("/ext/claims?limit=5", "/ext/consumers", "/ext/audit", "/healthcheck"):
            self.cloud.get(path, status=200)
        return True


def summaries(cloud):
    return cloud.get("/allocation_candidates?resources=DISK_GB:1").json["provider_summaries"]


def total_of(allocations):
    return sum(amount for held in allocations.values() for amount in held.values())


def by_one_name(resources):
    return {"CUSTOM" if name in CLASS_NAMES else name: n for name, n in resources.items()}


def follow(cloud, cursor, clients):
    """Gather the events, and look at the rows between replies."""
    events, next_look = [], 0
    while any(client.is_running for client in clients):
        reply = cloud.get(f"/ext/events?after={cursor}&wait=1").json
        events += reply["events"]
        cursor = reply["cursor"]
        if time.monotonic() > next_look:
            expect_sound(cloud.database_url)
            next_look = time.monotonic() + 1
    return events, cursor


def churn(fleet):
    stock = {"VCPU": 24, "VGPU": 8, "DISK_GB": 1, CLASS_NAMES[0]: 8}
    hosts = [fleet.add_host(f"cn{number}", **stock) for number in range(HOSTS)]
    clients = [Client(fleet, hosts, number) for number in range(CLIENTS)]
    first_id = fleet.get("/ext/history?limit=1").json["events"][0]["id"]
    deadline = time.monotonic() + SECONDS
    following = partial(follow, fleet, cursor_of(fleet), clients)

    (events, cursor), *_ = fleet.race(following, *(partial(c.run, deadline) for c in clients))

    for state in ("queued", "booked", "held"):  # So that nothing changes from here on.
        for each in fleet.get(f"/ext/claims?state={state}&limit=1000").json["claims"]:
            fleet.delete(f"/ext/claims/{each['uuid']}", status=(204, 404))
    events += catch_up(fleet, cursor)[0]
    expect_sound(fleet.database_url)
    expect_the_whole_history(fleet, events, first_id)
    for _ in range(8):  # Each worker has an index of its own.
        for uuid, summary in summaries(fleet).items():
            assert {n: r["used"] for n, r in summary["resources"].items()} == fleet.usages(uuid)
    done = sum((client.done for client in clients), Counter())
    expired = sum(event["action"] == "claims.expire" for event in events)
    print(f"Done: {dict(done)}, {expired} expiries, {fleet.kills} kills, {len(events)} events")
    assert len(done) == 10, done
    # No host has shrunk, so every booking that was granted could start whole.
    assert not [event for event in events if event["action"] == "claims.fail"]


def expect_the_whole_history(fleet, events, first_id):
    """The follower saw each event once, in an order that leads to what is stored."""
    with databases.connect(fleet.database_url) as connection:
        ids = connection.scalars(sa.select(t.history.c.id).where(t.history.c.id > first_id)).all()
    assert sorted(event["id"] for event in events) == sorted(ids)
    expect_order(events)
    for side in (event[side] for event in events for side in ("before", "after")):
        if isinstance(side, dict) and "resources" in side:
            side["resources"] = by_one_name(side["resources"])
    stored = {
        (consumer, provider): by_one_name(held["resources"])
        for provider in fleet.providers()
        for consumer, held in fleet.get(f"/resource_providers/{provider}/allocations")
        .json["allocations"]
        .items()
    }
    assert {key: held["resources"] for key, held in replayed_allocations(events).items()} == stored


def churn_through(urls, start_server, workers):
    servers = [start_server(url, workers=workers, threads=4, env=FORKED) for url in urls]
    fleet = Fleet(servers, urls[0], kill_every=101)

    churn(fleet)

    assert fleet.kills
    for server in servers:
        assert "Traceback" not in server.log.read_text(), server.log


def test_no_invariant_breaks_and_no_event_is_missed_on_two_servers(database_url, start_server):
    churn_through([database_url] * 2, start_server, workers=2)


def test_no_invariant_breaks_and_no_event_is_missed_on_three_galera_nodes(start_server):
    with running_cluster() as cluster:
        churn_through(cluster.create_database(), start_server, workers=1)
