"""The bodies that write allocations, for `/allocations` and `/reshaper`."""

import re
from collections.abc import Mapping
from typing import Any

from placement.api.call import service
from placement.api.fields import Array, Changing, Integer, Map, Object, Schema, Text, Uuid
from placement.api.microversions import Version
from placement.api.standard.common import UUID_KEY_PATTERN
from placement.errors import Invalid
from placement.model.consumer import Allocations, ConsumerWrite, Unchecked
from placement.model.names import LONGEST_NAME, NAME_PATTERN, canonical_uuid
from placement.model.queries.parameters import NAMED_SUFFIX

# Each takes a worker up to 2.5 kB, with its event in the history.
MOST_AMOUNTS = 300_000


class _Mappings(Map):
    """Only a key that could be a group's suffix has its value checked."""

    def _load_entry(self, key: str, value: Any) -> tuple[str, Any]:
        return super()._load_entry(key, value) if re.search(NAMED_SUFFIX, key) else (key, value)


class Amounts(Schema):
    resources = Map(
        Integer(1), NAME_PATTERN, non_empty=True, required=True, doc="Amounts, by resource class."
    )


class ProviderReference(Schema):
    uuid = Uuid(required=True, doc="The provider's UUID.")


class ListedAllocation(Amounts):
    resource_provider = Object(ProviderReference, required=True)


class KeyedAllocation(Amounts):
    generation = Integer(doc="Ignored, so that what was read can be sent back.")


def _by_provider(**options: Any) -> Map:
    return Map(Object(KeyedAllocation), UUID_KEY_PATTERN, doc="By provider UUID.", **options)


class ConsumerAllocations(Schema):
    allocations: Any = _by_provider(required=True)
    project_id = Text(
        1,
        LONGEST_NAME,
        required=True,
        since=Version.CONSUMER_OWNER,
        doc="The project that owns the consumer.",
    )
    user_id = Text(
        1, LONGEST_NAME, required=True, since=Version.CONSUMER_OWNER, doc="The user that owns it."
    )
    consumer_generation = Integer(
        required=True,
        allow_none=True,
        since=Version.CONSUMER_GENERATION,
        doc="As last read; null for a new consumer.",
    )
    mappings = _Mappings(
        Array(Uuid(), 1), non_empty=True, since=Version.MAPPINGS, doc="As in a candidate. Not kept."
    )
    consumer_type = Text(
        1,
        LONGEST_NAME,
        pattern=NAME_PATTERN,
        required=True,
        since=Version.CONSUMER_TYPES,
        doc="Any name, such as `INSTANCE` or `MIGRATION`.",
    )


class OneConsumer(ConsumerAllocations):
    allocations = Changing(
        {
            Version.FIRST: Array(Object(ListedAllocation), 1, doc="One for each provider."),
            Version.KEYED_ALLOCATIONS: _by_provider(non_empty=True),
            Version.CONSUMER_GENERATION: _by_provider(),
        },
        required=True,
    )


def by_consumer(**options: Any) -> Map:
    consumer = Object(ConsumerAllocations)
    return Map(consumer, UUID_KEY_PATTERN, keys=Uuid(), doc="By consumer UUID.", **options)


def consumer_writes(bodies: Mapping[str, Mapping[str, Any]]) -> list[ConsumerWrite]:
    writes = [consumer_write(uuid, body) for uuid, body in bodies.items()]
    amounts = sum(len(held) for write in writes for held in write.allocations.values())
    if amounts > MOST_AMOUNTS:
        detail = f"The body has {amounts:,} amounts, and the most is {MOST_AMOUNTS:,}. Send parts."
        raise Invalid(detail, "limit.exceeded")
    return writes


def consumer_write(uuid: str, body: Mapping[str, Any]) -> ConsumerWrite:
    return ConsumerWrite(
        uuid,
        _holdings(body["allocations"]),
        body.get("project_id") or service().conf.placement.incomplete_consumer_project_id,
        body.get("user_id") or service().conf.placement.incomplete_consumer_user_id,
        body.get("consumer_type"),
        body.get("consumer_generation", Unchecked.GENERATION),
    )


def _holdings(allocations: Any) -> Allocations:
    if isinstance(allocations, list):
        return {entry["resource_provider"]["uuid"]: entry["resources"] for entry in allocations}
    # A key that is no UUID is refused later, as an unknown provider.
    return {canonical_uuid(key) or key: entry["resources"] for key, entry in allocations.items()}
