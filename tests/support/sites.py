"""Seeded clouds of hosts and consumers with rules, and an independent judge of plans on them.

    site = random_site(Random(seed))
    site.load_into(cloud)
    site.carry_out(cloud, cloud.post("/ext/consolidate", {}).json)

What a query allows is decided by the brute-force oracle, so nothing here shares code with a plan.
"""

from collections import Counter
from dataclasses import dataclass, field
from random import Random
from uuid import UUID

from placement.model.inventory import Inventory
from tests.support import oracle, plans
from tests.support.cloud import SHARING, allocation_body, holdings_of
from tests.support.worlds import Ask, AskedGroup, Node, World

GOLD, DISABLED = "CUSTOM_GOLD", "COMPUTE_STATUS_DISABLED"


def _aggregate(number):
    return f"a99e6a7e-0000-4000-8000-0000000001{number:02}"


ZONES, RACKS, STORAGE = ([_aggregate(tens + n) for n in range(2)] for tens in (10, 20, 30))


def flattened(allocations):
    """`{(provider, class): amount}`"""
    return Counter({(p, name): n for p, held in allocations.items() for name, n in held.items()})


def nested(amounts):
    allocations = {}
    for (provider, name), amount in amounts.items():
        allocations.setdefault(provider, {})[name] = amount
    return allocations


@dataclass(eq=False)
class Vm:
    uuid: str
    ask: Ask
    """What any place of it must satisfy."""
    remembered: bool = True
    """Whether the service is told the query."""
    host: Node | None = None
    held: Counter = field(default_factory=Counter)
    group: tuple[str, str] | None = None
    """Its name and affinity."""
    pinned: bool = False
    priority: int = 0

    def rules(self):
        rules = {"pinned": self.pinned, "priority": self.priority}
        if self.remembered:
            rules["query"] = self.ask.query
        if self.group:
            rules["group"] = dict(zip(("name", "affinity"), self.group, strict=True))
        return rules


class Site:
    def __init__(self):
        self.world, self.hosts, self.vms, self.used = World(), [], {}, Counter()
        self._places = {}

    def places(self, ask):
        """Every (host, amounts) that would serve the query if nothing were allocated."""
        if ask.query not in self._places:
            found = oracle.candidates_by_anchor(self.world, ask)
            self._places[ask.query] = [
                (host, flattened(candidate.holdings))
                for host in self.hosts
                for candidate in sorted(found[host.uuid], key=lambda c: sorted(c.allocations))
            ]
        return self._places[ask.query]

    def capacity(self, key):
        provider, name = key
        return self.world.nodes[provider].capacity(name)

    def has_room(self, amounts):
        return all(self.used[key] + n <= self.capacity(key) for key, n in amounts.items())

    def destinations(self, vm, *, any_zone=False):
        """The places that its own rules allow, whether or not they have room."""
        zones = set() if any_zone else vm.host.aggregates & set(ZONES)
        return [
            (host, amounts)
            for host, amounts in self.places(vm.ask)
            if host is not vm.host and DISABLED not in host.traits and zones <= host.aggregates
        ]

    def groups_hold(self, only=None):
        members = {}
        for vm in self.vms.values():
            if vm.group and vm.host and only in (None, vm.group[1]):
                members.setdefault(vm.group, []).append(vm.host)
        return all(
            len(set(hosts)) == (1 if affinity == "same_host" else len(hosts))
            for (_, affinity), hosts in members.items()
        )

    def put(self, vm, host, amounts):
        """Move it, or with no host take it away. Returns where it was, to put it back."""
        before = vm.host, vm.held
        self.used.subtract(vm.held)
        self.used.update(amounts)
        vm.host, vm.held = host, amounts
        return before

    def residents(self, hosts):
        return [vm for vm in self.vms.values() if vm.host in hosts]

    def fullness(self, host):
        used, capacity = Counter(), Counter()
        for node in self.world.tree(host):
            for name in node.inventories:
                used[name] += self.used[node.uuid, name]
                capacity[name] += node.capacity(name)
        return max(used[name] / capacity[name] for name in capacity)

    def load_into(self, cloud):
        for kind, aggregates in (("zone", ZONES), ("rack", RACKS)):
            for number, uuid in enumerate(aggregates):
                cloud.put(f"/ext/aggregates/{uuid}", {"name": f"{kind}{number}", "kind": kind})
        cloud.put(f"/traits/{GOLD}")
        cloud.post("/ext/apply", {"providers": list(map(self._declared, self.world.roots()))})
        if self.vms:
            vms = self.vms.values()
            cloud.post("/allocations", {vm.uuid: allocation_body(nested(vm.held)) for vm in vms})
            cloud.post("/ext/consumers/rules", {"consumers": {vm.uuid: vm.rules() for vm in vms}})

    def _declared(self, node):
        children = [other for other in self.world.nodes.values() if other.parent == node.uuid]
        return {
            "name": node.name,
            "uuid": node.uuid,
            "inventories": {name: stock.total for name, stock in node.inventories.items()},
            "traits": sorted(node.traits),
            "aggregates": sorted(node.aggregates),
            "children": list(map(self._declared, children)),
        }

    def carry_out(self, cloud, plan, *, max_parallel=None):
        """Make the moves through claims, a wave at a time, and fail if any breaks a rule."""
        moves = plan["moves"]
        assert len({move["consumer"] for move in moves}) == len(moves)
        waves = plans.waves(plan)
        assert [wave[0]["wave"] for wave in waves] == list(range(1, len(waves) + 1))
        for wave in waves:
            assert len(wave) <= (max_parallel or len(wave))
            plans.make_wave(cloud, wave)
            # What a consumer keeps, such as its disk in a pool, is held only once.
            growths = (flattened(holdings_of(m)) - self.vms[m["consumer"]].held for m in wave)
            arriving = sum(growths, Counter())
            assert self.has_room(arriving), "The wave does not fit while its sources are held."
            for move in wave:
                self._make(move)
            # A group that lies together may be larger than a wave, and so be split for a while.
            assert self.groups_hold(only="different_hosts")
        assert self.groups_hold()
        for move in moves:
            assert flattened(cloud.allocations(move["consumer"])) == self.vms[move["consumer"]].held

    def _make(self, move):
        vm, host = self.vms[move["consumer"]], self.world.nodes[move["host"]["uuid"]]
        amounts = flattened(holdings_of(move))
        assert not vm.pinned
        assert move["source_host"]["uuid"] == vm.host.uuid
        assert (host, amounts) in self.destinations(vm)
        assert set(move["loses"]["pools"]) == self._pools(vm.held) - self._pools(amounts)
        if self._golden(vm.held) - self._golden(amounts) - {"DISK_GB"}:
            assert GOLD in move["loses"]["traits"]
        if move["loses"]["traits"] == [GOLD]:
            assert self._golden(vm.held) or GOLD in vm.host.traits
        self.put(vm, host, amounts)

    def _pools(self, amounts):
        return {uuid for uuid, _ in amounts if SHARING in self.world.nodes[uuid].traits}

    def _golden(self, amounts):
        """The classes that come from providers with the trait."""
        return {name for uuid, name in amounts if GOLD in self.world.nodes[uuid].traits}


def random_ask(rng, *, largest=4, remembered=True, disk=True):
    compute = {"VCPU": rng.randint(1, largest), "MEMORY_MB": rng.randint(1, largest)}
    others = {"DISK_GB": rng.randint(1, 3)} if disk else {}
    if rng.random() < 0.15:
        others["VGPU"] = 1
    if not remembered:
        # With no query, a consumer may take its amounts from any providers of one host.
        return Ask([AskedGroup("", compute | others)])
    required = [frozenset([GOLD])] * (rng.random() < 0.2)
    groups = [AskedGroup("1", compute, required), *[AskedGroup("", others)] * bool(others)]
    return Ask(groups)


def random_site(rng: Random, hosts=6, consumers=16, *, pools=True, together=True):
    """Hosts have one or two cells. Without `pools` nothing has disk."""
    site = Site()
    for storage in STORAGE * pools:
        stock = {"DISK_GB": Inventory(rng.randint(consumers, 2 * consumers))}
        site.world.add(inventories=stock, traits={SHARING}, aggregates={storage})
    zones = ZONES[: rng.choice((1, 1, 2))]
    for _ in range(hosts):
        _add_host(rng, site, zones, pools)
    groups = [("apart", "different_hosts"), ("spread", "different_hosts")]
    groups += [("close", "same_host")] * together
    for _ in range(consumers):
        remembered = rng.random() < 0.7
        vm = Vm(
            str(UUID(int=rng.getrandbits(128), version=4)),
            random_ask(rng, remembered=remembered, disk=pools),
            remembered,
            group=rng.choice(groups) if rng.random() < 0.3 else None,
            pinned=rng.random() < 0.06,
            priority=rng.randrange(3),
        )
        _settle(rng, site, vm)
    return site


def _add_host(rng, site, zones, pools):
    def cell(size):
        return {"VCPU": Inventory(size), "MEMORY_MB": Inventory(size + rng.randint(0, 2))}

    def sometimes(trait, chance):
        return {trait} if rng.random() < chance else set()

    host = site.world.add(traits=sometimes(DISABLED, 0.08))
    host.aggregates = {rng.choice(zones), rng.choice(RACKS)}
    site.hosts.append(host)
    if pools and rng.random() < 0.7:
        host.aggregates |= set(rng.sample(STORAGE, rng.randint(1, 2)))
    elif pools:
        host.inventories["DISK_GB"] = Inventory(12)
    if rng.random() < 0.5:
        host.inventories |= cell(rng.randint(7, 11))
        host.traits |= sometimes(GOLD, 0.5)
    else:
        for _ in range(2):
            site.world.add(host, inventories=cell(rng.randint(4, 6)), traits=sometimes(GOLD, 0.5))
    if rng.random() < 0.5:
        site.world.add(host, inventories={"VGPU": Inventory(2)})


def _settle(rng, site, vm):
    """Put it anywhere that its rules allow. If there is no such place, it is left out."""
    site.vms[vm.uuid] = vm
    places = [place for place in site.places(vm.ask) if site.has_room(place[1])]
    for place in rng.sample(places, len(places)):
        site.put(vm, *place)
        if site.groups_hold():
            return
    site.put(vm, None, Counter())
    del site.vms[vm.uuid]
