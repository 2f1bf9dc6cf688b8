"""What load balancers and Prometheus ask for."""

import itertools
from collections.abc import Iterable, Iterator, Mapping

from flask import Response, request
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from placement import engine
from placement.api import media, replies
from placement.api.call import service
from placement.api.fields import Object, Schema, Text
from placement.api.middleware.metrics import METER_KEY
from placement.api.parsing import parse_query
from placement.api.routes import Routes, TextBody
from placement.api.rules import ext_reading
from placement.model.errors import Unavailable
from placement.model.provider import ProviderState
from placement.model.reports import Capacity

routes = Routes()

_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"
_SUMS = {
    "total": "Inventory, as its providers declare it.",
    "reserved": "Inventory that is kept back.",
    "capacity": "(total - reserved) * allocation_ratio.",
    "used": "What is allocated.",
    "free": "Capacity that is not allocated. An over-committed provider counts as 0.",
    "largest_free": "The largest allocation that one provider would grant.",
}


class Health(Schema):
    status = Text(choices=["ok"], required=True)


class MetricsQuery(Schema):
    per_provider = Text(
        choices=["true", "false"], doc="Add openstack-exporter's gauges for each inventory."
    )


@routes("GET", "/healthcheck", None, checks_accept=False, replies={200: Object(Health)})
def check_health() -> Response:
    """Say whether this worker can serve requests.

    It needs no token. It answers 503 while the database is away.
    """
    with service().mirror.current():
        response = replies.raw(b'{"status":"ok"}', media.JSON)
    response.headers["Cache-Control"] = "no-store"
    return response


@routes(
    "GET",
    "/metrics",
    ext_reading("metrics"),
    checks_accept=False,
    query=Object(MetricsQuery),
    replies={200: TextBody("text/plain", doc="Prometheus's text format.")},
)
def show_metrics() -> Response:
    """Show this server's requests and the cloud's capacity, for Prometheus.

    Requests are those of all the server's workers. While the database is away it still answers,
    with `placement_database_up 0` and without capacity.
    """
    per_provider = parse_query().get("per_provider") == "true"
    families = itertools.chain(request.environ[METER_KEY].families(), _cloud(per_provider))
    return replies.raw(generate_latest(_Given(families)), _PROMETHEUS)


class _Given(Collector):
    def __init__(self, families: Iterable[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


def _cloud(per_provider: bool) -> Iterator[Metric]:
    up = GaugeMetricFamily("placement_database_up", "Whether the database answered.")
    try:
        with service().mirror.current() as index:
            hosts, sums, _ = engine.report_capacity(index)
            providers, states = len(index), index.providers if per_provider else []
    except Unavailable:
        up.add_metric([], 0)
        yield up
        return
    up.add_metric([], 1)
    yield up
    yield GaugeMetricFamily("placement_hosts", "Trees of providers, other than pools.", hosts)
    yield GaugeMetricFamily("placement_providers", "Resource providers.", providers)
    yield from _sums(sums)
    if per_provider:
        yield from _inventories(states)


def _sums(sums: Mapping[str, Capacity]) -> Iterator[Metric]:
    for figure, meaning in _SUMS.items():
        gauge = GaugeMetricFamily(
            f"placement_resource_{figure}", meaning, labels=["resource_class"]
        )
        for name, capacity in sums.items():
            gauge.add_metric([name], getattr(capacity, figure))
        yield gauge


def _inventories(states: list[ProviderState]) -> Iterator[Metric]:
    for figure in ("total", "reserved", "allocation_ratio", "usage"):
        gauge = GaugeMetricFamily(
            f"openstack_placement_resource_{figure}",
            f"Each inventory's {figure}.",
            labels=["hostname", "resourcetype"],
        )
        for state in states:
            for name, inventory in state.inventories.items():
                value = state.used[name] if figure == "usage" else getattr(inventory, figure)
                gauge.add_metric([state.provider.name, name], value)
        yield gauge
