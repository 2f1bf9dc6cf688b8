"""The things that a plan can run short of, as keys to count amounts by."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from placement.engine.scenario import Scenario
from placement.model.consumer import Allocations
from placement.model.promises import instant


class Cell(NamedTuple):
    """One inventory, or else the slots of a host that takes only so many consumers."""

    provider: str
    resource_class: str
    time: float | None = None
    """None for its peak."""

    @classmethod
    def of_slots(cls, tree: int) -> "Cell":
        return cls(str(tree), "")

    def tree_in(self, cloud: Scenario) -> int:
        if not self.resource_class:
            return int(self.provider)
        return int(cloud.forest.tree_of[cloud.index.row_of[self.provider]])

    def free_in(self, cloud: Scenario) -> int:
        if cloud.slots is not None and not self.resource_class:
            return int(cloud.slots[self.tree_in(cloud)])
        period = None if self.time is None else instant(self.time)
        return cloud.free_on(self.provider, self.resource_class, period)

    def over_time(self, cloud: Scenario, also: Iterable[float] = ()) -> list["Cell"]:
        """This inventory at each time when its load changes, and `also` at those."""
        if not cloud.calendar:
            return [self]
        times = cloud.calendar.times(self.resource_class, cloud.index.row_of[self.provider])
        return [self._replace(time=time) for time in sorted({*times, *also})]


def by_cell(allocations: Allocations) -> Counter[Cell]:
    return Counter({Cell(u, c): n for u, held in allocations.items() for c, n in held.items()})
