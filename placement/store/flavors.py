"""Requests that are saved under a name."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import orjson
from sqlalchemy import bindparam, func, select

from placement.errors import NotFound, PlacementError, quoted
from placement.model.names import is_storable
from placement.store import tables as t
from placement.store.db.scans import page_of
from placement.store.db.statements import Insert
from placement.store.db.transaction import Event, LostRace, Transaction
from placement.text.spelling import suggestion

_C = t.flavors.c
_COUNT = select(func.count(_C.name))
_ALL = select(_C.name, _C.source, _C.request).order_by(_C.name)
_ONE = _ALL.where(_C.name == bindparam("wanted"))
_NAMES = select(_C.name)
_INSERT = Insert(t.flavors, "name", "request", "source")
_DELETE = t.flavors.delete().where(_C.name == bindparam("wanted"))


class SavedFlavor(NamedTuple):
    name: str
    request: Mapping[str, Any]
    """As a body gives it. A flavor is translated when it is used, by the rules of that day."""
    source: str


def in_order(tx: Transaction, after: str = "", most: int | None = None) -> list[SavedFlavor]:
    """With `most`, a page."""
    query = _ALL.where(_C.name > after)
    return page_of(tx, query, most, _loaded) if most else [_loaded(*row) for row in tx.rows(query)]


def count(tx: Transaction) -> int:
    return int(tx.rows(_COUNT)[0][0])


def get(tx: Transaction, name: str, error: type[PlacementError] = NotFound) -> SavedFlavor:
    if found := _find(tx, name):
        return found
    advice = suggestion(name, (real for (real,) in tx.rows(_NAMES)))
    raise error(f"No saved flavor has the name {quoted(name)}.{advice}", "flavor.not_found")


def put(tx: Transaction, new: SavedFlavor) -> None:
    old = _find(tx, new.name)
    if old == new:
        return
    if old:
        _remove(tx, new.name)
    _INSERT(tx, [(new.name, orjson.dumps(new.request).decode(), new.source)])
    action = "flavor.update" if old else "flavor.create"
    tx.events.append(Event(action, old and old._asdict(), new._asdict()))


def delete(tx: Transaction, name: str) -> None:
    old = get(tx, name)
    _remove(tx, name)
    tx.events.append(Event("flavor.delete", old._asdict(), None))


def _find(tx: Transaction, name: str) -> SavedFlavor | None:
    rows = tx.rows(_ONE, wanted=name) if is_storable(name) else []
    return _loaded(*rows[0]) if rows else None


def _remove(tx: Transaction, name: str) -> None:
    if not tx.count(_DELETE, wanted=name):
        raise LostRace


def _loaded(name: str, source: str, request: str) -> SavedFlavor:
    return SavedFlavor(name, orjson.loads(request), source)
