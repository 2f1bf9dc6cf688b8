"""Reading the history. Call within one snapshot."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, bindparam, func, or_, select, true

from placement.model.limits import ShortPage
from placement.store import tables as t
from placement.store.db.scans import aged, allow_scans, page_of
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction

_H = t.history.c
_IS_DELETION = _H.action == "provider.delete"

_NAMES = select(t.providers.c.uuid, t.providers.c.name).where(Among(t.providers.c.uuid))
_DELETIONS = select(_H.provider_uuid, _H.detail).where(_IS_DELETION).order_by(_H.id)
_DELETIONS_OF = _DELETIONS.where(Among(_H.provider_uuid))
_NEXT_ACTION = select(func.min(_H.action)).where(
    _H.action > bindparam("last"), _H.action < bindparam("end")
)


class HistoryFilter(NamedTuple):
    """None selects all."""

    provider_uuid: str | None = None
    root_uuid: str | None = None
    consumer_uuid: str | None = None
    request_id: str | None = None
    user_id: str | None = None
    action: str | None = None
    """Whole, as `traits.update`, or up to the dot."""
    older_than: float | None = None
    newer_than: float | None = None
    project_id: str | None = None


class HistoryEntry(NamedTuple):
    id: int
    created_at: float
    request_id: str | None
    global_request_id: str | None
    user_id: str | None
    action: str
    provider_uuid: str | None
    consumer_uuid: str | None
    detail: str
    """JSON with `before` and `after`."""


def page(
    tx: Transaction, selection: HistoryFilter, before_id: int | None, length: int
) -> tuple[list[HistoryEntry], dict[str, str]]:
    """Newest first, with the names of their providers by UUID."""
    allow_scans(tx)
    conditions = list(_conditions(selection, tx.now))
    if before_id is not None:
        conditions.append(_H.id < before_id)
    newest = select(*(_H[name] for name in HistoryEntry._fields)).order_by(_H.id.desc())
    parts = [
        page_of(tx, newest.where(*conditions, wanted), length, HistoryEntry)
        for wanted in _each_action(tx, selection)
    ]
    # Below the end of a short part, that action's events would be missing.
    end = max((part[-1].id for part in parts if isinstance(part, ShortPage)), default=0)
    entries = sorted((e for part in parts for e in part if e.id >= end), reverse=True)[:length]
    if end:
        entries = ShortPage(entries)
    return entries, provider_names(tx, entries)


def deleted_provider(tx: Transaction, name: str) -> str | None:
    """The UUID of the last provider to be deleted under this name."""
    allow_scans(tx)
    mention = _H.detail.contains(orjson.dumps(name).decode(), autoescape=True)
    rows = tx.rows(_DELETIONS.where(mention))
    return {_last_name(detail): uuid for uuid, detail in rows}.get(name)


def _conditions(selection: HistoryFilter, now: float) -> Iterator[ColumnElement[bool]]:
    for name in ("provider_uuid", "consumer_uuid"):
        if (value := getattr(selection, name)) is not None:
            yield _H[name] == value
    if selection.root_uuid:
        tree = select(t.providers.c.uuid).where(t.providers.c.root_uuid == selection.root_uuid)
        yield _H.provider_uuid.in_(tree)
    if request := selection.request_id:
        yield or_(_H.request_id == request, _H.global_request_id == request)
    if selection.user_id is not None:
        yield _broad(_H.user_id, selection) == selection.user_id
    if selection.project_id is not None:
        # A column of its own would cost every write. Unlike LIKE, REPLACE minds the letter case.
        mention = orjson.dumps({"project_id": selection.project_id}).decode()[1:-1]
        yield func.replace(_H.detail, mention, "") != _H.detail
    yield from aged(_H.created_at, now, selection.older_than, selection.newer_than)


def _each_action(tx: Transaction, selection: HistoryFilter) -> Iterator[ColumnElement[bool]]:
    """A query for each, since the index is in order of time only within one action."""
    action, column = selection.action, _broad(_H.action, selection)
    if not action or "." in action:
        yield column == action if action else true()
        return
    last, end = f"{action}.", f"{action}/"  # `/` is the character after the dot.
    while last := tx.rows(_NEXT_ACTION, last=last, end=end)[0][0]:
        yield column == last


def _broad(column: ColumnElement[str], selection: HistoryFilter) -> ColumnElement[str]:
    """Hidden from its index where a narrower one serves. SQLite cannot tell which is which."""
    narrow = selection.provider_uuid, selection.root_uuid, selection.consumer_uuid
    return column.concat("") if any(narrow) or selection.request_id else column


def provider_names(tx: Transaction, entries: Collection[HistoryEntry]) -> dict[str, str]:
    """By UUID. One that has been deleted has the name that it had then."""
    uuids = {entry.provider_uuid for entry in entries if entry.provider_uuid}
    names = dict(tx.rows_among(_NAMES, uuids))
    deletions = tx.rows_among(_DELETIONS_OF, [uuid for uuid in uuids if uuid not in names])
    return names | {uuid: _last_name(detail) for uuid, detail in deletions}


def _last_name(detail: str) -> Any:
    return orjson.loads(detail)["before"]["name"]
