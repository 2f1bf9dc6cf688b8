"""What several resources share."""

from typing import Any

from placement.api.call import service
from placement.api.fields import Integer
from placement.api.parsing import parse_body
from placement.model.errors import Invalid
from placement.store import providers

PROVIDER = "/resource_providers/<uuid>"
GENERATION = "resource_provider_generation"
# Keys that stand for UUIDs.
UUID_KEY_PATTERN = "^[0-9a-fA-F-]{36}$"


def generation_field(**options: Any) -> Integer:
    return Integer(doc="The provider's generation, as last read.", **options)


def parse_body_for(uuid: str) -> Any:
    """The body of a request about one provider, whose 404 comes before the body's 400."""
    try:
        return parse_body()
    except Invalid:
        service().database.glance(providers.get, uuid)
        raise
