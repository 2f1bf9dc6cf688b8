"""An amount that no one provider has, but several of one host have between them."""

import numpy as np

from placement.engine.arrays import Numbers
from placement.engine.scenario import Scenario
from placement.model.explanation import SplitAmount
from placement.model.limits import Budget
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Query
from placement.model.queries.shorthand import spelt_out
from placement.model.queries.writer import query_text

_MOST_PARTS = 64
_STEPS_PER_TRY, _ROWS_PER_STEP = 30, 40
# Splitting one of these changes what the consumer is, and is not just another way to write it.
_NEVER_SPLIT = ("VCPU", "PCPU", "MEMORY_MB", "DISK_GB")


def split_amount(
    cloud: Scenario, query: Query, trees: Numbers, budget: Budget
) -> SplitAmount | None:
    """The first such amount, with the fewest equal parts in which some host could give it."""
    forest, vacant, most = cloud.forest, cloud.vacant(), dict[str, int]()
    amounts = (
        (group, name, amount) for group in query.groups for name, amount in group.resources.items()
    )
    for group, name, amount in amounts:
        if name in _NEVER_SPLIT or budget.spent:
            continue
        if name not in most:
            most[name] = int(vacant.inventory(name).largest.max(initial=0))
        if amount <= most[name]:
            continue
        for parts in (n for n in range(2, _MOST_PARTS + 1) if amount % n == 0):
            if (each := amount // parts) <= most[name]:
                budget.spend(_STEPS_PER_TRY + len(forest.rows) // _ROWS_PER_STEP)
                columns = vacant.inventory(name)
                slots = forest.sums(columns.capacity // each * (columns.largest >= each))
                if len(able := np.flatnonzero(slots.take(trees) >= parts)):
                    return SplitAmount(group.suffix, name, parts, each, cloud.host(trees[able[0]]))
    return None


def with_split(query: Query, split: SplitAmount, most_groups: int) -> Query:
    """Raises `Invalid` if that makes too many groups."""
    suffix, name, parts, each, _ = split
    whole, repeated = f"{name}:{parts * each}", f"{name}:{parts}x{each}"
    pairs = [
        (key, ",".join(repeated if item == whole else item for item in value.split(",")))
        if key == f"resources{suffix}"
        else (key, value)
        for key, value in split_query(query_text(query))
    ]
    return parse_query(spelt_out(pairs, most_groups), most_groups)
