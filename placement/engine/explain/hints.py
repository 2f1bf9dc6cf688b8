"""Likely mistakes, in a request or in the way that the cloud is modelled."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from placement.engine.arrays import Mask, Numbers, distinct
from placement.engine.explain.tally import unknown_names
from placement.engine.filter.tree_view import TreeView
from placement.engine.scenario import Scenario
from placement.model.explanation import (
    Code,
    NotShared,
    Objection,
    Reason,
    SplitAmount,
    TraitOnRoot,
    UnknownName,
    Withheld,
)
from placement.model.limits import Budget
from placement.model.names import CUSTOM_PREFIX, LONGEST_NAME
from placement.model.provider import Provider
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Query
from placement.model.queries.shorthand import spelt_out
from placement.model.queries.writer import query_text
from placement.text.spelling import nearest

_MOST_OF_A_KIND = 5
_LEAST_LIKENESS = 0.75
# A tree with one of these is a computer, and nobody meant to share what it has.
_COMPUTING = ("VCPU", "PCPU", "MEMORY_MB")
_SCARCITY = (Code.NO_INVENTORY, Code.MAX_UNIT, Code.INSUFFICIENT_CAPACITY)

_MOST_PARTS = 64
_STEPS_PER_TRY, _ROWS_PER_STEP = 30, 40
# Splitting one of these changes what the consumer is, and is not just another way to write it.
_NEVER_SPLIT = ("VCPU", "PCPU", "MEMORY_MB", "DISK_GB")


def misspellings(cloud: Scenario, query: Query) -> list[UnknownName]:
    classes, traits = unknown_names(cloud, query)
    return [
        UnknownName(name, is_trait, _nearest_name(name, known))
        for names, is_trait, known in (
            (classes, False, cloud.index.known_classes),
            (traits, True, cloud.index.known_traits),
        )
        for name in names[:_MOST_OF_A_KIND]
    ]


def _nearest_name(name: str, known: Collection[str]) -> str | None:
    """The prefix is left out of the comparison, or all custom names would be alike."""
    bare = name[:LONGEST_NAME].strip().upper().removeprefix(CUSTOM_PREFIX)
    by_bare = {each.removeprefix(CUSTOM_PREFIX): each for each in sorted(known)}
    # People also leave out the start of a name, as in AVX2, or its end, as in MEMORY.
    longer = (each for each in by_bare if f"_{bare}_" in f"_{each}_")
    close = nearest(bare, by_bare, _LEAST_LIKENESS) or min(longer, key=len, default=None)
    return by_bare[close] if close else None


def required_of_roots(hosts: Iterable[tuple[Provider, list[Objection]]]) -> list[TraitOnRoot]:
    found: dict[object, TraitOnRoot] = {}
    for root, objections in hosts:
        for reason in (objection.reason for objection in objections if objection.root_has_it):
            found.setdefault(reason, TraitOnRoot(reason.subject, reason.group, root))
    return list(found.values())[:_MOST_OF_A_KIND]


def forbidden_of_roots(cloud: Scenario, query: Query, fitting: Numbers) -> list[TraitOnRoot]:
    """Hosts that are offered although their root has a trait that `required` forbids."""
    forbidden = [name for g in query.groups if not g.suffix for name in sorted(g.traits.forbidden)]
    roots, found = cloud.forest.roots.take(fitting), []
    for name in forbidden:
        marked = roots[cloud.traits.having_any([name], roots)]
        if len(marked):
            found.append(TraitOnRoot(name, "", cloud.provider(marked[0]), forbidden=True))
    return found[:_MOST_OF_A_KIND]


def withheld(cloud: Scenario, trees: Numbers, reasons: Iterable[Reason]) -> Iterator[Withheld]:
    """Inventory that counts as none, though its owner may release it."""
    short = sorted({r.subject for r in reasons if r.code is Code.INSUFFICIENT_CAPACITY})
    rows = distinct(cloud.forest.reach(trees)[1]) if short else trees
    for name in short[:_MOST_OF_A_KIND]:
        columns = cloud.inventory(name).take(rows)
        empty = cloud.index.by_creation(rows[columns.present & (columns.capacity == 0)])
        states = map(cloud.index.state, empty.tolist())
        if found := [state for state in states if state.inventories[name].is_withheld]:
            in_use = sum(state.used[name] > 0 for state in found)
            yield Withheld(name, found[0].provider, len(found), in_use)


def unshared(
    cloud: Scenario, query: Query, hosts: Numbers, reasons: Iterable[Reason]
) -> Iterator[NotShared]:
    """Lone providers of a scarce class, out of reach of the hosts with most of the others."""
    amounts = {name: n for group in query.groups for name, n in group.resources.items()}
    scarce = sorted({reason.subject for reason in reasons if reason.code in _SCARCITY})
    lone = {name: rows for name in scarce if len(rows := _lone_holders(cloud, name))}
    if not lone or not len(hosts):
        return
    forest, view = cloud.forest, TreeView(cloud, hosts)
    reached = {name: view.any(_holding(cloud, name).take(view.rows)) for name in amounts}
    counts = np.sum(list(reached.values()), axis=0)
    for name, rows in list(lone.items())[:_MOST_OF_A_KIND]:
        others = counts - reached[name]
        best = (others == others.max()) & (others > 0)
        if reached[name][best].any():
            # Some have it. Then only a provider with room, which nobody can use, is suspect.
            everyones = forest.reach(np.arange(len(forest.roots)))[1]
            unused = np.bincount(everyones).take(rows) == 1
            roomy = cloud.inventory(name).take(rows).free >= amounts[name]
            rows = rows[unused & roomy & bool(amounts.keys() & _COMPUTING)]
            best &= ~np.isin(hosts, forest.tree_of.take(rows))
        # Where the holders outnumber those in want, it is the holders that are the hosts.
        if (~forest.sharing.take(rows)).sum() > best.sum() and not amounts.keys() & _COMPUTING:
            rows = rows[forest.sharing.take(rows)]
        if best.any():
            for row in cloud.index.by_creation(rows)[:_MOST_OF_A_KIND].tolist():
                yield _not_shared(cloud, name, row, hosts[best])


def _not_shared(cloud: Scenario, name: str, row: int, hosts: Numbers) -> NotShared:
    forest, state = cloud.forest, cloud.index.state(row)
    members = forest.members(hosts)
    linked = members[cloud.aggregates.having_any(state.aggregates, members)]
    host = cloud.index.state(forest.roots[forest.tree_of[linked[0]] if len(linked) else hosts[0]])
    return NotShared(name, state.provider, not forest.sharing[row], not len(linked), host.provider)


def _lone_holders(cloud: Scenario, name: str) -> Numbers:
    forest = cloud.forest
    if name in _COMPUTING:
        rows = forest.sharing.nonzero()[0]
        return rows[cloud.inventory(name).take(rows).present]
    rows = _holding(cloud, name).nonzero()[0]
    computers = np.zeros(len(forest.roots), dtype=np.bool_)
    members = forest.members(distinct(forest.tree_of.take(rows)))
    for computing in _COMPUTING:
        members = members[~computers.take(forest.tree_of.take(members))]
        computers[forest.tree_of[members[cloud.inventory(computing).take(members).present]]] = True
    return rows[forest.sharing.take(rows) | ~computers.take(forest.tree_of.take(rows))]


def _holding(cloud: Scenario, name: str) -> Mask:
    """By row."""
    return cloud.inventory(name).present


def split_amount(
    cloud: Scenario, query: Query, trees: Numbers, budget: Budget
) -> SplitAmount | None:
    """The first amount that no one provider has, in the fewest equal parts that some host has."""
    forest, vacant, most = cloud.forest, cloud.vacant(), dict[str, int]()
    amounts = (
        (group, name, amount) for group in query.groups for name, amount in group.resources.items()
    )
    for group, name, amount in amounts:
        if name in _NEVER_SPLIT or budget.spent:
            continue
        if name not in most:
            most[name] = int(vacant.inventory(name).largest.max(initial=0))
        if amount <= most[name]:
            continue
        for parts in (n for n in range(2, _MOST_PARTS + 1) if amount % n == 0):
            if (each := amount // parts) <= most[name]:
                budget.spend(_STEPS_PER_TRY + len(forest.rows) // _ROWS_PER_STEP)
                columns = vacant.inventory(name)
                slots = forest.sums(columns.capacity // each * (columns.largest >= each))
                if len(able := np.flatnonzero(slots.take(trees) >= parts)):
                    return SplitAmount(group.suffix, name, parts, each, cloud.host(trees[able[0]]))
    return None


def with_split(query: Query, split: SplitAmount, most_groups: int) -> Query:
    """Raises `Invalid` if that makes too many groups."""
    suffix, name, parts, each, _ = split
    whole, repeated = f"{name}:{parts * each}", f"{name}:{parts}x{each}"
    pairs = [
        (key, ",".join(repeated if item == whole else item for item in value.split(",")))
        if key == f"resources{suffix}"
        else (key, value)
        for key, value in split_query(query_text(query))
    ]
    return parse_query(spelt_out(pairs, most_groups), most_groups)
