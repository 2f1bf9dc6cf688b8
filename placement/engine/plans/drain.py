"""Move every consumer off some hosts, together or in turn."""

from collections import deque
from collections.abc import Collection, Sequence

import numpy as np

from placement.engine.index.hosts import selected, trees_called
from placement.engine.index.index import Index
from placement.engine.plans.planner import Planner
from placement.engine.plans.reporting import moves_of, report, why_stranded
from placement.errors import TooComplex
from placement.model.limits import Budget, Limits
from placement.model.plan import (
    DrainPlan,
    Obstacle,
    PlanOptions,
    Residents,
    RollPlan,
    Stranded,
    Turn,
)
from placement.model.rules import Workload
from placement.model.selection import Selection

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
    drained = selected(index, hosts, field).nonzero()[0].tolist()
    planner = Planner(index, residents, options, budget)
    stranded = empty(planner, drained, limits)
    return DrainPlan(
        **report(planner),
        hosts=planner.by_name(drained),
        stranded=stranded,
        truncated=any(each.obstacle in (Obstacle.MAX_MOVES, Obstacle.BOUND) for each in stranded),
    )


def plan_roll(
    index: Index,
    residents: Residents,
    budget: Budget,
    turns: Sequence[Sequence[str]],
    options: PlanOptions,
    limits: Limits,
) -> RollPlan:
    """Drain the hosts of each turn, once those of the turn before take consumers again.

    The hosts of a turn that fails go one by one. One that fails alone is tried again at the end.
    """
    planner, made = Planner(index, residents, options, budget), list[Turn]()
    done = np.zeros_like(planner.destinations)
    if options.prefer:
        done |= selected(index, options.prefer, "prefer")
    waiting = deque(sorted(trees_called(index, turn, "turns")) for turn in turns)
    left: dict[int, list[Stranded]] = {}
    while waiting and not budget.spent:
        trial, trees = planner.fork(), waiting.popleft()
        stranded = empty(trial, trees, limits)
        if not stranded:
            made.append(Turn(trial.by_name(trees), moves_of(trial)))
            planner, done = trial.carried_out(), done.copy()
            done[trees] = True
            planner.prefer(done)
            for tree in trees:
                left.pop(tree, None)
        elif any(each.obstacle is Obstacle.BOUND for each in stranded):
            waiting.appendleft(trees)
            break
        elif len(trees) > 1:
            waiting.extendleft([tree] for tree in reversed(trees))
        else:
            if trees[0] not in left:
                waiting.append(trees)
            left[trees[0]] = stranded
    moves = [move for turn in made for move in turn.moves]
    return RollPlan(
        turns=made,
        moves=moves,
        passed_over=planner.by_name(left),
        stranded=[each for some in left.values() for each in some],
        truncated=bool(waiting),
        unknown=sorted({each for move in moves for each in move.unknown}),
        synced_at=index.facts.synced_at,
    )


def empty(planner: Planner, trees: Collection[int], limits: Limits) -> list[Stranded]:
    """Move all that can be off these trees, and return the rest."""
    drained, budget = frozenset(trees), planner.budget
    everyone = _consumers_on(planner, sorted(drained))
    # A quarter is kept back, to say why those that are left are left.
    planner.budget = budget.share(budget.left * 3 // 4)
    planner.move_most(everyone, drained)
    is_spent, planner.budget = planner.budget.spent, budget
    left = [workload for workload in everyone if workload.uuid not in planner.steps]
    left.sort(key=lambda workload: workload.move is not None)
    return list(why_stranded(planner, left, drained, limits, is_spent=is_spent))


def _consumers_on(planner: Planner, trees: list[int]) -> list[Workload]:
    count = 0
    for start in range(0, len(trees), _HOSTS_READ_AT_ONCE):
        count += len(planner.residents.on(trees[start : start + _HOSTS_READ_AT_ONCE]))
        if count > _MOST_CONSUMERS:
            raise TooComplex(
                f"These hosts have more than {_MOST_CONSUMERS} consumers, which is the most that "
                "one drain takes. Drain fewer hosts at a time."
            )
    return planner.residents.on(trees)
