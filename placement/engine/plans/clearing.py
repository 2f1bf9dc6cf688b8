"""Clear one place for a request, by moving or evicting those who are in its way."""

import heapq
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.place.demand import Demand
from placement.engine.place.offers import Offer, Offers
from placement.engine.place.source import Source
from placement.engine.plans.planner import Planner
from placement.engine.plans.room import ONE_MOVE, Cost, Room
from placement.engine.plans.site import Clearance, Site
from placement.engine.scenario import Scenario
from placement.model.rules import Workload

_FIRST_HOSTS_READ, _MOST_HOSTS_READ_AT_ONCE = 8, 128
_MOST_PLACES_ON_A_HOST = 128
_MOST_FAILURES_OF_A_PLACE = 4
_MOST_PLACES_TRIED_INDIRECTLY = 8


class Places:
    """Where a request could be if nothing were allocated."""

    def __init__(self, planner: Planner, demand: Demand, within: Mask) -> None:
        vacant, self._needs = demand.view_of(planner.cloud.vacant()), +demand.needs()
        self._offers = Offers(vacant, demand.variants[-1], planner.budget)
        self._trees = np.flatnonzero(self._offers.possible(within & self._offers.reachable()))
        self._growth, self._known = demand.growth, dict[int, list[Offer]]()
        self.are_all = True
        """No host had more places than `on_host` listed."""

    def hosts_by_lack(self, cloud: Scenario) -> list[int]:
        """Those that lack the smallest share of the request come first."""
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
        self._blocked: list[tuple[Cost, Site]] = []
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
                elif clearance := sites[number].cheapest_clearance(self._planner):
                    heapq.heappush(queue, (clearance.cost, 0, number, clearance))
            if budget.spent or budget.left <= stop_at or (best and best[0] <= ONE_MOVE):
                break
        return best[1] if best else None

    def indirectly(self) -> Room | None:
        """After `directly` has failed: those in the way have places cleared for them in turn."""
        self._blocked.sort(key=lambda entry: entry[0])
        for _, site in self._blocked[:_MOST_PLACES_TRIED_INDIRECTLY]:
            site.stuck, site.failures = set(), []
            if clearance := site.cheapest_clearance(self._planner):
                room: Room | None = self._with_place_taken(site, clearance)
                for unit in clearance.movers:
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

    def _sites(self) -> Iterator[list[Site]]:
        """In growing batches of hosts, since reading their consumers is most of the cost."""
        planner, places = self._planner, self._places
        left, length = places.hosts_by_lack(planner.cloud), _FIRST_HOSTS_READ
        while left:
            some, left = left[:length], left[length:]
            planner.residents(some)
            offers = [offer for tree in some for offer in places.on_host(tree)]
            affordable = itertools.takewhile(lambda _: not planner.budget.spent, offers)
            yield [Site(self._room, offer, self._evict_below) for offer in affordable]
            length = min(2 * length, _MOST_HOSTS_READ_AT_ONCE)
        self.is_complete = places.are_all and not planner.budget.spent

    def _queue_entry(
        self, number: int, site: Site
    ) -> tuple[Cost, int, int, Clearance | None] | None:
        """Cost, whether that is only a lower bound, the site's number, and its clearance if known.

        Working out a clearance takes an integer program, so it waits until the site is first.
        """
        if (least := site.least_cost()) is None:
            return None
        self.floor = min(self.floor or least, least)
        self._blocked.append((least, site))
        site.stuck = {n for n, unit in enumerate(site.movable) if not self._may_fit_elsewhere(unit)}
        if not site.short:
            return least, 0, number, Clearance([], [])
        least = site.least_cost() if site.stuck else least
        return None if least is None else (least, 1, number, None)

    def _may_fit_elsewhere(self, unit: Sequence[Workload]) -> bool:
        """By the hosts' sums alone. In a full cloud this saves a search for each consumer."""
        parts = (p for w in unit for p in Source(self._planner.cloud, w.allocations).parts)
        needs = sum((Counter(dict(p.amounts)) for p in parts if not p.is_pool), Counter[str]())
        if (key := frozenset(needs.items())) not in self._may_fit:
            roomy = self._placer.with_room(needs) & self._planner.destinations
            self._may_fit[key] = bool(roomy.any())
        return self._may_fit[key]

    def _with_place_taken(self, site: Site, clearance: Clearance) -> Room:
        """The place is taken before anybody moves, so that nobody moves into it."""
        planner = self._planner.fork()
        planner.cloud.take(site.offer.allocations)
        for workload in clearance.evicted:
            planner.cloud.free(workload.allocations)
        evicted = (*self._room.evicted, *clearance.evicted)
        return Room(planner, (*self._room.places, site.offer), evicted)

    def _attempt(self, site: Site, clearance: Clearance) -> Room | None:
        """A failure is noted on the site, so that its next clearance is a different one."""
        room = self._with_place_taken(site, clearance)
        movers = [workload for unit in clearance.movers for workload in unit]
        steps = room.planner.find(movers).steps
        if len(steps) == len(movers):
            room.planner.apply(steps)
            return room
        numbers = [n for n, unit in enumerate(site.movable) if unit in clearance.movers]
        placed = {step.workload.uuid for step in steps}
        left = [n for n in numbers if site.movable[n][0].uuid not in placed] or numbers
        if len(site.failures) < _MOST_FAILURES_OF_A_PLACE:
            left = [n for n in left if not room.planner.find(site.movable[n], thorough=False).steps]
        if left:
            site.stuck.update(left)
        else:  # Each fits by itself, so only this combination is ruled out.
            site.failures.append(numbers)
        return None
