"""Move every consumer off a host."""

from collections.abc import Sequence

from placement.engine.index.hosts import trees_called
from placement.engine.index.index import Index
from placement.engine.place.attempts import place_most
from placement.engine.place.claim import placed
from placement.engine.place.moves import demand_to_move
from placement.engine.place.no_fit import no_fit
from placement.engine.place.placer import Placer
from placement.engine.scenario import Scenario
from placement.model.budget import Budget
from placement.model.claim import Member, Placed, Request, Strategy
from placement.model.consumer import Consumer
from placement.model.explanation import NoFit
from placement.model.limits import Limits

# Each explanation is a search of its own.
_SHAPES_EXPLAINED = 20


def plan_drain(
    index: Index, host: str, consumers: Sequence[Consumer], strategy: Strategy, limits: Limits
) -> tuple[list[tuple[Placed, Request]], list[tuple[Consumer, NoFit | None]]]:
    """Moves that fit together, and the consumers that are left."""
    cloud, budget = Scenario(index), Budget(limits.max_search_steps)
    avoided = trees_called(index, [host], "host")
    demands = [demand_to_move(cloud, None, each.allocations, avoided) for each in consumers]
    alike = {d.request.text: d for d in demands if not d.own}
    demands = [d if d.own else alike[d.request.text] for d in demands]
    placer = Placer(cloud, strategy, budget)
    budget.spend(50 * len(consumers))
    offers = place_most(placer, demands).offers
    if len(offers) < len(demands) and budget.spent:
        raise budget.refusal()
    moves, stranded, reasons = [], [], dict[str, NoFit]()
    for number, offer in sorted(offers.items()):
        placer.take(demands[number], offer)
        mover = consumers[number]
        moves.append((placed(cloud, Member(mover.uuid), offer, mover.allocations), offer.request))
    for number, demand in enumerate(demands):
        if number not in offers:
            if (text := demand.request.text) not in reasons and len(reasons) < _SHAPES_EXPLAINED:
                reasons[text] = no_fit(placer, demand, limits)
            stranded.append((consumers[number], reasons.get(text)))
    return moves, stranded
