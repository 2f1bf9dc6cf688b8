"""Traits, and the traits on a provider."""

from collections.abc import Callable, Iterable

from placement.api import replies
from placement.api.call import service
from placement.api.fields import Array, Object, Schema, Text
from placement.api.microversions import Version
from placement.api.parsing import parse_body, parse_query
from placement.api.replies import Response
from placement.api.routes import NoBody, Routes
from placement.api.rules import Rule
from placement.api.standard.common import (
    GENERATION,
    NO_PROVIDER,
    PROVIDER,
    STALE,
    generation_field,
    shown_generation,
)
from placement.errors import Invalid, clipped
from placement.model.names import LONGEST_NAME, is_valid_custom_name, standard_first
from placement.store.resources import traits
from placement.store.resources.vocabulary import TRAITS

routes = Routes(since=Version.TRAITS)

_ONE = "/traits/<name>"
_ON_PROVIDER = f"{PROVIDER}/traits"
_NO_TRAIT = {404: "No trait has this name."}


class TraitFilters(Schema):
    name = Text(stored=False, doc="`in:A,B` or `startswith:PREFIX`.")
    associated = Text(stored=False, doc="`true` for those on some provider, `false` for the rest.")


class ProviderTraits(Schema):
    traits = Array(Text(1, LONGEST_NAME), required=True, doc="All that it is to have.")
    resource_provider_generation = generation_field(required=True)


class TraitList(Schema):
    traits = Array(Text(), required=True, doc="Their names.")


class ShownTraits(TraitList):
    resource_provider_generation = shown_generation()


@routes(
    "GET",
    "/traits",
    Rule("traits:list"),
    query=Object(TraitFilters),
    replies={200: Object(TraitList)},
)
def list_traits() -> Response:
    """List traits."""
    filters = parse_query()
    matches, used = _name_filter(filters.get("name")), _associated(filters.get("associated"))
    found = [entry for entry in service().database.read(TRAITS.all, used) if matches(entry.name)]
    times = (entry.updated_at for entry in found)
    return replies.json({"traits": [entry.name for entry in found]}, modified=times)


@routes(
    "GET",
    _ONE,
    Rule("traits:show"),
    checks_accept=False,
    replies={204: NoBody(doc="It exists.")},
    refusals=_NO_TRAIT,
)
def show_trait(name: str) -> Response:
    """Check that a trait exists."""
    return replies.dated(
        replies.empty(), [service().database.read_autocommit(TRAITS.get, name).updated_at]
    )


@routes(
    "PUT",
    _ONE,
    Rule("traits:update"),
    replies={201: NoBody(doc="It was created."), 204: NoBody(doc="It existed.")},
    refusals={400: "The name is not `CUSTOM_` followed by capitals, digits and underscores."},
)
def put_trait(name: str) -> Response:
    """Create a custom trait unless it exists."""
    if not is_valid_custom_name(name):
        raise Invalid(
            "The trait is invalid. "
            f"A valid trait must be no longer than {LONGEST_NAME} characters, "
            'start with the prefix "CUSTOM_" and use following characters: "A"-"Z", "0"-"9" and "_"'
        )
    entry, created = service().database.write(TRAITS.put, name)
    response = replies.dated(replies.empty(201 if created else 204), [entry.updated_at])
    return replies.located(response, f"/traits/{name}")


@routes(
    "DELETE",
    _ONE,
    Rule("traits:delete"),
    replies={204: None},
    refusals={400: "It is a standard trait.", **_NO_TRAIT, 409: "A provider has it."},
)
def delete_trait(name: str) -> Response:
    """Delete a custom trait that no provider has."""
    service().database.write(TRAITS.delete, name)
    return replies.empty()


@routes(
    "GET",
    _ON_PROVIDER,
    Rule("resource_providers:traits:list"),
    replies={200: Object(ShownTraits)},
    refusals=NO_PROVIDER,
)
def list_provider_traits(uuid: str) -> Response:
    """List a provider's traits."""
    return _reply(*service().database.read_autocommit(traits.of_provider, uuid))


@routes(
    "PUT",
    _ON_PROVIDER,
    Rule("resource_providers:traits:update"),
    body=Object(ProviderTraits),
    replies={200: Object(ShownTraits)},
    refusals={400: "A trait does not exist.", **NO_PROVIDER, 409: STALE},
)
def replace_provider_traits(uuid: str) -> Response:
    """Replace all of a provider's traits.

    The provider's generation rises only if the set changes.
    """
    body = parse_body()
    database = service().database
    provider, found = database.write(traits.replace, uuid, body["traits"], body[GENERATION])
    return _reply(provider.generation, found, (each.updated_at for each in found.values()))


@routes(
    "DELETE",
    _ON_PROVIDER,
    Rule("resource_providers:traits:delete"),
    replies={204: None},
    refusals=NO_PROVIDER,
)
def delete_provider_traits(uuid: str) -> Response:
    """Remove all of a provider's traits."""
    service().database.write(traits.replace, uuid, ())
    return replies.empty()


def _reply(generation: int, names: Iterable[str], modified: Iterable[float]) -> Response:
    body = {"traits": standard_first(names), GENERATION: generation}
    return replies.json(body, modified=modified)


def _name_filter(value: str | None) -> Callable[[str], bool]:
    if value is not None and ":" not in value:
        raise Invalid(
            "Badly formatted name parameter. Expected name query string parameter in form: "
            f'?name=[in|startswith]:[name1,name2|prefix]. Got: "{clipped(value)}"'
        )
    operator, _, operand = (value or "").partition(":")
    if operator == "in":
        return set(operand.split(",")).__contains__
    return lambda name: operator != "startswith" or name.startswith(operand)


def _associated(value: str | None) -> bool | None:
    if value is None:
        return None
    if value.lower() not in ("true", "false"):
        raise Invalid('The query parameter "associated" only accepts "true" or "false"')
    return value.lower() == "true"
