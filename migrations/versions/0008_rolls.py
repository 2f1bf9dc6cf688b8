"""The progress of rolls."""

import sqlalchemy as sa
from alembic import op

from placement.store.columns import LONG_TEXT, NAME, TIME, UUID, ExactText

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "rolls",
        sa.Column("name", NAME, nullable=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("state", ExactText(16, ascii_only=True), nullable=False),
        sa.Column("reason", LONG_TEXT),
        sa.Column("runner", UUID, nullable=False),
        sa.Column("run_by", NAME, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "roll_hosts",
        sa.Column("roll", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("uuid", UUID, nullable=False),
        sa.Column("state", ExactText(16, ascii_only=True), nullable=False),
        sa.Column("reason", LONG_TEXT),
        sa.Column("moves", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("roll", "name"),
        sa.ForeignKeyConstraint(["roll"], ["rolls.name"]),
    )
