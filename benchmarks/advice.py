"""What Nova's facts cost: plans and headroom with them, against the release without them.

Both sides have the same hosts, aggregates, remembered searches, groups and 30 saved flavors, in
SQLite, so that the worker's CPU time is all the work. Ours also has the facts of a sync: 200
aggregates with metadata (zones, projects, extra specs and image properties), two cells, two
versions of the hypervisor, hosts that are down, and every server with its flavor and project.
Each figure is the median of the worker's CPU seconds, after one round to warm up.
"""

import contextlib
import itertools
import random
import statistics
import sys

import sqlalchemy as sa

from benchmarks import harness, plans, worlds
from benchmarks.heavy import cpu_seconds
from placement.model.aggregates import ZONE
from tests.support import databases

AGGREGATES, SPECS = 200, ["ssd", "nvme", "fast_net", "licensed"]
MOST_TIMES_AS_LONG, LEAST_SECONDS = 1.5, 0.5


class Cloud:
    """A world, with all that a sync would say of it."""

    def __init__(self, hosts):
        self.world, self._rng = worlds.World("flat", hosts), random.Random("facts")
        self.names = plans.racked(self.world)
        self.rules = plans.rules_of(self.world)
        self.flavors = {
            f"m{cores}-{gib}{f'-{spec}' if spec else ''}": {
                "vcpus": cores,
                "ram": gib * 1024,
                "disk": disk,
                "extra_specs": {f"aggregate_instance_extra_specs:{spec}": "true"} if spec else {},
            }
            for (cores, gib, disk), spec in itertools.product(worlds.FLAVORS, [None, *SPECS])
        }
        self._metadata = {}
        self.aggregates = dict(self._zones()) | dict(self._others())

    def _zones(self):
        for number, uuid in enumerate(self.world.zones):
            members = [host.name for host in self.world.hosts if uuid in host.aggregates]
            metadata = {"availability_zone": f"zone{number}"}
            yield uuid, {"name": f"zone{number}", "services": members, "metadata": metadata}

    def _others(self):
        """A fifth are for one project each, a fifth for some images, and the rest for a spec."""
        count = AGGREGATES - len(self.world.zones)
        for number in range(count):
            metadata = {SPECS[number % len(SPECS)]: "true"}
            if number % 5 == 0:
                metadata = {"filter_tenant_id": f"tenant{number}"}
            elif number % 5 == 1:
                metadata = {"os_distro": "ubuntu,debian"}
            uuid, members = worlds.new_uuid(self._rng), self.world.hosts[number::count]
            for host in members:
                host.aggregates.append(uuid)
                self._metadata[host.uuid] = metadata
            services = [host.name for host in members]
            yield uuid, {"name": f"aggregate{number}", "services": services, "metadata": metadata}

    def facts(self):
        hosts, rng = self.world.hosts, self._rng
        groups = sorted({rules.group.name for rules in self.rules.values() if rules.group})
        policies = itertools.cycle(["anti-affinity", "anti-affinity", "soft-anti-affinity"])
        return {
            "hosts": {
                host.uuid: {
                    "service": host.name,
                    "hypervisor_type": "QEMU",
                    "hypervisor_version": rng.choice([8_002_000, 9_000_000]),
                    "is_down": rng.random() < 0.005,
                    "is_disabled": worlds.DISABLED in host.traits,
                }
                for host in hosts
            },
            "aggregates": self.aggregates,
            "cells": {h.name: {"cell": f"cell{2 * n // len(hosts)}"} for n, h in enumerate(hosts)},
            "flavors": {name: {"name": name, **each} for name, each in self.flavors.items()},
            "images": {name: {"properties": {"os_distro": name}} for name in ("ubuntu", "debian")},
            "groups": {name: {"policy": next(policies)} for name in groups},
            "servers": {uuid: self._server(each) for uuid, each in self.world.consumers.items()},
        }

    def _server(self, consumer):
        ((host, held),), rng = consumer.allocations.items(), self._rng
        metadata, group = self._metadata[host], self.rules[consumer.uuid].group
        spec = "".join(f"-{key}" for key in metadata if key in SPECS and rng.random() < 0.5)
        zone = self.world.zones.index(self.world.providers[host].aggregates[0])
        return {
            "name": f"server-{consumer.uuid[:8]}",
            "status": "SHUTOFF" if rng.random() < 0.02 else "ACTIVE",
            "project": metadata.get("filter_tenant_id", consumer.project),
            "flavor": f"m{held['VCPU']}-{held['MEMORY_MB'] // 1024}{spec}",
            "image": rng.choice(["ubuntu", "debian"]),
            "host": host,
            "pinned_zone": f"zone{zone}" if rng.random() < 0.7 else "",
            "hints": {},
            **({"group": group.name} if group else {}),
        }


def in_parts(mapping, length=5000):
    items = iter(mapping.items())
    while part := dict(itertools.islice(items, length)):
        yield part


def load(engine, cloud, scripts, with_facts):
    """Through HTTP where it can be, since the two sides' tables differ."""
    url = harness.quick_database(engine, cloud.world, scripts)
    with harness.serve(url, scripts=scripts) as server:
        for uuid, name, kind in cloud.names:
            server.put(f"/ext/aggregates/{uuid}", {"name": name, "kind": kind})
        for name, flavor in cloud.flavors.items():
            server.put(f"/ext/flavors/{name}", {"flavor": flavor})
        for part in in_parts(cloud.rules):
            given = {
                uuid: {
                    "query": f"{rules.query}&root_required=!{worlds.DISABLED}",
                    "group": rules.group
                    and {"name": rules.group.name, "affinity": "different_hosts"},
                }
                for uuid, rules in part.items()
            }
            server.post("/ext/consumers/rules", {"consumers": given})
        for kind, facts in cloud.facts().items() if with_facts else ():
            for part in in_parts(facts):
                server.post("/ext/nova/facts", {kind: part, "ends_sync": True})
    with databases.connect(url) as connection:  # No route says that a query came from a search.
        connection.execute(sa.text("UPDATE consumer_rules SET source = 'search'"))
    return url


def questions(world):
    asked = [(title, path, body) for title, _, path, body in plans.questions(world)]
    by_zone = f"/ext/headroom?by={ZONE}"
    return [("headroom", "/ext/headroom", None), ("headroom by zone", by_zone, None), *asked]


def measure(server, path, body, times):
    (worker,), samples = harness.worker_pids(server), []
    for _ in range(times + 1):
        began, calls = cpu_seconds(worker), 0
        # The clock ticks a hundred times a second, so a quick question is asked often.
        while (seconds := cpu_seconds(worker) - began) < LEAST_SECONDS:
            answer = server.request("GET" if body is None else "POST", path, body).json
            calls += 1
        samples.append(seconds / calls)
    summary = f"{len(answer['rows'])} rows" if "rows" in answer else plans.summary(answer)
    return statistics.median(samples[1:]), summary


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--times", type=int, default=3, help="rounds to take the median of")
    parser.add_argument("-k", dest="only", default="", help="only the titles that have this text")
    parser.add_argument("--no-facts", dest="facts", action="store_false", help="on neither side")
    harness.add_against(parser, "release")
    options = parser.parse_args()
    cloud, missed = Cloud(options.hosts), False
    print(f"{options.hosts} hosts, {len(cloud.world.consumers)} servers, {AGGREGATES} aggregates")
    with harness.database("sqlite") as engine, contextlib.ExitStack() as running:
        servers = {}
        for side, scripts in harness.sides(options).items():
            url = load(engine, cloud, scripts, with_facts=side == "ours" and options.facts)
            servers[side] = running.enter_context(harness.serve(url, scripts=scripts))
        for title, path, body in questions(cloud.world):
            if options.only in title:
                seconds = {}
                for side, server in servers.items():
                    asked = body
                    # The release keeps no room for a loss, and has no field that says so.
                    if side == "release" and path == "/ext/consolidate":
                        if "survive" not in body:
                            continue
                        asked = {key: body[key] for key in body.keys() - {"survive"}}
                    seconds[side], summary = measure(server, path, asked, options.times)
                    print(f"  {title:22} {side:8} {seconds[side]:6.3f} s  {summary}", flush=True)
                if "release" in seconds:
                    ratio = seconds["ours"] / seconds["release"]
                    verdict = "MISSED" if ratio > MOST_TIMES_AS_LONG else "met"
                    print(f"{title}: {ratio:.2f} times as long; {MOST_TIMES_AS_LONG} is {verdict}")
                    missed |= ratio > MOST_TIMES_AS_LONG
    sys.exit(missed)


if __name__ == "__main__":
    main()
