"""Usage and quotas of all projects at once. Call within one snapshot."""

from collections import defaultdict

from sqlalchemy import func, select

from placement.store import tables as t
from placement.store.db.scans import allow_scans
from placement.store.db.transaction import Transaction

ByProject = dict[str, dict[str, int]]
"""By project, and then by resource class."""

_A, _C, _L = t.allocations.c, t.consumers.c, t.quota_limits.c
_CLASS_NAMES = select(t.resource_classes.c.id, t.resource_classes.c.name)
_USED = (
    select(_C.project_id, _A.class_id, func.sum(_A.amount))
    .join_from(t.consumers, t.allocations)
    .group_by(_C.project_id, _A.class_id)
)
_LIMITS = select(_L.project_id, _L.class_id, _L.amount)


def usage_and_quotas(tx: Transaction) -> tuple[ByProject, ByProject]:
    allow_scans(tx)
    names = dict(tx.rows(_CLASS_NAMES))
    used, limits = defaultdict[str, dict[str, int]](dict), defaultdict[str, dict[str, int]](dict)
    for totals, query in ((used, _USED), (limits, _LIMITS)):
        for project, class_id, amount in tx.rows(query):
            totals[project][names[class_id]] = int(amount)  # Sums come as decimals.
    return dict(used), dict(limits)
