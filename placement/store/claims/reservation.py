"""A reservation: its members name their places, and are promised them even while others use them.

Any held claim can serve as one, so this also hands its room over to a claim with `from_claim`.
"""

from collections.abc import Mapping, Sequence

from placement.errors import Invalid
from placement.model.claim import Claim, ClaimRequest, PlacedMember, Proposal, excess, total
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.promises import Rank, Span, Standing, places_of, promised_until, spans_of
from placement.model.rules import held_by_class
from placement.store.claims import promises, records
from placement.store.claims.draft import Basis, Draft, HeldRoom, StaleProposal, new_claim
from placement.store.db.transaction import Transaction
from placement.store.usage import consumers


def draft(request: ClaimRequest, proposal: Proposal, basis: Basis, now: float) -> Draft:
    claim = new_claim(request, len(proposal.members), now)
    return promising(claim, proposal.members, Standing.RESERVED, now)


def promising(
    claim: Claim, members: Sequence[PlacedMember], standing: Standing, start: float
) -> Draft:
    """The draft of a claim whose members are promised their places, and hold nothing."""
    rank = Rank.of(standing, claim.uuid, claim.priority, claim.created_at)
    spans = [
        span
        for member in members
        for span in spans_of(
            rank, member.consumer, member.allocations, start, promised_until(claim)
        )
    ]
    growth = held_by_class(total(*(member.allocations for member in members)))
    empty_handed = [member._replace(allocations={}) for member in members]
    return Draft(claim, empty_handed, {claim.project_id: growth}, promises=spans)


def read_room(tx: Transaction, uuid: str, found: Mapping[str, Claim]) -> HeldRoom:
    if uuid not in found:
        raise Invalid(f"from_claim: no claim with uuid {uuid} found.", "claim.not_found")
    records.expect_held(found[uuid])
    members = [member.consumer for member in records.members(tx, [uuid])[uuid]]
    held = consumers.find(tx, members)
    donors = {u: held[u] for u in members if u in held and held[u].claim_uuid == uuid}
    settled = {u: donor for u, donor in donors.items() if not donor.move_uuid}
    return HeldRoom(found[uuid], settled, promises.within_reach(tx, promises.of_claims(tx, [uuid])))


def hand_over(
    tx: Transaction, room: HeldRoom, donors: Mapping[str, Consumer], members: Sequence[PlacedMember]
) -> tuple[list[ConsumerWrite], Rank | None]:
    """Take from a locked claim all that the members get: first what it holds, then its promises.

    Returns the writes that shrink its consumers, and its rank if promises were drawn on.
    """
    uuid = room.claim.uuid
    left = {u: donors[u].allocations for u in room.donors if u in donors}
    owed = _drawn(left, [member.allocations for member in members])
    changed = {u: held for u, held in left.items() if held != donors[u].allocations}
    records.update_members(tx, [uuid], {u: {"allocations": held} for u, held in changed.items()})
    writes = [donors[u].holding(held) for u, held in changed.items()]
    if not any(owed):
        return writes, None

    spans = sorted(promises.of_claims(tx, [uuid]))
    kept = places_of(spans)
    if any(_drawn(kept, owed)):
        raise StaleProposal
    shrunk: dict[Span, Span] = {}
    for span in spans:
        amount = kept[span.consumer].get(span.provider, {}).get(span.resource_class, 0)
        if amount != span.amount:
            shrunk[span] = span._replace(amount=amount)
    promises.change(
        tx, list(shrunk), [span for span in shrunk.values() if span.amount or span.lent]
    )
    return writes, spans[0].rank


def _drawn(left: dict[str, Allocations], places: Sequence[Allocations]) -> list[Allocations]:
    """Take the places out of what is `left` to some members. Returns what each still lacks."""
    holders_on: dict[str, dict[str, None]] = {}
    for uuid, held in left.items():
        for provider in held:
            holders_on.setdefault(provider, {})[uuid] = None
    owed = []
    for place in places:
        lacking = place
        # Its host before any pool, so that one member gives both, and is not left in pieces.
        for provider in sorted(lacking, key=lambda uuid: len(holders_on.get(uuid, ()))):
            for uuid in list(holders_on.get(provider, ())):
                if provider not in lacking:
                    break
                left[uuid], lacking = excess(left[uuid], lacking), excess(lacking, left[uuid])
                if provider not in left[uuid]:
                    del holders_on[provider][uuid]
        owed.append(lacking)
    return owed
