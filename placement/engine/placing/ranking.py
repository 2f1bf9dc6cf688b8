"""Which hosts are best for a request, found with operations on whole columns."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers
from placement.engine.index import Index
from placement.model.claim import Strategy
from placement.model.consumer import Allocations

Figures = NDArray[np.float64]

_SMALLEST_WINDOW = 32
_WINDOW_GROWTH = 8
# Below any real difference in fullness, so it decides only ties.
_NOISE = 1e-11
_LAST_RANK = 2.0
# A query may ask for more than a float can hold.
_PLENTY = 2**53


class _Load(NamedTuple):
    """One class, summed by tree."""

    capacity: Figures
    free: Figures
    shared_free: float
    """In all sharing providers together."""


class Ranking:
    """A host's fullness is its share in use, averaged over those of the classes that it has.

    The lowest rank is the best: the emptiest host for `spread`, and the fullest for `pack`.
    """

    def __init__(self, index: Index, strategy: Strategy) -> None:
        self._index = index
        self._sign = 1 if strategy is Strategy.SPREAD else -1
        self._loads: dict[str, _Load] = {}
        self._random = np.random.default_rng()
        self._noise = self._random.random(len(index.forest.roots)) * _NOISE

    def with_room(self, amounts: Mapping[str, int]) -> Mask:
        """False only for trees that cannot have so much free."""
        roomy = np.ones(len(self._noise), dtype=np.bool_)
        for name, amount in amounts.items():
            load = self._load(name)
            roomy &= load.free >= min(amount, _PLENTY) - load.shared_free
        return roomy

    def stocking_any(self, classes: Collection[str]) -> Mask:
        stocked: Mask = np.logical_or.reduce([self._load(name).capacity > 0 for name in classes])
        return stocked

    def rank(self, tree: int, classes: Collection[str]) -> float:
        loads = [load for load in map(self._load, classes) if load.capacity[tree]]
        shares = [1 - load.free[tree] / load.capacity[tree] for load in loads]
        return self._sign * float(sum(shares)) / len(shares) if shares else _LAST_RANK

    def best_first(
        self, among: Mask, classes: Collection[str], wanted: int, leeway: int = 0
    ) -> Iterator[Numbers]:
        """Ever longer runs of trees, so that only as many are sorted as are looked at.

        With `leeway`, the first `wanted` are drawn at random from that many more of the best.
        """
        trees, ranks = among.nonzero()[0], self._ranks(classes)[among]
        length = max(_SMALLEST_WINDOW, wanted + leeway)
        while len(trees):
            order = ranks.argpartition(min(length, len(trees)) - 1)
            best, rest = order[:length], order[length:]
            window = trees.take(best.take(ranks.take(best).argsort()))
            if leeway:
                self._random.shuffle(window[: wanted + leeway])
            yield window
            trees, ranks = trees.take(rest), ranks.take(rest)
            length, leeway = length * _WINDOW_GROWTH, 0

    def scarcity(self, amounts: Mapping[str, int]) -> float:
        """The largest share that these amounts are of all that is free."""
        free = {name: float(self._load(name).free.sum()) for name in amounts}
        return max(min(amount, _PLENTY) / (free[name] + 1) for name, amount in amounts.items())

    def note(self, taken: Allocations) -> None:
        index = self._index
        for uuid, resources in taken.items():
            tree = index.forest.tree_of[index.row_of[uuid]]
            for name, amount in resources.items():
                if name in self._loads:
                    self._loads[name].free[tree] -= amount

    def _ranks(self, classes: Collection[str]) -> Figures:
        shares, counted = np.zeros(len(self._noise)), np.zeros(len(self._noise))
        for load in map(self._load, classes):
            shares += (load.capacity - load.free) / np.maximum(load.capacity, 1)
            counted += load.capacity > 0
        ranks = np.where(counted, self._sign * shares / np.maximum(counted, 1), _LAST_RANK)
        noisy: Figures = ranks + self._noise
        return noisy

    def _load(self, name: str) -> _Load:
        if name not in self._loads:
            forest, stock = self._index.forest, self._index.stocks.on_all_rows(name)
            free = np.maximum(stock.free, 0.0)
            shared = float(free[forest.sharing].sum())
            self._loads[name] = _Load(forest.sums(stock.capacity), forest.sums(free), shared)
        return self._loads[name]
