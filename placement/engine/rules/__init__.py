"""The rules on hosts. Claims, moves, counts, plans, explanations and the audit all read `RULES`.

To add one, write a file with a `Rule` and list it here. What a consumer's group asks depends on
where its other members are, and changes with each that is placed: that is in `groups.py`.
"""

from collections.abc import Iterable

import numpy as np

from placement.engine.arrays import Mask, Numbers, distinct
from placement.engine.index.index import Index
from placement.engine.rules import cell, enabled, hypervisor, needs, slots, zone
from placement.engine.rules.rule import Force, HostFilter, Origin, Rule, Subject
from placement.engine.scenario import Scenario
from placement.model.facts import HostRule, Method
from placement.model.queries.query import Query

RULES: list[Rule] = [
    enabled.takes_work,
    slots.has_a_slot,
    zone.same_zone,
    cell.same_cell,
    hypervisor.no_older_hypervisor,
    needs.meets_needs,
]


def filters_for(cloud: Scenario, subject: Subject) -> tuple[HostFilter, ...]:
    """What every rule says of it, less the filters that close nothing."""
    found = (each for rule in RULES for each in rule(cloud, subject))
    return tuple(each for each in found if len(each.pools) or not each.allows.all())


def binding_filters(cloud: Scenario, query: Query | None) -> tuple[HostFilter, ...]:
    """Those that a new consumer of this query must obey."""
    found = filters_for(cloud, Subject.of(query))
    return tuple(each for each in found if each.force is not Force.PREFERENCE)


def open_hosts(cloud: Scenario, query: Query | None = None) -> Mask:
    """By tree, where a new consumer may go. With no query, those that take any work at all."""
    if query:
        return allowed_by(cloud, binding_filters(cloud, query))
    return allowed_by(cloud, (f for f in binding_filters(cloud, None) if f.force is Force.ALWAYS))


def rules_of_leaving(index: Index, host: str, method: Method) -> tuple[HostRule, ...]:
    """What closes hosts to whatever moves off this one, but for its zone, as a request's needs."""
    if (tree := index.tree_with(host)) is None:
        return ()
    found = [HostRule("its being there already", frozenset([host]), only=False)]
    roots = index.uuids.take(index.forest.roots)
    for each in filters_for(Scenario(index), Subject(origin=Origin.of(index, tree), zone=None)):
        if each.force is Force.RULE or (each.force is Force.LIVE and method is Method.LIVE):
            closed = frozenset(uuid.decode() for uuid in roots[~each.allows])
            found.append(HostRule(each.name, closed, only=False))
    return tuple(found)


def allowed_by(cloud: Scenario, filters: Iterable[HostFilter]) -> Mask:
    allowed = np.ones(len(cloud.forest.roots), dtype=np.bool_)
    for each in filters:
        allowed &= each.allows
    return allowed


def closed_pools(filters: Iterable[HostFilter]) -> Numbers:
    """Their rows."""
    rows = [each.pools for each in filters if len(each.pools)]
    return distinct(np.concatenate(rows)) if rows else np.zeros(0, dtype=np.int64)


def without_closed_pools(cloud: Scenario, filters: Iterable[HostFilter]) -> Scenario:
    return cloud.without(pools) if len(pools := closed_pools(filters)) else cloud


__all__ = [
    "RULES",
    "Force",
    "HostFilter",
    "Subject",
    "allowed_by",
    "binding_filters",
    "closed_pools",
    "filters_for",
    "open_hosts",
    "rules_of_leaving",
    "without_closed_pools",
]
