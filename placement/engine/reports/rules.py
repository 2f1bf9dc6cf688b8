"""Consumers that sit against their rules."""

import functools
from collections.abc import Iterable, Iterator

from placement.engine.index.index import Index
from placement.engine.place import requests
from placement.engine.place.requests import QueryCheck
from placement.engine.place.source import Source
from placement.engine.rules.groups import out_of_place
from placement.engine.scenario import Scenario
from placement.model.audit import FindingKind, Violation
from placement.model.budget import Budget
from placement.model.rules import ConsumerGroup, Workload, adds_up

# Checking like consumers on like hosts is solved once, so this covers any number of them.
_STEPS = 10_000_000


def against_rules(
    index: Index, workloads: Iterable[Workload], root: str | None
) -> Iterator[Violation]:
    """`workloads` has every member of its groups. `root` narrows the findings to one tree."""
    cloud = Scenario(index)
    check, request_of = QueryCheck(cloud, Budget(_STEPS)), functools.cache(requests.remembered)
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
