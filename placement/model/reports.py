"""Sums and lists over the whole cloud."""

from collections.abc import Sequence
from typing import NamedTuple

from placement.model.provider import ProviderState
from placement.model.queries.query import Condition

TREE_KINDS = ("host", "pool", "empty")
HOST_STATES = ("enabled", "disabled", "down")


class Capacity(NamedTuple):
    """The inventories of one class, added up."""

    total: int
    reserved: int
    capacity: int
    used: int
    promised: int
    # An over-committed provider adds nothing, and takes nothing from what others have free.
    free: int
    providers: int
    # The largest single allocation that some provider would grant.
    largest_free: int

    def plus(self, other: "Capacity") -> "Capacity":
        sums = [a + b for a, b in zip(self[:-1], other[:-1], strict=True)]
        return Capacity._make([*sums, max(self.largest_free, other.largest_free)])


class CapacityReport(NamedTuple):
    hosts: int
    resources: dict[str, Capacity]
    aggregates: "dict[str, CapacityReport]"
    """By UUID, if they were asked for."""


class Headroom(NamedTuple):
    """How many more of a request fit."""

    copies: int
    exact: bool
    truncated: bool = False
    """Whether the count was cut short by the bound on a request's work."""
    left_out: int = 0
    """The hosts that were not counted, as their pool is outside the aggregate."""


class TreeFilter(NamedTuple):
    """A tree has a trait, or is in an aggregate, if any of its providers is."""

    name: str | None = None
    traits: Condition = Condition()
    aggregates: Condition = Condition()
    resource_class: str | None = None
    kind: str | None = None
    state: str | None = None


class TreeMarker(NamedTuple):
    """Where a tree stands in either order. It still means the same once the tree has gone."""

    fullness: float
    name: str


class Tree(NamedTuple):
    kind: str
    state: str
    fullness: float
    resources: dict[str, tuple[int, int]]
    """Capacity and usage, by class."""
    providers: list[ProviderState]
    """The root first, and each followed by its descendants."""
    pools: list[ProviderState]
    """The sharing providers of other trees that it can use."""


class HostFullness(NamedTuple):
    uuid: str
    name: str
    state: str
    fullness: float
    resources: dict[str, float]
    """The share in use of each class."""
    over_committed: list[str]
    """The classes of which some provider has less than is in use, whatever the host's sum."""
    withheld: list[str]
    """Those that are in use on a provider which has reserved all of them."""
    aggregates: tuple[str, ...]
    """Of its root."""


CPU_CLASSES = ("VCPU", "PCPU")
OWNER_TRAIT = "OWNER_NOVA"


class HostKinds(NamedTuple):
    bare_metal_classes: Sequence[str]
    """The commonest custom classes of hosts that have no CPUs."""
    has_hypervisors: bool
    is_partly_novas: bool
    """Whether some of the hypervisors have `OWNER_TRAIT` and some do not."""
