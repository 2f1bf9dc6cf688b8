"""Following the history as it is written."""

from collections.abc import Iterable, Iterator

from placement.api import media, replies
from placement.api.call import service
from placement.api.errors import HttpError
from placement.api.ext.common import QueryInteger
from placement.api.ext.watching.history import (
    EventFilters,
    HistoryEvent,
    selection_of,
    with_details,
)
from placement.api.fields import Array, Object, Schema, Text
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import Rule
from placement.services.following import Follower
from placement.store.history import events
from placement.store.history.events import EVENTS_PER_BATCH, Batch, Cursor, CursorLost

routes = Routes()

LONGEST_WAIT = 300

_show = Object(HistoryEvent).shower()


class EventsQuery(EventFilters):
    after = Text(doc="The `cursor` of the last reply. Without it, events start from now.")
    wait = QueryInteger(
        0, LONGEST_WAIT, load_default=0, doc="The most seconds to wait, if there is no event yet."
    )


class Events(Schema):
    events = Array(
        Object(HistoryEvent),
        required=True,
        doc=f"Oldest first. They end with the transaction that brings them to {EVENTS_PER_BATCH}.",
    )
    cursor = Text(required=True, doc="The next call's `after`. It needs no escaping in a URL.")


@routes(
    "GET",
    "/ext/events",
    # These are the history's events, so whoever has closed that has closed this too.
    Rule("ext:events", "rule:placement:ext:history"),
    query=Object(EventsQuery),
    replies={200: Object(Events)},
    refusals={
        400: "`placement.events.bad_cursor`: `after` is not a cursor.",
        410: "`placement.events.cursor_lost`: it is too old, or from before a restore.",
    },
)
def follow_events() -> Response:
    """Give the events that follow a cursor, as soon as there are any.

    Following the cursor, through any API host, gives every event exactly once: a transaction's
    together, and those of one provider or consumer in their order. A busy server may end the
    wait early, so pause for a second if an empty reply comes sooner than you asked.
    """
    query = parse_query()
    selection = selection_of(query)
    if "after" in query:
        start = Cursor.parse(query["after"])
    else:
        start = service().database.read_autocommit(events.now)
    follower = Follower(service().event_feed, start, selection)
    try:
        service().waiters.wait_for(follower.read, follower.is_hopeful, query["wait"])
        parts = service().event_feed.parts(follower.batch, selection)
        return replies.dated(replies.spooled(_text(parts, follower.batch.cursor), media.JSON))
    except CursorLost as lost:
        advice = "Read what you need afresh, and follow from a new cursor."
        raise HttpError(410, f"{lost} {advice}", "events.cursor_lost") from None


def _text(parts: Iterable[Batch], cursor: Cursor) -> Iterator[bytes]:
    """One transaction can have 350,000 events, so each part is sent on before the next is read."""
    yield b'{"events":['
    for number, part in enumerate(part for part in parts if part.events):
        texts = (media.to_json(_show(with_details(event, part.names))) for event in part.events)
        yield (b"," if number else b"") + b",".join(texts)
    yield b'],"cursor":"%b"}' % str(cursor).encode()
