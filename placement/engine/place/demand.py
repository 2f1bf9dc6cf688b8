"""Everything that one consumer's place must satisfy. Every attempt is given the same one."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask, as_numbers, replaced
from placement.engine.filter.query import Extra
from placement.engine.index.inventory import InventoryColumns
from placement.engine.place.affinities.base import AffinityFilter
from placement.engine.scenario import Scenario
from placement.model.claim import Request, excess
from placement.model.consumer import Allocations


class Variant(NamedTuple):
    """One way to ask for a consumer's amounts."""

    request: Request
    extra: Extra | None = None
    pools: tuple[int, ...] = ()
    """The rows of the pools that `extra` holds it to."""


class HostFilter(NamedTuple):
    name: str
    """What a user would call it, as in "hosts were ruled out by its zone"."""
    allows: Mask
    """By tree."""
    is_preference: bool = False
    """It is not one of the consumer's rules, but a preference that the request insists on."""


@dataclass(frozen=True, slots=True, eq=False)
class AffinityGroup:
    """Members that are placed in one go, and must lie together or apart."""

    name: str
    affinity: AffinityFilter

    def open_trees(self) -> Mask:
        """Before any member is placed."""
        return self.affinity.eligible()


@dataclass(frozen=True, slots=True, eq=False)
class Demand:
    """Like members share one, and are placed as a batch. One with `own` must not be shared."""

    variants: tuple[Variant, ...]
    """In order of preference. The last is the least demanding."""
    hosts: frozenset[int] | None = None
    avoided: frozenset[int] = frozenset()
    """Trees that may give it nothing, not even through a sharing provider."""
    filters: tuple[HostFilter, ...] = ()
    groups: tuple[AffinityGroup, ...] = ()
    own: Allocations = field(default_factory=dict)
    """What it holds already and may keep. That is free to it, and to nobody else."""
    penalty: Floats | None = None
    """By tree. A host with a lower one comes first, whatever the strategy says."""

    @property
    def request(self) -> Request:
        return self.variants[-1].request

    def needs(self) -> Counter[str]:
        """The least that must be free for it, by class."""
        amounts = self.request.query.amounts
        for resources in self.own.values():
            for name in amounts.keys() & resources.keys():
                amounts[name] = max(0, amounts[name] - resources[name])
        return amounts

    def growth(self, allocations: Allocations) -> Allocations:
        return excess(allocations, self.own) if self.own else allocations

    def allowed(self, cloud: Scenario) -> Mask:
        """By tree, before its groups have their say."""
        allowed = np.full(len(cloud.forest.roots), self.hosts is None)
        allowed[as_numbers(self.hosts or ())] = True
        allowed[as_numbers(self.avoided)] = False
        for host_filter in self.filters:
            allowed &= host_filter.allows
        return allowed

    def view_of(self, cloud: Scenario) -> Scenario:
        """The cloud without the pools that it avoids, and with its own allocations free."""
        if self.avoided:
            members = cloud.forest.members(as_numbers(self.avoided))
            if len(pools := members[cloud.forest.sharing.take(members)]):
                cloud = cloud.without(pools)
        if not self.own:
            return cloud
        rows = {cloud.index.row_of[uuid]: held for uuid, held in self.own.items()}

        def credited(name: str, columns: InventoryColumns) -> InventoryColumns:
            for row, held in rows.items():
                if name in held:
                    flawed = cloud.index.state(row).inventories[name].unit_flaw(held[name])
                    columns = self._credited(columns, name, row, held[name], bool(flawed))
            return columns

        return cloud.edited(credited)

    def _credited(
        self, columns: InventoryColumns, name: str, row: int, amount: int, flawed: bool
    ) -> InventoryColumns:
        """What was granted may be kept, even if the provider has shrunk or its rules changed."""
        used = min(columns.used[row], columns.capacity[row]) - amount
        columns = columns._replace(used=replaced(columns.used, row, used))
        sizes = {g.resources[name] for g in self.request.query.groups if name in g.resources}
        if not flawed or sizes != {amount}:
            return columns
        return columns._replace(
            min_unit=replaced(columns.min_unit, row, 1),
            max_unit=replaced(columns.max_unit, row, amount),
            step_size=replaced(columns.step_size, row, 1),
        )
