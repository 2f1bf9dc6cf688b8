"""What must hold of the stored rows at every moment."""

import sqlalchemy as sa

from placement.store import tables as t
from tests.support import databases

_A, _C, _I, _P = t.allocations.c, t.consumers.c, t.inventories.c, t.providers.c
_PARENT = t.providers.alias().c
_SUM = (
    sa.select(sa.func.coalesce(sa.func.sum(_A.amount), 0))
    .where(_A.provider_id == _I.provider_id, _A.class_id == _I.class_id)
    .scalar_subquery()
)
_PARENTS_ROOT = sa.select(_PARENT.root_uuid).where(_PARENT.uuid == _P.parent_uuid).scalar_subquery()

# Each is one statement, so it may run while others write.
_BREACHES = {
    "used is not the sum of the allocations": sa.select(t.inventories).where(_I.used != _SUM),
    "more is used than there is": sa.select(t.inventories).where(
        _I.used > (_I.total - _I.reserved) * _I.allocation_ratio
    ),
    "a consumer holds nothing": sa.select(_C.uuid).where(
        ~sa.exists().where(_A.consumer_uuid == _C.uuid)
    ),
    "a claim that has ended owns a consumer": sa.select(_C.uuid)
    .join_from(t.consumers, t.claims)
    .where(t.claims.c.state.in_(["expired", "released"])),
    "a claim that has ended is promised room": sa.select(t.spans)
    .join_from(t.spans, t.claims)
    .where(t.claims.c.state.in_(["expired", "released"])),
    "a consumer is in a move that is over": sa.select(_C.uuid)
    .join_from(t.consumers, t.claims, _C.move_uuid == t.claims.c.uuid)
    .where(t.claims.c.state != "moving"),
    "an inventory does not know of its spans": sa.select(t.spans)
    .join_from(t.spans, t.inventories)
    .where(_I.promised.is_(None)),
    "a deadline without a lease, or the reverse": sa.select(t.claims.c.uuid).where(
        t.claims.c.state.in_(["held", "booked", "queued"]).self_group()
        == t.claims.c.expires_at.is_(None).self_group()
    ),
    "a provider names the wrong root": sa.select(_P.uuid).where(
        _P.root_uuid != sa.func.coalesce(_PARENTS_ROOT, _P.uuid)
    ),
    **{
        f"{key.parent} names a row that is gone": sa.select(key.parent).where(
            key.parent.is_not(None), key.parent.not_in(sa.select(key.column).correlate(None))
        )
        for table in t.metadata.tables.values()
        for key in table.foreign_keys
    },
}


def expect_sound(database_url: str) -> None:
    """For a cloud whose inventories are never cut below their usage."""
    with databases.connect(database_url, isolation_level="AUTOCOMMIT") as connection:
        found = {name: connection.execute(query).all() for name, query in _BREACHES.items()}
    assert not any(found.values()), {name: rows for name, rows in found.items() if rows}
