"""Reads that go through whole tables, or pages of them."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Select, case

from placement.model import limits
from placement.store.db.sql import Size
from placement.store.db.transaction import Transaction

T = TypeVar("T")


def allow_scans(tx: Transaction) -> None:
    """Until this snapshot ends. PostgreSQL's sessions otherwise walk an index, however slow."""
    if tx.dialect.name == "postgresql":
        tx.command("SET LOCAL enable_seqscan = on")
        # A plan that is kept would serve a project of ten consumers and one of 100,000 alike.
        tx.command("SET LOCAL plan_cache_mode = force_custom_plan")


def page_of(tx: Transaction, query: Select[Any], most: int, load: Callable[..., T]) -> list[T]:
    """The first `most` rows, or a `ShortPage`. The last column is a text that may be long.

    Texts that could not fill a page together come at once, so one query is nearly always enough.
    """
    *others, text = query.selected_columns
    short = case((Size(text) <= limits.PAGE_BYTES // most, text))
    rows = tx.rows(query.with_only_columns(*others, short, Size(text)).limit(most))
    if all(row[-2] is not None for row in rows):
        return [load(*row[:-1]) for row in rows]
    totals = itertools.accumulate(row[-1] for row in rows)
    length = 1 + sum(total < limits.PAGE_BYTES for total in totals)
    found = [load(*row) for row in tx.rows(query.limit(min(length, most)))]
    return limits.ShortPage(found) if length < len(rows) else found


def aged(
    time: ColumnElement[float], now: float, older_than: float | None, newer_than: float | None
) -> Iterator[ColumnElement[bool]]:
    if older_than is not None:
        yield time <= now - older_than
    if newer_than is not None:
        yield time > now - newer_than
