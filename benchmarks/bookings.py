"""What bookings cost a search, and how long it takes to find the earliest start.

Two workers have the same cloud, and one has a booking on each host: half its free memory, for some
hours of the next 30 days. Costs are CPU seconds of the worker and its PostgreSQL sessions.
"""

import contextlib
import time
from random import Random

import sqlalchemy as sa

from benchmarks import harness, searches, worlds
from placement.model.promises import Standing
from placement.store import tables as t
from tests.support import databases
from tests.support.claims import claim

HOUR, DAY = 3600, 86_400
MOST_EXTRA, MOST_SECONDS, TURNS, SEARCHES = 0.1, 1.0, 10, 100


def book(url, count, rng):
    """By SQL, since each booking through the API would read all those before it."""
    now, rows = time.time() // 1, {table: [] for table in (t.claims, t.spans)}
    stock = t.inventories.c
    free = (stock.total - stock.reserved) * stock.allocation_ratio - stock.used
    memory = sa.select(stock.provider_id, stock.class_id, free).join(t.resource_classes)
    with databases.connect(url) as connection:
        stocks = connection.execute(memory.where(t.resource_classes.c.name == "MEMORY_MB")).all()
        for provider_id, class_id, amount in stocks[:count]:
            uuid, start = worlds.new_uuid(rng), now + rng.randrange(HOUR, 30 * DAY)
            times = {"starts_at": start, "ends_at": start + rng.randrange(HOUR, 8 * HOUR)}
            texts = dict.fromkeys(("project_id", "user_id", "consumer_type", "request_digest"), "X")
            rows[t.claims].append(
                {"uuid": uuid, "version": 0, "kind": "booking", "state": "booked", "priority": 0}
                | {"member_count": 1, "expires_at": start, "created_at": now, **texts, **times}
            )
            rows[t.spans].append(
                {"claim_uuid": uuid, "consumer_uuid": uuid, "standing": Standing.CERTAIN.value}
                | {"provider_id": provider_id, "class_id": class_id, "lent": 0, **times}
                | {"amount": max(1, int(amount) // 2)}
            )
        for table in (t.claims, t.spans):
            connection.execute(table.insert(), rows[table])
        own = (t.spans.c.provider_id == stock.provider_id) & (t.spans.c.class_id == stock.class_id)
        promised = sa.select(sa.func.max(t.spans.c.amount)).where(own).scalar_subquery()
        connection.execute(t.inventories.update().values(promised=promised))
        connection.exec_driver_sql("ANALYZE")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    options = parser.parse_args()
    world = worlds.World("flat", options.hosts, seed=1)
    with harness.database("postgresql") as engine, contextlib.ExitStack() as stack:
        urls = [harness.quick_database(engine, world) for _ in range(2)]
        book(urls[1], options.hosts, Random(1))
        servers = [stack.enter_context(harness.serve(url)) for url in urls]
        costs = [0.0, 0.0]
        for turn in range(TURNS + 1):
            for number, server in enumerate(servers):
                rng, began = Random(turn), harness.cpu_seconds(server)
                for _ in range(SEARCHES):
                    server.get(searches.plain(world, rng).path)
                costs[number] += (harness.cpu_seconds(server) - began) * bool(turn)
        extra = costs[1] / costs[0] - 1
        print(f"{options.hosts:,} hosts and bookings: a search costs {extra:+.1%}")

        # A gang that needs all that is free on the emptiest hosts must pass many bookings by.
        booked, slowest = servers[1], 0
        free = sorted(host.room("MEMORY_MB") for host in world.hosts)
        for count, days in ((1, 1), (20, 3), (200, 3), (200, 20)):
            members = [f"resources=MEMORY_MB:{free[-count]}"] * count
            began = harness.cpu_seconds(booked)
            reply = claim(
                booked, *members, start="earliest", duration=days * DAY, status=(201, 409)
            )
            slowest = max(slowest, seconds := harness.cpu_seconds(booked) - began)
            start = reply.json.get("start")
            print(f"the earliest start of {count} for {days} days, {start}: {seconds:.2f} s")
            if start:
                booked.delete(f"/ext/claims/{reply.json['uuid']}")
    return extra > MOST_EXTRA or slowest > MOST_SECONDS


if __name__ == "__main__":
    raise SystemExit(main())
