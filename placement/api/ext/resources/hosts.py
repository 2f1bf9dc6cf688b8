"""Every tree of providers, with all that it has."""

import functools
from collections.abc import Mapping
from typing import Any

from placement import engine
from placement.api import replies
from placement.api.call import service
from placement.api.ext import common
from placement.api.ext.common import Page, PageQuery, ProviderName, SelectionQuery
from placement.api.fields import Array, Integer, Map, Number, Object, Schema, Text, Uuid, extended
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.api.standard.inventories import ShownInventory
from placement.errors import NotFound
from placement.model.aggregates import AggregateNames, expect_areas
from placement.model.inventory import Inventory
from placement.model.provider import ProviderState
from placement.model.reports import (
    HOST_STATES,
    TREE_KINDS,
    HostFullness,
    Tree,
    TreeFilter,
    TreeMarker,
)

routes = Routes()

_STATE = "`disabled` by its trait or by Nova, or `down` as of the last sync."
_FULLNESS = "The share in use of its fullest class, or of `resource_class`; above 1 if over."


class HostFilters(SelectionQuery):
    """A tree is in an aggregate if any of its providers is."""

    name = Text(doc="Part of the root's name in any case, or any provider's whole name or UUID.")
    resource_class = Text(1, doc="Only trees that have this class.")
    state = Text(choices=HOST_STATES, doc="Only trees in this state.")


class HostsQuery(HostFilters, PageQuery):
    kind = Text(choices=TREE_KINDS, doc="Only trees of this kind.")
    sort = Text(
        choices=("name", "-name", "fullness", "-fullness"),
        load_default="name",
        doc="`-` is descending. Equally full hosts go by name.",
    )


class Usage(Schema):
    capacity = Integer(required=True, doc="(total - reserved) * allocation_ratio")
    used = Integer(required=True)


class UsedInventory(ShownInventory, Usage):
    promised = Integer(required=True, doc="Kept for reservations, bookings and the queue.")


class StateName(Schema):
    uuid = Uuid(required=True, read="provider.uuid")
    name = Text(required=True, read="provider.name")


def _inventories(state: ProviderState) -> dict[str, object]:
    return {
        name: {
            **_inventory_fields(inventory),
            "used": state.used[name],
            "promised": state.promised.get(name, 0),
        }
        for name, inventory in state.inventories.items()
    }


@functools.lru_cache(maxsize=1024)
def _inventory_fields(inventory: Inventory) -> Mapping[str, object]:
    return {**inventory._asdict(), "capacity": inventory.capacity}


def _sums(tree: Tree) -> dict[str, object]:
    return {name: {"capacity": cap, "used": used} for name, (cap, used) in tree.resources.items()}


class WholeProvider(StateName):
    parent_provider_uuid = Uuid(required=True, allow_none=True, read="provider.parent_uuid")
    generation = Integer(required=True, read="provider.generation")
    inventories = Map(
        Object(UsedInventory), required=True, read=_inventories, doc="By resource class."
    )
    traits = Array(Text(), required=True)
    aggregates = Array(Uuid(), required=True)


class Host(Schema):
    uuid = Uuid(required=True, read=lambda tree: tree.providers[0].provider.uuid)
    name = Text(required=True, read=lambda tree: tree.providers[0].provider.name)
    kind = Text(
        choices=TREE_KINDS,
        required=True,
        doc="A `pool` shares all that it has with others; an `empty` tree has no inventory.",
    )
    state = Text(choices=HOST_STATES, required=True, doc=_STATE)
    fullness = Number(required=True, doc=_FULLNESS)
    resources = Map(
        Object(Usage), required=True, read=_sums, doc="The tree's sums, by resource class."
    )
    providers = Array(
        Object(WholeProvider), required=True, doc="The root first, each before its descendants."
    )
    aggregate_names = Map(Text(), required=True, doc="Of those of its aggregates that have one.")
    pools = Array(Object(StateName), required=True, doc="Sharing providers that it can use.")


class HostWithPools(Host):
    pools = Array(Object(WholeProvider), required=True, doc="Sharing providers that it can use.")


class Hosts(Page):
    hosts = Array(Object(Host), required=True)
    total = Integer(required=True, doc="How many match, on all pages.")


class HostShares(ProviderName):
    state = Text(
        choices=HOST_STATES[1:],
        read=lambda host: None if host.state == HOST_STATES[0] else host.state,
        doc="Present unless it is enabled.",
    )
    fullness = Number(required=True, doc=_FULLNESS)
    resources = Map(Number(), required=True, doc="The share in use, by resource class.")
    over_committed = Array(
        Text(),
        read=lambda host: host.over_committed or None,
        doc="If any, the classes that are so on one of its providers.",
    )
    withheld = Array(
        Text(),
        read=lambda host: host.withheld or None,
        doc="If any, the classes that are in use though wholly reserved.",
    )
    aggregate = Text(
        allow_none=True, doc="With `by`: the name of its root's aggregate of that kind."
    )


class FullnessQuery(HostFilters):
    by = Text(1, doc="A kind of aggregate, such as `rack`. It adds `aggregate` to each host.")


class Fullness(Schema):
    hosts = Array(Object(HostShares), required=True, doc="By name, without pools.")


@routes(
    "GET",
    "/ext/hosts",
    ext_reading("hosts"),
    query=Object(HostsQuery),
    replies={200: Object(Hosts)},
)
def list_hosts() -> Response:
    """List every root provider with its tree, inventories, usage, traits and aggregates."""
    query = parse_query()
    after = TreeMarker(*common.split_marker(query["marker"])) if "marker" in query else None
    with service().mirror.advising() as index:
        found, total = engine.list_trees(
            index, _filter(index, query), query["sort"], after, query["limit"] + 1
        )
        names = index.aggregate_names
    trees, following = common.paged(found, query["limit"], _marker)
    hosts = [extended(tree, aggregate_names=_aggregate_names(tree, names)) for tree in trees]
    return replies.shown(hosts=hosts, total=total, next=following)


@routes(
    "GET",
    "/ext/hosts/<path:provider>",
    ext_reading("hosts"),
    replies={200: Object(HostWithPools)},
    refusals={404: "No provider has this name or UUID."},
)
def show_host(provider: str) -> Response:
    """Show the tree that a provider, given by name or UUID, belongs to."""
    with service().mirror.advising() as index:
        tree = engine.show_tree(index, common.named_provider(index, provider, NotFound).uuid)
        names = index.aggregate_names
    return replies.shown(tree, aggregate_names=_aggregate_names(tree, names))


@routes(
    "GET",
    "/ext/fullness",
    ext_reading("fullness"),
    query=Object(FullnessQuery),
    replies={200: Object(Fullness)},
)
def show_fullness() -> Response:
    """Show how full every host is, in one reply."""
    query = parse_query()
    with service().mirror.advising() as index:
        by = query.get("by")
        areas = expect_areas(index.aggregate_names, index.facts, by) if by else []
        hosts = engine.list_fullness(index, _filter(index, query))
    if not areas:
        return replies.shown(hosts=hosts)
    names = {uuid: area.name or area.uuid for area in areas for uuid in area.aggregates}
    default = next((area.name for area in areas if area.is_default), None)
    shown = [extended(host, aggregate=_first_name(host, names) or default) for host in hosts]
    return replies.shown(hosts=shown)


def _first_name(host: HostFullness, names: Mapping[str, str]) -> str | None:
    return min((names[uuid] for uuid in host.aggregates if uuid in names), default=None)


def _filter(index: engine.Index, query: Mapping[str, Any]) -> TreeFilter:
    wanted = common.wanted_selection()
    labels = wanted.trait_condition(), wanted.aggregate_condition(index.aggregate_names)
    others = map(query.get, ("resource_class", "kind", "state"))
    return TreeFilter(query.get("name"), *labels, *others)


def _marker(tree: Tree) -> str:
    return f"{tree.fullness}:{tree.providers[0].provider.name}"


def _aggregate_names(tree: Tree, names: AggregateNames) -> dict[str, str]:
    aggregates = (names.get(uuid) for state in tree.providers for uuid in state.aggregates)
    return {each.uuid: each.name for each in aggregates if each.name}
