"""How many more of each saved flavor fit."""

from flask import Response

from placement import engine
from placement.api.call import service
from placement.api.ext.aggregates import AggregateName
from placement.api.ext.common import Page, PageQuery, paged
from placement.api.ext.explanations import searched
from placement.api.ext.flavors import saved_request
from placement.api.ext.requests import ParsedRequest
from placement.api.fields import Array, Boolean, Integer, Object, Schema, Text
from placement.api.parsing import parse_query
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.model.errors import Invalid
from placement.model.names import LONGEST_NAME
from placement.model.reports import Headroom
from placement.store import flavors
from placement.store.flavors import SavedFlavor

routes = Routes()

# A page has whole flavors, and at least one.
_ROWS_IN_A_PAGE = 20_000


class HeadroomQuery(PageQuery):
    by = Text(1, LONGEST_NAME, doc="A kind of aggregate, such as `zone`: a row for each of them.")


class HeadroomRow(Schema):
    flavor = Text(required=True)
    aggregate = Object(
        AggregateName, required=True, allow_none=True, doc="Null for the whole cloud."
    )
    count = Integer(required=True, doc="So many can be placed together, if nothing else is.")
    exact = Boolean(required=True, doc="False where more might fit, or `unknown_devices`.")
    unknown_devices = Boolean(
        required=True, doc="The flavor needs devices that were not counted, so fewer may fit."
    )


class HeadroomRows(Page):
    rows = Array(Object(HeadroomRow), required=True, doc="By flavor, and then by aggregate.")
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

    `limit` counts flavors. In an aggregate, only its members are used, as with `member_of`.
    """
    query = parse_query()
    with service().mirror.advising() as index:
        aggregates = index.aggregate_names.expect_kind(query["by"]) if "by" in query else []
        length = min(query["limit"], max(1, _ROWS_IN_A_PAGE // (len(aggregates) or 1)))
        found = service().database.read(flavors.in_order, query.get("marker", ""), length + 1)
        page, following = paged(found, length, lambda saved: saved.name)
        requests = list(map(usable_request, page))
        counts = engine.count_headroom(
            index,
            [request.query if request else None for request in requests],
            [aggregate.uuid for aggregate in aggregates],
            service().limits,
            with_rest=not aggregates,
        )
    shown = {a.uuid: {"uuid": a.uuid, "name": a.name} for a in aggregates}
    rows = [
        {**_row(flavor.name, request, room), "aggregate": uuid and shown[uuid]}
        for flavor, request, by_aggregate in zip(page, requests, counts, strict=True)
        for uuid, room in by_aggregate.items()
    ]
    truncated = any(room.truncated for each in counts for room in each.values())
    return searched({"rows": rows, "truncated": truncated, "next": following}, truncated)


def usable_request(flavor: SavedFlavor) -> ParsedRequest | None:
    try:
        return saved_request(flavor)
    except Invalid:  # A limit has been lowered since it was saved.
        return None


def _row(flavor: str, request: ParsedRequest | None, room: Headroom) -> dict[str, object]:
    hints = request.hints if request else []
    unknown = room.copies > 0 and any(hint["code"] == "unknown_devices" for hint in hints)
    exact = room.exact and not unknown
    return {"flavor": flavor, "count": room.copies, "exact": exact, "unknown_devices": unknown}
