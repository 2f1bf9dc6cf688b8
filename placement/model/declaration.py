"""What an apply asks for, and what comes of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from placement.model.inventory import Inventory
from placement.model.lineage import Keep
from placement.model.mistakes import Path

InventoryEdits = Mapping[str, Mapping[str, float] | None]
"""By class, the fields to set. None removes the inventory."""


class Mention(NamedTuple):
    """An item of a list, which is unwanted if it was written `!NAME`."""

    name: str
    wanted: bool
    position: int


class Declared(NamedTuple):
    """One provider's entry. What it leaves out stays as it is."""

    path: Path
    name: str | None
    uuid: str | None
    parent: str | Path | Keep | None
    """A name or UUID, or the path of the entry that it is nested in."""
    generation: int | None
    absent: bool
    inventories: InventoryEdits
    traits: Sequence[Mention]
    aggregates: Sequence[Mention]
    shares_with: Sequence[Mention] | None


class Pin(NamedTuple):
    path: Path
    consumer: str
    resource_class: str
    provider: str


class Declaration(NamedTuple):
    providers: Sequence[Declared]
    pins: Sequence[Pin]


class Outline(NamedTuple):
    """All that can be declared of a provider."""

    uuid: str
    name: str
    parent_uuid: str | None
    inventories: Mapping[str, Inventory]
    traits: frozenset[str]
    aggregates: frozenset[str]


NOTHING = Outline("", "", None, {}, frozenset(), frozenset())
"""Stands for a provider before it is created, or after it is removed."""


class Allocation(NamedTuple):
    consumer: str
    resource_class: str
    amount: int
    provider: str


class Move(NamedTuple):
    allocation: Allocation
    target: str


class ApplyWarning(NamedTuple):
    """Something that is allowed, but may not be meant."""

    code: str
    provider: str
    message: str
    consumers: Sequence[str] = ()
