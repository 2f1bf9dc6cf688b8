"""A last resort for a claim that placing in turn could not meet: try every combination.

It settles small cases, and gives up soon on large ones.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from placement.engine.budget import Budget
from placement.engine.index import Index
from placement.engine.placing.asks import Ask
from placement.engine.placing.offers import Offer, Offers
from placement.engine.placing.placer import Placer
from placement.engine.trial import Trial
from placement.model.claim import Affinity, Arrangement

_STEPS = 60_000


class _Option(NamedTuple):
    offer: Offer
    takes: Collection[tuple[Hashable, int]]
    """Amounts of providers' classes, and one of each place that it shares with no other member."""


def place(
    index: Index, asks: Sequence[Ask], kinds: Sequence[Sequence[int]], arrangement: Arrangement
) -> dict[int, Offer] | None:
    """An offer for each member, by its number, if some are found that fit together."""
    budget = Budget(_STEPS)
    placer = Placer(index, Trial(index), arrangement, budget)
    room: dict[Hashable, int] = {}
    choices: list[list[_Option]] = []
    for kind in kinds:
        options = _options(index, asks[kind[0]], placer, room, budget)
        if not options or budget.spent:
            return None
        choices += [options] * len(kind)
    contenders = Counter(cell for option in choices[0] for cell, _ in option.takes)
    if len(kinds) == 1 and max(contenders.values(), default=0) <= 1:
        return None  # No option stands in another's way, so placing in turn was exact.
    chosen = _combination(choices, room, arrangement.affinity is Affinity.SAME_HOST, budget)
    numbers = (number for kind in kinds for number in kind)
    return dict(zip(numbers, chosen, strict=True)) if chosen else None


def _options(
    index: Index, ask: Ask, placer: Placer, room: dict[Hashable, int], budget: Budget
) -> list[_Option]:
    trees = (placer.eligible(ask) & placer.separation.open).nonzero()[0]
    with ask.seeing(index):
        offers = list(Offers(index, ask.wish.query, budget).every(trees))
    options: dict[Hashable, _Option] = {}
    for offer in offers:
        takes: dict[Hashable, int] = dict.fromkeys(placer.separation.domains(offer.tree), 1)
        room.update(takes)
        for uuid, resources in ask.growth(offer).items():
            state = index.state(index.row_of[uuid])
            for name, amount in resources.items():
                takes[uuid, name] = amount
                room[uuid, name] = state.inventories[name].capacity - state.used[name]
        options.setdefault((offer.tree, frozenset(takes.items())), _Option(offer, takes.items()))
    return list(options.values())


def _combination(
    choices: Sequence[Sequence[_Option]], room: dict[Hashable, int], one_host: bool, budget: Budget
) -> list[Offer] | None:
    chosen: list[int] = []
    turn = 0
    while len(chosen) < len(choices):
        options = choices[len(chosen)]
        budget.left -= 1
        if budget.spent or (turn == len(options) and not chosen):
            return None
        if turn == len(options):
            turn = chosen.pop()
            for cell, amount in choices[len(chosen)][turn].takes:
                room[cell] += amount
            turn += 1
            continue
        offer, takes = options[turn]
        elsewhere = one_host and chosen and offer.tree != choices[0][chosen[0]].offer.tree
        if elsewhere or any(room[cell] < amount for cell, amount in takes):
            turn += 1
            continue
        for cell, amount in takes:
            room[cell] -= amount
        chosen.append(turn)
        # Like members are interchangeable, so they take their options in one order only.
        if len(chosen) < len(choices) and choices[len(chosen)] is not options:
            turn = 0
    return [options[turn].offer for options, turn in zip(choices, chosen, strict=True)]
