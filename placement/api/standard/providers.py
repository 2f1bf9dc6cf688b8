"""Resource providers."""

from collections.abc import Iterable
from uuid import uuid4

from placement import engine
from placement.api import replies
from placement.api.call import at_least, service, version
from placement.api.fields import Array, Integer, Object, Schema, Text, Uuid
from placement.api.microversions import Version
from placement.api.parsing import parse_body, parse_query, query_pairs
from placement.api.replies import Response
from placement.api.routes import NoBody, Routes
from placement.api.rules import Rule
from placement.api.standard.common import (
    MEMBER_OF_DOC,
    NO_PROVIDER,
    PROVIDER,
    REQUIRED_DOC,
    RESOURCES_DOC,
    grammar_at,
    parse_body_for,
    shown_links,
)
from placement.model.names import LONGEST_PROVIDER_NAME
from placement.model.provider import Provider
from placement.model.queries import parameters
from placement.model.queries.query import Group
from placement.store.resources import providers, trees

routes = Routes()

_LINKS = {
    "inventories": Version.FIRST,
    "usages": Version.FIRST,
    "aggregates": Version.AGGREGATES,
    "traits": Version.TRAITS,
    "allocations": Version.ALLOCATIONS_LINK,
}


class ProviderFilters(Schema):
    name = Text(stored=False, doc="Exactly this name.")
    uuid = Uuid(strict=True, doc="Exactly this UUID.")
    member_of = Text(stored=False, since=Version.LIST_BY_AGGREGATE, doc=MEMBER_OF_DOC)
    resources = Text(stored=False, since=Version.LIST_BY_RESOURCES, doc=RESOURCES_DOC)
    in_tree = Uuid(strict=True, since=Version.TREES, doc="Only the tree that has this provider.")
    required = Text(stored=False, since=Version.LIST_BY_TRAITS, doc=REQUIRED_DOC)


class ProviderUpdate(Schema):
    name = Text(1, LONGEST_PROVIDER_NAME, required=True, doc="Unique among all providers.")
    parent_provider_uuid = Uuid(allow_none=True, since=Version.TREES, doc="Null for a root.")


class NewProvider(ProviderUpdate):
    uuid = Uuid(doc="Made up if absent.")


class ShownProvider(Schema):
    uuid = Uuid(required=True, doc="The provider's UUID.")
    name = Text(required=True, doc="Its name.")
    generation = Integer(required=True, doc="Send it back with a write that asks for it.")
    links = shown_links(
        "`self`, "
        + ", ".join(f"`{rel}` (from {v.text})" if v else f"`{rel}`" for rel, v in _LINKS.items())
        + "."
    )
    parent_provider_uuid = Uuid(
        required=True, allow_none=True, since=Version.TREES, doc="Null for a root."
    )
    root_provider_uuid = Uuid(required=True, since=Version.TREES, doc="Its own UUID for a root.")


class ProviderList(Schema):
    resource_providers = Array(Object(ShownProvider), required=True, doc="All that match.")


@routes(
    "GET",
    "/resource_providers",
    Rule("resource_providers:list"),
    query=Object(ProviderFilters),
    replies={200: Object(ProviderList)},
    refusals={400: "A filter names a trait or a resource class that does not exist."},
)
def list_providers() -> Response:
    """List providers.

    Every filter must hold. Each looks at the provider alone: nothing is inherited from its tree,
    and sharing providers play no part.
    """
    filters = parse_query()
    group = _group(filters)
    with service().mirror.current() as index:
        found = engine.list_providers(index, group, filters.get("name"), filters.get("uuid"))
    times = (provider.updated_at for provider in found)
    return replies.json({"resource_providers": _shown(found)}, modified=times)


@routes(
    "POST",
    "/resource_providers",
    Rule("resource_providers:create"),
    body=Object(NewProvider),
    replies={
        200: Object(ShownProvider, since=Version.CREATE_RETURNS_PROVIDER),
        201: NoBody(until=Version.AGGREGATE_GENERATION),
    },
    refusals={
        400: "The parent does not exist, or the tree would be too deep.",
        409: "`placement.duplicate_name`: the name or the UUID is taken.",
    },
)
def create_provider() -> Response:
    """Create a provider.

    The `Location` header has its URL.
    """
    body = parse_body()
    provider = service().database.write(
        trees.create,
        body.get("uuid") or str(uuid4()),
        body["name"],
        body.get("parent_provider_uuid"),
        service().limits.max_tree_depth,
    )
    response = _reply(provider) if at_least(Version.CREATE_RETURNS_PROVIDER) else replies.empty(201)
    return replies.located(response, f"/resource_providers/{provider.uuid}")


@routes(
    "GET",
    PROVIDER,
    Rule("resource_providers:show"),
    replies={200: Object(ShownProvider)},
    refusals=NO_PROVIDER,
)
def show_provider(uuid: str) -> Response:
    """Show a provider."""
    return _reply(service().database.read_autocommit(providers.get, uuid))


@routes(
    "DELETE",
    PROVIDER,
    Rule("resource_providers:delete"),
    replies={204: None},
    refusals={
        **NO_PROVIDER,
        409: "`placement.resource_provider.cannot_delete_parent`: it has children. "
        "`placement.resource_provider.inuse`: it has allocations.",
    },
)
def delete_provider(uuid: str) -> Response:
    """Delete a provider that has no children and no allocations.

    Its inventories go with it.
    """
    service().database.write(trees.delete, uuid)
    return replies.empty()


@routes(
    "PUT",
    PROVIDER,
    Rule("resource_providers:update"),
    body=Object(ProviderUpdate),
    replies={200: Object(ShownProvider)},
    refusals={
        400: "The parent does not exist, or the move would make a loop or too deep a tree.",
        **NO_PROVIDER,
        409: "`placement.duplicate_name`: the name is taken.",
    },
)
def update_provider(uuid: str) -> Response:
    """Rename a provider, or move it with its descendants.

    Without `parent_provider_uuid` it stays where it is. Before 1.37 only a root may be given a
    parent. No generation changes.
    """
    body = parse_body_for(uuid)
    provider = service().database.write(
        trees.update,
        uuid,
        body["name"],
        body.get("parent_provider_uuid", trees.Keep.PARENT),
        service().limits.max_tree_depth,
        may_leave_parent=at_least(Version.REPARENTING),
    )
    return _reply(provider)


def _group(filters: dict[str, str]) -> Group:
    if filters.keys().isdisjoint(("member_of", "required", "resources")):
        return Group(in_tree=filters.get("in_tree"))
    grammar, pairs = grammar_at(version()), query_pairs()
    return Group(
        aggregates=parameters.parse_member_of([v for k, v in pairs if k == "member_of"], grammar),
        traits=parameters.parse_required([v for k, v in pairs if k == "required"], grammar),
        resources=parameters.parse_resources(filters["resources"])
        if "resources" in filters
        else {},
        in_tree=filters.get("in_tree"),
    )


def _reply(provider: Provider) -> Response:
    return replies.json(_shown([provider])[0], modified=[provider.updated_at])


def _shown(found: Iterable[Provider]) -> list[dict[str, object]]:
    base, wanted = replies.link("/resource_providers"), version()
    endings = {"self": ""} | {rel: f"/{rel}" for rel, since in _LINKS.items() if wanted >= since}
    shown = []
    for provider in found:
        entry: dict[str, object] = {
            "uuid": provider.uuid,
            "name": provider.name,
            "generation": provider.generation,
            "links": [
                {"rel": rel, "href": f"{base}/{provider.uuid}{end}"} for rel, end in endings.items()
            ],
        }
        if wanted >= Version.TREES:
            entry["parent_provider_uuid"] = provider.parent_uuid
            entry["root_provider_uuid"] = provider.root_uuid
        shown.append(entry)
    return shown
