"""The usual attempt: the hardest members first, each on the host that is best at that moment."""

import dataclasses
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from placement.engine.arrays import Mask
from placement.engine.place.demand import Demand
from placement.engine.place.offers import Offer
from placement.engine.place.placer import Placer
from placement.engine.rules.groups import AffinityGroup
from placement.model.claim import Strategy

Batches = dict[Demand, list[int]]
"""The numbers of the members that share each demand."""


class Assignment(NamedTuple):
    offers: Mapping[int, Offer]
    """By the member's number."""
    stuck: int | None = None
    """A member that found no place beside those."""


def batches_of(demands: Sequence[Demand]) -> Batches:
    batches: Batches = {}
    for number, demand in enumerate(demands):
        batches.setdefault(demand, []).append(number)
    return batches


def in_turn(
    placer: Placer,
    demands: Sequence[Demand],
    urgent: Collection[int] = (),
    *,
    go_on: bool = False,
    smallest_first: bool = False,
) -> Assignment:
    """It stops at the first member that finds no place, unless it is to `go_on` without it.

    Members that must lie together are then all left out. `placer` is left as it is.
    """
    batches = batches_of(demands)
    if len(batches) > 1:

        def ease(demand: Demand) -> tuple[bool, float, float]:
            choice = math.inf if demand.hosts is None else len(demand.hosts)
            size = placer.scarcity(demand) * (1 if smallest_first else -1)
            return all(n not in urgent for n in batches[demand]), choice, size

        batches = {demand: batches[demand] for demand in sorted(batches, key=ease)}
    units: dict[AffinityGroup | Demand, Batches] = {}
    for demand, numbers in batches.items():
        together = (group for group in demand.groups if group.affinity.together)
        units.setdefault(next(together, demand), {})[demand] = numbers

    placer, offers, stuck = placer.fork(), dict[int, Offer](), None
    for key, unit in units.items():
        if isinstance(key, AffinityGroup) and sum(map(len, unit.values())) > 1:
            outcome = _together(placer, unit, key)
            if outcome.stuck is not None and go_on:
                outcome = Assignment({}, outcome.stuck)
            for number, offer in outcome.offers.items():
                placer.take(demands[number], offer)
        else:
            outcome = _each(placer, unit)
        offers |= outcome.offers
        stuck = outcome.stuck if stuck is None else stuck
        if outcome.stuck is not None and (not go_on or placer.budget.spent):
            break
    return Assignment(offers, stuck)


def _each(placer: Placer, batches: Batches, within: Mask | None = None) -> Assignment:
    offers: dict[int, Offer] = {}
    for demand, numbers in batches.items():
        found = placer.place(demand, len(numbers), within)
        offers.update(zip(numbers, found, strict=False))
        if len(found) < len(numbers):
            return Assignment(offers, numbers[len(found)])
    return Assignment(offers)


def _together(placer: Placer, batches: Batches, group: AffinityGroup) -> Assignment:
    """Try the group's domains, the best first, until one takes all members."""
    needs: Counter[str] = Counter()
    for demand, numbers in batches.items():
        needs.update({name: amount * len(numbers) for name, amount in demand.needs().items()})
    first, *others = batches
    hosts = placer.eligible(first)
    if group.affinity.domain_is_host:
        hosts &= placer.cloud.during(first.period).with_room(needs)
        for demand in others:
            hosts = placer.offers(demand, demand.variants[-1]).possible(
                hosts & placer.allowed(demand)
            )

    failure = None
    on_their_pools = {_keeping_pools(demand): numbers for demand, numbers in batches.items()}
    for unit in [batches] if on_their_pools == batches else [on_their_pools, batches]:
        failure = None
        for domain in _domains(placer, next(iter(unit)), group, hosts.copy(), needs):
            outcome = _each(placer.fork(), unit, domain)
            if outcome.stuck is None:
                return outcome
            failure = failure or outcome
    if failure:
        return failure
    # Where no domain could take all, the emptiest that takes the first shows what is short.
    spreading = placer.fork()
    spreading.strategy = Strategy.SPREAD
    emptiest = next(_domains(spreading, first, group, placer.eligible(first), needs), None)
    return (
        Assignment({}, batches[first][0])
        if emptiest is None
        else _each(spreading, batches, emptiest)
    )


def _domains(
    placer: Placer, first: Demand, group: AffinityGroup, hosts: Mask, needs: Mapping[str, int]
) -> Iterator[Mask]:
    """Each domain that could take the first member, in the order of its best host."""
    offers, tried = placer.offers(first, first.variants[-1]), set()
    windows = placer.ranking(first, needs).best_first(hosts & offers.reachable(), 1, placer.leeway)
    for offer in offers.one_each(windows):
        for domain in group.affinity.domains(offer.tree):
            if domain not in tried:
                tried.add(domain)
                yield group.affinity.within([domain])


def _keeping_pools(demand: Demand) -> Demand:
    keeping = tuple(v for v in demand.variants if v.pools == demand.variants[0].pools)
    return demand if keeping == demand.variants else dataclasses.replace(demand, variants=keeping)
