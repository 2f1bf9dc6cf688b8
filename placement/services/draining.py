"""A plan for moving everything off a host."""

from collections.abc import Mapping
from typing import NamedTuple

from placement import engine
from placement.model.claim import Placed, Request, Strategy
from placement.model.consumer import Consumer
from placement.model.errors import Invalid, quoted
from placement.model.explanation import NoFit
from placement.model.limits import Limits
from placement.model.provider import Provider
from placement.services.claimer import not_indexed, too_busy
from placement.services.mirror import Mirror
from placement.store import consumers
from placement.store.claims import creation
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction

_MOST_READINGS = 5


class DrainPlan(NamedTuple):
    host: Provider
    moves: list[tuple[Placed, Request]]
    stranded: list[tuple[Consumer, NoFit | None]]
    moving: list[tuple[Consumer, str]]
    """Those that are part of an unfinished move, with its claim."""


def plan_drain(
    database: Database, mirror: Mirror, limits: Limits, host: str, strategy: Strategy
) -> DrainPlan:
    for _ in range(_MOST_READINGS):
        with mirror.current() as index:
            root = _root(index, host)
            residents, busy = database.read(_residents, root.uuid)
            moving = [(residents.pop(uuid), claim) for uuid, claim in busy.items()]
            movers = list(residents.values())
            if not (missing := not_indexed(index, (mover.allocations for mover in movers))):
                found = engine.plan_drain(index, root.uuid, movers, strategy, limits)
                return DrainPlan(root, *found, moving)
        mirror.reload(missing)
    raise too_busy()


def _root(index: engine.Index, host: str) -> Provider:
    if (state := index.find(host)) is None:
        detail = f"host: no provider has the name or UUID {quoted(host)}."
        raise Invalid(detail, "resource_provider.not_found")
    if state.provider.parent_uuid and (root := index.find(state.provider.root_uuid)):
        name = root.provider.name
        raise Invalid(f"host: {quoted(host)} is only a part of the host {quoted(name)}.")
    return state.provider


def _residents(tx: Transaction, root: str) -> tuple[dict[str, Consumer], Mapping[str, str]]:
    found = dict(sorted(consumers.in_tree(tx, root).items()))
    return found, creation.unfinished_moves(tx, found.values())
