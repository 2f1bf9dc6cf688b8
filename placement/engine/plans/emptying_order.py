"""Which hosts a consolidation should try to empty first. That matters more than how it packs."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask
from placement.engine.index.areas import hosts_sharing
from placement.engine.place.source import Source
from placement.engine.plans.planner import Planner
from placement.engine.reports.inventories import Inventories
from placement.engine.rules.rule import Origin
from placement.engine.solver.integer_program import IntegerProgram
from placement.model.aggregates import ZONE
from placement.model.areas import Area
from placement.model.rules import Workload

# Free room counts a little less than load, so that of two equal hosts the lighter goes first.
_WEIGHT_OF_FREE_ROOM = 0.9
_MOST_SORTS = 48
_PRICE_OF_A_MOVE = 1e-3


def cost_of_emptying(inventories: Inventories, receiving: Mask, *, few_moves: bool) -> Floats:
    """By tree: the room that its consumers would take elsewhere, and the room lost with it.

    Only what is free of its fullest class could have been used. The unit is an average host.
    """
    trees, classes, columns = inventories.trees, inventories.classes, inventories.columns
    class_count = len(inventories.names)
    pairs, entries = np.unique(trees * class_count + classes, return_inverse=True)
    trees, classes = np.divmod(pairs, max(class_count, 1))
    capacity, used = (np.bincount(entries, column) for column in (columns.capacity, columns.used))
    average = np.bincount(classes, capacity) / np.maximum(np.bincount(classes), 1)
    unit = np.maximum(average, 1).take(classes)

    def mean_by_tree(values: Floats) -> Floats:
        sums, counts = (np.bincount(trees, each, len(receiving)) for each in (values, None))
        return sums / np.maximum(counts, 1)

    fullness = np.zeros(len(receiving))
    np.maximum.at(fullness, trees, used / np.maximum(capacity, 1))
    usable = mean_by_tree(capacity / unit) * np.maximum(1 - fullness, 0) * receiving
    return mean_by_tree(used / unit) + (0 if few_moves else _WEIGHT_OF_FREE_ROOM) * usable


class _Sort(NamedTuple):
    """Consumers of about one size, in the same zones."""

    amounts: dict[str, float]
    """Their average."""
    allowed: Mask
    count_on: Counter[int]


def share_emptied(
    planner: Planner, on_host: Mapping[int, Sequence[Workload]], receiving: Mask
) -> Floats:
    """By tree: how far it is emptied in the best plan, if consumers could be cut into pieces.

    This is a linear program over the hosts' sums, which knows zones but no other rule. It sees
    what no score of one host can: whose free room suits the consumers that have to move.
    """
    program, cloud = IntegerProgram(), planner.cloud
    emptied = {t: program.variable(gain=1 - _PRICE_OF_A_MOVE * len(on_host[t])) for t in on_host}
    loads: dict[tuple[int, str], dict[int, float]] = defaultdict(dict)
    for amounts, allowed, count_on in _sorts(planner, on_host):
        copies = np.where(allowed & receiving, float(count_on.total()), 0)
        for name, amount in amounts.items():
            copies = np.minimum(copies, cloud.sums(name).free // amount)
        balance = {emptied[tree]: -float(count) for tree, count in count_on.items()}
        for tree in np.flatnonzero(copies).tolist():
            arrivals = program.variable(int(copies[tree]))
            balance[arrivals] = 1
            if tree in emptied:
                program.require({arrivals: 1, emptied[tree]: copies[tree]}, most=copies[tree])
            for name, amount in amounts.items():
                loads[tree, name][arrivals] = amount / cloud.sums(name).free[tree]
        program.require(balance, least=0)
    for (tree, _), load in loads.items():
        program.require(load | ({emptied[tree]: 1} if tree in emptied else {}), most=1)
    if planner.options.max_moves is not None:
        moves = {variable: len(on_host[tree]) for tree, variable in emptied.items()}
        program.require(moves, most=planner.options.max_moves)
    shares = np.zeros(len(receiving))
    if values := program.maximise_relaxed(planner.budget.share(planner.budget.left // 4)):
        shares[list(emptied)] = [values[variable] for variable in emptied.values()]
    return shares.round(2)


def _sorts(planner: Planner, on_host: Mapping[int, Sequence[Workload]]) -> list[_Sort]:
    """Sizes are rounded ever more coarsely, until there are few enough sorts."""
    cloud, consumers = planner.cloud, []
    for tree, workloads in on_host.items():
        for workload in workloads:
            source, amounts = Source(cloud, workload.allocations), Counter[str]()
            for name, amount in (each for part in source.parts for each in part.amounts):
                # What a pool could give is no part of a host's room.
                amounts[name] += 0 if cloud.sums(name).free_in_pools[0] else amount
            consumers.append((tree, Origin.of(cloud.index, tree).zones, +amounts))
    for ratio in (1.01, 1.2, 1.4, 1.6, 2, 3, 8, 1e9):
        members: dict[tuple[frozenset[Area], Hashable], list[tuple[int, Counter[str]]]] = {}
        for tree, zones, amounts in consumers:
            size = frozenset((name, int(math.log(n, ratio))) for name, n in amounts.items())
            members.setdefault((zones, size), []).append((tree, amounts))
        if len(members) <= _MOST_SORTS * len({zones for zones, _ in members}):
            break
    sorts = []
    for (zones, _), each in members.items():
        total = sum((amounts for _, amounts in each), Counter[str]())
        average = {name: amount / len(each) for name, amount in total.items()}
        sorts.append(
            _Sort(average, hosts_sharing(cloud.index, ZONE, zones), Counter(t for t, _ in each))
        )
    return sorts
