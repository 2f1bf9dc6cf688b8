"""A stand-in for a Nova that moves servers, and writes their allocations as the real one does.

A move ends when its server is next read, unless it is in `slow`.
"""

import contextlib
import itertools
import json
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.cloud import Cloud, allocation_body, new_uuid
from tests.support.nova_stand_in import server as server_row

Json = dict[str, Any]
HOST, NODE = "OS-EXT-SRV-ATTR:host", "OS-EXT-SRV-ATTR:hypervisor_hostname"
TASK, DISABLED = "OS-EXT-STS:task_state", "COMPUTE_STATUS_DISABLED"
_KINDS = {"os-migrateLive": "live-migration", "migrate": "migration", "evacuate": "evacuation"}
_PAGE = 1000


class Refused(Exception):
    """With a status and a message."""


class MovingNova:
    def __init__(self, cloud: Cloud) -> None:
        self.cloud, self.url = cloud, ""
        self.services: dict[str, Json] = {}
        self.hypervisors: list[Json] = []
        self.providers: dict[str, str] = {}
        self.servers: dict[str, Json] = {}
        self.aggregates: list[Json] = []
        self.groups: list[Json] = []
        self.migrations: list[Json] = []
        self.asked: list[tuple[str, str, str | None]] = []
        """Each move that was asked for: the server's name, the action and the host."""
        self.refuses: Callable[[str, str, str], bool] = lambda name, action, host: False
        self.breaks: dict[str, str] = {}
        """By server's name, the status in which its moves leave it."""
        self.slow: set[str] = set()
        self.silent: set[str] = set()
        """Hosts that send no heartbeat, but are not yet taken for down."""
        self.intercept: Callable[[str, str, Callable[[], Any]], Any] = lambda m, p, answer: answer()
        """It may give another status and body, or None to close the connection."""
        self.token: str | None = None
        self.busy_seconds = 0.0
        self._on: dict[str, set[str]] = defaultdict(set)
        self._causes: dict[str, str] = {}
        self._ticks, self._lock = itertools.count(), threading.RLock()

    def add_host(self, name: str, service: str = "", zone: str = "", **inventories: int) -> None:
        aggregates = []
        if zone:
            found = next((each for each in self.aggregates if each["name"] == zone), None)
            if not found:
                found = {"id": len(self.aggregates), "uuid": new_uuid(), "name": zone, "hosts": []}
                self.aggregates.append(found := found | {"availability_zone": zone})
            found["hosts"].append(name)
            aggregates = [found["uuid"]]
        uuid = self.cloud.add_host(name, aggregates=aggregates, **(inventories or {"VCPU": 16}))
        self.register(name, uuid, service, zone)

    def register(self, name: str, uuid: str, service: str = "", zone: str = "") -> None:
        """For a provider that exists."""
        self.providers[name], host = uuid, service or name
        state = {"status": "enabled", "state": "up", "forced_down": False, "disabled_reason": None}
        self.services.setdefault(host, {"id": host, "host": host, "zone": zone or "nova", **state})
        self.hypervisors.append(
            {"id": uuid, "hypervisor_hostname": name, "service": {"host": host}}
        )

    def boot(self, name: str, host: str, vcpus: int = 4, **fields: Any) -> str:
        uuid = self.cloud.allocate(self.providers[host], VCPU=vcpus)
        self.put(server_row(uuid, host, vcpus, name=name, image="", **fields))
        return uuid

    def put(self, server: Json) -> None:
        self.servers[server["id"]] = server
        self._on[server[HOST]].add(server["id"])

    def named(self, name: str) -> Json:
        return next(each for each in self.servers.values() if each["name"] == name)

    def on(self, host: str) -> list[str]:
        return sorted(self.servers[uuid]["name"] for uuid in self._on[host])

    def disabled(self) -> list[str]:
        return sorted(host for host, each in self.services.items() if each["status"] == "disabled")

    def delete(self, name: str) -> None:
        server = self.servers.pop(self.named(name)["id"])
        self._on[server[HOST]].remove(server["id"])
        migrations = (m["uuid"] for m in self.migrations if m["instance_uuid"] == server["id"])
        for consumer in (server["id"], *migrations):
            self.cloud.delete(f"/allocations/{consumer}", status=(204, 404))

    def set_service(self, host: str, **fields: Any) -> None:
        service = self.services[host]
        service.update({"disabled_reason": None} | fields if "status" in fields else fields)
        service["state"] = "down" if service["forced_down"] else service["state"]
        if "status" in fields and service["state"] == "up" and (uuid := self.providers.get(host)):
            traits = self.cloud.traits(uuid) - {DISABLED}
            self.cloud.set_traits(
                uuid, traits | ({DISABLED} if fields["status"] == "disabled" else set())
            )

    def start_move(self, server: Json, action: str, host: str | None) -> None:
        uuid, source = server["id"], server[HOST]
        if server[TASK] and action != "evacuate":
            raise Refused(409, f"Cannot '{action}' instance {uuid} while it is in task_state.")
        self.asked.append((server["name"], action, host))
        migration = {"uuid": new_uuid(), "instance_uuid": uuid, "migration_type": _KINDS[action]}
        migration |= {"source_compute": source, "dest_compute": None, "status": "error"}
        self.migrations.insert(0, migration)
        self._causes[uuid] = "No valid host was found. There are not enough hosts available."
        for name in [host] if host else self.providers:
            service = self.services[name]
            is_open = name != source and (service["status"], service["state"]) == ("enabled", "up")
            if (
                is_open
                and not self.refuses(server["name"], action, name)
                and self._book(migration, name)
            ):
                migration |= {"dest_compute": name, "status": "running"}
                server[TASK] = "migrating"
                return

    def _book(self, migration: Json, host: str) -> bool:
        uuid = migration["instance_uuid"]
        held = self.cloud.get(f"/allocations/{uuid}").json
        source = self.providers[migration["source_compute"]]
        old = {source: held["allocations"][source]["resources"]}
        new = {self.providers[host]: old[source]}
        generation = held["consumer_generation"]
        body = {uuid: allocation_body(new, generation), migration["uuid"]: allocation_body(old)}
        if migration["migration_type"] == "evacuation":
            body = {uuid: allocation_body(old | new, generation)}
        return self.cloud.post("/allocations", body, status=(204, 409)).status == 204

    def _end_move(self, server: Json) -> None:
        migration = next((m for m in self.migrations if m["instance_uuid"] == server["id"]), None)
        if not migration or migration["status"] != "running" or server["name"] in self.slow:
            return
        server[TASK] = None
        if status := self.breaks.get(server["name"]):
            server["status"], migration["status"] = status, "failed"
            self._causes[server["id"]] = "Migration failed: the connection was reset"
            held = self.cloud.allocations(migration["uuid"])
            self.cloud.delete(f"/allocations/{migration['uuid']}")
            self.cloud.allocate(held, consumer=server["id"])
            return
        self._on[server[HOST]].remove(server["id"])
        server[HOST] = server[NODE] = migration["dest_compute"]
        self.put(server)
        if migration["migration_type"] == "migration":
            migration |= {"status": "finished", "server_status": server["status"]}
            server["status"] = "VERIFY_RESIZE"
        elif migration["migration_type"] == "evacuation":
            migration["status"] = "done"
        else:
            migration["status"] = "completed"
            self.cloud.delete(f"/allocations/{migration['uuid']}")

    def _confirm(self, server: Json) -> None:
        migration = next(m for m in self.migrations if m["instance_uuid"] == server["id"])
        server["status"], migration["status"] = migration.pop("server_status"), "confirmed"
        self.cloud.delete(f"/allocations/{migration['uuid']}")

    def _server(self, uuid: str) -> Json:
        if uuid not in self.servers:
            raise Refused(404, f"Instance {uuid} could not be found.")
        return self.servers[uuid]

    def _answer(self, method: str, path: str, query: Json, body: Json) -> Json:
        match method, *unquote(path).strip("/").split("/")[1:]:
            case ["GET"]:
                versions = {
                    "id": "v2.1",
                    "status": "CURRENT",
                    "min_version": "2.1",
                    "version": "2.96",
                }
                return {"version": {**versions, "links": [{"rel": "self", "href": self.url}]}}
            case "GET", "os-services":
                hosts = self.services.keys() & {query["host"]} if "host" in query else self.services
                for host in hosts:
                    if host not in self.silent or "updated_at" not in self.services[host]:
                        self.services[host]["updated_at"] = str(next(self._ticks))
                return {"services": [self.services[host] for host in hosts]}
            case "PUT", "os-services", host:
                self.set_service(host, **body)
            case "GET", "servers", "detail":
                uuids = sorted(self._on[query["host"]]) if "host" in query else self.servers
                rows = [] if query.get("deleted") else [self.servers[uuid] for uuid in uuids]
                return {"servers": _page(rows, "id", query)}
            case "GET", "servers", uuid:
                self._end_move(self._server(uuid))
                return {"server": self.servers[uuid]}
            case "GET", "servers", uuid, "os-instance-actions":
                return {"instanceActions": [{"request_id": "req"}]}
            case "GET", "servers", uuid, "os-instance-actions", _:
                return {"instanceAction": {"events": [{"details": self._causes.get(uuid)}]}}
            case "POST", "servers", uuid, "action":
                ((action, arguments),) = body.items()
                if action == "confirmResize":
                    self._confirm(self._server(uuid))
                else:
                    self.start_move(self._server(uuid), action, arguments.get("host"))
            case "GET", "os-migrations":
                wanted = {key: value for key, value in query.items() if key != "marker"}.items()
                return {
                    "migrations": _page(
                        [m for m in self.migrations if wanted <= m.items()], "uuid", query
                    )
                }
            case "GET", "os-hypervisors", "detail":
                return {"hypervisors": _page(self.hypervisors, "id", query)}
            case "GET", "os-aggregates":
                return {"aggregates": self.aggregates}
            case "GET", "os-server-groups":
                return {"server_groups": self.groups[int(query["offset"]) :][:_PAGE]}
            case "GET", "flavors", "detail":
                return {"flavors": []}
            case _:
                raise Refused(404, path)
        return {}

    def _reply(self, request: BaseHTTPRequestHandler) -> tuple[int, Any] | None:
        address, length = urlsplit(request.path), int(request.headers.get("Content-Length", 0))
        body = json.loads(request.rfile.read(length) or "{}")

        def answer() -> tuple[int, Json]:
            try:
                if (
                    self.token
                    and request.headers.get("X-Auth-Token") != self.token
                    and address.path != "/v2.1"
                ):
                    raise Refused(401, "The request you have made requires authentication.")
                return 200, self._answer(
                    request.command, address.path, dict(parse_qsl(address.query)), body
                )
            except Refused as refusal:
                return refusal.args[0], {"fault": {"message": refusal.args[1]}}

        return self.intercept(request.command, address.path, answer)

    @contextlib.contextmanager
    def serving(self) -> Iterator["MovingNova"]:
        nova = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                with nova._lock:
                    began = time.perf_counter()
                    if not (reply := nova._reply(self)):
                        return
                    body = (
                        reply[1].encode()
                        if isinstance(reply[1], str)
                        else json.dumps(reply[1]).encode()
                    )
                    nova.busy_seconds += time.perf_counter() - began
                with contextlib.suppress(ConnectionError):  # The command may have been killed.
                    self.send_response(reply[0])
                    self.send_header("Content-Length", str(len(body)))
                    self.send_header("X-Subject-Token", nova.token or "")
                    self.end_headers()
                    self.wfile.write(body)

            do_POST = do_PUT = do_GET

            def log_message(self, *_: object) -> None:
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            self.url = f"http://127.0.0.1:{server.server_port}/v2.1"
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield self
            finally:
                server.shutdown()


def _page(rows: list[Json], key: str, query: Json) -> list[Json]:
    after = (n for n, row in enumerate(rows, 1) if row[key] == query["marker"])
    start = next(after) if "marker" in query else 0
    return rows[start : start + _PAGE]
