"""Creating, renaming, moving and deleting providers.

A change of shape locks the roots involved: without that, two crossed moves commit a loop.
"""

from collections.abc import Collection
from enum import Enum

from sqlalchemy import bindparam, select

from placement.model.errors import Conflict, Invalid, listed
from placement.model.provider import Provider, no_such_provider
from placement.store import providers
from placement.store import tables as t
from placement.store.sql import Among
from placement.store.statements import Insert, Update
from placement.store.transaction import Event, LostRace, Transaction


class Keep(Enum):
    PARENT = "keep"


_INSERT = Insert(
    t.providers,
    *("uuid", "name", "parent_uuid", "root_uuid"),
    *("generation", "version", "created_at", "updated_at"),
)
_UPDATE = Update(t.providers, "name", "parent_uuid", "root_uuid", "updated_at")
_RIVALS = select(t.providers.c.uuid).where(
    (t.providers.c.name == bindparam("name")) | (t.providers.c.uuid == bindparam("uuid"))
)
_CHILDREN = select(t.providers.c.uuid).where(Among(t.providers.c.parent_uuid))
_HOLDERS = (
    select(t.allocations.c.consumer_uuid)
    .where(t.allocations.c.provider_id == bindparam("id"))
    .distinct()
)
_DELETIONS = [
    column.table.delete().where(column == bindparam("id"))
    for column in (
        t.inventories.c.provider_id,
        t.provider_traits.c.provider_id,
        t.provider_aggregates.c.provider_id,
        t.providers.c.id,
    )
]


def create(
    tx: Transaction, uuid: str, name: str, parent_uuid: str | None, max_depth: int
) -> Provider:
    refusal = f'Unable to create resource provider "{name}", {uuid}'
    root_uuid = uuid
    if parent_uuid:
        if parent_uuid == uuid:
            raise Invalid(f"{refusal}: parent provider UUID cannot be same as UUID.")
        parent = lock_with_roots(tx, [parent_uuid]).get(parent_uuid)
        if parent is None:
            raise Invalid(f"{refusal}: parent provider UUID does not exist: {parent_uuid}.")
        expect_depth(len(_lineage(tx, parent)) + 1, max_depth)
        root_uuid = parent.root_uuid
    rivals = [rival for (rival,) in tx.rows(_RIVALS, name=name, uuid=uuid)]
    if uuid in rivals:  # Nova takes this for a lost race, and a taken name for fatal.
        raise Conflict(
            f"Conflicting resource provider uuid: {uuid} already exists.", "duplicate_name"
        )
    if rivals:
        raise _name_taken(name, rivals[0])
    _INSERT(tx, [(uuid, name, parent_uuid, root_uuid, 0, 0, tx.now, tx.now)])
    provider = providers.lock(tx, uuid)
    tx.events.append(Event("provider.create", None, _identity(provider), uuid))
    return provider


def update(
    tx: Transaction,
    uuid: str,
    name: str,
    parent_uuid: str | Keep | None,
    max_depth: int,
    may_leave_parent: bool = True,
) -> Provider:
    """Rename a provider, and move it with its descendants. No generation changes."""
    if parent_uuid is Keep.PARENT:
        old = providers.lock(tx, uuid)
        parent_uuid = old.parent_uuid
    else:
        canonical = providers.get(tx, uuid).uuid
        if canonical not in lock_with_roots(tx, [canonical, parent_uuid or canonical]):
            raise no_such_provider(uuid)
        old = tx.locked[canonical]

    moved = [old]
    if parent_uuid != old.parent_uuid:
        moved = _moved(tx, old, parent_uuid, max_depth, may_leave_parent)
    for (rival,) in tx.rows(_RIVALS, name=name, uuid=old.uuid):
        if rival != old.uuid:
            raise _name_taken(name, rival)
    moved[0] = moved[0]._replace(name=name)
    changed = [new._replace(updated_at=tx.now) for new in moved if new != tx.locked[new.uuid]]
    _UPDATE(tx, [(p.id, p.name, p.parent_uuid, p.root_uuid, p.updated_at) for p in changed])
    tx.locked.update((provider.uuid, provider) for provider in changed)
    if changed:
        tx.events.append(Event("provider.update", _identity(old), _identity(moved[0]), old.uuid))
    return tx.locked[old.uuid]


def delete(tx: Transaction, uuid: str) -> None:
    provider = providers.lock(tx, uuid, "for delete")
    if children := _children(tx, [provider.uuid]):
        raise Conflict(
            f"Unable to delete parent resource provider {provider.uuid}: "
            f"It has child resource providers. They are: {listed(children)}.",
            "resource_provider.cannot_delete_parent",
        )
    if holders := sorted(consumer for (consumer,) in tx.rows(_HOLDERS, id=provider.id)):
        raise Conflict(
            f"Unable to delete resource provider {provider.uuid}: "
            f"Resource provider has allocations. Their consumers are: {listed(holders)}.",
            "resource_provider.inuse",
        )
    for deletion in _DELETIONS:
        tx.run(deletion, id=provider.id)
    del tx.locked[provider.uuid]
    tx.events.append(Event("provider.delete", _identity(provider), None, provider.uuid))


def lock_with_roots(tx: Transaction, uuids: Collection[str]) -> dict[str, Provider]:
    """From then on, nothing joins or leaves these providers' trees."""
    roots = {provider.root_uuid for provider in providers.find(tx, uuids).values()}
    locked = providers.lock_all(tx, {*uuids, *roots})
    if any(provider.root_uuid not in locked for provider in locked.values()):
        raise LostRace
    return locked


def expect_depth(depth: int, max_depth: int) -> None:
    if depth > max_depth:
        raise Invalid(
            f"The tree would be {depth} deep, and [limits] max_tree_depth is {max_depth}.",
            "limit.exceeded",
        )


def _moved(
    tx: Transaction, old: Provider, parent_uuid: str | None, max_depth: int, may_leave_parent: bool
) -> list[Provider]:
    """The provider and then its descendants, locked, as they will be under the new parent."""
    refusal = f"Unable to save resource provider {old.uuid}"
    if parent_uuid and parent_uuid not in tx.locked:
        raise Invalid(f"{refusal}: parent provider UUID does not exist: {parent_uuid}.")
    if old.parent_uuid and not may_leave_parent:
        act = "re-parenting" if parent_uuid else "un-parenting"
        raise Invalid(f"{refusal}: {act} a provider is not currently allowed. Use version 1.37.")
    above = _lineage(tx, tx.locked[parent_uuid]) if parent_uuid else []
    if old.uuid in above:
        raise Invalid(f"{refusal}: creating loop in the provider tree is not allowed.")

    levels = [[old.uuid]]
    while children := _children(tx, levels[-1]):
        levels.append(children)
    expect_depth(len(above) + len(levels), max_depth)
    descendants = providers.lock_all(tx, [uuid for level in levels[1:] for uuid in level])
    subtree = [old._replace(parent_uuid=parent_uuid), *descendants.values()]
    return [provider._replace(root_uuid=(above or [old.uuid])[-1]) for provider in subtree]


def _lineage(tx: Transaction, provider: Provider) -> list[str]:
    """Its UUID, its parent's, and so on up to the root's."""
    lineage = [provider.uuid]
    while parent := provider.parent_uuid:
        lineage.append(parent)
        provider = tx.locked.get(parent) or providers.get(tx, parent)
    return lineage


def _children(tx: Transaction, uuids: Collection[str]) -> list[str]:
    return sorted(uuid for (uuid,) in tx.rows_among(_CHILDREN, uuids))


def _name_taken(name: str, owner: str) -> Conflict:
    return Conflict(
        f"Conflicting resource provider name: {name} already exists. It belongs to {owner}.",
        "duplicate_name",
    )


def _identity(provider: Provider) -> dict[str, str | None]:
    return {"name": provider.name, "parent_provider_uuid": provider.parent_uuid}
