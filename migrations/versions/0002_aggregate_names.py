"""Names and kinds for aggregates."""

import sqlalchemy as sa
from alembic import op

from placement.store.columns import NAME, UUID

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "aggregate_names",
        sa.Column("uuid", UUID, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("kind", NAME, nullable=True),
        sa.PrimaryKeyConstraint("uuid"),
        sa.UniqueConstraint("name"),
    )
