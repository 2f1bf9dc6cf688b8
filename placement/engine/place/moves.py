"""What a consumer demands when it is moved."""

import sys

from placement.engine.arrays import as_numbers
from placement.engine.filter.constraints import IsProvider
from placement.engine.place.demand import Demand, Variant
from placement.engine.scenario import Scenario
from placement.model.claim import Request
from placement.model.consumer import Allocations
from placement.model.names import DISABLED_TRAIT
from placement.model.parameters import split_query
from placement.model.query_parser import parse_query


def demand_to_move(
    cloud: Scenario, request: Request | None, source: Allocations, avoided: frozenset[int]
) -> Demand:
    own = {u: held for u, held in source.items() if cloud.index.tree_with(u) not in avoided}
    variants = (Variant(request),) if request else _same_shape(cloud, source, own)
    return Demand(variants, avoided=avoided, own=own)


def home_trees(cloud: Scenario, allocations: Allocations) -> frozenset[int]:
    """The hosts that a consumer is on. Pools count only if it holds nothing else."""
    rows = as_numbers(cloud.index.row_of[uuid] for uuid in allocations)
    private = rows[~cloud.forest.sharing.take(rows)]
    return frozenset(cloud.forest.tree_of.take(private if len(private) else rows).tolist())


def _same_shape(cloud: Scenario, source: Allocations, own: Allocations) -> tuple[Variant, ...]:
    """What a consumer holds, a group for each provider: on its present pools, or else on any."""
    row_of = cloud.index.row_of
    uuids = sorted(source, key=lambda uuid: cloud.forest.place[row_of[uuid]])
    groups = [
        f"resources{number}=" + ",".join(f"{c}:{n}" for c, n in sorted(source[uuid].items()))
        for number, uuid in enumerate(uuids, 1)
    ]
    classes = [name for resources in source.values() for name in resources]
    # Two NUMA nodes, or two cards, stay two.
    policy = "isolate" if len(set(classes)) < len(classes) else "none"
    text = "&".join([*groups, f"group_policy={policy}", f"root_required=!{DISABLED_TRAIT}"])
    request = Request(text, parse_query(split_query(text), sys.maxsize))
    pools = {
        group.suffix: row_of[uuid]
        for group in request.query.groups
        if (uuid := uuids[int(group.suffix) - 1]) in own and cloud.forest.sharing[row_of[uuid]]
    }
    suffixes = [group.suffix for group in request.query.groups]
    extra = {suffixes.index(suffix): (IsProvider(row),) for suffix, row in pools.items()}
    keeping = Variant(request, extra, tuple(pools.values()))
    return (keeping, Variant(request)) if pools else (Variant(request),)
