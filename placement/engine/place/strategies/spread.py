"""`spread` takes the emptiest host first, and `pack` the fullest that fits."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np

from placement.engine.arrays import Floats, Numbers
from placement.engine.filter.query import CompiledQuery
from placement.engine.place.strategies.base import ProviderOrder
from placement.engine.scenario import Scenario
from placement.model.limits import Budget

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
        if len(trees) == 1:  # As after each member. Plain numbers are five times as quick.
            tree = trees.item()
            figures = ((s.capacity.item(tree), s.free.item(tree)) for s in by_class)
            return np.array([self._fullness(0.0, figures)])
        columns = ((s.capacity[trees], s.free[trees]) for s in by_class)
        return self._fullness(np.zeros(len(trees)), columns)

    def provider_scores(self, rows: Numbers) -> Floats:
        by_class = map(self._cloud.inventory, self._classes)
        figures = ((c.capacity.take(rows), c.used.take(rows)) for c in by_class)
        return self._fullness(
            np.zeros(len(rows)), ((total, total - used) for total, used in figures)
        )

    def _fullness(self, zero: Any, by_class: Iterable[tuple[Any, Any]]) -> Floats:
        """From capacity and what is free, as columns or as single numbers."""
        shares = counted = zero
        for capacity, free in by_class:
            shares = shares + (capacity - free) / _at_least_one(capacity)
            counted = counted + (capacity > 0)
        mean = self._sign * shares / _at_least_one(counted)
        fullness: Floats = mean * (counted > 0) + _WORST * (counted == 0)
        return fullness


def _at_least_one(number: Any) -> Any:
    return np.maximum(number, 1) if isinstance(number, np.ndarray) else max(number, 1)


class Pack(Spread):
    """It keeps to the first providers of a host, so that the others stay whole."""

    provider_order = ProviderOrder.FIRST
    _sign = -1
