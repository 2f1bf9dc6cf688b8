"""The audit's findings that show in the index."""

from collections.abc import Iterable

import numpy as np

from placement.engine.arrays import distinct
from placement.engine.index.hosts import is_host
from placement.engine.index.index import Index
from placement.engine.reports.inventories import Inventories
from placement.engine.reports.rules import against_rules
from placement.model.audit import FindingKind, Violation
from placement.model.rules import Workload


def find_violations(
    index: Index, root_uuid: str | None, workloads: Iterable[Workload] = ()
) -> list[Violation]:
    inventories, forest = Inventories.of(index), index.forest
    if root_uuid:
        inventories = inventories.only(inventories.trees == index.tree_with(root_uuid))
    found = list(against_rules(index, workloads, root_uuid))
    for row, name in inventories.beyond_capacity():
        state = index.state(row)
        if state.inventories[name].is_over_committed(state.used[name]):
            found.append(Violation(FindingKind.OVER_COMMITTED, "", state.provider.uuid, name))
    hosts, aggregates = is_host(index), index.aggregates
    sets = distinct(aggregates.set_of_row.take(forest.members(np.flatnonzero(hosts))))
    with_hosts = {aggregate for number in sets.tolist() for aggregate in aggregates.sets[number]}
    pools = distinct(inventories.rows[~hosts.take(inventories.trees)])
    unreached = index.uuids.take(pools[~aggregates.having_any(with_hosts, pools)])
    return found + [
        Violation(FindingKind.UNREACHABLE_POOL, "", uuid.decode()) for uuid in unreached
    ]
