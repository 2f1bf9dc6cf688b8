"""The workloads of `compare`. A turn leaves the world as it found it.

Neither caching nor staleness can win. Amounts change with every request, a second server changes
a host just before each timed read, and every answer is checked against the world.
"""

import contextlib
import itertools
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any

from benchmarks.checks import REPORT_PATHS, check_candidates, check_report, check_usages
from benchmarks.searches import Search, nested, plain, rare, wide
from benchmarks.worlds import DISABLED, Consumer, Provider, World, new_uuid
from tests.support.cloud import Reply
from tests.support.services import Server

SCHEDULERS, PLACEMENTS = 4, 24  # In one turn of the schedule workload.


@dataclass
class Side:
    """A server that is timed, the second server on its database, and its figures so far."""

    server: Server
    other: Server
    times: list[float] = field(default_factory=list)
    busy: float = 0.0  # Seconds over which the schedulers ran.
    over_commits: int = 0  # Counted and not raised, since the peer does it.
    failure: str | None = None

    def timed(self, *request: Any, **options: Any) -> tuple[float, Reply]:
        began = time.perf_counter()
        reply = self.server.request(*request, **options)
        return time.perf_counter() - began, reply


@dataclass
class Outcome:
    comparable: Any = None  # Must be equal on both sides.
    hosts: list[Provider] = field(default_factory=list)  # Where the next turn should write.


Turn = Callable[[Side, World, Random, Provider], Outcome]


@contextlib.contextmanager
def holding(side: Side, world: World, consumers: list[Consumer]) -> Iterator[None]:
    """Count `consumers`, which the server already has, in the world; then release them."""
    for consumer in consumers:
        world.add(consumer)
    try:
        yield
    finally:
        for consumer in consumers:
            world.remove(consumer)
        for consumer in consumers:
            side.other.delete(f"/allocations/{consumer.uuid}")


@contextlib.contextmanager
def changed(side: Side, world: World, rng: Random, host: Provider) -> Iterator[None]:
    """Through the other server, use some or all of `host`'s memory, or switch it off or on."""
    node = max(host.tree(), key=lambda provider: provider.room("MEMORY_MB"))
    room, path = node.room("MEMORY_MB"), f"/resource_providers/{host.uuid}/traits"

    def switch() -> None:
        host.traits ^= {DISABLED}
        side.other.put(path, side.other.get(path).json | {"traits": sorted(host.traits)})

    if room and rng.random() < 0.8:
        amount = room if rng.random() < 0.3 else rng.randint(1, min(room, 512))
        consumer = Consumer(new_uuid(rng), world.projects[0], {node.uuid: {"MEMORY_MB": amount}})
        side.other.put(f"/allocations/{consumer.uuid}", consumer.body())
        with holding(side, world, [consumer]):
            yield
    else:
        try:
            switch()
            yield
        finally:
            switch()


def searching(make: Callable[[World, Random], Search]) -> Turn:
    def turn(side: Side, world: World, rng: Random, host: Provider) -> Outcome:
        search = make(world, rng)
        with changed(side, world, rng, host):
            seconds, reply = side.timed("GET", search.path)
            candidates, hosts = check_candidates(world, search, reply.json)
        side.times.append(seconds)
        return Outcome(len(candidates) if len(candidates) == search.limit else candidates, hosts)

    return turn


def report(side: Side, world: World, rng: Random, host: Provider) -> Outcome:
    with changed(side, world, rng, host):
        timed = [side.timed("GET", path.format(host.uuid)) for path in REPORT_PATHS]
        check_report(world, host, [reply.json for _, reply in timed])
    side.times.append(sum(seconds for seconds, _ in timed))
    return Outcome()


def check_claims(side: Side, world: World, consumers: list[Consumer]) -> None:
    """See through the other server that `consumers` were written; then release them."""
    with holding(side, world, consumers):
        hosts = {world.providers[uuid] for consumer in consumers for uuid in consumer.allocations}
        check_usages(side.other, hosts)
        side.over_commits += sum(any(h.room(name) < 0 for name in h.inventories) for h in hosts)


def claim(side: Side, world: World, rng: Random, host: Provider) -> Outcome:
    resources = plain(world, rng).total
    while not host.fits(resources):
        host = rng.choice(world.hosts)
    consumer = Consumer(new_uuid(rng), rng.choice(world.projects), {host.uuid: resources})
    side.times.append(side.timed("PUT", f"/allocations/{consumer.uuid}", consumer.body())[0])
    check_claims(side, world, [consumer])
    return Outcome()


def schedule(side: Side, world: World, rng: Random, host: Provider) -> Outcome:
    """Place a batch of instances. All schedulers try the fullest host first, and so collide."""
    placed: list[Consumer] = []
    rank = {p.uuid: p.room("MEMORY_MB") for p in world.hosts}
    tickets, began = itertools.count(), time.perf_counter()

    def scheduler(rng: Random) -> None:
        while next(tickets) < PLACEMENTS:
            search = plain(world, rng)
            spent, reply = side.timed("GET", search.path)
            text = reply.text  # The summaries, most of the body, are left unparsed.
            offers = json.JSONDecoder().raw_decode(
                text, text.index("[", text.index('"allocation_requests"'))
            )[0]
            for key in sorted(
                (key for offer in offers for key in offer["allocations"]), key=rank.__getitem__
            ):
                consumer = Consumer(new_uuid(rng), world.projects[0], {key: search.total})
                took, reply = side.timed(
                    "PUT", f"/allocations/{consumer.uuid}", consumer.body(), status=(204, 409)
                )
                spent += took
                if reply.status == 204:
                    placed.append(consumer)
                    side.times.append(spent)
                    break

    with ThreadPoolExecutor(SCHEDULERS) as pool:
        list(pool.map(scheduler, [Random(rng.random()) for _ in range(SCHEDULERS)]))
    side.busy += time.perf_counter() - began
    check_claims(side, world, placed)
    return Outcome()


@dataclass
class Workload:
    name: str
    world: str
    turn: Turn
    workers: int = 1


WORKLOADS = [
    Workload("flat", "flat", searching(plain)),
    Workload("flat-all", "flat", searching(partial(plain, limit=None))),
    Workload("flat-10", "flat", searching(partial(plain, limit=10))),
    Workload("rare", "flat", searching(rare)),
    Workload("claim", "flat", claim),
    Workload("report", "flat", report),
    Workload("schedule", "flat", schedule, workers=2),
    Workload("nested", "nested", searching(nested)),
    Workload("sharing", "sharing", searching(plain)),
    Workload("wide-6", "wide", searching(partial(wide, gpus=6))),
    Workload("wide-8", "wide", searching(partial(wide, gpus=8))),
    # Counting shows that the first of these cannot fit. Only matching shows it of the second.
    Workload("wide-none", "wide", searching(partial(wide, gpus=9))),
    Workload("wide-knot", "wide", searching(partial(wide, gpus=8, picky=5))),
]
