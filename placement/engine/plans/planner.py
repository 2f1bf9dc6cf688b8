"""What every plan is made with: the cloud as planned so far, and the legal moves from there."""

import copy
import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask
from placement.engine.index.hosts import is_host, selected, trees_called
from placement.engine.index.index import Index
from placement.engine.place.attempts import place_most
from placement.engine.place.demand import Demand
from placement.engine.place.greedy import in_turn
from placement.engine.place.moves import MoveRules, with_group
from placement.engine.place.placer import Placer
from placement.engine.place.source import Source
from placement.engine.plans.waves import Step, in_waves
from placement.engine.rules import HostFilter, open_hosts
from placement.engine.rules.groups import GroupPlaces, GroupRules, group_rules
from placement.engine.scenario import Scenario
from placement.model.budget import Budget
from placement.model.claim import excess
from placement.model.consumer import Allocations
from placement.model.plan import Move, Named, Obstacle, PlanOptions, Residents
from placement.model.rules import ConsumerGroup, Workload

_STEPS_PER_CONSUMER = 30


class Found(NamedTuple):
    steps: list[Step]
    """They fit together, while all their sources are still held."""
    proven: bool
    """No more of the consumers can be moved at this point."""


class Planner:
    """`find` proposes moves and `apply` makes them. To try something out, `fork` it first."""

    def __init__(
        self, index: Index, residents: Residents, options: PlanOptions, budget: Budget
    ) -> None:
        self.cloud, self.options, self.budget = Scenario(index), options, budget
        self.rules = MoveRules(
            self.cloud.fork(),
            lossless=bool(options.lossless),
            allow=options.allow,
            leaves_zone=bool(options.to),
        )
        self.steps: dict[str, Step] = {}
        """By consumer, in the order in which they were applied."""
        self._to = (HostFilter("`to`", selected(index, options.to, "to")),) if options.to else ()
        self.destinations = self._to[0].allows.copy() if self._to else is_host(index)
        """By tree: the enabled hosts that the plan may move consumers to."""
        self.destinations &= open_hosts(self.cloud)
        self._preferred = options.prefer and selected(index, options.prefer, "prefer")
        self._avoided = {u: trees_called(index, h, "avoid") for u, h in options.avoid.items()}
        self._reader = residents
        self._residents: dict[int, list[Workload]] = {}
        self._groups: dict[str, GroupPlaces] = {}

    def fork(self) -> "Planner":
        twin = copy.copy(self)
        twin.cloud, twin.steps = self.cloud.fork(), self.steps.copy()
        return twin

    def placer(self) -> Placer:
        """On a fork of the cloud as planned. The same cloud always gives the same plan."""
        return Placer(self.cloud.fork(), self.options.strategy, self.budget, seed=len(self.steps))

    def residents(self, trees: Iterable[int]) -> dict[int, list[Workload]]:
        """Who held anything on each of these trees before the plan. They are read only once."""
        trees, known = list(trees), self._residents
        if new := {tree: list[Workload]() for tree in trees if tree not in known}:
            read = self._reader.on_hosts([self.cloud.host(tree).uuid for tree in new])
            row_of, tree_of = self.cloud.index.row_of, self.cloud.forest.tree_of
            for _, workload in sorted(read.items()):
                for tree in {tree_of.item(row_of[uuid]) for uuid in workload.allocations}:
                    if tree in new:
                        new[tree].append(workload)
            known |= new
        return {tree: known[tree] for tree in trees}

    def obstacle(self, workload: Workload) -> Obstacle | None:
        """Why it may not be moved, wherever there is room."""
        if workload.move or workload.is_migrating:
            return Obstacle.MOVING
        if workload.uuid in self.options.keep:
            return Obstacle.KEPT
        return Obstacle.PINNED if workload.rules.pinned else None

    def demands(
        self,
        workloads: Sequence[Workload],
        avoided: frozenset[int] | None = None,
        rules: MoveRules | None = None,
    ) -> list[Demand]:
        """For consumers that move at the same time. Each avoids its own host, or else `avoided`."""
        of_groups, demands = self.group_rules(workloads), []
        shared: dict[Demand, Demand] = {}
        for workload in workloads:
            source = Source(self.cloud, workload.allocations)
            left = frozenset(source.hosts) if avoided is None else avoided
            demand = (rules or self.rules).demand(workload, source, left)
            if self._to:
                demand = shared.setdefault(demand, with_group(demand, (self._to, ())))
            if trees := self._avoided.get(workload.uuid):
                allows = np.ones_like(self.destinations)
                allows[list(trees)] = False
                demand = with_group(demand, ((HostFilter("`avoid`", allows),), ()))
            demands.append(with_group(demand, of_groups.get(workload.uuid)))
        self.budget.spend(_STEPS_PER_CONSUMER * len(workloads))
        return demands

    def group_rules(
        self, workloads: Sequence[Workload], *, are_lost: bool = False
    ) -> dict[str, GroupRules]:
        """By consumer. Those that `are_lost` no longer hold their old places."""
        movers: dict[ConsumerGroup, list[str]] = {}
        for workload in workloads:
            if workload.rules.group:
                movers.setdefault(workload.rules.group, []).append(workload.uuid)
        self.read_groups(group.name for group in movers)
        found: dict[str, GroupRules] = {}
        for group, uuids in movers.items():
            hosts = self.group_hosts(group)
            for uuid in uuids if are_lost else ():
                hosts.pop(uuid, None)
            places = self._groups[group.name]._replace(hosts=hosts)
            self.budget.spend(len(hosts))
            # Members that must lie together go in one wave, or else one by one.
            fit_a_wave = len(uuids) <= (self.options.max_parallel or len(uuids))
            singly = group.affinity.together and not fit_a_wave
            for some in [[uuid] for uuid in uuids] if singly else [uuids]:
                found |= group_rules(self.cloud, group, places, some)
        return found

    def group_hosts(self, group: ConsumerGroup) -> dict[str, int]:
        """The tree of each member, as planned so far."""
        self.read_groups([group.name])
        hosts = self._groups[group.name].hosts
        return {u: self.steps[u].tree if u in self.steps else hosts[u] for u in hosts}

    def read_groups(self, names: Iterable[str]) -> None:
        if new := {name: GroupPlaces({}, []) for name in names if name not in self._groups}:
            for member in self._reader.in_groups(new).values():
                if member.rules.group and member.rules.group.name in new:
                    new[member.rules.group.name].add(self.cloud, member)
            self._groups |= new

    def find(
        self,
        workloads: Sequence[Workload],
        within: Mask | None = None,
        avoided: frozenset[int] | None = None,
        *,
        thorough: bool = True,
        penalty: Floats | None = None,
    ) -> Found:
        """Legal moves for as many of these as can be. Those that may not move are passed over.

        A `thorough` search turns to the solver when taking them in turn leaves some behind.
        `penalty` is by tree. Below 1, it counts for less than anything that a consumer would lose.
        """
        movers = [w for w in workloads if not (self.obstacle(w) or w.uuid in self.steps)]
        demands = self.demands(movers, avoided)
        if within is not None:
            narrowing: GroupRules = (HostFilter("", within),), ()
            narrowed = {demand: with_group(demand, narrowing) for demand in demands}
            demands = [narrowed[demand] for demand in demands]
        if isinstance(self._preferred, np.ndarray):
            penalty = 0.5 * ~self._preferred + (0 if penalty is None else penalty / 2)
        if penalty is not None:
            penalised = {
                d: dataclasses.replace(d, penalty=penalty + (0 if d.penalty is None else d.penalty))
                for d in demands
            }
            demands = [penalised[demand] for demand in demands]
        for name in {name for w in movers for held in w.allocations.values() for name in held}:
            self.cloud.sums(name)  # Here, so that every fork has them.
        if thorough:
            offers, proven = place_most(self.placer(), demands)
        else:
            offers = dict(in_turn(self.placer(), demands, go_on=True).offers)
            proven = len(offers) == len(demands)
        batch = len(self.steps)
        steps = [Step(movers[n], demands[n], offers[n], batch) for n in sorted(offers)]
        return Found(steps, proven)

    def apply(self, steps: Iterable[Step]) -> None:
        """Take the new places and free the old ones. Give it all that one `find` found, or whole
        units of that: members that must lie together cannot be moved apart."""
        for step in steps:
            old, new = step.workload.allocations, step.offer.allocations
            self.cloud.take(excess(new, old))
            self.cloud.free(excess(old, new))
            self.steps[step.workload.uuid] = step

    def moves(self, start: Scenario | None = None) -> list[Move]:
        """All that has been applied, in waves. `start` is the cloud before them, and is used up."""
        start = start or Scenario(self.cloud.index)
        waves = in_waves(start, self.steps.values(), self.options.max_parallel)
        return [self.move(step, wave) for wave, steps in enumerate(waves, 1) for step in steps]

    def move(self, step: Step, wave: int = 1, rules: MoveRules | None = None) -> Move:
        workload, offer = step.workload, step.offer
        source = Source(self.cloud, workload.allocations)
        mappings, loses, method, unknown = (rules or self.rules).outcome(workload, source, offer)
        return Move(
            *self.resident(workload),
            host=self.named(offer.tree),
            allocations=offer.allocations,
            mappings=mappings,
            query=offer.request.text,
            loses=loses,
            method=method,
            unknown=unknown,
            wave=wave,
        )

    def resident(self, workload: Workload) -> tuple[str, str | None, Named, Allocations]:
        """The fields of a `Resident`."""
        host = self.named(Source(self.cloud, workload.allocations).hosts[0])
        return workload.uuid, workload.name, host, workload.allocations

    def named(self, tree: int) -> Named:
        host = self.cloud.host(tree)
        return Named(host.uuid, host.name)


def each_once(residents: Mapping[int, Sequence[Workload]]) -> list[Workload]:
    """A consumer may be on several trees."""
    return list({w.uuid: w for workloads in residents.values() for w in workloads}.values())
