"""A query digested once: the providers to pick, and the rules between them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from placement.engine.arrays import Numbers
from placement.engine.filter import constraints
from placement.engine.filter.view import Constraint
from placement.model.inventory import MAX_AMOUNT
from placement.model.queries.query import Condition, Group, Query

_MOST_SUBSET_SUMS = 1024


@dataclass(frozen=True, slots=True)
class Pick:
    """One provider to choose: for a suffixed group, or for one class of the unsuffixed one."""

    suffix: str
    resources: Mapping[str, int]
    constraints: tuple[Constraint, ...]


Extra = Mapping[int, tuple[Constraint, ...]]
"""By a pick's number, constraints that no query can state, such as keeping a pool."""


class CompiledQuery:
    def __init__(self, query: Query, extra: Extra | None = None) -> None:
        self.query = query
        self.picks = [pick for group in query.groups for pick in _picks(group)]
        for number, more in (extra or {}).items():
            pick = self.picks[number]
            self.picks[number] = replace(pick, constraints=(*pick.constraints, *more))

        numbers: dict[tuple[Constraint, ...], int] = {}
        self.kind_of_pick = [numbers.setdefault(p.constraints, len(numbers)) for p in self.picks]
        self.kinds = list(numbers)
        """The distinct sets of constraints. Picks of one kind are filtered once."""
        self.checks = sum(map(constraints.checks_in, chain.from_iterable(self.kinds)))
        """How many columns that takes."""

        unsuffixed = next((group for group in query.groups if not group.suffix), Group())
        self.on_root = (
            *constraints.on_root_location(unsuffixed),
            *constraints.on_traits(query.root_traits),
        )
        self.joint_traits = tuple(map(constraints.HasTrait, unsuffixed.traits.clauses))
        """Each must hold for at least one provider of the unsuffixed group."""

        totals = query.amounts
        askers = Counter(name for pick in self.picks for name in pick.resources)
        self.contested = {name: totals[name] for name in totals if askers[name] > 1}
        """The classes that several picks ask for, with their sums."""

        self._sums: dict[str, Numbers | None] = {}

        self.isolate = query.isolate and sum(bool(pick.suffix) for pick in self.picks) > 1
        self.subtrees = [
            [number for number, pick in enumerate(self.picks) if pick.suffix in suffixes]
            for suffixes in query.same_subtrees
            if len(suffixes) > 1
        ]
        """For each `same_subtree`, the numbers of its picks."""

    def usable_room(self, name: str, room: Numbers) -> Numbers:
        """The most of a contested class that some of the picks could take from each provider.

        Providers that differ only in what no picks could fill then fall into one cohort.
        """
        if name not in self._sums:
            self._sums[name] = _subset_sums([p.resources.get(name, 0) for p in self.picks])
        if (sums := self._sums[name]) is None:
            return np.minimum(room, min(self.contested[name], MAX_AMOUNT))
        return sums.take(sums.searchsorted(room, "right") - 1)

    @property
    def one_of_each_kind(self) -> list[Pick]:
        return [self.picks[self.kind_of_pick.index(kind)] for kind in range(len(self.kinds))]


def _subset_sums(amounts: Sequence[int]) -> Numbers | None:
    """Rising, up to the most that one allocation can be. None if they are too many to list."""
    sums = {0}
    for amount in filter(None, amounts):
        sums.update([each + amount for each in sums if each + amount <= MAX_AMOUNT])
        if len(sums) > _MOST_SUBSET_SUMS:
            return None
    return np.array(sorted(sums))


def _picks(group: Group) -> Iterator[Pick]:
    if group.suffix:
        yield Pick(group.suffix, group.resources, tuple(constraints.on_sole_provider(group)))
        return
    on_each = (
        *constraints.on_location(group, or_root=True),
        *constraints.on_traits(Condition(forbidden=group.traits.forbidden)),
    )
    for name, amount in group.resources.items():
        yield Pick("", {name: amount}, (*on_each, constraints.Supplies(name, amount)))
