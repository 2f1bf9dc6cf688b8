"""A group belongs to a project, and a long query is stored once for all its consumers."""

import hashlib

import sqlalchemy as sa
from alembic import op

from placement.store.columns import LONG_TEXT, NAME, ExactText

revision = "0012"
down_revision = "0011"

DIGEST = ExactText(64, ascii_only=True)
LONGEST_OWN_QUERY = 1000


def upgrade() -> None:
    op.create_table(
        "affinity_groups",
        sa.Column("digest", DIGEST, primary_key=True),
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("affinity", LONG_TEXT, nullable=False),
    )
    op.create_index("ix_affinity_groups_name", "affinity_groups", ["name"])
    op.create_table(
        "long_queries",
        sa.Column("digest", DIGEST, primary_key=True),
        sa.Column("query", LONG_TEXT, nullable=False),
    )
    op.add_column("consumer_rules", sa.Column("group_digest", DIGEST))
    op.add_column("consumer_rules", sa.Column("query_digest", DIGEST))
    columns = sa.inspect(op.get_bind()).get_columns("consumer_rules")
    if "group_name" in {column["name"] for column in columns}:
        _copy_groups()
        _share_long_queries()
    with op.batch_alter_table("consumer_rules") as rules:
        rules.drop_constraint("fk_consumer_rules_group_name", type_="foreignkey")
        rules.drop_index("ix_consumer_rules_group_name")
        rules.drop_column("group_name")
        for column, table in (
            ("group_digest", "affinity_groups"),
            ("query_digest", "long_queries"),
        ):
            rules.create_index(f"ix_consumer_rules_{column}", [column])
            rules.create_foreign_key(f"fk_consumer_rules_{column}", table, [column], ["digest"])
    op.drop_table("consumer_groups")


def _copy_groups() -> None:
    """A group keeps all its members. It belongs to the project of the oldest."""
    connection = op.get_bind()
    members = sa.text(
        "SELECT r.group_name, c.project_id FROM consumer_rules r JOIN consumers c "
        "ON c.uuid = r.kept_by WHERE r.group_name IS NOT NULL ORDER BY c.created_at DESC, c.uuid"
    )
    owners = {row.group_name: row.project_id for row in connection.execute(members)}
    groups = [
        {"digest": _digest(f"{owners[name]}\0{name}"), "project_id": owners[name]}
        | {"name": name, "affinity": affinity}
        for name, affinity in connection.execute(
            sa.text("SELECT name, affinity FROM consumer_groups")
        )
        if name in owners
    ]
    op.execute("DELETE FROM affinity_groups")
    if groups:
        connection.execute(sa.table("affinity_groups", *map(sa.column, groups[0])).insert(), groups)
    op.execute(
        "UPDATE consumer_rules SET group_digest = (SELECT digest FROM affinity_groups g "
        "WHERE g.name = consumer_rules.group_name) WHERE group_name IS NOT NULL"
    )


def _share_long_queries() -> None:
    connection, table = (
        op.get_bind(),
        sa.table("long_queries", sa.column("digest"), sa.column("query")),
    )
    stored = set(connection.scalars(sa.select(table.c.digest)))
    long = f"SELECT consumer_uuid FROM consumer_rules WHERE length(query) > {LONGEST_OWN_QUERY}"
    read = sa.text("SELECT query FROM consumer_rules WHERE consumer_uuid = :uuid")
    share = sa.text(
        "UPDATE consumer_rules SET query = NULL, query_digest = :digest WHERE consumer_uuid = :uuid"
    )
    # One at a time, since all the copies together may not fit in memory.
    for uuid in connection.scalars(sa.text(long)).all():
        query = connection.scalar(read, {"uuid": uuid})
        if (digest := _digest(query)) not in stored:
            connection.execute(table.insert(), {"digest": digest, "query": query})
            stored.add(digest)
        connection.execute(share, {"digest": digest, "uuid": uuid})


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
