"""From a claim's members to their places."""

import contextlib
import dataclasses
from collections.abc import Sequence

from placement.engine.arrays import as_numbers
from placement.engine.index.hosts import trees_called
from placement.engine.index.index import Index
from placement.engine.place import requests
from placement.engine.place.attempts import place_all
from placement.engine.place.demand import Demand, demand_for
from placement.engine.place.move_claim import Movers
from placement.engine.place.no_fit import no_fit
from placement.engine.place.offers import Offer
from placement.engine.place.placer import Placer
from placement.engine.place.source import Source
from placement.engine.rules import HostFilter, allowed_by, binding_filters, closed_pools
from placement.engine.rules.groups import AffinityGroup, affinity_of
from placement.engine.scenario import Scenario
from placement.errors import Invalid, TooComplex
from placement.model.claim import (
    ClaimRequest,
    Leeway,
    Member,
    PlacedMember,
    Proposal,
    Strategy,
    about_member,
)
from placement.model.consumer import Allocations
from placement.model.explanation import NoFit, Unplaced, Verdict
from placement.model.limits import Budget, Limits

# Avoiding other claims never takes a first proposal beyond the best tenth of the hosts.
_HOSTS_PER_SPARE = 10


def place_claim(
    index: Index,
    request: ClaimRequest,
    reserved: Allocations | None,
    limits: Limits,
    budget: Budget,
    leeway: Leeway,
    *,
    explain: bool = True,
) -> Proposal | Unplaced:
    """`reserved` is what the claim must be taken from.

    To `explain` a refusal costs several times as much as to find it.
    """
    cloud = Scenario(index)
    movers = _movers(cloud, request, budget)
    demands = _demands(cloud, request, movers, reserved)
    if reserved is not None:
        cloud = cloud.only(reserved)
    placer = Placer(cloud, request.strategy, budget)
    placer.leeway = leeway.lost + min(leeway.spare, len(index.forest.roots) // _HOSTS_PER_SPARE)

    offers, stuck = place_all(placer, demands)
    if stuck is not None:
        if not explain:
            return Unplaced(stuck, len(offers), NoFit(demands[stuck].request, None))
        vacant = cloud.vacant()
        for number, offer in offers.items():
            placer.take(demands[number], offer)
        why = no_fit(placer, demands[stuck], limits)
        if not movers and why.explanation and why.explanation.is_kept_off:
            # Its own members are in the way, so they may be on an empty cloud too.
            with contextlib.suppress(TooComplex):
                if place_all(Placer(vacant, request.strategy, budget), demands).stuck is not None:
                    why.explanation.verdict = Verdict.NEVER
        return Unplaced(stuck, len(offers), why)
    members = [_placed(cloud, member, offers[n]) for n, member in enumerate(request.members)]
    if movers is None:
        return Proposal(members)
    mappings, concessions = movers.outcomes(request.members, offers)
    moved = [
        member._replace(mappings=numbered)
        for member, numbered in zip(members, mappings, strict=True)
    ]
    return Proposal(moved, {uuid: each.as_json() for uuid, each in concessions.items()})


def check_places(index: Index, places: Sequence[Allocations], limits: Limits) -> Unplaced | None:
    """The first of these that could not be granted with the others, even were the cloud empty.

    Their providers and classes must exist. A place may lie on several hosts, and so is checked a
    provider at a time.
    """
    placer = Placer(Scenario(index).vacant(), Strategy.PACK, Budget(limits.max_search_steps))
    filters = binding_filters(placer.cloud, None)
    allowed, closed = allowed_by(placer.cloud, filters), closed_pools(filters)
    for number, place in enumerate(places):
        for uuid, amounts in place.items():
            source, state = Source(placer.cloud, {uuid: amounts}), index.state(index.row_of[uuid])
            (part,) = source.parts
            is_open = part.row not in closed if part.is_pool else allowed[part.tree]
            in_units = all(
                name in state.inventories and not state.inventories[name].unit_flaw(amount)
                for name, amount in amounts.items()
            )
            if not (is_open and in_units and placer.cloud.has_room(source.allocations)):
                members = index.forest.members_of(part.tree)
                placer.cloud = placer.cloud.without(members[members != part.row])
                demand = Demand((requests.just(source),), frozenset([part.tree]), filters=filters)
                return Unplaced(number, number, no_fit(placer, demand, limits))
            placer.cloud.take(source.allocations)
    return None


def demands_of(cloud: Scenario, request: ClaimRequest, budget: Budget) -> list[Demand]:
    return _demands(cloud, request, _movers(cloud, request, budget), None)


def _movers(cloud: Scenario, request: ClaimRequest, budget: Budget) -> Movers | None:
    if not request.workloads:
        return None
    return Movers(cloud, request.members, request.workloads, budget)


def _placed(cloud: Scenario, member: Member, offer: Offer) -> PlacedMember:
    host = cloud.host(offer.tree)
    return PlacedMember(member.consumer, host.uuid, host.name, offer.allocations, offer.mappings)


def _demands(
    cloud: Scenario, request: ClaimRequest, movers: Movers | None, reserved: Allocations | None
) -> list[Demand]:
    groups: tuple[AffinityGroup, ...] = ()
    if request.group and (found := affinity_of(cloud, request.group)):
        groups = (AffinityGroup("the affinity", found),)
    filters: tuple[HostFilter, ...] = ()
    if reserved is not None:
        rows = as_numbers(cloud.index.row_of[uuid] for uuid in reserved)
        filters = (HostFilter("", cloud.forest.holding(rows)),)

    made: dict[object, Demand] = {}
    demands = []
    for number, member in enumerate(request.members):
        asked = member.request and (member.request.text, member.request.query.needs)
        if (key := member.migration or (asked, member.hosts, member.avoid_hosts)) not in made:
            try:
                demand = _demand(cloud, member, movers)
            except Invalid as error:
                raise about_member(number, error) from None
            made[key] = dataclasses.replace(
                demand,
                groups=groups + demand.groups,
                filters=filters + demand.filters,
                # All that a member of a reservation gets must come from the reservation.
                own=demand.own if reserved is None else {},
            )
        demands.append(made[key])
    return demands


def _demand(cloud: Scenario, member: Member, movers: Movers | None) -> Demand:
    index = cloud.index
    hosts = None if member.hosts is None else trees_called(index, member.hosts, "hosts")
    avoided = trees_called(index, member.avoid_hosts, "avoid_hosts")
    if member.request:
        member.request.query.expect_known(index.known_classes, index.known_traits)
    if movers:
        return movers.demand(member, hosts, avoided)
    assert member.request
    return dataclasses.replace(demand_for(cloud, member.request), hosts=hosts, avoided=avoided)
