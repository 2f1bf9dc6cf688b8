"""What a scheduler has said of its hosts and servers."""

import sqlalchemy as sa
from alembic import op

from placement.store.columns import LONG_TEXT, NAME, TIME, ExactText

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "facts",
        sa.Column("kind", ExactText(16, ascii_only=True), nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("fields", LONG_TEXT),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("kind", "name"),
    )
    op.create_index("ix_facts_kind", "facts", ["kind", "revision"])
    op.create_index("ix_facts_name", "facts", ["name"])
    op.create_table(
        "fact_state",
        sa.Column("id", sa.Integer, nullable=False, autoincrement=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("tokens", LONG_TEXT, nullable=False),
        sa.Column("synced_at", TIME),
        sa.PrimaryKeyConstraint("id"),
    )
