"""How many more of each saved flavor fit."""

import math
from collections.abc import Sequence

from placement import engine
from placement.api.call import service
from placement.api.ext.advice.explanations import Dated, Marked, marks, searched, sync_age
from placement.api.ext.advice.flavors import saved_request
from placement.api.ext.advice.requests import ParsedRequest
from placement.api.ext.common import Page, PageQuery, paged
from placement.api.ext.resources.aggregates import AggregateName
from placement.api.fields import Array, Boolean, Integer, Object, Text
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.errors import Invalid
from placement.model.aggregates import Area, expect_areas
from placement.model.names import LONGEST_NAME
from placement.model.reports import Headroom
from placement.nova.filters import Filters
from placement.store import flavors
from placement.store.claims import promises
from placement.store.flavors import SavedFlavor
from placement.text.units import shown_time

routes = Routes()

# A page has whole flavors, and at least one.
ROWS_IN_A_PAGE = 20_000


class HeadroomQuery(PageQuery):
    by = Text(1, LONGEST_NAME, doc="A kind of aggregate, such as `zone`: a row for each of them.")


class HeadroomRow(Marked):
    flavor = Text(required=True)
    aggregate = Object(
        AggregateName, required=True, allow_none=True, doc="Null for the whole cloud."
    )
    count = Integer(required=True, doc="So many can be placed together, if nothing else is.")
    exact = Boolean(required=True, doc="False where more might fit, or with `upper_bound`.")
    unknown_devices = Boolean(
        required=True, doc="The flavor needs devices that were not counted, so fewer may fit."
    )
    promised = Integer(required=True, doc="How many more would fit, but for room that is promised.")
    left_out = Integer(
        required=True, doc="Hosts that do not count, since their pool is not in the aggregate."
    )


class HeadroomRows(Page, Dated):
    rows = Array(Object(HeadroomRow), required=True, doc="By flavor, and then by aggregate.")
    promised_until = Text(
        required=True, allow_none=True, doc="When the last promise ends, if any row has `promised`."
    )
    truncated = Boolean(
        required=True,
        doc="Whether some count was cut short by a limit. A smaller page gives each more work.",
    )


@routes(
    "GET",
    "/ext/headroom",
    ext_reading("headroom"),
    query=Object(HeadroomQuery),
    replies={200: Object(HeadroomRows)},
)
def show_headroom() -> Response:
    """Count how many more of each saved flavor fit on enabled hosts.

    `limit` counts flavors. In an aggregate, only its members are used, as with `member_of`. A
    zone of Nova's is one row, whether it is one aggregate, several, or the hosts that are in none.
    """
    query = parse_query()
    with service().mirror.advising() as index:
        areas = (
            expect_areas(index.aggregate_names, index.facts, query["by"]) if "by" in query else []
        )
        length = min(query["limit"], max(1, ROWS_IN_A_PAGE // (len(areas) or 1)))
        found = service().database.read(flavors.in_order, query.get("marker", ""), length + 1)
        page, following = paged(found, length, lambda saved: saved.name)
        rows, truncated = headroom_rows(index, page, areas)
        is_promised = any(row["promised"] for row in rows)
        ends = (
            service().database.read(promises.last_ends, index.known_classes) if is_promised else {}
        )
    until = max(ends.values(), default=math.inf)
    reply = {"rows": rows, "truncated": truncated, "next": following}
    reply["promised_until"] = shown_time(until) if until < math.inf else None
    return searched(reply | {"sync_age": sync_age(index.facts.synced_at)}, truncated)


def headroom_rows(
    index: engine.Index,
    saved: Sequence[SavedFlavor],
    areas: Sequence[Area],
    filters: Filters | None = None,
) -> tuple[list[dict[str, object]], bool]:
    """Each as a `HeadroomRow`, and whether some count was cut short."""
    requests = usable_requests(saved, filters)
    queries = [request.query if request else None for request in requests]
    counts = engine.count_headroom(index, queries, areas, service().limits, with_rest=not areas)
    classes = {name for query in queries if query for name in query.amounts}
    otherwise = counts
    if index.has_promises(classes):
        free = engine.without_promises(index, classes)
        otherwise = engine.count_headroom(
            free, queries, areas, service().limits, with_rest=not areas, prove=False
        )
    shown = {area.uuid: {"uuid": area.uuid, "name": area.name} for area in areas}
    rows = [
        {**_row(flavor.name, request, room), "aggregate": uuid and shown[uuid]}
        | {"promised": max(0, more[uuid].copies - room.copies)}
        for flavor, request, by_area, more in zip(saved, requests, counts, otherwise, strict=True)
        for uuid, room in by_area.items()
    ]
    return rows, any(room.truncated for each in counts for room in each.values())


def usable_requests(
    saved: Sequence[SavedFlavor], filters: Filters | None = None
) -> list[ParsedRequest | None]:
    """None for one that is refused, as a limit has been lowered since it was saved."""
    filters = filters or service().mirror.current_facts().filters()
    requests: list[ParsedRequest | None] = []
    for flavor in saved:
        try:
            requests.append(saved_request(flavor, filters))
        except Invalid:
            requests.append(None)
    return requests


def _row(flavor: str, request: ParsedRequest | None, room: Headroom) -> dict[str, object]:
    hints, unknown = (request.hints, request.query.needs.unknown) if request else ([], ())
    if not room.copies:
        hints, unknown = [], ()
    return {
        "flavor": flavor,
        "count": room.copies,
        "exact": room.exact and not unknown,
        "unknown_devices": any(hint["code"] == "unknown_devices" for hint in hints),
        "left_out": room.left_out,
        **marks(unknown),
    }
