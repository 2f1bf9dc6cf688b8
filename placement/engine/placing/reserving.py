"""Placing members inside a reservation, by making a small cloud of it."""

from collections.abc import Iterable

from placement.engine.index import Index
from placement.engine.placing.asks import Ask, as_numbers
from placement.model.consumer import Allocations
from placement.model.inventory import Inventory


def reserved_index(index: Index, reserved: Allocations, hosts: Iterable[str]) -> Index:
    """A cloud that consists of a reservation: its trees, with only what it holds."""
    trees = {index.tree_with(uuid) for uuid in (*reserved, *hosts)}
    states = []
    for row in index.forest.members(as_numbers(t for t in trees if t is not None)).tolist():
        state = index.state(row)
        inventories: dict[str, Inventory] = {
            name: state.inventories[name]._replace(total=amount, reserved=0, allocation_ratio=1.0)
            for name, amount in reserved.get(state.provider.uuid, {}).items()
        }
        states.append(state._replace(inventories=inventories, used=dict.fromkeys(inventories, 0)))
    small = Index()
    small.known_classes, small.known_traits = index.known_classes, index.known_traits
    small.update(states)
    return small


def ask_within(reservation: Index, index: Index, ask: Ask) -> Ask:
    """All of it must come from the reservation, whose trees have other numbers."""

    def renumbered(trees: Iterable[int]) -> frozenset[int]:
        roots = (index.state(index.forest.roots[tree]).provider.uuid for tree in trees)
        return frozenset(tree for tree in map(reservation.tree_with, roots) if tree is not None)

    hosts = None if ask.hosts is None else renumbered(ask.hosts)
    return Ask(ask.wishes, hosts, renumbered(ask.avoided))
