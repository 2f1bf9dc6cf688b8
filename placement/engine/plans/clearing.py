"""Clear one place for a request, by moving or ending those who are in its way."""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.place.demand import Demand
from placement.engine.place.offers import Offer, Offers
from placement.engine.place.source import Source
from placement.engine.plans.move_program import Cell, by_cell
from placement.engine.plans.planner import Planner
from placement.engine.plans.revising import inseparable
from placement.engine.scenario import Scenario
from placement.engine.solver.integer_program import IntegerProgram
from placement.model.rules import Workload, held_by_class

_FIRST_HOSTS_READ, _MOST_HOSTS_READ_AT_ONCE = 8, 128
_MOST_PLACES_ON_A_HOST = 128
_MOST_FAILURES_OF_A_PLACE = 4
_MOST_PLACES_TRIED_INDIRECTLY = 8
_STEPS_PER_HOLDER = 50


class Cost(NamedTuple):
    """Compared in this order."""

    highest_priority: float
    """Of those that are evicted."""
    evictions: int
    moves: int

    @classmethod
    def of(cls, evicted: Sequence[Workload], moves: int) -> "Cost":
        return cls(max((w.rules.priority for w in evicted), default=-math.inf), len(evicted), moves)


ONE_MOVE = Cost.of((), 1)


class Room(NamedTuple):
    """A plan so far. Its planner's cloud has the places taken, and the evicted freed."""

    planner: Planner
    places: tuple[Offer, ...] = ()
    evicted: tuple[Workload, ...] = ()

    @property
    def cost(self) -> Cost:
        return Cost.of(self.evicted, len(self.planner.steps))


def may_evict(planner: Planner, workload: Workload, below: int | None) -> bool:
    return below is not None and workload.rules.priority < below and not planner.obstacle(workload)


def add_evictions(program: IntegerProgram, workloads: Sequence[Workload], moves: int) -> list[int]:
    """A variable for ending each, at such a price that the program's order is that of `Cost`.

    `moves` is the most that there can be, at a price of less than 2 each.
    """
    price = 2 * moves + 1
    levels = sorted({workload.rules.priority for workload in workloads})
    reached = {level: program.variable(gain=-price * (len(workloads) + 1)) for level in levels}
    for lower, higher in itertools.pairwise(levels):
        program.require({reached[lower]: 1, reached[higher]: -1}, least=0)
    variables = [program.variable(gain=-price) for _ in workloads]
    for workload, variable in zip(workloads, variables, strict=True):
        program.require({reached[workload.rules.priority]: 1, variable: -1}, least=0)
    return variables


class _Way(NamedTuple):
    movers: list[list[Workload]]
    evicted: list[Workload]

    @property
    def cost(self) -> Cost:
        return Cost.of(self.evicted, sum(map(len, self.movers)))


class _Site:
    """A place that the request could have, with those who are in its way."""

    def __init__(self, room: Room, offer: Offer, evict_below: int | None) -> None:
        planner, self.offer = room.planner, offer
        cloud, gone = planner.cloud, {workload.uuid for workload in room.evicted}
        asked = by_cell(offer.allocations).items()
        self.short = +Counter({cell: amount - cloud.free_on(*cell) for cell, amount in asked})
        self.movable: list[list[Workload]] = []
        self.evictable: list[Workload] = []
        for tree, residents in planner.residents(self._trees(planner)).items():
            planner.budget.spend(_STEPS_PER_HOLDER * len(residents))
            present = [w for w in residents if w.uuid not in gone and w.uuid not in planner.steps]
            gone.update(workload.uuid for workload in present)
            self.evictable += (
                w for w in present if may_evict(planner, w, evict_below) and self.frees([w])
            )
            # A consumer that moves keeps its pools, so only leaving its host frees anything.
            self.movable += (
                unit
                for unit in inseparable(
                    w for w in present if tree in Source(cloud, w.allocations).hosts
                )
                if self.frees(unit) and not any(map(planner.obstacle, unit))
            )
        self._freed_by_moves = [self._freed_by_moving(planner, unit) for unit in self.movable]
        self.stuck: set[int] = set()
        """The numbers of the movable that have nowhere to go."""
        self.failures: list[list[int]] = []
        """Sets of the movable that do not all find places."""

    def _trees(self, planner: Planner) -> list[int]:
        trees = {planner.cloud.index.tree_with(cell.provider) for cell in self.short}
        return sorted(tree for tree in trees if tree is not None)

    def frees(self, workloads: Iterable[Workload]) -> Counter[Cell]:
        """What their ending would free of all that is short."""
        freed: Counter[Cell] = Counter()
        for workload in workloads:
            for cell in self.short:
                freed[cell] += workload.allocations.get(cell[0], {}).get(cell[1], 0)
        return +freed

    def _freed_by_moving(self, planner: Planner, unit: Sequence[Workload]) -> Counter[Cell]:
        hosts, tree_with = (
            Source(planner.cloud, unit[0].allocations).hosts,
            planner.cloud.index.tree_with,
        )
        return Counter(
            {c: n for c, n in self.frees(unit).items() if tree_with(c.provider) in hosts}
        )

    def least_cost(self) -> Cost | None:
        """No way to clear it costs less. None if there is no way."""
        moving = [freed for n, freed in enumerate(self._freed_by_moves) if n not in self.stuck]
        if (moves := _fewest_to_cover(self.short, moving)) is not None:
            return Cost.of((), moves)
        rest = self.short - sum(moving, Counter[Cell]())
        for level in sorted({workload.rules.priority for workload in self.evictable}):
            ending = [self.frees([w]) for w in self.evictable if w.rules.priority <= level]
            if (evictions := _fewest_to_cover(rest, ending)) is not None:
                return Cost(level, evictions, 0)
        return None

    def cheapest_way(self, planner: Planner) -> _Way | None:
        program, most = IntegerProgram(), planner.options.max_moves
        # Of equally many, the smaller movers are the likelier to find places.
        sizes = [sum(n / self.short[c] for c, n in freed.items()) for freed in self._freed_by_moves]
        moves = [
            program.variable(int(n not in self.stuck), -len(unit) - sizes[n] / (sum(sizes) + 1))
            for n, unit in enumerate(self.movable)
        ]
        ends = add_evictions(program, self.evictable, sum(map(len, self.movable)))
        freed = [*self._freed_by_moves, *(self.frees([w]) for w in self.evictable)]
        for cell, amount in self.short.items():
            terms = {v: each[cell] for v, each in zip(moves + ends, freed, strict=True)}
            program.require(terms, least=amount)
        move_of = {w.uuid: v for v, unit in zip(moves, self.movable, strict=True) for w in unit}
        for variable, workload in zip(ends, self.evictable, strict=True):
            if workload.uuid in move_of:
                program.require({variable: 1, move_of[workload.uuid]: 1}, most=1)
        for failure in self.failures:
            program.require({moves[n]: 1 for n in failure}, most=len(failure) - 1)
        if most is not None:
            counts = {v: len(unit) for v, unit in zip(moves, self.movable, strict=True)}
            program.require(counts, most=most - len(planner.steps))
        if (values := program.maximise(planner.budget).values) is None:
            return None
        return _Way(
            [unit for v, unit in zip(moves, self.movable, strict=True) if values[v]],
            [workload for v, workload in zip(ends, self.evictable, strict=True) if values[v]],
        )


def _fewest_to_cover(short: Counter[Cell], parts: Sequence[Counter[Cell]]) -> int | None:
    """A lower bound, from each cell by itself. None if all the parts together are too little."""
    fewest = 0
    for cell, amount in short.items():
        sums = itertools.accumulate(sorted((part[cell] for part in parts), reverse=True))
        if (count := next((n for n, freed in enumerate(sums, 1) if freed >= amount), None)) is None:
            return None
        fewest = max(fewest, count)
    return fewest


class Places:
    """Where a request could be if nothing were allocated."""

    def __init__(self, planner: Planner, demand: Demand, within: Mask) -> None:
        vacant, self._needs = demand.view_of(planner.cloud.vacant()), +demand.needs()
        self._offers = Offers(vacant, demand.variants[-1], planner.budget)
        self._trees = np.flatnonzero(self._offers.possible(within & self._offers.reachable()))
        self._growth, self._known = demand.growth, dict[int, list[Offer]]()
        self.are_all = True
        """No host had more than were listed."""

    def hosts_by_lack(self, cloud: Scenario) -> list[int]:
        """First those that lack the smallest share of the request."""
        lack = np.zeros(len(self._trees))
        for name, amount in self._needs.items():
            capacity, free = (column.take(self._trees) for column in cloud.sums(name)[:2])
            lack = np.maximum(lack, (amount - free) / amount * (capacity > 0))
        return list(self._trees.take(lack.argsort(kind="stable")).tolist())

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


class Clearer:
    """Adds one place to a `Room`, as cheaply as it can find. Hosts that lack little come first."""

    def __init__(self, room: Room, places: Places, evict_below: int | None) -> None:
        self._room, self._planner, self._evict_below = room, room.planner, evict_below
        self._places = places
        self._placer = room.planner.placer()
        self._may_fit: dict[frozenset[tuple[str, int]], bool] = {}
        self._blocked: list[tuple[Cost, _Site]] = []
        self.floor: Cost | None = None
        """No plan at all costs less. It holds only if the search `is_complete`."""
        self.is_complete = False
        """Every place on every host was looked at."""

    def directly(self, steps_to_improve: int = 0) -> Room | None:
        """With moves into room that is free now. After one way, it looks so long for a cheaper."""
        best: tuple[Cost, Room] | None = None
        budget, reserve = self._planner.budget, 0

        for sites in self._sites():
            queue = [entry for n, site in enumerate(sites) if (entry := self._enqueued(n, site))]
            heapq.heapify(queue)
            while queue and not budget.spent and (best is None or queue[0][0] < best[0]):
                cost, _, number, way = heapq.heappop(queue)
                if way and (room := self._attempt(sites[number], way)):
                    # To end a consumer is grave enough to look for longer.
                    reserve = reserve or budget.left - steps_to_improve * (3 if way.evicted else 1)
                    best = cost, room
                elif way := sites[number].cheapest_way(self._planner):
                    heapq.heappush(queue, (way.cost, 0, number, way))
            if budget.spent or budget.left <= reserve or (best and best[0] <= ONE_MOVE):
                break
        return best[1] if best else None

    def indirectly(self) -> Room | None:
        """After `directly` has failed: those in the way have places cleared for them in turn."""
        self._blocked.sort(key=lambda entry: entry[0])
        for _, site in self._blocked[:_MOST_PLACES_TRIED_INDIRECTLY]:
            site.stuck, site.failures = set(), []
            if way := site.cheapest_way(self._planner):
                room: Room | None = self._begun(site, way)
                for unit in way.movers:
                    room = room and self._make_way_for(room, unit)
                if room:
                    return room
        return None

    def _make_way_for(self, room: Room, unit: list[Workload]) -> Room | None:
        planner = room.planner
        if len(steps := planner.find(unit).steps) < len(unit):
            demand = planner.demands(unit)[0]
            within = planner.placer().allowed(demand) & planner.destinations
            clearer = Clearer(room, Places(planner, demand, within), self._evict_below)
            if not (cleared := clearer.directly()):
                return None
            planner = cleared.planner
            planner.cloud.free(cleared.places[-1].allocations)
            room = cleared._replace(places=room.places)
            steps = planner.find(unit).steps
        planner.apply(steps)
        most = planner.options.max_moves
        is_within_limit = most is None or len(planner.steps) <= most
        return room if len(steps) == len(unit) and is_within_limit else None

    def _sites(self) -> Iterator[list[_Site]]:
        """For ever more hosts at a time, since reading their consumers is most of the cost."""
        planner, places = self._planner, self._places
        left, length = places.hosts_by_lack(planner.cloud), _FIRST_HOSTS_READ
        while left:
            some, left = left[:length], left[length:]
            planner.residents(some)
            offers = [offer for tree in some for offer in places.on_host(tree)]
            affordable = itertools.takewhile(lambda _: not planner.budget.spent, offers)
            yield [_Site(self._room, offer, self._evict_below) for offer in affordable]
            length = min(2 * length, _MOST_HOSTS_READ_AT_ONCE)
        self.is_complete = places.are_all and not planner.budget.spent

    def _enqueued(self, number: int, site: _Site) -> tuple[Cost, int, int, _Way | None] | None:
        """A site waits under a lower bound until its way is worked out, and then under that."""
        if (least := site.least_cost()) is None:
            return None
        self.floor = min(self.floor or least, least)
        self._blocked.append((least, site))
        site.stuck = {n for n, unit in enumerate(site.movable) if not self._may_fit_elsewhere(unit)}
        if not site.short:
            return least, 0, number, _Way([], [])
        least = site.least_cost() if site.stuck else least
        return None if least is None else (least, 1, number, None)

    def _may_fit_elsewhere(self, unit: Sequence[Workload]) -> bool:
        """By the hosts' sums alone. In a full cloud this saves a search for each consumer."""
        parts = (p for w in unit for p in Source(self._planner.cloud, w.allocations).parts)
        needs = held_by_class(
            {str(n): dict(p.amounts) for n, p in enumerate(parts) if not p.is_pool}
        )
        if (key := frozenset(needs.items())) not in self._may_fit:
            roomy = self._placer.with_room(needs) & self._planner.destinations
            self._may_fit[key] = bool(roomy.any())
        return self._may_fit[key]

    def _begun(self, site: _Site, way: _Way) -> Room:
        """The place is taken before anybody moves, so that nobody moves into it."""
        planner = self._planner.fork()
        planner.cloud.take(site.offer.allocations)
        for workload in way.evicted:
            planner.cloud.free(workload.allocations)
        return Room(planner, (*self._room.places, site.offer), (*self._room.evicted, *way.evicted))

    def _attempt(self, site: _Site, way: _Way) -> Room | None:
        """If it fails, the site learns from that, so that its next way is another."""
        room, movers = self._begun(site, way), [w for unit in way.movers for w in unit]
        steps = room.planner.find(movers).steps
        if len(steps) == len(movers):
            room.planner.apply(steps)
            return room
        numbers = [n for n, unit in enumerate(site.movable) if unit in way.movers]
        placed = {step.workload.uuid for step in steps}
        left = [n for n in numbers if site.movable[n][0].uuid not in placed] or numbers
        if len(site.failures) < _MOST_FAILURES_OF_A_PLACE:
            left = [n for n in left if not room.planner.find(site.movable[n], thorough=False).steps]
        site.stuck.update(left)
        site.failures += [] if left else [numbers]
        return None
