"""Listing root providers, without loading their trees."""

from collections.abc import Collection

from sqlalchemy import select

from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction

_member = t.providers.alias("member")
_ALL = select(t.providers.c.uuid, t.providers.c.name).where(t.providers.c.parent_uuid.is_(None))
_IN_AGGREGATES = (
    _ALL.join(_member, _member.c.root_uuid == t.providers.c.uuid)
    .join(t.provider_aggregates, t.provider_aggregates.c.provider_id == _member.c.id)
    .where(Among(t.provider_aggregates.c.aggregate_uuid))
)


def names(tx: Transaction) -> dict[str, str]:
    """The name of every root, by its UUID."""
    return dict(tx.rows(_ALL))


def in_aggregates(tx: Transaction, aggregates: Collection[str]) -> dict[str, str]:
    """As `names`, of the trees that have a provider in one of these aggregates."""
    return dict(tx.rows_among(_IN_AGGREGATES, aggregates))
