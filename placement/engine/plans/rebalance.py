"""Relieve over-committed providers, and then make the fullest hosts less full.

Each step lowers one host's fullness by at least `min_gain`, and leaves the hosts that receive its
consumers no fuller than that new level. A later step may send a moved consumer elsewhere, or back
home. The plan ends when no such step is left, so planning again after it finds nothing to undo.
"""

import copy
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from placement.engine.arrays import Floats, Mask
from placement.engine.index.hosts import is_host, selected
from placement.engine.index.index import Index
from placement.engine.place.source import Source
from placement.engine.plans.move_program import Cell, by_cell
from placement.engine.plans.planner import Planner
from placement.engine.plans.revising import inseparable, replayed, undo
from placement.engine.plans.stranding import why_stranded
from placement.engine.reports.inventories import Inventories
from placement.engine.reports.usage import TreeUsage
from placement.engine.rules import HostFilter
from placement.engine.scenario import Scenario
from placement.model.budget import Budget
from placement.model.claim import Strategy
from placement.model.consumer import Allocations
from placement.model.limits import Limits
from placement.model.plan import Obstacle, PlanOptions, RebalancePlan, Residents
from placement.model.rules import Workload
from placement.model.selection import Selection

_HOSTS_READ_AT_ONCE = 64
# Fullness is shown to four places.
_LEAST_GAIN, _ROUNDING = 1e-4, 1e-9
# Both are less than the penalty for losing a trait, aggregate or pool, which matters more.
_PENALTY_FOR_FULLNESS, _PENALTY_FOR_TOO_FULL = 0.4, 0.95
_STEPS_PER_UNIT, _TREES_PER_STEP = 200, 40

Unit = Sequence[Workload]
"""Consumers that must share a host, and so move together. Most units are one consumer."""


def plan_rebalance(
    index: Index,
    residents: Residents,
    budget: Budget,
    among: Selection,
    min_gain: float,
    options: PlanOptions,
    limits: Limits,
) -> RebalancePlan:
    # A tenth is kept back, to say why an over-commit is left.
    start = Planner(index, residents, options, budget.share(budget.left * 9 // 10))
    chosen, inventories = selected(index, among, "among") & is_host(index), Inventories.of(index)
    over, fullness = _over_committed(inventories, chosen), TreeUsage(inventories).fullness()
    balancer = _Balancer(start.fork(), fullness.copy(), chosen, max(min_gain, _LEAST_GAIN))

    balancer.relieve(over)
    # Lowering one host can make room for another, or for relieving an over-commit.
    while balancer.lower_each():
        balancer.relieve(over)

    cause = Obstacle.BOUND if start.budget.spent else None
    if balancer.hit_max_moves:
        cause = Obstacle.MAX_MOVES
    planner = replayed(start, balancer.planner.steps.values())
    planner.budget, after = budget, fullness.copy()
    for step in planner.steps.values():
        for tree in (step.tree, *Source(planner.cloud, step.workload.allocations).hosts):
            after[tree] = _fullness(planner.cloud, tree)
    left = {
        workload.uuid: workload
        for cell, tree in over.items()
        if planner.cloud.free_on(*cell) < 0
        for workload in planner.residents([tree])[tree]
        if cell in by_cell(workload.allocations) and workload.uuid not in planner.steps
    }
    within = None if options.to else HostFilter("`among`", chosen)
    return RebalancePlan(
        moves=planner.moves(),
        stranded=list(why_stranded(planner, list(left.values()), None, cause, limits, within)),
        truncated=cause is not None,
        before=round(float(fullness[chosen].max(initial=0)), 4),
        after=round(float(after[chosen].max(initial=0)), 4),
    )


def _over_committed(inventories: Inventories, hosts: Mask) -> dict[Cell, int]:
    """Each with its tree, the worst first."""
    columns, trees = inventories.columns, inventories.trees
    entries = np.flatnonzero((columns.used > np.maximum(columns.capacity, 0)) & hosts.take(trees))
    shares = columns.used.take(entries) / np.maximum(columns.capacity.take(entries), 1)
    over = {}
    for entry in entries.take((-shares).argsort(kind="stable")):
        state = inventories.index.state(inventories.rows[entry])
        name = inventories.names[inventories.classes[entry]]
        if state.inventories[name].is_over_committed(state.used[name]):
            over[Cell(state.provider.uuid, name)] = int(trees[entry])
    return over


def _shares(cloud: Scenario, tree: int, without: Mapping[str, int] = {}) -> dict[str, float]:
    """By class, the share of a host that is in use, as `TreeUsage` counts it."""
    used, capacity = Counter({name: -amount for name, amount in without.items()}), Counter[str]()
    for row in cloud.forest.members_of(tree).tolist():
        for name, inventory in cloud.index.state(row).inventories.items():
            used[name] += cloud.inventory(name).used.item(row)
            capacity[name] += inventory.capacity
    return {
        n: used[n] / whole if whole > 0 else float(used[n] > 0) for n, whole in capacity.items()
    }


def _fullness(cloud: Scenario, tree: int, without: Mapping[str, int] = {}) -> float:
    return max(_shares(cloud, tree, without).values(), default=0.0)


class _Balancer:
    def __init__(self, planner: Planner, fullness: Floats, hosts: Mask, min_gain: float) -> None:
        self.planner, self._fullness = planner, fullness
        self._hosts, self._min_gain = hosts, min_gain
        self._receiving = planner.destinations & (True if planner.options.to else hosts)
        self.hit_max_moves = False
        self._arrivals: dict[int, dict[str, Workload]] = {}
        """All that were ever sent to each host, even in an attempt that was given up."""
        self._unread = hosts.copy()

    @property
    def _must_stop(self) -> bool:
        return self.hit_max_moves or self.planner.budget.spent

    def relieve(self, over: Mapping[Cell, int]) -> None:
        """Move consumers off each over-committed inventory until it is within its capacity."""
        self.planner.residents(over.values())
        for cell, tree in over.items():
            stuck: list[Unit] = []
            while (excess := -self.planner.cloud.free_on(*cell)) > 0 and not self._must_stop:
                holders = [
                    (amount, unit)
                    for unit in self._units_on(tree)
                    if unit not in stuck
                    and (amount := sum(by_cell(self._held(w))[cell] for w in unit))
                ]
                if not holders:
                    break
                # The smallest that is enough by itself, or else the largest.
                _, unit = min(holders, key=lambda each: (each[0] < excess, abs(each[0] - excess)))
                if not self._move(unit, tree, ceiling=np.inf):
                    stuck.append(unit)

    def lower_each(self) -> bool:
        """Keep lowering the fullest host that has not failed yet. True if any was lowered."""
        untried, progress = self._hosts.copy(), False
        while untried.any() and not self._must_stop:
            tree = int(np.where(untried, self._fullness, -1).argmax())
            ceiling = _fullness(self.planner.cloud, tree) - self._min_gain + _ROUNDING
            if self._fullness[self._receiving | self._hosts].min() > ceiling + _LEAST_GAIN:
                break
            if self._unread[tree]:
                fullest = np.where(self._unread, -self._fullness, 1).argsort()[:_HOSTS_READ_AT_ONCE]
                self.planner.residents(fullest[self._unread[fullest]].tolist())
                self._unread[fullest] = False
            trial = self._fork()
            # What fits within `max_moves` is kept, and the next plan goes on from there.
            if trial._lower(tree, ceiling) or trial.hit_max_moves:
                self.planner, self._fullness = trial.planner, trial._fullness
                self.hit_max_moves, progress = trial.hit_max_moves, True
            else:
                untried[tree] = False
        return progress

    def _fork(self) -> "_Balancer":
        twin = copy.copy(self)
        twin.planner, twin._fullness = self.planner.fork(), self._fullness.copy()
        return twin

    def _lower(self, tree: int, ceiling: float) -> bool:
        while _fullness(self.planner.cloud, tree) > ceiling:
            units = self._most_helpful_first(tree, ceiling)
            if not any(self._move(unit, tree, ceiling) for unit in units):
                return False
        return True

    def _most_helpful_first(self, tree: int, ceiling: float) -> Iterator[Unit]:
        """By how full the fuller of the two hosts would be after the move."""
        cloud, ranked = self.planner.cloud, list[tuple[float, int, int, Unit]]()
        too_full = {name for name, share in _shares(cloud, tree).items() if share > ceiling}
        by_size: dict[frozenset[tuple[str, int]], list[list[Workload]]] = {}
        for unit in self._units_on(tree):
            if not too_full.isdisjoint(amounts := self._amounts(unit, tree)):
                by_size.setdefault(frozenset(amounts.items()), []).append(unit)
        for size, units in by_size.items():
            elsewhere = self._fullness_with(dict(size)).min(where=self._receiving, initial=np.inf)
            outcome = max(elsewhere, _fullness(cloud, tree, dict(size)))
            for unit in units:
                # One that has arrived here may go home, even if its home takes nobody else.
                if elsewhere <= ceiling or unit[0].uuid in self.planner.steps:
                    ranked.append((outcome, len(unit), len(ranked), unit))
        return (unit for *_, unit in sorted(ranked) if not self._must_stop)

    def _move(self, unit: Unit, tree: int, ceiling: float) -> bool:
        """Off this tree, to a host that is then no fuller than `ceiling`."""
        trial, has_arrived = self.planner.fork(), unit[0].uuid in self.planner.steps
        undo(trial, unit)
        homes = Source(trial.cloud, unit[0].allocations).hosts
        touched = {tree, *homes}
        if not (has_arrived and self._may_stay_home(trial, unit, homes[0], ceiling)):
            within = self._receiving.copy()
            within[tree] = False
            penalty = self._penalty(self._amounts(unit, tree), ceiling)
            steps = trial.find(unit, within, thorough=False, penalty=penalty).steps
            trial.apply(steps)
            if len(steps) < len(unit) or _fullness(trial.cloud, steps[0].tree) > ceiling:
                return False
            most = trial.options.max_moves
            if most is not None and len(trial.steps) > most:
                self.hit_max_moves = True
                return False
            touched.add(steps[0].tree)
            self._arrivals.setdefault(steps[0].tree, {}).update((w.uuid, w) for w in unit)
        self.planner = trial
        for each in touched:
            self._fullness[each] = _fullness(trial.cloud, each)
        return True

    @staticmethod
    def _may_stay_home(trial: Planner, unit: Unit, home: int, ceiling: float) -> bool:
        cells = (cell for workload in unit for cell in by_cell(workload.allocations))
        filters = (each for rules in trial.group_rules(unit).values() for each in rules[0])
        return (
            _fullness(trial.cloud, home) <= ceiling
            and all(trial.cloud.free_on(*cell) >= 0 for cell in cells)
            and all(each.allows[home] for each in filters)
        )

    def _penalty(self, amounts: Mapping[str, int], ceiling: float) -> Floats:
        after = self._fullness_with(amounts)
        is_spread = self.planner.options.strategy is Strategy.SPREAD
        for_fullness = np.minimum(after, 1) * _PENALTY_FOR_FULLNESS * is_spread
        return np.where(after <= ceiling, for_fullness, _PENALTY_FOR_TOO_FULL)

    def _fullness_with(self, amounts: Mapping[str, int]) -> Floats:
        """By tree, if it took these amounts."""
        after = self._fullness
        self.planner.budget.spend(_STEPS_PER_UNIT + len(after) // _TREES_PER_STEP)
        for name, amount in amounts.items():
            capacity, free, in_pools, *_ = self.planner.cloud.sums(name)
            lacking = np.full(len(after), 0.0 if in_pools[0] else np.inf)
            shares = np.divide(capacity - free + amount, capacity, out=lacking, where=capacity > 0)
            after = np.maximum(after, shares)
        return after

    def _units_on(self, tree: int) -> list[list[Workload]]:
        planner, steps = self.planner, self.planner.steps
        stayed = (w for w in planner.residents([tree])[tree] if w.uuid not in steps)
        sent = self._arrivals.get(tree, {})
        arrived = (w for uuid, w in sent.items() if uuid in steps and steps[uuid].tree == tree)
        return [
            unit
            for unit in (*inseparable(stayed), *inseparable(arrived))
            if not any(map(planner.obstacle, unit)) and self._amounts(unit, tree)
        ]

    def _held(self, workload: Workload) -> Allocations:
        step = self.planner.steps.get(workload.uuid)
        return step.offer.allocations if step else workload.allocations

    def _amounts(self, unit: Unit, tree: int) -> Counter[str]:
        """What their leaving would free on this host."""
        amounts: Counter[str] = Counter()
        for source in (Source(self.planner.cloud, self._held(workload)) for workload in unit):
            for part in source.parts if tree in source.hosts else ():
                amounts.update(dict(part.amounts) if part.tree == tree else {})
        return amounts
