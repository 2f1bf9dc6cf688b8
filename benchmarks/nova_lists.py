"""`placement nova sync` and `placement audit --nova` on a large cloud.

    python -m benchmarks.nova_lists [--servers 80000] [--db postgresql]

Nova is a stand-in that gives 1,000 rows a page. The time that it spends is taken off, which leaves
our own: that of the command and of the server. One server in a thousand has been deleted without
being freed, so that the audit has to ask again.

There are 8 servers to a host, 50 images, two versions of the hypervisor, a host in a hundred that
is down, and 200 aggregates whose metadata is for five filters.
"""

import json
import os
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks import harness, worlds
from benchmarks.heavy import cpu_seconds
from tests.support import machine
from tests.support.nova_stand_in import NovaStandIn, hypervisor, server
from tests.support.real_nova import write_clouds

WANTED_SECONDS = 60
AGGREGATES, IMAGES = 200, 50
SERVERS_PER_HOST, GROUP_SIZE, ONE_DELETED_IN = 8, 3, 1000
# Under the default order, the audit would also report that the cloud has outgrown Nova's limit.
LARGE_CLOUD = {"placement": {"candidate_order": "emptiest"}}


def cloud_of(count):
    world, rng = worlds.World("flat", count // SERVERS_PER_HOST), Random(1)
    fill(world, count, rng)
    nova = NovaStandIn(version="2.100")
    images = [worlds.new_uuid(rng) for _ in range(IMAGES)]
    nova.images = {u: {"os_type": "linux" if n % 10 else "windows"} for n, u in enumerate(images)}
    for number, consumer in enumerate(world.consumers.values()):
        ((host, held),) = consumer.allocations.items()
        sizes = held["VCPU"], held["MEMORY_MB"], held["DISK_GB"]
        row = server(consumer.uuid, world.providers[host].name, *sizes, tenant_id=consumer.project)
        row |= {"image": {"id": rng.choice(images), "properties": {}}, "scheduler_hints": {}}
        row |= {"pinned_availability_zone": None, "status": "ACTIVE" if number % 20 else "SHUTOFF"}
        row["flavor"]["original_name"] = f"m{held['VCPU']}"
        if number % ONE_DELETED_IN:
            nova.servers.append(row)
        else:
            nova.deleted.append(row | {"status": "DELETED"})
    uuids = [row["id"] for row in nova.servers]
    nova.migrations = [
        {"uuid": worlds.new_uuid(rng), "status": "completed", "instance_uuid": uuid}
        for uuid in uuids[::2]
    ]
    nova.server_groups = [
        {"id": worlds.new_uuid(rng), "name": "tier", "policy": "soft-anti-affinity"}
        | {"members": uuids[start : start + GROUP_SIZE]}
        for start in range(0, len(uuids) // 4, GROUP_SIZE)
    ]
    nova.hypervisors = [
        hypervisor(
            h.uuid, h.name, hypervisor_version=9_000_000 + n % 2, state="up" if n % 100 else "down"
        )
        for n, h in enumerate(world.hosts, 1)
    ]
    nova.flavors = [
        {"id": str(n), "name": f"m{n}", "vcpus": cores, "ram": memory * 1024, "disk": disk}
        for n, (cores, memory, disk) in enumerate(worlds.FLAVORS)
    ]
    for number, zone in enumerate(world.zones):
        hosts = [host.name for host in world.hosts if zone in host.aggregates]
        names = {"name": f"zone{number}", "availability_zone": f"zone{number}"}
        nova.aggregates.append({"id": number, "uuid": zone, "hosts": hosts, **names})
    add_metadata(world, nova, rng)
    return world, nova


def fill(world, count, rng):
    for surplus in list(world.consumers.values())[count:]:
        world.remove(surplus)
    projects = sorted({consumer.project for consumer in world.consumers.values()})
    small = {"VCPU": 2, "MEMORY_MB": 4096, "DISK_GB": 40}
    while len(world.consumers) < count:
        host = rng.choice(world.hosts)
        if all(host.room(name) >= amount for name, amount in small.items()):
            world.add(
                worlds.Consumer(worlds.new_uuid(rng), rng.choice(projects), {host.uuid: small})
            )


def add_metadata(world, nova, rng):
    """Each aggregate is a run of hosts, and a fifth of them are closed to most servers."""
    projects = sorted({consumer.project for consumer in world.consumers.values()})
    for number in range(AGGREGATES):
        metadata = {"ssd": rng.choice(["true", "false"]), "os_type": "linux, windows"}
        metadata |= {
            0: {"filter_tenant_id": rng.choice(projects)},
            1: {"trait:CUSTOM_LICENSED": "required"},
            2: {"instance_type": "m2, m4"},
            3: {"os_type": "windows"},
        }.get(number % 20, {})
        size, uuid = len(world.hosts) / AGGREGATES, worlds.new_uuid(rng)
        hosts = world.hosts[int(number * size) : int((number + 1) * size)]
        for host in hosts:
            host.aggregates.append(uuid)
        shown = {"id": 100 + number, "uuid": uuid, "name": f"row{number}", "metadata": metadata}
        nova.aggregates.append({**shown, "hosts": [host.name for host in hosts]})
    specs = {"aggregate_instance_extra_specs:ssd": "true"}
    nova.flavors += [
        {**f, "id": f"s{f['id']}", "name": f"{f['name']}.ssd", "extra_specs": specs}
        for f in nova.flavors
    ]


def cpu_used(ours):
    """By the worker, and by the commands that have ended."""
    times = os.times()
    return cpu_seconds(*harness.worker_pids(ours)) + times.children_user + times.children_system


def timed(title, nova, ours, environment, *arguments):
    began, used = time.perf_counter() - nova.busy_seconds, cpu_used(ours)
    output = machine.run([machine.SCRIPTS / "placement", *arguments, "--json"], env=environment)
    seconds, used = time.perf_counter() - nova.busy_seconds - began, cpu_used(ours) - used
    print(
        f"  {title:22} {seconds:6.1f} s (wanted: under {WANTED_SECONDS}), {used:.1f} s of CPU",
        flush=True,
    )
    return json.loads(output)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--servers", type=int, default=80_000)
    harness.add_db(parser)
    options = parser.parse_args()
    world, nova = cloud_of(options.servers)
    print(f"{len(world.consumers)} servers on {len(world.hosts)} hosts")
    with (
        harness.database(options.db) as engine,
        harness.ours(engine, world, conf=LARGE_CLOUD) as ours,
        nova.serving(),
        tempfile.TemporaryDirectory() as folder,
    ):
        environment = {"PATH": os.environ["PATH"], "HOME": folder}
        environment |= write_clouds(Path(folder), nova.url, ours.url)
        first = timed("the first sync", nova, ours, environment, "nova", "sync")
        second = timed("a sync with no change", nova, ours, environment, "nova", "sync")
        report = timed("an audit", nova, ours, environment, "audit", "--nova")
        assert (first["consumers"], second["consumers"]) == (len(nova.servers), 0)
        print(f"  it had {report['total']:,} findings")
        assert report["counts"]["leaked"] == len(nova.deleted), report["counts"]
        print(f"  the server's peak memory is {harness.peak_megabytes(ours):.0f} MB")


if __name__ == "__main__":
    main()
