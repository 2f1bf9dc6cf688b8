"""What a scheduler has told us of its hosts and servers: JSON objects, by kind and key.

Each write that changes any has a revision, so that a worker reads only what is new to it. A fact
that is forgotten leaves an empty row for as long as a worker may still follow from before that.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import orjson
from sqlalchemy import bindparam, distinct, func, literal_column, select

from placement.store import tables as t
from placement.store.db.scans import page_of
from placement.store.db.sql import Among
from placement.store.db.statements import Insert, Update
from placement.store.db.transaction import Event, Transaction

Fields = dict[str, Any]
Changed = Mapping[str, Mapping[str, Fields | None]]

_REVISIONS_KEPT = 200

_F, _S = t.facts.c, t.fact_state.c
_STATE = select(_S.revision, _S.tokens, _S.synced_at)
_LOCK = t.fact_state.update().values(version=_S.version + literal_column("1"))
_INSERT_STATE = Insert(t.fact_state, "id", "version", "revision", "tokens")
_UPDATE_STATE = Update(t.fact_state, "revision", "tokens", "synced_at")
_OF_KIND = select(_F.name, _F.fields).where(_F.kind == bindparam("wanted"))
# Given a kind too, PostgreSQL would read all of that kind while it takes the table to be empty.
_NAMED = select(_F.kind, _F.name, _F.fields).where(Among(_F.name))
_SINCE = _OF_KIND.where(_F.revision > bindparam("since"))
_PRESENT = _OF_KIND.where(_F.fields.is_not(None))
_INSERT = Insert(t.facts, "kind", "name", "fields", "revision")
_UPDATE = Update(t.facts, "fields", "revision")
_PRUNE = t.facts.delete().where(_F.fields.is_(None), _F.revision <= bindparam("before"))
_A = t.allocations.c
_CONSUMERS_BY_PROVIDER = (
    select(_A.provider_id, func.count(distinct(_A.consumer_uuid)))
    .where(Among(_A.provider_id))
    .group_by(_A.provider_id)
)


class FactState(NamedTuple):
    revision: int = 0
    tokens: tuple[str, ...] = ()
    """Of the latest revisions. They are random, so that a restored database is told from ours."""
    synced_at: float | None = None

    def follows(self, earlier: "FactState") -> bool:
        return bool(earlier.tokens) and earlier.tokens[-1] in self.tokens


class FactChanges(NamedTuple):
    state: FactState
    changed: Changed
    is_whole: bool
    """It has all the facts, and not only the changes."""


def state(tx: Transaction) -> FactState:
    for revision, tokens, synced_at in tx.rows(_STATE):
        return FactState(revision, tuple(tokens.split()), synced_at)
    return FactState()


def news(tx: Transaction, kinds: Collection[str], known: FactState) -> FactChanges:
    """Call it within one snapshot."""
    now = state(tx)
    if now.tokens == known.tokens:
        return FactChanges(now, {}, False)
    since = known.revision if now.follows(known) else 0
    found = {kind: _loaded(tx.rows(_SINCE, wanted=kind, since=since)) for kind in kinds}
    return FactChanges(now, {kind: each for kind, each in found.items() if each}, not since)


def page(
    tx: Transaction, kind: str, after: str, most: int, keys: Collection[str] = ()
) -> list[tuple[str, Any]]:
    """With `keys`, only of those."""
    query = _PRESENT.where(_F.name > after).order_by(_F.name).params(wanted=kind)
    if keys:
        query = query.where(_F.name.in_(sorted(keys)))
    return page_of(tx, query, most, lambda key, text: (key, orjson.loads(text)))


def some(tx: Transaction, kind: str, keys: Collection[str]) -> list[tuple[str, Any]]:
    found = _loaded(_stored(tx, kind, keys).items())
    return sorted((key, fields) for key, fields in found.items() if fields is not None)


def update(tx: Transaction, given: Changed, *, ends_sync: bool) -> int:
    """Returns how many facts are different now."""
    if not tx.count(_LOCK):
        _INSERT_STATE(tx, [(0, 0, 0, "")])
    old = state(tx)
    revision, inserts, updates = old.revision + 1, [], []
    counts: dict[str, int] = defaultdict(int)
    for kind, facts in given.items():
        stored = _stored(tx, kind, facts)
        for key, fields in facts.items():
            text = None if fields is None else _text(fields)
            if text != stored.get(key):
                counts[kind] += 1
                row = kind, key, text, revision
                if key in stored:
                    updates.append(row)
                else:
                    inserts.append(row)
    _INSERT(tx, inserts)
    _UPDATE(tx, updates)
    new = old._replace(synced_at=tx.now) if ends_sync else old
    if counts:
        new = new._replace(revision=revision, tokens=(*old.tokens, tx.token)[-_REVISIONS_KEPT:])
        tx.events.append(Event("facts.update", None, dict(counts)))
        if revision % _REVISIONS_KEPT == 0:
            tx.run(_PRUNE, before=revision - _REVISIONS_KEPT)
    if new != old:
        _UPDATE_STATE(tx, [(0, new.revision, " ".join(new.tokens), new.synced_at)])
        tx.changes.names = True
    return len(inserts) + len(updates)


def forget(tx: Transaction) -> None:
    if tx.count(_LOCK):
        tx.run(t.facts.delete())
        # With no earlier token, every worker starts anew.
        _UPDATE_STATE(tx, [(0, state(tx).revision + 1, tx.token, None)])
        tx.events.append(Event("facts.delete", None, None))
        tx.changes.names = True


def consumers_by_provider(tx: Transaction, ids: Collection[int]) -> dict[int, int]:
    return dict(tx.rows_among(_CONSUMERS_BY_PROVIDER, ids))


def _stored(tx: Transaction, kind: str, keys: Collection[str]) -> dict[str, str | None]:
    return {key: text for its_kind, key, text in tx.rows_among(_NAMED, keys) if its_kind == kind}


def _text(fields: Fields) -> str:
    return orjson.dumps(fields, option=orjson.OPT_SORT_KEYS).decode()


def _loaded(rows: Collection[Any]) -> dict[str, Any]:
    return {key: text and orjson.loads(text) for key, text in rows}
