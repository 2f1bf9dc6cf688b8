"""What promises keep from others, and which of them can no longer be kept."""

import contextlib
from collections.abc import Collection, Iterable

import numpy as np

from placement.engine.explain.tally import Tally
from placement.engine.index.hosts import is_host
from placement.engine.index.index import Index
from placement.engine.rules import allowed_by, binding_filters, closed_pools
from placement.engine.scenario import Scenario
from placement.errors import TooComplex
from placement.model.limits import Budget, Limits
from placement.model.queries.query import Query


def without_promises(index: Index, classes: Iterable[str]) -> Index:
    table = index.inventory
    return index.with_loads({n: table.columns(n).used - table.promised(n) for n in classes})


def promised_away(index: Index, query: Query, limits: Limits) -> list[list[str]]:
    """For each host that would fit the query but for promises, the providers within its reach."""
    if not index.has_promises(query.amounts):
        return []
    trees, budget = np.flatnonzero(is_host(index)), Budget(limits.max_search_steps)
    with contextlib.suppress(TooComplex):
        now, otherwise = (
            Tally(Scenario(each), query, trees, budget).fits
            for each in (index, without_promises(index, query.amounts))
        )
        kept_from = trees[otherwise & ~now]
        reach: list[list[str]] = [[] for _ in kept_from]
        for owner, row in zip(*index.forest.reach(kept_from), strict=True):
            reach[owner].append(index.state(row).provider.uuid)
        return reach
    return []


def closed_among(index: Index, providers: Collection[str]) -> set[str]:
    """Those that the rules on hosts now close to any new consumer."""
    cloud, forest = Scenario(index), index.forest
    filters = binding_filters(cloud, None)
    is_open = allowed_by(cloud, filters).take(forest.tree_of, mode="clip") | forest.sharing
    is_open[closed_pools(filters)] = False
    return {uuid for uuid in providers if uuid in index.row_of and not is_open[index.row_of[uuid]]}
