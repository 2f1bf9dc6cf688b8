"""What an apply asks for, and what comes of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from placement.errors import Invalid
from placement.model.inventory import Inventory
from placement.model.provider import Keep, ProviderState
from placement.model.selection import Selection
from placement.text.mistakes import Path
from placement.text.ranges import NameRange

MOST_PROVIDERS = 200_000
MOST_ADDITIONS = 100
"""The entries of a what-if's `add`."""

InventoryEdits = Mapping[str, Mapping[str, float] | None]
"""By class, the fields to set. None removes the inventory."""


class Mention(NamedTuple):
    """An item of a list, which is unwanted if it was written `!NAME`."""

    name: str
    wanted: bool
    position: int


class Declared(NamedTuple):
    """An entry of `providers`. What it leaves out stays as it is."""

    path: Path
    name: str | None
    uuid: str | None
    parent: str | int | Keep | None
    """A name or UUID, or once expanded, the position of the entry that it is nested in."""
    generation: int | None
    absent: bool
    inventories: InventoryEdits
    traits: Sequence[Mention]
    aggregates: Sequence[Mention]
    shares_with: Sequence[Mention] | None
    children: Sequence["Declared"]
    names: Sequence[NameRange]
    """In place of `name`: it stands for so many like providers."""
    select: Selection | None
    """In place of `name`: it changes these hosts, and overrides the entries before it."""
    like: str | None = None
    """The name or UUID of the host whose tree it copies, if it is new."""
    model: "Outline | None" = None
    """Once `like` is looked up, what it starts as: that host, or its part of that host."""


class DeclaredAggregate(NamedTuple):
    path: Path
    name: str | None
    uuid: str | None
    kind: str | None
    sets_kind: bool
    absent: bool


class Pin(NamedTuple):
    path: Path
    consumer: str
    resource_class: str
    provider: str


class Declaration(NamedTuple):
    providers: Sequence[Declared]
    pins: Sequence[Pin]
    aggregates: Sequence[DeclaredAggregate]


def entry_size(inventories: int, mentions: int) -> int:
    """What one provider's entry costs to apply, in units of about 500 bytes of memory."""
    return 8 + 5 * inventories + mentions


def expect_size_within(size: int, most: int) -> None:
    if size > most:
        raise Invalid(
            f"This apply is too large: its size is {size} or more, and [limits] max_apply_size is "
            f"{most}. A provider counts as 8, an inventory as 5, and a trait or a membership as "
            "1. Apply it in parts.",
            "limit.exceeded",
        )


def too_many_providers() -> Invalid:
    return Invalid(f"One apply takes at most {MOST_PROVIDERS} providers.", "limit.exceeded")


class Outline(NamedTuple):
    """All that can be declared of a provider."""

    uuid: str
    name: str
    parent_uuid: str | None
    inventories: Mapping[str, Inventory]
    traits: frozenset[str]
    aggregates: frozenset[str]

    @classmethod
    def of(cls, state: ProviderState) -> "Outline":
        provider, labels = state.provider, map(frozenset, (state.traits, state.aggregates))
        return cls(provider.uuid, provider.name, provider.parent_uuid, state.inventories, *labels)


NOTHING = Outline("", "", None, {}, frozenset(), frozenset())
"""Stands for a provider before it is created, or after it is removed."""


class Allocation(NamedTuple):
    consumer: str
    resource_class: str
    amount: int
    provider: str


class Relocation(NamedTuple):
    allocation: Allocation
    target: str


class ApplyWarning(NamedTuple):
    """Something that is allowed, but may not be meant."""

    code: str
    provider: str
    message: str
    consumers: Sequence[str] = ()
