"""Saying what consumers need."""

from collections.abc import Mapping
from typing import Any

from placement.api import replies
from placement.api.call import service
from placement.api.ext.advice.requests import ParsedRequest, parsed_request
from placement.api.ext.common import BulkMap, current_zones
from placement.api.ext.usage import owners, rule_fields
from placement.api.fields import Array, Boolean, Integer, Object, Schema, Text, Uuid
from placement.api.parsing import parse_body
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_writing
from placement.errors import Invalid, quoted
from placement.model.rules import MOST_CONSUMERS_GIVEN, ConsumerGroup, adds_up
from placement.store.resources import provider_loading
from placement.store.usage import rules

routes = Routes()


class GivenRules(Schema):
    query = Text(1, allow_none=True, doc="The query string of `/allocation_candidates` at 1.39.")
    group = Object(
        rule_fields.GroupFields,
        allow_none=True,
        doc="A name means one group in each project, and its affinity is the last one given.",
    )
    pinned = Boolean(doc="No plan moves it.")
    priority = rule_fields.priority_field()
    labels = rule_fields.labels_field()


class WantedRules(Schema):
    consumers = BulkMap(
        Object(GivenRules),
        MOST_CONSUMERS_GIVEN,
        keys=Uuid(),
        required=True,
        doc=f"Up to {MOST_CONSUMERS_GIVEN:,}, by UUID.",
    )
    ignore_missing = Boolean(doc="Pass over consumers that hold nothing, and set the rest.")


class RulesOutcome(Schema):
    changed = Integer(required=True, doc="How many consumers' rules are different now.")
    missing = Array(Uuid(), required=True, doc="The consumers that were passed over.")
    unused_queries = Array(
        Uuid(),
        required=True,
        doc="The consumers whose given query does not add up to what they hold now. It is kept, "
        "but no move or plan uses it until it does.",
    )


@routes(
    "POST",
    "/ext/consumers/rules",
    ext_writing("consumers:rules"),
    body=Object(WantedRules),
    large_body=True,
    target=owners.of_consumers_in_body,
    replies={200: Object(RulesOutcome)},
    refusals={400: "A rule is wrong; or `placement.consumer.not_found`, with `consumers`."},
)
def set_rules() -> Response:
    """Set some of the rules of many consumers, all or nothing.

    A key that is left out keeps its value. Null removes a `query` or a `group`, and `labels`
    replace all that there were.
    """
    body = parse_body()
    owners.expect_permitted_priorities(body["consumers"])
    loader = _Loader(service().database.read(provider_loading.names))
    given = {uuid: loader.load(uuid, fields) for uuid, fields in body["consumers"].items()}
    found, changed = service().database.write(
        rules.give, given, ignore_missing=bool(body.get("ignore_missing"))
    )
    unused = [
        uuid
        for uuid, consumer in found.items()
        if (text := body["consumers"][uuid].get("query"))
        and not adds_up(loader.requests[text].query, consumer.allocations)
    ]
    missing = sorted(given.keys() - found.keys())
    return replies.shown(changed=changed, missing=missing, unused_queries=sorted(unused))


class _Loader:
    """From the fields of a body to those of `Rules`. Most consumers share a query with others."""

    def __init__(self, names: provider_loading.Names) -> None:
        self._zones = current_zones()
        self._classes, self._traits = set(names.classes.values()), set(names.traits.values())
        self._groups: dict[tuple[str, str], ConsumerGroup] = {}
        self.requests: dict[str, ParsedRequest] = {}

    def load(self, uuid: str, fields: Mapping[str, Any]) -> dict[str, Any]:
        loaded = dict(fields)
        try:
            if fields.get("query"):
                loaded["query"] = self._request(fields["query"]).text
            if fields.get("group"):
                loaded["group"] = self._group(**fields["group"])
        except Invalid as error:
            raise Invalid(f"Consumer {uuid}: {error.detail}", error.code, **error.extra) from None
        return loaded

    def _request(self, text: str) -> ParsedRequest:
        if text not in self.requests:
            self.requests[text] = parsed_request({"query": text})
            self.requests[text].query.expect_known(self._classes, self._traits)
        return self.requests[text]

    def _group(
        self, name: str, affinity: str | Mapping[str, Any], project_id: str = ""
    ) -> ConsumerGroup:
        group = rule_fields.loaded_group(name, affinity, self._zones)._replace(
            project_id=project_id
        )
        if self._groups.setdefault((project_id, name), group) != group:
            raise Invalid(f"the group {quoted(name)} is given with two different affinities.")
        return self._groups[project_id, name]
