"""How rows form trees, and which sharing providers each tree reaches."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers, distinct, ranges, run_starts
from placement.engine.labels import Labels
from placement.model.names import SHARING_TRAIT


class Forest:
    """Made afresh when the structure changes.

    Trees are numbered, and siblings ordered, by provider id. So every worker has the same
    order, whichever rows it happened to give the providers.
    """

    def __init__(self, ids: Numbers, parents: Numbers, traits: Labels, aggregates: Labels) -> None:
        """`ids` and `parents` are by row, and -1 for an unused row and for a root."""
        levels = _levels(ids, parents)
        self.roots = levels[0]
        """The root's row, by tree."""
        self.subtree_size: Numbers = np.ones(len(ids), dtype=np.int64)
        for level in reversed(levels[1:]):
            np.add.at(self.subtree_size, parents[level], self.subtree_size[level])
        self.tree_size = self.subtree_size[self.roots]
        self._tree_start = run_starts(self.tree_size)

        self.place: Numbers = np.zeros(len(ids), dtype=np.int64)
        """A row's place in `rows`."""
        self.place[self.roots] = self._tree_start
        for level in levels[1:]:
            self._place_children(level, parents)
        live = np.concatenate(levels)
        self.rows: Numbers = np.empty(len(live), dtype=np.int64)
        """Every provider's row, each followed by its descendants."""
        self.rows[self.place[live]] = live
        self.tree_of: Numbers = np.full(len(ids), -1, dtype=np.int64)
        self.tree_of[self.rows] = np.arange(len(self.roots)).repeat(self.tree_size)

        self.sharing: Mask = traits.having_any([SHARING_TRAIT], np.arange(len(ids)))
        self._link_sharing_providers(aggregates)
        self.reach_size = self.tree_size + self._pool_count
        """By tree; a sharing provider in the tree itself may count twice."""
        self.summaries: NDArray[np.object_] = np.empty(len(self.roots), dtype=np.object_)
        """By tree, its members' in one piece. Good while it and they are all `summarised`."""
        self.summarised: Mask = np.zeros(len(self.roots), dtype=np.bool_)

    def members(self, trees: Numbers) -> Numbers:
        """The rows of these trees."""
        return self.rows.take(ranges(self._tree_start.take(trees), self.tree_size.take(trees)))

    def members_of(self, tree: int) -> Numbers:
        start = self._tree_start[tree]
        return self.rows[start : start + self.tree_size[tree]]

    def sums(self, by_row: NDArray[Any]) -> NDArray[np.float64]:
        """Added up by tree."""
        values = by_row.take(self.rows).astype(np.float64, copy=False)
        if len(self.rows) == len(self.roots):
            return values
        return np.bincount(self.tree_of.take(self.rows), values).astype(np.float64, copy=False)

    def reach(self, trees: Numbers) -> tuple[Numbers, Numbers]:
        """Each tree's providers and the sharing providers that it can use.

        Returns, for each such pair, the tree's index in `trees` and the provider's row. Pairs
        are ordered by that index and then by place.
        """
        turns, sizes = np.arange(len(trees)), self.tree_size.take(trees)
        owners, places = turns.repeat(sizes), ranges(self._tree_start.take(trees), sizes)
        if len(self._pool_places):
            counts, stride = self._pool_count.take(trees), len(self.rows)
            shared = self._pool_places.take(ranges(self._pool_start.take(trees), counts))
            pairs = [owners * stride + places, turns.repeat(counts) * stride + shared]
            owners, places = np.divmod(distinct(np.concatenate(pairs)), stride)
        return owners, self.rows.take(places)

    def _place_children(self, level: Numbers, parents: Numbers) -> None:
        children = level[np.argsort(parents[level], kind="stable")]
        their_parents = parents[children]
        starts = run_starts(self.subtree_size[children])
        eldest = np.searchsorted(their_parents, their_parents)
        self.place[children] = self.place[their_parents] + 1 + starts - starts[eldest]

    def _link_sharing_providers(self, aggregates: Labels) -> None:
        """Trees in the same aggregates reach the same pools, so they share one list of them."""
        pools_in: dict[str, list[int]] = {}
        for row in np.flatnonzero(self.sharing).tolist():
            for aggregate in aggregates.sets[aggregates.set_of_row[row]]:
                pools_in.setdefault(aggregate, []).append(int(self.place[row]))

        linked = self.rows[aggregates.having_any(pools_in, self.rows)]
        sets_of_tree: dict[int, set[int]] = {}
        for tree, number in zip(
            self.tree_of[linked].tolist(), aggregates.set_of_row[linked].tolist(), strict=True
        ):
            sets_of_tree.setdefault(tree, set()).add(number)
        trees_with: dict[frozenset[str], list[int]] = {}
        for tree, numbers in sets_of_tree.items():
            links = frozenset(a for n in numbers for a in aggregates.sets[n] if a in pools_in)
            trees_with.setdefault(links, []).append(tree)

        self._pool_start: Numbers = np.zeros(len(self.roots), dtype=np.int64)
        self._pool_count: Numbers = np.zeros(len(self.roots), dtype=np.int64)
        places: list[int] = []
        for links, trees in trees_with.items():
            pools = {place for aggregate in links for place in pools_in[aggregate]}
            self._pool_start[trees], self._pool_count[trees] = len(places), len(pools)
            places += pools
        self._pool_places: Numbers = np.array(places, dtype=np.int64)


def _levels(ids: Numbers, parents: Numbers) -> list[Numbers]:
    """The roots, their children, and so on down, each level by id."""
    live = np.flatnonzero(ids >= 0)
    live = live[np.argsort(ids[live], kind="stable")]
    is_root = parents[live] < 0
    levels, rest = [live[is_root]], live[~is_root]
    placed = np.zeros(len(ids), dtype=np.bool_)
    while len(rest):
        placed[levels[-1]] = True
        ready = placed[parents[rest]]
        if not ready.any():
            raise ValueError("the providers' parents form a loop")
        levels.append(rest[ready])
        rest = rest[~ready]
    return levels
