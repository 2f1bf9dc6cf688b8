"""The names and kinds of aggregates."""

from collections.abc import Collection

from sqlalchemy import select

from placement.errors import Conflict, NotFound, quoted
from placement.model.aggregates import Aggregate, AggregateNames
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Insert
from placement.store.db.transaction import Event, LostRace, Transaction

_ALL = select(*(t.aggregate_names.c[name] for name in Aggregate._fields))
_INSERT = Insert(t.aggregate_names, *Aggregate._fields)
_DELETE = t.aggregate_names.delete().where(Among(t.aggregate_names.c.uuid))


def read(tx: Transaction) -> AggregateNames:
    return AggregateNames(Aggregate(*row) for row in tx.rows(_ALL))


def put(tx: Transaction, wanted: Collection[Aggregate]) -> None:
    """Set the names and kinds of some aggregates, which may trade names.

    One that is given no name loses the name and kind that it had.
    """
    stored = read(tx)
    changed = {new.uuid: new for new in wanted if new != stored.get(new.uuid)}
    named = [new for new in changed.values() if new.name]
    holders = {old.name: old.uuid for old in stored if old.uuid not in changed}
    for new in named:
        if (holder := holders.setdefault(new.name, new.uuid)) != new.uuid:
            detail = f"The aggregate {holder} already has the name {quoted(new.label)}."
            raise Conflict(detail, "duplicate_name")
    replaced = [uuid for uuid in changed if stored.get(uuid).name]
    if tx.count_among(_DELETE, replaced) != len(replaced):
        raise LostRace
    # If a rival has taken a name meanwhile, the unique index has this transaction rerun.
    _INSERT(tx, named)
    tx.changes.names |= bool(changed)
    tx.events += (_event(stored.get(uuid), new) for uuid, new in changed.items())


def rename(tx: Transaction, name_or_uuid: str, name: str, kind: str | None) -> Aggregate:
    aggregate = Aggregate(read(tx).resolve(name_or_uuid, NotFound), name, kind)
    put(tx, [aggregate])
    return aggregate


def forget(tx: Transaction, name_or_uuid: str) -> None:
    stored = read(tx)
    uuid = stored.resolve(name_or_uuid, NotFound)
    if not stored.get(uuid).name:
        raise NotFound(f"The aggregate {uuid} has no name.", "aggregate.not_found")
    put(tx, [Aggregate(uuid)])


def _event(old: Aggregate, new: Aggregate) -> Event:
    before, after = (aggregate._asdict() if aggregate.name else None for aggregate in (old, new))
    verb = "update" if before and after else "create" if after else "delete"
    return Event(f"aggregate_name.{verb}", before, after)
