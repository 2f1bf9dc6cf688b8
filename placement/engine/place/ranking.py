"""Hosts in the order of their scores, without sorting more of them than are looked at."""

from collections.abc import Iterator

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers
from placement.engine.place.strategies.base import Scorer
from placement.engine.rules.rule import Weight

_SMALLEST_WINDOW = 32
_WINDOW_GROWTH = 8


class Ranking:
    def __init__(self, scorer: Scorer, penalty: Floats | None, random: np.random.Generator) -> None:
        self.scorer, self._penalty, self._random = scorer, penalty, random
        self._first_scores: dict[int, float] = {}

    def best_first(self, among: Mask, wanted: int, leeway: int = 0) -> Iterator[Numbers]:
        """Ever longer runs of trees. Equally good ones come in random order.

        With `leeway`, the first `wanted` are drawn at random from that many more of the best.
        """
        trees = among.nonzero()[0]
        scores = self._scores(trees)
        keys = scores + self._random.random(len(trees)) * Weight.CHANCE
        left, length = np.arange(len(trees)), max(_SMALLEST_WINDOW, wanted + leeway)
        while len(left):
            order = keys.take(left).argpartition(min(length, len(left)) - 1)
            best = left.take(order[:length])
            best = best.take(keys.take(best).argsort())
            if leeway:
                self._random.shuffle(best[: wanted + leeway])
            window = trees.take(best)
            self._first_scores.update(zip(window.tolist(), scores.take(best).tolist(), strict=True))
            yield window
            left, length, leeway = left.take(order[length:]), length * _WINDOW_GROWTH, 0

    def first_score(self, tree: int) -> float:
        """As it was when `best_first` gave the tree."""
        return self._first_scores[tree]

    def score(self, tree: int) -> float:
        return float(self._scores(np.array([tree]))[0])

    def _scores(self, trees: Numbers) -> Floats:
        scores = Weight.STRATEGY * self.scorer.scores(trees)
        return scores if self._penalty is None else scores + self._penalty.take(trees)
