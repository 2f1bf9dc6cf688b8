"""What a query demands of one provider. Each constraint works on whole columns.

One object both filters and explains, so the two cannot drift: `parts` gives the smallest
demands that a constraint is made of, each with the reason for which a host fails it.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.filter.view import Constraint, Parts, View
from placement.engine.index.inventory import InventoryColumns
from placement.model.explanation import Code, Reason
from placement.model.inventory import MAX_STORED_CAPACITY
from placement.model.queries.query import Condition, Group


@dataclass(frozen=True, slots=True)
class InTree:
    member: str

    def admits(self, view: View) -> Mask:
        tree = view.cloud.index.tree_with(self.member)
        return np.equal(view.home_trees, -1 if tree is None else tree)

    def parts(self) -> Parts:
        yield self, Reason(Code.NOT_IN_TREE, names=(self.member,))


@dataclass(frozen=True, slots=True)
class IsProvider:
    """No query can ask for this. A move does, to keep its pool."""

    row: int

    def admits(self, view: View) -> Mask:
        return np.equal(view.rows, self.row)

    def parts(self) -> Parts:
        yield self, Reason(Code.NOT_IN_TREE)


@dataclass(frozen=True, slots=True)
class InAggregates:
    """In one aggregate of each clause. With `or_root`, its root may be so in its stead."""

    clauses: tuple[frozenset[str], ...]
    or_root: bool = False

    def admits(self, view: View) -> Mask:
        admitted = self._met_by(view, view.rows)
        if self.or_root:
            roots = view.cloud.forest.roots.take(view.trees)
            admitted |= self._met_by(view, roots) & (view.home_trees == view.trees)
        return admitted

    def parts(self) -> Parts:
        for clause in self.clauses:
            reason = Reason(Code.NOT_IN_AGGREGATE, names=tuple(sorted(clause)))
            yield InAggregates((clause,), self.or_root), reason

    def _met_by(self, view: View, rows: Numbers) -> Mask:
        met = np.ones(len(rows), dtype=np.bool_)
        for clause in self.clauses:
            met &= view.cloud.aggregates.having_any(clause, rows)
        return met


@dataclass(frozen=True, slots=True)
class OutsideAggregates:
    aggregates: frozenset[str]

    def admits(self, view: View) -> Mask:
        return ~view.cloud.aggregates.having_any(self.aggregates, view.rows)

    def parts(self) -> Parts:
        for uuid in sorted(self.aggregates):
            reason = Reason(Code.FORBIDDEN_AGGREGATE, names=(uuid,))
            yield OutsideAggregates(frozenset([uuid])), reason


@dataclass(frozen=True, slots=True)
class HasTrait:
    any_of: frozenset[str]

    def admits(self, view: View) -> Mask:
        if not view.cloud.index.room_traits.isdisjoint(self.any_of):
            return np.ones(len(view.rows), dtype=np.bool_)
        return view.cloud.traits.having_any(self.any_of, view.rows)

    def parts(self) -> Parts:
        yield self, Reason(Code.MISSING_TRAIT, names=tuple(sorted(self.any_of)))


@dataclass(frozen=True, slots=True)
class HasAll:
    """A move asks this of a provider, to find one like that which it leaves."""

    traits: frozenset[str]
    aggregates: frozenset[str]

    def admits(self, view: View) -> Mask:
        lacking = view.cloud.traits.count_lacking(self.traits, view.rows)
        lacking += view.cloud.aggregates.count_lacking(self.aggregates, view.rows)
        return np.equal(lacking, 0)

    def parts(self) -> Parts:
        yield self, Reason(Code.MISSING_TRAIT, names=tuple(sorted(self.traits)))


@dataclass(frozen=True, slots=True)
class LacksTraits:
    traits: frozenset[str]

    def admits(self, view: View) -> Mask:
        return ~view.cloud.traits.having_any(self.traits, view.rows)

    def parts(self) -> Parts:
        for name in sorted(self.traits):
            yield LacksTraits(frozenset([name])), Reason(Code.FORBIDDEN_TRAIT, names=(name,))


@dataclass(frozen=True, slots=True)
class AmountConstraint:
    resource_class: str
    amount: int
    code: ClassVar[Code]

    @staticmethod
    def passes(have: InventoryColumns, amount: int) -> Mask:
        raise NotImplementedError

    def admits(self, view: View) -> Mask:
        return self.passes(view.inventory(self.resource_class), self.amount)

    def figures(self, view: View) -> Numbers:
        """What the amount is compared with."""
        figures: Numbers = getattr(view.inventory(self.resource_class), self.code)
        return figures

    def parts(self) -> Parts:
        yield self, Reason(self.code, names=(self.resource_class,))


class HasInventory(AmountConstraint):
    code = Code.NO_INVENTORY

    @staticmethod
    def passes(have: InventoryColumns, amount: int) -> Mask:
        return have.present


class AboveMinUnit(AmountConstraint):
    code = Code.MIN_UNIT

    @staticmethod
    def passes(have: InventoryColumns, amount: int) -> Mask:
        return have.min_unit <= amount


class BelowMaxUnit(AmountConstraint):
    code = Code.MAX_UNIT

    @staticmethod
    def passes(have: InventoryColumns, amount: int) -> Mask:
        return have.max_unit >= amount


class OnStep(AmountConstraint):
    code = Code.STEP_SIZE

    @staticmethod
    def passes(have: InventoryColumns, amount: int) -> Mask:
        admitted: Mask = have.step_size == 1
        if np.count_nonzero(admitted) < len(admitted):  # Division is slow, and steps are rare.
            admitted = min(amount, MAX_STORED_CAPACITY) % have.step_size == 0
        return admitted


class EnoughFree(AmountConstraint):
    code = Code.INSUFFICIENT_CAPACITY

    @staticmethod
    def passes(have: InventoryColumns, amount: int) -> Mask:
        return have.free >= amount

    def figures(self, view: View) -> Numbers:
        # An over-committed provider has less than nothing free.
        return np.maximum(view.inventory(self.resource_class).free, 0)


@dataclass(frozen=True, slots=True)
class Supplies:
    """Every check `on_amount`, as one constraint for a query to hash and a view to remember."""

    resource_class: str
    amount: int

    def admits(self, view: View) -> Mask:
        index, name = view.cloud.index, self.resource_class
        if 2 * index.inventory.count_holders(name) > len(index.row_of):
            return self._passing(view)
        # In nested trees most providers lack any one class, so only its holders are tested.
        entries, holders = view.holders(name)
        admitted = np.zeros(len(view.rows), dtype=np.bool_)
        admitted[entries] = self._passing(holders)
        return admitted

    def parts(self) -> Parts:
        for check in on_amount(self.resource_class, self.amount):
            yield from check.parts()

    def _passing(self, view: View) -> Mask:
        have = view.inventory(self.resource_class)
        return functools.reduce(np.logical_and, [c.passes(have, self.amount) for c in _ON_AMOUNT])


_ON_AMOUNT = (HasInventory, AboveMinUnit, BelowMaxUnit, OnStep, EnoughFree)


def on_amount(resource_class: str, amount: int) -> list[AmountConstraint]:
    return [kind(resource_class, amount) for kind in _ON_AMOUNT]


def checks_in(constraint: Constraint) -> int:
    return len(_ON_AMOUNT) if isinstance(constraint, Supplies) else 1


def on_traits(wanted: Condition) -> Iterator[Constraint]:
    yield from map(HasTrait, wanted.clauses)
    if wanted.forbidden:
        yield LacksTraits(wanted.forbidden)


def on_location(group: Group, *, or_root: bool = False) -> Iterator[Constraint]:
    """`in_tree` and `member_of`. With `or_root`, a provider counts as in its root's aggregates."""
    if group.in_tree:
        yield InTree(group.in_tree)
    if group.aggregates.clauses:
        yield InAggregates(group.aggregates.clauses, or_root)
    if group.aggregates.forbidden:
        yield OutsideAggregates(group.aggregates.forbidden)


def on_root_location(unsuffixed: Group) -> Iterator[Constraint]:
    """Where the unsuffixed group may not be, its host's root may not be either."""
    binding = Condition(forbidden=unsuffixed.aggregates.forbidden)
    return on_location(Group(aggregates=binding, in_tree=unsuffixed.in_tree))


def on_sole_provider(group: Group) -> Iterator[Constraint]:
    """For a provider that meets the whole group by itself."""
    yield from on_location(group)
    yield from on_traits(group.traits)
    for name, amount in group.resources.items():
        yield Supplies(name, amount)
