"""Providers' aggregates. An aggregate is only a UUID that some providers name."""

from collections.abc import Collection, Mapping

from sqlalchemy import select

from placement.model.provider import Provider
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Delete, Insert
from placement.store.db.transaction import Event, Transaction
from placement.store.resources import providers

_OF_PROVIDER = providers.Belongings(
    t.providers.outerjoin(t.provider_aggregates), t.provider_aggregates.c.aggregate_uuid
)
_READ = select(t.provider_aggregates).where(Among(t.provider_aggregates.c.provider_id))
_INSERT = Insert(t.provider_aggregates, "provider_id", "aggregate_uuid")
_DELETE = Delete(t.provider_aggregates)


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
