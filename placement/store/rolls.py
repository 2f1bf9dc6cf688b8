"""The progress of rolls. One runner at a time writes it, under a lease."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, func, literal_column, select

from placement.errors import Conflict, Invalid, NotFound, listed, quoted
from placement.model import limits
from placement.model.names import is_storable
from placement.model.roll import (
    LEASE_SECONDS,
    MOST_HOSTS,
    MOST_REASON_BYTES,
    OUT,
    HostState,
    Roll,
    RollHost,
    RollState,
)
from placement.store import tables as t
from placement.store.db.sql import Among, Size
from placement.store.db.statements import Delete, Insert, Update
from placement.store.db.transaction import Event, Transaction

_R, _H = t.rolls.c, t.roll_hosts.c
_ALL = select(t.rolls).order_by(_R.name)
_ONE = _ALL.where(_R.name == bindparam("roll"))
_HOSTS = select(_H.roll, *(_H[name] for name in RollHost._fields)).order_by(_H.position)
_HOSTS_OF = _HOSTS.where(_H.roll == bindparam("roll"))
_HOSTS_CALLED = _HOSTS_OF.where(Among(_H.name))
_HOSTS_OUT = _HOSTS.where(Among(_H.roll), _H.state.in_(sorted(map(str, OUT))))
_TEXT_BYTES = func.sum(Size(_H.name) + func.coalesce(Size(_H.reason), 0))
_COUNTS = (
    select(_H.roll, _H.state, func.count(), _TEXT_BYTES)
    .where(Among(_H.roll))
    .group_by(_H.roll, _H.state)
)
_REASON_BYTES = select(func.sum(Size(_H.reason))).where(_H.roll == bindparam("roll"))
_BYTES_PER_HOST = 100
# As in `statements.Lock`, only a real change of the row excludes another Galera node.
_LOCK = (
    t.rolls.update()
    .where(_R.name == bindparam("roll"))
    .values(version=_R.version + literal_column("1"))
)
_RUN = ("state", "reason", "runner", "run_by", "updated_at")
_INSERT, _UPDATE = Insert(t.rolls, "name", "version", "created_at", *_RUN), Update(t.rolls, *_RUN)
_DELETE = Delete(t.rolls)
_INSERT_HOSTS = Insert(t.roll_hosts, "roll", "position", *RollHost._fields)
_UPDATE_HOSTS = Update(t.roll_hosts, "state", "reason", "moves")
_DELETE_HOSTS = t.roll_hosts.delete().where(_H.roll == bindparam("wanted"))


def in_order(tx: Transaction, after: str, most: int) -> list[Roll]:
    """Each with only the hosts that are out. It may be a `ShortPage`."""
    rows = tx.rows(_ALL.where(_R.name > after).limit(most))
    names = [row.name for row in rows]
    counts: dict[str, Counter[HostState]] = {name: Counter() for name in names}
    sizes = dict.fromkeys(names, 0)
    for name, state, count, size in tx.rows_among(_COUNTS, names):
        counts[name][HostState(state)] = count
        sizes[name] += size + count * _BYTES_PER_HOST if state in OUT else 0
    length = 1 + sum(total < limits.PAGE_BYTES for total in itertools.accumulate(sizes.values()))
    out: dict[str, list[RollHost]] = {name: [] for name in names[:length]}
    for host in tx.rows_among(_HOSTS_OUT, out):
        out[host.roll].append(_host(host))
    found = [_roll(tx, row, counts[row.name], out[row.name]) for row in rows[:length]]
    return limits.ShortPage(found) if length < len(rows) else found


def without_hosts(tx: Transaction) -> list[Roll]:
    """All of them, with neither hosts nor counts."""
    return [_roll(tx, row, Counter(), []) for row in tx.rows(_ALL)]


def get(tx: Transaction, name: str) -> Roll:
    if not (rows := tx.rows(_ONE, roll=name) if is_storable(name) else []):
        raise _no_roll(name)
    hosts = list(map(_host, tx.rows(_HOSTS_OF, roll=name)))
    return _roll(tx, rows[0], Counter(host.state for host in hosts), hosts)


def start(tx: Transaction, name: str, runner: str, run_by: str, hosts: Sequence[RollHost]) -> Roll:
    """Begin a roll, or go on with it. What was passed over is pending again.

    Hosts that are done or out stay in the roll though they are no longer selected, since their
    maintenance may be what changed that.
    """
    run = (RollState.RUNNING.value, None, runner, run_by, tx.now)
    begun: list[RollHost] = []
    if row := _lock(tx, name):
        if row.runner != runner:
            _expect_idle(tx, row)
        _UPDATE(tx, [(name, *run)])
        stored = map(_host, tx.rows(_HOSTS_OF, roll=name))
        begun = [host for host in stored if host.state in (*OUT, HostState.DONE)]
        tx.run(_DELETE_HOSTS, wanted=name)
    else:
        _INSERT(tx, [(name, 0, tx.now, *run)])
    known = {host.name for host in begun}
    every = [*begun, *(host for host in hosts if host.name not in known)]
    if len(every) > MOST_HOSTS:
        detail = f"The roll would have {len(every):,} hosts, and the most is {MOST_HOSTS:,}."
        raise Invalid(detail, "limit.exceeded")
    rows = [
        (name, n, h.name, h.uuid, h.state.value, h.reason, h.moves) for n, h in enumerate(every)
    ]
    _INSERT_HOSTS(tx, rows)
    tx.events.append(
        Event("roll.start", None, {"name": name, "run_by": run_by, "hosts": len(every)})
    )
    return get(tx, name)


def record(
    tx: Transaction,
    name: str,
    runner: str,
    hosts: Mapping[str, Mapping[str, Any]],
    state: RollState,
    reason: str | None,
) -> None:
    """It also renews the lease. One that has lapsed is good until another runner comes."""
    if not (row := _lock(tx, name)):
        raise _no_roll(name)
    if row.runner != runner:
        raise Conflict(f"{row.run_by} has taken over the roll {quoted(name)}.", "roll.taken_over")
    stored = {each.name: _host(each) for each in tx.rows_among(_HOSTS_CALLED, hosts, roll=name)}
    if unknown := sorted(hosts.keys() - stored.keys()):
        raise Invalid(f"The roll {quoted(name)} has no host called {listed(unknown)}.")
    _UPDATE(tx, [(name, state.value, reason, runner, row.run_by, tx.now)])
    rows = [(name, key, new["state"], new["reason"], new["moves"]) for key, new in hosts.items()]
    _UPDATE_HOSTS(tx, rows)
    is_longer = any(new["reason"] for new in hosts.values())
    if is_longer and tx.rows(_REASON_BYTES, roll=name)[0][0] > MOST_REASON_BYTES:
        detail = f"The reasons of one roll's hosts may have {MOST_REASON_BYTES:,} bytes together."
        raise Invalid(detail, "limit.exceeded")
    for key, new in hosts.items():
        before = {"name": name, "host": key, "state": stored[key].state}
        tx.events.append(Event("roll.update", before, {**before, **new}, stored[key].uuid))
    if state != row.state:
        after = {"name": name, "state": state, "reason": reason}
        tx.events.append(Event("roll.update", {"name": name, "state": row.state}, after))


def delete(tx: Transaction, name: str) -> None:
    if not (row := _lock(tx, name)):
        raise _no_roll(name)
    _expect_idle(tx, row)
    tx.run(_DELETE_HOSTS, wanted=name)
    _DELETE(tx, [(name,)])
    tx.events.append(Event("roll.delete", {"name": name, "state": row.state}, None))


def _lock(tx: Transaction, name: str) -> Any:
    is_locked = is_storable(name) and tx.count(_LOCK, roll=name)
    return tx.rows(_ONE, roll=name)[0] if is_locked else None


def _expect_idle(tx: Transaction, row: Any) -> None:
    if _is_running(tx, row):
        raise Conflict(f"The roll {quoted(row.name)} is being run by {row.run_by}.", "roll.running")


def _is_running(tx: Transaction, row: Any) -> bool:
    return bool(row.state == RollState.RUNNING and tx.now < row.updated_at + LEASE_SECONDS)


def _roll(tx: Transaction, row: Any, counts: Counter[HostState], hosts: Sequence[RollHost]) -> Roll:
    state, reason = RollState(row.state), row.reason
    if state is RollState.RUNNING and not _is_running(tx, row):
        state, reason = RollState.STOPPED, "Its command was killed, or cannot reach this service."
    every = {each.value: counts[each] for each in HostState}
    return Roll(row.name, state, reason, row.run_by, row.created_at, row.updated_at, every, hosts)


def _host(row: Any) -> RollHost:
    return RollHost(row.name, row.uuid, HostState(row.state), row.reason, row.moves)


def _no_roll(name: str) -> NotFound:
    return NotFound(f"No roll has the name {quoted(name)}.", "roll.not_found")
