"""A small cloud to try things on: zones and racks, NUMA hosts, GPUs, a disk pool, instances."""

import time
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any
from uuid import NAMESPACE_DNS, uuid5

from placement.api.service import Service
from placement.model.aggregates import ZONE, Aggregate
from placement.model.claim import ClaimRequest, Kind, Member, Request, Strategy
from placement.model.consumer import ConsumerWrite
from placement.model.inventory import Inventory
from placement.model.names import DISABLED_TRAIT, SHARING_TRAIT
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.rules import Affinity, ConsumerGroup, QuerySource, Rules
from placement.store import facts, flavors
from placement.store.db.transaction import Transaction
from placement.store.history.writing import Author, current_author
from placement.store.resources import aggregates, inventories, traits, trees
from placement.store.resources.vocabulary import TRAITS
from placement.store.usage import allocations, rules

_GIB = 1024
_USUAL_TRAITS = ("COMPUTE_NODE", "COMPUTE_VOLUME_MULTI_ATTACH", "HW_CPU_X86_AVX2", "OWNER_NOVA")
_PRIORITY_OF_PROJECT = {"web": 100, "analytics": 50, "research": 50, "ci": 0}
_GPU = "CUSTOM_NVIDIA_L40"
_KINDS = {"zone": ZONE, "rack": "rack", "storage": None}
_DATABASE = ConsumerGroup("database", Affinity.DIFFERENT_HOSTS)
# The first instance on each of these is a member of that group.
_DATABASE_NODES = ("cn-a1", "cn-a2", "cn-a4")
# The first instance here is pinned.
_PINNED_NODE = "gpu-b1_numa0"
_DOWN_HOST = "cn-b5"
_BOOKED = "resources=VCPU:8"
# Cores, GiB of memory, GB of disk.
_FLAVORS = ((2, 4, 40), (4, 8, 80), (4, 16, 80), (8, 32, 160), (16, 64, 320))
_SAVED_FLAVORS = {
    "large": "resources=VCPU:32,MEMORY_MB:204800",
    "small": "resources=VCPU:2,MEMORY_MB:4096",
}


def fill(service: Service) -> bool:
    """Says whether it did, which is only if there are no providers."""
    with service.mirror.current() as index:
        if len(index):
            return False
    token = current_author.set(Author("demo"))
    try:
        service.database.write(lambda tx: _Builder(tx, service.limits.max_tree_depth).build())
        _book(service)
    finally:
        current_author.reset(token)
    return True


def _book(service: Service) -> None:
    """Two hosts' spare cores, for eight hours from this time tomorrow."""
    request = Request(_BOOKED, parse_query(split_query(_BOOKED), service.limits.max_query_groups))
    members = [Member(_uuid(f"booked on {host}"), request, (host,)) for host in ("cn-a1", "cn-a2")]
    owner = "research", "research-bot", "INSTANCE"
    span: dict[str, Any] = {"start": time.time() + 24 * 3600, "duration": 8 * 3600}
    booking = ClaimRequest(
        _uuid("booking"), "", members, Strategy.SPREAD, *owner, Kind.BOOKING, **span
    )
    service.claimer.claim(booking)


def _uuid(name: str) -> str:
    """The same in every demo, so that the manual's examples can be pasted."""
    return str(uuid5(NAMESPACE_DNS, f"{name}.demo.invalid"))


class _Builder:
    def __init__(self, tx: Transaction, max_depth: int) -> None:
        self._tx, self._max_depth, self._random = tx, max_depth, Random(8778)
        self._instances: list[ConsumerWrite] = []
        self._rules: dict[str, Rules] = {}
        self._aggregates: set[str] = set()
        # What `placement nova sync` would have stored.
        self._facts: dict[str, dict[str, Any]] = {
            "hosts": {},
            "aggregates": {},
            "flavors": {},
            "images": {"linux": {"id": _uuid("linux"), "is_whole": True}},
            "groups": {_DATABASE.name: {"policy": "anti-affinity"}},
            "servers": {},
        }

    def build(self) -> None:
        pool = {"DISK_GB": Inventory(40 * _GIB, reserved=2 * _GIB)}
        self._provider("ceph-a", None, pool, [SHARING_TRAIT], ["storage-a"])
        for number in range(1, 5):
            rack = (number + 1) // 2
            self._plain_host(f"cn-a{number}", ["zone-a", f"rack-a{rack}", "storage-a"], "ceph-a")
            self._plain_host(f"cn-b{number}", ["zone-b", f"rack-b{rack}"], disabled=number == 4)
        for zone in "ab":
            self._numa_host(f"numa-{zone}1", [f"zone-{zone}", f"rack-{zone}1"], gpus=0)
            self._numa_host(f"gpu-{zone}1", [f"zone-{zone}", f"rack-{zone}2"], gpus=2)
        stock = self._compute(64, 128) | {"DISK_GB": Inventory(3600, 100)}
        self._host(_DOWN_HOST, stock, list(_USUAL_TRAITS), ["zone-b", "rack-b1"])
        allocations.replace(self._tx, self._instances)
        rules.save(self._tx, self._rules, {})
        named = [Aggregate(_uuid(n), n, _KINDS[n.split("-")[0]]) for n in sorted(self._aggregates)]
        aggregates.put_names(self._tx, named)
        facts.update(self._tx, self._facts, ends_sync=True)
        for name, query in _SAVED_FLAVORS.items():
            flavors.put(self._tx, flavors.SavedFlavor(name, {"query": query}, "given"))

    def _plain_host(
        self, name: str, groups: list[str], pool: str | None = None, disabled: bool = False
    ) -> None:
        stock = self._compute(64, 256) | ({} if pool else {"DISK_GB": Inventory(3600, 100)})
        marks = [*_USUAL_TRAITS, *[DISABLED_TRAIT] * disabled]
        self._host(name, stock, marks, groups)
        self._occupy(name, name, pool or name, 256, [])

    def _numa_host(self, name: str, groups: list[str], gpus: int) -> None:
        marks = [*_USUAL_TRAITS, "HW_CPU_X86_AVX512F", "STORAGE_DISK_SSD"]
        self._host(name, {"DISK_GB": Inventory(7200, 100)}, marks, groups)
        for cell in range(2):
            node = f"{name}_numa{cell}"
            self._provider(node, name, self._compute(48, 192), ["HW_NUMA_ROOT"])
            devices = [f"{name}_gpu{cell * gpus + n}" for n in range(gpus)]
            for device in devices:
                self._provider(device, node, {"VGPU": Inventory(4)}, [_GPU])
            self._occupy(name, node, name, 192, devices * 3)

    def _host(
        self, name: str, stock: Mapping[str, Inventory], marks: list[str], groups: list[str]
    ) -> None:
        """Its zone is the first of `groups`."""
        self._provider(name, None, stock, marks, groups)
        zone = groups[0]
        state = {"is_down": name == _DOWN_HOST, "is_disabled": DISABLED_TRAIT in marks}
        self._facts["hosts"][_uuid(name)] = {"service": name, "zone": zone, **state}
        empty = {"name": zone, "services": [], "metadata": {"availability_zone": zone}}
        self._facts["aggregates"].setdefault(_uuid(zone), empty)["services"].append(name)

    def _compute(self, cores: int, memory: int) -> dict[str, Inventory]:
        return {
            "VCPU": Inventory(cores, max_unit=cores, allocation_ratio=2.0),
            "MEMORY_MB": Inventory(memory * _GIB, reserved=8 * _GIB),
        }

    def _provider(
        self,
        name: str,
        parent: str | None,
        stock: Mapping[str, Inventory],
        marks: list[str],
        groups: Iterable[str] = (),
    ) -> None:
        tx, uuid = self._tx, _uuid(name)
        trees.create(tx, uuid, name, parent and _uuid(parent), self._max_depth)
        inventories.replace_all(tx, uuid, 0, stock, may_be_empty=False)
        TRAITS.ensure(tx, marks)
        traits.replace(tx, uuid, marks)
        aggregates.replace(tx, uuid, [_uuid(group) for group in groups], None)
        self._aggregates.update(groups)

    def _occupy(self, host: str, node: str, disk: str, memory: int, devices: list[str]) -> None:
        """Fill a random share of the node's memory. The first instances take `devices`."""
        left = (memory - 8) * self._random.uniform(0.3, 1.0)
        is_first = True
        while fitting := [flavor for flavor in _FLAVORS if flavor[1] <= left]:
            cores, gibibytes, gigabytes = self._random.choice(fitting)
            left -= gibibytes
            held = {_uuid(node): {"VCPU": cores, "MEMORY_MB": gibibytes * _GIB}}
            held.setdefault(_uuid(disk), {})["DISK_GB"] = gigabytes
            query = f"resources=VCPU:{cores},MEMORY_MB:{gibibytes * _GIB},DISK_GB:{gigabytes}"
            flavor: dict[str, Any] = {"vcpus": cores, "ram": gibibytes * _GIB, "disk": gigabytes}
            flavor["name"] = f"{'gpu' if devices else 'plain'}.{cores}.{gibibytes}"
            if devices:
                flavor["extra_specs"] = {"resources1:VGPU": "1", f"trait1:{_GPU}": "required"}
                held[_uuid(devices.pop())] = {"VGPU": 1}
                query += f"&resources1=VGPU:1&required1={_GPU}"
            project = self._random.choice(list(_PRIORITY_OF_PROJECT))
            uuid = _uuid(f"vm{len(self._instances)}")
            self._instances.append(ConsumerWrite(uuid, held, project, f"{project}-bot", "INSTANCE"))
            self._rules[uuid] = Rules(
                query,
                QuerySource.SEARCH,
                group=_DATABASE if is_first and node in _DATABASE_NODES else None,
                pinned=is_first and node == _PINNED_NODE,
                priority=_PRIORITY_OF_PROJECT[project],
            )
            self._facts["flavors"][flavor["name"]] = flavor
            self._facts["servers"][uuid] = {
                "name": f"{project}-{len(self._instances)}",
                "status": "ACTIVE",
                "project": project,
                "flavor": flavor["name"],
                "image": "linux",
                "host": _uuid(host),
                "hints": {},
                **({"group": _DATABASE.name} if self._rules[uuid].group else {}),
            }
            is_first = False
