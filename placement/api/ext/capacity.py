"""How much there is, and how much is left."""

from flask import Response

from placement import engine
from placement.api import replies
from placement.api.call import service
from placement.api.ext.common import wanted_aggregates
from placement.api.fields import Integer, Map, Object, Schema, Text
from placement.api.parsing import parse_query
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.model.reports import CapacityReport

routes = Routes()


class CapacityQuery(Schema):
    member_of = Text(
        doc="Aggregates, as for candidates. A provider is also in its root's. It may repeat."
    )
    by = Text(choices=["aggregate"], doc="Adds `aggregates` to the reply.")


class ClassSums(Schema):
    total = Integer(required=True)
    reserved = Integer(required=True)
    capacity = Integer(required=True, doc="The sum of (total - reserved) * allocation_ratio.")
    used = Integer(required=True)
    free = Integer(required=True, doc="An over-committed provider counts as having 0 free.")
    providers = Integer(required=True, doc="How many have this class.")
    largest_free = Integer(required=True, doc="The largest allocation that one would grant.")


class Sums(Schema):
    hosts = Integer(required=True, doc="How many have a provider that is counted here.")
    resources = Map(Object(ClassSums), required=True, doc="By resource class.")


class CloudSums(Sums):
    aggregates = Map(Object(Sums), doc="By UUID. A provider counts in each that it is in.")


@routes(
    "GET",
    "/ext/capacity",
    ext_reading("capacity"),
    query=Object(CapacityQuery),
    replies={200: Object(CloudSums)},
)
def show_capacity() -> Response:
    """Add up inventory and usage by resource class."""
    query, wanted = parse_query(), wanted_aggregates()
    with service().mirror.current() as index:
        report = engine.report_capacity(index, wanted, by_aggregate="by" in query)
    reply = _shown(report)
    if "by" in query:
        reply["aggregates"] = {uuid: _shown(each) for uuid, each in report.aggregates.items()}
    return replies.json(reply)


def _shown(report: CapacityReport) -> dict[str, object]:
    resources = {name: sums._asdict() for name, sums in report.resources.items()}
    return {"hosts": report.hosts, "resources": resources}
