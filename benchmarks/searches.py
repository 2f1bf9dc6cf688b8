"""The searches that are timed, each with the number of candidates that a host must give."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from benchmarks.worlds import DISABLED, FAST, RARE, Provider, Resources, World


@dataclass
class Search:
    query: str
    total: Resources  # What every candidate adds up to.
    ways: Callable[[Provider], int]  # How many candidates an enabled host offers.
    limit: int | None

    @property
    def path(self) -> str:
        limit = f"&limit={self.limit}" if self.limit else ""
        return f"/allocation_candidates?{self.query}&root_required=!{DISABLED}{limit}"

    def offers(self, host: Provider) -> int:
        return 0 if DISABLED in host.traits else self.ways(host)


def flavor(rng: Random) -> tuple[Resources, Resources]:
    compute = {"VCPU": rng.randint(1, 2), "MEMORY_MB": rng.randrange(2048, 4096)}
    return compute, {"DISK_GB": rng.randrange(20, 60)}


def spelled(resources: Resources) -> str:
    return ",".join(f"{name}:{amount}" for name, amount in resources.items())


def plain(world: World, rng: Random, limit: int | None = 1000) -> Search:
    compute, disk = flavor(rng)

    def ways(host: Provider) -> int:
        return host.fits(compute) * sum(p.fits(disk) for p in (host, host.pool) if p)

    return Search(f"resources={spelled(compute | disk)}", compute | disk, ways, limit)


def rare(world: World, rng: Random) -> Search:
    base, zone = plain(world, rng), rng.choice(world.zones)

    def ways(host: Provider) -> int:
        return base.ways(host) if RARE in host.traits and zone in host.aggregates else 0

    return Search(f"{base.query}&required={RARE}&member_of={zone}", base.total, ways, 1000)


def nested(world: World, rng: Random) -> Search:
    compute, disk = flavor(rng)

    def ways(host: Provider) -> int:
        nodes = [node for node in host.children if FAST in node.traits and node.fits(compute)]
        return host.fits(disk) * sum(
            device.room("FPGA") for node in nodes for device in node.children
        )

    query = (
        f"resources={spelled(disk)}&required=COMPUTE_VOLUME_MULTI_ATTACH"
        f"&resources_COMPUTE={spelled(compute)}&required_COMPUTE={FAST}"
        "&resources_FPGA=FPGA:1&group_policy=none&same_subtree=_COMPUTE,_FPGA"
    )
    return Search(query, compute | disk | {"FPGA": 1}, ways, 1000)


def wide(world: World, rng: Random, gpus: int, picky: int = 0) -> Search:
    """One group a GPU. The last `picky` groups need a trait that only four GPUs a host have."""
    base = plain(world, rng)

    def ways(host: Provider) -> int:
        # Each order of the GPUs is a candidate, because its mappings differ.
        free = [gpu for gpu in host.children if gpu.room("PGPU")]
        first = math.perm(sum(FAST in gpu.traits for gpu in free), picky)
        return first and first * math.perm(len(free) - picky, gpus - picky) * base.ways(host)

    groups = "".join(f"&resources_GPU{n}=PGPU:1" for n in range(gpus))
    groups += "".join(f"&required_GPU{n}={FAST}" for n in range(gpus - picky, gpus))
    return Search(
        f"{base.query}{groups}&group_policy=none", base.total | {"PGPU": gpus}, ways, 1000
    )
