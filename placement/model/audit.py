"""What an audit looks for."""

from collections.abc import Set
from enum import IntEnum
from typing import NamedTuple

DEFAULT_MIN_AGE = 86_400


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
    live_consumers: Set[str] | None = None
    migrations: Set[str] | None = None
    deleted: Set[str] = frozenset()
    """Servers that are known to be gone. They are judged with the rest of Nova's lists."""
    asked_at: float | None = None
    """When Nova itself was asked. Then neither a claim's member nor a later write is a leak."""


class Omissions(NamedTuple):
    """What the list of live consumers does not have."""

    consumers: int
    projects: list[str]
    """Those of which it has no consumer at all, which is a sign that it is not whole."""
    consumer_types: list[str]
    has_migration: bool
