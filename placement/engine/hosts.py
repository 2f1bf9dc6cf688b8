"""Which trees are hosts."""

import numpy as np

from placement.engine.arrays import Mask, Numbers, distinct
from placement.engine.index import Index


def is_host(index: Index) -> Mask:
    """By tree. A pool is not: it has a sharing provider, and no inventory on any other."""
    forest = index.forest
    hosts = np.ones(len(forest.roots), dtype=np.bool_)
    sharing_trees = distinct(forest.tree_of[forest.sharing])
    hosts[sharing_trees] = False
    members = forest.members(sharing_trees)
    private = members[~forest.sharing.take(members)]
    stocked = [bool(index.state(row).inventories) for row in private.tolist()]
    hosts[forest.tree_of.take(private[np.array(stocked, dtype=np.bool_)])] = True
    return hosts


def host_trees(index: Index) -> Numbers:
    """The numbers of the trees that are hosts, rising. `forest.roots` has their rows."""
    return is_host(index).nonzero()[0]
