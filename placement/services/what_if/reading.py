"""Has apply resolve a document, and reads all that a what-if needs in the same snapshot."""

import contextlib
from collections.abc import Iterator

from placement.model.declaration import Declaration, Outline
from placement.model.limits import Limits
from placement.model.provider import tree_positions
from placement.services.apply import surveying
from placement.services.apply.changes import ChangeSet
from placement.services.claimer import not_indexed, too_busy
from placement.services.mirror import Mirror
from placement.services.what_if.change import Snapshot, WhatIf
from placement.store.claims import promises
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction
from placement.store.resources import trees
from placement.store.usage import workloads
from placement.text.mistakes import Mistakes

_MOST_TRIES = 5


@contextlib.contextmanager
def imagining(
    database: Database, mirror: Mirror, declaration: Declaration, mistakes: Mistakes, limits: Limits
) -> Iterator[WhatIf]:
    """It refuses what apply would refuse, except that consumers are in the way."""
    for _ in range(_MOST_TRIES):
        with mirror.advising() as index:
            roots = [s.provider.uuid for s in index.providers if not s.provider.parent_uuid]
            snapshot = database.read(_read, declaration, mistakes, limits, roots)
            plan = snapshot.survey.outcome.plan
            holders = (*snapshot.workloads.values(), *snapshot.promised.values())
            stale = not_indexed(index, (each.allocations for each in holders))
            stale.update(
                uuid
                for uuid in (*plan.before, *plan.changed)
                if plan.before.get(uuid) != ((state := index.find(uuid)) and Outline.of(state))
            )
            if not stale:
                for found in (snapshot.workloads, snapshot.members):
                    found.update(mirror.facts.without_leftovers(index, found))
                yield WhatIf(index, mirror.facts.servers(), snapshot, limits)
                return
        mirror.reload(stale)
    raise too_busy()


def _read(
    tx: Transaction, declaration: Declaration, mistakes: Mistakes, limits: Limits, roots: list[str]
) -> Snapshot:
    survey = surveying.resolved(tx, declaration, mistakes, limits)
    _expect_storable(survey.outcome.plan, limits)
    found = workloads.in_trees(tx, roots)
    changing = {state.provider.root_uuid for state in survey.outcome.plan.states.values()}
    promised = workloads.promised(tx, promises.in_trees(tx, changing))
    holders = (*found.values(), *promised.values())
    groups = {each.rules.group.name for each in holders if each.rules.group}
    return Snapshot(
        survey, found, workloads.in_groups(tx, groups), promised, promises.outlook(tx, None)
    )


def _expect_storable(plan: ChangeSet, limits: Limits) -> None:
    """What an apply finds out only as it writes."""
    placed = [
        uuid
        for uuid, new in plan.after.items()
        if uuid not in plan.states or plan.states[uuid].provider.parent_uuid != new.parent_uuid
    ]
    if placed:
        depths = tree_positions(plan.parents, plan.after).values()
        trees.expect_depth(max(each.depth for each in depths), limits.max_tree_depth)
    owners = {old.name: uuid for uuid, old in plan.before.items() if uuid in plan.after}
    for uuid, new in plan.after.items():
        if (owner := owners.get(new.name, uuid)) != uuid and plan.after[owner].name == new.name:
            raise trees.Taken("name", new.name, owner)
