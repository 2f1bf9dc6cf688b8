"""`placement roll`: how often servers move, and how long we take between two waves.

    python -m benchmarks.roll [--hosts 250] [--large 10000] [--db postgresql]

Nova is a stand-in whose moves take no time, and the program is `true`. The hosts are of five
sizes, in three zones, and three quarters full. A quarter of the servers are in anti-affinity
groups of three.

The small cloud is rolled whole. In the large one, all but the last 6 hosts are done already, which
is when a plan has most hosts to prefer. The time between two waves runs from the end of the one to
the start of the next, and spans a change of hosts where there is one. It is given as wall time
less the stand-in's own, and as the CPU time of the command and the server, without the
database.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from benchmarks import harness, worlds
from tests.support import machine
from tests.support.cloud import new_uuid
from tests.support.moving_nova import MovingNova
from tests.support.nova_stand_in import server
from tests.support.real_nova import write_clouds

MOST_MOVES_A_SERVER, MOST_SECONDS = 1.3, 5
LEFT_IN_LARGE = 6


def world_of(hosts):
    world, rng = worlds.World("flat", hosts), Random(1)
    for consumer in list(world.consumers.values()):
        world.remove(consumer)
    for host in world.hosts:
        host.traits -= {worlds.DISABLED}
        memory = host.inventories["MEMORY_MB"].capacity
        for cores, gib, disk in rng.choices(worlds.FLAVORS, k=60):
            held = {"VCPU": cores // 2, "MEMORY_MB": gib * 1024, "DISK_GB": disk // 2}
            if host.used["MEMORY_MB"] + held["MEMORY_MB"] <= 0.76 * memory and host.fits(held):
                world.add(worlds.Consumer(worlds.new_uuid(rng), "project", {host.uuid: held}))
    return world


def nova_for(world, ours):
    nova, zones = MovingNova(ours), {uuid: f"zone{n}" for n, uuid in enumerate(world.zones)}
    for host in world.hosts:
        nova.register(host.name, host.uuid, zone=zones[host.aggregates[0]])
    for number, (uuid, name) in enumerate(zones.items()):
        hosts = [host.name for host in world.hosts if uuid in host.aggregates]
        names = {"name": name, "availability_zone": name}
        nova.aggregates.append({"id": number, "uuid": uuid, "hosts": hosts, **names})
    for consumer in world.consumers.values():
        ((host, held),) = consumer.allocations.items()
        sizes = held["VCPU"], held["MEMORY_MB"], held["DISK_GB"]
        nova.put(server(consumer.uuid, world.providers[host].name, *sizes, image=""))
    uuids = list(nova.servers)
    third = len(uuids) // 3
    for start in range(0, third, 4):
        members = uuids[start::third][:3]
        nova.groups.append(
            {"id": new_uuid(), "name": "db", "policy": "anti-affinity", "members": members}
        )
    return nova


def cpu_seconds(pids):
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def roll(engine, hosts, left):
    """Returns the moves for each server, and the longest time between two waves."""
    world = world_of(hosts)
    used = sum(host.used["MEMORY_MB"] for host in world.hosts)
    share = used / sum(host.inventories["MEMORY_MB"].capacity for host in world.hosts)
    print(f"{len(world.consumers)} servers on {hosts} hosts, {share:.0%} full", flush=True)
    with (
        harness.ours(engine, world, threads=2) as ours,
        nova_for(world, ours).serving() as nova,
        tempfile.TemporaryDirectory() as folder,
    ):
        done = [{"name": host.name, "uuid": host.uuid} for host in world.hosts[:-left]]
        runner, states = {"runner": new_uuid()}, {host["name"]: {"state": "done"} for host in done}
        ours.put("/ext/rolls/all", {**runner, "run_by": "benchmark", "hosts": done})
        ours.post("/ext/rolls/all", {**runner, "hosts": states, "state": "stopped"})
        environment = {"PATH": os.environ["PATH"], "HOME": folder}
        environment |= write_clouds(Path(folder), nova.url, ours.url)
        command = [
            machine.SCRIPTS / "placement",
            "roll",
            "--name=all",
            "--run=true",
            "--yes",
            "--json",
        ]
        counts, gaps, wave_ended, workers = Counter(), [], None, harness.worker_pids(ours)
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
            for event in map(json.loads, process.stdout):
                counts[event["event"]] += 1
                if event["event"] not in ("moved", "under_way"):
                    continue
                now = time.perf_counter() - nova.busy_seconds, cpu_seconds([process.pid, *workers])
                if event["event"] == "under_way" and wave_ended:
                    gaps.append(
                        [after - before for before, after in zip(wave_ended, now, strict=True)]
                    )
                wave_ended = now if event["event"] == "moved" else None
        assert (counts["finished"], counts["failed"]) == (1, 0), counts
        print(f"  {counts['done']} of {left} hosts done, and {counts['passed_over']} passed over")
    wall, cpu = map(max, zip(*gaps, strict=True))
    print(
        f"  {counts['moved']} moves; between two waves at most {wall:.2f} s, and {cpu:.2f} s of CPU"
    )
    return counts["moved"] / len(world.consumers), wall


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=250, help="0 leaves the small cloud out")
    parser.add_argument("--large", type=int, default=10_000, help="0 leaves the large cloud out")
    harness.add_db(parser)
    options = parser.parse_args()
    missed = False
    with harness.database(options.db) as engine:
        if options.hosts:
            moves, _ = roll(engine, options.hosts, options.hosts)
            missed |= moves > MOST_MOVES_A_SERVER
            print(f"  {moves:.2f} moves a server; the target is {MOST_MOVES_A_SERVER}")
        if options.large:
            _, seconds = roll(engine, options.large, LEFT_IN_LARGE)
            missed |= seconds > MOST_SECONDS
            print(f"  the target is {MOST_SECONDS} s")
    sys.exit(missed)


if __name__ == "__main__":
    main()
