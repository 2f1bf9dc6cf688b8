"""Clear one place for a request, by moving or evicting those who are in its way."""

import heapq
import itertools
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.place.demand import Demand
from placement.engine.place.offers import Offer, Offers
from placement.engine.plans.cells import Cell, by_cell
from placement.engine.plans.eviction import ONE_MOVE, Cost, Victim, Victims, add_evictions
from placement.engine.plans.planner import Planner, Unit
from placement.engine.plans.search import make_way
from placement.engine.plans.waves import period_of
from placement.engine.scenario import Scenario
from placement.engine.solver.integer_program import IntegerProgram
from placement.model.promises import covers
from placement.model.rules import Workload

_FIRST_HOSTS_READ, _MOST_HOSTS_READ_AT_ONCE = 8, 128
_MOST_PLACES_ON_A_HOST = 128
_MOST_FAILURES_OF_A_PLACE = 4
_MOST_PLACES_TRIED_INDIRECTLY = 8
_STEPS_PER_HOLDER = 50


class Room(NamedTuple):
    """A plan so far. Its planner has the places reserved, and the victims evicted."""

    planner: Planner
    places: tuple[Offer, ...] = ()
    evicted: tuple[Victim, ...] = ()

    @property
    def cost(self) -> Cost:
        return Cost.of(self.evicted, len(self.planner.steps))


class Places:
    """Where a request could be if nothing were allocated."""

    def __init__(self, planner: Planner, demand: Demand, within: Mask) -> None:
        vacant, self._needs = demand.view_of(planner.cloud.vacant()), +demand.needs()
        self._offers = Offers(vacant, demand.variants[-1], planner.budget, in_any_order=True)
        self._trees = np.flatnonzero(self._offers.possible(within & self._offers.reachable()))
        self._growth, self._known = demand.growth, dict[int, list[Offer]]()
        self.are_all = True
        """No host had more places than `on_host` listed."""

    def lack(self, cloud: Scenario, times: int = 1) -> dict[int, float]:
        """By tree, the largest share of so many of the request that it lacks. The least first."""
        lack = np.zeros(len(self._trees))
        for name, amount in self._needs.items():
            capacity, free = (column.take(self._trees) for column in cloud.sums(name)[:2])
            lack = np.maximum(lack, (1 - free / (times * amount)) * (capacity > 0))
        order = lack.argsort(kind="stable")
        return dict(zip(self._trees[order].tolist(), lack[order].tolist(), strict=True))

    def on_host(self, tree: int) -> list[Offer]:
        """Without what a mover holds already, which needs no clearing."""
        if tree not in self._known:
            every = self._offers.every(np.array([tree]))
            self._known[tree] = [
                offer._replace(allocations=self._growth(offer.allocations))
                for offer in itertools.islice(every, _MOST_PLACES_ON_A_HOST)
            ]
            self.are_all &= len(self._known[tree]) < _MOST_PLACES_ON_A_HOST
        return self._known[tree]


class _Clearance(NamedTuple):
    """Who must move, and who must be evicted."""

    movers: list[Unit]
    evicted: list[Victim]

    @property
    def cost(self) -> Cost:
        return Cost.of(self.evicted, sum(map(len, self.movers)))


class _Site:
    """A place that the request could have, with those who are in its way."""

    def __init__(self, planner: Planner, offer: Offer, victims: Victims) -> None:
        self._planner, self.offer, cloud = planner, offer, planner.cloud
        amounts = by_cell(offer.allocations).items()
        asked = ((each, amount) for cell, amount in amounts for each in cell.over_time(cloud))
        self.short = +Counter({cell: amount - cell.free_in(cloud) for cell, amount in asked})
        """How much more must be free, by provider, class and time."""
        if cloud.slots is not None and cloud.slots[offer.tree] < 1:
            self.short[Cell.of_slots(offer.tree)] = 1 - cloud.slots.item(offer.tree)
        trees = sorted({cell.tree_in(cloud) for cell in self.short})
        present = [each for each in planner.residents.on(trees) if not planner.is_done_with(each)]
        planner.budget.spend(max(_STEPS_PER_HOLDER, len(self.short)) * len(present))
        self.victims = victims.among(planner, (each for each in present if self._frees([each])))
        units = [(unit, self._frees(unit, by_moving=True)) for unit in planner.units(present)]
        units = [(unit, freed) for unit, freed in units if freed and planner.may_move(unit)]
        self.movable: list[Unit] = [unit for unit, _ in units]
        self._freed_by_moves = [freed for _, freed in units]
        self._freed_by_ends = [self._frees(victim.members) for victim in self.victims]
        self.stuck: set[int] = set()
        """The units that have nowhere to go, by their position in `movable`."""
        self.failures: list[list[int]] = []
        """Sets of such positions whose units were tried together, and did not all fit."""

    def least_cost(self) -> Cost | None:
        """No way to clear it costs less. None if there is no way."""
        moving = [freed for n, freed in enumerate(self._freed_by_moves) if n not in self.stuck]
        if (moves := _fewest_to_cover(self.short, moving)) is not None:
            return Cost.of((), moves)
        rest = self.short - sum(moving, Counter[Cell]())
        for level in sorted({victim.priority for victim in self.victims}):
            low = [n for n, victim in enumerate(self.victims) if victim.priority <= level]
            if count := _fewest_to_cover(rest, [self._freed_by_ends[n] for n in low]):
                works = sorted(self.victims[n].work for n in low)
                sizes = sorted(len(self.victims[n].members) for n in low)
                return Cost(level, sum(works[:count]), sum(sizes[:count]), 0)
        return None

    def cheapest_clearance(self) -> _Clearance | None:
        program, planner = IntegerProgram(), self._planner
        # Among choices with as many moves, prefer small movers, which find places more easily.
        sizes = [sum(n / self.short[c] for c, n in freed.items()) for freed in self._freed_by_moves]
        moves = [
            program.variable(int(n not in self.stuck), -len(unit) - sizes[n] / (sum(sizes) + 1))
            for n, unit in enumerate(self.movable)
        ]
        ends = add_evictions(program, self.victims, sum(map(len, self.movable)))
        freed = [*self._freed_by_moves, *self._freed_by_ends]
        for cell, amount in self.short.items():
            terms = {v: each[cell] for v, each in zip(moves + ends, freed, strict=True)}
            program.require(terms, least=amount)
        move_of = {w.uuid: v for v, unit in zip(moves, self.movable, strict=True) for w in unit}
        for variable, victim in zip(ends, self.victims, strict=True):
            for move in {move_of[each.uuid] for each in victim.members if each.uuid in move_of}:
                program.require({variable: 1, move: 1}, most=1)
        for failure in self.failures:
            program.require({moves[n]: 1 for n in failure}, most=len(failure) - 1)
        counts = {v: len(unit) for v, unit in zip(moves, self.movable, strict=True)}
        program.require(counts, most=planner.moves_left)
        if (values := program.maximise(planner.budget).values) is None:
            return None
        return _Clearance(
            [unit for v, unit in zip(moves, self.movable, strict=True) if values[v]],
            [victim for v, victim in zip(ends, self.victims, strict=True) if values[v]],
        )

    def _frees(self, workloads: Iterable[Workload], *, by_moving: bool = False) -> Counter[Cell]:
        """How much they hold where the place is short. A consumer that moves keeps its pools."""
        freed: Counter[Cell] = Counter()
        for workload in workloads:
            source = self._planner.residents.source(workload)
            parts = (p for p in source.parts if p.tree in source.hosts or not by_moving)
            held = {(part.uuid, name): amount for part in parts for name, amount in part.amounts}
            held |= {Cell.of_slots(tree)[:2]: 1 for tree in source.hosts}
            period = self._planner.cloud.period_of(workload.uuid)
            for cell in self.short:
                if cell[:2] in held and covers(period, cell.time):
                    freed[cell] += held[cell[:2]]
        return freed


def _fewest_to_cover(short: Counter[Cell], parts: Sequence[Counter[Cell]]) -> int | None:
    """A lower bound, from each cell by itself. None if all the parts together are too little."""
    fewest = 0
    for cell, amount in short.items():
        sums = itertools.accumulate(sorted((part[cell] for part in parts), reverse=True))
        if (count := next((n for n, freed in enumerate(sums, 1) if freed >= amount), None)) is None:
            return None
        fewest = max(fewest, count)
    return fewest


class Clearer:
    """Adds one place to a `Room`, as cheaply as it can find. Hosts that lack little come first."""

    def __init__(self, room: Room, places: Places, within: Mask, victims: Victims) -> None:
        self._room, self._planner, self._victims = room, room.planner, victims
        self._places, self._within = places, within
        self._may_fit: dict[Hashable, bool] = {}
        self._blocked: list[tuple[Cost, _Site]] = []
        self.floor: Cost | None = None
        """No plan at all costs less. It holds only if the search `is_complete`."""
        self.is_complete = False
        """Every place on every host was looked at."""

    def directly(self, steps_to_improve: int = 0) -> Room | None:
        """Clear a place by moves into room that is free now.

        Once it has found one, it spends `steps_to_improve` on looking for a cheaper one.
        """
        best: tuple[Cost, Room] | None = None
        budget, stop_at = self._planner.budget, 0
        for sites in self._sites():
            queue = [entry for n, site in enumerate(sites) if (entry := self._queue_entry(n, site))]
            heapq.heapify(queue)
            while queue and not budget.spent and (best is None or queue[0][0] < best[0]):
                cost, _, number, clearance = heapq.heappop(queue)
                if clearance and (room := self._attempt(sites[number], clearance)):
                    # An eviction is worth a longer search for something better.
                    more = steps_to_improve * (3 if clearance.evicted else 1)
                    stop_at = stop_at or budget.left - more
                    best = cost, room
                elif clearance := sites[number].cheapest_clearance():
                    heapq.heappush(queue, (clearance.cost, 0, number, clearance))
            if budget.spent or budget.left <= stop_at or (best and best[0] <= ONE_MOVE):
                break
        return best[1] if best else None

    def indirectly(self) -> Room | None:
        """After `directly` has failed: others make way for those in the way, or are evicted."""
        self._blocked.sort(key=lambda entry: entry[0])
        rooms = []
        for _, site in self._blocked[:_MOST_PLACES_TRIED_INDIRECTLY]:
            site.stuck, site.failures = set(), []
            if clearance := site.cheapest_clearance():
                room = self._with_place_taken(site, clearance)
                movers = [workload for unit in clearance.movers for workload in unit]
                if planner := make_way(room.planner, movers):
                    return room._replace(planner=planner)
                rooms.append((room, clearance.movers))
        cleared = (self._evict_for(room, units) for room, units in rooms)
        return next(filter(None, cleared), None)

    def _evict_for(self, room: Room, units: Sequence[Unit]) -> Room | None:
        """Each that fits nowhere has a place cleared for it, as the request has."""
        for unit in units:
            if (planner := room.planner).may_move(unit) and planner.try_move(unit):
                demand = planner.demands(unit)[0]
                within = planner.placer().allowed(demand) & planner.destinations
                clearer = Clearer(room, Places(planner, demand, within), within, self._victims)
                if not (cleared := clearer.directly()):
                    return None
                cleared.planner.reserve(cleared.places[-1].allocations, -1)
                room = cleared._replace(places=room.places)
                if room.planner.may_move(unit) and room.planner.try_move(unit):
                    return None
        return room

    def _sites(self) -> Iterator[list[_Site]]:
        """In growing batches of hosts, since reading their consumers is most of the cost."""
        planner, places, length = self._planner, self._places, _FIRST_HOSTS_READ
        left = [tree for tree in places.lack(planner.cloud) if self._within[tree]]
        while left:
            some, left = left[:length], left[length:]
            self._victims.among(planner, planner.residents.on(some))
            offers = [offer for tree in some for offer in places.on_host(tree)]
            affordable = itertools.takewhile(lambda _: not planner.budget.spent, offers)
            yield [_Site(planner, offer, self._victims) for offer in affordable]
            length = min(2 * length, _MOST_HOSTS_READ_AT_ONCE)
        self.is_complete = places.are_all and not planner.budget.spent

    def _queue_entry(
        self, number: int, site: _Site
    ) -> tuple[Cost, int, int, _Clearance | None] | None:
        """Cost, whether that is only a lower bound, the site's number, and its clearance if known.

        Working out a clearance takes an integer program, so it waits until the site is first.
        """
        if not self._planner.moves_left:
            site.stuck = set(range(len(site.movable)))
        if (least := site.least_cost()) is None:
            return None
        self.floor = min(self.floor or least, least)
        self._blocked.append((least, site))
        site.stuck |= {
            n for n, unit in enumerate(site.movable) if not self._may_fit_elsewhere(unit)
        }
        if not site.short:
            return least, 0, number, _Clearance([], [])
        least = site.least_cost() if site.stuck else least
        return None if least is None else (least, 1, number, None)

    def _may_fit_elsewhere(self, unit: Unit) -> bool:
        """By the hosts' sums alone. In a full cloud this saves a search for each consumer."""
        parts = (part for each in unit for part in self._planner.residents.source(each).parts)
        needs = sum((Counter(dict(p.amounts)) for p in parts if not p.is_pool), Counter[str]())
        period = period_of(self._planner.cloud, unit)
        if (key := (frozenset(needs.items()), period)) not in self._may_fit:
            roomy = self._planner.cloud.during(period).with_room(needs) & self._planner.destinations
            self._may_fit[key] = bool(roomy.any())
        return self._may_fit[key]

    def _with_place_taken(self, site: _Site, clearance: _Clearance) -> Room:
        """The place is taken before anybody moves, so that nobody moves into it."""
        planner = self._planner.fork()
        planner.reserve(site.offer.allocations)
        planner.evict(each for victim in clearance.evicted for each in victim.members)
        evicted = (*self._room.evicted, *clearance.evicted)
        return Room(planner, (*self._room.places, site.offer), evicted)

    def _attempt(self, site: _Site, clearance: _Clearance) -> Room | None:
        """A failure is noted on the site, so that its next clearance is a different one."""
        room = self._with_place_taken(site, clearance)
        movers = [workload for unit in clearance.movers for workload in unit]
        if not (unplaced := {each.uuid for each in room.planner.try_move(movers)}):
            return room
        numbers = [n for n, unit in enumerate(site.movable) if unit in clearance.movers]
        left = [n for n in numbers if site.movable[n][0].uuid in unplaced] or numbers
        if len(site.failures) < _MOST_FAILURES_OF_A_PLACE:
            left = [n for n in left if room.planner.fork().try_move(site.movable[n])]
        if left:
            site.stuck.update(left)
        else:  # Each fits by itself, so only this combination is ruled out.
            site.failures.append(numbers)
        return None
