"""The troubles that show in the providers alone."""

import numpy as np

from placement.engine.arrays import distinct
from placement.engine.hosts import is_host
from placement.engine.index import Index
from placement.engine.survey.ledger import Ledger
from placement.model.audit import FindingKind, Violation


def violations(index: Index, root_uuid: str | None) -> list[Violation]:
    ledger, forest = Ledger.of(index), index.forest
    if root_uuid:
        ledger = ledger.only(ledger.trees == index.tree_with(root_uuid))
    over = ledger.only(ledger.stock.free < 0)
    found = [
        Violation(FindingKind.OVER_COMMITTED, "", uuid.decode(), ledger.names[number])
        for uuid, number in zip(index.uuids.take(over.rows), over.classes.tolist(), strict=True)
    ]
    hosts, aggregates = is_host(index), index.aggregates
    sets = distinct(aggregates.set_of_row.take(forest.members(np.flatnonzero(hosts))))
    with_hosts = {aggregate for number in sets.tolist() for aggregate in aggregates.sets[number]}
    pools = distinct(ledger.rows[~hosts.take(ledger.trees)])
    unreached = index.uuids.take(pools[~aggregates.having_any(with_hosts, pools)])
    return found + [
        Violation(FindingKind.UNREACHABLE_POOL, "", uuid.decode()) for uuid in unreached
    ]
