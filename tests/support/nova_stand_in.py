"""A stand-in for the lists of Nova's API, which pages as Nova does. The real one is far slower."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

Json = dict[str, Any]

IMAGE = "155d900f-4e14-4e4c-a73d-069cbf4541e6"


@dataclass
class NovaStandIn:
    servers: list[Json] = field(default_factory=list)
    deleted: list[Json] = field(default_factory=list)
    migrations: list[Json] = field(default_factory=list)
    hypervisors: list[Json] = field(default_factory=list)
    flavors: list[Json] = field(default_factory=list)
    aggregates: list[Json] = field(default_factory=list)
    server_groups: list[Json] = field(default_factory=list)
    images: dict[str, Json] = field(default_factory=lambda: {IMAGE: {}})
    """By UUID, as Glance shows them."""
    actions: dict[str, list[Json]] = field(default_factory=dict)
    """By server, the newest first."""
    lost_hosts: list[str] = field(default_factory=list)
    """Those in a cell that is down."""
    ports: list[Json] = field(default_factory=list)
    shares: list[Json] = field(default_factory=list)
    """As Manila shows them, and with the `server` that has each, if any."""
    refusing: tuple[str, ...] = ()
    """Paths that begin so answer 403."""
    paths: list[str] = field(default_factory=list)
    """Those that were asked for."""
    version: str = "2.96"
    max_limit: int = 1000
    url: str = ""
    busy_seconds: float = 0.0

    def answer(self, path: str, query: dict[str, str]) -> tuple[int, Json]:
        self.paths.append(path)
        if path.startswith(self.refusing):
            return 403, {"forbidden": {"message": "Policy does not allow it."}}
        if path.startswith("/network"):
            return 200, self._neutron(path, query)
        if path.startswith("/share"):
            return 200, self._manila(path, query)
        if path.startswith("/image"):
            return self._glance(path)
        name, _, rest = path.removeprefix("/v2.1").strip("/").partition("/")
        key = name.removeprefix("os-").replace("-", "_")
        if not key:
            versions = {
                "id": "v2.1",
                "status": "CURRENT",
                "min_version": "2.1",
                "version": self.version,
            }
            return 200, {"version": {**versions, "links": [{"rel": "self", "href": self.url}]}}
        if key == "services":
            rows = [
                {**s, "binary": "nova-compute"}
                for s in self._services()
                if query.get("host") in (None, s["host"])
            ]
            return 200, {key: rows}
        if "/os-instance-actions" in rest:
            uuid, _, request_id = rest.partition("/os-instance-actions")
            rows = self.actions.get(uuid, [])
            one = next((row for row in rows if request_id == f"/{row['request_id']}"), None)
            return 200, {"instanceAction": one} if one else {"instanceActions": rows}
        if rest.endswith("/shares"):
            return 200, {"shares": [s for s in self.shares if rest == f"{s['server']}/shares"]}
        if key == "servers" and rest != "detail":
            found = next((server for server in self.servers if server["id"] == rest), None)
            return (200, {"server": found}) if found else (404, {"itemNotFound": {"message": rest}})
        rows = self.deleted if query.get("deleted") else getattr(self, key)
        if key == "aggregates":
            return 200, {key: rows}
        if "host" in query and key == "servers":
            rows = [row for row in rows if row["OS-EXT-SRV-ATTR:host"] == query["host"]]
        if "uuid" in query:
            rows = [row for row in rows if row["id"] == query["uuid"]]
        start, marker = int(query.get("offset", 0)), "uuid" if key == "migrations" else "id"
        if "marker" in query:
            start = next(n for n, row in enumerate(rows, 1) if row[marker] == query["marker"])
        return 200, {key: rows[start : start + self.max_limit]}

    def _services(self) -> Iterator[Json]:
        for each in self.hypervisors:
            if "state" in each:
                shown = {key: each[key] for key in ("state", "status")}
                yield {**each["service"], **shown, "zone": each.get("zone", "nova")}
        yield from ({"host": name, "status": "UNKNOWN"} for name in self.lost_hosts)

    def _version_of(self, service: str, version: str, /, **more: str) -> Json:
        link = {"rel": "self", "href": self.url.replace("v2.1", f"{service}/{version}")}
        return {"version": {"id": version, "status": "stable", "links": [link], **more}}

    def _neutron(self, path: str, query: dict[str, str]) -> Json:
        if not path.endswith("/ports"):
            return self._version_of("network", "v2.0")
        rows = [port for port in self.ports if port["id"] > query.get("marker", "")]
        links = [{"rel": "next"}] if len(rows) > self.max_limit else []
        return {"ports": rows[: self.max_limit], "ports_links": links}

    def _manila(self, path: str, query: dict[str, str]) -> Json:
        if path.endswith("/resource-locks"):
            return {"resource_locks": [{"id": "lock"} for share in self.shares if share["server"]]}
        if path.endswith("/shares/detail"):
            return {"shares": self.shares[int(query["offset"]) :][: self.max_limit]}
        return self._version_of("share", "v2", min_version="2.0", version="2.85")

    def _glance(self, path: str) -> tuple[int, Json]:
        if "/images/" not in path:
            return 200, self._version_of("image", "v2")
        uuid = path.rpartition("/")[2]
        return (200, {"id": uuid, **self.images[uuid]}) if uuid in self.images else (404, {})

    @contextlib.contextmanager
    def serving(self) -> Iterator["NovaStandIn"]:
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                began, address = time.perf_counter(), urlsplit(self.path)
                status, answer = stand_in.answer(address.path, dict(parse_qsl(address.query)))
                body = json.dumps(answer).encode()
                stand_in.busy_seconds += time.perf_counter() - began
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            self.url = f"http://127.0.0.1:{server.server_port}/v2.1"
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield self
            finally:
                server.shutdown()


def hypervisor(uuid: str, name: str, **fields: Any) -> Json:
    return {
        "id": uuid,
        "hypervisor_hostname": name,
        "hypervisor_type": "QEMU",
        "hypervisor_version": 9_000_000,
        "service": {"id": uuid, "host": name},
        "state": "up",
        "status": "enabled",
        **fields,
    }


def server(uuid: str, host: str, vcpus: int, ram: int = 0, disk: int = 0, **fields: Any) -> Json:
    """A server, with the fields that Nova gives an administrator."""
    sizes = {"vcpus": vcpus, "ram": ram, "disk": disk, "ephemeral": 0, "swap": 0}
    links = [{"rel": rel, "href": f"http://nova/servers/{uuid}"} for rel in ("self", "bookmark")]
    address = {"version": 4, "addr": "10.0.0.4", "OS-EXT-IPS-MAC:mac_addr": "fa:16:3e:00:00:04"}
    times = ("created", "updated", "OS-SRV-USG:launched_at")
    return {
        "id": uuid,
        "name": f"server-{uuid[:8]}",
        "status": "ACTIVE",
        "tenant_id": "project",
        "user_id": "user",
        "flavor": {**sizes, "original_name": "flavor", "extra_specs": {}},
        "image": {"id": IMAGE, "links": links[1:]},
        "links": links,
        "addresses": {"private": [address]},
        "metadata": {},
        "hostId": uuid * 2,
        "security_groups": [{"name": "default"}],
        "os-extended-volumes:volumes_attached": [],
        "OS-EXT-AZ:availability_zone": "nova",
        "OS-EXT-SRV-ATTR:host": host,
        "OS-EXT-SRV-ATTR:hypervisor_hostname": host,
        "OS-EXT-SRV-ATTR:instance_name": "instance-00000001",
        "OS-EXT-SRV-ATTR:user_data": None,
        "OS-EXT-STS:power_state": 1,
        "OS-EXT-STS:task_state": None,
        "OS-EXT-STS:vm_state": "active",
        **dict.fromkeys(times, "2025-01-01T00:00:00Z"),
        **fields,
    }
