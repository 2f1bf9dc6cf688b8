"""One way to put items of one dimension into bins that they nearly fill.

Placing item after item, as `packing` does, learns only at the end that it has left gaps which
nothing fills. So this fills bin after bin, and lets none waste more than there is to spare.
Like items are counted, not told apart, and sums that can be made are the bits of an integer.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from placement.engine.solver.packing import packings
from placement.model.limits import Budget
from placement.model.packing import Packing, Problem

Counts = tuple[int, ...]
"""By kind of item."""

_MOST_ROOM = 2**22
_MOST_KINDS = 200
_BITS_PER_STEP = 8000

_STEPS_PER_OPTION = 20


def suits(problem: Problem) -> bool:
    return (
        len(problem.room) == 1
        and len({item[:2] for item in problem.items}) <= _MOST_KINDS
        and max(_in_units(problem)[1], default=0) <= _MOST_ROOM
    )


def fill(problem: Problem, budget: Budget) -> Packing | None:
    """For a problem that it `suits`. None is proof of no way, unless the budget is spent."""
    sizes, room = _in_units(problem)
    alike = defaultdict(list)
    for number, item in enumerate(problem.items):
        alike[sizes[number], frozenset(item.options)].append(number)
    kinds = sorted(alike, key=lambda kind: -kind[0])
    bins = sorted(range(len(room)), key=room.__getitem__)
    filler = _Filler(
        [size for size, _ in kinds],
        [[target in options for _, options in kinds] for target in bins],
        [room[target] for target in bins],
        budget,
    )
    contents = filler.run(tuple(len(alike[kind]) for kind in kinds))
    if contents is None:
        return None
    packing = [0] * len(sizes)
    for target, counts in zip(bins, contents, strict=False):
        for kind, count in zip(kinds, counts, strict=True):
            for _ in range(count):
                packing[alike[kind].pop()] = target
    return tuple(packing)


def _in_units(problem: Problem) -> tuple[list[int], list[int]]:
    """The sizes and the room, in the largest unit that divides every size."""
    sizes = [item.sizes[0][1] for item in problem.items]
    unit, total = math.gcd(*sizes), sum(sizes)
    return [size // unit for size in sizes], [min(r, total) // unit for r in problem.room[0]]


class _Filler:
    def __init__(
        self, sizes: list[int], allowed: list[list[bool]], room: list[int], budget: Budget
    ) -> None:
        self._sizes, self._allowed, self._room, self._budget = sizes, allowed, room, budget

    def run(self, counts: Counts) -> list[Counts] | None:
        """What each bin gets, up to the last that is needed."""
        tried: set[tuple[int, Counts]] = set()
        stack = [(counts, self._contents(0, counts))]
        chosen: list[Counts] = []
        while stack and not self._budget.spent:
            left, choices = stack[-1]
            del chosen[len(stack) - 1 :]
            if (taken := next(choices, None)) is None:
                stack.pop()
                continue
            chosen.append(taken)
            rest = tuple(had - count for had, count in zip(left, taken, strict=True))
            if not any(rest):
                return chosen
            if (len(stack), rest) not in tried:
                tried.add((len(stack), rest))
                stack.append((rest, self._contents(len(stack), rest)))
        return None

    def _contents(self, target: int, left: Counts) -> Iterator[Counts]:
        """Each way to fill this bin that leaves no more than the later ones could take."""
        if target == len(self._room):
            return
        sizes, budget, room = self._sizes, self._budget, self._room[target]
        later = self._room[target + 1 :]
        budget.spend(len(later) + 4 * len(sizes) + 10)
        sums = self._sums(left, self._room[-1])[0]
        usable = {space: _up_to(sums, space).bit_length() - 1 for space in set(later)}
        total = sum(size * count for size, count in zip(sizes, left, strict=True))
        least = total - sum(usable[space] for space in later)
        stock = [count * ok for count, ok in zip(left, self._allowed[target], strict=True)]
        sums_from, share = self._sums(stock, room), room / max(room + sum(later), 1)

        def complete(taken: Counts, load: int, floor: int) -> Iterator[Counts]:
            kind, lacking = len(taken), max(floor - load, 0)
            budget.spend(3 + room // _BITS_PER_STEP)
            if budget.spent or not _up_to(sums_from[kind], room - load) >> lacking:
                return
            if kind == len(sizes):
                yield taken
                return
            size, have = sizes[kind], stock[kind]
            # A fair share of each kind leaves the later bins the most ways to come out even.
            counts = range(min(have, (room - load) // size), -1, -1)
            for count in sorted(counts, key=lambda count: abs(count - have * share - 0.25)):
                # It never helps to leave a gap that one more of these would fit.
                tight = max(floor, room - size + 1) if count < have else floor
                yield from complete((*taken, count), load + count * size, tight)

        yield from complete((), 0, least)

    def _sums(self, counts: Sequence[int], most: int) -> list[int]:
        """By kind, a bit for each sum that it and the later kinds can make."""
        found = [1]
        for size, count in zip(reversed(self._sizes), reversed(counts), strict=True):
            sums, batch, count = found[-1], 1, min(count, most // size)
            while batch := min(batch, count):
                self._budget.spend(1 + most // _BITS_PER_STEP)
                sums = _up_to(sums | sums << size * batch, most)
                count, batch = count - batch, 2 * batch
            found.append(sums)
        return found[::-1]


def _up_to(sums: int, most: int) -> int:
    return sums & ((2 << most) - 1)


def find_packing(problem: Problem, budget: Budget) -> Packing | None:
    """By whichever method suits. None proves that there is no way, unless the budget is spent."""
    if not suits(problem):
        return _item_by_item(problem, budget)
    # This goes first because it gives each item the earliest of its options that it can have.
    steps = _STEPS_PER_OPTION * sum(len(item.options) for item in problem.items)
    share = budget.share(min(steps, budget.left // 2))
    packing = _item_by_item(problem, share)
    return fill(problem, budget) if packing is None and share.spent else packing


def _item_by_item(problem: Problem, budget: Budget) -> Packing | None:
    for packing in packings(problem, budget):
        if packing is not None or budget.spent:
            return packing
    return None
