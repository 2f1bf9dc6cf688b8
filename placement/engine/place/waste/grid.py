"""Some hosts side by side, so that one operation works on all their providers."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers, run_starts
from placement.engine.filter import constraints
from placement.engine.filter.query import Pick
from placement.engine.filter.view import Constraint, View
from placement.engine.scenario import PLENTY, Scenario

# Single precision is exact up to 16 million, and above that only blurs a score.
Amounts = NDArray[np.float32]

_WIDEST = 256
_WIDTH_SPREAD = 16
# Odd, with its bits well mixed, as a multiplicative hash needs.
_MULTIPLIER = 0x5851F42D4C957F2D


def of_usual_width(cloud: Scenario, trees: Numbers) -> Mask:
    """False for the hosts that are so wide that padding the rest to match would cost too much."""
    widths = cloud.forest.reach_size.take(trees)
    return widths <= min(_WIDEST, _WIDTH_SPREAD * int(widths.sum()) // max(len(trees), 1))


class Grid:
    """Its arrays are by position, then host. A host's positions are its providers and pools.

    Hosts come last because NumPy is fastest along the last axis, and they are the many.
    """

    def __init__(self, cloud: Scenario, trees: Numbers, classes: Sequence[str]) -> None:
        self.cloud, self.trees, self.classes = cloud, trees, classes
        owners, rows = cloud.forest.reach(trees)
        sizes = np.bincount(owners)
        positions = np.arange(sizes.max())[:, np.newaxis]
        self.real: Mask = positions < sizes
        """False at the positions that only pad a smaller host."""
        self.rows: Numbers = rows.take(run_starts(sizes) + positions * self.real)
        figures = np.empty((2, len(classes), *self.rows.shape), dtype=np.float32)
        self.free: Amounts = figures[0]
        """By class first, as is `max_unit`. Both are 0 where there is no inventory."""
        self.max_unit: Amounts = figures[1]
        for number, columns in enumerate(map(cloud.inventory, classes)):
            self.free[number] = columns.capacity.take(self.rows) - columns.used.take(self.rows)
            self.max_unit[number] = columns.max_unit.take(self.rows)
        np.maximum(self.free, 0, out=self.free)
        figures *= self.real

    @functools.cached_property
    def _providers(self) -> View:
        return View(self.cloud, self.rows.ravel(), np.tile(self.trees, len(self.rows)))

    @functools.cached_property
    def _roots(self) -> View:
        return View.of_roots(self.cloud, self.trees)

    def admitted(self, given: Sequence[Constraint]) -> Mask:
        if not given:
            return self.real
        return self._providers.admitted(given).reshape(self.rows.shape) & self.real

    def hosts_with(
        self, on_root: Iterable[Constraint], somewhere: Iterable[Sequence[Constraint]]
    ) -> Mask:
        """By host, whether its root meets the first, and some provider each of the second."""
        hosts = self._roots.admitted(on_root)
        for given in somewhere:
            hosts &= self.admitted(given).any(axis=0)
        return hosts

    def serving(self, pick: Pick) -> Mask:
        """The providers that could serve a pick, but for `min_unit` and `step_size`.

        Those two are left to the solver: all five rules cost a fifth of a ranking.
        """
        others = [c for c in pick.constraints if not isinstance(c, constraints.Supplies)]
        serving = self.admitted(others)
        for name, amount in pick.resources.items():
            number = self.classes.index(name)
            room = np.minimum(self.free[number], self.max_unit[number])
            serving = serving & (room >= min(amount, PLENTY))
        return serving

    def label_sets(self, with_aggregates: bool) -> Numbers:
        """Equal for providers that have the same traits, and if asked the same aggregates."""
        traits, aggregates = self.cloud.traits, self.cloud.aggregates
        numbers: Numbers = traits.set_of_row.take(self.rows)
        if with_aggregates:
            numbers += len(traits.sets) * aggregates.set_of_row.take(self.rows)
        return numbers

    def fingerprints(self, with_aggregates: bool) -> Numbers:
        """By host, a hash of its providers' labels and figures, in their order."""
        hashes = self.label_sets(with_aggregates) + 1
        for figures in (*self.free, *self.max_unit):
            hashes += figures.view(np.int32)
            hashes *= _MULTIPLIER
        hashes ^= hashes >> 32
        hashes *= np.full((len(hashes), 1), _MULTIPLIER).cumprod(axis=0)
        summed: Numbers = hashes.sum(axis=0, where=self.real)
        return summed
