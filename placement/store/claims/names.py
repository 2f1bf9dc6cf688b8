"""Named room, for Nova. A name is a trait that belongs to a project, and that no provider needs."""

from collections.abc import Collection

from sqlalchemy import select

from placement.errors import Conflict, quoted
from placement.model.claim import Claim, State, total
from placement.model.consumer import Allocations
from placement.model.names import RESERVED_PREFIX, reserved_trait
from placement.model.promises import places_of
from placement.store import tables as t
from placement.store.claims import promises
from placement.store.db.sql import Among
from placement.store.db.statements import Insert
from placement.store.db.transaction import LostRace, Transaction
from placement.store.resources.vocabulary import TRAITS

_N = t.room_names.c
_ALL = select(t.traits.c.name).join_from(t.room_names, t.traits)
_OWNERS = (
    select(_N.project_id)
    .select_from(t.traits.outerjoin(t.room_names))
    .where(Among(t.traits.c.name))
)
_INSERT = Insert(t.room_names, "trait_id", "project_id")
_STARTED = select(t.claims.c.uuid).where(
    Among(t.claims.c.name), t.claims.c.state == State.HELD.value
)


def traits(tx: Transaction) -> frozenset[str]:
    return frozenset(name for (name,) in tx.rows(_ALL))


def room(tx: Transaction, named_by: Collection[str]) -> Allocations:
    """What standard writes could take now from the claims that have these traits."""
    names = [trait.removeprefix(RESERVED_PREFIX).lower() for trait in named_by]
    spans = promises.of_claims(tx, [uuid for (uuid,) in tx.rows_among(_STARTED, names)])
    return total(*places_of(promises.within_reach(tx, spans)).values())


def give(tx: Transaction, claim: Claim) -> None:
    """A name outlives its claim. Deleting the trait gives it up."""
    if not claim.name:
        return
    trait = reserved_trait(claim.name)
    owners = [owner for (owner,) in tx.rows_among(_OWNERS, [trait])]
    if not owners:
        if not TRAITS.ensure(tx, [trait]):
            raise LostRace
        _INSERT(tx, [(TRAITS.find(tx, [trait])[trait].id, claim.project_id)])
    elif owners != [claim.project_id]:
        cause = "belongs to another project" if owners[0] else "exists for another purpose"
        detail = f"name: {quoted(claim.name)} cannot be used, since the trait {trait} {cause}."
        raise Conflict(detail, "claim.name_taken")
