"""What every plan is made with. Only the planner makes moves, and it makes no illegal one.

A plan says who should move, and may say where. The planner asks `engine.rules` what each consumer
demands, knows who must stay and who moves together, and keeps to the plan's options.
"""

import copy
import dataclasses
import itertools
import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers, as_numbers, distinct
from placement.engine.index.hosts import is_host, selected, trees_called
from placement.engine.index.index import Index
from placement.engine.place.attempts import place_most
from placement.engine.place.demand import Demand, Variant, charged
from placement.engine.place.moves import MoveRules, Unmovable, with_group
from placement.engine.place.offers import Offer, Offers
from placement.engine.place.placer import Placer
from placement.engine.plans.residents import ResidentCache
from placement.engine.plans.waves import Step, in_waves
from placement.engine.rules import HostFilter, open_hosts
from placement.engine.rules.groups import GroupRules, group_rules
from placement.engine.rules.rule import Weight
from placement.engine.scenario import Scenario
from placement.model.consumer import Allocations
from placement.model.facts import Allow
from placement.model.limits import Budget
from placement.model.plan import Named, Obstacle, PlanOptions, Residents
from placement.model.rules import Affinity, ConsumerGroup, Workload

_STEPS_PER_CONSUMER = 30
# Consumers are placed so many at a time, so that the bound is noticed in a drain of thousands.
_MOST_AT_ONCE = 500
_LACKING = {
    Allow.DOWNTIME: Obstacle.NEEDS_DOWNTIME,
    Allow.EVACUATE: Obstacle.NEEDS_EVACUATION,
    None: Obstacle.IMMOVABLE,
}

Unit = Sequence[Workload]
"""Consumers that move together. Most units are one consumer."""


class ProposedMove(NamedTuple):
    """A move that a plan has worked out, for the planner to check and make."""

    workload: Workload
    tree: int
    offer: Offer | None = None
    """One that was made to the planner's demand, if it matters which providers it takes."""


class Planner:
    """To try something out, `fork` it first."""

    def __init__(
        self, index: Index, residents: Residents, options: PlanOptions, budget: Budget
    ) -> None:
        self.options, self.budget = options, budget
        self.cloud = Scenario(index)
        """As planned so far. Only the planner changes it."""
        self.residents = ResidentCache(self.cloud.fork(), residents)
        self.steps: dict[str, Step] = {}
        """By consumer, in the order in which they were made."""
        self.evicted: dict[str, Workload] = {}
        self.hit_max_moves = False
        self.destinations = is_host(index) & open_hosts(self.cloud)
        """By tree: the hosts that the plan may move consumers to."""
        self._start = self.cloud.fork()
        self._confined: tuple[HostFilter, ...] = ()
        if options.to:
            self.confine("`to`", selected(index, options.to, "to"))
        self._preferred: list[HostFilter] = []
        if options.prefer:
            self.prefer(selected(index, options.prefer, "prefer"))
        self._avoided = {u: trees_called(index, h, "avoid") for u, h in options.avoid.items()}
        self._rules_by_losslessness = {
            lossless: MoveRules(
                self._start, lossless=lossless, allow=options.allow, leaves_zone=bool(options.to)
            )
            for lossless in (False, True)
        }
        self.lossless = bool(options.lossless)
        self._narrowed: dict[Demand, Demand] = {}

    def fork(self, *, lossless: bool | None = None) -> "Planner":
        twin = copy.copy(self)
        twin.cloud, twin._start = self.cloud.fork(), self._start.fork()
        twin.steps, twin.evicted = self.steps.copy(), self.evicted.copy()
        twin.lossless = self.lossless if lossless is None else lossless
        return twin

    def unforced(self) -> "Planner":
        """A fork for moves that nothing forces. They lose nothing, unless the options allow it."""
        return self.fork(lossless=self.options.lossless is not False)

    def carried_out(self) -> "Planner":
        """A planner that starts where this one ends, so that its movers may move again."""
        twin = self.fork()
        twin.residents = self.residents.after(self.steps.values())
        twin._start, twin.steps, twin.hit_max_moves = twin.cloud.fork(), {}, False
        return twin

    def confine(self, name: str, hosts: Mask) -> None:
        """From now on, moves go only to these. `name` is what the user called them."""
        self._confined, self._narrowed = (*self._confined, HostFilter(name, hosts)), {}
        self.destinations = self.destinations & hosts

    def prefer(self, hosts: Mask) -> None:
        """From now on, moves go to these first."""
        self._preferred, self._narrowed = [HostFilter("`prefer`", hosts)], {}

    def evict(self, workloads: Iterable[Workload]) -> None:
        """They end before the first wave."""
        for workload in workloads:
            self.evicted[workload.uuid] = workload
            for cloud in (self.cloud, self._start):
                cloud.free(workload.allocations, cloud.period_of(workload.uuid))

    def reserve(self, allocations: Allocations, times: int = 1) -> None:
        """Keep movers out of this room from the first wave on, though others may still hold it."""
        self.cloud.take(allocations, times)
        self._start.take(allocations, times)

    # What may move, and where.

    @property
    def rules(self) -> MoveRules:
        return self._rules_by_losslessness[self.lossless]

    @property
    def moves_left(self) -> float:
        most = self.options.max_moves
        return math.inf if most is None else most - len(self.steps)

    def obstacle(self, workload: Workload) -> Obstacle | None:
        """Why it may not be moved, wherever there is room."""
        if workload.move or workload.is_migrating:
            return Obstacle.MOVING
        if workload.uuid in self.options.keep:
            return Obstacle.KEPT
        if workload.rules.pinned:
            return Obstacle.PINNED
        method = self.rules.method(workload, self.residents.source(workload))
        return _LACKING[method.needs] if isinstance(method, Unmovable) else None

    def is_done_with(self, workload: Workload) -> bool:
        return workload.uuid in self.steps or workload.uuid in self.evicted

    def may_move(self, unit: Unit) -> bool:
        return not any(self.is_done_with(each) or self.obstacle(each) for each in unit)

    def units(self, workloads: Iterable[Workload], *, far: bool = False) -> list[list[Workload]]:
        """Who moves together: those that must share their host, and if they move `far`, those
        that must share an aggregate."""
        found: dict[Hashable, list[Workload]] = {}
        for workload in workloads:
            key: Hashable = workload.uuid
            if (group := workload.rules.group) and (self.lossless or not group.soft):
                if group.affinity is Affinity.SAME_HOST and (group.soft or not far):
                    key = group, self.residents.source(workload).hosts[0]
                elif group.affinity.together and far:
                    key = group
            found.setdefault(key, []).append(workload)
        return list(found.values())

    def is_risky(self, workload: Workload) -> bool:
        """Its move rests on something that cannot be checked here, and so may be refused."""
        if not (workload.needs.unknown or workload.mobility.unknown_live):
            return False
        method = self.rules.method(workload, self.residents.source(workload))
        return not isinstance(method, Unmovable) and bool(self.rules.unknown(workload, method))

    def demands(
        self,
        workloads: Sequence[Workload],
        avoided: frozenset[int] | None = None,
        *,
        with_groups: bool = True,
    ) -> list[Demand]:
        """For consumers that move at the same time. Each avoids its own host, or else `avoided`."""
        of_groups, demands = self.group_rules(workloads) if with_groups else {}, []
        for workload in workloads:
            source = self.residents.source(workload)
            left = frozenset(source.hosts) if avoided is None else avoided
            demand = self._with_options(self.rules.demand(workload, source, left), workload)
            demands.append(with_group(demand, of_groups.get(workload.uuid)))
        self.budget.spend(_STEPS_PER_CONSUMER * len(workloads))
        return demands

    def sort_of(self, workload: Workload) -> Demand:
        """What it demands of another host, apart from its group. Like consumers share one."""
        source = self.residents.source(workload)
        leaves_pool = any(part.is_pool and part.tree in source.hosts for part in source.parts)
        avoided = frozenset(source.hosts if leaves_pool else ())
        return self._with_options(self.rules.sort_of(workload, source, avoided=avoided), workload)

    def group_rules(
        self, workloads: Sequence[Workload], *, are_lost: bool = False, also_on: Sequence[int] = ()
    ) -> dict[str, GroupRules]:
        """By consumer. Those that `are_lost` no longer hold their old places.

        `also_on` has trees that other members are going to, besides those that they are on.
        """
        movers: dict[ConsumerGroup, list[str]] = {}
        for workload in workloads:
            if workload.rules.group:
                movers.setdefault(workload.rules.group, []).append(workload.uuid)
        self.residents.read_groups(movers)
        found: dict[str, GroupRules] = {}
        for group, uuids in movers.items():
            hosts, places = self.group_hosts(group), self.residents.of_group(group)
            for uuid in uuids if are_lost else ():
                hosts.pop(uuid, None)
            places = places._replace(hosts=hosts, others=[*places.others, *also_on])
            self.budget.spend(len(hosts))
            # Members that must lie together go in one wave, or else one by one.
            fit_a_wave = len(uuids) <= (self.options.max_parallel or len(uuids))
            singly = group.affinity.together and not fit_a_wave
            for some in [[uuid] for uuid in uuids] if singly else [uuids]:
                found |= group_rules(self.cloud, group, places, some, lossless=self.lossless)
        return found

    def group_hosts(self, group: ConsumerGroup) -> dict[str, int]:
        """The tree of each member, as planned so far."""
        hosts = self.residents.of_group(group).hosts
        return {u: self.steps[u].tree if u in self.steps else hosts[u] for u in hosts}

    def placer(self) -> Placer:
        """On a fork of the cloud as planned. The same cloud always gives the same plan."""
        return Placer(self.cloud.fork(), self.options.strategy, self.budget, seed=len(self.steps))

    def offer_on(self, tree: int, demand: Demand, cloud: Scenario) -> Offer | None:
        """The one that it likes best. Rules on hosts are not looked at."""
        view, trees = demand.view_of(cloud), [np.array([tree])]
        offers = (Offers(view, each, self.budget).one_each(trees) for each in demand.variants)
        return next((offer for some in offers for offer in some), None)

    def _with_options(self, demand: Demand, workload: Workload) -> Demand:
        if self._confined or self._preferred:
            if (narrowed := self._narrowed.get(demand)) is None:
                penalty = charged(self._preferred, Weight.PLAN, demand.penalty)
                filters = (*demand.filters, *self._confined)
                narrowed = dataclasses.replace(demand, filters=filters, penalty=penalty)
                if not demand.own:
                    self._narrowed[demand] = narrowed
            demand = narrowed
        if trees := self._avoided.get(workload.uuid):
            allows = np.ones_like(self.destinations)
            allows[list(trees)] = False
            demand = with_group(demand, ((HostFilter("`avoid`", allows),), ()))
        return demand

    # Making moves.

    def move_most(self, workloads: Sequence[Workload], avoided: frozenset[int]) -> None:
        """As many of these as can be, to hosts that are not `avoided`.

        A pass can free room in a pool, or a place beside a group, so the rest are then tried again.
        """
        for singly in (False, True):
            before = -1
            while len(self.steps) > before:
                before = len(self.steps)
                left = [each for each in workloads if self.may_move([each])]
                # A group that cannot go anywhere whole may still move some members where it is.
                for batch in ([w] for w in left if w.rules.group) if singly else _batches(left):
                    if self.hit_max_moves or self.budget.spent:
                        return
                    found = self._find(batch, avoided)
                    for unit in self.units((s.workload for s in found.values()), far=True):
                        self._make([found[each.uuid] for each in unit])

    def try_move(self, workloads: Sequence[Workload], within: Mask | None = None) -> list[Workload]:
        """All of these at once, or none. It returns those that are in the way of that."""
        if not workloads:
            return []
        if held := [each for each in workloads if not self.may_move([each])]:
            return held
        found = self._find(workloads, None, within)
        if left := [each for each in workloads if each.uuid not in found]:
            return left
        if not self._has_moves_for(workloads):
            return list(workloads)
        for unit in self.units(workloads, far=True):
            self._make([found[each.uuid] for each in unit])
        return []

    def follow(self, proposed: Sequence[Sequence[ProposedMove]]) -> list[int]:
        """Make these moves, a unit at a time. One that is not legal yet waits for the others.

        It returns the positions of the units that never become legal.
        """
        risky = [any(self.is_risky(move.workload) for move in unit) for unit in proposed]
        waiting, before = sorted(range(len(proposed)), key=risky.__getitem__), -1
        proposed = self._with_sole_offers(proposed)
        while len(self.steps) > before:
            before = len(self.steps)
            waiting = [number for number in waiting if not self._grant(proposed[number])]
        return waiting

    def _with_sole_offers(
        self, proposed: Sequence[Sequence[ProposedMove]]
    ) -> list[list[ProposedMove]]:
        """A host of one provider has one offer, whoever came before. So all are asked at once."""
        asking: dict[int, tuple[Variant, list[ProposedMove]]] = {}
        for move in itertools.chain(*proposed):
            if not move.offer and self.cloud.forest.reach_size.item(move.tree) == 1:
                variant = self.sort_of(move.workload).variants[0]
                asking.setdefault(id(variant), (variant, []))[1].append(move)
        found: dict[str, ProposedMove] = {}
        for variant, some in asking.values():
            trees = [distinct(as_numbers(move.tree for move in some))]
            offers = {o.tree: o for o in Offers(self.cloud, variant, self.budget).one_each(trees)}
            found |= {w.workload.uuid: w._replace(offer=offers.get(w.tree)) for w in some}
        return [[found.get(move.workload.uuid, move) for move in unit] for unit in proposed]

    def _grant(self, unit: Sequence[ProposedMove]) -> bool:
        workloads, steps = [move.workload for move in unit], []
        if not self.may_move(workloads):
            return False
        placer = self.placer() if len(unit) > 1 else None
        for (workload, tree, offer), demand in zip(unit, self.demands(workloads), strict=True):
            cloud = placer.cloud if placer else self.cloud
            allowed = placer.allowed(demand) if placer else demand.allowed(cloud)
            offer = offer or self.offer_on(tree, demand, cloud)
            if not (offer and allowed[tree]):
                return False
            if not cloud.has_room(demand.growth(offer.allocations), demand.period):
                return False
            if placer:
                placer.take(demand, offer)
            steps.append(self._step(workload, offer))
        return self._make(steps)

    def _find(
        self, movers: Sequence[Workload], avoided: frozenset[int] | None, within: Mask | None = None
    ) -> dict[str, Step]:
        """For as many as can be. They fit together, while all their sources are still held."""
        demands = self.demands(movers, avoided)
        if within is not None:
            narrowed = {d: with_group(d, ((HostFilter("", within),), ())) for d in demands}
            demands = [narrowed[demand] for demand in demands]
        for name in {name for w in movers for held in w.allocations.values() for name in held}:
            self.cloud.sums(name)  # Here, so that every fork has them.
        offers = place_most(self.placer(), demands).offers
        steps = (self._step(movers[number], offers[number]) for number in sorted(offers))
        return {s.workload.uuid: s for s in sorted(steps, key=lambda step: step.is_risky)}

    def _step(self, workload: Workload, offer: Offer) -> Step:
        origin = self.residents.source(workload).hosts[0]
        return Step(workload, offer, origin, self.is_risky(workload), batch=len(self.steps))

    def _has_moves_for(self, unit: Collection[object]) -> bool:
        self.hit_max_moves |= len(unit) > self.moves_left
        return len(unit) <= self.moves_left

    def _make(self, unit: Sequence[Step]) -> bool:
        """Take the new places and free the old ones, unless that is a move too many."""
        if not self._has_moves_for(unit):
            return False
        # Members that stay in their aggregate need not all go in one wave.
        is_whole = len(unit) <= (self.options.max_parallel or len(unit))
        for step in unit:
            step.arrive(self.cloud)
            step.leave(self.cloud)
            leader = (unit[0] if is_whole else step).workload.uuid
            self.steps[step.workload.uuid] = step._replace(unit=leader)
        return True

    # The result.

    def waves(self) -> Iterator[list[Step]]:
        return in_waves(self._start.fork(), self.steps.values(), self.options.max_parallel)

    def in_use(self, name: str) -> Numbers:
        """By row, as planned so far. Unlike the cloud's `used`, it leaves out what is promised."""
        index = self.cloud.index
        used = index.inventory.columns(name).used - index.inventory.kept_free(name)
        for sign, allocations in self.changes_of_use():
            for uuid, amounts in allocations.items():
                used[index.row_of[uuid]] += sign * amounts.get(name, 0)
        return used

    def changes_of_use(self) -> Iterator[tuple[int, Allocations]]:
        """Each with its sign. Promised room is no usage, so moving or ending it changes none."""
        yield from ((-1, each.allocations) for each in self.evicted.values() if not each.promised)
        for step in self.steps.values():
            if not step.workload.promised:
                yield from ((-1, step.workload.allocations), (1, step.offer.allocations))

    def named(self, tree: int) -> Named:
        host = self.cloud.host(tree)
        return Named(host.uuid, host.name)

    def by_name(self, trees: Iterable[int]) -> list[Named]:
        return sorted(map(self.named, trees), key=lambda host: host.name or "")


def _batches(workloads: Sequence[Workload]) -> Iterator[list[Workload]]:
    """A group is never split between two."""
    by_group: dict[Hashable, list[Workload]] = {}
    for workload in workloads:
        by_group.setdefault(workload.rules.group or workload.uuid, []).append(workload)
    batch: list[Workload] = []
    for members in by_group.values():
        batch += members
        if len(batch) >= _MOST_AT_ONCE:
            yield batch
            batch = []
    if batch:
        yield batch
