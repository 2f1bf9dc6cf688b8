"""The fewest moves after which a request fits.

Places are cleared one at a time. Where that is not known to be the cheapest, and the cloud is
small, a solver looks at every sequence of moves.
"""

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.index.hosts import is_host
from placement.engine.index.index import Index
from placement.engine.place.attempts import place_all
from placement.engine.place.demand import Demand, demand_for
from placement.engine.place.offers import Offers
from placement.engine.place.placer import Placer
from placement.engine.plans import move_program
from placement.engine.plans.clearing import Clearer, Places
from placement.engine.plans.move_program import MoveProgram, identity
from placement.engine.plans.planner import Planner, each_once
from placement.engine.plans.revising import replayed
from placement.engine.plans.room import ONE_MOVE, Room, add_evictions, may_evict
from placement.model.budget import Budget
from placement.model.claim import Request
from placement.model.plan import Eviction, NoRoom, Place, PlanOptions, Residents, RoomPlan

_MOST_WAVES_SOLVED = 4
# Once there is a way to clear a place, a cheaper one is looked for only so long, in all.
_STEPS_TO_IMPROVE = 150_000


def plan_room(
    index: Index,
    residents: Residents,
    budget: Budget,
    request: Request,
    count: int,
    evict_below: int | None,
    options: PlanOptions,
) -> RoomPlan | NoRoom:
    """It raises `TooComplex` if it neither finds a plan nor shows that there is none."""
    request.query.expect_known(index.known_classes, index.known_traits)
    planner = Planner(index, residents, options, budget)
    demand = demand_for(planner.cloud, request)
    enabled = demand.allowed(planner.cloud)

    now = place_all(planner.placer(), [demand] * count)
    if now.stuck is None:
        return _plan(planner, Room(planner, tuple(now.offers.values())), minimal=True)
    if refusal := _plainly_impossible(planner, demand, count, may_free=evict_below is not None):
        return refusal

    room, proven = _place_by_place(planner, demand, enabled, count, evict_below)
    if not proven and is_host(index).sum() <= move_program.MOST_HOSTS:
        solved, proven = _solved(planner, demand, enabled, count, evict_below)
        room = min(filter(None, (room, solved)), key=lambda each: each.cost, default=None)
    if room:
        return _plan(planner, room, minimal=proven)
    if proven:
        return NoRoom.NO_MOVES
    if budget.spent:
        raise budget.refusal()
    return NoRoom.NOT_FOUND


def _plainly_impossible(
    planner: Planner, demand: Demand, count: int, *, may_free: bool
) -> NoRoom | None:
    cloud = planner.cloud
    vacant = Placer(cloud.vacant(), planner.options.strategy, planner.budget)
    if place_all(vacant, [demand] * count).stuck is not None:
        return NoRoom.NEVER
    needs = demand.needs().items()
    if not may_free and any(cloud.sums(name).free.sum() < count * n for name, n in needs):
        return NoRoom.TOO_LITTLE_FREE
    return None


def _place_by_place(
    planner: Planner, demand: Demand, enabled: Mask, count: int, evict_below: int | None
) -> tuple[Room | None, bool]:
    """A plan or None, and whether it is proven that there is none better."""
    room, places = Room(planner.fork()), Places(planner, demand, enabled)
    while True:
        free = room.planner.placer().place(demand, count - len(room.places))
        for offer in free:
            room.planner.cloud.take(offer.allocations)
        room = room._replace(places=(*room.places, *free))
        if len(room.places) == count:
            return room, room.cost <= ONE_MOVE
        clearer = Clearer(room, places, evict_below)
        cleared = clearer.directly(_STEPS_TO_IMPROVE // count) or clearer.indirectly()
        if count == 1 and clearer.is_complete and clearer.floor == (cleared and cleared.cost):
            return cleared, True
        if cleared is None:
            return None, False
        room = cleared
        if len(room.places) == count:
            return room, room.cost <= ONE_MOVE


def _solved(
    planner: Planner, demand: Demand, enabled: Mask, count: int, evict_below: int | None
) -> tuple[Room | None, bool]:
    """As `_place_by_place`."""
    cloud, most = planner.cloud, planner.options.max_moves
    waves = _MOST_WAVES_SOLVED if most is None else min(most, _MOST_WAVES_SOLVED)
    everyone = each_once(planner.residents(range(len(cloud.forest.roots))))
    moves = MoveProgram(planner, waves)
    if not moves.add_moves(everyone, planner.destinations):
        return None, False
    evictable = [workload for workload in everyone if may_evict(planner, workload, evict_below)]
    ends = dict(zip(add_evictions(moves.program, evictable, len(everyone)), evictable, strict=True))
    for variable, workload in ends.items():
        moves.add_eviction(workload, variable)
    offers = Offers(cloud.vacant(), demand.variants[0], planner.budget).every(
        np.flatnonzero(enabled)
    )
    distinct = {identity(offer): offer for offer in offers}
    places = {moves.program.variable(count): offer for offer in distinct.values()}
    moves.program.require(dict.fromkeys(places, 1), count, count)

    values, proven = moves.solve({variable: each.allocations for variable, each in places.items()})
    if values is None:
        return None, proven
    evicted = tuple(workload for variable, workload in ends.items() if values[variable])
    start, steps = planner.fork(), moves.steps(values)
    for workload in evicted:
        start.cloud.free(workload.allocations)
    chosen = tuple(offer for variable, offer in places.items() for _ in range(values[variable]))
    room = Room(replayed(start, steps), chosen, evicted)
    for offer in chosen:
        if not room.planner.cloud.has_room(offer.allocations):
            return None, False
        room.planner.cloud.take(offer.allocations)
    # A plan with fewer moves could need more waves than were tried, but only if it is that long.
    return room, proven and len(steps) <= waves + 1


def _plan(start: Planner, room: Room, *, minimal: bool) -> RoomPlan:
    planner, cloud = room.planner, start.cloud.fork()
    evictions = []
    for workload in room.evicted:
        cloud.free(workload.allocations)
        resident, priority = planner.resident(workload), workload.rules.priority
        evictions.append(Eviction(*resident, priority=priority, claim=workload.claim))
    return RoomPlan(
        moves=planner.moves(cloud),
        places=[Place(planner.named(o.tree), o.allocations, o.mappings) for o in room.places],
        evictions=evictions,
        minimal=minimal,
        truncated=not minimal and planner.budget.spent,
    )
