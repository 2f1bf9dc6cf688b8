"""Following the history, so that no event is missed, repeated or out of its order.

History's ids commit out of order, so a follower's place is one in the journal instead: how far
it has come in each lane. An entry there finds its events by their time and token. Entries of
different lanes are merged by `commit_order`, which is higher for a write that had to wait for
another's lock, and so keeps the events of each provider and consumer in order.

Entries and events never change, so none of this needs a snapshot.
"""

import hashlib
import itertools
import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

from sqlalchemy import bindparam, func, select

from placement.errors import Invalid, quoted
from placement.model import limits
from placement.store import tables as t
from placement.store.db import journal
from placement.store.db.journal import LANES, Position
from placement.store.db.sql import Among, Size
from placement.store.db.transaction import Transaction
from placement.store.history import history_lists
from placement.store.history.history_lists import HistoryEntry, HistoryFilter

EVENTS_PER_BATCH = 1000
EVENTS_PER_PART = 5000
"""A transaction that has more is read in parts."""
_ENTRIES_PER_LANE = 32

_J, _H = t.journal.c, t.history.c
_COMMITS = select(
    _J.position, _J.previous_token, _J.token, _J.commit_order, _J.created_at, _J.event_count
).where(Among(_J.position))
_ENTRY = [_H[name] for name in HistoryEntry._fields]
_EVENTS = select(_H.token, *_ENTRY).where(Among(_H.created_at))
_IDS = select(_H.id).where(_H.created_at == bindparam("time"), _H.token == bindparam("wanted"))
_BY_ID = select(*_ENTRY).where(Among(_H.id))
_SIZES = select(_H.token, func.sum(Size(_H.detail))).where(Among(_H.created_at)).group_by(_H.token)
_TREE = select(t.providers.c.uuid).where(t.providers.c.root_uuid == bindparam("root"))

_CURSOR = re.compile(rf"(?:[0-9a-f]{{1,14}}\.){{{LANES}}}[0-9a-f]{{16}}")
_TOO_OLD = "The cursor is too old: the events that follow it are no longer kept."
_RESTORED = "The cursor is from before a restore or a failover, or of another database."


class CursorLost(Exception):
    """The events that follow a cursor cannot be told. The message says why."""


class Cursor(NamedTuple):
    seqs: tuple[int, ...]
    """By lane."""
    digest: str
    """Of the lanes' tokens there, which a restored database would not repeat."""

    @classmethod
    def at(cls, position: Position) -> Self:
        return cls(tuple(mark.seq for mark in position), _digest(m.token for m in position))

    @classmethod
    def parse(cls, text: str) -> Self:
        if not _CURSOR.fullmatch(text):
            detail = f"after: {quoted(text)} is not a cursor. Take it, whole, from a reply."
            raise Invalid(detail, "events.bad_cursor")
        *seqs, digest = text.split(".")
        return cls(tuple(int(seq, 16) for seq in seqs), digest)

    def has_reached(self, other: "Cursor") -> bool:
        return all(map(operator.ge, self.seqs, other.seqs))

    def __str__(self) -> str:
        return "".join(f"{seq:x}." for seq in self.seqs) + self.digest


class Batch(NamedTuple):
    events: list[HistoryEntry]
    names: dict[str, str]
    """Of their providers, by UUID."""
    cursor: Cursor
    unread: Sequence[int] = ()
    """The ids of its further events, selected or not. They are read by `next_part`."""


def now(tx: Transaction) -> Cursor:
    return Cursor.at(journal.position(tx))


def after(tx: Transaction, cursor: Cursor, selection: HistoryFilter) -> Batch:
    """The next selected events, in whole transactions. It is empty only if there are none yet."""
    latest, batch = journal.position(tx), Batch([], {}, cursor)
    while not batch.events and batch.cursor != Cursor.at(latest):
        commits, cursor = _next_commits(tx, batch.cursor, latest)
        # A large transaction ends its batch.
        unread = _ids_of(tx, commits.pop()) if _is_large(commits[-1]) else []
        batch = _part(tx, _events_of(tx, commits), selection, Batch([], {}, cursor, unread))
        if not batch.events:
            batch = next_part(tx, batch, selection)
    return batch


def next_part(tx: Transaction, batch: Batch, selection: HistoryFilter) -> Batch:
    """The batch with the next of its unread events in place of those that it has."""
    batch = batch._replace(events=[])
    while batch.unread and not batch.events:
        ids, unread = batch.unread[:EVENTS_PER_PART], batch.unread[EVENTS_PER_PART:]
        if len(events := sorted(map(HistoryEntry._make, tx.rows_among(_BY_ID, ids)))) < len(ids):
            raise CursorLost(_TOO_OLD)
        batch = _part(tx, events, selection, batch._replace(unread=unread))
    return batch


def _part(
    tx: Transaction, events: list[HistoryEntry], selection: HistoryFilter, batch: Batch
) -> Batch:
    events = _selected(tx, events, selection)
    return batch._replace(events=events, names=history_lists.provider_names(tx, events))


def _is_large(commit: Any) -> bool:
    return bool(commit.event_count > EVENTS_PER_PART)


def _ids_of(tx: Transaction, commit: Any) -> list[int]:
    ids = sorted(key for (key,) in tx.rows(_IDS, time=commit.created_at, wanted=commit.token))
    if len(ids) != commit.event_count:
        raise CursorLost(_TOO_OLD)
    return ids


def between(tx: Transaction, earlier: Position, later: Position) -> list[HistoryEntry] | None:
    """None if they are more than one batch or part, or cannot be told."""
    try:
        commits, cursor = _next_commits(tx, Cursor.at(earlier), later)
        is_whole = cursor == Cursor.at(later) and not any(map(_is_large, commits))
        return _events_of(tx, commits) if is_whole else None
    except CursorLost:
        return None


def _next_commits(tx: Transaction, cursor: Cursor, latest: Position) -> tuple[list[Any], Cursor]:
    """The journal's next entries in their order, and the cursor that follows them."""
    lanes = [_lane_after(lane, seq, latest) for lane, seq in enumerate(cursor.seqs)]
    found = {row.position: row for row in tx.rows_among(_COMMITS, set().union(*lanes))}
    if len(found) < sum(map(len, lanes)):
        raise CursorLost(_TOO_OLD)
    tokens = [
        found[keys[0]].previous_token if keys else mark.token
        for keys, mark in zip(lanes, latest, strict=True)
    ]
    if _digest(tokens) != cursor.digest:
        raise CursorLost(_RESTORED)

    seqs, commits, size = list(cursor.seqs), [], 0
    ordered = sorted(found.values(), key=lambda row: row.commit_order)
    counts = itertools.accumulate(commit.event_count for commit in ordered)
    ordered = ordered[: 1 + sum(count < EVENTS_PER_BATCH for count in counts)]
    sizes = dict(tx.rows_among(_SIZES, {commit.created_at for commit in ordered[:-1]}))
    for commit in ordered:
        seq, lane = divmod(commit.position, LANES)
        seqs[lane], tokens[lane] = seq, commit.token
        commits.append(commit)
        size += sizes.get(commit.token, 0)
        # The lane's next entry was not fetched, and may be due before those of the other lanes.
        is_cut_short = commit.position == lanes[lane][-1] and seq < latest[lane].seq
        if is_cut_short or size >= limits.PAGE_BYTES:
            break
    return commits, Cursor(tuple(seqs), _digest(tokens))


def _lane_after(lane: int, seq: int, latest: Position) -> list[int]:
    """The keys of a lane's next entries."""
    if seq > latest[lane].seq:
        raise CursorLost(_RESTORED)
    last = min(latest[lane].seq, seq + _ENTRIES_PER_LANE)
    return [journal.key_of(lane, each + 1) for each in range(seq, last)]


def _events_of(tx: Transaction, commits: Sequence[Any]) -> list[HistoryEntry]:
    by_token = defaultdict(list)
    for token, *fields in tx.rows_among(_EVENTS, {commit.created_at for commit in commits}):
        by_token[token].append(HistoryEntry(*fields))
    if any(len(by_token[commit.token]) != commit.event_count for commit in commits):
        raise CursorLost(_TOO_OLD)
    return [event for commit in commits for event in sorted(by_token[commit.token])]


def _selected(
    tx: Transaction, events: list[HistoryEntry], selection: HistoryFilter
) -> list[HistoryEntry]:
    if events and selection.root_uuid:
        tree = {uuid for (uuid,) in tx.rows(_TREE, root=selection.root_uuid)}
        events = [event for event in events if event.provider_uuid in tree]
    return [event for event in events if may_select(selection, event)]


def may_select(selection: HistoryFilter, event: HistoryEntry) -> bool:
    """All of the test but `root_uuid`, which takes a query."""
    return (
        selection.provider_uuid in (None, event.provider_uuid)
        and selection.consumer_uuid in (None, event.consumer_uuid)
        and selection.user_id in (None, event.user_id)
        and selection.request_id in (None, event.request_id, event.global_request_id)
        and selection.action in (None, event.action, event.action.partition(".")[0])
    )


def _digest(tokens: Iterable[str]) -> str:
    return hashlib.sha256("".join(tokens).encode()).hexdigest()[:16]
