"""The troubles that show in the providers alone."""

import numpy as np

from placement.model.audit import Suspect, Trouble
from placement.search.hosts import host_trees
from placement.search.index import Index
from placement.search.ledger import Ledger


def suspects(index: Index, root_uuid: str | None) -> list[Suspect]:
    ledger, forest = Ledger.of(index), index.forest
    if root_uuid:
        ledger = ledger.only(ledger.trees == index.tree_with(root_uuid))
    over = ledger.only(ledger.stock.free < 0)
    found = [
        Suspect(Trouble.OVER_COMMITTED, "", uuid.decode(), ledger.names[number])
        for uuid, number in zip(index.uuids.take(over.rows), over.classes.tolist(), strict=True)
    ]
    unreached = np.zeros_like(forest.sharing)
    unreached[ledger.rows] = forest.sharing.take(ledger.rows)
    if unreached.any():
        _, reached = forest.reach(host_trees(index))
        unreached[reached] = False
    pools = index.uuids[unreached]
    return found + [Suspect(Trouble.UNREACHABLE_POOL, "", uuid.decode()) for uuid in pools]
