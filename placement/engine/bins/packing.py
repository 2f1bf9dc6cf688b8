"""Every way to put items into bins, one at a time, without trying every combination.

Plain backtracking takes factorial time to learn that nine items do not go into eight bins.
Two things prevent that here. A flow shows most hopeless states to be so at once. And a state
that failed is remembered without the identity of its items or of like bins.
"""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from placement.engine.bins.matching import Options, can_flow
from placement.engine.budget import Budget

Packing = tuple[int, ...]
"""The bin of each item."""

# After this much work without a result the search yields None, so that others get a turn.
_STEPS_PER_TURN = 5000


class Item(NamedTuple):
    options: Options
    """The bins that could take it, were it alone."""
    sizes: tuple[tuple[int, int], ...] = ()
    """Its size in each dimension that it uses."""
    covers: Mapping[int, int] = {}
    """By bin, the bits of the goal that are met by putting it there."""


class Problem(NamedTuple):
    items: Sequence[Item]
    room: Sequence[Sequence[int]] = ()
    """By dimension, then bin."""
    goal: int = 0
    """Bits that the items must cover between them."""
    families: Sequence[int] = ()
    """By bin, if given. At most one bin of a family may be used."""


def packings(problem: Problem, budget: Budget) -> Iterator[Packing | None]:
    """Yields None now and then while it is working. The caller watches the budget."""
    budget.left -= len(problem.items)
    if not (problem.room or problem.goal or problem.families):
        return itertools.product(*(item.options for item in problem.items))
    if not might_fit(problem.items, problem.room, budget):
        return iter(())
    return _Backtracker(problem, budget).run()


def might_fit(items: Sequence[Item], room: Sequence[Sequence[int]], budget: Budget) -> bool:
    """False only if the items cannot fit. Exact for one dimension and items of one size."""
    demands: dict[int, Counter[tuple[Options, int]]] = {}
    for (options, sizes), count in Counter(item[:2] for item in items).items():
        budget.left -= len(options)
        for dimension, size in sizes:
            options = tuple(target for target in options if room[dimension][target] >= size)
        if not options:
            return False
        for dimension, size in sizes:
            demands.setdefault(dimension, Counter())[options, size] += count
    return all(_might_fit_in(room[d], demand, budget) for d, demand in demands.items())


def _might_fit_in(
    room: Sequence[int], demand: Mapping[tuple[Options, int], int], budget: Budget
) -> bool:
    # An item of size s takes at least s // unit of the r // unit whole units that a bin has.
    sizes = {size for _, size in demand}
    for unit in {math.gcd(*sizes), *sizes}:
        budget.left -= len(room)
        units: Counter[Options] = Counter()
        for (options, size), count in demand.items():
            units[options] += size // unit * count
        if not can_flow(units, [space // unit for space in room], budget):
            return False
    return True


class _Backtracker:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        given = problem.items
        order = sorted(range(len(given)), key=lambda number: _difficulty(given[number]))
        self._depth_of = sorted(range(len(order)), key=order.__getitem__)
        self._items = [given[number] for number in order]
        self._room = [list(spaces) for spaces in problem.room]
        self._goal, self._families, self._budget = problem.goal, problem.families, budget
        self._chosen: list[int] = []
        self._covered = [0]
        self._verdicts: dict[Hashable, bool] = {}
        self._likeness: list[dict[int, int]] = []
        self._coverable = [0] * (len(order) + 1)
        for depth in reversed(range(len(order))):
            self._coverable[depth] = self._coverable[depth + 1]
            for bits in self._items[depth].covers.values():
                self._coverable[depth] |= bits

    def run(self) -> Iterator[Packing | None]:
        items, budget, found = self._items, self._budget, 0
        if not items:
            yield ()
            return
        stack = [(iter(items[0].options), found)]
        pause_at = budget.left - _STEPS_PER_TURN
        while stack:
            if budget.left < pause_at:
                yield None
                pause_at = budget.left - _STEPS_PER_TURN
            options, found_before = stack[-1]
            if not self._take_next(options):
                stack.pop()
                if stack:
                    if found == found_before:
                        self._verdicts[self._state()] = False
                    self._undo()
            elif len(stack) == len(items):
                found += 1
                yield tuple(map(self._chosen.__getitem__, self._depth_of))
                pause_at = budget.left - _STEPS_PER_TURN
                self._undo()
            # Looking ahead costs more than it saves until there has been a dead end.
            elif not self._verdicts or self._has_hope():
                stack.append((iter(items[len(stack)].options), found))
            else:
                self._undo()

    def _take_next(self, options: Iterator[int]) -> bool:
        depth, room = len(self._chosen), self._room
        _, sizes, covers = self._items[depth]
        needed = self._goal & ~(self._covered[-1] | self._coverable[depth + 1])
        for target in options:
            self._budget.left -= 1
            bits = covers.get(target, 0)
            if needed & ~bits or (self._families and self._has_rival(target)):
                continue
            for dimension, size in sizes:
                if room[dimension][target] < size:
                    break
            else:
                for dimension, size in sizes:
                    room[dimension][target] -= size
                self._chosen.append(target)
                self._covered.append(self._covered[-1] | bits)
                return True
        return False

    def _undo(self) -> None:
        target = self._chosen.pop()
        self._covered.pop()
        for dimension, size in self._items[len(self._chosen)].sizes:
            self._room[dimension][target] += size

    def _has_rival(self, target: int) -> bool:
        family = self._families[target]
        return any(used != target and self._families[used] == family for used in self._chosen)

    def _has_hope(self) -> bool:
        state = self._state()
        if state not in self._verdicts:
            rest = self._items[len(self._chosen) :]
            self._budget.left -= len(rest) + 20
            self._verdicts[state] = might_fit(rest, self._room, self._budget)
        return self._verdicts[state]

    def _state(self) -> Hashable:
        """Equal for two states if the remaining items fit in both or in neither."""
        depth = len(self._chosen)
        likeness = self._likeness_of_bins()[depth]
        dimensions = sorted({d for item in self._items[depth:] for d, _ in item.sizes})
        self._budget.left -= len(likeness) * (1 + len(dimensions)) // 2 + len(self._items) // 4 + 5
        spaces = [map(self._room[dimension].__getitem__, likeness) for dimension in dimensions]
        if self._families:  # These tell like bins apart.
            return depth, self._covered[-1], frozenset(self._chosen), *map(tuple, spaces)
        return depth, self._covered[-1], *sorted(zip(likeness.values(), *spaces, strict=True))

    def _likeness_of_bins(self) -> list[dict[int, int]]:
        """By depth, a number for each bin that is equal if the remaining items treat them alike."""
        if not self._likeness:
            numbers: dict[tuple[int, int, int], int] = {}
            likeness: dict[int, int] = {}
            for depth in reversed(range(len(self._items))):
                options, _, covers = self._items[depth]
                self._budget.left -= len(options)
                likeness = dict(likeness)
                for target in options:
                    treatment = depth, likeness.get(target, -1), covers.get(target, 0)
                    likeness[target] = numbers.setdefault(treatment, len(numbers))
                self._likeness.append(likeness)
            self._likeness.reverse()
        return self._likeness


def _difficulty(item: Item) -> tuple[int, int]:
    """Sorts the item with the fewest options first, and then the largest."""
    return len(item.options), -sum(size for _, size in item.sizes)
