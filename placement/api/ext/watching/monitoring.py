"""What load balancers and Prometheus ask for. The gauges describe the whole cloud."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from prometheus_client.core import GaugeMetricFamily, Metric

from placement import engine
from placement.api import media, replies
from placement.api.call import environ, service
from placement.api.ext.advice.headroom import usable_requests
from placement.api.fields import Object, Schema, Text
from placement.api.middleware.metrics import METER_KEY, exposition
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes, TextBody
from placement.api.rules import ext_reading
from placement.errors import Unavailable
from placement.model.aggregates import ZONE, areas_of_kind
from placement.model.audit import AuditRequest, FindingKind
from placement.model.provider import ProviderState
from placement.model.reports import Capacity
from placement.model.roll import Roll, RollState
from placement.services.audit import audit
from placement.store import flavors, rolls
from placement.store.usage import usage_totals
from placement.store.usage.usage_totals import ByProject

routes = Routes()

_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"

MOST_SERIES = 2000
"""Of each gauge that has a flavor, an aggregate or a project as a label."""
_SUMS = {
    "total": "Inventory, as its providers declare it.",
    "reserved": "Inventory that is kept back.",
    "capacity": "(total - reserved) * allocation_ratio.",
    "used": "What is allocated.",
    "promised": "What is kept for reservations, bookings and the queue.",
    "free": "What is neither allocated nor promised. An over-committed provider counts as 0.",
    "largest_free": "The largest allocation that one provider would grant.",
}
_ENABLED_SUMS = ("capacity", "used", "free")
Series = tuple[Sequence[str], float]
"""The values of its labels, and its own."""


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
    """Show this server's requests and the state of the cloud, for Prometheus.

    Requests are those of all the server's workers. While the database is away it still answers,
    with `placement_database_up 0` and without the other gauges.
    """
    per_provider = parse_query().get("per_provider") == "true"
    families = itertools.chain(environ()[METER_KEY].families(), _cloud_gauges(per_provider))
    return replies.raw(exposition(families), _PROMETHEUS)


def _cloud_gauges(per_provider: bool) -> list[Metric]:
    gauges, answered = _Gauges(), 1
    database, mirror = service().database, service().mirror
    try:
        # These two read every allocation, which takes the database as long as the rest takes us.
        with ThreadPoolExecutor(2) as pool:
            projects = pool.submit(database.read, usage_totals.usage_and_quotas)
            findings = pool.submit(audit, database, mirror, AuditRequest(), None, 0)
            with mirror.advising() as index:
                _add_capacity(gauges, index)
                _add_enabled_capacity(gauges, index)
                _add_headroom(gauges, index)
                if per_provider:
                    _add_inventories(gauges, index.providers)
        _add_projects(gauges, *projects.result())
        _add_rolls(gauges, database.read(rolls.without_hosts))
        _add_findings(gauges, findings.result().counts)
        omitted = [([name], count) for name, count in gauges.omitted.items()]
        gauges.add("placement_omitted_series", "Series left out at a limit.", ["metric"], omitted)
    except Unavailable:
        gauges, answered = _Gauges(), 0
    gauges.add("placement_database_up", "Whether the database answered.", [], [([], answered)])
    return gauges.families


class _Gauges:
    def __init__(self) -> None:
        self.families: list[Metric] = []
        self.omitted: dict[str, int] = {}

    def add(self, name: str, meaning: str, labels: Sequence[str], series: Iterable[Series]) -> None:
        gauge = GaugeMetricFamily(name, meaning, labels=labels)
        for values, number in series:
            gauge.add_metric(values, number)
        self.families.append(gauge)

    def add_bounded(
        self, name: str, meaning: str, labels: Sequence[str], series: Sequence[Series]
    ) -> None:
        """Give the series that matter most first."""
        self.add(name, meaning, labels, series[:MOST_SERIES])
        self.omitted[name] = max(0, len(series) - MOST_SERIES)


def _add_capacity(gauges: _Gauges, index: engine.Index) -> None:
    report = engine.report_capacity(index)
    gauges.add("placement_hosts", "Trees of providers, other than pools.", [], [([], report.hosts)])
    gauges.add("placement_providers", "Resource providers.", [], [([], len(index))])
    for figure, meaning in _SUMS.items():
        series = _by_class(report.resources, figure)
        gauges.add(f"placement_resource_{figure}", meaning, ["resource_class"], series)


def _add_enabled_capacity(gauges: _Gauges, index: engine.Index) -> None:
    named = sorted(index.aggregate_names, key=lambda aggregate: aggregate.kind != ZONE)
    report = engine.report_capacity(index, state="enabled", by_aggregate=bool(named))
    for figure in _ENABLED_SUMS:
        meaning = f"{_SUMS[figure]} Hosts that are disabled or down are left out."
        series = _by_class(report.resources, figure)
        gauges.add(f"placement_enabled_{figure}", meaning, ["resource_class"], series)
        series = [
            each
            for aggregate in named
            if (sums := report.aggregates.get(aggregate.uuid))
            for each in _by_class(sums.resources, figure, aggregate.label, aggregate.kind or "")
        ]
        labels = ["aggregate", "kind", "resource_class"]
        gauges.add_bounded(f"placement_aggregate_{figure}", meaning, labels, series)


def _by_class(sums: Mapping[str, Capacity], figure: str, *labels: str) -> list[Series]:
    return [([*labels, name], getattr(each, figure)) for name, each in sums.items()]


def _add_headroom(gauges: _Gauges, index: engine.Index) -> None:
    zones = areas_of_kind(index.aggregate_names, index.facts, ZONE)
    names: dict[str | None, str] = {zone.uuid: zone.name or zone.uuid for zone in zones}
    saved = service().database.read(flavors.in_order, "", MOST_SERIES)
    total = service().database.read_autocommit(flavors.count)
    # One series of each flavor may be for the hosts that have no zone.
    counted = saved[: MOST_SERIES // (len(zones) + 1)]
    queries = [request.query if request else None for request in usable_requests(counted)]
    limits = service().limits
    counts = engine.count_headroom(index, queries, zones, limits, with_rest=True, prove=False)
    # A count that was cut short is left out, since it could raise a false alarm.
    series = [
        ([flavor.name, names.get(zone, "")], room.copies)
        for flavor, by_zone in zip(counted, counts, strict=True)
        for zone, room in by_zone.items()
        if not room.truncated
    ]
    meaning = "How many more of a saved flavor fit on the enabled hosts of a zone."
    gauges.add("placement_headroom", meaning, ["flavor", "zone"], series)
    marks = [
        ([flavor.name], bool(query and query.needs.unknown))
        for flavor, query in zip(counted, queries, strict=True)
    ]
    meaning = "Whether a flavor also needs what cannot be checked here, so that fewer may fit."
    gauges.add("placement_headroom_upper_bound", meaning, ["flavor"], marks)
    cut_short = sum(map(len, counts)) - len(series)
    gauges.omitted["placement_headroom"] = cut_short + (total - len(counted)) * (len(zones) or 1)


def _add_projects(gauges: _Gauges, used: ByProject, quotas: ByProject) -> None:
    limits: list[Series] = [
        ([project, name], limit)
        for project in sorted(quotas)
        for name, limit in sorted(quotas[project].items())
    ]
    # Usage under a quota comes first, even where it is 0, so that the two can be divided.
    usage = {(project, name): used.get(project, {}).get(name, 0) for (project, name), _ in limits}
    for project in sorted(used, key=lambda project: (-sum(used[project].values()), project)):
        usage.update(((project, name), amount) for name, amount in used[project].items())
    labels = ["project_id", "resource_class"]
    gauges.add_bounded("placement_project_used", "What it holds.", labels, list(usage.items()))
    gauges.add_bounded("placement_project_quota", "What its claims may take it to.", labels, limits)


def _add_rolls(gauges: _Gauges, found: Sequence[Roll]) -> None:
    stopped = [([r.name], r.state is RollState.STOPPED) for r in found]
    stopped.sort(key=lambda series: not series[1])
    meaning = "Whether a roll has stopped before its end."
    gauges.add_bounded("placement_roll_stopped", meaning, ["roll"], stopped)


def _add_findings(gauges: _Gauges, counts: Counter[FindingKind]) -> None:
    # Leaks, and the kinds listed after them, can be found only with Nova's lists.
    kinds = [kind for kind in FindingKind if kind < FindingKind.LEAKED or counts[kind]]
    series = [([kind.code], counts[kind]) for kind in kinds]
    gauges.add("placement_audit_findings", "What `placement audit` would list.", ["code"], series)


def _add_inventories(gauges: _Gauges, states: Sequence[ProviderState]) -> None:
    def series(figure: str) -> Iterator[Series]:
        for state in states:
            for name, inventory in state.inventories.items():
                value = state.used[name] if figure == "usage" else getattr(inventory, figure)
                yield [state.provider.name, name], value

    for figure in ("total", "reserved", "allocation_ratio", "usage"):
        name, meaning = f"openstack_placement_resource_{figure}", f"Each inventory's {figure}."
        gauges.add(name, meaning, ["hostname", "resourcetype"], series(figure))
