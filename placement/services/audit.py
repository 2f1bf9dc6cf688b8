"""An audit: violations from the index and the database, with the evidence for a page of them."""

import bisect
from collections import Counter
from typing import NamedTuple

from placement import engine
from placement.model.audit import AuditRequest, FindingKind, Omissions, Violation
from placement.model.provider import ProviderState
from placement.services.mirror import Mirror
from placement.store import audit as in_database
from placement.store import consumer_lists, states
from placement.store.consumer_lists import ConsumerPage
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction


class Report(NamedTuple):
    counts: Counter[FindingKind]
    omissions: Omissions | None
    page: list[Violation]
    roll: ConsumerPage
    """The page's consumers."""
    providers: dict[str, ProviderState]
    """By UUID: those that the page's findings describe."""
    pending_claims: set[str]


def audit(
    database: Database,
    mirror: Mirror,
    audit_request: AuditRequest,
    after: Violation | None,
    length: int,
) -> Report:
    with mirror.current() as index:
        found = engine.find_violations(index, audit_request.root_uuid)
        seen = {v.provider: state for v in found if (state := index.find(v.provider))}
    report = database.read(_report, audit_request, found, after, length)
    providers = dict(report.providers)
    for uuid, earlier in seen.items():
        # A finding keeps the figures that gave rise to it, though another may need a newer class.
        later = providers.get(uuid, earlier)
        providers[uuid] = earlier._replace(
            inventories={**later.inventories, **earlier.inventories},
            used={**later.used, **earlier.used},
        )
    return report._replace(providers=providers)


def _report(
    tx: Transaction,
    audit_request: AuditRequest,
    known: list[Violation],
    after: Violation | None,
    length: int,
) -> Report:
    found, omissions = in_database.violations(tx, audit_request)
    found = sorted([*known, *found])
    start = bisect.bisect(found, after) if after else 0
    page = found[start : start + length]
    roll = consumer_lists.some(tx, {violation.consumer for violation in page} - {""})
    described = {violation.provider for violation in page if violation.consumer} - {""}
    allocations = {consumer.uuid: consumer.allocations for consumer in roll.consumers}
    for violation in page:
        if violation.kind is FindingKind.SEVERAL_HOSTS:
            described.update(allocations[violation.consumer])
    providers = states.some(tx, described, states.names(tx)) if described else []
    return Report(
        Counter(violation.kind for violation in found),
        omissions,
        page,
        roll,
        {state.provider.uuid: state for state in providers},
        in_database.pending_claims(tx, {c.claim_uuid for c in roll.consumers if c.claim_uuid}),
    )
