"""What is offered beyond the standard API, and what of it the caller may use."""

from placement.api import catalog, replies
from placement.api.call import current_call
from placement.api.fields import Array, Object, Schema, Text
from placement.api.replies import Response
from placement.api.routes import Operation, Routes
from placement.api.rules import ANY_TEAM, ext_reading

routes = Routes()


def _access(operation: Operation) -> str:
    call, rule = current_call.get(), operation.rule
    policy, caller = call.service.policy, call.caller
    if rule is None or policy.allows(rule, caller, {}):
        return "all"
    owner = {"project_id": caller.project_id, "user_id": caller.user_id}
    own = {key: value for key, value in owner.items() if value}
    return "own_project" if operation.target and policy.allows(rule, caller, own) else "none"


class Offer(Schema):
    method = Text(required=True)
    path = Text(required=True, read=lambda operation: replies.link(operation.path_template))
    summary = Text(required=True)
    access = Text(
        choices=("all", "own_project", "none"),
        required=True,
        read=_access,
        doc="Whose data policy lets the caller's token use it for.",
    )


class Offers(Schema):
    routes = Array(Object(Offer), required=True)
    project_id = Text(required=True, allow_none=True, doc="That of the caller's token.")


@routes("GET", "/ext", ext_reading("list").or_for(ANY_TEAM), replies={200: Object(Offers)})
def list_extensions() -> Response:
    """List the routes beyond the standard API, and which of them the caller may use."""
    offered = [each for each in catalog.operations() if each.path.startswith("/ext/")]
    return replies.shown(routes=offered, project_id=current_call.get().caller.project_id)
