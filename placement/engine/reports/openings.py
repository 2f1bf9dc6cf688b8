"""What is free where something has just been freed or changed."""

from collections import Counter
from collections.abc import Collection

from placement.engine.arrays import as_numbers, distinct
from placement.engine.index.index import Index
from placement.model.promises import Opening

_MOST_PROVIDERS = 2000


def report_openings(index: Index, changed: Collection[str]) -> list[Opening] | None:
    """For the tree of each of these providers, what is free in it and in its pools.

    None if the changes reach too many providers to add up, as those of a pool do.
    """
    forest = index.forest
    rows = as_numbers(index.row_of[uuid] for uuid in changed if uuid in index.row_of)
    trees = distinct(forest.tree_of.take(rows))
    if forest.sharing.take(rows).any() or forest.reach_size.take(trees).sum() > _MOST_PROVIDERS:
        return None
    openings = [Opening(Counter(), Counter()) for _ in trees]
    for owner, row in zip(*forest.reach(trees), strict=True):
        state = index.state(row)
        for name, inventory in state.inventories.items():
            openings[owner].unused[name] += max(0, inventory.capacity - state.used[name])
            openings[owner].free[name] += max(0, inventory.capacity - state.load(name))
    return openings
