"""Adding up the allocations of many consumers. Call within one snapshot."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Column, ColumnElement, case, exists, func, select

from placement.store import tables as t
from placement.store.db.transaction import Transaction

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
