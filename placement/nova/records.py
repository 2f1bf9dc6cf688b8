"""What Nova says of its servers, migrations and hypervisors. What a list does not show is None."""

from collections.abc import Mapping
from typing import NamedTuple

# What its scheduler asks by default, at the least: the hosts that Nova manages, and its limit.
DEFAULT_SEARCH = "resources=VCPU:1&root_required=COMPUTE_NODE,!COMPUTE_STATUS_DISABLED&limit=1000"

# Keys of a server in Nova's API.
HOST, NODE = "OS-EXT-SRV-ATTR:host", "OS-EXT-SRV-ATTR:hypervisor_hostname"
TASK, POWER_STATE = "OS-EXT-STS:task_state", "OS-EXT-STS:power_state"
# Nova refuses to tell more of a server whose cell is down.
UNKNOWN = "UNKNOWN"
DELETED = "DELETED"

_CHANGING = {"BUILD", "MIGRATING", "REBUILD", "RESIZE", "REVERT_RESIZE", "VERIFY_RESIZE", UNKNOWN}
_ON_A_HOST = {
    *("ACTIVE", "HARD_REBOOT", "PASSWORD", "PAUSED", "REBOOT", "RESCUE"),
    *("SHELVED", "SHUTOFF", "SOFT_DELETED", "SUSPENDED"),
}
_SUCCEEDED = {"completed", "confirmed", "done"}
_ENDED = _SUCCEEDED | {"cancelled", "error", "failed", "reverted"}


class ListedServer(NamedTuple):
    uuid: str
    status: str | None = None
    task_state: str | None = None
    host: str | None = None
    """The host of its compute service. It is empty if Nova says that it has none."""
    node: str | None = None
    """Its hypervisor, whose name is that of a root provider."""
    project_id: str | None = None
    user_id: str | None = None
    resources: Mapping[str, int] | None = None
    """What its flavor asks for, by class."""
    root_gb: int = 0
    """How much less disk it takes if it boots from a volume, which Nova does not always show."""
    is_plain: bool = False
    """Whether `resources` is all that it needs, and may be taken from any providers of its host."""

    @property
    def is_changing(self) -> bool:
        """While Nova works on a server, its row and its allocations need not agree."""
        return bool(self.task_state) or self.status in _CHANGING

    @property
    def should_hold_nothing(self) -> bool:
        failed_to_build = self.status == "ERROR" and self.host == ""
        return failed_to_build or self.status in (DELETED, "SHELVED_OFFLOADED")

    @property
    def should_hold_something(self) -> bool:
        return not self.should_hold_nothing and (self.status in _ON_A_HOST or bool(self.host))


class Migration(NamedTuple):
    """While it lasts, it is the consumer of what its server had on the source."""

    uuid: str
    status: str | None = None
    server: str | None = None

    @property
    def has_ended(self) -> bool:
        return self.status in _ENDED

    @property
    def has_succeeded(self) -> bool:
        return self.status in _SUCCEEDED
