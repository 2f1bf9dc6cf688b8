"""Lists of providers and of hosts: choosing and ordering them, how full they are, their kinds."""

import bisect
import weakref
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Floats, Numbers
from placement.engine.filter import constraints
from placement.engine.filter.view import View
from placement.engine.index.areas import trees_of
from placement.engine.index.forest import Forest
from placement.engine.index.hosts import is_host, trees_meeting
from placement.engine.index.index import Index
from placement.engine.reports.inventories import Groups, Inventories
from placement.engine.scenario import Scenario
from placement.errors import Invalid, clipped
from placement.model.names import DISABLED_TRAIT, is_custom
from placement.model.provider import Provider
from placement.model.queries.query import Group
from placement.model.reports import (
    CPU_CLASSES,
    HOST_STATES,
    OWNER_TRAIT,
    TREE_KINDS,
    HostFullness,
    HostKinds,
    Tree,
    TreeFilter,
    TreeMarker,
)

_NAMES: "weakref.WeakKeyDictionary[Forest, _Names]" = weakref.WeakKeyDictionary()
_CLASSES_LOOKED_AT = 64


class TreeUsage:
    """An entry for each class of each tree, ordered by tree."""

    def __init__(self, inventories: Inventories) -> None:
        trees = inventories.trees
        groups = Groups(trees * len(inventories.names) + inventories.classes)
        self._names = np.array(inventories.names, dtype=np.object_)
        self._tree_count = len(inventories.index.forest.roots)
        self.trees, self._classes = groups.first(trees), groups.first(inventories.classes)
        self._capacity = groups.sum(inventories.exact_capacity())
        self._used = groups.sum(inventories.columns.used)
        capacity = self._capacity.astype(np.float64)
        # Any use of no capacity at all counts as full.
        self.shares: Floats = np.divide(
            self._used, capacity, out=(self._used > 0).astype(np.float64), where=capacity > 0
        ).round(4)

    @property
    def names(self) -> NDArray[np.object_]:
        return self._names.take(self._classes)

    def fullness(self) -> Floats:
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


def list_trees(
    index: Index, wanted: TreeFilter, sort: str, after: TreeMarker | None, length: int
) -> tuple[list[Tree], int]:
    """A page, and how many trees match in all.

    `sort` is `name` or `fullness`, with `-` for descending. Ties go by rising name.
    """
    found = _Matches(index, wanted)
    trees, names = found.trees, found.names
    sign, ranks = -1 if sort.startswith("-") else 1, names.rank.take(trees)
    if sort.endswith("name"):
        if after:
            trees = trees[sign * ranks > sign * names.rank_of(after.name)]
        trees = trees[::sign][:length]
    else:
        keys = sign * found.fullness.take(trees)
        if after:
            level = sign * after.fullness
            later = (keys > level) | (keys == level) & (ranks > names.rank_of(after.name))
            trees, keys = trees[later], keys[later]
        trees = trees.take(np.argsort(keys, kind="stable")[:length])
    return _described(index, trees, found.usage, found.fullness), len(found.trees)


def show_tree(index: Index, uuid: str) -> Tree:
    """The tree that has this provider. Only that tree is added up."""
    trees = index.forest.tree_of[[index.row_of[uuid]]]
    usage = TreeUsage(Inventories.of(index, index.forest.members(trees)))
    return _described(index, trees, usage, usage.fullness())[0]


def list_fullness(index: Index, wanted: TreeFilter) -> list[HostFullness]:
    """By name, and without pools."""
    found = _Matches(index, wanted)
    hosts, usage = found.trees[is_host(index).take(found.trees)], found.usage
    shares = list(zip(usage.names.tolist(), usage.shares.tolist(), strict=True))
    roots = index.forest.roots.take(hosts)
    over: dict[tuple[int, bool], set[str]] = {}
    for row, name in found.inventories.beyond_capacity():
        state = index.state(row)
        is_fault = state.inventories[name].is_over_committed(state.used[name])
        over.setdefault((int(index.forest.tree_of[row]), is_fault), set()).add(name)
    return [
        HostFullness(
            state.provider.uuid,
            state.provider.name,
            HOST_STATES[standing],
            fullness,
            dict(shares[span]),
            sorted(over.get((tree, True), ())),
            sorted(over.get((tree, False), ())),
            state.aggregates,
        )
        for tree, standing, state, fullness, span in zip(
            hosts.tolist(),
            host_states(index).take(hosts).tolist(),
            map(index.state, roots.tolist()),
            found.fullness.take(hosts).tolist(),
            usage.spans(hosts),
            strict=True,
        )
    ]


def host_states(index: Index) -> Numbers:
    """By tree, its place in `HOST_STATES`."""
    marked = index.traits.having_any([DISABLED_TRAIT], index.forest.roots)
    states = (marked | trees_of(index, index.facts.disabled)) * HOST_STATES.index("disabled")
    states[trees_of(index, index.facts.down)] = HOST_STATES.index("down")
    return states


def _kinds(index: Index, usage: TreeUsage) -> Numbers:
    """By tree, its place in `TREE_KINDS`."""
    kinds = np.full(len(index.forest.roots), TREE_KINDS.index("empty"))
    kinds[usage.trees] = TREE_KINDS.index("host")
    kinds[~is_host(index)] = TREE_KINDS.index("pool")
    return kinds


def _described(index: Index, trees: Numbers, usage: TreeUsage, fullness: Floats) -> list[Tree]:
    names, kinds = usage.names, _kinds(index, usage).take(trees).tolist()
    states, shares = host_states(index).take(trees).tolist(), fullness[trees].tolist()
    amounts = (dict(zip(names[s], usage.amounts(s), strict=True)) for s in usage.spans(trees))
    found = [
        Tree(TREE_KINDS[kind], HOST_STATES[state], share, resources, [], [])
        for kind, state, share, resources in zip(kinds, states, shares, amounts, strict=True)
    ]
    owners, rows = index.forest.reach(trees)
    at_home = index.forest.tree_of.take(rows) == trees.take(owners)
    for owner, row, own in zip(owners.tolist(), rows.tolist(), at_home.tolist(), strict=True):
        (found[owner].providers if own else found[owner].pools).append(index.state(row))
    return found


class _Matches:
    """The trees that pass a filter, in the order of their names."""

    def __init__(self, index: Index, wanted: TreeFilter) -> None:
        Group(traits=wanted.traits).expect_known(index.known_classes, index.known_traits)
        self.inventories = inventories = Inventories.of(index)
        self.names = _NAMES.get(index.forest) or _NAMES.setdefault(index.forest, _Names(index))
        self.usage = measured = TreeUsage(inventories)
        chosen = trees_meeting(index, index.traits, wanted.traits)
        chosen &= trees_meeting(index, index.aggregates, wanted.aggregates)
        if name := wanted.resource_class:
            if name not in index.known_classes:
                raise Invalid(f"No such resource class {clipped(name)}.")
            measured = TreeUsage(inventories.of_class(name))
            chosen &= index.forest.holding(index.inventory.holders(name))
        if wanted.kind:
            chosen &= _kinds(index, self.usage) == TREE_KINDS.index(wanted.kind)
        if wanted.state:
            chosen &= host_states(index) == HOST_STATES.index(wanted.state)
        if wanted.name:
            named = np.strings.find(self.names.folded, wanted.name.casefold()) >= 0
            if state := index.find(wanted.name):
                named[index.tree_with(state.provider.uuid)] = True
            chosen &= named
        self.fullness = measured.fullness()
        self.trees = self.names.trees[chosen.take(self.names.trees)]


class _Names:
    """The roots' names as columns. They are sorted once for each forest."""

    def __init__(self, index: Index) -> None:
        names = [index.state(row).provider.name for row in index.forest.roots.tolist()]
        self._sorted = sorted(names)
        self.folded = np.array([name.casefold() for name in names], dtype=np.dtypes.StringDType())
        self.trees: Numbers = np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)
        """In the order of their names."""
        self.rank: Numbers = np.argsort(self.trees)

    def rank_of(self, name: str) -> float:
        """Half way between its neighbours' if no root has this name."""
        left, right = bisect.bisect_left(self._sorted, name), bisect.bisect(self._sorted, name)
        return (left + right - 1) / 2


def report_host_kinds(index: Index) -> HostKinds:
    forest, inventories = index.forest, index.inventory
    has_cpus = forest.holding(np.concatenate([inventories.holders(name) for name in CPU_CLASSES]))
    is_bare = is_host(index) & ~has_cpus
    custom = list(filter(is_custom, inventories.classes))[:_CLASSES_LOOKED_AT]
    owned = index.traits.having_any(frozenset([OWNER_TRAIT]), forest.roots[has_cpus])
    return HostKinds(
        [name for name in custom if is_bare[forest.tree_of[inventories.holders(name)]].any()],
        has_hypervisors=bool(has_cpus.any()),
        is_partly_novas=bool(owned.any() and not owned.all()),
    )


def list_providers(
    index: Index, group: Group, name: str | None = None, uuid: str | None = None
) -> list[Provider]:
    """Those that meet the whole group by themselves, inheriting nothing. The oldest first."""
    group.expect_known(index.known_classes, index.known_traits)
    forest = index.forest
    lookups = ((index.row_named, name), (index.row_of, uuid))
    if named := {rows.get(key) for rows, key in lookups if key}:
        rows = np.array(list(named) if len(named) == 1 and None not in named else [], np.int64)
    elif group.in_tree:
        tree = index.tree_with(group.in_tree)
        rows = forest.rows[:0] if tree is None else forest.members_of(tree)
        if not (group.resources or group.traits or group.aggregates):  # As each compute node asks.
            return sorted(index.state(row).provider for row in rows.tolist())
    else:
        rows = forest.rows
    view = View.at_home(Scenario(index), rows)
    admitted = rows[view.admitted(constraints.on_sole_provider(group))]
    return [index.state(row).provider for row in index.by_creation(admitted).tolist()]
