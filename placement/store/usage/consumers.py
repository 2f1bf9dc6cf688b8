"""Reading and locking consumers. A consumer exists exactly while it holds something."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, null, select

from placement.model.consumer import Consumer, ConsumerWrite
from placement.model.names import canonical_uuid
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Insert, Lock
from placement.store.db.transaction import Transaction
from placement.store.resources import providers


class Share(NamedTuple):
    """A consumer, with only what it holds from one provider."""

    generation: int
    updated_at: float
    resources: dict[str, int]


class Ties(NamedTuple):
    claim_uuid: str | None
    move_uuid: str | None
    generation: int


_C = t.consumers.c
_TIES = select(_C.uuid, *(_C[name] for name in Ties._fields)).where(Among(_C.uuid))
_OF_CLAIMS = select(_C.uuid).where(Among(_C.claim_uuid))
_COLUMNS = [t.consumers.c[name] for name in Consumer._fields[:-1]]
_LOCK = Lock(t.consumers, t.consumers.c.uuid)
_INSERT = Insert(t.consumers, *Consumer._fields[:-1], "version")
_END_MOVES = t.consumers.update().where(Among(_C.uuid)).values(move_uuid=null())
_HELD = (
    select(
        *_COLUMNS,
        t.providers.c.uuid,
        t.resource_classes.c.name,
        t.allocations.c.amount,
        t.providers.c.generation,
    )
    .join_from(t.consumers, t.allocations)
    .join(t.providers, t.providers.c.id == t.allocations.c.provider_id)
    .join(t.resource_classes, t.resource_classes.c.id == t.allocations.c.class_id)
)
_HELD_BY = _HELD.where(Among(t.consumers.c.uuid))
_HELD_FROM = providers.Belongings(
    t.providers.outerjoin(t.allocations, t.allocations.c.provider_id == t.providers.c.id)
    .outerjoin(t.consumers)
    .outerjoin(t.resource_classes, t.resource_classes.c.id == t.allocations.c.class_id),
    *(t.consumers.c.uuid, t.consumers.c.generation, t.consumers.c.updated_at),
    *(t.resource_classes.c.name, t.allocations.c.amount),
)
_IN_TREE = (
    select(t.allocations.c.consumer_uuid)
    .join(t.providers, t.providers.c.id == t.allocations.c.provider_id)
    .where(t.providers.c.root_uuid == bindparam("root"))
)


def find(tx: Transaction, uuids: Collection[str]) -> dict[str, Consumer]:
    """Those that exist, by canonical UUID."""
    return _assembled(tx.rows_among(_HELD_BY, uuids))


def existing(tx: Transaction, uuids: Collection[str]) -> dict[str, Ties]:
    """Those that exist, without what they hold."""
    return {uuid: Ties(*ties) for uuid, *ties in tx.rows_among(_TIES, uuids)}


def of_claims(tx: Transaction, claims: Collection[str]) -> list[str]:
    return [uuid for (uuid,) in tx.rows_among(_OF_CLAIMS, claims)]


def with_provider_generations(tx: Transaction, uuid: str) -> tuple[Consumer | None, dict[str, int]]:
    """`uuid` is any text from a path. One statement."""
    canonical = canonical_uuid(uuid) or ""
    rows = tx.rows_among(_HELD_BY, [canonical])
    return _assembled(rows).get(canonical), {row[-4]: row[-1] for row in rows}


def on_provider(tx: Transaction, uuid: str) -> tuple[int, dict[str, Share]]:
    """The provider's generation, and the shares by consumer UUID. One statement."""
    provider_generation, rows = _HELD_FROM(tx, uuid)
    shares: dict[str, Share] = {}
    for consumer, generation, updated_at, name, amount in rows:
        if consumer not in shares:
            shares[consumer] = Share(generation, updated_at, {})
        shares[consumer].resources[name] = amount
    return provider_generation, shares


def in_tree(tx: Transaction, root: str) -> dict[str, Consumer]:
    """Those that hold anything from this tree, each with all that it holds anywhere."""
    return find(tx, {uuid for (uuid,) in tx.rows(_IN_TREE, root=root)})


def lock(tx: Transaction, uuids: Collection[str]) -> dict[str, Consumer]:
    """Lock those that exist, after any claims and before any providers."""
    return find(tx, [uuid for (uuid,) in _LOCK(tx, uuids)])


def lock_for(tx: Transaction, writes: Sequence[ConsumerWrite]) -> dict[str, Consumer]:
    """Lock the consumers that exist, and return them. The rest are created, to lock them too.

    A write that loses the unique key is rerun. That settles a race between two first writes, and
    lets one that expects a new consumer save a round trip by not looking for it the first time.
    """
    all_new = not tx.is_rerun and all(write.generation is None for write in writes)
    current = {} if all_new else lock(tx, [write.uuid for write in writes])
    rows = [
        (w.uuid, w.project_id, w.user_id, w.consumer_type, 1, *w.ties, tx.now, tx.now, 0)
        for w in writes
        if w.uuid not in current
    ]
    _INSERT(tx, sorted(rows, key=lambda row: row[0]))
    return current


def end_moves(tx: Transaction, locked: Collection[str]) -> None:
    tx.run_among(_END_MOVES, locked)


def _assembled(rows: Sequence[Any]) -> dict[str, Consumer]:
    consumers: dict[str, Consumer] = {}
    allocations: dict[str, dict[str, dict[str, int]]] = {}
    for *fields, provider, name, amount, _ in rows:
        uuid = fields[0]
        if uuid not in consumers:
            allocations[uuid] = {}
            consumers[uuid] = Consumer._make([*fields, allocations[uuid]])
        allocations[uuid].setdefault(provider, {})[name] = amount
    return consumers
