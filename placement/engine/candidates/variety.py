"""Which hosts a limit keeps by default: of each sort in turn, the emptiest and the fullest.

A scheduler filters our candidates by their aggregates and traits, and then takes the emptiest or
the fullest. Whichever it does, the host that it would have chosen of all is then among them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from placement.engine.arrays import Mask, Numbers, any_by_owner, distinct, run_starts
from placement.engine.filter.constraints import InTree, Supplies
from placement.engine.filter.query import CompiledQuery
from placement.engine.filter.view import Constraint, View
from placement.engine.index.forest import Forest
from placement.engine.index.index import Index
from placement.engine.scenario import Scenario
from placement.engine.solver.cohorts import Cohort, CohortFinder
from placement.model.aggregates import PLACES
from placement.model.limits import Budget

# A host's key is its batch, its free room and its tree, in so many bits each. So one sort of
# plain integers, the quickest that NumPy has, puts each batch in order from fullest to emptiest.
_BITS = 21
_LOWEST = (1 << _BITS) - 1
_MOST_ROOM = _LOWEST - 1024  # The rest is for rounding.
_ROOM_AND_TREE = (1 << 2 * _BITS) - 1
_LOOKAHEAD_GROWTH = 2


@dataclass(frozen=True, slots=True)
class Sorts:
    """A sort of host has the same traits and aggregates, leaving out those such as racks.

    A *batch* is the hosts of one sort that stand in the same place, and a *family* is the sorts
    that differ only in traits. Numbers keep each family and sort together, and otherwise follow
    the oldest host, so all workers agree.
    """

    made_from: tuple[object, ...]
    batch_of_tree: Numbers
    family_of_batch: Numbers
    sort_of_batch: Numbers
    example_of_batch: Numbers
    keys: Numbers
    """By tree, with no room in them yet."""

    @classmethod
    def of(cls, index: Index) -> "Sorts":
        made_from = index.traits.version, index.aggregate_names
        known = _sorts.get(index.forest)
        if known is None or known.made_from != made_from:
            known = _sorts[index.forest] = cls._find(index, made_from)
        return known

    @classmethod
    def _find(cls, index: Index, made_from: tuple[object, ...]) -> "Sorts":
        places = {each.uuid for each in index.aggregate_names if each.kind in PLACES}
        numbers: dict[frozenset[str], int] = {}
        placeless = np.array(
            [numbers.setdefault(frozenset(s) - places, len(numbers)) for s in index.aggregates.sets]
        )
        traits, aggregates = index.traits.set_of_row, index.aggregates.set_of_row
        family = _oldest_alike(index, placeless.take(aggregates))
        sort = _oldest_alike(index, traits * len(numbers) + placeless.take(aggregates))
        batch = _oldest_alike(index, traits * len(placeless) + aggregates) if places else sort
        batches, batch_of_tree = np.unique(
            (family << _BITS | sort) << _BITS | batch, return_inverse=True
        )
        sorts = batches >> _BITS
        # Of equally empty hosts the oldest counts as the emptiest.
        keys = batch_of_tree << 2 * _BITS | _LOWEST - np.arange(len(batch))
        sort_of_batch, families = distinct(sorts).searchsorted(sorts), sorts >> _BITS
        return cls(made_from, batch_of_tree, families, sort_of_batch, batches & _LOWEST, keys)

    def count_extremes(self, trees: Numbers) -> int:
        """Two for each sort among these trees, or one if it has no second."""
        sizes = np.bincount(self.sort_of_batch.take(self.batch_of_tree.take(trees)))
        return int(np.minimum(sizes, 2).sum())


# A forest is replaced whenever a provider or its aggregates change.
_sorts: WeakKeyDictionary[Forest, Sorts] = WeakKeyDictionary()


def _oldest_alike(index: Index, by_row: Numbers) -> Numbers:
    """By tree, the first with the same number on its root, and the same ones on its other parts."""
    forest, rows = index.forest, index.forest.rows
    trees = forest.tree_of.take(rows)
    labels = by_row.take(rows) * 2 + (forest.roots.take(trees) == rows)
    kinds = distinct(labels)
    owners, own = np.divmod(distinct(trees * len(kinds) + kinds.searchsorted(labels)), len(kinds))
    # Sums of random 64-bit numbers stand for sets.
    chance = np.random.default_rng(0).integers(2**64, size=len(kinds), dtype=np.uint64)
    sums = np.add.reduceat(chance.take(own), run_starts(np.bincount(owners)))
    _, firsts, alike = np.unique(sums, return_index=True, return_inverse=True)
    return firsts.take(alike)


class Variety:
    """The hosts that may fit a query, in the order in which a limit keeps them."""

    def __init__(self, cloud: Scenario, compiled: CompiledQuery) -> None:
        self._cloud, self._amounts = cloud, compiled.query.amounts
        self._sorts = Sorts.of(cloud.index)
        self.possible = cloud.with_room(self._amounts)
        """By tree. It is true of all that fit, and of fewer others as they are tried."""
        suitable = _suit_labels(cloud, compiled, self._sorts.example_of_batch)
        if not suitable.all():
            self.possible &= suitable.take(self._sorts.batch_of_tree)

    def choose(
        self, finder: CohortFinder, wanted: int, steps: int
    ) -> tuple[Numbers, list[Cohort] | None]:
        """So many trees, or all that fit. With their cohorts, if those are at hand.

        A host that has room in all may still not fit, as when no one NUMA node has. The next of
        its batch then takes its turn. After so many `steps`, the rest are taken on trust.
        """
        budget, keys = finder.budget, self._ranked()
        kept_back, chosen = budget.left - steps, self._first(keys, wanted)
        cohorts = [cohort for window in finder.cohorts(chosen, wanted) for cohort in window]
        fits = np.zeros_like(self.possible)
        fits[chosen.take(_solved(cohorts, budget, kept_back))] = True
        if fits.take(chosen).all():
            return chosen, cohorts
        tried, lookahead = chosen[: finder.examined], wanted
        while budget.left > kept_back and not budget.spent:
            self.possible[tried] = fits.take(tried)
            keys = keys[self.possible.take(_tree_of(keys))]
            chosen = self._first(keys, wanted)
            if fits.take(chosen).all():
                break
            lookahead *= _LOOKAHEAD_GROWTH
            tried = self._first(keys, lookahead)
            tried = tried[~fits.take(tried)]
            fits[fitting(finder, tried, kept_back)] = True
            tried = tried[: finder.examined]
        return chosen, None

    def _ranked(self) -> Numbers:
        """The keys of the possible hosts, rising.

        Room is measured as Nova's weighers do: what is free of each class, beside the largest host.
        """
        room, part = np.zeros((2, len(self.possible)), dtype=np.float32)
        for name in self._amounts:
            sums = self._cloud.sums(name)
            weight = _MOST_ROOM / len(self._amounts) / max(sums.largest_capacity, 1)
            room += np.multiply(sums.free, weight, out=part)
        keys = room.astype(np.int64)
        keys <<= _BITS
        keys |= self._sorts.keys
        keys *= self.possible  # Far quicker than picking them out.
        keys.sort()
        return keys[keys.searchsorted(1) :]

    def _first(self, keys: Numbers, count: int) -> Numbers:
        """The trees whose turns come first, in that order."""
        if not len(keys):
            return keys
        starts = _run_starts_in(keys >> 2 * _BITS)
        ends, batches = np.append(starts[1:], len(keys)), keys.take(starts) >> 2 * _BITS
        emptiest, fullest = keys.take(ends - 1) & _ROOM_AND_TREE, keys.take(starts) & _ROOM_AND_TREE

        # Even a limit that is too small for the sorts shows each family, for aggregate filters.
        families = _run_starts_in(self._sorts.family_of_batch.take(batches))
        sorts = _run_starts_in(self._sorts.sort_of_batch.take(batches))
        turns = [
            _most(np.maximum.reduceat(emptiest, families), count),
            np.sort(np.minimum.reduceat(fullest, families)),
            _most(np.maximum.reduceat(emptiest, sorts), count),
        ]
        if len(sorts) < count:
            turns.append(np.sort(np.minimum.reduceat(fullest, sorts)))
            turns.append(_in_turn(keys, starts, ends, sorts, count))
        found = _tree_of(np.concatenate(turns))
        return found.take(np.sort(np.unique(found, return_index=True)[1])[:count])


def _most(values: Numbers, count: int) -> Numbers:
    return np.sort(values)[: -count - 1 : -1]


def _in_turn(keys: Numbers, starts: Numbers, ends: Numbers, sorts: Numbers, count: int) -> Numbers:
    """At least `count` keys, or all. Sorts take turns, and so do the batches within each.

    `starts` and `ends` are each batch's in `keys`, and `sorts` has each sort's first batch.
    """
    sort_of_batch = np.arange(len(sorts)).repeat(np.diff(sorts, append=len(starts)))
    taken = _depths(ends - starts, sort_of_batch, count)
    # From each batch: its emptiest, its fullest, its second emptiest, and so on.
    depth = np.arange(taken.sum()) - run_starts(taken).repeat(taken)
    is_fullest, inwards = depth & 1 == 1, depth >> 1
    places = np.where(is_fullest, starts.repeat(taken) + inwards, ends.repeat(taken) - 1 - inwards)
    found, turn = keys.take(places), depth
    merit = np.where(is_fullest, found, ~found) >> _BITS & _LOWEST
    if len(sorts) < len(starts):
        sizes = np.add.reduceat(taken, sorts)
        # A sort's first two turns are those of its own two extremes.
        room, depth = found & _ROOM_AND_TREE, depth + 2
        for first, extreme in ((1, np.minimum), (0, np.maximum)):
            depth[room == extreme.reduceat(room, run_starts(sizes)).repeat(sizes)] = first
        order = (sort_of_batch.repeat(taken) << _BITS | depth) << _BITS | merit
        order = order.argsort(kind="stable")
        found, merit = found.take(order), merit.take(order)
        turn = np.arange(len(found)) - run_starts(sizes).repeat(sizes)
    return found.take(np.sort((turn << _BITS | merit) << _BITS | np.arange(len(found))) & _LOWEST)


def _run_starts_in(rising: Numbers) -> Numbers:
    is_first = np.ones(len(rising), dtype=np.bool_)
    np.not_equal(rising[1:], rising[:-1], out=is_first[1:])
    return is_first.nonzero()[0]


def _tree_of(keys: Numbers) -> Numbers:
    return ~keys & _LOWEST


def _depths(sizes: Numbers, sorts: Numbers, count: int) -> Numbers:
    """By batch, enough hosts that the first `count` of all are among them."""
    of_sort = np.bincount(sorts, sizes)
    turns = -(-count // len(of_sort))
    while turns < count and np.minimum(of_sort, turns).sum() < count:
        turns += turns // 2 + 1
    needed = np.minimum(of_sort, turns)
    depths = np.maximum(-(-turns // np.bincount(sorts).take(sorts)), 2)
    while (is_short := np.bincount(sorts, taken := np.minimum(sizes, depths)) < needed).any():
        depths += depths * is_short.take(sorts) // 2
    return taken


def _suit_labels(cloud: Scenario, compiled: CompiledQuery, trees: Numbers) -> Mask:
    """Whether traits and aggregates allow each tree. That is the same for all of a batch."""

    def on_labels(constraints: Iterable[Constraint]) -> tuple[Constraint, ...]:
        return tuple(c for c in constraints if not isinstance(c, Supplies | InTree))

    suitable = View.of_roots(cloud, trees).admitted(on_labels(compiled.on_root))
    needs = {*map(on_labels, compiled.kinds), *((each,) for each in compiled.joint_traits)} - {()}
    if needs:
        owners, rows = cloud.forest.reach(trees)
        view = View(cloud, rows, trees.take(owners))
        for constraints in needs:
            suitable &= any_by_owner(view.admitted(constraints), owners, len(trees))
    return suitable


def fitting(finder: CohortFinder, trees: Numbers, kept_back: int = 0) -> Numbers:
    """Those that fit, of the first `finder.examined`. It stops when `kept_back` steps are left."""
    found = [trees[:0]]
    for window in finder.cohorts(trees, len(trees)):
        found.append(trees.take(_solved(window, finder.budget, kept_back)))
        if finder.budget.left <= kept_back:
            break
    return np.concatenate(found)


def _solved(cohorts: Iterable[Cohort], budget: Budget, kept_back: int) -> Numbers:
    """The positions of the trees that fit, or may: a hard one is left to the search."""
    positions = [
        each.positions
        for each in cohorts
        if budget.left <= kept_back
        or budget.spent
        or each.shape.solution(0) is not None
        or not each.shape.exhausted
    ]
    return np.concatenate([np.zeros(0, dtype=np.int64), *positions])
