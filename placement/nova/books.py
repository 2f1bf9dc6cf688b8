"""The providers and consumers, arranged for comparing them with what Nova says."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from placement.model.consumer import Allocations, Consumer
from placement.model.names import SHARING_TRAIT, is_custom
from placement.model.provider import ProviderState
from placement.model.reports import CPU_CLASSES
from placement.model.rules import held_by_class
from placement.nova.records import ListedServer


class Books:
    def __init__(self, providers: Iterable[ProviderState], consumers: Iterable[Consumer]) -> None:
        self.providers = {state.provider.uuid: state for state in providers}
        self.consumers = {consumer.uuid: consumer for consumer in consumers}
        self._pools = {u: s for u, s in self.providers.items() if SHARING_TRAIT in s.traits}
        self.trees: dict[str, list[ProviderState]] = defaultdict(list)
        """By root. The providers that share what they have are in none."""
        for uuid, state in self.providers.items():
            if uuid not in self._pools:
                self.trees[state.provider.root_uuid].append(state)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        self._by_short_name: dict[str, set[str]] = defaultdict(set)
        for root in self.trees:
            name = self.name(root).lower()
            self._by_name[name].add(root)
            self._by_short_name[name.partition(".")[0]].add(root)

    def name(self, provider: str) -> str:
        return self.providers[provider].provider.name

    def names(self, providers: Iterable[str]) -> str:
        return " and ".join(sorted(map(self.name, providers)))

    def roots_called(self, name: str) -> set[str]:
        """Nova and its hypervisor often differ on whether a host's name has its domain."""
        name = name.lower()
        short, dot, _ = name.partition(".")
        like = self._by_name.get(short) if dot else self._by_short_name.get(short)
        return self._by_name.get(name) or like or set()

    def roots_of_service(self, host: str) -> set[str]:
        """A compute service may also have another domain than its hypervisor."""
        if roots := self.roots_called(host):
            return roots
        short = host.lower().partition(".")[0]
        # The start of an IP address is no name.
        return set() if short.isdigit() else self._by_short_name.get(short, set())

    def roots_of_server(self, server: ListedServer) -> set[str]:
        """Where Nova says that it runs: usually one root, and none if the row does not tell."""
        if server.node:
            return self.roots_called(server.node)
        # The host of a bare-metal server only manages its node, and may be a hypervisor as well.
        if not server.host or self.is_bare_metal(server):
            return set()
        return self.roots_of_service(server.host)

    def is_bare_metal(self, server: ListedServer) -> bool:
        consumer = self.consumers.get(server.uuid)
        return consumer is not None and all(map(is_custom, held_by_class(consumer.allocations)))

    def roots_held(self, consumer: Consumer) -> set[str]:
        own = consumer.allocations.keys() - self._pools.keys()
        return {self.providers[uuid].provider.root_uuid for uuid in own}

    def cpu_classes(self, root: str) -> set[str]:
        return {name for s in self.trees[root] for name in CPU_CLASSES if name in s.inventories}

    def part_on(self, root: str, allocations: Allocations) -> Allocations:
        """Without what is held on other hosts."""
        return {
            uuid: held
            for uuid, held in allocations.items()
            if uuid in self._pools or self.providers[uuid].provider.root_uuid == root
        }

    def booked_on(
        self, root: str, amounts: Mapping[str, int], held: Allocations
    ) -> Allocations | None:
        """`amounts` on one host, or None if that would mean guessing which provider gives one."""
        aggregates = {uuid for state in self.trees[root] for uuid in state.aggregates}
        pools = [pool for pool in self._pools.values() if aggregates.intersection(pool.aggregates)]
        booked: dict[str, dict[str, int]] = {}
        for name, amount in amounts.items():
            able = [s.provider.uuid for s in (*self.trees[root], *pools) if name in s.inventories]
            chosen = [uuid for uuid in able if name in held.get(uuid, ())] or able
            if len(chosen) != 1:
                return None
            booked.setdefault(chosen[0], {})[name] = amount
        return booked
