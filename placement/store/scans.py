"""Reads that go through whole tables."""

from placement.store.transaction import Transaction


def allow_scans(tx: Transaction) -> None:
    """Until this snapshot ends. PostgreSQL's sessions otherwise walk an index, however slow."""
    if tx.dialect.name == "postgresql":
        # A plan that is kept would serve a project of ten consumers and one of 100,000 alike.
        tx.command("SET LOCAL enable_seqscan = on; SET LOCAL plan_cache_mode = force_custom_plan")
