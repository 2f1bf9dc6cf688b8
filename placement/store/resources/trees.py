"""Creating, renaming, moving and deleting providers, one or many at a time.

A change of shape locks the roots involved: without that, two crossed moves commit a loop.
"""

import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import select

from placement.errors import Conflict, Invalid, listed
from placement.model.provider import Keep as Keep
from placement.model.provider import Provider, TreePosition, no_such_provider, tree_positions
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Insert, Update
from placement.store.db.transaction import Event, LostRace, Transaction
from placement.store.resources import inventories, providers


class Place(NamedTuple):
    """What a provider is to be called, and where it is to hang."""

    uuid: str
    name: str
    parent_uuid: str | None


class Taken(Conflict):
    """Nova takes a taken `uuid` for a lost race, and a taken `name` for fatal."""

    def __init__(self, key: str, value: str, owner: str) -> None:
        detail = f"Conflicting resource provider {key}: {value} already exists."
        whose = f" It belongs to {owner}." if key == "name" else ""
        super().__init__(detail + whose, "duplicate_name")
        self.owner = owner


_INSERT = Insert(
    t.providers, *Place._fields, "root_uuid", "generation", "version", "created_at", "updated_at"
)
_UPDATE = Update(t.providers, "name", "parent_uuid", "root_uuid", "updated_at")
_RENAME = Update(t.providers, "name")
_CHILDREN = select(t.providers.c.uuid).where(Among(t.providers.c.parent_uuid))
_MEMBERS = select(t.providers.c.uuid).where(Among(t.providers.c.root_uuid))
_HOLDERS = (
    select(t.allocations.c.provider_id, t.allocations.c.consumer_uuid)
    .where(Among(t.allocations.c.provider_id))
    .distinct()
)
_DELETE = t.providers.delete().where(Among(t.providers.c.id))
_DELETE_BELONGINGS = [
    table.delete().where(Among(table.c.provider_id))
    for table in (t.inventories, t.provider_traits, t.provider_aggregates)
]


def create(
    tx: Transaction, uuid: str, name: str, parent_uuid: str | None, max_depth: int
) -> Provider:
    refusal = f'Unable to create resource provider "{name}", {uuid}'
    if parent_uuid == uuid:
        raise Invalid(f"{refusal}: parent provider UUID cannot be same as UUID.")
    if parent_uuid and parent_uuid not in lock_with_roots(tx, [parent_uuid]):
        raise Invalid(f"{refusal}: parent provider UUID does not exist: {parent_uuid}.")
    arrange(tx, max_depth, new=[Place(uuid, name, parent_uuid)])
    return tx.locked[uuid]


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
    if parent_uuid != old.parent_uuid:
        refusal = f"Unable to save resource provider {old.uuid}"
        if parent_uuid and parent_uuid not in tx.locked:
            raise Invalid(f"{refusal}: parent provider UUID does not exist: {parent_uuid}.")
        if old.parent_uuid and not may_leave_parent:
            act = "re-parenting" if parent_uuid else "un-parenting"
            raise Invalid(
                f"{refusal}: {act} a provider is not currently allowed. Use version 1.37."
            )
    arrange(tx, max_depth, changed=[Place(old.uuid, name, parent_uuid)])
    return tx.locked[old.uuid]


def delete(tx: Transaction, uuid: str) -> None:
    remove(tx, [providers.lock(tx, uuid, "for delete").uuid])


def arrange(
    tx: Transaction,
    max_depth: int,
    *,
    new: Sequence[Place] = (),
    changed: Sequence[Place] = (),
    leaving: Collection[str] = (),
    bumped: Collection[str] = (),
) -> None:
    """Create, rename and move providers. Only the end state has to be sound.

    The caller has locked the changed ones, and the roots of the trees that any leaves or joins.
    Those `leaving` are locked too, and give up their names: the caller goes on to `remove` them.
    New ones among `bumped` begin at generation 1, which spares rewriting their rows.
    """
    places = {place.uuid: place for place in (*new, *changed)}
    owners = providers.named(tx, {place.name for place in places.values()})
    # Second, so that a rival who creates this very provider meanwhile is met by its UUID.
    if rivals := providers.find(tx, [place.uuid for place in new]):
        raise Taken("uuid", min(rivals), min(rivals))
    moved = [p.uuid for p in changed if p.parent_uuid != tx.locked[p.uuid].parent_uuid]
    carried = providers.lock_all(tx, _descendants(tx, moved).difference(leaving))
    for uuid, provider in carried.items():
        places.setdefault(uuid, Place(uuid, provider.name, provider.parent_uuid))
    fresh = [place.uuid for place in new]
    placed = {uuid: places[uuid].parent_uuid for uuid in (*fresh, *moved, *carried)}
    where = _positions(tx, placed)
    expect_depth(max((where[uuid].depth for uuid in placed), default=0), max_depth)

    _free_names(tx, places, owners, leaving)
    existing = [place for uuid, place in places.items() if uuid in tx.locked]
    fresh.sort(key=lambda uuid: where[uuid].depth)
    rows = [(*places[u], where[u].root_uuid, int(u in bumped), 1, tx.now, tx.now) for u in fresh]
    _INSERT(tx, rows)
    tx.locked.update(providers.find(tx, fresh))
    tx.changes.reload.update(fresh)
    tx.events += (Event("provider.create", None, _identity(places[u]), u) for u in fresh)
    _rewrite(tx, existing, where)


def remove(tx: Transaction, uuids: Collection[str]) -> None:
    """Delete locked providers with all that they have. None may leave a child behind."""
    doomed = {uuid: tx.locked[uuid] for uuid in uuids}
    if children := [uuid for uuid in _children(tx, doomed) if uuid not in doomed]:
        parent = providers.get(tx, children[0]).parent_uuid if len(doomed) > 1 else min(doomed)
        raise Conflict(
            f"Unable to delete parent resource provider {parent}: "
            f"It has child resource providers. They are: {listed(children)}.",
            "resource_provider.cannot_delete_parent",
        )
    by_id = {provider.id: uuid for uuid, provider in doomed.items()}
    if held := sorted(map(tuple, tx.rows_among(_HOLDERS, by_id))):
        holders = [consumer for key, consumer in held if key == held[0][0]]
        raise Conflict(
            f"Unable to delete resource provider {by_id[held[0][0]]}: "
            f"Resource provider has allocations. Their consumers are: {listed(holders)}.",
            "resource_provider.inuse",
        )
    inventories.expect_unpromised(tx, by_id, "resource_provider.inuse")
    for deletion in _DELETE_BELONGINGS:
        tx.run_among(deletion, by_id)
    # InnoDB checks a foreign key row by row, so the deepest go first.
    parents = {u: p.parent_uuid if p.parent_uuid in doomed else None for u, p in doomed.items()}
    depths = {uuid: position.depth for uuid, position in tree_positions(parents, doomed).items()}
    for _, level in itertools.groupby(sorted(depths, key=lambda u: -depths[u]), depths.get):
        tx.run_among(_DELETE, [doomed[uuid].id for uuid in level])
    for uuid, provider in doomed.items():
        del tx.locked[uuid]
        tx.changes.reload.add(uuid)
        tx.events.append(Event("provider.delete", _identity(provider), None, uuid))


def lock_with_roots(tx: Transaction, uuids: Collection[str]) -> dict[str, Provider]:
    """From then on, nothing joins or leaves these providers' trees."""
    roots = {provider.root_uuid for provider in providers.find(tx, uuids).values()}
    locked = providers.lock_all(tx, {*uuids, *roots})
    if any(provider.root_uuid not in locked for provider in locked.values()):
        raise LostRace
    return locked


def members(tx: Transaction, roots: Collection[str]) -> set[str]:
    """Every provider of these trees."""
    return {uuid for (uuid,) in tx.rows_among(_MEMBERS, roots)}


def _positions(tx: Transaction, wanted: Mapping[str, str | None]) -> dict[str, TreePosition]:
    """As they will be under these parents."""
    parents = dict(wanted)
    while unknown := {uuid for uuid in parents.values() if uuid and uuid not in parents}:
        found = providers.find(tx, unknown - tx.locked.keys())
        parents.update((u, (found.get(u) or tx.locked[u]).parent_uuid) for u in unknown)
    return tree_positions(parents, wanted)


def expect_depth(depth: int, max_depth: int) -> None:
    if depth > max_depth:
        raise Invalid(
            f"The tree would be {depth} deep, and [limits] max_tree_depth is {max_depth}.",
            "limit.exceeded",
        )


def _free_names(
    tx: Transaction,
    places: Mapping[str, Place],
    owners: Mapping[str, Provider],
    leaving: Collection[str],
) -> None:
    """A name that changes hands is unique at every step, so its owner takes a stand-in first."""
    yielding = []
    for uuid, name, _ in places.values():
        if (owner := owners.get(name)) and owner.uuid != uuid:
            renamed = owner.uuid in places and places[owner.uuid].name != name
            if not (renamed or owner.uuid in leaving):
                raise Taken("name", name, owner.uuid)
            yielding.append((owner.id, str(uuid4())))
    _RENAME(tx, yielding)


def _rewrite(tx: Transaction, places: Sequence[Place], where: Mapping[str, TreePosition]) -> None:
    rows = []
    for uuid, name, parent_uuid in places:
        old = tx.locked[uuid]
        root_uuid = where[uuid].root_uuid if uuid in where else old.root_uuid
        new = old._replace(name=name, parent_uuid=parent_uuid, root_uuid=root_uuid)
        if new != old:
            tx.locked[uuid] = new._replace(updated_at=tx.now)
            tx.changes.reload.add(uuid)
            rows.append((old.id, name, parent_uuid, root_uuid, tx.now))
        if _identity(new) != _identity(old):
            tx.events.append(Event("provider.update", _identity(old), _identity(new), uuid))
    _UPDATE(tx, rows)


def _descendants(tx: Transaction, uuids: Collection[str]) -> set[str]:
    found: set[str] = set()
    while uuids := set(_children(tx, uuids)) - found:
        found.update(uuids)
    return found


def _children(tx: Transaction, uuids: Collection[str]) -> list[str]:
    return sorted(uuid for (uuid,) in tx.rows_among(_CHILDREN, uuids))


def _identity(provider: Provider | Place) -> dict[str, str | None]:
    return {"name": provider.name, "parent_provider_uuid": provider.parent_uuid}
