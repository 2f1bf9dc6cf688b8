"""What is known of unfinished moves. `lifecycle` finishes them, and `undo` takes them back."""

from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import select

from placement.model.claim import Claim, Placed, State
from placement.model.rules import Workload
from placement.store import tables as t
from placement.store.claims import records
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction

_MOVING = select(t.claims.c.uuid, t.claims.c.details).where(t.claims.c.state == State.MOVING.value)
_SOME_MOVING = _MOVING.where(Among(t.claims.c.uuid))


def unfinished(claim: Claim) -> list[Placed]:
    if claim.state is not State.MOVING:
        return []
    return [member for member in claim.members if member.consumer not in claim.details.outcomes]


def both_sides(members: Iterable[Placed]) -> list[str]:
    return [uuid for member in members for uuid in (member.consumer, member.migration) if uuid]


def with_old_places(tx: Transaction, members: Mapping[str, Workload]) -> dict[str, Workload]:
    """The same consumers, with `leaving` filled in for those that have a `move`."""
    claims = records.find(tx, {member.move for member in members.values() if member.move})
    sources = {
        each.consumer: each.source for claim in claims.values() for each in unfinished(claim)
    }
    return {uuid: member._replace(leaving=sources.get(uuid)) for uuid, member in members.items()}


def under_way(tx: Transaction, owners: Collection[tuple[str, str | None]]) -> dict[str, str]:
    """Of these consumers, each given with its claim, those on either side of an unfinished move."""
    claims = {claim for _, claim in owners if claim}
    # Reading every move is quicker than sending a whole cloud's claims.
    rows = tx.rows(_MOVING) if len(claims) > 10_000 else tx.rows_among(_SOME_MOVING, claims)
    finished = {uuid: records.loaded_details(text).outcomes for uuid, text in rows}
    return {
        consumer: claim
        for consumer, claim in owners
        if claim and claim in finished and consumer not in finished[claim]
    }
