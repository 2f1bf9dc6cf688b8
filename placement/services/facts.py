"""Keeps Nova's facts in a worker's memory, and turns them into the engine's rules."""

import dataclasses
import threading
from collections.abc import Callable, Mapping, Sequence

from placement.engine import Index
from placement.model.facts import NO_FACTS, HostFacts
from placement.model.provider import ProviderState
from placement.model.rules import Workload
from placement.nova.facts import KINDS, SERVERS_KINDS, Facts
from placement.nova.filters import Filters
from placement.nova.servers import Servers
from placement.store import facts as stored
from placement.store.db.database import Database


class _FactCache:
    """Some kinds of fact. They are read when a question first needs them."""

    def __init__(self, database: Database, kinds: Sequence[str]) -> None:
        self._database, self._kinds = database, kinds
        self._lock = threading.Lock()
        self._seen: object = None
        self._state, self._facts = stored.FactState(), Facts()

    def current(self, stamp: object) -> tuple[Facts, float | None]:
        """With the time of the last sync. The same `Facts` while none of these has changed."""
        with self._lock:
            if stamp is not self._seen:
                state, changed, is_whole = self._database.read(
                    stored.news, self._kinds, self._state
                )
                self._facts = (Facts() if is_whole else self._facts).updated(changed)
                self._state, self._seen = state, stamp
            return self._facts, self._state.synced_at


class FactReader:
    """It is as current as the mirror, so call it after the mirror has caught up.

    Threads replace each of its results whole, and so need no lock for them.
    """

    def __init__(self, database: Database, stamp: Callable[[], object]) -> None:
        """`stamp` gives another object once the journal has shown that facts may have changed."""
        self._database, self._stamp = database, stamp
        self._of_cloud = _FactCache(database, [k for k in KINDS if k not in SERVERS_KINDS])
        self._of_servers = _FactCache(database, SERVERS_KINDS)
        self._filters = Filters(Facts())
        self._servers = Servers(self._filters, Facts())
        self._host_facts = NO_FACTS, NO_FACTS
        """As the filters give them, and as the engine was last given them."""
        self._counted: Mapping[str, tuple[ProviderState | None, int]] = {}

    def filters(self) -> Filters:
        facts, _ = self._of_cloud.current(self._stamp())
        if (filters := self._filters).facts is not facts:
            filters = self._filters = Filters(facts)
        return filters

    def synced_at(self) -> float | None:
        return self._of_cloud.current(self._stamp())[1]

    def servers(self) -> Servers:
        # In this order, since a flavor is stored before the servers that name it.
        facts, _ = self._of_servers.current(self._stamp())
        filters, servers = self.filters(), self._servers
        if servers.facts is not facts or servers.filters is not filters:
            servers = self._servers = Servers(filters, facts)
        return servers

    def of_hosts(self, index: Index) -> HostFacts:
        filters, synced_at = self.filters(), self.synced_at()
        slots = filters.slots(self._count_servers(index, filters)) if filters.most_servers else {}
        plain, given = self._host_facts
        if plain is not filters.host_facts or (given.synced_at, given.slots) != (synced_at, slots):
            given = dataclasses.replace(filters.host_facts, synced_at=synced_at, slots=slots)
            self._host_facts = filters.host_facts, given
        return given

    def workloads(self, index: Index, found: Mapping[str, Workload]) -> Mapping[str, Workload]:
        """The same consumers, without its leftovers and with all that Nova adds to their rules."""
        # This comes first, since a server's query is worked out for what it holds.
        if trimmed := self.without_leftovers(index, found):
            found = {**found, **trimmed}
        return self.servers().workloads(found) if found else found

    def without_leftovers(
        self, index: Index, found: Mapping[str, Workload], servers: Servers | None = None
    ) -> dict[str, Workload]:
        """Those that have `Servers.leftovers`, less these. `servers` may have newer facts."""
        trimmed = {}
        if several := [each for each in found.values() if len(each.allocations) > 1]:
            servers = servers or self.servers()
            for workload in several:
                if server := servers.facts.servers.get(workload.uuid):
                    states = filter(None, map(index.find, workload.allocations))
                    roots = {state.provider.uuid: state.provider.root_uuid for state in states}
                    if left := servers.leftovers(server, roots):
                        kept = {
                            u: held for u, held in workload.allocations.items() if u not in left
                        }
                        trimmed[workload.uuid] = workload._replace(allocations=kept)
        return trimmed

    def _count_servers(self, index: Index, filters: Filters) -> dict[str, int]:
        """Only hosts that have been written to since the last question are counted again."""
        old, states = self._counted, {uuid: index.find(uuid) for uuid in filters.most_servers}
        changed = {u: s for u, s in states.items() if s and (u not in old or old[u][0] is not s)}
        if changed:
            ids = [state.provider.id for state in changed.values()]
            counts = self._database.read(stored.consumers_by_provider, ids)
            new = {u: (s, counts.get(s.provider.id, 0)) for u, s in changed.items()}
            old = self._counted = {u: old[u] for u in states.keys() & old.keys()} | new
        return {uuid: count for uuid, (_, count) in old.items()}
