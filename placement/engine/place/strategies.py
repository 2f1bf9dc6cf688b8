"""Strategies, which score hosts. To add one, write a `Scorer` and list it in `SCORERS`."""

import functools
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import Any, ClassVar, Protocol

import numpy as np

from placement.engine.arrays import Floats, Mask, Numbers
from placement.engine.filter.query import CompiledQuery
from placement.engine.place.waste.grid import Grid, of_usual_width
from placement.engine.place.waste.losses import Losses
from placement.engine.scenario import Scenario
from placement.model.claim import Strategy
from placement.model.limits import Budget

_WORST = 2.0

# One ranking tells apart so many hosts, and weighs so many that differ. The second figure of each
# line bounds the work, and so lowers the first where hosts are large or requests varied.
_HOSTS_COMPARED, _CELLS_COMPARED = 2048, 36_000
_HOSTS_WEIGHED, _CELLS_WEIGHED = 128, 300_000
# A search only draws up a list for a scheduler to choose from, and has a long reply to write. So
# it compares this share of those hosts, and does this share of that work.
_SHARE_OF_SEARCH = 0.25
_FEWEST_HOSTS = 4
# With more kinds of group and classes than this, filtering costs more than weighing a few hosts.
_MOST_SIMPLE = 16
# Losses within this share of the typical loss are as good as equal, and the fuller host wins.
_NEAR_TIE = 0.02
# Once only this share of a budget is left, it packs, so that weighing never causes a refusal.
_BUDGET_KEPT = 0.75
_GREATEST_LOSS = 1000
_PROVIDERS_PER_STEP = 8


class ProviderOrder(Enum):
    """Which of a host's providers a claim takes, where several would do."""

    RANDOM = auto()
    FIRST = auto()
    SCORED = auto()


class Scorer(Protocol):
    """A strategy, for one request in one scenario. It sees what is taken there later."""

    provider_order: ClassVar[ProviderOrder]

    def __init__(
        self, cloud: Scenario, amounts: Mapping[str, int], compiled: CompiledQuery, budget: Budget
    ) -> None: ...

    def scores(self, trees: Numbers) -> Floats:
        """Between -2 and 2; the lowest is the best. Only taking from a host may change its own."""

    def provider_scores(self, rows: Numbers) -> Floats:
        """The lowest is the best of its host. Ask after `scores` of that host."""


class Spread:
    """A host's fullness is its share in use, averaged over the request's classes that it has."""

    provider_order: ClassVar[ProviderOrder] = ProviderOrder.RANDOM
    _sign: ClassVar[int] = 1

    def __init__(
        self, cloud: Scenario, amounts: Mapping[str, int], compiled: CompiledQuery, budget: Budget
    ) -> None:
        self._cloud, self._classes = cloud, list(amounts)

    def scores(self, trees: Numbers) -> Floats:
        by_class = map(self._cloud.sums, self._classes)
        if len(trees) == 1:  # As after each member. Plain numbers are five times as quick.
            tree = trees.item()
            figures = ((s.capacity.item(tree), s.free.item(tree)) for s in by_class)
            return np.array([self._fullness(0.0, figures)])
        columns = ((s.capacity[trees], s.free[trees]) for s in by_class)
        return self._fullness(np.zeros(len(trees)), columns)

    def provider_scores(self, rows: Numbers) -> Floats:
        by_class = map(self._cloud.inventory, self._classes)
        figures = ((c.capacity.take(rows), c.used.take(rows)) for c in by_class)
        return self._fullness(
            np.zeros(len(rows)), ((total, total - used) for total, used in figures)
        )

    def _fullness(self, zero: Any, by_class: Iterable[tuple[Any, Any]]) -> Floats:
        """From capacity and what is free, as columns or as single numbers."""
        shares = counted = zero
        for capacity, free in by_class:
            shares = shares + (capacity - free) / _at_least_one(capacity)
            counted = counted + (capacity > 0)
        mean = self._sign * shares / _at_least_one(counted)
        fullness: Floats = mean * (counted > 0) + _WORST * (counted == 0)
        return fullness


def _at_least_one(number: Any) -> Any:
    return np.maximum(number, 1) if isinstance(number, np.ndarray) else max(number, 1)


class Pack(Spread):
    """It keeps to the first providers of a host, so that the others stay whole."""

    provider_order = ProviderOrder.FIRST
    _sign = -1


class LeastWaste:
    """Like hosts are weighed once. Where too many differ, the rest get the typical loss."""

    provider_order: ClassVar[ProviderOrder] = ProviderOrder.SCORED

    def __init__(
        self, cloud: Scenario, amounts: Mapping[str, int], compiled: CompiledQuery, budget: Budget
    ) -> None:
        self._cloud, self._compiled, self._budget = cloud, compiled, budget
        self._pack = Pack(cloud, amounts, compiled, budget)
        self._typical_loss: float | None = None
        self._chosen: Mask = np.zeros(len(cloud.forest.tree_of), dtype=np.bool_)
        self._weighed: Mask = np.zeros(len(cloud.forest.roots), dtype=np.bool_)

    @functools.cached_property
    def _losses(self) -> Losses:
        return Losses(self._cloud, self._compiled, self._budget)

    def scores(self, trees: Numbers) -> Floats:
        emptiness = np.minimum(1 + self._pack.scores(trees), 1)
        losses = np.full(len(self._weighed), np.nan)
        self._weighed[trees] = False
        if self._budget.left > _BUDGET_KEPT * self._budget.steps:
            self._weigh(trees, emptiness, losses)
        losses = losses.take(trees)
        if self._typical_loss is None:
            positive = np.sort(losses[(losses > 0) & (losses < np.inf)])
            self._typical_loss = float(positive[len(positive) // 2]) if len(positive) else 1.0
        relative = np.where(np.isnan(losses), 1 + _NEAR_TIE, losses / self._typical_loss)
        scores: Floats = -1 / (1 + np.minimum(relative, _GREATEST_LOSS) + _NEAR_TIE * emptiness)
        return scores

    def provider_scores(self, rows: Numbers) -> Floats:
        """The providers that gave a host its score come first, and elsewhere the fullest."""
        weighed = self._weighed.take(self._cloud.forest.tree_of.take(rows))
        scores = -self._chosen.take(rows).astype(np.float64)
        if not weighed.all():
            scores[~weighed] = self._pack.provider_scores(rows[~weighed])
        return scores

    def _weigh(self, trees: Numbers, emptiness: Floats, losses: Floats) -> None:
        """Fills in `losses`, by tree, for as many as the bounds allow."""
        usual = of_usual_width(self._cloud, trees)
        if not usual.any():
            return
        trees, emptiness = trees[usual], emptiness[usual]
        width = int(self._cloud.forest.reach_size.take(trees).max())
        cells = self._losses.cells_for(width) * (2 + width // 3)
        share = _SHARE_OF_SEARCH if self._compiled.query.limit else 1
        most = max(_FEWEST_HOSTS, min(_HOSTS_WEIGHED, int(share * _CELLS_WEIGHED / cells)))
        affordable = _CELLS_COMPARED / (width * len(self._losses.classes))
        most_compared = max(most, int(share * min(_HOSTS_COMPARED, affordable)))
        is_simple = len(self._compiled.kinds) + len(self._compiled.query.amounts) <= _MOST_SIMPLE
        compared = _shortlist(emptiness, most_compared if is_simple else most)
        grid, fitting, keys = self._compare(trees.take(compared))
        few_fit = len(fitting) < min(most, len(compared) // 8)
        if few_fit and is_simple and len(compared) < len(trees):
            # Few hosts suit this request, so all are looked through, as any strategy must.
            compared = np.arange(len(trees))
            grid, fitting, keys = self._compare(trees)
        losses[np.delete(grid.trees, fitting)] = np.inf
        if not len(fitting):
            return
        _, firsts, kind_of = np.unique(keys, return_index=True, return_inverse=True)
        examples = fitting.take(firsts)
        kinds = _shortlist(emptiness.take(compared.take(examples)), most)
        outcome = self._losses.on(grid.trees.take(examples.take(kinds)))

        place_of_kind = np.full(len(examples), -1)
        place_of_kind[kinds] = np.arange(len(kinds))
        places = place_of_kind.take(kind_of)
        hosts, places = fitting[places >= 0], places[places >= 0]
        losses[grid.trees.take(hosts)] = outcome.losses.take(places)
        self._weighed[grid.trees.take(hosts)] = True
        rows = grid.rows[: len(outcome.chosen)].take(hosts, axis=1)
        self._chosen[rows] = False
        self._chosen[rows[outcome.chosen[: len(rows)].take(places, axis=1)]] = True

    def _compare(self, trees: Numbers) -> tuple[Grid, Numbers, Numbers]:
        """The hosts of their grid that pass the filters, and a key that like hosts share."""
        grid, compiled = Grid(self._cloud, trees, self._losses.classes), self._compiled
        self._budget.spend(grid.rows.size * len(compiled.kinds) // _PROVIDERS_PER_STEP)
        passing = grid.hosts_with(compiled.on_root, ([trait] for trait in compiled.joint_traits))
        for kind, pick in enumerate(compiled.one_of_each_kind):
            wanted = compiled.kind_of_pick.count(kind) if compiled.isolate else 1
            passing &= np.count_nonzero(grid.serving(pick), axis=0) >= wanted
        fitting = passing.nonzero()[0]
        keys = grid.fingerprints(self._losses.likely.heeds_aggregates)
        return grid, fitting, keys.take(fitting)


def _shortlist(emptiness: Floats, most: int) -> Numbers:
    """Which to keep: the fullest for one half, and an even spread of the rest for the other."""
    if len(emptiness) <= most:
        return np.arange(len(emptiness))
    half = most // 2
    order = emptiness.argpartition(half)
    spread = np.linspace(half, len(order) - 1, most - half).astype(np.int64)
    return np.concatenate([order[:half], order.take(spread)])


SCORERS: dict[Strategy, type[Scorer]] = {
    Strategy.SPREAD: Spread,
    Strategy.PACK: Pack,
    Strategy.LEAST_WASTE: LeastWaste,
}
