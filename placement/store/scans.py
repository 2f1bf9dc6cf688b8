"""Reads that go through whole tables."""

from placement.store.transaction import Transaction


def allow_scans(tx: Transaction) -> None:
    """Until this snapshot ends. PostgreSQL's sessions otherwise walk an index, however slow."""
    if tx.dialect.name == "postgresql":
        tx.connection.exec_driver_sql("SET LOCAL enable_seqscan = on")
