"""Moves that end over-commits, keep promises, and bring consumers back within their rules."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.index.hosts import trees_called
from placement.engine.plans.cells import Cell, by_cell
from placement.engine.plans.planner import Planner, Unit
from placement.engine.plans.search import make_way
from placement.engine.reports.audit import (
    against_rules,
    closed_among,
    closed_to_all,
    on_closed_hosts,
)
from placement.engine.reports.inventories import Inventories
from placement.engine.rules.groups import affinity_of, out_of_place
from placement.model.audit import FindingKind, Violation
from placement.model.consumer import Allocations
from placement.model.promises import Span, by_stock, covers, shortfall
from placement.model.rules import ConsumerGroup, Workload

# For so many that fit nowhere, others may move to make way. Each such search is dear.
_MOST_MADE_WAY_FOR = 10
# Checking every consumer is no hard work, and takes much of the time.
_STEPS_GRANTED_PER_CONSUMER = 5


def mend(planner: Planner, hosts: Mask) -> tuple[Planner, list[Workload]]:
    """A fork with the moves that mend these hosts, and those who are still in the wrong."""
    mender, index = _Mender(planner.fork()), planner.cloud.index
    on_closed = planner.residents.on(trees_called(index, closed_to_all(index), "hosts"))
    ruled = {**planner.residents.reader.with_conditions(), **{w.uuid: w for w in on_closed}}
    planner.budget.grant(_STEPS_GRANTED_PER_CONSUMER * len(ruled))
    found = [Violation(FindingKind.AGAINST_RULE, u) for u in on_closed_hosts(index, ruled.values())]
    alone: dict[str, Workload] = {}
    groups: dict[ConsumerGroup, list[Workload]] = {}
    for violation in sorted([*found, *against_rules(index, ruled.values(), None)]):
        workload = ruled[violation.consumer]
        if hosts[planner.residents.source(workload).hosts[0]]:
            if violation.kind is FindingKind.AGAINST_GROUP and workload.rules.group:
                groups.setdefault(workload.rules.group, []).append(workload)
            else:
                alone[workload.uuid] = workload
    over = dict(_over_committed(Inventories.of(index), hosts))
    planner.residents.read_groups(groups)
    planner.residents.by_tree(over.values())

    # Those who must leave anyway go first, since that may be enough for the rest.
    for workload in alone.values():
        mender.move_with_its_unit(workload)
    for group, members in groups.items():
        (mender.gather if group.affinity.together else mender.scatter)(group, members)
    for cell, tree in over.items():
        mender.relieve(cell, tree)
    unkept = mender.keep_promises(hosts)

    planner, left = mender.planner, list(alone.values())
    for group, members in groups.items():
        left += mender.misplaced(group, members)
    for cell, tree in over.items():
        if mender.excess(cell) > 0:
            left += (
                w
                for w in planner.residents.on([tree])
                if cell in by_cell(w.allocations) and not w.promised
            )
    return planner, list(
        {w.uuid: w for w in (*left, *unkept) if w.uuid not in planner.steps}.values()
    )


def _over_committed(inventories: Inventories, hosts: Mask) -> Iterator[tuple[Cell, int]]:
    """Each with its tree, the worst first."""
    columns, trees = inventories.columns, inventories.trees
    entries = np.flatnonzero((columns.used > np.maximum(columns.capacity, 0)) & hosts.take(trees))
    shares = columns.used.take(entries) / np.maximum(columns.capacity.take(entries), 1)
    for entry in entries.take((-shares).argsort(kind="stable")):
        state = inventories.index.state(inventories.rows[entry])
        name = inventories.names[inventories.classes[entry]]
        if state.inventories[name].is_over_committed(state.used[name]):
            yield Cell(state.provider.uuid, name), int(trees[entry])


def _amount(allocations: Allocations, cell: Cell) -> int:
    return allocations.get(cell.provider, {}).get(cell.resource_class, 0)


class _Mender:
    def __init__(self, planner: Planner) -> None:
        self.planner, self._searches = planner, 0
        index = planner.cloud.index
        self._now, spans = index.calendar[:2] if index.calendar else (0.0, ())
        self._spans = by_stock(spans)
        self._closed = closed_among(index, {span.provider for span in spans}) if spans else set()

    def move_with_its_unit(self, workload: Workload, beside: Sequence[Workload] = ()) -> None:
        """That is looked for among those `beside` it, or else on its host."""
        planner, unit = self.planner, [workload]
        if workload.rules.group:
            beside = beside or planner.residents.on(planner.residents.source(workload).hosts[:1])
            units = planner.units(each for each in beside if not planner.is_done_with(each))
            unit = next((u for u in units if any(w.uuid == workload.uuid for w in u)), unit)
        self._move_one([unit])

    def relieve(self, cell: Cell, tree: int) -> None:
        """Move consumers off an inventory until it is within its capacity."""
        self._relieve(cell, tree, lambda: self.excess(cell))

    def excess(self, cell: Cell) -> int:
        """How much more is in use than its capacity. Promised room is not in use."""
        used, capacity = self._figures(cell)
        return used - capacity

    def keep_promises(self, hosts: Mask) -> list[Workload]:
        """Move each booking that is broken, or else those in its way. It returns who is left."""
        spans = (span for some in self._spans.values() for span in some)
        broken = [s for s in spans if s.is_promise and s.is_granted and self._is_broken(s)]
        cloud, residents = self.planner.cloud, self.planner.residents
        claims = residents.of_claims({span.rank.claim for span in broken})
        promised = (each for some in claims.values() for each in some if each.promised)
        members = {w.uuid: w for w in promised if hosts[residents.source(w).hosts[0]]}
        broken = sorted(span for span in broken if span.consumer in members)
        for moves_itself in (True, False):
            for span in broken:
                if self.planner.budget.spent or not self._is_broken(span):
                    continue
                before, self.planner = self.planner, self.planner.fork()
                if moves_itself:
                    self.move_with_its_unit(members[span.consumer], claims[span.rank.claim])
                elif span.provider not in self._closed:
                    cell = Cell(*span.stock, max(span.starts_at, self._now))
                    self._relieve(cell, cell.tree_in(cloud), partial(self._shortfall, span))
                if self._is_broken(span):  # To mend a promise in part is of no use.
                    before.hit_max_moves, self.planner = self.planner.hit_max_moves, before
        return [members[span.consumer] for span in broken if self._is_broken(span)]

    def _is_broken(self, span: Span) -> bool:
        if self._has_left(span):
            return False
        is_tight = self.planner.cloud.free_on(*span.stock) < 0
        return span.provider in self._closed or (is_tight and self._shortfall(span) > 0)

    def _has_left(self, span: Span) -> bool:
        step = self.planner.steps.get(span.consumer)
        return step is not None and span.provider not in step.offer.allocations

    def _shortfall(self, span: Span) -> int:
        around = [each for each in self._spans[span.stock] if not self._has_left(each)]
        self.planner.budget.spend(len(around))
        return shortfall(span, around, *self._figures(Cell(*span.stock)), self._now)

    def _figures(self, cell: Cell) -> tuple[int, int]:
        """Its use and its capacity. Whoever has come found room, so only those who left count."""
        planner, (uuid, name, _) = self.planner, cell
        state = planner.cloud.index.state(planner.cloud.index.row_of[uuid])
        used = state.used.get(name, 0)
        for each in planner.residents.on([cell.tree_in(planner.cloud)]):
            if not each.promised and (step := planner.steps.get(each.uuid)):
                used -= _amount(each.allocations, cell) - _amount(step.offer.allocations, cell)
        return used, planner.cloud.inventory(name).capacity.item(planner.cloud.index.row_of[uuid])

    def _relieve(self, cell: Cell, tree: int, excess_now: Callable[[], int]) -> None:
        cloud, everyone = self.planner.cloud, self.planner.residents.on([tree])
        users = (
            w for w in everyone if not w.promised and covers(cloud.period_of(w.uuid), cell.time)
        )
        held = [
            (sum(_amount(w.allocations, cell) for w in u), u) for u in self.planner.units(users)
        ]
        held = [each for each in held if each[0]]
        while (excess := excess_now()) > 0:
            # The smallest that is enough by itself, or else the largest.
            held.sort(key=lambda each: (each[0] < excess, abs(each[0] - excess)))
            if not self._move_one([unit for _, unit in held]):
                return
            held = [each for each in held if each[1][0].uuid not in self.planner.steps]

    def scatter(self, group: ConsumerGroup, members: Sequence[Workload]) -> None:
        while self._move_one([[each] for each in self.misplaced(group, members)]):
            pass

    def gather(self, group: ConsumerGroup, members: Sequence[Workload]) -> None:
        """Where most of it is, if the others can go there, or else all in a new place."""
        planner, affinity = self.planner, affinity_of(self.planner.cloud, group)
        if affinity is None or not self.misplaced(group, members):
            return
        domains = {uuid: affinity.domains(t) for uuid, t in planner.group_hosts(group).items()}
        known = {member.uuid: member for member in members}
        sizes = Counter(domain for each in domains.values() for domain in each)
        for domain in (*(domain for domain, _ in sizes.most_common()), None):
            movers = [uuid for uuid in domains if domain not in domains[uuid]]
            within = None if domain is None else affinity.within([domain])
            if planner.budget.spent or (
                known.keys() >= set(movers)
                and not planner.try_move([known[u] for u in movers], within)
            ):
                return

    def misplaced(self, group: ConsumerGroup, members: Sequence[Workload]) -> list[Workload]:
        """The smallest first."""
        uuids = out_of_place(self.planner.cloud, group, self.planner.group_hosts(group))
        found = (each for each in members if each.uuid in uuids)
        return sorted(found, key=lambda each: by_cell(each.allocations).total())

    def _move_one(self, units: Sequence[Unit]) -> bool:
        """The first that has a place, or else the first for which one can be made."""
        planner, stuck = self.planner, list[Unit]()
        for unit in filter(planner.may_move, units):
            if planner.hit_max_moves or planner.budget.spent:
                return False
            if not planner.try_move(unit):
                return True
            stuck.append(unit)
        for unit in stuck:
            if self._searches == _MOST_MADE_WAY_FOR or planner.hit_max_moves:
                break
            self._searches += 1
            if made := make_way(planner, unit):
                self.planner = made
                return True
        return False
