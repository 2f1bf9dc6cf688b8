"""Every move that a small cloud allows, as an integer program to which a plan adds its goal."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.place.offers import Offer, Offers
from placement.engine.place.source import Source
from placement.engine.plans.planner import Planner
from placement.engine.plans.waves import Step
from placement.engine.rules.groups import GroupAffinity, affinity_of
from placement.engine.solver.integer_program import IntegerProgram
from placement.model.consumer import Allocations
from placement.model.rules import ConsumerGroup, Workload

# Beyond these sizes the solver rarely finishes within a plan's bound.
MOST_HOSTS, _MOST_CONSUMERS, _MOST_VARIABLES = 24, 80, 4000
STEPS_TO_SOLVE = 2_000_000

Terms = dict[int, float]


class Cell(NamedTuple):
    """One inventory."""

    provider: str
    resource_class: str


def by_cell(allocations: Allocations) -> Counter[Cell]:
    return Counter({Cell(u, c): n for u, held in allocations.items() for c, n in held.items()})


class _Option(NamedTuple):
    step: Step
    wave: int
    variable: int


class MoveProgram:
    """A variable says that one consumer goes to one place in one wave. Each move costs about 1."""

    def __init__(self, planner: Planner, waves: int) -> None:
        self.program = IntegerProgram()
        self.leaves: dict[str, Terms] = defaultdict(dict)
        """By consumer: a sum that is 1 if it moves."""
        self.options: list[_Option] = []
        self._planner, self._waves = planner, waves
        self._ends: list[tuple[int, Workload]] = []

    def add_moves(self, workloads: Sequence[Workload], within: Mask) -> bool:
        """False if there are too many to solve."""
        if len(workloads) > _MOST_CONSUMERS:
            return False
        planner = self._planner
        for workload in (w for w in workloads if not planner.obstacle(w)):
            for step, dislike in self._places(workload, within):
                for wave in range(self._waves):
                    # What all movers dislike, and their lateness, weigh less than one move.
                    cost = 1 + (dislike + wave / self._waves) / (2 * len(workloads) + 2)
                    variable = self.program.variable(gain=-cost)
                    self.options.append(_Option(step, wave, variable))
                    self.leaves[workload.uuid][variable] = 1
                if len(self.options) > _MOST_VARIABLES:
                    return False
            self.program.require(self.leaves[workload.uuid], most=1)
        if planner.options.max_moves is not None:
            every = {option.variable: 1 for option in self.options}
            self.program.require(every, most=planner.options.max_moves)
        return not planner.budget.spent

    def add_eviction(self, workload: Workload, variable: int) -> None:
        """The variable says that the consumer ends before the first wave."""
        self._ends.append((variable, workload))
        self.program.require({**self.leaves[workload.uuid], variable: 1}, most=1)

    def solve(self, finally_taken: Mapping[int, Allocations]) -> tuple[list[int] | None, bool]:
        """The values, and whether they are proven the best.

        `finally_taken` has what some other variables take, for each unit, after the last wave.
        """
        self._require_room(finally_taken)
        for group in dict.fromkeys(option.step.workload.rules.group for option in self.options):
            if group and not group.soft and (affinity := affinity_of(self._planner.cloud, group)):
                self._require_affinity(group, affinity)
        return self.program.maximise(self._planner.budget.share(STEPS_TO_SOLVE))

    def steps(self, values: Sequence[int]) -> list[Step]:
        chosen = [option for option in self.options if values[option.variable]]
        return [option.step for option in sorted(chosen, key=lambda option: option.wave)]

    def _places(self, workload: Workload, within: Mask) -> Iterator[tuple[Step, float]]:
        """Where it could go if there were room, and how much it dislikes that, from 0 to 1."""
        planner, source = self._planner, Source(self._planner.cloud, workload.allocations)
        demand = planner.rules.demand(workload, source, frozenset(source.hosts))
        vacant, seen = demand.view_of(planner.cloud.vacant()), set[Hashable]()
        trees = np.flatnonzero(demand.allowed(vacant) & within)
        kept_pools = None
        for rank, variant in enumerate(demand.variants):
            # It gives up a pool only if no host that reaches it has room.
            if kept_pools not in (None, variant.pools):
                break
            for offer in Offers(vacant, variant, planner.budget).every(trees):
                if planner.cloud.has_room(demand.growth(offer.allocations)):
                    kept_pools = variant.pools
                if (key := identity(offer)) not in seen:
                    seen.add(key)
                    penalty = 0 if demand.penalty is None else demand.penalty[offer.tree]
                    dislike = (rank + penalty / (penalty + 1)) / len(demand.variants)
                    yield Step(workload, demand, offer, 0), dislike

    def _require_room(self, finally_taken: Mapping[int, Allocations]) -> None:
        changes: dict[Cell, list[tuple[int, int, int]]] = defaultdict(list)
        for step, wave, variable in self.options:
            change = by_cell(step.offer.allocations)
            change.subtract(by_cell(step.workload.allocations))
            for cell, amount in change.items():
                changes[cell].append((variable, wave, amount))
        for variable, workload in self._ends:
            for cell, amount in by_cell(workload.allocations).items():
                changes[cell].append((variable, -1, -amount))
        for variable, allocations in finally_taken.items():
            for cell, amount in by_cell(allocations).items():
                changes[cell].append((variable, self._waves, amount))
        for cell, each in changes.items():
            self._limit(each, self._planner.cloud.free_on(*cell))

    def _require_affinity(self, group: ConsumerGroup, affinity: GroupAffinity) -> None:
        hosts = self._planner.group_hosts(group)
        homes = {uuid: set(affinity.domains(tree)) for uuid, tree in hosts.items()}
        options = [option for option in self.options if option.step.workload.uuid in homes]
        eligible = affinity.eligible()
        self.program.require({o.variable: 1 for o in options if not eligible[o.step.tree]}, most=0)
        changes: dict[Hashable, list[tuple[int, int, int]]] = defaultdict(list)
        leaving: dict[Hashable, dict[str, Terms]] = defaultdict(lambda: {u: {} for u in homes})
        for step, wave, variable in options:
            old, new = homes[step.workload.uuid], set(affinity.domains(step.tree))
            for domain in old ^ new:
                changes[domain].append((variable, wave, 1 if domain in new else -1))
            if old.isdisjoint(new):
                leaving[wave, frozenset(new)][step.workload.uuid][variable] = 1
        if affinity.together:
            # Members leave their domain all at once, and for the same one.
            for first, *others in (members.values() for members in leaving.values()):
                for other in others:
                    self.program.require({**first, **dict.fromkeys(other, -1)}, 0, 0)
        else:
            # A domain is like an inventory with room for one member.
            for domain, each in changes.items():
                self._limit(each, affinity.limit - sum(domain in home for home in homes.values()))

    def _limit(self, changes: Sequence[tuple[int, int, int]], free: int) -> None:
        """Each change is a variable, a wave and an amount. What is freed counts a wave later."""
        for now in {wave for _, wave, amount in changes if amount > 0}:
            net = {v: n for v, wave, n in changes if wave < now or (wave == now and n > 0)}
            if free >= 0:
                self.program.require(net, most=free)
                continue
            # What is over-committed may stay so, as long as nothing arrives.
            takes = self.program.variable()
            arriving = {v: 1 for v, wave, n in changes if wave == now and n > 0}
            self.program.require({**arriving, takes: -self.program.greatest(arriving)}, most=0)
            earlier = sum(n for _, wave, n in changes if wave < now and n > 0)
            self.program.require({**net, takes: earlier - free}, most=earlier)


def identity(offer: Offer) -> Hashable:
    """Equal for offers that differ only in which request group took what."""
    return offer.tree, frozenset(by_cell(offer.allocations).items())
