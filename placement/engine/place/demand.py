"""Everything that one consumer's place must satisfy. Every attempt is given the same one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask, as_numbers, replaced
from placement.engine.filter.query import Extra
from placement.engine.index.inventory import InventoryColumns
from placement.engine.rules import Force, HostFilter, Subject, closed_pools, filters_for
from placement.engine.rules.groups import AffinityGroup
from placement.engine.rules.rule import Weight
from placement.engine.scenario import Scenario
from placement.model.claim import Request, excess
from placement.model.consumer import Allocations
from placement.model.promises import Period


class Variant(NamedTuple):
    """One way to ask for a consumer's amounts."""

    request: Request
    extra: Extra | None = None
    pools: tuple[int, ...] = ()
    """The rows of the pools that `extra` holds it to."""


@dataclass(frozen=True, slots=True, eq=False)
class Demand:
    """Like members share one, and are placed as a batch. One with `own` must not be shared."""

    variants: tuple[Variant, ...]
    """In order of preference. The last is the least demanding."""
    hosts: frozenset[int] | None = None
    avoided: frozenset[int] = frozenset()
    """Trees that may give it nothing, not even through a sharing provider."""
    filters: tuple[HostFilter, ...] = ()
    """All of these bind, whatever their force. Those that do not are in `penalty`."""
    groups: tuple[AffinityGroup, ...] = ()
    own: Allocations = field(default_factory=dict)
    """What it holds already and may keep. That is free to it, and to nobody else."""
    penalty: Floats | None = None
    """By tree. A host with a lower one comes first, whatever the strategy says: see `Weight`."""
    soft_groups: tuple[AffinityGroup, ...] = ()
    period: Period | None = None
    """When it needs the room, if not from now on and for good."""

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
        """The cloud in its time, less pools that are closed to it, and with its own place free."""
        cloud = cloud.during(self.period)
        rows = {cloud.index.row_of[uuid]: held for uuid, held in self.own.items()}
        closed = closed_pools(self.filters).tolist()
        if foreign := [row for row in closed if row not in rows]:
            cloud = cloud.without(as_numbers(foreign))
        if self.avoided:
            members = cloud.forest.members(as_numbers(self.avoided))
            if len(pools := members[cloud.forest.sharing.take(members)]):
                cloud = cloud.without(pools)
        if not self.own:
            return cloud

        def credited(name: str, columns: InventoryColumns) -> InventoryColumns:
            for row, held in rows.items():
                if row in closed:  # It may keep what it has there, and take no more.
                    columns = columns._replace(
                        used=replaced(columns.used, row, columns.capacity[row])
                    )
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


def demand_for(cloud: Scenario, request: Request) -> Demand:
    """That of a new consumer."""
    found = filters_for(cloud, Subject.of(request.query))
    soft = [each for each in found if each.force is Force.PREFERENCE]
    binding = tuple(each for each in found if each.force is not Force.PREFERENCE)
    return Demand((Variant(request),), filters=binding, penalty=charged(soft, Weight.PREFERENCE))


def charged(
    filters: Iterable[HostFilter], weight: float, penalty: Floats | None = None
) -> Floats | None:
    """`penalty`, with so much more for each of these that a host fails."""
    for each in filters:
        penalty = weight * ~each.allows + (0 if penalty is None else penalty)
    return penalty
