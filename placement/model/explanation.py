"""What the engine says of a request: why it does not fit, what would, and how many do."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from placement.model.claim import Request
from placement.model.provider import Provider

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


class Verdict(StrEnum):
    FITS = auto()
    NOT_NOW = auto()
    NEVER = auto()


class Count(NamedTuple):
    """The hosts that fit, and the others by their first reason."""

    hosts: int
    matching_hosts: int
    reasons: dict[Reason, int]


class Change(NamedTuple):
    """What a suggestion does about one reason."""

    reason: Reason
    amount: int | None = None
    """The new amount of a class. 0 leaves it out."""
    to_root: bool = False
    """The trait was moved to `root_required`."""
    new_name: str | None = None
    parts: int | None = None
    """It asks for `amount` in so many groups."""
    like_groups: tuple[int, int] | None = None
    """How many groups like this one there are now, and were. Each asks for `amount`, if given."""


class Suggestion(NamedTuple):
    changes: list[Change]
    query: str
    matching_hosts: int


class UnknownName(NamedTuple):
    name: str
    is_trait: bool
    nearest: str | None


class TraitOnRoot(NamedTuple):
    trait: str
    group: str
    root: Provider
    forbidden: bool = False


class NotShared(NamedTuple):
    resource_class: str
    provider: Provider
    lacks_trait: bool
    lacks_aggregate: bool
    host: Provider
    """One that could use it."""


class Withheld(NamedTuple):
    """Providers that have reserved all that they have of a class."""

    resource_class: str
    first: Provider
    providers: int
    in_use: int


class SplitAmount(NamedTuple):
    """No provider has as much as is asked, but a host has it in equal parts."""

    group: str
    resource_class: str
    parts: int
    each: int
    host: Provider


class OnlyClosedHosts(NamedTuple):
    """A search finds hosts, but all of them are disabled or down, or draw on such a pool."""

    hosts: int


class KeptOff(NamedTuple):
    """The only hosts that could take it are closed to it by where other consumers are."""

    rules: tuple[str, ...]


Hint = OnlyClosedHosts | UnknownName | TraitOnRoot | NotShared | Withheld | SplitAmount | KeptOff


@dataclass(slots=True)
class Explanation:
    verdict: Verdict
    count: Count
    open_hosts: int
    """Of the hosts that fit, those on which a claim could land."""
    nearest: list[tuple[Provider, list[Objection]]]
    hints: list[Hint]
    suggestions: list[Suggestion] = field(default_factory=list)

    @property
    def is_kept_off(self) -> bool:
        return any(isinstance(hint, KeptOff) for hint in self.hints)


class NoFit(NamedTuple):
    """Why a consumer found no place."""

    request: Request
    explanation: Explanation | None
    """Of the hosts that were open to it. None if working it out reached the bound."""
    ruled_out_by: tuple[str, ...] = ()
    """The rules that closed other hosts to it, in the user's words."""


class Unplaced(NamedTuple):
    """The answer to a claim that does not fit."""

    member: int
    placed_before: int
    """The explanation is of the cloud with so many of the other members placed."""
    why: NoFit


class Fit(NamedTuple):
    copies: int
    exact: bool
    limited_by: dict[str, int]
    """The hosts that run out of each class first, the commonest first."""
    truncated: bool
