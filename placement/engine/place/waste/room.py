"""The room that hosts have for each likely request."""

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers
from placement.engine.place.waste.grid import Amounts, Grid
from placement.engine.place.waste.likely import Family, LikelyRequests

# Room lies between what copies of one request would fill and all that is free on the providers
# that could serve it, since other requests fill some of the gaps. This is the weight of the first.
_FILLED = 0.6
# Up to this share of a class ends as fragments. So one that would have less left when the scarcest
# runs out is about to run out too.
_FRAGMENTS = 0.1
# In a cloud that is nearly empty, a few consumers say nothing of which class will run out.
_SLIGHT_USE = 0.01


class Room:
    """A request's room is measured in its scarcest class, and is 0 where not even one fits.

    What is free also counts in classes that are nearly as scarce. Without that, where CPUs run out
    just before GPUs do, it would cost nothing to strand a GPU.
    """

    def __init__(
        self, likely: LikelyRequests, grid: Grid, free_in_all: Numbers, used: Floats
    ) -> None:
        """The grid's classes must include all of `likely`'s, and the scarcest come first.

        The last two are by those classes. `used` is the share of the cloud's that is in use.
        """
        self._likely, classes = likely, grid.classes
        ranks = np.array([classes.index(name) for name in likely.classes])
        requests = np.arange(len(likely.counts))
        scarcest = np.where(likely.amounts > 0, ranks, len(classes)).argmin(axis=1)
        self.measures: Numbers = ranks.take(scarcest)
        """By request, the place of its scarcest class among the grid's."""
        self.sizes: Amounts = likely.amounts[requests, scarcest]
        self._families = [_FamilyOnGrid(family, grid) for family in likely.families]
        measures = np.concatenate([family.measures for family in self._families])
        of_parts = measures.take(likely.parts_of)
        left = 1 - used.take(of_parts) / (used.take(self.measures).clip(0) + _SLIGHT_USE)
        counted = ((of_parts == self.measures) | (left < _FRAGMENTS)) & likely.has_part
        # Amounts of two classes count alike if they are the same share of what the cloud has free.
        rates = (free_in_all.take(self.measures) + 1) / (free_in_all.take(of_parts) + 1)
        weights = counted * rates * (1 - _FILLED) / counted.sum(axis=0)
        self._spare_weights = weights.astype(np.float32)[:, :, np.newaxis]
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
        room: Amounts = spare.take(first, axis=0) * self._spare_weights[0]
        for parts, weights in zip(others, self._spare_weights[1:], strict=True):
            np.minimum(count, counts.take(parts, axis=0), out=count)
            room += spare.take(parts, axis=0) * weights
        if self._allowed is not None:
            count *= self._allowed.take(hosts, axis=1).take(self._likely.conditions_of, axis=0)
        room *= count > 0
        count *= _FILLED * self.sizes[:, np.newaxis]
        room += count
        return room


class _FamilyOnGrid:
    def __init__(self, family: Family, grid: Grid) -> None:
        self._family = family
        self._classes = [grid.classes.index(name) for name in family.classes]
        self.measures = np.full(len(family.parts), min(self._classes))
        """By part, the place of its scarcest class."""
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
