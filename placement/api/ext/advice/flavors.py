"""Requests that are saved under a name."""

from collections.abc import Mapping
from typing import Any

from placement.api import replies
from placement.api.call import service
from placement.api.ext.advice.explanations import Hint
from placement.api.ext.advice.requests import (
    ParsedRequest,
    RequestFields,
    loaded,
    parsed_request,
    with_saved_flavor,
    with_uuids,
)
from placement.api.ext.common import Page, PageQuery, expect_name, paged
from placement.api.fields import Anything, Array, Object, Schema, Text, extended
from placement.api.parsing import parse_body, parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading, ext_writing
from placement.errors import Invalid
from placement.model.names import LONGEST_NAME
from placement.nova.filters import Filters
from placement.store import flavors
from placement.store.flavors import SavedFlavor

routes = Routes()

_ONE = "/ext/flavors/<path:name>"
_UNKNOWN = {404: "`placement.flavor.not_found`: none has this name."}
_SOURCES = ("given", "nova")


class WantedFlavor(RequestFields):
    source = Text(
        choices=_SOURCES,
        load_default="given",
        doc="`placement nova sync` replaces and deletes only those that are `nova`.",
    )


class ShownFlavor(Schema):
    name = Text(required=True)
    query = Text(
        required=True, allow_none=True, doc="What it asks for. Null if that is refused by now."
    )
    flavor = Anything(
        required=True,
        read=lambda saved: saved.request.get("flavor"),
        doc="Nova's sizes and extra specs; null for a query.",
    )
    source = Text(choices=_SOURCES, required=True)
    hints = Array(Object(Hint), required=True, doc="Extra specs that the query does not cover.")


class FlavorList(Page):
    flavors = Array(Object(ShownFlavor), required=True, doc="By name.")


@routes(
    "GET",
    "/ext/flavors",
    ext_reading("flavors:list"),
    query=Object(PageQuery),
    replies={200: Object(FlavorList)},
)
def list_flavors() -> Response:
    """List the saved flavors."""
    query = parse_query()
    found = service().database.read(flavors.in_order, query.get("marker", ""), query["limit"] + 1)
    page, following = paged(found, query["limit"], lambda saved: saved.name)
    return replies.shown(flavors=map(_with_query, page), next=following)


@routes(
    "GET", _ONE, ext_reading("flavors:show"), replies={200: Object(ShownFlavor)}, refusals=_UNKNOWN
)
def show_flavor(name: str) -> Response:
    """Show a saved flavor."""
    return replies.shown(_with_query(service().database.read(flavors.get, name)))


@routes(
    "PUT",
    _ONE,
    ext_writing("flavors:update"),
    body=Object(WantedFlavor),
    replies={200: Object(ShownFlavor)},
)
def save_flavor(name: str) -> Response:
    """Save a query or one of Nova's flavors under a name, in place of any that has it."""
    expect_name(name, "flavor", LONGEST_NAME)
    body = parse_body()
    request = _stored(with_saved_flavor(body), parsed_request(body))
    saved = SavedFlavor(name, request, body["source"])
    service().database.write(flavors.put, saved)
    return replies.shown(_with_query(saved))


@routes("DELETE", _ONE, ext_writing("flavors:delete"), replies={204: None}, refusals=_UNKNOWN)
def delete_flavor(name: str) -> Response:
    """Delete a saved flavor. What was claimed with it is not touched."""
    service().database.write(flavors.delete, name)
    return replies.empty()


def saved_request(saved: SavedFlavor, filters: Filters | None = None) -> ParsedRequest:
    """It raises `Invalid` if the request is refused by now, as after a limit was lowered."""
    return parsed_request(loaded(saved), filters=filters)


def _stored(body: Mapping[str, Any], parsed: ParsedRequest) -> dict[str, Any]:
    """Aggregates are stored by UUID, so that renaming one breaks no flavor."""
    if parsed.flavor is None:
        return {"query": parsed.text}
    plus = {"plus": with_uuids(body["plus"])} if "plus" in body else {}
    return {"flavor": parsed.flavor.sizes_and_specs(), **plus}


def _with_query(saved: SavedFlavor) -> object:
    try:
        parsed = saved_request(saved)
    except Invalid:
        return extended(saved, query=None, hints=())
    return extended(saved, query=parsed.text, hints=parsed.hints)
