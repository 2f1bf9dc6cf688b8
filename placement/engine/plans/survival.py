"""If a host or an aggregate were lost, could all its consumers start elsewhere?"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from placement.engine.index.areas import hosts_by_area
from placement.engine.index.hosts import selected
from placement.engine.index.index import Index
from placement.engine.place.attempts import place_most
from placement.engine.place.demand import Demand
from placement.engine.place.moves import MoveRules, with_group
from placement.engine.place.no_fit import limiting_factor
from placement.engine.place.placer import Placer
from placement.engine.place.source import Source
from placement.engine.plans.planner import Planner, each_once
from placement.engine.rules.groups import GroupRules, Openings
from placement.model.aggregates import ZONE
from placement.model.budget import Budget
from placement.model.consumer import MIGRATION_TYPE
from placement.model.plan import Domain, Named, PlanOptions, Residents, Survival
from placement.model.rules import Workload
from placement.model.selection import Selection

_STEPS_PER_CONSUMER, _STEPS_GRANTED_PER_CONSUMER = 30, 10
_SPARE_PLACES_TRIED = 200
# Each sort's search keeps several columns as long as the cloud.
_MOST_SORTS_KEPT = 400


def plan_survival(
    index: Index, residents: Residents, budget: Budget, each: str, member_of: tuple[str, ...]
) -> Survival:
    """`each` is `host` or a kind of aggregate. `member_of` narrows which are tested."""
    planner = Planner(index, residents, PlanOptions(), budget)
    domains = list(_domains(planner, each, Selection(member_of=member_of)))
    on_tree = planner.residents({tree for _, trees in domains for tree in trees})
    planner.read_groups(
        {w.rules.group.name for ws in on_tree.values() for w in ws if w.rules.group}
    )
    # Reading and sorting the consumers is no hard work, and takes much of the time.
    budget.grant(_STEPS_GRANTED_PER_CONSUMER * sum(map(len, on_tree.values())))
    tester, found = _Tester(planner), []
    for domain, trees in domains:
        lost = each_once({tree: on_tree[tree] for tree in trees})
        # The server of a migration has a place of its own.
        lost = [workload for workload in lost if workload.consumer_type != MIGRATION_TYPE]
        stranded, limited_by, exact = tester.test(lost, trees, each == ZONE)
        found.append(Domain(domain.uuid, domain.name, len(lost), stranded, limited_by, exact))
    found.sort(key=lambda domain: (-domain.stranded, domain.name or "", domain.uuid))
    return Survival(found, truncated=not all(domain.exact for domain in found))


def _domains(
    planner: Planner, each: str, among: Selection
) -> Iterator[tuple[Named, frozenset[int]]]:
    index = planner.cloud.index
    wanted = selected(index, among, "member_of")
    if each == "host":
        for tree in wanted.nonzero()[0].tolist():
            yield planner.named(tree), frozenset([tree])
        return
    for area, trees in hosts_by_area(index, each):
        if (trees & wanted).any():
            yield Named(area.uuid, area.name), frozenset(trees.nonzero()[0].tolist())


class _Place(NamedTuple):
    """An offer in the cloud as it is."""

    tree: int
    trees: frozenset[int]
    """All that it takes from."""
    amounts: list[tuple[Hashable, int, int]]
    """For each provider and class, what it takes and what is free."""


class _Places:
    """One place on each host for one sort of consumer, the emptiest first, found as needed."""

    def __init__(self, placer: Placer, demand: Demand) -> None:
        self.known: list[_Place] = []
        self._more = self._find(placer, demand)

    def has(self, number: int) -> bool:
        while number >= len(self.known) and (place := next(self._more, None)):
            self.known.append(place)
        return number < len(self.known)

    @staticmethod
    def _find(placer: Placer, demand: Demand) -> Iterator[_Place]:
        cloud = placer.cloud
        for variant in demand.variants:
            windows = placer.ranking(demand).best_first(placer.eligible(demand), 1)
            for offer in placer.offers(demand, variant).one_each(windows):
                source = Source(cloud, offer.allocations)
                amounts: list[tuple[Hashable, int, int]] = [
                    ((part.row, name), amount, cloud.free_on(part.uuid, name))
                    for part in source.parts
                    for name, amount in part.amounts
                ]
                trees = frozenset([offer.tree, *(part.tree for part in source.parts)])
                yield _Place(offer.tree, trees, amounts)


class _Tester:
    """A search for each consumer of each host would take minutes in a large cloud.

    But nothing else moves, so the places that suit one sort of consumer are the same whichever
    host is lost. They are found once and handed out. A real search is made only if that fails.
    """

    def __init__(self, planner: Planner) -> None:
        self._planner, self._placer = planner, planner.placer()
        self._rules = MoveRules(planner.cloud, evacuating=True)
        self._places: dict[Demand, _Places] = {}
        self._lacking: dict[Demand, str] = {}

    def test(
        self, lost: Sequence[Workload], trees: frozenset[int], lost_zone: bool
    ) -> tuple[int, list[str], bool]:
        """How many are stranded, what they lack, and whether that is certain."""
        planner = self._planner
        if lost and planner.budget.spent:
            return len(lost), [], False
        planner.budget.spend(_STEPS_PER_CONSUMER * len(lost))
        sources = [Source(planner.cloud, workload.allocations) for workload in lost]
        groups = planner.group_rules(lost, are_lost=True)
        sorts = [self._rules.sort_of(*each, lost_zone) for each in zip(lost, sources, strict=True)]

        def demand(n: int) -> Demand:
            ungrouped = self._rules.demand(lost[n], sources[n], trees, lost_zone)
            return with_group(ungrouped, groups.get(lost[n].uuid))

        # One that has no place even in the empty plan, and owns nothing elsewhere, is stranded.
        hopeless = [
            n
            for n, sort in enumerate(sorts)
            if not self._places_for(sort).has(0) and all(p.tree in trees for p in sources[n].parts)
        ]
        others = sorted(set(range(len(lost))).difference(hopeless))
        lacking = Counter(self._lack_of(sorts[n]) for n in hopeless)
        stranded, proven = len(hopeless), True
        if not self._hand_out([(sorts[n], groups.get(lost[n].uuid)) for n in others], trees):
            demands, placer = list(map(demand, others)), self._placer.fork()
            offers, proven = place_most(placer, demands)
            for number, offer in offers.items():
                placer.take(demands[number], offer)
            left = Counter(each for number, each in enumerate(demands) if number not in offers)
            for each, count in left.most_common(3):
                lacking[limiting_factor(placer, each)] += count
            stranded += left.total()
        exact = not stranded or (proven and not planner.budget.spent)
        return stranded, [name for name, _ in lacking.most_common() if name], exact

    def _places_for(self, sort: Demand) -> _Places:
        if sort not in self._places:
            if len(self._places) == _MOST_SORTS_KEPT:
                del self._places[next(iter(self._places))]
            self._places[sort] = _Places(self._placer, sort)
        return self._places[sort]

    def _lack_of(self, sort: Demand) -> str:
        if sort not in self._lacking:
            self._lacking[sort] = limiting_factor(self._placer, sort)
        return self._lacking[sort]

    def _hand_out(
        self, consumers: Sequence[tuple[Demand, GroupRules | None]], lost: frozenset[int]
    ) -> bool:
        """True if each finds room at one of the known places."""
        taken: dict[Hashable, int] = {}
        full: Counter[Demand] = Counter()
        open_to: dict[Hashable, Openings] = {}
        for sort, rules in consumers:
            places, (filters, groups) = self._places_for(sort), rules or ((), ())
            for number in range(full[sort], full[sort] + _SPARE_PLACES_TRIED + len(lost)):
                if not places.has(number):
                    return False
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
                return False
            for cell, amount, _ in amounts:
                taken[cell] = taken.get(cell, 0) + amount
            for group in groups:
                open_to[group] = (open_to.get(group) or group.openings).after(tree)
        return True
