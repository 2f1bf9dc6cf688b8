"""Place more work, all together, and as much of it as fits."""

import contextlib
from collections.abc import Sequence

from placement.engine.index.index import Index
from placement.engine.place.attempts import place_all, place_most
from placement.engine.place.demand import demand_for
from placement.engine.place.placer import Placer
from placement.engine.scenario import Scenario
from placement.errors import TooComplex
from placement.model.claim import Request, Strategy
from placement.model.limits import Budget
from placement.model.plan import Named, Place


def place_additions(
    index: Index, wanted: Sequence[tuple[Request, int]], budget: Budget
) -> tuple[list[list[Place]], bool]:
    """For each request, places for up to so many. And whether it is proven that no more fit."""
    cloud = Scenario(index)
    kinds = [demand_for(cloud, request) for request, _ in wanted]
    owners = [number for number, (_, count) in enumerate(wanted) for _ in range(count)]
    demands, placer = (
        [kinds[number] for number in owners],
        Placer(cloud, Strategy.SPREAD, budget, 0),
    )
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
