"""Resource providers."""

from collections.abc import Iterable
from uuid import uuid4

from flask import Response

from placement.api import replies
from placement.api.call import at_least, service, version
from placement.api.fields import Object, Schema, Text, Uuid
from placement.api.microversions import Version
from placement.api.parsing import parse_body, parse_query, query_pairs
from placement.api.routes import Routes
from placement.api.rules import Rule
from placement.api.standard.common import PROVIDER, parse_body_for
from placement.api.standard.grammar import grammar_at
from placement.model import parameters
from placement.model.names import LONGEST_PROVIDER_NAME
from placement.model.provider import Provider
from placement.model.query import Group
from placement.search import listing
from placement.store import providers, trees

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
    uuid = Uuid(strict=True)
    member_of = Text(stored=False, since=Version.LIST_BY_AGGREGATE, doc="A, in:A,B, !A or !in:A,B.")
    resources = Text(stored=False, since=Version.LIST_BY_RESOURCES, doc="VCPU:2,DISK_GB:20.")
    in_tree = Uuid(strict=True, since=Version.TREES, doc="Any provider of the tree.")
    required = Text(stored=False, since=Version.LIST_BY_TRAITS, doc="T,!U or in:T,U.")


class ProviderUpdate(Schema):
    name = Text(1, LONGEST_PROVIDER_NAME, required=True, doc="Unique among all providers.")
    parent_provider_uuid = Uuid(allow_none=True, since=Version.TREES, doc="Null for a root.")


class NewProvider(ProviderUpdate):
    uuid = Uuid(doc="Made up if absent.")


@routes(
    "GET", "/resource_providers", Rule("resource_providers:list"), query=Object(ProviderFilters)
)
def list_providers() -> Response:
    """List providers. Each filter looks at the provider alone, not at its tree."""
    filters = parse_query()
    group = _group(filters)
    with service().mirror.current() as index:
        found = listing.list_providers(index, group, filters.get("name"), filters.get("uuid"))
    times = (provider.updated_at for provider in found)
    return replies.json({"resource_providers": _shown(found)}, modified=times)


@routes("POST", "/resource_providers", Rule("resource_providers:create"), body=Object(NewProvider))
def create_provider() -> Response:
    """Create a provider."""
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


@routes("GET", PROVIDER, Rule("resource_providers:show"))
def show_provider(uuid: str) -> Response:
    """Show a provider."""
    return _reply(service().database.glance(providers.get, uuid))


@routes("DELETE", PROVIDER, Rule("resource_providers:delete"))
def delete_provider(uuid: str) -> Response:
    """Delete a provider that has no children and no allocations."""
    service().database.write(trees.delete, uuid)
    return replies.empty()


@routes("PUT", PROVIDER, Rule("resource_providers:update"), body=Object(ProviderUpdate))
def update_provider(uuid: str) -> Response:
    """Rename a provider, or move it with its descendants."""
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
    base, with_tree = replies.link("/resource_providers"), at_least(Version.TREES)
    endings = {"self": ""} | {rel: f"/{rel}" for rel, since in _LINKS.items() if at_least(since)}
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
        if with_tree:
            entry["parent_provider_uuid"] = provider.parent_uuid
            entry["root_provider_uuid"] = provider.root_uuid
        shown.append(entry)
    return shown
