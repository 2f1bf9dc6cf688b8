"""Databases of OpenStack Placement: made by hand, or by the real service."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import os_resource_classes
import sqlalchemy as sa

from placement.store.openstack import tables as p
from tests.support import databases, machine
from tests.support.cloud import Cloud, new_uuid
from tests.support.environments import cached_environment
from tests.support.services import RemoteCloud

VCPU, MEMORY_MB, DISK_GB = range(3)
_PACKAGES = ["openstack-placement==16.0.0", "sqlalchemy<2.1", "gunicorn"]
_DRIVERS = ["psycopg2-binary", "pymysql"]


class PeerDatabase:
    """Rows go in as they are given, whether or not they make sense."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._ids = itertools.count(1)
        self._engine = sa.create_engine(url, isolation_level="AUTOCOMMIT")
        self._connection = self._engine.connect()
        p.metadata.create_all(self._connection, checkfirst=False)
        if self._engine.name == "mysql":
            self.sql("SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO'")
        self.add(p.alembic_version, version_num=p.REVISIONS[-1])
        standard = enumerate(os_resource_classes.STANDARDS)
        rows = [{"id": key, "name": name} for key, name in standard]
        self._connection.execute(p.resource_classes.insert(), rows)
        self.add(p.projects, id=1, external_id="project")
        self.add(p.users, id=1, external_id="user")

    def close(self) -> None:
        self._connection.close()
        self._engine.dispose()

    def sql(self, statement: str) -> None:
        self._connection.execute(sa.text(statement))

    def add(self, table: sa.Table, **values: Any) -> int:
        """Returns the row's id."""
        if "id" in table.c:
            values.setdefault("id", next(self._ids))
        self._connection.execute(table.insert(), values)
        return values.get("id", 0)

    def provider(self, uuid: str, **values: Any) -> int:
        key = next(self._ids)
        usual = {"id": key, "uuid": uuid, "name": uuid, "generation": 1, "root_provider_id": key}
        return self.add(p.providers, **usual | values)

    def inventory(self, provider: int, class_id: int, total: int, **values: Any) -> None:
        usual = {"reserved": 0, "min_unit": 1, "max_unit": total, "step_size": 1}
        stock = {"resource_provider_id": provider, "resource_class_id": class_id, "total": total}
        self.add(p.inventories, **usual | {"allocation_ratio": 1.0} | stock | values)

    def consumer(self, uuid: str | None = None, **values: Any) -> str:
        uuid = uuid or new_uuid()
        self.add(
            p.consumers, **{"uuid": uuid, "project_id": 1, "user_id": 1, "generation": 1} | values
        )
        return uuid

    def allocation(
        self, consumer: str, provider: int, class_id: int, used: int, **values: Any
    ) -> None:
        stock = {"resource_provider_id": provider, "resource_class_id": class_id}
        self.add(p.allocations, consumer_id=consumer, used=used, **stock, **values)

    def membership(self, provider: int, aggregate: str | None) -> None:
        key = self.add(p.aggregates, uuid=aggregate)
        self.add(p.provider_aggregates, resource_provider_id=provider, aggregate_id=key)


def dump(url: str) -> dict[str, list[str]]:
    """Every row of every table."""
    with databases.connect(url) as connection:
        return {
            name: sorted(map(repr, connection.execute(sa.text(f"SELECT * FROM {name}"))))
            for name in sa.inspect(connection).get_table_names()
        }


def fill(cloud: Cloud) -> None:
    """A little of everything that the standard API can store."""
    rack, row = new_uuid(), new_uuid()
    cloud.put("/traits/CUSTOM_UNUSED")
    cloud.put("/resource_classes/CUSTOM_UNUSED")
    older_child = cloud.add_host("gpu", traits=["CUSTOM_FAST"], VGPU=4, CUSTOM_MAGIC=10)
    vcpu = {"total": 16, "reserved": 2, "allocation_ratio": 1.1, "max_unit": 8, "step_size": 2}
    host = cloud.add_host("höst 1", aggregates=[rack, row], traits=["HW_CPU_X86_AVX"], VCPU=vcpu)
    numa = cloud.add_host("numa", parent=host, MEMORY_MB=4096)
    cloud.put(f"/resource_providers/{older_child}", {"name": "gpu", "parent_provider_uuid": numa})
    pool = cloud.add_host(
        "pool", aggregates=[rack], traits=["MISC_SHARES_VIA_AGGREGATE"], DISK_GB=100
    )
    cloud.add_host("bare")
    instance = cloud.allocate({host: {"VCPU": 2}, numa: {"MEMORY_MB": 512}, pool: {"DISK_GB": 9}})
    cloud.allocate({host: {"VCPU": 4}, pool: {"DISK_GB": 60}}, consumer=instance)
    cloud.allocate(older_child, project_id="other", consumer_type="MIGRATION", CUSTOM_MAGIC=3)
    unowned = {
        "allocations": [{"resource_provider": {"uuid": numa}, "resources": {"MEMORY_MB": 1}}]
    }
    cloud.put(f"/allocations/{new_uuid()}", unowned, version="1.7")
    cloud.set_inventories(pool, DISK_GB=50)


def reads(cloud: Cloud) -> dict[str, Any]:
    """All that the standard API shows, with its times, and without orders that none promises."""
    seen = {path: _unordered(body) for path, body in cloud.snapshot().items()}
    for path in list(seen):
        dated = path if path.startswith("/") else f"/allocations/{path}"
        if not path.endswith(("/aggregates", "/usages")) and _has_content(seen[path]):
            seen[f"time of {path}"] = cloud.get(dated).headers["Last-Modified"]
    for path in (
        "/resource_providers",
        "/resource_providers?resources=VCPU:2",
        "/allocation_candidates?resources=VCPU:2,MEMORY_MB:64,CUSTOM_MAGIC:7",
    ):
        seen[path] = _unordered(cloud.get(path).json)
    for project in ("project", "other", "00000000-0000-0000-0000-000000000000"):
        # From 1.38 the peer fails here on PostgreSQL.
        seen[project] = cloud.get(f"/usages?project_id={project}", version="1.37").json
    return seen


def peer_scripts() -> Path:
    """The `bin` folder of the peer, which is installed on first use."""
    return cached_environment("peer", _PACKAGES + _DRIVERS)


def peer_command(url: str, *arguments: str) -> str:
    environment = {**os.environ, "OS_PLACEMENT_DATABASE__CONNECTION": peer_url(url)}
    program = peer_scripts() / arguments[0]
    return machine.run([program, *arguments[1:]], env=environment)


@contextlib.contextmanager
def running_peer(url: str, folder: Path) -> Iterator[RemoteCloud]:
    address = f"127.0.0.1:{machine.free_port()}"
    environment = {
        **os.environ,
        **dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), str(folder)),
        "OS_PLACEMENT_DATABASE__CONNECTION": peer_url(url),
        "OS_API__AUTH_STRATEGY": "noauth2",
    }
    gunicorn = peer_scripts() / "gunicorn"
    command = [gunicorn, f"--bind={address}", "--timeout=120", "placement.wsgi.api:application"]
    cloud = RemoteCloud(f"http://{address}")
    with machine.daemon(command, folder / "peer.log", cloud.answers, cwd=folder, env=environment):
        yield cloud


def peer_url(url: str) -> str:
    """As it would be in the peer's configuration."""
    charset = "?charset=utf8" if url.startswith("mysql") else ""
    return url.replace("+psycopg:", "+psycopg2:") + charset


def _has_content(body: dict[str, Any]) -> bool:
    """The time of an empty list is now."""
    return all(value not in ({}, []) for value in body.values())


def _unordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unordered(value[key]) for key in sorted(value)}
    return sorted(map(_unordered, value), key=repr) if isinstance(value, list) else value
