"""Aggregates. One is only a UUID that some providers are in, unless it is given a name."""

from collections.abc import Collection, Mapping

from sqlalchemy import select

from placement.errors import Conflict, NotFound, quoted
from placement.model.aggregates import Aggregate, AggregateNames
from placement.model.provider import Provider
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Delete, Insert
from placement.store.db.transaction import Event, LostRace, Transaction
from placement.store.resources import providers

_OF_PROVIDER = providers.Belongings(
    t.providers.outerjoin(t.provider_aggregates), t.provider_aggregates.c.aggregate_uuid
)
_READ = select(t.provider_aggregates).where(Among(t.provider_aggregates.c.provider_id))
_INSERT = Insert(t.provider_aggregates, "provider_id", "aggregate_uuid")
_DELETE = Delete(t.provider_aggregates)

_NAMES = select(*(t.aggregate_names.c[name] for name in Aggregate._fields))
_INSERT_NAMES = Insert(t.aggregate_names, *Aggregate._fields)
_DELETE_NAMES = t.aggregate_names.delete().where(Among(t.aggregate_names.c.uuid))


def read(tx: Transaction, wanted: Collection[Provider]) -> dict[str, set[str]]:
    """By provider UUID."""
    by_id: dict[int, set[str]] = {provider.id: set() for provider in wanted}
    for provider_id, aggregate in tx.rows_among(_READ, by_id):
        by_id[provider_id].add(aggregate)
    return {provider.uuid: by_id[provider.id] for provider in wanted}


def of_provider(tx: Transaction, uuid: str) -> tuple[int, list[str]]:
    """With its generation."""
    generation, rows = _OF_PROVIDER(tx, uuid)
    return generation, sorted(aggregate for (aggregate,) in rows)


def put(tx: Transaction, wanted: Mapping[str, Collection[str]]) -> None:
    """Set the aggregates of locked providers."""
    inserts, deletes = [], []
    for uuid, current in read(tx, [tx.locked[uuid] for uuid in wanted]).items():
        provider_id, new = tx.locked[uuid].id, set(wanted[uuid])
        if new != current:
            inserts += [(provider_id, aggregate) for aggregate in new - current]
            deletes += [(provider_id, aggregate) for aggregate in current - new]
            tx.events.append(Event("aggregates.update", sorted(current), sorted(new), uuid))
    _DELETE(tx, deletes)
    _INSERT(tx, inserts)


def replace(
    tx: Transaction, uuid: str, aggregates: Collection[str], generation: int | None
) -> Provider:
    """A generation that is not given is neither checked nor raised."""
    provider = providers.lock(tx, uuid)
    if generation is not None:
        provider.expect_generation(generation)
        provider = providers.bump_generation(tx, provider)
    put(tx, {provider.uuid: aggregates})
    return provider


def names(tx: Transaction) -> AggregateNames:
    return AggregateNames(Aggregate(*row) for row in tx.rows(_NAMES))


def put_names(tx: Transaction, wanted: Collection[Aggregate]) -> None:
    """Set the names and kinds of some aggregates, which may trade names.

    One that is given no name loses the name and kind that it had.
    """
    stored = names(tx)
    changed = {new.uuid: new for new in wanted if new != stored.get(new.uuid)}
    named = [new for new in changed.values() if new.name]
    holders = {old.name: old.uuid for old in stored if old.uuid not in changed}
    for new in named:
        if (holder := holders.setdefault(new.name, new.uuid)) != new.uuid:
            detail = f"The aggregate {holder} already has the name {quoted(new.label)}."
            raise Conflict(detail, "duplicate_name")
    replaced = [uuid for uuid in changed if stored.get(uuid).name]
    if tx.count_among(_DELETE_NAMES, replaced) != len(replaced):
        raise LostRace
    # If a rival has taken a name meanwhile, the unique index has this transaction rerun.
    _INSERT_NAMES(tx, named)
    tx.changes.names |= bool(changed)
    tx.events += (_event(stored.get(uuid), new) for uuid, new in changed.items())


def rename(tx: Transaction, name_or_uuid: str, name: str, kind: str | None) -> Aggregate:
    aggregate = Aggregate(names(tx).resolve(name_or_uuid, NotFound), name, kind)
    put_names(tx, [aggregate])
    return aggregate


def forget_name(tx: Transaction, name_or_uuid: str) -> None:
    stored = names(tx)
    uuid = stored.resolve(name_or_uuid, NotFound)
    if not stored.get(uuid).name:
        raise NotFound(f"The aggregate {uuid} has no name.", "aggregate.not_found")
    put_names(tx, [Aggregate(uuid)])


def _event(old: Aggregate, new: Aggregate) -> Event:
    before, after = (aggregate._asdict() if aggregate.name else None for aggregate in (old, new))
    verb = "update" if before and after else "create" if after else "delete"
    return Event(f"aggregate_name.{verb}", before, after)
