"""Empty as many hosts as can be, with few moves.

Every move leaves a host that ends up empty. None goes to a selected host that is empty already,
and so planning again never fills one that an earlier plan emptied.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers
from placement.engine.index.hosts import selected
from placement.engine.index.index import Index
from placement.engine.place.source import Source
from placement.engine.plans import move_program
from placement.engine.plans.emptying_order import cost_of_emptying, share_emptied
from placement.engine.plans.move_program import MoveProgram
from placement.engine.plans.planner import Planner, each_once
from placement.engine.plans.revising import replayed, undo
from placement.engine.plans.waves import Step
from placement.engine.reports.inventories import Inventories
from placement.model.budget import Budget
from placement.model.plan import ConsolidationPlan, PlanOptions, Residents
from placement.model.rules import Workload
from placement.model.selection import Selection

_HOSTS_READ_AT_ONCE = 256
_MOST_HOSTS_FOR_LINEAR_PROGRAM = 500
# Less than any one loss, and more than any strategy's score.
_PENALTY_FOR_LIKELY_EMPTIED = 0.5


class _Draft(NamedTuple):
    steps: list[Step]
    truncated: bool = False


def plan_consolidation(
    index: Index, residents: Residents, budget: Budget, among: Selection, options: PlanOptions
) -> ConsolidationPlan:
    planner, chosen = Planner(index, residents, options, budget), selected(index, among, "among")
    forest, inventories = index.forest, Inventories.of(index)
    in_use = forest.holding(inventories.rows[inventories.columns.used > 0])
    receiving = planner.destinations & (in_use | ~chosen if options.to else in_use & chosen)
    # A host with a sharing provider serves others, even when it has no consumer of its own.
    candidates = np.flatnonzero(chosen & in_use & ~forest.holding(forest.sharing.nonzero()[0]))
    host_count = len(np.union1d(candidates, np.flatnonzero(receiving)))

    costs = cost_of_emptying(inventories, receiving, few_moves=options.max_moves is not None)
    likely = np.zeros(len(costs))
    if move_program.MOST_HOSTS // 2 < host_count <= _MOST_HOSTS_FOR_LINEAR_PROGRAM:
        likely = share_emptied(planner, _emptiable(planner, candidates.tolist()), receiving)
    order = candidates.take(np.lexsort((costs.take(candidates), -likely.take(candidates))))
    steps, truncated = _host_by_host(planner, order, receiving.copy(), likely)

    best = _checked(planner, steps)
    if host_count <= move_program.MOST_HOSTS:
        solved = _checked(planner, _solved(planner, candidates, receiving))
        best = max(best, solved, key=lambda each: (len(_hosts_left(each)), -len(each.steps)))
    emptied = sorted(map(best.named, _hosts_left(best)), key=lambda host: host.name or "")
    return ConsolidationPlan(moves=best.moves(), emptied=emptied, truncated=truncated)


def _emptiable(planner: Planner, trees: Sequence[int]) -> dict[int, list[Workload]]:
    """The consumers of those hosts on which all may move, and are on no other host."""
    return {
        tree: workloads
        for tree, workloads in planner.residents(trees).items()
        if workloads
        and not any(map(planner.obstacle, workloads))
        and all(Source(planner.cloud, w.allocations).hosts == (tree,) for w in workloads)
    }


def _in_turn(planner: Planner, order: Numbers) -> Iterator[tuple[int, list[Workload]]]:
    for start in range(0, len(order), _HOSTS_READ_AT_ONCE):
        hosts = _emptiable(planner, order[start : start + _HOSTS_READ_AT_ONCE].tolist()).items()
        is_limited = planner.options.max_moves is not None
        yield from sorted(hosts, key=lambda host: len(host[1])) if is_limited else hosts


def _host_by_host(planner: Planner, order: Numbers, receiving: Mask, likely: Floats) -> _Draft:
    """A host that was to receive consumers can be emptied too. They then go elsewhere."""
    arrivals: dict[int, list[Workload]] = defaultdict(list)
    most, too_large = planner.options.max_moves, 0
    penalty = likely * _PENALTY_FOR_LIKELY_EMPTIED if likely.any() else None
    for tree, workloads in _in_turn(planner, order):
        if planner.budget.spent or too_large == _HOSTS_READ_AT_ONCE:
            return _Draft(list(planner.steps.values()), truncated=True)
        if most is not None and len(planner.steps) + len(workloads) > most:
            too_large += 1
            continue
        trial, movers, others = planner.fork(), [*workloads, *arrivals[tree]], receiving.copy()
        others[tree] = False
        undo(trial, arrivals[tree])
        steps = trial.find(movers, others, thorough=False, penalty=penalty).steps
        if len(steps) == len(movers):
            trial.apply(steps)
            planner, receiving = trial, others
            for step in steps:
                arrivals[step.tree].append(step.workload)
    return _Draft(list(planner.steps.values()), truncated=bool(too_large) or planner.budget.spent)


def _solved(planner: Planner, candidates: Numbers, receiving: Mask) -> list[Step]:
    on_host, moves = _emptiable(planner, candidates.tolist()), MoveProgram(planner, waves=1)
    everyone = each_once(on_host)
    if not moves.add_moves(everyone, receiving):
        return []
    # One more host is worth more than all moves together.
    emptied = {tree: moves.program.variable(gain=2 * len(everyone) + 1) for tree in on_host}
    for tree, workloads in on_host.items():
        for workload in workloads:
            moves.program.require({**moves.leaves[workload.uuid], emptied[tree]: -1}, 0, 0)
    for option in moves.options:
        if option.step.tree in emptied:
            moves.program.require({option.variable: 1, emptied[option.step.tree]: 1}, most=1)
    values, _ = moves.solve({})
    return moves.steps(values) if values else []


def _checked(start: Planner, steps: list[Step]) -> Planner:
    """With the steps in a legal order. If one has no such place, its host keeps everybody."""
    while True:
        planner = replayed(start, steps)
        kept = _sources(start, (step for step in steps if step.workload.uuid not in planner.steps))
        if not kept:
            return planner
        steps = [step for step in steps if kept.isdisjoint(_sources(start, [step]))]


def _hosts_left(planner: Planner) -> set[int]:
    return _sources(planner, planner.steps.values())


def _sources(planner: Planner, steps: Iterable[Step]) -> set[int]:
    return {Source(planner.cloud, step.workload.allocations).hosts[0] for step in steps}
