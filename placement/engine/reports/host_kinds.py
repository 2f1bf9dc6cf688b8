"""Which kinds of host a cloud has."""

import numpy as np

from placement.engine.index.hosts import is_host
from placement.engine.index.index import Index
from placement.model.host_kinds import CPU_CLASSES, OWNER_TRAIT, HostKinds
from placement.model.names import is_custom

_CLASSES_LOOKED_AT = 64


def report_host_kinds(index: Index) -> HostKinds:
    forest, inventories = index.forest, index.inventory
    has_cpus = forest.holding(np.concatenate([inventories.holders(name) for name in CPU_CLASSES]))
    is_bare = is_host(index) & ~has_cpus
    custom = list(filter(is_custom, inventories.classes))[:_CLASSES_LOOKED_AT]
    owned = index.traits.having_any(frozenset([OWNER_TRAIT]), forest.roots[has_cpus])
    return HostKinds(
        [name for name in custom if is_bare[forest.tree_of[inventories.holders(name)]].any()],
        has_hypervisors=bool(has_cpus.any()),
        is_partly_novas=bool(owned.any() and not owned.all()),
    )
