"""A provider's inventories."""

from collections.abc import Iterable, Mapping
from typing import Any

from placement.api import replies
from placement.api.call import at_least, service
from placement.api.fields import Integer, Map, Number, Object, Schema, Text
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
from placement.errors import NotFound, clipped
from placement.model.inventory import MAX_AMOUNT, MAX_RATIO, Inventory
from placement.model.names import NAME_PATTERN
from placement.store.resources import inventories

routes = Routes()

_ALL = f"{PROVIDER}/inventories"
_ONE = f"{_ALL}/<resource_class>"
_UPDATE = Rule("resource_providers:inventories:update")
_DELETE = Rule("resource_providers:inventories:delete")
_NO_INVENTORY = {404: "No provider has this UUID, or it has no inventory of the class."}
_IN_USE = "`placement.inventory.inuse`: a class that would go has allocations."
_NO_CAPACITY = "capacity would be negative (before 1.26, not positive)."


class InventoryFields(Schema):
    total = Integer(1, MAX_AMOUNT, required=True, doc="How much there is.")
    reserved = Integer(0, MAX_AMOUNT, doc="How much of it is never allocated; 0 by default.")
    min_unit = Integer(1, MAX_AMOUNT, doc="The smallest allocation; 1 by default.")
    max_unit = Integer(1, MAX_AMOUNT, doc="The largest allocation; 2147483647 by default.")
    step_size = Integer(1, MAX_AMOUNT, doc="Allocations are multiples of this; 1 by default.")
    allocation_ratio = Number(
        maximum=MAX_RATIO, doc="Capacity is (total - reserved) times this; 1.0 by default."
    )


class InventoryRecord(InventoryFields):
    resource_provider_generation = Integer(doc="Ignored.")


class NewInventory(InventoryRecord):
    resource_class = Text(pattern=NAME_PATTERN, required=True, doc="A class that exists.")


class InventoryUpdate(InventoryFields):
    resource_provider_generation = generation_field(required=True)


class Inventories(Schema):
    resource_provider_generation = generation_field(required=True)
    inventories = Map(Object(InventoryRecord), required=True, doc="By resource class.")


class ShownInventory(Schema):
    total = Integer(required=True, doc="How much there is.")
    reserved = Integer(required=True, doc="How much of it is never allocated.")
    min_unit = Integer(required=True, doc="The smallest allocation.")
    max_unit = Integer(required=True, doc="The largest allocation.")
    step_size = Integer(required=True, doc="Allocations are multiples of this.")
    allocation_ratio = Number(required=True, doc="Capacity is (total - reserved) times this.")


class OneInventory(ShownInventory):
    resource_provider_generation = shown_generation()


class ShownInventories(Schema):
    resource_provider_generation = shown_generation()
    inventories = Map(Object(ShownInventory), required=True, doc="By resource class.")


def inventories_in(body: Mapping[str, Any]) -> dict[str, Inventory]:
    return {name: _inventory(record) for name, record in body["inventories"].items()}


@routes(
    "GET",
    _ALL,
    Rule("resource_providers:inventories:list"),
    replies={200: Object(ShownInventories)},
    refusals=NO_PROVIDER,
)
def list_inventories(uuid: str) -> Response:
    """List a provider's inventories."""
    generation, usages = service().database.read_autocommit(inventories.of_provider, uuid)
    found = {name: usage.inventory for name, usage in usages.items()}
    return _reply_all(generation, found, (usage.updated_at for usage in usages.values()))


@routes(
    "POST",
    _ALL,
    Rule("resource_providers:inventories:create"),
    body=Object(NewInventory),
    replies={201: Object(OneInventory)},
    refusals={
        400: f"The class does not exist, or {_NO_CAPACITY}",
        **NO_PROVIDER,
        409: "`placement.concurrent_update`: the provider already has the class.",
    },
)
def create_inventory(uuid: str) -> Response:
    """Add an inventory of one class."""
    body = parse_body_for(uuid)
    name, inventory = body["resource_class"], _inventory(body)
    provider = service().database.write(
        inventories.create_one, uuid, name, inventory, at_least(Version.ZERO_CAPACITY)
    )
    response = replies.json(_shown(provider.generation, inventory), 201)
    return replies.located(response, f"/resource_providers/{provider.uuid}/inventories/{name}")


@routes(
    "PUT",
    _ALL,
    _UPDATE,
    body=Object(Inventories),
    replies={200: Object(ShownInventories)},
    refusals={
        400: f"A class does not exist, or {_NO_CAPACITY}",
        **NO_PROVIDER,
        409: f"{STALE} {_IN_USE}",
    },
)
def replace_inventories(uuid: str) -> Response:
    """Replace all of a provider's inventories.

    A class that is left out is removed, and a field that is left out takes its default. Capacity
    may be lowered below what is in use.
    """
    body = parse_body_for(uuid)
    wanted = inventories_in(body)
    provider = service().database.write(
        inventories.replace_all, uuid, body[GENERATION], wanted, at_least(Version.ZERO_CAPACITY)
    )
    return _reply_all(provider.generation, wanted)


@routes(
    "DELETE",
    _ALL,
    _DELETE,
    since=Version.DELETE_ALL_INVENTORIES,
    replies={204: None},
    refusals={**NO_PROVIDER, 409: _IN_USE},
)
def delete_inventories(uuid: str) -> Response:
    """Delete all of a provider's inventories."""
    service().database.write(inventories.delete_all, uuid)
    return replies.empty()


@routes(
    "GET",
    _ONE,
    Rule("resource_providers:inventories:show"),
    replies={200: Object(OneInventory)},
    refusals=_NO_INVENTORY,
)
def show_inventory(uuid: str, resource_class: str) -> Response:
    """Show an inventory of one class."""
    generation, usages = service().database.read_autocommit(inventories.of_provider, uuid)
    if resource_class not in usages:
        raise NotFound(f"No inventory of class {clipped(resource_class)} for {clipped(uuid)}.")
    usage = usages[resource_class]
    return replies.json(_shown(generation, usage.inventory), modified=[usage.updated_at])


@routes(
    "PUT",
    _ONE,
    _UPDATE,
    body=Object(InventoryUpdate),
    replies={200: Object(OneInventory)},
    refusals={
        400: f"The provider has no inventory of the class, or {_NO_CAPACITY}",
        404: "The provider or the class does not exist.",
        409: STALE,
    },
)
def update_inventory(uuid: str, resource_class: str) -> Response:
    """Replace an inventory of one class.

    A field that is left out takes its default.
    """
    body = parse_body_for(uuid)
    inventory, may_be_empty = _inventory(body), at_least(Version.ZERO_CAPACITY)
    provider = service().database.write(
        inventories.update_one, uuid, body[GENERATION], resource_class, inventory, may_be_empty
    )
    return replies.json(_shown(provider.generation, inventory))


@routes(
    "DELETE",
    _ONE,
    _DELETE,
    replies={204: None},
    refusals={**_NO_INVENTORY, 409: "`placement.concurrent_update`: it has allocations."},
)
def delete_inventory(uuid: str, resource_class: str) -> Response:
    """Delete an inventory of one class."""
    service().database.write(inventories.delete_one, uuid, resource_class)
    return replies.empty()


def _inventory(record: Mapping[str, Any]) -> Inventory:
    return Inventory(**{name: record[name] for name in Inventory._fields if name in record})


def _shown(generation: int, inventory: Inventory) -> dict[str, object]:
    return {**inventory._asdict(), GENERATION: generation}


def _reply_all(
    generation: int, found: Mapping[str, Inventory], modified: Iterable[float] = ()
) -> Response:
    shown = {name: inventory._asdict() for name, inventory in found.items()}
    return replies.json({GENERATION: generation, "inventories": shown}, modified=modified)
