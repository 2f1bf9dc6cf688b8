"""A claim as the API shows it."""

from typing import Any

from placement.api.ext import rule_fields
from placement.api.ext.common import ProviderName, Time, shown_time
from placement.api.ext.explanations import Hint
from placement.api.fields import (
    Array,
    Boolean,
    Map,
    Object,
    Schema,
    Text,
    Uuid,
)
from placement.api.standard.allocation_bodies import Amounts
from placement.model.claim import (
    Claim,
    Placed,
    State,
    excess,
)
from placement.model.claim_details import Outcome
from placement.model.consumer import Allocations


def allocations_field(**options: Any) -> Map:
    return Map(Object(Amounts), **options)


class Place(Schema):
    consumer = Uuid(required=True)
    host = Object(ProviderName, required=True)
    allocations = allocations_field(required=True, doc="By provider UUID.")
    mappings = Map(Array(Uuid()), required=True, doc="The providers of each request group.")
    source = allocations_field(doc="Of a move: what the consumer held before.")


class Losses(Schema):
    traits = Array(Text(), required=True, doc="Those that its new providers lack.")
    aggregates = Array(Uuid(), required=True, doc="Those without a kind that it leaves.")
    pools = Array(Uuid(), required=True, doc="The sharing providers that it gives up.")
    groups = Array(Text(), doc="If any: the soft group that it no longer keeps to.")
    preferences = Array(Text(), doc="If any: soft rules on hosts that it no longer keeps to.")


class ClaimMember(Place):
    migration = Uuid(doc="Of a move: the consumer that holds the source meanwhile.")
    detached = Boolean(doc="Present once another write has taken the consumer from this claim.")
    loses = Object(Losses, doc="Of a move without a request: what it had, and now lacks.")
    breaks = Array(
        Text(),
        doc="Of a move: the rules that its `hosts` or its request overrode: `query`, `group`, "
        "`pinned`, `zone`, `cell`, or the name of another rule on hosts.",
    )
    outcome = Text(
        choices=[outcome.value for outcome in Outcome],
        doc="Of a move that is finished in parts: present once this member's part has ended.",
    )
    lacking = allocations_field(doc="With `reserve`: what it does not hold yet.")


class ShownClaim(Schema):
    uuid = Uuid(required=True)
    state = Text(choices=[state.value for state in State], required=True)
    project_id = Text(required=True)
    user_id = Text(required=True)
    expires_at = Time(required=True, allow_none=True, doc="Null unless it is held.")
    created_at = Time(required=True)
    ended_at = Time(required=True, allow_none=True, doc="When it expired or was released.")
    members = Array(Object(ClaimMember), required=True, doc="In the order of the request.")
    priority = rule_fields.priority_field(required=True)
    labels = rule_fields.labels_field(required=True)


class MadeClaim(ShownClaim):
    hints = Array(Object(Hint), required=True, doc="About the members' flavors.")
    dry_run = Boolean(doc="Present if it was asked for.")


def shown_claim(claim: Claim) -> dict[str, Any]:
    members = [shown_place(member) for member in claim.members]
    for member, shown in zip(claim.members, members, strict=True):
        if member.migration:
            shown["migration"] = member.migration
            shown |= claim.details.concessions.get(member.consumer, {})
        if member.consumer in claim.present:
            shown["allocations"] = shown_allocations(claim.present[member.consumer])
        if member.consumer in claim.detached:
            shown["detached"] = True
        if member.consumer in claim.details.outcomes:
            shown["outcome"] = claim.details.outcomes[member.consumer]
        if (place := claim.details.reserved.get(member.consumer)) is not None:
            shown["lacking"] = shown_allocations(excess(place, member.allocations))
    return {
        "uuid": claim.uuid,
        "state": claim.state.value,
        "project_id": claim.project_id,
        "user_id": claim.user_id,
        "expires_at": None if claim.expires_at is None else shown_time(claim.expires_at),
        "created_at": shown_time(claim.created_at),
        "ended_at": shown_time(claim.ended_at) if claim.ended_at and claim.state.ended else None,
        "members": members,
        "priority": claim.details.priority or 0,
        "labels": claim.details.labels,
    }


def shown_place(place: Placed) -> dict[str, Any]:
    shown = {
        "consumer": place.consumer,
        "host": {"uuid": place.host_uuid, "name": place.host_name},
        "allocations": shown_allocations(place.allocations),
        "mappings": place.mappings,
    }
    return {**shown, "source": shown_allocations(place.source)} if place.source else shown


def shown_allocations(allocations: Allocations) -> dict[str, Any]:
    return {uuid: {"resources": resources} for uuid, resources in allocations.items()}
