"""One state of the cloud, real or imagined, with its consumers in memory."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from placement.engine import Index
from placement.model.rules import Workload
from placement.nova.servers import Servers

Workloads = Mapping[str, Workload]


class Cloud:
    """One state of the cloud, to ask questions of. It is the `Residents` of its own index."""

    def __init__(self, index: Index, servers: Servers, stored: Workloads, members: Workloads):
        """`members` are those of groups, with both ends of their unfinished moves."""
        self.index, self.filters = index, servers.filters
        self._servers, self._workloads, self._members = servers, stored, members

    def on_hosts(self, roots: Collection[str]) -> Workloads:
        wanted = set(roots)
        parts = {s.provider.uuid for s in self.index.providers if s.provider.root_uuid in wanted}
        return self._read(
            w for w in self._workloads.values() if not parts.isdisjoint(w.allocations)
        )

    def in_groups(self, names: Collection[str]) -> Workloads:
        return self._read(each for name in names for each in self._by_group.get(name, ()))

    def in_claims(self, claims: Collection[str]) -> Workloads:
        wanted = set(claims)
        return self._read(each for each in self._workloads.values() if each.claim in wanted)

    def with_conditions(self) -> Workloads:
        return self._read(self._workloads.values())

    @functools.cached_property
    def _by_group(self) -> Mapping[str, list[Workload]]:
        found = defaultdict(list)
        for member in self._members.values():
            if member.rules.group:
                found[member.rules.group.name].append(member)
        return found

    def _read(self, found: Iterable[Workload]) -> Workloads:
        return self._servers.workloads({workload.uuid: workload for workload in found})
