"""Place a set of members. Each attempt is dearer than the last, and all get the same demands."""

import contextlib
from collections.abc import Mapping, Sequence

import numpy as np

from placement.engine.fit.count import Filler
from placement.engine.index.index import Index
from placement.engine.place import exact
from placement.engine.place.demand import Demand, demand_for
from placement.engine.place.exact import Choice
from placement.engine.place.greedy import Assignment, in_turn
from placement.engine.place.offers import Offer
from placement.engine.place.placer import Placer
from placement.engine.scenario import Scenario
from placement.errors import TooComplex
from placement.model.claim import Request, Strategy
from placement.model.limits import Budget
from placement.model.plan import Named, Place

_MOST_TIGHT_TRIES = 3


def place_all(placer: Placer, demands: Sequence[Demand]) -> Assignment:
    """All members, or one that has no place. `placer` is left as it is.

    If the budget runs out, it raises `TooComplex`: a member must not be called stuck for want of
    steps.
    """
    first = in_turn(placer, demands)
    if first.stuck is not None and placer.budget.spent:
        raise placer.budget.refusal()
    # A member that is stuck before any other is placed fits nowhere.
    if first.stuck is None or not first.offers:
        return first
    # Half is kept back, so that a refusal can still be explained.
    placer = placer.fork()
    placer.budget, placer.leeway = placer.budget.share(placer.budget.left // 2), 0
    for attempt in (_tightly, _as_counted, _exactly):
        if outcome := attempt(placer, demands, first.stuck):
            return outcome
    if placer.budget.spent:
        raise placer.budget.refusal()
    return first


def place_most(placer: Placer, demands: Sequence[Demand]) -> Choice:
    """As many members as can be. `placer` is left as it is."""
    best: Mapping[int, Offer] = in_turn(placer, demands, go_on=True).offers
    stuck = set(range(len(demands))) - best.keys()
    if not stuck or placer.budget.spent:
        return Choice(dict(best), proven=not stuck)
    # A member that finds no place even if it goes first gains nothing from another order.
    hopeless = {d for d in {demands[n] for n in stuck} if not placer.fork().place(d)}
    if not (stuck := {number for number in stuck if demands[number] not in hopeless}):
        return Choice(dict(best), proven=not placer.budget.spent)
    tight = in_turn(_packing(placer), demands, stuck, go_on=True).offers
    best = max(best, tight, key=len)
    if len(best) == sum(demand not in hopeless for demand in demands):
        return Choice(dict(best), proven=True)
    chosen = exact.choose(placer, demands, all_or_none=False)
    return chosen if len(chosen.offers) > len(best) else Choice(dict(best), chosen.proven)


def _tightly(placer: Placer, demands: Sequence[Demand], stuck: int) -> Assignment | None:
    """Spreading small members can leave no room for a large one. So pack, the stuck ones first."""
    urgent = [stuck]
    for _ in range(_MOST_TIGHT_TRIES if len(set(demands)) > 1 else 0):
        outcome = in_turn(_packing(placer), demands, urgent)
        if outcome.stuck is None or not (outcome.offers or placer.budget.spent):
            return outcome
        if outcome.stuck in urgent:
            break
        urgent.append(outcome.stuck)
    return None


def _as_counted(placer: Placer, demands: Sequence[Demand], stuck: int) -> Assignment | None:
    """As many like members as `/ext/fit` counts can be claimed, if only in the way it found."""
    demand = demands[0]
    if len(set(demands)) > 1 or demand.groups or demand.own or len(demand.variants) > 1:
        return None
    offers = placer.offers(demand, demand.variants[0])
    with contextlib.suppress(TooComplex):
        filler = Filler(offers.cloud, offers.compiled, placer.budget)
        filler.fill(np.flatnonzero(placer.allowed(demand)))
        if filler.copies >= len(demands):
            copies = (
                offers.offer(int(trees[n]), rows[n], packing)
                for packing, trees, rows, times in filler.placed
                for n in times.nonzero()[0]
                for _ in range(times[n])
            )
            return Assignment(dict(zip(range(len(demands)), copies, strict=False)))
    return None


def _exactly(placer: Placer, demands: Sequence[Demand], stuck: int) -> Assignment | None:
    offers = exact.choose(placer, demands, all_or_none=True).offers
    return Assignment(offers) if offers else None


def _packing(placer: Placer) -> Placer:
    packing = placer.fork()
    packing.strategy = Strategy.PACK
    return packing


def place_additions(
    index: Index, wanted: Sequence[tuple[Request, int]], budget: Budget
) -> tuple[list[list[Place]], bool]:
    """For each request, places for up to so many. And whether it is proven that no more fit."""
    cloud = Scenario(index)
    kinds = [demand_for(cloud, request) for request, _ in wanted]
    owners = [number for number, (_, count) in enumerate(wanted) for _ in range(count)]
    demands = [kinds[number] for number in owners]
    placer = Placer(cloud, Strategy.SPREAD, budget, 0)
    offers, proven = place_most(placer, demands)
    if not proven:  # A claim has further ways to place all its members.
        with contextlib.suppress(TooComplex):
            if (whole := place_all(placer, demands)).stuck is None:
                offers, proven = dict(whole.offers), True
    places: list[list[Place]] = [[] for _ in wanted]
    for member, offer in sorted(offers.items()):
        host = cloud.host(offer.tree)
        place = Place(Named(host.uuid, host.name), offer.allocations, offer.mappings)
        places[owners[member]].append(place)
    return places, proven
