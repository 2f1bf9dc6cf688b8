"""Sums of allocations."""

from collections import Counter
from collections.abc import Collection

from werkzeug import Request

from placement.api import replies
from placement.api.call import at_least, environ, service
from placement.api.fields import Changing, Integer, Map, Object, Schema, Text
from placement.api.microversions import Version
from placement.api.parsing import parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import PROJECT_READER_TOO, Rule
from placement.api.standard.common import (
    GENERATION,
    NO_PROVIDER,
    PROVIDER,
    shown_amounts,
    shown_generation,
)
from placement.api.targets import Owner
from placement.model.consumer import UNKNOWN_TYPE
from placement.model.names import LONGEST_NAME
from placement.store.resources import inventories
from placement.store.usage import usage_totals
from placement.store.usage.usage_totals import Usage

routes = Routes()

_ALL_TYPES = "all"


class UsageFilters(Schema):
    project_id = Text(
        1, LONGEST_NAME, stored=False, required=True, doc="The project that owns the consumers."
    )
    user_id = Text(1, LONGEST_NAME, stored=False, doc="Only the consumers of this user.")
    consumer_type = Text(
        1,
        LONGEST_NAME,
        pattern=f"^([A-Z0-9_]+|{_ALL_TYPES}|{UNKNOWN_TYPE})$",
        since=Version.CONSUMER_TYPES,
        doc="One type, `unknown` for consumers without one, or `all` for one sum of them all.",
    )


class ProviderUsages(Schema):
    resource_provider_generation = shown_generation()
    usages = shown_amounts("Amounts, for each class of its inventories.")


class ProjectUsages(Schema):
    usages = Changing(
        {
            Version.FIRST: shown_amounts(),
            Version.CONSUMER_TYPES: Map(
                Map(Integer()),
                doc="By consumer type: amounts by resource class, and `consumer_count`.",
            ),
        },
        required=True,
    )


@routes(
    "GET",
    f"{PROVIDER}/usages",
    Rule("resource_providers:usages"),
    replies={200: Object(ProviderUsages)},
    refusals=NO_PROVIDER,
)
def show_provider_usages(uuid: str) -> Response:
    """Show how much of each of a provider's inventories is in use."""
    generation, usages = service().database.read_autocommit(inventories.of_provider, uuid)
    used = {name: usage.used for name, usage in usages.items()}
    return replies.json({GENERATION: generation, "usages": used})


def _project_asked_about() -> list[Owner]:
    projects = Request(environ()).args.getlist("project_id")
    return [Owner(projects[-1] if projects else None)]


@routes(
    "GET",
    "/usages",
    Rule("usages", PROJECT_READER_TOO),
    since=Version.PROJECT_USAGES,
    query=Object(UsageFilters),
    target=_project_asked_about,
    replies={200: Object(ProjectUsages)},
)
def show_project_usages() -> Response:
    """Show what a project, or one of its users, holds.

    Classes and types of which nothing is held are left out. Policy is checked against the project
    that is asked about.
    """
    filters = parse_query()
    found = service().database.read(
        usage_totals.by_consumer_type, filters["project_id"], filters.get("user_id")
    )
    if not at_least(Version.CONSUMER_TYPES):
        return replies.json({"usages": _sum(found.values()).resources})
    wanted = filters.get("consumer_type")
    by_type = {kind or UNKNOWN_TYPE: usage for kind, usage in found.items()}
    if wanted == _ALL_TYPES and found:
        by_type = {_ALL_TYPES: _sum(found.values())}
    shown = {
        kind: {**usage.resources, "consumer_count": usage.consumer_count}
        for kind, usage in by_type.items()
        if wanted in (None, kind)
    }
    return replies.json({"usages": shown})


def _sum(parts: Collection[Usage]) -> Usage:
    resources = sum((Counter(part.resources) for part in parts), Counter[str]())
    return Usage(sum(part.consumer_count for part in parts), dict(resources))
