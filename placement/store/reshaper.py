"""Replacing inventories and allocations in one step, so that a class in use can move."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from placement.model.consumer import ConsumerWrite
from placement.model.errors import Invalid
from placement.model.inventory import Inventory
from placement.store import allocations, consumers, inventories, providers
from placement.store.transaction import Transaction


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
    # Each of these three steps raises generations, and clients see the sum.
    inventories.put(tx, final)
    providers.bump_generations(tx, [uuid for uuid in final if final[uuid]])
    allocations.apply(tx, writes, current)
    inventories.keep_only(tx, final)
    providers.bump_generations(tx, final)
