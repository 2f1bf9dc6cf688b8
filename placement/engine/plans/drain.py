"""Move every consumer off some hosts."""

from collections.abc import Hashable, Iterator, Sequence

from placement.engine.index.hosts import selected
from placement.engine.index.index import Index
from placement.engine.plans.planner import Planner, each_once
from placement.engine.plans.stranding import why_stranded
from placement.engine.plans.waves import units
from placement.model.budget import Budget
from placement.model.errors import TooComplex
from placement.model.limits import Limits
from placement.model.plan import DrainPlan, Obstacle, PlanOptions, Residents
from placement.model.rules import Workload
from placement.model.selection import Selection

# Consumers are placed so many at a time, so that the bound is noticed in a drain of thousands.
_MOST_AT_ONCE = 500
# Every consumer is listed in the reply, even if it is not moved, so their number has a limit.
_MOST_CONSUMERS = 15_000
_HOSTS_READ_AT_ONCE = 500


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
    everyone = _consumers_on(planner, sorted(drained))

    left, is_cut = _move_all(planner, everyone, drained)
    is_spent, planner.budget = bool(left) and planner.budget.spent, budget
    cause = Obstacle.MAX_MOVES if is_cut else Obstacle.BOUND if is_spent else None
    left.sort(key=lambda workload: workload.move is not None)
    stranded = list(why_stranded(planner, left, drained, cause, limits))
    return DrainPlan(
        hosts=sorted(map(planner.named, drained), key=lambda host: host.name or ""),
        moves=planner.moves(),
        stranded=stranded,
        truncated=any(each.obstacle is cause for each in stranded),
    )


def _consumers_on(planner: Planner, trees: Sequence[int]) -> list[Workload]:
    found: dict[int, list[Workload]] = {}
    for start in range(0, len(trees), _HOSTS_READ_AT_ONCE):
        found |= planner.residents(trees[start : start + _HOSTS_READ_AT_ONCE])
        if sum(map(len, found.values())) > _MOST_CONSUMERS:
            raise TooComplex(
                f"These hosts have more than {_MOST_CONSUMERS} consumers, which is the most that "
                "one drain takes. Drain fewer hosts at a time."
            )
    return each_once(found)


def _move_all(
    planner: Planner, left: list[Workload], drained: frozenset[int]
) -> tuple[list[Workload], bool]:
    """Those that are left, and whether `max_moves` is why.

    A pass can free room in a pool, or a place beside a group, so the rest are then tried again.
    """
    most, is_cut = planner.options.max_moves, False
    for singly in (False, True):
        while left and not (is_cut or planner.budget.spent):
            before = len(planner.steps)
            # A group that cannot go anywhere whole may still move some members where it is.
            for batch in ([w] for w in left if w.rules.group) if singly else _batches(left):
                if is_cut or planner.budget.spent:
                    break
                for unit in units(planner.find(batch, None, drained).steps):
                    if most is None or len(planner.steps) + len(unit) <= most:
                        planner.apply(unit)
                    else:
                        is_cut = True
            left = [workload for workload in left if workload.uuid not in planner.steps]
            if len(planner.steps) == before:
                break
    return left, is_cut


def _batches(workloads: Sequence[Workload]) -> Iterator[list[Workload]]:
    """A group is never split between two."""
    by_group: dict[Hashable, list[Workload]] = {}
    for workload in workloads:
        by_group.setdefault(workload.rules.group or workload.uuid, []).append(workload)
    batch: list[Workload] = []
    for members in by_group.values():
        if len(batch) >= _MOST_AT_ONCE:
            yield batch
            batch = []
        batch += members
    yield batch
