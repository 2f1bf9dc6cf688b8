"""Inventory and usage, added up by class: for the cloud, for aggregates, for each tree."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers, distinct
from placement.engine.hosts import is_host
from placement.engine.index import Index
from placement.engine.survey.ledger import Amounts, Groups, Ledger
from placement.model.query import Condition


class Capacity(NamedTuple):
    total: int
    reserved: int
    capacity: int
    used: int
    # An over-committed provider adds nothing, and takes nothing from what others have free.
    free: int
    providers: int
    # The largest single allocation that some provider would grant.
    largest_free: int

    def plus(self, other: "Capacity") -> "Capacity":
        sums = [a + b for a, b in zip(self[:-1], other[:-1], strict=True)]
        return Capacity._make([*sums, max(self.largest_free, other.largest_free)])


def by_class(ledger: Ledger) -> dict[str, Capacity]:
    groups = Groups(ledger.classes)
    names = [ledger.names[number] for number in groups.keys.tolist()]
    return dict(zip(names, _added_up(ledger, groups), strict=True))


def by_aggregate(ledger: Ledger) -> dict[str, dict[str, Capacity]]:
    """A provider counts in its own aggregates and in its root's."""
    aggregates = ledger.index.aggregates
    own, inherited = (aggregates.set_of_row.take(r) for r in _with_roots(ledger.index, ledger.rows))
    count = len(aggregates.sets)
    groups = Groups((ledger.classes * count + own) * count + inherited)
    keys = (groups.first(column).tolist() for column in (ledger.classes, own, inherited))
    found: dict[str, dict[str, Capacity]] = {}
    for number, first, second, part in zip(*keys, _added_up(ledger, groups), strict=True):
        name = ledger.names[number]
        for aggregate in {*aggregates.sets[first], *aggregates.sets[second]}:
            sums = found.setdefault(aggregate, {})
            sums[name] = sums[name].plus(part) if name in sums else part
    return found


def members(index: Index, wanted: Condition) -> Mask:
    """By row: the providers that meet `member_of`, counting their roots' aggregates as theirs."""
    own, roots = _with_roots(index, index.forest.rows)

    def within(any_of: frozenset[str]) -> Mask:
        return index.aggregates.having_any(any_of, own) | index.aggregates.having_any(any_of, roots)

    met = np.zeros(len(index.forest.tree_of), dtype=np.bool_)
    met[own] = np.logical_and.reduce([~within(wanted.forbidden), *map(within, wanted.clauses)])
    return met


def count_hosts(index: Index, chosen: Mask) -> int:
    """Those with a provider among the `chosen` rows."""
    return int(is_host(index)[distinct(index.forest.tree_of[chosen])].sum())


def hosts_by_aggregate(index: Index, chosen: Mask) -> Counter[str]:
    """Every aggregate of the `chosen` rows and their roots, with its number of hosts."""
    forest, labels = index.forest, index.aggregates
    rows = np.concatenate(_with_roots(index, np.flatnonzero(chosen)))
    numbers: dict[str, int] = {}
    pairs = [np.zeros(0, dtype=np.int64)]
    sets = labels.set_of_row.take(rows)
    for number, trees in Groups(sets).split(forest.tree_of.take(rows)):
        for aggregate in labels.sets[number]:
            pairs.append(trees + len(forest.roots) * numbers.setdefault(aggregate, len(numbers)))
    places, trees = np.divmod(distinct(np.concatenate(pairs)), len(forest.roots))
    counts = np.bincount(places[is_host(index)[trees]], minlength=len(numbers))
    return Counter(dict(zip(numbers, counts.tolist(), strict=True)))


class TreeUsage:
    """An entry for each class of each tree, ordered by tree."""

    def __init__(self, ledger: Ledger) -> None:
        trees = ledger.trees
        groups = Groups(trees * len(ledger.names) + ledger.classes)
        self._names = np.array(ledger.names, dtype=np.object_)
        self._tree_count = len(ledger.index.forest.roots)
        self.trees, self._classes = groups.first(trees), groups.first(ledger.classes)
        self._capacity = groups.sum(ledger.exact_capacity())
        self._used = groups.sum(ledger.stock.used)
        capacity = self._capacity.astype(np.float64)
        # Any use of no capacity at all counts as full.
        self.shares: NDArray[np.float64] = np.divide(
            self._used, capacity, out=(self._used > 0).astype(np.float64), where=capacity > 0
        ).round(4)

    @property
    def names(self) -> NDArray[np.object_]:
        return self._names.take(self._classes)

    def fullness(self) -> NDArray[np.float64]:
        """By tree: the share in use of its fullest class."""
        fullest = np.zeros(self._tree_count)
        np.maximum.at(fullest, self.trees, self.shares)
        return fullest

    def amounts(self, span: slice) -> Iterator[tuple[int, int]]:
        """Capacity and usage."""
        return zip(self._capacity[span].tolist(), self._used[span].tolist(), strict=True)

    def spans(self, trees: Numbers) -> Iterator[slice]:
        """Where the entries of each of these trees lie."""
        starts, ends = self.trees.searchsorted(trees), self.trees.searchsorted(trees + 1)
        return map(slice, starts.tolist(), ends.tolist())


def _with_roots(index: Index, rows: Numbers) -> tuple[Numbers, Numbers]:
    return rows, index.forest.roots.take(index.forest.tree_of.take(rows))


def _added_up(ledger: Ledger, groups: Groups) -> Iterator[Capacity]:
    stock, capacity = ledger.stock, ledger.exact_capacity()
    largest = np.minimum(stock.free, stock.max_unit) // stock.step_size * stock.step_size
    free: Amounts = np.maximum(capacity - stock.used, 0)
    summed = (*ledger.declared, capacity, stock.used, free, np.ones_like(ledger.rows))
    columns = [*map(groups.sum, summed), groups.max(largest * (largest >= stock.min_unit))]
    return map(Capacity._make, zip(*(column.tolist() for column in columns), strict=True))
