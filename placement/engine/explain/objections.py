"""What each tree has against each part of a request, taken by itself.

Every objection proves that the tree does not fit. A tree without any has a provider for each
pick, and only the rules between picks are left to try.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from placement.engine.arrays import Mask, Numbers
from placement.engine.filter import constraints
from placement.engine.filter.constraints import AmountConstraint, Supplies
from placement.engine.filter.query import CompiledQuery, Pick
from placement.engine.filter.tree_view import TreeView
from placement.engine.filter.view import Constraint
from placement.model.explanation import Code, Reason
from placement.model.inventory import MAX_STORED_CAPACITY

_MOST_PAIRS = 256
_ON_AGGREGATES = (Code.NOT_IN_AGGREGATE, Code.FORBIDDEN_AGGREGATE)


class Rejection(NamedTuple):
    """One reason, with columns by tree."""

    reason: Reason
    failed: Mask
    requested: int | None = None
    figures: Numbers | None = None
    root_has_it: Mask | None = None


def rejections(view: TreeView, compiled: CompiledQuery) -> Iterator[Rejection]:
    """Reasons may repeat, and may apply to no tree."""
    label = view.cloud.index.aggregate_names.label
    picks = {pick.suffix: pick for pick in compiled.one_of_each_kind if pick.suffix}
    askers = Counter(name for pick in compiled.one_of_each_kind for name in pick.resources)
    asks = {
        suffix: ",".join(f"{name}:{amount}" for name, amount in pick.resources.items())
        for suffix, pick in picks.items()
    }
    for rejection in _unlabelled(view, compiled):
        if (reason := rejection.reason).code in _ON_AGGREGATES:
            reason = reason._replace(labels=tuple(map(label, reason.names)))
        if reason.group and askers[reason.subject] != 1 and len(compiled.kinds) > 1:
            reason = reason._replace(asks=asks.get(reason.group) or f"group {reason.group}")
        yield rejection._replace(reason=reason)


def _unlabelled(view: TreeView, compiled: CompiledQuery) -> Iterator[Rejection]:
    for constraint in compiled.on_root:
        for part, reason in constraint.parts():
            of_root = reason.code in (Code.MISSING_TRAIT, Code.FORBIDDEN_TRAIT)
            yield Rejection(reason._replace(of_root=of_root), ~view.roots.admitted([part]))

    unsuffixed = [name for pick in compiled.picks if not pick.suffix for name in pick.resources]
    if compiled.joint_traits:
        yield from _on_labels(view, "", compiled.joint_traits, _holders(view, unsuffixed))
    # Like groups have like objections, which go under the first of them.
    for pick in compiled.one_of_each_kind:
        labels = [c for c in pick.constraints if not isinstance(c, Supplies)]
        suited = view.admitted(labels)
        if not pick.suffix:
            suited &= _with_traits_owed(view, compiled, pick, unsuffixed)
        failed = np.zeros(len(view.roots.rows), dtype=np.bool_)
        for rejection in _on_pick(view, pick, labels, suited):
            failed |= rejection.failed
            yield rejection
        served = view.any(suited & view.admitted(pick.constraints))
        split = Reason(Code.SPLIT_ACROSS_PROVIDERS, pick.suffix, tuple(pick.resources))
        yield Rejection(split, ~(served | failed))


def _on_pick(
    view: TreeView, pick: Pick, labels: Sequence[Constraint], suited: Mask
) -> Iterator[Rejection]:
    if labels:
        yield from _on_labels(view, pick.suffix, labels, _holders(view, list(pick.resources)))
    for name, amount in pick.resources.items():
        yield from _on_amount(view, pick.suffix, name, amount, suited)


def _holders(view: TreeView, classes: Sequence[str]) -> Mask:
    """The providers whose labels count: those with one of the classes, or failing that, all."""
    holding = np.zeros(len(view.rows), dtype=np.bool_)
    for name in classes:
        holding |= view.inventory(name).present
    return view.preferring(holding, ~holding)


def _on_labels(
    view: TreeView, suffix: str, labels: Sequence[Constraint], holders: Mask
) -> Iterator[Rejection]:
    for constraint in labels:
        for part, reason in constraint.parts():
            failed = ~view.any(holders & view.admitted([part]))
            reason = reason._replace(group=suffix)
            on_root = view.roots.admitted([part])
            if reason.code is Code.MISSING_TRAIT:
                yield Rejection(reason, failed, root_has_it=on_root)
                continue
            # To say that the host is at fault would be false, if only its pool or a child is.
            if reason.code is not Code.NOT_IN_TREE and (below := failed & on_root).any():
                in_pools = below & ~view.any(holders & (view.home_trees == view.trees))
                yield Rejection(reason._replace(fault_of="pool"), in_pools)
                failed &= ~in_pools
                if reason.code in _ON_AGGREGATES:
                    yield Rejection(reason._replace(fault_of="provider"), below & ~in_pools)
                    failed &= ~below
            yield Rejection(reason, failed)


def _with_traits_owed(
    view: TreeView, compiled: CompiledQuery, pick: Pick, unsuffixed: Sequence[str]
) -> Mask:
    """A pick must bring each trait of the unsuffixed group that only its class can bring."""
    bringing = np.ones(len(view.rows), dtype=np.bool_)
    # This only sharpens a reason: without it, such a tree is found to be split.
    if not 0 < len(compiled.joint_traits) * len(unsuffixed) <= _MOST_PAIRS:
        return bringing
    others = np.zeros(len(view.rows), dtype=np.bool_)
    for name in unsuffixed:
        if name not in pick.resources:
            others |= view.inventory(name).present
    own = view.inventory(*pick.resources).present
    for trait in compiled.joint_traits:
        has_it = view.admitted([trait])
        owed = view.any(own & has_it) & ~view.any(others & has_it)
        if owed.any():
            bringing &= has_it | ~owed.take(view.owners)
    return bringing


def _on_amount(
    view: TreeView, suffix: str, name: str, amount: int, suited: Mask
) -> Iterator[Rejection]:
    """Each check sees the providers that passed those before it, or all of them if none did."""
    has_inventory, *checks = constraints.on_amount(name, amount)
    present = view.admitted([has_inventory])
    stocked = view.any(present)
    yield Rejection(Reason(has_inventory.code, suffix, (name,)), ~stocked, amount)
    left = present if suited.all() else view.preferring(present & suited, present)
    for check in checks:
        passing = left & view.admitted([check])
        if np.array_equal(passing, left):
            continue
        failed = stocked & ~view.any(passing)
        if failed.any():
            figures = _closest(view, check, left)
            yield Rejection(Reason(check.code, suffix, (name,)), failed, amount, figures)
        left = view.preferring(passing, left)


def _closest(view: TreeView, check: AmountConstraint, among: Mask) -> Numbers:
    if check.code in (Code.MIN_UNIT, Code.STEP_SIZE):
        return view.per_tree(np.minimum, np.where(among, check.figures(view), MAX_STORED_CAPACITY))
    return view.per_tree(np.maximum, check.figures(view) * among)
