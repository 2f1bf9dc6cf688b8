"""Reading and locking claims, and the changes of state that follow their making."""

from collections.abc import Collection, Sequence
from typing import Any

import orjson
from sqlalchemy import and_, or_, select

from placement.model.claim import Claim, Placed, State, excess, total
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.errors import ConcurrentUpdate, Conflict, NotFound, clipped
from placement.model.names import canonical_uuid
from placement.store import allocations, consumers
from placement.store import tables as t
from placement.store.db.sql import Among, Clock
from placement.store.db.statements import Insert, Lock, Update
from placement.store.db.transaction import Event, Transaction

MEMBERS_PER_PAGE = 10_000

_NAMES = (
    *("uuid", "state", "project_id", "user_id", "request_digest"),
    *("expires_at", "created_at", "ended_at", "members"),
)
_COLUMNS = [t.claims.c[name] for name in _NAMES]
_FIND = select(*_COLUMNS).where(Among(t.claims.c.uuid))
_STATES = select(t.claims.c.uuid, t.claims.c.state).where(Among(t.claims.c.uuid))
_LOCK = Lock(t.claims, *_COLUMNS)
_INSERT = Insert(t.claims, *_NAMES, "member_count", "version")
_SET_STATE = Update(t.claims, "state", "expires_at", "ended_at")
_SET_MEMBERS = Update(t.claims, "members")
_OWNED = select(t.consumers.c.uuid, t.consumers.c.claim_uuid, t.consumers.c.generation).where(
    Among(t.consumers.c.claim_uuid)
)
_NOW = select(Clock())
_NEWEST_FIRST = select(t.claims.c.uuid, t.claims.c.member_count).order_by(
    t.claims.c.created_at.desc(), t.claims.c.uuid.desc()
)


def find(tx: Transaction, uuids: Collection[str]) -> dict[str, Claim]:
    """Those that exist, by canonical UUID."""
    return _assembled(tx, tx.rows_among(_FIND, uuids))


def states(tx: Transaction, uuids: Collection[str]) -> dict[str, State]:
    return {uuid: State(state) for uuid, state in tx.rows_among(_STATES, uuids)}


def get(tx: Transaction, uuid: str) -> Claim:
    """`uuid` is any text from a path, here and below."""
    return _only(find(tx, [canonical_uuid(uuid) or ""]), uuid)


def newest(
    tx: Transaction,
    limit: int,
    before: tuple[float, str] | None = None,
    state: str | None = None,
    project_id: str | None = None,
) -> tuple[list[Claim], bool]:
    """A page, and whether there is more. It ends early when it has many members."""
    query, made = _NEWEST_FIRST.limit(limit + 1), t.claims.c.created_at
    if before:
        time, uuid = before
        query = query.where(and_(made <= time, or_(made < time, t.claims.c.uuid < uuid)))
    if state:
        query = query.where(t.claims.c.state == state)
    if project_id:
        query = query.where(t.claims.c.project_id == project_id)
    rows, page, members = tx.rows(query), [], 0
    for uuid, count in rows[:limit]:
        if (members := members + count) > MEMBERS_PER_PAGE:
            break
        page.append(uuid)
    found = find(tx, page)
    return [found[uuid] for uuid in page], len(page) < len(rows)


def lock_all(tx: Transaction, uuids: Collection[str]) -> dict[str, Claim]:
    """Lock those that exist, before any consumers."""
    return _assembled(tx, _LOCK(tx, uuids))


def insert(tx: Transaction, claim: Claim) -> None:
    """Of two claims with one UUID, one loses the unique key and is rerun."""
    members = _as_json(claim.members)
    _INSERT(tx, [(*claim[: _NAMES.index("members")], members, len(claim.members), 0)])
    _record(tx, "create", None, claim)


def set_members(tx: Transaction, uuid: str, members: Sequence[Placed]) -> None:
    _SET_MEMBERS(tx, [(uuid, _as_json(members))])


def deadline(tx: Transaction, ttl: int) -> float:
    ((now,),) = tx.rows(_NOW)
    return float(now) + ttl


def attached(claim: Claim) -> list[str]:
    """The members that it owned when it was read. Only their own lock keeps them so."""
    return [m.consumer for m in claim.members if m.allocations and m.consumer not in claim.detached]


def renew(tx: Transaction, uuid: str, ttl: int) -> Claim:
    claim = _lock(tx, uuid)
    expect_held(claim)
    return _change(tx, "renew", claim, State.HELD, deadline(tx, ttl))


def confirm(tx: Transaction, uuid: str) -> Claim:
    claim = _lock(tx, uuid)
    _expect_alive(claim)
    if claim.state is State.CONFIRMED:
        return claim
    if claim.state is State.MOVING:
        allocations.release(tx, _lock_owned(tx, claim, _migrations(claim)).values())
    return _change(tx, "confirm", claim, State.CONFIRMED)


def release(tx: Transaction, uuid: str, only_while: str | None = None) -> None:
    claim = _lock(tx, uuid)
    if claim.state.ended:
        return
    if only_while and claim.state != only_while:
        raise ConcurrentUpdate(f"Claim {claim.uuid} is {claim.state} now, not {only_while}.")
    if claim.state is State.MOVING:
        _restore(tx, claim)
    else:
        allocations.release(tx, _lock_owned(tx, claim, attached(claim)).values())
    _change(tx, "release", claim, State.RELEASED)


def event(verb: str, uuid: str, old: State | None, new: State) -> Event:
    before = {"claim": uuid, "state": old} if old else None
    return Event(f"claims.{verb}", before, {"claim": uuid, "state": new})


def expect_held(claim: Claim) -> None:
    _expect_alive(claim)
    if claim.state is not State.HELD:
        detail = f"Claim {claim.uuid} is {claim.state}, not held: it has no lease."
        raise Conflict(detail, "claim.not_held")


def _expect_alive(claim: Claim) -> None:
    if claim.state.ended:
        raise Conflict(f"Claim {claim.uuid} has ended: it is {claim.state}.", "claim.ended")


def _restore(tx: Transaction, claim: Claim) -> None:
    """Give each member what its migration holds, and what old and new had in common."""
    owned = _lock_owned(tx, claim, [*attached(claim), *_migrations(claim)])
    writes = []
    for member in claim.members:
        source = member.source or {}
        handed_over = excess(source, member.allocations)
        mover, migration = owned.get(member.consumer), owned.get(member.migration or "")
        common = mover and _followed(
            excess(source, handed_over), member.allocations, mover.allocations
        )
        if not mover or common is None or (handed_over and not migration):
            raise ConcurrentUpdate(
                f"The move of consumer {member.consumer} cannot be undone: it or its migration "
                f"{member.migration} has been written to since. Confirm the claim instead."
            )
        owner = mover.project_id, mover.user_id
        restored = total(common, migration.allocations) if migration else common
        writes.append(ConsumerWrite(mover.uuid, restored, *owner))
        if migration:
            writes.append(ConsumerWrite(migration.uuid, {}, *owner))
    allocations.lock_providers(tx, writes, owned)
    allocations.apply(tx, writes, owned, granted=owned)


def _followed(part: Allocations, placed: Allocations, present: Allocations) -> Allocations | None:
    """Where a part of what was placed is now: `/ext/apply` may have reshaped its providers."""
    lost = excess(part, present)
    found, arrived = excess(part, lost), excess(present, placed)
    for resources in lost.values():
        for name, amount in resources.items():
            homes = [uuid for uuid, new in arrived.items() if new.get(name, 0) >= amount]
            if not homes:
                return None
            piece = {homes[0]: {name: amount}}
            found, arrived = total(found, piece), excess(arrived, piece)
    return found


def _migrations(claim: Claim) -> list[str]:
    return [member.migration for member in claim.members if member.migration]


def _lock(tx: Transaction, uuid: str) -> Claim:
    return _only(lock_all(tx, [canonical_uuid(uuid) or ""]), uuid)


def _lock_owned(tx: Transaction, claim: Claim, uuids: Collection[str]) -> dict[str, Consumer]:
    return {u: c for u, c in consumers.lock(tx, uuids).items() if c.claim_uuid == claim.uuid}


def _change(
    tx: Transaction, verb: str, old: Claim, state: State, expires_at: float | None = None
) -> Claim:
    new = old._replace(state=state, expires_at=expires_at, ended_at=tx.now if state.ended else None)
    _SET_STATE(tx, [(new.uuid, state.value, new.expires_at, new.ended_at)])
    _record(tx, verb, old, new)
    return new


def _record(tx: Transaction, verb: str, old: Claim | None, new: Claim) -> None:
    tx.events.append(event(verb, new.uuid, old.state if old else None, new.state))


def _as_json(members: Sequence[Placed]) -> str:
    return orjson.dumps([tuple(member) for member in members]).decode()


def _assembled(tx: Transaction, rows: Sequence[Any]) -> dict[str, Claim]:
    claims = {
        row[0]: Claim(*row)._replace(
            state=State(row[1]), members=[Placed(*member) for member in orjson.loads(row[-1])]
        )
        for row in rows
    }
    alive = [claim for claim in claims.values() if not claim.state.ended]
    owned = tx.rows_among(_OWNED, [claim.uuid for claim in alive])
    owners = {uuid: owner for uuid, owner, _ in owned}
    rewritten = consumers.find(tx, [uuid for uuid, _, generation in owned if generation > 1])
    for claim in alive:
        holders = {member.consumer for member in claim.members if member.allocations}
        detached = frozenset(uuid for uuid in holders if owners.get(uuid) != claim.uuid)
        present = {
            uuid: rewritten[uuid].allocations for uuid in holders - detached if uuid in rewritten
        }
        claims[claim.uuid] = claim._replace(detached=detached, present=present)
    return claims


def _only(found: dict[str, Claim], uuid: str) -> Claim:
    if not found:
        raise NotFound(f"No claim with uuid {clipped(uuid)} found.", "claim.not_found")
    (claim,) = found.values()
    return claim
