"""Listing and adding up consumers. Call within one snapshot."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Integer, Select, bindparam, func, or_, select

from placement.model.consumer import UNKNOWN_TYPE, Consumer
from placement.store import tables as t
from placement.store.db.scans import aged, allow_scans
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction
from placement.store.usage import usage_totals
from placement.store.usage.usage_totals import Usage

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
_IDS = select(t.providers.c.id).where(Among(t.providers.c.root_uuid))
_CLASS_NAMES = select(t.resource_classes.c.id, t.resource_classes.c.name).where(
    Among(t.resource_classes.c.id)
)


class ConsumerFilter(NamedTuple):
    """None selects all."""

    uuid: str | None = None
    project_id: str | None = None
    user_id: str | None = None
    consumer_type: str | None = None
    provider_uuid: str | None = None
    root_uuid: str | None = None
    older_than: float | None = None
    newer_than: float | None = None
    among_roots: Collection[str] | None = None


class HeldProvider(NamedTuple):
    """A provider that consumers hold from."""

    id: int
    uuid: str
    name: str
    root_uuid: str
    root_name: str


class ConsumerPage(NamedTuple):
    """Some consumers, with all that is needed to show them."""

    consumers: list[Consumer]
    sources: dict[str, HeldProvider]
    """By UUID."""
    now: float


def page(
    tx: Transaction,
    selection: ConsumerFilter,
    oldest_first: bool,
    after: tuple[float, str] | None,
    length: int,
) -> tuple[ConsumerPage, int]:
    """Those that follow a creation time and UUID, and how many are selected in all."""
    allow_scans(tx)
    conditions, held = list(_conditions(selection, tx.now)), _holdings(tx, selection)
    counting = select(func.count()).select_from(t.consumers).where(*conditions, *_among(held))
    if len(held) == 1 and not conditions:
        counting = held[0].with_only_columns(func.count(held[0].selected_columns[0].distinct()))
    total, uuid = tx.rows(counting)[0][0], _C.uuid
    time: ColumnElement[float] = _C.created_at
    if total > _PAGES_WORTH_SORTING * length:
        # Walking the index of ages soon fills the page.
        conditions += (each.where(each.selected_columns[0] == uuid).exists() for each in held)
    else:
        time += 0  # No index serves this, so the few are found first and then sorted.
        conditions += _among(held)
    if after and oldest_first:
        conditions += [time >= after[0], or_(time > after[0], uuid > after[1])]
    elif after:
        conditions += [time <= after[0], or_(time < after[0], uuid < after[1])]
    order = (time, uuid) if oldest_first else (time.desc(), uuid.desc())
    rows = tx.rows(_CONSUMERS.where(*conditions).order_by(*order).limit(length))
    return _with_holdings(tx, rows), total


def some(tx: Transaction, wanted: Collection[str]) -> ConsumerPage:
    return _with_holdings(tx, tx.rows_among(_SOME, wanted))


def every(tx: Transaction) -> ConsumerPage:
    allow_scans(tx)
    return _with_holdings(tx, tx.rows(_CONSUMERS))


def holders(tx: Transaction, column: str, uuid: str) -> Select[Any]:
    """The consumers of the providers that have this `uuid` or `root_uuid`. They may repeat."""
    ids = [key for (key,) in tx.rows(select(t.providers.c.id).where(t.providers.c[column] == uuid))]
    return _holders_of(ids)


def _holders_of(ids: Sequence[int]) -> Select[Any]:
    # Spelt out, so that the planner can tell a host from a pool that the whole cloud uses.
    sources = bindparam(None, ids, Integer(), literal_execute=True)
    held = t.allocations.alias()
    return select(held.c.consumer_uuid).where(held.c.provider_id.in_(sources))


def by_project_and_type(
    tx: Transaction, selection: ConsumerFilter
) -> dict[tuple[str, str | None], Usage]:
    allow_scans(tx)
    owner = _C.project_id, _C.consumer_type
    conditions = [*_conditions(selection, tx.now), *_among(_holdings(tx, selection))]
    counts = tx.rows(select(*owner, func.count()).where(*conditions).group_by(*owner))
    held = usage_totals.by_owner(tx, owner, conditions)
    return {(p, kind): Usage(count, held.get((p, kind), {})) for p, kind, count in counts}


def _holdings(tx: Transaction, selection: ConsumerFilter) -> list[Select[Any]]:
    places = (("uuid", selection.provider_uuid), ("root_uuid", selection.root_uuid))
    held = [holders(tx, column, uuid) for column, uuid in places if uuid]
    if selection.among_roots is not None:
        held.append(_holders_of([key for (key,) in tx.rows_among(_IDS, selection.among_roots)]))
    return held


def _among(held: Sequence[Select[Any]]) -> list[ColumnElement[bool]]:
    return [_C.uuid.in_(each) for each in held]


def _conditions(selection: ConsumerFilter, now: float) -> Iterator[ColumnElement[bool]]:
    for name in ("uuid", "project_id", "user_id", "consumer_type"):
        if (value := getattr(selection, name)) is not None:
            untyped = name == "consumer_type" and value == UNKNOWN_TYPE
            yield _C[name].is_(None) if untyped else _C[name] == value
    yield from aged(_C.created_at, now, selection.older_than, selection.newer_than)


def _with_holdings(tx: Transaction, rows: Sequence[Any]) -> ConsumerPage:
    allocations: dict[str, dict[str, dict[str, int]]] = {row[0]: {} for row in rows}
    amounts = tx.rows_among(_AMOUNTS, allocations)
    sources = {
        row[0]: HeldProvider(*row) for row in tx.rows_among(_SOURCES, {a[1] for a in amounts})
    }
    names = dict(tx.rows_among(_CLASS_NAMES, {amount[2] for amount in amounts}))
    for uuid, provider_id, class_id, amount in amounts:
        allocations[uuid].setdefault(sources[provider_id].uuid, {})[names[class_id]] = amount
    consumers = [Consumer._make([*row, allocations[row[0]]]) for row in rows]
    return ConsumerPage(consumers, {source.uuid: source for source in sources.values()}, tx.now)
