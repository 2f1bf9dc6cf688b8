"""The provider list. Its filters look at each provider by itself: nothing is inherited."""

import numpy as np

from placement.engine.filter import constraints
from placement.engine.filter.view import View
from placement.engine.index.index import Index
from placement.engine.scenario import Scenario
from placement.model.provider import Provider
from placement.model.queries.query import Group


def list_providers(
    index: Index, group: Group, name: str | None = None, uuid: str | None = None
) -> list[Provider]:
    """Those that meet the whole group, oldest first."""
    group.expect_known(index.known_classes, index.known_traits)
    forest = index.forest
    lookups = ((index.row_named, name), (index.row_of, uuid))
    if named := {rows.get(key) for rows, key in lookups if key}:
        rows = np.array(list(named) if len(named) == 1 and None not in named else [], np.int64)
    elif group.in_tree:
        tree = index.tree_with(group.in_tree)
        rows = forest.members(np.array([] if tree is None else [tree], np.int64))
    else:
        rows = forest.rows
    view = View.at_home(Scenario(index), rows)
    admitted = rows[view.admitted(constraints.on_sole_provider(group))]
    return [index.state(row).provider for row in index.by_creation(admitted).tolist()]
