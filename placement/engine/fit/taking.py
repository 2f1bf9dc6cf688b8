"""Taking one packing many times over, on many like trees at once."""

from collections.abc import Mapping

import numpy as np

from placement.engine.arrays import Numbers, run_starts
from placement.engine.index.inventory import InventoryColumns
from placement.engine.scenario import Scenario

MOST_ROOM = 2**40
"""Room beyond this is not counted, so that sums over a whole cloud stay within 64 bits."""

Amounts = Mapping[tuple[int, str], int]
"""What one copy takes, by bin and class."""


def capped(_: str, columns: InventoryColumns) -> InventoryColumns:
    return columns._replace(capacity=np.minimum(columns.capacity, columns.used + MOST_ROOM))


def times_alone(cloud: Scenario, rows: Numbers, amounts: Amounts) -> Numbers:
    """How often each tree could give the amounts, were it alone. `rows` is by tree, then bin."""
    each = [_free(cloud, name, rows[:, at]) // n for (at, name), n in amounts.items()]
    least: Numbers = np.maximum(np.minimum.reduce(each), 0)
    return least


def take_times(cloud: Scenario, rows: Numbers, amounts: Amounts, times: Numbers) -> Numbers:
    """Take them up to so many times, and return how many. Earlier trees get to a pool first."""
    pooled: dict[str, dict[int, int]] = {}
    for (at, name), amount in amounts.items():
        if cloud.forest.sharing[rows[0, at]]:
            pooled.setdefault(name, {})[at] = amount
    for name, by_bin in pooled.items():
        sizes = np.array(list(by_bin.values()))
        times = _within_pools(cloud, name, rows[:, list(by_bin)], sizes, times)
    for (at, name), amount in amounts.items():
        cloud.take_from_rows(name, rows[:, at], times * amount)
    return times


def _within_pools(
    cloud: Scenario, name: str, pools: Numbers, sizes: Numbers, times: Numbers
) -> Numbers:
    """Cut `times` to what the pools have left once the earlier trees have had all of theirs."""
    order = pools.ravel().argsort(kind="stable")
    queue = pools.ravel().take(order)
    ahead = run_starts((times[:, np.newaxis] * sizes).ravel().take(order))
    left = np.empty(len(order), dtype=np.int64)
    left[order] = _free(cloud, name, queue) - (ahead - ahead.take(queue.searchsorted(queue)))
    allowed: Numbers = (left.reshape(pools.shape) // sizes).min(axis=1).clip(0, times)
    return allowed


def _free(cloud: Scenario, name: str, rows: Numbers) -> Numbers:
    columns = cloud.inventory(name)
    return columns.capacity.take(rows) - columns.used.take(rows)
