"""The names of resource classes and of traits."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import os_resource_classes
import os_traits
from sqlalchemy import Column, Table, bindparam, exists, select

from placement.errors import Conflict, Invalid, NotFound, clipped
from placement.model.names import is_custom, is_storable
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Insert
from placement.store.db.transaction import Event, LostRace, Transaction


class Name(NamedTuple):
    id: int
    name: str
    updated_at: float


class Vocabulary:
    """Classes and traits differ only in their tables and in some wording."""

    def __init__(self, noun: str, table: Table, use: Column[Any], in_use: str) -> None:
        self.noun, self._in_use = noun, in_use
        self._action = noun.replace(" ", "_")
        self._all = select(*(table.c[name] for name in Name._fields))
        self._find = self._all.where(Among(table.c.name))
        self._used = self._all.where(exists().where(use == table.c.id))
        this = table.c.id == bindparam("name_id")
        self._is_used = self._used.where(this)
        self._insert = Insert(table, "name", "created_at", "updated_at")
        self._update = table.update().where(this)
        self._delete = table.delete().where(this)

    def all(self, tx: Transaction, used: bool | None = None) -> list[Name]:
        """Standard names and then custom ones, each oldest first."""
        names = {Name(*row) for row in tx.rows(self._used if used else self._all)}
        if used is False:
            names -= {Name(*row) for row in tx.rows(self._used)}
        return sorted(names, key=lambda entry: (is_custom(entry.name), entry.id))

    def find(self, tx: Transaction, names: Collection[str]) -> dict[str, Name]:
        rows = tx.rows_among(self._find, set(filter(is_storable, names)))
        return {row.name: Name(*row) for row in rows}

    def get(self, tx: Transaction, name: str) -> Name:
        found = self.find(tx, [name])
        if not found:
            raise NotFound(f"No such {self.noun} {clipped(name)}.")
        return found[name]

    def ensure(self, tx: Transaction, names: Iterable[str]) -> list[str]:
        """Create those that are missing, and return them."""
        wanted = dict.fromkeys(names)
        known = self.find(tx, wanted)
        missing = [name for name in wanted if name not in known]
        self._insert(tx, [(name, tx.now, tx.now) for name in missing])
        tx.changes.names |= bool(missing)
        tx.events += (Event(f"{self._action}.create", None, n) for n in filter(is_custom, missing))
        return missing

    def put(self, tx: Transaction, name: str) -> tuple[Name, bool]:
        """The entry, and whether it is new."""
        created = bool(self.ensure(tx, [name]))
        found = self.find(tx, [name])
        if not found:
            raise LostRace
        return found[name], created

    def create(self, tx: Transaction, name: str) -> None:
        if not self.ensure(tx, [name]):
            raise Conflict(f"Conflicting {self.noun} already exists: {name}.")

    def rename(self, tx: Transaction, name: str, new_name: str) -> None:
        entry = self._get_custom(tx, name, "update")
        if new_name == name:
            return
        if self.find(tx, [new_name]):
            raise Conflict(f"{self.noun.capitalize()} already exists: {new_name}.")
        if not tx.count(self._update, name_id=entry.id, name=new_name, updated_at=tx.now):
            raise LostRace
        tx.changes.everything = True
        tx.events.append(Event(f"{self._action}.update", name, new_name))

    def delete(self, tx: Transaction, name: str) -> None:
        entry = self._get_custom(tx, name, "delete")
        if tx.rows(self._is_used, name_id=entry.id):
            raise Conflict(self._in_use.format(name))
        # Should a rival start to use it now, the foreign key has one of us rerun.
        if not tx.count(self._delete, name_id=entry.id):
            raise LostRace
        tx.changes.names = True
        tx.events.append(Event(f"{self._action}.delete", name, None))

    def _get_custom(self, tx: Transaction, name: str, verb: str) -> Name:
        entry = self.get(tx, name)
        if not is_custom(name):
            raise Invalid(f"Cannot {verb} standard {self.noun} {name}.")
        return entry


CLASSES = Vocabulary(
    "resource class",
    t.resource_classes,
    t.inventories.c.class_id,
    "Error in delete resource class: Cannot delete {}. Class is in use in inventory.",
)
TRAITS = Vocabulary(
    "trait",
    t.traits,
    t.provider_traits.c.trait_id,
    "The trait {} is in use by a resource provider.",
)


def add_standard_names(tx: Transaction) -> None:
    """None is ever removed: another host may run newer packages."""
    CLASSES.ensure(tx, os_resource_classes.STANDARDS)
    TRAITS.ensure(tx, sorted(os_traits.get_traits()))
