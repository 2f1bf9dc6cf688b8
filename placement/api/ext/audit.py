"""Finding what has gone wrong. Nothing here writes."""

from collections.abc import Mapping
from typing import Any

from flask import Response

from placement.api import replies
from placement.api.call import service
from placement.api.ext import common
from placement.api.ext.common import Page, PageQuery, ProviderName, QueryInteger
from placement.api.ext.consumers import ListedConsumer
from placement.api.ext.findings import Findings
from placement.api.fields import Anything, Array, Integer, Map, Object, Schema, Text, Uuid
from placement.api.parsing import parse_body, parse_query
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.model.audit import AuditRequest, FindingKind, Violation
from placement.services.audit import audit

routes = Routes()


class AuditQuery(PageQuery):
    host = Text(1, doc="Only findings on this provider's tree, and fixes that drop a part on it.")
    min_age = QueryInteger(
        0,
        load_default=86_400,
        doc="Seconds after which a migration is old, and an unchanged leak gets a fix.",
    )


class LiveConsumers(Schema):
    live_consumers = Array(Uuid(), required=True, doc="Every consumer that should exist.")
    migrations = Array(
        Uuid(), doc="Nova's migrations, which are consumers too. Without it no leak gets a fix."
    )


class AuditFix(Schema):
    description = Text(required=True)
    host = Object(ProviderName, doc="The host whose part it drops, if it drops only a part.")
    method = Text(required=True)
    path = Text(required=True, doc="Below the service's root.")
    microversion = Text(required=True)
    body = Anything(required=True, doc="It carries the generation that the audit saw.")


class AuditFinding(Schema):
    code = Text(
        choices=[trouble.code for trouble in FindingKind], required=True, doc="The kind of trouble."
    )
    message = Text(required=True, doc="What is wrong, for a person.")
    remedy = Text(required=True, doc="What to do about it, for a person.")
    fixes = Array(Object(AuditFix), required=True, doc="Standard requests; send at most one.")
    provider = Object(ProviderName, required=True, allow_none=True, doc="The one at fault, if any.")
    resource_class = Text(required=True, allow_none=True)
    consumer = Object(ListedConsumer, required=True, allow_none=True)


class AuditFindings(Page):
    findings = Array(Object(AuditFinding), required=True)
    total = Integer(required=True, doc="How many there are, on all pages.")
    counts = Map(Integer(), required=True, doc="The same, by code.")


class AuditFindingsWithLeaks(AuditFindings):
    omitted_projects = Array(
        Text(), required=True, doc="Projects with leaks, of which `live_consumers` has nothing."
    )
    omitted_consumer_types = Array(Text(), required=True, doc="Likewise for types.")


@routes(
    "GET",
    "/ext/audit",
    ext_reading("audit"),
    query=Object(AuditQuery),
    replies={200: Object(AuditFindings)},
)
def show_audit() -> Response:
    """List over-commits, unreachable pools, old migrations and other trouble."""
    return _audited({})


@routes(
    "POST",
    "/ext/audit",
    ext_reading("audit"),
    query=Object(AuditQuery),
    body=Object(LiveConsumers),
    replies={200: Object(AuditFindingsWithLeaks)},
)
def audit_against_live_consumers() -> Response:
    """List trouble, and every consumer that is not among the live ones.

    It changes nothing. For the next page, post the same body to `next`.
    """
    return _audited(parse_body())


def _audited(lists: Mapping[str, Any]) -> Response:
    query = parse_query()
    host = common.provider_called(query.get("host"))
    sets = {name: frozenset(uuids) for name, uuids in lists.items()}
    audit_request = AuditRequest(query["min_age"], host.root_uuid if host else None, **sets)
    after = _suspect(query["marker"]) if "marker" in query else None
    report = audit(service().database, service().mirror, audit_request, after, query["limit"] + 1)
    page, following = common.paged(report.page, query["limit"], _marker)
    reply = {
        "findings": list(map(Findings(audit_request, report).shown, page)),
        "total": report.counts.total(),
        "counts": {trouble.code: count for trouble, count in report.counts.items()},
        "next": following,
    }
    if report.omissions:
        reply["omitted_projects"], reply["omitted_consumer_types"] = report.omissions
    return replies.json(reply)


def _marker(violation: Violation) -> str:
    return ":".join([violation.kind.code, *violation[1:]])


def _suspect(marker: str) -> Violation:
    code, *subject = marker.split(":")
    if code.upper() not in FindingKind.__members__ or len(subject) != len(Violation._fields) - 1:
        raise common.bad_marker(marker)
    return Violation(FindingKind[code.upper()], *subject)
