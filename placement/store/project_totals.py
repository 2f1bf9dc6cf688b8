"""Usage and quotas of all projects at once. Call within one snapshot."""

from collections.abc import Mapping

from placement.store import quotas, sums
from placement.store import tables as t
from placement.store.db.scans import allow_scans
from placement.store.db.transaction import Transaction

ByProject = Mapping[str, Mapping[str, int]]
"""By project, and then by resource class."""


def usage_and_quotas(tx: Transaction) -> tuple[ByProject, ByProject]:
    allow_scans(tx)
    used = {key[0]: held for key, held in sums.by_owner(tx, [t.consumers.c.project_id]).items()}
    return used, quotas.limits_by_project(tx, used)
