"""Who changed what."""

from collections.abc import Mapping
from typing import Any

import orjson

from placement.api import replies
from placement.api.call import service
from placement.api.ext import common
from placement.api.ext.common import Page, PageQuery, QueryInteger, RequestId, Time
from placement.api.fields import Anything, Array, Integer, Object, Schema, Text, Uuid, extended
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.model.names import LONGEST_NAME, canonical_uuid
from placement.store.history import history_lists
from placement.store.history.history_lists import HistoryEntry, HistoryFilter

routes = Routes()


class EventFilters(Schema):
    provider = Text(1, doc="A provider's name or UUID. It may have been deleted.")
    host = Text(1, doc="All that are now in this provider's tree.")
    consumer = Uuid()
    request_id = RequestId(doc="A request's own id, or its global one.")
    user_id = Text(1)
    action = Text(pattern="^[a-z_.]+$", doc="Such as `traits.update`, or just `traits`.")


class HistoryQuery(PageQuery, EventFilters):
    project_id = Text(1, LONGEST_NAME, doc="Changes to its allocations, claims and quota.")
    older_than = QueryInteger(0, doc="Events of at least this many seconds ago.")
    newer_than = QueryInteger(0, doc="Events of less than this many seconds ago.")


class ChangedProvider(Schema):
    uuid = Uuid(required=True)
    name = Text(required=True, allow_none=True, doc="Its name now, or when it was deleted.")


class HistoryEvent(Schema):
    id = Integer(required=True, doc="Later events have higher ones.")
    time = Time(required=True, read="created_at")
    user_id = Text(required=True, allow_none=True, doc="Null if no user asked for it.")
    request_id = Text(required=True, allow_none=True)
    global_request_id = Text(required=True, allow_none=True)
    action = Text(required=True, doc="What was changed and how, such as `inventories.update`.")
    provider = Object(
        ChangedProvider, required=True, allow_none=True, doc="The one that changed, if any."
    )
    consumer = Uuid(
        required=True,
        allow_none=True,
        read="consumer_uuid",
        doc="The one whose allocations changed.",
    )
    before = Anything(required=True, doc="The changed part as it was; null if it is new.")
    after = Anything(required=True, doc="The changed part as it became; null if it has gone.")


class HistoryEvents(Page):
    events = Array(Object(HistoryEvent), required=True, doc="Newest first.")


@routes(
    "GET",
    "/ext/history",
    ext_reading("history"),
    query=Object(HistoryQuery),
    replies={200: Object(HistoryEvents)},
)
def list_history() -> Response:
    """List who changed what, with the values before and after.

    Events are kept for `[placement] history_days`.
    """
    query, database = parse_query(), service().database
    # Writers prune, so a quiet cloud still has rows that are past their time.
    spans = (query.get("newer_than"), database.history_seconds or None)
    query["newer_than"] = min((span for span in spans if span is not None), default=None)
    selection = selection_of(query)
    before_id = common.serial_marker(query["marker"]) if "marker" in query else None
    found, names = database.read(history_lists.page, selection, before_id, query["limit"] + 1)
    page, following = common.paged(found, query["limit"], lambda last: last.id)
    return replies.shown(events=[with_details(entry, names) for entry in page], next=following)


def selection_of(query: Mapping[str, Any]) -> HistoryFilter:
    host = common.provider_called(query.get("host"))
    return HistoryFilter(
        provider_uuid=_uuid_of(query["provider"]) if "provider" in query else None,
        root_uuid=host.root_uuid if host else None,
        consumer_uuid=query.get("consumer"),
        **{key: value for key, value in query.items() if key in HistoryFilter._fields},
    )


def _uuid_of(provider: str) -> str:
    with service().mirror.current() as index:
        if state := index.find(provider):
            return state.provider.uuid
    uuid = canonical_uuid(provider) or service().database.read(
        history_lists.deleted_provider, provider
    )
    if uuid is None:
        raise common.no_provider_called(provider)
    return uuid


def with_details(entry: HistoryEntry, names: Mapping[str, str]) -> object:
    uuid = entry.provider_uuid
    provider = uuid and {"uuid": uuid, "name": names.get(uuid)}
    return extended(entry, provider=provider, **orjson.loads(entry.detail))
