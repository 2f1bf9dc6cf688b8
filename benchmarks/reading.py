"""How long the routes that read a whole cloud take: a page of each list, and an overview.

A page must come within 100 ms, and the overview within a second. Exits 1 if one does not.
"""

import sys
from urllib.parse import urlencode

from benchmarks import harness, worlds

PAGE_SECONDS, OVERVIEW_SECONDS = 0.1, 1.0
LENGTHS = (100, 1000)
OVERVIEW = ("/ext/capacity?by=aggregate", "/ext/fullness", "/ext/audit")
OTHERS = ("/ext/capacity", "/ext/hosts/host7", "/ext/consumers/summary")


def lists(world):
    """Each list's queries. Some match nearly everything, and some nothing."""
    host = next((host for host in world.hosts if host.pool), world.hosts[0])
    consumer = next(iter(world.consumers.values()))
    return {
        "hosts": [
            {},
            {"sort": "-name"},
            {"sort": "fullness"},
            {"sort": "-fullness", "resource_class": "VCPU"},
            {"name": "ST1"},
            {"required": f"!{worlds.DISABLED}", "member_of": world.zones[0]},
        ],
        "consumers": [
            {},
            {"sort": "newest"},
            {"project_id": consumer.project},
            {"user_id": consumer.project},
            {"consumer_type": "INSTANCE"},
            {"consumer_type": "MIGRATION"},
            {"provider": (host.pool or host).name},
            {"host": host.name},
            {"older_than": 1},
        ],
        "history": [
            {},
            {"provider": (host.pool or host).name},
            {"host": host.name},
            {"consumer": consumer.uuid},
            {"request_id": "req-unknown"},
            {"user_id": "nobody"},
            {"action": "provider"},
            {"action": "allocations"},
            {"action": "allocations", "provider": host.name},
            {"older_than": 86400},
        ],
    }


def milliseconds(server, *paths):
    def fetch():
        for path in paths:
            server.get(path)

    return 1000 * harness.median_seconds(fetch, times=5)


def measure(server, world):
    """Prints the figures, and returns how many missed their bounds."""
    misses = 0

    def show(label, figures, bound=None):
        nonlocal misses
        missed = bound is not None and max(figures) > 1000 * bound
        misses += missed
        print(f"{label[:64]:64}", *(f"{ms:7.1f}" for ms in figures), "MISSED" * missed, flush=True)

    print(
        f"{'ms for the slower of the first two pages, of length':64}", *map("{:7}".format, LENGTHS)
    )
    for name, queries in lists(world).items():
        for query in queries:
            figures = []
            for length in LENGTHS:
                first = f"/ext/{name}?{urlencode({**query, 'limit': length})}"
                pages = filter(None, [first, server.get(first).json["next"]])
                figures.append(max(milliseconds(server, page) for page in pages))
            show(f"/ext/{name}?{urlencode(query)}".rstrip("?"), figures, PAGE_SECONDS)
    for path in (*OTHERS, *OVERVIEW):
        show(path, [milliseconds(server, path)])
    show(
        "the overview: the last three together", [milliseconds(server, *OVERVIEW)], OVERVIEW_SECONDS
    )
    return misses


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hosts", type=int, default=10_000)
    parser.add_argument("--world", default="sharing", choices=worlds.KINDS)
    parser.add_argument(
        "--db",
        nargs="+",
        default=["postgresql", "sqlite"],
        choices=["postgresql", "sqlite", "mariadb"],
    )
    options = parser.parse_args()
    world, misses = worlds.World(options.world, options.hosts, seed=1), 0
    for kind in options.db:
        sizes = f"{len(world.providers):,} providers, {len(world.consumers):,} consumers"
        print(f"\n{kind}: {options.hosts:,} {options.world} hosts, {sizes}")
        with (
            harness.database(kind) as engine,
            harness.serve(harness.our_database(engine, world)) as server,
        ):
            misses += measure(server, world)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
