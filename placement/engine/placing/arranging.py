"""Place all members of a claim, or find one that has no place."""

import contextlib
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.budget import Budget
from placement.engine.explaining.fit import count_fitting
from placement.engine.index import Index
from placement.engine.placing import exhaustive
from placement.engine.placing.asks import Ask
from placement.engine.placing.offers import Offer, Offers, amounts_in, offer_of
from placement.engine.placing.placer import Placer
from placement.engine.placing.ranking import Ranking
from placement.engine.plan import Plan
from placement.engine.trial import Trial
from placement.model.claim import Affinity, Arrangement, Strategy
from placement.model.errors import TooComplex
from placement.model.limits import Limits

_SECOND_TRIES = 3
_STEPS_PER_MEMBER = 10

Kinds = list[list[int]]
"""Members' numbers, the like ones together."""


class Outcome(NamedTuple):
    offers: Mapping[int, Offer]
    """By the member's number."""
    stuck: int | None = None
    """The member that found no place beside those."""


class Arranger:
    def __init__(
        self, index: Index, asks: Sequence[Ask], arrangement: Arrangement, limits: Limits
    ) -> None:
        self._index, self._asks, self._arrangement = index, asks, arrangement
        self._limits, self._budget = limits, Budget(limits.max_search_steps)
        self._together = arrangement.affinity is Affinity.SAME_HOST and len(asks) > 1
        alike: dict[Hashable, list[int]] = {}
        for number, ask in enumerate(asks):
            alike.setdefault(ask.likeness, []).append(number)
        self._kinds = list(alike.values())

    def place(self, leeway: int = 0) -> Outcome:
        """Raises `TooComplex` rather than call a member stuck for want of steps."""
        outcome = self._on_one_host(leeway) if self._together else self._anywhere(leeway)
        if outcome.stuck is not None and self._budget.spent:
            raise self._budget.refusal()
        if outcome.stuck is not None and outcome.offers:
            offers = self._as_counted() or exhaustive.place(
                self._index, self._asks, self._kinds, self._arrangement
            )
            return Outcome(offers) if offers else outcome
        return outcome

    def place_most(self) -> Mapping[int, Offer]:
        """Places for all members if that can be done, and otherwise for those that find one."""
        most = self._in_turn(self._arrangement, 0, stop_when_stuck=False).offers
        if len(most) == len(self._asks):
            return most
        if self._budget.spent:
            raise self._budget.refusal()
        with contextlib.suppress(TooComplex):
            if (whole := self.place()).stuck is None:
                return whole.offers
        return most

    @contextlib.contextmanager
    def with_placed(self, offers: Mapping[int, Offer]) -> Iterator[Mask]:
        """The index with these taken, and the trees that the affinity leaves open."""
        with Trial(self._index) as trial:
            placer = Placer(self._index, trial, self._arrangement, self._budget)
            for number, offer in offers.items():
                placer.take(self._asks[number], offer)
            trees = placer.separation.open
            if self._together and offers:
                trees = np.arange(len(trees)) == next(iter(offers.values())).tree
            yield trees

    def _anywhere(self, leeway: int) -> Outcome:
        first = outcome = self._in_turn(self._arrangement, leeway)
        # Spreading small members can leave no room for a large one.
        packed = self._arrangement._replace(strategy=Strategy.PACK)
        urgent: list[int] = []
        for _ in range(_SECOND_TRIES if len(self._kinds) > 1 else 0):
            if outcome.stuck is None or not outcome.offers or outcome.stuck in urgent:
                break
            urgent.append(outcome.stuck)
            outcome = self._in_turn(packed, 0, urgent)
        return outcome if outcome.stuck is None or not outcome.offers else first

    def _as_counted(self) -> dict[int, Offer] | None:
        """As many like members as `/ext/fit` counts can be claimed, if only in the way it found."""
        ask, (_, affinity, aggregates) = self._asks[0], self._arrangement
        if len(self._kinds) > 1 or ask != Ask(ask.wishes) or aggregates or affinity != Affinity.ANY:
            return None
        index, plan = self._index, Plan(ask.wish.query)
        fit = count_fitting(index, plan.query, self._limits)
        if fit.copies < len(self._asks):
            return None
        copies = (
            offer_of(index, plan, _host_of(index, rows[n]), rows[n], packing)
            for packing, rows, times in fit.placed
            for n in times.nonzero()[0]
            for _ in range(times[n])
        )
        return dict(zip(range(len(self._asks)), copies, strict=False))

    def _in_turn(
        self,
        arrangement: Arrangement,
        leeway: int,
        urgent: Sequence[int] = (),
        *,
        stop_when_stuck: bool = True,
    ) -> Outcome:
        offers: dict[int, Offer] = {}
        with Trial(self._index) as trial:
            placer = Placer(self._index, trial, arrangement, self._budget, leeway)
            kinds = self._hardest_first(placer)
            for number in urgent:
                kinds.sort(key=lambda kind: number not in kind)
            for kind in kinds:
                found = placer.place(self._asks[kind[0]], len(kind))
                offers.update(zip(kind, found, strict=False))
                if len(found) < len(kind) and (stop_when_stuck or self._budget.spent):
                    return Outcome(offers, kind[len(found)])
        return Outcome(offers)

    def _hardest_first(self, placer: Placer) -> Kinds:
        def ease(kind: list[int]) -> tuple[float, float]:
            ask = self._asks[kind[0]]
            choice = np.inf if ask.hosts is None else len(ask.hosts)
            return choice, -placer.ranking.scarcity(amounts_in(ask.wish.query))

        return sorted(self._kinds, key=ease) if len(self._kinds) > 1 else list(self._kinds)

    def _on_one_host(self, leeway: int) -> Outcome:
        index = self._index
        placer = Placer(index, Trial(index), self._arrangement, self._budget)
        kinds = self._hardest_first(placer)
        asks = [self._asks[kind[0]] for kind in kinds]
        sources = [Offers(index, ask.wish.query, self._budget) for ask in asks]
        needs: Counter[str] = Counter()
        for ask in self._asks:
            needs.update(ask.needs())
        hopeful = placer.ranking.with_room(needs)
        for ask, source in zip(asks[1:], sources[1:], strict=True):
            with ask.seeing(index):
                hopeful = source.hopeful(hopeful & ask.allowed(index))

        def attempts(among: Mask, ranking: Ranking) -> Iterator[Outcome]:
            windows = ranking.best_first(among & asks[0].allowed(index), needs, 1, leeway)
            hosts = sources[0].one_each(windows)
            while True:
                with asks[0].seeing(index):
                    offer = next(hosts, None)
                if offer is None:
                    return
                yield self._on_tree(offer.tree, kinds, sources)

        failure = None
        for outcome in attempts(hopeful, placer.ranking):
            if outcome.stuck is None:
                return outcome
            failure = failure or outcome
        # Where no host could take all, the emptiest that takes the first shows what is short.
        emptiest = attempts(placer.eligible(asks[0]), Ranking(index, Strategy.SPREAD))
        return failure or next(emptiest, Outcome({}, kinds[0][0]))

    def _on_tree(self, tree: int, kinds: Kinds, sources: Sequence[Offers]) -> Outcome:
        offers: dict[int, Offer] = {}
        with Trial(self._index) as trial:
            for kind, source in zip(kinds, sources, strict=True):
                ask = self._asks[kind[0]]
                on_tree = source.all_from(tree) if ask.allows(tree) else iter(())
                with ask.shunning(self._index):
                    for number in kind:
                        self._budget.left -= _STEPS_PER_MEMBER
                        if (offer := ask.next_of(self._index, on_tree)) is None:
                            return Outcome(offers, number)
                        trial.take(ask.growth(offer))
                        offers[number] = offer
        return Outcome(offers)


def _host_of(index: Index, rows: Numbers) -> int:
    return int(index.forest.tree_of[rows[index.forest.sharing.take(rows).argmin()]])
