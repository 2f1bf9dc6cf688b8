"""Seeded clouds of any size.

A `World` is also the reference that answers are checked against: it knows every provider's
capacity, usage and traits without asking a server.
"""

from __future__ import annotations

import random
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

Resources = dict[str, int]
Allocations = dict[str, Resources]  # By provider UUID.

DISABLED = "COMPUTE_STATUS_DISABLED"
RARE = "HW_CPU_X86_AMD_SEV"
FAST = "CUSTOM_FAST_NUMA"
KINDS = ("flat", "sharing", "nested", "wide")


def _names(prefix: str, endings: str) -> list[str]:
    return [prefix + ending for ending in endings.split()]


USUAL_TRAITS = [
    *_names(
        "COMPUTE_", "NODE ACCELERATORS ARCH_X86_64 DEVICE_TAGGING NET_ATTACH_INTERFACE RESCUE_BFV"
    ),
    *_names("COMPUTE_IMAGE_TYPE_", "AKI AMI ARI ISO QCOW2 RAW"),
    *_names("COMPUTE_STORAGE_BUS_", "IDE SATA SCSI USB VIRTIO"),
    *_names("COMPUTE_VOLUME_", "ATTACH_WITH_TAG EXTEND MULTI_ATTACH"),
    *_names("HW_CPU_X86_", "AESNI AVX CLMUL MMX SSE SSE2 SSE3 SSE41 SSE42 SSSE3"),
]
OTHER_TRAITS = [
    *_names(
        "COMPUTE_", "TRUSTED_CERTS SOCKET_PCI_NUMA_AFFINITY VIOMMU_MODEL_AUTO VIOMMU_MODEL_INTEL"
    ),
    *_names("COMPUTE_GRAPHICS_MODEL_", "BOCHS CIRRUS NONE QXL VGA VIRTIO"),
    *_names("COMPUTE_NET_VIF_MODEL_", "E1000 E1000E NE2K_PCI PCNET RTL8139 VIRTIO VMXNET3"),
    *_names("COMPUTE_SECURITY_", "TPM_1_2 TPM_2_0 UEFI_SECURE_BOOT"),
    *_names(
        "HW_CPU_X86_", "ABM AVX2 AVX512BW AVX512CD AVX512DQ AVX512F AVX512VL BMI BMI2 F16C FMA3 SHA"
    ),
]
HOST_SIZES = [(32, 128, 1800), (48, 192, 1800), (64, 256, 3600), (96, 384, 3600), (128, 768, 7200)]
FLAVORS = [(2, 4, 40), (4, 8, 80), (8, 16, 160), (16, 32, 320), (16, 64, 320), (32, 128, 640)]
RACK = 25  # Hosts that share a storage pool. Sizes above are cores, GiB of memory, GB of disk.


@dataclass(frozen=True, slots=True)
class Inventory:
    total: int
    reserved: int
    min_unit: int
    max_unit: int
    step_size: int
    allocation_ratio: float

    @classmethod
    def of(cls, total: int, reserved: int = 0, ratio: float = 1.0) -> Inventory:
        return cls(total, reserved, 1, total, 1, ratio)

    @property
    def capacity(self) -> int:
        return int((self.total - self.reserved) * self.allocation_ratio)


@dataclass(eq=False, slots=True)
class Provider:
    uuid: str
    name: str
    parent: Provider | None
    inventories: dict[str, Inventory]
    traits: frozenset[str]
    aggregates: list[str] = field(default_factory=list)
    children: list[Provider] = field(default_factory=list)
    pool: Provider | None = None  # The storage pool that a host can reach.
    used: Counter[str] = field(default_factory=Counter)

    @property
    def root(self) -> Provider:
        return self.parent.root if self.parent else self

    def tree(self) -> Iterator[Provider]:
        yield self
        for child in self.children:
            yield from child.tree()

    def room(self, name: str) -> int:
        """The most of a resource class that one more allocation can take."""
        have = self.inventories.get(name)
        return min(have.max_unit, have.capacity - self.used[name]) if have else 0

    def fits(self, resources: Resources) -> bool:
        return all(amount <= self.room(name) for name, amount in resources.items())

    def lineage(self) -> dict[str, str | None]:
        return {
            "parent_provider_uuid": self.parent.uuid if self.parent else None,
            "root_provider_uuid": self.root.uuid,
        }


@dataclass(slots=True)
class Consumer:
    uuid: str
    project: str
    allocations: Allocations

    def body(self, generation: int | None = None) -> dict[str, Any]:
        return {
            "allocations": {key: {"resources": value} for key, value in self.allocations.items()},
            "project_id": self.project,
            "user_id": self.project,
            "consumer_generation": generation,
            "consumer_type": "INSTANCE",
        }


def new_uuid(rng: random.Random) -> str:
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


class World:
    """`hosts` compute hosts of one `kind`, with about 60% of memory and devices in use.

    flat     one provider a host, local disks. It has no pools: a single one would send every
             disk request down the peer's slower path, which would flatter the comparison.
    sharing  as flat, but most racks have a storage pool, and most hosts there no local disk
    nested   disk on the root, two NUMA nodes, three FPGAs and one GPU beneath them
    wide     as flat, with eight one-unit GPU children, four of which have a trait
    """

    def __init__(self, kind: str, hosts: int, seed: int = 1) -> None:
        self.kind = kind
        self.providers: dict[str, Provider] = {}  # Parents come before their children.
        self.hosts: list[Provider] = []
        self.consumers: dict[str, Consumer] = {}
        self._rng = rng = random.Random(f"{kind} {seed}")
        self.zones = [new_uuid(rng) for _ in range(3)]
        self.projects = [new_uuid(rng) for _ in range(50)]
        makes = [rng.sample(OTHER_TRAITS, rng.randint(0, 26)) for _ in range(12)]
        pool = None
        for n in range(hosts):
            if kind == "sharing" and n % RACK == 0:
                pool = self._add_pool(f"pool{n // RACK}") if n // RACK % 4 != 3 else None
            traits = {
                *USUAL_TRAITS,
                *rng.choice(makes),
                *rng.sample(OTHER_TRAITS, rng.randint(0, 2)),
            }
            traits |= {
                trait for trait, odds in ((DISABLED, 0.02), (RARE, 0.03)) if rng.random() < odds
            }
            self._add_host(f"host{n}", traits, pool)

    def add(self, consumer: Consumer) -> None:
        self.consumers[consumer.uuid] = consumer
        for key, resources in consumer.allocations.items():
            self.providers[key].used.update(resources)

    def remove(self, consumer: Consumer) -> None:
        for key, resources in self.consumers.pop(consumer.uuid).allocations.items():
            self.providers[key].used.subtract(resources)

    def _add_provider(
        self,
        name: str,
        parent: Provider | None,
        traits: Iterable[str] = (),
        **inventories: Inventory,
    ) -> Provider:
        provider = Provider(new_uuid(self._rng), name, parent, inventories, frozenset(traits))
        self.providers[provider.uuid] = provider
        if parent:
            parent.children.append(provider)
        return provider

    def _add_pool(self, name: str) -> Provider:
        disk = Inventory.of(self._rng.choice((60_000, 70_000, 90_000)))
        pool = self._add_provider(name, None, ["MISC_SHARES_VIA_AGGREGATE"], DISK_GB=disk)
        pool.aggregates.append(new_uuid(self._rng))
        return pool

    def _add_host(self, name: str, traits: set[str], pool: Provider | None) -> None:
        rng = self._rng
        cores, memory, disk = rng.choice(HOST_SIZES)
        nodes = 2 if self.kind == "nested" else 1
        compute = {
            "VCPU": Inventory.of(cores // nodes, rng.choice((0, 2)), rng.choice((2.0, 2.0, 4.0))),
            "MEMORY_MB": Inventory.of(memory * 1024 // nodes - rng.randrange(2048), 4096),
        }
        local = {} if pool and rng.random() < 0.8 else {"DISK_GB": Inventory.of(disk, 20)}
        host = self._add_provider(name, None, traits, **local, **(compute if nodes == 1 else {}))
        host.aggregates = [rng.choice(self.zones), *(pool.aggregates if pool else ())]
        host.pool = pool
        self.hosts.append(host)
        if self.kind == "nested":
            for n, devices in enumerate((("FPGA", "VGPU"), ("FPGA", "FPGA"))):
                marks = ["HW_NUMA_ROOT", FAST] if rng.random() < 0.8 else ["HW_NUMA_ROOT"]
                node = self._add_provider(f"{name}-numa{n}", host, marks, **compute)
                for m, device in enumerate(devices):
                    units = {device: Inventory.of(8 if device == "VGPU" else 1)}
                    self._add_provider(f"{name}-numa{n}-device{m}", node, (), **units)
                self._occupy(node, host, [d for d in node.children if rng.random() < 0.6])
        elif self.kind == "wide":
            gpus = [
                self._add_provider(f"{name}-gpu{n}", host, [FAST] * (n < 4), PGPU=Inventory.of(1))
                for n in range(8)
            ]
            self._occupy(
                host, host, rng.sample(gpus, rng.choice((0, 0, 1, 2, 4, 6, 7, 8, 8, 8, 8)))
            )
        else:
            self._occupy(host, host if local else pool or host, [])

    def _occupy(self, node: Provider, disk: Provider, devices: list[Provider]) -> None:
        """Fill a random share of the memory of `node`. The first instance takes `devices`."""
        rng = self._rng
        share = 1.0 if rng.random() < 0.1 else rng.betavariate(3, 2.2)
        goal = share * node.inventories["MEMORY_MB"].capacity
        misses = 0
        while misses < 8:
            cores, memory, gigabytes = rng.choice(FLAVORS)
            compute, storage = {"VCPU": cores, "MEMORY_MB": memory * 1024}, {"DISK_GB": gigabytes}
            if node.used["MEMORY_MB"] + memory * 1024 > goal or not (
                node.fits(compute) and disk.fits(storage)
            ):
                misses += 1
                continue
            allocations = {device.uuid: dict.fromkeys(device.inventories, 1) for device in devices}
            allocations[node.uuid] = compute
            allocations.setdefault(disk.uuid, {}).update(storage)
            self.add(Consumer(new_uuid(rng), rng.choice(self.projects), allocations))
            devices = []
