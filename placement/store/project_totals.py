"""Usage and quotas of all projects at once. Call within one snapshot."""

from collections import defaultdict

from placement.store import quotas, sums
from placement.store import tables as t
from placement.store.db.scans import allow_scans
from placement.store.db.transaction import Transaction

ByProject = dict[str, dict[str, int]]
"""By project, and then by resource class."""


def usage_and_quotas(tx: Transaction) -> tuple[ByProject, ByProject]:
    allow_scans(tx)
    used = {key[0]: held for key, held in sums.by_owner(tx, [t.consumers.c.project_id]).items()}
    limits = defaultdict[str, dict[str, int]](dict)
    for project, name, limit in quotas.all_limits(tx):
        limits[project][name] = limit
    return used, dict(limits)
