"""What remembering its searches costs a scheduler, and how fast plans can read all the rules.

A scheduler searches on one server and writes on another, in rounds with and without a request id.
The workers' CPU time includes the joins, which go on for a moment after each round.
"""

import itertools
import os
import statistics
import time
from pathlib import Path
from random import Random

import sqlalchemy as sa

from benchmarks import harness, searches, worlds
from placement.model.rules import QuerySource, Rules
from placement.store.db.connections import DatabaseSettings
from placement.store.db.database import Database
from placement.store.usage import rules, workloads
from placement.store.usage.searches import MOST_KEPT
from tests.support.cloud import allocation_body, holdings_of
from tests.support.databases import connect

MOST_COST = 0.05
JOIN_SECONDS = 2


def cpu_seconds(servers):
    pids = [pid for server in servers for pid in harness.worker_pids(server)]
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def schedule(servers, world, rng, options, with_id):
    """How many were placed, the seconds that they took, and the workers' CPU seconds."""
    flavors = [searches.plain(world, Random(seed), options.limit).path for seed in range(20)]
    count, cpu, began = 0, cpu_seconds(servers), time.perf_counter()
    while (took := time.perf_counter() - began) < options.seconds:
        headers = {"X-OpenStack-Request-Id": f"req-{worlds.new_uuid(rng)}" if with_id else None}
        found = servers[0].get(rng.choice(flavors), headers=headers).json["allocation_requests"]
        body = allocation_body(holdings_of(rng.choice(found)))
        servers[1].put(f"/allocations/{worlds.new_uuid(rng)}", body, headers=headers)
        count += 1
    time.sleep(JOIN_SECONDS)
    return count, took, cpu_seconds(servers) - cpu


def count_rows(url, table):
    with connect(url) as connection:
        return connection.scalar(sa.text(f"SELECT count(*) FROM {table}"))


def time_bulk_read(url, world):
    database, rng = Database(DatabaseSettings(url)), Random(2)
    queries = [searches.plain(world, rng).path.partition("?")[2] for _ in range(200)]
    given = zip(world.consumers, itertools.cycle(queries))
    database.write(
        rules.save, {uuid: Rules(query, QuerySource.SEARCH) for uuid, query in given}, {}
    )
    seconds = harness.median_seconds(lambda: database.read(workloads.everywhere), times=3)
    print(f"reading {count_rows(url, 'consumers'):,} consumers with their rules: {seconds:.2f} s")
    database.disconnect()


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    harness.add_db(parser)
    parser.add_argument("--limit", type=int, default=1000, help="of a search; Nova's is 1000")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=3, help="for each round")
    options = parser.parse_args()
    world, rng = worlds.World("flat", options.hosts, seed=1), Random(1)
    with harness.database(options.db) as engine:
        url = harness.quick_database(engine, world)
        with harness.serve(url) as searcher, harness.serve(url) as writer:
            servers, results = (searcher, writer), {False: [], True: []}
            warming_up, _, _ = schedule(servers, world, rng, options, with_id=True)
            for number in range(2 * options.rounds):
                with_id = number % 4 in (1, 2)  # Each goes first as often as the other.
                results[with_id].append(schedule(servers, world, rng, options, with_id))
        written = warming_up + sum(count for count, _, _ in results[True])
        learnt, kept = count_rows(url, "consumer_rules"), count_rows(url, "searches")
        print(f"{options.hosts:,} hosts, {options.db}, limit={options.limit}")
        costs = []
        for column, name in ((1, "time"), (2, "workers' CPU")):
            plain, joined = (
                statistics.median(row[column] / row[0] for row in rows) for rows in results.values()
            )
            costs.append(joined / plain - 1)
            print(
                f"{name} for a search and a write: {plain * 1000:.2f} ms, and remembered "
                f"{joined * 1000:.2f} ms: {costs[-1]:+.1%} (wanted: under {MOST_COST:.0%})"
            )
        print(f"{learnt:,} of {written:,} were remembered within {JOIN_SECONDS} s of their round")
        print(f"{kept:,} searches are stored, of at most {MOST_KEPT:,}")
        time_bulk_read(url, world)
    return 0 if costs[0] < MOST_COST and learnt == written else 1


if __name__ == "__main__":
    raise SystemExit(main())
