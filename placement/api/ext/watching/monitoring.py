"""What load balancers and Prometheus ask for."""

import itertools

from placement.api import media, replies
from placement.api.call import environ, service
from placement.api.ext.watching.gauges import cloud_gauges
from placement.api.fields import Object, Schema, Text
from placement.api.middleware.metrics import METER_KEY, exposition
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes, TextBody
from placement.api.rules import ext_reading

routes = Routes()

_PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8"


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
    families = itertools.chain(environ()[METER_KEY].families(), cloud_gauges(per_provider))
    return replies.raw(exposition(families), _PROMETHEUS)
