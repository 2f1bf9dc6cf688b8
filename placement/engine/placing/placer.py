"""Place members one after another, each on the host that is best at that moment."""

import heapq
import math
from collections.abc import Collection, Iterator
from random import Random

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.budget import Budget
from placement.engine.index import Index
from placement.engine.placing.asks import Ask
from placement.engine.placing.offers import Offer, Offers
from placement.engine.placing.ranking import Ranking
from placement.engine.trial import Trial
from placement.model.claim import Affinity, Arrangement, Request, Strategy


class Separation:
    """Which trees are still open to members that must lie apart."""

    def __init__(self, index: Index, arrangement: Arrangement) -> None:
        self._index, self._aggregates = index, frozenset(arrangement.aggregates)
        self.applies = arrangement.affinity is Affinity.DIFFERENT_HOSTS or bool(self._aggregates)
        self.open: Mask = np.ones(len(index.forest.roots), dtype=np.bool_)
        if self._aggregates:
            self.open = self._in_any(self._aggregates)

    def domains(self, tree: int) -> Collection[str]:
        """What a member on this tree shares with no other: its aggregates, or else the host."""
        if not self.applies:
            return ()
        root = self._index.state(self._index.forest.roots[tree])
        return self._aggregates.intersection(root.aggregates) or [root.provider.uuid]

    def occupy(self, tree: int) -> None:
        if self._aggregates:
            self.open &= ~self._in_any(self.domains(tree))
        elif self.applies:
            self.open[tree] = False

    def _in_any(self, aggregates: Collection[str]) -> Mask:
        return self._index.aggregates.having_any(aggregates, self._index.forest.roots)


class Placer:
    """What it places stays taken for as long as `trial` lasts."""

    def __init__(
        self, index: Index, trial: Trial, arrangement: Arrangement, budget: Budget, leeway: int = 0
    ) -> None:
        """`leeway` is as for `Ranking.best_first`."""
        self._index, self._trial, self._budget, self._leeway = index, trial, budget, leeway
        self._packs = arrangement.strategy is Strategy.PACK
        self._random = Random()
        self.ranking = Ranking(index, arrangement.strategy)
        self.separation = Separation(index, arrangement)

    def place(self, ask: Ask, count: int = 1) -> list[Offer]:
        """Places for `count` like members, or for as many as there is room for."""
        placed: list[Offer] = []
        for wish in ask.wishes:
            offers = self._offers(ask, wish, count - len(placed))
            with ask.shunning(self._index):
                while len(placed) < count and (offer := ask.next_of(self._index, offers)):
                    self.take(ask, offer)
                    placed.append(offer)
        return placed

    def take(self, ask: Ask, offer: Offer) -> None:
        growth = ask.growth(offer)
        self._trial.take(growth)
        self.ranking.note(growth)
        self.separation.occupy(offer.tree)

    def eligible(self, ask: Ask) -> Mask:
        """The trees that might take it, as far as sums can tell."""
        needs = ask.needs()
        eligible = ask.allowed(self._index) & self.ranking.with_room(needs)
        if self.separation.applies:  # Two hosts that only lead to one pool are not two places.
            eligible &= self.ranking.stocking_any(needs)
        return eligible

    def _offers(self, ask: Ask, wish: Request, count: int) -> Iterator[Offer]:
        # Packing keeps to the first providers of a host, so that the others stay whole.
        shuffler = None if self._packs else self._random
        offers = Offers(self._index, wish.query, self._budget, shuffler)
        unvisited = self.eligible(ask) & offers.possible()
        return self._best_offers(offers, list(ask.needs()), unvisited, count)

    def _best_offers(
        self, offers: Offers, classes: list[str], unvisited: Mask, count: int
    ) -> Iterator[Offer]:
        """Each must be taken before the next is asked for. Only taking changes a host's rank."""
        visited: list[tuple[float, float, Offer]] = []

        def visit(earlier: Offer) -> Iterator[Offer]:
            if offer := offers.from_tree(earlier.tree, earlier):
                yield offer
                if not self.separation.applies:
                    rank = self.ranking.rank(offer.tree, classes)
                    heapq.heappush(visited, (rank, self._random.random(), offer))

        def revisit(better_than: float) -> Iterator[Offer]:
            while visited and visited[0][0] < better_than:
                yield from visit(heapq.heappop(visited)[-1])

        for offer in self._first_offers(offers, classes, unvisited, count):
            if visited:
                yield from revisit(self.ranking.rank(offer.tree, classes))
            yield from visit(offer)
            if self._packs:
                yield from revisit(math.inf)
        yield from revisit(math.inf)

    def _first_offers(
        self, offers: Offers, classes: list[str], unvisited: Mask, count: int
    ) -> Iterator[Offer]:
        """One from each host. A full pool or aggregate spoils many, so then all are asked anew."""
        while True:
            unvisited &= self.separation.open
            wanted = 1 if self._packs else count
            windows = self.ranking.best_first(unvisited, classes, wanted, self._leeway)
            for offer in offers.one_each(windows):
                if not (self.separation.open[offer.tree] and offers.has_room(offer)):
                    break
                unvisited[offer.tree] = False
                yield offer
            else:
                return
