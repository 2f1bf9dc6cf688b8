"""What the benchmarks share: seeded clouds of any size, under our server or the peer.

They build on the black-box tools, which are looked for in `$PLACEMENT_TOOLS`.

    with stack.database("postgresql") as engine:
        world = worlds.World("flat", 10_000, seed=1)  # or nested, sharing, wide
        with ours(engine, world, workers=2) as (server, url):
            seconds = median_seconds(lambda: server.client().raw("GET", "/ext/capacity"))
"""

import contextlib
import dataclasses
import itertools
import os
import statistics
import sys
import time
from pathlib import Path

from placement.model.consumer import ConsumerWrite
from placement.model.inventory import Inventory
from placement.store import aggregates, allocations, inventories, providers, tables, traits
from placement.store.db import schema
from placement.store.db.connections import DatabaseSettings
from placement.store.db.database import Database
from placement.store.db.statements import Insert
from placement.store.vocabulary import TRAITS, add_standard_names

sys.path.append(os.environ.get("PLACEMENT_TOOLS", f"{Path(__file__).parents[2]}/shared/tools"))

import stack
import worlds

BIN = Path(sys.executable).parent

_BATCH = 5000
_INSERT_PROVIDERS = Insert(
    tables.providers,
    *("uuid", "name", "parent_uuid", "root_uuid"),
    *("generation", "version", "created_at", "updated_at"),
)


@contextlib.contextmanager
def ours(engine, world, workers=1, conf=None):
    """Our server under gunicorn, on a new database that holds `world`; and that database's URL."""
    url = engine.create()
    load(world, url)
    with stack.server(BIN, url, conf or {}, workers, sync=False) as server:
        yield server, url


@contextlib.contextmanager
def peer(engine, world, workers=1, conf=None):
    """The same for the peer."""
    url = engine.create()
    with stack.server("peer", url, conf or {}, workers) as server:
        worlds.load_by_sql(world, server, url)
        worlds.analyze(url)
        yield server, url


def median_seconds(call, times=9):
    """After one call to warm up."""
    samples = []
    for _ in range(times + 1):
        began = time.perf_counter()
        call()
        samples.append(time.perf_counter() - began)
    return statistics.median(samples[1:])


def load(world, url):
    """Write `world` through the store, history included, many times as fast as over HTTP."""
    database = Database(DatabaseSettings(url))
    schema.sync(database.engine)
    database.write(add_standard_names)
    database.write(TRAITS.ensure, [worlds.FAST])
    for write, items in ((_add_providers, world.providers), (_add_consumers, world.consumers)):
        rest = iter(items.values())
        while batch := list(itertools.islice(rest, _BATCH)):
            database.write(write, batch)
    database.disconnect()
    worlds.analyze(url)


def _add_providers(tx, batch):
    rows = [(p.uuid, p.name, p.parent and p.parent.uuid, p.root.uuid) for p in batch]
    _INSERT_PROVIDERS(tx, [(*row, 1, 0, tx.now, tx.now) for row in rows])
    providers.lock_all(tx, [p.uuid for p in batch])
    stocks = {
        p.uuid: {name: Inventory(*dataclasses.astuple(i)) for name, i in p.inventories.items()}
        for p in batch
    }
    inventories.put(tx, stocks)
    traits.put(tx, {p.uuid: p.traits for p in batch})
    aggregates.put(tx, {p.uuid: p.aggregates for p in batch})


def _add_consumers(tx, batch):
    writes = [ConsumerWrite(c.uuid, c.allocations, c.project, c.project, "INSTANCE") for c in batch]
    allocations.replace(tx, writes)
