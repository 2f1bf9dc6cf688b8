"""What several resources share: fields, refusals, and what a query may say at each microversion."""

import functools
from typing import Any

from placement.api.call import service
from placement.api.fields import Array, Integer, Map, Object, Schema, Text
from placement.api.microversions import Version
from placement.api.parsing import parse_body
from placement.errors import Invalid
from placement.model.queries.parameters import NAMED_SUFFIX, NUMBERED_SUFFIX, Grammar
from placement.store.resources import providers

PROVIDER = "/resource_providers/<uuid>"
GENERATION = "resource_provider_generation"
# Keys that stand for UUIDs.
UUID_KEY_PATTERN = "^[0-9a-fA-F-]{36}$"

# For `refusals`.
STALE = "`placement.concurrent_update`: the provider's generation has moved."
NO_PROVIDER = {404: "No provider has this UUID."}

GROUP_KEYS = {
    "resources": Version.CANDIDATES,
    "required": Version.CANDIDATE_TRAITS,
    "member_of": Version.CANDIDATE_AGGREGATES,
    "in_tree": Version.CANDIDATE_IN_TREE,
}
OTHER_KEYS = {
    "limit": Version.CANDIDATE_LIMIT,
    "group_policy": Version.NUMBERED_GROUPS,
    "root_required": Version.ROOT_REQUIRED,
    "same_subtree": Version.SAME_SUBTREE,
}
RESOURCES_DOC = "Amounts that must fit, as `VCPU:2,DISK_GB:20`."
REQUIRED_DOC = (
    "Traits. `A,B` needs both. From 1.22 `!A` forbids one. From 1.39 `in:A,B` needs either, and "
    "the parameter may repeat."
)
MEMBER_OF_DOC = (
    "Aggregates, by UUID. `A` needs that one, and `in:A,B` either. From 1.24 the parameter may "
    "repeat. From 1.32 `!A` and `!in:A,B` forbid them."
)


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


@functools.cache
def grammar_at(version: Version) -> Grammar:
    suffix = NAMED_SUFFIX if version >= Version.NAMED_GROUPS else NUMBERED_SUFFIX
    return Grammar(
        group_keys=tuple(key for key, since in GROUP_KEYS.items() if version >= since),
        other_keys=tuple(key for key, since in OTHER_KEYS.items() if version >= since),
        suffix=suffix if version >= Version.NUMBERED_GROUPS else None,
        forbidden_traits=version >= Version.FORBIDDEN_TRAITS,
        any_traits=version >= Version.ANY_TRAITS,
        repeated_member_of=version >= Version.REPEATED_MEMBER_OF,
        forbidden_aggregates=version >= Version.FORBIDDEN_AGGREGATES,
        whole_trees=version >= Version.NESTED_CANDIDATES,
        schema_wording=True,
    )
