"""How rows form trees, and which sharing providers each tree reaches."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import (
    Mask,
    Numbers,
    as_numbers,
    distinct,
    ranges,
    run_starts,
    widened,
)
from placement.engine.index.labels import Labels
from placement.model.names import SHARING_TRAIT

_NONE: Numbers = np.zeros(0, dtype=np.int64)


class Forest:
    """It never changes: `updated` makes another, and lays out only the trees that changed.

    Trees are numbered, and siblings ordered, by provider id. So every worker has the same
    order, whichever rows it happened to give the providers.
    """

    def __init__(self) -> None:
        self.rows = _NONE
        """Every provider's row, tree after tree, each followed by its descendants."""
        # By tree. `reach_size` counts the pools that it reaches too, its own perhaps twice.
        self.roots = self.tree_size = self.reach_size = self._tree_start = _NONE
        # By row. `place` is its place in `rows`, and `tree_of` is -1 for an unused row.
        self.tree_of = self.place = self.subtree_size = _NONE
        self.sharing: Mask = np.zeros(0, dtype=np.bool_)
        # A tree's pools are a run in `_pool_rows`. Trees with the same pools share the run.
        self._pool_start = self._pool_count = self._pool_rows = _NONE
        self._run_of_pools: dict[frozenset[int], int] = {}
        self._pools_in: dict[str, list[int]] = {}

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

    def holding(self, rows: Numbers) -> Mask:
        """By tree, whether one of these rows is in it."""
        found = np.zeros(len(self.roots), dtype=np.bool_)
        found[self.tree_of.take(rows)] = True
        return found

    def reach(self, trees: Numbers) -> tuple[Numbers, Numbers]:
        """Each tree's providers and the sharing providers that it can use.

        Returns, for each such pair, the tree's position in `trees` and the provider's row.
        Pairs are ordered by that position and then by place.
        """
        positions, sizes = np.arange(len(trees)), self.tree_size.take(trees)
        owners, places = positions.repeat(sizes), ranges(self._tree_start.take(trees), sizes)
        if len(self._pool_rows):
            counts, stride = self._pool_count.take(trees), len(self.rows)
            pools = self._pool_rows.take(ranges(self._pool_start.take(trees), counts))
            shared = positions.repeat(counts) * stride + self.place.take(pools)
            pairs = distinct(np.concatenate([owners * stride + places, shared]))
            owners, places = np.divmod(pairs, stride)
        return owners, self.rows.take(places)

    def updated(
        self, changed: Numbers, ids: Numbers, parents: Numbers, traits: Labels, aggregates: Labels
    ) -> "Forest":
        """`ids` and `parents` are by row, and -1 for an unused row and for a root."""
        new, length = copy.copy(self), len(ids)
        touched = np.concatenate([changed, parents[changed]])
        old_trees = self.tree_of[touched[(touched >= 0) & (touched < len(self.tree_of))]]
        old_trees = distinct(old_trees[old_trees >= 0])
        members = distinct(np.concatenate([self.members(old_trees), changed]))
        new.subtree_size = widened(self.subtree_size, length, 1)
        roots, rows = _laid_out(members[ids[members] >= 0], ids, parents, new.subtree_size)

        kept_roots = np.delete(self.roots, old_trees)
        kept_sizes, sizes = np.delete(self.tree_size, old_trees), new.subtree_size[roots]
        slots = ids.take(kept_roots).searchsorted(ids[roots])
        starts = run_starts(np.append(kept_sizes, 0))[slots]
        kept_rows = np.delete(self.rows, self.place[self.members(old_trees)])
        new.rows = np.insert(kept_rows, starts.repeat(sizes), rows)
        new.roots, new.tree_size = np.insert([kept_roots, kept_sizes], slots, [roots, sizes], 1)
        new._tree_start = run_starts(new.tree_size)
        new.place, new.tree_of = np.full((2, length), -1, dtype=np.int64)
        new.place[new.rows] = np.arange(len(new.rows))
        new.tree_of[new.rows] = np.arange(len(new.roots)).repeat(new.tree_size)

        new._pool_start, new._pool_count = (
            np.insert(np.delete(column, old_trees), slots, 0)
            for column in (self._pool_start, self._pool_count)
        )
        new.sharing = widened(self.sharing, length, False)
        was_sharing = new.sharing[changed].any()
        new.sharing[changed] = traits.having_any([SHARING_TRAIT], changed)
        if was_sharing or new.sharing[changed].any():
            new._list_pools(aggregates)
            rows = new.rows  # A pool can be linked to any tree.
        new._link_to_pools(rows, aggregates)
        new.reach_size = new.tree_size + new._pool_count
        return new

    def _list_pools(self, aggregates: Labels) -> None:
        self._pools_in, self._run_of_pools, self._pool_rows = {}, {}, _NONE
        self._pool_count[:] = 0
        for row in self.sharing.nonzero()[0].tolist():
            for aggregate in aggregates.of(row):
                self._pools_in.setdefault(aggregate, []).append(row)

    def _link_to_pools(self, rows: Numbers, aggregates: Labels) -> None:
        """`rows` are whole trees."""
        linked = rows[aggregates.having_any(self._pools_in, rows)]
        links: dict[int, set[str]] = {}
        for tree, row in zip(self.tree_of[linked].tolist(), linked.tolist(), strict=True):
            links.setdefault(tree, set()).update(aggregates.of(row))
        trees_with: dict[frozenset[str], list[int]] = {}
        for tree, names in links.items():
            trees_with.setdefault(frozenset(self._pools_in.keys() & names), []).append(tree)
        runs, more = self._run_of_pools.copy(), list[int]()
        for names_in_common, trees in trees_with.items():
            pools = frozenset(row for name in names_in_common for row in self._pools_in[name])
            if pools not in runs:
                runs[pools] = len(self._pool_rows) + len(more)
                more += pools
            self._pool_start[trees], self._pool_count[trees] = runs[pools], len(pools)
        self._run_of_pools, self._pool_rows = runs, np.append(self._pool_rows, as_numbers(more))


def _laid_out(
    members: Numbers, ids: Numbers, parents: Numbers, subtree_size: Numbers
) -> tuple[Numbers, Numbers]:
    """The roots of some whole trees, and their rows in order. It fills in `subtree_size`."""
    roots, *levels = _levels(members, ids, parents)
    subtree_size[members] = 1
    for level in reversed(levels):
        np.add.at(subtree_size, parents[level], subtree_size[level])
    place = np.zeros(len(ids), dtype=np.int64)
    place[roots] = run_starts(subtree_size[roots])
    for level in levels:
        children = level[np.argsort(parents[level], kind="stable")]
        their_parents, starts = parents[children], run_starts(subtree_size[children])
        eldest = np.searchsorted(their_parents, their_parents)
        place[children] = place[their_parents] + 1 + starts - starts[eldest]
    rows = np.empty_like(members)
    rows[place[members]] = members
    return roots, rows


def _levels(members: Numbers, ids: Numbers, parents: Numbers) -> list[Numbers]:
    """The roots, their children, and so on down, each level by id."""
    members = members[np.argsort(ids[members], kind="stable")]
    is_root = parents[members] < 0
    levels, rest = [members[is_root]], members[~is_root]
    placed = np.zeros(len(ids), dtype=np.bool_)
    while len(rest):
        placed[levels[-1]] = True
        ready = placed[parents[rest]]
        if not ready.any():
            raise ValueError("the providers' parents form a loop")
        levels.append(rest[ready])
        rest = rest[~ready]
    return levels
