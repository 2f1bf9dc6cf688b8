"""Who holds what."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from placement import engine
from placement.api import replies, targets
from placement.api.call import service
from placement.api.ext import common
from placement.api.ext.common import (
    Page,
    PageQuery,
    ProviderName,
    QueryInteger,
    SelectionQuery,
    Time,
)
from placement.api.ext.usage.rule_fields import ShownRules, shown_rules
from placement.api.fields import Array, Integer, Map, Object, Schema, Text, Uuid
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import OWN_TEAM, ext_reading
from placement.model.consumer import UNKNOWN_TYPE, Consumer
from placement.model.rules import NO_RULES, Rules
from placement.store import facts
from placement.store.db.transaction import Transaction
from placement.store.usage import consumer_lists, rules
from placement.store.usage.consumer_lists import ConsumerFilter, ConsumerPage

routes = Routes()

_RULE_BYTES_PER_PAGE = 8 * 2**20
_LONGEST_REPEATED = 2000
_TYPE = f"`{UNKNOWN_TYPE}` stands for none."


class ConsumerFilters(SelectionQuery):
    """`member_of` and `trait` are of a host that the consumer holds from."""

    consumer = Uuid()
    project_id = Text(1)
    user_id = Text(1)
    consumer_type = Text(1, doc=_TYPE)
    provider = Text(1, doc="Those that hold from this provider, by name or UUID.")
    host = Text(1, doc="Those that hold from any provider in this provider's tree.")
    older_than = QueryInteger(0, doc="Those created at least this many seconds ago.")
    newer_than = QueryInteger(0, doc="Those created less than this many seconds ago.")


class ConsumersQuery(ConsumerFilters, PageQuery):
    sort = Text(choices=("oldest", "newest"), load_default="oldest", doc="Which come first.")


class NamedAllocation(Schema):
    name = Text(required=True, doc="The provider's.")
    root = Object(ProviderName, required=True, doc="The root of the provider's tree.")
    resources = Map(Integer(), required=True, doc="Amounts, by resource class.")


class ListedConsumer(Schema):
    uuid = Uuid(required=True)
    project_id = Text(required=True)
    user_id = Text(required=True)
    consumer_type = Text(required=True, doc=_TYPE)
    generation = Integer(required=True, doc="Send it as `consumer_generation`.")
    claim = Uuid(
        required=True, allow_none=True, doc="The claim that it is a member of, or else its `move`."
    )
    move = Uuid(doc="The unfinished move that it is on either side of.")
    end = Time(doc="When its claim ends, if that has a duration.")
    created_at = Time(required=True)
    updated_at = Time(required=True)
    age = Integer(required=True, doc="Seconds since it was created.")
    allocations = Map(Object(NamedAllocation), required=True, doc="By provider UUID.")


class RuledConsumer(ListedConsumer):
    name = Text(doc="Of one of Nova's servers, as of the last sync.")
    rules = Object(ShownRules, required=True, doc="What it needs, which moves and plans obey.")


class ConsumerList(Page):
    consumers = Array(Object(RuledConsumer), required=True)
    total = Integer(required=True, doc="How many match, on all pages.")


class ProjectUsage(Schema):
    project_id = Text(required=True)
    consumer_type = Text(required=True, doc=_TYPE)
    consumers = Integer(required=True, doc="How many there are.")
    resources = Map(Integer(), required=True, doc="All that they hold, by resource class.")


class ConsumerSummary(Schema):
    usages = Array(Object(ProjectUsage), required=True, doc="By project, then type.")


@routes(
    "GET",
    "/ext/consumers",
    ext_reading("consumers").or_for(OWN_TEAM),
    query=Object(ConsumersQuery),
    target=targets.listed,
    replies={200: Object(ConsumerList)},
)
def list_consumers() -> Response:
    """List consumers with their owners, all that they hold, and their rules.

    A page ends early rather than pass 8 MiB of rules.
    """
    query = parse_query()
    after = common.uuid_marker(query["marker"]) if "marker" in query else None
    listing, total, known, servers = service().database.read(
        _page_with_rules, _selection(query), query["sort"] == "oldest", after, query["limit"] + 1
    )
    shown = _rules_of_page(listing.consumers[: query["limit"]], known)
    page, following = common.paged(
        listing.consumers, len(shown), lambda last: f"{last.created_at!r}:{last.uuid}"
    )
    consumers = [
        shown_consumer(each, listing)
        | {"rules": its, "name": servers.get(each.uuid, {}).get("name")}
        for each, its in zip(page, shown, strict=True)
    ]
    return replies.shown(consumers=consumers, total=total, next=following)


@routes(
    "GET",
    "/ext/consumers/summary",
    ext_reading("consumers").or_for(OWN_TEAM),
    query=Object(ConsumerFilters),
    target=targets.listed,
    replies={200: Object(ConsumerSummary)},
)
def summarise_consumers() -> Response:
    """Add up what consumers hold, by project and type."""
    found = service().database.read(consumer_lists.by_project_and_type, _selection(parse_query()))
    named = {(project, kind or UNKNOWN_TYPE): usage for (project, kind), usage in found.items()}
    usages = [
        {"project_id": project, "consumer_type": kind, "consumers": count, "resources": resources}
        for (project, kind), (count, resources) in sorted(named.items())
    ]
    return replies.shown(usages=usages)


def shown_consumer(consumer: Consumer, listing: ConsumerPage) -> dict[str, object]:
    allocations = {}
    for uuid, resources in consumer.allocations.items():
        source = listing.sources[uuid]
        root = {"uuid": source.root_uuid, "name": source.root_name}
        allocations[uuid] = {"name": source.name, "root": root, "resources": resources}
    return {
        "uuid": consumer.uuid,
        "project_id": consumer.project_id,
        "user_id": consumer.user_id,
        "consumer_type": consumer.consumer_type or UNKNOWN_TYPE,
        "generation": consumer.generation,
        "claim": consumer.claim_uuid or consumer.move_uuid,
        "move": consumer.move_uuid,
        "end": consumer.ends_at,
        "created_at": consumer.created_at,
        "updated_at": consumer.updated_at,
        "age": max(0, int(listing.now - consumer.created_at)),
        "allocations": allocations,
    }


def _rules_of_page(some: Sequence[Consumer], known: Mapping[str, Rules]) -> list[dict[str, Any]]:
    """For as many of them as the page has room for. What is long is shown only once."""
    shown, room = list[dict[str, Any]](), _RULE_BYTES_PER_PAGE
    first: dict[Hashable, str] = {}
    for consumer in some:
        each = known.get(consumer.uuid, NO_RULES)
        size = len(each.query or "") + 40 * len(each.group.aggregates if each.group else ())
        key = (
            each.query,
            each.group and each.group.name,
            each.group and each.group.project_id,
            consumer.project_id,
        )
        fields = shown_rules(each, consumer.project_id)
        if size > _LONGEST_REPEATED and first.setdefault(key, consumer.uuid) != consumer.uuid:
            fields, size = fields | {"query": None, "group": None, "same_as": first[key]}, 0
        room -= size + sum(len(name) + len(value) for name, value in each.labels.items())
        if room < 0 and shown:
            break
        shown.append(fields)
    return shown


def _page_with_rules(
    tx: Transaction, *wanted: Any
) -> tuple[ConsumerPage, int, dict[str, Rules], dict[str, Any]]:
    page, total = consumer_lists.page(tx, *wanted)
    uuids = [consumer.uuid for consumer in page.consumers]
    return page, total, rules.find(tx, uuids), dict(facts.some(tx, "servers", uuids))


def _selected_roots() -> list[str] | None:
    wanted = common.wanted_selection()
    if not any(wanted):
        return None
    with service().mirror.current() as index:
        return [root.uuid for root in engine.select_hosts(index, wanted, "member_of and trait")]


def _selection(query: Mapping[str, Any]) -> ConsumerFilter:
    provider, host = (common.provider_called(query.get(key)) for key in ("provider", "host"))
    return ConsumerFilter(
        uuid=query.get("consumer"),
        provider_uuid=provider.uuid if provider else None,
        root_uuid=host.root_uuid if host else None,
        among_roots=_selected_roots(),
        **{key: value for key, value in query.items() if key in ConsumerFilter._fields},
    )
