"""A small cloud to try things on: two zones, NUMA hosts, GPUs, a shared disk pool, instances."""

from collections.abc import Iterable, Mapping
from random import Random
from uuid import NAMESPACE_DNS, uuid5

from placement.api.service import Service
from placement.model.author import Author, current_author
from placement.model.consumer import ConsumerWrite
from placement.model.inventory import Inventory
from placement.model.names import SHARING_TRAIT
from placement.store import aggregates, allocations, inventories, traits, trees
from placement.store.db.transaction import Transaction
from placement.store.vocabulary import TRAITS

_GIB = 1024
_USUAL_TRAITS = ("COMPUTE_NODE", "COMPUTE_VOLUME_MULTI_ATTACH", "HW_CPU_X86_AVX2", "OWNER_NOVA")
_PROJECTS = ("web", "analytics", "research", "ci")
# Cores, GiB of memory, GB of disk.
_FLAVORS = ((2, 4, 40), (4, 8, 80), (4, 16, 80), (8, 32, 160), (16, 64, 320))


def fill(service: Service) -> bool:
    """Says whether it did, which is only if there are no providers."""
    with service.mirror.current() as index:
        if len(index):
            return False
    token = current_author.set(Author("demo"))
    try:
        service.database.write(lambda tx: _Builder(tx, service.limits.max_tree_depth).build())
    finally:
        current_author.reset(token)
    return True


def _uuid(name: str) -> str:
    """The same in every demo, so that the manual's examples can be pasted."""
    return str(uuid5(NAMESPACE_DNS, f"{name}.demo.invalid"))


class _Builder:
    def __init__(self, tx: Transaction, max_depth: int) -> None:
        self._tx, self._max_depth, self._random = tx, max_depth, Random(8778)
        self._instances: list[ConsumerWrite] = []

    def build(self) -> None:
        pool = {"DISK_GB": Inventory(40 * _GIB, reserved=2 * _GIB)}
        self._provider("ceph-a", None, pool, [SHARING_TRAIT], ["storage-a"])
        for number in range(1, 5):
            self._plain_host(f"cn-a{number}", ["zone-a", "storage-a"], pool="ceph-a")
            self._plain_host(f"cn-b{number}", ["zone-b"], disabled=number == 4)
        for zone in "ab":
            self._numa_host(f"numa-{zone}1", f"zone-{zone}", gpus=0)
            self._numa_host(f"gpu-{zone}1", f"zone-{zone}", gpus=2)
        allocations.replace(self._tx, self._instances)

    def _plain_host(
        self, name: str, groups: list[str], pool: str | None = None, disabled: bool = False
    ) -> None:
        stock = self._compute(64, 256) | ({} if pool else {"DISK_GB": Inventory(3600, 100)})
        marks = [*_USUAL_TRAITS, *["COMPUTE_STATUS_DISABLED"] * disabled]
        self._provider(name, None, stock, marks, groups)
        self._occupy(name, pool or name, 256, [])

    def _numa_host(self, name: str, zone: str, gpus: int) -> None:
        marks = [*_USUAL_TRAITS, "HW_CPU_X86_AVX512F", "STORAGE_DISK_SSD"]
        self._provider(name, None, {"DISK_GB": Inventory(7200, 100)}, marks, [zone])
        for cell in range(2):
            node = f"{name}_numa{cell}"
            self._provider(node, name, self._compute(48, 192), ["HW_NUMA_ROOT"])
            devices = [f"{name}_gpu{cell * gpus + n}" for n in range(gpus)]
            for device in devices:
                self._provider(device, node, {"VGPU": Inventory(4)}, ["CUSTOM_NVIDIA_L40"])
            self._occupy(node, name, 192, devices * 3)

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

    def _occupy(self, node: str, disk: str, memory: int, devices: list[str]) -> None:
        """Fill a random share of the node's memory. The first instances take `devices`."""
        left = (memory - 8) * self._random.uniform(0.3, 1.0)
        while flavors := [flavor for flavor in _FLAVORS if flavor[1] <= left]:
            cores, gibibytes, gigabytes = self._random.choice(flavors)
            left -= gibibytes
            held = {_uuid(node): {"VCPU": cores, "MEMORY_MB": gibibytes * _GIB}}
            held.setdefault(_uuid(disk), {})["DISK_GB"] = gigabytes
            if devices:
                held[_uuid(devices.pop())] = {"VGPU": 1}
            project, uuid = self._random.choice(_PROJECTS), _uuid(f"vm{len(self._instances)}")
            self._instances.append(ConsumerWrite(uuid, held, project, f"{project}-bot", "INSTANCE"))
