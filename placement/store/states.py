"""Loading providers whole, for the index. Call within one snapshot."""

import functools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Column, Label, String, bindparam, cast, func, select

from placement.model.aggregates import AggregateNames
from placement.model.inventory import Inventory
from placement.model.names import standard_first
from placement.model.provider import Provider, ProviderState
from placement.store import aggregate_names, providers
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction
from placement.store.vocabulary import CLASSES, TRAITS

_PAGE = 5000


class Names(NamedTuple):
    """The names of classes and traits by id, and those of aggregates."""

    classes: Mapping[int, str]
    traits: Mapping[int, str]
    aggregates: AggregateNames = AggregateNames()


def _joined(column: Column[Any]) -> Label[str]:
    """A host has dozens of traits, and a row for each would be most of the loading time."""
    joined = func.aggregate_strings(cast(column, String), ",")
    mine = column.table.c.provider_id == t.providers.c.id
    return select(joined).where(mine).scalar_subquery().label(None)


_PROVIDERS = select(
    *providers.COLUMNS,
    _joined(t.provider_traits.c.trait_id),
    _joined(t.provider_aggregates.c.aggregate_uuid),
)
_SOME = _PROVIDERS.where(Among(t.providers.c.uuid))
_NEXT_PAGE = (
    _PROVIDERS.where(t.providers.c.id > bindparam("after")).order_by(t.providers.c.id).limit(_PAGE)
)
_INVENTORIES = (
    select(*(t.inventories.c[n] for n in ("provider_id", "class_id", "used", *Inventory._fields)))
    .where(Among(t.inventories.c.provider_id))
    .order_by(t.inventories.c.provider_id, t.inventories.c.class_id)
)


def names(tx: Transaction) -> Names:
    classes, traits = ({e.id: e.name for e in kind.all(tx)} for kind in (CLASSES, TRAITS))
    return Names(classes, traits, aggregate_names.read(tx))


def some(tx: Transaction, uuids: Collection[str], known: Names) -> list[ProviderState]:
    """Those that exist."""
    return _Assembler(known).assemble(tx, tx.rows_among(_SOME, uuids))


def every(tx: Transaction, known: Names) -> Iterator[ProviderState]:
    assembler, after = _Assembler(known), -1
    while rows := tx.rows(_NEXT_PAGE, after=after):
        yield from assembler.assemble(tx, rows)
        after = rows[-1].id


class _Assembler:
    """Providers are much alike, so equal values are made once and shared."""

    def __init__(self, known: Names) -> None:
        self._classes = known.classes
        self._inventory = functools.cache(Inventory)
        self._aggregates = functools.cache(lambda text: tuple(sorted(_split(text))))
        self._traits = functools.cache(
            lambda text: standard_first([known.traits[int(key)] for key in _split(text)])
        )

    def assemble(self, tx: Transaction, rows: Sequence[Any]) -> list[ProviderState]:
        inventories: dict[int, dict[str, Inventory]] = {row[0]: {} for row in rows}
        used: dict[int, dict[str, int]] = {key: {} for key in inventories}
        for key, class_id, amount, *fields in tx.rows_among(_INVENTORIES, inventories):
            name = self._classes[class_id]
            inventories[key][name], used[key][name] = self._inventory(*fields), amount
        return [
            ProviderState(
                Provider(key, *fields),
                inventories[key],
                used[key],
                self._traits(traits),
                self._aggregates(aggregates),
            )
            for key, *fields, traits, aggregates in rows
        ]


def _split(text: str | None) -> list[str]:
    return text.split(",") if text else []
