"""Named aggregates and saved flavors, for the tests of headroom and of the gauges."""

DISABLED = "COMPUTE_STATUS_DISABLED"


def named(cloud, kind, *names):
    return [cloud.add_aggregate(name, kind) for name in names]


def save(cloud, **queries):
    for name, query in queries.items():
        cloud.put(f"/ext/flavors/{name}", {"query": query})
