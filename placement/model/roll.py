"""A roll takes hosts through maintenance, a few at a time. This is the record of its progress."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

LEASE_SECONDS = 10.0
"""A runner that has been silent for so long may be replaced."""
LONGEST_ROLL_NAME = 100
LONGEST_REASON = 2000
MOST_HOSTS = 100_000
MOST_REASON_BYTES = 32 * 2**20
"""Of all the hosts of one roll."""


class RollState(StrEnum):
    RUNNING = "running"
    STOPPED = "stopped"
    """It needs an operator, or at least its command again."""
    FINISHED = "finished"
    """Every host is done or passed over."""


class HostState(StrEnum):
    PENDING = "pending"
    EMPTYING = "emptying"
    RUNNING = "running"
    """Its program has been started."""
    FAILED = "failed"
    RETURNING = "returning"
    """Its program has succeeded, and no heartbeat has come since."""
    DONE = "done"
    PASSED_OVER = "passed_over"


OUT = (HostState.EMPTYING, HostState.RUNNING, HostState.FAILED, HostState.RETURNING)
"""A host in one of these states takes no servers."""


class RollHost(NamedTuple):
    name: str
    """That of its compute service."""
    uuid: str
    """That of its root provider, or of the first if it has several."""
    state: HostState = HostState.PENDING
    reason: str | None = None
    moves: int = 0


class Roll(NamedTuple):
    name: str
    state: RollState
    reason: str | None
    run_by: str
    created_at: float
    updated_at: float
    counts: Mapping[str, int]
    """Of hosts, by state."""
    hosts: Sequence[RollHost]

    @property
    def out(self) -> list[RollHost]:
        return [host for host in self.hosts if host.state in OUT]
