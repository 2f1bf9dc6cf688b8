"""The traits on providers."""

from collections.abc import Collection, Mapping

from sqlalchemy import func, select

from placement.errors import Invalid, listed
from placement.model.provider import Provider
from placement.store import tables as t
from placement.store.db.sql import Among, Joined
from placement.store.db.statements import Delete, Insert
from placement.store.db.transaction import Event, Transaction
from placement.store.resources import providers
from placement.store.resources.vocabulary import TRAITS, Name

_NAME = [t.traits.c[name] for name in Name._fields]
# In one row, since a host has dozens and MySQL's driver is slow to read each. No name has a comma.
_OF_PROVIDER = providers.Belongings(
    t.providers.outerjoin(t.provider_traits).outerjoin(t.traits),
    Joined(t.traits.c.name),
    func.max(t.traits.c.updated_at),
    aggregated=True,
)
_READ = (
    select(t.provider_traits.c.provider_id, *_NAME)
    .join_from(t.provider_traits, t.traits)
    .where(Among(t.provider_traits.c.provider_id))
)
_INSERT = Insert(t.provider_traits, "provider_id", "trait_id")
_DELETE = Delete(t.provider_traits)


def read(tx: Transaction, wanted: Collection[Provider]) -> dict[str, dict[str, Name]]:
    """By provider UUID, then name."""
    by_id: dict[int, dict[str, Name]] = {provider.id: {} for provider in wanted}
    for provider_id, trait_id, name, updated_at in tx.rows_among(_READ, by_id):
        by_id[provider_id][name] = Name(trait_id, name, updated_at)
    return {provider.uuid: by_id[provider.id] for provider in wanted}


def of_provider(tx: Transaction, uuid: str) -> tuple[int, list[str], list[float]]:
    """Its generation, its traits, and if it has any, when the newest of them was changed."""
    generation, rows = _OF_PROVIDER(tx, uuid)
    return generation, rows[0][0].split(",") if rows else [], [newest for _, newest in rows]


def put(tx: Transaction, wanted: Mapping[str, Collection[str]]) -> list[str]:
    """Set the traits of locked providers, and return the UUIDs of those that changed."""
    names = set[str]().union(*wanted.values())
    known = TRAITS.find(tx, names)
    if unknown := sorted(names - known.keys()):
        raise Invalid(f"No such trait {listed(unknown, most=100)}.")
    changed, inserts, deletes = [], [], []
    for uuid, current in read(tx, [tx.locked[uuid] for uuid in wanted]).items():
        provider_id, new = tx.locked[uuid].id, set(wanted[uuid])
        if new != current.keys():
            changed.append(uuid)
            inserts += [(provider_id, known[name].id) for name in new - current.keys()]
            deletes += [(provider_id, current[name].id) for name in current.keys() - new]
            tx.events.append(Event("traits.update", sorted(current), sorted(new), uuid))
    _DELETE(tx, deletes)
    _INSERT(tx, sorted(inserts))
    return changed


def replace(
    tx: Transaction, uuid: str, names: Collection[str], generation: int | None = None
) -> tuple[Provider, dict[str, Name]]:
    """Set a provider's traits. An unchanged set keeps its generation."""
    provider = providers.lock(tx, uuid)
    if generation is not None:
        provider.expect_generation(generation)
    providers.bump_generations(tx, put(tx, {provider.uuid: names}))
    return tx.locked[provider.uuid], TRAITS.find(tx, names)
