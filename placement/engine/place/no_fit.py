"""Why a member found no place."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from placement.engine.arrays import Numbers, as_numbers
from placement.engine.explain.explain import blame_others, explain
from placement.engine.explain.tally import Tally
from placement.engine.index.hosts import host_trees, is_host
from placement.engine.place.demand import Demand
from placement.engine.place.placer import Placer
from placement.engine.rules import Force, HostFilter, closed_pools
from placement.errors import TooComplex
from placement.model.explanation import Code, NoFit, Verdict
from placement.model.limits import Limits


def no_fit(placer: Placer, demand: Demand, limits: Limits) -> NoFit:
    """The explanation counts only the hosts that the member's own rules leave open to it."""
    cloud, (only, rules) = demand.view_of(placer.cloud), _open_trees(placer, demand)
    query, closures = demand.request.query, _closures(placer, demand)
    try:
        explanation = explain(cloud, query, limits, placer.budget, only, closures)
        if explanation.verdict is Verdict.NEVER:
            trees, by_others = _open_if_alone(placer, demand, rules)
            blame_others(explanation, by_others, cloud, query, placer.budget, trees, closures)
    except TooComplex:
        explanation = None
    return NoFit(demand.request, explanation, rules)


def limiting_factor(placer: Placer, demand: Demand) -> str:
    """In a word: what stops the hosts that come closest, or else the rule that leaves none."""
    only, rules = _open_trees(placer, demand)
    trees = host_trees(placer.cloud.index) if only is None else only
    cloud, closures = demand.view_of(placer.cloud), _closures(placer, demand)
    try:
        tally = Tally(cloud, demand.request.query, trees, placer.budget, closures)
    except TooComplex:
        return ""
    if not (counts := tally.counts(np.ones(len(trees), dtype=np.bool_))):
        return rules[0].removeprefix("its ") if rules else "hosts"
    reason = max(counts, key=lambda reason: (reason.code.rank, counts[reason]))
    is_aggregate = reason.code in (Code.NOT_IN_AGGREGATE, Code.FORBIDDEN_AGGREGATE)
    label = placer.cloud.index.aggregate_names.label
    return ",".join(map(label, reason.names)) if is_aggregate else reason.subject or "hosts"


def _closures(placer: Placer, demand: Demand) -> list[HostFilter]:
    """Why hosts take nothing at all. Each such host is counted under its reason."""
    slots = HostFilter("", placer.cloud.with_slots(), Force.ALWAYS, Code.HOST_FULL)
    return [slots, *(each for each in demand.filters if each.force is Force.ALWAYS)]


def _open_trees(placer: Placer, demand: Demand) -> tuple[Numbers | None, tuple[str, ...]]:
    """Those that its own rules leave open, or None for all, and the rules that close some host."""
    own = tuple(each for each in demand.filters if each.force is not Force.ALWAYS)
    allowed = placer.allowed(dataclasses.replace(demand, filters=own))
    hosts = is_host(placer.cloud.index)
    # That it may not stay where it is goes without saying.
    others = hosts.copy()
    others[as_numbers(demand.avoided)] = False
    pools = closed_pools(demand.filters)
    is_supplied = (placer.cloud.inventory(n).capacity[pools].any() for n in demand.needs())
    rules = [
        *[group.name for group in demand.groups if not placer.open_to(group)[others].all()],
        *[each.name for each in own if not each.allows[others].all()],
        *(["a pool that takes nothing new"] if any(is_supplied) else []),
    ]
    hosts &= allowed
    if not hosts.any() and _pools_may_serve(placer, demand):
        hosts = allowed
    return None if allowed.all() else hosts.nonzero()[0], tuple(filter(None, dict.fromkeys(rules)))


def _open_if_alone(
    placer: Placer, demand: Demand, rules: Sequence[str]
) -> tuple[Numbers, list[str]]:
    """The hosts that would be open were there no other consumer, and the `rules` that would go."""
    own = [each for each in demand.filters if each.force is not Force.ALWAYS]
    alone = dataclasses.replace(demand, filters=tuple(each.alone for each in own))
    hosts = alone.allowed(placer.cloud) & is_host(placer.cloud.index)
    for group in demand.groups:
        hosts &= group.affinity.eligible()
    by_others = {g.name for g in demand.groups} | {f.name for f in own if f.if_alone is not None}
    return hosts.nonzero()[0], [name for name in rules if name in by_others]


def _pools_may_serve(placer: Placer, demand: Demand) -> bool:
    """Whether every class that it asks for is shared, so that it could do without a host."""
    cloud = placer.cloud
    pools = cloud.forest.sharing.nonzero()[0]
    return all(cloud.inventory(n).capacity.take(pools).any() for n in demand.request.query.amounts)
