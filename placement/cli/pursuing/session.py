"""Nova and the service, as one long command uses them."""

import contextlib
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

from placement.cli import display, syncing
from placement.cli.pursuing.progress import Progress
from placement.cli.syncing import asking_nova
from placement.client import Client
from placement.client.plans import PlanOptions
from placement.model.facts import Allow
from placement.model.names import DISABLED_TRAIT
from placement.nova.compute import Compute
from placement.nova.migrating import Migrator, ServiceHost, Services, backoff
from placement.text.spelling import counted

# Either service may be restarted during a long run.
_SECONDS_OF_PATIENCE, _RETRIES = 300, 40
_MOST_HARMED_IN_A_ROW = 3


@dataclass
class Session:
    """What all the pursuits of one command share."""

    client: Client
    compute: Compute
    progress: Progress
    options: PlanOptions
    max_failures: int | None
    on_wait: Callable[[], None] = lambda: None
    """Called during each wait."""
    refused: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By server, the providers that Nova has refused for it."""
    failures: int = 0
    harmed_in_a_row: int = 0

    def __post_init__(self) -> None:
        self.services = Services(self.compute)
        self.may_restart = Allow.DOWNTIME in (self.options.get("allow") or ())
        self.migrator = Migrator(self.compute, self.services, self.may_restart)

    def wait_until(self, is_over: Callable[[], bool], seconds: float) -> bool:
        deadline, waits = time.monotonic() + seconds, backoff()
        while not is_over():
            if time.monotonic() > deadline:
                return False
            self.on_wait()
            time.sleep(next(waits))
        return True

    def disable(self, host: ServiceHost, reason: str) -> None:
        if not host.flaw and self.services.disable(host.name, reason):
            self.progress.event("disabled", f"{host.name} is disabled.", host=host.name)

    def enable(self, host: ServiceHost, reason: str) -> bool:
        """Only if it was disabled for this reason, and so by us. Returns whether it was."""
        is_ours = (self.services.look(host.name) or {}).get("disabled_reason") == reason
        if is_ours:
            enable(self.client, self.services, host)
            self.progress.event("enabled", f"{host.name} is enabled.", host=host.name)
        self.sync([host.name])
        return is_ours

    def sync(self, hosts: Collection[str]) -> None:
        syncing.sync_hosts(self.client, self.compute, sorted(hosts))

    def reason_to_stop(self) -> str | None:
        if self.max_failures and self.failures >= self.max_failures:
            return f"{counted(self.failures, 'move')} failed, which is --max-failures."
        if self.harmed_in_a_row >= _MOST_HARMED_IN_A_ROW:
            return f"The last {self.harmed_in_a_row} moves left their servers in ERROR."
        return None


@contextlib.contextmanager
def opened_session(
    client: Client, progress: Progress, options: PlanOptions, max_failures: int | None
) -> Iterator[Session]:
    """Logs in to Nova, and syncs. SIGTERM then ends the command as tidily as Ctrl-C does."""
    with asking_nova() as compute, contextlib.ExitStack() as stack:
        client.routes()  # A wrong address is told at once. From here on, outages are waited out.
        compute.patience, client.retries = _SECONDS_OF_PATIENCE, _RETRIES
        with display.progress("Syncing with Nova"):
            syncing.sync(client, compute)
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, _exit_on)
            stack.callback(signal.signal, signal.SIGTERM, before)
        yield Session(client, compute, progress, options, max_failures)


def _exit_on(number: int, _: object) -> None:
    raise SystemExit(128 + number)


def enable(client: Client, services: Services, host: ServiceHost) -> None:
    services.enable(host.name)
    # Nova takes the trait off by itself, but only in its next round if the first try fails.
    for provider in host.providers:
        for tree in client.hosts(name=provider["name"], trait=[DISABLED_TRAIT]):
            if tree["name"] == provider["name"]:
                client.enable({"hosts": [tree["uuid"]]})
