"""Consumers' rules, the searches that they come from, and claims among teams."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from placement.store.columns import LONG_ID, LONG_TEXT, NAME, REQUEST_ID, TIME, UUID, ExactText

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # MySQL commits each step at once, so any of them may be there from a run that was killed.
    _add_rules()
    _add_quotas()
    op.create_table(
        "claim_labels",
        sa.Column("claim_uuid", UUID, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("value", NAME, nullable=False),
        sa.PrimaryKeyConstraint("claim_uuid", "name"),
        sa.ForeignKeyConstraint(["claim_uuid"], ["claims.uuid"], ondelete="CASCADE"),
        if_not_exists=True,
    )
    _add_index("claim_labels", "name", "value")
    _add_column("claims", sa.Column("details", LONG_TEXT))
    _add_column("refusals", sa.Column("project_id", NAME))
    _add_index("refusals", "project_id")


def _add_rules() -> None:
    op.create_table(
        "consumer_groups",
        sa.Column("name", NAME, primary_key=True),
        sa.Column("affinity", LONG_TEXT, nullable=False),
        if_not_exists=True,
    )
    op.create_table(
        "consumer_rules",
        sa.Column("consumer_uuid", UUID, primary_key=True),
        sa.Column("kept_by", UUID, nullable=False),
        sa.Column("query", LONG_TEXT),
        sa.Column("source", ExactText(16, ascii_only=True), nullable=False),
        sa.Column("query_set_at", TIME),
        sa.Column("group_name", NAME),
        sa.Column("pinned", sa.Integer(), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("labels", LONG_TEXT, nullable=False),
        sa.ForeignKeyConstraint(["kept_by"], ["consumers.uuid"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["group_name"], ["consumer_groups.name"]),
        if_not_exists=True,
    )
    _add_index("consumer_rules", "kept_by")
    _add_index("consumer_rules", "group_name")
    op.create_table(
        "searches",
        sa.Column("id", LONG_ID, primary_key=True),
        sa.Column("global_request_id", REQUEST_ID, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("query", LONG_TEXT, nullable=False),
        if_not_exists=True,
    )
    _add_index("searches", "global_request_id")


def _add_quotas() -> None:
    op.create_table(
        "quotas",
        sa.Column("project_id", NAME, primary_key=True),
        sa.Column("version", sa.BigInteger(), nullable=False),
        if_not_exists=True,
    )
    op.create_table(
        "quota_limits",
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("class_id", sa.Integer(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "class_id"),
        sa.ForeignKeyConstraint(["project_id"], ["quotas.project_id"]),
        sa.ForeignKeyConstraint(["class_id"], ["resource_classes.id"], ondelete="CASCADE"),
        if_not_exists=True,
    )
    _add_index("quota_limits", "class_id")


def _add_column(table: str, column: sa.Column[Any]) -> None:
    if column.name not in {each["name"] for each in sa.inspect(op.get_bind()).get_columns(table)}:
        op.add_column(table, column)


def _add_index(table: str, *columns: str) -> None:
    name = f"ix_{table}_{columns[0]}"
    if not sa.inspect(op.get_bind()).has_index(table, name):
        op.create_index(name, table, list(columns))
