"""Which trees are hosts, and which have a name, a trait or an aggregate."""

from collections.abc import Iterable

import numpy as np

from placement.engine.arrays import Mask, Numbers, distinct
from placement.engine.index.index import Index
from placement.engine.index.labels import Labels
from placement.model.errors import Invalid, quoted
from placement.model.query import Condition


def is_host(index: Index) -> Mask:
    """By tree. A pool is not: it has a sharing provider, and no inventory on any other."""
    forest = index.forest
    sharing = forest.sharing.nonzero()[0]
    members = forest.members(distinct(forest.tree_of.take(sharing)))
    private = members[~forest.sharing.take(members)]
    stocked = [bool(index.state(row).inventories) for row in private.tolist()]
    return ~forest.holding(sharing) | forest.holding(private[np.array(stocked, dtype=np.bool_)])


def host_trees(index: Index) -> Numbers:
    """The numbers of the trees that are hosts, rising. `forest.roots` has their rows."""
    return is_host(index).nonzero()[0]


def trees_meeting(index: Index, labels: Labels, condition: Condition) -> Mask:
    """By tree. It has a trait, or is in an aggregate, if any of its providers is."""
    forest = index.forest

    def having(any_of: frozenset[str]) -> Mask:
        return forest.holding(forest.rows[labels.having_any(any_of, forest.rows)])

    met = ~having(condition.forbidden)
    for clause in condition.clauses:
        met &= having(clause)
    return met


def trees_called(index: Index, providers: Iterable[str], field: str) -> frozenset[int]:
    """The trees of providers that a user gave in some field, by name or UUID."""
    trees = set()
    for provider in providers:
        if (state := index.find(provider)) is None:
            detail = f"{field}: no provider has the name or UUID {quoted(provider)}."
            raise Invalid(detail, "resource_provider.not_found")
        trees.add(int(index.forest.tree_of[index.row_of[state.provider.uuid]]))
    return frozenset(trees)
