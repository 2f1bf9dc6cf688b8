"""Asking Nova for all that an audit compares with the books."""

import functools
import time
from collections.abc import Collection, Mapping
from typing import Any

from placement.errors import Invalid
from placement.nova.compute import Compute, Json
from placement.nova.flavor import Flavor
from placement.nova.lists import NovaLists
from placement.nova.records import DELETED, HOST, NODE, TASK, ListedServer, Migration
from placement.nova.translation import translate

# Each costs a call or two. Beyond this, listing every deleted server is the cheaper way.
_MOST_ASKED_SINGLY = 1000


class Census:
    def __init__(self, compute: Compute) -> None:
        self._compute, self._began = compute, time.monotonic()
        self._servers = {each["id"]: _server_record(each) for each in compute.servers()}
        self._migrations = {
            each["uuid"]: Migration(each["uuid"], each["status"], each["instance_uuid"])
            for each in compute.migrations()
        }
        hypervisors = list(compute.hypervisors())
        self._hypervisors = {h[key] for h in hypervisors for key in ("id", "hypervisor_hostname")}
        # Nova hides a hypervisor until `discover_hosts` has mapped its host to a cell.
        hosts = {each["host"] for each in compute.services() if each["binary"] == "nova-compute"}
        self._unmapped = hosts - {h["service"]["host"] for h in hypervisors if "service" in h}

    @property
    def age(self) -> float:
        return time.monotonic() - self._began

    def lists(self) -> NovaLists:
        return NovaLists(self._servers, self._migrations, self._hypervisors, self._unmapped)

    def ask_again(self, suspects: Collection[str]) -> None:
        """Find out whether those that were not listed are deleted, and refresh the others."""
        servers = set(suspects) - self._migrations.keys()
        if len(servers) > _MOST_ASKED_SINGLY:
            unlisted = servers - self._servers.keys()
            found = self._compute.servers(deleted=True) if unlisted else ()
            self._servers |= {s["id"]: _server_record(s) for s in found if s["id"] in unlisted}
            return
        for uuid in servers:
            self._servers.pop(uuid, None)
            deleted = (s for s in self._compute.servers(deleted=True, uuid=uuid) if s["id"] == uuid)
            if server := self._compute.server(uuid) or next(deleted, None):
                self._servers[uuid] = _server_record(server)


def _flavor_of(server: Mapping[str, Any]) -> Flavor | None:
    """The flavor as it was when the server got it, without a root disk that is a volume."""
    if "vcpus" not in server.get("flavor", ()):
        return None
    flavor = Flavor.of(server["flavor"])
    return flavor if server.get("image") else flavor.without_root_disk()


def _server_record(server: Json) -> ListedServer:
    record = ListedServer(
        server["id"],
        server["status"],
        server.get(TASK),
        # Only an administrator is shown the field. It is null for a server that is on no host.
        (server[HOST] or "") if HOST in server else None,
        server.get(NODE),
        server.get("tenant_id"),
        server.get("user_id"),
    )
    flavor = _flavor_of(server)
    if flavor is None or record.status == DELETED:
        return record
    resources, is_plain = _needs(flavor)
    return record._replace(resources=resources, root_gb=flavor.disk, is_plain=is_plain)


@functools.lru_cache(4096)
def _needs(flavor: Flavor) -> tuple[Mapping[str, int] | None, bool]:
    try:
        translation = translate(flavor)
    except Invalid:
        return None, False
    has_groups = any(group.suffix for group in translation.query.groups)
    return translation.query.amounts, not (translation.device_specs or has_groups)
