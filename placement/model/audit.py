"""What an audit looks for, and what it finds."""

from collections.abc import Set
from enum import IntEnum, StrEnum
from typing import NamedTuple

from placement.model.consumer import Allocations, Consumer, ConsumerWrite

DEFAULT_MIN_AGE = 86_400
STALE_SYNC_SECONDS = 3600
# Checking like consumers on like hosts is solved once, so this covers any number of them.
AUDIT_STEPS = 10_000_000


class FindingKind(IntEnum):
    """In the order in which findings are listed."""

    OVER_COMMITTED = 0
    UNREACHABLE_POOL = 1
    SEVERAL_HOSTS = 2
    OLD_MIGRATION = 3
    UNFINISHED_MOVE = 4
    ABOVE_MAX_UNIT = 5
    OFF_UNIT = 6
    LEAKED = 7
    ENDED_MIGRATION = 8
    WRONG_HOST = 9
    WRONG_SIZE = 10
    MISSING = 11
    HOST_GONE = 12
    AGAINST_QUERY = 13
    AGAINST_GROUP = 14
    OUTGROWN_LIMIT = 15
    HOST_DOWN = 16
    STALE_SYNC = 17
    AGAINST_RULE = 18
    BROKEN_PROMISE = 19

    @property
    def code(self) -> str:
        return self.name.lower()


class Violation(NamedTuple):
    """A finding without its details, which are fetched a page at a time. It sorts as listed."""

    kind: FindingKind
    consumer: str = ""
    provider: str = ""
    resource_class: str = ""
    claim: str = ""


class AuditRequest(NamedTuple):
    min_age: float = DEFAULT_MIN_AGE
    """Seconds after which a migration is old, and an unchanged consumer may be freed."""
    root_uuid: str | None = None
    """Narrows the findings to one tree."""
    allow_omitted: bool = False
    """Whether the lists are whole, so that a consumer may be freed for being in none of them."""


class Check(StrEnum):
    """The parts of an audit that may have to be left out."""

    LEAKS = "leaks"
    MIGRATIONS = "migrations"
    SERVERS = "servers"
    HOSTS = "hosts"
    SIZES = "sizes"
    HYPERVISORS = "hypervisors"
    RULES = "rules"


class SkippedCheck(NamedTuple):
    """A check that was not made, or not of everything."""

    check: Check
    message: str


class Fix(NamedTuple):
    description: str
    writes: tuple[ConsumerWrite, ...] = ()
    """To be made together. Each expects the generation that the audit saw."""
    removed_provider: str | None = None


class Difference(NamedTuple):
    """Between the books and a scheduler's lists."""

    violation: Violation
    roots: Set[str]
    """The hosts that it concerns."""
    message: str
    remedy: str
    fix: Fix | None = None


def rewriting(consumer: Consumer, allocations: Allocations) -> ConsumerWrite:
    owner = consumer.project_id, consumer.user_id, consumer.consumer_type
    return ConsumerWrite(consumer.uuid, allocations, *owner, consumer.generation)
