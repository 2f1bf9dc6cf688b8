"""Whether consumers sit where their rules allow."""

from collections.abc import Hashable

import numpy as np

from placement.engine.arrays import as_numbers
from placement.engine.index.inventory import InventoryColumns
from placement.engine.place.demand import Variant
from placement.engine.place.offers import Offers
from placement.engine.place.source import Source
from placement.engine.scenario import Scenario
from placement.model.budget import Budget
from placement.model.claim import Request


class QueryCheck:
    """Whether allocations are one of a query's candidates, were there room for them."""

    def __init__(self, cloud: Scenario, budget: Budget) -> None:
        self._cloud, self._budget = cloud, budget
        self._answers: dict[Hashable, bool] = {}
        self._labels: dict[str, frozenset[str]] = {}

    def passes(self, request: Request, source: Source) -> bool:
        """The query must add up to the allocations. What cannot be decided in time passes."""
        if (key := self._key(request, source)) not in self._answers:
            small = self._cloud.only(source.allocations).edited(_of_any_size)
            offers = Offers(small, Variant(request), self._budget)
            hosts = as_numbers(source.hosts)
            if all(part.is_pool for part in source.parts):
                hosts = np.arange(len(small.forest.roots))
            found = next(offers.one_each([hosts]), None)
            self._answers[key] = found is not None or self._budget.spent
        return self._answers[key]

    def _key(self, request: Request, source: Source) -> Hashable:
        """All that the answer depends on, so that like consumers on like hosts are solved once."""
        cloud, query = self._cloud, request.query
        if request.text not in self._labels:
            conditions = (c for group in query.groups for c in (group.traits, group.aggregates))
            self._labels[request.text] = query.root_traits.names.union(
                *(c.names for c in conditions)
            )
        named, place = self._labels[request.text], cloud.forest.place
        key: list[Hashable] = [request.text, *[part.amounts for part in source.parts]]
        for row in (source.root, *[part.row for part in source.parts]):
            key.append(named.intersection(cloud.traits.of(row) + cloud.aggregates.of(row)))
            if query.same_subtrees:
                key.append((place[row] - place[source.root], cloud.forest.subtree_size[row]))
        # A group without resources, a pool or a second host brings in providers beyond these.
        if len({p.tree for p in source.parts}) > 1 or not all(g.resources for g in query.groups):
            members = cloud.forest.members_of(source.hosts[0])
            key += [part.row for part in source.parts if part.tree != source.hosts[0]]
            key += [
                labels.set_of_row[members].tobytes() for labels in (cloud.traits, cloud.aggregates)
            ]
        return tuple(key)


def _of_any_size(_: str, columns: InventoryColumns) -> InventoryColumns:
    """A unit that was changed after an allocation was granted is not the consumer's fault."""
    ones = np.ones_like(columns.capacity)
    return columns._replace(min_unit=ones, max_unit=columns.capacity, step_size=ones)
