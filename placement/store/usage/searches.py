"""The latest searches that came with a request id, and the rules that are learnt from them."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from placement.model.rules import NO_RULES, QuerySource
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Insert
from placement.store.db.transaction import Transaction
from placement.store.usage import consumers, rules

MOST_KEPT = 10_000


class StoredSearch(NamedTuple):
    global_request_id: str
    created_at: float
    query: str


class Match(NamedTuple):
    """The query that a consumer was written for."""

    query: str
    written_at: float


_S, _C, _R = t.searches.c, t.consumers.c, t.consumer_rules.c
_INSERT = Insert(t.searches, *StoredSearch._fields)
_LAST_ID = select(func.max(_S.id))
_LATEST = (
    select(_S.query)
    .where(_S.id > _LAST_ID.correlate(None).scalar_subquery() - bindparam("count"))
    .order_by(_S.id.desc())
)
_PRUNE = t.searches.delete().where(_S.id <= bindparam("last"))
_FIND = select(*(_S[name] for name in StoredSearch._fields)).where(Among(_S.global_request_id))
_CREATED = select(_C.uuid, _C.created_at).where(Among(_C.uuid))
_QUERY_SET = select(_R.consumer_uuid, _R.query_set_at).where(Among(_R.consumer_uuid))


def append(tx: Transaction, new: Sequence[StoredSearch]) -> None:
    _INSERT(tx, new)
    ((last,),) = tx.rows(_LAST_ID)
    if last > MOST_KEPT:
        tx.run(_PRUNE, last=last - MOST_KEPT)


def latest(tx: Transaction, count: int) -> list[str]:
    """The queries of at most so many, newest first."""
    return [query for (query,) in tx.rows(_LATEST, count=count)]


def find(tx: Transaction, global_request_ids: Collection[str]) -> list[StoredSearch]:
    return [StoredSearch(*row) for row in tx.rows_among(_FIND, global_request_ids)]


def learn(tx: Transaction, matches: Mapping[str, Match]) -> None:
    """Give these consumers their queries, unless something has overtaken the write since."""
    # Only those that have rules need a lock. For the rest the table's keys catch any rival.
    ruled = consumers.lock(tx, [uuid for uuid, _ in tx.rows_among(_QUERY_SET, matches)])
    old, set_at = rules.find(tx, ruled), dict(tx.rows_among(_QUERY_SET, ruled))
    new = {
        uuid: old.get(uuid, NO_RULES)._replace(query=matches[uuid].query, source=QuerySource.SEARCH)
        for uuid, created_at in tx.rows_among(_CREATED, matches)
        if max(created_at, set_at.get(uuid) or 0) <= matches[uuid].written_at
    }
    rules.save(tx, new, old, {uuid: match.written_at for uuid, match in matches.items()})
