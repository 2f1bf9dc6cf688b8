"""Mend what is wrong, and then make the fullest hosts less full.

To even hosts out, it picks a level and looks for few moves that bring every host down to it. Each
level is tried from the start, since lowering a host bit by bit takes many small moves where a few
large ones would do. The plan is the level that is best worth its moves.
"""

import math
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask, as_numbers
from placement.engine.index.hosts import is_host, selected
from placement.engine.index.index import Index
from placement.engine.plans.holdings import UnitPlace
from placement.engine.plans.layout import STEPS_PER_MOVE, Layout
from placement.engine.plans.mending import mend
from placement.engine.plans.planner import Planner
from placement.engine.plans.reporting import report, why_stranded
from placement.engine.plans.search import EjectionSearch
from placement.model.limits import Budget, Limits
from placement.model.plan import FixedHost, PlanOptions, RebalancePlan, Residents
from placement.model.selection import Selection

_HOSTS_READ_AT_ONCE = 256
# Fullness is shown to four places.
_LEAST_GAIN, _ROUNDING = 1e-4, 1e-9
# In volumes of an average unit: for a unit that makes way, and for one that leaves a full host.
_MOVE_PRICE, _PRICE_OF_LEAVING = 3, 20
_EJECTIONS_PER_TRY, _MOST_TRIES, _MOST_OTHER_MOVES = 60, 2, 6
# For each class, `min_gain` is worth moving this share of what the hosts can hold.
_SHARE_WORTH_MOVING = 0.0225
# A level may take so many `min_gain`s' worth of moves too many, since a lower one may repay them.
_CREDIT = 2
# Once so many steps have gone into making way, no further level is tried.
_PATIENCE = 800_000


def plan_rebalance(
    index: Index,
    residents: Residents,
    budget: Budget,
    among: Selection,
    min_gain: float | None,
    options: PlanOptions,
    limits: Limits,
) -> RebalancePlan:
    """With no `min_gain` it only mends."""
    # A tenth is kept back, to say why something is left.
    start = Planner(index, residents, options, budget.share(budget.left * 9 // 10))
    chosen = selected(index, among, "among") & is_host(index)
    if not options.to:
        start.confine("`among`", chosen)
    mended, left = mend(start, chosen)

    layout = Layout(mended.unforced(), mended.destinations, moves_promises=False)
    before = _fullness(Layout(start, chosen, moves_promises=False) if mended.steps else layout)
    balancer = _Balancer(layout, chosen)
    planner = mended
    if min_gain is not None and not mended.hit_max_moves:
        planner = balancer.even_out(min_gain).fork(lossless=mended.lossless)
    is_spent, planner.budget = start.budget.spent, budget
    planner.hit_max_moves = mended.hit_max_moves
    left = [each for each in left if each.uuid not in planner.steps]
    after = _fullness(Layout(planner, chosen, moves_promises=False))
    hosts = balancer.hosts if balancer.hosts.any() else chosen
    peaks = [float(each[hosts].max(initial=0)) for each in (before, after)]
    fixed = (
        FixedHost(*planner.named(t), after[t].item())
        for t in np.flatnonzero(chosen & ~hosts & (after >= peaks[1])).tolist()
    )
    return RebalancePlan(
        **report(planner),
        stranded=list(why_stranded(planner, left, None, limits, is_spent=is_spent)),
        truncated=is_spent or mended.hit_max_moves or balancer.is_limited,
        mending_moves=len(mended.steps),
        before=peaks[0],
        after=peaks[1],
        fullest_before=int((before[hosts] == peaks[0]).sum()),
        fullest_after=int((after[hosts] == peaks[1]).sum()),
        fixed=sorted(fixed, key=lambda host: (-host.fullness, host.name or "")),
    )


def _fullness(layout: Layout) -> Floats:
    """By tree, as it is shown."""
    fullness: Floats = layout.shares().max(axis=0, initial=0).round(4)
    return fullness


class _Draft(NamedTuple):
    level: float
    moves: int
    away: dict[int, UnitPlace]


class _Balancer:
    def __init__(self, layout: Layout, hosts: Mask) -> None:
        self._layout, self._search = layout, EjectionSearch(layout, _MOVE_PRICE)
        self.hosts = hosts.copy()
        """Those that it evens out. It leaves out the fullest, if no move could lower them."""
        self.is_limited = False
        """The last level that failed did so for want of moves or steps."""
        self._start = _fullness(layout)
        self._least_fall, self._examined = _LEAST_GAIN, set[int]()
        self._needed = 0
        """How many had to leave the host that was last relieved."""
        self._random = np.random.default_rng(0)

    def even_out(self, min_gain: float) -> Planner:
        layout = self._layout
        self._least_fall = max(min_gain, _LEAST_GAIN)
        self._leave_out_fixed()
        if not (self.hosts.any() and layout.units):
            return layout.planner
        first = self._level()
        best = self._best_level(min_gain)
        layout.restore(best.away)
        if self.is_limited and not best.moves:
            # Even the hosts that share the peak are too many. The next plan goes on with the rest.
            self._lower(first - self._least_fall, self._affordable(), in_part=True)
            return layout.made(lambda _: None)
        self._trim()
        planner = layout.made(lambda _: self._trim())
        return planner if self._level() < first else layout.planner

    def _best_level(self, min_gain: float) -> _Draft:
        layout, first, floor = self._layout, self._level(), self._floor()
        best = _Draft(first, 0, {})
        # The level that one move is worth. The two moves of a swap are always worth `min_gain`.
        price = min_gain / max(2, self._moves_worth_making())
        reached, step, is_last = first, (first - floor) / 2, False
        while reached - floor >= _LEAST_GAIN / 2 and not (layout.is_spent or is_last):
            if self._search.effort > _PATIENCE * (1 if best.moves else 2):
                break
            finest = _LEAST_GAIN if self.is_limited and not best.moves else 0.4 * min_gain
            if step < max(finest, _LEAST_GAIN / 2):
                if reached - floor > 2 * step + _LEAST_GAIN:
                    break
                step, is_last = reached - floor, True
            level, worth = reached - step, math.inf
            if price:
                worth = best.moves + (best.level - level + _CREDIT * min_gain) / price
            layout.undo()
            if not self._lower(level, worth):
                step /= 2
                continue
            self._trim()
            # A fall that is too small to show is none.
            step /= 1 if self._level() < reached else 2
            reached = self._level()
            step = min(step, (reached - floor) / 2)
            is_enough = self.is_limited or first - reached >= min_gain - _ROUNDING
            gain = best.level - reached - price * (layout.moves - best.moves)
            if is_enough and gain > 0:
                best = _Draft(reached, layout.moves, layout.away.copy())
        self.is_limited |= layout.is_spent
        return best

    def _lower(self, level: float, worth: float, *, in_part: bool = False) -> bool:
        """Bring every host down to this level, within so many moves."""
        layout, search, affordable = self._layout, self._search, self._affordable()
        layout.limit_to(level + _ROUNDING)
        search.weigh()
        over = self._fullest_first(self.hosts & (self._start > level))
        most = min(worth, affordable)
        if in_part:
            over = [host for host in over if self._start[host] == self._start[over[0]]]
        elif len(over) > most:
            self.is_limited = affordable < len(over) <= worth
            return False
        for number, host in enumerate(over):
            if not layout.is_read[host]:
                layout.read(over[number : number + _HOSTS_READ_AT_ONCE])
            if self._relieve(host, most):
                continue
            if not in_part:
                is_limited = affordable < min(worth, layout.moves + self._needed)
                if not self._leave_out_if_held(host, level):
                    self.is_limited = is_limited
                    return False
            elif layout.moves >= most or layout.is_spent:
                return False
        return True

    def _relieve(self, host: int, most: float, ejections: int = _EJECTIONS_PER_TRY) -> bool:
        layout, search, self._needed = self._layout, self._search, 0
        for attempt in range(_MOST_TRIES):
            if layout.room[:, host].min() >= 0:
                return True
            units = as_numbers(sorted(layout.on[host]))
            moves = (
                (layout.home[units] == host) * layout.members[units] * (1 + layout.is_risky[units])
            )
            costs = search.volumes(units) + _PRICE_OF_LEAVING * search.average_volume() * moves
            costs *= 1 + attempt * self._random.random(len(units))
            if not (leaving := search.cover(units, -layout.room[:, host], costs)):
                return False
            self._needed = int(layout.members[leaving].sum())
            enough = min(most, layout.moves + self._needed + _MOST_OTHER_MOVES)
            if search.settle(leaving, min(ejections, 4 * len(layout.units)), enough):
                return True
        return False

    def _trim(self) -> None:
        """Take back the moves without which the greatest fullness would read the same."""
        self._layout.limit_to(self._level() + _LEAST_GAIN / 2 - _ROUNDING)
        self._search.take_back_needless()

    def _leave_out_fixed(self) -> None:
        """A host that cannot be lowered holds up all the others. That is right only where they are
        all one pool of room, and not where rules or hardware keep its consumers to a part."""
        layout, order = self._layout, self._fullest_first(self.hosts)
        lowered: list[int] = []
        for number, host in enumerate(order):
            is_below_the_top = lowered and (
                self._start[host] <= self._start[lowered[0]] - self._least_fall
            )
            if is_below_the_top or len(lowered) == _HOSTS_READ_AT_ONCE or layout.is_spent:
                break
            if not layout.is_read[host]:
                layout.read(order[number : number + _HOSTS_READ_AT_ONCE])
            is_special = self._start[host] > 1 or (self._excess(host)[layout.hardware] > 0).any()
            if (is_special or self._is_held_by_rules(host)) and not self._can_lower(host):
                self.hosts[host] = layout.receiving[host] = False
            else:
                lowered.append(host)
        layout.undo()
        self._search.effort = 0

    def _leave_out_if_held(self, host: int, level: float) -> bool:
        """The same for one below the top, which shows only once the others have come down to it.

        If so, the try for this level can go on. Otherwise its moves may have been taken back.
        """
        layout, moved = self._layout, self._layout.away.copy()
        if host in self._examined or layout.is_spent:
            return False
        self._examined.add(host)
        layout.undo()
        if not self._is_held_by_rules(host) or self._can_lower(host) or layout.is_spent:
            return False
        self.hosts[host] = False
        layout.restore(moved)
        layout.limit_to(level + _ROUNDING)
        return True

    def _one_fall_below(self, host: int) -> float:
        return min(max(self._start.item(host) - self._least_fall, 0.0), 1.0)

    def _excess(self, host: int) -> Floats:
        """By class, what must leave for it to fall by the least that counts."""
        return (
            self._layout.used[:, host] - self._one_fall_below(host) * self._layout.capacity[:, host]
        )

    def _can_lower(self, host: int) -> bool:
        self._layout.limit_to(self._one_fall_below(host))
        ejections = _EJECTIONS_PER_TRY if self._search.effort < _PATIENCE // 2 else 0
        return self._relieve(host, math.inf, ejections)

    def _is_held_by_rules(self, host: int) -> bool:
        """It would not fall, if all left that may go anywhere."""
        layout, rows, excess = self._layout, self._layout.classes, self._excess(host)
        for unit in sorted(layout.on[host]):
            size = layout.size[:, unit]
            if (excess * size > 0)[rows].any() and (
                layout.prospects.allowed_by_rules(layout.units[unit]) >= layout.receiving
            ).all():
                excess = excess - size
        return bool((excess[rows] > _ROUNDING).any())

    def _fullest_first(self, among: Mask) -> list[int]:
        hosts = np.flatnonzero(among)
        return list(hosts[(-self._start[hosts]).argsort(kind="stable")].tolist())

    def _level(self) -> float:
        return float(_fullness(self._layout)[self.hosts].max())

    def _floor(self) -> float:
        """No level is lower than the share in use of all the hosts together."""
        layout = self._layout
        capacity = layout.capacity[layout.classes] @ (self.hosts | layout.receiving)
        return float((layout.used[layout.classes] @ self.hosts / np.maximum(capacity, 1)).max())

    def _moves_worth_making(self) -> float:
        """Large consumers even hosts out in fewer moves, so they count by their size."""
        layout = self._layout
        capacity = layout.capacity[layout.classes][:, self.hosts]
        average = capacity.sum(axis=1) / np.maximum((capacity > 0).sum(axis=1), 1)
        sizes = (layout.size[layout.classes] / np.maximum(average, 1)[:, None]).max(axis=0)
        classes = (layout.used[layout.classes] @ self.hosts > 0).sum()
        typical = float(sizes @ sizes / sizes.sum())
        return float(_SHARE_WORTH_MOVING * classes * self.hosts.sum() / typical)

    def _affordable(self) -> float:
        """The moves that `max_moves` and the bound on work allow one try."""
        layout = self._layout
        return min(layout.planner.moves_left, layout.budget.left // (3 * STEPS_PER_MOVE))
