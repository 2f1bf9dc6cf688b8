"""What a consumer demands when it is moved without a request: its rules, then its preferences."""

import dataclasses
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats
from placement.engine.filter.constraints import HasAll, IsProvider
from placement.engine.filter.query import CompiledQuery
from placement.engine.filter.view import Constraint
from placement.engine.index.hosts import hosts_in
from placement.engine.place import requests
from placement.engine.place.affinities import filter_for
from placement.engine.place.demand import AffinityGroup, Demand, HostFilter, Variant
from placement.engine.place.offers import Offer
from placement.engine.place.source import Part, Source, properties
from placement.engine.scenario import Scenario
from placement.model.claim import Request
from placement.model.plan import Losses
from placement.model.rules import ConsumerGroup, QuerySource, Workload, adds_up

# With more pools than this, a consumer keeps all of them or prefers none.
_MOST_POOLS_KEPT_SINGLY = 3

GroupRules = tuple[tuple[HostFilter, ...], tuple[AffinityGroup, ...]]


class MoveRules:
    """For one request. It remembers what it works out, as a cloud has few sorts of consumer."""

    def __init__(
        self, cloud: Scenario, *, lossless: bool = False, preferences: bool = True
    ) -> None:
        """Without `preferences`, a demand has only what a consumer must have."""
        self._cloud, self._lossless, self._preferences = cloud, lossless, preferences
        self._queries: dict[Hashable, Request | None] = {}
        self._variants_of: dict[Hashable, tuple[Variant, ...]] = {}
        self._demands: dict[Hashable, Demand] = {}
        self._zones: dict[frozenset[str], HostFilter] = {}
        self._penalties: dict[Hashable, Floats] = {}

    def remembered(self, workload: Workload, source: Source) -> Request | None:
        """Its query, if that still adds up to what it holds."""
        if not workload.rules.query:
            return None
        if (key := (workload.rules.query, *[p.amounts for p in source.parts])) not in self._queries:
            query = requests.remembered_query(workload.rules.query)
            is_usable = query is not None and adds_up(query, workload.allocations)
            self._queries[key] = requests.on_enabled_hosts(query) if query and is_usable else None
        return self._queries[key]

    def demand(
        self, workload: Workload, source: Source, avoided: frozenset[int], zones: frozenset[str]
    ) -> Demand:
        """All but its group. Like consumers get the very same demand, unless they own a part."""
        own = {p.uuid: source.allocations[p.uuid] for p in source.parts if p.tree not in avoided}
        demand = self.sort_of(workload, source, zones, avoided)
        return dataclasses.replace(demand, own=own) if own else demand

    def sort_of(
        self,
        workload: Workload,
        source: Source,
        zones: frozenset[str],
        avoided: frozenset[int] = frozenset(),
    ) -> Demand:
        """What it shares with all like consumers: its demand, with no credit for what it holds."""
        request = self.remembered(workload, source)
        parts = source.parts if self._preferences else ()
        pools = tuple([part for part in parts if part.is_pool and part.tree not in avoided])
        key: tuple[Hashable, ...] = request and request.text, avoided, zones, pools
        key += tuple([(part.amounts, part.is_pool) for part in source.parts])
        if like := self._prefers_like(workload, request):
            rows = [part.row for part in source.parts]
            key += tuple(row != source.root and properties(self._cloud, row) for row in rows)
        if key not in self._variants_of:
            self._variants_of[key] = self._variants(source, request, pools, like)
        variants = self._variants_of[key]
        if (key := (key, like and properties(self._cloud, source.root))) not in self._demands:
            filters = [self.zone_filter(zones)] if zones else []
            penalty = self._penalty(source) if like else None
            if penalty is not None and self._lossless:
                filters.append(HostFilter("what it would lose", penalty == 0, is_preference=True))
            if self._lossless and len(pools) < sum(part.is_pool for part in source.parts):
                nowhere = np.zeros(len(self._cloud.forest.roots), dtype=np.bool_)
                filters.append(
                    HostFilter("the pool that it would lose", nowhere, is_preference=True)
                )
            self._demands[key] = Demand(variants, None, avoided, tuple(filters), penalty=penalty)
        return self._demands[key]

    def outcome(
        self, workload: Workload, source: Source, offer: Offer
    ) -> tuple[dict[str, list[str]], Losses]:
        """The move's mappings, numbered by the providers that it leaves, and its losses."""
        mappings = source.mappings(CompiledQuery(offer.request.query).picks, offer.providers)
        like = self._prefers_like(workload, self.remembered(workload, source))
        return mappings, source.losses(mappings.values(), offer.tree, like_for_like=like)

    def _prefers_like(self, workload: Workload, request: Request | None) -> bool:
        """A query from a claim or a search says all that was wanted. Any other may not."""
        return self._preferences and (request is None or workload.rules.source is QuerySource.GIVEN)

    def _variants(
        self, source: Source, remembered: Request | None, pools: Sequence[Part], like: bool
    ) -> tuple[Variant, ...]:
        """Keeping its pools matters most, then providers that are alike, and then its shape."""
        asked = (
            [remembered]
            if remembered
            else [requests.same_shape(source), requests.any_shape(source)]
        )
        singly = [[pool] for pool in pools] if len(pools) <= _MOST_POOLS_KEPT_SINGLY else []
        variants: dict[Hashable, Variant] = {}
        for kept in [pools] if self._lossless else [pools, *singly, []]:
            for is_like in [like] if self._lossless else [like, False]:
                for request in asked:
                    extra = dict(self._extra(source, request, kept, is_like))
                    rows = tuple(part.row for part in kept)
                    variants.setdefault(
                        (request.text, *extra.items()), Variant(request, extra, rows)
                    )
        return tuple(variants.values())

    def _extra(
        self, source: Source, request: Request, kept: Sequence[Part], like: bool
    ) -> Iterator[tuple[int, tuple[Constraint, ...]]]:
        for number, origins in enumerate(source.origins(CompiledQuery(request.query).picks)):
            if pools := [IsProvider(part.row) for part in origins if part in kept]:
                yield number, tuple(pools)
            elif like:
                # What the root is like is a matter for the host as a whole: see `_penalty`.
                wanted = (properties(self._cloud, p.row) for p in origins if p.row != source.root)
                if constraints := tuple(HasAll(*each) for each in wanted if any(each)):
                    yield number, constraints

    def _penalty(self, source: Source) -> Floats:
        """By tree, how many traits and aggregates of the consumer's present root it lacks."""
        cloud = self._cloud
        traits, aggregates = key = properties(cloud, source.root)
        if key not in self._penalties:
            lacking = cloud.traits.count_lacking(traits, cloud.forest.roots)
            lacking += cloud.aggregates.count_lacking(aggregates, cloud.forest.roots)
            self._penalties[key] = lacking.astype(np.float64)
        return self._penalties[key]

    def zone_filter(self, zones: frozenset[str]) -> HostFilter:
        if zones not in self._zones:
            each = [hosts_in(self._cloud.index, zone) for zone in zones]
            allows = np.logical_and.reduce(
                [np.ones(len(self._cloud.forest.roots), np.bool_), *each]
            )
            self._zones[zones] = HostFilter("its zone", allows)
        return self._zones[zones]


class GroupPlaces(NamedTuple):
    """Where a group is. A member that holds only pools is nowhere."""

    hosts: dict[str, int]
    """The tree of each member."""
    others: list[int]
    """Further trees that a member is on, or would go back to if its move were undone."""

    def add(self, cloud: Scenario, member: Workload) -> None:
        if (source := Source(cloud, member.allocations)).is_on_a_host:
            self.hosts[member.uuid] = source.hosts[0]
            rows = (cloud.index.row_of.get(uuid) for uuid in member.leaving or ())
            old = (row for row in rows if row is not None and not cloud.forest.sharing[row])
            trees = {*source.hosts, *(int(cloud.forest.tree_of[row]) for row in old)}
            self.others.extend(trees - {source.hosts[0]})


def group_rules(
    cloud: Scenario, group: ConsumerGroup, places: GroupPlaces, movers: Iterable[str]
) -> dict[str, GroupRules]:
    """What a group asks of each of its members that move at the same time.

    A mover holds its old place until its move ends, so members that must lie apart keep away from
    each other's old places too.
    """
    affinity, moving = filter_for(cloud, group), list(movers)
    if affinity is None:
        return dict.fromkeys(moving, ((), ()))
    name = "its group"
    among_movers = (AffinityGroup(name, affinity),) if len(moving) > 1 else ()
    domains = {uuid: frozenset(affinity.domains(tree)) for uuid, tree in places.hosts.items()}
    if affinity.together:
        allows = affinity.eligible()
        if staying := [domains[uuid] for uuid in domains.keys() - moving]:
            # A group that is already broken up may be joined at any of its places.
            common = frozenset.intersection(*staying)
            allows = affinity.within(common or frozenset().union(*staying))
            among_movers = among_movers if len(common) > 1 else ()
        return dict.fromkeys(moving, ((HostFilter(name, allows),), among_movers))
    users = Counter(domain for each in domains.values() for domain in each)
    users.update(domain for tree in places.others for domain in affinity.domains(tree))
    unused = affinity.eligible() & ~affinity.within(users.keys())
    filters: dict[frozenset[Hashable], HostFilter] = {}
    rules: dict[str, GroupRules] = {}
    for uuid in moving:
        alone_in = frozenset(domain for domain in domains.get(uuid, ()) if users[domain] == 1)
        if alone_in not in filters:
            # Aggregates can overlap, so a host in its own may be in another member's too.
            others = () if affinity.domain_is_host else users.keys() - alone_in
            allows = unused | (affinity.within(alone_in) & ~affinity.within(others))
            filters[alone_in] = HostFilter(name, allows)
        rules[uuid] = (filters[alone_in],), among_movers
    return rules


def with_group(demand: Demand, rules: GroupRules | None) -> Demand:
    if not rules or not any(rules):
        return demand
    filters, groups = (*demand.filters, *rules[0]), (*demand.groups, *rules[1])
    return dataclasses.replace(demand, filters=filters, groups=groups)
