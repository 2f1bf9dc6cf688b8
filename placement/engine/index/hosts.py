"""Which trees are hosts, and which have a name, a trait or an aggregate."""

import fnmatch
import re
from collections.abc import Collection, Iterable

import numpy as np

from placement.engine.arrays import Mask, Numbers, distinct
from placement.engine.index.index import Index
from placement.engine.index.labels import Labels
from placement.errors import Invalid, quoted
from placement.model.provider import Provider
from placement.model.queries.query import Condition, Group
from placement.model.selection import Selection
from placement.text.spelling import did_you_mean, nearest


def is_host(index: Index) -> Mask:
    """By tree. A pool is not: it has a sharing provider, and no inventory on any other."""
    forest = index.forest
    sharing = forest.sharing.nonzero()[0]
    members = forest.members(distinct(forest.tree_of.take(sharing)))
    private = members[~forest.sharing.take(members)]
    stocked = [bool(index.state(row).inventories) for row in private.tolist()]
    return ~forest.holding(sharing) | forest.holding(private[np.array(stocked, dtype=np.bool_)])


def host_trees(index: Index) -> Numbers:
    """The numbers of the trees that are hosts, rising. `forest.roots` has their rows."""
    return is_host(index).nonzero()[0]


def trees_meeting(index: Index, labels: Labels, condition: Condition) -> Mask:
    """By tree. It has a trait if any of its providers has. For aggregates, see `hosts_in`."""
    forest = index.forest

    def having(any_of: frozenset[str]) -> Mask:
        if labels is index.aggregates:
            return hosts_in(index, any_of)
        return forest.holding(forest.rows[labels.having_any(any_of, forest.rows)])

    met = ~having(condition.forbidden) if condition.forbidden else np.ones(len(forest.roots), bool)
    for clause in condition.clauses:
        met &= having(clause)
    return met


def hosts_in(index: Index, aggregates: Iterable[str]) -> Mask:
    """By tree, whether it is in one of these.

    A host is in an aggregate if any of its providers is, except one that it shares with other
    hosts: that is put in the aggregates of all whom it serves.
    """
    rows = index.forest.rows
    return index.forest.holding(
        _not_lent(index, rows[index.aggregates.having_any(aggregates, rows)])
    )


def aggregates_of(index: Index, tree: int) -> Collection[str]:
    forest, of = index.forest, index.aggregates.of
    if forest.tree_size.item(tree) == 1:
        return of(forest.roots.item(tree))
    rows = _not_lent(index, forest.members_of(tree)).tolist()
    return list(dict.fromkeys([each for row in rows for each in of(row)]))


def _not_lent(index: Index, rows: Numbers) -> Numbers:
    """Less the sharing providers that hang below a host's root."""
    forest = index.forest
    if not (lent := forest.sharing.take(rows)).any():
        return rows
    trees = forest.tree_of.take(rows)
    lent &= forest.roots.take(trees) != rows
    return rows[~(lent & is_host(index).take(trees))] if lent.any() else rows


def select_hosts(index: Index, selection: Selection, field: str = "select") -> list[Provider]:
    """The roots, oldest first. A selection that matches no host is an error."""
    roots = index.forest.roots[selected(index, selection, field)]
    return [index.state(row).provider for row in roots.tolist()]


def selected(index: Index, selection: Selection, field: str) -> Mask:
    """By tree. A pool is selected only by its own name or UUID."""
    try:
        traits = selection.trait_condition()
        Group(traits=traits).expect_known(index.known_classes, index.known_traits)
        aggregates = selection.aggregate_condition(index.aggregate_names)
        found = _named(index, selection.hosts) if selection.hosts else is_host(index)
    except Invalid as error:
        raise Invalid(_about(field, error.detail), error.code) from None
    found &= trees_meeting(index, index.traits, traits)
    found &= trees_meeting(index, index.aggregates, aggregates)
    if not found.any() and selection != Selection():
        raise Invalid(_about(field, f"no host matches the selection ({selection})."))
    return found


def _about(field: str, detail: str) -> str:
    """Commands and forms have no word for a request's main selection, so that goes unnamed."""
    return f"{field}: {detail}" if field in ("to", "prefer") else detail[0].upper() + detail[1:]


def _named(index: Index, hosts: Iterable[str]) -> Mask:
    """Each name or pattern must match, or a misspelt one would be left out in silence."""
    forest, found = index.forest, np.zeros(len(index.forest.roots), dtype=np.bool_)
    names: dict[int, str] = {}
    for host in dict.fromkeys(hosts):
        if state := index.find(host):
            if state.provider.parent_uuid:
                root = index.state(index.row_of[state.provider.root_uuid]).provider
                raise Invalid(f"{quoted(host)} is only a part of the host {quoted(root.name)}.")
            found[index.tree_with(state.provider.uuid)] = True
            continue
        names = names or {t: index.state(forest.roots[t]).provider.name for t in host_trees(index)}
        matches = re.compile(fnmatch.translate(host)).match
        if not (trees := [tree for tree, name in names.items() if matches(name)]):
            advice = did_you_mean(nearest(host, names.values()))
            detail = (
                f"no host has the name or UUID, or matches the pattern, {quoted(host)}.{advice}"
            )
            raise Invalid(detail, "resource_provider.not_found")
        found[trees] = True
    return found


def trees_called(index: Index, providers: Iterable[str], field: str) -> frozenset[int]:
    """The trees of providers that a user gave in some field, by name or UUID."""
    trees = set()
    for provider in providers:
        if (state := index.find(provider)) is None:
            detail = f"{field}: no provider has the name or UUID {quoted(provider)}."
            raise Invalid(detail, "resource_provider.not_found")
        trees.add(int(index.forest.tree_of[index.row_of[state.provider.uuid]]))
    return frozenset(trees)
