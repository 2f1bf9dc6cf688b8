"""Counting requests, for `/metrics`."""

import contextlib
import os
import re
import threading
from collections.abc import Iterable
from enum import Enum
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from wsgiref.types import WSGIEnvironment

from placement.api.call import environ
from placement.api.middleware import workers
from placement.store.db.database import Database
from placement.text.spelling import printable

if TYPE_CHECKING:
    from prometheus_client import Metric

METER_KEY = "placement.meter"
OPERATION_KEY = "placement.operation"
_EVENT_KEY = "placement.event"


class Event(Enum):
    """Each is a counter of its name, with this help."""

    CONFLICTS = "Writes refused because the client's generation was out of date."
    EMPTY_SEARCHES = "Searches for allocation candidates that found none."
    TRUNCATED_SEARCHES = "Searches that stopped at a limit, and answered with what they had."
    TRANSACTION_RERUNS = "Transactions run again inside the server, as after a deadlock."


_BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0)
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")
# No such path or method, or no valid token. Labels never come from the client.
_NO_ROUTE = ("other", "other")


def note(event: Event) -> None:
    """Count this for the request in hand."""
    environ()[_EVENT_KEY] = event


def exposition(families: Iterable["Metric"]) -> bytes:
    """Prometheus's text format, in which the library leaves a label's control characters raw."""
    from prometheus_client import generate_latest

    collector: Any = SimpleNamespace(collect=lambda: families)
    text = generate_latest(collector).decode()
    return _CONTROL.sub(lambda found: f"\\{printable(found[0])}", text).encode()


class Meter:
    def __init__(self, database: Database) -> None:
        import prometheus_client as prometheus  # Not before `workers.share_counts` has run.

        prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]
        self._folder, self._pid = os.environ.get(workers.FOLDER_VARIABLE), 0
        self._enter_process()
        registry = self._registry = prometheus.CollectorRegistry()
        self._events = {
            event: prometheus.Counter(
                f"placement_{event.name.lower()}", event.value, registry=registry
            )
            for event in Event
        }
        labels = ["method", "route"]
        self._requests = prometheus.Counter(
            "placement_requests", "Requests answered.", [*labels, "status"], registry=registry
        )
        self._durations = prometheus.Histogram(
            "placement_request_duration_seconds",
            "Time to answer.",
            labels,
            registry=registry,
            buckets=_BOUNDS,
        )
        self._series: dict[tuple[str, ...], tuple[prometheus.Counter, prometheus.Histogram]] = {}
        self._database, self._reruns = database, database.reruns
        self._lock = threading.Lock()

    def count(self, environ: WSGIEnvironment, status: str, seconds: float) -> None:
        operation = environ.get(OPERATION_KEY)
        key = (operation.method, operation.path, status) if operation else (status,)
        with self._lock:
            self._enter_process()
            if key not in self._series:
                labels = (operation.method, operation.path_template) if operation else _NO_ROUTE
                self._series[key] = (
                    self._requests.labels(*labels, status),
                    self._durations.labels(*labels),
                )
            requests, durations = self._series[key]
            requests.inc()
            durations.observe(seconds)
            if _EVENT_KEY in environ:
                self._events[environ[_EVENT_KEY]].inc()
            if reruns := self._database.reruns - self._reruns:
                self._events[Event.TRANSACTION_RERUNS].inc(reruns)
                self._reruns += reruns

    def families(self) -> Iterable["Metric"]:
        from prometheus_client.multiprocess import MultiProcessCollector

        while self._folder:
            with contextlib.suppress(FileNotFoundError):  # A new worker has just taken one over.
                return list(MultiProcessCollector(None).collect())  # type: ignore[no-untyped-call]
        return self._registry.collect()

    def _enter_process(self) -> None:
        if self._folder and self._pid != os.getpid():
            self._pid = os.getpid()
            workers.take_over_files(self._folder)
