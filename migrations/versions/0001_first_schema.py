"""The first schema."""

import secrets

import sqlalchemy as sa
from alembic import op

from placement.store.columns import (
    LONG_ID,
    LONG_TEXT,
    NAME,
    REQUEST_ID,
    TIME,
    TOKEN,
    UUID,
    ExactText,
)

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "claims",
        sa.Column("uuid", UUID, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("state", ExactText(16, ascii_only=True), nullable=False),
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("request_digest", ExactText(64, ascii_only=True), nullable=False),
        sa.Column("member_count", sa.Integer(), nullable=False),
        sa.Column("members", LONG_TEXT, nullable=False),
        sa.Column("expires_at", TIME, nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("ended_at", TIME, nullable=True),
        sa.PrimaryKeyConstraint("uuid"),
    )
    op.create_index("ix_claims_created_at", "claims", ["created_at"])
    op.create_index("ix_claims_ended_at", "claims", ["ended_at"])
    op.create_index("ix_claims_expires_at", "claims", ["expires_at"])
    op.create_table(
        "history",
        sa.Column("id", LONG_ID, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("request_id", REQUEST_ID, nullable=True),
        sa.Column("global_request_id", REQUEST_ID, nullable=True),
        sa.Column("user_id", NAME, nullable=True),
        sa.Column("action", ExactText(64, ascii_only=True), nullable=False),
        sa.Column("provider_uuid", UUID, nullable=True),
        sa.Column("consumer_uuid", UUID, nullable=True),
        sa.Column("detail", LONG_TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_history_action", "history", ["action", "id"])
    op.create_index("ix_history_consumer_uuid", "history", ["consumer_uuid", "id"])
    op.create_index("ix_history_created_at", "history", ["created_at"])
    op.create_index("ix_history_global_request_id", "history", ["global_request_id"])
    op.create_index("ix_history_provider_uuid", "history", ["provider_uuid", "id"])
    op.create_index("ix_history_request_id", "history", ["request_id"])
    op.create_index("ix_history_user_id", "history", ["user_id", "id"])
    op.create_table(
        "journal",
        sa.Column("position", LONG_ID, autoincrement=False, nullable=False),
        sa.Column("previous_token", TOKEN, nullable=False),
        sa.Column("token", TOKEN, nullable=False),
        sa.Column("changes", LONG_TEXT, nullable=False),
        sa.PrimaryKeyConstraint("position"),
    )
    lanes = op.create_table(
        "lanes",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("previous_token", TOKEN, nullable=False),
        sa.Column("token", TOKEN, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "providers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("uuid", UUID, nullable=False),
        sa.Column("name", ExactText(200), nullable=False),
        sa.Column("parent_uuid", UUID, nullable=True),
        sa.Column("root_uuid", UUID, nullable=False),
        sa.Column("generation", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["parent_uuid"], ["providers.uuid"]),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
        sa.UniqueConstraint("uuid"),
    )
    op.create_index("ix_providers_parent_uuid", "providers", ["parent_uuid"])
    op.create_index("ix_providers_root_uuid", "providers", ["root_uuid"])
    op.create_table(
        "refusals",
        sa.Column("id", LONG_ID, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("request_id", REQUEST_ID, nullable=False),
        sa.Column("global_request_id", REQUEST_ID, nullable=True),
        sa.Column("detail", LONG_TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_refusals_global_request_id", "refusals", ["global_request_id"])
    op.create_index("ix_refusals_request_id", "refusals", ["request_id"])
    op.create_table(
        "resource_classes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "traits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
    )
    op.create_table(
        "consumers",
        sa.Column("uuid", UUID, nullable=False),
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("user_id", NAME, nullable=False),
        sa.Column("consumer_type", NAME, nullable=True),
        sa.Column("generation", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("claim_uuid", UUID, nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["claim_uuid"], ["claims.uuid"]),
        sa.PrimaryKeyConstraint("uuid"),
    )
    op.create_index("ix_consumers_claim_uuid", "consumers", ["claim_uuid"])
    op.create_index("ix_consumers_created_at", "consumers", ["created_at", "uuid"])
    op.create_index("ix_consumers_project_id", "consumers", ["project_id", "user_id"])
    op.create_table(
        "inventories",
        sa.Column("provider_id", sa.Integer(), nullable=False),
        sa.Column("class_id", sa.Integer(), nullable=False),
        sa.Column("total", sa.Integer(), nullable=False),
        sa.Column("reserved", sa.Integer(), nullable=False),
        sa.Column("min_unit", sa.Integer(), nullable=False),
        sa.Column("max_unit", sa.Integer(), nullable=False),
        sa.Column("step_size", sa.Integer(), nullable=False),
        sa.Column("allocation_ratio", sa.Double(), nullable=False),
        sa.Column("used", sa.BigInteger(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["class_id"], ["resource_classes.id"]),
        sa.ForeignKeyConstraint(["provider_id"], ["providers.id"]),
        sa.PrimaryKeyConstraint("provider_id", "class_id"),
    )
    op.create_index("ix_inventories_class_id", "inventories", ["class_id"])
    op.create_table(
        "provider_aggregates",
        sa.Column("provider_id", sa.Integer(), nullable=False),
        sa.Column("aggregate_uuid", UUID, nullable=False),
        sa.ForeignKeyConstraint(["provider_id"], ["providers.id"]),
        sa.PrimaryKeyConstraint("provider_id", "aggregate_uuid"),
    )
    op.create_table(
        "provider_traits",
        sa.Column("provider_id", sa.Integer(), nullable=False),
        sa.Column("trait_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["provider_id"], ["providers.id"]),
        sa.ForeignKeyConstraint(["trait_id"], ["traits.id"]),
        sa.PrimaryKeyConstraint("provider_id", "trait_id"),
    )
    op.create_index("ix_provider_traits_trait_id", "provider_traits", ["trait_id"])
    op.create_table(
        "allocations",
        sa.Column("consumer_uuid", UUID, nullable=False),
        sa.Column("provider_id", sa.Integer(), nullable=False),
        sa.Column("class_id", sa.Integer(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["consumer_uuid"], ["consumers.uuid"]),
        sa.ForeignKeyConstraint(
            ["provider_id", "class_id"], ["inventories.provider_id", "inventories.class_id"]
        ),
        sa.PrimaryKeyConstraint("consumer_uuid", "provider_id", "class_id"),
    )
    op.create_index(
        "ix_allocations_provider_id", "allocations", ["provider_id", "class_id", "amount"]
    )

    op.bulk_insert(
        lanes,
        [
            {"id": lane, "seq": 0, "previous_token": "", "token": secrets.token_hex(8)}
            for lane in range(32)
        ],
    )
