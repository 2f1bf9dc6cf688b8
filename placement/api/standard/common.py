"""What several resources share."""

from typing import Any

from placement.api.call import service
from placement.api.fields import Array, Integer, Map, Object, Schema, Text
from placement.api.parsing import parse_body
from placement.errors import Invalid
from placement.store.resources import providers

PROVIDER = "/resource_providers/<uuid>"
GENERATION = "resource_provider_generation"
# Keys that stand for UUIDs.
UUID_KEY_PATTERN = "^[0-9a-fA-F-]{36}$"

# For `refusals`.
STALE = "`placement.concurrent_update`: the provider's generation has moved."
NO_PROVIDER = {404: "No provider has this UUID."}


def generation_field(**options: Any) -> Integer:
    return Integer(doc="The provider's generation, as last read.", **options)


def shown_generation(**options: Any) -> Integer:
    return Integer(required=True, doc="The provider's generation now.", **options)


def shown_amounts(doc: str = "Amounts, by resource class.") -> Map:
    return Map(Integer(), required=True, doc=doc)


class Link(Schema):
    rel = Text(required=True, doc="What it leads to.")
    href = Text(required=True, doc="A path, from the server's root.")


def shown_links(doc: str) -> Array:
    return Array(Object(Link), required=True, doc=doc)


def parse_body_for(uuid: str) -> Any:
    """The body of a request about one provider, whose 404 comes before the body's 400."""
    try:
        return parse_body()
    except Invalid:
        service().database.read_autocommit(providers.get, uuid)
        raise
