"""Moves that end over-commits, and bring consumers back within their rules."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from placement.engine.arrays import Mask
from placement.engine.index.hosts import trees_called
from placement.engine.plans.move_program import Cell, by_cell
from placement.engine.plans.planner import Planner, Unit
from placement.engine.plans.search import make_way
from placement.engine.reports.audit import against_rules, closed_to_all, on_closed_hosts
from placement.engine.reports.inventories import Inventories
from placement.engine.rules.groups import affinity_of, out_of_place
from placement.model.audit import FindingKind, Violation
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
    return planner, list({w.uuid: w for w in left if w.uuid not in planner.steps}.values())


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


class _Mender:
    def __init__(self, planner: Planner) -> None:
        self.planner, self._searches = planner, 0

    def move_with_its_unit(self, workload: Workload) -> None:
        planner, unit = self.planner, [workload]
        if workload.rules.group:
            beside = planner.residents.on(planner.residents.source(workload).hosts[:1])
            units = planner.units(each for each in beside if not planner.is_done_with(each))
            unit = next((u for u in units if any(w.uuid == workload.uuid for w in u)), unit)
        self._move_one([unit])

    def relieve(self, cell: Cell, tree: int) -> None:
        """Move consumers off an inventory until it is within its capacity."""
        units = self.planner.units(w for w in self.planner.residents.on([tree]) if not w.promised)
        held = [(sum(by_cell(w.allocations)[cell] for w in unit), unit) for unit in units]
        held = [each for each in held if each[0]]
        while (excess := self.excess(cell)) > 0:
            # The smallest that is enough by itself, or else the largest.
            held.sort(key=lambda each: (each[0] < excess, abs(each[0] - excess)))
            if not self._move_one([unit for _, unit in held]):
                return
            held = [each for each in held if each[1][0].uuid not in self.planner.steps]

    def excess(self, cell: Cell) -> int:
        """How much more is in use than its capacity. Promised room is not in use."""
        index, row = self.planner.cloud.index, self.planner.cloud.index.row_of[cell.provider]
        promised: int = index.inventory.kept_free(cell.resource_class).item(row)
        return -self.planner.cloud.free_on(*cell) - promised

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
