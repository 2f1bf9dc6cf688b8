"""Record a small database as this release writes it, with what the API answers from it.

    python -m tests.tools.released_database

Run it once for each release that has a new revision. The files of a released one never change.
"""

import contextlib
import json
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from placement.store import tables
from placement.store.db import schema
from tests.support import databases
from tests.support.claims import claim, claim_body, mover, pass_time, path_of
from tests.support.cloud import SHARING, Cloud, allocation_body, new_uuid
from tests.support.rules import give
from tests.support.services import LocalCloud, write_config

FOLDER = Path(__file__).parents[1] / "store" / "released"
KEEP_HISTORY = {"placement": {"history_days": 0}}

_CENTURY = 100 * 365 * 86400
# Ages move with the date, and prose may be improved.
_UNPROMISED = {"age", "message", "remedy"}


def fill(cloud: LocalCloud) -> dict[str, Any]:
    """Returns the request that made a claim, which must stay safe to repeat."""
    zone = new_uuid()
    cpus = {"total": 16, "reserved": 2, "allocation_ratio": 1.1, "max_unit": 8}
    memory = {"total": 65536, "min_unit": 256, "step_size": 256}
    cn1 = cloud.add_host("cn1", aggregates=[zone], traits=["HW_CPU_X86_AVX2"], MEMORY_MB=memory)
    numa = cloud.add_host("cn1_numa0", parent=cn1, VCPU=cpus)
    gpu = cloud.add_host("cn1_gpu0", parent=numa, traits=["CUSTOM_FAST"], VGPU=4, CUSTOM_MAGIC=9)
    cn2 = cloud.add_host("Zürich-计算-🖥 'a\\b\"", aggregates=[zone], VCPU=32, MEMORY_MB=32768)
    pool = cloud.add_host("pool", aggregates=[zone], traits=[SHARING], DISK_GB=2**31 - 1)
    cloud.delete(f"/resource_providers/{cloud.add_host('retired', VCPU=1)}")
    cloud.put("/traits/CUSTOM_UNUSED")

    held = {numa: {"VCPU": 2}, gpu: {"VGPU": 1, "CUSTOM_MAGIC": 5}, pool: {"DISK_GB": 2**30}}
    cloud.as_user("zoe", roles="admin").allocate(held, project_id="研究", user_id="Zoë")
    cloud.set_inventories(gpu, VGPU=4, CUSTOM_MAGIC=3)  # Now over capacity.
    untyped = {"allocations": {cn2: {"resources": {"VCPU": 1}}}, "project_id": "p", "user_id": "u"}
    cloud.put(f"/allocations/{new_uuid()}", untyped, version="1.12")

    small = "resources=VCPU:1,MEMORY_MB:512,DISK_GB:10"
    repeatable = {"path": f"/ext/claims/{new_uuid()}", "body": claim_body(small, small)}
    cloud.put(repeatable["path"], repeatable["body"])
    detached = repeatable["body"]["members"][0]["consumer"]
    cloud.allocate(cn2, consumer=detached, VCPU=3)
    cloud.delete(path_of(claim(cloud, small)))
    claim(cloud, mover(cloud.allocate(cn2, VCPU=2)))
    overdue = claim(cloud, small, ttl=60)
    pass_time(cloud.database_url, 61)
    assert cloud.get(path_of(overdue)).json["state"] == "expired"
    claim(cloud, "resources=VCPU:1&resources_GPU=VGPU:1", ttl=60)
    pass_time(cloud.database_url, -_CENTURY)  # Held, on whatever day the test runs.

    novas = {"X-Openstack-Request-Id": f"req-{new_uuid()}"}
    cloud.get("/allocation_candidates?resources=VGPU:4", headers=novas)
    cloud.get("/ext/refusals")
    add_advice(cloud, zone, cn2, novas)
    return repeatable


def add_advice(cloud: LocalCloud, zone: str, host: str, novas: dict[str, str]) -> None:
    """What plans, teams and Nova's operators keep."""
    cloud.put(f"/ext/aggregates/{zone}", {"name": "zone-ä", "kind": "zone"})
    cloud.put("/ext/quotas/project", {"resources": {"VCPU": 100, "CUSTOM_MAGIC": 0}})
    cloud.put("/ext/flavors/small", {"query": "resources=VCPU:1,MEMORY_MB:512"})
    flavor = {"vcpus": 2, "ram": 1024, "disk": 0, "extra_specs": {"resources:VGPU": "1"}}
    cloud.put("/ext/flavors/g1.small", {"flavor": flavor, "source": "nova"})

    cloud.get("/allocation_candidates?resources=VCPU:1&required=!CUSTOM_FAST", headers=novas)
    body = allocation_body({host: {"VCPU": 1}})
    cloud.put(f"/allocations/{(server := new_uuid())}", body, headers=novas)
    cloud.application.service.search_join.run_round()
    give(cloud, server, pinned=True, priority=7, labels={"name": "wéb-1"})
    cpu = "resources=VCPU:1"
    claim(cloud, cpu, cpu, affinity="different_hosts", priority=5, labels={"job": "17"})


def reads(cloud: Cloud) -> Iterator[str]:
    """Not the lists of standard names, which grow with `os-traits` and `os-resource-classes`."""
    yield from ("/resource_providers", "/resource_classes/CUSTOM_MAGIC")
    yield "/traits?name=startswith:CUSTOM_"
    for provider in cloud.providers():
        parts = ("", "/inventories", "/traits", "/aggregates", "/usages", "/allocations")
        yield from (f"/resource_providers/{provider}{part}" for part in parts)
    for consumer in cloud.get("/ext/consumers").json["consumers"]:
        yield f"/allocations/{consumer['uuid']}"
    yield from (f"/usages?project_id={p}" for p in ("project", "p", "%E7%A0%94%E7%A9%B6"))
    yield "/allocation_candidates?resources=VCPU:1,DISK_GB:1"
    yield "/allocation_candidates?resources=MEMORY_MB:256&resources1=VGPU:1&required1=CUSTOM_FAST"
    lists = ("hosts", "capacity?by=aggregate", "fullness", "consumers", "consumers/summary")
    yield from (f"/ext/{name}" for name in (*lists, "claims", "refusals", "history?limit=1000"))
    yield from ("/ext/aggregates", "/ext/quotas", "/ext/flavors", "/ext/claims?label=job=17")
    yield from ("/ext/history?provider=retired", f"/ext/audit?min_age={_CENTURY // 2}")


def promised(answer: Any) -> Any:
    if isinstance(answer, dict):
        return {key: promised(value) for key, value in answer.items() if key not in _UNPROMISED}
    return [promised(item) for item in answer] if isinstance(answer, list) else answer


def record(folder: Path) -> None:
    path = folder / "placement.db"
    with contextlib.closing(
        LocalCloud(write_config(folder, f"sqlite:///{path}", KEEP_HISTORY))
    ) as cloud:
        repeatable = fill(cloud)
        answers = {read: promised(cloud.get(read).json) for read in reads(cloud)}
    with databases.connect(cloud.database_url) as connection:
        for table in tables.metadata.sorted_tables:
            assert connection.execute(table.select()).first(), f"Add a row to {table.name}."
    stem = FOLDER / schema.revisions()[0]
    with contextlib.closing(sqlite3.connect(path)) as database:
        lines = (line.rstrip() for sql in database.iterdump() for line in sql.split("\n"))
        stem.with_suffix(".sql").write_text("\n".join(lines) + "\n", "utf-8")
    recorded = json.dumps({"claim": repeatable, "answers": answers}, indent=1, ensure_ascii=False)
    stem.with_suffix(".json").write_text(recorded + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
