"""Tokens, and the highest priority that a quota allows."""

import sqlalchemy as sa
from alembic import op

from placement.store.columns import NAME, TIME, ExactText

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "tokens",
        sa.Column("name", NAME, primary_key=True),
        sa.Column("digest", ExactText(64, ascii_only=True), nullable=False, unique=True),
        sa.Column("project_id", NAME),
        sa.Column("roles", NAME, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
    )
    op.add_column("quotas", sa.Column("max_priority", sa.Integer()))
