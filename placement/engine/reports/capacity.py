"""Inventory and usage by class: for the cloud, each aggregate, and where room has just opened."""

from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from placement.engine.arrays import Numbers, as_numbers, distinct
from placement.engine.filter import constraints
from placement.engine.filter.view import View
from placement.engine.index.hosts import is_host, trees_meeting
from placement.engine.index.index import Index
from placement.engine.reports.hosts import host_states
from placement.engine.reports.inventories import Amounts, Groups, Inventories
from placement.engine.scenario import Scenario
from placement.model.promises import Opening
from placement.model.queries.query import Condition, Group
from placement.model.reports import HOST_STATES, Capacity, CapacityReport


def report_capacity(
    index: Index,
    member_of: Condition | None = None,
    *,
    state: str | None = None,
    traits: Condition | None = None,
    by_aggregate: bool = False,
) -> CapacityReport:
    """A provider counts if a search with these conditions could take resources from it.

    `traits` are as in a selection: a tree has one if any of its providers has. `state` is one
    of `HOST_STATES`.
    """
    rows, inventories = index.forest.rows, Inventories.of(index)
    if member_of:
        rows = _members(index, member_of)
    if state:
        chosen = host_states(index) == HOST_STATES.index(state)
        rows = rows[chosen.take(index.forest.tree_of.take(rows))]
    if traits:
        Group(traits=traits).expect_known(index.known_classes, index.known_traits)
        rows = rows[trees_meeting(index, index.traits, traits)[index.forest.tree_of.take(rows)]]
    if len(rows) < len(index.forest.rows):
        inventories = inventories.only(np.isin(inventories.rows, rows, kind="table"))
    aggregates = {}
    if by_aggregate:
        sums = _by_aggregate(inventories)
        for uuid, hosts in sorted(_hosts_by_aggregate(index, rows).items()):
            aggregates[uuid] = CapacityReport(hosts, sums.get(uuid, {}), {})
    groups = Groups(inventories.classes)
    names = [inventories.names[number] for number in groups.keys.tolist()]
    by_class = dict(zip(names, _added_up(inventories, groups), strict=True))
    hosts = int((is_host(index) & index.forest.holding(rows)).sum())
    return CapacityReport(hosts, by_class, aggregates)


def _members(index: Index, member_of: Condition) -> Numbers:
    cloud, group = Scenario(index), Group(aggregates=member_of)
    view = View.at_home(cloud, index.forest.rows)
    roots = View.of_roots(cloud, view.trees)
    on_root = roots.admitted(constraints.on_root_location(group))
    return view.rows[on_root & view.admitted(constraints.on_location(group, or_root=True))]


def _by_aggregate(inventories: Inventories) -> dict[str, dict[str, Capacity]]:
    """A provider counts in its own aggregates and in its root's."""
    index = inventories.index
    sets, count = index.aggregates.sets, len(index.aggregates.sets)
    own, inherited = map(index.aggregates.set_of_row.take, _with_roots(index, inventories.rows))
    groups = Groups((inventories.classes * count + own) * count + inherited)
    keys = (groups.first(column).tolist() for column in (inventories.classes, own, inherited))
    found: dict[str, dict[str, Capacity]] = {}
    for number, first, second, part in zip(*keys, _added_up(inventories, groups), strict=True):
        name = inventories.names[number]
        for aggregate in {*sets[first], *sets[second]}:
            sums = found.setdefault(aggregate, {})
            sums[name] = sums[name].plus(part) if name in sums else part
    return found


def _hosts_by_aggregate(index: Index, rows: Numbers) -> Counter[str]:
    """Every aggregate of these rows and their roots, with its number of hosts."""
    forest, labels = index.forest, index.aggregates
    rows = np.concatenate(_with_roots(index, rows))
    numbers: dict[str, int] = {}
    pairs = [np.zeros(0, dtype=np.int64)]
    for number, trees in Groups(labels.set_of_row.take(rows)).split(forest.tree_of.take(rows)):
        for aggregate in labels.sets[number]:
            pairs.append(trees + len(forest.roots) * numbers.setdefault(aggregate, len(numbers)))
    places, trees = np.divmod(distinct(np.concatenate(pairs)), len(forest.roots))
    counts = np.bincount(places[is_host(index)[trees]], minlength=len(numbers))
    return Counter(dict(zip(numbers, counts.tolist(), strict=True)))


def _with_roots(index: Index, rows: Numbers) -> tuple[Numbers, Numbers]:
    return rows, index.forest.roots.take(index.forest.tree_of.take(rows))


def _added_up(inventories: Inventories, groups: Groups) -> Iterator[Capacity]:
    columns, capacity = inventories.columns, inventories.exact_capacity()
    taken = columns._replace(used=columns.used + inventories.promised)
    free: Amounts = np.maximum(capacity - taken.used, 0)
    usage = columns.used, inventories.promised, free
    summed = (*inventories.declared, capacity, *usage, np.ones_like(inventories.rows))
    figures = [*map(groups.sum, summed), groups.max(taken.largest)]
    return map(Capacity._make, zip(*(column.tolist() for column in figures), strict=True))


_MOST_PROVIDERS = 2000


def report_openings(index: Index, changed: Collection[str]) -> list[Opening] | None:
    """For the tree of each of these providers, what is free in it and in its pools.

    None if the changes reach too many providers to add up, as those of a pool do.
    """
    forest = index.forest
    rows = as_numbers(index.row_of[uuid] for uuid in changed if uuid in index.row_of)
    trees = distinct(forest.tree_of.take(rows))
    if forest.sharing.take(rows).any() or forest.reach_size.take(trees).sum() > _MOST_PROVIDERS:
        return None
    openings = [Opening(Counter(), Counter()) for _ in trees]
    for owner, row in zip(*forest.reach(trees), strict=True):
        state = index.state(row)
        for name, inventory in state.inventories.items():
            openings[owner].unused[name] += max(0, inventory.capacity - state.used[name])
            openings[owner].free[name] += max(0, inventory.capacity - state.load(name))
    return openings
