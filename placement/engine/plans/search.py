"""The search that plans share: find hosts for some units, putting others out where need be.

A unit that fits nowhere takes the place of those that are cheapest to put out, and they look for
hosts in turn. Each time that a unit fails it becomes dearer to put out, so the search does not go
round in circles. To re-route one that moves already adds no move, and so is cheap.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers, as_numbers
from placement.engine.plans.holdings import LIFTED
from placement.engine.plans.layout import Layout
from placement.engine.plans.planner import Planner
from placement.engine.rules.rule import Weight
from placement.model.claim import Strategy
from placement.model.rules import Workload

# How far one step looks: hosts on which to put out one unit, hosts on which to put out two,
# and the units among which it looks for either.
_HOSTS_FOR_ONE, _HOSTS_FOR_TWO, _MOST_SINGLES, _MOST_PAIRED = 128, 10, 24, 120
_MOST_LOOKED_AT, _MOST_TRIED = 1000, 4
# For each failure, a unit costs this much more of its own volume, and of an average unit's.
_AGEING, _AVERSION = 0.3, 0.1
# A unit that has room elsewhere ends the chain, so its volume counts for less.
_SHARE_IF_IT_FITS = 0.3
_CHANCE = 0.1
_STEPS_PER_LOOK, _STEPS_PER_EJECTION, _CELLS_PER_STEP = 50, 500, 150
_MOST_STEPS_EACH = 2000
_EJECTIONS_TO_MAKE_WAY, _MOVES_TO_MAKE_WAY = 100, 8


class EjectionSearch:
    def __init__(self, layout: Layout, move_price: float) -> None:
        """`move_price` is what one more move costs, in volumes of an average unit."""
        self.layout, self._move_price = layout, move_price
        self.effort = 0
        """The steps that have gone into putting units out."""
        self.hit_most = False
        """The last `settle` failed, and more moves might have helped."""
        self._random = np.random.default_rng(0)
        self._spreads = layout.planner.options.strategy is Strategy.SPREAD
        holders = np.maximum((layout.capacity > 0).sum(axis=1), 1)
        self._scale: Floats = holders / np.maximum(layout.capacity.sum(axis=1), 1)
        """By class: one over the capacity of an average host."""
        self._scale[layout.classes.stop :] = 1e-9
        self._failures = np.zeros(0)
        self._average = 0.0
        self.weigh()

    def weigh(self) -> None:
        """A volume adds up amounts by `weights`. The classes that are running out count most."""
        layout = self.layout
        self._spend()
        room = np.minimum(layout.room, layout.capacity).clip(0) @ layout.receiving
        used = layout.used @ (layout.receiving | layout.closed)
        tightness = (used.clip(0) / np.maximum(used + room, 1)) ** 4 + 1e-6
        self.weights: Floats = tightness / tightness.sum() * self._scale

    def volumes(self, units: Numbers | Sequence[int]) -> Floats:
        return self.weights @ self.layout.size[:, units]

    def settle(self, units: Iterable[int], ejections: int, most_moves: float) -> bool:
        """Find each of these a host, which may be its own. If that fails, nothing has changed.

        It gives up after so many `ejections`, or sooner where nested hosts make them dear.
        """
        layout, mark, waiting = self.layout, self.layout.mark(), list[tuple[float, int]]()
        self._failures, self.hit_most = np.zeros(len(layout.units)), False
        give_up_at, put_out = None, list(units)
        for unit in put_out:
            layout.lift(unit)
        self.hit_most = layout.moves > most_moves
        while not (layout.moves > most_moves or layout.is_spent):
            for unit, volume in zip(put_out, self._aged(put_out).tolist(), strict=True):
                heapq.heappush(waiting, (-volume, unit))
            if not waiting:
                return True
            unit, put_out = heapq.heappop(waiting)[1], []
            allowed, dislike = layout.open_to(unit)
            if self._put(unit, allowed, dislike):
                continue
            if give_up_at is None:
                give_up_at = layout.budget.left - _MOST_STEPS_EACH * (ejections + len(waiting))
            if ejections <= 0 or layout.budget.left < give_up_at:
                break
            ejections -= 1
            self._failures[unit] += 1
            left = layout.budget.left
            put_out = self._put_instead(unit, allowed, most_moves - layout.moves)
            self.effort += left - layout.budget.left
            if not put_out:
                break
        layout.undo(mark)
        return False

    def cover(self, units: Numbers, short: Floats, costs: Floats) -> list[int]:
        """Cheap units that hold `short` between them, with none to spare. Empty if all do not."""
        sizes, need, chosen = self.layout.size[:, units], short.clip(0), list[int]()
        if (sizes.sum(axis=1) < short).any():
            return []
        worth = 1 / costs
        while need.any():
            self._spend(sizes.size)
            chosen.append(
                best := int((self._scale @ np.minimum(sizes, need[:, None]) * worth).argmax())
            )
            worth[best], need = 0, (need - sizes[:, best]).clip(0)
        spare, needed = sizes[:, chosen].sum(axis=1) - short, []
        for number in sorted(chosen, key=lambda number: -costs[number]):
            if (sizes[:, number] <= spare).all():
                spare -= sizes[:, number]
            else:
                needed.append(int(units[number]))
        return needed

    def take_back_needless(self) -> None:
        """Send home every unit that has room there."""
        layout, refused = self.layout, list(self.layout.barred)
        while True:
            self._spend(len(layout.host))
            is_away = (layout.host != layout.home) & ~layout.closed[layout.home]
            is_away[refused] = False
            units = np.flatnonzero(is_away)
            fits = (layout.room[:, layout.home[units]] >= layout.size[:, units]).all(axis=0)
            units = units[fits | layout.has_period[units]]
            if not len(units):
                return
            unit, mark = int(units[0]), layout.mark()
            layout.lift(unit)
            if not layout.put(unit, int(layout.home[unit])):
                layout.undo(mark)
                refused.append(unit)

    def _put(self, unit: int, allowed: Mask, dislike: Floats | None) -> bool:
        """Where there is room now: at home, or else on the best host."""
        layout, size, home = self.layout, self.layout.size[:, unit, None], self.layout.home[unit]
        self._spend()
        fits = allowed & (layout.room_for(unit) >= size).all(axis=0)
        if fits[home] and layout.put(unit, int(home)):
            return True
        fits[home] = False
        if not len(hosts := np.flatnonzero(fits)):
            return False
        capacity = layout.capacity[layout.classes].take(hosts, axis=1)
        used = layout.used[layout.classes].take(hosts, axis=1) + size[layout.classes]
        self._spend(4 * used.size)
        if self._spreads:
            scores = (used / np.maximum(capacity, 1) * (capacity > 0)).max(axis=0)
        else:
            left = (capacity - used).clip(0) * self._scale[layout.classes, None]
            scores = 1 - 1 / (1 + (left * left).sum(axis=0))
        if dislike is not None:
            scores = Weight.STRATEGY * scores + dislike[hosts]
        if layout.put(unit, int(hosts[scores.argmin()])):
            return True
        others = layout.with_providers_for(unit, hosts[scores.argsort(kind="stable")[1:]])
        return any(layout.put(unit, host) for host in others[:_MOST_TRIED].tolist())

    def _put_instead(self, unit: int, allowed: Mask, moves_left: float) -> list[int]:
        """Put it in the place of others, and return those. Empty if there is no such place."""
        layout = self.layout
        for _, others in sorted(self._choices(unit, allowed, moves_left)):
            mark, host = layout.mark(), int(layout.host[others[0]])
            for other in others:
                layout.lift(other)
            if layout.put(unit, host):
                return others
            layout.undo(mark)
        return []

    def _choices(
        self, unit: int, allowed: Mask, moves_left: float
    ) -> Iterator[tuple[float, list[int]]]:
        """Some units of one host that would leave room for it, with what that would cost."""
        layout, size, home = self.layout, self.layout.size[:, unit], self.layout.home[unit]
        self.layout.budget.spend(_STEPS_PER_EJECTION)
        self._spend(4 * layout.room.size + len(layout.host))
        # Moves free nothing, so a class that has run out everywhere cannot be helped.
        is_out = (layout.room.clip(0) @ (layout.receiving | allowed) < size).any()
        if is_out and not layout.has_periods:
            return
        short = size[:, None] - layout.room_for(unit)
        hosts = np.flatnonzero(allowed & (short <= layout.used)[layout.classes].all(axis=0))
        lack = self.weights @ short[:, hosts].clip(0) * (0.5 + self._random.random(len(hosts)))
        hosts = hosts[lack.argsort(kind="stable")[:_HOSTS_FOR_ONE]]
        layout.read(hosts.tolist())
        counts = np.cumsum([len(layout.on[host]) for host in hosts.tolist()])
        hosts = hosts[: max(_HOSTS_FOR_TWO, counts.searchsorted(_MOST_LOOKED_AT))]
        units = self._units_on(hosts)
        self._spend(4 * len(units) * len(size))
        sizes, at = layout.size.take(units, axis=1), layout.host[units]
        missing = short.take(at, axis=1)
        moves = (at == layout.home[units]) * layout.members[units]
        saved = (at == home) * layout.members[unit]
        is_enough = (sizes >= missing).all(axis=0) & (sizes != size[:, None]).any(axis=0)
        self.hit_most |= bool((moves > moves_left).any())

        costs = self._aged(units) * (1 + _CHANCE * self._random.random(len(units)))
        price = self._average * self._move_price
        move_costs = price * moves * (1 + _MOST_TRIED * layout.is_risky[units])
        singles = np.flatnonzero(is_enough & (moves - saved <= moves_left))
        singles = singles[(costs + move_costs)[singles].argsort(kind="stable")[:_MOST_SINGLES]]
        paired = np.flatnonzero(np.isin(at, hosts[:_HOSTS_FOR_TWO], kind="table"))
        if len(paired) > _MOST_PAIRED:
            paired = self._random.choice(paired, _MOST_PAIRED, replace=False)
        looked_at = np.union1d(singles, paired)
        costs[looked_at[self._fit_elsewhere(units[looked_at])]] *= _SHARE_IF_IT_FITS
        costs += move_costs

        first, second = _pairs(paired, at, sizes, missing)
        self._spend(2 * len(paired) ** 2)
        are_allowed = moves[first] + moves[second] - saved[first] <= moves_left
        least = np.inf
        for sets in singles[None], np.array([first, second])[:, are_allowed]:
            totals = costs[sets].sum(axis=0) - price * saved[sets[0]]
            for best in totals.argsort(kind="stable")[:_MOST_TRIED].tolist():
                least = min(least, totals[best])
                yield totals[best], units[sets[:, best]].tolist()
        # A large unit may need many small ones to go.
        for host in hosts[: _MOST_TRIED - 1] if least > self.volumes([unit])[0] else ():
            there = np.flatnonzero(at == host)
            if others := self.cover(units[there], short[:, host], costs[there]):
                chosen = units.searchsorted(others)
                if moves[chosen].sum() - saved[chosen[0]] <= moves_left:
                    yield costs[chosen].sum() - price * saved[chosen[0]], others

    def _units_on(self, hosts: Numbers) -> Numbers:
        """Rising."""
        among = np.zeros(len(self.layout.receiving) + 1, dtype=np.bool_)
        among[hosts], among[LIFTED] = True, False
        return np.flatnonzero(among[self.layout.host])

    def _fit_elsewhere(self, units: Numbers) -> Mask:
        """By sums alone, and among the roomiest hosts."""
        layout, hosts = self.layout, np.flatnonzero(self.layout.receiving)
        if len(hosts) > _HOSTS_FOR_ONE:
            room = (layout.room * self._scale[:, None] + (layout.capacity == 0))[layout.classes]
            hosts = hosts[(-room.min(axis=0)[hosts]).argpartition(_HOSTS_FOR_ONE)[:_HOSTS_FOR_ONE]]
        fits: Mask = hosts != layout.host[units, None]
        for room, sizes in zip(layout.room[:, hosts], layout.size[:, units], strict=True):
            fits &= room >= sizes[:, None]
        self._spend(fits.size * len(layout.room) // 2)
        return np.asarray(fits.any(axis=1))

    def _aged(self, units: Numbers | Sequence[int]) -> Floats:
        layout, units = self.layout, as_numbers(units) if isinstance(units, list) else units
        if len(self._failures) < len(layout.units):
            self._failures = np.pad(self._failures, (0, len(layout.units) - len(self._failures)))
        if not self._average:
            self._average = self.average_volume()
        failures = self._failures[units]
        return self.volumes(units) * (1 + _AGEING * failures) + _AVERSION * self._average * failures

    def average_volume(self) -> float:
        return float(self.weights @ self.layout.size.mean(axis=1))

    def _spend(self, cells: int | None = None) -> None:
        cells = self.layout.room.size if cells is None else cells
        self.layout.budget.spend(_STEPS_PER_LOOK // 2 + cells // _CELLS_PER_STEP)


def _pairs(among: Numbers, at: Numbers, sizes: Floats, missing: Floats) -> tuple[Numbers, Numbers]:
    """The positions of two units of one host that hold what is missing there between them."""
    first, second = np.nonzero((at[among, None] == at[among]) & (among[:, None] < among))
    first, second = among[first], among[second]
    for size, wanted in zip(sizes, missing, strict=True):
        are_enough = size[first] + size[second] >= wanted[first]
        first, second = first[are_enough], second[are_enough]
    return first, second


def make_way(planner: Planner, movers: Sequence[Workload]) -> Planner | None:
    """A fork in which these have left their hosts, and others have moved to let them."""
    layout, uuids = Layout(planner, planner.destinations), {each.uuid for each in movers}
    layout.read({planner.residents.source(each).hosts[0] for each in movers})
    layout.barred = {n for n, unit in enumerate(layout.units) if any(w.uuid in uuids for w in unit)}
    search = EjectionSearch(layout, move_price=3)
    most = min(planner.moves_left, len(movers) + _MOVES_TO_MAKE_WAY)
    if not (layout.barred and search.settle(sorted(layout.barred), _EJECTIONS_TO_MAKE_WAY, most)):
        return None
    search.take_back_needless()
    made = layout.made(lambda _: layout.undo())
    return made if uuids <= made.steps.keys() else None
