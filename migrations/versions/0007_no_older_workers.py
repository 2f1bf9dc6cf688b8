"""Stops the workers of releases 1.0 and 1.1, which look at the revision only when they start.

Their searches and writes need the table `lanes`. The exception is a write of release 1.0 that
changes only a claim's state, and that leaves out `history.token`.
"""

import sqlalchemy as sa
from alembic import op

from placement.store.columns import TIME, TOKEN

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    if sa.inspect(op.get_bind()).has_table("lanes"):
        op.rename_table("lanes", "write_lanes")

    # Events could never be followed across these entries. Their history stays.
    op.execute("DELETE FROM journal WHERE commit_order IS NULL")
    with op.batch_alter_table("journal") as journal:
        journal.alter_column("commit_order", existing_type=sa.BigInteger(), nullable=False)
        journal.alter_column("created_at", existing_type=TIME, nullable=False)
        journal.alter_column("event_count", existing_type=sa.Integer(), nullable=False)

    op.execute("UPDATE history SET token = '' WHERE token IS NULL")
    with op.batch_alter_table("history") as history:
        history.alter_column("token", existing_type=TOKEN, nullable=False)
