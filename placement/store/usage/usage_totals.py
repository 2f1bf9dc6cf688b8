"""Adding up what many consumers, a project or all projects hold. Call within one snapshot."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Column, ColumnElement, bindparam, case, exists, func, select

from placement.model.names import is_storable
from placement.store import tables as t
from placement.store.db.scans import allow_scans
from placement.store.db.transaction import Transaction
from placement.store.usage import quotas

# Nearly every consumer holds these.
_COMMON_CLASSES = ("VCPU", "MEMORY_MB", "DISK_GB")

_A, _CLASS = t.allocations.c, t.resource_classes.c
_CLASSES_IN_STOCK = (
    select(_CLASS.id, _CLASS.name)
    .where(exists().where(t.inventories.c.class_id == _CLASS.id))
    .order_by(_CLASS.id)
)


def by_owner(
    tx: Transaction, owner: Sequence[Column[Any]], conditions: Sequence[ColumnElement[bool]] = ()
) -> dict[tuple[Any, ...], dict[str, int]]:
    """Amounts by class, for each value of some columns of the consumers that meet `conditions`.

    Grouping by class too makes MariaDB pass every allocation through a temporary table, which
    takes three times as long as following the owners' index. So each common class is a column.
    """
    names = dict(tx.rows(_CLASSES_IN_STOCK))
    common = [key for key, name in names.items() if name in _COMMON_CLASSES]
    held = select(*owner).join_from(t.consumers, t.allocations).where(*conditions).group_by(*owner)
    amounts: list[tuple[Sequence[Any], int, Any]] = []
    if common:
        columns = (func.sum(case((_A.class_id == key, _A.amount))) for key in common)
        for row in tx.rows(held.add_columns(*columns)):
            sums = zip(common, row[len(owner) :], strict=True)
            amounts += ((row[: len(owner)], key, amount) for key, amount in sums if amount)
    if len(names) > len(common):
        others = held.where(_A.class_id.not_in(common)).group_by(_A.class_id)
        rows = tx.rows(others.add_columns(_A.class_id, func.sum(_A.amount)))
        amounts += ((row[:-2], row[-2], row[-1]) for row in rows)
    found = defaultdict[tuple[Any, ...], dict[str, int]](dict)
    for values, key, amount in amounts:
        found[tuple(values)][names[key]] = int(amount)  # Sums come as decimals.
    return dict(found)


class Usage(NamedTuple):
    consumer_count: int
    resources: dict[str, int]


_TYPE = t.consumers.c.consumer_type
_IN_PROJECT = t.consumers.c.project_id == bindparam("project_id")
_COUNTS = select(_TYPE, func.count()).where(_IN_PROJECT).group_by(_TYPE)
_SUMS = (
    select(_TYPE, _CLASS.name, func.sum(t.allocations.c.amount))
    .join_from(t.consumers, t.allocations)
    .join(t.resource_classes, t.resource_classes.c.id == t.allocations.c.class_id)
    .where(_IN_PROJECT)
    .group_by(_TYPE, _CLASS.name)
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


ByProject = Mapping[str, Mapping[str, int]]
"""By project, and then by resource class."""


def usage_and_quotas(tx: Transaction) -> tuple[ByProject, ByProject]:
    allow_scans(tx)
    used = {key[0]: held for key, held in by_owner(tx, [t.consumers.c.project_id]).items()}
    return used, quotas.limits_by_project(tx, used)
