"""Why a host does not fit, as data."""

from enum import StrEnum, auto
from typing import NamedTuple

MOST_OBJECTIONS = 100
"""That are listed of one host's resources and traits. A long query may have thousands."""


class Code(StrEnum):
    """In order: a host is counted under the first that applies to it."""

    NOT_IN_TREE = auto()
    NOT_IN_AGGREGATE = auto()
    FORBIDDEN_AGGREGATE = auto()
    NO_INVENTORY = auto()
    DOWN = auto()
    SERVICE_DISABLED = auto()
    MISSING_TRAIT = auto()
    FORBIDDEN_TRAIT = auto()
    DISABLED = auto()
    HOST_RULE = auto()
    MIN_UNIT = auto()
    MAX_UNIT = auto()
    STEP_SIZE = auto()
    INSUFFICIENT_CAPACITY = auto()
    HOST_FULL = auto()
    SPLIT_ACROSS_PROVIDERS = auto()
    ISOLATE = auto()
    SAME_SUBTREE = auto()
    COMBINED_CAPACITY = auto()
    UNKNOWN_NAME = auto()
    UNDECIDED = auto()

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {code: rank for rank, code in enumerate(Code)}


class Reason(NamedTuple):
    code: Code
    group: str = ""
    names: tuple[str, ...] = ()
    """The class, or the traits, aggregates, suffixes or rule that it is about."""
    of_root: bool = False
    """It comes from `root_required`, and not from a group."""
    fault_of: str = ""
    """`pool` or `provider`, if the root would pass, and only what supplies the class fails."""
    labels: tuple[str, ...] = ()
    """For aggregates, what people call those in `names`."""
    asks: str = ""
    """The amounts of its group, where it would not be clear otherwise which is meant."""

    @property
    def subject(self) -> str:
        return ",".join(self.names)


class Objection(NamedTuple):
    """A reason, with the figures of one host."""

    reason: Reason
    requested: int | None = None
    figure: int | None = None
    """What is free, or the `min_unit`, `max_unit` or `step_size` that is in the way."""
    root_has_it: bool = False
    """The missing trait is on the host's root, where the group does not look."""
