"""Making a claim. Memory has proposed the places, and here the database decides."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from placement.model.claim import Claim, ClaimRequest, Placed, State, excess, total
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.errors import Conflict, Invalid
from placement.model.rules import Rules, Workload
from placement.store import allocations, consumers, rules
from placement.store.claims import abandoned, lifecycle
from placement.store.db.transaction import Transaction


class StaleProposal(Exception):
    """The proposal rests on something that has changed since. Propose afresh."""


class ClaimInputs(NamedTuple):
    """What a proposal rests on, besides the index."""

    made: Claim | None = None
    """The very claim, if it has been made already."""
    movers: Mapping[str, Consumer] = {}
    reservation: Claim | None = None
    donors: Mapping[str, Consumer] = {}
    """The consumers that the reservation still owns."""
    rules: Mapping[str, Rules] = {}
    """Of the movers that have any."""
    siblings: Mapping[str, Workload] = {}
    """The other members of the movers' groups."""

    @property
    def reserved(self) -> Allocations:
        return total(*(donor.allocations for donor in self.donors.values()))


class Made(NamedTuple):
    claim: Claim
    is_new: bool
    versions: Mapping[str, int] = {}
    """Of the providers that it wrote to."""


def inputs(tx: Transaction, request: ClaimRequest) -> ClaimInputs:
    """Refuses what no choice of hosts could mend. Needs a snapshot only for a reservation."""
    # Consumers first: if they belong to a twin of this request, its claim is there by then.
    current = consumers.find(tx, _consumers_named(request))
    found = lifecycle.find(tx, _claims_named(request))
    if made := _made_already(request, found):
        return ClaimInputs(made)
    reservation = _reservation(request, found)
    donors = consumers.find(tx, lifecycle.attached(reservation)) if reservation else {}
    known = rules.find(tx, current)
    siblings = _as_workloads(tx, consumers.find(tx, _siblings(tx, known)))
    return _checked(tx, request, ClaimInputs(None, current, reservation, donors, known, siblings))


def create(
    tx: Transaction, request: ClaimRequest, members: Sequence[Placed], proposed_on: ClaimInputs
) -> Made:
    found = lifecycle.lock_all(tx, _claims_named(request))
    if made := _made_already(request, found):
        return Made(made, is_new=False)
    reservation = _reservation(request, found)
    claim = drafted(tx, request, members, proposed_on)
    abandoned.sweep_sometimes(tx)
    lifecycle.insert(tx, claim)

    writes = [write for member in members for write in _writes(request, member, proposed_on)]
    donors = _lock_donors(tx, request, reservation) if reservation else {}
    if request.state is State.MOVING:
        _expect_same_rules(tx, proposed_on)
    current = consumers.lock_for(tx, writes)
    if current != proposed_on.movers:
        raise StaleProposal
    if reservation:
        writes += _shrink(tx, reservation, donors, members)
    current |= donors
    allocations.lock_providers(tx, writes, current)
    granted = {*donors, *(member.migration for member in members if member.migration)}
    try:
        allocations.expect_current(tx, writes, current)
        allocations.apply(tx, writes, current, granted=granted, recheck_unchanged=False)
    except (Conflict, Invalid) as error:
        raise StaleProposal from error
    return Made(claim, True, {uuid: provider.version for uuid, provider in tx.locked.items()})


def drafted(
    tx: Transaction, request: ClaimRequest, members: Sequence[Placed], proposed_on: ClaimInputs
) -> Claim:
    """The claim as it would be stored."""
    owner = _owner(request, proposed_on.movers)
    expires_at = lifecycle.deadline(tx, request.ttl) if request.ttl else None
    return Claim(
        request.uuid, request.state, *owner, request.digest, expires_at, tx.now, None, members
    )


def unfinished_moves(tx: Transaction, held: Collection[Consumer]) -> dict[str, str]:
    """The claim of each of these consumers that is on either side of one."""
    states = lifecycle.states(tx, {c.claim_uuid for c in held if c.claim_uuid})
    return {
        c.uuid: c.claim_uuid
        for c in held
        if c.claim_uuid and states.get(c.claim_uuid) is State.MOVING
    }


def _siblings(tx: Transaction, known: Mapping[str, Rules]) -> set[str]:
    groups = {each.group.name for each in known.values() if each.group}
    return rules.members(tx, groups) - known.keys()


def _as_workloads(tx: Transaction, found: Mapping[str, Consumer]) -> dict[str, Workload]:
    known = rules.find(tx, found)
    return {
        uuid: Workload(uuid, c.project_id, c.consumer_type, c.allocations, known[uuid])
        for uuid, c in found.items()
        if uuid in known
    }


def _expect_same_rules(tx: Transaction, proposed_on: ClaimInputs) -> None:
    """Two members of a group that move at once could each take a place that looks legal."""
    locked = consumers.lock(tx, {*proposed_on.movers, *proposed_on.siblings})
    known = rules.find(tx, proposed_on.movers)
    siblings = {uuid: locked[uuid] for uuid in _siblings(tx, known) if uuid in locked}
    if (known, _as_workloads(tx, siblings)) != (proposed_on.rules, proposed_on.siblings):
        raise StaleProposal


def _consumers_named(request: ClaimRequest) -> list[str]:
    return [uuid for m in request.members for uuid in (m.consumer, m.migration) if uuid]


def _claims_named(request: ClaimRequest) -> list[str]:
    return [uuid for uuid in (request.uuid, request.from_claim) if uuid]


def _lock_donors(tx: Transaction, request: ClaimRequest, reservation: Claim) -> dict[str, Consumer]:
    """The movers are locked along with them, so that all are locked in one order."""
    locked = consumers.lock(tx, {*lifecycle.attached(reservation), *_consumers_named(request)})
    return {uuid: c for uuid, c in locked.items() if c.claim_uuid == reservation.uuid}


def _made_already(request: ClaimRequest, found: Mapping[str, Claim]) -> Claim | None:
    made = found.get(request.uuid)
    if made and made.digest != request.digest:
        raise Conflict(f"Claim {made.uuid} exists, and was made by another body.", "claim.exists")
    return made


def _reservation(request: ClaimRequest, found: Mapping[str, Claim]) -> Claim | None:
    if request.from_claim is None:
        return None
    if request.from_claim not in found:
        detail = f"from_claim: no claim with uuid {request.from_claim} found."
        raise Invalid(detail, "claim.not_found")
    lifecycle.expect_held(found[request.from_claim])
    return found[request.from_claim]


def _checked(tx: Transaction, request: ClaimRequest, found: ClaimInputs) -> ClaimInputs:
    for member in request.members:
        if (new := member.migration or member.consumer) in found.movers:
            detail = f"Consumer {new} already holds allocations."
            raise Conflict(detail, "claim.consumer_exists", member=member.consumer)
        if member.migration and member.consumer not in found.movers:
            detail = f"Consumer {member.consumer} holds nothing, so it cannot be moved."
            raise Conflict(detail, "claim.nothing_to_move", member=member.consumer)
    for uuid, claim in unfinished_moves(tx, found.movers.values()).items():
        detail = f"Consumer {uuid} is part of the move {claim}: confirm or release that first."
        raise Conflict(detail, "claim.already_moving", member=uuid)
    for uuid in found.movers.keys() & found.donors.keys():
        raise Invalid(f"from_claim: consumer {uuid} cannot move into its own claim.")
    if found.reservation:
        projects = [mover.project_id for mover in found.movers.values()]
        if set(projects or [request.project_id or ""]) != {found.reservation.project_id}:
            detail = f"from_claim: claim {request.from_claim} belongs to another project."
            raise Conflict(detail, "claim.other_project")
    return found


def _owner(request: ClaimRequest, movers: Mapping[str, Consumer]) -> tuple[str, str]:
    if request.project_id and request.user_id:
        return request.project_id, request.user_id
    first = movers[request.members[0].consumer]
    return request.project_id or first.project_id, request.user_id or first.user_id


def _writes(request: ClaimRequest, member: Placed, proposed_on: ClaimInputs) -> list[ConsumerWrite]:
    if member.migration is None:
        owner = _owner(request, {})
        kind = request.consumer_type
        return [
            ConsumerWrite(member.consumer, member.allocations, *owner, kind, None, request.uuid)
        ]
    old = proposed_on.movers[member.consumer]
    handed_over = excess(old.allocations, member.allocations)
    return [
        ConsumerWrite(
            uuid,
            held,
            old.project_id,
            old.user_id,
            old.consumer_type,
            claim_uuid=request.uuid,
        )
        for uuid, held in ((old.uuid, member.allocations), (member.migration, handed_over))
    ]


def _shrink(
    tx: Transaction, reservation: Claim, donors: Mapping[str, Consumer], members: Sequence[Placed]
) -> list[ConsumerWrite]:
    """Take from the reservation's consumers all that the members get."""
    left = {
        uuid: donors[uuid].allocations for uuid in lifecycle.attached(reservation) if uuid in donors
    }
    donors_on: dict[str, dict[str, None]] = {}
    for uuid, held in left.items():
        for provider in held:
            donors_on.setdefault(provider, {})[uuid] = None
    for member in members:
        lacking = member.allocations
        # Its host before any pool, so that one consumer gives both, and is not left in pieces.
        for provider in sorted(lacking, key=lambda uuid: len(donors_on.get(uuid, ()))):
            for uuid in list(donors_on.get(provider, ())):
                if provider not in lacking:
                    break
                left[uuid], lacking = excess(left[uuid], lacking), excess(lacking, left[uuid])
                if provider not in left[uuid]:
                    del donors_on[provider][uuid]
        if lacking:
            raise StaleProposal
    shrunk = [
        m._replace(allocations=left.get(m.consumer, m.allocations)) for m in reservation.members
    ]
    lifecycle.set_members(tx, reservation.uuid, shrunk)
    return [
        ConsumerWrite(uuid, left[uuid], c.project_id, c.user_id, claim_uuid=reservation.uuid)
        for uuid, c in donors.items()
        if left[uuid] != c.allocations
    ]
