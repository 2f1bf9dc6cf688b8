"""What ties the history to the journal, so that events can be followed in their order."""

import sqlalchemy as sa
from alembic import op

from placement.store.columns import TIME, TOKEN

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("journal", sa.Column("commit_order", sa.BigInteger()))
    op.add_column("journal", sa.Column("created_at", TIME))
    op.add_column("journal", sa.Column("event_count", sa.Integer()))
    op.add_column("history", sa.Column("token", TOKEN))
