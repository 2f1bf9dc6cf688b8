"""Finding what has gone wrong. Nothing here writes."""

import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import orjson

from placement.api import replies
from placement.api.call import service
from placement.api.ext import common
from placement.api.ext.common import Page, PageQuery, ProviderName, QueryInteger
from placement.api.ext.usage.consumers import ListedConsumer
from placement.api.ext.watching.findings import Findings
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
from placement.api.replies import Response
from placement.api.routes import Routes
from placement.api.rules import ext_reading
from placement.errors import Invalid, missing_key
from placement.model.audit import DEFAULT_MIN_AGE, AuditRequest, Check, FindingKind, Violation
from placement.model.candidates import ORDERS, VARIED
from placement.model.inventory import MAX_AMOUNT
from placement.nova.lists import NovaLists, read_lists
from placement.nova.records import DEFAULT_SEARCH
from placement.services.audit import Outgrown, audit, outgrown_limit

routes = Routes()

# Each page takes a whole audit, so pages are longer than those of other lists.
_LONGEST_PAGE, _PAGE_BYTES = 20_000, 32 * 2**20


class AuditQuery(PageQuery):
    limit = QueryInteger(1, _LONGEST_PAGE, load_default=common.DEFAULT_PAGE, doc="Items in a page.")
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


def _word(doc: str) -> Text:
    return Text(0, 1000, doc=doc)


class ServerRecord(Schema):
    uuid = Uuid(required=True)
    status = _word("As Nova shows it, such as `ACTIVE` or `DELETED`.")
    task_state = _word("A server that has one is not compared.")
    host = _word("That of its compute service. Empty if it has none.")
    node = _word("Its hypervisor's name.")
    project_id = _word("With `user_id`, the owner of an allocation that has to be made.")
    user_id = _word("")
    resources = Map(Integer(1, MAX_AMOUNT), doc="What its flavor asks for, by class.")
    root_gb = Integer(
        0, MAX_AMOUNT, doc="The disk that it does not take if it boots from a volume."
    )
    is_plain = Boolean(
        doc="Whether `resources` is all that it needs, from any of its host's providers."
    )


class MigrationRecord(Schema):
    uuid = Uuid(required=True)
    status = _word("As Nova shows it, such as `completed`.")
    server = Uuid()


class ListedRecords(Schema):
    servers = Array(Object(ServerRecord), doc="With those that are known to be deleted.")
    migrations = Array(Object(MigrationRecord))
    hypervisors = Array(_word(""), doc="Their names or UUIDs.")
    unmapped_hosts = Array(
        _word(""),
        doc="The hosts of compute services with no hypervisor. Without it no host is removed.",
    )
    unreachable_hosts = Array(_word(""), doc="The hosts whose cell is down.")


class AuditLists(Schema):
    """Give one of `lists`, `records` and `live_consumers`."""

    lists = Object(
        PrintedLists,
        doc="Nova's lists as text, in any format of the command, or one UUID a line. Hosts and "
        "statuses are compared too, where a list has their columns.",
    )
    records = Object(ListedRecords, doc="In place of `lists`: the same, as a program has them.")
    live_consumers = Array(Uuid(), doc="In place of `lists`: every consumer that should exist.")
    migrations = Array(
        Uuid(),
        doc="With `live_consumers`: those that are migrations. Without it no leak gets a fix.",
    )
    allow_omitted = Boolean(
        doc="The lists are whole. Without it, a consumer gets no fix for being in none of them."
    )
    asked_ago = Number(
        0,
        10**6,
        doc="For a program that has paged through Nova's API: the seconds since it began. What "
        "was written since is not compared, and no claim's member is reported as a leak.",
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
    claim = Uuid(doc="For `unfinished_move` and `broken_promise`.")
    subject = Uuid(required=True, allow_none=True, doc="The consumer, even if it holds nothing.")
    name = Text(required=True, allow_none=True, doc="The consumer's, if it is a server of Nova's.")
    consumer = Object(ListedConsumer, required=True, allow_none=True)


class AuditSkippedCheck(Schema):
    check = Text(choices=[check.value for check in Check], required=True)
    message = Text(required=True, doc="What was not looked at, and why.")


class AuditFindings(Page):
    findings = Array(Object(AuditFinding), required=True)
    total = Integer(required=True, doc="How many there are, on all pages.")
    counts = Map(Integer(), required=True, doc="The same, by code.")
    promised_claims = Integer(required=True, doc="The bookings and reservations that have room.")
    promised_until = common.Time(required=True, allow_none=True, doc="When the last of them ends.")
    unchecked = Array(
        Object(AuditSkippedCheck), required=True, doc="Where having no finding proves nothing."
    )


class AuditFindingsWithLeaks(AuditFindings):
    omitted = Integer(required=True, doc="How many more would get a fix with `allow_omitted`.")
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
    return _audited(None, allow_omitted=False)


@routes(
    "POST",
    "/ext/audit",
    ext_reading("audit"),
    query=Object(AuditQuery),
    body=Object(AuditLists),
    large_body=True,
    replies={200: Object(AuditFindingsWithLeaks)},
)
def audit_against_live_consumers() -> Response:
    """List trouble, and where the books differ from Nova's lists or from the live consumers.

    It changes nothing. For the next page, post the same body to `next`.
    """
    received, body = time.time(), parse_body()
    lists = _given_lists(body)
    if "asked_ago" in body:
        lists = lists._replace(asked_at=received - body["asked_ago"])
    return _audited(lists, body.get("allow_omitted", False))


def _given_lists(body: Mapping[str, Any]) -> NovaLists:
    forms = [{"lists"}, {"records"}, {"live_consumers", "migrations"}]
    if sum(not form.isdisjoint(body) for form in forms) > 1:
        raise Invalid(
            "Give only one of 'lists', 'records', and 'live_consumers' with 'migrations'."
        )
    if "lists" in body:
        return read_lists(body["lists"])
    if "records" in body:
        return NovaLists.from_records(body["records"])
    if "live_consumers" not in body:
        raise Invalid(f"Give 'lists' or 'records', or else {missing_key('live_consumers')}")
    names = {"live_consumers": "servers", "migrations": "migrations"}
    return NovaLists.from_records(
        {name: [{"uuid": uuid} for uuid in body[key]] for key, name in names.items() if key in body}
    )


def _audited(lists: NovaLists | None, allow_omitted: bool) -> Response:
    query = parse_query()
    host = common.provider_called(query.get("host"))
    audit_request = AuditRequest(query["min_age"], host.root_uuid if host else None, allow_omitted)
    after = _violation_at(query["marker"]) if "marker" in query else None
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
    shown = map(Findings(audit_request, report).shown, report.page[: query["limit"]])
    findings, comparison = list(_until_full(shown)), report.comparison
    _, following = common.paged(report.page, len(findings), _marker)
    cell_down = lists is not None and lists.has_cell_down
    return replies.shown(
        comparison,
        findings=[each | {"fixes": []} for each in findings] if cell_down else findings,
        total=report.counts.total(),
        counts={kind.code: count for kind, count in report.counts.items()},
        unchecked=comparison.skipped,
        cell_down=cell_down,
        promised_claims=report.promised_claims,
        promised_until=report.promised_until,
        next=following,
    )


def _until_full(findings: Iterable[dict[str, object]]) -> Iterator[dict[str, object]]:
    size = 0
    for finding in findings:
        yield finding
        size += len(orjson.dumps(finding, default=repr))
        if size >= _PAGE_BYTES:
            return


def _outgrown() -> Outgrown | None:
    """With another order, the operator has said which hosts a limit is to keep."""
    options = service().conf.placement
    if ORDERS[options.candidate_order] or options.randomize_allocation_candidates:
        return None
    cap, varied = options.max_allocation_candidates, options.candidate_order == VARIED
    return outgrown_limit(
        service().database, service().mirror, service().limits, cap, DEFAULT_SEARCH, varied
    )


def _marker(violation: Violation) -> str:
    return ":".join([violation.kind.code, *violation[1:]])


def _violation_at(marker: str) -> Violation:
    code, *subject = marker.split(":")
    if code.upper() not in FindingKind.__members__ or len(subject) != len(Violation._fields) - 1:
        raise common.bad_marker(marker)
    return Violation(FindingKind[code.upper()], *subject)
