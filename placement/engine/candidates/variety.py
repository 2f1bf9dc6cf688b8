"""Which hosts a limit keeps by default: of each sort in turn, the emptiest and the fullest.

A scheduler filters our candidates by their aggregates and traits, and then takes the emptiest or
the fullest. Whichever it does, the host that it would have chosen of all is then among them.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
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

# A host's key is its free room and its tree, in so many bits each. With its batch above those, one
# sort of plain integers, the quickest that NumPy has, orders each batch from fullest to emptiest.
_BITS = 21
_LOWEST = (1 << _BITS) - 1
_MOST_ROOM = _LOWEST - 1024  # The rest is for rounding.
_ROOM_AND_TREE = (1 << 2 * _BITS) - 1
_LOOKAHEAD_GROWTH = 2
_MASKS_KEPT = 32

_Constraints = tuple[Constraint, ...]


@dataclass(frozen=True, slots=True)
class Sorts:
    """A sort of host has the same traits and aggregates, leaving out those such as racks.

    A *batch* is the hosts of one sort that stand in the same place, and a *family* is the sorts
    that differ only in traits. The batches of a sort have numbers in a row. Otherwise numbers
    follow the oldest host, so all workers agree.
    """

    made_from: tuple[object, ...]
    count: int
    families: int
    family_of_tree: Numbers
    sort_of_tree: Numbers
    batch_bits: Numbers
    """By tree, its batch, placed above the bits of its key."""
    age_of_tree: Numbers
    """The lowest bits of its key. Of equally empty hosts the oldest counts as the emptiest."""
    example_of_batch: Numbers
    _suiting: dict[object, Mask] = field(default_factory=dict)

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
        batches, batch_of_tree = np.unique(sort << _BITS | batch, return_inverse=True)
        families, sorts = distinct(family), distinct(sort)
        return cls(
            made_from,
            len(sorts),
            len(families),
            families.searchsorted(family),
            sorts.searchsorted(sort),
            batch_of_tree << 2 * _BITS,
            _LOWEST - np.arange(len(batch)),
            batches & _LOWEST,
        )

    def count_extremes(self, trees: Numbers) -> int:
        """Two for each sort among these trees, or one if it has no second."""
        return int(np.minimum(np.bincount(self.sort_of_tree.take(trees)), 2).sum())

    def suiting(self, cloud: Scenario, compiled: CompiledQuery) -> Mask:
        """By tree, whether traits and aggregates allow it. That is the same for all of a batch."""
        somewhere = [*map(_on_labels, compiled.kinds), *((each,) for each in compiled.joint_traits)]
        on_root, needs = _on_labels(compiled.on_root), frozenset(filter(None, somewhere))
        key = on_root, needs, cloud.index.room_traits
        if (suitable := self._suiting.get(key)) is None:
            by_batch = _suit_labels(cloud, on_root, needs, self.example_of_batch)
            suitable = by_batch.take(self.batch_bits >> 2 * _BITS)
            if len(self._suiting) >= _MASKS_KEPT:
                self._suiting.clear()
            self._suiting[key] = suitable
        return suitable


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
        self.possible &= self._sorts.suiting(cloud, compiled)

    def choose(
        self, finder: CohortFinder, wanted: int, steps: int
    ) -> tuple[Numbers, list[Cohort] | None]:
        """So many trees, or all that fit. With their cohorts, if those are at hand.

        A host that has room in all may still not fit, as when no one NUMA node has. The next of
        its batch then takes its turn. After so many `steps`, the rest are taken on trust.
        """
        budget, keys = finder.budget, self._keys()
        kept_back, chosen = budget.left - steps, self._first(keys, wanted)
        cohorts = [cohort for window in finder.cohorts(chosen, wanted) for cohort in window]
        solved = _solved(cohorts, budget, kept_back)
        if len(solved) == len(chosen):
            return chosen, cohorts
        fits = np.zeros_like(self.possible)
        fits[chosen.take(solved)] = True
        tried, lookahead = chosen[: finder.examined], wanted
        while budget.left > kept_back and not budget.spent:
            self.possible[tried] = fits.take(tried)
            keys *= self.possible
            chosen = self._first(keys, wanted)
            if fits.take(chosen).all():
                break
            lookahead *= _LOOKAHEAD_GROWTH
            tried = self._first(keys, lookahead)
            tried = tried[~fits.take(tried)]
            fits[fitting(finder, tried, kept_back)] = True
            tried = tried[: finder.examined]
        return chosen, None

    def _keys(self) -> Numbers:
        """By tree, and 0 where it is not possible. That is far quicker than picking the rest out.

        Room is measured as Nova's weighers do: what is free of each class, beside the largest host.
        """
        room = np.zeros(len(self.possible))
        for name in self._amounts:
            sums = self._cloud.sums(name)
            room += sums.free * (_MOST_ROOM / len(self._amounts) / max(sums.largest_capacity, 1))
        keys = room.astype(np.int64)
        keys <<= _BITS
        keys |= self._sorts.age_of_tree
        keys *= self.possible
        return keys

    def _first(self, keys: Numbers, count: int) -> Numbers:
        """The trees whose turns come first, in that order."""
        sorts, turns = self._sorts, keys[:0]
        if sorts.count >= count:
            turns = _emptiest(keys, sorts.sort_of_tree, sorts.count)
        if len(turns) >= count:  # No sort gets a second turn, so the hosts need no sorting.
            families = sorts.family_of_tree.take(_tree_of(turns))
            fullest = _fullest(keys, sorts.family_of_tree, sorts.families)
        else:
            turns = _in_turn(keys, sorts, count)
            families = sorts.family_of_tree.take(_tree_of(turns))
            fullest = _fullest(turns, families, sorts.families)
        # Even a limit that is too small for the sorts shows each family, for aggregate filters.
        emptiest = _emptiest(turns, families, sorts.families)
        found = _tree_of(np.concatenate([emptiest[:count], fullest[:count], turns[:count]]))
        return _without_repeats(found, len(keys))[:count]


def _emptiest(keys: Numbers, groups: Numbers, count: int) -> Numbers:
    """The greatest key of each of `count` groups that has any, falling."""
    greatest = np.zeros(count, dtype=np.int64)
    np.maximum.at(greatest, groups, keys)
    greatest.sort()
    return greatest[::-1][: np.count_nonzero(greatest)]


def _fullest(keys: Numbers, groups: Numbers, count: int) -> Numbers:
    """The least key of each, rising. Negating the bits turns the order round, and 0 stays 0."""
    return -_emptiest(-keys & _ROOM_AND_TREE, groups, count) & _ROOM_AND_TREE


def _without_repeats(trees: Numbers, count: int) -> Numbers:
    """Each where it first comes. All are below `count`."""
    places, first = np.arange(len(trees)), np.empty(count, dtype=np.int64)
    first[trees[::-1]] = places[::-1]
    return trees.compress(first.take(trees) == places)


def _in_turn(keys: Numbers, known: Sorts, count: int) -> Numbers:
    """At least `count` keys, or all, with each sort's two extremes among them.

    Sorts take turns, and so do the batches within each.
    """
    keys = (keys | known.batch_bits) * (keys > 0)
    keys.sort()
    if not len(keys := keys[keys.searchsorted(1) :]):
        return keys
    # Each batch is a run of the keys, and each sort a run of the batches.
    starts, ends = _runs_in(keys >> 2 * _BITS)
    sorts, sort_ends = _runs_in(known.sort_of_tree.take(_tree_of(keys.take(starts))))
    sort_of_batch = np.arange(len(sorts)).repeat(sort_ends - sorts)
    taken = _depths(ends - starts, sort_of_batch, count)
    # From each batch: its emptiest, its fullest, its second emptiest, and so on.
    depth = np.arange(taken.sum()) - run_starts(taken).repeat(taken)
    is_fullest, inwards = depth & 1 == 1, depth >> 1
    places = np.where(is_fullest, starts.repeat(taken) + inwards, ends.repeat(taken) - 1 - inwards)
    found, turn = keys.take(places) & _ROOM_AND_TREE, depth
    merit = np.where(is_fullest, found, ~found) >> _BITS & _LOWEST
    if len(sorts) < len(starts):
        sizes = np.add.reduceat(taken, sorts)
        # A sort's first two turns are those of its own two extremes.
        depth = depth + 2
        for first, extreme in ((1, np.minimum), (0, np.maximum)):
            depth[found == extreme.reduceat(found, run_starts(sizes)).repeat(sizes)] = first
        order = (sort_of_batch.repeat(taken) << _BITS | depth) << _BITS | merit
        order = order.argsort(kind="stable")
        found, merit = found.take(order), merit.take(order)
        turn = np.arange(len(found)) - run_starts(sizes).repeat(sizes)
    return found.take(np.sort((turn << _BITS | merit) << _BITS | np.arange(len(found))) & _LOWEST)


def _runs_in(rising: Numbers) -> tuple[Numbers, Numbers]:
    """Where each run of equal values starts, and where it ends."""
    is_edge = np.ones(len(rising) + 1, dtype=np.bool_)
    np.not_equal(rising[1:], rising[:-1], out=is_edge[1:-1])
    edges = is_edge.nonzero()[0]
    return edges[:-1], edges[1:]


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


def _on_labels(constraints: Iterable[Constraint]) -> _Constraints:
    return tuple([c for c in constraints if not isinstance(c, (Supplies, InTree))])


def _suit_labels(
    cloud: Scenario, on_root: _Constraints, needs: Collection[_Constraints], trees: Numbers
) -> Mask:
    """Whether each tree's root meets `on_root`, and some provider of it each of the `needs`."""
    suitable = View.of_roots(cloud, trees).admitted(on_root)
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
