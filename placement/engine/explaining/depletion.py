"""A copy of the index that can be filled up, column by column, leaving the real one alone."""

import copy
from collections.abc import Iterable, Mapping

import numpy as np

from placement.engine.arrays import Numbers, run_starts
from placement.engine.index import Index
from placement.engine.stocks import Stock, Stocks

# Room beyond this is not counted, so that sums over a whole cloud stay within 64 bits.
_MOST_ROOM = 2**40

Demand = Mapping[tuple[int, str], int]
"""The amount by bin and class."""


class _Stocks(Stocks):
    def __init__(self, real: Stocks, room: Mapping[str, Numbers]) -> None:
        vars(self).update(vars(real))  # Not a copy: all but usage is shared.
        self._room = room

    def on_rows(self, name: str, rows: Numbers) -> Stock:
        stock = super().on_rows(name, rows)
        return stock._replace(used=stock.capacity - self._room[name].take(rows))


class Depletion:
    def __init__(self, index: Index, classes: Iterable[str]) -> None:
        self._sharing = index.forest.sharing
        rows = np.arange(len(self._sharing))
        self.room = {
            name: index.stocks.on_rows(name, rows).free.clip(0, _MOST_ROOM) for name in classes
        }
        """What is still free, by class and row."""
        self.understated = any((room == _MOST_ROOM).any() for room in self.room.values())
        self.index = copy.copy(index)
        """Good for searching, and for nothing else."""
        self.index.stocks = _Stocks(index.stocks, self.room)

    def times(self, rows: Numbers, demand: Demand) -> Numbers:
        """How often each tree could meet a demand, were it alone. `rows` is by tree, then bin."""
        each = [self.room[name].take(rows[:, at]) // n for (at, name), n in demand.items()]
        least: Numbers = np.minimum.reduce(each)
        return least

    def take(self, rows: Numbers, demand: Demand, times: Numbers) -> Numbers:
        """Meet it up to so many times, and return how many. Earlier trees get to a pool first."""
        for name in self.room:
            pooled = {
                at: n for (at, of), n in demand.items() if of == name and self._sharing[rows[0, at]]
            }
            if pooled:
                amounts = np.array(list(pooled.values()))
                times = self._in_turn(name, rows[:, list(pooled)], amounts, times)
        for (at, name), amount in demand.items():
            np.subtract.at(self.room[name], rows[:, at], times * amount)
        return times

    def _in_turn(self, name: str, pools: Numbers, amounts: Numbers, times: Numbers) -> Numbers:
        """Cut `times` to what the pools have left once the earlier trees have had all of theirs."""
        order = pools.ravel().argsort(kind="stable")
        queue = pools.ravel().take(order)
        ahead = run_starts((times[:, np.newaxis] * amounts).ravel().take(order))
        left = np.empty(len(order), dtype=np.int64)
        left[order] = self.room[name].take(queue) - (ahead - ahead.take(queue.searchsorted(queue)))
        allowed: Numbers = (left.reshape(pools.shape) // amounts).min(axis=1).clip(0, times)
        return allowed
