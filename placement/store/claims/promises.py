"""Storing spans, and keeping each inventory's `promised` in step with them.

`promised` is how far the inventory's future peak lies above its present use, or null if it has no
spans. A write with no end raises all times alike, so it looks at that one number, and leaves it.
A provider's lock covers its spans.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, case, func, select

from placement.errors import Conflict
from placement.model.claim import State
from placement.model.consumer import Consumer, ConsumerWrite
from placement.model.promises import (
    Outlook,
    Rank,
    Span,
    Standing,
    Stock,
    by_stock,
    changes,
    peak,
    shortfall,
    spans_of,
)
from placement.store import tables as t
from placement.store.db.scans import allow_scans
from placement.store.db.sql import Among
from placement.store.db.statements import Delete, Insert, Update
from placement.store.db.transaction import LostRace, Transaction
from placement.store.resources import inventories, providers
from placement.store.resources.inventories import UsageByClass

Timelines = Mapping[Stock, Sequence[Span]]

_S, _C, _I = t.spans.c, t.claims.c, t.inventories.c
_CLASS = t.resource_classes.c.name
_SPANS = (
    select(
        *(_S.standing, _S.claim_uuid, _C.priority, _C.created_at, _S.consumer_uuid),
        *(t.providers.c.uuid, _CLASS, _S.amount, _S.starts_at, _S.ends_at, _S.lent),
    )
    .join_from(t.spans, t.claims)
    .join(t.providers, t.providers.c.id == _S.provider_id)
    .join(t.resource_classes, t.resource_classes.c.id == _S.class_id)
)
_PROMISES = _SPANS.where(_S.standing != Standing.HELD.value)
_GRANTED = _PROMISES.where(_S.standing != Standing.QUEUED.value)
_ON_PROVIDERS = _SPANS.where(Among(t.providers.c.uuid))
_OF_CLAIMS = _PROMISES.where(Among(_S.claim_uuid))
_GRANTED_TO = _GRANTED.where(Among(_S.claim_uuid))
_OF_MEMBERS = _GRANTED.where(Among(_S.consumer_uuid))
_IN_TREES = _GRANTED.where(Among(t.providers.c.root_uuid))
_NAMED = _GRANTED.add_columns(_C.project_id).where(
    _C.name > "", _C.state == State.HELD.value, Among(t.providers.c.uuid)
)
_WITH_USE = _SPANS.add_columns(_I.used).join(
    t.inventories, (_I.provider_id == _S.provider_id) & (_I.class_id == _S.class_id)
)
_OF_CLASSES = _WITH_USE.where(Among(_CLASS))
_QUEUED = t.spans.alias()
_BESIDE_THE_QUEUE = _OF_CLASSES.where(
    _S.provider_id.in_(
        select(_QUEUED.c.provider_id)
        .join_from(t.claim_requests, _QUEUED, _QUEUED.c.claim_uuid == t.claim_requests.c.claim_uuid)
        .where(t.claim_requests.c.in_queue == 1)
    )
)
# A move's two consumers count against a quota as one, so their ends must not count as two.
_OF_PROJECT = (
    _SPANS.add_columns(_C.ends_at)
    .outerjoin(t.consumers, t.consumers.c.uuid == _S.consumer_uuid)
    .where(
        _C.project_id == bindparam("project"),
        _C.expires_at.is_not(None),
        _S.standing != Standing.QUEUED.value,
        t.consumers.c.move_uuid.is_(None),
    )
)
_END = func.coalesce(_C.ends_at, case((_C.state == State.HELD.value, _C.expires_at)), _S.ends_at)
_LAST_ENDS = (
    _PROMISES.with_only_columns(t.providers.c.uuid, func.max(_END), func.count() - func.count(_END))
    .where(Among(_CLASS), _S.amount > 0)
    .group_by(t.providers.c.uuid)
)
_KEY = t.spans.primary_key.columns.keys()
_INSERT = Insert(t.spans, *_KEY, "standing", "amount", "lent", "starts_at", "ends_at")
_DELETE = Delete(t.spans)
_SET_PROMISED = Update(t.inventories, "promised")
_STANDINGS = list(Standing)


def of_claims(tx: Transaction, claims: Collection[str]) -> list[Span]:
    """Their promises, without the ends of what they hold."""
    return _loaded(tx.rows_among(_OF_CLAIMS, claims))


def granted_to(tx: Transaction, claims: Collection[str]) -> list[Span]:
    """The same, of those that are not in the queue."""
    return _loaded(tx.rows_among(_GRANTED_TO, claims))


def of_members(tx: Transaction, consumers: Collection[str]) -> list[Span]:
    """What bookings and reservations have for these members."""
    return _loaded(tx.rows_among(_OF_MEMBERS, consumers))


def in_trees(tx: Transaction, roots: Collection[str] | None = None) -> list[Span]:
    """What bookings and reservations have in these trees, or anywhere."""
    return _loaded(tx.rows(_GRANTED) if roots is None else tx.rows_among(_IN_TREES, roots))


def of_project(tx: Transaction, project_id: str) -> list[Span]:
    """All that counts against its quota for a time, each until its claim's end."""
    rows = tx.rows(_OF_PROJECT, project=project_id)
    ends = (math.inf if row[-1] is None else row[-1] for row in rows)
    return [span._replace(ends_at=end) for span, end in zip(_loaded(rows), ends, strict=True)]


def last_ends(tx: Transaction, classes: Collection[str]) -> dict[str, float]:
    """By provider, until when some of these classes is promised, if nothing is renewed."""
    allow_scans(tx)
    ends: dict[str, float] = {}
    for uuid, end, without_end in tx.rows_among(_LAST_ENDS, classes):
        ends[uuid] = math.inf if without_end else end
    return ends


def timelines(tx: Transaction, stocks: Collection[Stock]) -> dict[Stock, list[Span]]:
    found = by_stock(_loaded(tx.rows_among(_ON_PROVIDERS, {uuid for uuid, _ in stocks})))
    return {stock: found.get(stock, []) for stock in stocks}


def outlook(tx: Transaction, classes: Collection[str] | None, queue_only: bool = False) -> Outlook:
    """Of every inventory of these classes that has spans, or only of those that the queue has."""
    if not queue_only:
        allow_scans(tx)
    if classes is None:
        rows = tx.rows(_WITH_USE)
    else:
        rows = tx.rows_among(_BESIDE_THE_QUEUE if queue_only else _OF_CLASSES, classes)
    spans = _loaded(rows)
    return Outlook(tx.now, {s.stock: row[-1] for s, row in zip(spans, rows, strict=True)}, spans)


def within_reach(tx: Transaction, promised: Sequence[Span]) -> list[Span]:
    """These promises, each cut down to what could be taken now. Earlier members come first."""
    stored = inventories.read(tx, providers.find(tx, {s.provider for s in promised}).values())
    stocks = {span.stock for span in promised}
    around = timelines(tx, {stock for stock in stocks if _shortfall(stored, stock, 0) > 0})
    free: dict[tuple[str, Stock], int] = {}
    reachable = []
    for span in promised:
        if span.stock not in around:  # All its promises fit.
            reachable.append(span)
            continue
        if (key := (span.rank.claim, span.stock)) not in free:
            usage = stored[span.provider][span.resource_class]
            before = filter(span.rank.heeds, around[span.stock])
            load = peak(usage.used, before, max(span.starts_at, tx.now), span.ends_at)
            free[key] = max(0, usage.inventory.capacity - load)
        reachable.append(span._replace(amount=min(span.amount, free[key])))
        free[key] -= reachable[-1].amount
    return reachable


def change(
    tx: Transaction,
    withdrawn: Sequence[Span] = (),
    made: Sequence[Span] = (),
    rank: Rank | None = None,
) -> None:
    """Lock the providers, and replace some promises by others.

    With the `rank` of the request that makes them, it raises `Conflict` unless there is room.
    """
    stocks = {span.stock for span in (*withdrawn, *made)}
    if not stocks:
        return
    locked = providers.lock_all(tx, {uuid for uuid, _ in stocks}, for_usage_only=True)
    usages = inventories.read(tx, locked.values())
    for span in made:
        usage = usages.get(span.provider, {}).get(span.resource_class)
        if not usage or (rank and usage.inventory.unit_flaw(span.amount)):
            raise Conflict(f"Provider {span.provider} cannot give {span.resource_class} as asked.")
    before, gone = timelines(tx, stocks), set(withdrawn)
    # They were read before their providers were locked, and may have lent some room since.
    if not gone <= {span for spans in before.values() for span in spans}:
        raise LostRace
    after = {stock: [s for s in spans if s not in gone] for stock, spans in before.items()}
    for stock, new in by_stock(made).items():
        if rank:
            _expect_room_for(tx, usages[stock[0]][stock[1]], after[stock], new, rank)
        after[stock] += new
    inventories.announce(tx, _save(tx, usages, before, after))


def broken_by(tx: Transaction, shrunk: Mapping[Stock, tuple[int, int]]) -> dict[Stock, set[str]]:
    """The claims whose promises could not be kept, given each inventory's use and new capacity."""
    broken: dict[Stock, set[str]] = {}
    for stock, spans in timelines(tx, shrunk).items():
        for span in spans:
            if shortfall(span, spans, *shrunk[stock], tx.now):
                broken.setdefault(stock, set()).add(span.rank.claim)
    return broken


def follow_writes(
    tx: Transaction,
    writes: Sequence[ConsumerWrite],
    current: Mapping[str, Consumer],
    usages: Mapping[str, UsageByClass],
    growth: Mapping[Stock, int],
    rank: Rank,
) -> Mapping[str, UsageByClass]:
    """Refuse writes that would take promised room, and record their ends. Returns `usages` anew."""
    ending = [
        span
        for w in writes
        if w.ends_at and w.claim_uuid
        for span in spans_of(_held_for(w.claim_uuid), w.uuid, w.allocations, 0, w.ends_at)
    ]
    ended = {w.uuid: old for w in writes if (old := current.get(w.uuid)) and old.ends_at}
    stocks = {span.stock for span in ending} | set(_amounts(ended.values()))
    promised = {s for s, more in growth.items() if more and usages[s[0]][s[1]].promised is not None}
    if not (stocks or promised):
        return usages
    stocks |= {s for s in promised if growth[s] > 0 and _shortfall(usages, s, growth[s]) > 0}
    loans = _loans(tx, writes, current, usages, {stock: growth[stock] for stock in promised})
    if not (stocks := stocks | {span.stock for span in loans}):
        return usages

    before = timelines(tx, stocks)
    after = {
        stock: [loans.get(s, s) for s in spans if s.is_promise or s.consumer not in ended]
        for stock, spans in before.items()
    }
    for span in ending:
        after[span.stock].append(span)
    lenders = {old.stock: old.rank for old, new in loans.items() if new.lent > old.lent}
    for stock in sorted(stocks):
        heeded = lenders.get(stock, rank).heeds
        spans = filter(heeded, before[stock]), filter(heeded, after[stock])
        _expect_no_overload(tx, stock, usages[stock[0]][stock[1]], growth[stock], *spans)
    return _save(tx, usages, before, after)


def _loans(
    tx: Transaction,
    writes: Sequence[ConsumerWrite],
    current: Mapping[str, Consumer],
    usages: Mapping[str, UsageByClass],
    growth: Mapping[Stock, int],
) -> dict[Span, Span]:
    """What named claims lend to their projects' standard writes, or get back, as changed spans.

    A loan is to the project and not to a consumer, since Nova hands a place from one to another.
    """
    wanted = {s: min(n, _shortfall(usages, s, n)) if n > 0 else n for s, n in growth.items()}
    wanted = {stock: n for stock, n in wanted.items() if n * growth[stock] > 0}
    rows = tx.rows_among(_NAMED, {uuid for uuid, _ in wanted})
    if not rows:
        return {}
    own: dict[str, Counter[Stock]] = {row[-1]: Counter() for row in rows}
    for write in writes:
        if write.project_id in own and not write.claim_uuid:
            own[write.project_id].update(_amounts([write]))
        if (old := current.get(write.uuid)) and old.project_id in own and not old.claim_uuid:
            own[old.project_id].subtract(_amounts([old]))
    loans = {}
    for span, project in sorted(zip(_loaded(rows), (row[-1] for row in rows), strict=True)):
        still, theirs = wanted.get(span.stock, 0), own[project][span.stock]
        if still > 0:
            lent = max(0, min(still, theirs, span.amount))
        else:
            lent = min(0, max(still, theirs, -span.lent))
        if lent:
            loans[span] = span._replace(amount=span.amount - lent, lent=span.lent + lent)
            wanted[span.stock] -= lent
            own[project][span.stock] -= lent
    # A loan that is too small is none: the write is then judged as anybody's would be.
    return {old: new for old, new in loans.items() if wanted[old.stock] <= 0}


def _shortfall(usages: Mapping[str, UsageByClass], stock: Stock, growth: int) -> int:
    usage = usages[stock[0]][stock[1]]
    return usage.used + (usage.promised or 0) + growth - usage.inventory.capacity


def _expect_no_overload(
    tx: Transaction,
    stock: Stock,
    usage: inventories.InventoryUsage,
    growth: int,
    before: Iterable[Span],
    after: Iterable[Span],
) -> None:
    """At every time, the rule for usage holds for the load: within capacity, or no higher."""
    old_steps, new_steps = changes(before, tx.now), changes(after, tx.now)
    old, new = usage.used, usage.used + growth
    for time in sorted(old_steps.keys() | new_steps.keys()):
        old, new = old + old_steps[time], new + new_steps[time]
        if not usage.inventory.allows_usage(old, new):
            raise Conflict(
                f"Unable to allocate inventory: '{stock[1]}' on resource provider '{stock[0]}': "
                "The requested amount would exceed the capacity that is not promised: "
                f"{usage.used} of {usage.inventory.capacity} are used, and "
                f"{usage.promised or 0} more are promised."
            )


def _expect_room_for(
    tx: Transaction,
    usage: inventories.InventoryUsage,
    others: Sequence[Span],
    new: Sequence[Span],
    rank: Rank,
) -> None:
    """A promise that is not certain may overlap what is in use, but no other promise.

    A reservation may also overlap what is certain, which goes before it as a user does. So a place
    can be held before a plan moves its bookings away.
    """
    for span in {s.rank: s for s in new}.values():
        is_certain = span.rank.standing is Standing.CERTAIN
        counted = [s for s in others if rank.heeds(s) and (is_certain or s.is_promise)]
        if span.rank.standing is Standing.RESERVED:
            counted = [s for s in counted if s.rank.standing is not Standing.CERTAIN]
        start = max(span.starts_at, tx.now)
        load = peak(usage.used if is_certain else 0, [*counted, *new], start, span.ends_at)
        if load > usage.inventory.capacity:
            raise Conflict(
                f"Provider {span.provider} has a capacity of {usage.inventory.capacity} "
                f"{span.resource_class}, and with this claim {load} would be promised or used.",
                "claim.no_fit",
            )


def _save(
    tx: Transaction, usages: Mapping[str, UsageByClass], before: Timelines, after: Timelines
) -> dict[str, UsageByClass]:
    def key(span: Span) -> tuple[str, str, int, int]:
        class_id = usages[span.provider][span.resource_class].class_id
        return span.rank.claim, span.consumer, tx.locked[span.provider].id, class_id

    old, new = ({span for spans in each.values() for span in spans} for each in (before, after))
    _DELETE(tx, sorted(map(key, old - new)))
    rows = [
        (*key(s), s.rank.standing.value, s.amount, s.lent, s.starts_at, _stored_end(s))
        for s in new - old
    ]
    _INSERT(tx, sorted(rows))
    saved, updates = {uuid: dict(stocks) for uuid, stocks in usages.items()}, []
    for (uuid, name), spans in after.items():
        promised = max(0, peak(0, spans, tx.now)) if spans else None
        if promised != (usage := saved[uuid][name]).promised:
            saved[uuid][name] = usage._replace(promised=promised)
            updates.append((tx.locked[uuid].id, usage.class_id, promised))
    _SET_PROMISED(tx, updates)
    return saved


def _held_for(claim: str) -> Rank:
    return Rank(Standing.HELD, claim=claim)


def _stored_end(span: Span) -> float | None:
    return None if span.ends_at == math.inf else span.ends_at


def _amounts(holders: Iterable[Consumer | ConsumerWrite]) -> Counter[Stock]:
    amounts: Counter[Stock] = Counter()
    for holder in holders:
        for uuid, resources in holder.allocations.items():
            amounts.update({(uuid, name): amount for name, amount in resources.items()})
    return amounts


def _loaded(rows: Sequence[Any]) -> list[Span]:
    ranks = {row[:4]: Rank.of(_STANDINGS[row[0]], *row[1:4]) for row in rows}
    return [
        Span._make((ranks[row[:4]], *row[4:9], math.inf if row[9] is None else row[9], row[10]))
        for row in rows
    ]
