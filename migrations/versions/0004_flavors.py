"""Saved flavors."""

import sqlalchemy as sa
from alembic import op

from placement.store.columns import LONG_TEXT, NAME, ExactText

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    # MySQL commits a table at once, so it may be there from a run that was killed.
    op.create_table(
        "flavors",
        sa.Column("name", NAME, nullable=False),
        sa.Column("request", LONG_TEXT, nullable=False),
        sa.Column("source", ExactText(16, ascii_only=True), nullable=False),
        sa.PrimaryKeyConstraint("name"),
        if_not_exists=True,
    )
