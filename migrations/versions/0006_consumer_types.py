"""An index by which consumers are added up, one project and type after another."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_index("ix_consumers_project_and_type", "consumers", ["project_id", "consumer_type"])
