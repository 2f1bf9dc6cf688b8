"""`spread`: the emptiest host first."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from placement.engine.arrays import Floats, Numbers
from placement.engine.scenario import Scenario

_WORST = 2.0


class Spread:
    """A host's fullness is its share in use, averaged over the request's classes that it has."""

    mixes_providers: ClassVar[bool] = True
    _sign: ClassVar[int] = 1

    def __init__(self, cloud: Scenario, amounts: Mapping[str, int]) -> None:
        self._cloud, self._classes = cloud, list(amounts)

    def scores(self, trees: Numbers) -> Floats:
        shares, counted = np.zeros((2, len(trees)))
        for sums in map(self._cloud.sums, self._classes):
            capacity = sums.capacity.take(trees)
            shares += (capacity - sums.free.take(trees)) / np.maximum(capacity, 1)
            counted += capacity > 0
        return np.where(counted, self._sign * shares / np.maximum(counted, 1), _WORST)
