"""Every way to put items into bins, one at a time, without trying every combination.

Plain backtracking takes factorial time to learn that nine items do not go into eight bins.
Two things prevent that here. A flow shows most hopeless states to be so at once. And a state
that failed is remembered without the identity of its items or of like bins.
"""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from placement.engine.solver.max_flow import can_flow
from placement.model.limits import Budget
from placement.model.packing import Item, Options, Packing, Problem

# After this much work without a result the search yields None, so that others get a turn.
_STEPS_PER_TURN = 5000
_MOST_UNITS = 8


def packings(problem: Problem, budget: Budget) -> Iterator[Packing | None]:
    """Yields None now and then while it is working. The caller watches the budget."""
    budget.spend(len(problem.items))
    if not (problem.room or problem.goal or problem.families):
        return itertools.product(*(item.options for item in problem.items))
    if not might_fit(problem.items, problem.room, budget):
        return iter(())
    return _Backtracker(problem, budget).run()


def might_fit(items: Sequence[Item], room: Sequence[Sequence[int]], budget: Budget) -> bool:
    """False only if the items cannot fit. Exact for one dimension and items of one size."""
    if _first_fit(items, room, budget):
        return True
    demands: dict[int, Counter[tuple[Options, int]]] = {}
    for (options, sizes), count in Counter(item[:2] for item in items).items():
        budget.spend(len(options))
        for dimension, size in sizes:
            options = tuple(target for target in options if room[dimension][target] >= size)
        if not options:
            return False
        for dimension, size in sizes:
            demands.setdefault(dimension, Counter())[options, size] += count
    return all(_might_fit_in(room[d], demand, budget) for d, demand in demands.items())


def _first_fit(items: Sequence[Item], room: Sequence[Sequence[int]], budget: Budget) -> bool:
    """Whether each item finds room in turn. Most do, and that is far cheaper than a flow."""
    left = [list(spaces) for spaces in room]
    budget.spend(len(items) + len(room))
    for options, sizes, _ in items:
        for target in options:
            for dimension, size in sizes:
                if left[dimension][target] < size:
                    break
            else:
                break
            budget.spend(1)
        else:
            return False
        for dimension, size in sizes:
            left[dimension][target] -= size
    return True


def _might_fit_in(
    room: Sequence[int], demand: Mapping[tuple[Options, int], int], budget: Budget
) -> bool:
    # An item of size s takes at least s // unit of the r // unit whole units that a bin has.
    sizes = {size for _, size in demand}
    # Any units give a sound test. Each costs a flow, so many sizes are only sampled.
    sampled = sorted(sizes)[:: math.ceil(len(sizes) / _MOST_UNITS)]
    for unit in {math.gcd(*sizes), *sampled, max(sizes)}:
        budget.spend(len(room) + len(demand))
        units: Counter[Options] = Counter()
        for (options, size), count in demand.items():
            units[options] += size // unit * count
        if not can_flow(units, [space // unit for space in room], budget):
            return False
    return True


class _Backtracker:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        given = problem.items
        budget.spend(3 * len(given))
        order = sorted(range(len(given)), key=lambda number: _difficulty(given[number]))
        self._depth_of = sorted(range(len(order)), key=order.__getitem__)
        self._items = [given[number] for number in order]
        self._room = [list(spaces) for spaces in problem.room]
        self._goal, self._families, self._budget = problem.goal, problem.families, budget
        self._in_any_order = problem.in_any_order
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
                    # Where options were left out, the same state might do with them.
                    if found == found_before and not self._in_any_order:
                        self._verdicts[self._state()] = False
                    self._undo()
            elif len(stack) == len(items):
                found += 1
                yield tuple(map(self._chosen.__getitem__, self._depth_of))
                pause_at = budget.left - _STEPS_PER_TURN
                self._undo()
            # Looking ahead costs more than it saves until there has been a dead end.
            elif not self._verdicts or self._might_complete():
                stack.append((self._options(), found))
            else:
                self._undo()

    def _options(self) -> Iterator[int]:
        """Of the next item. It may skip the bins that come before that of a like item."""
        depth = len(self._chosen)
        options = self._items[depth].options
        if self._in_any_order and self._items[depth] == self._items[depth - 1]:
            options = options[options.index(self._chosen[-1]) :]
        return iter(options)

    def _take_next(self, options: Iterator[int]) -> bool:
        depth, room = len(self._chosen), self._room
        _, sizes, covers = self._items[depth]
        needed = self._goal & ~(self._covered[-1] | self._coverable[depth + 1])
        for target in options:
            self._budget.spend(1)
            bits = covers.get(target, 0)
            if needed & ~bits or (self._families and self._family_is_taken(target)):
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

    def _family_is_taken(self, target: int) -> bool:
        family = self._families[target]
        return any(used != target and self._families[used] == family for used in self._chosen)

    def _might_complete(self) -> bool:
        state = self._state()
        if state not in self._verdicts:
            rest = self._items[len(self._chosen) :]
            self._budget.spend(len(rest) + 20)
            self._verdicts[state] = might_fit(rest, self._room, self._budget)
        return self._verdicts[state]

    def _state(self) -> Hashable:
        """Equal for two states if the remaining items fit in both or in neither."""
        depth = len(self._chosen)
        likeness = self._likeness_of_bins()[depth]
        dimensions = sorted({d for item in self._items[depth:] for d, _ in item.sizes})
        self._budget.spend(len(likeness) * (1 + len(dimensions)) // 2 + len(self._items) // 4 + 5)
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
                self._budget.spend(len(options))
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
