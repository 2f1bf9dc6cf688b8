"""From moves that work one after another to waves, each of which can be under way at once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from placement.engine.place.offers import Offer
from placement.engine.scenario import Scenario
from placement.model.claim import excess, total
from placement.model.promises import Period
from placement.model.rules import Affinity, ConsumerGroup, Workload


class Step(NamedTuple):
    workload: Workload
    offer: Offer
    origin: int
    is_risky: bool
    """It may be refused, so it waits until those before it are done."""
    batch: int
    """Equal for steps that were found together, and so do not depend on each other."""
    unit: str = ""
    """Equal for steps that must be in one wave."""

    @property
    def tree(self) -> int:
        return self.offer.tree

    def arrive(self, cloud: Scenario) -> None:
        growth = excess(self.offer.allocations, self.workload.allocations)
        cloud.take(growth, period=cloud.period_of(self.workload.uuid))

    def leave(self, cloud: Scenario) -> None:
        left = excess(self.workload.allocations, self.offer.allocations)
        cloud.free(left, cloud.period_of(self.workload.uuid))


def in_waves(cloud: Scenario, steps: Iterable[Step], most: int | None) -> Iterator[list[Step]]:
    """`cloud` is as before the first step, and is used up.

    A step goes in the first wave that has room for it. It never overtakes one that is waiting for
    the same provider, so the first that waits always fits when the next wave begins.
    """
    units: dict[str, list[Step]] = {}
    for step in steps:
        units.setdefault(step.unit, []).append(step)
    waiting = [
        (unit, total(*(excess(s.offer.allocations, s.workload.allocations) for s in unit)))
        for unit in units.values()
    ]
    while waiting:
        wave: list[Step] = []
        later = []
        awaited: set[str] = set()
        unfinished: dict[ConsumerGroup, list[Step]] = {}
        follows_a_sure_one = False
        for number, (unit, growth) in enumerate(waiting):
            if len(wave) == most:
                later += waiting[number:]
                break
            group, is_risky = unit[0].workload.rules.group, any(step.is_risky for step in unit)
            earlier = unfinished.setdefault(group, []) if group else []
            if not number or (
                len(wave) + len(unit) <= (most or len(wave) + len(unit))
                and not (is_risky and follows_a_sure_one)
                and not _waits_for_its_group(unit[0], earlier)
                and awaited.isdisjoint(growth)
                and cloud.has_room(growth, period_of(cloud, (step.workload for step in unit)))
            ):
                for step in unit:
                    step.arrive(cloud)
                wave += unit
            else:
                awaited.update(growth)
                later.append((unit, growth))
            earlier += unit
            follows_a_sure_one |= not is_risky
        for step in wave:
            step.leave(cloud)
        waiting = later
        yield wave


def period_of(cloud: Scenario, workloads: Iterable[Workload]) -> Period | None:
    """One in which to look for room for them all. If theirs differ, that is all time."""
    periods = {cloud.period_of(each.uuid) for each in workloads}
    return periods.pop() if len(periods) == 1 else None


def _waits_for_its_group(step: Step, earlier: Sequence[Step]) -> bool:
    """A member's place was chosen as if those of its group's earlier batches had been reached."""
    group = step.workload.rules.group
    if group and group.affinity is Affinity.DIFFERENT_HOSTS:
        return any(each.origin == step.tree for each in earlier)
    return bool(earlier) and earlier[0].batch != step.batch
