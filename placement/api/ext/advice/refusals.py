"""Recent searches that came back empty and claims that were refused, and why."""

import time

from placement.api import replies, targets
from placement.api.call import service
from placement.api.ext.advice.explanations import CountedReason
from placement.api.ext.common import Page, PageQuery, RequestId, Time, paged, serial_marker
from placement.api.fields import Array, Object, Schema, Text, Uuid
from placement.api.parsing import parse_query
from placement.api.recorder import LONGEST_QUERY
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import OWN_TEAM, ext_reading
from placement.store.history import refusals

routes = Routes()

_PAUSES = (0, 0.02, 0.04, 0.08)


class RefusalQuery(PageQuery):
    request_id = RequestId(doc="The id of the call to Placement, or that of the caller.")
    global_request_id = RequestId(doc="The id that the caller sent, as in Nova's log.")
    project_id = Text(1, 255, doc="Only this project's refused claims.")


class Refusal(Schema):
    time = Time(required=True, doc="When it was refused.")
    request_id = Text(required=True, doc="The id that Placement gave the call.")
    global_request_id = Text(required=True, allow_none=True, doc="The id that the caller sent.")
    project_id = Text(required=True, allow_none=True, doc="Of a claim. A search names none.")
    claim = Uuid(doc="Present for a claim: the UUID that it would have had.")
    code = Text(doc="For a claim, or a search that was answered with an error: its code.")
    query = Text(
        required=True,
        doc="For a claim, that of the member which did not fit. "
        f"It ends in `...` if it was cut at {LONGEST_QUERY} characters.",
    )
    summary = Text(
        required=True, doc="The counts in one line, or why there are none. For a claim, its error."
    )
    reasons = Array(
        Object(CountedReason),
        required=True,
        doc="As they were then. Empty if they were not worked out, as in a flood.",
    )


class Refusals(Page):
    refusals = Array(Object(Refusal), required=True, doc="The newest first.")


@routes(
    "GET",
    "/ext/refusals",
    ext_reading("refusals").or_for(OWN_TEAM),
    target=targets.listed,
    query=Object(RefusalQuery),
    replies={200: Object(Refusals)},
)
def list_refusals() -> Response:
    """List recent searches that were empty or invalid and claims that were refused, and why."""
    asked = parse_query()
    limit = asked.pop("limit")
    before = serial_marker(asked.pop("marker")) if "marker" in asked else None
    service().recorder.flush()
    # A script asks for an id the moment that it is refused, when another worker is still writing.
    for pause in _PAUSES if asked else _PAUSES[:1]:
        time.sleep(pause)
        if found := service().database.read_autocommit(refusals.latest, limit + 1, before, **asked):
            break
    page, following = paged(found, limit, lambda entry: entry[0])
    shown = [
        dict(detail, time=when, request_id=own, global_request_id=callers, project_id=project)
        for _, (when, own, callers, project, detail) in page
    ]
    return replies.shown(refusals=shown, next=following)
