"""The last attempt: list what the hosts offer each member, and let a solver choose among it all.

It settles small cases, and gives up soon on large ones.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.place.demand import Demand
from placement.engine.place.greedy import batches_of
from placement.engine.place.offers import Offer
from placement.engine.place.placer import Placer
from placement.engine.rules.groups import AffinityGroup
from placement.engine.solver.integer_program import IntegerProgram

_STEPS_TO_LIST = 100_000
_STEPS_TO_SOLVE = 500_000
_LEAST_HOSTS_LISTED = 64


class Choice(NamedTuple):
    offers: dict[int, Offer]
    """By the member's number."""
    proven: bool
    """No more members can be placed."""


class _Option(NamedTuple):
    demand: Demand
    offer: Offer
    dislike: float
    """From 0 to 1: how much of what the member prefers it gives up."""


def choose(placer: Placer, demands: Sequence[Demand], *, all_or_none: bool) -> Choice:
    batches, lister = batches_of(demands), placer.fork()
    lister.budget, options, complete = placer.budget.share(_STEPS_TO_LIST), [], True
    for demand in batches:
        found, is_all = _options(lister, demand, max(len(demands), _LEAST_HOSTS_LISTED))
        if lister.budget.spent or (all_or_none and not found):
            return Choice({}, proven=not lister.budget.spent)
        options += found
        complete &= is_all

    program = IntegerProgram()
    for demand, _, dislike in options:
        # All dislikes together weigh less than one member that is left out.
        program.variable(len(batches[demand]), gain=1 - dislike / (len(demands) + 1))
    for demand, numbers in batches.items():
        mine = {n: 1 for n, option in enumerate(options) if option.demand is demand}
        program.require(mine, len(numbers) * all_or_none, len(numbers))
    _require_room(program, placer, options)
    for group in dict.fromkeys(group for demand in batches for group in demand.groups):
        _require_affinity(program, group, options, sum(group in d.groups for d in demands))
    values, proven = program.maximise(placer.budget.share(_STEPS_TO_SOLVE))

    offers, checker = dict[int, Offer](), placer.fork()
    for (demand, offer, _), times in zip(options, values or (), strict=False):
        for _ in range(times):
            if not checker.cloud.has_room(demand.growth(offer.allocations)):
                return Choice({}, proven=False)
            checker.take(demand, offer)
            offers[batches[demand].pop()] = offer
    return Choice(offers, proven and complete)


def _options(placer: Placer, demand: Demand, most_hosts: int) -> tuple[list[_Option], bool]:
    """Its distinct offers on the best hosts, and whether no host was left out."""
    options: dict[Hashable, _Option] = {}
    is_all = True
    for rank, variant in enumerate(demand.variants):
        offers = placer.offers(demand, variant)
        hosts = offers.possible(placer.eligible(demand) & offers.reachable())
        is_all &= int(hosts.sum()) <= most_hosts
        best = next(placer.ranking(demand).best_first(hosts, most_hosts), np.zeros(0, np.int64))
        for offer in offers.every(best):
            penalty = 0 if demand.penalty is None else demand.penalty[offer.tree]
            dislike = (rank + penalty / (penalty + 1)) / len(demand.variants)
            amounts = frozenset(
                (u, *each) for u, r in offer.allocations.items() for each in r.items()
            )
            options.setdefault((offer.tree, amounts), _Option(demand, offer, dislike))
    return list(options.values()), is_all


def _require_room(program: IntegerProgram, placer: Placer, options: Sequence[_Option]) -> None:
    takers: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for number, (demand, offer, _) in enumerate(options):
        for uuid, resources in demand.growth(offer.allocations).items():
            for name, amount in resources.items():
                takers[uuid, name][number] = amount
    for (uuid, name), amounts in takers.items():
        program.require(amounts, most=placer.cloud.free_on(uuid, name))
    if (slots := placer.cloud.slots) is not None:
        for tree in {option.offer.tree for option in options}:
            there = {n: 1 for n, option in enumerate(options) if option.offer.tree == tree}
            program.require(there, most=max(0, slots.item(tree)))


def _require_affinity(
    program: IntegerProgram, group: AffinityGroup, options: Sequence[_Option], size: int
) -> None:
    in_domain: dict[Hashable, dict[int, int]] = defaultdict(dict)
    for number, (demand, offer, _) in enumerate(options):
        for domain in group.affinity.domains(offer.tree) if group in demand.groups else ():
            in_domain[domain][number] = 1
    if not group.affinity.together:
        for domain, members in in_domain.items():
            program.require(members, most=group.room_in(domain))
        return
    # At most one domain is chosen. It has all the members, and without one none is placed.
    chosen = {program.variable(): members for members in in_domain.values()}
    program.require(dict.fromkeys(chosen, 1), most=1)
    for choice, members in chosen.items():
        program.require({**members, choice: -size}, least=0)
    everywhere = {number: 1 for members in in_domain.values() for number in members}
    program.require({**everywhere, **dict.fromkeys(chosen, -size)}, most=0)
