"""A new claim: its members become consumers now."""

import math

from placement.model.claim import ClaimRequest, Proposal, total
from placement.model.consumer import ConsumerWrite
from placement.model.rules import NO_RULES, Rules, held_by_class
from placement.store.claims.draft import Basis, Draft, given_rules, new_claim


def draft(request: ClaimRequest, proposal: Proposal, basis: Basis, now: float) -> Draft:
    # Room with an end keeps it, since bookings may count on that end.
    ends_at = basis.room and basis.room.claim.ends_at
    claim = new_claim(request, len(proposal.members), now, ends_at or math.inf)
    owner = claim.project_id, claim.user_id, claim.consumer_type
    writes = [
        ConsumerWrite(m.consumer, m.allocations, *owner, None, claim.uuid, ends_at=claim.ends_at)
        for m in proposal.members
    ]
    shared: dict[str | None, Rules] = {}
    rules = {}
    for member in request.members[: len(writes)]:
        if (text := member.request and member.request.text) not in shared:
            shared[text] = given_rules(request, member, NO_RULES)._replace(group=request.group)
        rules[member.consumer] = shared[text]
    # What comes from another claim was counted there.
    taken = {} if basis.room else total(*(write.allocations for write in writes))
    return Draft(claim, proposal.members, {claim.project_id: held_by_class(taken)}, writes, rules)
