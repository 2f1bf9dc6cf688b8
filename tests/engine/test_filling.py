"""Filling bin after bin agrees with trying every combination."""

import itertools
import random
from collections import Counter

from placement.engine.solver import filling
from placement.model.limits import Budget
from placement.model.packing import Item, Problem


def fits(problem: Problem, packing: tuple[int, ...]) -> bool:
    left = list(problem.room[0])
    for item, target in zip(problem.items, packing, strict=True):
        left[target] -= item.sizes[0][1]
        if target not in item.options or left[target] < 0:
            return False
    return True


def test_a_packing_is_found_exactly_when_there_is_one() -> None:
    rng, verdicts = random.Random(1), Counter()
    for _ in range(400):
        unit, items = rng.choice([1, 512]), []
        for _ in range(rng.randint(1, 6)):
            options = tuple(rng.sample(range(3), rng.choice([1, 2, 3, 3, 3])))
            items.append(Item(options, ((0, unit * rng.randint(1, 7)),)))
        problem = Problem(items, [[rng.randint(0, 13 * unit) for _ in range(3)]])
        every = itertools.product(*(item.options for item in items))

        packing = filling.fill(problem, Budget(10**6))

        assert (packing is not None) == any(fits(problem, each) for each in every), problem
        assert packing is None or fits(problem, packing)
        verdicts[packing is None] += 1
    assert min(verdicts[True], verdicts[False]) > 100


def test_amounts_too_large_to_count_in_bits_are_left_to_the_other_search() -> None:
    items = [Item((0,), ((0, size),)) for size in (2**31 - 1, 2**31 - 2)]

    assert not filling.suits(Problem(items, [[2**62]]))
