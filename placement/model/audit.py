"""What an audit looks for."""

from collections.abc import Set
from enum import IntEnum
from typing import NamedTuple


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
    min_age: float
    """Seconds after which a migration is old, and an unchanged consumer may be freed."""
    root_uuid: str | None = None
    """Narrows the findings to one tree."""
    live_consumers: Set[str] | None = None
    migrations: Set[str] | None = None


class Omissions(NamedTuple):
    """Signs that a list of live consumers is not whole: owners of which it has none."""

    projects: list[str]
    consumer_types: list[str]
