"""The schema. A change here needs a revision in `migrations/`."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    MetaData,
    PrimaryKeyConstraint,
    Table,
)
from sqlalchemy.schema import SchemaItem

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

_WORD, _DIGEST = ExactText(16, ascii_only=True), ExactText(64, ascii_only=True)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)


def _names_table(name: str) -> Table:
    return Table(
        name,
        metadata,
        Column("id", Integer, primary_key=True),
        Column("name", NAME, nullable=False, unique=True),
        Column("created_at", TIME, nullable=False),
        Column("updated_at", TIME, nullable=False),
    )


resource_classes = _names_table("resource_classes")
traits = _names_table("traits")

providers = Table(
    "providers",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("uuid", UUID, nullable=False, unique=True),
    Column("name", ExactText(200), nullable=False, unique=True),
    Column("parent_uuid", UUID, ForeignKey("providers.uuid"), index=True),
    # No foreign key: InnoDB will not delete a row that refers to itself, as a root does.
    Column("root_uuid", UUID, nullable=False, index=True),
    Column("generation", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("created_at", TIME, nullable=False),
    Column("updated_at", TIME, nullable=False),
)

inventories = Table(
    "inventories",
    metadata,
    Column("provider_id", Integer, ForeignKey("providers.id"), primary_key=True),
    Column("class_id", Integer, ForeignKey("resource_classes.id"), primary_key=True, index=True),
    Column("total", Integer, nullable=False),
    Column("reserved", Integer, nullable=False),
    Column("min_unit", Integer, nullable=False),
    Column("max_unit", Integer, nullable=False),
    Column("step_size", Integer, nullable=False),
    Column("allocation_ratio", Double, nullable=False),
    # The sum of its allocations, so that a claim never adds them up. It may exceed capacity.
    Column("used", BigInteger, nullable=False),
    Column("created_at", TIME, nullable=False),
    Column("updated_at", TIME, nullable=False),
    # How far its future peak lies above `used`. Null if it has no spans.
    Column("promised", BigInteger),
)

provider_traits = Table(
    "provider_traits",
    metadata,
    Column("provider_id", Integer, ForeignKey("providers.id"), primary_key=True),
    Column("trait_id", Integer, ForeignKey("traits.id"), primary_key=True, index=True),
)

provider_aggregates = Table(
    "provider_aggregates",
    metadata,
    Column("provider_id", Integer, ForeignKey("providers.id"), primary_key=True),
    Column("aggregate_uuid", UUID, primary_key=True),
)

# `model.claim.Claim` says what the columns mean. Times are on the database's clock.
claims = Table(
    "claims",
    metadata,
    Column("uuid", UUID, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("state", _WORD, nullable=False),
    Column("project_id", NAME, nullable=False),
    Column("user_id", NAME, nullable=False),
    Column("request_digest", _DIGEST, nullable=False),
    Column("member_count", Integer, nullable=False),
    Column("expires_at", TIME, index=True),
    Column("created_at", TIME, nullable=False, index=True),
    # Also set once a confirmed claim is found to own nothing, so that it is pruned in its turn.
    Column("ended_at", TIME, index=True),
    Column("kind", _WORD, nullable=False),
    Column("consumer_type", NAME, nullable=False),
    Column("priority", Integer, nullable=False),
    Column("starts_at", TIME),
    Column("ends_at", TIME),
    Column("ttl", Integer),
    Column("name", NAME, index=True),
    Column("failure", LONG_TEXT),
    Index(None, "project_id", "expires_at"),
)


def _part_of_claim(name: str, *parts: SchemaItem) -> Table:
    claim: Column[str] = Column(
        "claim_uuid", UUID, ForeignKey("claims.uuid", ondelete="CASCADE"), primary_key=True
    )
    return Table(name, metadata, claim, *parts)


claim_members = _part_of_claim(
    "claim_members",
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("consumer_uuid", UUID, nullable=False),
    Column("host_uuid", UUID, nullable=False),
    Column("host_name", ExactText(200), nullable=False),
    # JSON, both: a record of where it was placed, which outlives the consumer and its providers.
    Column("allocations", LONG_TEXT, nullable=False),
    Column("mappings", LONG_TEXT, nullable=False),
)

claim_moves = _part_of_claim(
    "claim_moves",
    Column("consumer_uuid", UUID, primary_key=True),
    Column("migration_uuid", UUID, nullable=False),
    # JSON, all three: see `model.claim.MemberMove`.
    Column("source", LONG_TEXT, nullable=False),
    Column("concessions", LONG_TEXT, nullable=False),
    Column("earlier_rules", LONG_TEXT, nullable=False),
    Column("outcome", _WORD),
)

claim_labels = _part_of_claim(
    "claim_labels",
    Column("name", NAME, primary_key=True),
    Column("value", NAME, nullable=False),
    Index(None, "name", "value"),
)

# What a claim asks for, while it is in the queue or its members are only promised.
claim_requests = _part_of_claim(
    "claim_requests",
    # The digest of `request`, which is JSON.
    Column("shape", _DIGEST, nullable=False),
    Column("request", LONG_TEXT, nullable=False),
    Column("in_queue", Integer, nullable=False, index=True),
    Column("over_quota", Integer, nullable=False),
)

# Promises, and allocations that have an end: see `model/promises.py`.
spans = _part_of_claim(
    "spans",
    Column("consumer_uuid", UUID, primary_key=True, index=True),
    Column("provider_id", Integer, primary_key=True),
    Column("class_id", Integer, primary_key=True),
    Column("standing", Integer, nullable=False),
    Column("amount", BigInteger, nullable=False),
    Column("lent", BigInteger, nullable=False),
    Column("starts_at", TIME, nullable=False),
    Column("ends_at", TIME),
    ForeignKeyConstraint(
        ["provider_id", "class_id"], ["inventories.provider_id", "inventories.class_id"]
    ),
    Index(None, "provider_id", "class_id"),
)

# The traits that name a project's room.
room_names = Table(
    "room_names",
    metadata,
    Column(
        "trait_id",
        Integer,
        ForeignKey("traits.id", ondelete="CASCADE"),
        primary_key=True,
        autoincrement=False,
    ),
    Column("project_id", NAME, nullable=False),
)

consumers = Table(
    "consumers",
    metadata,
    Column("uuid", UUID, primary_key=True),
    Column("project_id", NAME, nullable=False),
    Column("user_id", NAME, nullable=False),
    Column("consumer_type", NAME),
    Column("generation", BigInteger, nullable=False),
    Column("version", BigInteger, nullable=False),
    Column("claim_uuid", UUID, ForeignKey("claims.uuid"), index=True),
    Column("created_at", TIME, nullable=False),
    Column("updated_at", TIME, nullable=False),
    # The unfinished move that it is on either side of. `claim_moves` leads from there to here.
    Column("move_uuid", UUID),
    # That of its claim. While it has one, each of its allocations has a span.
    Column("ends_at", TIME),
    Index(None, "project_id", "user_id"),
    Index("ix_consumers_project_and_type", "project_id", "consumer_type"),
    Index(None, "created_at", "uuid"),
)

allocations = Table(
    "allocations",
    metadata,
    Column("consumer_uuid", UUID, ForeignKey("consumers.uuid"), primary_key=True),
    Column("provider_id", Integer, primary_key=True),
    Column("class_id", Integer, primary_key=True),
    Column("amount", BigInteger, nullable=False),
    ForeignKeyConstraint(
        ["provider_id", "class_id"], ["inventories.provider_id", "inventories.class_id"]
    ),
    # With `amount`, the audit finds what is above `max_unit` without reading the rest.
    Index(None, "provider_id", "class_id", "amount"),
)

# A dump is loaded in order of name, and this must come last: see `db/status.py`.
lanes = Table(
    "write_lanes",
    metadata,
    Column("id", Integer, autoincrement=False),
    Column("seq", BigInteger, nullable=False),
    Column("previous_token", TOKEN, nullable=False),
    Column("token", TOKEN, nullable=False),
    PrimaryKeyConstraint("id", name="pk_lanes"),
)

journal = Table(
    "journal",
    metadata,
    # The lane and its seq in one number, so that entries are fetched by key alone.
    Column("position", LONG_ID, primary_key=True, autoincrement=False),
    Column("previous_token", TOKEN, nullable=False),
    Column("token", TOKEN, nullable=False),
    Column("changes", LONG_TEXT, nullable=False),
    # How many commits this one could see, itself included.
    Column("commit_order", BigInteger, nullable=False),
    # The `created_at` of its events in `history`, whose index finds them, and their number.
    Column("created_at", TIME, nullable=False),
    Column("event_count", Integer, nullable=False),
)

history = Table(
    "history",
    metadata,
    Column("id", LONG_ID, primary_key=True),
    Column("created_at", TIME, nullable=False, index=True),
    Column("request_id", REQUEST_ID, index=True),
    Column("global_request_id", REQUEST_ID, index=True),
    Column("user_id", NAME),
    Column("action", ExactText(64, ascii_only=True), nullable=False),
    Column("provider_uuid", UUID),
    Column("consumer_uuid", UUID),
    # JSON: {"before": ..., "after": ...}
    Column("detail", LONG_TEXT, nullable=False),
    # That of its transaction's entry in `journal`.
    Column("token", TOKEN, nullable=False),
    Index(None, "provider_uuid", "id"),
    Index(None, "consumer_uuid", "id"),
    Index(None, "user_id", "id"),
    Index(None, "action", "id"),
)

refusals = Table(
    "refusals",
    metadata,
    Column("id", LONG_ID, primary_key=True),
    Column("created_at", TIME, nullable=False),
    Column("request_id", REQUEST_ID, nullable=False, index=True),
    Column("global_request_id", REQUEST_ID, index=True),
    # JSON: the query, and why nothing fitted.
    Column("detail", LONG_TEXT, nullable=False),
    # Of a refused claim. A search names no project.
    Column("project_id", NAME, index=True),
)

# An aggregate needs no row here: it exists as soon as a provider names its UUID.
aggregate_names = Table(
    "aggregate_names",
    metadata,
    Column("uuid", UUID, primary_key=True),
    Column("name", NAME, nullable=False, unique=True),
    Column("kind", NAME),
)

affinity_groups = Table(
    "affinity_groups",
    metadata,
    # Of its project and its name.
    Column("digest", _DIGEST, primary_key=True),
    Column("project_id", NAME, nullable=False),
    Column("name", NAME, nullable=False, index=True),
    # JSON: the affinity, its aggregates and their kind.
    Column("affinity", LONG_TEXT, nullable=False),
)

long_queries = Table(
    "long_queries",
    metadata,
    Column("digest", _DIGEST, primary_key=True),
    Column("query", LONG_TEXT, nullable=False),
)

consumer_rules = Table(
    "consumer_rules",
    metadata,
    Column("consumer_uuid", UUID, primary_key=True),
    # The row ends with this consumer: its own, or during one of Nova's moves the migration.
    Column(
        "kept_by",
        UUID,
        ForeignKey("consumers.uuid", ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
    Column("query", LONG_TEXT),
    Column("source", _WORD, nullable=False),
    Column("query_set_at", TIME),
    Column("pinned", Integer, nullable=False),
    Column("priority", Integer, nullable=False),
    # JSON: text by name.
    Column("labels", LONG_TEXT, nullable=False),
    Column("group_digest", _DIGEST, ForeignKey("affinity_groups.digest"), index=True),
    # In place of `query`, if that is long.
    Column("query_digest", _DIGEST, ForeignKey("long_queries.digest"), index=True),
)

# The latest searches that came with a request id, for the writes that follow them.
searches = Table(
    "searches",
    metadata,
    Column("id", LONG_ID, primary_key=True),
    Column("global_request_id", REQUEST_ID, nullable=False, index=True),
    Column("created_at", TIME, nullable=False),
    Column("query", LONG_TEXT, nullable=False),
)

quotas = Table(
    "quotas",
    metadata,
    Column("project_id", NAME, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("max_priority", Integer),
)

quota_limits = Table(
    "quota_limits",
    metadata,
    Column("project_id", NAME, ForeignKey("quotas.project_id"), primary_key=True),
    Column(
        "class_id",
        Integer,
        ForeignKey("resource_classes.id", ondelete="CASCADE"),
        primary_key=True,
        index=True,
    ),
    Column("amount", BigInteger, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("name", NAME, primary_key=True),
    Column("digest", _DIGEST, nullable=False, unique=True),
    Column("project_id", NAME),
    # Joined by commas.
    Column("roles", NAME, nullable=False),
    Column("created_at", TIME, nullable=False),
)

flavors = Table(
    "flavors",
    metadata,
    Column("name", NAME, primary_key=True),
    # JSON: a query, or one of Nova's flavors.
    Column("request", LONG_TEXT, nullable=False),
    Column("source", _WORD, nullable=False),
)

rolls = Table(
    "rolls",
    metadata,
    Column("name", NAME, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("state", _WORD, nullable=False),
    Column("reason", LONG_TEXT),
    Column("runner", UUID, nullable=False),
    Column("run_by", NAME, nullable=False),
    Column("created_at", TIME, nullable=False),
    # The runner's lease counts from here.
    Column("updated_at", TIME, nullable=False),
)

roll_hosts = Table(
    "roll_hosts",
    metadata,
    Column("roll", NAME, ForeignKey("rolls.name"), primary_key=True),
    Column("name", NAME, primary_key=True),
    Column("position", Integer, nullable=False),
    # No foreign key: a host's maintenance may replace its provider.
    Column("uuid", UUID, nullable=False),
    Column("state", _WORD, nullable=False),
    Column("reason", LONG_TEXT),
    Column("moves", Integer, nullable=False),
)

# What a scheduler has said of its hosts and servers. No foreign keys: it may know more than we do.
facts = Table(
    "facts",
    metadata,
    Column("kind", _WORD, primary_key=True),
    Column("name", NAME, primary_key=True),
    # JSON. Null once it is forgotten, so that workers learn of that too.
    Column("fields", LONG_TEXT),
    Column("revision", BigInteger, nullable=False),
    Index(None, "kind", "revision"),
    Index(None, "name"),
)

# One row, from the first write of facts on.
fact_state = Table(
    "fact_state",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("version", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("tokens", LONG_TEXT, nullable=False),
    Column("synced_at", TIME),
)
