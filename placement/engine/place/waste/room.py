"""The room that hosts have for each likely request."""

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.place.waste.grid import Amounts, Grid
from placement.engine.place.waste.likely import Family, LikelyRequests

# Room lies between what copies of one request would fill and all that is free on the providers
# that could serve it, since other requests fill some of the gaps. This is the weight of the first.
_FILLED = 0.6


class Room:
    """A request's room is measured in its scarcest class, and is 0 where not even one fits."""

    def __init__(self, likely: LikelyRequests, grid: Grid) -> None:
        """The grid's classes must include all of `likely`'s, and the scarcest come first."""
        self._likely, classes = likely, grid.classes
        ranks = np.array([classes.index(name) for name in likely.classes])
        requests = np.arange(len(likely.counts))
        scarcest = np.where(likely.amounts > 0, ranks, len(classes)).argmin(axis=1)
        self.measures: Numbers = ranks.take(scarcest)
        """By request, the place of its scarcest class among the grid's."""
        self.sizes: Amounts = likely.amounts[requests, scarcest]
        self._measured_parts = likely.part_with[requests, scarcest]
        self._families = [_FamilyOnGrid(family, grid) for family in likely.families]
        allowed = np.array([grid.hosts_with(*condition) for condition in likely.conditions])
        self._allowed = None if allowed.all() else allowed
        labels = grid.label_sets(likely.heeds_aggregates)
        self.alike: Mask = labels[1:] == labels[:-1]
        """By position from the second on: whether it has the labels of the one before."""

    def given(self, free: Amounts, hosts: Numbers) -> Amounts:
        """By request and host, if these hosts of the grid had so much free. A host may repeat."""
        by_family = [family.room(free, hosts) for family in self._families]
        counts, spare = (np.concatenate(each) for each in zip(*by_family, strict=True))
        first, *others = self._likely.parts_of
        count = counts.take(first, axis=0)
        for parts in others:
            np.minimum(count, counts.take(parts, axis=0), out=count)
        if self._allowed is not None:
            count *= self._allowed.take(hosts, axis=1).take(self._likely.conditions_of, axis=0)
        room: Amounts = spare.take(self._measured_parts, axis=0) * (1 - _FILLED)
        room *= count > 0
        count *= _FILLED * self.sizes[:, np.newaxis]
        room += count
        return room


class _FamilyOnGrid:
    def __init__(self, family: Family, grid: Grid) -> None:
        self._family = family
        self._classes = [grid.classes.index(name) for name in family.classes]
        max_units = grid.max_unit.take(self._classes, axis=0)
        holders = max_units.min(axis=0) > 0
        # Most classes lie at a few positions in every host, so the others are skipped.
        self._positions = np.flatnonzero(holders.any(axis=1))
        self._admitted: Mask | None = None
        if any(family.labels):
            masks = np.array([grid.admitted(labels)[self._positions] for labels in family.labels])
            self._admitted = masks.take(family.labels_of, axis=0)
        for amounts, max_unit in zip(family.amounts, max_units, strict=True):
            if (holders & (max_unit < amounts.max())).any():
                small_enough = amounts[:, np.newaxis, np.newaxis] <= max_unit[self._positions]
                earlier = self._admitted
                self._admitted = small_enough if earlier is None else small_enough & earlier

    def room(self, free: Amounts, hosts: Numbers) -> tuple[Amounts, Amounts]:
        """By part and host: how many requests it would serve, and what is free where it fits."""
        family = self._family
        frees = [free[number].take(self._positions, axis=0) for number in self._classes]
        amounts = family.amounts[:, :, np.newaxis, np.newaxis]
        slots = frees[0] / amounts[0]
        for other, amount in zip(frees[1:], amounts[1:], strict=True):
            np.minimum(slots, other / amount, out=slots)
        np.floor(slots, out=slots)
        if self._admitted is not None:
            slots *= self._admitted.take(hosts, axis=2)
        total, suitable = slots.sum(axis=1), np.minimum(slots, 1)
        count = total / family.copies
        if family.apart:
            # However much the roomiest provider has, the others must supply the other copies.
            others = total - slots.max(axis=1, initial=0)
            np.minimum(count, others / (family.copies - 1), out=count)
            count *= suitable.sum(axis=1) >= family.copies
        suitable *= frees[self._classes.index(min(self._classes))]
        return np.floor(count, out=count), suitable.sum(axis=1)
