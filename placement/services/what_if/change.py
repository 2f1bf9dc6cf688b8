"""Makes the changes of an apply to a copy of the index, and moves those whom they displace.

So every question of the engine, with every rule, can be asked of the result. The copy goes through
two stages. In the first, what is to be removed is still there and grants nothing, while drains
empty it. In the second it is gone.
"""

import dataclasses
import itertools
import uuid as uuids
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from placement import engine
from placement.engine import Index
from placement.model.claim import Request
from placement.model.consumer import Allocations
from placement.model.declaration import NOTHING, Allocation
from placement.model.inventory import Inventory
from placement.model.limits import Budget, Limits
from placement.model.names import DISABLED_TRAIT, SHARING_TRAIT
from placement.model.plan import Move, Place, PlanOptions, Stranded
from placement.model.promises import LAST, Outlook, Stock
from placement.model.provider import Provider, ProviderState
from placement.model.rules import QuerySource, Rules, Workload
from placement.model.selection import Selection
from placement.nova.facts import HostChange
from placement.nova.filters import Filters
from placement.nova.servers import Servers
from placement.services.apply import moves
from placement.services.apply.surveying import Survey
from placement.services.what_if.books import Books, amounts_of
from placement.services.what_if.cloud import Cloud

_MOST_IN_A_DRAIN = 10_000
# Each round asks others to leave a shrunk host, in place of those that could not.
_MOST_ROUNDS = 8
_NO_MODEL = "what Nova will say of a new host that has no `like`"


class Effects(NamedTuple):
    after: Cloud
    moves: list[Move]
    stranded: list[Stranded]
    places: list[list[Place]]
    """For each kind of added work."""
    unknown: list[str]
    truncated: bool


class Snapshot(NamedTuple):
    survey: Survey
    workloads: dict[str, Workload]
    members: dict[str, Workload]
    promised: dict[str, Workload]
    """The members of bookings and reservations on the trees that change."""
    outlook: Outlook


class WhatIf:
    def __init__(self, index: Index, servers: Servers, snapshot: Snapshot, limits: Limits) -> None:
        self.survey, self._limits = snapshot.survey, limits
        self.before = Cloud(index, servers, snapshot.workloads, snapshot.members)
        self._plan = self.survey.outcome.plan
        self._moves: dict[str, Move] = {}
        self._stranded: dict[str, Stranded] = {}
        self._unknown: dict[str, None] = {}
        self._truncated = False
        self._servers = self._servers_on_changed_hosts(servers)
        self.index = self._first_stage(index)
        holders = snapshot.promised | snapshot.workloads
        self._books = Books(self.index, holders, snapshot.members, snapshot.outlook)
        self._workloads, self._members = self._books.workloads, self._books.members

    @property
    def filters(self) -> Filters:
        """Nova's, as they will be."""
        return self._servers.filters

    def carry_out(self, additions: Sequence[tuple[Request, int]], options: PlanOptions) -> Effects:
        """Call it once."""
        budget = Budget(self._limits.max_plan_steps, limit="max_plan_steps")
        self._drain(self._displaced(), options, budget)
        self._relieve_shrunk(options, budget)
        self._second_stage()
        places = self._add(additions) if additions else []
        consumers = {uuid: each for uuid, each in self._workloads.items() if not each.promised}
        after = Cloud(self._with_facts(), self._servers, consumers, self._members)
        moved, stranded = list(self._moves.values()), list(self._stranded.values())
        return Effects(after, moved, stranded, places, list(self._unknown), self._truncated)

    def _servers_on_changed_hosts(self, servers: Servers) -> Servers:
        plan, facts, changes = self._plan, servers.filters.facts, {}
        for uuid in plan.changed if facts.hosts else ():
            new, desired = plan.after.get(uuid), self.survey.desired_states.get(uuid)
            if new is None or new.parent_uuid or SHARING_TRAIT in new.traits:
                continue
            old = plan.before.get(uuid) or (desired and desired.model) or NOTHING
            changes[uuid] = HostChange(new.name, old.uuid or None, old.aggregates, new.aggregates)
            if old is NOTHING:
                self._unknown[_NO_MODEL] = None
        return Servers(Filters(facts.with_hosts(changes)), servers.facts) if changes else servers

    def _first_stage(self, index: Index) -> Index:
        plan, index, states = self._plan, index.copy(), []
        ids = itertools.count(max((s.provider.id for s in index.providers), default=0) + 1)
        changed = set(plan.changed)
        for uuid, root in plan.roots.items():
            state = index.find(uuid)
            if state and uuid not in changed and state.provider.root_uuid == root:
                continue
            state = state or ProviderState(
                Provider(next(ids), uuid, "", None, "", 0, 0, 0), {}, {}, (), ()
            )
            new = plan.after.get(uuid) or plan.before[uuid]._replace(inventories={})
            closed = {
                n: each._replace(reserved=each.total) for n, each in state.inventories.items()
            }
            provider = state.provider._replace(
                name=new.name, parent_uuid=plan.parents[uuid], root_uuid=root
            )
            state = state._replace(
                provider=provider,
                traits=tuple(sorted(new.traits)),
                aggregates=tuple(sorted(new.aggregates)),
            )
            states.append(_with_inventories(state, {**closed, **new.inventories}))
        index.known_classes = frozenset(index.known_classes).union(*(s.inventories for s in states))
        index.known_traits = frozenset(index.known_traits).union(*(s.traits for s in states))
        index.aggregate_names = self.survey.naming.after
        index.update(states)
        return index

    def _displaced(self) -> dict[str, set[str]]:
        """Those that must leave, each with the trees that it must leave.

        The others follow inventory that moves within their trees, as in an apply.
        """
        plan, pins = self._plan, self.survey.pins
        closed = {
            root
            for root in plan.changed
            if root in plan.before
            and plan.roots[root] == root
            and (
                root not in plan.after
                or DISABLED_TRAIT in plan.after[root].traits - plan.before[root].traits
            )
        }
        unsettled, held = moves.unsettled(plan, pins), []
        leaving: dict[str, set[str]] = defaultdict(set)
        for uuid, workload in self._workloads.items():
            for provider in workload.allocations.keys() & plan.roots.keys():
                if plan.roots[provider] in closed:
                    leaving[uuid].add(plan.roots[provider])
                if provider in unsettled and plan.roots[provider] in plan.after:
                    amounts = workload.allocations[provider].items()
                    held += [Allocation(uuid, name, n, provider) for name, n in amounts]
        followed, homeless = moves.find_or_displace(plan, held, pins, self._limits.max_search_steps)
        for each in held:
            if each.consumer in homeless:
                leaving[each.consumer].add(plan.roots[each.provider])
        reshaped: dict[str, Counter[Stock]] = {}
        for (uuid, name, amount, source), target in followed:
            cells = reshaped.setdefault(uuid, amounts_of(self._workloads[uuid].allocations))
            cells.update({(source, name): -amount, (target, name): amount})
        self._books.rewrite({uuid: _by_provider(cells) for uuid, cells in reshaped.items()})
        return leaving

    def _drain(self, leaving: Mapping[str, set[str]], options: PlanOptions, budget: Budget) -> None:
        in_order = sorted(leaving, key=lambda uuid: (min(leaving[uuid]), uuid))
        for start in range(0, len(in_order), _MOST_IN_A_DRAIN):
            some = {u: self._workloads[u] for u in in_order[start : start + _MOST_IN_A_DRAIN]}
            hosts = Selection(tuple(sorted(set[str]().union(*(leaving[uuid] for uuid in some)))))
            # A drain takes all that it finds on a host, so it finds only those that must leave.
            index = engine.with_every_promise(self._with_facts(), self._books.outlook(), LAST)
            residents = Cloud(index, self._servers, some, self._members)
            plan = engine.plan_drain(index, residents, budget, hosts, options, self._limits)
            self._books.rewrite({move.consumer: move.allocations for move in plan.moves})
            self._moves |= {move.consumer: move for move in plan.moves}
            self._stranded |= {each.consumer: each for each in plan.stranded}
            self._unknown |= dict.fromkeys(plan.unknown)
            self._truncated |= plan.truncated

    def _relieve_shrunk(self, options: PlanOptions, budget: Budget) -> None:
        """Only as many leave as it takes for the rest to fit."""
        books, shrunk, must_leave = self._books, self._shrunk(), dict(self._stranded)
        for _ in range(_MOST_ROUNDS):
            excess = books.excess(shrunk)
            untried = [w for uuid, w in self._workloads.items() if uuid not in self._stranded]
            # A consumer that leaves makes room at all times, and a booking only during its own.
            leaving = books.enough_of((each for each in untried if not each.promised), excess)
            if not (leaving := leaving or books.enough_of(untried, excess)):
                break
            trees = {uuid: {self._plan.roots[p] for p in leaving[uuid]} for uuid in leaving}
            self._drain(trees, options, budget)
        else:
            self._truncated |= bool(books.excess(shrunk))
        failed = (self._workloads[uuid] for uuid in self._stranded)
        left = books.enough_of(failed, books.excess(shrunk))
        self._stranded = must_leave | {uuid: self._stranded[uuid] for uuid in left}

    def _shrunk(self) -> dict[Stock, int]:
        """The inventories that hold less than they did, with what they hold now."""
        plan, shrunk = self._plan, {}
        for uuid in plan.after.keys() & plan.before.keys() & set(plan.changed):
            for name in plan.before[uuid].inventories:
                old, new = plan.inventories(uuid, name)
                if old and new and new.committable < old.committable:
                    shrunk[uuid, name] = new.committable
        return shrunk

    def _second_stage(self) -> None:
        plan = self._plan
        gone = {
            (uuid, name)
            for uuid in plan.changed
            for name in plan.before.get(uuid, NOTHING).inventories
            if name not in plan.after.get(uuid, NOTHING).inventories
        }
        held = ((uuid, amounts_of(self._workloads[uuid].allocations)) for uuid in self._stranded)
        self._books.rewrite({uuid: {} for uuid, cells in held if not gone.isdisjoint(cells)})
        reduced = {uuid for uuid, _ in gone if uuid in plan.after}
        states = [
            _with_inventories(self._books.state(u), plan.after[u].inventories) for u in reduced
        ]
        removed = plan.before.keys() - plan.after.keys()
        self.index.update(states, removed)
        facts, servers = self.filters.facts, self._servers.facts
        if facts.hosts and (removed or self._moves):
            facts = facts.updated({"hosts": dict.fromkeys(removed)})
            servers = servers.with_moves({u: move.host.uuid for u, move in self._moves.items()})
            self._servers = Servers(Filters(facts), servers)

    def _add(self, additions: Sequence[tuple[Request, int]]) -> list[list[Place]]:
        budget = Budget(self._limits.max_plan_steps, limit="max_plan_steps")
        places, proven = engine.place_additions(self._with_facts(), additions, budget)
        self._truncated |= not proven
        added, numbers = {}, itertools.count(1)
        for (request, _), found in zip(additions, places, strict=True):
            rules, needs = Rules(request.text, QuerySource.CLAIM), request.query.needs
            self._unknown |= dict.fromkeys(needs.unknown if found else ())
            for place in found:
                uuid = str(uuids.UUID(int=next(numbers)))
                self._workloads[uuid] = Workload(uuid, "", None, {}, rules, needs=needs)
                added[uuid] = place.allocations
        self._books.rewrite(added)
        return places

    def _with_facts(self) -> Index:
        filters, slots = self.filters, {}
        if filters.most_servers:
            consumers = (each for each in self._workloads.values() if not each.promised)
            counts = Counter(uuid for each in consumers for uuid in each.allocations)
            slots = filters.slots(counts)
        synced_at = self.before.index.facts.synced_at
        facts = dataclasses.replace(filters.host_facts, synced_at=synced_at, slots=slots)
        return self.index.with_facts(facts)


def _with_inventories(state: ProviderState, inventories: Mapping[str, Inventory]) -> ProviderState:
    used = {name: state.used.get(name, 0) for name in inventories}
    promised = {name: amount for name, amount in state.promised.items() if name in inventories}
    return state._replace(inventories=inventories, used=used, promised=promised)


def _by_provider(cells: Counter[Stock]) -> Allocations:
    allocations: dict[str, dict[str, int]] = defaultdict(dict)
    for (uuid, name), amount in (+cells).items():
        allocations[uuid][name] = amount
    return dict(allocations)
