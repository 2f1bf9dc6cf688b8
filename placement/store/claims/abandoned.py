"""Confirmed claims whose members have all gone by other ways. Nobody need ever release those."""

import random
from uuid import uuid4

from sqlalchemy import bindparam, exists, select

from placement.model.claim import State
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction

CLAIMS_PER_SWEEP = 64
_SWEPT_EACH_WAY = 128

_SOME = select(t.claims.c.uuid).limit(_SWEPT_EACH_WAY)
_SOME_FROM = _SOME.where(t.claims.c.uuid >= bindparam("start")).order_by(t.claims.c.uuid)
_SOME_BEFORE = _SOME.where(t.claims.c.uuid < bindparam("start")).order_by(t.claims.c.uuid.desc())
_ABANDONED = select(t.claims.c.uuid).where(
    Among(t.claims.c.uuid),
    t.claims.c.state == State.CONFIRMED.value,
    t.claims.c.ended_at.is_(None),
    ~exists().where(t.consumers.c.claim_uuid == t.claims.c.uuid),
)
_START_AGEING = t.claims.update().where(Among(t.claims.c.uuid)).values(ended_at=bindparam("now"))


def sweep_sometimes(tx: Transaction) -> None:
    """Look at a random run of claims, and let those that own nothing age as ended ones do."""
    if random.randrange(CLAIMS_PER_SWEEP):
        return
    start = str(uuid4())
    found = [*tx.rows(_SOME_FROM, start=start), *tx.rows(_SOME_BEFORE, start=start)]
    abandoned = [uuid for (uuid,) in tx.rows_among(_ABANDONED, [uuid for (uuid,) in found])]
    tx.run_among(_START_AGEING, abandoned, now=tx.now)
