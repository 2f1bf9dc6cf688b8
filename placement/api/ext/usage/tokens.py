"""Tokens for teams and programs, which work with or without Keystone."""

from placement.api import replies
from placement.api.call import service
from placement.api.ext.common import Page, PageQuery, Time, paged
from placement.api.fields import Array, Object, Schema, Text
from placement.api.parsing import parse_body, parse_query
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ADMIN_ONLY, Rule
from placement.errors import Invalid
from placement.model.names import LONGEST_NAME, TOKEN_PREFIX, Role
from placement.store import tokens
from placement.store.usage import quotas

routes = Routes()

_LONGEST_TOKEN_NAME = 200


class TokenRequest(Schema):
    name = Text(
        1,
        _LONGEST_TOKEN_NAME,
        pattern=r"^[A-Za-z0-9][A-Za-z0-9._@-]*$",
        required=True,
        doc="The history shows its writes as those of the user `token:NAME`.",
    )
    project_id = Text(
        1, LONGEST_NAME, allow_none=True, load_default=None, doc=f"Required for `{Role.TEAM}`."
    )
    roles = Array(
        Text(choices=[role.value for role in Role]), 1, len(Role), unique=True, required=True
    )


class TokenReply(TokenRequest):
    project_id = Text(required=True, allow_none=True)
    created_at = Time(required=True)


class NewTokenReply(TokenReply):
    token = Text(required=True, doc="For `X-Auth-Token`. It is never shown again.")


class TokenList(Page):
    tokens = Array(Object(TokenReply), required=True, doc="By name.")


@routes(
    "GET",
    "/ext/tokens",
    Rule("ext:tokens:list", ADMIN_ONLY),
    query=Object(PageQuery),
    replies={200: Object(TokenList)},
)
def list_tokens() -> Response:
    """List the tokens, without their secrets."""
    query = parse_query()
    found = service().database.read(tokens.page, query["limit"] + 1, query.get("marker", ""))
    page, following = paged(found, query["limit"], lambda token: token.name)
    return replies.shown(tokens=page, next=following)


@routes(
    "POST",
    "/ext/tokens",
    Rule("ext:tokens:create", ADMIN_ONLY),
    body=Object(TokenRequest),
    replies={201: Object(NewTokenReply)},
    refusals={409: "`placement.token.exists`: the name is taken."},
)
def create_token() -> Response:
    """Make a token. It is valid on every API host until it is deleted."""
    body = parse_body()
    name, project_id, roles = _checked(body["name"]), body["project_id"], body["roles"]
    if Role.TEAM in roles and project_id is None:
        raise Invalid(f"project_id: the role {Role.TEAM} needs one.")
    if project_id == quotas.EVERY_PROJECT:
        raise Invalid(f"project_id: {project_id} is no project, but the name of the default quota.")
    token, secret = service().database.write(tokens.create, name, project_id, roles)
    response = replies.shown(token, 201, token=secret)
    response.headers["Cache-Control"] = "no-store"
    return response


@routes(
    "DELETE",
    "/ext/tokens/<name>",
    Rule("ext:tokens:delete", ADMIN_ONLY),
    replies={204: None},
    refusals={404: "`placement.token.not_found`"},
)
def delete_token(name: str) -> Response:
    """Revoke a token, at once and on every API host. What it has claimed stays."""
    service().database.write(tokens.delete, _checked(name))
    return replies.empty()


def _checked(name: str) -> str:
    if name.startswith(TOKEN_PREFIX):
        raise Invalid(f"name: what starts with {TOKEN_PREFIX} is a token itself, and not its name.")
    return name
