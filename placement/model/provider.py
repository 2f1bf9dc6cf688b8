"""Resource providers, and where they stand in their trees."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import NamedTuple

from placement.errors import ConcurrentUpdate, Invalid, NotFound, clipped, quoted
from placement.model.inventory import Inventory

Parents = Mapping[str, str | None]
"""By UUID. It has every ancestor of those asked about."""


class Provider(NamedTuple):
    id: int
    uuid: str
    name: str
    parent_uuid: str | None
    root_uuid: str
    generation: int
    # Rises with every write that locks the provider. The generation does not: usage can fall
    # while it stands still.
    version: int
    updated_at: float

    def expect_generation(self, given: int) -> None:
        if given != self.generation:
            raise ConcurrentUpdate(
                f"resource provider generation conflict for provider {self.uuid}: "
                f"actual: {self.generation}, given: {quoted(given)}. "
                "Resource provider's generation already changed. "
                "Please update the generation and try again."
            )


class ProviderState(NamedTuple):
    """A provider with all that it has. `used` has the keys of `inventories`."""

    provider: Provider
    inventories: Mapping[str, Inventory]
    used: Mapping[str, int]
    traits: tuple[str, ...]
    aggregates: tuple[str, ...]
    promised: Mapping[str, int] = {}
    """How much more than is `used` nobody else may have. Only the classes that have any."""

    def load(self, name: str) -> int:
        return self.used[name] + self.promised.get(name, 0)


class UsageUpdate(NamedTuple):
    """All that a write of allocations changes about a provider."""

    version: int
    generation: int
    updated_at: float
    used: Mapping[str, int]
    promised: Mapping[str, int] = {}


def no_such_provider(uuid: str, purpose: str = "") -> NotFound:
    return NotFound(f"No resource provider with uuid {clipped(uuid)} found {purpose}".strip())


class Keep(Enum):
    PARENT = "keep"


class TreePosition(NamedTuple):
    root_uuid: str
    depth: int
    """A root's is 1."""


class Loop(Invalid):
    def __init__(self, members: list[str]) -> None:
        super().__init__(
            f"Unable to save resource provider {members[0]}: "
            "creating loop in the provider tree is not allowed."
        )
        self.members = members


def tree_positions(parents: Parents, uuids: Iterable[str]) -> dict[str, TreePosition]:
    """Of these and their ancestors, each after its parent."""
    found: dict[str, TreePosition] = {}
    for start in uuids:
        trail: dict[str, None] = {}
        uuid: str | None = start
        while uuid and uuid not in found:
            if uuid in trail:
                walked = list(trail)
                raise Loop(walked[walked.index(uuid) :])
            trail[uuid] = None
            uuid = parents[uuid]
        root, depth = found[uuid] if uuid else (next(reversed(trail)), 0)
        for steps, below in enumerate(reversed(trail), 1):
            found[below] = TreePosition(root, depth + steps)
    return found


def ancestors(parents: Parents, uuid: str) -> Iterator[str]:
    """The nearest first."""
    while parent := parents[uuid]:
        yield parent
        uuid = parent
