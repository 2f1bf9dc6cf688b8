"""Whose data a request is about, which a rule such as `project_id:%(project_id)s` is checked on.

A route under `/ext` says so with `target=`. One that does not belongs to no project, and such a
term lets nobody in. The standard routes keep OpenStack Placement's target, the caller's own.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

from placement.api.call import current_call
from placement.api.parsing import query_pairs
from placement.api.routes import Operation
from placement.errors import Forbidden, PlacementError, quoted


@dataclass(frozen=True, slots=True)
class Owner:
    project_id: str | None = None
    user_id: str | None = None


def authorize(operation: Operation, variables: Mapping[str, str]) -> None:
    """The caller must pass the route's rule for every owner that the request concerns."""
    call, rule = current_call.get(), operation.rule
    if rule is None:
        return
    policy, caller = call.service.policy, call.caller
    if operation.target is None or not policy.depends_on_target(rule, caller):
        policy.authorize(rule, caller, {} if operation.target else None)
        return
    own = Owner(caller.project_id, caller.user_id)
    try:
        owners = set(operation.target(**variables))
    except PlacementError:
        # A caller without rights gets 403 for a bad body or a missing object too.
        policy.authorize(rule, caller, _target(own))
        raise
    for owner in owners or [own]:
        try:
            policy.authorize(rule, caller, _target(owner))
        except Forbidden:
            if owner.project_id == own.project_id or not policy.allows(rule, caller, _target(own)):
                raise
            raise Forbidden(
                f"Policy does not allow {rule.name} to be performed outside this token's own "
                f"project, {quoted(own.project_id or '')}."
            ) from None


def in_path(project_id: str) -> Iterable[Owner]:
    """For a route whose path has a variable `project_id`."""
    return [Owner(project_id)]


def listed() -> Iterable[Owner]:
    """For a list whose handler obeys the `project_id` that `parse_query` gives it.

    A list that names no project is of the caller's own, unless the caller may see any project's.
    """
    call, asked = current_call.get(), dict(query_pairs())
    assert call.operation
    assert call.operation.rule
    owner = Owner(asked.get("project_id"), asked.get("user_id"))
    if "project_id" in asked or call.service.policy.allows(
        call.operation.rule, call.caller, _target(owner)
    ):
        return [owner]
    call.implied_project = call.caller.project_id
    return [Owner(call.implied_project, owner.user_id)]


def _target(owner: Owner) -> dict[str, str]:
    """oslo.policy compares as text, so a None that was left in would equal the caller's None."""
    return {key: value for key, value in asdict(owner).items() if value}
