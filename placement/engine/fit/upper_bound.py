"""The most of a request that could fit, and the class that each host runs out of."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from placement.engine.arrays import Mask, Numbers, distinct
from placement.engine.filter.constraints import HasInventory, Supplies
from placement.engine.filter.query import CompiledQuery, Pick
from placement.engine.filter.tree_view import TreeView
from placement.model.inventory import MAX_STORED_CAPACITY

# Floats, as the room on a provider can be near the end of 64 bits. They are exact to 2**53.
Counts = NDArray[np.float64]


class _Supply(NamedTuple):
    """Each copy of the request takes `each` of the slots that its providers have."""

    slots: Counts
    """By entry."""
    each: int
    classes: tuple[str, ...]


def upper_bound(
    view: TreeView, compiled: CompiledQuery, by_tree: Counts, room: Mapping[str, Numbers]
) -> float:
    """No more copies fit these trees. `by_tree` is a bound for each, were it alone.

    A pool counts for every tree that reaches it, so the sum over trees is too high. But the trees
    whose pools of some supply all ran dry (`room` is what was left) can have no more between them
    than those pools hold. That is true of any set of trees; this one makes it tight.
    """
    supplies = list(_supplies(view, compiled))
    for supply in supplies:
        by_tree = np.minimum(by_tree, view.per_tree(np.add, supply.slots) // supply.each)
    least, sharing = float(by_tree.sum()), view.cloud.forest.sharing.take(view.rows)
    for slots, each, classes in supplies:
        pools = sharing & (slots > 0)
        if pools.any():
            left = [room[name].take(view.rows) < _total(compiled, name) for name in classes]
            dry = ~view.any(pools & ~np.logical_or.reduce(left)) & (by_tree > 0)
            own = np.minimum(view.per_tree(np.add, slots * ~sharing), by_tree * each)
            pools &= dry.take(view.owners)
            by_row = np.zeros(len(view.cloud.forest.sharing))
            by_row[view.rows[pools]] = slots[pools]
            pooled = by_row.take(distinct(view.rows[pools])).sum()
            least = min(least, float((own[dry].sum() + pooled) // each + by_tree[~dry].sum()))
    return least


def limiting_classes(
    view: TreeView, compiled: CompiledQuery, room: Mapping[str, Numbers]
) -> Numbers:
    """By tree, the place in `room` of the class that it is shortest of; -1 if not eligible."""
    eligible = view.roots.admitted(compiled.on_root)
    sharing = view.cloud.forest.sharing.take(view.rows)
    for trait in compiled.joint_traits:
        eligible &= view.any(view.admitted([trait]))
    usable = {name: np.zeros(len(view.rows), dtype=np.bool_) for name in room}
    pooled = {name: np.zeros(len(eligible), dtype=np.bool_) for name in room}
    for pick in compiled.one_of_each_kind:
        suited = view.admitted(
            HasInventory(c.resource_class, c.amount) if isinstance(c, Supplies) else c
            for c in pick.constraints
        )
        eligible &= view.any(suited)
        for name, amount in pick.resources.items():
            usable[name] |= suited & view.admitted([Supplies(name, amount)])
            if sharing.any():
                pooled[name] |= view.any(suited & sharing)
    shares = []
    for name, free in room.items():
        left = free.take(view.rows) * usable[name]
        copies = view.per_tree(np.add, left // _smallest(compiled, name)) * float(
            _smallest(compiled, name)
        )
        # Of classes that ran out together, a shared one is blamed: it stops other hosts too.
        shares.append(copies // _total(compiled, name) - 0.5 * pooled[name])
    return np.where(eligible, np.argmin(shares, axis=0), -1)


def _supplies(view: TreeView, compiled: CompiledQuery) -> Iterator[_Supply]:
    picks, counts = compiled.one_of_each_kind, Counter(compiled.kind_of_pick)
    eligible = [view.admitted(pick.constraints) for pick in picks]
    slots = [_slots(view, pick, mask) for pick, mask in zip(picks, eligible, strict=True)]
    for kind, pick in enumerate(picks):
        if pick.resources:
            yield _Supply(slots[kind], counts[kind], tuple(pick.resources))
    for name in compiled.contested:
        asked = [mask for pick, mask in zip(picks, eligible, strict=True) if name in pick.resources]
        free = view.inventory(name).free * np.logical_or.reduce(asked)
        yield _Supply(free.astype(np.float64), _total(compiled, name), (name,))
    unsuffixed = {
        k: p for k, p in zip(compiled.kind_of_pick, compiled.picks, strict=True) if not p.suffix
    }
    for trait in compiled.joint_traits:
        # Some class of the unsuffixed group must come from a provider that has the trait.
        together = np.sum([slots[kind] for kind in unsuffixed], axis=0) * view.admitted([trait])
        yield _Supply(together, 1, tuple(n for p in unsuffixed.values() for n in p.resources))


def _slots(view: TreeView, pick: Pick, eligible: Mask) -> Counts:
    each = [view.inventory(n).free // _bounded(amount) for n, amount in pick.resources.items()]
    slots: Counts = (np.minimum.reduce(each) * eligible if each else eligible).astype(np.float64)
    return slots


def _amounts(compiled: CompiledQuery, name: str) -> list[int]:
    return [pick.resources[name] for pick in compiled.picks if name in pick.resources]


def _total(compiled: CompiledQuery, name: str) -> int:
    return _bounded(sum(_amounts(compiled, name)))


def _smallest(compiled: CompiledQuery, name: str) -> int:
    return _bounded(min(_amounts(compiled, name)))


def _bounded(amount: int) -> int:
    return min(amount, MAX_STORED_CAPACITY)
