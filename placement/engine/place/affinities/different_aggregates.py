"""`different_aggregates`: each member in one of some aggregates, and no two in the same."""

from collections.abc import Collection, Hashable

from placement.engine.arrays import Mask
from placement.engine.place.affinities.base import AffinityFilter


class DifferentAggregates(AffinityFilter):
    """A host is in the aggregates of its root."""

    together = False

    def domains(self, tree: int) -> Collection[Hashable]:
        of_root = self.cloud.aggregates.of(self.cloud.forest.roots[tree])
        return [aggregate for aggregate in of_root if aggregate in self.aggregates]

    def within(self, domains: Collection[Hashable]) -> Mask:
        return self.cloud.aggregates.having_any(map(str, domains), self.cloud.forest.roots)

    def eligible(self) -> Mask:
        return self.within(self.aggregates)
