"""A provider's aggregates."""

from placement.api import replies
from placement.api.call import at_least, service
from placement.api.fields import Array, Changing, Object, Schema, Uuid
from placement.api.microversions import Version
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import Rule
from placement.api.standard.common import (
    GENERATION,
    NO_PROVIDER,
    PROVIDER,
    STALE,
    generation_field,
    parse_body_for,
    shown_generation,
)
from placement.store.resources import aggregates

routes = Routes(since=Version.AGGREGATES)

_PATH = f"{PROVIDER}/aggregates"


class ProviderAggregates(Schema):
    aggregates = Array(Uuid(), unique=True, required=True, doc="All that it is to be in.")
    resource_provider_generation = generation_field(required=True)


class ShownAggregates(Schema):
    aggregates = Array(Uuid(), required=True, doc="Those that the provider is in.")
    resource_provider_generation = shown_generation(since=Version.AGGREGATE_GENERATION)


_BODY = Changing(
    {
        Version.AGGREGATES: Array(Uuid(), unique=True),
        Version.AGGREGATE_GENERATION: Object(ProviderAggregates),
    }
)


@routes(
    "GET",
    _PATH,
    Rule("resource_providers:aggregates:list"),
    replies={200: Object(ShownAggregates)},
    refusals=NO_PROVIDER,
)
def list_aggregates(uuid: str) -> Response:
    """List the aggregates that a provider is in."""
    return _reply(*service().database.read_autocommit(aggregates.of_provider, uuid))


@routes(
    "PUT",
    _PATH,
    Rule("resource_providers:aggregates:update"),
    body=_BODY,
    replies={200: Object(ShownAggregates)},
    refusals={**NO_PROVIDER, 409: STALE},
)
def replace_aggregates(uuid: str) -> Response:
    """Replace all of a provider's aggregates.

    An aggregate is only a UUID, and exists once a provider names it. From 1.19 this checks and
    raises the provider's generation.
    """
    body = parse_body_for(uuid)
    if not at_least(Version.AGGREGATE_GENERATION):
        body = {"aggregates": body, GENERATION: None}
    wanted = body["aggregates"]
    provider = service().database.write(aggregates.replace, uuid, wanted, body[GENERATION])
    return _reply(provider.generation, wanted)


def _reply(generation: int, uuids: list[str]) -> Response:
    body: dict[str, object] = {"aggregates": uuids}
    if at_least(Version.AGGREGATE_GENERATION):
        body[GENERATION] = generation
    return replies.json(body)
