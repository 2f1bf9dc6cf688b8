"""The audit's findings that show in the index."""

import functools
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from placement.engine.arrays import distinct
from placement.engine.index.hosts import is_host
from placement.engine.index.index import Index
from placement.engine.place import requests
from placement.engine.place.requests import QueryCheck
from placement.engine.place.source import Source
from placement.engine.reports.inventories import Inventories
from placement.engine.rules import (
    Force,
    HostFilter,
    Subject,
    allowed_by,
    binding_filters,
    closed_pools,
    filters_for,
)
from placement.engine.rules.groups import out_of_place
from placement.engine.scenario import Scenario
from placement.model.audit import AUDIT_STEPS, FindingKind, Violation
from placement.model.facts import Needs
from placement.model.limits import Budget
from placement.model.rules import ConsumerGroup, Workload, adds_up


def find_violations(
    index: Index, root_uuid: str | None, workloads: Iterable[Workload], budget: Budget
) -> list[Violation]:
    inventories, forest = Inventories.of(index), index.forest
    if root_uuid:
        inventories = inventories.only(inventories.trees == index.tree_with(root_uuid))
    found = list(against_rules(index, workloads, root_uuid, budget))
    for row, name in inventories.beyond_capacity():
        state = index.state(row)
        if state.inventories[name].is_over_committed(state.used[name]):
            found.append(Violation(FindingKind.OVER_COMMITTED, "", state.provider.uuid, name))
    hosts, aggregates = is_host(index), index.aggregates
    sets = distinct(aggregates.set_of_row.take(forest.members(np.flatnonzero(hosts))))
    with_hosts = {aggregate for number in sets.tolist() for aggregate in aggregates.sets[number]}
    pools = distinct(inventories.rows[~hosts.take(inventories.trees)])
    unreached = index.uuids.take(pools[~aggregates.having_any(with_hosts, pools)])
    return found + [
        Violation(FindingKind.UNREACHABLE_POOL, "", uuid.decode()) for uuid in unreached
    ]


def against_rules(
    index: Index, workloads: Iterable[Workload], root: str | None, budget: Budget | None = None
) -> Iterator[Violation]:
    """Those that break their query or their group. `workloads` has every member of its groups.

    `root` narrows the findings to one tree. A query that is undecided within `budget` passes.
    """
    cloud = Scenario(index)
    check, request_of = (
        QueryCheck(cloud, budget or Budget(AUDIT_STEPS)),
        functools.cache(requests.remembered),
    )
    only = index.tree_with(root) if root else None
    groups: dict[ConsumerGroup, dict[str, int]] = {}
    usable: dict[object, bool] = {}

    @functools.cache
    def asks_only_amounts(text: str | None) -> bool:
        """Then one provider that holds them all is a right place, as for most of Nova's servers."""
        if not (text and (request := request_of(text))):
            return True
        query, (group, *others) = request.query, request.query.groups
        return not (others or query.root_traits.names | group.traits.names | group.aggregates.names)

    for workload in workloads:
        rules = workload.rules
        if not rules.group and len(workload.allocations) == 1 and asks_only_amounts(rules.query):
            continue
        source = Source(cloud, workload.allocations)
        if rules.group and source.is_on_a_host:
            groups.setdefault(rules.group, {})[workload.uuid] = source.hosts[0]
        if rules.query and only in (None, *source.hosts) and (request := request_of(rules.query)):
            if (key := (rules.query, *[part.amounts for part in source.parts])) not in usable:
                usable[key] = adds_up(request.query, workload.allocations)
            if usable[key] and not check.passes(request, source):
                yield Violation(FindingKind.AGAINST_QUERY, workload.uuid)
    for group, hosts in groups.items():
        for uuid in out_of_place(cloud, group, hosts):
            if only in (None, hosts[uuid]):
                yield Violation(FindingKind.AGAINST_GROUP, uuid)


def on_closed_hosts(
    index: Index, workloads: Iterable[Workload], root: str | None = None
) -> dict[str, list[str]]:
    """By consumer, the names of the rules on hosts that would not let it come where it is."""
    cloud, only = Scenario(index), index.tree_with(root) if root else None

    @functools.cache
    def filters_of(query: str | None, needs: Needs) -> list[HostFilter]:
        request = requests.remembered(query) if query else None
        return _standing(cloud, Subject.of(request and request.query)._replace(needs=needs))

    found = {}
    for workload in workloads:
        filters = filters_of(workload.rules.query, workload.needs)
        trees = [index.forest.tree_of.item(index.row_of[uuid]) for uuid in workload.allocations]
        if not all(each.allows.item(tree) for each in filters for tree in trees):
            source = Source(cloud, workload.allocations)
            tree = source.hosts[0]
            names = [each.name for each in filters if not each.allows[tree]]
            if names and source.is_on_a_host and only in (None, tree):
                found[workload.uuid] = names
    return found


def closed_to_all(index: Index) -> list[str]:
    """The roots on which even a consumer with no conditions of its own breaks a rule."""
    cloud = Scenario(index)
    closed = ~allowed_by(cloud, _standing(cloud, Subject()))
    return [cloud.host(tree).uuid for tree in closed.nonzero()[0].tolist()]


def _standing(cloud: Scenario, subject: Subject) -> list[HostFilter]:
    """Those that also bind what is on a host already."""
    return [each for each in filters_for(cloud, subject) if each.force is Force.RULE]


def closed_among(index: Index, providers: Collection[str]) -> set[str]:
    """Those that the rules on hosts now close to any new consumer."""
    cloud, forest = Scenario(index), index.forest
    filters = binding_filters(cloud, None)
    is_open = allowed_by(cloud, filters).take(forest.tree_of, mode="clip") | forest.sharing
    is_open[closed_pools(filters)] = False
    return {uuid for uuid in providers if uuid in index.row_of and not is_open[index.row_of[uuid]]}
