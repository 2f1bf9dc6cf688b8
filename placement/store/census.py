"""Listing and adding up consumers. Call within one snapshot."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, func, or_, select

from placement.model.consumer import UNKNOWN_TYPE, Consumer
from placement.store import tables as t
from placement.store.scans import allow_scans
from placement.store.sql import LEASES_OVERDUE, Among
from placement.store.transaction import Transaction
from placement.store.usages import Usage

_PAGES_WORTH_SORTING = 8

_C, _A = t.consumers.c, t.allocations.c
_ROOTS = t.providers.alias("roots")

_CONSUMERS = select(*(_C[name] for name in Consumer._fields[:-1]))
_SOME = _CONSUMERS.where(Among(_C.uuid))
_AMOUNTS = select(_A.consumer_uuid, _A.provider_id, _A.class_id, _A.amount).where(
    Among(_A.consumer_uuid)
)
_SOURCES = (
    select(t.providers.c.id, t.providers.c.uuid, t.providers.c.name, _ROOTS.c.uuid, _ROOTS.c.name)
    .join_from(t.providers, _ROOTS, _ROOTS.c.uuid == t.providers.c.root_uuid)
    .where(Among(t.providers.c.id))
)
_CLASS_NAMES = select(t.resource_classes.c.id, t.resource_classes.c.name).where(
    Among(t.resource_classes.c.id)
)


class Selection(NamedTuple):
    """None selects all."""

    uuid: str | None = None
    project_id: str | None = None
    user_id: str | None = None
    consumer_type: str | None = None
    provider_uuid: str | None = None
    root_uuid: str | None = None
    older_than: float | None = None
    newer_than: float | None = None


class Source(NamedTuple):
    """A provider that consumers hold from."""

    id: int
    uuid: str
    name: str
    root_uuid: str
    root_name: str


class Roll(NamedTuple):
    consumers: list[Consumer]
    sources: dict[str, Source]
    """By UUID."""
    now: float


def page(
    tx: Transaction,
    selection: Selection,
    oldest_first: bool,
    after: tuple[float, str] | None,
    length: int,
) -> tuple[Roll, int]:
    """Those that follow a creation time and UUID, and how many are selected in all."""
    allow_scans(tx)
    conditions = list(_conditions(selection, tx.now))
    counted = tx.rows(
        select(func.count(), LEASES_OVERDUE).select_from(t.consumers).where(*conditions)
    )
    tx.heed_leases(counted)
    total = counted[0][0]
    # Walking the index of ages pays only if it soon fills the page. `+ 0` asks for a sort instead.
    time = _C.created_at if total > _PAGES_WORTH_SORTING * length else _C.created_at + 0
    uuid = _C.uuid
    if after and oldest_first:
        conditions += [time >= after[0], or_(time > after[0], uuid > after[1])]
    elif after:
        conditions += [time <= after[0], or_(time < after[0], uuid < after[1])]
    order = (time, uuid) if oldest_first else (time.desc(), uuid.desc())
    rows = tx.rows(_CONSUMERS.where(*conditions).order_by(*order).limit(length))
    return _with_holdings(tx, rows), total


def some(tx: Transaction, wanted: Collection[str]) -> Roll:
    return _with_holdings(tx, tx.rows_among(_SOME, wanted))


def holders(column: str, uuid: str) -> Select[Any]:
    """The consumers of the providers that have this `uuid` or `root_uuid`. They may repeat."""
    held, providers = t.allocations.alias(), t.providers.alias()
    sources = select(providers.c.id).where(providers.c[column] == uuid)
    return select(held.c.consumer_uuid).where(held.c.provider_id.in_(sources))


def by_project_and_type(
    tx: Transaction, selection: Selection
) -> dict[tuple[str, str | None], Usage]:
    allow_scans(tx)
    owner, conditions = (_C.project_id, _C.consumer_type), list(_conditions(selection, tx.now))
    counts = tx.rows(
        select(*owner, func.count(), LEASES_OVERDUE).where(*conditions).group_by(*owner)
    )
    tx.heed_leases(counts)
    sums = tx.rows(
        select(*owner, _A.class_id, func.sum(_A.amount))
        .join_from(t.consumers, t.allocations)
        .where(*conditions)
        .group_by(*owner, _A.class_id)
    )
    names = dict(tx.rows_among(_CLASS_NAMES, {row.class_id for row in sums}))
    usages = {(project, kind): Usage(count, {}) for project, kind, count, _ in counts}
    for project, kind, class_id, amount in sums:
        usages[project, kind].resources[names[class_id]] = int(amount)  # Sums come as decimals.
    return usages


def _conditions(selection: Selection, now: float) -> Iterator[ColumnElement[bool]]:
    for name in ("uuid", "project_id", "user_id", "consumer_type"):
        if (value := getattr(selection, name)) is not None:
            untyped = name == "consumer_type" and value == UNKNOWN_TYPE
            yield _C[name].is_(None) if untyped else _C[name] == value
    for column, uuid in (("uuid", selection.provider_uuid), ("root_uuid", selection.root_uuid)):
        if uuid:
            yield _C.uuid.in_(holders(column, uuid))
    if selection.older_than is not None:
        yield _C.created_at <= now - selection.older_than
    if selection.newer_than is not None:
        yield _C.created_at > now - selection.newer_than


def _with_holdings(tx: Transaction, rows: Sequence[Any]) -> Roll:
    holdings: dict[str, dict[str, dict[str, int]]] = {row[0]: {} for row in rows}
    amounts = tx.rows_among(_AMOUNTS, holdings)
    sources = {row[0]: Source(*row) for row in tx.rows_among(_SOURCES, {a[1] for a in amounts})}
    names = dict(tx.rows_among(_CLASS_NAMES, {amount[2] for amount in amounts}))
    for uuid, provider_id, class_id, amount in amounts:
        holdings[uuid].setdefault(sources[provider_id].uuid, {})[names[class_id]] = amount
    consumers = [Consumer._make([*row, holdings[row[0]]]) for row in rows]
    return Roll(consumers, {source.uuid: source for source in sources.values()}, tx.now)
