"""Searches that came back empty, and claims that were refused. Only the latest are kept."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import bindparam, func, or_, select

from placement.store.db.scans import page_of
from placement.store.db.statements import Insert
from placement.store.db.transaction import Transaction
from placement.store.tables import refusals

MOST_KEPT = 10_000

_INSERT = Insert(refusals, "created_at", "request_id", "global_request_id", "project_id", "detail")
_LAST_ID = select(func.max(refusals.c.id))
_PRUNE = refusals.delete().where(refusals.c.id <= bindparam("last"))


class Refusal(NamedTuple):
    created_at: float
    request_id: str
    global_request_id: str | None
    project_id: str | None
    """A search names none."""
    detail: Mapping[str, Any]


def append(tx: Transaction, new: Sequence[Refusal]) -> None:
    _INSERT(tx, [(*refusal[:-1], orjson.dumps(refusal.detail).decode()) for refusal in new])
    ((last,),) = tx.rows(_LAST_ID)
    if last > MOST_KEPT:
        tx.run(_PRUNE, last=last - MOST_KEPT)


def latest(
    tx: Transaction,
    most: int,
    before: int | None = None,
    request_id: str | None = None,
    global_request_id: str | None = None,
    project_id: str | None = None,
) -> list[tuple[int, Refusal]]:
    """With their ids, the newest first. `request_id` may be of either kind."""
    c = refusals.c
    found = select(c.id, c.created_at, c.request_id, c.global_request_id, c.project_id, c.detail)
    if before is not None:
        found = found.where(c.id < before)
    if request_id:
        found = found.where(or_(c.request_id == request_id, c.global_request_id == request_id))
    if global_request_id:
        found = found.where(c.global_request_id == global_request_id)
    if project_id:
        found = found.where(c.project_id == project_id)
    return page_of(tx, found.order_by(c.id.desc()), most, _loaded)


def _loaded(number: int, *fields: Any) -> tuple[int, Refusal]:
    created_at, local_id, global_id, project, detail = fields
    return number, Refusal(created_at, local_id, global_id, project, orjson.loads(detail))
