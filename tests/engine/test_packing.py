"""The backtracker and its shortcuts against trying every combination."""

import functools
import itertools
import operator
from collections import Counter
from random import Random

import pytest

from placement.engine.solver.packing import might_fit, packings
from placement.engine.solver.subtrees import packings_in_subtrees
from placement.model.limits import Budget
from placement.model.packing import Item, Packing, Problem

PLENTY = 10**9


def tight_problem(rng: Random, bins: int) -> Problem:
    """There is about as much room as the items need, and both come in few kinds."""
    dimensions = range(rng.randint(1, 2))
    kinds = []
    for _ in range(rng.randint(2, 4)):
        options = tuple(b for b in range(bins) if rng.random() < 0.85) or (0,)
        sizes = tuple((d, rng.randint(1, 4)) for d in dimensions if rng.random() < 0.85)
        covers = {b: rng.randrange(4) for b in options if rng.random() < 0.4}
        kinds.append(Item(options, sizes, covers))
    items = rng.choices(kinds, k=rng.randint(3, 9 - bins))
    room = []
    for dimension in dimensions:
        needed = sum(size for item in items for d, size in item.sizes if d == dimension)
        room.append([needed // bins + rng.choice([0, 1, 1, 2]) for _ in range(bins)])
    families = [rng.randrange(bins) for _ in range(bins)] if rng.random() < 0.15 else ()
    return Problem(items, room, rng.choice([0, 0, 1, 3]), families)


def is_packing(problem: Problem, packing: Packing) -> bool:
    placed = list(zip(problem.items, packing, strict=True))
    loads: Counter[tuple[int, int]] = Counter()
    for item, target in placed:
        for dimension, size in item.sizes:
            loads[dimension, target] += size
    covered = functools.reduce(operator.or_, (item.covers.get(b, 0) for item, b in placed))
    families = {problem.families[b] if problem.families else b for b in packing}
    return (
        all(load <= problem.room[d][b] for (d, b), load in loads.items())
        and covered & problem.goal == problem.goal
        and len(families) == len(set(packing))
    )


def brute_force(problem: Problem) -> list[Packing]:
    everything = itertools.product(*(item.options for item in problem.items))
    return [packing for packing in everything if is_packing(problem, packing)]


def random_spans(rng: Random, bins: int) -> list[int]:
    """The size of each subtree of a random forest whose bins are numbered depth first."""
    if not bins:
        return []
    first = rng.randint(1, bins)
    return [first, *random_spans(rng, first - 1), *random_spans(rng, bins - first)]


def keeps_to_subtrees(packing: Packing, rules: list[list[int]], spans: list[int]) -> bool:
    taken = ([packing[number] for number in rule] for rule in rules)
    return all(max(bins) < min(bins) + spans[min(bins)] for bins in taken)


@pytest.mark.parametrize("seed", range(5))
def test_every_packing_is_found_once(seed: int) -> None:
    rng, outcomes = Random(seed), Counter()
    for _ in range(120):
        problem = tight_problem(rng, rng.randint(2, 4))
        expected = brute_force(problem)
        possible = might_fit(problem.items, problem.room, Budget(PLENTY))

        assert sorted(filter(None, packings(problem, Budget(PLENTY)))) == expected, problem
        assert possible or not expected, problem
        outcomes[possible, bool(expected)] += 1

    assert outcomes[True, True] > 10
    assert outcomes[True, False] > 5, "too few problems need backtracking to be refuted"


@pytest.mark.parametrize("seed", range(5))
def test_every_packing_that_keeps_to_subtrees_is_found_once(seed: int) -> None:
    rng, narrowed = Random(seed), 0
    for _ in range(60):
        bins = rng.randint(3, 5)
        problem, spans = tight_problem(rng, bins), random_spans(rng, bins)
        # Bins cover nothing but bits of the goal.
        problem = problem._replace(
            items=[
                item._replace(covers={b: bits & problem.goal for b, bits in item.covers.items()})
                for item in problem.items
            ],
            room=[[space + 2 for space in spaces] for spaces in problem.room],
        )
        numbers = range(len(problem.items))
        rules = [rng.sample(numbers, rng.randint(1, 3)) for _ in range(rng.randint(1, 3))]
        loose = brute_force(problem)
        expected = [packing for packing in loose if keeps_to_subtrees(packing, rules, spans)]

        found = packings_in_subtrees(problem, rules, spans, Budget(PLENTY))

        assert sorted(filter(None, found)) == expected, (problem, rules, spans)
        narrowed += 0 < len(expected) < len(loose)

    assert narrowed > 5


@pytest.mark.parametrize("spans", [[4, 3, 2, 1], [4, 2, 1, 1], [4, 3, 1, 1], [2, 1, 2, 1]])
def test_like_rules_that_share_items_are_not_taken_for_interchangeable(spans: list[int]) -> None:
    problem = Problem([Item((0, 1, 2, 3), ((0, 1),))] * 4, [[1, 1, 1, 1]])
    loose, pairs = brute_force(problem), map(list, itertools.combinations(range(4), 2))

    for rules in map(list, itertools.combinations(pairs, 3)):
        found = packings_in_subtrees(problem, rules, spans, Budget(PLENTY))

        expected = [packing for packing in loose if keeps_to_subtrees(packing, rules, spans)]
        assert sorted(filter(None, found)) == expected, rules


def test_the_flow_is_exact_for_items_of_one_size() -> None:
    rng = Random(0)
    for _ in range(200):
        sizes = ((0, rng.randint(1, 3)),)
        choices = (tuple(sorted(rng.sample(range(4), rng.randint(1, 3)))) for _ in range(5))
        problem = Problem(
            [Item(options, sizes) for options in choices], [[rng.randint(0, 5) for _ in range(4)]]
        )

        assert might_fit(problem.items, problem.room, Budget(PLENTY)) == bool(brute_force(problem))


@pytest.mark.parametrize(
    ("sizes", "space"),
    [([1] * 21, 1), ([2] * 21, 3), ([3] * 20 + [2], 4), ([4] * 14 + [3] * 13, 6)],
)
def test_like_items_that_cannot_fit_like_bins_are_refuted_in_few_steps(
    sizes: list[int], space: int
) -> None:
    problem = Problem([Item(tuple(range(20)), ((0, size),)) for size in sizes], [[space] * 20])
    budget = Budget(200_000)

    for packing in packings(problem, budget):
        assert packing is None
        assert not budget.spent

    assert not budget.spent
