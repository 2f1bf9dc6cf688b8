"""How many more of each of several requests fit, in each of several aggregates.

Each count supposes that nothing else is placed. Counting 30 flavors in 400 racks one by one would
take 12,000 runs, so aggregates that have no provider in common are counted in one.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers, any_by_owner, as_numbers, distinct
from placement.engine.filter.query import CompiledQuery
from placement.engine.filter.tree_view import TreeView
from placement.engine.fit.count import LARGEST_EXACT_FLOAT, Filler
from placement.engine.fit.upper_bound import upper_bound
from placement.engine.index.hosts import is_host
from placement.engine.index.index import Index
from placement.engine.reports.inventories import Groups
from placement.engine.rules import HostFilter, allowed_by, binding_filters, closed_pools
from placement.engine.scenario import Scenario
from placement.errors import Invalid, TooComplex
from placement.model.aggregates import Area
from placement.model.limits import Budget, Limits
from placement.model.queries.query import Query
from placement.model.reports import Headroom

_NONE_FITS = Headroom(0, exact=True)
_NOT_COUNTED = Headroom(0, exact=False, truncated=True)


@dataclass
class _Batch:
    """Aggregates of which none can use a provider of another."""

    trees: dict[str | None, Numbers] = field(default_factory=dict)
    """By aggregate."""
    outsiders: list[Numbers] = field(default_factory=list)
    """Providers that those trees hold or reach, but that are not in their aggregate."""
    views: dict[tuple[int, ...], TreeView] = field(default_factory=dict)
    """By window and closed pools. Gathering their columns is half the work of a proof."""
    cut_off: dict[str, Mask] = field(default_factory=dict)
    """By class, as for `_cut_off`."""


def count_headroom(
    index: Index,
    queries: Sequence[Query | None],
    areas: Sequence[Area],
    limits: Limits,
    *,
    with_rest: bool = False,
    prove: bool = True,
) -> list[dict[str | None, Headroom]]:
    """For each query, by the UUID of each area, what fits on the hosts that are open to it.

    As with `member_of`, only providers that are in the aggregate, or whose root is, are used.
    `with_rest` adds the providers that are in none of them, under `None`: with no `areas`
    that is the whole cloud, and otherwise it is added only if a host is among them.
    A query that is `None` stands for one that every search refuses. Without `prove` it is up to
    twice as quick, and calls fewer counts exact.
    """
    cloud, budget = Scenario(index), Budget(limits.max_search_steps)
    members = _members(index, areas)
    keys: list[str | None] = [area.uuid for area in areas] or ([None] if with_rest else [])
    rest = members.pop(None, index.forest.rows[:0])
    if with_rest and (is_host(index) & index.forest.holding(rest)).any():
        members[None] = rest
    batches = _batches(index, members)
    found = []
    for number, query in enumerate(queries, 1):
        # A query that is too hard leaves half of the steps to those after it.
        share = budget if number == len(queries) else budget.share(budget.left // 2)
        counts = dict.fromkeys([*keys, *members], _NONE_FITS)
        if query and _is_known(index, query):
            compiled, filters = CompiledQuery(query), binding_filters(cloud, query)
            for batch in batches:
                try:
                    counts.update(_count(cloud, compiled, filters, batch, share, prove))
                except TooComplex:
                    counts.update(dict.fromkeys(batch.trees, _NOT_COUNTED))
        found.append(counts)
    return found


def _is_known(index: Index, query: Query) -> bool:
    """A saved flavor may name a class or a trait that no host has reported yet."""
    try:
        query.expect_known(index.known_classes, index.known_traits)
    except Invalid:
        return False
    return True


def _members(index: Index, areas: Sequence[Area]) -> dict[str | None, Numbers]:
    """The rows of each area that has any, and under `None` the rows that are in none."""
    forest, labels = index.forest, index.aggregates
    if not len(forest.rows):
        return {}
    area_of = {aggregate: area.uuid for area in areas for aggregate in area.aggregates}
    default = next((area.uuid for area in areas if area.is_default), None)
    # Hosts may each be in aggregates of their own, and still lie in few sets of areas.
    sets: dict[frozenset[str], int] = {}
    named = (frozenset(map(area_of.__getitem__, area_of.keys() & each)) for each in labels.sets)
    by_row = as_numbers(sets.setdefault(each, len(sets)) for each in named).take(labels.set_of_row)
    own, listed = by_row.take(forest.rows), list(sets)
    inherited = by_row.take(forest.roots.take(forest.tree_of.take(forest.rows)))
    parts = defaultdict[str | None, list[Numbers]](list)
    for key, rows in Groups(own * len(sets) + inherited).split(forest.rows):
        first, second = divmod(key, len(sets))
        for area in listed[first] | listed[second] or [default]:
            parts[area].append(rows)
    # In a fixed order, so that every worker makes the same batches.
    keys = [*(area.uuid for area in areas), None]
    members = {key: np.concatenate(parts[key]) for key in keys if key in parts}
    if default and default in members:
        # No `member_of` stands for it, so its hosts may draw on any pool that they reach.
        reached = forest.reach(distinct(forest.tree_of.take(members[default])))[1]
        pools = reached[forest.sharing.take(reached)]
        members[default] = distinct(np.concatenate([members[default], pools]))
    return members


def _batches(index: Index, members: dict[str | None, Numbers]) -> list[_Batch]:
    """Each aggregate goes into the batch after the last one that it would interfere with."""
    forest, batches = index.forest, defaultdict[int, _Batch](_Batch)
    # By row, the last batch in which it is a member, and the last in which it is within reach.
    member_in, reached_in = np.zeros((2, len(forest.tree_of)), dtype=np.int64)
    for aggregate, rows in members.items():
        trees = distinct(forest.tree_of.take(rows))
        reached = distinct(forest.reach(trees)[1])
        number = 1 + int(max(member_in.take(reached).max(), reached_in.take(rows).max()))
        member_in[rows] = number
        reached_in[reached] = np.maximum(reached_in.take(reached), number)
        batches[number].trees[aggregate] = trees
        batches[number].outsiders.append(np.setdiff1d(reached, rows, assume_unique=True))
    return list(batches.values())


def _count(
    cloud: Scenario,
    compiled: CompiledQuery,
    filters: Sequence[HostFilter],
    batch: _Batch,
    budget: Budget,
    prove: bool,
) -> Iterator[tuple[str | None, Headroom]]:
    if budget.spent:
        raise budget.refusal()
    closed = closed_pools(filters)
    if len(outsiders := np.concatenate([*batch.outsiders, closed])):
        cloud = cloud.without(outsiders)
    parts = list(batch.trees.values())
    listed = np.concatenate(parts)
    trees, filler = np.sort(listed), Filler(cloud, compiled, budget)
    allowed = allowed_by(cloud, filters)
    truncated = not filler.fill(trees[allowed.take(trees)])

    copies = np.zeros(len(cloud.forest.roots), dtype=np.int64)
    for placed in filler.placed:
        copies[placed.trees] += placed.times
    starts = np.cumsum([0, *map(len, parts[:-1])])
    counts = np.add.reduceat(copies.take(listed), starts)
    bounds: Floats = np.add.reduceat(filler.upper_bounds.take(listed), starts)
    exact = (bounds <= counts) | ((counts == 0) & (not truncated))
    # If no more fit in all the aggregates together, then no more fit in any of them.
    if prove and not (exact.all() or truncated):
        with contextlib.suppress(TooComplex):
            windows = TreeView.in_windows(cloud, trees, compiled, budget)
            kept = [
                (w, batch.views.setdefault((w.start, w.stop, *closed), view)) for w, view in windows
            ]
            exact |= _most_copies(kept, compiled, filler, trees) <= filler.copies
    exact &= counts < LARGEST_EXACT_FLOAT
    cut_off = _cut_off(cloud.index, compiled, batch) & allowed
    left_out = np.add.reduceat(cut_off.take(listed).astype(np.int64), starts).tolist()
    figures = zip(batch.trees, counts.tolist(), exact.tolist(), left_out, strict=True)
    for aggregate, count, sure, hosts in figures:
        yield aggregate, Headroom(count, sure, truncated and not sure, hosts)


def _cut_off(index: Index, compiled: CompiledQuery, batch: _Batch) -> Mask:
    """By tree, the hosts that get some class only from pools outside their aggregate."""
    forest, outsiders = index.forest, np.concatenate(batch.outsiders)
    found = np.zeros(len(forest.roots), dtype=np.bool_)
    if not len(pools := outsiders[forest.sharing.take(outsiders)]):
        return found
    for name in compiled.query.amounts:
        if name not in batch.cut_off:
            trees, hosts = np.concatenate(list(batch.trees.values())), np.zeros_like(found)
            owners, rows = forest.reach(trees)
            has_it, is_out = index.inventory.columns(name).present.take(rows), np.isin(rows, pools)
            outside, inside = (
                any_by_owner(has_it & m, owners, len(trees)) for m in (is_out, ~is_out)
            )
            hosts[trees] = outside & ~inside
            batch.cut_off[name] = hosts & is_host(index)
        found |= batch.cut_off[name]
    return found


def _most_copies(
    windows: list[tuple[slice, TreeView]], compiled: CompiledQuery, filler: Filler, trees: Numbers
) -> float:
    room = {name: filler.cloud.inventory(name).free.clip(0) for name in compiled.query.amounts}
    by_tree = filler.upper_bounds.take(trees)
    return sum(upper_bound(view, compiled, by_tree[window], room) for window, view in windows)
