"""Claims as they stand: their rows, checked against what their members really hold."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlalchemy import and_, func, or_, select

from placement.errors import Conflict
from placement.model.claim import (
    Claim,
    ClaimStatus,
    Kind,
    MemberMove,
    MemberStatus,
    PlacedMember,
    State,
    excess,
)
from placement.model.consumer import Allocations
from placement.model.names import SHARING_TRAIT
from placement.model.promises import Span, places_of
from placement.store import tables as t
from placement.store.claims import promises, queue, records
from placement.store.db.sql import Among
from placement.store.db.transaction import Transaction
from placement.store.usage import consumers

MEMBERS_PER_PAGE = 10_000
BYTES_PER_PAGE = 16 * 2**20

_PROMISING = (Kind.RESERVATION, Kind.BOOKING)
_C, _M, _P = t.claims.c, t.claim_members.c, t.providers.c
_ROOTS = t.providers.alias("roots")
_SHARERS = (
    select(t.provider_traits.c.provider_id)
    .join_from(t.provider_traits, t.traits)
    .where(t.traits.c.name == SHARING_TRAIT)
)
_HOSTS = (
    select(_P.uuid, _P.id.in_(_SHARERS), _ROOTS.c.uuid, _ROOTS.c.name)
    .join_from(t.providers, _ROOTS, _ROOTS.c.uuid == _P.root_uuid)
    .where(Among(_P.uuid))
)
_HOST_NAMES = select(_P.uuid, _P.name).where(Among(_P.uuid))
_NEWEST_FIRST = select(*records.COLUMNS).order_by(_C.created_at.desc(), _C.uuid.desc())
_SIZES = (
    select(_M.claim_uuid, func.sum(func.length(_M.allocations) + func.length(_M.mappings)))
    .where(Among(_M.claim_uuid))
    .group_by(_M.claim_uuid)
)


def get(tx: Transaction, uuid: str) -> ClaimStatus:
    """`uuid` is any text from a path."""
    return of(tx, records.get(tx, uuid))


def of(tx: Transaction, claim: Claim) -> ClaimStatus:
    return _of_all(tx, [claim])[0]


def newest(
    tx: Transaction,
    limit: int,
    before: tuple[float, str] | None = None,
    states: Collection[str] = (),
    project_id: str | None = None,
    labels: Sequence[tuple[str, str | None]] = (),
) -> tuple[list[ClaimStatus], bool]:
    """A page, and whether there is more. It ends early when it is large.

    A claim must have all the `labels`. A value of None stands for any.
    """
    query, made = _NEWEST_FIRST.limit(limit + 1), _C.created_at
    if before:
        time, uuid = before
        query = query.where(and_(made <= time, or_(made < time, _C.uuid < uuid)))
    if states:
        query = query.where(_C.state.in_(states))
    if project_id:
        query = query.where(_C.project_id == project_id)
    for name, value in labels:
        having = select(t.claim_labels.c.claim_uuid).where(t.claim_labels.c.name == name)
        if value is not None:
            having = having.where(t.claim_labels.c.value == value)
        query = query.where(_C.uuid.in_(having))
    found = list(records.loaded(tx.rows(query)).values())
    page = _first(found[:limit], {c.uuid: c.member_count for c in found}, MEMBERS_PER_PAGE)
    page = _first(page, dict(tx.rows_among(_SIZES, [c.uuid for c in page])), BYTES_PER_PAGE)
    return _of_all(tx, page), len(page) < len(found)


def expect_members(shown: ClaimStatus) -> None:
    """A claim has ended, whatever its state, once other writes have removed all its members."""
    records.expect_alive(shown.claim)
    left = [m for m in shown.members if not m.lost]
    if len(left) < len(shown.members) and not any(
        m.place.allocations or m.promised or m.detached for m in left
    ):
        detail = f"Claim {shown.claim.uuid} has ended: other writes have removed all its members."
        raise Conflict(detail, "claim.ended")


def _first(claims: list[Claim], sizes: Mapping[str, int], most: int) -> list[Claim]:
    for count, claim in enumerate(claims):
        if (most := most - sizes.get(claim.uuid, 0)) < 0:
            return claims[: max(count, 1)]
    return claims


def _of_all(tx: Transaction, claims: Sequence[Claim]) -> list[ClaimStatus]:
    uuids = [claim.uuid for claim in claims]
    placed, labels = records.members(tx, uuids), records.labels(tx, uuids)
    moves = records.moves(tx, [claim.uuid for claim in claims if claim.kind is Kind.MOVE])
    reader = _MemberReader(tx, [claim for claim in claims if not claim.state.ended], placed)
    positions = queue.positions(tx) if any(c.state is State.QUEUED for c in claims) else {}
    return [
        ClaimStatus(
            claim,
            [
                reader.status(claim, member, moves.get(claim.uuid, {}).get(member.consumer))
                for member in placed[claim.uuid]
            ],
            labels[claim.uuid],
            positions.get(claim.uuid),
        )
        for claim in claims
    ]


class _MemberReader:
    """What has become of members since they were placed."""

    def __init__(
        self, tx: Transaction, alive: Sequence[Claim], placed: Mapping[str, Sequence[PlacedMember]]
    ) -> None:
        holders = {m.consumer for c in alive for m in placed[c.uuid] if m.allocations}
        self._ties = consumers.existing(tx, holders)
        # Only a consumer that has been written twice can hold something else than was placed.
        rewritten = consumers.find(tx, [u for u, tie in self._ties.items() if tie.generation > 1])
        self._held = {uuid: consumer.allocations for uuid, consumer in rewritten.items()}
        self._hosts = _hosts_of(tx, self._held)
        # A host may have been renamed since. One that was deleted keeps the name that it had.
        hosts = {member.host_uuid for members in placed.values() for member in members}
        self._names = dict(tx.rows_among(_HOST_NAMES, hosts))

        promising = [c for c in alive if c.kind in _PROMISING or c.state is State.QUEUED]
        spans = promises.of_claims(tx, [c.uuid for c in promising])
        order = {m.consumer: n for c in promising for n, m in enumerate(placed[c.uuid])}
        spans.sort(key=lambda span: order.get(span.consumer, 0))
        self._promised = _by_claim(spans)
        self._reachable = _by_claim(promises.within_reach(tx, spans))

    def status(self, claim: Claim, place: PlacedMember, move: MemberMove | None) -> MemberStatus:
        uuid = place.consumer
        place = place._replace(host_name=self._names.get(place.host_uuid, place.host_name))
        if claim.state.ended or (move and move.outcome):
            return MemberStatus(place, move)
        promised = self._promised.get(claim.uuid, {}).get(uuid)
        lacking = None if promised is None else excess(promised, self._reachable[claim.uuid][uuid])
        if promised is None and claim.kind is Kind.RESERVATION:
            promised = lacking = {}
        tie = self._ties.get(uuid)
        if place.allocations and not (tie and claim.uuid in (tie.claim_uuid, tie.move_uuid)):
            shown = place if tie else place._replace(allocations={})
            return MemberStatus(shown, move, detached=True, lost=not tie)
        if place.allocations and self._held.get(uuid, place.allocations) != place.allocations:
            place = PlacedMember(uuid, *self._hosts[uuid], self._held[uuid], place.mappings)
        return MemberStatus(place, move, promised=promised, lacking=lacking)


def _by_claim(spans: Iterable[Span]) -> dict[str, dict[str, Allocations]]:
    grouped: dict[str, list[Span]] = {}
    for span in spans:
        grouped.setdefault(span.rank.claim, []).append(span)
    return {claim: places_of(each) for claim, each in grouped.items()}


def _hosts_of(tx: Transaction, places: Mapping[str, Allocations]) -> dict[str, tuple[str, str]]:
    """The UUID and name of each place's host: the root of a provider that is no pool, if any."""
    wanted = {uuid for place in places.values() for uuid in place}
    found = {row[0]: (bool(row[1]), row[2], row[3]) for row in tx.rows_among(_HOSTS, wanted)}
    return {key: min(found[uuid] for uuid in place)[1:] for key, place in places.items()}
