"""Empty as many hosts as can be, with few moves, and with room left to survive a loss.

No move goes to a selected host that is empty already, so planning again never fills one that an
earlier plan emptied.
"""

import itertools
from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers, as_numbers
from placement.engine.index.hosts import is_host, selected
from placement.engine.index.index import Index
from placement.engine.plans.holdings import UnitPlace
from placement.engine.plans.layout import Layout
from placement.engine.plans.planner import Planner
from placement.engine.plans.reporting import report
from placement.engine.plans.search import EjectionSearch
from placement.engine.plans.survival import Loss, Survivor, Verdict, losses_of
from placement.model.limits import Budget
from placement.model.plan import ConsolidationPlan, PlanOptions, Residents
from placement.model.selection import Selection

_HOSTS_READ_AT_ONCE = 256
_MOVE_PRICE = 0.3
# A host is worth so many moves of consumers that are on other hosts.
_MOST_OTHER_MOVES = 7
_EJECTIONS_PER_TRY, _MOST_TRIES = 200, 3
# The steps that may pass with no host emptied.
_PATIENCE = 900_000
# What it costs to empty a host, where the capacity of an average one is 1.
_COST_OF_LOAD, _COST_OF_A_MOVE, _COST_OF_A_FAILURE, _COST_OF_RISK = 0.3, 0.01, 0.15, 0.5
_MOST_HOSTS_COMBINED, _MOST_COMBINATIONS = 12, 40
_MOST_FAILURES_AT_ONCE = 8


def plan_consolidation(
    index: Index,
    residents: Residents,
    budget: Budget,
    among: Selection,
    survive: str | None,
    options: PlanOptions,
) -> ConsolidationPlan:
    """`survive` is `host` or a kind of aggregate."""
    start = Planner(index, residents, options, budget).unforced()
    losses = losses_of(start, survive) if survive else []
    chosen, forest = selected(index, among, "among") & is_host(index), index.forest
    start.budget = budget.share(budget.left * (2 if survive else 4) // 5)
    layout = Layout(start, start.destinations)
    in_use = (layout.used[layout.classes] > 0).any(axis=0)
    layout.receiving &= in_use | ~chosen if options.to else in_use & chosen
    # A host with a sharing provider serves others, even when it has no consumer of its own.
    chosen &= ~forest.holding(forest.sharing.nonzero()[0])

    emptier = _Emptier(layout, chosen & in_use)
    truncated = emptier.empty_most()
    layout.budget = start.budget = budget
    planner, spare = emptier.made(), set[int]()
    if losses and planner.steps:
        keeper = _SpareKeeper(emptier, losses, idle=is_host(index) & ~in_use)
        planner, spare = keeper.keep_enough(planner), keeper.spare
        truncated |= budget.spent
    return ConsolidationPlan(
        **report(planner),
        emptied=planner.by_name(np.flatnonzero(layout.closed).tolist()),
        idle=planner.by_name(np.flatnonzero(chosen & ~in_use).tolist()),
        spare=planner.by_name(spare),
        kept_for_survival=emptier.reopened,
        truncated=truncated,
    )


class _Emptier:
    def __init__(self, layout: Layout, candidates: Mask) -> None:
        self.layout, self._search = layout, EjectionSearch(layout, _MOVE_PRICE)
        self.reopened = 0
        self._candidates, self._could_receive = candidates, layout.receiving.copy()
        self._own_moves: Numbers = np.zeros(len(candidates), dtype=np.int64)
        """By tree, once it is read."""
        self._risks = self._own_moves
        self._has_few_moves = layout.planner.moves_left < candidates.sum()
        """Moves then run out before room does."""
        self._hit_max_moves = False

    def empty_most(self) -> bool:
        """True if a limit cut it short."""
        layout, budget = self.layout, self.layout.budget
        if self._has_few_moves:
            self._read_lightest()
        failures, last_success = np.zeros(len(self._candidates)), budget.left
        while not layout.is_spent:
            # When patience has run out, the other hosts are still tried the quick way, once.
            is_patient = last_success - budget.left < _PATIENCE
            tried = failures >= (_MOST_TRIES if is_patient else 1)
            if (host := self._cheapest(~tried, failures)) is None:
                break
            # To make way takes moves, so with few of them another host is tried first.
            tries = int(failures[host]) + (not self._has_few_moves)
            effort = min(_EJECTIONS_PER_TRY, 2 * len(layout.units)) * tries
            if self._empty([host], effort if is_patient else 0):
                last_success = budget.left if is_patient else last_success
            else:
                failures[host] += 1
        if self._candidates.sum() <= _MOST_HOSTS_COMBINED:
            self._try_other_hosts()
        return self._hit_max_moves or layout.is_spent

    def made(self) -> Planner:
        layout = self.layout
        return layout.made(lambda refused: self.reopen(layout.home[refused].tolist()))

    def reopen(self, hosts: Iterable[int]) -> None:
        """They stay on after all, and keep their consumers."""
        layout, hosts = self.layout, [host for host in hosts if self.layout.closed[host]]
        layout.closed[hosts], layout.receiving[hosts] = False, self._could_receive[hosts]
        for unit in np.flatnonzero(np.isin(layout.home, hosts)).tolist():
            layout.send_home(unit)
        self._search.take_back_needless()
        if not layout.closed.any():
            layout.undo()

    def _cheapest(self, among: Mask, failures: Floats) -> int | None:
        """A small host costs little capacity to lose, and a light one is easy to empty."""
        layout, left = self.layout, self.layout.planner.moves_left - self.layout.moves
        self._search.weigh()
        costs = _COST_OF_A_FAILURE * failures + _COST_OF_LOAD * self._search.weights @ layout.used
        if not self._has_few_moves:
            costs += self._search.weights @ layout.capacity
        needed, free = self._room_needed()
        among = among & ~layout.closed & (needed <= free[:, None]).all(axis=0)
        while True:
            self._count_moves()
            read, unread = (among & self._candidates & (layout.is_read == b) for b in (True, False))
            ready = read & (self._own_moves <= left)
            too_large = int(read.sum() - ready.sum())
            self._hit_max_moves |= too_large > 0
            # Reading is dear, and where lighter hosts have too many consumers it is in vain.
            if too_large >= _HOSTS_READ_AT_ONCE // 2 or not (
                costs.min(where=unread, initial=np.inf) < costs.min(where=ready, initial=np.inf)
            ):
                break
            hosts = np.flatnonzero(unread)
            layout.read(hosts[costs[hosts].argsort(kind="stable")[:_HOSTS_READ_AT_ONCE]].tolist())
        if self._has_few_moves:
            costs += self._own_moves + 2 * failures
        costs += _COST_OF_A_MOVE * self._own_moves
        costs += _COST_OF_RISK * self._risks
        return int(np.where(ready, costs, np.inf).argmin()) if ready.any() else None

    def _read_lightest(self) -> None:
        """Which hosts have the fewest consumers shows only once they are read."""
        layout, hosts = self.layout, np.flatnonzero(self._candidates)
        order = (self._search.weights @ layout.used)[hosts].argsort(kind="stable")
        layout.read(hosts[order[: int(layout.planner.moves_left)]].tolist())

    def _count_moves(self) -> None:
        """The search reads hosts too."""
        layout, count = self.layout, len(self._candidates)
        self._candidates &= layout.has_only_units | ~layout.is_read
        homes = layout.home.repeat(layout.members * (layout.host == layout.home))
        self._own_moves = np.bincount(homes, minlength=count)
        self._risks = np.bincount(layout.home[layout.is_risky], minlength=count)

    def _room_needed(self) -> tuple[Floats, Floats]:
        """By class: how much of the free room is lost by emptying each host, and all of it."""
        layout = self.layout
        used, room = (table[layout.classes] for table in layout.at_present())
        room = room.clip(0) * layout.receiving
        return used + room, room.sum(axis=1)

    def _empty(self, hosts: Sequence[int], ejections: int, most_moves: float = np.inf) -> bool:
        layout, hosts, mark = self.layout, list(hosts), self.layout.mark()
        units = sorted(unit for host in hosts for unit in layout.on[host])
        own = int(layout.members[[unit for unit in units if unit not in layout.away]].sum())
        worth = min(most_moves, layout.moves + own + _MOST_OTHER_MOVES)
        layout.closed[hosts], layout.receiving[hosts] = True, False
        if self._search.settle(units, ejections, min(worth, layout.planner.moves_left)):
            if not (layout.used[layout.classes, hosts] > 0).any():
                self._search.take_back_needless()
                return True
            layout.undo(mark)
        self._hit_max_moves |= self._search.hit_most and layout.planner.moves_left < worth
        layout.closed[hosts], layout.receiving[hosts] = False, self._could_receive[hosts]
        return False

    def _try_other_hosts(self) -> None:
        """Among few hosts, another choice may empty more, or as many with fewer moves."""
        layout = self.layout
        layout.read(np.flatnonzero(self._candidates).tolist())
        best, moves = (layout.away.copy(), layout.closed.copy()), layout.moves
        count = int(layout.closed.sum())
        self._start_again({}, np.zeros_like(layout.closed))
        self._count_moves()
        candidates, own = np.flatnonzero(self._candidates).tolist(), self._own_moves
        needed, free = self._room_needed()
        give_up_at = layout.budget.left - _PATIENCE // 2
        for size in range(max(count, 1), len(candidates) + 1):
            most = moves - 1 if size == count else layout.planner.moves_left
            choices = sorted(
                (own[hosts].sum(), hosts)
                for hosts in map(list, itertools.combinations(candidates, size))
                if (needed[:, hosts].sum(axis=1) <= free).all()
            )
            for fewest, hosts in choices[:_MOST_COMBINATIONS]:
                if layout.budget.left < give_up_at:
                    break
                if fewest <= most and self._empty(hosts, min(len(layout.units), 30), most):
                    best, count = (layout.away.copy(), layout.closed.copy()), size
                    most = layout.moves - 1
                    self._start_again({}, np.zeros_like(layout.closed))
            if count < size:
                break
        self._start_again(*best)

    def _start_again(self, away: dict[int, UnitPlace], closed: Mask) -> None:
        self.layout.restore(away)
        self.layout.closed, self.layout.receiving = closed, self._could_receive & ~closed


class _SpareKeeper:
    """Leaves hosts on, until every loss that is survived now is survived after the plan."""

    def __init__(self, emptier: _Emptier, losses: Sequence[Loss], idle: Mask) -> None:
        self._emptier, self._layout, self._losses = emptier, emptier.layout, deque(losses)
        self._idle = idle & self._layout.planner.cloud.with_slots()
        self._now = Survivor(self._layout.planner)
        self._now.read(losses)
        self._is_lost_anyway: dict[Loss, bool] = {}
        self.spare: set[int] = set()
        """The idle hosts that some loss is survived by."""

    def keep_enough(self, planner: Planner) -> Planner:
        layout = self._layout
        while planner.steps and (failures := self._failures(planner)):
            closed = layout.closed.sum()
            if layout.budget.spent:
                self._emptier.reopen(np.flatnonzero(layout.closed).tolist())
            else:
                self._emptier.reopen(self._helpful_hosts(failures))
                self._emptier.reopened += int(closed - layout.closed.sum())
            planner = self._emptier.made()
        if not planner.steps:
            self.spare = set()
        return planner

    def _failures(self, planner: Planner) -> list[tuple[Loss, Verdict]]:
        """Some of them. It goes on from where it last stopped, since those before have passed."""
        after, closed = planner.carried_out(), self._layout.closed
        idle = self._idle & ~(self._layout.used[self._layout.classes] > 0).any(axis=0)
        with_idle = Survivor(after, closed)
        without_idle = Survivor(after, closed | idle) if idle.any() else None
        self.spare, failures = set(), []
        for _ in range(len(self._losses)):
            self._losses.append(loss := self._losses.popleft())
            if self._is_lost_anyway.get(loss) or (without_idle and without_idle.is_easy(loss)):
                continue
            if not (verdict := with_idle.test(loss, explain=False)).stranded:
                self.spare.update(tree for tree in verdict.hosts if idle[tree])
                continue
            if loss not in self._is_lost_anyway:
                now = self._now.test(loss, explain=False)
                self._is_lost_anyway[loss] = bool(now.stranded) and not after.budget.spent
            if not self._is_lost_anyway[loss]:
                failures.append((loss, verdict))
                if len(failures) == _MOST_FAILURES_AT_ONCE:
                    break
        return failures

    def _helpful_hosts(self, failures: Sequence[tuple[Loss, Verdict]]) -> list[int]:
        """For each, hosts that could take its stranded or that sent it some, with enough room."""
        layout = self._layout
        closed, kept = np.flatnonzero(layout.closed), np.zeros_like(layout.closed)
        capacity = layout.capacity[layout.classes]
        for loss, verdict in failures:
            units = as_numbers(unit for tree in loss.trees for unit in layout.on.get(tree, ()))
            senders = np.bincount(layout.home[units], minlength=len(kept)) > 0
            votes = 2 * self._now.takers(verdict.stranded, loss, layout.closed) + senders
            size = (capacity / np.maximum(capacity.max(axis=1, keepdims=True), 1)).sum(axis=0)
            hosts = closed[
                np.lexsort((-size[closed], -votes[closed], ~(kept & (votes > 0))[closed]))
            ]
            needed = layout.amounts_of(verdict.stranded)[layout.classes]
            needed = np.minimum(needed, capacity[:, hosts[votes[hosts] > 0]].sum(axis=1))
            is_enough = (capacity[:, hosts].cumsum(axis=1) >= needed[:, None]).all(axis=0)
            kept[hosts[: is_enough.argmax() + 1]] = True
        return list(np.flatnonzero(kept).tolist())
