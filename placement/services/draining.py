"""A plan for moving everything off a host."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from placement.engine.budget import Budget
from placement.engine.index import Index
from placement.engine.placing.arranging import Arranger
from placement.engine.placing.asks import Ask
from placement.engine.placing.moving import ask_to_move
from placement.model.claim import Arrangement, Member, Placed, Request
from placement.model.consumer import Consumer
from placement.model.errors import Invalid, quoted
from placement.model.limits import Limits
from placement.model.provider import Provider
from placement.services import proposing
from placement.services.claimer import attempts, too_busy
from placement.services.mirror import Mirror
from placement.services.proposing import Misfit
from placement.store import consumers
from placement.store.claims import creation
from placement.store.claims.creation import StaleProposal
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction

Why = TypeVar("Why")

# Each explanation is a search of its own.
_SHAPES_EXPLAINED = 20
_STEPS_PER_MOVER = 50


class Move(NamedTuple):
    place: Placed
    wish: Request


@dataclass(slots=True)
class DrainPlan(Generic[Why]):
    host: Provider
    moves: list[Move] = field(default_factory=list)
    """They fit together."""
    stranded: list[tuple[Consumer, Why | None]] = field(default_factory=list)
    moving: list[tuple[Consumer, str]] = field(default_factory=list)
    """Those that are part of an unfinished move, with its claim."""


@dataclass(frozen=True, slots=True)
class Drainer(Generic[Why]):
    database: Database
    mirror: Mirror
    limits: Limits
    explain: Callable[[Misfit], Why]

    def plan(self, host: str, arrangement: Arrangement) -> DrainPlan[Why]:
        for _ in attempts():
            with self.mirror.current() as index:
                root = _root(index, host)
            residents, busy = self.database.read(_residents, root.uuid)
            with contextlib.suppress(StaleProposal), self.mirror.current() as index:
                plan: DrainPlan[Why] = DrainPlan(
                    root, moving=[(residents.pop(u), busy[u]) for u in busy]
                )
                self._fill(plan, index, list(residents.values()), arrangement)
                return plan
        raise too_busy()

    def _fill(
        self, plan: DrainPlan[Why], index: Index, movers: list[Consumer], arrangement: Arrangement
    ) -> None:
        # A pool can have any number of consumers, and the index is held while each is looked at.
        if len(movers) * _STEPS_PER_MOVER > self.limits.max_search_steps:
            raise Budget(self.limits.max_search_steps).refusal()
        proposing.expect_indexed(index, [{plan.host.uuid: {}}, *(c.allocations for c in movers)])
        avoided = frozenset({int(index.forest.tree_of[index.row_of[plan.host.uuid]])})
        asks = [ask_to_move(index, Member(c.uuid), c.allocations, avoided) for c in movers]
        arranger = Arranger(index, asks, arrangement, self.limits)
        offers = arranger.place_most()
        for number, offer in sorted(offers.items()):
            mover = movers[number]
            place = proposing.placed(index, Member(mover.uuid), offer, mover.allocations)
            plan.moves.append(Move(place, asks[number].wish))
        reasons: dict[object, Why] = {}
        with arranger.with_placed(offers):
            for number, ask in enumerate(asks):
                if number not in offers:
                    key = ask.wish.text, ask.avoided
                    if key not in reasons and len(reasons) < _SHAPES_EXPLAINED:
                        reasons[key] = self._explained(index, number, ask, len(offers))
                    plan.stranded.append((movers[number], reasons.get(key)))

    def _explained(self, index: Index, number: int, ask: Ask, placed: int) -> Why:
        with ask.seeing(index):
            return self.explain(Misfit(number, ask.wish, index, ask.allowed(index), placed))


def _root(index: Index, host: str) -> Provider:
    if (row := index.find(host)) is None:
        detail = f"host: no provider has the name or UUID {quoted(host)}."
        raise Invalid(detail, "resource_provider.not_found")
    provider = index.state(row).provider
    if provider.parent_uuid:
        root = index.state(index.row_of[provider.root_uuid]).provider
        raise Invalid(f"host: {quoted(host)} is only a part of the host {quoted(root.name)}.")
    return provider


def _residents(tx: Transaction, root: str) -> tuple[dict[str, Consumer], Mapping[str, str]]:
    found = dict(sorted(consumers.in_tree(tx, root).items()))
    return found, creation.unfinished_moves(tx, found.values())
