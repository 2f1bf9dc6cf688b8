"""What a consumer demands when it is moved without a request: its rules, then its preferences."""

import dataclasses
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask
from placement.engine.filter.constraints import HasAll, IsProvider
from placement.engine.filter.query import CompiledQuery
from placement.engine.filter.view import Constraint
from placement.engine.place import requests
from placement.engine.place.demand import Demand, Variant, charged
from placement.engine.place.offers import Offer
from placement.engine.place.source import Part, Source, properties
from placement.engine.rules import Force, HostFilter, Subject, filters_for
from placement.engine.rules.groups import GroupRules
from placement.engine.rules.rule import Origin, Weight
from placement.engine.scenario import Scenario
from placement.model.claim import Request
from placement.model.facts import Allow, Method, Mobility
from placement.model.plan import Losses
from placement.model.rules import QuerySource, Workload, adds_up

# With more pools than this, a consumer keeps all of them or prefers none.
_MOST_POOLS_KEPT_SINGLY = 3


class Unmovable(NamedTuple):
    """Why a consumer stays, wherever there is room."""

    needs: Allow | None
    """What would let it move, if anything would."""
    why: str


class MoveResult(NamedTuple):
    mappings: dict[str, list[str]]
    """Numbered by the providers that it leaves."""
    loses: Losses
    method: Method
    unknown: tuple[str, ...]


class _Terms(NamedTuple):
    """What the rules say of one sort of move. Like consumers share the very same."""

    method: Method | Unmovable
    binding: tuple[HostFilter, ...]
    preferred: tuple[HostFilter, ...]
    for_live: tuple[HostFilter, ...]
    """On a host that fails one of these, it would be restarted."""


class MoveRules:
    """For one request. It remembers what it works out, as a cloud has few sorts of consumer."""

    def __init__(
        self,
        cloud: Scenario,
        *,
        lossless: bool = False,
        allow: Collection[Allow] = (),
        leaves_zone: bool = False,
        evacuating: bool = False,
    ) -> None:
        """With `leaves_zone`, a consumer that is not pinned to its zone only prefers it.

        `evacuating` supposes that each one's host is lost. It then has no preferences.
        """
        self._cloud, self._lossless, self._allow = cloud, lossless, allow
        self._leaves_zone, self._evacuating = leaves_zone, evacuating
        self._queries: dict[Hashable, Request | None] = {}
        self._variants_of: dict[Hashable, tuple[Variant, ...]] = {}
        self._demands: dict[Hashable, Demand] = {}
        self._penalties: dict[Hashable, Floats] = {}
        self._origins: dict[Origin, int] = {}
        self._origin_of: dict[tuple[int, bool], tuple[int, Origin]] = {}
        self._subjects: dict[Hashable, Subject] = {}
        self._terms: dict[Hashable, _Terms] = {}
        self._distinct_terms: dict[Hashable, _Terms] = {}
        self._masks: dict[bytes, Mask] = {}

    def remembered(self, workload: Workload, source: Source) -> Request | None:
        """Its query, if that still adds up to what it holds."""
        if not workload.rules.query:
            return None
        if (key := (workload.rules.query, *[p.amounts for p in source.parts])) not in self._queries:
            request = requests.remembered(workload.rules.query)
            is_usable = request is not None and adds_up(request.query, workload.allocations)
            self._queries[key] = request if is_usable else None
        return self._queries[key]

    def method(self, workload: Workload, source: Source) -> Method | Unmovable:
        """The least disruptive that it has."""
        return self._method(workload.mobility, self._origin(workload, source)[1])

    def unknown(self, workload: Workload, method: Method) -> tuple[str, ...]:
        """What such a move needs, and cannot be checked here."""
        of_live = workload.mobility.unknown_live if method is Method.LIVE else ()
        return tuple(dict.fromkeys((*workload.needs.unknown, *of_live)))

    def demand(
        self, workload: Workload, source: Source, avoided: frozenset[int], lost_zone: bool = False
    ) -> Demand:
        """All but its group. Like consumers get the very same demand, unless they own a part."""
        own = {p.uuid: source.allocations[p.uuid] for p in source.parts if p.tree not in avoided}
        demand = self.sort_of(workload, source, lost_zone, avoided)
        # A consumer that is started anew may not keep its end.
        if not self._evacuating and (period := self._cloud.period_of(workload.uuid)):
            timed = dataclasses.replace(demand, period=period)
            demand = self._demands.setdefault((demand, period), timed)
        return dataclasses.replace(demand, own=own) if own else demand

    def sort_of(
        self,
        workload: Workload,
        source: Source,
        lost_zone: bool = False,
        avoided: frozenset[int] = frozenset(),
    ) -> Demand:
        """What it shares with like consumers: its demand, but for its period and what it holds."""
        request = self.remembered(workload, source)
        parts = () if self._evacuating else source.parts
        pools = tuple([part for part in parts if part.is_pool and part.tree not in avoided])
        key: tuple[Hashable, ...] = request and request.text, avoided, pools
        key += tuple([(part.amounts, part.is_pool) for part in source.parts])
        if like := self._prefers_like(workload, request):
            rows = [part.row for part in source.parts]
            key += tuple(row != source.root and properties(self._cloud, row) for row in rows)
        if (variants := self._variants_of.get(key)) is None:
            variants = self._variants_of[key] = self._variants(source, request, pools, like)
        terms = self._terms_of(workload, source, request, lost_zone)
        kept = self._kept(terms, source) if self._lossless else ()
        key = id(variants), id(terms), like and properties(self._cloud, source.root), *map(id, kept)
        if key not in self._demands:
            filters, penalty = list(terms.binding), self._penalty(source) if like else None
            if self._lossless:
                filters += kept
                if penalty is not None:
                    filters.append(HostFilter("what it would lose", penalty == 0, Force.PREFERENCE))
                if len(pools) < sum(part.is_pool for part in source.parts):
                    filters.append(self._nowhere("the pool that it would lose", Force.PREFERENCE))
            penalty = charged(terms.preferred, Weight.PREFERENCE, penalty)
            penalty = charged(terms.for_live, Weight.DOWNTIME, penalty)
            self._demands[key] = Demand(variants, None, avoided, tuple(filters), penalty=penalty)
        return self._demands[key]

    def outcome(self, workload: Workload, source: Source, offer: Offer) -> MoveResult:
        if len(source.parts) == 1:  # As for most consumers, and many times as quick.
            mappings = {"1": list(offer.allocations)}
        else:
            mappings = source.mappings(CompiledQuery(offer.request.query).picks, offer.providers)
        request = self.remembered(workload, source)
        like = self._prefers_like(workload, request)
        loses = source.losses(mappings.values(), offer.tree, like_for_like=like)
        terms = self._terms_of(workload, source, request, False)
        method, for_live = terms.method, terms.for_live
        lost = tuple(each.name for each in self._kept(terms, source) if not each.allows[offer.tree])
        assert isinstance(method, Method), "what cannot move gets no offer"
        if not all(each.allows[offer.tree] for each in for_live):
            method = Method.COLD
        unknown = self.unknown(workload, method)
        return MoveResult(mappings, loses._replace(preferences=lost), method, unknown)

    def _kept(self, terms: _Terms, source: Source) -> tuple[HostFilter, ...]:
        """The preferences that its host meets. It cannot lose any other."""
        return tuple([each for each in terms.preferred if each.allows[source.hosts[0]]])

    def _origin(self, workload: Workload, source: Source) -> tuple[int, Origin]:
        """With a number that like hosts share, which is quicker to look up."""
        if (key := (source.hosts[0], workload.promised)) not in self._origin_of:
            origin = Origin.of(self._cloud.index, source.hosts[0])
            if workload.promised:  # Nothing runs there yet, so only the books change.
                origin = origin._replace(hypervisor=None, is_down=False)
            if self._evacuating:  # Nothing of a lost host's own state matters.
                origin = origin._replace(hypervisor=None, is_down=True)
            self._origin_of[key] = self._origins.setdefault(origin, len(self._origins)), origin
        return self._origin_of[key]

    def _method(self, mobility: Mobility, origin: Origin) -> Method | Unmovable:
        if self._evacuating or origin.is_down:
            if mobility.evacuate:
                return Unmovable(None, mobility.evacuate)
            if self._evacuating or Allow.EVACUATE in self._allow:
                return Method.EVACUATE
            return Unmovable(Allow.EVACUATE, "Its host is down.")
        if not mobility.live:
            return Method.LIVE
        if mobility.cold:
            return Unmovable(None, " ".join(dict.fromkeys([mobility.live, mobility.cold])))
        return (
            Method.COLD if self._may_restart(mobility) else Unmovable(Allow.DOWNTIME, mobility.live)
        )

    def _may_restart(self, mobility: Mobility) -> bool:
        return not mobility.cold and (Allow.DOWNTIME in self._allow or not mobility.running)

    def _zone_force(self, pinned: bool | None, lost_zone: bool) -> Force | None:
        if pinned is False and self._evacuating:
            return None
        if pinned is False and self._leaves_zone:
            return Force.PREFERENCE
        return None if lost_zone and not pinned else Force.RULE

    def _terms_of(
        self, workload: Workload, source: Source, request: Request | None, lost_zone: bool
    ) -> _Terms:
        (number, origin), mobility = self._origin(workload, source), workload.mobility
        text = request and request.text
        if (asked := self._subjects.get(text)) is None:
            asked = self._subjects[text] = Subject.of(request and request.query)
        key = number, asked.required_traits, workload.needs, mobility, lost_zone
        if (terms := self._terms.get(key)) is None:
            zone = self._zone_force(mobility.zone_pinned, lost_zone)
            subject = asked._replace(needs=workload.needs, origin=origin, zone=zone)
            terms = self._terms[key] = self._shared(self._worked_out(subject, origin, mobility))
        return terms

    def _worked_out(self, subject: Subject, origin: Origin, mobility: Mobility) -> _Terms:
        method = self._method(mobility, origin)
        if isinstance(method, Unmovable):
            return _Terms(method, (self._nowhere("what Nova can move", Force.RULE),), (), ())
        found = filters_for(self._cloud, subject)
        binding = [each for each in found if each.force in (Force.ALWAYS, Force.RULE)]
        preferred = [f for f in found if f.force is Force.PREFERENCE and not self._evacuating]
        for_live = [each for each in found if each.force is Force.LIVE and method is Method.LIVE]
        if not self._may_restart(mobility):
            advice = "" if mobility.cold else " (with --allow-downtime it may restart there)"
            binding += [each._replace(name=each.name + advice) for each in for_live]
            for_live = []
        return _Terms(method, tuple(binding), tuple(preferred), tuple(for_live))

    def _shared(self, terms: _Terms) -> _Terms:
        """Consumers that differ in what no rule minds are of one sort, and are placed as one."""

        def interned(each: HostFilter) -> HostFilter:
            bits = np.packbits(each.allows).tobytes()
            return each._replace(allows=self._masks.setdefault(bits, each.allows))

        parts = [tuple(map(interned, filters)) for filters in terms[1:]]
        marks = (tuple((f.name, f.force, id(f.allows), *f.pools) for f in part) for part in parts)
        return self._distinct_terms.setdefault((terms.method, *marks), _Terms(terms.method, *parts))

    def _nowhere(self, name: str, force: Force) -> HostFilter:
        return HostFilter(name, np.zeros(len(self._cloud.forest.roots), dtype=np.bool_), force)

    def _prefers_like(self, workload: Workload, request: Request | None) -> bool:
        """A query from a claim or a search says all that was wanted. Any other may not."""
        says_all = request is not None and workload.rules.source is not QuerySource.GIVEN
        return not (says_all or self._evacuating)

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
        if not kept and all(part.row == source.root for part in source.parts):
            return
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
            self._penalties[key] = Weight.LOST_PROPERTY * lacking.astype(np.float64)
        return self._penalties[key]


def with_group(demand: Demand, rules: GroupRules | None) -> Demand:
    if not rules or not any(rules):
        return demand
    filters, groups = rules
    return dataclasses.replace(
        demand,
        filters=(*demand.filters, *filters),
        groups=(*demand.groups, *(each for each in groups if not each.affinity.soft)),
        soft_groups=(*demand.soft_groups, *(each for each in groups if each.affinity.soft)),
    )
