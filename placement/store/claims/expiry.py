"""Ending the claims whose leases have run out. `store/db/reaper.py` decides when."""

from collections.abc import Collection

from sqlalchemy import bindparam, select

from placement.model.claim import State
from placement.store import allocations, consumers
from placement.store import tables as t
from placement.store.claims import records
from placement.store.db.sql import IS_OVERDUE, Among
from placement.store.db.statements import Lock
from placement.store.db.transaction import Transaction

_OVERDUE = select(t.claims.c.uuid).where(IS_OVERDUE)
_OLDEST_OVERDUE = _OVERDUE.order_by(t.claims.c.expires_at)
_STILL_OVERDUE = _OVERDUE.where(Among(t.claims.c.uuid))
_LOCK = Lock(t.claims, t.claims.c.uuid)
_MEMBERS = select(t.consumers.c.uuid).where(Among(t.consumers.c.claim_uuid))
_END = (
    t.claims.update()
    .where(Among(t.claims.c.uuid))
    .values(state=State.EXPIRED.value, expires_at=None, ended_at=bindparam("now"))
)


def find_overdue(tx: Transaction) -> list[str]:
    return [uuid for (uuid,) in tx.rows(_OLDEST_OVERDUE)]


def end(tx: Transaction, uuids: Collection[str]) -> None:
    """End those of these claims that are still overdue once they are locked."""
    _LOCK(tx, uuids)
    overdue = {uuid for (uuid,) in tx.rows_among(_STILL_OVERDUE, uuids)}
    members = consumers.lock(tx, [uuid for (uuid,) in tx.rows_among(_MEMBERS, overdue)])
    allocations.release(tx, [c for c in members.values() if c.claim_uuid in overdue])
    tx.run_among(_END, overdue, now=tx.now)
    tx.events += (records.event("expire", uuid, State.HELD, State.EXPIRED) for uuid in overdue)
