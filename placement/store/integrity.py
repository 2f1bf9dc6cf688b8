"""Finding and mending rows that no write of ours leaves behind, but an edit by hand can."""

from collections.abc import Mapping

from sqlalchemy import exists, select

from placement.store import tables as t
from placement.store.db.statements import Insert, Update
from placement.store.db.transaction import Transaction
from placement.store.resources import providers

_TREES = select(t.providers.c.uuid, t.providers.c.parent_uuid, t.providers.c.root_uuid)
_SET_ROOT = Update(t.providers, "root_uuid")
_INCOMPLETE = (
    select(t.allocations.c.consumer_uuid)
    .where(~exists().where(t.consumers.c.uuid == t.allocations.c.consumer_uuid))
    .distinct()
)
_INSERT_CONSUMER = Insert(
    t.consumers,
    *("uuid", "project_id", "user_id", "generation", "version", "created_at", "updated_at"),
)


def roots_of(parents: Mapping[str, str | None]) -> dict[str, str]:
    """Each provider's root. In a loop of parents, one member is taken for it."""
    roots: dict[str, str] = {}
    for uuid in parents:
        path = set()
        while uuid not in roots and uuid not in path:
            path.add(uuid)
            if (parent := parents[uuid]) and parent in parents:
                uuid = parent
        roots.update(dict.fromkeys(path, roots.get(uuid, uuid)))
    return roots


def misrooted(tx: Transaction) -> dict[str, str]:
    """Providers that do not name their root, with the root that they should name."""
    rows = tx.rows(_TREES)
    roots = roots_of({uuid: parent for uuid, parent, _ in rows})
    return {uuid: roots[uuid] for uuid, _, root in rows if root != roots[uuid]}


def set_roots(tx: Transaction, most: int) -> int:
    """Returns how many were mended."""
    locked = providers.lock_all(tx, sorted(misrooted(tx))[:most])
    roots = misrooted(tx) if locked else {}
    mended = [(locked[uuid].id, roots[uuid]) for uuid in locked.keys() & roots.keys()]
    _SET_ROOT(tx, mended)
    tx.changes.everything |= bool(mended)
    return len(mended)


def incomplete_consumers(tx: Transaction) -> list[str]:
    """Those that have allocations but no row of their own."""
    return sorted(uuid for (uuid,) in tx.rows(_INCOMPLETE))


def complete_consumers(tx: Transaction, most: int, project_id: str, user_id: str) -> int:
    """Returns how many were mended."""
    uuids = incomplete_consumers(tx)[:most]
    _INSERT_CONSUMER(tx, [(uuid, project_id, user_id, 0, 0, tx.now, tx.now) for uuid in uuids])
    return len(uuids)
