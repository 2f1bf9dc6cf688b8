"""Replacing inventories and allocations in one step, so that a class in use can move."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import select

from placement.errors import Conflict, Invalid
from placement.model.consumer import Consumer, ConsumerWrite
from placement.model.declaration import Allocation, Relocation
from placement.model.inventory import Inventory
from placement.model.provider import Provider
from placement.store import tables as t
from placement.store.claims import reshaping
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction
from placement.store.resources import inventories, providers
from placement.store.usage import allocations, consumers

_HELD = (
    select(
        t.allocations.c.consumer_uuid,
        t.resource_classes.c.name,
        t.allocations.c.amount,
        t.allocations.c.provider_id,
    )
    .join_from(
        t.allocations, t.resource_classes, t.allocations.c.class_id == t.resource_classes.c.id
    )
    .where(Among(t.allocations.c.provider_id))
)


class NewInventories(NamedTuple):
    generation: int
    inventories: Mapping[str, Inventory]


def reshape(
    tx: Transaction, wanted: Mapping[str, NewInventories], writes: Sequence[ConsumerWrite]
) -> None:
    current = consumers.lock_for(tx, writes)
    allocations.lock_providers(tx, writes, current, more=wanted)
    reshaped = providers.lock_all(tx, wanted)
    for uuid, new in wanted.items():
        if uuid not in reshaped:
            raise Invalid(
                f"Resource provider {uuid} in inventories does not exist.",
                "resource_provider.not_found",
            )
        reshaped[uuid].expect_generation(new.generation)
    allocations.expect_current(tx, writes, current)

    final = {uuid: new.inventories for uuid, new in wanted.items()}
    for uuid, new_inventories in final.items():
        inventories.expect_valid(uuid, new_inventories)
    before = {
        uuid: {name: usage.inventory for name, usage in stocks.items()}
        for uuid, stocks in inventories.read(tx, reshaped.values()).items()
    }
    roots = {uuid: provider.root_uuid for uuid, provider in reshaped.items()}
    # Each of these three steps raises generations, and clients see the sum.
    inventories.put(tx, final)
    providers.bump_generations(tx, [uuid for uuid in final if final[uuid]])
    with reshaping.carrying(tx, before, final, roots) as stuck:
        allocations.apply(tx, writes, current)
    for span in stuck:
        raise Conflict(
            f"Inventory for '{span.resource_class}' on resource provider '{span.provider}' in use: "
            f"{span.amount} are promised to claim {span.rank.claim}, and no provider of the tree "
            "would have room for that. Move or release the claim first.",
            "inventory.inuse",
        )
    inventories.keep_only(tx, final)
    providers.bump_generations(tx, final)


def held_from(tx: Transaction, sources: Iterable[Provider]) -> list[Allocation]:
    """Every allocation on these providers, in an order that is the same on every database."""
    uuids = {provider.id: provider.uuid for provider in sources}
    rows = tx.rows_among(_HELD, uuids)
    return sorted(Allocation(holder, name, size, uuids[key]) for holder, name, size, key in rows)


def move(tx: Transaction, moves: Collection[Relocation], locked: Mapping[str, Consumer]) -> None:
    """Carry out moves that are known to fit. Consumers keep their owners, claims and all else."""
    movers = {step.allocation.consumer: locked[step.allocation.consumer] for step in moves}
    held_by = {u: {p: dict(held) for p, held in c.allocations.items()} for u, c in movers.items()}
    for (consumer, name, _, source), _ in moves:
        del held_by[consumer][source][name]
    for (consumer, name, amount, _), target in moves:
        held = held_by[consumer].setdefault(target, {})
        held[name] = held.get(name, 0) + amount
    writes = [
        consumer.holding({provider: held for provider, held in held_by[uuid].items() if held})
        for uuid, consumer in movers.items()
    ]
    allocations.lock_providers(tx, writes, movers)
    allocations.apply(tx, writes, movers, granted=movers, bump_generations=False)
