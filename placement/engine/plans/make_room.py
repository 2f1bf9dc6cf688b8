"""The fewest moves after which a request fits.

Places are cleared one at a time. Where that is not known to be the cheapest, and the cloud is
small, a solver looks at every sequence of moves.
"""

import contextlib
import dataclasses
import math
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.index.hosts import is_host, selected
from placement.engine.index.index import Index
from placement.engine.place.attempts import place_all
from placement.engine.place.demand import demand_for
from placement.engine.place.moves import with_group
from placement.engine.place.offers import Offer, Offers
from placement.engine.place.placer import Placer
from placement.engine.plans import move_program
from placement.engine.plans.cells import by_cell
from placement.engine.plans.clearing import Clearer, Places, Room
from placement.engine.plans.eviction import ONE_MOVE, Victim, Victims, add_evictions
from placement.engine.plans.move_program import MoveProgram, identity
from placement.engine.plans.planner import Planner, ProposedMove
from placement.engine.plans.reporting import report, resident
from placement.engine.rules import HostFilter
from placement.engine.rules.groups import AffinityGroup, GroupAffinity, affinity_of
from placement.engine.solver.integer_program import IntegerProgram
from placement.errors import TooComplex
from placement.model.limits import Budget
from placement.model.plan import Eviction, NoRoom, Place, PlanOptions, Residents, RoomGoal, RoomPlan
from placement.model.promises import instant

_MOST_WAVES_SOLVED = 4
# Once there is a way to clear a place, a cheaper one is looked for only so long, in all.
_STEPS_TO_IMPROVE = 150_000
_MOST_DOMAINS_COMPARED = 8
_MOST_CLAIMS_ENDED_FIRST = 3
_MOST_VICTIMS_RECONSIDERED = 128
_MOST_HOSTS_EMPTIED_OF_VICTIMS, _MOST_PRIORITIES_TRIED = 200, 4


class _Attempt(NamedTuple):
    room: Room | None
    proven: bool
    """There is no better plan."""


def plan_room(
    index: Index, residents: Residents, budget: Budget, goal: RoomGoal, options: PlanOptions
) -> RoomPlan | NoRoom:
    """It raises `TooComplex` if it neither finds a plan nor shows that there is none."""
    goal.request.query.expect_known(index.known_classes, index.known_traits)
    maker = _RoomMaker(Planner(index, residents, options, budget), goal)
    if now := maker.as_it_is():
        return _plan(now, goal, minimal=True)
    if refusal := maker.plainly_impossible():
        return refusal

    steps_at_first = budget.left
    room, proven = maker.place_by_place()
    steps_of_a_search = steps_at_first - budget.left
    if room and room.evicted and not proven:
        room = maker.sparing(maker.with_claims_ended_first(room, steps_of_a_search))
    if not proven and is_host(index).sum() <= move_program.MOST_HOSTS:
        solved, proven = maker.solved()
        room = min(filter(None, (room, solved)), key=lambda each: each.cost, default=None)
    if not proven and is_host(index).sum() <= _MOST_HOSTS_EMPTIED_OF_VICTIMS:
        room = maker.at_a_lower_priority(room, steps_of_a_search) or room
    if room:
        return _plan(room, goal, minimal=proven)
    if proven:
        return NoRoom.NO_MOVES
    if budget.spent:
        raise budget.refusal()
    return NoRoom.NOT_FOUND


class _RoomMaker:
    def __init__(self, start: Planner, goal: RoomGoal) -> None:
        self._start, self._goal, self._victims = start, goal, Victims(goal.evict_below)
        cloud, self._demand = start.cloud, demand_for(start.cloud, goal.request)
        if goal.among:
            among = HostFilter("`among`", selected(cloud.index, goal.among, "among"))
            self._demand = with_group(self._demand, ((among,), ()))
        self._hosts, self._member = self._demand.allowed(cloud), self._demand
        self._affinity = goal.group and affinity_of(cloud, goal.group)
        if self._affinity:
            self._hosts &= self._affinity.eligible()
            groups = (AffinityGroup("the affinity", self._affinity),)
            self._member = dataclasses.replace(self._demand, groups=groups)

    def as_it_is(self) -> Room | None:
        offers, stuck = place_all(self._start.placer(), [self._member] * self._goal.count)
        return Room(self._start, tuple(offers.values())) if stuck is None else None

    def plainly_impossible(self) -> NoRoom | None:
        cloud, count = self._start.cloud, self._goal.count
        vacant = Placer(cloud.vacant(), self._start.options.strategy, self._start.budget)
        if place_all(vacant, [self._member] * count).stuck is not None:
            return NoRoom.NEVER
        needs = self._demand.needs().items() if self._goal.evict_below is None else ()
        # Moves can lower the peaks, by gathering bookings, but free nothing at any one time.
        cloud = cloud.during(cloud.calendar and instant(cloud.calendar.now))
        if any(cloud.sums(name).free.sum() < count * amount for name, amount in needs):
            return NoRoom.TOO_LITTLE_FREE
        return None

    def place_by_place(self, ended: tuple[Victim, ...] = ()) -> _Attempt:
        """A gang that must lie together is tried in the domains that lack the least."""
        begun = Room(self._start.fork(), evicted=ended)
        begun.planner.evict(each for victim in ended for each in victim.members)
        places = Places(self._start, self._demand, self._hosts)
        if not (self._affinity and self._affinity.together and self._goal.count > 1):
            return self._within(begun, places, self._hosts, _STEPS_TO_IMPROVE)
        rooms: list[Room] = []
        for number, hosts in enumerate(self._domains(begun, places, self._affinity)):
            if self._start.budget.spent or (rooms and number >= _MOST_DOMAINS_COMPARED):
                break
            if room := self._within(
                begun, places, hosts, _STEPS_TO_IMPROVE // _MOST_DOMAINS_COMPARED
            ).room:
                if room.cost <= ONE_MOVE:
                    return _Attempt(room, proven=True)
                rooms.append(room)
        return _Attempt(min(rooms, key=lambda each: each.cost, default=None), proven=False)

    def with_claims_ended_first(self, room: Room, steps_of_a_search: int) -> Room:
        """A claim that ends for one place frees other hosts too, which may clear the others."""
        ended: tuple[Victim, ...] = ()
        for _ in range(_MOST_CLAIMS_ENDED_FIRST):
            claims = [v for v in room.evicted if len(v.members) > 1 and v not in ended]
            is_all = len(room.evicted) == 1 and not room.planner.steps
            if not claims or is_all or self._start.budget.left < 2 * steps_of_a_search:
                break
            ended = (*ended, max(claims, key=_worth))
            with contextlib.suppress(TooComplex):  # The plan in hand is still good.
                if (other := self.place_by_place(ended).room) and other.cost < room.cost:
                    room = other
        return room

    def at_a_lower_priority(self, best: Room | None, steps_of_a_search: int) -> Room | None:
        """End all of a low priority, find the moves, and then spare all that can be spared.

        It finds room that many small evictions add up to, on hosts that others then move to.
        """
        if self._goal.evict_below is None or (best and not best.evicted):
            return None
        start, highest = self._start, best.cost.highest_priority if best else math.inf
        victims = self._victims.among(start, start.residents.on(range(len(self._hosts))))
        levels = sorted({each.priority for each in victims if each.priority < highest})
        by_moves = _RoomMaker(start, dataclasses.replace(self._goal, evict_below=None))
        for level in levels[:_MOST_PRIORITIES_TRIED]:
            if start.budget.left < 2 * steps_of_a_search:
                break
            ended = tuple(each for each in victims if each.priority <= level)
            with contextlib.suppress(TooComplex):
                if room := by_moves.place_by_place(ended).room:
                    offers = (*room.places, *(step.offer for step in room.planner.steps.values()))
                    used = {uuid for offer in offers for uuid in offer.allocations}
                    near = tuple(
                        v for v in ended if any(used & w.allocations.keys() for w in v.members)
                    )
                    room = self._in_order(room._replace(evicted=near)) or room
                    if len(room.evicted) <= _MOST_VICTIMS_RECONSIDERED:
                        return self.sparing(room)
        return None

    def sparing(self, room: Room) -> Room:
        """Without the evictions that later ones have made needless."""
        for victim in sorted(room.evicted, key=_worth, reverse=True)[:_MOST_VICTIMS_RECONSIDERED]:
            others = tuple(each for each in room.evicted if each is not victim)
            with contextlib.suppress(TooComplex):
                room = self._in_order(room._replace(evicted=others)) or room
        return room

    def _domains(self, begun: Room, places: Places, affinity: GroupAffinity) -> Iterator[Mask]:
        lack = places.lack(begun.planner.cloud, self._goal.count if affinity.domain_is_host else 1)
        lacks: dict[Hashable, list[float]] = {}
        for tree, share in lack.items():
            for domain in affinity.domains(tree):
                lacks.setdefault(domain, []).append(max(share, 0))
        count = self._goal.count
        # A domain with too few hosts would have to take several on one, as if they were full.
        totals = {d: sum((sorted(each) + [1.0] * count)[:count]) for d, each in lacks.items()}
        for domain in sorted(totals, key=totals.__getitem__):
            yield self._hosts & affinity.within([domain])

    def _within(self, begun: Room, places: Places, hosts: Mask, steps_to_improve: int) -> _Attempt:
        room, count = begun._replace(planner=begun.planner.fork()), self._goal.count
        is_apart = self._affinity and not self._affinity.together
        while len(room.places) < count:
            within = hosts
            if is_apart:
                openings = self._member.groups[0].openings
                for offer in room.places:
                    openings = openings.after(offer.tree)
                within = hosts & openings.mask
            demand = self._member if is_apart else self._demand
            if free := room.planner.placer().place(demand, count - len(room.places), within):
                for offer in free:
                    room.planner.reserve(offer.allocations)
                room = room._replace(places=(*room.places, *free))
                continue
            clearer = Clearer(room, places, within, self._victims)
            cleared = clearer.directly(steps_to_improve // count) or clearer.indirectly()
            if count == 1 and clearer.is_complete and clearer.floor == (cleared and cleared.cost):
                return _Attempt(cleared and self._in_order(cleared), proven=True)
            if cleared is None:
                return _Attempt(None, proven=False)
            room = cleared
        ordered = self._in_order(room)
        return _Attempt(ordered, proven=ordered is not None and ordered.cost <= ONE_MOVE)

    def solved(self) -> _Attempt:
        start, count = self._start, self._goal.count
        waves = int(min(start.moves_left, _MOST_WAVES_SOLVED))
        everyone = start.residents.on(range(len(self._hosts)))
        moves = MoveProgram(start, waves)
        if not moves.add_moves(everyone):
            return _Attempt(None, proven=False)
        victims = self._victims.among(start, everyone)
        ends = dict(zip(add_evictions(moves.program, victims, len(everyone)), victims, strict=True))
        for variable, victim in ends.items():
            for workload in victim.members:
                moves.add_eviction(workload, variable)
        vacant = self._demand.view_of(start.cloud.vacant())
        offers = Offers(vacant, self._demand.variants[0], start.budget, in_any_order=True)
        distinct = {identity(offer): offer for offer in offers.every(np.flatnonzero(self._hosts))}
        places = {moves.program.variable(count): offer for offer in distinct.values()}
        moves.program.require(dict.fromkeys(places, 1), count, count)
        self._require_affinity(moves.program, places)

        values, proven = moves.solve(places, are_held=self._goal.hold)
        if values is None:
            return _Attempt(None, proven)
        evicted = tuple(victim for variable, victim in ends.items() if values[variable])
        chosen = tuple(offer for variable, offer in places.items() for _ in range(values[variable]))
        room = self._made(Room(start, chosen, evicted), moves.wishes(values))
        # A plan with fewer moves could need more waves than were tried, only if it is that long.
        return _Attempt(room, room is not None and proven and room.cost.moves <= waves + 1)

    def _require_affinity(self, program: IntegerProgram, places: Mapping[int, Offer]) -> None:
        if (affinity := self._affinity) is None:
            return
        in_domain: dict[Hashable, dict[int, int]] = {}
        for variable, offer in places.items():
            for domain in affinity.domains(offer.tree):
                in_domain.setdefault(domain, {})[variable] = 1
        if not affinity.together:
            for members in in_domain.values():
                program.require(members, most=affinity.limit)
            return
        chosen = {program.variable(): members for members in in_domain.values()}
        program.require(dict.fromkeys(chosen, 1), 1, 1)
        for choice, members in chosen.items():
            program.require({**members, choice: -self._goal.count}, least=0)

    def _in_order(self, room: Room) -> Room | None:
        """Its first moves were found before its later places were."""
        units: dict[str, list[ProposedMove]] = {}
        for step in room.planner.steps.values():
            units.setdefault(step.unit, []).append(
                ProposedMove(step.workload, step.tree, step.offer)
            )
        return self._made(room, list(units.values()))

    def _made(self, room: Room, wishes: list[list[ProposedMove]]) -> Room | None:
        """With these moves. They keep out of the room if they can, and must if it is to be held."""
        for is_held in (True,) if self._goal.hold else (True, False):
            planner = self._start.fork()
            planner.evict(each for victim in room.evicted for each in victim.members)
            for offer in room.places if is_held else ():
                planner.reserve(offer.allocations)
            if not planner.follow(wishes):
                cloud = planner.cloud.fork()
                for offer in () if is_held else room.places:
                    cloud.take(offer.allocations)
                cells = (cell for offer in room.places for cell in by_cell(offer.allocations))
                has_slots = cloud.slots is None or all(
                    cloud.slots[o.tree] >= 0 for o in room.places
                )
                if has_slots and all(cell.free_in(cloud) >= 0 for cell in cells):
                    return room._replace(planner=planner)
        return None


def _worth(victim: Victim) -> tuple[int, int]:
    return victim.priority, victim.work


def _plan(room: Room, goal: RoomGoal, *, minimal: bool) -> RoomPlan:
    planner = room.planner
    return RoomPlan(
        **report(planner, goal.request.query.needs.unknown),
        places=[Place(planner.named(o.tree), o.allocations, o.mappings) for o in room.places],
        evictions=[
            Eviction(*resident(planner, each), priority=each.rules.priority, claim=each.claim)
            for each in planner.evicted.values()
        ],
        minimal=minimal,
        truncated=not minimal and planner.budget.spent,
    )
