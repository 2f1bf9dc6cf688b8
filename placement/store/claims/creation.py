"""Making a claim. Memory has proposed the places, and here the database decides."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from placement.model.claim import Claim, ClaimRequest, Placed, State, excess, total
from placement.model.claim_details import Details
from placement.model.consumer import Allocations, Consumer, ConsumerWrite
from placement.model.errors import Conflict, Invalid
from placement.model.proposal import Proposal
from placement.model.rules import Rules, Workload, held_by_class
from placement.store import allocations, consumers, quotas, rules
from placement.store.claims import abandoned, member_rules, moves, records, reservations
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

    @property
    def workloads(self) -> dict[str, Workload]:
        """The movers and their siblings."""
        return member_rules.as_workloads(self.movers, self.rules) | dict(self.siblings)


class Made(NamedTuple):
    claim: Claim
    is_new: bool
    versions: Mapping[str, int] = {}
    """Of the providers that it wrote to."""


def inputs(tx: Transaction, request: ClaimRequest) -> ClaimInputs:
    """Refuses what no choice of hosts could mend. Needs a snapshot only for a reservation."""
    # Consumers first: if they belong to a twin of this request, its claim is there by then.
    current = consumers.find(tx, _consumers_named(request))
    found = records.find(tx, _claims_named(request))
    if made := _made_already(request, found):
        return ClaimInputs(made)
    reservation = _reservation(request, found)
    donors = consumers.find(tx, records.attached(reservation)) if reservation else {}
    known = rules.find(tx, current)
    siblings = member_rules.siblings(tx, known)
    return _checked(tx, request, ClaimInputs(None, current, reservation, donors, known, siblings))


def create(
    tx: Transaction, request: ClaimRequest, proposal: Proposal, proposed_on: ClaimInputs
) -> Made:
    members = proposal.members
    found = records.lock_all(tx, _claims_named(request))
    if made := _made_already(request, found):
        return Made(made, is_new=False)
    reservation = _reservation(request, found)
    claim = _drafted(tx, request, proposal, proposed_on)
    abandoned.sweep_sometimes(tx)
    records.insert(tx, claim)

    writes = [write for member in members for write in _writes(request, member, proposed_on)]
    donors = _lock_donors(tx, request, reservation) if reservation else {}
    if request.state is State.MOVING:
        _expect_same_rules(tx, proposed_on)
    current = consumers.lock_for(tx, writes)
    if current != proposed_on.movers:
        raise StaleProposal
    if reservation:
        if (shrinking := reservations.shrink(tx, reservation, donors, members)) is None:
            raise StaleProposal
        writes += shrinking
    current |= donors
    allocations.lock_providers(tx, writes, current)
    granted = {*donors, *(member.migration for member in members if member.migration)}
    try:
        allocations.expect_current(tx, writes, current)
        allocations.apply(tx, writes, current, granted=granted, recheck_unchanged=False)
    except (Conflict, Invalid) as error:
        raise StaleProposal from error
    member_rules.save(tx, request, len(members), proposed_on.rules)
    quotas.enforce(tx, _growth(claim, proposed_on))
    return Made(claim, True, {uuid: provider.version for uuid, provider in tx.locked.items()})


def reserve(tx: Transaction, request: ClaimRequest) -> Made:
    """Make a claim whose members name their places. It takes as much of them as is free now."""
    if made := _made_already(request, records.lock_all(tx, [request.uuid])):
        return Made(made, is_new=False)
    _checked(tx, request, ClaimInputs(movers=consumers.lock(tx, _consumers_named(request))))
    places = [member.reserve or {} for member in request.members]
    members = [
        Placed(member.consumer, *host, {}, {})
        for member, host in zip(request.members, reservations.hosts_of(tx, places), strict=True)
    ]
    claim = dry_run(tx, request, Proposal(members), ClaimInputs())
    records.insert(tx, claim)
    reservations.receive(tx, claim, {})
    reservations.expect_inventories(tx, places)
    return Made(records.get(tx, claim.uuid), is_new=True)


def dry_run(
    tx: Transaction, request: ClaimRequest, proposal: Proposal, proposed_on: ClaimInputs
) -> Claim:
    """The claim as it would be stored, unless a quota would refuse it. It locks nothing."""
    claim = _drafted(tx, request, proposal, proposed_on)
    for project_id, added in _growth(claim, proposed_on).items():
        if quota := quotas.find(tx, project_id):
            quotas.expect_room(quota, added)
    return claim


def _drafted(
    tx: Transaction, request: ClaimRequest, proposal: Proposal, proposed_on: ClaimInputs
) -> Claim:
    owner = _owner(request, proposed_on.movers)
    expires_at = records.deadline(tx, request.ttl) if request.ttl else None
    return Claim(
        request.uuid,
        request.state,
        *owner,
        request.digest,
        expires_at,
        tx.now,
        None,
        proposal.members,
        _details(request, proposal, proposed_on),
    )


def unfinished_moves(tx: Transaction, held: Collection[Consumer]) -> dict[str, str]:
    """The claim of each of these consumers that is on either side of one."""
    return moves.under_way(tx, [(consumer.uuid, consumer.claim_uuid) for consumer in held])


def _details(request: ClaimRequest, proposal: Proposal, proposed_on: ClaimInputs) -> Details:
    reserved = {member.consumer: member.reserve for member in request.members if member.reserve}
    return Details(
        request.priority,
        request.labels,
        {uuid: mover.claim_uuid for uuid, mover in proposed_on.movers.items() if mover.claim_uuid},
        member_rules.replaced(request, proposed_on.rules),
        reserved=reserved,
        consumer_type=request.consumer_type if reserved else None,
        concessions={uuid: each.as_json() for uuid, each in proposal.concessions.items()},
    )


def _growth(claim: Claim, proposed_on: ClaimInputs) -> dict[str, Counter[str]]:
    """By project. A mover stays in its own, and what comes from a reservation was counted there."""
    growth: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for member in () if proposed_on.reservation else claim.members:
        owner = proposed_on.movers.get(member.consumer) or claim
        wanted = claim.details.reserved.get(member.consumer, member.allocations)
        if member.source:
            growth[owner.project_id] += held_by_class(wanted) - held_by_class(member.source)
        else:
            for resources in wanted.values():
                growth[owner.project_id].update(resources)
    return growth


def _expect_same_rules(tx: Transaction, proposed_on: ClaimInputs) -> None:
    """Two members of a group that move at once could each take a place that looks legal."""
    consumers.lock(tx, {*proposed_on.movers, *proposed_on.siblings})
    known = rules.find(tx, proposed_on.movers)
    if (known, member_rules.siblings(tx, known)) != (proposed_on.rules, proposed_on.siblings):
        raise StaleProposal


def _consumers_named(request: ClaimRequest) -> list[str]:
    return [uuid for m in request.members for uuid in (m.consumer, m.migration) if uuid]


def _claims_named(request: ClaimRequest) -> list[str]:
    return [uuid for uuid in (request.uuid, request.from_claim) if uuid]


def _lock_donors(tx: Transaction, request: ClaimRequest, reservation: Claim) -> dict[str, Consumer]:
    """The movers are locked along with them, so that all are locked in one order."""
    locked = consumers.lock(tx, {*records.attached(reservation), *_consumers_named(request)})
    return {uuid: c for uuid, c in locked.items() if c.claim_uuid == reservation.uuid}


def _made_already(request: ClaimRequest, found: Mapping[str, Claim]) -> Claim | None:
    made = found.get(request.uuid)
    if made and made.digest != request.digest:
        raise Conflict(f"Claim {made.uuid} exists, and was made by another body.", "claim.exists")
    return made


def _reservation(request: ClaimRequest, found: Mapping[str, Claim]) -> Claim | None:
    if request.from_claim is None:
        return None
    return reservations.named("from_claim", request.from_claim, found)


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
