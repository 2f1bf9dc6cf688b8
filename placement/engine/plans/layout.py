"""A sketch of a plan: who is on which host, in sums by host and class.

A search changes it thousands of times a second, and changes its mind. The planner then checks and
makes the moves that are left. The sketch has its rules from the planner, and keeps to them more
strictly than it must, so that the planner seldom refuses.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers
from placement.engine.index.hosts import is_host
from placement.engine.place.demand import Demand
from placement.engine.place.offers import Offer, Offers
from placement.engine.plans.planner import Planner, Unit, Wish
from placement.engine.rules.rule import Weight
from placement.engine.scenario import Scenario
from placement.model.consumer import Allocations
from placement.model.limits import Budget
from placement.model.rules import ConsumerGroup, Workload

LIFTED = -1
"""The host of a unit that is waiting for one."""
STEPS_PER_MOVE = 700
"""What it takes the planner to check a move and to show it."""

_DEVICES = frozenset(["VGPU", "PGPU", "FPGA", "PCI_DEVICE"])
# Where nearly every host has the hardware, other consumers have nowhere else to go.
_MOST_HOSTS_IF_SCARCE = 0.75
_BOUNDLESS = 1e15
_STEPS_PER_CONSUMER, _STEPS_PER_SORT, _STEPS_PER_CHANGE = 30, 500, 10


class Place(NamedTuple):
    host: int
    amounts: Floats | None = None
    """By class, if they are not the unit's size."""
    offers: Sequence[Offer] = ()
    """One for each member, where sums do not say enough."""


class _Sort(NamedTuple):
    allowed: Mask
    dislike: Floats | None
    is_plain: bool
    """On a host of one provider, it takes just its size."""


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
        if not moves_promises:
            for row, name in enumerate(names):
                promised[row] = cloud.forest.sums(cloud.index.inventory.kept_free(name))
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
        self.is_read = np.zeros_like(receiving)
        self.has_only_units = np.zeros_like(receiving)
        """By tree: all its consumers may move."""
        self.on: dict[int, set[int]] = {}
        self.away: dict[int, Place] = {}
        """The units that are not at home."""
        self.moves = 0
        self._leavers: dict[int, set[int]] = {}
        self._of_group: dict[ConsumerGroup, list[int]] = {}
        self._sorts: dict[Demand, _Sort] = {}
        self._sort_of: dict[int, _Sort] = {}
        self._journal: list[tuple[int, Place]] = []
        self._vacant, self._cloud = cloud.vacant(), cloud.fork()
        self._held: dict[int, list[Allocations]] = {}
        """What `_cloud` has each unit holding. It is brought up to date only when it is needed."""
        self._outdated: set[int] = set()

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
        allowed, dislike, _ = self._sort(unit)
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

    def allowed_by_rules(self, unit: int) -> Mask:
        """By tree, where the rules on hosts let it go. They do not look at sizes or groups."""
        allowed = self.planner.destinations.copy()
        for workload in self.units[unit]:
            allowed &= self.planner.sort_of(workload).allowed(self._vacant)
        return allowed

    def room_for(self, unit: int) -> Floats:
        """As `room`, less what must be left beside scarce hardware that it does not use."""
        size, home = self.size[:, unit], self.home[unit]
        if not self._guards_scarce or size[self._scarce].any():
            return self.room
        room = np.where(size[:, None] > 0, np.minimum(self.room, self._beside_scarce), self.room)
        room[:, home] = self.room[:, home]
        return room

    def with_providers_for(self, unit: int, hosts: Numbers) -> Numbers:
        """Of hosts whose sums have room, those whose providers might have it too."""
        if self._sort(unit).is_plain and self._is_flat[hosts].all():
            return hosts
        among = np.zeros_like(self.receiving)
        among[hosts] = True
        for demand in self.planner.demands(self.units[unit], with_groups=False):
            view = demand.view_of(self._present_cloud())
            among = Offers(view, demand.variants[-1], self.budget).possible(among)
        return hosts[among[hosts]]

    def _sort(self, unit: int) -> _Sort:
        if unit not in self._sort_of:
            sorts = [self._sort_for(self.planner.sort_of(each)) for each in self.units[unit]]
            dislikes = [sort.dislike for sort in sorts if sort.dislike is not None]
            self._sort_of[unit] = sorts[0]
            if len(sorts) > 1:
                self._sort_of[unit] = _Sort(
                    np.logical_and.reduce([sort.allowed for sort in sorts]),
                    np.add.reduce(dislikes) if dislikes else None,
                    all(sort.is_plain for sort in sorts),
                )
        return self._sort_of[unit]

    def _sort_for(self, demand: Demand) -> _Sort:
        if demand not in self._sorts:
            self.budget.spend(_STEPS_PER_SORT + len(self.receiving) // 20)
            view, first, last = (
                demand.view_of(self._vacant),
                demand.variants[0],
                demand.variants[-1],
            )
            allowed = Offers(view, last, self.budget).possible(demand.allowed(view) & self._hosts())
            dislike, index = demand.penalty, view.index
            if first.pools != last.pools:
                lost = ~Offers(view, first, self.budget).possible(allowed)
                dislike = Weight.PREFERENCE * lost + (0 if dislike is None else dislike)
            kept = {name for row in last.pools for name in index.state(row).inventories}
            query = last.request.query
            is_simple = len(query.groups) == 1 and first.pools == last.pools
            is_plain = is_simple and self._pooled & query.amounts.keys() <= kept
            self._sorts[demand] = _Sort(allowed, dislike, is_plain)
        return self._sorts[demand]

    def _hosts(self) -> Mask:
        """Those that receive, or will again if they are reopened."""
        return (self.receiving | self.closed) & self.planner.destinations

    # Changing it.

    def lift(self, unit: int) -> None:
        self._change(unit, Place(LIFTED))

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
        self._change(unit, Place(self.home.item(unit)))

    def mark(self) -> int:
        return len(self._journal)

    def undo(self, mark: int = 0) -> None:
        while len(self._journal) > mark:
            self._set(*self._journal.pop())

    def restore(self, away: dict[int, Place]) -> None:
        """To an earlier copy of `away`."""
        self.undo()
        for unit, place in away.items():
            self._change(unit, place)

    def made(self, give_up: Callable[[list[int]], None]) -> Planner:
        """A fork of the planner that has made these moves.

        `give_up` is told of units whose moves it refused. They have been sent home by then.
        """
        while True:
            planner, units, wishes = self.planner.fork(), list(self.away), []
            for unit, (host, _, offers) in self.away.items():
                given: Sequence[Offer | None] = offers or [None] * len(self.units[unit])
                wishes.append(
                    [Wish(w, host, o) for w, o in zip(self.units[unit], given, strict=True)]
                )
            # This must not be cut short, and `is_spent` has kept back what it takes.
            planner.budget = Budget(10 * STEPS_PER_MOVE * (self.moves + 100))
            refused = [units[number] for number in planner.follow(wishes)]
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

    def _place_on(self, unit: int, host: int) -> Place | None:
        workloads = self.units[unit]
        if self._guards_scarce and (self.room_for(unit)[:, host] < self.size[:, unit]).any():
            return None
        if self._is_flat[host] and (host == self.home[unit] or self._sort(unit).is_plain):
            return Place(host)
        cloud, offers = self._present_cloud().fork(), []
        for workload, demand in zip(
            workloads, self.planner.demands(workloads, with_groups=False), strict=True
        ):
            allocations = workload.allocations
            if host != self.home[unit]:
                if (offer := self.planner.offer_on(host, demand, cloud)) is None:
                    return None
                offers.append(offer)
                allocations = offer.allocations
            if not cloud.has_room(growth := demand.growth(allocations)):
                return None
            cloud.take(growth)
        if not offers:
            return Place(host)
        amounts = np.array(self._amounts_on(host, [offer.allocations for offer in offers]))
        return Place(host, amounts, offers) if (amounts <= self.room[:, host]).all() else None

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

    def _change(self, unit: int, place: Place) -> None:
        self._journal.append((unit, self.away.get(unit) or Place(self.home.item(unit))))
        self._set(unit, place)

    def _set(self, unit: int, place: Place) -> None:
        self.budget.spend(_STEPS_PER_CHANGE)
        home, count = self.home.item(unit), len(self.units[unit])
        was_away = unit in self.away
        for sign, (host, amounts, _) in (-1, self.away.pop(unit, Place(home))), (1, place):
            if host != LIFTED:
                change = sign * (self.size[:, unit] if amounts is None else amounts)
                self.used[:, host] += change
                self.room[:, host] -= change
                self.on.setdefault(host, set()).symmetric_difference_update([unit])
                if host != home:
                    self._room_at_once[:, host] -= change
                if self._has_scarce[host]:
                    self._note_scarce(np.array([host]))
        if is_away := place.host != home:
            self.away[unit] = place
        if is_away != was_away:
            self._leavers.setdefault(home, set()).symmetric_difference_update([unit])
            self.moves += count if is_away else -count
        self.host[unit] = place.host
        self._outdated.add(unit)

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
        row_of, tree_of = self._cloud.index.row_of, self._cloud.forest.tree_of
        for allocations in holdings:
            for uuid, held in allocations.items():
                if tree_of.item(row_of[uuid]) == tree:
                    for name, amount in held.items():
                        amounts[self._row_of[name]] += amount
        if self._cloud.slots is not None:
            amounts[-1] = len(holdings)
        return amounts

    def _present_cloud(self) -> Scenario:
        for unit in self._outdated:
            for allocations in self._held.get(unit) or [w.allocations for w in self.units[unit]]:
                self._cloud.free(allocations)
            self._held[unit] = self._holdings(unit)
            for allocations in self._held[unit]:
                self._cloud.take(allocations)
        self.budget.spend(4 * _STEPS_PER_CHANGE * len(self._outdated))
        self._outdated.clear()
        return self._cloud

    def _holdings(self, unit: int) -> list[Allocations]:
        """By member. A lifted unit still has what it holds in pools."""
        if (place := self.away.get(unit)) is None:
            return [each.allocations for each in self.units[unit]]
        if place.offers:
            return [offer.allocations for offer in place.offers]
        holdings: list[Allocations] = []
        for source in map(self.planner.residents.source, self.units[unit]):
            held = {p.uuid: dict(p.amounts) for p in source.parts if p.tree not in source.hosts}
            if place.host != LIFTED:
                on_host = held[self._cloud.host(place.host).uuid] = {}
                for part in (each for each in source.parts if each.tree in source.hosts):
                    on_host |= {name: on_host.get(name, 0) + n for name, n in part.amounts}
            holdings.append(held)
        return holdings
