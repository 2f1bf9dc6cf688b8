"""From a claim's members to their places."""

import dataclasses
from collections.abc import Mapping

from placement.engine.arrays import as_numbers
from placement.engine.index.hosts import trees_called
from placement.engine.index.index import Index
from placement.engine.place.affinities import filter_for
from placement.engine.place.attempts import place_all
from placement.engine.place.demand import AffinityGroup, Demand, HostFilter, Variant
from placement.engine.place.moves import MoveRules
from placement.engine.place.no_fit import no_fit
from placement.engine.place.offers import Offer
from placement.engine.place.placer import Placer
from placement.engine.place.source import Source
from placement.engine.scenario import Scenario
from placement.model.budget import Budget
from placement.model.claim import ClaimRequest, Leeway, Member, Placed, about_member
from placement.model.consumer import Allocations
from placement.model.errors import Invalid
from placement.model.explanation import Unplaced
from placement.model.limits import Limits
from placement.model.rules import Affinity, ConsumerGroup, Workload

# Avoiding other claims never takes a first proposal beyond the best tenth of the hosts.
_HOSTS_PER_SPARE = 10


def place_claim(
    index: Index,
    request: ClaimRequest,
    sources: Mapping[str, Allocations],
    reserved: Allocations | None,
    limits: Limits,
    budget: Budget,
    leeway: Leeway,
) -> list[Placed] | Unplaced:
    """`sources` is what each mover holds, and `reserved` what the claim must be taken from."""
    cloud = Scenario(index)
    demands = _demands(cloud, request, sources, reserved)
    if reserved is not None:
        cloud = cloud.only(reserved)
    placer = Placer(cloud, request.arrangement.strategy, budget)
    placer.leeway = leeway.lost + min(leeway.spare, len(index.forest.roots) // _HOSTS_PER_SPARE)

    offers, stuck = place_all(placer, demands)
    if stuck is None:
        return [
            placed(cloud, member, offers[number], sources.get(member.consumer))
            for number, member in enumerate(request.members)
        ]
    for number, offer in offers.items():
        placer.take(demands[number], offer)
    return Unplaced(stuck, len(offers), no_fit(placer, demands[stuck], limits))


def placed(cloud: Scenario, member: Member, offer: Offer, source: Allocations | None) -> Placed:
    host = cloud.host(offer.tree)
    place = host.uuid, host.name, offer.allocations, offer.mappings
    return Placed(member.consumer, *place, member.migration, source)


def _demands(
    cloud: Scenario,
    request: ClaimRequest,
    sources: Mapping[str, Allocations],
    reserved: Allocations | None,
) -> list[Demand]:
    _, affinity, aggregates = request.arrangement
    groups: tuple[AffinityGroup, ...] = ()
    affinity = Affinity.DIFFERENT_AGGREGATES if aggregates else affinity
    if found := filter_for(cloud, ConsumerGroup(request.uuid, affinity, aggregates)):
        groups = (AffinityGroup("the affinity", found),)
    filters: tuple[HostFilter, ...] = ()
    if reserved is not None:
        rows = as_numbers(cloud.index.row_of[uuid] for uuid in reserved)
        filters = (HostFilter("", cloud.forest.holding(rows)),)

    made: dict[object, Demand] = {}
    demands = []
    for number, member in enumerate(request.members):
        asked = member.request and member.request.text
        if (key := member.migration or (asked, member.hosts, member.avoid_hosts)) not in made:
            try:
                demand = _demand(cloud, member, sources.get(member.consumer, {}))
            except Invalid as error:
                raise about_member(number, error) from None
            # All that a member of a reservation gets must come from the reservation.
            own = demand.own if reserved is None else {}
            made[key] = dataclasses.replace(demand, groups=groups, filters=filters, own=own)
        demands.append(made[key])
    return demands


def _demand(cloud: Scenario, member: Member, source: Allocations) -> Demand:
    index = cloud.index
    hosts = None if member.hosts is None else trees_called(index, member.hosts, "hosts")
    avoided = trees_called(index, member.avoid_hosts, "avoid_hosts")
    if member.request:
        member.request.query.expect_known(index.known_classes, index.known_traits)
        if not member.migration:
            return Demand((Variant(member.request),), hosts, avoided)
    place = Source(cloud, source)
    if not member.allow_same_host:
        avoided = avoided.union(place.hosts)
    demand = MoveRules(cloud).demand(
        Workload(member.consumer, "", None, source), place, avoided, frozenset()
    )
    variants = (Variant(member.request),) if member.request else demand.variants
    return dataclasses.replace(demand, variants=variants, hosts=hosts)
