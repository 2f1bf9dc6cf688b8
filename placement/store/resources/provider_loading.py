"""Loading providers whole, for the index. Call within one snapshot."""

import contextlib
import functools
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from sqlalchemy import Column, Label, String, bindparam, cast, select

from placement.model.aggregates import AggregateNames
from placement.model.inventory import Inventory
from placement.model.names import standard_first
from placement.model.provider import Provider, ProviderState
from placement.store import tables as t
from placement.store.claims import names as room_names
from placement.store.db.sql import Among, Joined
from placement.store.db.transaction import Transaction
from placement.store.resources import aggregates, providers
from placement.store.resources.vocabulary import CLASSES, TRAITS

PAGE = 5000


class Names(NamedTuple):
    """The names of classes and traits by id, those of aggregates, and those of named room."""

    classes: Mapping[int, str]
    traits: Mapping[int, str]
    aggregates: AggregateNames = AggregateNames()
    room_traits: frozenset[str] = frozenset()


def _joined(column: Column[Any]) -> Label[str]:
    """A host has dozens of traits, and a row for each would be most of the loading time."""
    joined = Joined(cast(column, String))
    mine = column.table.c.provider_id == t.providers.c.id
    return select(joined).where(mine).scalar_subquery().label(None)


_PROVIDERS = select(
    *providers.COLUMNS,
    _joined(t.provider_traits.c.trait_id),
    _joined(t.provider_aggregates.c.aggregate_uuid),
)
_SOME = _PROVIDERS.where(Among(t.providers.c.uuid))
_NEXT_PAGE = (
    _PROVIDERS.where(t.providers.c.id > bindparam("after"))
    .order_by(t.providers.c.id)
    .limit(bindparam("most"))
)
_I = t.inventories.c
_INVENTORIES = select(
    _I.provider_id, _I.class_id, _I.used, _I.promised, *(_I[name] for name in Inventory._fields)
).order_by(_I.provider_id, _I.class_id)
_INVENTORIES_OF_SOME = _INVENTORIES.where(Among(_I.provider_id))
_INVENTORIES_OF_PAGE = _INVENTORIES.where(
    _I.provider_id.between(bindparam("first"), bindparam("last"))
)

_Rows = tuple[Sequence[Any], Sequence[Any]]
"""Of some providers, and of their inventories."""


def names(tx: Transaction) -> Names:
    classes, traits = ({e.id: e.name for e in kind.all(tx)} for kind in (CLASSES, TRAITS))
    return Names(classes, traits, aggregates.names(tx), room_names.traits(tx))


def some(tx: Transaction, uuids: Collection[str], known: Names) -> list[ProviderState]:
    """Those that exist."""
    rows = tx.rows_among(_SOME, uuids)
    inventories = tx.rows_among(_INVENTORIES_OF_SOME, [row.id for row in rows])
    return _Assembler(known).assemble((rows, inventories))


@contextlib.contextmanager
def every(tx: Transaction, known: Names) -> Iterator[Iterator[ProviderState]]:
    """Do not use `tx` within the block: a thread reads each page while the last is taken in.

    The database needs about as long for a page as we do, so this nearly halves a worker's start.
    """

    def pages() -> Iterator[_Rows]:
        page = _page(tx, -1)
        while len(page[0]) == PAGE:
            following = reader.submit(_page, tx, page[0][-1].id)
            yield page
            page = following.result()
        yield page

    with ThreadPoolExecutor(1) as reader:
        yield itertools.chain.from_iterable(map(_Assembler(known).assemble, pages()))


def _page(tx: Transaction, after: int) -> _Rows:
    rows = tx.rows(_NEXT_PAGE, after=after, most=PAGE)
    return rows, rows and tx.rows(_INVENTORIES_OF_PAGE, first=rows[0].id, last=rows[-1].id)


class _Assembler:
    """Providers are much alike, so equal values are made once and shared."""

    def __init__(self, known: Names) -> None:
        self._classes = known.classes
        self._inventory = functools.cache(Inventory._make)
        self._aggregates = functools.cache(lambda text: tuple(sorted(_split(text))))
        self._traits = functools.cache(
            lambda text: standard_first([known.traits[int(key)] for key in _split(text)])
        )

    def assemble(self, rows: _Rows) -> list[ProviderState]:
        provider_rows, inventory_rows = rows
        inventories: dict[int, dict[str, Inventory]] = {row[0]: {} for row in provider_rows}
        used: dict[int, dict[str, int]] = {key: {} for key in inventories}
        promised: dict[int, dict[str, int]] = {}
        none: Mapping[str, int] = {}
        for row in inventory_rows:
            key, name = row[0], self._classes[row[1]]
            used[key][name], inventories[key][name] = row[2], self._inventory(row[4:])
            if row[3]:
                promised.setdefault(key, {})[name] = row[3]
        return [
            ProviderState(
                Provider._make(row[:-2]),
                inventories[row[0]],
                used[row[0]],
                self._traits(row[-2]),
                self._aggregates(row[-1]),
                promised.get(row[0], none),
            )
            for row in provider_rows
        ]


def _split(text: str | None) -> list[str]:
    return text.split(",") if text else []
