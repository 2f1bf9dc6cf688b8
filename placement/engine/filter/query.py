"""A query digested once: the providers to pick, and the rules between them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain

from placement.engine.filter import constraints
from placement.engine.filter.view import Constraint
from placement.model.query import Condition, Group, Query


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

        self.isolate = query.isolate and sum(bool(pick.suffix) for pick in self.picks) > 1
        self.subtrees = [
            [number for number, pick in enumerate(self.picks) if pick.suffix in suffixes]
            for suffixes in query.same_subtrees
            if len(suffixes) > 1
        ]
        """For each `same_subtree`, the numbers of its picks."""

    @property
    def one_of_each_kind(self) -> list[Pick]:
        return [self.picks[self.kind_of_pick.index(kind)] for kind in range(len(self.kinds))]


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
