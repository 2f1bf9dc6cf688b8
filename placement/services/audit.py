"""An audit: violations from the index and the database, with the evidence for a page of them."""

import bisect
import contextlib
import dataclasses
import math
import time
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from placement import engine
from placement.errors import Invalid, TooComplex
from placement.model.aggregates import AggregateNames
from placement.model.audit import (
    AUDIT_STEPS,
    STALE_SYNC_SECONDS,
    AuditRequest,
    Check,
    Difference,
    FindingKind,
    SkippedCheck,
    Violation,
)
from placement.model.limits import Budget, Limits
from placement.model.promises import Span, Standing
from placement.model.provider import ProviderState
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.queries.query import Query
from placement.model.rules import Rules
from placement.nova.comparison import Books, Comparison, compare
from placement.nova.lists import NovaLists
from placement.services.claimer import not_indexed
from placement.services.mirror import Mirror
from placement.store.claims import promises
from placement.store.db.database import Database
from placement.store.db.transaction import Transaction
from placement.store.resources import provider_loading
from placement.store.usage import audit as in_database
from placement.store.usage import consumer_lists, rules, searches, workloads
from placement.store.usage.consumer_lists import ConsumerPage

# Nova's lists say more of such a consumer than the books can.
_EXPLAINED_BY_NOVA = (FindingKind.SEVERAL_HOSTS, FindingKind.OLD_MIGRATION)
_NO_LISTS = SkippedCheck(
    Check.LEAKS, "Leaks were not looked for: that takes a list of the consumers that should exist."
)
_TOO_MANY_QUERIES = SkippedCheck(
    Check.RULES, "Some consumers' queries were too hard to check. Audit one host at a time."
)

_SEARCHES_READ = 50
_SEARCHES_TRIED = 5


class Outgrown(NamedTuple):
    """A cloud has outgrown its searches' limit, which hides hosts from a scheduler."""

    limit: int
    is_assumed: bool
    """No search has been seen, so the limit is that of the assumed one."""
    needed: int
    is_varied: bool


class Report(NamedTuple):
    counts: Counter[FindingKind]
    comparison: Comparison
    page: list[Violation]
    listing: ConsumerPage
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
    server_names: Mapping[str, str] = {}
    """Of those of the page's consumers that are Nova's."""
    sync_age: float | None = None
    broken_rules: Mapping[str, list[str]] = {}
    """By consumer, the names of the rules on hosts that it sits against."""
    promised_claims: int = 0
    """The bookings and reservations."""
    promised_until: float | None = None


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
        # Each of Nova's servers has conditions, whether or not any are stored with it.
        has_facts = index.facts.synced_at is not None
        by_uuid = database.read(workloads.everywhere if has_facts else workloads.with_conditions)
        if closed := engine.closed_to_all(index):
            by_uuid |= database.read(workloads.in_trees, closed)
        by_uuid = dict(mirror.facts.workloads(index, by_uuid))
        ruled = by_uuid.values()
        # One that was reshaped a moment ago is left to the next audit.
        unknown = not_indexed(index, (workload.allocations for workload in ruled))
        settled = [each for each in ruled if unknown.isdisjoint(each.allocations)]
        budget = Budget(AUDIT_STEPS)
        found = engine.find_violations(index, audit_request.root_uuid, settled, budget)
        skipped = [_TOO_MANY_QUERIES] if budget.spent else []
        broken_rules = engine.on_closed_hosts(index, settled, audit_request.root_uuid)
        found += [Violation(FindingKind.AGAINST_RULE, uuid) for uuid in broken_rules]
        promised, reachable, until = database.read(
            _promises, audit_request.root_uuid, index.known_classes
        )
        found += _broken(index, promised, reachable)
        sync_age = None if index.facts.synced_at is None else time.time() - index.facts.synced_at
        found += _from_facts(index, audit_request.root_uuid, sync_age)
        seen = {v.provider: state for v in found if (state := index.find(v.provider))}
        names = index.aggregate_names
    if outgrown:
        found.append(Violation(FindingKind.OUTGROWN_LIMIT))
    report = database.read(_report, audit_request, lists, found, after, length)
    providers = dict(report.providers)
    for uuid, earlier in seen.items():
        # A finding keeps the figures that gave rise to it, though another may need a newer class.
        later = providers.get(uuid, earlier)
        providers[uuid] = earlier._replace(
            inventories={**later.inventories, **earlier.inventories},
            used={**later.used, **earlier.used},
        )
    subjects = {violation.consumer for violation in report.page} - {""}
    servers = mirror.facts.servers().facts.servers if subjects else {}
    return report._replace(
        providers=providers,
        outgrown=outgrown,
        aggregate_names=names,
        rules=report.rules | {uuid: by_uuid[uuid].rules for uuid in subjects & by_uuid.keys()},
        server_names={uuid: servers[uuid].name for uuid in subjects if uuid in servers},
        sync_age=sync_age,
        broken_rules=broken_rules,
        promised_claims=len({span.rank.claim for span in promised}),
        promised_until=until,
        comparison=report.comparison._replace(skipped=[*report.comparison.skipped, *skipped]),
    )


def _promises(
    tx: Transaction, root: str | None, classes: Collection[str]
) -> tuple[list[Span], list[Span], float | None]:
    """What is promised, how much of each could be had, and when the last ends."""
    spans = promises.in_trees(tx, [root] if root else None)
    ends = promises.last_ends(tx, classes) if spans else {}
    until = max((ends.get(span.provider, 0) for span in spans), default=math.inf)
    return spans, promises.within_reach(tx, spans), until if 0 < until < math.inf else None


def _broken(index: engine.Index, promised: list[Span], reachable: list[Span]) -> set[Violation]:
    """One for each claim and provider that is closed, or each class that has shrunk too far."""
    closed = engine.closed_among(index, {span.provider for span in promised})
    found = set()
    for span, had in zip(promised, reachable, strict=True):
        state, name = index.find(span.provider), span.resource_class
        capacity = state.inventories[name].capacity if state and name in state.inventories else 0
        # Others may still be using a reservation's room, and that is no fault.
        most = had.amount if span.rank.standing is Standing.CERTAIN else capacity
        if span.provider in closed or most < span.amount:
            short = "" if span.provider in closed else name
            found.add(
                Violation(FindingKind.BROKEN_PROMISE, "", span.provider, short, span.rank.claim)
            )
    return found


def _from_facts(index: engine.Index, root: str | None, sync_age: float | None) -> list[Violation]:
    down = (uuid for uuid in index.facts.down if root in (None, uuid) and index.find(uuid))
    found = [Violation(FindingKind.HOST_DOWN, provider=uuid) for uuid in down]
    if sync_age is not None and sync_age > STALE_SYNC_SECONDS:
        found.append(Violation(FindingKind.STALE_SYNC))
    return found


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
    listing = consumer_lists.some(tx, {violation.consumer for violation in page} - {""})
    described = {violation.provider for violation in page} - {""}
    allocations = {consumer.uuid: consumer.allocations for consumer in listing.consumers}
    for violation in page:
        if violation.kind is FindingKind.SEVERAL_HOSTS:
            described.update(allocations[violation.consumer])
    providers = (
        provider_loading.some(tx, described, provider_loading.names(tx)) if described else []
    )
    return Report(
        Counter(violation.kind for violation in found),
        comparison,
        page,
        listing,
        {state.provider.uuid: state for state in providers},
        in_database.pending_claims(tx, {c.claim_uuid for c in listing.consumers if c.claim_uuid}),
        differences,
        rules.find(tx, allocations),
    )


def _compared(tx: Transaction, audit_request: AuditRequest, lists: NovaLists) -> Comparison:
    consumers = consumer_lists.every(tx).consumers
    with provider_loading.every(tx, provider_loading.names(tx)) as providers:
        books = Books(providers, consumers)
    return compare(lists, books, audit_request, tx.now)


def outgrown_limit(
    database: Database, mirror: Mirror, limits: Limits, cap: int, assumed: str, varied: bool
) -> Outgrown | None:
    """Repeats a few of the latest searches, or else the `assumed` one.

    `cap` is `max_allocation_candidates`.
    """
    seen = database.read_autocommit(searches.latest, _SEARCHES_READ)
    queries = []
    for text in dict.fromkeys(seen or [assumed]):
        with contextlib.suppress(Invalid):  # The limit on groups may have been lowered since.
            queries.append(parse_query(split_query(text), limits.max_query_groups).capped(cap))
    # Only the limit in force counts, so that raising it ends the finding with the next search.
    current = [query for query in queries if query.limit == queries[0].limit]
    # Each gets a share, so that together they cost no more than one search may.
    share = dataclasses.replace(limits, max_search_steps=limits.max_search_steps // _SEARCHES_TRIED)
    with mirror.current() as index:
        for query in sorted(current, key=_size)[:_SEARCHES_TRIED]:
            with contextlib.suppress(Invalid, TooComplex):
                if not query.limit or query.limit >= len(index):
                    continue
                if (needed := engine.limit_needed(index, query, share, varied)) > query.limit:
                    return Outgrown(query.limit, not seen, needed, varied)
    return None


def _size(query: Query) -> int:
    """The smallest requests fit the most hosts, so they are tried first."""
    return query.amounts.total()
