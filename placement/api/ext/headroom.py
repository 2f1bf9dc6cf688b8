"""How many more of each saved flavor fit."""

from collections.abc import Sequence

from flask import Response

from placement import engine
from placement.api.call import service
from placement.api.ext.aggregates import AggregateName
from placement.api.ext.common import Page, PageQuery, paged
from placement.api.ext.explanations import searched
from placement.api.ext.flavors import saved_request
from placement.api.fields import Array, Boolean, Integer, Object, Schema, Text
from placement.api.parsing import parse_query
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.model.errors import Invalid
from placement.model.names import LONGEST_NAME
from placement.model.query import Query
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
    exact = Boolean(required=True, doc="False where more might fit.")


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
    with service().mirror.current() as index:
        aggregates = index.aggregate_names.expect_kind(query["by"]) if "by" in query else []
        length = min(query["limit"], max(1, _ROWS_IN_A_PAGE // (len(aggregates) or 1)))
        found = service().database.read(flavors.in_order, query.get("marker", ""), length + 1)
        page, following = paged(found, length, lambda saved: saved.name)
        uuids = [aggregate.uuid for aggregate in aggregates]
        counts = count_flavors(index, page, uuids, with_rest=not aggregates)
    shown = {a.uuid: {"uuid": a.uuid, "name": a.name} for a in aggregates}
    rows = [
        {
            "flavor": name,
            "aggregate": uuid and shown[uuid],
            "count": room.copies,
            "exact": room.exact,
        }
        for name, by_aggregate in counts.items()
        for uuid, room in by_aggregate.items()
    ]
    truncated = any(room.truncated for each in counts.values() for room in each.values())
    return searched({"rows": rows, "truncated": truncated, "next": following}, truncated)


def count_flavors(
    index: engine.Index, saved: Sequence[SavedFlavor], aggregates: Sequence[str], *, with_rest: bool
) -> dict[str, dict[str | None, Headroom]]:
    """`engine.count_headroom`, by the flavor's name."""
    queries = [_query(flavor) for flavor in saved]
    counts = engine.count_headroom(
        index, queries, aggregates, service().limits, with_rest=with_rest
    )
    return {flavor.name: each for flavor, each in zip(saved, counts, strict=True)}


def _query(flavor: SavedFlavor) -> Query | None:
    try:
        return saved_request(flavor).query
    except Invalid:  # A limit has been lowered since it was saved.
        return None
