"""What a query demands of one provider. Each constraint works on whole columns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from placement.model.inventory import MAX_STORED_CAPACITY
from placement.model.query import Group, Wanted
from placement.search.arrays import Mask, Numbers
from placement.search.view import Constraint, View


@dataclass(frozen=True, slots=True)
class InTree:
    member: str

    def admits(self, view: View) -> Mask:
        tree = view.index.tree_with(self.member)
        return np.equal(view.home_trees, -1 if tree is None else tree)


@dataclass(frozen=True, slots=True)
class InAggregates:
    """In one aggregate of each clause. With `or_root`, its root may be so in its stead."""

    clauses: tuple[frozenset[str], ...]
    or_root: bool = False

    def admits(self, view: View) -> Mask:
        admitted = self._met_by(view, view.rows)
        if self.or_root:
            roots = view.index.forest.roots.take(view.trees)
            admitted |= self._met_by(view, roots) & (view.home_trees == view.trees)
        return admitted

    def _met_by(self, view: View, rows: Numbers) -> Mask:
        met = np.ones(len(rows), dtype=np.bool_)
        for clause in self.clauses:
            met &= view.index.aggregates.having_any(clause, rows)
        return met


@dataclass(frozen=True, slots=True)
class OutsideAggregates:
    aggregates: frozenset[str]

    def admits(self, view: View) -> Mask:
        return ~view.index.aggregates.having_any(self.aggregates, view.rows)


@dataclass(frozen=True, slots=True)
class HasTrait:
    any_of: frozenset[str]

    def admits(self, view: View) -> Mask:
        return view.index.traits.having_any(self.any_of, view.rows)


@dataclass(frozen=True, slots=True)
class LacksTraits:
    traits: frozenset[str]

    def admits(self, view: View) -> Mask:
        return ~view.index.traits.having_any(self.traits, view.rows)


@dataclass(frozen=True, slots=True)
class AmountConstraint:
    resource_class: str
    amount: int


class HasInventory(AmountConstraint):
    def admits(self, view: View) -> Mask:
        return view.stock(self.resource_class).present


class AboveMinUnit(AmountConstraint):
    def admits(self, view: View) -> Mask:
        return view.stock(self.resource_class).min_unit <= self.amount


class BelowMaxUnit(AmountConstraint):
    def admits(self, view: View) -> Mask:
        return view.stock(self.resource_class).max_unit >= self.amount


class OnStep(AmountConstraint):
    def admits(self, view: View) -> Mask:
        steps = view.stock(self.resource_class).step_size
        admitted: Mask = steps == 1
        if not admitted.all():  # Division is slow, and few inventories have steps.
            admitted = min(self.amount, MAX_STORED_CAPACITY) % steps == 0
        return admitted


class EnoughFree(AmountConstraint):
    def admits(self, view: View) -> Mask:
        return view.stock(self.resource_class).free >= self.amount


def on_amount(resource_class: str, amount: int) -> Iterator[Constraint]:
    for kind in (HasInventory, AboveMinUnit, BelowMaxUnit, OnStep, EnoughFree):
        yield kind(resource_class, amount)


def on_traits(wanted: Wanted) -> Iterator[Constraint]:
    yield from map(HasTrait, wanted.clauses)
    if wanted.forbidden:
        yield LacksTraits(wanted.forbidden)


def on_location(group: Group, *, or_root: bool = False) -> Iterator[Constraint]:
    if group.in_tree:
        yield InTree(group.in_tree)
    if group.aggregates.clauses:
        yield InAggregates(group.aggregates.clauses, or_root)
    if group.aggregates.forbidden:
        yield OutsideAggregates(group.aggregates.forbidden)


def on_sole_provider(group: Group) -> Iterator[Constraint]:
    """For a provider that meets the whole group by itself."""
    yield from on_location(group)
    yield from on_traits(group.traits)
    for name, amount in group.resources.items():
        yield from on_amount(name, amount)
