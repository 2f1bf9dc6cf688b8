"""Named aggregates and saved flavors, for the tests of headroom and of the gauges."""

from tests.support.cloud import new_uuid

DISABLED = "COMPUTE_STATUS_DISABLED"


def named(cloud, kind, *names):
    uuids = [new_uuid() for _ in names]
    for uuid, name in zip(uuids, names, strict=True):
        cloud.put(f"/ext/aggregates/{uuid}", {"name": name, "kind": kind})
    return uuids


def save(cloud, **queries):
    for name, query in queries.items():
        cloud.put(f"/ext/flavors/{name}", {"query": query})
