"""Applying 10,000 hosts in one transaction: first, again unchanged, and with one host changed.

    python -m benchmarks.apply [--hosts N] [--db sqlite|postgresql|mariadb]
    python -m benchmarks.apply --against release     only the first apply of nested hosts

The first three figures are of `POST /ext/apply`. The last two are of the whole commands, on the
YAML that `placement export` prints.
"""

import json
import subprocess
import time

from benchmarks import harness, worlds
from tests.support.machine import SCRIPTS

TARGET = 3


def declared(provider):
    entry = {
        "name": provider.name,
        "inventories": {
            name: {key: getattr(i, key) for key in ("total", "reserved", "allocation_ratio")}
            for name, i in provider.inventories.items()
        },
        "traits": sorted(provider.traits),
        "aggregates": provider.aggregates,
        "children": [declared(child) for child in provider.children],
    }
    return {key: value for key, value in entry.items() if value}


def post(server, hosts, expected_changes):
    body = json.dumps({"providers": hosts}).encode()
    began = time.perf_counter()
    reply = server.post("/ext/apply", body)
    seconds = time.perf_counter() - began
    assert len(reply.json["changes"]) == expected_changes
    return seconds, len(body)


def run(url, *arguments, given=None):
    command = [SCRIPTS / "placement", *arguments, "--url", url, "--token", "admin"]
    began = time.perf_counter()
    printed = subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - began, printed


def declared_world(kind, count):
    world = worlds.World(kind, count, seed=1)
    return [declared(host) for host in world.hosts], world.providers


def compare(engine, sides, count):
    (hosts, providers), seconds = declared_world("nested", count), {}
    for name, scripts in sides.items():
        with harness.serve(engine.create_database(), scripts=scripts) as server:
            seconds[name], _ = post(server, hosts, len(providers))
        print(f"{name:8}{seconds[name]:7.1f}", flush=True)
    return harness.print_ratio("apply", seconds, TARGET)


def measure(engine, kind, count):
    hosts, providers = declared_world(kind, count)
    with harness.ours(engine, worlds.World(kind, 0, seed=1)) as server:
        first, size = post(server, hosts, len(providers))
        again, _ = post(server, hosts, 0)
        hosts[0]["traits"].append("CUSTOM_CHANGED")
        one, _ = post(server, hosts, 1)
        export, text = run(server.url, "export")
        back, printed = run(server.url, "apply", "-", given=text)
        assert not printed
    print(
        f"{kind:7} {len(providers):9,} {size / 2**20:8.1f} {first:7.1f} {again:9.1f} {one:11.1f}"
        f" {export:7.1f} {back:13.1f}",
        flush=True,
    )


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    harness.add_db(parser)
    harness.add_against(parser)
    options = parser.parse_args()
    print(f"{options.hosts:,} hosts on {options.db}, in seconds")
    with harness.database(options.db) as engine:
        if options.against == "release":
            return compare(engine, harness.sides(options), options.hosts)
        print("kind    providers body MiB   first unchanged one changed  export apply of that")
        for kind in ("flat", "nested"):
            measure(engine, kind, options.hosts)
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
