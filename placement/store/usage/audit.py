"""The troubles that show in consumers and their allocations. Call within one snapshot."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import Select, bindparam, func, or_, select

from placement.model.audit import AuditRequest, FindingKind, Violation
from placement.model.names import SHARING_TRAIT
from placement.store import tables as t
from placement.store.db.scans import allow_scans
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction
from placement.store.usage import consumer_lists

_MIGRATION = "MIGRATION"

_A, _C, _I, _P = t.allocations.c, t.consumers.c, t.inventories.c, t.providers.c

_SHARERS = (
    select(t.provider_traits.c.provider_id)
    .join_from(t.provider_traits, t.traits)
    .where(t.traits.c.name == SHARING_TRAIT)
)
_HELD = t.allocations.alias().c
# This needs no join, and leaves few consumers for the query that does.
_ON_SEVERAL_PROVIDERS = (
    select(_HELD.consumer_uuid)
    .where(_HELD.provider_id.not_in(_SHARERS))
    .group_by(_HELD.consumer_uuid)
    .having(func.min(_HELD.provider_id) != func.max(_HELD.provider_id))
)
_ON_SEVERAL_HOSTS = (
    select(_A.consumer_uuid)
    .join_from(t.allocations, t.providers, _P.id == _A.provider_id)
    .where(_P.id.not_in(_SHARERS), _A.consumer_uuid.in_(_ON_SEVERAL_PROVIDERS))
    .group_by(_A.consumer_uuid)
    .having(func.min(_P.root_uuid) != func.max(_P.root_uuid))
)
_HOLDINGS = (
    select(_A.consumer_uuid, _P.uuid, t.resource_classes.c.name)
    .select_from(t.inventories)
    # No index serves `+ 0`, so SQLite cannot start with the allocations.
    .join(t.allocations, (_A.provider_id == _I.provider_id + 0) & (_A.class_id == _I.class_id))
    .join(t.providers, _P.id == _I.provider_id)
    .join(t.resource_classes, t.resource_classes.c.id == _I.class_id)
)
# Each starts with the inventories that could have one, so most allocations are never read.
_BREACHES = {
    FindingKind.ABOVE_MAX_UNIT: _HOLDINGS.where(_I.used > _I.max_unit, _A.amount > _I.max_unit),
    FindingKind.OFF_UNIT: _HOLDINGS.where(
        or_(_I.min_unit > 1, _I.step_size > 1),
        _A.amount <= _I.max_unit,
        or_(_A.amount < _I.min_unit, _A.amount % _I.step_size != 0),
    ),
}
_OLD_MIGRATIONS = select(_C.uuid).where(
    _C.consumer_type == _MIGRATION, _C.created_at <= bindparam("before")
)
_UNFINISHED_MOVES = (
    select(_C.uuid, _C.move_uuid)
    .join_from(t.claims, t.consumers, _C.move_uuid == t.claims.c.uuid)
    .where(t.claims.c.created_at <= bindparam("before"))
)
_PENDING = select(t.claims.c.uuid).where(Among(t.claims.c.uuid), t.claims.c.state == "held")


def violations(tx: Transaction, audit_request: AuditRequest) -> list[Violation]:
    allow_scans(tx)
    root = audit_request.root_uuid
    tenants = consumer_lists.holders(tx, "root_uuid", root) if root else None
    return list(_sought(tx, tx.now - audit_request.min_age, tenants))


def pending_claims(tx: Transaction, uuids: Collection[str]) -> set[str]:
    """Those that are yet to be confirmed or released."""
    return {uuid for (uuid,) in tx.rows_among(_PENDING, uuids)}


def _sought(tx: Transaction, long_ago: float, tenants: Select[Any] | None) -> Iterator[Violation]:
    def rows(query: Select[*tuple[Any, ...]]) -> Sequence[Any]:
        """Its first column is the consumer."""
        if tenants is not None:
            query = query.where(query.selected_columns[0].in_(tenants))
        return tx.rows(query, before=long_ago)

    moving = dict(rows(_UNFINISHED_MOVES))
    # One finding for a claim, under its first consumer.
    first = {claim: uuid for uuid, claim in sorted(moving.items(), reverse=True)}
    for claim, uuid in first.items():
        yield Violation(FindingKind.UNFINISHED_MOVE, uuid, claim=claim)
    for (uuid,) in rows(_OLD_MIGRATIONS):
        if uuid not in moving:
            yield Violation(FindingKind.OLD_MIGRATION, uuid)
    for (uuid,) in rows(_ON_SEVERAL_HOSTS):
        yield Violation(FindingKind.SEVERAL_HOSTS, uuid)
    for trouble, query in _BREACHES.items():
        yield from (Violation(trouble, *row) for row in rows(query))
