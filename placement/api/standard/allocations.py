"""Allocations."""

from flask import Response

from placement.api import replies
from placement.api.call import at_least, service
from placement.api.fields import Object
from placement.api.microversions import Version
from placement.api.parsing import parse_body
from placement.api.routes import Routes
from placement.api.rules import Rule
from placement.api.standard import allocation_bodies as bodies
from placement.api.standard.common import GENERATION, PROVIDER
from placement.model.consumer import UNKNOWN_TYPE
from placement.model.errors import Invalid, clipped
from placement.model.names import canonical_uuid
from placement.store import allocations, consumers

routes = Routes()

_ONE = "/allocations/<consumer_uuid>"


@routes(
    "POST",
    "/allocations",
    Rule("allocations:manage"),
    since=Version.POST_ALLOCATIONS,
    body=bodies.by_consumer(non_empty=True),
)
def replace_several() -> Response:
    """Replace what several consumers hold, all or nothing."""
    service().database.write(allocations.replace, bodies.consumer_writes(parse_body()))
    return replies.empty()


@routes("GET", _ONE, Rule("allocations:list"))
def show_allocations(consumer_uuid: str) -> Response:
    """Show what a consumer holds."""
    consumer, generations = service().database.glance(
        consumers.with_provider_generations, consumer_uuid
    )
    if consumer is None:
        return replies.json({"allocations": {}})
    body: dict[str, object] = {
        "allocations": {
            uuid: {"generation": generations[uuid], "resources": resources}
            for uuid, resources in consumer.holdings.items()
        }
    }
    if at_least(Version.KEYED_ALLOCATIONS):
        body.update(project_id=consumer.project_id, user_id=consumer.user_id)
    if at_least(Version.CONSUMER_GENERATION):
        body["consumer_generation"] = consumer.generation
    if at_least(Version.CONSUMER_TYPES):
        body["consumer_type"] = consumer.consumer_type or UNKNOWN_TYPE
    return replies.json(body, modified=[consumer.updated_at])


@routes("PUT", _ONE, Rule("allocations:update"), body=Object(bodies.OneConsumer))
def replace_allocations(consumer_uuid: str) -> Response:
    """Replace all that a consumer holds."""
    uuid = canonical_uuid(consumer_uuid)
    if uuid is None:
        raise Invalid(f"Malformed consumer_uuid: {clipped(consumer_uuid)}")
    service().database.write(allocations.replace, [bodies.consumer_write(uuid, parse_body())])
    return replies.empty()


@routes("DELETE", _ONE, Rule("allocations:delete"))
def delete_allocations(consumer_uuid: str) -> Response:
    """Free all that a consumer holds."""
    service().database.write(allocations.delete, consumer_uuid)
    return replies.empty()


@routes("GET", f"{PROVIDER}/allocations", Rule("resource_providers:allocations:list"))
def list_provider_allocations(uuid: str) -> Response:
    """Show who holds what on a provider."""
    provider, holders = service().database.read(consumers.on_provider, uuid)
    shown: dict[str, dict[str, object]] = {}
    for consumer in holders:
        shown[consumer.uuid] = {"resources": consumer.holdings[provider.uuid]}
        if at_least(Version.CONSUMER_GENERATION):
            shown[consumer.uuid]["consumer_generation"] = consumer.generation
    times = (consumer.updated_at for consumer in holders)
    return replies.json({"allocations": shown, GENERATION: provider.generation}, modified=times)
