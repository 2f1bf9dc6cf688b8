"""Resource providers."""

from collections.abc import Mapping
from typing import NamedTuple

from placement.errors import ConcurrentUpdate, NotFound, clipped, quoted
from placement.model.inventory import Inventory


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
