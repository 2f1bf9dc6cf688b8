"""Names and kinds for aggregates."""

from typing import Any

from marshmallow import ValidationError

from placement import engine
from placement.api import replies
from placement.api.call import service
from placement.api.ext import common
from placement.api.ext.common import Page, PageQuery
from placement.api.fields import Array, Integer, Object, Schema, Text, Uuid, extended
from placement.api.parsing import parse_body, parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading, ext_writing
from placement.errors import quoted
from placement.model.aggregates import Aggregate, name_flaw
from placement.model.names import LONGEST_NAME
from placement.store.resources import aggregates

routes = Routes()

_ONE = "/ext/aggregates/<path:aggregate>"
_UNKNOWN = "`placement.aggregate.not_found`: no aggregate has the name in the path."


def name_field(**options: Any) -> Text:
    doc = "Unique. It has no comma, does not start with `!` or `in:`, and is not a UUID."
    return Text(1, LONGEST_NAME, validate=_expect_usable_name, doc=doc, **options)


def kind_field(**options: Any) -> Text:
    doc = "Any word, such as `rack`. No planned move leaves an aggregate of the kind `zone`."
    return Text(1, LONGEST_NAME, allow_none=True, doc=doc, **options)


def _expect_usable_name(name: str) -> None:
    if flaw := name_flaw(name):
        raise ValidationError(f"{quoted(name)} cannot be the name of an aggregate: {flaw}")


class WantedAggregateName(Schema):
    name = name_field(required=True)
    kind = kind_field()


class AggregateName(Schema):
    uuid = Uuid(required=True)
    name = Text(required=True, allow_none=True, doc="Null if it has none.")


class NamedAggregate(AggregateName):
    kind = kind_field(required=True)


class CountedAggregate(NamedAggregate):
    hosts = Integer(required=True, doc="How many hosts have a provider in it. Pools are no hosts.")
    zone = Text(doc="The zone of Nova's that it is a part of, if any.")


class AggregatesQuery(PageQuery):
    kind = Text(1, doc="Only aggregates of this kind.")


class AggregateList(Page):
    aggregates = Array(
        Object(CountedAggregate), required=True, doc="By name, and then those without one."
    )
    default_zone = Text(doc="After a sync, Nova's name for the hosts that are in no other zone.")


@routes(
    "GET",
    "/ext/aggregates",
    ext_reading("aggregates:list"),
    query=Object(AggregatesQuery),
    replies={200: Object(AggregateList)},
)
def list_named_aggregates() -> Response:
    """List the aggregates that have a name or a member."""
    query = parse_query()
    with service().mirror.advising() as index:
        facts = index.facts
        names, report = index.aggregate_names, engine.report_capacity(index, by_aggregate=True)
    hosts = {uuid: each.hosts for uuid, each in report.aggregates.items()}
    found = sorted({*names, *map(names.get, hosts)}, key=_position)
    if "kind" in query:
        found = names.of_kind(query["kind"])
    if "marker" in query:
        after = common.split_marker(query["marker"])
        found = [aggregate for aggregate in found if _position(aggregate) > after]
    page, following = common.paged(found, query["limit"], _marker)
    shown = [extended(a, hosts=hosts.get(a.uuid, 0), zone=facts.zones.get(a.uuid)) for a in page]
    return replies.shown(aggregates=shown, default_zone=facts.default_zone, next=following)


@routes(
    "PUT",
    _ONE,
    ext_writing("aggregates:update"),
    body=Object(WantedAggregateName),
    replies={200: Object(NamedAggregate)},
    refusals={
        404: _UNKNOWN,
        409: "`placement.duplicate_name`: another aggregate has this name.",
    },
)
def name_aggregate(aggregate: str) -> Response:
    """Give a name and a kind to an aggregate, which the path gives by UUID or by name.

    It needs no members yet. Without `kind` it has none afterwards.
    """
    body = parse_body()
    write = service().database.write
    named = write(aggregates.rename, aggregate, body["name"], body.get("kind"))
    return replies.shown(named)


@routes(
    "DELETE",
    _ONE,
    ext_writing("aggregates:delete"),
    replies={204: None},
    refusals={404: f"{_UNKNOWN} Or the one with this UUID has no name."},
)
def forget_aggregate_name(aggregate: str) -> Response:
    """Forget an aggregate's name and kind. Its members stay in it."""
    service().database.write(aggregates.forget_name, aggregate)
    return replies.empty()


def _position(aggregate: Aggregate) -> tuple[int, str]:
    return (0 if aggregate.name else 1), aggregate.label


def _marker(aggregate: Aggregate) -> str:
    return ":".join(map(str, _position(aggregate)))
