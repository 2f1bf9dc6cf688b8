"""What a project holds."""

from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from placement.model.names import is_storable
from placement.store import tables as t
from placement.store.db.transaction import Transaction


class Usage(NamedTuple):
    consumer_count: int
    resources: dict[str, int]


_TYPE, _CLASS = t.consumers.c.consumer_type, t.resource_classes.c.name
_IN_PROJECT = t.consumers.c.project_id == bindparam("project_id")
_COUNTS = select(_TYPE, func.count()).where(_IN_PROJECT).group_by(_TYPE)
_SUMS = (
    select(_TYPE, _CLASS, func.sum(t.allocations.c.amount))
    .join_from(t.consumers, t.allocations)
    .join(t.resource_classes, t.resource_classes.c.id == t.allocations.c.class_id)
    .where(_IN_PROJECT)
    .group_by(_TYPE, _CLASS)
)
_FOR_USER = [
    query.where(t.consumers.c.user_id == bindparam("user_id")) for query in (_COUNTS, _SUMS)
]


def by_consumer_type(
    tx: Transaction, project_id: str, user_id: str | None
) -> dict[str | None, Usage]:
    if not is_storable(project_id + (user_id or "")):
        return {}
    counting, summing = _FOR_USER if user_id else (_COUNTS, _SUMS)
    counts = tx.rows(counting, project_id=project_id, user_id=user_id)
    usages = {kind: Usage(count, {}) for kind, count in counts}
    for kind, name, amount in tx.rows(summing, project_id=project_id, user_id=user_id):
        usages[kind].resources[name] = int(amount)  # Sums come as decimals.
    return usages
