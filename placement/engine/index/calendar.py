"""How the load of inventories changes over time, for those that have promises or ends."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from placement.engine.arrays import Floats, Numbers, as_numbers
from placement.model.promises import Period, Span


class Segments(NamedTuple):
    """Of one class: each is a row's load from one time until the next change. They go by row."""

    rows: Numbers
    since: Floats
    until: Floats
    load: Numbers

    @classmethod
    def of(cls, used: Numbers, rows: Numbers, times: Floats, changes: Numbers) -> Self:
        """`used` is by row. Every row has a change at the earliest time."""
        order = np.lexsort((times, rows))
        rows, times, sums = rows[order], times[order], changes[order].cumsum()
        is_first = np.diff(rows, prepend=-1) > 0
        earlier_rows = (sums - changes[order])[is_first][is_first.cumsum() - 1]
        until = np.where(np.roll(is_first, -1), math.inf, np.roll(times, -1))
        lasts = times < until
        return cls(
            rows[lasts], times[lasts], until[lasts], (used[rows] + sums - earlier_rows)[lasts]
        )

    def extreme(self, which: np.ufunc, start: float, end: float) -> tuple[Numbers, Numbers]:
        """Each row, with its highest or lowest load from `start` until before `end`."""
        within = (self.since < end) & (self.until > start)
        rows = self.rows[within]
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        return rows[firsts], which.reduceat(self.load[within], firsts)

    def of_row(self, row: int) -> slice:
        return slice(*self.rows.searchsorted([row, row + 1]))


_NO_SEGMENTS = Segments(as_numbers(()), np.zeros(0), np.zeros(0), as_numbers(()))


class Calendar(NamedTuple):
    """An index counts each inventory at its peak. This says how far below that it is, and when.

    What has no end raises all times alike, and so changes nothing here.
    """

    now: float
    spans: Sequence[Span]
    """As they were read."""
    periods: Mapping[str, Period]
    """By consumer, for those that have spans. None begins before `now`."""
    segments: Mapping[str, Segments]

    def dips(self, name: str, period: Period) -> tuple[Numbers, Numbers]:
        """Some rows, and how far below its peak the load of each stays during this period."""
        segments = self.segments.get(name, _NO_SEGMENTS)
        rows, peaks = segments.extreme(np.maximum, self.now, math.inf)
        return rows, peaks - segments.extreme(np.maximum, *period)[1]

    def dip(self, name: str, row: int, period: Period) -> int:
        since, load = self._steps(name, row)
        first, last = since.searchsorted(period[0], "right") - 1, since.searchsorted(period[1])
        return int(load.max() - load[first:last].max())

    def times(self, name: str, row: int) -> list[float]:
        """Now, and whenever something begins or ends there."""
        return list(self._steps(name, row)[0].tolist())

    def with_load(self, name: str, row: int, period: Period, amount: int) -> tuple["Calendar", int]:
        """With so much more during this period, and by how much that raises the peak."""
        (old_times, old_load), (start, end) = self._steps(name, row), period
        since = np.union1d(old_times, [start, end] if end < math.inf else [start])
        load = old_load[old_times.searchsorted(since, "right") - 1]
        load += amount * ((since >= start) & (since < end))
        old = self.segments.get(name, _NO_SEGMENTS)
        new, at = (np.full(len(since), row), since, [*since[1:], math.inf], load), old.of_row(row)
        spliced = Segments._make(
            np.concatenate([column[: at.start], middle, column[at.stop :]])
            for column, middle in zip(old, new, strict=True)
        )
        rise = int(load.max() - old_load.max())
        return self._replace(segments={**self.segments, name: spliced}), rise

    def _steps(self, name: str, row: int) -> tuple[Floats, Numbers]:
        segments = self.segments.get(name, _NO_SEGMENTS)
        if (at := segments.of_row(row)).start == at.stop:
            return np.array([self.now]), as_numbers([0])
        return segments.since[at], segments.load[at]
