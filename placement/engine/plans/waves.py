"""From moves that work one after another to waves, each of which can be under way at once."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from placement.engine.place.demand import Demand
from placement.engine.place.offers import Offer
from placement.engine.scenario import Scenario
from placement.model.claim import excess, total
from placement.model.rules import Workload


class Step(NamedTuple):
    workload: Workload
    demand: Demand
    offer: Offer
    batch: int
    """Equal for steps that were found together, and so do not depend on each other."""

    @property
    def tree(self) -> int:
        return self.offer.tree


def units(steps: Iterable[Step]) -> list[list[Step]]:
    """Members that must lie together move as one unit. Every other step is a unit by itself."""
    found: dict[Hashable, list[Step]] = {}
    for step in steps:
        together = (group for group in step.demand.groups if group.affinity.together)
        found.setdefault(next(together, step.workload.uuid), []).append(step)
    return list(found.values())


def in_waves(cloud: Scenario, steps: Iterable[Step], most: int | None) -> Iterator[list[Step]]:
    """`cloud` is as before the first step, and is used up.

    A step goes in the first wave that has room for it. It never overtakes one that is waiting for
    the same provider, so the first that waits always fits when the next wave begins.
    """
    waiting = [
        (unit, total(*(excess(s.offer.allocations, s.workload.allocations) for s in unit)))
        for unit in units(steps)
    ]
    while waiting:
        wave: list[Step] = []
        later = []
        awaited: set[str] = set()
        # A member's place was chosen as if those of its group's earlier batches had been reached.
        batch_of_group: dict[str, int] = {}
        for number, (unit, growth) in enumerate(waiting):
            if len(wave) == most:
                later += waiting[number:]
                break
            batch, group = unit[0].batch, unit[0].workload.rules.group
            is_due = not group or batch_of_group.setdefault(group.name, batch) == batch
            has_slots = len(wave) + len(unit) <= (most or len(wave) + len(unit))
            if not number or (
                is_due and has_slots and awaited.isdisjoint(growth) and cloud.has_room(growth)
            ):
                cloud.take(growth)
                wave += unit
            else:
                awaited.update(growth)
                later.append((unit, growth))
        for step in wave:
            cloud.free(excess(step.workload.allocations, step.offer.allocations))
        waiting = later
        yield wave
