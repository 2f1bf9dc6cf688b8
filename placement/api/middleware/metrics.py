"""Counting requests, for `/metrics`."""

import bisect
import itertools
import threading
from collections.abc import Iterator, Sequence
from enum import Enum
from http import HTTPStatus
from wsgiref.types import WSGIEnvironment

from flask import request
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric

from placement.api.middleware.counters import Counters
from placement.api.routes import Operation
from placement.store.db.database import Database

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
_STATUSES = [str(int(status)) for status in HTTPStatus]

# The counters are the events, and then for each route a row: statuses, buckets, seconds.
_EVENT_PLACES = {event: place for place, event in enumerate(Event)}
_STATUS_PLACES = {status: place for place, status in enumerate(_STATUSES)}
_BUCKETS = len(_STATUSES)
_SECONDS = _BUCKETS + len(_BOUNDS) + 1
_ROW = _SECONDS + 1
# No such path or method, or no valid token. Labels never come from the client.
_NO_ROUTE = ("other", "other")


def note(event: Event) -> None:
    """Count this for the request in hand."""
    request.environ[_EVENT_KEY] = event


class Meter:
    def __init__(self, operations: Sequence[Operation], database: Database, server: object) -> None:
        """`server` tells this server from others on the machine."""
        self._labels = [_NO_ROUTE, *((op.method, op.path_template) for op in operations)]
        self._rows = {
            (op.method, op.path): len(Event) + n * _ROW for n, op in enumerate(operations, 1)
        }
        self._counters = Counters(len(Event) + len(self._labels) * _ROW, (server, self._labels))
        self._database, self._reruns = database, database.reruns
        self._lock = threading.Lock()

    def count(self, environ: WSGIEnvironment, status: str, seconds: float) -> None:
        operation = environ.get(OPERATION_KEY)
        row = self._rows[operation.method, operation.path] if operation else len(Event)
        with self._lock:
            numbers, reruns = self._counters.own(), self._database.reruns
            numbers[row + _STATUS_PLACES[status]] += 1
            numbers[row + _BUCKETS + bisect.bisect_left(_BOUNDS, seconds)] += 1
            numbers[row + _SECONDS] += seconds
            if _EVENT_KEY in environ:
                numbers[_EVENT_PLACES[environ[_EVENT_KEY]]] += 1
            if reruns != self._reruns:
                numbers[_EVENT_PLACES[Event.TRANSACTION_RERUNS]] += reruns - self._reruns
                self._reruns = reruns

    def families(self) -> Iterator[Metric]:
        with self._lock:
            totals = self._counters.totals()
        for event, place in _EVENT_PLACES.items():
            yield CounterMetricFamily(f"placement_{event.name.lower()}", event.value, totals[place])
        requests = CounterMetricFamily(
            "placement_requests", "Requests answered.", labels=["method", "route", "status"]
        )
        durations = HistogramMetricFamily(
            "placement_request_duration_seconds", "Time to answer.", labels=["method", "route"]
        )
        for labels, start in zip(self._labels, itertools.count(len(Event), _ROW)):
            row = totals[start : start + _ROW]
            for status, count in zip(_STATUSES, row, strict=False):
                if count:
                    requests.add_metric([*labels, status], count)
            if any(row):
                within = itertools.accumulate(row[_BUCKETS:_SECONDS])
                buckets = zip([*map(str, _BOUNDS), "+Inf"], within, strict=True)
                durations.add_metric(labels, list(buckets), row[_SECONDS])
        yield from (requests, durations)

    def close(self) -> None:
        self._counters.close()
