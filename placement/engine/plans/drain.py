"""Move every consumer off some hosts."""

from collections.abc import Hashable, Iterator, Sequence

from placement.engine.index.hosts import selected
from placement.engine.index.index import Index
from placement.engine.place.moves import MoveRules
from placement.engine.place.no_fit import no_fit
from placement.engine.place.source import Source
from placement.engine.plans.planner import Planner, each_once
from placement.engine.plans.waves import Step, units
from placement.model.budget import Budget
from placement.model.explanation import NoFit
from placement.model.limits import Limits
from placement.model.plan import DrainPlan, Obstacle, PlanOptions, Residents, Stranded
from placement.model.rules import Workload
from placement.model.selection import Selection

# Each explanation is a search of its own.
_MOST_EXPLAINED = 20
# Consumers are placed so many at a time, so that the bound is noticed in a drain of thousands.
_MOST_AT_ONCE = 2000


def plan_drain(
    index: Index,
    residents: Residents,
    budget: Budget,
    hosts: Selection,
    options: PlanOptions,
    limits: Limits,
    field: str = "from",
) -> DrainPlan:
    """`field` is what the user called the selection."""
    drained = frozenset(selected(index, hosts, field).nonzero()[0].tolist())
    # A quarter is kept back, to say why those that are left are left.
    planner = Planner(index, residents, options, budget.share(budget.left * 3 // 4))
    everyone = each_once(planner.residents(sorted(drained)))

    left, is_cut = _move_all(planner, everyone, drained)
    is_spent, planner.budget = bool(left) and planner.budget.spent, budget
    cause = Obstacle.MAX_MOVES if is_cut else Obstacle.BOUND if is_spent else None
    stranded = list(_stranded(planner, left, drained, cause, limits))
    return DrainPlan(
        hosts=sorted(map(planner.named, drained), key=lambda host: host.name or ""),
        moves=planner.moves(),
        stranded=stranded,
        truncated=any(each.obstacle is cause for each in stranded),
    )


def _move_all(
    planner: Planner, left: list[Workload], drained: frozenset[int]
) -> tuple[list[Workload], bool]:
    """Those that are left, and whether `max_moves` is why.

    A pass can free room in a pool, or a place beside a group, so the rest are then tried again.
    """
    # Members that must lie together must be in one batch.
    left = sorted(
        left, key=lambda workload: workload.rules.group.name if workload.rules.group else ""
    )
    most, is_cut = planner.options.max_moves or len(left), False
    for singly in (False, True):
        while left and not (is_cut or planner.budget.spent):
            before, size = len(planner.steps), 1 if singly else _MOST_AT_ONCE
            # A group that cannot go anywhere whole may still move some members where it is.
            movers = [w for w in left if w.rules.group] if singly else left
            for start in range(0, len(movers), size):
                if is_cut or planner.budget.spent:
                    break
                for unit in units(planner.find(movers[start : start + size], None, drained).steps):
                    if len(planner.steps) + len(unit) <= most:
                        planner.apply(unit)
                    else:
                        is_cut = True
            left = [workload for workload in left if workload.uuid not in planner.steps]
            if len(planner.steps) == before:
                break
    return left, is_cut


def _stranded(
    planner: Planner,
    left: Sequence[Workload],
    drained: frozenset[int],
    cause: Obstacle | None,
    limits: Limits,
) -> Iterator[Stranded]:
    lossy, reasons = MoveRules(planner.cloud), dict[Hashable, NoFit]()
    for workload in left:
        host = planner.named(Source(planner.cloud, workload.allocations).hosts[0])
        obstacle = planner.obstacle(workload) or cause or Obstacle.NO_FIT
        stranded = Stranded(workload.uuid, host, workload.allocations, obstacle, workload.move)
        if obstacle is Obstacle.NO_FIT and not planner.budget.spent:
            (demand,) = planner.demands([workload], drained, lossy)
            if planner.options.lossless and (offers := planner.placer().place(demand)):
                loses = planner.move(Step(workload, demand, offers[0], 0), rules=lossy).loses
                yield stranded._replace(obstacle=Obstacle.LOSSY, loses=loses)
                continue
            key = demand.request.text, tuple(demand.own), *(id(f.allows) for f in demand.filters)
            if (key not in reasons or workload.rules.group) and len(reasons) < _MOST_EXPLAINED:
                key = (*key, workload.uuid) if workload.rules.group else key
                reasons[key] = no_fit(planner.placer(), demand, limits)
            stranded = stranded._replace(why=reasons.get(key))
        yield stranded
