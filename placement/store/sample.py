"""A sample of the consumers that is the same for whoever reads it."""

from collections.abc import Hashable

from sqlalchemy import func, literal_column, select

from placement.store import tables as t
from placement.store.db.transaction import Transaction

# In replays of public traces, a larger sample placed no better.
SIZE = 256

_C, _R = t.consumers.c, t.consumer_rules.c
_QUERY_SET_AT = select(_R.query_set_at).where(_R.consumer_uuid == _C.uuid).scalar_subquery()
# UUIDs are random, so the lowest are a fair sample, and one that few writes change.
_LOWEST = (
    select(_C.uuid, _C.version, _C.updated_at, _QUERY_SET_AT.label("query_set_at"))
    .order_by(_C.uuid)
    .limit(literal_column(str(SIZE)))
)
_UUID, *_FIGURES = _LOWEST.subquery().c
_DIGEST = select(func.count(), func.max(_UUID), *map(func.sum, _FIGURES))


def digest(tx: Transaction) -> Hashable:
    """It changes when `stamps` does. As one row, it costs a claim much less to read."""
    return tuple(tx.rows(_DIGEST)[0])


def stamps(tx: Transaction) -> dict[str, Hashable]:
    """For each consumer in the sample, a value that changes with its allocations or its query."""
    return {row[0]: row[1:] for row in tx.rows(_LOWEST)}
