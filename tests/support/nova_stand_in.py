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


@dataclass
class NovaStandIn:
    servers: list[Json] = field(default_factory=list)
    deleted: list[Json] = field(default_factory=list)
    migrations: list[Json] = field(default_factory=list)
    hypervisors: list[Json] = field(default_factory=list)
    flavors: list[Json] = field(default_factory=list)
    aggregates: list[Json] = field(default_factory=list)
    server_groups: list[Json] = field(default_factory=list)
    max_limit: int = 1000
    url: str = ""
    busy_seconds: float = 0.0

    def answer(self, path: str, query: dict[str, str]) -> tuple[int, Json]:
        name, _, rest = path.removeprefix("/v2.1").strip("/").partition("/")
        key = name.removeprefix("os-").replace("-", "_")
        if not key:
            versions = {"id": "v2.1", "status": "CURRENT", "min_version": "2.1", "version": "2.96"}
            return 200, {"version": {**versions, "links": [{"rel": "self", "href": self.url}]}}
        if key == "services":
            return 200, {key: []}
        if key == "servers" and rest != "detail":
            found = next((server for server in self.servers if server["id"] == rest), None)
            return (200, {"server": found}) if found else (404, {"itemNotFound": {"message": rest}})
        rows = self.deleted if query.get("deleted") else getattr(self, key)
        if key == "aggregates":
            return 200, {key: rows}
        if "uuid" in query:
            rows = [row for row in rows if row["id"] == query["uuid"]]
        start, marker = int(query.get("offset", 0)), "uuid" if key == "migrations" else "id"
        if "marker" in query:
            start = next(n for n, row in enumerate(rows, 1) if row[marker] == query["marker"])
        return 200, {key: rows[start : start + self.max_limit]}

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
        "image": {"id": uuid, "links": links[1:]},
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
