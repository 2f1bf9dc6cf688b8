"""Reading, locking and storing claims."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import orjson
from sqlalchemy import and_, or_, select

from placement.model.claim import Claim, Placed, State
from placement.model.claim_details import Details
from placement.model.consumer import Consumer
from placement.model.errors import Conflict, NotFound, clipped
from placement.model.names import canonical_uuid
from placement.store import consumers
from placement.store import tables as t
from placement.store.db.sql import Among, Clock
from placement.store.db.statements import Insert, Lock, Update
from placement.store.db.transaction import Event, Transaction

MEMBERS_PER_PAGE = 10_000

_NAMES = (
    *("uuid", "state", "project_id", "user_id", "request_digest"),
    *("expires_at", "created_at", "ended_at", "members", "details"),
)
_COLUMNS = [t.claims.c[name] for name in _NAMES]
_FIND = select(*_COLUMNS).where(Among(t.claims.c.uuid))
_LOCK = Lock(t.claims, *_COLUMNS)
_INSERT = Insert(t.claims, *_NAMES, "member_count", "version")
_INSERT_LABELS = Insert(t.claim_labels, "claim_uuid", "name", "value")
_SET_STATE = Update(t.claims, "state", "expires_at", "ended_at")
_SET_CONTENT = Update(t.claims, "members", "details", "member_count")
_OWNED = select(t.consumers.c.uuid, t.consumers.c.claim_uuid, t.consumers.c.generation).where(
    Among(t.consumers.c.claim_uuid)
)
_HOST_NAMES = select(t.providers.c.uuid, t.providers.c.name).where(Among(t.providers.c.uuid))
_NOW = select(Clock())
_NEWEST_FIRST = select(t.claims.c.uuid, t.claims.c.member_count).order_by(
    t.claims.c.created_at.desc(), t.claims.c.uuid.desc()
)


def find(tx: Transaction, uuids: Collection[str]) -> dict[str, Claim]:
    """Those that exist, by canonical UUID."""
    return _assembled(tx, tx.rows_among(_FIND, uuids))


def get(tx: Transaction, uuid: str) -> Claim:
    """`uuid` is any text from a path, as for `lock`."""
    return _only(find(tx, [canonical_uuid(uuid) or ""]), uuid)


def newest(
    tx: Transaction,
    limit: int,
    before: tuple[float, str] | None = None,
    state: str | None = None,
    project_id: str | None = None,
    labels: Sequence[tuple[str, str | None]] = (),
) -> tuple[list[Claim], bool]:
    """A page, and whether there is more. It ends early when it has many members.

    A claim must have all the `labels`. A value of None stands for any.
    """
    query, made = _NEWEST_FIRST.limit(limit + 1), t.claims.c.created_at
    if before:
        time, uuid = before
        query = query.where(and_(made <= time, or_(made < time, t.claims.c.uuid < uuid)))
    if state:
        query = query.where(t.claims.c.state == state)
    if project_id:
        query = query.where(t.claims.c.project_id == project_id)
    for name, value in labels:
        having = select(t.claim_labels.c.claim_uuid).where(t.claim_labels.c.name == name)
        if value is not None:
            having = having.where(t.claim_labels.c.value == value)
        query = query.where(t.claims.c.uuid.in_(having))
    rows, page, members = tx.rows(query), [], 0
    for uuid, count in rows[:limit]:
        if (members := members + count) > MEMBERS_PER_PAGE:
            break
        page.append(uuid)
    found = find(tx, page)
    return [found[uuid] for uuid in page], len(page) < len(rows)


def lock(tx: Transaction, uuid: str) -> Claim:
    return _only(lock_all(tx, [canonical_uuid(uuid) or ""]), uuid)


def lock_all(tx: Transaction, uuids: Collection[str]) -> dict[str, Claim]:
    """Lock those that exist, before any consumers."""
    return _assembled(tx, _LOCK(tx, uuids))


def insert(tx: Transaction, claim: Claim) -> None:
    """Of two claims with one UUID, one loses the unique key and is rerun."""
    _INSERT(tx, [(*claim[: _NAMES.index("members")], *_content(claim), 0)])
    _INSERT_LABELS(tx, [(claim.uuid, *label) for label in claim.details.labels.items()])
    tx.events.append(event("create", claim.uuid, None, claim.state))


def save_content(tx: Transaction, claim: Claim) -> None:
    """Store a locked claim's members and details."""
    _SET_CONTENT(tx, [(claim.uuid, *_content(claim))])


def change_state(
    tx: Transaction, verb: str, old: Claim, state: State, expires_at: float | None = None
) -> Claim:
    new = old._replace(state=state, expires_at=expires_at, ended_at=tx.now if state.ended else None)
    save_state(tx, new)
    tx.events.append(event(verb, new.uuid, old.state, state))
    return new


def save_state(tx: Transaction, claim: Claim) -> None:
    _SET_STATE(tx, [(claim.uuid, claim.state.value, claim.expires_at, claim.ended_at)])


def event(verb: str, uuid: str, old: State | None, new: State) -> Event:
    before = {"claim": uuid, "state": old} if old else None
    return Event(f"claims.{verb}", before, {"claim": uuid, "state": new})


def deadline(tx: Transaction, ttl: int) -> float:
    ((now,),) = tx.rows(_NOW)
    return float(now) + ttl


def attached(claim: Claim) -> list[str]:
    """The members that it owned when it was read. Only their own lock keeps them so."""
    return [m.consumer for m in claim.members if m.allocations and m.consumer not in claim.detached]


def lock_owned(tx: Transaction, claim: Claim, uuids: Collection[str]) -> dict[str, Consumer]:
    """Lock these consumers, and return those that the claim still owns."""
    return {u: c for u, c in consumers.lock(tx, uuids).items() if c.claim_uuid == claim.uuid}


def expect_alive(claim: Claim) -> None:
    if claim.state.ended:
        raise Conflict(f"Claim {claim.uuid} has ended: it is {claim.state}.", "claim.ended")


def expect_held(claim: Claim) -> None:
    expect_alive(claim)
    if claim.state is not State.HELD:
        detail = f"Claim {claim.uuid} is {claim.state}, not held: it has no lease."
        raise Conflict(detail, "claim.not_held")


def loaded_details(text: str | None) -> Details:
    """A field that a later release has added is passed over."""
    stored = orjson.loads(text) if text else {}
    return Details(**{name: stored[name] for name in Details._fields if name in stored})


def _content(claim: Claim) -> tuple[str, str | None, int]:
    members = orjson.dumps([tuple(member) for member in claim.members]).decode()
    details = {k: v for k, v in claim.details._asdict().items() if v not in (None, {})}
    return members, orjson.dumps(details).decode() if details else None, len(claim.members)


def _assembled(tx: Transaction, rows: Sequence[Any]) -> dict[str, Claim]:
    stored = {row[0]: [Placed(*member) for member in orjson.loads(row[-2])] for row in rows}
    # A host may have been renamed since. One that was deleted keeps the name that it had.
    hosts = {member.host_uuid for members in stored.values() for member in members}
    names = dict(tx.rows_among(_HOST_NAMES, hosts))
    claims = {}
    for row in rows:
        members = [
            m._replace(host_name=names.get(m.host_uuid, m.host_name)) for m in stored[row[0]]
        ]
        claims[row[0]] = Claim(*row[:-1])._replace(
            state=State(row[1]), members=members, details=loaded_details(row[-1])
        )
    return claims | _with_present_members(tx, [c for c in claims.values() if not c.state.ended])


def _with_present_members(tx: Transaction, alive: Sequence[Claim]) -> dict[str, Claim]:
    owned = tx.rows_among(_OWNED, [claim.uuid for claim in alive])
    owners = {uuid: owner for uuid, owner, _ in owned}
    rewritten = consumers.find(tx, [uuid for uuid, _, generation in owned if generation > 1])
    claims = {}
    for claim in alive:
        holders = {member.consumer for member in claim.members if member.allocations}
        detached = frozenset(uuid for uuid in holders if owners.get(uuid) != claim.uuid)
        present = {
            uuid: rewritten[uuid].allocations for uuid in holders - detached if uuid in rewritten
        }
        claims[claim.uuid] = claim._replace(detached=detached, present=present)
    return claims


def _only(found: Mapping[str, Claim], uuid: str) -> Claim:
    if not found:
        raise NotFound(f"No claim with uuid {clipped(uuid)} found.", "claim.not_found")
    (claim,) = found.values()
    return claim
