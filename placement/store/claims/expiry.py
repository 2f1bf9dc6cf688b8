"""Leases run out with no daemon: the first request that would notice reaps them."""

from sqlalchemy import bindparam, select

from placement.model.claim import State
from placement.store import allocations, consumers
from placement.store import tables as t
from placement.store.claims import lifecycle
from placement.store.db.sql import IS_OVERDUE, Among
from placement.store.db.statements import Lock
from placement.store.db.transaction import Transaction

_CLAIMS_AT_ONCE = 100

_OVERDUE = select(t.claims.c.uuid).where(IS_OVERDUE)
_OLDEST_OVERDUE = _OVERDUE.order_by(t.claims.c.expires_at).limit(_CLAIMS_AT_ONCE)
_STILL_OVERDUE = _OVERDUE.where(Among(t.claims.c.uuid))
_LOCK = Lock(t.claims, t.claims.c.uuid)
_MEMBERS = select(t.consumers.c.uuid).where(Among(t.consumers.c.claim_uuid))
_END = (
    t.claims.update()
    .where(Among(t.claims.c.uuid))
    .values(state=State.EXPIRED.value, expires_at=None, ended_at=bindparam("now"))
)


def reap(tx: Transaction) -> bool:
    """End some overdue claims, and say whether there may be more."""
    found = [uuid for (uuid,) in tx.rows(_OLDEST_OVERDUE)]
    _LOCK(tx, found)
    overdue = {uuid for (uuid,) in tx.rows_among(_STILL_OVERDUE, found)}
    members = consumers.lock(tx, [uuid for (uuid,) in tx.rows_among(_MEMBERS, overdue)])
    allocations.release(tx, [c for c in members.values() if c.claim_uuid in overdue])
    tx.run_among(_END, overdue, now=tx.now)
    tx.events += (lifecycle.event("expire", uuid, State.HELD, State.EXPIRED) for uuid in overdue)
    return len(found) == _CLAIMS_AT_ONCE
