"""Names for the arrays that the search passes around, and operations that NumPy lacks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Floats = NDArray[np.float64]


def as_numbers(values: Iterable[int]) -> Numbers:
    return np.fromiter(values, dtype=np.int64)


def replaced(column: Numbers, rows: Numbers | int, value: int) -> Numbers:
    """A copy with another value in some rows."""
    changed = column.copy()
    changed[rows] = value
    return changed


def run_starts(lengths: Numbers) -> Numbers:
    """Where each run begins, when runs of these lengths lie end to end."""
    ends: Numbers = lengths.cumsum()
    return ends - lengths


def ranges(starts: Numbers, lengths: Numbers) -> Numbers:
    """`range(start, start + length)` for each pair, end to end."""
    shifts = (starts - run_starts(lengths)).repeat(lengths)
    return shifts + np.arange(len(shifts))


def distinct(values: Numbers) -> Numbers:
    """Sorted, without repeats. Several times as fast as `np.unique` on nearly sorted input."""
    ordered = np.sort(values, kind="stable")
    first = np.ones(len(ordered), dtype=np.bool_)
    first[1:] = ordered[1:] != ordered[:-1]
    return ordered[first]


def any_by_owner(mask: Mask, owners: Numbers, count: int) -> Mask:
    """For each of `count` owners, whether `mask` holds for some entry of its."""
    found = np.zeros(count, dtype=np.bool_)
    found[owners.compress(mask)] = True
    return found


def widened(array: NDArray[Any], length: int, fill: object) -> NDArray[Any]:
    """A copy that has this length."""
    wider = np.full(length, fill, dtype=array.dtype)
    wider[: len(array)] = array
    return wider
