"""Claims whose members have all gone by other ways. Nobody need ever release those."""

import random
from collections.abc import Collection
from uuid import uuid4

from sqlalchemy import bindparam, exists, select

from placement.model.claim import Claim, State
from placement.model.claim_details import Outcome
from placement.store import consumers
from placement.store import tables as t
from placement.store.claims import moves, records
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction

CLAIMS_PER_SWEEP = 64
_SWEPT_EACH_WAY = 128

_SOME = select(t.claims.c.uuid).limit(_SWEPT_EACH_WAY)
_SOME_FROM = _SOME.where(t.claims.c.uuid >= bindparam("start")).order_by(t.claims.c.uuid)
_SOME_BEFORE = _SOME.where(t.claims.c.uuid < bindparam("start")).order_by(t.claims.c.uuid.desc())
_OWNING_NOTHING = select(t.claims.c.uuid).where(
    Among(t.claims.c.uuid),
    t.claims.c.state == State.CONFIRMED.value,
    t.claims.c.ended_at.is_(None),
    ~exists().where(t.consumers.c.claim_uuid == t.claims.c.uuid),
)
_MOVES = select(t.claims.c.uuid).where(
    Among(t.claims.c.uuid), t.claims.c.state == State.MOVING.value
)
_START_AGEING = t.claims.update().where(Among(t.claims.c.uuid)).values(ended_at=bindparam("now"))


def sweep_sometimes(tx: Transaction) -> None:
    """Look at a random run of claims, and let those that own nothing age as ended ones do."""
    if random.randrange(CLAIMS_PER_SWEEP):
        return
    start = str(uuid4())
    found = [u for query in (_SOME_FROM, _SOME_BEFORE) for (u,) in tx.rows(query, start=start)]
    # Undoing a move gives a claim its member back, so look again once they are locked.
    locked = records.lock_all(tx, [uuid for (uuid,) in tx.rows_among(_OWNING_NOTHING, found)])
    abandoned = [uuid for (uuid,) in tx.rows_among(_OWNING_NOTHING, locked)]
    tx.run_among(_START_AGEING, abandoned, now=tx.now)
    # Two deletions at once each see the other's consumer, and so leave their move unfinished.
    end_deleted_moves(tx, found)


def end_deleted_moves(tx: Transaction, claims: Collection[str]) -> None:
    """Of these claims, end each move that has no consumer left on either side."""
    if not claims:
        return
    moving = records.find(tx, [uuid for (uuid,) in tx.rows_among(_MOVES, claims)])
    deserted = [uuid for uuid, claim in moving.items() if _is_deserted(tx, claim)]
    for claim in records.lock_all(tx, deserted).values():
        if _is_deserted(tx, claim):
            outcomes = {member.consumer: Outcome.DELETED for member in moves.unfinished(claim)}
            details = claim.details._replace(outcomes={**claim.details.outcomes, **outcomes})
            records.save_content(tx, claim._replace(details=details))
            any_moved = Outcome.CONFIRMED in details.outcomes.values()
            records.change_state(
                tx, "abandon", claim, State.CONFIRMED if any_moved else State.RELEASED
            )


def _is_deserted(tx: Transaction, claim: Claim) -> bool:
    members = moves.unfinished(claim)
    if any(member.consumer not in claim.detached for member in members):
        return False
    return bool(members) and not consumers.find(tx, moves.both_sides(members))
