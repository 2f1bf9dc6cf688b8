"""Place like members one after another: filter the hosts, score them, choose the best."""

import copy
import heapq
import math
from collections.abc import Iterator, Mapping
from random import Random

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers
from placement.engine.filter.query import CompiledQuery
from placement.engine.place.demand import Demand, Variant
from placement.engine.place.offers import Offer, Offers
from placement.engine.place.strategies import SCORERS, ProviderOrder, Scorer
from placement.engine.rules.groups import AffinityGroup, Openings
from placement.engine.rules.rule import Weight
from placement.engine.scenario import PLENTY, Scenario
from placement.model.claim import Strategy
from placement.model.limits import Budget

_TREES_PER_STEP = 40
_SMALLEST_WINDOW = 32
_WINDOW_GROWTH = 8


class Ranking:
    def __init__(self, scorer: Scorer, penalty: Floats | None, random: np.random.Generator) -> None:
        self.scorer, self._penalty, self._random = scorer, penalty, random
        self._first_scores: dict[int, float] = {}

    def best_first(self, among: Mask, wanted: int, leeway: int = 0) -> Iterator[Numbers]:
        """Ever longer runs of trees. Equally good ones come in random order.

        With `leeway`, the first `wanted` are drawn at random from that many more of the best.
        """
        trees = among.nonzero()[0]
        scores = self._scores(trees)
        keys = scores + self._random.random(len(trees)) * Weight.CHANCE
        left, length = np.arange(len(trees)), max(_SMALLEST_WINDOW, wanted + leeway)
        while len(left):
            order = keys.take(left).argpartition(min(length, len(left)) - 1)
            best = left.take(order[:length])
            best = best.take(keys.take(best).argsort())
            if leeway:
                self._random.shuffle(best[: wanted + leeway])
            window = trees.take(best)
            self._first_scores.update(zip(window.tolist(), scores.take(best).tolist(), strict=True))
            yield window
            left, length, leeway = left.take(order[length:]), length * _WINDOW_GROWTH, 0

    def first_score(self, tree: int) -> float:
        """As it was when `best_first` gave the tree."""
        return self._first_scores[tree]

    def score(self, tree: int) -> float:
        return float(self._scores(np.array([tree]))[0])

    def _scores(self, trees: Numbers) -> Floats:
        scores = Weight.STRATEGY * self.scorer.scores(trees)
        return scores if self._penalty is None else scores + self._penalty.take(trees)


class Placer:
    """What it places is taken in its own scenario. To try something out, `fork` it."""

    def __init__(
        self, cloud: Scenario, strategy: Strategy, budget: Budget, seed: int | None = None
    ) -> None:
        self.cloud, self.strategy, self.budget = cloud, strategy, budget
        self.leeway = 0
        """As for `Ranking.best_first`."""
        self._random = np.random.default_rng(seed)
        self._shuffler = Random(int(self._random.integers(2**32)))
        self._open: dict[AffinityGroup, Openings] = {}
        self._offered: dict[int, Offers] = {}
        """By the id of a variant, which they keep alive."""

    def fork(self) -> "Placer":
        twin = copy.copy(self)
        twin.cloud, twin._open, twin._offered = self.cloud.fork(), self._open.copy(), {}
        return twin

    def place(self, demand: Demand, count: int = 1, within: Mask | None = None) -> list[Offer]:
        """Places for `count` like members, or for as many as there is room for."""
        placed: list[Offer] = []
        if demand.soft_groups and count > 1:  # Each member changes what the next one prefers.
            while len(placed) < count and (one := self.place(demand, 1, within)):
                placed += one
            return placed
        for variant in demand.variants:
            offers = self._shared_offers(demand, variant)
            hosts = self.eligible(demand) & offers.reachable()
            if within is not None:
                hosts &= within
            for offer in self._best_offers(demand, offers, hosts, count - len(placed)):
                self.take(demand, offer)
                placed.append(offer)
                if len(placed) == count:
                    return placed
                if offers.cloud is not self.cloud:
                    offers.cloud.take(offer.allocations)
        return placed

    def take(self, demand: Demand, offer: Offer) -> None:
        self.cloud.take(demand.growth(offer.allocations), period=demand.period)
        for group in (*demand.groups, *demand.soft_groups):
            self._open[group] = self._openings(group).after(offer.tree)

    def open_to(self, group: AffinityGroup) -> Mask:
        return self._openings(group).mask

    def allowed(self, demand: Demand) -> Mask:
        """The trees that no rule keeps it from, whatever they have."""
        allowed = demand.allowed(self.cloud)
        for group in demand.groups:
            allowed &= self.open_to(group)
        return allowed

    def eligible(self, demand: Demand) -> Mask:
        """The allowed trees that might take it, as far as their sums can tell."""
        needs = demand.needs()
        eligible = self.allowed(demand) & self.cloud.during(demand.period).with_room(needs)
        if not all(group.affinity.together for group in demand.groups):
            # Two hosts that only lead to one pool are not two places.
            eligible &= np.logical_or.reduce([self.cloud.sums(name).capacity > 0 for name in needs])
        self.budget.spend(len(eligible) // _TREES_PER_STEP)
        return eligible

    def scarcity(self, demand: Demand) -> float:
        """The largest share that it needs of all that is free."""
        amounts = demand.request.query.amounts.items()
        free = {name: float(self.cloud.sums(name).free.sum()) for name, _ in amounts}
        return max(min(amount, PLENTY) / (free[name] + 1) for name, amount in amounts)

    def offers(self, demand: Demand, variant: Variant) -> Offers:
        shuffles = SCORERS[self.strategy].provider_order is ProviderOrder.RANDOM
        shuffler = self._shuffler if shuffles else None
        return Offers(demand.view_of(self.cloud), variant, self.budget, shuffler)

    def ranking(
        self,
        demand: Demand,
        amounts: Mapping[str, int] | None = None,
        compiled: CompiledQuery | None = None,
    ) -> Ranking:
        compiled = compiled or CompiledQuery(demand.request.query)
        scorer = SCORERS[self.strategy](
            self.cloud, amounts or demand.needs(), compiled, self.budget
        )
        penalty = demand.penalty
        for group in demand.soft_groups:
            penalty = self._openings(group).penalty() + (0 if penalty is None else penalty)
        return Ranking(scorer, penalty, self._random)

    def _shared_offers(self, demand: Demand, variant: Variant) -> Offers:
        """Zones, cells and groups make many demands out of one request, which is digested once."""
        if demand.view_of(self.cloud) is not self.cloud:
            return self.offers(demand, variant)
        if id(variant) not in self._offered:
            self._offered[id(variant)] = self.offers(demand, variant)
        return self._offered[id(variant)]

    def _openings(self, group: AffinityGroup) -> Openings:
        if group not in self._open:
            self._open[group] = group.openings
        return self._open[group]

    def _best_offers(
        self, demand: Demand, offers: Offers, unvisited: Mask, count: int
    ) -> Iterator[Offer]:
        """Each must be taken before the next is asked for.

        Hosts that have been taken from wait in a heap, under their new scores, and compete with
        the best host that has not.
        """
        ranking = self.ranking(demand, compiled=offers.compiled)
        if ranking.scorer.provider_order is ProviderOrder.SCORED:
            offers.prefer(ranking.scorer.provider_scores)
        visited: list[tuple[float, float, Offer]] = []

        def visit(earlier: Offer, rescored: bool = False) -> Iterator[Offer]:
            if self._is_open(demand, earlier.tree) and (offer := offers.again(earlier, rescored)):
                yield offer
                if self._is_open(demand, offer.tree):
                    entry = ranking.score(offer.tree), self._shuffler.random(), offer
                    heapq.heappush(visited, entry)

        def revisit(better_than: float) -> Iterator[Offer]:
            while visited and visited[0][0] < better_than:
                yield from visit(heapq.heappop(visited)[-1], rescored=True)

        for offer in self._first_offers(demand, offers, ranking, unvisited, count):
            yield from revisit(ranking.first_score(offer.tree))
            yield from visit(offer)
        yield from revisit(math.inf)

    def _first_offers(
        self, demand: Demand, offers: Offers, ranking: Ranking, unvisited: Mask, count: int
    ) -> Iterator[Offer]:
        """One from each host. A full pool or aggregate spoils many, so then all are asked anew."""
        while True:
            unvisited &= self.cloud.with_slots()
            for group in demand.groups:
                unvisited &= self.open_to(group)
            for offer in offers.one_each(ranking.best_first(unvisited, count, self.leeway)):
                if not (
                    self._is_open(demand, offer.tree) and offers.cloud.has_room(offer.allocations)
                ):
                    break
                unvisited[offer.tree] = False
                yield offer
            else:
                return

    def _is_open(self, demand: Demand, tree: int) -> bool:
        return self.cloud.has_slot(tree) and all(self.open_to(g)[tree] for g in demand.groups)
