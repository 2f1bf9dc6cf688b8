"""For plans that change their minds. A consumer moves at most once, so a step is taken back first.

Later steps may have relied on one that is taken back, so such a plan is `replayed` at its end.
"""

from collections.abc import Hashable, Iterable, Sequence

from placement.engine.plans.planner import Planner
from placement.engine.plans.waves import Step
from placement.model.rules import Affinity, Workload


def undo(planner: Planner, workloads: Iterable[Workload]) -> None:
    """Put back those of these consumers that have been moved."""
    for workload in workloads:
        if step := planner.steps.pop(workload.uuid, None):
            planner.cloud.free(step.offer.allocations)
            planner.cloud.take(workload.allocations)


def inseparable(workloads: Iterable[Workload]) -> list[list[Workload]]:
    """The consumers of one host, in the units in which they can leave it."""
    units: dict[Hashable, list[Workload]] = {}
    for workload in workloads:
        group = workload.rules.group
        shares_host = group is not None and group.affinity is Affinity.SAME_HOST
        units.setdefault(group if shares_host else workload.uuid, []).append(workload)
    return list(units.values())


def replayed(start: Planner, steps: Iterable[Step]) -> Planner:
    """A fork of `start` with these steps, each checked when its turn comes.

    One that is not legal yet waits for the others. One that never becomes legal is left out.
    """
    planner, units = start.fork(), dict[Hashable, list[Step]]()
    for step in steps:
        group = step.workload.rules.group
        is_together = group is not None and group.affinity.together
        units.setdefault(group if is_together else step.workload.uuid, []).append(step)
    waiting = list(units.values())
    while len(left := [unit for unit in waiting if not _apply(planner, unit)]) < len(waiting):
        waiting = left
    return planner


def _apply(planner: Planner, unit: Sequence[Step]) -> bool:
    placer, checked = planner.placer(), []
    for step, demand in zip(unit, planner.demands([s.workload for s in unit]), strict=True):
        growth = demand.growth(step.offer.allocations)
        if not (placer.allowed(demand)[step.tree] and placer.cloud.has_room(growth)):
            return False
        placer.take(demand, step.offer)
        checked.append(Step(step.workload, demand, step.offer, len(planner.steps)))
    planner.apply(checked)
    return True
