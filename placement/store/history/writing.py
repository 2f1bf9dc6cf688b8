"""Who changed what. Store functions add to `tx.events`, and the runner writes them here."""

import random
from contextvars import ContextVar
from typing import NamedTuple

import orjson
from sqlalchemy import bindparam, select

from placement.store.db.sql import Among
from placement.store.db.statements import Insert
from placement.store.db.transaction import Transaction
from placement.store.tables import claims, history

# On average a pruning follows this many events, and removes up to four times as many.
_EVENTS_PER_PRUNING = 500
# Each repeats its owner's names, so as text they can be many times the size of the request.
_EVENTS_AT_ONCE = 5000
_INSERT = Insert(
    history,
    *("created_at", "token", "user_id", "request_id", "global_request_id"),
    *("action", "provider_uuid", "consumer_uuid", "detail"),
)
_AGEING = [
    (
        select(key).where(time < bindparam("before")).order_by(time).limit(bindparam("most")),
        key.table.delete().where(Among(key)),
    )
    for key, time in ((history.c.id, history.c.created_at), (claims.c.uuid, claims.c.ended_at))
]


class Author(NamedTuple):
    """Who is behind the work in hand."""

    user_id: str | None = None
    request_id: str | None = None
    global_request_id: str | None = None


NOBODY = Author()

current_author: ContextVar[Author] = ContextVar("current_author", default=NOBODY)


def append(tx: Transaction, kept_seconds: float) -> None:
    stamp = (tx.now, tx.token, *current_author.get())
    count = len(tx.events)
    for start in range(0, count, _EVENTS_AT_ONCE):
        rows = [
            (*stamp, action, provider, uuid, orjson.dumps({"before": old, "after": new}).decode())
            for action, old, new, provider, uuid in tx.events[start : start + _EVENTS_AT_ONCE]
        ]
        _INSERT(tx, rows)
    if kept_seconds and random.randrange(_EVENTS_PER_PRUNING) < count:
        prune(tx, tx.now - kept_seconds, 4 * max(count, _EVENTS_PER_PRUNING))


def prune(tx: Transaction, before: float, most: int) -> None:
    """Remove old events, and claims that ended as long ago."""
    for find, delete in _AGEING:
        tx.run_among(delete, [key for (key,) in tx.rows(find, before=before, most=most)])
