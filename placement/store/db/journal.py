"""How workers learn of every write.

Ids from a sequence commit out of order, so "rows newer than the last I saw" would lose writes.
One counter is right, but queues every commit. So there are several, called lanes: a write takes
one as its last step, and that row's lock makes the lane commit in order.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import orjson
from sqlalchemy import Integer, String, bindparam, case, func, literal_column, select

from placement.errors import Unavailable
from placement.model.provider import UsageUpdate
from placement.store.columns import LONG_TEXT, TIME, TOKEN
from placement.store.db.sql import Among
from placement.store.db.transaction import Changes, Transaction
from placement.store.tables import journal, lanes

LANES = 32
ENTRIES_KEPT = 1000
_WRITES_PER_PRUNING = 256
_INCOMPLETE = "The database is incomplete, as during a restore."


class Mark(NamedTuple):
    seq: int
    # Random, so that a database restored from a backup is not taken for the one that we knew.
    token: str


Position = tuple[Mark, ...]
"""By lane."""

_MARKS = select(lanes.c.seq, lanes.c.token).order_by(lanes.c.id)
_ENTRIES = select(
    journal.c.position, journal.c.previous_token, journal.c.token, journal.c.changes
).where(Among(journal.c.position))
# `tokens` is the known token of each lane, end to end.
_WIDTH = literal_column(str(TOKEN.length), Integer)
_START = lanes.c.id * _WIDTH + literal_column("1")
_HAS_MOVED = lanes.c.token != func.substr(bindparam("tokens", type_=String), _START, _WIDTH)
_POSITION = lanes.c.seq * literal_column(str(LANES)) + lanes.c.id
_LAST_ENTRY = select(journal.c.changes).where(journal.c.position == _POSITION).scalar_subquery()
# The first lane always comes, so that the status has a row to come with.
_MOVED = select(
    lanes.c.id,
    lanes.c.seq,
    lanes.c.token,
    lanes.c.previous_token,
    case((_HAS_MOVED, _LAST_ENTRY)).label("changes"),
).where(_HAS_MOVED | (lanes.c.id == literal_column("0")))
_THIS_LANE = lanes.c.id == bindparam("lane")
# MySQL assigns from left to right, using the new values.
_ADVANCE = (
    lanes.update()
    .where(_THIS_LANE)
    .ordered_values(
        (lanes.c.seq, lanes.c.seq + literal_column("1")),
        (lanes.c.previous_token, lanes.c.token),
        (lanes.c.token, bindparam("new_token")),
    )
)
# A write that waited for another's lock sees that write and all that it saw, so it counts more.
_COMMITS_SEEN = select(func.sum(lanes.alias().c.seq)).scalar_subquery()
_APPEND = journal.insert().from_select(
    journal.c.keys(),
    select(
        _POSITION,
        lanes.c.previous_token,
        lanes.c.token,
        bindparam("text", type_=LONG_TEXT),
        _COMMITS_SEEN,
        bindparam("now", type_=TIME),
        bindparam("events", type_=Integer),
    ).where(_THIS_LANE),
)
_SEQ = select(lanes.c.seq).where(_THIS_LANE)
_OLD_ENTRIES = select(journal.c.position).where(
    journal.c.position <= bindparam("last"), journal.c.position % LANES == bindparam("lane")
)
_DELETE = journal.delete().where(Among(journal.c.position))


def append(tx: Transaction) -> None:
    changes = tx.changes
    if not (changes.usage or changes.beyond_usage or tx.events):
        return
    usage = {uuid: tuple(new) for uuid, new in changes.usage.items() if uuid not in changes.reload}
    text = orjson.dumps(
        [usage, list(changes.reload), changes.names, changes.everything, changes.growth]
    )
    chance = bytes.fromhex(tx.token)
    lane = chance[0] % LANES
    tx.run(_ADVANCE, lane=lane, new_token=tx.token)
    if not tx.count(_APPEND, lane=lane, text=text.decode(), now=tx.now, events=len(tx.events)):
        raise Unavailable(_INCOMPLETE)
    if chance[1] % _WRITES_PER_PRUNING == 0:
        prune(tx, lane)


def prune(tx: Transaction, lane: int) -> None:
    ((seq,),) = tx.rows(_SEQ, lane=lane)
    # Found first and deleted by key: a ranged DELETE would lock other lanes' rows on InnoDB.
    old = tx.rows(_OLD_ENTRIES, lane=lane, last=key_of(lane, seq - ENTRIES_KEPT))
    tx.run_among(_DELETE, [position for (position,) in old])


def position(tx: Transaction) -> Position:
    rows = tx.rows(_MARKS)
    if len(rows) != LANES:
        raise Unavailable(_INCOMPLETE)
    return tuple([Mark(seq, token) for seq, token in rows])


def follow(
    tx: Transaction, old: Position, most_entries: float = math.inf
) -> tuple[Position, Changes]:
    """The position now, and what has changed. One query, unless a lane has moved twice.

    Past `most_entries`, they are not read, and everything counts as changed.
    """
    rows = tx.rows(_MOVED, tokens="".join([mark.token.ljust(TOKEN.length) for mark in old]))
    if not rows:
        raise Unavailable(_INCOMPLETE)
    new, texts, is_all = list(old), [], True
    for lane, seq, token, previous_token, text in rows:
        if token != old[lane].token:
            new[lane] = Mark(seq, token)
            is_all &= text is not None and (seq - 1, previous_token) == old[lane]
            texts.append(text)
    if is_all:
        return tuple(new), _merged(texts)
    if sum(b.seq - a.seq for a, b in zip(old, new, strict=True)) > most_entries:
        return tuple(new), Changes(everything=True)
    return tuple(new), _changes_between(tx, old, tuple(new))


def _changes_between(tx: Transaction, old: Position, new: Position) -> Changes:
    """Entries never change, so this needs no snapshot."""
    moved = [(lane, a, b) for lane, (a, b) in enumerate(zip(old, new, strict=True)) if a != b]
    if any(not 0 < b.seq - a.seq <= 4 * ENTRIES_KEPT for _, a, b in moved):
        return Changes(everything=True)
    wanted = [key_of(lane, seq + 1) for lane, a, b in moved for seq in range(a.seq, b.seq)]
    entries = {row[0]: row for row in tx.rows_among(_ENTRIES, wanted)}
    if len(entries) < len(wanted) or any(
        entries[key_of(lane, a.seq + 1)].previous_token != a.token
        or entries[key_of(lane, b.seq)].token != b.token
        for lane, a, b in moved
    ):
        return Changes(everything=True)
    return _merged(entry.changes for entry in entries.values())


def key_of(lane: int, seq: int) -> int:
    """An entry's `position` in the table."""
    return seq * LANES + lane


def _merged(texts: Iterable[str]) -> Changes:
    merged = Changes()
    for usage, reload, names, everything, growth in map(orjson.loads, texts):
        for uuid, update in usage.items():
            # Lanes say nothing of each other's order, but a provider's version does.
            if uuid not in merged.usage or merged.usage[uuid].version < update[0]:
                merged.usage[uuid] = UsageUpdate(*update)
        merged.reload.update(reload)
        merged.names |= names
        merged.everything |= everything
        for project_id, amounts in growth.items():
            for name, amount in amounts.items():
                merged.add_growth(project_id, name, amount)
    return merged
