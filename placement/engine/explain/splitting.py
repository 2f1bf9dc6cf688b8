"""An amount that no one provider has, but several of one host have between them."""

import numpy as np

from placement.engine.arrays import Numbers
from placement.engine.scenario import Scenario
from placement.model.explanation import SplitAmount
from placement.model.parameters import split_query
from placement.model.query import Query
from placement.model.query_parser import parse_query
from placement.model.query_writer import query_text
from placement.model.repeats import spelt_out

_MOST_PARTS = 64
# Splitting one of these changes what the consumer is, and is not just another way to write it.
_NEVER_SPLIT = ("VCPU", "PCPU", "MEMORY_MB", "DISK_GB")


def split_amount(cloud: Scenario, query: Query, trees: Numbers) -> SplitAmount | None:
    """The first such amount, with the fewest equal parts in which some host could give it."""
    forest = cloud.forest
    for group in query.groups:
        for name, amount in group.resources.items():
            if name in _NEVER_SPLIT:
                continue
            columns = cloud.vacant().inventory(name)
            largest = columns.largest
            if amount <= largest.max(initial=0):
                continue
            for parts in (n for n in range(2, _MOST_PARTS + 1) if amount % n == 0):
                if (each := amount // parts) <= largest.max(initial=0):
                    slots = forest.sums(columns.capacity // each * (largest >= each)).take(trees)
                    if len(able := np.flatnonzero(slots >= parts)):
                        return SplitAmount(
                            group.suffix, name, parts, each, cloud.host(trees[able[0]])
                        )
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
