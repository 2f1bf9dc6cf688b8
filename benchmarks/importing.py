"""How long `placement-manage db import` takes for 10,000 hosts with 80,000 consumers or more.

The source is a database of the real peer, on the same server as the target.
"""

import os
import subprocess
import time

from benchmarks import harness, worlds
from benchmarks.checks import check_world
from tests.support import databases
from tests.support.cloud import new_uuid
from tests.support.machine import SCRIPTS

CONSUMERS_PER_HOST = 8


def crowded(hosts):
    """The usual flat world, with small instances added until there are enough."""
    world = worlds.World("flat", hosts, seed=1)
    for number in range(hosts * CONSUMERS_PER_HOST - len(world.consumers)):
        held = {world.hosts[number % hosts].uuid: {"VCPU": 1, "MEMORY_MB": 512, "DISK_GB": 1}}
        world.add(worlds.Consumer(uuid=new_uuid(), project=world.projects[0], allocations=held))
    return world


def timed_import(source, target):
    """Seconds for the whole command, and those of its own CPU time."""
    command = [SCRIPTS / "placement-manage", "db", "import", source]
    environment = {**os.environ, "OS_PLACEMENT_DATABASE__CONNECTION": target}
    began = time.perf_counter()
    process = subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    messages = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(messages)
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--db", choices=databases.KINDS, action="append")
    options = parser.parse_args()
    world = crowded(options.hosts)
    traits = sum(len(provider.traits) for provider in world.providers.values())
    print(
        f"{len(world.hosts):,} hosts, {traits:,} traits on them, {len(world.consumers):,} consumers"
    )
    for kind in options.db or databases.KINDS:
        with harness.database(kind) as engine:
            with harness.peer(engine, world) as server:
                source = server.database_url.replace("+psycopg2:", "+psycopg:")
            target = engine.create_database()
            seconds, processor = timed_import(source, target)
            with harness.serve(target) as server:
                check_world(world, server)
                listed = server.get("/resource_providers").json["resource_providers"]
                assert {provider["uuid"] for provider in listed} == world.providers.keys()
        print(
            f"{kind:<10} {seconds:5.1f} s  ({processor:.1f} s of the command's own CPU)", flush=True
        )


if __name__ == "__main__":
    main()
