"""What is asked of Nova: disabling its hosts and moving its servers. It writes the allocations.

A reply may be lost, so the outcome is always read from what Nova shows afterwards.
"""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from placement.errors import listed
from placement.model.facts import Method
from placement.nova.compute import Compute, Json, NoAnswer, NovaError
from placement.nova.records import DELETED, HOST, NODE, POWER_STATE, TASK, UNKNOWN, Migration
from placement.text.spelling import one_line

_OUR_REASON = "Being emptied by `placement "
_SHUT_DOWN = 4
_METHODS = {"live-migration": Method.LIVE, "migration": Method.COLD, "evacuation": Method.EVACUATE}
_STARTS_FROM = {
    Method.LIVE: ("ACTIVE", "PAUSED"),
    Method.COLD: ("ACTIVE", "SHUTOFF"),
    Method.EVACUATE: ("ACTIVE", "SHUTOFF", "ERROR"),
}
# After a write whose reply was lost, Nova is given so long to show that it arrived.
SECONDS_TO_SHOW = 20.0
# Nova frees a server before it closes the record of its migration, and may never do the latter.
_SECONDS_TO_CLOSE = 300.0


def disabled_reason(command: str) -> str:
    """Nova keeps it with the service. It is how our disabling is told from an operator's."""
    return f"{_OUR_REASON}{command}`."


def is_ours(service: Json) -> bool:
    reason = service.get("disabled_reason") or ""
    return service["status"] == "disabled" and reason.startswith(_OUR_REASON)


def is_busy(server: Json) -> bool:
    return bool(server.get(TASK)) or server["status"] == "BUILD"


def is_gone(server: Json | None) -> bool:
    return server is None or server["status"] in (DELETED, "SOFT_DELETED")


def server_label(uuid: str, name: str | None) -> str:
    return f"{name} ({uuid})" if name else uuid


def backoff(longest: float = 2.0) -> Iterator[float]:
    """Seconds between polls. They grow, since what has not ended soon may take long."""
    pause = 0.02
    while True:
        yield pause
        pause = min(1.5 * pause, longest)


class ServiceHost(NamedTuple):
    """Some selected providers, and the compute service that Nova disables them by."""

    name: str
    """The service's host, which need not be any provider's name."""
    providers: tuple[Json, ...]
    flaw: str | None = None
    """Why no service can be disabled for these providers."""


class Services:
    """Nova's compute services, and which providers are theirs."""

    def __init__(self, compute: Compute) -> None:
        self._compute = compute
        self._host_of: dict[str, str] = {}
        self._nodes: dict[str, dict[str, str]] = defaultdict(dict)
        self._unknown_providers: set[str] = set()
        self._read_hypervisors()
        self.known = {each["host"]: each for each in compute.services()}
        """By host, as each was last seen."""

    def host_of(self, provider: Json) -> str | None:
        return self._host_of.get(provider["uuid"]) or self._host_of.get(provider["name"])

    def destination(self, provider: Json) -> str | None:
        """As `host_of`, for one that may have joined Nova during a long run."""
        if not self.host_of(provider) and provider["uuid"] not in self._unknown_providers:
            self._unknown_providers.add(provider["uuid"])
            self._read_hypervisors()
        return self.host_of(provider)

    def hosts(self, providers: Iterable[Json]) -> list[ServiceHost]:
        by_host: dict[str, list[Json]] = defaultdict(list)
        for provider in providers:
            by_host[self.host_of(provider) or provider["name"]].append(provider)
        return [
            ServiceHost(name, tuple(own), self._flaw(name, own)) for name, own in by_host.items()
        ]

    def whole(self, host: str) -> ServiceHost:
        return ServiceHost(
            host, tuple({"uuid": u, "name": n} for n, u in self._nodes[host].items())
        )

    def look(self, host: str) -> Json | None:
        """None if it has no service, or its cell is down."""
        found = [s for s in self._compute.services(host=host) if s["host"] == host]
        if not found or found[0]["status"] == UNKNOWN:
            return None
        self.known[host] = found[0]
        return found[0]

    def disable(self, host: str, reason: str) -> bool:
        """Returns False if it was disabled already. Its reason is then kept."""
        return self._set_status(host, "disabled", reason)

    def enable(self, host: str) -> bool:
        return self._set_status(host, "enabled")

    def _set_status(self, host: str, status: str, reason: str = "") -> bool:
        if not (service := self.look(host)):
            raise NovaError(f"Nova does not show the compute service of {host}.")
        if service["status"] == status:
            return False
        try:
            if status == "disabled":
                self._compute.disable(service["id"], reason)
            else:
                self._compute.enable(service["id"])
        except NoAnswer as error:
            deadline, waits = time.monotonic() + SECONDS_TO_SHOW, backoff()
            while (self.look(host) or service)["status"] != status:
                if time.monotonic() > deadline:
                    raise NovaError(f"{host} was not {status}. {error}") from None
                time.sleep(next(waits))
        self.known[host] = {**service, "status": status, "disabled_reason": reason or None}
        return True

    def _read_hypervisors(self) -> None:
        for hypervisor in self._compute.hypervisors():
            host, node = hypervisor["service"]["host"], hypervisor["hypervisor_hostname"]
            self._host_of[hypervisor["id"]] = self._host_of[node] = host
            self._nodes[host][node] = hypervisor["id"]

    def _flaw(self, host: str, providers: list[Json]) -> str | None:
        if not self.host_of(providers[0]):
            return "Nova shows no hypervisor for it."
        if len(providers) >= len(self._nodes[host]):
            return None
        names = [each["name"] for each in providers]
        return (
            f"Its service also has {listed(sorted(self._nodes[host].keys() - names))}, so it is "
            f"not disabled. To keep servers off {listed(names)}, use Ironic's maintenance: "
            "`openstack baremetal node maintenance set NODE`."
        )


class MoveState(StrEnum):
    NOT_STARTED = "not_started"
    UNDER_WAY = "under_way"
    MOVED = "moved"
    FAILED = "failed"
    SKIPPED = "skipped"
    """The server was not as the plan had it, so Nova was not asked."""
    DELETED = "deleted"


class Fault(StrEnum):
    """What a failure tells of the next attempt."""

    SERVER = "server"
    """Nova will not move it by this method, to any host."""
    REFUSED = "refused"
    """Its destination will not have it, but another may."""
    BROKE_OFF = "broke_off"
    """It may do better another time."""
    ABORTED = "aborted"
    """Somebody did not want it."""


@dataclass(slots=True)
class MoveAttempt:
    """One attempt to move a server."""

    server: str
    name: str | None
    source: str | None
    destination: str | None
    """None lets Nova choose. In the end it is where the server went."""
    method: Method
    state: MoveState = MoveState.NOT_STARTED
    reason: str | None = None
    fault: Fault | None = None
    is_harmed: bool = False
    """The attempt has left a sound server in ERROR."""
    migration: str | None = None
    earlier_migration: str | None = None
    """The server's newest before this attempt, which must not be taken for its outcome."""
    status_before: str | None = None
    lost_reply: str | None = None
    """Why Nova's answer to the request did not come."""
    sent_confirmation: bool = False
    idle_since: float = field(default_factory=time.monotonic)

    @property
    def label(self) -> str:
        return server_label(self.server, self.name)

    def end(self, state: MoveState, reason: str | None = None, fault: Fault | None = None) -> None:
        self.state, self.reason, self.fault = state, reason, fault


class Migrator:
    def __init__(self, compute: Compute, services: Services, may_restart: bool) -> None:
        self._compute, self._services, self._may_restart = compute, services, may_restart

    def obstacle(self, move: MoveAttempt, server: Json | None) -> str | None:
        """Why Nova must not be asked. The server may have changed since it was synced."""
        if server is None or is_gone(server):
            return "Nova has no such server. If it is a leak, `placement audit --nova` shows it."
        if server["status"] == UNKNOWN:
            return "Its cell is down."
        if move.source and server[HOST] != move.source:
            return f"Nova has it on {server[HOST] or 'no host'}. See `placement audit --nova`."
        if move.method is Method.EVACUATE:
            if not (self._services.look(server[HOST]) or {}).get("forced_down"):
                return (
                    f"{server[HOST]} is silent, and may still run it. Make sure that the host is "
                    f"off, and then: `openstack compute service set --down {server[HOST]} "
                    "nova-compute`."
                )
        elif is_busy(server):
            return f"Nova is busy with it: {server.get(TASK) or 'building'}. Try again later."
        if server["status"] not in _STARTS_FROM[move.method]:
            return f"It is {server['status']} by now."
        if move.method is Method.COLD and server["status"] == "ACTIVE" and not self._may_restart:
            return "It has been started, and would be restarted. To allow that: --allow-downtime."
        return None

    def start(self, move: MoveAttempt) -> None:
        earlier = self._compute.newest_migration(move.server)
        server = self._compute.server(move.server)
        if (obstacle := self.obstacle(move, server)) or server is None:
            move.end(MoveState.SKIPPED, obstacle)
            return
        move.name, move.source, move.status_before = server["name"], server[HOST], server["status"]
        move.state, move.earlier_migration = (
            MoveState.UNDER_WAY,
            earlier["uuid"] if earlier else None,
        )
        try:
            self._ask(move, server)
        except NoAnswer as error:
            move.lost_reply = error.said
        except NovaError as error:
            self._handle_refusal(move, error)
        move.idle_since = time.monotonic()

    def servers_on(self, host: ServiceHost) -> Iterator[Json]:
        nodes = {provider["name"] for provider in host.providers}
        for server in self._compute.servers(host=host.name):
            is_here = server.get(HOST) == host.name and (not host.flaw or server[NODE] in nodes)
            if is_here and not is_gone(server):
                yield server

    def open_migrations(self, host: str) -> Iterator[tuple[Json, Json]]:
        """Those off a host, each with its server."""
        newest: dict[str, Json] = {}
        for found in self._compute.get("/os-migrations", source_compute=host)["migrations"]:
            newest.setdefault(found["instance_uuid"], found)
        for uuid, found in newest.items():
            server = None if _record(found).has_ended else self._compute.server(uuid)
            # Nova leaves some records open for ever.
            if server and (is_busy(server) or _awaits_confirmation(server, found)):
                yield found, server

    def unfinished(self, host: str) -> Iterator[MoveAttempt]:
        """The moves off a host that can be seen through, as after a run that was killed.

        A resize is its owner's to confirm.
        """
        is_up = self._services.known.get(host, {}).get("state") == "up"
        for found, server in self.open_migrations(host):
            method = _METHODS.get(found["migration_type"])
            if method and (is_up or method is Method.EVACUATE):
                to, status = found["dest_compute"], server["status"]
                yield MoveAttempt(
                    server["id"],
                    server["name"],
                    host,
                    to,
                    method,
                    MoveState.UNDER_WAY,
                    status_before=status,
                )

    def follow(self, move: MoveAttempt) -> None:
        """Look once at a move that is under way, and confirm a cold one that has arrived."""
        server = self._compute.server(move.server)
        if server is None or is_gone(server):
            move.end(MoveState.DELETED)
            return
        if server["status"] == UNKNOWN or is_busy(server):
            move.idle_since = time.monotonic()
            return
        migration = self._compute.newest_migration(move.server)
        idle = time.monotonic() - move.idle_since
        if migration is None or migration["uuid"] == move.earlier_migration:
            if move.lost_reply is None or idle > SECONDS_TO_SHOW:
                said = move.lost_reply or self._cause(server) or "It gave no reason."
                move.end(MoveState.FAILED, f"Nova started no migration. {said}", Fault.BROKE_OFF)
            return
        move.migration = migration["uuid"]
        if _awaits_confirmation(server, migration) and move.method is Method.COLD:
            self._confirm(move, idle)
        elif _record(migration).has_ended or idle > _SECONDS_TO_CLOSE:
            self._conclude(move, migration)

    def _ask(self, move: MoveAttempt, server: Json) -> None:
        if move.method is Method.LIVE:
            self._compute.live_migrate(move.server, move.destination)
        elif move.method is Method.COLD:
            self._compute.cold_migrate(move.server, move.destination)
        else:
            # A refused evacuation leaves ERROR, from which Nova would start a stopped server.
            is_off = server["status"] == "ERROR" and server[POWER_STATE] == _SHUT_DOWN
            self._compute.evacuate(move.server, move.destination, is_off)

    def _handle_refusal(self, move: MoveAttempt, error: NovaError) -> None:
        if error.status in (None, 401):
            move.end(MoveState.NOT_STARTED)
            raise error
        # Its owner may have done something with it in the same moment.
        if obstacle := self.obstacle(move, self._compute.server(move.server)):
            move.end(MoveState.SKIPPED, obstacle)
            return
        names_host = move.destination and move.destination in error.said
        fault = Fault.REFUSED if names_host or "No valid host" in error.said else Fault.SERVER
        move.end(MoveState.FAILED, f"Nova said: {error.said}", fault)

    def _confirm(self, move: MoveAttempt, idle: float) -> None:
        try:
            if not move.sent_confirmation:
                move.sent_confirmation, move.idle_since = True, time.monotonic()
                self._compute.confirm_migration(move.server)
                return
            if idle <= SECONDS_TO_SHOW:
                return
            said = "The request was lost."
        except NoAnswer:
            return
        except NovaError as error:
            if error.status in (404, 409) and not self._still_unconfirmed(move):
                return
            said = f"Nova said: {error.said}"
        advice = f"Run `openstack server migration confirm {move.server}`."
        move.end(
            MoveState.FAILED,
            f"It has arrived, but is not confirmed. {said} {advice}",
            Fault.ABORTED,
        )

    def _still_unconfirmed(self, move: MoveAttempt) -> bool:
        server = self._compute.server(move.server)
        migration = self._compute.newest_migration(move.server)
        return bool(server and migration and _awaits_confirmation(server, migration))

    def _conclude(self, move: MoveAttempt, migration: Json) -> None:
        # The server that was read before the migration may be from before its end.
        server = self._compute.server(move.server)
        if server is None or is_gone(server):
            move.end(MoveState.DELETED)
            return
        in_error, status = server["status"] == "ERROR", migration["status"]
        if server[HOST] != move.source and not in_error:
            move.destination = server[HOST]
            move.end(MoveState.MOVED)
            return
        move.is_harmed = (
            in_error and move.status_before != "ERROR" and move.method is not Method.EVACUATE
        )
        cause = self._cause(server)
        reason = f"Nova said: {cause}" if cause else f"The migration ended as {status}."
        if in_error:
            reason += f" It is now in ERROR, on {server[HOST]}."
        if in_error or not cause:
            reason += f" `openstack server event list {move.server}` leads to more."
        faults = {"error": Fault.REFUSED, "cancelled": Fault.ABORTED, "reverted": Fault.ABORTED}
        move.end(MoveState.FAILED, reason, faults.get(status, Fault.BROKE_OFF))

    def _cause(self, server: Json) -> str | None:
        """From microversion 2.84 on, an event that failed has the words of its exception."""
        said = server.get("fault", {}).get("message")
        with contextlib.suppress(NovaError):
            for action in self._compute.server_actions(server["id"])[:1]:
                events = self._compute.server_action(server["id"], action["request_id"])["events"]
                said = next((e["details"] for e in events if e.get("details")), said)
        return one_line(said).rstrip(" .") + "." if said else None


def _record(migration: Json) -> Migration:
    return Migration(migration["uuid"], migration["status"])


def _awaits_confirmation(server: Json, migration: Json) -> bool:
    return bool(server["status"] == "VERIFY_RESIZE" and migration["status"] == "finished")
