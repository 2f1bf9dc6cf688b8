"""How much there is, and how much is left."""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from placement import engine
from placement.api import replies
from placement.api.call import service
from placement.api.ext.advice.explanations import Dated, sync_age
from placement.api.ext.common import SelectionQuery, wanted_selection
from placement.api.fields import Integer, Map, Object, Schema, Text, extended
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.model.aggregates import ZONE, Zones, areas_of_kind, expect_areas
from placement.model.reports import CapacityReport
from placement.model.selection import Selection

routes = Routes()


_NOTHING = CapacityReport(0, {}, {})
_EVERY_AGGREGATE = "aggregate"


class CapacityQuery(SelectionQuery):
    by = Text(1, doc="Adds `aggregates` to the reply: all for `aggregate`, or those of a kind.")


class ClassSums(Schema):
    total = Integer(required=True)
    reserved = Integer(required=True)
    capacity = Integer(required=True, doc="The sum of (total - reserved) * allocation_ratio.")
    used = Integer(required=True)
    promised = Integer(required=True, doc="Kept for reservations, bookings and the queue.")
    free = Integer(
        required=True, doc="Neither used nor promised. An over-committed provider has 0."
    )
    providers = Integer(required=True, doc="How many have this class.")
    largest_free = Integer(required=True, doc="The largest allocation that one would grant.")


class Sums(Schema):
    hosts = Integer(required=True, doc="How many have a provider that is counted here.")
    resources = Map(Object(ClassSums), required=True, doc="By resource class.")


class SumsWithEnabled(Sums):
    enabled = Object(
        Sums, doc="Present if some hosts or pools are disabled or down: the sums without them."
    )


class AggregateSums(SumsWithEnabled):
    name = Text(doc="Present if it has one.")
    kind = Text(doc="Present if it has one.")


class CloudSums(SumsWithEnabled, Dated):
    down = Integer(required=True, doc="How many of the hosts are down.")
    aggregates = Map(Object(AggregateSums), doc="By UUID. A provider counts in each that it is in.")


@routes(
    "GET",
    "/ext/capacity",
    ext_reading("capacity"),
    query=Object(CapacityQuery),
    replies={200: Object(CloudSums)},
)
def show_capacity() -> Response:
    """Add up inventory and usage by resource class.

    For `member_of`, a provider is in its own aggregates and in its root's, as in a search.
    """
    by = parse_query().get("by")
    with service().mirror.advising() as index:
        if by not in (None, _EVERY_AGGREGATE):
            expect_areas(index.aggregate_names, index.facts, by)
        return replies.shown(**cloud_sums(index, wanted_selection(), by))


def cloud_sums(index: engine.Index, wanted: Selection, by: str | None) -> dict[str, Any]:
    """The fields of `CloudSums`."""
    names = index.aggregate_names
    report = functools.partial(_reporting(index, wanted), by_aggregate=bool(by))
    every, enabled = report(), report(state="enabled")
    down = report(state="down", by_aggregate=False).hosts if index.facts.down else 0
    aggregates = by and {
        uuid: _sums(every.aggregates[uuid], enabled.aggregates.get(uuid, _NOTHING), name, kind)
        for uuid, name, kind in sorted(map(names.get, every.aggregates), key=lambda a: a.label)
        if by in (_EVERY_AGGREGATE, kind)
    }
    if by == ZONE and index.facts.zones:
        aggregates = dict(_by_zone(index, wanted, aggregates or {}))
    sums: dict[str, Any] = {"hosts": every.hosts, "resources": every.resources, "down": down}
    sums["sync_age"] = sync_age(index.facts.synced_at)
    return {**sums, "enabled": _if_other(enabled, every), "aggregates": aggregates}


def _by_zone(
    index: engine.Index, wanted: Selection, by_aggregate: Mapping[str, object]
) -> Iterator[tuple[str, object]]:
    """A zone of Nova's may be several aggregates, or the hosts that are in none."""
    names = index.aggregate_names
    for zone in areas_of_kind(names, index.facts, ZONE):
        if zone.uuid in by_aggregate:
            yield zone.uuid, extended(by_aggregate[zone.uuid], name=zone.name)
            continue
        member_of = *wanted.member_of, *Zones(names, index.facts).in_member_of([zone.uuid])
        report = _reporting(index, wanted._replace(member_of=member_of))
        if (every := report()).resources or every.hosts:
            yield zone.uuid, _sums(every, report(state="enabled"), zone.name, ZONE)


def _reporting(index: engine.Index, wanted: Selection) -> Callable[..., CapacityReport]:
    aggregates, traits = wanted.aggregate_condition(index.aggregate_names), wanted.trait_condition()
    return functools.partial(engine.report_capacity, index, aggregates, traits=traits)


def _sums(
    every: CapacityReport, enabled: CapacityReport, name: str | None, kind: str | None
) -> object:
    return extended(every, enabled=_if_other(enabled, every), name=name, kind=kind)


def _if_other(enabled: CapacityReport, every: CapacityReport) -> CapacityReport | None:
    return enabled if (every.hosts, every.resources) != (enabled.hosts, enabled.resources) else None
