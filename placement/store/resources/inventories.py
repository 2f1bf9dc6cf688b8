"""Providers' inventories."""

from collections.abc import Collection, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import select

from placement.errors import ConcurrentUpdate, Conflict, Invalid, NotFound, clipped
from placement.model.inventory import Inventory
from placement.model.promises import Standing
from placement.model.provider import Provider, UsageUpdate
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Delete, Insert, Lock, Update
from placement.store.db.transaction import Event, Transaction
from placement.store.resources import providers
from placement.store.resources.vocabulary import CLASSES


class InventoryUsage(NamedTuple):
    """An inventory as it is stored."""

    inventory: Inventory
    used: int
    class_id: int
    updated_at: float
    promised: int | None = None
    """None if it has no spans."""


UsageByClass = dict[str, InventoryUsage]
"""By resource class, in the order of the classes' ids."""

_FIELDS = Inventory._fields
_STOCK = (
    t.resource_classes.c.name,
    *(t.inventories.c[name] for name in ("used", "class_id", "updated_at", "promised", *_FIELDS)),
)
_WITH_PROVIDER = t.providers.outerjoin(t.inventories).outerjoin(t.resource_classes)
_OF_PROVIDER = providers.Belongings(_WITH_PROVIDER, *_STOCK)
_LOCK = Lock(t.providers, *providers.COLUMNS, *_STOCK, joined=_WITH_PROVIDER)
_READ = (
    select(t.inventories.c.provider_id, *_STOCK)
    .join_from(t.inventories, t.resource_classes)
    .where(Among(t.inventories.c.provider_id))
    .order_by(t.inventories.c.provider_id, t.inventories.c.class_id)
)
_INSERT = Insert(
    t.inventories, "provider_id", "class_id", *_FIELDS, "updated_at", "created_at", "used"
)
_UPDATE = Update(t.inventories, *_FIELDS, "updated_at")
_DELETE = Delete(t.inventories)
_S = t.spans.c
_PROMISES = select(*t.spans.primary_key, _S.standing).where(Among(_S.provider_id))
_DELETE_PROMISES = Delete(t.spans)


def read(tx: Transaction, wanted: Collection[Provider]) -> dict[str, UsageByClass]:
    """By provider UUID."""
    by_id: dict[int, UsageByClass] = {provider.id: {} for provider in wanted}
    for provider_id, name, *stored in tx.rows_among(_READ, by_id):
        by_id[provider_id][name] = _stock(*stored)
    return {provider.uuid: by_id[provider.id] for provider in wanted}


def lock_and_read(tx: Transaction, uuids: Collection[str]) -> dict[str, UsageByClass]:
    """`providers.lock_all`, for usage only, and then `read`, in one round trip."""
    found: dict[str, UsageByClass] = {}
    own = len(providers.COLUMNS)
    for row in sorted(_LOCK(tx, uuids), key=lambda row: row.class_id or 0):
        if row.uuid not in found:
            tx.locked[row.uuid], found[row.uuid] = Provider(*row[:own]), {}
        if (name := row[own]) is not None:
            found[row.uuid][name] = _stock(*row[own + 1 :])
    return found


def of_provider(tx: Transaction, uuid: str) -> tuple[int, UsageByClass]:
    """With its generation."""
    generation, rows = _OF_PROVIDER(tx, uuid)
    by_class_id = sorted(rows, key=itemgetter(2))
    return generation, {name: _stock(*stored) for name, *stored in by_class_id}


def put(
    tx: Transaction,
    wanted: Mapping[str, Mapping[str, Inventory]],
    unknown_class: str = "Unable to update inventory",
) -> None:
    """Create or overwrite these inventories of locked providers, and leave their others."""
    names = {name for inventories in wanted.values() for name in inventories}
    classes = CLASSES.find(tx, names)
    if unknown := sorted(names - classes.keys()):
        raise Invalid(f"{unknown_class}: No such resource class {clipped(unknown[0])}.")
    inserts, updates = [], []
    for uuid, usages in read(tx, [tx.locked[uuid] for uuid in wanted]).items():
        before, after = {}, {}
        for name, inventory in wanted[uuid].items():
            row = (tx.locked[uuid].id, classes[name].id, *inventory, tx.now)
            if name not in usages:
                inserts.append((*row, tx.now, 0))
                after[name] = inventory._asdict()
                continue
            updates.append(row)
            if usages[name].inventory != inventory:
                before[name], after[name] = usages[name].inventory._asdict(), inventory._asdict()
        if after:
            tx.events.append(Event("inventories.update", before, after, uuid))
    _INSERT(tx, inserts)
    _UPDATE(tx, updates)


def keep_only(tx: Transaction, kept: Mapping[str, Collection[str]]) -> None:
    """Remove the other inventories of these locked providers."""
    rows = []
    for uuid, usages in read(tx, [tx.locked[uuid] for uuid in kept]).items():
        dropped = {name: usage for name, usage in usages.items() if name not in kept[uuid]}
        if in_use := ", ".join(name for name, usage in dropped.items() if usage.used):
            raise Conflict(
                f"update conflict: Inventory for '{in_use}' on resource provider '{uuid}' in use. "
                "Free or move its allocations first.",
                "inventory.inuse",
            )
        if promised := {u.class_id for u in dropped.values() if u.promised is not None}:
            expect_unpromised(tx, {tx.locked[uuid].id: uuid}, "inventory.inuse", promised)
        if dropped:
            rows += [(tx.locked[uuid].id, usage.class_id) for usage in dropped.values()]
            before = {name: usage.inventory._asdict() for name, usage in dropped.items()}
            tx.events.append(Event("inventories.delete", before, {}, uuid))
    _DELETE(tx, rows)


def expect_unpromised(
    tx: Transaction, uuids: Mapping[int, str], code: str, class_ids: Collection[int] | None = None
) -> None:
    """These providers, by id, are about to lose inventories. The queue will find other places."""
    rows = [r for r in tx.rows_among(_PROMISES, uuids) if not class_ids or r.class_id in class_ids]
    for row in rows:
        if row.standing != Standing.QUEUED:
            raise Conflict(
                f"Inventory on resource provider '{uuids[row.provider_id]}' in use: it is promised "
                f"to claim {row.claim_uuid}. Move or release that first.",
                code,
            )
    _DELETE_PROMISES(tx, [row[:-1] for row in rows])


def announce(
    tx: Transaction, usages: Mapping[str, UsageByClass], growth: Mapping[tuple[str, str], int] = {}
) -> None:
    """Have the journal say what these locked providers now have in use and promised."""
    for uuid, stocks in usages.items():
        used = {name: stock.used + growth.get((uuid, name), 0) for name, stock in stocks.items()}
        promised = {name: stock.promised for name, stock in stocks.items() if stock.promised}
        now = tx.locked[uuid]
        tx.changes.usage[uuid] = UsageUpdate(
            now.version, now.generation, now.updated_at, used, promised
        )


def expect_valid(
    uuid: str, wanted: Mapping[str, Inventory], may_be_empty: bool = True, verb: str = "update"
) -> None:
    for name, inventory in wanted.items():
        if flaw := inventory.flaw(may_be_empty=may_be_empty):
            raise Invalid(
                f"Unable to {verb} inventory for resource provider {uuid}: "
                f"Invalid inventory for '{clipped(name)}': {flaw}."
            )


def replace_all(
    tx: Transaction, uuid: str, generation: int, wanted: Mapping[str, Inventory], may_be_empty: bool
) -> Provider:
    provider = providers.lock(tx, uuid)
    provider.expect_generation(generation)
    expect_valid(provider.uuid, wanted, may_be_empty)
    put(tx, {provider.uuid: wanted}, "Unknown resource class in inventory")
    keep_only(tx, {provider.uuid: wanted})
    return providers.bump_generation(tx, provider)


def delete_all(tx: Transaction, uuid: str) -> None:
    provider = providers.lock(tx, uuid)
    keep_only(tx, {provider.uuid: ()})
    providers.bump_generation(tx, provider)


def create_one(
    tx: Transaction, uuid: str, name: str, inventory: Inventory, may_be_empty: bool
) -> Provider:
    provider = providers.lock(tx, uuid)
    expect_valid(provider.uuid, {name: inventory}, may_be_empty, "create")
    if name in _stocks(tx, provider):
        raise ConcurrentUpdate(f"Update conflict: provider {provider.uuid} already has {name}.")
    put(tx, {provider.uuid: {name: inventory}}, "Unable to create inventory for resource provider")
    return providers.bump_generation(tx, provider)


def update_one(
    tx: Transaction, uuid: str, generation: int, name: str, inventory: Inventory, may_be_empty: bool
) -> Provider:
    provider = providers.lock(tx, uuid)
    provider.expect_generation(generation)
    expect_valid(provider.uuid, {name: inventory}, may_be_empty)
    if name not in _stocks(tx, provider):
        CLASSES.get(tx, name)
        raise Invalid(
            f"No inventory record with resource class {name} for provider {provider.uuid}."
        )
    put(tx, {provider.uuid: {name: inventory}})
    return providers.bump_generation(tx, provider)


def delete_one(tx: Transaction, uuid: str, name: str) -> None:
    provider = providers.lock(tx, uuid)
    usages = _stocks(tx, provider)
    if name not in usages:
        raise NotFound(f"No inventory of class {clipped(name)} found for delete.")
    try:
        keep_only(tx, {provider.uuid: usages.keys() - {name}})
    except Conflict as error:  # Clients know this one route by another code.
        raise ConcurrentUpdate(error.detail) from None
    providers.bump_generation(tx, provider)


def _stock(
    used: int, class_id: int, updated_at: float, promised: int | None, *fields: Any
) -> InventoryUsage:
    return InventoryUsage(Inventory(*fields), used, class_id, updated_at, promised)


def _stocks(tx: Transaction, provider: Provider) -> UsageByClass:
    return read(tx, [provider])[provider.uuid]
