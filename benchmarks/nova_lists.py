"""`placement nova sync` and `placement audit --nova` on a large cloud.

    python -m benchmarks.nova_lists [--servers 80000] [--database postgresql]

Nova is a stand-in that gives 1,000 rows a page. The time that it spends is taken off, which leaves
our own: that of the command and of the server. One server in a thousand has been deleted without
being freed, so that the audit has to ask again.
"""

import json
import os
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks import harness, worlds
from tests.support import machine
from tests.support.nova_stand_in import NovaStandIn, server
from tests.support.real_nova import write_clouds

WANTED_SECONDS = 120
SERVERS_PER_HOST, GROUP_SIZE, ONE_DELETED_IN = 7, 3, 1000
# Under the default order, the audit would also report that the cloud has outgrown Nova's limit.
LARGE_CLOUD = {"placement": {"candidate_order": "emptiest"}}


def cloud_of(count):
    world, rng = worlds.World("flat", count // SERVERS_PER_HOST + 9), Random(1)
    for surplus in list(world.consumers.values())[count:]:
        world.remove(surplus)
    nova = NovaStandIn()
    for number, consumer in enumerate(world.consumers.values()):
        ((host, held),) = consumer.allocations.items()
        sizes = held["VCPU"], held["MEMORY_MB"], held["DISK_GB"]
        row = server(consumer.uuid, world.providers[host].name, *sizes, tenant_id=consumer.project)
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
    nova.hypervisors = [{"id": h.uuid, "hypervisor_hostname": h.name} for h in world.hosts]
    nova.flavors = [
        {"id": str(n), "name": f"m{n}", "vcpus": cores, "ram": memory * 1024, "disk": disk}
        for n, (cores, memory, disk) in enumerate(worlds.FLAVORS)
    ]
    for number, zone in enumerate(world.zones):
        hosts = [host.name for host in world.hosts if zone in host.aggregates]
        names = {"name": f"zone{number}", "availability_zone": f"zone{number}"}
        nova.aggregates.append({"id": number, "uuid": zone, "hosts": hosts, **names})
    return world, nova


def timed(title, nova, environment, *arguments):
    began = time.perf_counter() - nova.busy_seconds
    output = machine.run([machine.SCRIPTS / "placement", *arguments, "--json"], env=environment)
    seconds = time.perf_counter() - nova.busy_seconds - began
    print(f"  {title:22} {seconds:6.1f} s  (wanted: under {WANTED_SECONDS})", flush=True)
    return json.loads(output)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--servers", type=int, default=80_000)
    parser.add_argument("--database", default="postgresql")
    options = parser.parse_args()
    world, nova = cloud_of(options.servers)
    print(f"{len(world.consumers)} servers on {len(world.hosts)} hosts")
    with (
        harness.database(options.database) as engine,
        harness.ours(engine, world, conf=LARGE_CLOUD) as ours,
        nova.serving(),
        tempfile.TemporaryDirectory() as folder,
    ):
        environment = {"PATH": os.environ["PATH"], "HOME": folder}
        environment |= write_clouds(Path(folder), nova.url, ours.url)
        first = timed("the first sync", nova, environment, "nova", "sync")
        second = timed("a sync with no change", nova, environment, "nova", "sync")
        report = timed("an audit", nova, environment, "audit", "--nova")
        assert (first["consumers"], second["consumers"]) == (len(nova.servers), 0)
        assert report["counts"] == {"leaked": len(nova.deleted)}, report["counts"]
        print(f"  the server's peak memory is {harness.peak_megabytes(ours):.0f} MB")


if __name__ == "__main__":
    main()
