"""Reads that go through whole tables."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement

from placement.store.db.transaction import Transaction


def allow_scans(tx: Transaction) -> None:
    """Until this snapshot ends. PostgreSQL's sessions otherwise walk an index, however slow."""
    if tx.dialect.name == "postgresql":
        tx.command("SET LOCAL enable_seqscan = on")
        # A plan that is kept would serve a project of ten consumers and one of 100,000 alike.
        tx.command("SET LOCAL plan_cache_mode = force_custom_plan")


def aged(
    time: ColumnElement[float], now: float, older_than: float | None, newer_than: float | None
) -> Iterator[ColumnElement[bool]]:
    if older_than is not None:
        yield time <= now - older_than
    if newer_than is not None:
        yield time > now - newer_than
