"""Having Nova carry out a plan, by live migration. Nova writes the allocations itself."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from placement.nova.compute import Compute, Json, NovaError
from placement.nova.records import Migration

_MOVABLE = ("ACTIVE", "PAUSED")
_POLL_SECONDS = 1.0


class State(StrEnum):
    NOT_STARTED = "not_started"
    UNDER_WAY = "under_way"
    MOVED = "moved"
    FAILED = "failed"
    SKIPPED = "skipped"
    """Nova cannot live-migrate it, which was known before anything was started."""


@dataclass(slots=True)
class Step:
    server: str
    wave: int
    host: str
    """As Nova knows the destination: by its compute service, which need not be its name here."""
    name: str = ""
    state: State = State.NOT_STARTED
    reason: str | None = None
    earlier_migration: str | None = None
    """The server's newest migration before this one."""


class Migrator:
    def __init__(self, compute: Compute, report: Callable[[Step], None]) -> None:
        """`report` is called whenever a step has changed its state."""
        self._compute, self._report = compute, report
        self._services: dict[str, Json] = {}
        for hypervisor in compute.hypervisors():
            for key in ("id", "hypervisor_hostname"):
                self._services[hypervisor[key]] = hypervisor["service"]
        self._disabled = {s["id"] for s in self._services.values() if s.get("disabled_reason")}
        self._inseparable = {
            server
            for group in compute.server_groups()
            if group["policy"] == "affinity" and len(group["members"]) > 1
            for server in group["members"]
        }

    def service_of(self, provider: Json) -> Json | None:
        return self._services.get(provider["uuid"]) or self._services.get(provider["name"])

    def step_for(self, move: Json) -> Step:
        service, server = self.service_of(move["host"]), self._compute.server(move["consumer"])
        step = Step(move["consumer"], move["wave"], service["host"] if service else "")
        if server is None:
            step.reason = "Nova has no such server."
            step.state = State.SKIPPED
            return step
        step.name = server.get("name", "")
        if service is None:
            step.reason = f"Nova has no hypervisor for {move['host']['name']}."
        elif server.get("OS-EXT-STS:task_state"):
            step.reason = f"Nova is busy with it: {server['OS-EXT-STS:task_state']}."
        elif server["status"] not in _MOVABLE:
            step.reason = f"It is {server['status']}, so it needs a cold migration."
        elif step.server in self._inseparable:
            step.reason = "Nova moves one server at a time, which its affinity group forbids."
        elif server["OS-EXT-SRV-ATTR:host"] == step.host:
            step.reason = f"Nova has it on {step.host} already. See `placement audit --nova`."
        if step.reason:
            step.state = State.SKIPPED
        return step

    def disable(self, services: Iterable[Json], reason: str) -> None:
        """A reason that an operator has given already is kept."""
        for service in {each["id"] for each in services} - self._disabled:
            self._compute.disable(service, reason)

    def run(self, steps: Sequence[Step], timeout: float) -> None:
        """Wave by wave. After a failure, what is under way is waited for and nothing is started."""
        waiting = [step for step in steps if step.state is State.NOT_STARTED]
        for number in sorted({step.wave for step in waiting}):
            wave = [step for step in waiting if step.wave == number]
            for step in wave:
                self._start(step)
                if step.state is State.FAILED:
                    break
            self._wait_for(wave, time.monotonic() + timeout)
            if any(step.state is not State.MOVED for step in wave):
                return

    def _start(self, step: Step) -> None:
        earlier = self._newest_migration(step)
        step.earlier_migration = earlier.uuid if earlier else None
        # If the reply is lost, the migration may have started all the same.
        step.state = State.UNDER_WAY
        try:
            self._compute.live_migrate(step.server, step.host)
        except NovaError as error:
            if error.status is None:
                raise
            step.state, step.reason = State.FAILED, str(error)
        self._report(step)

    def _wait_for(self, wave: Sequence[Step], deadline: float) -> None:
        while running := [step for step in wave if step.state is State.UNDER_WAY]:
            if time.monotonic() > deadline:
                return
            time.sleep(_POLL_SECONDS)
            for step in running:
                self._look_at(step)

    def _look_at(self, step: Step) -> None:
        # The server is ACTIVE on its new host before the migration has freed the old one.
        migration = self._newest_migration(step)
        if not migration or migration.uuid == step.earlier_migration or not migration.has_ended:
            return
        if migration.has_succeeded:
            step.state = State.MOVED
        else:
            step.state = State.FAILED
            step.reason = (
                f"The migration ended as {migration.status}. "
                f"`openstack server event list {step.server}` leads to the cause."
            )
        self._report(step)

    def _newest_migration(self, step: Step) -> Migration | None:
        found = next(self._compute.migrations(instance_uuid=step.server), None)
        return Migration(found["uuid"], found["status"]) if found else None
