"""How long `db sync` takes on a database of release 1.1 that is full of claims.

Each consumer has a claim of its own and rules. A tenth are leases, a tenth are in unfinished moves,
a tenth were moved earlier, and a tenth are in groups of two.
"""

import time

from benchmarks import harness
from placement.store.db import schema
from placement.store.db.connections import DatabaseSettings, create_engine
from tests.store.test_upgrading_claims import OldDatabase
from tests.support import databases
from tests.support.cloud import new_uuid

TARGET_SECONDS = 60


def fill(old, count):
    for number in range(count):
        home, move, sort = new_uuid(), new_uuid(), number % 10
        is_moved = sort in (1, 2)
        consumer = old.consumer(old.b, move if is_moved else home, generation=1 + is_moved)
        old.claim(home, "held" if sort == 0 else "confirmed", [old.member(consumer, old.b)])
        if is_moved:
            migration = old.consumer(old.a, move) if sort == 1 else new_uuid()
            members = [old.member(consumer, old.b, migration, old.a)]
            state = "moving" if sort == 1 else "confirmed"
            old.claim(move, state, members, earlier_claims={consumer: home})
        if number % 20 == 3:
            old.add("consumer_groups", name=f"g{number // 20}", affinity='["same_host",[],null]')
        old.rules(consumer, f"g{number // 20}" if sort == 3 else None, "resources=CUSTOM_X:1")
    old.write(total=2 * count)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--consumers", type=int, default=80_000)
    harness.add_db(parser)
    options = parser.parse_args()
    with harness.database(options.db) as engine:
        url = engine.create_database()
        fill(OldDatabase(url, "0006"), options.consumers)
        began, cpu = time.perf_counter(), time.process_time()
        schema.sync(create_engine(DatabaseSettings(url)))
        seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
        with databases.connect(url) as connection:
            moving = connection.exec_driver_sql("SELECT count(move_uuid) FROM consumers").scalar()
    if moving != 2 * len(range(1, options.consumers, 10)):
        raise SystemExit(f"{moving} consumers are in unfinished moves")
    print(f"{options.consumers:,} consumers on {options.db}: {seconds:.1f} s, {cpu:.1f} CPU")
    return seconds > TARGET_SECONDS


if __name__ == "__main__":
    raise SystemExit(main())
