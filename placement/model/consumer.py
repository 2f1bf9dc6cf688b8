"""Consumers and what they hold."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from placement.errors import ConcurrentUpdate, quoted

# Provider UUID, then resource class, then amount.
Allocations = Mapping[str, Mapping[str, int]]

UNKNOWN_TYPE = "unknown"
MIGRATION_TYPE = "MIGRATION"
"""It holds a server's old place while Nova moves the server."""


class Unchecked(Enum):
    GENERATION = "unchecked"


class Consumer(NamedTuple):
    uuid: str
    project_id: str
    user_id: str
    consumer_type: str | None
    generation: int
    claim_uuid: str | None
    """The claim that owns it, wherever it is moved."""
    move_uuid: str | None
    """The unfinished move that it is on either side of."""
    ends_at: float | None
    created_at: float
    updated_at: float
    allocations: Allocations

    def holding(self, allocations: Allocations) -> "ConsumerWrite":
        """A write that changes nothing else about it."""
        owner = self.project_id, self.user_id, self.consumer_type
        ties = self.claim_uuid, self.move_uuid, self.ends_at
        return ConsumerWrite(self.uuid, allocations, *owner, Unchecked.GENERATION, *ties)


class ConsumerWrite(NamedTuple):
    """Everything that a consumer is to hold from now on."""

    uuid: str
    allocations: Allocations
    project_id: str
    user_id: str
    # None keeps the stored type.
    consumer_type: str | None = None
    # None expects that the consumer does not exist.
    generation: int | Unchecked | None = Unchecked.GENERATION
    # These three are as they will be. A standard write gives none, and so detaches it for good.
    claim_uuid: str | None = None
    move_uuid: str | None = None
    ends_at: float | None = None

    @property
    def ties(self) -> tuple[str | None, str | None, float | None]:
        return self.claim_uuid, self.move_uuid, self.ends_at

    def expect_generation(self, current: Consumer | None) -> None:
        actual = current.generation if current else None
        if self.generation is not Unchecked.GENERATION and self.generation != actual:
            expected, got = ("null" if n is None else quoted(n) for n in (actual, self.generation))
            raise ConcurrentUpdate(
                f"consumer generation conflict - expected {expected} but got {got} "
                f"for consumer {self.uuid}"
            )
