"""Projects' quotas."""

from placement.api import replies, targets
from placement.api.call import service
from placement.api.ext.common import Page, PageQuery, paged
from placement.api.fields import Array, Boolean, Integer, Map, Object, Schema, Text
from placement.api.parsing import parse_body, parse_query, validate
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import OWN_TEAM, ext_reading, ext_writing
from placement.model.inventory import MAX_AMOUNT, MAX_STORED_CAPACITY
from placement.model.names import LONGEST_NAME
from placement.store.usage import quotas

routes = Routes()

_ONE = "/ext/quotas/<path:project_id>"
_PROJECT_ID = Text(1, LONGEST_NAME)
_UNKNOWN = "`placement.quota.not_found`: the project has no quota."


class QuotaRequest(Schema):
    resources = Map(
        Integer(0, MAX_STORED_CAPACITY),
        keys=Text(1, LONGEST_NAME),
        required=True,
        doc="The most of each resource class. A class that is not here has no limit.",
        read=lambda quota: dict(sorted(quota.limits.items())),
    )
    max_priority = Integer(
        0,
        MAX_AMOUNT,
        allow_none=True,
        load_default=None,
        doc="The highest priority of the project's claims. With null, that is 0 for a team's "
        "token, and an admin may give any.",
    )


class QuotaReply(QuotaRequest):
    project_id = Text(required=True, doc="`*` stands for each project without a quota of its own.")
    max_priority = Integer(required=True, allow_none=True)
    is_default = Boolean(required=True, doc="The project has none of its own, so that of `*`.")
    used = Map(
        Integer(),
        required=True,
        doc="What the project holds of each class that has a limit, by whichever route. A "
        "consumer that a claim is moving counts once, at the larger of its two sizes.",
        read=lambda quota: {name: quota.used.get(name, 0) for name in sorted(quota.limits)},
    )


class QuotasQuery(PageQuery):
    project_id = Text(1, LONGEST_NAME)


class QuotaList(Page):
    quotas = Array(Object(QuotaReply), required=True, doc="By project.")


@routes(
    "GET",
    "/ext/quotas",
    ext_reading("quotas:list").or_for(OWN_TEAM),
    target=targets.listed,
    query=Object(QuotasQuery),
    replies={200: Object(QuotaList)},
)
def list_quotas() -> Response:
    """List the quotas, each with its project's usage."""
    query = parse_query()
    found = service().database.read(
        quotas.page, query["limit"] + 1, query.get("marker"), query.get("project_id")
    )
    page, following = paged(found, query["limit"], lambda quota: quota.project_id)
    return replies.shown(quotas=page, next=following)


@routes(
    "GET",
    _ONE,
    ext_reading("quotas:show").or_for(OWN_TEAM),
    target=targets.in_path,
    replies={200: Object(QuotaReply)},
    refusals={404: _UNKNOWN},
)
def show_quota(project_id: str) -> Response:
    """Show a project's quota and its usage."""
    return replies.shown(service().database.read(quotas.get, _checked(project_id)))


@routes(
    "PUT",
    _ONE,
    ext_writing("quotas:update"),
    target=targets.in_path,
    body=Object(QuotaRequest),
    replies={200: Object(QuotaReply)},
    refusals={400: "A resource class does not exist."},
)
def set_quota(project_id: str) -> Response:
    """Replace all of a project's limits.

    Only claims are refused for a quota, and only for the classes that they add. A limit below
    the project's usage frees nothing.
    """
    body, project_id = parse_body(), _checked(project_id)
    quota = service().database.write(
        quotas.put, project_id, body["resources"], body["max_priority"]
    )
    return replies.shown(quota)


@routes(
    "DELETE",
    _ONE,
    ext_writing("quotas:delete"),
    target=targets.in_path,
    replies={204: None},
    refusals={404: _UNKNOWN},
)
def delete_quota(project_id: str) -> Response:
    """Remove a project's own quota. That of `*` then applies, if there is one."""
    service().database.write(quotas.delete, _checked(project_id))
    return replies.empty()


def _checked(project_id: str) -> str:
    return str(validate(_PROJECT_ID, project_id, "The project id is not valid"))
