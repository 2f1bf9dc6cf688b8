"""The progress of rolls. One runner at a time writes it, under a lease."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import bindparam, func, literal_column, select

from placement.errors import Conflict, Invalid, NotFound, listed, quoted
from placement.model.names import is_storable
from placement.model.roll import LEASE_SECONDS, OUT, HostState, Roll, RollHost, RollState
from placement.store import tables as t
from placement.store.db.sql import Among
from placement.store.db.statements import Delete, Insert, Update
from placement.store.db.transaction import Event, Transaction

_R, _H = t.rolls.c, t.roll_hosts.c
_ALL = select(t.rolls).order_by(_R.name)
_ONE = _ALL.where(_R.name == bindparam("roll"))
_HOSTS = select(_H.roll, *(_H[name] for name in RollHost._fields)).order_by(_H.position)
_HOSTS_OF = _HOSTS.where(_H.roll == bindparam("roll"))
_HOSTS_CALLED = _HOSTS_OF.where(Among(_H.name))
_HOSTS_OUT = _HOSTS.where(Among(_H.roll), _H.state.in_(sorted(map(str, OUT))))
_COUNTS = select(_H.roll, _H.state, func.count()).where(Among(_H.roll)).group_by(_H.roll, _H.state)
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


def in_order(tx: Transaction, after: str = "", most: int | None = None) -> list[Roll]:
    """Each with only the hosts that are out."""
    rows = tx.rows(_ALL.where(_R.name > after).limit(most))
    names = [row.name for row in rows]
    counts: dict[str, Counter[HostState]] = {name: Counter() for name in names}
    for name, state, count in tx.rows_among(_COUNTS, names):
        counts[name][HostState(state)] = count
    out: dict[str, list[RollHost]] = {name: [] for name in names}
    for host in tx.rows_among(_HOSTS_OUT, names):
        out[host.roll].append(_host(host))
    return [_roll(tx, row, counts[row.name], out[row.name]) for row in rows]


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
