"""Why a member found no place."""

from placement.engine.explain.explain import explain
from placement.engine.index.hosts import is_host
from placement.engine.place.demand import Demand
from placement.engine.place.placer import Placer
from placement.model.errors import TooComplex
from placement.model.explanation import NoFit
from placement.model.limits import Limits


def no_fit(placer: Placer, demand: Demand, limits: Limits) -> NoFit:
    """The explanation counts only the hosts that the member's rules leave open to it."""
    cloud, allowed = demand.view_of(placer.cloud), placer.allowed(demand)
    hosts = is_host(cloud.index)
    rules = [
        *[group.name for group in demand.groups if not placer.open_to(group)[hosts].all()],
        *[each.name for each in demand.filters if not each.allows[hosts].all()],
    ]
    hosts &= allowed
    only = None if allowed.all() else (hosts if hosts.any() else allowed).nonzero()[0]
    try:
        explanation = explain(cloud, demand.request.query, limits, placer.budget, only)
    except TooComplex:
        explanation = None
    return NoFit(demand.request, explanation, tuple(filter(None, rules)))
