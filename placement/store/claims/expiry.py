"""What falls due: leases end, bookings start, and places in the queue lapse.

`store/db/reaper.py` decides when.
"""

from collections.abc import Collection

from sqlalchemy import select

from placement.model.claim import State
from placement.store import tables as t
from placement.store.claims import booking, lifecycle, promises, queue, records
from placement.store.db.sql import IS_OVERDUE, Among
from placement.store.db.transaction import Transaction

_OVERDUE = select(t.claims.c.uuid).where(IS_OVERDUE)
_OLDEST_OVERDUE = _OVERDUE.order_by(t.claims.c.expires_at)
_STILL_OVERDUE = _OVERDUE.where(Among(t.claims.c.uuid))


def find_overdue(tx: Transaction) -> list[str]:
    return [uuid for (uuid,) in tx.rows(_OLDEST_OVERDUE)]


def end(tx: Transaction, uuids: Collection[str]) -> None:
    """Act on those of these claims that are still overdue once they are locked."""
    locked = records.lock_all(tx, uuids)
    due = [locked[uuid] for (uuid,) in tx.rows_among(_STILL_OVERDUE, locked)]
    lifecycle.end(tx, "expire", [c for c in due if c.state is State.HELD], State.EXPIRED)
    queue.leave(tx, [claim for claim in due if claim.state is State.QUEUED])
    for claim in sorted(
        (c for c in due if c.state is State.BOOKED), key=lambda c: c.starts_at or 0
    ):
        # It counts on the room of those that end by its start, and they may be in a later batch.
        around = promises.timelines(tx, {s.stock for s in promises.of_claims(tx, [claim.uuid])})
        over = {
            span.rank.claim
            for spans in around.values()
            for span in spans
            if not span.is_promise and span.ends_at <= (claim.starts_at or 0)
        }
        if over:
            end(tx, over)
        booking.start(tx, claim)
