"""The owners of what a request about claims or consumers names, and what they may ask for."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from placement.api.call import current_call, service
from placement.api.parsing import parse_body
from placement.api.rules import EXT_ANY_PRIORITY, EXT_OPERATE
from placement.api.targets import Owner
from placement.errors import Forbidden, quoted
from placement.model.claim import Claim, Kind
from placement.model.names import DISABLED_TRAIT, canonical_uuid
from placement.model.queries.query import Query
from placement.store.claims import promises, records
from placement.store.usage import consumers, quotas


def of_claim(uuid: str) -> Iterator[Owner]:
    """The claim in the path."""
    claim, operation = service().database.read(records.get, uuid), current_call.get().operation
    if operation and operation.method != "GET" and claim.kind is Kind.MOVE:
        _expect_operator()
    return _of_claim(claim)


def of_wanted_claim(uuid: str) -> Iterator[Owner]:
    """Whom it is for, whose consumers it moves, and the claims that it draws on or repeats."""
    body = parse_body()
    if "project_id" in body:
        yield Owner(body["project_id"], body.get("user_id"))
    movers = [each["consumer"] for each in body["members"] if "migration" in each]
    yield from _of_consumers(movers)
    booked = service().database.read(promises.of_members, movers) if movers else ()
    yield from _of_claims(*{span.rank.claim for span in booked})
    yield from _of_claims(canonical_uuid(uuid), body.get("from_claim"))


def of_consumers_in_body() -> Iterator[Owner]:
    """They, and the owners of the groups that they are to join."""
    given = parse_body()["consumers"]
    yield from _of_consumers(given)
    groups = (rules.get("group") or {} for rules in given.values())
    yield from {Owner(group["project_id"]) for group in groups if "project_id" in group}


def expect_permitted_claim(body: Mapping[str, Any]) -> None:
    if body.get("name") or any("migration" in m or "reserve" in m for m in body["members"]):
        _expect_operator()
    if (priority := body.get("priority") or 0) > 0:
        movers = [each["consumer"] for each in body["members"] if "migration" in each]
        projects = {body.get("project_id"), *(each.project_id for each in _of_consumers(movers))}
        _expect_priorities(dict.fromkeys(filter(None, projects), priority))


def expect_permitted_queries(queries: Iterable[Query]) -> None:
    """To require the trait of a disabled host opens such hosts, which is for their operators."""
    if any(DISABLED_TRAIT in query.required_traits for query in queries):
        _expect_operator()


def expect_permitted_priorities(rules: Mapping[str, Mapping[str, Any]]) -> None:
    """`rules` are by consumer."""
    raised = [uuid for uuid, given in rules.items() if (given.get("priority") or 0) > 0]
    highest: dict[str, int] = {}
    for uuid, found in (service().database.read(consumers.find, raised) if raised else {}).items():
        highest[found.project_id] = max(highest.get(found.project_id, 0), rules[uuid]["priority"])
    _expect_priorities(highest)


def _expect_operator() -> None:
    service().policy.authorize(EXT_OPERATE, current_call.get().caller)


def _expect_priorities(by_project: Mapping[str, int]) -> None:
    for project_id, priority in by_project.items():
        most = service().database.read_autocommit(quotas.max_priority, project_id)
        if most is None and service().policy.allows(
            EXT_ANY_PRIORITY, current_call.get().caller, {}
        ):
            continue
        if priority > (most := most or 0):
            detail = (
                f"priority: {priority} is above the {most} that the project {quoted(project_id)} "
                "may have. An admin can raise that with `placement quota set --max-priority`."
            )
            raise Forbidden(detail, "quota.priority_too_high", max_priority=most)


def _of_claims(*uuids: str | None) -> Iterator[Owner]:
    for claim in service().database.read(records.find, list(filter(None, uuids))).values():
        yield from _of_claim(claim)


def _of_claim(claim: Claim) -> Iterator[Owner]:
    """A move of several projects' consumers has no project, so no project's members reach it."""
    yield Owner(claim.project_id, claim.user_id)
    if claim.kind is Kind.MOVE:
        yield from _of_consumers(service().database.read(records.moves, [claim.uuid])[claim.uuid])


def _of_consumers(uuids: Collection[str]) -> Iterator[Owner]:
    found = service().database.read(consumers.find, list(uuids)) if uuids else {}
    return (Owner(consumer.project_id, consumer.user_id) for consumer in found.values())
