"""If a host or an aggregate were lost, could all its consumers start elsewhere?"""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.index.areas import hosts_by_area
from placement.engine.index.hosts import selected
from placement.engine.index.index import Index
from placement.engine.place.attempts import place_most
from placement.engine.place.demand import Demand
from placement.engine.place.greedy import in_turn
from placement.engine.place.moves import MoveRules, with_group
from placement.engine.place.no_fit import limiting_factor
from placement.engine.place.offers import Offers
from placement.engine.place.placer import Placer
from placement.engine.place.source import Source
from placement.engine.plans.planner import Planner
from placement.engine.rules import HostFilter, closed_pools
from placement.engine.rules.groups import GroupRules, Openings
from placement.model.aggregates import ZONE
from placement.model.consumer import MIGRATION_TYPE
from placement.model.facts import Method
from placement.model.limits import Budget
from placement.model.plan import Domain, Named, PlanOptions, Residents, Survival
from placement.model.rules import Workload
from placement.model.selection import Selection

_STEPS_PER_CONSUMER, _STEPS_GRANTED_PER_CONSUMER = 30, 10
_SPARE_PLACES_TRIED = 200
_FIRST_HOSTS_SOLVED, _STEPS_PER_FILTER = 8, 3
# Each request's search keeps several columns as long as the cloud.
_MOST_SORTS_KEPT = 400
_MOST_SORTS_EXPLAINED = 6


class Loss(NamedTuple):
    domain: Named
    trees: frozenset[int]
    is_zone: bool


class Verdict(NamedTuple):
    lost: Sequence[Workload]
    stranded: Sequence[Workload] = ()
    hosts: Collection[int] = ()
    """Where the others would start."""
    limited_by: Sequence[str] = ()
    exact: bool = True
    is_rough: bool = False
    """It is certain that some are stranded, but a `thorough` test may strand fewer."""


def plan_survival(
    index: Index, residents: Residents, budget: Budget, each: str, member_of: tuple[str, ...]
) -> Survival:
    """`each` is `host` or a kind of aggregate. `member_of` narrows which are tested."""
    planner = Planner(index, residents, PlanOptions(), budget)
    losses, survivor, found = losses_of(planner, each, member_of), Survivor(planner), []
    survivor.read(losses)
    verdicts = {loss: survivor.test(loss) for loss in losses}
    # Verdicts come before counts, which take a solver. That does best where there are few.
    rough = sorted(
        (x for x in losses if verdicts[x].is_rough), key=lambda x: -len(verdicts[x].lost)
    )
    while rough and not budget.spent:
        first, second = verdicts[rough[-1]], survivor.test(rough[-1], thorough=True)
        if not budget.spent:
            better = min(second, first, key=lambda verdict: len(verdict.stranded))
            verdicts[rough.pop()] = better._replace(exact=True)
    for loss, (lost, stranded, _, limited_by, exact, _) in verdicts.items():
        unknown = {each for w in lost for each in planner.rules.unknown(w, Method.EVACUATE)}
        counts = len(lost), len(stranded)
        found.append(Domain(*loss.domain, *counts, limited_by, exact, sorted(unknown)))
    found.sort(key=lambda domain: (-domain.stranded, domain.name or "", domain.uuid))
    truncated = bool(rough) or not all(domain.exact for domain in found)
    return Survival(found, truncated, index.facts.synced_at)


def losses_of(planner: Planner, each: str, member_of: tuple[str, ...] = ()) -> list[Loss]:
    index = planner.cloud.index
    wanted = selected(index, Selection(member_of=member_of), "member_of")
    if each == "host":
        return [Loss(planner.named(t), frozenset([t]), False) for t in wanted.nonzero()[0].tolist()]
    return [
        Loss(Named(area.uuid, area.name), frozenset(trees.nonzero()[0].tolist()), each == ZONE)
        for area, trees in hosts_by_area(index, each)
        if (trees & wanted).any()
    ]


class _Place(NamedTuple):
    """An offer in the cloud as it is."""

    tree: int
    trees: frozenset[int]
    """All that it takes from."""
    amounts: list[tuple[Hashable, int, int]]
    """For each provider and class, what it takes and what is free."""


class _Places:
    """One place on each host for one sort of consumer, the emptiest first, found as needed."""

    def __init__(self, more: Iterator[_Place]) -> None:
        self.known: list[_Place] = []
        self._more = more

    def has(self, number: int) -> bool:
        while number >= len(self.known) and (place := next(self._more, None)):
            self.known.append(place)
        return number < len(self.known)


class _Offered:
    """What hosts offer one request.

    Zones, cells and projects make many sorts of consumer out of one request. They differ only in
    which hosts are open to them, so the hosts are ranked once, and each is solved once.
    """

    def __init__(self, placer: Placer, demand: Demand) -> None:
        self.sorts: list[Demand] = []
        self._cloud, self._budget = placer.cloud, placer.budget
        anywhere = placer.eligible(Demand(demand.variants))
        self._ranked = placer.ranking(demand).best_first(anywhere, 1)
        self._windows: list[Numbers] = []
        self._offers = [placer.offers(demand, variant) for variant in demand.variants]
        self._solved: list[dict[int, _Place | None]] = [{} for _ in demand.variants]

    def places(self, filters: Sequence[HostFilter]) -> Iterator[_Place]:
        for offers, solved in zip(self._offers, self._solved, strict=True):
            length, open_trees = _FIRST_HOSTS_SOLVED, self._open_to(filters)
            while trees := list(itertools.islice(open_trees, length)):
                self._solve(offers, [tree for tree in trees if tree not in solved], solved)
                yield from filter(None, map(solved.get, trees))
                length *= 2

    def _open_to(self, filters: Sequence[HostFilter]) -> Iterator[int]:
        """The best first."""
        for number in itertools.count():
            if number == len(self._windows):
                if (window := next(self._ranked, None)) is None:
                    return
                self._windows.append(window)
            trees = self._windows[number]
            self._budget.spend(_STEPS_PER_FILTER * len(filters))
            for each in filters:
                trees = trees[each.allows.take(trees)]
            yield from map(int, trees)

    def _solve(self, offers: Offers, trees: list[int], solved: dict[int, _Place | None]) -> None:
        cloud = self._cloud
        solved |= dict.fromkeys(trees)
        for offer in offers.one_each([np.array(trees)]) if trees else ():
            parts = Source(cloud, offer.allocations).parts
            amounts: list[tuple[Hashable, int, int]] = [
                ((part.row, name), amount, cloud.free_on(part.uuid, name))
                for part in parts
                for name, amount in part.amounts
            ]
            if cloud.slots is not None:
                amounts.append((offer.tree, 1, cloud.slots.item(offer.tree)))
            takes_from = frozenset([offer.tree, *(part.tree for part in parts)])
            solved[offer.tree] = _Place(offer.tree, takes_from, amounts)


class Survivor:
    """A search for each consumer of each host would take minutes in a large cloud.

    But nothing else moves, so the places that suit one sort of consumer are the same whichever
    host is lost. They are found once and handed out. A real search is made only if that fails.
    """

    def __init__(self, planner: Planner, off: Mask | None = None) -> None:
        """The hosts that are `off` take nobody. Of a plan's options, none matters here."""
        self._planner = planner = planner.fork(lossless=False)
        planner.options = PlanOptions()
        self._placer, self._rules = planner.placer(), MoveRules(planner.cloud, evacuating=True)
        self._on = () if off is None else (HostFilter("being off", ~off),)
        self._offered: dict[Hashable, _Offered] = {}
        self._places: dict[Demand, _Places] = {}
        self._lacking: dict[Demand, list[str]] = {}

    def read(self, losses: Sequence[Loss]) -> None:
        """All at once, which is quicker."""
        residents = self._planner.residents
        everyone = residents.on({tree for loss in losses for tree in loss.trees})
        residents.read_groups({each.rules.group for each in everyone if each.rules.group})
        # Reading and sorting the consumers is no hard work, and takes much of the time.
        self._planner.budget.grant(_STEPS_GRANTED_PER_CONSUMER * len(everyone))

    def is_easy(self, loss: Loss) -> bool:
        """True only if it is survived."""
        _, sorts, groups = self._lost(loss)
        return self._hand_out(list(zip(sorts, groups, strict=True)), loss.trees) is not None

    def test(self, loss: Loss, *, explain: bool = True, thorough: bool = False) -> Verdict:
        """If it is `thorough`, it counts the stranded as a drain would."""
        planner, source_of = self._planner, self._planner.residents.source
        if planner.budget.spent:
            lost = self._consumers(loss)
            return Verdict(lost, lost, exact=not lost)
        lost, sorts, groups = self._lost(loss)
        # One that has no place even in the empty plan, and owns nothing elsewhere, is stranded.
        stranded = [
            n
            for n, sort in enumerate(sorts)
            if not self._places_for(sort).has(0)
            and all(part.tree in loss.trees for part in source_of(lost[n]).parts)
        ]
        others, lacking = sorted(set(range(len(lost))).difference(stranded)), Counter[str]()
        for number in stranded if explain else ():
            if (sort := sorts[number]) not in self._lacking:
                self._lacking[sort] = self._lack_of(self._placer, sort)
            lacking.update(self._lacking[sort])
        is_certain = bool(stranded) and not planner.budget.spent
        hosts = self._hand_out([(sorts[n], groups[n]) for n in others], loss.trees)
        is_rough = False
        if hosts is None:
            demands = self._demands(loss, [(lost[n], groups[n]) for n in others])
            placer = planner.placer()
            is_certain |= thorough or self._sums_fall_short(demands)
            if is_certain and not thorough:
                # With the large ones first, a few of them could take the room of many.
                offers = in_turn(placer, demands, go_on=True, smallest_first=explain).offers
                is_rough = len(offers) < len(demands)
            else:
                offers, proven = place_most(placer, demands)
                is_certain |= proven and not planner.budget.spent
            for number, offer in offers.items():
                placer.take(demands[number], offer)
            hosts = {offer.tree for offer in offers.values()}
            left = [number for number in range(len(demands)) if number not in offers]
            stranded += (others[number] for number in left)
            commonest = Counter(demands[number] for number in left if explain)
            for demand, count in commonest.most_common(_MOST_SORTS_EXPLAINED):
                lacking.update(dict.fromkeys(self._lack_of(placer, demand), count))
        limited_by = [name for name, _ in lacking.most_common() if name]
        exact = is_certain or not stranded
        return Verdict(lost, [lost[n] for n in stranded], hosts, limited_by, exact, is_rough)

    def takers(self, workloads: Sequence[Workload], loss: Loss, among: Mask) -> Mask:
        """Those of these hosts that could take one of these consumers, were they empty."""
        source_of, found = self._planner.residents.source, np.zeros_like(among)
        sorts = Counter(self._rules.sort_of(w, source_of(w), loss.is_zone) for w in workloads)
        for sort, _ in sorts.most_common(_MOST_SORTS_EXPLAINED):
            found |= self._could_take(sort, among)
        found[list(loss.trees)] = False
        return found

    def _consumers(self, loss: Loss) -> list[Workload]:
        """The server of a migration has a place of its own, and nothing runs in promised room."""
        everyone = self._planner.residents.on(loss.trees)
        return [
            each for each in everyone if not (each.promised or each.consumer_type == MIGRATION_TYPE)
        ]

    def _lost(self, loss: Loss) -> tuple[list[Workload], list[Demand], list[GroupRules | None]]:
        planner, lost = self._planner, self._consumers(loss)
        planner.budget.spend(_STEPS_PER_CONSUMER * len(lost))
        groups = planner.group_rules(lost, are_lost=True)
        sorts = [self._rules.sort_of(w, planner.residents.source(w), loss.is_zone) for w in lost]
        return lost, sorts, [groups.get(each.uuid) for each in lost]

    def _demands(
        self, loss: Loss, consumers: Sequence[tuple[Workload, GroupRules | None]]
    ) -> list[Demand]:
        demands, shared = [], dict[Demand, Demand]()
        for workload, group in consumers:
            source = self._planner.residents.source(workload)
            demand = self._rules.demand(workload, source, loss.trees, loss.is_zone)
            demand = shared.setdefault(demand, with_group(demand, (self._on, ())))
            demands.append(with_group(demand, group))
        return demands

    def _sums_fall_short(self, demands: Sequence[Demand]) -> bool:
        """Whether some of these need more in all than the hosts that are open to them can give."""
        cloud, counts = self._placer.cloud, Counter(demands)
        needs = {demand: demand.needs() for demand in counts}
        names = sorted(
            {n for each in needs.values() for n in each if not cloud.sums(n).free_in_pools[0]}
        )
        sizes = np.array([[needs[demand][name] for name in names] for demand in counts], np.float64)
        free = np.array([cloud.sums(name).free for name in names]).reshape(len(names), -1)
        ungrouped = [dataclasses.replace(demand, groups=()) for demand in counts]
        open_to = np.array([self._placer.eligible(demand) for demand in ungrouped])
        times = np.array(list(counts.values()))
        # Each set of hosts that some sort is confined to is a case, and so are all together.
        cases = {each.tobytes(): each for each in (open_to.any(axis=0), *open_to)}
        for hosts in list(cases.values())[:_MOST_SORTS_KEPT]:
            confined = ~open_to[:, ~hosts].any(axis=1)
            for row, wanted in enumerate(sizes[confined].T):
                usable = free[row, hosts]
                # What is free of one class is of use only with enough of each of the others.
                for other, also in enumerate(sizes[confined].T):
                    if wanted.any() and also[wanted > 0].all():
                        ratio = (wanted[wanted > 0] / also[wanted > 0]).max()
                        usable = np.minimum(usable, np.ceil(free[other, hosts] * ratio))
                if usable.sum() < wanted @ times[confined]:
                    return True
        return False

    def _lack_of(self, placer: Placer, demand: Demand) -> list[str]:
        """What stops the nearest hosts, and each class that no host for it has enough of."""
        hosts = self._could_take(demand, np.ones_like(self._planner.destinations))
        needs = demand.needs().items() if hosts.any() else ()
        out = (name for name, n in needs if not (hosts & placer.cloud.with_room({name: n})).any())
        return list(dict.fromkeys([limiting_factor(placer, demand), *out]))

    def _could_take(self, demand: Demand, among: Mask) -> Mask:
        vacant = demand.view_of(self._placer.cloud.vacant())
        offers = Offers(vacant, demand.variants[-1], self._planner.budget)
        return offers.possible(among & demand.allowed(vacant))

    def _places_for(self, sort: Demand) -> _Places:
        if sort not in self._places:
            # Like consumers share their very variants, which `_rules` keeps alive.
            if (key := (id(sort.variants), *closed_pools(sort.filters))) not in self._offered:
                if len(self._offered) == _MOST_SORTS_KEPT:
                    for each in self._offered.pop(next(iter(self._offered))).sorts:
                        del self._places[each]
                self._offered[key] = _Offered(self._placer, sort)
            self._offered[key].sorts.append(sort)
            self._places[sort] = _Places(self._offered[key].places((*sort.filters, *self._on)))
        return self._places[sort]

    def _hand_out(
        self, consumers: Sequence[tuple[Demand, GroupRules | None]], lost: frozenset[int]
    ) -> set[int] | None:
        """The hosts, if each finds room at one of the known places."""
        taken: dict[Hashable, int] = {}
        full: Counter[Demand] = Counter()
        open_to: dict[Hashable, Openings] = {}
        hosts = set()
        for sort, rules in consumers:
            places, (filters, groups) = self._places_for(sort), rules or ((), ())
            for number in range(full[sort], full[sort] + _SPARE_PLACES_TRIED + len(lost)):
                if not places.has(number):
                    return None
                tree, trees, amounts = places.known[number]
                if not lost.isdisjoint(trees) or any(
                    taken.get(cell, 0) + amount > free for cell, amount, free in amounts
                ):
                    full[sort] += number == full[sort]
                elif all(f.allows[tree] for f in filters) and all(
                    open_to[group].mask[tree] for group in groups if group in open_to
                ):
                    break
            else:
                return None
            hosts.add(tree)
            for cell, amount, _ in amounts:
                taken[cell] = taken.get(cell, 0) + amount
            for group in groups:
                open_to[group] = (open_to.get(group) or group.openings).after(tree)
        return hosts
