"""The rows of claims: their own, and those of their members, moves, labels and requests."""

import hashlib
import random
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any
from uuid import uuid4

import orjson
from sqlalchemy import bindparam, exists, select

from placement.errors import Conflict, NotFound, clipped
from placement.model.claim import (
    Claim,
    ClaimRequest,
    Kind,
    Member,
    MemberMove,
    Outcome,
    PlacedMember,
    Request,
    State,
    Strategy,
)
from placement.model.names import canonical_uuid
from placement.model.queries.parameters import split_query
from placement.model.queries.parser import parse_query
from placement.model.rules import Affinity, ConsumerGroup
from placement.store import tables as t
from placement.store.db.sql import Among, Clock
from placement.store.db.statements import Insert, Lock, Update
from placement.store.db.transaction import Event, Transaction
from placement.store.usage import consumers

CLAIMS_PER_SWEEP = 64
_SWEPT_EACH_WAY = 128

_C, _M, _V, _R = t.claims.c, t.claim_members.c, t.claim_moves.c, t.claim_requests.c
COLUMNS = [_C[name] for name in Claim._fields]
_FIND = select(*COLUMNS).where(Among(_C.uuid))
_LOCK = Lock(t.claims, *COLUMNS)
_INSERT = Insert(t.claims, *Claim._fields)
_SET_STATE = Update(t.claims, "state", "expires_at", "ended_at", "starts_at", "failure")
_DELETE = t.claims.delete().where(Among(_C.uuid))
_NOW = select(Clock())

_PLACE = ("consumer_uuid", "host_uuid", "host_name", "allocations", "mappings")
_MEMBERS = (
    select(_M.claim_uuid, *(_M[name] for name in _PLACE))
    .where(Among(_M.claim_uuid))
    .order_by(_M.claim_uuid, _M.position)
)
_INSERT_MEMBERS = Insert(t.claim_members, "claim_uuid", "position", *_PLACE)
_SET_MEMBERS = Update(t.claim_members, *_PLACE)
_DELETE_MEMBERS = t.claim_members.delete().where(Among(_M.claim_uuid))

_MOVE = ("consumer_uuid", "migration_uuid", "source", "concessions", "earlier_rules", "outcome")
_MOVES = select(_V.claim_uuid, *(_V[name] for name in _MOVE)).where(Among(_V.claim_uuid))
_INSERT_MOVES = Insert(t.claim_moves, "claim_uuid", *_MOVE)
_SET_MOVES = Update(t.claim_moves, *_MOVE[1:])

_LABELS = select(t.claim_labels).where(Among(t.claim_labels.c.claim_uuid))
_INSERT_LABELS = Insert(t.claim_labels, "claim_uuid", "name", "value")

_OF_A_MOVER = ("consumer", "migration", "allow_same_host", "allocations", "lossless")
_REQUESTS = select(_R.claim_uuid, _R.request).where(Among(_R.claim_uuid))
_INSERT_REQUEST = Insert(
    t.claim_requests, "claim_uuid", "shape", "request", "in_queue", "over_quota"
)
_SET_REQUEST = Update(t.claim_requests, "request")
_DELETE_REQUESTS = t.claim_requests.delete().where(Among(_R.claim_uuid))

_SOME = select(_C.uuid).limit(_SWEPT_EACH_WAY)
_SOME_FROM = _SOME.where(_C.uuid >= bindparam("start")).order_by(_C.uuid)
_SOME_BEFORE = _SOME.where(_C.uuid < bindparam("start")).order_by(_C.uuid.desc())
_OWNING_NOTHING = select(_C.uuid).where(
    Among(_C.uuid),
    _C.state == State.CONFIRMED.value,
    _C.ended_at.is_(None),
    ~exists().where(t.consumers.c.claim_uuid == _C.uuid),
)
_MOVING = select(_C.uuid).where(Among(_C.uuid), _C.state == State.MOVING.value)
_START_AGEING = t.claims.update().where(Among(_C.uuid)).values(ended_at=bindparam("now"))


def find(tx: Transaction, uuids: Collection[str]) -> dict[str, Claim]:
    """Those that exist, by canonical UUID."""
    return loaded(tx.rows_among(_FIND, uuids))


def get(tx: Transaction, uuid: str) -> Claim:
    """`uuid` is any text from a path, as for `lock`."""
    return _only(find(tx, [canonical_uuid(uuid) or ""]), uuid)


def lock(tx: Transaction, uuid: str) -> Claim:
    return _only(lock_all(tx, [canonical_uuid(uuid) or ""]), uuid)


def lock_all(tx: Transaction, uuids: Collection[str]) -> dict[str, Claim]:
    """Lock those that exist, before any consumers."""
    return loaded(_LOCK(tx, uuids))


def loaded(rows: Iterable[Any]) -> dict[str, Claim]:
    """From rows of `COLUMNS`."""
    return {row[0]: Claim(row[0], Kind(row[1]), State(row[2]), *row[3:]) for row in rows}


def now(tx: Transaction) -> float:
    """Deadlines go by the database's clock."""
    return float(tx.rows(_NOW)[0][0])


def insert(tx: Transaction, claim: Claim, labels: Mapping[str, str]) -> None:
    """Of two claims with one UUID, one loses the unique key and is rerun."""
    _INSERT(tx, [(claim.uuid, claim.kind.value, claim.state.value, *claim[3:])])
    _INSERT_LABELS(tx, [(claim.uuid, *label) for label in labels.items()])


def delete(tx: Transaction, uuid: str) -> None:
    """Leave no trace of a locked claim that has no consumers and no spans."""
    tx.run_among(_DELETE, [uuid])


def change_state(
    tx: Transaction, verb: str, old: Claim, state: State, expires_at: float | None = None
) -> Claim:
    # A move that is over owns nothing, so it ages as the claims that have ended do.
    is_over = state.ended or old.kind is Kind.MOVE
    new = old._replace(state=state, expires_at=expires_at, ended_at=tx.now if is_over else None)
    save_state(tx, new)
    tx.events.append(event(verb, new, old.state))
    return new


def save_state(tx: Transaction, claim: Claim) -> None:
    times = claim.expires_at, claim.ended_at, claim.starts_at
    _SET_STATE(tx, [(claim.uuid, claim.state.value, *times, claim.failure)])


def event(verb: str, claim: Claim, was: State | None, **more: object) -> Event:
    subject = {"claim": claim.uuid, "project_id": claim.project_id}
    before = {**subject, "state": was} if was else None
    return Event(f"claims.{verb}", before, {**subject, "state": claim.state, **more})


def expect_alive(claim: Claim) -> None:
    if claim.state.ended:
        detail = f"Claim {claim.uuid} has ended: it is {claim.state}. {claim.failure or ''}"
        raise Conflict(detail.rstrip(), "claim.ended")


def expect_held(claim: Claim) -> None:
    expect_alive(claim)
    if claim.state is not State.HELD:
        detail = f"Claim {claim.uuid} is {claim.state}, not held: it has no lease."
        raise Conflict(detail, "claim.not_held")


def members(tx: Transaction, claims: Collection[str]) -> dict[str, list[PlacedMember]]:
    """By claim, in the order of its request, and as they were last placed by a claim."""
    found: dict[str, list[PlacedMember]] = {uuid: [] for uuid in claims}
    for claim, consumer, host, name, held, mappings in tx.rows_among(_MEMBERS, claims):
        found[claim].append(
            PlacedMember(consumer, host, name, orjson.loads(held), orjson.loads(mappings))
        )
    return found


def insert_members(tx: Transaction, claim: str, new: Sequence[PlacedMember]) -> None:
    _INSERT_MEMBERS(tx, [_member_row(claim, *each) for each in enumerate(new)])


def delete_members(tx: Transaction, claim: str) -> None:
    tx.run_among(_DELETE_MEMBERS, [claim])


def update_members(
    tx: Transaction, claims: Collection[str], fields: Mapping[str, Mapping[str, Any]]
) -> None:
    """Give some members of these locked claims new fields, by consumer."""
    rows = [
        _member_row(claim, position, member._replace(**fields[member.consumer]))
        for claim, placed in members(tx, claims if fields else ()).items()
        for position, member in enumerate(placed)
        if member.consumer in fields
    ]
    _SET_MEMBERS(tx, rows)


def labels(tx: Transaction, claims: Collection[str]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {uuid: {} for uuid in claims}
    for claim, name, value in tx.rows_among(_LABELS, claims):
        found[claim][name] = value
    return found


def requests(tx: Transaction, claims: Collection[Claim]) -> dict[str, ClaimRequest]:
    """By UUID, as `save_request` stored them. New members are named by number."""
    texts = dict(tx.rows_among(_REQUESTS, [claim.uuid for claim in claims]))
    return {c.uuid: _request(c, orjson.loads(texts[c.uuid])) for c in claims if c.uuid in texts}


def save_request(tx: Transaction, request: ClaimRequest, in_queue: bool = False) -> None:
    """Keep what a claim asks for, until its members become consumers. Each query is kept once."""
    queries: dict[str, int] = {}
    asked = [
        {
            "query": member.request and queries.setdefault(member.request.text, len(queries)),
            "hosts": member.hosts,
            "avoid_hosts": member.avoid_hosts,
            "move": member.migration and {key: getattr(member, key) for key in _OF_A_MOVER},
        }
        for member in request.members
    ]
    group = request.group
    text = orjson.dumps(
        {
            "queries": list(queries),
            "members": asked,
            "affinity": group and [group.affinity, group.aggregates, group.kind],
            "strategy": request.strategy,
            "duration": request.duration,
        }
    )
    shape = hashlib.sha256(text).hexdigest()
    _INSERT_REQUEST(tx, [(request.uuid, shape, text.decode(), int(in_queue), 0)])


def reword_request(tx: Transaction, claim: str, reworded: Callable[[str], str | None]) -> None:
    """Change the queries of a locked claim's request, if it has one."""
    for _, text in tx.rows_among(_REQUESTS, [claim]):
        stored = orjson.loads(text)
        _SET_REQUEST(
            tx, [(claim, _text(stored | {"queries": list(map(reworded, stored["queries"]))}))]
        )


def forget_requests(tx: Transaction, claims: Collection[str]) -> None:
    tx.run_among(_DELETE_REQUESTS, claims)


def moves(tx: Transaction, claims: Collection[str]) -> dict[str, dict[str, MemberMove]]:
    """By claim, and then by consumer."""
    found: dict[str, dict[str, MemberMove]] = {uuid: {} for uuid in claims}
    for claim, consumer, migration, *texts, outcome in tx.rows_among(_MOVES, claims):
        source, concessions, rules = map(orjson.loads, texts)
        ended = Outcome(outcome) if outcome else None
        found[claim][consumer] = MemberMove(consumer, migration, source, concessions, rules, ended)
    return found


def unfinished_moves(tx: Transaction, claims: Collection[str]) -> list[MemberMove]:
    return [m for each in moves(tx, claims).values() for m in each.values() if not m.outcome]


def insert_moves(tx: Transaction, claim: str, new: Iterable[MemberMove]) -> None:
    _INSERT_MOVES(tx, [_move_row(claim, move) for move in new])


def save_moves(tx: Transaction, claim: str, changed: Iterable[MemberMove]) -> None:
    _SET_MOVES(tx, [_move_row(claim, move) for move in changed])


def finish_moves(
    tx: Transaction, verb: str, claim: Claim, finished: Collection[MemberMove], outcome: Outcome
) -> Claim:
    """Record how some members' moves ended. With the last of them the locked claim is over."""
    save_moves(tx, claim.uuid, [move._replace(outcome=outcome) for move in finished])
    outcomes = {move.outcome for move in moves(tx, [claim.uuid])[claim.uuid].values()}
    if None in outcomes:
        tx.events.append(event(verb, claim, claim.state, members=[m.consumer for m in finished]))
        return claim
    is_kept = Outcome.CONFIRMED in outcomes and verb != "release"
    return change_state(tx, verb, claim, State.CONFIRMED if is_kept else State.RELEASED)


def end_deserted_moves(tx: Transaction, claims: Collection[str]) -> None:
    """In these claims, end each member's move that has no consumer left on either side."""

    def deserted(uuid: str) -> list[MemberMove]:
        unfinished = unfinished_moves(tx, [uuid])
        left = consumers.existing(tx, both_sides(unfinished))
        return [move for move in unfinished if left.keys().isdisjoint(both_sides([move]))]

    moving = [uuid for (uuid,) in tx.rows_among(_MOVING, claims)]
    for claim in lock_all(tx, list(filter(deserted, moving))).values():
        if gone := deserted(claim.uuid):
            finish_moves(tx, "abandon", claim, gone, Outcome.DELETED)


def both_sides(some: Iterable[MemberMove]) -> list[str]:
    return [uuid for move in some for uuid in (move.consumer, move.migration)]


def sweep_sometimes(tx: Transaction) -> None:
    """Look at a random run of claims, and let those that own nothing age as ended ones do.

    Their members have all gone by other ways, so nobody need ever release them.
    """
    if random.randrange(CLAIMS_PER_SWEEP):
        return
    start = str(uuid4())
    found = [u for query in (_SOME_FROM, _SOME_BEFORE) for (u,) in tx.rows(query, start=start)]
    tx.run_among(_START_AGEING, [u for (u,) in tx.rows_among(_OWNING_NOTHING, found)], now=tx.now)
    # Two deletions at once each see the other's consumer, and so leave their move unfinished.
    end_deserted_moves(tx, found)


def _request(claim: Claim, stored: Mapping[str, Any]) -> ClaimRequest:
    asked = [
        Request(text, parse_query(split_query(text), sys.maxsize)) for text in stored["queries"]
    ]
    members = [
        Member(
            **(m.get("move") or {"consumer": str(n)}),
            request=None if m["query"] is None else asked[m["query"]],
            hosts=m["hosts"] and tuple(m["hosts"]),
            avoid_hosts=tuple(m["avoid_hosts"]),
        )
        for n, m in enumerate(stored["members"])
    ]
    group = None
    if stored["affinity"]:
        affinity, aggregates, kind = stored["affinity"]
        group = ConsumerGroup(
            claim.uuid, Affinity(affinity), tuple(aggregates), kind, project_id=claim.project_id
        )
    return ClaimRequest(
        *(claim.uuid, claim.request_digest, members, Strategy(stored["strategy"])),
        *(claim.project_id, claim.user_id, claim.consumer_type, claim.kind),
        group=group,
        priority=claim.priority,
        duration=stored["duration"],
    )


def _member_row(claim: str, position: int, member: PlacedMember) -> tuple[object, ...]:
    return claim, position, *member[:3], _text(member.allocations), _text(member.mappings)


def _move_row(claim: str, move: MemberMove) -> tuple[object, ...]:
    texts = map(_text, (move.source, move.concessions, move.earlier_rules))
    return claim, move.consumer, move.migration, *texts, move.outcome and move.outcome.value


def _text(value: object) -> str:
    return orjson.dumps(value).decode()


def _only(found: Mapping[str, Claim], uuid: str) -> Claim:
    if not found:
        raise NotFound(f"No claim with uuid {clipped(uuid)} found.", "claim.not_found")
    (claim,) = found.values()
    return claim
