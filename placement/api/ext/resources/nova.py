"""What Nova knows and does not tell Placement. Any scheduler may store such facts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from marshmallow import ValidationError

from placement import engine
from placement.api import replies
from placement.api.call import service
from placement.api.ext.advice.explanations import Explanation, Marked, marks, shown_explanation
from placement.api.ext.common import BulkMap, Page, PageQuery, Time, named_provider, paged
from placement.api.fields import (
    Anything,
    Array,
    Boolean,
    Field,
    Integer,
    Map,
    Object,
    Schema,
    Text,
    Uuid,
)
from placement.api.parsing import parse_body, parse_query, query_pairs
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading, ext_writing
from placement.errors import Invalid
from placement.model.explanation import Verdict
from placement.model.facts import Method, Needs
from placement.model.inventory import MAX_AMOUNT
from placement.model.names import LONGEST_NAME
from placement.model.queries.writer import query_text
from placement.nova.facts import KINDS, MOST_ENTRIES, MOST_FACTS_GIVEN, SETTINGS_KEY, Attachment
from placement.nova.filters import FILTER_OF_HINT
from placement.nova.servers import AFFINITIES
from placement.store import facts
from placement.store.usage import workloads

routes = Routes()

_PATH = "/ext/nova/facts"
_MOST_NAMES = 100_000


def _text(**options: Any) -> Text:
    return Text(0, LONGEST_NAME, **options)


def _amount(**options: Any) -> Integer:
    return Integer(0, MAX_AMOUNT, **options)


def _names(most: int = _MOST_NAMES, **options: Any) -> Array:
    return Array(_text(), 0, most, **options)


def _expect_few(entries: Mapping[str, object]) -> None:
    if len(entries) > MOST_ENTRIES:
        raise ValidationError(f"there may be at most {MOST_ENTRIES}")


def _by_name(inner: Field, **options: Any) -> Map:
    return Map(inner, keys=_text(), validate=_expect_few, **options)


class HostFact(Schema):
    service = _text(required=True, doc="The host of its compute service.")
    node = _text()
    is_down = Boolean()
    is_disabled = Boolean()
    zone = _text()
    hypervisor_type = _text()
    hypervisor_version = Integer(0, 2**53)
    address = _text()
    cpu = _text(doc="A key of `cpus`.")
    vcpus = _amount()
    memory_mb = _amount()
    local_gb = _amount()


class CpuFact(Schema):
    info = _by_name(Anything(), required=True, doc="A hypervisor's `cpu_info`.")


class AggregateFact(Schema):
    name = _text(required=True)
    services = _names(doc="Its hosts, by their `service`.")
    metadata = _by_name(_text())


class CellFact(Schema):
    cell = _text(required=True)


class FlavorFact(Schema):
    name = _text()
    vcpus = _amount(required=True)
    ram = _amount(required=True)
    disk = _amount()
    ephemeral = _amount()
    swap = _amount()
    extra_specs = _by_name(_text())


class ImageFact(Schema):
    id = _text(allow_none=True)
    properties = _by_name(_text(), doc="Those that Nova's scheduler reads, as it spells them.")
    traits = _names(MOST_ENTRIES)
    disk_format = _text(allow_none=True)
    is_whole = Boolean(doc="False if its traits could not be read.")


class GroupFact(Schema):
    policy = Text(choices=AFFINITIES, required=True)
    max_per_host = Integer(1, MAX_AMOUNT)


class ServerFact(Schema):
    name = _text(required=True)
    status = _text(required=True)
    project = _text(required=True)
    flavor = _text(required=True, doc="A key of `flavors`.")
    image = _text(required=True, doc="A key of `images`.")
    host = Uuid()
    task = _text()
    has_crashed = Boolean(doc="Its power state is not that of its status.")
    pinned_zone = _text(doc="Empty if it is pinned to none. Left out if that is not known.")
    hints = Map(
        _names(MOST_ENTRIES),
        keys=Text(choices=FILTER_OF_HINT),
        doc="Its scheduler hints. Left out if they are not known.",
    )
    group = _text(doc="A key of `groups`.")
    has_ports = Boolean()
    resize_undone = Boolean(doc="Its last resize was reverted, or failed.")
    attachments = Array(
        Text(choices=[each.value for each in Attachment]),
        0,
        len(Attachment),
        doc="Its ports and shares that bear on a move, and those that could not be read.",
    )


class SettingsFact(Schema):
    """Options of `nova.conf`. One that is left out has Nova's default."""

    enabled_filters = _names(MOST_ENTRIES)
    max_instances_per_host = _amount()
    max_io_ops_per_host = _amount()
    isolated_hosts = _names()
    isolated_images = _names()
    restrict_isolated_hosts_to_isolated_images = Boolean()
    image_properties_default_architecture = _text()
    aggregate_image_properties_isolation_namespace = _text()
    aggregate_image_properties_isolation_separator = _text()
    enable_isolated_aggregate_filtering = Boolean()
    limit_tenants_to_placement_aggregate = Boolean()
    placement_aggregate_required_for_tenants = Boolean()
    query_placement_for_image_type_support = Boolean()
    query_placement_for_routed_network_aggregates = Boolean()
    image_metadata_prefilter = Boolean()
    skip_hypervisor_version_check_on_lm = Boolean()
    live_migratable_aliases = _by_name(Boolean(), doc="From `[pci] alias`.")


def _of_kind(schema: type[Schema], doc: str, keys: Field | None = None) -> BulkMap:
    fact = Object(schema, allow_none=True)
    return BulkMap(fact, MOST_FACTS_GIVEN, keys=keys or Text(1, LONGEST_NAME), doc=doc)


class GivenFacts(Schema):
    settings = _of_kind(SettingsFact, f"Under `{SETTINGS_KEY}`.", Text(choices=[SETTINGS_KEY]))
    hosts = _of_kind(HostFact, "By the UUID of the root provider.", Uuid())
    cpus = _of_kind(CpuFact, "By any key.")
    aggregates = _of_kind(AggregateFact, "By UUID.", Uuid())
    cells = _of_kind(CellFact, "By the `service` of a host.")
    flavors = _of_kind(FlavorFact, "By any key.")
    images = _of_kind(ImageFact, "By any key.")
    groups = _of_kind(GroupFact, "By the name of the `group` in its members' rules.")
    servers = _of_kind(ServerFact, "By the UUID of the consumer.", Uuid())


class FactsRequest(GivenFacts):
    ends_sync = Boolean(doc="All facts are now up to date. Answers count their age from this.")


class FactsOutcome(Schema):
    changed = Integer(required=True, doc="How many facts are different now.")


class ServerQuestion(Schema):
    server = Uuid(required=True)
    method = Text(choices=list(map(str, Method)), doc="By default, the least disruptive it has.")
    provider = Text(1, doc="A name or UUID: look only at its host.")
    facts = Object(GivenFacts, doc="Newer ones, to be used in place of those that are stored.")


class MarkedExplanation(Explanation, Marked):
    pass


class ServerExplanation(Schema):
    name = Text(required=True)
    method = Text(
        choices=list(map(str, Method)), required=True, allow_none=True, doc="Null for a boot."
    )
    obstacle = Text(required=True, allow_none=True, doc="Why Nova cannot move it so, to any host.")
    now = Object(MarkedExplanation, required=True)


class FactsQuery(PageQuery):
    kind = Text(choices=KINDS, required=True)
    with_key = Text(1, LONGEST_NAME, doc="Only the fact with this key. It may repeat.")


class ListedFact(Schema):
    key = Text(required=True)
    fact = Anything(required=True, doc="As it was given.")


class FactList(Page):
    facts = Array(Object(ListedFact), required=True, doc="By key.")
    synced_at = Time(required=True, allow_none=True, doc="When a sync last ended.")


@routes(
    "GET",
    _PATH,
    ext_reading("nova:facts:list"),
    query=Object(FactsQuery),
    replies={200: Object(FactList)},
)
def list_facts() -> Response:
    """List the stored facts of one kind."""
    query, database = parse_query(), service().database
    kind, after = query["kind"], query.get("marker", "")
    keys = {value for name, value in query_pairs() if name == "with_key"}
    found = database.read(facts.page, kind, after, query["limit"] + 1, keys)
    page, following = paged(found, query["limit"], lambda item: item[0])
    return replies.shown(
        facts=[{"key": key, "fact": fact} for key, fact in page],
        synced_at=database.read(facts.state).synced_at,
        next=following,
    )


@routes(
    "POST",
    _PATH,
    ext_writing("nova:facts:update"),
    body=Object(FactsRequest),
    large_body=True,
    replies={200: Object(FactsOutcome)},
)
def update_facts() -> Response:
    """Store facts, all or none: up to 10,000 of each kind.

    Each replaces the one with its key, and null forgets that. The others stay. Facts change no
    answer of the standard API.
    """
    given = dict(parse_body())
    ends_sync = bool(given.pop("ends_sync", False))
    return replies.shown(changed=service().database.write(facts.update, given, ends_sync=ends_sync))


@routes(
    "POST",
    "/ext/nova/explain",
    ext_reading("nova:explain"),
    body=Object(ServerQuestion),
    large_body=True,
    replies={200: Object(ServerExplanation)},
    refusals={400: "`placement.server.not_found`: there are no facts of the server or its flavor."},
)
def explain_server() -> Response:
    """Say which hosts could take one of Nova's servers now, and why the others could not.

    A server that is on no host is explained as a boot, and any other as a move. It stores nothing.
    """
    body = parse_body()
    uuid, mirror, given = body["server"], service().mirror, body.get("facts", {})
    with mirror.advising() as index:
        servers = mirror.facts.servers().with_facts(given)
        server = servers.facts.servers.get(uuid)
        if server is None or server.flavor not in servers.filters.facts.flavors:
            raise Invalid(f"There are no facts of the server {uuid}.", "server.not_found")
        of_hosts, slots = servers.filters.host_facts, index.facts.slots
        index = index.with_facts(replace(of_hosts, slots=slots, synced_at=index.facts.synced_at))
        held = service().database.read(workloads.find, [uuid])
        workload = (held | mirror.facts.without_leftovers(index, held, servers)).get(uuid)
        query, method, obstacle = servers.request(uuid, workload), None, None
        if server.host:
            method, obstacle, unknown = servers.move_method(server, body.get("method"))
            leaving = engine.rules_of_leaving(index, server.host, method)
            needs = Needs((*leaving, *query.needs.host_rules), (*query.needs.unknown, *unknown))
            query = replace(query, needs=needs)
        only = named_provider(index, body["provider"]).uuid if "provider" in body else None
        found = engine.explain_query(index, query, service().limits, only, ruled=True)
    unchecked = query.needs.unknown if found.verdict is Verdict.FITS else ()
    now = {**shown_explanation(found, query_text(query)), **marks(unchecked)}
    return replies.shown(name=server.name, method=method, obstacle=obstacle, now=now)


@routes("DELETE", _PATH, ext_writing("nova:facts:delete"), replies={204: None})
def forget_facts() -> Response:
    """Forget all facts, and that there was a sync. Names, saved flavors and rules stay."""
    service().database.write(facts.forget)
    return replies.empty()
