"""Allocations."""

from collections.abc import Sequence

from placement.api import replies
from placement.api.call import at_least, service
from placement.api.fields import Integer, Map, Object, Schema, Text
from placement.api.microversions import Version
from placement.api.parsing import parse_body
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import Rule
from placement.api.standard import allocation_bodies as bodies
from placement.api.standard.common import (
    GENERATION,
    NO_PROVIDER,
    PROVIDER,
    shown_amounts,
    shown_generation,
)
from placement.errors import Invalid, clipped
from placement.model.consumer import UNKNOWN_TYPE, ConsumerWrite
from placement.model.names import canonical_uuid
from placement.store.history.writing import current_author
from placement.store.usage import allocations, consumers

routes = Routes()

_ONE = "/allocations/<consumer_uuid>"
_WRITE_REFUSALS = {
    400: "A provider or a resource class does not exist.",
    409: "`placement.concurrent_update`: a consumer's generation has moved. With any other code, "
    "an amount does not fit: the provider has no such inventory or too little capacity, or the "
    "amount breaks `min_unit`, `max_unit` or `step_size`.",
}


class HeldOnProvider(Schema):
    generation = shown_generation()
    resources = shown_amounts()


class ShownAllocations(Schema):
    allocations = Map(Object(HeldOnProvider), required=True, doc="By provider UUID.")
    project_id = Text(since=Version.KEYED_ALLOCATIONS, doc="The project that owns the consumer.")
    user_id = Text(since=Version.KEYED_ALLOCATIONS, doc="The user that owns it.")
    consumer_generation = Integer(
        since=Version.CONSUMER_GENERATION, doc="Send it back with the next write."
    )
    consumer_type = Text(since=Version.CONSUMER_TYPES, doc=f"`{UNKNOWN_TYPE}` if it has none.")


class HeldByConsumer(Schema):
    resources = shown_amounts()
    consumer_generation = Integer(
        required=True, since=Version.CONSUMER_GENERATION, doc="The consumer's generation now."
    )


class ProviderAllocations(Schema):
    allocations = Map(Object(HeldByConsumer), required=True, doc="By consumer UUID.")
    resource_provider_generation = shown_generation()


@routes(
    "POST",
    "/allocations",
    Rule("allocations:manage"),
    since=Version.POST_ALLOCATIONS,
    body=bodies.by_consumer(non_empty=True),
    large_body=True,
    replies={204: None},
    refusals=_WRITE_REFUSALS,
)
def replace_several() -> Response:
    """Replace what several consumers hold, all or nothing.

    Capacity is judged once all the changes are made, so one consumer can hand what it holds to
    another. Empty `allocations` remove a consumer.
    """
    _replace(bodies.consumer_writes(parse_body()))
    return replies.empty()


@routes("GET", _ONE, Rule("allocations:list"), replies={200: Object(ShownAllocations)})
def show_allocations(consumer_uuid: str) -> Response:
    """Show what a consumer holds.

    A consumer exists only while it holds something. For any other, the reply has empty
    `allocations` and no other field.
    """
    consumer, generations = service().database.read_autocommit(
        consumers.with_provider_generations, consumer_uuid
    )
    if consumer is None:
        return replies.json({"allocations": {}})
    body: dict[str, object] = {
        "allocations": {
            uuid: {"generation": generations[uuid], "resources": resources}
            for uuid, resources in consumer.allocations.items()
        }
    }
    if at_least(Version.KEYED_ALLOCATIONS):
        body.update(project_id=consumer.project_id, user_id=consumer.user_id)
    if at_least(Version.CONSUMER_GENERATION):
        body["consumer_generation"] = consumer.generation
    if at_least(Version.CONSUMER_TYPES):
        body["consumer_type"] = consumer.consumer_type or UNKNOWN_TYPE
    return replies.json(body, modified=[consumer.updated_at])


@routes(
    "PUT",
    _ONE,
    Rule("allocations:update"),
    body=Object(bodies.OneConsumer),
    replies={204: None},
    refusals=_WRITE_REFUSALS,
)
def replace_allocations(consumer_uuid: str) -> Response:
    """Replace all that a consumer holds.

    What the consumer held before counts as free. Where usage is already above capacity it may stay
    level or fall, but not rise. From 1.28 empty `allocations` remove the consumer.
    """
    uuid = canonical_uuid(consumer_uuid)
    if uuid is None:
        raise Invalid(f"Malformed consumer_uuid: {clipped(consumer_uuid)}")
    _replace([bodies.consumer_write(uuid, parse_body())])
    return replies.empty()


@routes(
    "DELETE",
    _ONE,
    Rule("allocations:delete"),
    replies={204: None},
    refusals={404: "The consumer holds nothing."},
)
def delete_allocations(consumer_uuid: str) -> Response:
    """Free all that a consumer holds.

    No generation is checked, and no provider's is raised.
    """
    service().database.write(allocations.delete, consumer_uuid)
    return replies.empty()


@routes(
    "GET",
    f"{PROVIDER}/allocations",
    Rule("resource_providers:allocations:list"),
    replies={200: Object(ProviderAllocations)},
    refusals=NO_PROVIDER,
)
def list_provider_allocations(uuid: str) -> Response:
    """Show who holds what on a provider.

    What they hold on its children is not shown.
    """
    generation, shares = service().database.read_autocommit(consumers.on_provider, uuid)
    shown: dict[str, dict[str, object]] = {}
    for consumer, share in shares.items():
        shown[consumer] = {"resources": share.resources}
        if at_least(Version.CONSUMER_GENERATION):
            shown[consumer]["consumer_generation"] = share.generation
    times = (share.updated_at for share in shares.values())
    return replies.json({"allocations": shown, GENERATION: generation}, modified=times)


def _replace(writes: Sequence[ConsumerWrite]) -> None:
    service().database.write(allocations.replace, writes)
    service().search_join.note_writes(current_author.get().global_request_id, writes)
