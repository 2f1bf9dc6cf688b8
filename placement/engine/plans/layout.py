"""A sketch of a plan: who is on which host, in sums by host and class.

A search changes it thousands of times a second, and changes its mind. The planner then checks and
makes the moves that are left. The sketch has its rules from the planner, and keeps to them more
strictly than it must, so that the planner seldom refuses.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers
from placement.engine.index.hosts import is_host
from placement.engine.place.offers import Offer, Offers
from placement.engine.plans.holdings import LIFTED, Holdings, UnitPlace
from placement.engine.plans.planner import Planner, ProposedMove, Unit
from placement.engine.plans.prospects import Prospect, Prospects
from placement.engine.plans.waves import period_of
from placement.model.consumer import Allocations
from placement.model.limits import Budget
from placement.model.promises import Period, instant
from placement.model.rules import ConsumerGroup, Workload

STEPS_PER_MOVE = 700
"""What it takes the planner to check a move and to show it."""

_DEVICES = frozenset(["VGPU", "PGPU", "FPGA", "PCI_DEVICE"])
# Where nearly every host has the hardware, other consumers have nowhere else to go.
_MOST_HOSTS_IF_SCARCE = 0.75
_BOUNDLESS = 1e15
_STEPS_PER_CONSUMER, _STEPS_PER_CHANGE, _STEPS_PER_DIP = 30, 10, 30


class Layout:
    """Units are numbered as their hosts are read. Tables have a row for each class."""

    def __init__(self, planner: Planner, receiving: Mask, *, moves_promises: bool = True) -> None:
        """Unless it `moves_promises`, promised room is only kept free, and is not in `used`."""
        self.planner, self.budget, cloud = planner, planner.budget, planner.cloud
        self.receiving = receiving.copy()
        self.closed = np.zeros_like(receiving)
        """The hosts that nobody may stay on."""
        self.barred: set[int] = set()
        """The units that may not stay at home."""
        names = sorted(cloud.index.inventory.classes)
        self._row_of = {name: row for row, name in enumerate(names)}
        capacity = [cloud.sums(name).capacity for name in names]
        used = [cloud.forest.sums(cloud.inventory(name).used) for name in names]
        if cloud.slots is not None:  # They are one more row, which counts from the start.
            capacity.append(np.maximum(cloud.slots, 0.0))
            used.append(np.zeros(len(receiving)))
        shape = len(capacity), len(receiving)
        self.capacity: Floats = np.array(capacity).reshape(shape)
        self.used: Floats = np.array(used).reshape(shape)
        self.classes = slice(len(names))
        """The rows that are classes."""
        self.budget.spend(self.used.size // 20)

        pools = cloud.forest.sharing
        self._pooled = {name for name in names if cloud.inventory(name).capacity[pools].any()}
        self._from_pools = np.zeros(shape)
        for name in self._pooled:
            self._from_pools[self._row_of[name]] = _BOUNDLESS * (cloud.sums(name).capacity == 0)
        self.room: Floats = self.capacity - self.used + self._from_pools
        """How much more each host may take: see `limit_to`."""
        self._room_at_once = self.room.copy()
        """How much more it could take before anybody has left."""
        self._moves_promises, promised = moves_promises, np.zeros(shape)
        self.has_periods = moves_promises and cloud.calendar is not None
        """`used` is then each host's peak, which a unit may leave without lowering it."""
        if not moves_promises:
            for row, name in enumerate(names):
                promised[row] = self.used[row] - cloud.forest.sums(planner.in_use(name))
            self.used -= promised
            # A promise may be of room that is in use. Nobody has to leave it, and nobody may come.
            self.receiving &= ~((promised > 0) & (self.room < 0)).any(axis=0)
        self._most = np.maximum(self.capacity - promised, self.used * (promised > 0))
        self._is_flat = np.bincount(cloud.forest.tree_of[cloud.forest.rows], None, shape[1]) == 1

        hosts = is_host(cloud.index)
        spread = (self.capacity[:, hosts] > 0).sum(axis=1) / max(hosts.sum(), 1)
        self.hardware = [
            row
            for row, name in enumerate(names)
            if name not in self._pooled
            and (name in _DEVICES or (name.startswith("CUSTOM_") and spread[row] < 1))
        ]
        """The rows of what only some consumers want, such as GPUs."""
        self._scarce = [row for row in self.hardware if spread[row] <= _MOST_HOSTS_IF_SCARCE]
        self._beside_scarce = np.full(shape, _BOUNDLESS)
        """What consumers that want none of it may take, and leave it its share of the host."""
        self._has_scarce: Mask = (self.capacity[self._scarce].sum(axis=0) > 0) & planner.lossless
        self._guards_scarce = bool(self._has_scarce.any())
        self._note_scarce(np.flatnonzero(self._has_scarce))

        self.units: list[Unit] = []
        self.size: Floats = np.zeros((shape[0], 0))
        self.home: Numbers = np.zeros(0, dtype=np.int64)
        self.host: Numbers = self.home.copy()
        self.members: Numbers = self.home.copy()
        self.is_risky: Mask = np.zeros(0, dtype=np.bool_)
        self.has_period = self.is_risky.copy()
        self.is_read = np.zeros_like(receiving)
        self.has_only_units = np.zeros_like(receiving)
        """By tree: all its consumers may move."""
        self.on: dict[int, set[int]] = {}
        self.away: dict[int, UnitPlace] = {}
        """The units that are not at home."""
        self.moves = 0
        self._leavers: dict[int, set[int]] = {}
        self._of_group: dict[ConsumerGroup, list[int]] = {}
        self._journal: list[tuple[int, UnitPlace]] = []
        self.prospects, self._holdings = Prospects(planner, self._pooled), Holdings(planner)
        self._prospect_of: dict[int, Prospect] = {}

    def read(self, trees: Iterable[int]) -> None:
        """Make units of those of their consumers that may move."""
        if not (trees := [tree for tree in trees if not self.is_read[tree]]):
            return
        planner, first, homes, sizes = self.planner, len(self.units), [], []
        for tree, residents in planner.residents.by_tree(trees).items():
            self.budget.spend(_STEPS_PER_CONSUMER * len(residents))
            present = [each for each in residents if not planner.is_done_with(each)]
            self.on.setdefault(tree, set())
            self.has_only_units[tree] = True
            for unit in planner.units(present):
                sources = list(map(planner.residents.source, unit))
                if (
                    planner.may_move(unit)
                    and all(source.hosts == (tree,) and source.is_on_a_host for source in sources)
                    and (self._moves_promises or not any(each.promised for each in unit))
                ):
                    if group := unit[0].rules.group:
                        self._of_group.setdefault(group, []).append(len(self.units))
                    self.on[tree].add(len(self.units))
                    self.units.append(unit)
                    homes.append(tree)
                    sizes.append(self._amounts_on(tree, [each.allocations for each in unit]))
                else:
                    self.has_only_units[tree] = False
        self.is_read[trees] = True
        if new := self.units[first:]:
            planner.residents.read_groups(self._of_group)
            self.size = np.concatenate([self.size, np.array(sizes).T], axis=1)
            self.home, self.host = np.append(self.home, homes), np.append(self.host, homes)
            self.members = np.append(self.members, list(map(len, new)))
            risky = [any(map(planner.is_risky, unit)) for unit in new]
            self.is_risky = np.append(self.is_risky, risky)
            cloud = planner.cloud
            timed = [self.has_periods and any(cloud.period_of(w.uuid) for w in u) for u in new]
            self.has_period = np.append(self.has_period, timed)

    @property
    def is_spent(self) -> bool:
        """What is left of the bound on work is needed to make the moves."""
        return self.budget.spent or self.budget.left < STEPS_PER_MOVE * self.moves

    def shares(self) -> Floats:
        """By class and tree. Any use of no capacity at all counts as full."""
        used, capacity = self.used[self.classes], self.capacity[self.classes]
        return np.divide(used, capacity, out=(used > 0).astype(np.float64), where=capacity > 0)

    def limit_to(self, share: float) -> None:
        """From now on no host is filled beyond this share of any class."""
        rows = self.classes
        limit = np.minimum(np.floor(self.capacity[rows] * share), self._most[rows])
        self.room[rows] = limit - self.used[rows] + self._from_pools[rows]

    # Where a unit may go.

    def open_to(self, unit: int) -> tuple[Mask, Floats | None]:
        """By tree: whether it may go there if there is room, and how much it dislikes that."""
        allowed, dislike, _ = self._prospect(unit)
        allowed, home = allowed & self.receiving, self.home[unit]
        if group := self.units[unit][0].rules.group:
            # Both ends of the others' moves count, so the members may move in any order.
            others = (self.away[n].host for n in self._of_group[group] if n in self.away)
            trees = [tree for tree in others if tree != LIFTED]
            rules = self.planner.group_rules(self.units[unit], also_on=trees)
            filters, groups = rules[self.units[unit][0].uuid]
            for each in filters:
                allowed &= each.allows
            for openings in (each.openings for each in groups if each.affinity.soft):
                for tree in trees:
                    openings = openings.after(tree)
                dislike = openings.penalty() + (0 if dislike is None else dislike)
        allowed[home] = not (self.closed[home] or unit in self.barred)
        return allowed, dislike

    def room_for(self, unit: int) -> Floats:
        """As `room` in its time, less what it must leave beside scarce hardware."""
        size, home, room = self.size[:, unit], self.home[unit], self.room
        if self.has_period[unit]:
            room = room + self._dips(period_of(self.planner.cloud, self.units[unit]))
        if not self._guards_scarce or size[self._scarce].any():
            return room
        guarded = np.where(size[:, None] > 0, np.minimum(room, self._beside_scarce), room)
        guarded[:, home] = room[:, home]
        return guarded

    def at_present(self) -> tuple[Floats, Floats]:
        """`used` and `room` now, and not at the peak. No move changes their sums over all hosts."""
        if not (self.has_periods and (calendar := self.planner.cloud.calendar)):
            return self.used, self.room
        dips = self._dips(instant(calendar.now))
        return self.used - dips, self.room + dips

    def _dips(self, period: Period | None) -> Floats:
        """How far below `used` each host stays in this period."""
        cloud, dips = self._holdings.cloud(), np.zeros_like(self.used)
        if period and cloud.calendar:
            for name in cloud.calendar.segments.keys() & self._row_of.keys():
                rows, amounts = cloud.calendar.dips(name, period)
                np.add.at(dips[self._row_of[name]], cloud.forest.tree_of.take(rows), amounts)
                self.budget.spend(_STEPS_PER_DIP + len(cloud.calendar.segments[name].rows) // 100)
        return dips

    def with_providers_for(self, unit: int, hosts: Numbers) -> Numbers:
        """Of hosts whose sums have room, those whose providers might have it too."""
        if self._prospect(unit).is_plain and self._is_flat[hosts].all():
            return hosts
        among = np.zeros_like(self.receiving)
        among[hosts] = True
        for demand in self.planner.demands(self.units[unit], with_groups=False):
            view = demand.view_of(self._holdings.cloud())
            among = Offers(view, demand.variants[-1], self.budget).possible(among)
        return hosts[among[hosts]]

    def _prospect(self, unit: int) -> Prospect:
        if unit not in self._prospect_of:
            # A closed host receives again if it is reopened.
            hosts = (self.receiving | self.closed) & self.planner.destinations
            self._prospect_of[unit] = self.prospects.of(self.units[unit], hosts)
        return self._prospect_of[unit]

    # Changing it.

    def lift(self, unit: int) -> None:
        self._change(unit, UnitPlace(LIFTED))

    def put(self, unit: int, host: int) -> bool:
        """A lifted unit, on a host that is open to it and whose sums have room.

        False if its providers have none, or if the moves would wait for each other in a circle.
        """
        if (place := self._place_on(unit, host)) is None:
            return False
        mark = self.mark()
        self._change(unit, place)
        if host != self.home[unit] and self._waits_for_itself(host):
            self.undo(mark)
            return False
        return True

    def send_home(self, unit: int) -> None:
        """Whether or not there is room."""
        self._change(unit, UnitPlace(self.home.item(unit)))

    def mark(self) -> int:
        return len(self._journal)

    def undo(self, mark: int = 0) -> None:
        while len(self._journal) > mark:
            self._set(*self._journal.pop())

    def restore(self, away: dict[int, UnitPlace]) -> None:
        """To an earlier copy of `away`."""
        self.undo()
        for unit, place in away.items():
            self._change(unit, place)

    def made(self, give_up: Callable[[list[int]], None]) -> Planner:
        """A fork of the planner that has made these moves.

        `give_up` is told of units whose moves it refused. They have been sent home by then.
        """
        while True:
            planner, units, proposed = self.planner.fork(), list(self.away), []
            for unit, (host, _, offers) in self.away.items():
                given: Sequence[Offer | None] = offers or [None] * len(self.units[unit])
                proposed.append(
                    [ProposedMove(w, host, o) for w, o in zip(self.units[unit], given, strict=True)]
                )
            # This must not be cut short, and `is_spent` has kept back what it takes.
            planner.budget = Budget(10 * STEPS_PER_MOVE * (self.moves + 100))
            refused = [units[number] for number in planner.follow(proposed)]
            self.budget.spend(planner.budget.steps - planner.budget.left)
            planner.budget = self.budget
            if not refused:
                for unit in units:  # So that they are not looked for again.
                    offers = [planner.steps[each.uuid].offer for each in self.units[unit]]
                    self.away[unit] = self.away[unit]._replace(offers=offers)
                return planner
            for unit in refused:
                self.send_home(unit)
            give_up(refused)

    def _place_on(self, unit: int, host: int) -> UnitPlace | None:
        workloads = self.units[unit]
        room = self.room_for(unit) if self._guards_scarce or self.has_periods else None
        if room is not None and (room[:, host] < self.size[:, unit]).any():
            return None
        if self._is_flat[host] and (host == self.home[unit] or self._prospect(unit).is_plain):
            return UnitPlace(host)
        cloud, offers = self._holdings.cloud().fork(), []
        for workload, demand in zip(
            workloads, self.planner.demands(workloads, with_groups=False), strict=True
        ):
            allocations = workload.allocations
            if host != self.home[unit]:
                if (offer := self.planner.offer_on(host, demand, cloud)) is None:
                    return None
                offers.append(offer)
                allocations = offer.allocations
            if not cloud.has_room(growth := demand.growth(allocations), demand.period):
                return None
            cloud.take(growth, period=demand.period)
        if not offers:
            return UnitPlace(host)
        amounts = np.array(self._amounts_on(host, [offer.allocations for offer in offers]))
        room = self.room_for(unit) if self.has_period[unit] else self.room
        return UnitPlace(host, amounts, offers) if (amounts <= room[:, host]).all() else None

    def _waits_for_itself(self, host: int) -> bool:
        """A host that cannot take all its arrivals at once waits for its leavers' new hosts."""
        waiting, seen = [host], set[int]()
        while waiting:
            tree = waiting.pop()
            if (leavers := self._leavers.get(tree)) and not (
                self._is_flat[tree] and self._room_at_once[:, tree].min() >= 0
            ):
                awaited = {self.away[unit].host for unit in leavers} - seen - {LIFTED}
                if host in awaited:
                    return True
                seen |= awaited
                waiting += awaited
        return False

    def _change(self, unit: int, place: UnitPlace) -> None:
        self._journal.append((unit, self.away.get(unit) or UnitPlace(self.home.item(unit))))
        self._set(unit, place)

    def _set(self, unit: int, place: UnitPlace) -> None:
        self.budget.spend(_STEPS_PER_CHANGE)
        home, count = self.home.item(unit), len(self.units[unit])
        was_away, is_away = unit in self.away, place.host != home
        self._holdings.note(self.units[unit], place if is_away else None)
        for sign, (host, amounts, _) in (-1, self.away.pop(unit, UnitPlace(home))), (1, place):
            if host != LIFTED:
                change = sign * (self.size[:, unit] if amounts is None else amounts)
                if host != home:
                    self._room_at_once[:, host] -= change
                if self.has_period[unit]:
                    change[self.classes] = self._peaks(host) - self.used[self.classes, host]
                self.used[:, host] += change
                self.room[:, host] -= change
                self.on.setdefault(host, set()).symmetric_difference_update([unit])
                if self._has_scarce[host]:
                    self._note_scarce(np.array([host]))
        if is_away:
            self.away[unit] = place
        if is_away != was_away:
            self._leavers.setdefault(home, set()).symmetric_difference_update([unit])
            self.moves += count if is_away else -count
        self.host[unit] = place.host

    def _peaks(self, host: int) -> list[int]:
        cloud = self._holdings.cloud()
        rows = cloud.forest.members_of(host)
        return [cloud.inventory(name).used.take(rows).sum() for name in self._row_of]

    def _note_scarce(self, hosts: Numbers) -> None:
        capacity, free = self.capacity[:, hosts], self.capacity[:, hosts] - self.used[:, hosts]
        unused = (free[self._scarce] / np.maximum(capacity[self._scarce], 1)).max(axis=0, initial=0)
        left = free - capacity * unused + self._from_pools[:, hosts]
        self._beside_scarce[self.classes, hosts] = left[self.classes]

    def amounts_of(self, workloads: Sequence[Workload]) -> Floats:
        """By class, what they hold on their hosts."""
        sources = map(self.planner.residents.source, workloads)
        amounts = [self._amounts_on(each.hosts[0], [each.allocations]) for each in sources]
        total: Floats = np.array(amounts).sum(axis=0)
        return total

    def _amounts_on(self, tree: int, holdings: Sequence[Allocations]) -> list[float]:
        amounts = [0.0] * len(self.capacity)
        cloud = self.planner.cloud
        row_of, tree_of = cloud.index.row_of, cloud.forest.tree_of
        for allocations in holdings:
            for uuid, held in allocations.items():
                if tree_of.item(row_of[uuid]) == tree:
                    for name, amount in held.items():
                        amounts[self._row_of[name]] += amount
        if cloud.slots is not None:
            amounts[-1] = len(holdings)
        return amounts
