"""Turns in the queue.

A claim is first in line for the hosts that nobody before it could ever use, and is promised the
place among them that is nearest to free. It takes room only if that is left once those before it
have had their turns.
"""

import contextlib
import dataclasses
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.index.hosts import is_host
from placement.engine.index.index import Index
from placement.engine.place.claim import demands_of, place_claim
from placement.engine.place.offers import Offers
from placement.engine.promises.timeline import Timeline
from placement.engine.scenario import Scenario
from placement.errors import Invalid, TooComplex
from placement.model.claim import ClaimRequest, Leeway, Proposal, Strategy, excess, total
from placement.model.consumer import Allocations
from placement.model.limits import Budget, Limits
from placement.model.promises import Outlook, Period, Span, Waiter, places_of, spans_of

# How finely places are told apart by the share of their hosts that must first be vacated.
_SHARES = 64


class QueueTurn(NamedTuple):
    """What a claim that does not fit can expect."""

    promise: Proposal | None
    """Its `starts_at` is None where that depends on something that has no end."""
    is_unchanged: bool = False
    """It has this very promise already."""
    follows: str | None = None
    """The nearest claim before it that could use some of the same hosts."""


class QueuePlanner:
    """Its work is bounded by one budget. Past that, claims keep the promises that they have."""

    def __init__(self, index: Index, limits: Limits) -> None:
        self._index, self._limits, self._budget = index, limits, Budget(limits.max_search_steps)
        self._usable: dict[str, Mask] = {}

    def can_ever_fit(self, request: ClaimRequest) -> bool:
        empty = {name: self._kept_by(request, name) for name in request.classes}
        alone = dataclasses.replace(request, workloads=request.movers)
        try:
            return self._place(self._index.with_loads(empty), alone) is not None
        except TooComplex:
            return True

    def left_over(
        self, outlook: Outlook, waiter: Waiter, ahead: Sequence[Waiter], period: Period
    ) -> Index:
        """What it may take. The promises of those before it stand until they change them."""
        tables = [
            Timeline(self._index, each, waiter.rank, self._budget).during(*period).inventory
            for each in (outlook, self._after_turns(outlook, ahead))
        ]
        loads = {n: [table.columns(n).used for table in tables] for n in waiter.request.classes}
        return self._index.with_loads({name: np.maximum(*both) for name, both in loads.items()})

    def _after_turns(self, outlook: Outlook, ahead: Sequence[Waiter]) -> Outlook:
        """As it will be once each of these has taken what fits now, or else has its promise."""
        # One that has taken its place is no longer before the next, which may then be first.
        stuck: dict[str, Waiter] = {}
        with contextlib.suppress(TooComplex):
            for waiter in ahead:
                rank, shape, request = waiter
                if shape in stuck:
                    continue
                timeline = Timeline(self._index, outlook, rank, self._budget)
                now = timeline.during(outlook.now, request.end_after(outlook.now))
                if place := self._place(now, request):
                    place = place._replace(starts_at=outlook.now)
                else:
                    place = self.turn(outlook, waiter, list(stuck.values())).promise
                    stuck[shape] = waiter
                outlook = self._with_promise(outlook, waiter, place)
        return outlook

    def is_first(self, waiter: Waiter, ahead: Sequence[Waiter]) -> bool:
        return bool((self._usable_by(waiter) & ~self._wanted_by(ahead)).any())

    def turn(self, outlook: Outlook, waiter: Waiter, ahead: Sequence[Waiter]) -> QueueTurn:
        """The `outlook` matters only if it `is_first`."""
        mine, request = self._usable_by(waiter), waiter.request
        rivals = (w.rank.claim for w in reversed(ahead) if (self._usable_by(w) & mine).any())
        follows = next(rivals, None)
        own = [s for s in outlook.spans if s.rank.claim == waiter.rank.claim]
        if not self.is_first(waiter, ahead):
            return QueueTurn(None, follows=follows)
        closed = np.zeros(len(self._index.uuids), dtype=np.bool_)
        closed[self._index.forest.members(np.flatnonzero(self._wanted_by(ahead)))] = True
        timeline = Timeline(self._index, outlook, waiter.rank, self._budget, closed)
        duration = request.duration or math.inf
        place = timeline.earliest(lambda view: self._place(view, request), outlook.now, duration)
        if place and place.starts_at:
            view = timeline.during(place.starts_at, request.end_after(place.starts_at))
            is_same_time = all(span.starts_at == place.starts_at for span in own)
        else:
            view, place = self._nearest_to_free(outlook, waiter, closed)
            is_same_time = all(s.ends_at == math.inf and s.starts_at <= outlook.now for s in own)
        # A place that is as good is kept: one that changed with each tie might never get free.
        kept = total(*places_of(own).values())
        is_good = place and kept and is_same_time and Scenario(view).has_room(kept)
        is_unchanged = is_good and self._place(self._index, request, total(kept, request.held))
        return QueueTurn(place, bool(is_unchanged), follows)

    def _nearest_to_free(
        self, outlook: Outlook, waiter: Waiter, closed: Mask
    ) -> tuple[Index, Proposal | None]:
        """Bisect for the least share of each host that must leave, for the claim to fit."""
        promises = [span for span in outlook.spans if span.is_promise and waiter.rank.heeds(span)]
        alone = Outlook(outlook.now, dict.fromkeys((span.stock for span in promises), 0), promises)
        classes = waiter.request.classes
        empty = self._index.with_loads({n: np.zeros_like(self._used(n)) for n in classes})
        promised = Timeline(empty, alone, waiter.rank, self._budget).during(outlook.now)
        request = dataclasses.replace(waiter.request, strategy=Strategy.SPREAD)

        def attempt(shares: int) -> tuple[Index, Proposal | None]:
            loads = {
                name: promised.inventory.columns(name).used
                + np.maximum(self._staying(name, shares / _SHARES), self._kept_by(request, name))
                for name in classes
            }
            view = self._index.with_loads(loads, closed)
            return view, self._place(view, request)

        fails, fits, best = 0, _SHARES, attempt(_SHARES)
        while best[1] and fits - fails > 1:
            if (tried := attempt(middle := (fails + fits) // 2))[1]:
                fits, best = middle, tried
            else:
                fails = middle
        return best

    def _staying(self, name: str, share: float) -> Numbers:
        """What is used once each tree sheds this share of its capacity, least used rows first."""
        used, forest = self._used(name), self._index.forest
        if share == 1:
            return np.zeros_like(used)
        rows = forest.rows[np.lexsort((used[forest.rows], forest.tree_of[forest.rows]))]
        trees = forest.tree_of[rows]
        before = used[rows].cumsum() - used[rows]
        before -= before[np.searchsorted(trees, trees)]
        to_shed = np.ceil(share * self._index.sums(name).capacity[trees]) - before
        used[rows] -= np.clip(to_shed, 0, used[rows]).astype(np.int64)
        return used

    def _kept_by(self, request: ClaimRequest, name: str) -> Numbers:
        """By row, what its movers hold. That stays in use for as long as it waits."""
        kept = np.zeros(len(self._used(name)), dtype=np.int64)
        for uuid, resources in request.held.items():
            kept[self._index.row_of[uuid]] = resources.get(name, 0)
        return kept

    def _used(self, name: str) -> Numbers:
        """By row, without what is promised."""
        table = self._index.inventory
        return table.columns(name).used - table.promised(name)

    def _with_promise(self, outlook: Outlook, waiter: Waiter, place: Proposal | None) -> Outlook:
        spans: list[Span] = [s for s in outlook.spans if s.rank.claim != waiter.rank.claim]
        used = dict(outlook.used)
        for member in place.members if place else ():
            period = waiter.request.promised_period(place and place.starts_at, outlook.now)
            for span in spans_of(waiter.rank, member.consumer, member.allocations, *period):
                state = self._index.state(self._index.row_of[span.provider])
                used.setdefault(span.stock, state.used[span.resource_class])
                spans.append(span)
        return Outlook(outlook.now, used, spans)

    def _wanted_by(self, waiters: Collection[Waiter]) -> Mask:
        distinct = {waiter.shape: waiter for waiter in waiters}.values()
        nobody = np.zeros(len(self._index.forest.roots), dtype=np.bool_)
        wanted: Mask = np.logical_or.reduce([nobody, *map(self._usable_by, distinct)])
        return wanted

    def _usable_by(self, waiter: Waiter) -> Mask:
        """The hosts that could serve one of its members, were they empty."""
        if waiter.shape not in self._usable:
            cloud = Scenario(self._index).vacant()
            usable = np.zeros(len(cloud.forest.roots), dtype=np.bool_)
            with contextlib.suppress(Invalid):  # As in `_place`.
                for demand in dict.fromkeys(demands_of(cloud, waiter.request, self._budget)):
                    allowed = demand.allowed(cloud) & is_host(self._index)
                    offers = Offers(demand.view_of(cloud), demand.variants[-1], self._budget)
                    usable |= allowed if self._budget.spent else offers.possible(allowed)
            self._usable[waiter.shape] = usable
        return self._usable[waiter.shape]

    def _place(
        self, index: Index, request: ClaimRequest, within: Allocations | None = None
    ) -> Proposal | None:
        """Each member's place, less what it holds there already."""
        # A claim in the queue may name a host that has been deleted since.
        with contextlib.suppress(Invalid):
            answer = place_claim(
                index, request, within, self._limits, self._budget, Leeway(), explain=False
            )
            if isinstance(answer, Proposal):
                held = {uuid: mover.allocations for uuid, mover in request.movers.items()}
                members = [
                    m._replace(allocations=excess(m.allocations, held.get(m.consumer, {})))
                    for m in answer.members
                ]
                return Proposal(members)
        return None
