"""`spread`: the emptiest host first."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

import numpy as np

from placement.engine.arrays import Floats, Numbers
from placement.engine.filter.query import CompiledQuery
from placement.engine.place.strategies.base import ProviderOrder
from placement.engine.scenario import Scenario
from placement.model.budget import Budget

_Column = Floats | Numbers

_WORST = 2.0


class Spread:
    """A host's fullness is its share in use, averaged over the request's classes that it has."""

    provider_order: ClassVar[ProviderOrder] = ProviderOrder.RANDOM
    _sign: ClassVar[int] = 1

    def __init__(
        self, cloud: Scenario, amounts: Mapping[str, int], compiled: CompiledQuery, budget: Budget
    ) -> None:
        self._cloud, self._classes = cloud, list(amounts)

    def scores(self, trees: Numbers) -> Floats:
        by_class = map(self._cloud.sums, self._classes)
        return self._fullness(len(trees), ((s.capacity[trees], s.free[trees]) for s in by_class))

    def provider_scores(self, rows: Numbers) -> Floats:
        by_class = map(self._cloud.inventory, self._classes)
        figures = ((c.capacity.take(rows), c.used.take(rows)) for c in by_class)
        return self._fullness(len(rows), ((total, total - used) for total, used in figures))

    def _fullness(self, length: int, by_class: Iterable[tuple[_Column, _Column]]) -> Floats:
        shares, counted = np.zeros((2, length))
        for capacity, free in by_class:
            shares += (capacity - free) / np.maximum(capacity, 1)
            counted += capacity > 0
        return np.where(counted, self._sign * shares / np.maximum(counted, 1), _WORST)
