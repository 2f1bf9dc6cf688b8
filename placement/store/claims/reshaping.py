"""Promises follow their inventory when a reshape moves it within its tree, as allocations do."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import bindparam, func, select

from placement.model.inventory import Inventory
from placement.model.promises import Span, Standing, Stock, peak
from placement.store import tables as t
from placement.store.claims import promises
from placement.store.db.transaction import Transaction
from placement.store.resources import inventories

Stocked = Mapping[str, Mapping[str, Inventory]]
"""By provider, and then by class."""

_A = t.allocations.c
_HELD_BY_PROJECT = (
    select(func.sum(_A.amount))
    .join_from(t.allocations, t.consumers, t.consumers.c.uuid == _A.consumer_uuid)
    .join(t.claims, t.claims.c.project_id == t.consumers.c.project_id)
    .where(
        t.claims.c.uuid == bindparam("claim"),
        t.consumers.c.claim_uuid.is_(None),
        _A.provider_id == bindparam("provider"),
        _A.class_id == bindparam("resource_class"),
    )
)


@contextlib.contextmanager
def carrying(
    tx: Transaction, before: Stocked, after: Stocked, roots: Mapping[str, str]
) -> Iterator[list[Span]]:
    """Move the allocations within the block, while both the old and the new inventories exist.

    The providers are locked. Afterwards the list has the promises that found no room, and so are
    where they were. The queue's are not carried, since it finds its own places.
    """
    shrunk = {
        (uuid, name)
        for uuid, stocks in before.items()
        for name, old in stocks.items()
        if not (new := after[uuid].get(name)) or new.capacity < old.capacity
    }
    lifted = [s for spans in _granted(tx, shrunk).values() for s in spans if s.is_promise]
    stuck: list[Span] = []
    promises.change(tx, lifted)
    yield stuck
    if not lifted:
        return
    grown = defaultdict(list)
    for uuid, stocks in after.items():
        for name, new in stocks.items():
            if not (old := before.get(uuid, {}).get(name)) or new.total > old.total:
                grown[roots[uuid], name].append(uuid)
    homes = {
        (uuid, name): [u for u in (uuid, *grown[roots[uuid], name]) if name in after[u]]
        for uuid, name in {span.stock for span in lifted}
    }
    room = _Room(tx, {(uuid, name) for (_, name), uuids in homes.items() for uuid in uuids})
    for span in sorted(lifted, key=lambda span: (-span.amount, span)):
        if not any(room.take(span, uuid) for uuid in homes[span.stock]):
            stuck.append(span)
            room.put(span)
    promises.change(tx, room.replaced, room.placed)


class _Room:
    """Some inventories, as promises are put on them one by one."""

    def __init__(self, tx: Transaction, stocks: set[Stock]) -> None:
        self._tx, self._spans = tx, _granted(tx, stocks)
        self._usages = inventories.read(tx, {tx.locked[uuid] for uuid, _ in stocks})
        self._stored = {span for spans in self._spans.values() for span in spans}

    @property
    def placed(self) -> Sequence[Span]:
        return sorted(self._all() - self._stored)

    @property
    def replaced(self) -> Sequence[Span]:
        return sorted(self._stored - self._all())

    def take(self, span: Span, provider: str) -> bool:
        """Whether the promise fits there whole. If so, it is there from now on."""
        usage = self._usages[provider][span.resource_class]
        *others, new = self._with(span._replace(provider=provider))
        load = peak(usage.used, [*others, new], max(new.starts_at, self._tx.now), new.ends_at)
        if new.amount and load > usage.inventory.capacity:
            return False
        if provider != span.provider and (
            usage.inventory.unit_flaw(new.amount + new.lent)
            or not self._has_borrowers(new, others, usage.class_id)
        ):
            return False
        self._spans[new.stock] = [*others, new]
        return True

    def put(self, span: Span) -> None:
        self._spans[span.stock] = self._with(span)

    def _with(self, new: Span) -> list[Span]:
        """The spans of its inventory, with it last. Two parts of one member become one."""
        others = []
        for span in self._spans.get(new.stock, ()):
            if (span.rank, span.consumer) == (new.rank, new.consumer):
                new = new._replace(amount=new.amount + span.amount, lent=new.lent + span.lent)
            else:
                others.append(span)
        return [*others, new]

    def _has_borrowers(self, span: Span, others: Sequence[Span], class_id: int) -> bool:
        """What a named claim has lent returns only where its project frees it."""
        if not span.lent:
            return True
        stock = {"provider": self._tx.locked[span.provider].id, "resource_class": class_id}
        held = self._tx.rows(_HELD_BY_PROJECT, claim=span.rank.claim, **stock)[0][0] or 0
        return held >= sum(s.lent for s in (span, *others) if s.rank.claim == span.rank.claim)

    def _all(self) -> set[Span]:
        return {span for spans in self._spans.values() for span in spans}


def _granted(tx: Transaction, stocks: set[Stock]) -> dict[Stock, list[Span]]:
    return {
        stock: [span for span in spans if span.rank.standing is not Standing.QUEUED]
        for stock, spans in promises.timelines(tx, stocks).items()
    }
