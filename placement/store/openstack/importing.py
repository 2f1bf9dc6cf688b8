"""Writing contents into our own, empty database."""

from collections.abc import Mapping

from sqlalchemy import Table, select

from placement.errors import SetupError
from placement.model.inventory import Inventory
from placement.store import tables as t
from placement.store.db.statements import Insert, Update
from placement.store.db.transaction import Event, Transaction
from placement.store.openstack.contents import Contents, Progress, Tally, Times, Totals
from placement.store.resources.vocabulary import add_standard_names

TALLY = Tally(
    [
        *(t.providers, t.inventories, t.provider_traits),
        *(t.provider_aggregates, t.consumers, t.allocations),
    ],
    t.inventories.c.total,
    t.allocations.c.amount,
)

_PROVIDERS = Insert(
    t.providers, "uuid", "name", "parent_uuid", "root_uuid", "generation", "version", *Times._fields
)
_PARENTS = Update(t.providers, "parent_uuid")
_INVENTORIES = Insert(
    t.inventories, "provider_id", "class_id", *Inventory._fields, "used", *Times._fields
)
_TRAITS = Insert(t.provider_traits, "provider_id", "trait_id")
_AGGREGATES = Insert(t.provider_aggregates, "provider_id", "aggregate_uuid")
_CONSUMERS = Insert(
    t.consumers,
    *("uuid", "project_id", "user_id", "consumer_type", "generation", "version", *Times._fields),
)
_ALLOCATIONS = Insert(t.allocations, "consumer_uuid", "provider_id", "class_id", "amount")


def expect_empty(tx: Transaction) -> None:
    """Names do not count: a running service has added the standard ones."""
    held = TALLY(tx)
    if any(held):
        raise SetupError(
            f"The configured database is not empty (providers: {held.providers}, consumers: "
            f"{held.consumers}), so nothing was imported. Use a new one."
        )


def write(tx: Transaction, contents: Contents, progress: Progress) -> Totals:
    """Returns what the database then holds."""
    expect_empty(tx)
    add_standard_names(tx)
    classes = _write_names(tx, t.resource_classes, contents.classes)
    traits = _write_names(tx, t.traits, contents.traits)

    progress("providers", len(contents.providers))
    ids = _write_providers(tx, contents)

    progress("inventories", len(contents.inventories))
    used = contents.usage()
    rows = [
        (ids[uuid], classes[name], *inventory, used.get((uuid, name), 0), *times)
        for (uuid, name), (inventory, times) in contents.inventories.items()
    ]
    _INVENTORIES(tx, rows)

    # Sorted, since rows go in fastest in the order of their keys.
    progress("provider traits", len(contents.provider_traits))
    _TRAITS(tx, sorted((ids[uuid], traits[name]) for uuid, name in contents.provider_traits))

    progress("provider aggregates", len(contents.provider_aggregates))
    _AGGREGATES(tx, sorted((ids[uuid], other) for uuid, other in contents.provider_aggregates))

    progress("consumers", len(contents.consumers))
    consumers = sorted(contents.consumers.items())
    _CONSUMERS(tx, [(uuid, *fields, 0, *times) for uuid, (*fields, times) in consumers])

    progress("allocations", len(contents.allocations))
    held = contents.allocations.items()
    _ALLOCATIONS(tx, sorted((who, ids[uuid], classes[name], n) for (who, uuid, name), n in held))

    totals = TALLY.expect(tx, contents.totals())
    tx.changes.everything = True
    tx.events.append(Event("database.import", None, totals._asdict()))
    return totals


def _write_names(tx: Transaction, table: Table, names: Mapping[str, Times]) -> dict[str, int]:
    """Returns the ids of all names."""
    every = select(table.c.name, table.c.id)
    ids = dict(map(tuple, tx.rows(every)))
    Update(table, *Times._fields)(tx, [(ids[n], *times) for n, times in names.items() if n in ids])
    new = [(name, *times) for name, times in names.items() if name not in ids]
    Insert(table, "name", *Times._fields)(tx, new)
    return dict(map(tuple, tx.rows(every)))


def _write_providers(tx: Transaction, contents: Contents) -> dict[str, int]:
    """Returns their ids. They keep their order, so a parent that is younger is linked later."""
    rows, written, late = [], set(), {}
    for uuid, (name, parent, root, generation, times) in contents.providers.items():
        if parent and parent not in written:
            late[uuid], parent = parent, None
        rows.append((uuid, name, parent, root, generation, 0, *times))
        written.add(uuid)
    _PROVIDERS(tx, rows)
    ids = dict(map(tuple, tx.rows(select(t.providers.c.uuid, t.providers.c.id))))
    _PARENTS(tx, [(ids[uuid], parent) for uuid, parent in late.items()])
    return ids
