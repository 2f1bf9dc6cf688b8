"""Finding, listing and locking providers. A provider's lock covers everything that it has."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, FromClause, bindparam, select

from placement.model.names import canonical_uuid
from placement.model.provider import Provider, no_such_provider
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Lock, Update
from placement.store.db.transaction import Transaction
from placement.store.tables import providers

COLUMNS = [providers.c[name] for name in Provider._fields]

_FIND = select(*COLUMNS).where(Among(providers.c.uuid))
_NAMED = select(*COLUMNS).where(Among(providers.c.name))
_LOCK = Lock(providers, *COLUMNS)
_SET_GENERATION = Update(providers, "generation", "updated_at")


class Belongings:
    """Reads a provider's generation with some of what it has, in one statement and no snapshot."""

    def __init__(
        self, joined: FromClause, *columns: ColumnElement[Any], aggregated: bool = False
    ) -> None:
        """`joined` is the providers with outer joins. The first of `columns` is never null."""
        query = select(providers.c.generation, *columns).select_from(joined)
        if aggregated:
            query = query.group_by(providers.c.generation)
        self._query = query.where(providers.c.uuid == bindparam("uuid"))

    def __call__(self, tx: Transaction, uuid: str) -> tuple[int, list[Any]]:
        """`uuid` is any text from a path."""
        if not (rows := tx.rows(self._query, uuid=canonical_uuid(uuid) or "")):
            raise no_such_provider(uuid)
        return rows[0][0], [row[1:] for row in rows if row[1] is not None]


def find(tx: Transaction, uuids: Collection[str]) -> dict[str, Provider]:
    """Those that exist, by canonical UUID."""
    return {row.uuid: Provider(*row) for row in tx.rows_among(_FIND, uuids)}


def named(tx: Transaction, names: Collection[str]) -> dict[str, Provider]:
    """Those that exist, by name."""
    return {row.name: Provider(*row) for row in tx.rows_among(_NAMED, names)}


def get(tx: Transaction, uuid: str) -> Provider:
    """`uuid` is any text from a path."""
    return _only(find(tx, _canonical(uuid)), uuid)


def lock(tx: Transaction, uuid: str, purpose: str = "") -> Provider:
    """`uuid` is any text from a path."""
    return _only(lock_all(tx, _canonical(uuid)), uuid, purpose)


def lock_all(
    tx: Transaction, uuids: Collection[str], *, for_usage_only: bool = False
) -> dict[str, Provider]:
    """Lock those that exist, after any claims and consumers, and mark them for the journal.

    With `for_usage_only` the caller journals their new usage instead, which is cheaper to follow.
    """
    for row in _LOCK(tx, {uuid for uuid in uuids if uuid not in tx.locked}):
        provider = Provider(*row)
        tx.locked[provider.uuid] = provider
    locked = {uuid: tx.locked[uuid] for uuid in uuids if uuid in tx.locked}
    if not for_usage_only:
        tx.changes.reload.update(locked)
    return locked


def bump_generations(tx: Transaction, uuids: Iterable[str]) -> None:
    """Raise each of these locked providers' generations by one."""
    rows = []
    for uuid in uuids:
        old = tx.locked[uuid]
        tx.locked[uuid] = old._replace(generation=old.generation + 1, updated_at=tx.now)
        rows.append((old.id, old.generation + 1, tx.now))
    _SET_GENERATION(tx, rows)


def bump_generation(tx: Transaction, provider: Provider) -> Provider:
    bump_generations(tx, [provider.uuid])
    return tx.locked[provider.uuid]


def _canonical(uuid: str) -> list[str]:
    return [canonical] if (canonical := canonical_uuid(uuid)) else []


def _only(found: dict[str, Provider], uuid: str, purpose: str = "") -> Provider:
    if not found:
        raise no_such_provider(uuid, purpose)
    (provider,) = found.values()
    return provider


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
