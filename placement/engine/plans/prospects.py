"""Where a unit could go if there were room, worked out once for each sort of consumer."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask
from placement.engine.place.demand import Demand, Variant
from placement.engine.place.offers import Offers
from placement.engine.plans.planner import Planner, Unit
from placement.engine.rules import closed_pools
from placement.engine.rules.rule import Weight

_STEPS_PER_SORT, _HOSTS_PER_STEP = 500, 20


class Prospect(NamedTuple):
    allowed: Mask
    dislike: Floats | None
    is_plain: bool
    """On a host of one provider, it takes just its size."""


class Prospects:
    def __init__(self, planner: Planner, pooled: set[str]) -> None:
        """`pooled` has the classes that some pool has."""
        self._planner, self._pooled, self._vacant = planner, pooled, planner.cloud.vacant()
        self._of_sort: dict[Demand, Prospect] = {}
        self._suited: dict[Hashable, tuple[Mask, Mask]] = {}
        """By request: the hosts that have not been asked, and those that could serve it."""

    def of(self, unit: Unit, among: Mask) -> Prospect:
        """Its group has no say here. `among` may shrink from call to call, but not grow."""
        found = [self._of(self._planner.sort_of(each), among) for each in unit]
        if len(found) == 1:
            return found[0]
        dislikes = [each.dislike for each in found if each.dislike is not None]
        return Prospect(
            np.logical_and.reduce([each.allowed for each in found]),
            np.add.reduce(dislikes) if dislikes else None,
            all(each.is_plain for each in found),
        )

    def allowed_by_rules(self, unit: Unit) -> Mask:
        """By tree, where the rules on hosts let it go. They do not look at sizes or groups."""
        allowed = self._planner.destinations.copy()
        for workload in unit:
            allowed &= self._planner.sort_of(workload).allowed(self._vacant)
        return allowed

    def _of(self, sort: Demand, among: Mask) -> Prospect:
        if sort not in self._of_sort:
            self._planner.budget.spend(_STEPS_PER_SORT + len(among) // _HOSTS_PER_STEP)
            first, last, dislike = sort.variants[0], sort.variants[-1], sort.penalty
            allowed = self._possible(sort, last, sort.allowed(self._vacant) & among)
            if first.pools != last.pools:
                lost = ~self._possible(sort, first, allowed)
                dislike = Weight.PREFERENCE * lost + (0 if dislike is None else dislike)
            index, query = self._vacant.index, last.request.query
            kept = {name for row in last.pools for name in index.state(row).inventories}
            is_simple = len(query.groups) == 1 and first.pools == last.pools
            is_plain = is_simple and self._pooled & query.amounts.keys() <= kept
            self._of_sort[sort] = Prospect(allowed, dislike, is_plain)
        return self._of_sort[sort]

    def _possible(self, sort: Demand, variant: Variant, among: Mask) -> Mask:
        """Zones, cells and projects make many sorts out of one request. Each host is asked once."""
        # Like consumers share their very variants, which the planner's rules keep alive.
        if (key := (id(variant), *closed_pools(sort.filters))) not in self._suited:
            self._suited[key] = np.ones_like(among), np.zeros_like(among)
        unasked, suited = self._suited[key]
        if (new := among & unasked).any():
            offers = Offers(sort.view_of(self._vacant), variant, self._planner.budget)
            suited |= offers.possible(new)
            unasked &= ~new
        return suited & among
