"""The solutions for one shape of tree: its providers are the bins, and the picks are the items.

A cloud has few shapes, and is asked for few flavors. So a worker remembers the first solutions of
each, with the steps that they took. They cost a later request those same steps, and so its answer
does not depend on what was asked before.
"""

import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placement.engine.filter.query import CompiledQuery
from placement.engine.solver.packing import packings
from placement.engine.solver.subtrees import packings_in_subtrees
from placement.model.limits import Budget
from placement.model.packing import Item, Packing, Problem

Facts = NDArray[np.int32]
"""A row for each bin. Its columns say which kinds of pick it could serve, which joint traits it
has, its room in each contested class, and whether it is a pool. If the bins form trees, three more
give its number of descendants, its distance from its root, and the order in which to try them."""

# Together these keep what is remembered under about 10 MB.
_SHAPES_KEPT, _SOLUTIONS_KEPT, _MOST_PICKS, _MOST_FACTS = 1024, 32, 16, 256


class _PickOutline(NamedTuple):
    kind: int
    sizes: tuple[tuple[int, int], ...]
    is_unsuffixed: bool


class Outline(NamedTuple):
    """All that the solver knows of a query. Queries that differ in other ways share solutions."""

    picks: tuple[_PickOutline, ...]
    kinds: int
    joint_traits: int
    contested: int
    isolate: bool
    one_provider_per_tree: bool
    subtrees: tuple[tuple[int, ...], ...]
    in_any_order: bool = False
    """As for a `Problem`."""

    @classmethod
    def of(cls, compiled: CompiledQuery) -> "Outline":
        dimensions = {name: number for number, name in enumerate(compiled.contested)}
        picks = []
        for pick, kind in zip(compiled.picks, compiled.kind_of_pick, strict=True):
            sizes = [(dimensions[n], size) for n, size in pick.resources.items() if n in dimensions]
            # Isolation is one more dimension, in which each bin has room for one item.
            if compiled.isolate and pick.suffix:
                sizes.append((len(dimensions), 1))
            picks.append(_PickOutline(kind, tuple(sizes), not pick.suffix))
        return cls(
            tuple(picks),
            len(compiled.kinds),
            len(compiled.joint_traits),
            len(dimensions),
            compiled.isolate,
            compiled.query.one_provider_per_tree,
            tuple(map(tuple, compiled.subtrees)),
        )

    @property
    def bins_form_trees(self) -> bool:
        """Whether the solver must have each provider followed by its descendants."""
        return bool(self.subtrees) or self.one_provider_per_tree


class Shape:
    """Its solutions are found as they are asked for."""

    def __init__(
        self, outline: Outline, facts: Facts, budget: Budget, shuffler: Random | None
    ) -> None:
        self._outline, self._facts = outline, facts
        self._solver = _solve(outline, facts, budget, shuffler)
        if not shuffler and len(outline.picks) <= _MOST_PICKS and facts.size <= _MOST_FACTS:
            self._solver = _remembering((outline, facts.tobytes()), self._solver, budget)
        sharing = facts[:, outline.kinds + outline.joint_traits + outline.contested].tolist()
        self._sharing: Sequence[int] | None = sharing if any(sharing) else None
        self._solutions: list[Packing] = []
        self.exhausted = False

    @property
    def most_solutions(self) -> int:
        """As if no pick were in another's way."""
        options = self._facts[:, : self._outline.kinds].sum(axis=0).tolist()
        return math.prod(options[pick.kind] for pick in self._outline.picks)

    def solution(self, number: int) -> Packing | None:
        """Ask in order. None if there is no more (see `exhausted`), or if it needs more turns."""
        if number == len(self._solutions):
            try:
                packing = next(self._solver)
            except StopIteration:
                self.exhausted = True
                return None
            if packing is None:
                return None
            self._solutions.append(packing)
        return self._solutions[number]

    def uses_only_sharing_providers(self, packing: Packing) -> bool:
        return self._sharing is not None and all(map(self._sharing.__getitem__, packing))


def _solve(
    outline: Outline, facts: Facts, budget: Budget, shuffler: Random | None
) -> Iterator[Packing | None]:
    """A generator, so that a shape costs little until it is asked for a solution."""
    columns = iter(facts.T.tolist())
    budget.spend(3 * len(outline.picks) + facts.size // 16)
    bins = facts[:, -1].tolist() if outline.bins_form_trees else list(range(len(facts)))
    if shuffler:
        shuffler.shuffle(bins)
    options = [tuple(filter(next(columns).__getitem__, bins)) for _ in range(outline.kinds)]
    covers = dict.fromkeys(bins, 0)
    for bit in range(outline.joint_traits):
        for target in filter(next(columns).__getitem__, bins):
            covers[target] |= 1 << bit
    room = [next(columns) for _ in range(outline.contested)]
    next(columns)  # Which of the bins are pools does not matter here.
    spans, earlier_in_tree = next(columns, list[int]()), next(columns, list[int]())

    items = [
        Item(options[pick.kind], pick.sizes, covers if pick.is_unsuffixed else {})
        for pick in outline.picks
    ]
    if outline.isolate:
        room.append([1] * len(bins))
    families = []
    if outline.one_provider_per_tree and any(earlier_in_tree):
        families = [target - earlier for target, earlier in enumerate(earlier_in_tree)]

    problem = Problem(items, room, (1 << outline.joint_traits) - 1, families)
    if outline.subtrees:
        yield from packings_in_subtrees(problem, outline.subtrees, spans, budget)
    else:
        yield from packings(problem._replace(in_any_order=outline.in_any_order), budget)


class _Found(NamedTuple):
    steps: int
    packing: Packing | None
    """None where the solver found that there is no more."""


_Key = tuple[Outline, bytes]
# Threads share it, so an entry is replaced whole and never changed.
_remembered: dict[_Key, tuple[_Found, ...]] = {}


def _remembering(
    key: _Key, solver: Iterator[Packing | None], budget: Budget
) -> Iterator[Packing | None]:
    """What `solver` yields. It is started only if no request has got so far before."""
    known = _remembered.get(key, ())
    for number, (steps, packing) in enumerate(known):
        budget.spend(steps)
        if budget.spent:  # The solver may pause at the bound, so only it can say what comes next.
            budget.spend(-steps)
            known = known[:number]
            break
        if packing is None:
            return
        yield packing
    # The solver has to go over that ground itself, which must not be paid for twice.
    budget.spend(-sum(found.steps for found in known))
    for _ in known:
        next(filter(None, solver))
    while len(known) < _SOLUTIONS_KEPT:
        left = budget.left
        if (packing := next(solver, ())) is None:
            yield None
            break  # It has paused, which may depend on the budget.
        if len(_remembered) >= _SHAPES_KEPT:
            _remembered.clear()
        known = _remembered[key] = (*known, _Found(left - budget.left, packing or None))
        if not packing:
            return
        yield packing
    yield from solver
