"""`same_host`: all members on one host."""

from collections.abc import Collection, Hashable

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.place.affinities.base import AffinityFilter


class SameHost(AffinityFilter):
    together = True
    domain_is_host = True

    def domains(self, tree: int) -> Collection[Hashable]:
        return (tree,)

    def within(self, domains: Collection[Hashable]) -> Mask:
        found = np.zeros(len(self.cloud.forest.roots), dtype=np.bool_)
        found[np.fromiter(domains, dtype=np.int64)] = True
        return found
