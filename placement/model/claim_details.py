"""What a claim keeps besides the places of its members."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from placement.model.consumer import Allocations


class Outcome(StrEnum):
    """How one member's move ended."""

    CONFIRMED = "confirmed"
    REVERTED = "reverted"
    DELETED = "deleted"
    """Both its consumers were deleted, so nothing was left to confirm or to undo."""


class Details(NamedTuple):
    """Each mapping but `labels` is by member."""

    priority: int | None = None
    labels: Mapping[str, str] = {}
    earlier_claims: Mapping[str, str] = {}
    """The claim that a move took the member out of."""
    earlier_rules: Mapping[str, Mapping[str, Any]] = {}
    """The fields of `Rules` that a move replaced, as they were."""
    outcomes: Mapping[str, str] = {}
    """Of the members whose moves ended one by one, and not with the whole claim."""
    reserved: Mapping[str, Allocations] = {}
    """The place that a member of a reservation is to hold, of which it may still lack a part."""
    consumer_type: str | None = None
    """For members in `reserved` that hold nothing yet, and so are not yet consumers."""
    concessions: Mapping[str, Mapping[str, Any]] = {}
    """What a member's move `loses` and `breaks`, as the API shows them."""
