"""The peer's schema, as of its release 16.0.0."""

from typing import Any

from sqlalchemy import (
    Column,
    DateTime,
    Float,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    UniqueConstraint,
    text,
)
from sqlalchemy.types import TypeEngine

from placement.store.columns import ExactText

# Oldest first.
REVISIONS = ("b4ed3a175331", "611cd6dffd7b", "b5c396305c25", "422ece571366", "a082b8bb98d0")
FIRST_CUSTOM_CLASS_ID = 10_000

metadata = MetaData()


def _table(name: str, *parts: Any) -> Table:
    times = (Column("created_at", DateTime), Column("updated_at", DateTime))
    return Table(name, metadata, *times, *parts, mysql_engine="InnoDB")


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _integers(*names: str) -> list[Column[int]]:
    return [Column(name, Integer, nullable=False) for name in names]


def _text(length: int) -> TypeEngine[str]:
    """MySQL's default collation would take some of our names for duplicates."""
    return String(length).with_variant(ExactText(length), "mysql")


def _names(table: str, column: str) -> Table:
    unique = UniqueConstraint(column, name=f"uniq_{table}0{column}")
    return _table(table, _id(), Column(column, _text(255), nullable=False), unique)


resource_classes = _names("resource_classes", "name")
traits = _names("traits", "name")
consumer_types = _names("consumer_types", "name")
projects = _names("projects", "external_id")
users = _names("users", "external_id")

providers = _table(
    "resource_providers",
    _id(),
    Column("uuid", String(36), nullable=False),
    Column("name", _text(200)),
    Column("generation", Integer),
    Column("root_provider_id", Integer, ForeignKey("resource_providers.id")),
    Column("parent_provider_id", Integer, ForeignKey("resource_providers.id")),
    UniqueConstraint("uuid", name="uniq_resource_providers0uuid"),
    UniqueConstraint("name", name="uniq_resource_providers0name"),
    Index("resource_providers_root_provider_id_idx", "root_provider_id"),
    Index("resource_providers_parent_provider_id_idx", "parent_provider_id"),
)

inventories = _table(
    "inventories",
    _id(),
    *_integers("resource_provider_id", "resource_class_id"),
    *_integers("total", "reserved", "min_unit", "max_unit", "step_size"),
    Column("allocation_ratio", Float, nullable=False),
    UniqueConstraint(
        "resource_provider_id",
        "resource_class_id",
        name="uniq_inventories0resource_provider_resource_class",
    ),
    Index("inventories_resource_class_id_idx", "resource_class_id"),
)

provider_traits = _table(
    "resource_provider_traits",
    Column("trait_id", Integer, ForeignKey("traits.id"), primary_key=True),
    Column("resource_provider_id", Integer, ForeignKey("resource_providers.id"), primary_key=True),
    Index(
        "resource_provider_traits_resource_provider_trait_idx", "resource_provider_id", "trait_id"
    ),
)

aggregates = _table(
    "placement_aggregates",
    _id(),
    Column("uuid", String(36)),
    UniqueConstraint("uuid", name="uniq_placement_aggregates0uuid"),
)

provider_aggregates = _table(
    "resource_provider_aggregates",
    Column("resource_provider_id", Integer, primary_key=True),
    Column("aggregate_id", Integer, primary_key=True),
    Index("resource_provider_aggregates_aggregate_id_idx", "aggregate_id"),
)

consumers = _table(
    "consumers",
    _id(),
    Column("uuid", String(36), nullable=False),
    *_integers("project_id", "user_id"),
    Column("generation", Integer, nullable=False, server_default=text("0")),
    Column(
        "consumer_type_id",
        Integer,
        ForeignKey("consumer_types.id", name="consumers_consumer_type_id_fkey"),
    ),
    UniqueConstraint("uuid", name="uniq_consumers0uuid"),
    Index("consumers_project_id_uuid_idx", "project_id", "uuid"),
    Index("consumers_project_id_user_id_uuid_idx", "project_id", "user_id", "uuid"),
    Index("consumers_consumer_type_id_idx", "consumer_type_id"),
)

allocations = _table(
    "allocations",
    _id(),
    *_integers("resource_provider_id"),
    Column("consumer_id", String(36), nullable=False),
    *_integers("resource_class_id", "used"),
    Index(
        "allocations_resource_provider_class_used_idx",
        *("resource_provider_id", "resource_class_id", "used"),
    ),
    Index("allocations_resource_class_id_idx", "resource_class_id"),
    Index("allocations_consumer_id_idx", "consumer_id"),
)

alembic_version = Table(
    "alembic_version",
    metadata,
    Column("version_num", String(32), nullable=False),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)
