"""Usage and quotas of all projects at once. Call within one snapshot."""

from collections import defaultdict

from sqlalchemy import func, select

from placement.store import quotas
from placement.store import tables as t
from placement.store.db.scans import allow_scans
from placement.store.db.transaction import Transaction

ByProject = dict[str, dict[str, int]]
"""By project, and then by resource class."""

_A, _C = t.allocations.c, t.consumers.c
_CLASS_NAMES = select(t.resource_classes.c.id, t.resource_classes.c.name)
_USED = (
    select(_C.project_id, _A.class_id, func.sum(_A.amount))
    .join_from(t.consumers, t.allocations)
    .group_by(_C.project_id, _A.class_id)
)


def usage_and_quotas(tx: Transaction) -> tuple[ByProject, ByProject]:
    allow_scans(tx)
    names = dict(tx.rows(_CLASS_NAMES))
    used, limits = defaultdict[str, dict[str, int]](dict), defaultdict[str, dict[str, int]](dict)
    for project, class_id, amount in tx.rows(_USED):
        used[project][names[class_id]] = int(amount)  # Sums come as decimals.
    for project, name, limit in quotas.all_limits(tx):
        limits[project][name] = limit
    return dict(used), dict(limits)
