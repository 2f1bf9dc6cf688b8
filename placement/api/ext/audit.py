"""Finding what has gone wrong. Nothing here writes."""

import time
from collections.abc import Mapping
from typing import Any

from flask import Response

from placement.api import replies
from placement.api.call import service
from placement.api.ext import common
from placement.api.ext.common import Page, PageQuery, ProviderName, QueryInteger
from placement.api.ext.consumers import ListedConsumer
from placement.api.ext.findings import Findings
from placement.api.fields import (
    Anything,
    Array,
    Boolean,
    Integer,
    Map,
    Number,
    Object,
    Schema,
    Text,
    Uuid,
)
from placement.api.parsing import parse_body, parse_query
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.model.audit import DEFAULT_MIN_AGE, AuditRequest, FindingKind, Omissions, Violation
from placement.model.candidates import ORDERS
from placement.model.errors import Invalid, missing_key
from placement.nova import doubts
from placement.nova.lists import read_lists
from placement.nova.records import Migration, NovaLists, Server
from placement.services.audit import audit
from placement.services.outgrown import Outgrown, outgrown_limit

routes = Routes()


class AuditQuery(PageQuery):
    host = Text(1, doc="Only findings on this provider's tree, and fixes that drop a part on it.")
    min_age = QueryInteger(
        0,
        load_default=DEFAULT_MIN_AGE,
        doc="Seconds after which a migration is old, and an unchanged leak gets a fix.",
    )


def _list_field(command: str) -> Text:
    return Text(stored=False, doc=f"What `openstack {command}` prints.")


class PrintedLists(Schema):
    servers = _list_field("server list --all-projects --long")
    deleted_servers = _list_field("server list --all-projects --deleted")
    migrations = _list_field("server migration list")
    hypervisors = _list_field("hypervisor list")


class LiveConsumers(Schema):
    live_consumers = Array(Uuid(), doc="Every consumer that should exist.")
    migrations = Array(
        Uuid(), doc="Nova's migrations, which are consumers too. Without it no leak gets a fix."
    )
    lists = Object(
        PrintedLists,
        doc="In place of those two: Nova's lists as text, in any format of the command, or one "
        "UUID a line. Hosts and statuses are compared too, where a list has their columns.",
    )
    allow_omitted = Boolean(doc="With `lists`: offer to free what they lack, despite `doubts`.")
    asked_ago = Number(
        0,
        10**6,
        doc="For a program that has paged through Nova's API for `lists`: the seconds since it "
        "began. What was written since is not compared, and no claim's member is a leak.",
    )


class AuditFix(Schema):
    description = Text(required=True)
    recommended = Boolean(required=True, doc="False if a person must choose among the fixes.")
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
    fixes = Array(Object(AuditFix), required=True, doc="Requests; send at most one.")
    provider = Object(ProviderName, required=True, allow_none=True, doc="The one at fault, if any.")
    resource_class = Text(required=True, allow_none=True)
    subject = Uuid(required=True, allow_none=True, doc="The consumer, even if it holds nothing.")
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
    doubts = Array(Text(), required=True, doc="The signs that a list is not whole, in sentences.")
    warnings = Array(Text(), required=True, doc="To be shown before a fix is made.")
    cell_down = Boolean(required=True, doc="One of Nova's cells is down, so nothing has a fix.")


@routes(
    "GET",
    "/ext/audit",
    ext_reading("audit"),
    query=Object(AuditQuery),
    replies={200: Object(AuditFindings)},
)
def show_audit() -> Response:
    """List over-commits, unreachable pools, old migrations and other trouble."""
    return _audited(None, allow_omitted=True)


@routes(
    "POST",
    "/ext/audit",
    ext_reading("audit"),
    query=Object(AuditQuery),
    body=Object(LiveConsumers),
    large_body=True,
    replies={200: Object(AuditFindingsWithLeaks)},
)
def audit_against_live_consumers() -> Response:
    """List trouble, and where the books differ from Nova's lists or from the live consumers.

    It changes nothing. For the next page, post the same body to `next`.
    """
    received, body = time.time(), parse_body()
    if "lists" not in body:
        # A program that sends bare UUIDs weighs the doubts itself.
        return _audited(_bare_lists(body), allow_omitted=True)
    if body.keys() & {"live_consumers", "migrations"}:
        raise Invalid("Give 'lists', or 'live_consumers' and 'migrations', and not both.")
    asked_at = received - body["asked_ago"] if "asked_ago" in body else None
    return _audited(read_lists(body["lists"], asked_at), body.get("allow_omitted", False))


def _bare_lists(body: Mapping[str, Any]) -> NovaLists:
    if "live_consumers" not in body:
        raise Invalid(f"Give 'lists', or else {missing_key('live_consumers')}")
    servers = {uuid: Server(uuid) for uuid in body["live_consumers"]}
    if "migrations" not in body:
        return NovaLists(servers)
    return NovaLists(servers, {uuid: Migration(uuid) for uuid in body["migrations"]})


def _audited(lists: NovaLists | None, allow_omitted: bool) -> Response:
    query = parse_query()
    host = common.provider_called(query.get("host"))
    audit_request = AuditRequest(query["min_age"], host.root_uuid if host else None)
    if lists:
        audit_request = lists.added_to(audit_request)
    after = _suspect(query["marker"]) if "marker" in query else None
    database, mirror = service().database, service().mirror
    report = audit(
        database,
        mirror,
        audit_request,
        after,
        query["limit"] + 1,
        lists,
        None if host else _outgrown(),
    )
    page, following = common.paged(report.page, query["limit"], _marker)
    trust = _shown_trust(lists, report.omissions) if lists else {}
    findings = Findings(audit_request, report, bool(trust.get("doubts")) and not allow_omitted)
    shown = list(map(findings.shown, page))
    return replies.json(
        {
            "findings": [each | {"fixes": []} for each in shown]
            if trust.get("cell_down")
            else shown,
            "total": report.counts.total(),
            "counts": {trouble.code: count for trouble, count in report.counts.items()},
            "next": following,
            **trust,
        }
    )


def _outgrown() -> Outgrown | None:
    """A limit hides the same hosts every time only if searches keep the oldest."""
    options = service().conf.placement
    if ORDERS[options.candidate_order] or options.randomize_allocation_candidates:
        return None
    cap = options.max_allocation_candidates
    return outgrown_limit(service().database, service().mirror, service().limits, cap)


def _shown_trust(lists: NovaLists, omissions: Omissions | None) -> dict[str, object]:
    return {
        "omitted_projects": omissions.projects if omissions else [],
        "omitted_consumer_types": omissions.consumer_types if omissions else [],
        "doubts": list(doubts.doubts(lists, omissions)),
        "warnings": list(doubts.warnings(lists, omissions)),
        "cell_down": lists.has_cell_down,
    }


def _marker(violation: Violation) -> str:
    return ":".join([violation.kind.code, *violation[1:]])


def _suspect(marker: str) -> Violation:
    code, *subject = marker.split(":")
    if code.upper() not in FindingKind.__members__ or len(subject) != len(Violation._fields) - 1:
        raise common.bad_marker(marker)
    return Violation(FindingKind[code.upper()], *subject)
