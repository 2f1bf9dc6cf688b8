"""An audit: violations from the index and the database, with the evidence for a page of them."""

import bisect
from collections import Counter
from typing import NamedTuple

from placement import engine
from placement.model.aggregates import AggregateNames
from placement.model.audit import (
    AuditRequest,
    Check,
    Difference,
    FindingKind,
    SkippedCheck,
    Violation,
)
from placement.model.provider import ProviderState
from placement.model.rules import Rules
from placement.nova.books import Books
from placement.nova.comparison import Comparison, compare
from placement.nova.lists import NovaLists
from placement.services.claimer import not_indexed
from placement.services.mirror import Mirror
from placement.services.outgrown import Outgrown
from placement.store import audit as in_database
from placement.store import consumer_lists, rules, states, workloads
from placement.store.consumer_lists import ConsumerPage
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction

# Nova's lists say more of such a consumer than the books can.
_EXPLAINED_BY_NOVA = (FindingKind.SEVERAL_HOSTS, FindingKind.OLD_MIGRATION)
_NO_LISTS = SkippedCheck(
    Check.LEAKS, "Leaks were not looked for: that takes a list of the consumers that should exist."
)


class Report(NamedTuple):
    counts: Counter[FindingKind]
    comparison: Comparison
    page: list[Violation]
    roll: ConsumerPage
    """The page's consumers."""
    providers: dict[str, ProviderState]
    """By UUID: those that the page's findings describe."""
    pending_claims: set[str]
    differences: dict[Violation, Difference]
    """All that `comparison` found."""
    rules: dict[str, Rules]
    """Of the page's consumers."""
    outgrown: Outgrown | None = None
    aggregate_names: AggregateNames = AggregateNames()


def audit(
    database: Database,
    mirror: Mirror,
    audit_request: AuditRequest,
    after: Violation | None,
    length: int,
    lists: NovaLists | None = None,
    outgrown: Outgrown | None = None,
) -> Report:
    with mirror.advising() as index:
        ruled = mirror.facts.workloads(database.read(workloads.with_conditions)).values()
        # One that was reshaped a moment ago is left to the next audit.
        unknown = not_indexed(index, (workload.allocations for workload in ruled))
        settled = [each for each in ruled if unknown.isdisjoint(each.allocations)]
        found = engine.find_violations(index, audit_request.root_uuid, settled)
        seen = {v.provider: state for v in found if (state := index.find(v.provider))}
        names = index.aggregate_names
    found += [Violation(FindingKind.OUTGROWN_LIMIT)] * bool(outgrown)
    report = database.read(_report, audit_request, lists, found, after, length)
    providers = dict(report.providers)
    for uuid, earlier in seen.items():
        # A finding keeps the figures that gave rise to it, though another may need a newer class.
        later = providers.get(uuid, earlier)
        providers[uuid] = earlier._replace(
            inventories={**later.inventories, **earlier.inventories},
            used={**later.used, **earlier.used},
        )
    return report._replace(providers=providers, outgrown=outgrown, aggregate_names=names)


def _report(
    tx: Transaction,
    audit_request: AuditRequest,
    lists: NovaLists | None,
    known: list[Violation],
    after: Violation | None,
    length: int,
) -> Report:
    found = in_database.violations(tx, audit_request)
    comparison = (
        _compared(tx, audit_request, lists) if lists else Comparison([], [], [_NO_LISTS], [])
    )
    differences = {each.violation: each for each in comparison.differences + comparison.unlisted}
    explained = {each.violation.consumer for each in comparison.differences}
    found = [v for v in found if not (v.kind in _EXPLAINED_BY_NOVA and v.consumer in explained)]
    found = sorted([*known, *found, *differences])
    start = bisect.bisect(found, after) if after else 0
    page = found[start : start + length]
    roll = consumer_lists.some(tx, {violation.consumer for violation in page} - {""})
    described = {violation.provider for violation in page} - {""}
    allocations = {consumer.uuid: consumer.allocations for consumer in roll.consumers}
    for violation in page:
        if violation.kind is FindingKind.SEVERAL_HOSTS:
            described.update(allocations[violation.consumer])
    providers = states.some(tx, described, states.names(tx)) if described else []
    return Report(
        Counter(violation.kind for violation in found),
        comparison,
        page,
        roll,
        {state.provider.uuid: state for state in providers},
        in_database.pending_claims(tx, {c.claim_uuid for c in roll.consumers if c.claim_uuid}),
        differences,
        rules.find(tx, allocations),
    )


def _compared(tx: Transaction, audit_request: AuditRequest, lists: NovaLists) -> Comparison:
    consumers = consumer_lists.every(tx).consumers
    with states.every(tx, states.names(tx)) as providers:
        books = Books(providers, consumers)
    return compare(lists, books, audit_request, tx.now)
