"""The cloud as it would be after an apply, the moves that it forces, and some more work.

Apply resolves the document, and the changes are made to a copy of the index. So every question of
the engine, with every rule, can be asked of the result. The copy goes through two stages. In the
first, what is to be removed is still there and grants nothing, while drains empty it. In the second
it is gone.
"""

import bisect
import contextlib
import dataclasses
import functools
import itertools
import uuid as uuids
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from placement import engine
from placement.engine import Index
from placement.model.claim import Request
from placement.model.consumer import Allocations
from placement.model.declaration import NOTHING, Allocation, Declaration, Outline
from placement.model.inventory import Inventory
from placement.model.limits import Budget, Limits
from placement.model.names import DISABLED_TRAIT, SHARING_TRAIT
from placement.model.plan import Move, Place, PlanOptions, Stranded
from placement.model.provider import Provider, ProviderState, tree_positions
from placement.model.rules import QuerySource, Rules, Workload
from placement.model.selection import Selection
from placement.nova.facts import HostChange
from placement.nova.filters import Filters
from placement.nova.servers import Servers
from placement.services.apply import moves, surveying
from placement.services.apply.changes import ChangeSet
from placement.services.apply.surveying import Survey
from placement.services.claimer import not_indexed, too_busy
from placement.services.mirror import Mirror
from placement.store.claims import promises
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction
from placement.store.resources import trees
from placement.store.usage import workloads
from placement.text.mistakes import Mistakes

Cell = tuple[str, str]
"""A provider and a resource class."""
Workloads = Mapping[str, Workload]

_MOST_TRIES = 5
_MOST_IN_A_DRAIN = 10_000
# Each round asks others to leave a shrunk host, in place of those that could not.
_MOST_ROUNDS = 8
_NO_MODEL = "what Nova will say of a new host that has no `like`"


class Cloud:
    """One state of the cloud, to ask questions of. It is the `Residents` of its own index."""

    def __init__(self, index: Index, servers: Servers, stored: Workloads, members: Workloads):
        """`members` are those of groups, with both ends of their unfinished moves."""
        self.index, self.filters = index, servers.filters
        self._servers, self._workloads, self._members = servers, stored, members

    def on_hosts(self, roots: Collection[str]) -> Workloads:
        wanted = set(roots)
        parts = {s.provider.uuid for s in self.index.providers if s.provider.root_uuid in wanted}
        return self._read(
            w for w in self._workloads.values() if not parts.isdisjoint(w.allocations)
        )

    def in_groups(self, names: Collection[str]) -> Workloads:
        return self._read(each for name in names for each in self._by_group.get(name, ()))

    def in_claims(self, claims: Collection[str]) -> Workloads:
        wanted = set(claims)
        return self._read(each for each in self._workloads.values() if each.claim in wanted)

    def with_conditions(self) -> Workloads:
        return self._read(self._workloads.values())

    @functools.cached_property
    def _by_group(self) -> Mapping[str, list[Workload]]:
        found = defaultdict(list)
        for member in self._members.values():
            if member.rules.group:
                found[member.rules.group.name].append(member)
        return found

    def _read(self, found: Iterable[Workload]) -> Workloads:
        return self._servers.workloads({workload.uuid: workload for workload in found})


class Effects(NamedTuple):
    after: Cloud
    moves: list[Move]
    stranded: list[Stranded]
    places: list[list[Place]]
    """For each kind of added work."""
    unknown: list[str]
    truncated: bool


class _Snapshot(NamedTuple):
    survey: Survey
    workloads: dict[str, Workload]
    members: dict[str, Workload]
    promised: dict[str, Workload]
    """The members of bookings and reservations on the trees that change."""


@contextlib.contextmanager
def imagining(
    database: Database, mirror: Mirror, declaration: Declaration, mistakes: Mistakes, limits: Limits
) -> Iterator["WhatIf"]:
    """It refuses what apply would refuse, except that consumers are in the way."""
    for _ in range(_MOST_TRIES):
        with mirror.advising() as index:
            roots = [s.provider.uuid for s in index.providers if not s.provider.parent_uuid]
            snapshot = database.read(_read, declaration, mistakes, limits, roots)
            plan = snapshot.survey.outcome.plan
            holders = (*snapshot.workloads.values(), *snapshot.promised.values())
            stale = not_indexed(index, (each.allocations for each in holders))
            stale.update(
                uuid
                for uuid in (*plan.before, *plan.changed)
                if plan.before.get(uuid) != ((state := index.find(uuid)) and Outline.of(state))
            )
            if not stale:
                for found in (snapshot.workloads, snapshot.members):
                    found.update(mirror.facts.without_leftovers(index, found))
                yield WhatIf(index, mirror.facts.servers(), snapshot, limits)
                return
        mirror.reload(stale)
    raise too_busy()


def _read(
    tx: Transaction, declaration: Declaration, mistakes: Mistakes, limits: Limits, roots: list[str]
) -> _Snapshot:
    survey = surveying.resolved(tx, declaration, mistakes, limits)
    _expect_storable(survey.outcome.plan, limits)
    found = workloads.in_trees(tx, roots)
    changing = {state.provider.root_uuid for state in survey.outcome.plan.states.values()}
    promised = workloads.promised(tx, promises.in_trees(tx, changing))
    holders = (*found.values(), *promised.values())
    groups = {each.rules.group.name for each in holders if each.rules.group}
    return _Snapshot(survey, found, workloads.in_groups(tx, groups), promised)


def _expect_storable(plan: ChangeSet, limits: Limits) -> None:
    """What an apply finds out only as it writes."""
    placed = [
        uuid
        for uuid, new in plan.after.items()
        if uuid not in plan.states or plan.states[uuid].provider.parent_uuid != new.parent_uuid
    ]
    if placed:
        depths = tree_positions(plan.parents, plan.after).values()
        trees.expect_depth(max(each.depth for each in depths), limits.max_tree_depth)
    owners = {old.name: uuid for uuid, old in plan.before.items() if uuid in plan.after}
    for uuid, new in plan.after.items():
        if (owner := owners.get(new.name, uuid)) != uuid and plan.after[owner].name == new.name:
            raise trees.Taken("name", new.name, owner)


class WhatIf:
    def __init__(self, index: Index, servers: Servers, snapshot: _Snapshot, limits: Limits) -> None:
        self.survey, self._limits = snapshot.survey, limits
        self.before = Cloud(index, servers, snapshot.workloads, snapshot.members)
        self._plan = self.survey.outcome.plan
        self._workloads, self._members = (
            snapshot.promised | snapshot.workloads,
            dict(snapshot.members),
        )
        self._moves: dict[str, Move] = {}
        self._stranded: dict[str, Stranded] = {}
        self._unknown: dict[str, None] = {}
        self._truncated = False
        self._servers = self._servers_on_changed_hosts(servers)
        self.index = self._first_stage(index)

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
        reshaped: dict[str, Counter[Cell]] = {}
        for (uuid, name, amount, source), target in followed:
            cells = reshaped.setdefault(uuid, _by_cell(self._workloads[uuid].allocations))
            cells.update({(source, name): -amount, (target, name): amount})
        self._rewrite({uuid: _by_provider(cells) for uuid, cells in reshaped.items()})
        return leaving

    def _drain(self, leaving: Mapping[str, set[str]], options: PlanOptions, budget: Budget) -> None:
        in_order = sorted(leaving, key=lambda uuid: (min(leaving[uuid]), uuid))
        for start in range(0, len(in_order), _MOST_IN_A_DRAIN):
            some = {u: self._workloads[u] for u in in_order[start : start + _MOST_IN_A_DRAIN]}
            hosts = Selection(tuple(sorted(set[str]().union(*(leaving[uuid] for uuid in some)))))
            # A drain takes all that it finds on a host, so it finds only those that must leave.
            residents = Cloud(self._with_facts(), self._servers, some, self._members)
            plan = engine.plan_drain(
                residents.index, residents, budget, hosts, options, self._limits
            )
            self._rewrite({move.consumer: move.allocations for move in plan.moves})
            self._moves |= {move.consumer: move for move in plan.moves}
            self._stranded |= {each.consumer: each for each in plan.stranded}
            self._unknown |= dict.fromkeys(plan.unknown)
            self._truncated |= plan.truncated

    def _relieve_shrunk(self, options: PlanOptions, budget: Budget) -> None:
        """Only as many leave as it takes for the rest to fit."""
        if not self._excess():
            return
        must_leave = dict(self._stranded)
        for _ in range(_MOST_ROUNDS):
            untried = [w for uuid, w in self._workloads.items() if uuid not in self._stranded]
            # A consumer that leaves makes room at all times, and a booking only during its own.
            leaving = self._enough_of(each for each in untried if not each.promised)
            if not (leaving := leaving or self._enough_of(untried)):
                break
            self._drain(leaving, options, budget)
        else:
            self._truncated |= bool(self._excess())
        failed = (self._workloads[uuid] for uuid in self._stranded)
        self._stranded = must_leave | {u: self._stranded[u] for u in self._enough_of(failed)}

    def _excess(self) -> Counter[Cell]:
        """What is in use or promised beyond the capacity of the inventories that have shrunk."""
        plan, excess = self._plan, Counter[Cell]()
        for uuid in plan.after.keys() & plan.before.keys() & set(plan.changed):
            state = self._state(uuid)
            for name in plan.before[uuid].inventories:
                old, new = plan.inventories(uuid, name)
                if old and new and new.committable < min(old.committable, state.load(name)):
                    excess[uuid, name] = state.load(name) - new.committable
        return excess

    def _enough_of(self, candidates: Iterable[Workload]) -> dict[str, set[str]]:
        """Few that hold the excess between them, each with the trees that it should leave."""
        excess, chosen = self._excess(), dict[str, set[str]]()
        holders: dict[Cell, list[tuple[int, str]]] = {cell: [] for cell in sorted(excess)}
        for workload in candidates if excess else ():
            for cell, amount in _by_cell(workload.allocations).items():
                if cell in holders:
                    holders[cell].append((amount, workload.uuid))
        for cell, found in holders.items():
            found = sorted(each for each in found if each[1] not in chosen)
            while found and excess[cell] > 0:
                # The smallest that is enough, or else the largest.
                _, uuid = found.pop(min(bisect.bisect(found, (excess[cell], "")), len(found) - 1))
                held = _by_cell(self._workloads[uuid].allocations)
                relieved = {each: held[each] for each in held if excess[each] > 0}
                chosen[uuid] = {self._plan.roots[provider] for provider, _ in relieved}
                excess.subtract(relieved)
        return chosen

    def _second_stage(self) -> None:
        plan = self._plan
        gone = {
            (uuid, name)
            for uuid in plan.changed
            for name in plan.before.get(uuid, NOTHING).inventories
            if name not in plan.after.get(uuid, NOTHING).inventories
        }
        held = ((uuid, _by_cell(self._workloads[uuid].allocations)) for uuid in self._stranded)
        self._rewrite({uuid: {} for uuid, cells in held if not gone.isdisjoint(cells)})
        reduced = {uuid for uuid, _ in gone if uuid in plan.after}
        states = [_with_inventories(self._state(u), plan.after[u].inventories) for u in reduced]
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
        self._rewrite(added)
        return places

    def _rewrite(self, holdings: Mapping[str, Allocations]) -> None:
        """From now on these consumers hold this. One that holds nothing is gone."""
        used, promised = Counter[Cell](), Counter[Cell]()
        for uuid, allocations in holdings.items():
            growth = promised if self._workloads[uuid].promised else used
            growth.update(_by_cell(allocations))
            growth.subtract(_by_cell(self._workloads[uuid].allocations))
            for known in (self._workloads, self._members):
                if uuid in known and allocations:
                    known[uuid] = known[uuid]._replace(allocations=allocations)
                else:
                    known.pop(uuid, None)
        states = []
        for uuid in sorted({uuid for uuid, _ in (*used, *promised)}):
            state = self._state(uuid)
            # Less than nothing can come of a write since the index was taken, or of a promise that
            # lay within what is used.
            in_use, held = (
                {name: max(0, old.get(name, 0) + growth[uuid, name]) for name in state.inventories}
                for old, growth in ((state.used, used), (state.promised, promised))
            )
            states.append(
                state._replace(used=in_use, promised={n: a for n, a in held.items() if a})
            )
        self.index.update(states)

    def _with_facts(self) -> Index:
        filters, slots = self.filters, {}
        if filters.most_servers:
            consumers = (each for each in self._workloads.values() if not each.promised)
            counts = Counter(uuid for each in consumers for uuid in each.allocations)
            slots = filters.slots(counts)
        synced_at = self.before.index.facts.synced_at
        facts = dataclasses.replace(filters.host_facts, synced_at=synced_at, slots=slots)
        return self.index.with_facts(facts)

    def _state(self, uuid: str) -> ProviderState:
        state = self.index.find(uuid)
        assert state
        return state


def _with_inventories(state: ProviderState, inventories: Mapping[str, Inventory]) -> ProviderState:
    used = {name: state.used.get(name, 0) for name in inventories}
    promised = {name: amount for name, amount in state.promised.items() if name in inventories}
    return state._replace(inventories=inventories, used=used, promised=promised)


def _by_cell(allocations: Allocations) -> Counter[Cell]:
    return Counter({(u, name): n for u, held in allocations.items() for name, n in held.items()})


def _by_provider(cells: Counter[Cell]) -> Allocations:
    allocations: dict[str, dict[str, int]] = defaultdict(dict)
    for (uuid, name), amount in (+cells).items():
        allocations[uuid][name] = amount
    return dict(allocations)
