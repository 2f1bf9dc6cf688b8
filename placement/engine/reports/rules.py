"""Consumers that sit against their rules."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator

from placement.engine.index.index import Index
from placement.engine.place.compliance import QueryCheck, out_of_place
from placement.engine.place.requests import remembered_query
from placement.engine.place.source import Source
from placement.engine.scenario import Scenario
from placement.model.audit import FindingKind, Violation
from placement.model.budget import Budget
from placement.model.claim import Request
from placement.model.names import DISABLED_TRAIT
from placement.model.query import Condition
from placement.model.rules import ConsumerGroup, Workload, adds_up

# Checking like consumers on like hosts is solved once, so this covers any number of them.
_STEPS = 10_000_000


def against_rules(
    index: Index, workloads: Iterable[Workload], root: str | None
) -> Iterator[Violation]:
    """`workloads` has every member of its groups. `root` narrows the findings to one tree."""
    cloud = Scenario(index)
    check, request_of = QueryCheck(cloud, Budget(_STEPS)), functools.cache(_standing_request)
    only = index.tree_with(root) if root else None
    groups: dict[ConsumerGroup, dict[str, int]] = {}
    usable: dict[object, bool] = {}
    for workload in workloads:
        source, rules = Source(cloud, workload.allocations), workload.rules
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


def _standing_request(text: str) -> Request | None:
    """A disabled host takes nothing new, but what is on it may stay."""
    if (query := remembered_query(text)) is None:
        return None

    def allowing(traits: Condition) -> Condition:
        return dataclasses.replace(traits, forbidden=traits.forbidden - {DISABLED_TRAIT})

    groups = tuple(dataclasses.replace(g, traits=allowing(g.traits)) for g in query.groups)
    query = dataclasses.replace(query, groups=groups, root_traits=allowing(query.root_traits))
    return Request(text, query)
