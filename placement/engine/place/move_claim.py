"""The members of a move claim: what each demands, and what its new place gives up."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from placement.engine.arrays import Floats
from placement.engine.place import requests
from placement.engine.place.demand import Demand, Variant, charged, demand_for
from placement.engine.place.moves import MoveRules, with_group
from placement.engine.place.offers import Offer
from placement.engine.place.requests import QueryCheck
from placement.engine.place.source import Source
from placement.engine.rules import Force, HostFilter
from placement.engine.rules.groups import (
    GroupPlaces,
    GroupRules,
    given_up,
    group_rules,
    out_of_place,
)
from placement.engine.rules.rule import Weight
from placement.engine.scenario import Scenario
from placement.errors import Invalid, clipped
from placement.model.claim import Member
from placement.model.consumer import Allocations
from placement.model.facts import MOBILE, Allow
from placement.model.limits import Budget
from placement.model.plan import Concessions
from placement.model.rules import NO_RULES, ConsumerGroup, Workload, held_by_class


class Movers:
    """A member that gives `hosts`, or a request, overrides its rules. It still prefers them."""

    def __init__(
        self,
        cloud: Scenario,
        members: Sequence[Member],
        workloads: Mapping[str, Workload],
        budget: Budget,
    ) -> None:
        """`workloads` has the movers, and the other members of their groups."""
        # A claim moves only the allocations. How the consumer follows is its scheduler's affair.
        workloads = {uuid: each._replace(mobility=MOBILE) for uuid, each in workloads.items()}
        self._cloud, self._workloads, self._check = cloud, workloads, QueryCheck(cloud, budget)
        self._rules = {
            lossless: MoveRules(cloud, lossless=lossless, allow=tuple(Allow))
            for lossless in (False, True)
        }
        self._sources = {uuid: Source(cloud, each.allocations) for uuid, each in workloads.items()}
        self._groups: dict[ConsumerGroup, GroupPlaces] = {}
        for workload in workloads.values():
            if group := workload.rules.group:
                self._groups.setdefault(group, GroupPlaces({}, [])).add(cloud, workload)
        self._of_groups: dict[str, GroupRules] = {}
        for group, places in self._groups.items():
            moving = [member for member in members if member.consumer in places.hosts]
            uuids, lossless = [m.consumer for m in moving], any(m.lossless for m in moving)
            self._of_groups |= group_rules(cloud, group, places, uuids, lossless=lossless)

    def demand(
        self, member: Member, hosts: frozenset[int] | None, avoided: frozenset[int]
    ) -> Demand:
        workload, source = self._workloads[member.consumer], self._sources[member.consumer]
        if not (member.allow_same_host or member.allocations):
            avoided = avoided.union(source.hosts)
        rules = self._rules[member.lossless]
        demand = rules.demand(workload, source, avoided)
        demand = with_group(demand, self._of_groups.get(member.consumer))
        if member.request:
            # Its request says all that it wants, and is held to the rules of a new consumer.
            new = demand_for(self._cloud, member.request)
            demand = self._overriding(demand, new.variants, new.filters, new.penalty)
        elif hosts is not None:
            unruled = rules.demand(workload._replace(rules=NO_RULES), source, avoided)
            more = unruled.variants if workload.rules.query else ()
            binding = tuple(each for each in demand.filters if each.force is not Force.RULE)
            demand = self._overriding(demand, (*demand.variants, *more), binding, demand.penalty)
        elif workload.rules.pinned:
            demand = self._closed(demand, "its being pinned")
        demand = dataclasses.replace(demand, hosts=hosts)
        return (
            self._as_planned(member, demand, member.allocations) if member.allocations else demand
        )

    def outcomes(
        self, members: Sequence[Member], offers: Mapping[int, Offer]
    ) -> tuple[list[Mapping[str, Sequence[str]]], dict[str, Concessions]]:
        """Each member's mappings, and what it gives up."""
        new_hosts = {member.consumer: offers[n].tree for n, member in enumerate(members)}
        astray, lost_groups = set[str](), dict[str, tuple[str, ...]]()
        for group, (before, _) in self._groups.items():
            after = {uuid: new_hosts.get(uuid, tree) for uuid, tree in before.items()}
            astray |= out_of_place(self._cloud, group, after)
            lost_groups |= dict.fromkeys(given_up(self._cloud, group, before, after), (group.name,))
        mappings: list[Mapping[str, Sequence[str]]] = []
        concessions = {}
        for number, member in enumerate(members):
            uuid, offer, rules = member.consumer, offers[number], self._rules[False]
            workload, source = self._workloads[uuid], self._sources[uuid]
            numbered, loses, *_ = rules.outcome(workload, source, offer)
            loses = loses._replace(groups=lost_groups.get(uuid, ()))
            mappings.append(offer.mappings if member.request else numbered)
            is_free = member.hosts is not None or member.request is not None
            filters = rules.sort_of(workload, source).filters if is_free else ()
            failed = (f.name for f in filters if f.force is Force.RULE and not f.allows[offer.tree])
            broken = {
                "query": is_free
                and not member.request
                and not self._obeys(uuid, offer.allocations),
                "group": is_free and uuid in astray,
                "pinned": workload.rules.pinned,
                **{name.removeprefix("its "): True for name in failed},
            }
            breaks = tuple(rule for rule, is_broken in broken.items() if is_broken)
            concessions[uuid] = Concessions(None if member.request else loses, breaks)
        return mappings, concessions

    def _overriding(
        self,
        demand: Demand,
        variants: tuple[Variant, ...],
        binding: tuple[HostFilter, ...],
        penalty: Floats | None,
    ) -> Demand:
        """Its rules, such as its zone and its group, now only put other hosts last."""
        overridden = (each for each in demand.filters if each.force is Force.RULE)
        penalty = charged(overridden, Weight.OVERRIDDEN_RULE, penalty)
        return dataclasses.replace(
            demand, variants=variants, filters=binding, groups=(), penalty=penalty
        )

    def _closed(self, demand: Demand, rule: str) -> Demand:
        nowhere = HostFilter(rule, np.zeros(len(self._cloud.forest.roots), dtype=np.bool_))
        return dataclasses.replace(demand, filters=(nowhere,), groups=())

    def _obeys(self, uuid: str, allocations: Allocations) -> bool:
        request = self._rules[False].remembered(self._workloads[uuid], self._sources[uuid])
        return request is None or self._check.passes(request, Source(self._cloud, allocations))

    def _as_planned(self, member: Member, demand: Demand, planned: Allocations) -> Demand:
        """Just these providers. They are checked like any others, as a plan can grow stale."""
        index, held = self._cloud.index, self._workloads[member.consumer].allocations
        for uuid, resources in planned.items():
            if uuid not in index.row_of:
                raise Invalid(
                    f"allocations: no provider has the UUID {uuid}.", "resource_provider.not_found"
                )
            for name in resources.keys() - index.known_classes:
                raise Invalid(f"allocations: no such resource class {clipped(name)}.")
        expected = member.request.query.amounts if member.request else held_by_class(held)
        if held_by_class(planned) != expected:
            what = "its request asks for" if member.request else "the consumer holds"
            raise Invalid(f"allocations: they do not add up to what {what}.")
        if planned == held and not (member.request or member.allow_same_host):
            raise Invalid("allocations: the consumer is there already. Was this move made before?")
        target = Source(self._cloud, planned)
        if member.request and not self._check.passes(member.request, target):
            return self._closed(demand, "its request, which its allocations do not meet")
        if not (
            member.request or member.hosts is not None or self._obeys(member.consumer, planned)
        ):
            return self._closed(demand, "its remembered query, which its allocations do not meet")
        hosts, variant = demand.hosts, requests.just(target)
        if target.is_on_a_host:
            hosts = frozenset(t for t in target.hosts if hosts is None or t in hosts)
        return dataclasses.replace(demand, variants=(variant,), hosts=hosts)
