"""Every move that a small cloud allows, as an integer program to which a plan adds its goal."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.place.offers import Offer, Offers
from placement.engine.place.source import Source
from placement.engine.plans.cells import Cell, by_cell
from placement.engine.plans.planner import Planner, ProposedMove
from placement.engine.rules.groups import GroupAffinity, affinity_of
from placement.engine.solver.integer_program import IntegerProgram, Solution
from placement.model.consumer import Allocations
from placement.model.promises import Period, covers
from placement.model.rules import ConsumerGroup, Workload

# Beyond these sizes the solver rarely finishes within a plan's bound.
MOST_HOSTS, _MOST_CONSUMERS, _MOST_VARIABLES = 24, 80, 4000
STEPS_TO_SOLVE = 2_000_000

Terms = dict[int, float]


class _Option(NamedTuple):
    step: ProposedMove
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
        self._starts: set[float] = set()
        """Of the movers that have periods. Each may begin a peak wherever it goes."""

    def add_moves(self, workloads: Sequence[Workload]) -> bool:
        """False if there are too many to solve."""
        if not self._waves:
            return True
        if len(workloads) > _MOST_CONSUMERS:
            return False
        planner = self._planner
        for workload in (w for w in workloads if planner.may_move([w])):
            if period := planner.cloud.period_of(workload.uuid):
                self._starts.add(period[0])
            for step, dislike in self._places(workload):
                for wave in range(self._waves):
                    # What all movers dislike, and their lateness, weigh less than one move.
                    cost = 1 + (dislike + wave / self._waves) / (2 * len(workloads) + 2)
                    variable = self.program.variable(gain=-cost)
                    self.options.append(_Option(step, wave, variable))
                    self.leaves[workload.uuid][variable] = 1
                if len(self.options) > _MOST_VARIABLES:
                    return False
            self.program.require(self.leaves[workload.uuid], most=1)
        self.program.require({each.variable: 1 for each in self.options}, most=planner.moves_left)
        return not planner.budget.spent

    def add_eviction(self, workload: Workload, variable: int) -> None:
        """The variable says that the consumer ends before the first wave."""
        self._ends.append((variable, workload))
        self.program.require({**self.leaves[workload.uuid], variable: 1}, most=1)

    def solve(self, places: Mapping[int, Offer], *, are_held: bool) -> Solution:
        """`places` has what some other variables take, for each unit, after the last wave.

        If they `are_held`, no move may count on that room before then.
        """
        planner = self._planner
        self._require_room(places, are_held)
        for group in dict.fromkeys(option.step.workload.rules.group for option in self.options):
            binds = group and (planner.lossless or not group.soft)
            if group and binds and (affinity := affinity_of(planner.cloud, group)):
                self._require_affinity(group, affinity)
        return self.program.maximise(planner.budget.share(STEPS_TO_SOLVE))

    def wishes(self, values: Sequence[int]) -> list[list[ProposedMove]]:
        units: list[list[ProposedMove]] = []
        for wave in range(self._waves):
            chosen = (o.step for o in self.options if o.wave == wave and values[o.variable])
            wishes = {wish.workload.uuid: wish for wish in chosen}
            for unit in self._planner.units((each.workload for each in wishes.values()), far=True):
                units.append([wishes[workload.uuid] for workload in unit])
        return units

    def _places(self, workload: Workload) -> Iterator[tuple[ProposedMove, float]]:
        """Where it could go if there were room, and how much it dislikes that, from 0 to 1."""
        planner = self._planner
        (demand,) = planner.demands([workload], with_groups=False)
        vacant, seen = demand.view_of(planner.cloud.vacant()), set[Hashable]()
        trees = np.flatnonzero(demand.allowed(vacant) & planner.destinations)
        kept_pools = None
        for rank, variant in enumerate(demand.variants):
            # It gives up a pool only if no host that reaches it has room.
            if kept_pools not in (None, variant.pools):
                break
            for offer in Offers(vacant, variant, planner.budget, in_any_order=True).every(trees):
                if planner.cloud.has_room(demand.growth(offer.allocations), demand.period):
                    kept_pools = variant.pools
                if (key := identity(offer)) not in seen:
                    seen.add(key)
                    penalty = 0 if demand.penalty is None else demand.penalty[offer.tree]
                    dislike = (rank + penalty / (penalty + 1)) / len(demand.variants)
                    yield ProposedMove(workload, offer.tree, offer), dislike

    def _require_room(self, places: Mapping[int, Offer], are_held: bool) -> None:
        changes: dict[Cell, list[tuple[int, int, int]]] = defaultdict(list)
        period_of = self._planner.cloud.period_of
        for (workload, _, offer), wave, variable in self.options:
            assert offer
            change = self._cells(offer.allocations, period_of(workload.uuid))
            change.subtract(self._cells(workload.allocations, period_of(workload.uuid)))
            for cell, amount in change.items():
                changes[cell].append((variable, wave, amount))
        for variable, workload in self._ends:
            for cell, amount in self._cells(workload.allocations, period_of(workload.uuid)).items():
                changes[cell].append((variable, -1, -amount))
        held: dict[Cell, dict[int, int]] = defaultdict(dict)
        for variable, offer in places.items():
            for cell, amount in self._cells(offer.allocations).items():
                changes[cell].append((variable, self._waves, amount))
                held[cell][variable] = amount
        for cell, each in changes.items():
            self._limit(each, cell.free_in(self._planner.cloud), held[cell] if are_held else {})

    def _cells(self, allocations: Allocations, period: Period | None = None) -> Counter[Cell]:
        cells, cloud = Counter[Cell](), self._planner.cloud
        for cell, amount in by_cell(allocations).items():
            times = cell.over_time(cloud, self._starts)
            cells.update({each: amount for each in times if covers(period, each.time)})
        if cloud.slots is not None:
            cells.update(map(Cell.of_slots, Source(cloud, allocations).hosts))
        return cells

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

    def _limit(
        self, changes: Sequence[tuple[int, int, int]], free: int, held: Mapping[int, int] = {}
    ) -> None:
        """Each change is a variable, a wave and an amount. What is freed counts a wave later."""
        for now in {wave for _, wave, amount in changes if amount > 0}:
            net: Terms = defaultdict(float)
            for variable, wave, amount in changes:
                if wave < now or (wave == now and amount > 0):
                    net[variable] += amount
            early = held if now < self._waves else {}
            if free >= 0 and not early:
                self.program.require(net, most=free)
                continue
            # What is over-committed may stay so, as long as nothing arrives.
            takes = self.program.variable()
            arriving = {v: 1 for v, wave, n in changes if wave == now and n > 0}
            self.program.require({**arriving, takes: -self.program.greatest(arriving)}, most=0)
            earlier = sum(n for _, wave, n in changes if wave < now and n > 0)
            earlier += sum(n * self.program.greatest([v]) for v, n in early.items())
            self.program.require({**net, **early, takes: earlier - free}, most=earlier)


def identity(offer: Offer) -> Hashable:
    """Equal for offers that differ only in which request group took what."""
    return offer.tree, frozenset(by_cell(offer.allocations).items())
